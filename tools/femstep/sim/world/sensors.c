/* What a step reports of each body: its contact and reaction forces, and how its solves went. */
#include "world/world.h"

static fem_vec3 body_momentum(const sim_body *body)
{
    fem_vec3 sum = {0};
    for (size_t p = 0; p < body->pieces.count; p++)
        sum = fem_add(sum, sim_piece_momentum(body->pieces.items[p]));
    return sum;
}

/* A sleeping piece keeps the sensors of its last step awake: it still carries those loads. */
void sim_sensors_reset(sim_world *world)
{
    for (size_t b = 0; b < world->bodies.count; b++) {
        sim_body *body = world->bodies.items[b];
        body->state.momentum = body_momentum(body);
        body->state.sensors = (fem_report){0};
        for (size_t p = 0; p < body->pieces.count; p++) {
            sim_piece *piece = body->pieces.items[p];
            piece->state.sensors.iterations = 0;
            if (!piece->state.sleep_group)
                sim_piece_reset_sensors(piece);
        }
    }
}

static void collect_piece(sim_world *world, sim_piece *piece, double length)
{
    const sim_piece_sensors *own = &piece->state.sensors;
    fem_report *report = &piece->body->state.sensors;
    report->contact_force = fem_add_scaled(report->contact_force, 1 / length, own->contact_impulse);
    report->floor_force = fem_add_scaled(report->floor_force, 1 / length, own->floor_impulse);
    report->penetration = fem_max(report->penetration, own->penetration);
    report->iterations = fem_max(report->iterations, own->iterations);
    report->residual = fem_max(report->residual, own->residual);
    for (size_t r = 0; r < piece->reactions.count; r++) {
        const sim_reaction *reaction = &piece->reactions.items[r];
        fem_vec3 *force = &world->bodies.items[reaction->body]->state.sensors.contact_force;
        *force = fem_add_scaled(*force, 1 / length, reaction->impulse);
    }
}

/* The supports of a body give it the momentum that nothing else accounts for. */
static fem_vec3 support_force(const sim_world *world, const sim_settings *settings,
                              const sim_body *body, double length)
{
    fem_vec3 force = fem_scale(body->state.sensors.contact_force, -1);
    if (body->asset->rigid.fixed)
        return force;
    if (!settings->is_static) {
        fem_vec3 now = body_momentum(body);
        force = fem_add_scaled(force, 1 / length, fem_sub(now, body->state.momentum));
        force = fem_add_scaled(force, body->asset->materials.drag / 2,
                               fem_add(now, body->state.momentum));
    }
    bool held = sim_joints_hold(&world->joints, body);
    for (size_t p = 0; p < body->pieces.count; p++) {
        const sim_piece *piece = body->pieces.items[p];
        held |= piece->motion_type != SIM_DYNAMIC || piece->held_axes;
        force = fem_add_scaled(force, -1 / length, piece->state.sensors.air_impulse);
        force = fem_add_scaled(force, -piece->mass, settings->gravity);
    }
    for (size_t f = 0; f < body->placement.force_count; f++)
        force = fem_add_scaled(force, -body->loading.share, body->placement.forces[f]);
    return held ? force : fem_vec(0, 0, 0);
}

void sim_sensors_collect(sim_world *world, const sim_settings *settings, double length)
{
    sim_body *const *bodies = world->bodies.items;
    world->sensor_length = length;
    for (size_t b = 0; b < world->bodies.count; b++)
        for (size_t p = 0; p < bodies[b]->pieces.count && bodies[b]->state.enabled; p++)
            collect_piece(world, bodies[b]->pieces.items[p], length);
    for (size_t b = 0; b < world->bodies.count; b++)
        if (bodies[b]->state.enabled)
            bodies[b]->state.sensors.pin_force = support_force(world, settings, bodies[b], length);
}
