/* Worlds, their steps and their events. */
#include "base/thread_pool.h"
#include "library/spool.h"

fempipe_world_def fempipe_default_world_def(void)
{
    sim_settings usual = sim_default_settings();
    fempipe_world_def def = {.fps = 60,
                             .floor_friction = usual.floor_friction,
                             .gusts = 0.2,
                             .tolerance = usual.tolerance,
                             .substeps = (uint32_t)usual.substeps};
    fem_api_put(def.gravity, usual.gravity);
    return def;
}

static fempipe_status choose_settings(sim_settings *settings, const fempipe_world_def *def)
{
    const struct {
        const char *name;
        double value, low, high;
    } ranges[] = {{"fps", def->fps, 1e-3, 1e9},
                  {"floor", def->floor, -FEM_FARTHEST, FEM_FARTHEST},
                  {"floor_friction", def->floor_friction, 0, 1e3},
                  {"gusts", def->gusts, 0, 2},
                  {"tolerance", def->tolerance, 1e-12, 1},
                  {"substeps", def->substeps, 1, 1e6},
                  {"iterations", def->iterations, 0, 1e9},
                  {"fragments", def->fragments, 0, SIM_FRAGMENTS_COUNT - 1},
                  {"budget", def->budget, def->budget ? 2 : 0, 1e9},
                  {"thread_count", (double)def->host.thread_count, 0, FEM_MAX_THREADS}};
    for (size_t i = 0; i < FEM_COUNT(ranges); i++)
        FEM_API_REQUIRE(ranges[i].value >= ranges[i].low && ranges[i].value <= ranges[i].high,
                        "%s is %g, expected %g to %g", ranges[i].name, ranges[i].value,
                        ranges[i].low, ranges[i].high);
    *settings = sim_default_settings();
    FEM_API_TRY(fem_api_vector(&settings->gravity, def->gravity, 1e9, "gravity"));
    if (def->has_wind) {
        settings->wind = (sim_wind){true, .gusts = def->gusts};
        FEM_API_TRY(fem_api_vector(&settings->wind.velocity, def->wind, 300, "wind"));
    }
    settings->has_floor = def->has_floor;
    settings->floor = def->floor;
    settings->floor_friction = def->floor_friction;
    settings->tolerance = def->tolerance;
    settings->substeps = def->substeps;
    settings->iterations = def->iterations;
    settings->budget = def->budget;
    settings->no_sleep = def->no_sleep;
    settings->fragments = (sim_fragment_mode)def->fragments;
    return FEMPIPE_OK;
}

static fempipe_status start(void *data)
{
    fempipe_world *world = data;
    if (!world->threads.parallel_for && world->threads.count > 1) {
        FEM_ENTER(NULL); /* threads come from the system */
        world->pool = fem_thread_pool_start(world->threads.count);
        world->threads = *world->pool;
    }
    world->contents = FEM_NEW(fem_contents, 1);
    world->contents->sim = sim_world_create(
        &world->settings, &(sim_host){fem_tracked_allocator(&world->heap), world->threads});
    return fem_world_rebase(world);
}

fempipe_status fempipe_world_create(const fempipe_world_def *def, fempipe_world **world)
{
    sim_settings settings;
    fem_allocator host;
    FEM_API_NEEDS(world);
    *world = NULL;
    FEM_API_NEEDS(def);
    FEM_API_TRY(choose_settings(&settings, def));
    FEM_API_TRY(fem_api_allocator(&host, &def->host));
    fempipe_world *made = fem_api_handle_new(&host, sizeof *made);
    if (!made)
        return FEM_API_NO_MEMORY;
    made->heap.host = made->own_heap.host = made->view_heap.host = made->mirror_heap.host = host;
    made->settings = settings;
    made->run =
        (fem_run){def->fps, settings.gravity, settings.floor, .has_floor = settings.has_floor};
    made->threads =
        (fem_threads){def->host.parallel_for, def->host.user, FEM_MAX(def->host.thread_count, 1)};
    made->revision = 1;
    fempipe_status status = fem_api_guard(&made->heap, start, made);
    if (status == FEMPIPE_OK)
        *world = made;
    else
        fempipe_world_destroy(made);
    return status;
}

void fempipe_world_destroy(fempipe_world *world)
{
    if (!world)
        return;
    fempipe_world_stop_recording(world);
    fem_world_free_states(world);
    fem_thread_pool_stop(world->pool);
    fem_tracked_clear(&world->heap);
    fem_tracked_clear(&world->own_heap);
    fem_tracked_clear(&world->view_heap);
    fem_tracked_clear(&world->mirror_heap);
    fem_api_handle_free(world->heap.host, world);
}

/* A target moves steadily through one step, and is stopped before the next. */
static void aim_targets(fem_contents *contents, double length)
{
    for (sim_body_id b = 0; b < contents->bodies.count; b++) {
        const fem_body_slot *slot = &contents->bodies.items[b];
        if (slot->stage != FEM_TARGET_STILL)
            sim_body_set_target(contents->sim, b, slot->target_rotation, slot->target_position,
                                slot->stage == FEM_TARGET_SET ? length : HUGE_VAL);
    }
    for (sim_joint_id j = 0; j < contents->joints.count; j++) {
        const fem_joint_slot *slot = &contents->joints.items[j];
        if (slot->stage == FEM_TARGET_SET)
            sim_joint_set_target(contents->sim, j, slot->position,
                                 fem_scale(fem_sub(slot->target, slot->position), 1 / length));
    }
}

static void reach_targets(fem_contents *contents)
{
    for (sim_body_id b = 0; b < contents->bodies.count; b++) {
        fem_target_stage *stage = &contents->bodies.items[b].stage;
        *stage = *stage == FEM_TARGET_SET ? FEM_TARGET_REACHED : FEM_TARGET_STILL;
    }
    for (sim_joint_id j = 0; j < contents->joints.count; j++) {
        fem_joint_slot *slot = &contents->joints.items[j];
        if (slot->stage != FEM_TARGET_SET)
            continue;
        slot->position = slot->target;
        slot->stage = FEM_TARGET_STILL;
        sim_joint_set_target(contents->sim, j, slot->position, fem_vec(0, 0, 0));
    }
}

static fempipe_event publish(const fempipe_world *world, const fem_event *own)
{
    fempipe_event event = {own->who.kind, .time = own->what.time, .size = own->what.size,
                           .speed = own->what.speed};
    for (int s = 0; s < 2; s++) {
        event.bodies[s] = fem_world_body_id(world, own->who.bodies[s]);
        event.pieces[s] = own->who.pieces[s];
    }
    if (own->who.joint != FEM_NONE)
        event.joint = (fempipe_joint_id){own->who.joint,
                                         world->contents->joints.items[own->who.joint].serial};
    fem_api_put(event.point, own->what.point);
    fem_api_put(event.direction, own->what.direction);
    return event;
}

/* It is at the mean of the corners that the crack has parted. */
static fempipe_event describe_split(const fempipe_world *world, const fem_split *split)
{
    const sim_world *sim = world->contents->sim;
    const fem_topology *topology = sim_body_read(sim, split->body).topology;
    fempipe_event event = {FEMPIPE_FRACTURE,
                           {fem_world_body_id(world, split->body)},
                           .time = fem_world_time(world),
                           .size = (double)topology->piece_count};
    fem_vec3 mean =
        split->rewired_count ? fem_vec(0, 0, 0) : sim_piece_read(sim, split->body, 0).centre;
    for (size_t i = 0; i < split->rewired_count; i++) {
        const uint32_t *corner = split->rewired[i];
        sim_point at = {split->body, corner[0] / 4, topology->mesh.nodes[corner[1]]};
        mean = fem_add_scaled(mean, 1 / (double)split->rewired_count, sim_point_position(sim, at));
        event.pieces[0] = topology->node_pieces[corner[1]];
    }
    fem_api_put(event.point, mean);
    return event;
}

static void report_step(fempipe_world *world, const sim_stats *before)
{
    fem_contents *contents = world->contents;
    sim_events events = sim_world_events(contents->sim);
    const sim_stats *after = sim_world_stats(contents->sim);
    contents->events.count = 0;
    for (size_t i = 0; i < events.event_count; i++)
        FEM_PUSH(contents->events, publish(world, &events.events[i]));
    for (size_t i = 0; i < events.split_count; i++)
        FEM_PUSH(contents->events, describe_split(world, &events.splits[i]));
    contents->budgets_spent = (uint32_t)(after->budgets_spent - before->budgets_spent);
    contents->deep_steps = (uint32_t)(after->steps_deep - before->steps_deep);
    contents->stalled_steps = (uint32_t)(after->steps_unconverged - before->steps_unconverged);
}

static fempipe_status step(fempipe_world *world, const fem_change *change)
{
    (void)change;
    fem_contents *contents = world->contents;
    double length = 1 / world->run.fps;
    sim_stats before = *sim_world_stats(contents->sim);
    world->revision++;
    sim_world_set_time(contents->sim, (double)contents->frame * length);
    aim_targets(contents, length);
    sim_result result = sim_world_step(contents->sim, length);
    if (result.status != SIM_OK) {
        contents->events.count = 0;
        return fem_api_fail(
            FEMPIPE_NO_SOLUTION, "%s body '%s' at %g s: check its loads, or raise the substeps",
            result.status == SIM_BLOW_UP ? "far too much energy in" : "no solution for",
            fem_slot_body(&contents->bodies.items[result.body])->name, result.time);
    }
    contents->frame++;
    reach_targets(contents);
    for (sim_body_id b = 0; b < contents->bodies.count; b++) {
        const fem_body_slot *slot = &contents->bodies.items[b];
        if (slot->serial &&
            fem_placement_has_started(&slot->placement, world->run.fps, contents->frame))
            sim_body_enable(contents->sim, b);
    }
    report_step(world, &before);
    return FEMPIPE_OK;
}

fempipe_status fempipe_world_step(fempipe_world *world)
{
    return fem_world_change(world, (fem_change){.apply = step});
}

static fempipe_status add_blast(fempipe_world *world, const fem_change *change)
{
    FEM_API_REQUIRE(change->blast.time * world->run.fps > (double)world->contents->frame - 1e-6,
                    "the world is at %g s, after the blast at %g s", fem_world_time(world),
                    change->blast.time);
    sim_world_add_blast(world->contents->sim, change->blast);
    return FEMPIPE_OK;
}

fempipe_status fempipe_world_add_blast(fempipe_world *world, const double centre[3], double joules,
                                       double time)
{
    fem_change change = {add_blast, .blast = {.energy = joules, .time = time}};
    FEM_API_TRY(fem_api_vector(&change.blast.centre, centre, FEM_FARTHEST, "the centre"));
    FEM_API_REQUIRE(joules > 0 && joules <= FEM_STRONGEST && isfinite(time),
                    "a blast of %g J at %g s: expected an energy above 0, and a time", joules,
                    time);
    return fem_world_change(world, change);
}

static fempipe_status read_nothing(void *data)
{
    (void)data;
    return FEMPIPE_OK;
}

fempipe_status fempipe_world_get_report(fempipe_world *world, fempipe_report *report)
{
    FEM_API_NEEDS(report);
    *report = (fempipe_report){0};
    FEM_API_TRY(fem_world_read(world, read_nothing, NULL));
    const fem_contents *contents = world->contents;
    *report =
        (fempipe_report){contents->frame,        fem_world_time(world),   contents->events.count,
                         contents->events.items, contents->budgets_spent, contents->deep_steps,
                         contents->stalled_steps};
    return FEMPIPE_OK;
}
