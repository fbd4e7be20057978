#include "place.h"

#include "body/materials.h"
#include "body/quadratic.h"
#include "body/rigid.h"
#include "conditions.h"
#include "pressure.h"

#include <string.h>

/* A placement whose arrays have room for all that the request can add. */
typedef struct {
    fem_placement place;
    const fem_body *body;
    fem_mesh mesh;     /* of a solid or a shell */
    fem_mesh elevated; /* has edges if the tets are quadratic, or may yet become so */
    fem_collision_mesh surface;
    fem_rigid rigid; /* of a rigid body, like `bounds` */
    fem_aabb bounds;
    tie_list ties;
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

static fem_status load_solid(placement_edit *work, fem_error *err)
{
    fem_placement *place = &work->place;
    fem_materials materials = {.order = 2};
    FEM_TRY(fem_body_get(work->body, &fem_mesh_chunk, &work->mesh, err));
    if (fem_body_has(work->body, &fem_materials_chunk))
        FEM_TRY(fem_body_get(work->body, &fem_materials_chunk, &materials, err));
    if ((materials.order == 2 || place->quadratic_nodes) && fem_placement_suits_quadratic(place)) {
        work->elevated = fem_mesh_elevate(&work->mesh, &work->pool);
        place->quadratic_nodes = (uint32_t)work->elevated.node_count;
    }
    for (size_t i = 0; i < place->tie_count; i++)
        FEM_PUSH(work->ties, (fem_tet_part){place->tie_tets[i], .measure = place->tie_measures[i]});
    return fem_body_get(work->body, &fem_collision_mesh_chunk, &work->surface, err);
}

static fem_status load_shape(placement_edit *work, fem_error *err)
{
    if (work->body->kind == FEM_SOLID)
        return load_solid(work, err);
    if (work->body->kind == FEM_SHELL)
        return fem_body_get(work->body, &fem_mesh_chunk, &work->mesh, err);
    if (work->body->kind != FEM_RIGID)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' has nothing to hold or push: make it with mesh2tet, mesh2shell "
                        "or mesh2rigid",
                        work->body->name);
    FEM_TRY(fem_body_get(work->body, &fem_collision_mesh_chunk, &work->surface, err));
    FEM_TRY(fem_body_get(work->body, &fem_rigid_chunk, &work->rigid, err));
    work->bounds = fem_rigid_bounds(&work->rigid, &work->surface);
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

static void add_pins(placement_edit *work, fem_nodal_conditions *lists, const fem_indices *nodes,
                     uint32_t axes)
{
    add_pairs(work, &lists->pins, &lists->pin_count, nodes,
              work->body->kind == FEM_SOLID ? axes & FEM_ALL_AXES : axes);
    size_t limit = 0;
    for (size_t i = 0; i < lists->pin_count; i++)
        limit = FEM_MAX(limit, (size_t)lists->pins[i][0] + 1);
    uint8_t *fixed = FEM_NEW(uint8_t, limit);
    for (size_t i = 0; i < lists->pin_count; i++)
        fixed[lists->pins[i][0]] |= (uint8_t)lists->pins[i][1];
    lists->pin_count = 0;
    for (uint32_t n = 0; n < limit; n++)
        if (fixed[n]) {
            lists->pins[lists->pin_count][0] = n;
            lists->pins[lists->pin_count++][1] = fixed[n];
        }
    free(fixed);
}

static void add_force(placement_edit *work, fem_nodal_conditions *lists, const fem_indices *nodes,
                      const double *shares)
{
    if (shares || lists->forced_shares) {
        size_t known = lists->forced_shares ? lists->forced_count : 0;
        EXTEND(work, lists->forced_shares, known, lists->forced_count - known + nodes->count);
    }
    if (shares)
        memcpy(lists->forced_shares + lists->forced_count, shares, nodes->count * sizeof *shares);
    add_pairs(work, &lists->forced, &lists->forced_count, nodes, work->place.force_count);
}

/* Adds the rows of an action that has yet to be counted. */
static void add_rows(placement_edit *work, fem_nodal_conditions *lists, const action *act,
                     const region_on_mesh *where)
{
    double *shares = NULL;
    fem_indices nodes = act->kind == ACTION_FORCE  ? loaded_by(where, &shares)
                        : act->kind == ACTION_GLUE ? glued_by(where)
                                                   : held_by(where);
    if (act->kind == ACTION_PIN)
        add_pins(work, lists, &nodes, act->fixed_axes);
    else if (act->kind == ACTION_FORCE)
        add_force(work, lists, &nodes, shares);
    else if (act->kind == ACTION_MOVE)
        add_pairs(work, &lists->prescribed, &lists->prescribed_count, &nodes,
                  work->place.move_count);
    else if (act->kind == ACTION_GLUE)
        add_pairs(work, &lists->glued, &lists->glued_count, &nodes, work->place.glue_count);
    free(nodes.items);
    free(shares);
}

static void count_action(placement_edit *work, const action *act, const fem_indices *nodes,
                         fem_vec3 centre)
{
    fem_placement *place = &work->place;
    switch (act->kind) {
    case ACTION_PIN:
        break;
    case ACTION_FORCE:
        place->forces[place->force_count] = act->force;
        place->force_points[place->force_count++] = centre;
        break;
    case ACTION_PRESSURE:
        EXTEND(work, place->pressures, place->pressure_count,
               work->mesh.node_count - place->pressure_count);
        place->pressure_count = work->mesh.node_count;
        for (size_t i = 0; i < nodes->count; i++)
            place->pressures[nodes->items[i]] += act->pressure.pressure;
        break;
    case ACTION_MOVE:
        place->moves[place->move_count] = act->move;
        place->moves[place->move_count++].pivot = centre;
        break;
    case ACTION_GLUE:
        memcpy(place->glue_bodies[place->glue_count++], act->other, NAME_SIZE);
        break;
    }
}

/* A rigid body has the one node, number 0. */
static fem_status add_rigid_action(placement_edit *work, const action *act, fem_error *err)
{
    fem_vec3 centre = work->rigid.centre;
    if (act->region.kind != FEM_REGION_ALL)
        FEM_TRY(fem_region_point(&centre, &act->region, work->bounds, err));
    fem_indices node = {(uint32_t[]){0}, 1, 1};
    add_rows(work, &work->place.nodal, act,
             &(region_on_mesh){&(fem_mesh){.node_count = 1}, &act->region, .nodes = &node});
    count_action(work, act, &node, centre);
    return FEM_OK;
}

/* A region means nodes where it holds no material, or where they lie on the model anyway. */
static fem_status add_action(placement_edit *work, const action *act, fem_error *err)
{
    const fem_mesh *mesh = &work->mesh, *elevated = work->elevated.edges ? &work->elevated : NULL;
    fem_indices nodes = {0};
    fem_status status = fem_region_nodes(&nodes, &act->region, mesh->nodes, mesh->node_count, err);
    bool nodal =
        status == FEM_OK && fem_regions_are_nodal(mesh) && act->region.kind != FEM_REGION_GROUP;
    fem_coverage coverage = {0};
    if (mesh->tet_count > 0 && (elevated || !nodal))
        coverage = fem_region_cover(&act->region, elevated ? elevated : mesh, &work->surface);
    const fem_coverage *covered = coverage.kind == FEM_COVERS_NOTHING ? NULL : &coverage;
    if (status == FEM_OK || covered) {
        region_on_mesh where = {mesh, &act->region, nodal ? NULL : covered, &nodes, &work->ties};
        add_rows(work, &work->place.nodal, act, &where);
        if (elevated) {
            where.mesh = elevated;
            where.coverage = covered;
            add_rows(work, &work->place.quadratic, act, &where);
        }
        count_action(work, act, &nodes, centre_of(&where));
    }
    fem_coverage_free(&coverage);
    free(nodes.items);
    return covered ? FEM_OK : status;
}

static fem_status add_pressure_action(placement_edit *work, const action *act, fem_error *err)
{
    if (work->body->kind == FEM_SOLID)
        return add_pressure(&work->place, work->body,
                            work->elevated.edges ? &work->elevated : &work->mesh, act, &work->pool,
                            err);
    if (work->body->kind == FEM_RIGID)
        return fem_fail(err, FEM_BAD_INPUT,
                        "it is rigid: use --force, or choose another with --body");
    if (act->in_cavities || act->pressure.end > 0)
        return fem_fail(
            err, FEM_BAD_INPUT,
            "a shell takes only a constant pressure: times and cavities are for solids");
    return add_action(work, act, err);
}

static void list_ties(placement_edit *work)
{
    fem_placement *place = &work->place;
    place->tie_count = work->ties.count;
    place->tie_tets = FEM_TAKE(&work->pool, uint32_t, place->tie_count);
    place->tie_measures = FEM_TAKE(&work->pool, fem_measure, place->tie_count);
    for (size_t i = 0; i < place->tie_count; i++) {
        place->tie_tets[i] = work->ties.items[i].tet;
        place->tie_measures[i] = work->ties.items[i].measure;
    }
}

static fem_status add_actions(placement_edit *work, const actions *list, fem_error *err)
{
    FEM_TRY(load_shape(work, err));
    fem_placement *place = &work->place;
    EXTEND(work, place->forces, place->force_count, list->count);
    EXTEND(work, place->force_points, place->force_count, list->count);
    EXTEND(work, place->moves, place->move_count, list->count);
    EXTEND(work, place->glue_bodies, place->glue_count, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const action *act = &list->items[i];
        fem_status status = (act->kind == ACTION_PRESSURE    ? add_pressure_action
                             : work->body->kind == FEM_RIGID ? add_rigid_action
                                                             : add_action)(work, act, err);
        if (status != FEM_OK)
            return fem_fail_within(err, status, "--%s on body '%s'", act->option, work->body->name);
    }
    list_ties(work);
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
    free(work.ties.items);
    fem_pool_free(&work.pool);
    return status;
}
