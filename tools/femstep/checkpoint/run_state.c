#include "checkpoint/run_state.h"

#include "tool/options.h"
#include "world/world.h"

typedef struct {
    uint64_t frame;
    sim_settings settings; /* only its real numbers, its penalty and its wind */
    uint64_t substeps, iterations;
    uint32_t forced_step, no_sleep, fragments;
    const char *integrator, *solver;

    size_t body_count;
    uint32_t (*stages)[3]; /* enabled, has stepped, grips released */
    double *grip_times, *peak_forces;
    double (*overloads)[2]; /* the peak, and the hardest blow */
    fem_report *reports;

    size_t blast_count, broken_count;
    sim_blast *blasts;
    uint32_t *broken; /* joints */
    size_t event_count;
    fem_event_parties *event_parties;
    fem_event_measures *event_measures;

    fem_balls balls;
    uint32_t held_body;
    fem_mouse_joint mouse; /* without its anchors */
    size_t anchor_count;
    uint32_t *anchor_elements;
    fem_vec3 *anchor_points;

    size_t obstacle_count, added_count;
    uint32_t *obstacles, *added;
    fem_entrance *entrances;
} run_state;

static const fem_field FIELDS[] = {
    FEM_VALUE(run_state, "frame", frame, FEM_U64),
    FEM_VALUE(run_state, "floor_friction", settings.floor_friction, FEM_F64),
    FEM_VALUE(run_state, "penalty", settings.penalty.on, FEM_U32),
    FEM_VALUE(run_state, "threshold", settings.penalty.threshold, FEM_F64),
    FEM_VALUE(run_state, "length", settings.penalty.length, FEM_F64),
    FEM_VALUE(run_state, "spring", settings.penalty.spring, FEM_F64),
    FEM_VALUE(run_state, "wind_blows", settings.wind.on, FEM_U32),
    FEM_VALUE(run_state, "wind", settings.wind.velocity, FEM_F64),
    FEM_VALUE(run_state, "gusts", settings.wind.gusts, FEM_F64),
    FEM_VALUE(run_state, "tolerance", settings.tolerance, FEM_F64),
    FEM_VALUE(run_state, "substeps", substeps, FEM_U64),
    FEM_VALUE(run_state, "iterations", iterations, FEM_U64),
    FEM_VALUE(run_state, "forced_step", forced_step, FEM_U32),
    FEM_VALUE(run_state, "no_sleep", no_sleep, FEM_U32),
    FEM_VALUE(run_state, "fragments", fragments, FEM_U32),
    FEM_TEXT(run_state, "integrator", integrator),
    FEM_TEXT(run_state, "solver", solver),
    FEM_ARRAY(run_state, "stages", stages, FEM_U32, body_count),
    FEM_ARRAY(run_state, "grip_times", grip_times, FEM_F64, body_count),
    FEM_ARRAY(run_state, "peak_forces", peak_forces, FEM_F64, body_count),
    FEM_OPTIONAL(run_state, "overloads", overloads, FEM_F64, body_count),
    FEM_ARRAY(run_state, "reports", reports, FEM_F64, body_count),
    FEM_VALUE(run_state, "balls", balls, FEM_U32),
    FEM_VALUE(run_state, "held_body", held_body, FEM_U32),
    FEM_ARRAY(run_state, "blasts", blasts, FEM_F64, blast_count),
    FEM_ARRAY(run_state, "broken_joints", broken, FEM_U32, broken_count),
    FEM_ARRAY(run_state, "event_parties", event_parties, FEM_U32, event_count),
    FEM_ARRAY(run_state, "event_measures", event_measures, FEM_F64, event_count),
    FEM_VALUE(run_state, "hand_strength", mouse.max_force, FEM_F64),
    FEM_VALUE(run_state, "hand_offset", mouse.offset, FEM_F64),
    FEM_VALUE(run_state, "hand_goal", mouse.goal, FEM_F64),
    FEM_ARRAY(run_state, "finger_tets", anchor_elements, FEM_U32, anchor_count),
    FEM_ARRAY(run_state, "finger_points", anchor_points, FEM_F64, anchor_count),
    FEM_ARRAY(run_state, "moved_bodies", obstacles, FEM_U32, obstacle_count),
    FEM_ARRAY(run_state, "added_bodies", added, FEM_U32, added_count),
    FEM_ARRAY(run_state, "entrances", entrances, FEM_F64, added_count),
};
static const fem_layout LAYOUT = FEM_LAYOUT(FEM_RUN_STATE_TAG, 1, run_state, FIELDS);

fem_status fem_run_state_save(const fem_simulation *simulation, const fem_control *control,
                              fem_writer *writer, fem_error *err)
{
    const sim_settings *settings = &simulation->settings;
    const fem_staging *staging = &control->staging;
    size_t bodies = simulation->scene->bodies.count, anchors = control->mouse_joint.anchors.count;
    fem_pool pool = {0};
    run_state record = {.frame = simulation->frame,
                        .settings = *settings,
                        .substeps = settings->substeps,
                        .iterations = settings->iterations,
                        .forced_step = settings->forced_step,
                        .no_sleep = settings->no_sleep,
                        .fragments = settings->fragments,
                        .integrator = settings->integrator->name,
                        .solver = settings->solver->name,
                        .body_count = bodies,
                        .stages = fem_pool_alloc(&pool, bodies, sizeof *record.stages),
                        .grip_times = FEM_TAKE(&pool, double, bodies),
                        .peak_forces = FEM_TAKE(&pool, double, bodies),
                        .overloads = fem_pool_alloc(&pool, bodies, sizeof(double[2])),
                        .reports = FEM_TAKE(&pool, fem_report, bodies),
                        .blast_count = simulation->blast_count,
                        .blasts = simulation->blasts,
                        .broken = FEM_TAKE(&pool, uint32_t, simulation->world->joints.count),
                        .balls = control->balls,
                        .mouse = control->mouse_joint,
                        .anchor_count = anchors,
                        .anchor_elements = FEM_TAKE(&pool, uint32_t, anchors),
                        .anchor_points = FEM_TAKE(&pool, fem_vec3, anchors),
                        .obstacles = FEM_TAKE(&pool, uint32_t, staging->obstacles.count),
                        .added_count = staging->added.count,
                        .added = staging->added.items,
                        .entrances = staging->entrances.items};
    for (size_t i = 0; i < staging->obstacles.count; i++)
        record.obstacles[record.obstacle_count++] = staging->obstacles.items[i].body;
    for (size_t m = 0; m < simulation->body_count; m++) {
        const sim_body_state *body = &simulation->world->bodies.items[m]->state;
        record.stages[m][0] = body->enabled;
        record.stages[m][1] = body->has_stepped;
        record.stages[m][2] = (uint32_t)body->released_count;
        record.grip_times[m] = body->grip_time;
        record.peak_forces[m] = body->peak_force;
        record.overloads[m][0] = body->peak_overload;
        record.overloads[m][1] = body->hardest_blow;
        record.reports[m] = body->sensors;
    }
    for (uint32_t j = 0; j < simulation->world->joints.count; j++)
        if (simulation->world->joints.items[j].broken)
            record.broken[record.broken_count++] = j;
    sim_events events = sim_world_events(simulation->world);
    record.event_parties = FEM_TAKE(&pool, fem_event_parties, events.event_count);
    record.event_measures = FEM_TAKE(&pool, fem_event_measures, events.event_count);
    for (; record.event_count < events.event_count; record.event_count++) {
        record.event_parties[record.event_count] = events.events[record.event_count].who;
        record.event_measures[record.event_count] = events.events[record.event_count].what;
    }
    for (size_t f = 0; f < anchors; f++) {
        const sim_point *anchor = &control->mouse_joint.anchors.items[f];
        record.held_body = anchor->body;
        record.anchor_elements[f] = anchor->element;
        record.anchor_points[f] = anchor->point;
    }
    fem_status status = fem_record_write(writer, &LAYOUT, &record, err);
    fem_pool_free(&pool);
    return status;
}

static bool balls_fit(fem_balls balls, const fem_scene *scene)
{
    if (balls.count > 0 &&
        ((size_t)balls.first + balls.count != scene->bodies.count || balls.next >= balls.count))
        return false;
    for (size_t i = 0; i < balls.count; i++)
        if (scene->bodies.items[balls.first + i].kind != FEM_RIGID)
            return false;
    return true;
}

fem_status fem_run_state_read(sim_settings *settings, fem_balls *balls, const fem_scene *scene,
                              const fem_chunk *chunk, fem_error *err)
{
    run_state record;
    FEM_TRY(fem_record_decode(&record, &LAYOUT, chunk, err));
    FEM_TRY(fem_check_count("bodies", record.body_count, scene->bodies.count, err));
    *settings = record.settings;
    if (!(settings->tolerance > 0 && record.fragments < SIM_FRAGMENTS_COUNT &&
          settings->floor_friction >= 0 && record.substeps >= 1 && record.substeps <= UINT32_MAX &&
          record.iterations <= UINT32_MAX && settings->penalty.threshold >= 0 &&
          settings->penalty.length > 0 && settings->penalty.spring >= 0 && !scene->run.is_static &&
          balls_fit(record.balls, scene)))
        return fem_fail(err, FEM_BAD_INPUT, "a setting is out of range");
    settings->gravity = scene->run.gravity;
    settings->has_floor = scene->run.has_floor != 0;
    settings->floor = scene->run.floor;
    settings->substeps = record.substeps;
    settings->iterations = record.iterations;
    settings->forced_step = record.forced_step != 0;
    settings->no_sleep = record.no_sleep != 0;
    settings->fragments = (sim_fragment_mode)record.fragments;
    *balls = record.balls;
    size_t integrator = 0, solver = 0;
    if (FEM_CHOOSE(&integrator, record.integrator, SIM_INTEGRATORS, err) != FEM_OK ||
        FEM_CHOOSE(&solver, record.solver, SIM_SOLVERS, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "its method needs a later fempipe");
    settings->integrator = &SIM_INTEGRATORS[integrator];
    settings->solver = &SIM_SOLVERS[solver];
    return FEM_OK;
}

fem_status fem_run_state_blasts(fem_blasts *blasts, const fem_chunk *chunk, double fps,
                                fem_error *err)
{
    run_state record;
    FEM_TRY(fem_record_decode(&record, &LAYOUT, chunk, err));
    fem_blasts asked = *blasts;
    *blasts = (fem_blasts){0};
    fem_status status = FEM_OK;
    for (size_t i = 0; i < record.blast_count; i++) {
        FEM_PUSH(*blasts, record.blasts[i]);
        if (!(record.blasts[i].energy > 0))
            status = fem_fail(err, FEM_BAD_INPUT, "a blast has no energy");
    }
    for (const sim_blast *own = asked.items; own < asked.items + asked.count; own++) {
        bool known = false;
        for (const sim_blast *old = record.blasts; old < record.blasts + record.blast_count; old++)
            known |= fem_distance(own->centre, old->centre) == 0 && own->energy == old->energy &&
                     own->time == old->time;
        if (!known && own->time * fps < (double)record.frame - 1e-6)
            status = fem_fail(err, FEM_USAGE, "it is at %g s, after the --blast at %g s",
                              (double)record.frame / fps, own->time);
        if (!known)
            FEM_PUSH(*blasts, *own);
    }
    free(asked.items);
    return status;
}

static fem_status restore_mouse_joint(fem_mouse_joint *mouse, const fem_simulation *simulation,
                                      const run_state *record, fem_error *err)
{
    *mouse = record->mouse;
    if (record->anchor_count == 0)
        return FEM_OK;
    if (record->held_body >= simulation->body_count ||
        sim_body_read(simulation->world, record->held_body).piece_count == 0 ||
        !(mouse->max_force > 0) || record->anchor_count > FEM_MAX_ANCHORS)
        return fem_fail(err, FEM_BAD_INPUT, "body %u cannot be held", record->held_body);
    const fem_mesh *mesh = &sim_body_read(simulation->world, record->held_body).topology->mesh;
    FEM_TRY(fem_check_indices("held tets", record->anchor_elements, record->anchor_count,
                              FEM_MAX(fem_mesh_element_count(mesh), 1), false, err));
    for (size_t f = 0; f < record->anchor_count; f++)
        FEM_PUSH(mouse->anchors, (sim_point){.body = record->held_body,
                                             .element = record->anchor_elements[f],
                                             .point = record->anchor_points[f]});
    return FEM_OK;
}

static void restore_events(sim_world *world, const run_state *record)
{
    FEM_ENTER(&world->arena);
    for (size_t i = 0; i < record->event_count; i++)
        FEM_PUSH(world->events, (fem_event){record->event_parties[i], record->event_measures[i]});
}

fem_status fem_run_state_restore(fem_simulation *simulation, fem_control *control,
                                 const fem_chunk *chunk, fem_error *err)
{
    run_state record;
    FEM_TRY(fem_record_decode(&record, &LAYOUT, chunk, err));
    simulation->frame = record.frame;
    simulation->world->sensor_length = 1 / simulation->run.fps;
    for (size_t i = 0; i < record.added_count; i++)
        FEM_TRY(fem_staging_add(&control->staging, simulation, record.added[i], record.entrances[i],
                                err));
    /* The balls that have been thrown come first among the reserved bodies. */
    while (simulation->body_count < record.body_count && record.stages[simulation->body_count][0])
        sim_bodies_create(simulation->world, &simulation->defs[simulation->body_count++], 1, NULL);
    for (size_t m = 0; m < simulation->body_count; m++) {
        sim_body_state *body = &simulation->world->bodies.items[m]->state;
        body->enabled = record.stages[m][0] != 0;
        body->has_stepped = record.stages[m][1] != 0;
        body->released_count = record.stages[m][2];
        body->grip_time = record.grip_times[m];
        body->peak_force = record.peak_forces[m];
        body->peak_overload = record.overloads ? record.overloads[m][0] : 0;
        body->hardest_blow = record.overloads ? record.overloads[m][1] : 0;
        body->sensors = record.reports[m];
    }
    sim_joints *joints = &simulation->world->joints;
    FEM_TRY(fem_check_indices("broken joints", record.broken, record.broken_count, joints->count,
                              false, err));
    for (size_t i = 0; i < record.broken_count; i++)
        joints->items[record.broken[i]].broken = true;
    restore_events(simulation->world, &record);
    for (size_t i = 0; i < record.obstacle_count; i++)
        FEM_TRY(fem_staging_move(&control->staging, simulation,
                                 (fem_obstacle){.body = record.obstacles[i]}, err));
    return restore_mouse_joint(&control->mouse_joint, simulation, &record, err);
}
