#include "simulation.h"

#include "advice.h"
#include "base/map.h"
#include "joints.h"

/* Times closer than this share of a frame are the same: they come from decimal text. */
static const double SAME_TIME = 1e-6;

typedef struct {
    const fem_body *body; /* the first that has it */
    sim_model_def def;
    sim_model *model;
    fem_error err;
} model_job;

typedef struct {
    const sim_host *host;
    FEM_LIST(model_job) jobs;
    uint32_t *body_jobs;
} model_builder;

static fem_status define_model(sim_model_def *def, const fem_body *body,
                               const sim_settings *settings, fem_error *err)
{
    FEM_TRY(fem_asset_get(&def->asset, body, err));
    if (body->kind != FEM_SOLID && body->kind != FEM_SHELL)
        return FEM_OK;
    FEM_TRY(fem_body_get(body, &fem_materials_chunk, &def->asset.materials, err));
    if (body->kind == FEM_SOLID)
        FEM_TRY(fem_body_get(body, &fem_coarse_grid_chunk, &def->coarse_grid, err));
    FEM_TRY(fem_advice_check_asset(&def->asset, body->name, settings, err));
    bool coloured = settings->solver->needs_colouring && !settings->integrator->explicit_method;
    return coloured ? fem_body_get(body, &fem_colouring_chunk, &def->colouring, err) : FEM_OK;
}

static fem_status define_bodies(fem_simulation *simulation, model_builder *builder, fem_map *known,
                                fem_error *err)
{
    for (size_t b = 0; b < simulation->scene->bodies.count; b++) {
        const fem_body *body = &simulation->scene->bodies.items[b];
        FEM_TRY(fem_placement_get(body, &simulation->defs[b].placement, err));
        uint32_t *place = fem_map_at(known, fem_body_asset_key(body));
        if (*place == FEM_NONE) {
            model_job job = {.body = body};
            FEM_TRY(define_model(&job.def, body, &simulation->settings, err));
            *place = (uint32_t)builder->jobs.count;
            FEM_PUSH(builder->jobs, job);
        }
        builder->body_jobs[b] = *place;
    }
    return FEM_OK;
}

static void build_model(void *context, size_t index)
{
    const model_builder *builder = context;
    model_job *job = &builder->jobs.items[index];
    job->model = sim_model_create(&job->def, builder->host, &job->err);
}

/* Copies of one asset share a model. */
fem_status fem_simulation_define(fem_simulation *simulation, fem_error *err)
{
    size_t count = simulation->scene->bodies.count;
    simulation->defs = FEM_NEW(sim_body_def, count);
    model_builder builder = {&simulation->host, .body_jobs = FEM_NEW(uint32_t, count)};
    fem_map known = {0};
    fem_status status = define_bodies(simulation, &builder, &known, err);
    if (status == FEM_OK)
        fem_parallel_for(&simulation->host.threads, builder.jobs.count, build_model, &builder);
    for (size_t j = 0; j < builder.jobs.count; j++) {
        const model_job *job = &builder.jobs.items[j];
        FEM_PUSH(simulation->models, job->model);
        if (status == FEM_OK && !job->model)
            status =
                fem_fail(err, FEM_BAD_INPUT, "body '%s': %s", job->body->name, job->err.message);
    }
    for (size_t b = 0; b < count && status == FEM_OK; b++) {
        sim_body_def *def = &simulation->defs[b];
        def->model = simulation->models.items[builder.body_jobs[b]];
        status = fem_placement_select(&def->placement, sim_model_mesh(def->model), err);
        if (status != FEM_OK)
            fem_error_prefix(err, "body '%s'", fem_simulation_name(simulation, (sim_body_id)b));
    }
    fem_map_free(&known);
    fem_free(builder.jobs.items);
    fem_free(builder.body_jobs);
    return status;
}

bool fem_placement_has_started(const fem_placement *place, double fps, size_t frame)
{
    return place->start * fps <= (double)frame + SAME_TIME;
}

static bool has_started(const fem_simulation *simulation, size_t body)
{
    return simulation->run.is_static ||
           fem_placement_has_started(&simulation->defs[body].placement, simulation->run.fps,
                                     simulation->frame);
}

fem_status fem_simulation_start(fem_simulation *simulation, fem_error *err)
{
    FEM_TRY(fem_simulation_define(simulation, err));
    size_t count = simulation->body_count =
        simulation->scene->bodies.count - simulation->reserved_count;
    for (size_t b = 0; b < count; b++)
        simulation->defs[b].disabled = !has_started(simulation, b);
    simulation->world = sim_world_create(&simulation->settings, &simulation->host);
    sim_bodies_create(simulation->world, simulation->defs, count, NULL);
    FEM_TRY(fem_advice_check_world(simulation, err));
    for (size_t i = 0; i < simulation->blast_count; i++)
        sim_world_add_blast(simulation->world, simulation->blasts[i]);
    return fem_joints_create(simulation, NULL, err);
}

fem_status fem_simulation_advance(fem_simulation *simulation, fem_error *err)
{
    double length = 1 / simulation->run.fps;
    sim_world_set_time(simulation->world, (double)simulation->frame * length);
    double done = (double)simulation->frame, planned = (double)simulation->run.planned_frames;
    sim_result result = simulation->run.is_static
                            ? sim_world_solve_load_step(simulation->world, length, done / planned,
                                                        (done + 1) / planned)
                            : sim_world_step(simulation->world, length);
    if (result.status != SIM_OK)
        return fem_advice_explain(simulation, result, err);
    simulation->frame++;
    for (sim_body_id b = 0; b < simulation->body_count; b++)
        if (has_started(simulation, b))
            sim_body_enable(simulation->world, b);
    return FEM_OK;
}

void fem_simulation_free(fem_simulation *simulation)
{
    sim_world_destroy(simulation->world);
    for (size_t m = 0; m < simulation->models.count; m++)
        sim_model_destroy(simulation->models.items[m]);
    fem_free(simulation->models.items);
    fem_free(simulation->defs);
    fem_free(simulation->ropes.items);
    fem_free(simulation->notes.items);
}
