#include "place.h"

#include "body/rigid.h"

#include <string.h>

/* A placement whose arrays have room for all that the request can add. */
typedef struct {
    fem_placement place;
    const fem_body *body;
    fem_mesh mesh;   /* of a solid or a shell */
    fem_rigid rigid; /* of a rigid body, like `bounds` */
    fem_aabb bounds;
    uint32_t *fixed_axes; /* per node: mask of the pinned axes */
    fem_pool pool;
} placement_edit;

/* A copy of `count` rows in the pool, with `extra` zeroed ones after them. */
static void *extend(fem_pool *pool, const void *rows, size_t count, size_t extra, size_t size)
{
    void *copy = fem_pool_alloc(pool, count + extra, size);
    return count > 0 ? memcpy(copy, rows, count * size) : copy;
}
#define EXTEND(work, rows, count, extra)                                                           \
    ((rows) = extend(&(work)->pool, (rows), (count), (extra), sizeof *(rows)))

static fem_status load_shape(placement_edit *work, fem_error *err)
{
    if (work->body->kind == FEM_SOLID || work->body->kind == FEM_SHELL)
        return fem_body_get(work->body, &fem_mesh_chunk, &work->mesh, err);
    if (work->body->kind != FEM_RIGID)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' has nothing to hold or push: make it with mesh2tet, mesh2shell "
                        "or mesh2rigid",
                        work->body->name);
    fem_collision_mesh collision_mesh;
    FEM_TRY(fem_body_get(work->body, &fem_collision_mesh_chunk, &collision_mesh, err));
    FEM_TRY(fem_body_get(work->body, &fem_rigid_chunk, &work->rigid, err));
    work->bounds = fem_rigid_bounds(&work->rigid, &collision_mesh);
    return FEM_OK;
}

/* The nodes of a region (a rigid body has the one, number 0), and its centre. */
static fem_status resolve(fem_indices *nodes, fem_vec3 *centre, const placement_edit *work,
                          const fem_region *region, fem_error *err)
{
    if (work->body->kind == FEM_RIGID) {
        FEM_PUSH(*nodes, 0);
        *centre = work->rigid.centre;
        return region->kind == FEM_REGION_ALL ? FEM_OK
                                              : fem_region_point(centre, region, work->bounds, err);
    }
    FEM_TRY(fem_region_nodes(nodes, region, work->mesh.nodes, work->mesh.node_count, err));
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < nodes->count; i++)
        box = fem_aabb_include(box, work->mesh.nodes[nodes->items[i]]);
    *centre = fem_aabb_centre(box);
    return FEM_OK;
}

/* Adds a row (node, owner) for each node. */
static void add_pairs(placement_edit *work, uint32_t (**pairs)[2], size_t *count,
                      const fem_indices *nodes, size_t owner)
{
    EXTEND(work, *pairs, *count, nodes->count);
    for (size_t i = 0; i < nodes->count; i++, ++*count) {
        (*pairs)[*count][0] = nodes->items[i];
        (*pairs)[*count][1] = (uint32_t)owner;
    }
}

static void add_action(placement_edit *work, const action *act, const fem_indices *nodes,
                       fem_vec3 centre)
{
    fem_placement *place = &work->place;
    switch (act->kind) {
    case ACTION_PIN:
        for (size_t i = 0; i < nodes->count; i++)
            work->fixed_axes[nodes->items[i]] |=
                work->body->kind == FEM_SOLID ? act->fixed_axes & FEM_ALL_AXES : act->fixed_axes;
        break;
    case ACTION_FORCE:
        place->forces[place->force_count] = act->force;
        place->force_points[place->force_count] = centre;
        add_pairs(work, &place->forced, &place->forced_count, nodes, place->force_count++);
        break;
    case ACTION_PRESSURE:
        EXTEND(work, place->pressures, place->pressure_count,
               work->mesh.node_count - place->pressure_count);
        place->pressure_count = work->mesh.node_count;
        for (size_t i = 0; i < nodes->count; i++)
            place->pressures[nodes->items[i]] += act->pressure;
        break;
    case ACTION_MOVE:
        place->moves[place->move_count] = act->move;
        place->moves[place->move_count].pivot = centre;
        add_pairs(work, &place->prescribed, &place->prescribed_count, nodes, place->move_count++);
        break;
    case ACTION_GLUE:
        memcpy(place->glue_bodies[place->glue_count], act->other, NAME_SIZE);
        add_pairs(work, &place->glued, &place->glued_count, nodes, place->glue_count++);
        break;
    }
}

static void list_pins(placement_edit *work, size_t node_count)
{
    fem_placement *place = &work->place;
    for (size_t i = 0; i < place->pin_count; i++)
        work->fixed_axes[place->pins[i][0]] |= place->pins[i][1];
    place->pins = fem_pool_alloc(&work->pool, node_count, sizeof *place->pins);
    place->pin_count = 0;
    for (uint32_t n = 0; n < node_count; n++)
        if (work->fixed_axes[n]) {
            place->pins[place->pin_count][0] = n;
            place->pins[place->pin_count++][1] = work->fixed_axes[n];
        }
}

static fem_status add_actions(placement_edit *work, const actions *list, fem_error *err)
{
    FEM_TRY(load_shape(work, err));
    fem_placement *place = &work->place;
    size_t node_count = FEM_MAX(work->body->node_count, 1);
    work->fixed_axes = FEM_TAKE(&work->pool, uint32_t, node_count);
    EXTEND(work, place->forces, place->force_count, list->count);
    EXTEND(work, place->force_points, place->force_count, list->count);
    EXTEND(work, place->moves, place->move_count, list->count);
    EXTEND(work, place->glue_bodies, place->glue_count, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const action *act = &list->items[i];
        if (act->kind == ACTION_PRESSURE && work->body->kind != FEM_SHELL)
            return fem_fail(err, FEM_BAD_INPUT,
                            "--pressure is for shells and cloth, which body '%s' is not: use "
                            "--force, or choose another with --body",
                            work->body->name);
        fem_indices nodes = {0};
        fem_vec3 centre;
        fem_status status = resolve(&nodes, &centre, work, &act->region, err);
        if (status == FEM_OK)
            add_action(work, act, &nodes, centre);
        free(nodes.items);
        if (status != FEM_OK)
            return fem_fail_within(err, status, "--%s on body '%s'", act->option, work->body->name);
    }
    list_pins(work, node_count);
    return FEM_OK;
}

static void compose(fem_placement *place, const place_request *request)
{
    place->rotation = fem_mat_mul(request->rotation, place->rotation);
    place->translation =
        fem_add(request->translation, fem_mat_apply(request->rotation, place->translation));
    place->velocity = fem_add(place->velocity, request->velocity);
    place->spin = fem_add(place->spin, request->spin);
    if (request->has_friction)
        place->friction = request->friction;
    if (request->has_restitution) {
        place->restitution = request->restitution;
        place->has_restitution = true;
    }
    if (request->has_start)
        place->start = request->start;
}

fem_status place_body(fem_body *body, const place_request *request, fem_error *err)
{
    placement_edit work = {.body = body};
    FEM_TRY(fem_placement_get(body, &work.place, err));
    compose(&work.place, request);
    fem_status status =
        request->actions.count ? add_actions(&work, &request->actions, err) : FEM_OK;
    if (status == FEM_OK && (request->has_stretch || request->scramble))
        status = deform_body(&work.place, body, request, &work.pool, err);
    if (status == FEM_OK)
        status = colour_body(body, &request->colour, err);
    if (status == FEM_OK) {
        fem_body_put(body, &fem_placement_chunk, &work.place);
        if (request->name)
            fem_body_rename(body, request->name);
    }
    fem_pool_free(&work.pool);
    return status;
}
