/* Adding and removing bodies, and acting on their points. */
#include "joints.h"
#include "library/handle.h"

fempipe_status fem_world_check_body(const fempipe_world *world, fempipe_body_id body)
{
    const fem_contents *contents = world->contents;
    if (body.serial == 0 || body.index >= contents->bodies.count ||
        contents->bodies.items[body.index].serial != body.serial)
        return fem_api_fail(FEMPIPE_STALE_ID, "the body is not in this world, or no longer");
    return FEMPIPE_OK;
}

static fempipe_status check_simulated(const fempipe_world *world, fempipe_body_id body)
{
    FEM_API_TRY(fem_world_check_body(world, body));
    FEM_API_REQUIRE(sim_body_read(world->contents->sim, body.index).piece_count > 0,
                    "body '%s' is only drawn",
                    fem_slot_body(&world->contents->bodies.items[body.index])->name);
    return FEMPIPE_OK;
}

fempipe_status fem_world_check_point(const fempipe_world *world, const fempipe_point *given,
                                     sim_point *point)
{
    *point = (sim_point){given->body.index, given->element, fem_vec(0, 0, 0)};
    FEM_API_TRY(check_simulated(world, given->body));
    size_t count =
        fem_mesh_element_count(&sim_body_read(world->contents->sim, point->body).topology->mesh);
    FEM_API_REQUIRE(count == 0 || given->element < count,
                    "the point is in element %u, expected below %zu", given->element, count);
    return fem_api_vector(&point->point, given->rest, FEM_FARTHEST, "the point");
}

fempipe_placement_def fempipe_default_placement_def(void)
{
    return (fempipe_placement_def){.rotation = {0, 0, 0, 1}};
}

/* A fempipe_placement_def that has been checked. */
typedef struct {
    fem_mat3 rotation;
    fem_vec3 position, velocity, spin;
    bool is_identity;
} offset;

static fempipe_status check_offset(offset *by, const fempipe_placement_def *def)
{
    FEM_API_TRY(fem_api_rotation(&by->rotation, def->rotation));
    FEM_API_TRY(fem_api_vector(&by->position, def->position, FEM_FARTHEST, "the position"));
    FEM_API_TRY(fem_api_vector(&by->velocity, def->velocity, FEM_FASTEST, "the velocity"));
    FEM_API_TRY(fem_api_vector(&by->spin, def->spin, FEM_FASTEST, "the spin"));
    by->is_identity =
        def->rotation[0] == 0 && def->rotation[1] == 0 && def->rotation[2] == 0 &&
        fem_length(by->position) + fem_length(by->velocity) + fem_length(by->spin) == 0;
    return FEMPIPE_OK;
}

/* Returns whether that has changed it. */
static bool place(fem_placement *placement, const offset *by, double time)
{
    bool is_late = placement->start < time;
    if (is_late)
        placement->start = time;
    if (by->is_identity)
        return is_late;
    placement->rotation = fem_mat_mul(by->rotation, placement->rotation);
    placement->translation =
        fem_add(by->position, fem_mat_apply(by->rotation, placement->translation));
    placement->velocity = fem_add(by->velocity, fem_mat_apply(by->rotation, placement->velocity));
    placement->spin = fem_add(by->spin, fem_mat_apply(by->rotation, placement->spin));
    return true;
}

static fempipe_status add(fempipe_world *world, const fem_change *change)
{
    fem_contents *contents = world->contents;
    fempipe_asset *asset = change->asset;
    offset by;
    FEM_API_TRY(check_offset(&by, &change->placement));
    size_t count = asset->scene.bodies.count;
    fem_pool pool = {0};
    sim_body_id *ids = FEM_TAKE(&pool, sim_body_id, count);
    bool *moved = FEM_TAKE(&pool, bool, count);
    fem_simulation scene = {&asset->scene, .world = contents->sim,
                            .defs = FEM_TAKE(&pool, sim_body_def, count), .body_count = count};
    for (size_t b = 0; b < count; b++) {
        sim_body_def *def = &scene.defs[b];
        *def = asset->defs[b];
        moved[b] = place(&def->placement, &by, fem_world_time(world));
        def->disabled =
            !fem_placement_has_started(&def->placement, world->run.fps, contents->frame);
    }
    sim_bodies_create(contents->sim, scene.defs, count, ids);
    FEM_API_TRY(fem_api_status(fem_joints_create(&scene, ids, fem_api_error())));
    fem_world_list_joints(world, change->serial);
    for (uint32_t b = 0; b < count; b++) {
        if (ids[b] == contents->bodies.count)
            FEM_PUSH(contents->bodies, (fem_body_slot){0});
        fem_body_slot *slot = &contents->bodies.items[ids[b]];
        *slot =
            (fem_body_slot){change->serial, asset, b, scene.defs[b].placement, .moved = moved[b]};
        if (b >= asset->first_rope && b - asset->first_rope < scene.ropes.count)
            slot->rope =
                (fempipe_joint_id){scene.ropes.items[b - asset->first_rope], change->serial};
    }
    for (size_t b = 0; b < count && change->result; b++)
        ((fempipe_body_id *)change->result)[b] = fem_world_body_id(world, ids[b]);
    fem_free(scene.ropes.items);
    fem_pool_free(&pool);
    fem_world_drop_mirror(world);
    return FEMPIPE_OK;
}

fempipe_status fempipe_world_add(fempipe_world *world, fempipe_asset *asset,
                                 const fempipe_placement_def *def, fempipe_body_id *bodies)
{
    FEM_API_NEEDS(asset);
    return fem_world_change(
        world, (fem_change){add, bodies, asset,
                            .placement = def ? *def : fempipe_default_placement_def()});
}

static fempipe_status remove_body(fempipe_world *world, const fem_change *change)
{
    fempipe_body_id body = change->point.body;
    FEM_API_TRY(fem_world_check_body(world, body));
    sim_body_destroy(world->contents->sim, body.index);
    world->contents->bodies.items[body.index] = (fem_body_slot){0};
    fem_world_list_joints(world, change->serial);
    return FEMPIPE_OK;
}

fempipe_status fempipe_body_remove(fempipe_world *world, fempipe_body_id body)
{
    return fem_world_change(world, (fem_change){remove_body, .point.body = body});
}

static fempipe_status set_target(fempipe_world *world, const fem_change *change)
{
    fempipe_body_id body = change->point.body;
    FEM_API_TRY(fem_world_check_body(world, body));
    fem_body_slot *slot = &world->contents->bodies.items[body.index];
    FEM_API_REQUIRE(sim_body_takes_target(world->contents->sim, body.index),
                    "body '%s' cannot have a target: " SIM_TARGET_NEEDS, fem_slot_body(slot)->name);
    slot->stage = FEM_TARGET_SET;
    slot->target_rotation = change->rotation;
    slot->target_position = change->vector;
    return FEMPIPE_OK;
}

fempipe_status fempipe_body_set_target(fempipe_world *world, fempipe_body_id body,
                                       const double position[3], const double rotation[4])
{
    fem_change change = {set_target, .point.body = body};
    FEM_API_TRY(fem_api_vector(&change.vector, position, FEM_FARTHEST, "the position"));
    FEM_API_TRY(fem_api_rotation(&change.rotation, rotation));
    return fem_world_change(world, change);
}

static fempipe_status find_point(fempipe_world *world, const fem_change *change)
{
    fempipe_point *result = change->result;
    FEM_API_TRY(check_simulated(world, change->point.body));
    if (!result)
        return FEMPIPE_OK;
    sim_point found =
        sim_body_point_at(world->contents->sim, change->point.body.index, change->vector);
    *result = (fempipe_point){change->point.body, .element = found.element};
    fem_api_put(result->rest, found.point);
    return FEMPIPE_OK;
}

/* It counts as a change, since the simulator searches with the contents' memory. */
fempipe_status fempipe_body_find_point(fempipe_world *world, fempipe_body_id body,
                                       const double position[3], fempipe_point *point)
{
    fem_change change = {find_point, point, .point.body = body};
    FEM_API_NEEDS(point);
    FEM_API_TRY(fem_api_vector(&change.vector, position, FEM_FARTHEST, "the position"));
    return fem_world_change(world, change);
}

typedef struct {
    const fempipe_world *world;
    const fempipe_point *point;
    double *position;
} point_query;

static fempipe_status locate(void *data)
{
    const point_query *query = data;
    sim_point at;
    FEM_API_TRY(fem_world_check_point(query->world, query->point, &at));
    fem_api_put(query->position, sim_point_position(query->world->contents->sim, at));
    return FEMPIPE_OK;
}

fempipe_status fempipe_point_get_position(fempipe_world *world, const fempipe_point *point,
                                          double position[3])
{
    FEM_API_NEEDS(point);
    FEM_API_NEEDS(position);
    return fem_world_read(world, locate, &(point_query){world, point, position});
}

static fempipe_status apply_force(fempipe_world *world, const fem_change *change)
{
    sim_point at;
    FEM_API_TRY(fem_world_check_point(world, &change->point, &at));
    sim_point_apply_force(world->contents->sim, at, change->vector);
    return FEMPIPE_OK;
}

static fempipe_status push(fempipe_world *world, const fempipe_point *point, const double vector[3],
                           bool is_impulse)
{
    FEM_API_NEEDS(world);
    FEM_API_NEEDS(point);
    fem_change change = {apply_force, .point = *point};
    FEM_API_TRY(fem_api_vector(&change.vector, vector, FEM_STRONGEST,
                               is_impulse ? "the impulse" : "the force"));
    if (is_impulse)
        change.vector = fem_scale(change.vector, world->run.fps);
    return fem_world_change(world, change);
}

fempipe_status fempipe_point_apply_force(fempipe_world *world, const fempipe_point *point,
                                         const double force[3])
{
    return push(world, point, force, false);
}

fempipe_status fempipe_point_apply_impulse(fempipe_world *world, const fempipe_point *point,
                                           const double impulse[3])
{
    return push(world, point, impulse, true);
}
