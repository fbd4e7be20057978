/* Making and changing worlds. */
#include "world/world.h"

#include "fracture/graph.h"
#include "fracture/tear_graph.h"
#include "model/snapshot.h"
#include "solve/preconditioner.h"

static const sim_model NO_MODEL = {.asset = {.kind = FEM_SURFACE}};

sim_model *sim_model_create(const sim_model_def *def, const sim_host *host, fem_error *err)
{
    fem_arena arena = {.host = host->allocator};
    FEM_ENTER(&arena);
    sim_model *model = FEM_NEW(sim_model, 1);
    *model =
        (sim_model){def->asset, def->coarse_grid, def->colouring,
                    .add_preconditioner = sim_preconditioner_choose, .allocator = host->allocator};
    if (sim_model_build(model, &host->threads, err) != FEM_OK) {
        fem_free(model);
        return NULL;
    }
    if (def->asset.cracks.face_count > 0)
        model->graph = sim_fracture_graph_new(model);
    return model;
}

void sim_model_destroy(sim_model *model)
{
    if (!model)
        return;
    fem_arena arena = {.host = model->allocator};
    FEM_ENTER(&arena);
    sim_fracture_graph_free(model->graph);
    sim_model_release(model);
    fem_free(model);
}

const fem_mesh *sim_model_mesh(const sim_model *model)
{
    return &model->unbroken.mesh;
}

sim_settings sim_default_settings(void)
{
    return (sim_settings){.gravity = fem_vec(0, -9.81, 0),
                          .floor_friction = FEM_DEFAULT_FRICTION,
                          .penalty = {.threshold = 1e-3, .length = 1e-4},
                          .tolerance = SIM_DEFAULT_TOLERANCE,
                          .substeps = 1,
                          .integrator = SIM_INTEGRATORS,
                          .solver = SIM_SOLVERS};
}

sim_world *sim_world_create(const sim_settings *settings, const sim_host *host)
{
    fem_arena arena = {.host = host->allocator};
    FEM_ENTER(&arena);
    sim_world *world = FEM_NEW(sim_world, 1);
    world->settings = *settings;
    world->warnings = SIM_NO_WARNINGS;

    world->threads = host->threads;
    world->arena.host = host->allocator;
    world->collision = sim_collision_new();
    return world;
}

static void clear_body(sim_body *body)
{
    sim_tear_graph_free(body->tear_graph);
    sim_body_release(body);
    *body = (sim_body){&NO_MODEL, &NO_MODEL.asset, .index = body->index};
}

void sim_world_destroy(sim_world *world)
{
    if (!world)
        return;
    fem_arena arena = {.host = world->arena.host};
    FEM_ENTER(&arena);
    for (size_t b = 0; b < world->bodies.count; b++) {
        clear_body(world->bodies.items[b]);
        fem_free(world->bodies.items[b]);
    }
    fem_free(world->bodies.items);
    for (size_t j = 0; j < world->joints.count; j++)
        fem_free(world->joints.items[j].points.items);
    fem_free(world->joints.items);
    fem_free(world->events.items);
    fem_free(world->blasts.items);
    sim_splits_free(&world->splits);
    sim_collision_free(world->collision);
    fem_arena_trim(&world->arena);
    fem_free(world);
}

static void build_body(void *context, size_t index)
{
    sim_body *body = ((sim_body **)context)[index];
    sim_body_build(body);
    if (body->asset->tears.face_count > 0)
        body->tear_graph = sim_tear_graph_new(body);
}

void sim_bodies_create(sim_world *world, const sim_body_def *defs, size_t count, sim_body_id *ids)
{
    FEM_ENTER(&world->arena);
    sim_body **made = FEM_NEW(sim_body *, count);
    for (uint32_t i = 0, id = 0; i < count; i++, id++) {
        while (id < world->bodies.count && world->bodies.items[id]->model != &NO_MODEL)
            id++;
        if (id == world->bodies.count)
            FEM_PUSH(world->bodies, FEM_NEW(sim_body, 1));
        if (ids)
            ids[i] = id;
        made[i] = world->bodies.items[id];
        *made[i] = (sim_body){defs[i].model,
                              &defs[i].model->asset,
                              id,
                              world->settings.fragments,
                              &world->threads,
                              defs[i].placement,
                              .state.enabled = !defs[i].disabled};
    }
    fem_parallel_for(&world->threads, count, build_body, made);
    fem_free(made);
}

void sim_body_enable(sim_world *world, sim_body_id body)
{
    world->bodies.items[body]->state.enabled = true;
}

/* A sleeping piece may lie on a kinematic one, which is in no sleep group. */
static void wake_neighbours(sim_world *world, const sim_body *body)
{
    for (size_t b = 0; b < world->bodies.count; b++)
        for (size_t p = 0; p < world->bodies.items[b]->pieces.count; p++) {
            sim_piece *piece = world->bodies.items[b]->pieces.items[p];
            bool touches = piece->body == body;
            for (size_t c = 0; c < piece->contact_cache.count && piece->state.sleep_group; c++)
                touches |= piece->contact_cache.items[c].other >> 32 == body->index + 1;
            if (touches)
                sim_bodies_wake(&world->bodies, piece);
        }
}

void sim_body_destroy(sim_world *world, sim_body_id body)
{
    FEM_ENTER(&world->arena);
    sim_body *gone = world->bodies.items[body];
    wake_neighbours(world, gone);
    for (uint32_t j = 0; j < world->joints.count; j++)
        for (int e = 0; e < 2; e++)
            if (sim_joint_body(&world->joints.items[j], e) &&
                sim_joint_body(&world->joints.items[j], e)->index == body)
                sim_joint_destroy(world, j);
    clear_body(gone);
}

static void wake_anchor(sim_world *world, sim_anchor at)
{
    if (at.body)
        sim_bodies_wake(&world->bodies, sim_anchor_piece(&at));
}

void sim_point_wake(sim_world *world, sim_point at)
{
    wake_anchor(world, sim_world_anchor(world, at));
}

void sim_point_apply_force(sim_world *world, sim_point at, fem_vec3 force)
{
    FEM_ENTER(&world->arena);
    sim_point_wake(world, at);
    FEM_PUSH(world->bodies.items[at.body]->forces,
             (sim_applied_force){sim_world_anchor(world, at), force});
}

fem_vec3 sim_point_position(const sim_world *world, sim_point at)
{
    FEM_ENTER(NULL);
    sim_anchor anchor = sim_world_anchor(world, at);
    return sim_anchor_position(&anchor);
}

void sim_body_set_target(sim_world *world, sim_body_id body, fem_mat3 rotation,
                         fem_vec3 translation, double duration)
{
    FEM_ENTER(&world->arena);
    sim_kinematic_set_target(world->bodies.items[body]->pieces.items[0], rotation, translation,
                             world->time, duration);
}

void sim_world_add_blast(sim_world *world, sim_blast blast)
{
    FEM_ENTER(&world->arena);
    FEM_PUSH(world->blasts, blast);
}

fem_status sim_world_replay_split(sim_world *world, const fem_split *split, double length,
                                  fem_error *err)
{
    FEM_ENTER(&world->arena);
    sim_body *body = split->body < world->bodies.count ? world->bodies.items[split->body] : NULL;
    if (!body || !(body->model->graph || body->tear_graph))
        return fem_fail(err, FEM_BAD_INPUT, "a split is of a body that cannot break");
    FEM_TRY(fem_split_check(split, &body->topology, body->asset, err));
    body->has_foreign_split = true;
    if (!sim_split_apply(&world->bodies, split,
                         length / (double)sim_world_substeps(&world->settings)))
        return fem_fail(err, FEM_BAD_INPUT, "the pieces of a split do not fit its elements");
    sim_body_commit(body);
    return FEM_OK;
}

void sim_world_set_time(sim_world *world, double time)
{
    world->time = time;
}

void sim_world_trim(sim_world *world)
{
    fem_arena_trim(&world->arena);
}

bool sim_body_takes_target(const sim_world *world, sim_body_id body)
{
    const sim_body *own = world->bodies.items[body];
    return own->asset->rigid.fixed && own->state.enabled && !own->asset->animation.hull_triangles &&
           own->placement.move_count + own->placement.pin_count == 0 && own->placement.wake == 0;
}
