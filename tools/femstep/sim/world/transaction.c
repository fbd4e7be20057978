/* A step of the world: a transaction of one or more substeps. */
#include "model/snapshot.h"
#include "world/events.h"

/* An explicit method lets fabric whip about, and its contacts last no longer than this [s]. */
static const double LONGEST_EXPLICIT_FABRIC_STEP = 1.0 / 240;

sim_result sim_world_transact(sim_world *world, double length,
                              sim_result (*advance)(sim_world *world, sim_settings *settings))
{
    FEM_ENTER(&world->arena);
    sim_settings settings = world->settings;
    sim_energy_budget energy = world->energy;
    double time = world->time;
    settings.step_length = length;
    if (world->splits.list.count > 0) /* the scratch of a break is of no use afterwards */
        fem_arena_trim(&world->arena);
    sim_splits_free(&world->splits);
    world->warnings = SIM_NO_WARNINGS;
    world->events.count = 0;
    world->arena.recycles = true;
    sim_bodies_begin(&world->bodies);
    sim_result result = advance(world, &settings);
    world->arena.recycles = false;
    for (size_t b = 0; b < world->bodies.count; b++) {
        (result.status == SIM_OK ? sim_body_commit : sim_body_roll_back)(world->bodies.items[b]);
        world->bodies.items[b]->forces.count = 0;
    }
    sim_events_finish(world, result.status != SIM_OK);
    world->time = result.status == SIM_OK ? time + length : time;
    if (result.status != SIM_OK) {
        world->energy = energy;
        sim_splits_free(&world->splits);
    }
    return result;
}

static size_t substep_count(const sim_world *world, const sim_settings *settings)
{
    size_t count = sim_world_substeps(settings);
    for (size_t b = 0; b < world->bodies.count; b++)
        if (settings->integrator->explicit_method && !settings->forced_step &&
            sim_body_is_fabric(world->bodies.items[b]))
            return FEM_MAX(count,
                           (size_t)ceil(settings->step_length / LONGEST_EXPLICIT_FABRIC_STEP));
    return count;
}

static sim_result take_substeps(sim_world *world, sim_settings *settings)
{
    size_t count = substep_count(world, settings);
    double start = world->time, length = settings->step_length / (double)count;
    sim_result result = {0};
    sim_sensors_reset(world);
    for (size_t s = 0; s < count && result.status == SIM_OK; s++) {
        world->time = start + (double)s * length;
        double end = world->time + length, left = length;
        for (double next; result.status == SIM_OK &&
                          (next = sim_blast_next_time(&world->blasts, world->time, end)) < end;) {
            result = sim_world_substep(world, settings, next - world->time, false);
            world->time = next;
            left = end - next;
        }
        if (result.status == SIM_OK)
            result = sim_world_substep(world, settings, left, s + 1 == count);
    }
    sim_sensors_collect(world, settings, settings->step_length);
    return result;
}

sim_result sim_world_step(sim_world *world, double length)
{
    return sim_world_transact(world, length, take_substeps);
}
