#include "control/staging.h"

#include <string.h>

static fem_status check_body(const fem_simulation *simulation, sim_body_id body, fem_error *err)
{
    size_t count = simulation->scene->bodies.count;
    if (body >= count)
        return fem_fail(err, FEM_BAD_INPUT, "there is no body %u: they are numbered from 0 to %zu",
                        body, count - 1);
    return FEM_OK;
}

fem_status fem_staging_move(fem_staging *staging, const fem_simulation *simulation,
                            fem_obstacle target, fem_error *err)
{
    FEM_TRY(check_body(simulation, target.body, err));
    if (target.body >= simulation->body_count ||
        !sim_body_takes_target(simulation->world, target.body))
        return fem_fail(err, FEM_BAD_INPUT, "body %u cannot be moved: " SIM_TARGET_NEEDS,
                        target.body);
    size_t i = 0;
    while (i < staging->obstacles.count && staging->obstacles.items[i].body != target.body)
        i++;
    if (i == staging->obstacles.count)
        FEM_PUSH(staging->obstacles, target);
    staging->obstacles.items[i] = target;
    return FEM_OK;
}

static bool is_joined(const fem_simulation *simulation, sim_body_id body)
{
    const char *name = fem_simulation_name(simulation, body);
    bool joined = false;
    for (sim_body_id b = 0; b < simulation->body_count; b++) {
        const fem_placement *place = &simulation->defs[b].placement;
        for (size_t g = 0; g < place->glue_count; g++)
            joined |= b == body || strcmp(place->glue_bodies[g], name) == 0;
        for (size_t j = 0; j < place->joint_count; j++)
            joined |= b == body || strcmp(place->joint_bodies[j], name) == 0;
    }
    return joined;
}

fem_status fem_staging_add(fem_staging *staging, fem_simulation *simulation, sim_body_id body,
                           fem_entrance entrance, fem_error *err)
{
    FEM_TRY(check_body(simulation, body, err));
    if (body >= simulation->scene->bodies.count - simulation->reserved_count ||
        simulation->scene->bodies.items[body].kind == FEM_SURFACE ||
        sim_body_read(simulation->world, body).enabled || is_joined(simulation, body))
        return fem_fail(err, FEM_BAD_INPUT,
                        "body %u cannot be added: that needs a body with no joint or glue, which "
                        "is absent until a later femplace --start",
                        body);
    sim_body_def *def = &simulation->defs[body];
    def->placement.translation = fem_add(def->placement.translation, entrance.offset);
    def->placement.velocity = fem_add(def->placement.velocity, entrance.velocity);
    def->placement.start = entrance.time;
    def->disabled = false;
    sim_body_destroy(simulation->world, body);
    sim_bodies_create(simulation->world, def, 1, NULL);
    FEM_PUSH(staging->added, body);
    FEM_PUSH(staging->entrances, entrance);
    return FEM_OK;
}

fem_status fem_staging_strike(fem_simulation *simulation, sim_body_id body, fem_vec3 point,
                              fem_vec3 impulse, fem_error *err)
{
    FEM_TRY(check_body(simulation, body, err));
    sim_world *world = simulation->world;
    if (body < simulation->body_count && sim_body_read(world, body).enabled &&
        sim_body_read(world, body).piece_count > 0)
        sim_point_apply_force(world, sim_body_point_at(world, body, point),
                              fem_scale(impulse, simulation->run.fps));
    return FEM_OK;
}

/* An obstacle that has arrived is stopped anew in each frame, so a checkpoint needs only its id. */
void fem_staging_aim(fem_staging *staging, fem_simulation *simulation, size_t frames)
{
    double length = 1 / simulation->run.fps;
    sim_world_set_time(simulation->world, (double)simulation->frame * length);
    for (size_t i = 0; i < staging->obstacles.count; i++) {
        fem_obstacle *own = &staging->obstacles.items[i];
        fem_pose now = sim_piece_read(simulation->world, own->body, 0).pose;
        sim_body_set_target(
            simulation->world, own->body, own->is_moving ? own->rotation : now.rotation,
            own->is_moving ? own->translation : now.translation, (double)frames * length);
        own->is_moving &= frames > 1;
    }
}

void fem_staging_free(fem_staging *staging)
{
    free(staging->obstacles.items);
    free(staging->added.items);
    free(staging->entrances.items);
}
