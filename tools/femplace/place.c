#include "place.h"

#include "base/rotation.h"
#include "body/animation.h"
#include "body/materials.h"
#include "body/model_regions.h"
#include "body/named_sets.h"
#include "body/quadratic.h"
#include "body/rigid.h"
#include "conditions.h"
#include "conflicts.h"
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

void *extend_rows(fem_pool *pool, const void *rows, size_t count, size_t extra, size_t size)
{
    void *copy = fem_pool_alloc(pool, count + extra, size);
    return count > 0 ? memcpy(copy, rows, count * size) : copy;
}
#define EXTEND(work, rows, count, extra)                                                           \
    ((rows) = extend_rows(&(work)->pool, (rows), (count), (extra), sizeof *(rows)))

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

static void add_load(placement_edit *work, fem_nodal_conditions *lists, const fem_indices *nodes,
                     const double *shares)
{
    EXTEND(work, lists->loaded_shares, lists->loaded_count, nodes->count);
    if (shares)
        memcpy(lists->loaded_shares + lists->loaded_count, shares, nodes->count * sizeof *shares);
    add_pairs(work, &lists->loaded, &lists->loaded_count, nodes, work->place.load_count);
}

/* Adds the rows of an action that has yet to be counted. */
static void add_rows(placement_edit *work, fem_nodal_conditions *lists, const action *act,
                     const region_on_mesh *where)
{
    double *shares = NULL;
    fem_indices nodes = act->kind == ACTION_FORCE || act->kind == ACTION_LOAD
                            ? loaded_by(where, &shares)
                        : act->kind == ACTION_FOLLOW ? nodes_within(where)
                        : act->kind == ACTION_GLUE   ? glued_by(where)
                                                     : held_by(where);
    if (act->kind == ACTION_PIN)
        add_pins(work, lists, &nodes, act->fixed_axes);
    else if (act->kind == ACTION_FORCE)
        add_force(work, lists, &nodes, shares);
    else if (act->kind == ACTION_LOAD)
        add_load(work, lists, &nodes, shares);
    else if (act->kind == ACTION_FOLLOW)
        add_pairs(work, &lists->followed, &lists->followed_count, &nodes, work->place.follow_count);
    else if (act->kind == ACTION_MOVE)
        add_pairs(work, &lists->prescribed, &lists->prescribed_count, &nodes,
                  work->place.move_count);
    else if (act->kind == ACTION_GLUE)
        add_pairs(work, &lists->glued, &lists->glued_count, &nodes, work->place.glue_count);
    free(nodes.items);
    free(shares);
}

/* Makes room for one more row of an optional array. */
#define GROW(work, rows, count)                                                                    \
    ((rows) = extend_rows(&(work)->pool, (rows), (rows) ? (count) : 0, (rows) ? 1 : (count) + 1,   \
                          sizeof *(rows)))

static fem_vec3 from_world(const fem_placement *place, fem_vec3 point)
{
    return fem_mat_apply_transposed(place->rotation, fem_sub(point, place->translation));
}

/* A path starts where the body is. But one that carries all of it first puts it at its first key.
 */
static void add_keys(placement_edit *work, const action *act, fem_prescribed_motion *move)
{
    fem_placement *place = &work->place;
    const path_source *path = &act->path;
    size_t count = path->keys.count;
    const fem_path_key first = path->keys.items[0];
    const fem_mat3 turn = fem_rotation_from_vector(first.rotation),
                   axes = path->is_node ? place->rotation : fem_mat_identity();
    if (path->is_node && !act->has_pivot)
        move->pivot = path->origin;
    if (act->region.kind == FEM_REGION_ALL) {
        fem_vec3 arm = fem_mat_apply(place->rotation, move->pivot);
        place->translation = fem_add(fem_add(place->translation, first.shift),
                                     fem_sub(arm, fem_mat_apply(turn, arm)));
        place->rotation = fem_mat_mul(turn, place->rotation);
    }
    place->move_keys[place->move_count][0] = (uint32_t)place->key_count;
    place->move_keys[place->move_count][1] = (uint32_t)count;
    EXTEND(work, place->keys, place->key_count, count);
    for (const fem_path_key *key = path->keys.items; key < path->keys.items + count; key++)
        place->keys[place->key_count++] = (fem_path_key){
            key->time, fem_mat_apply(axes, fem_sub(key->shift, first.shift)),
            fem_mat_apply(axes,
                          fem_rotation_between(turn, fem_rotation_from_vector(key->rotation))),
            fem_mat_apply(axes, key->turned)};
    *move = (fem_prescribed_motion){
        .pivot = move->pivot, first.time, path->keys.items[count - 1].time, -1};
}

static void add_move(placement_edit *work, const action *act, fem_vec3 centre)
{
    fem_placement *place = &work->place;
    fem_prescribed_motion *move = &place->moves[place->move_count];
    *move = act->move;
    move->pivot = act->has_pivot ? from_world(place, act->pivot) : centre;
    if (act->path.file || place->move_keys)
        GROW(work, place->move_keys, place->move_count);
    if (act->path.file)
        add_keys(work, act, move);
    place->move_count++;
}

static void add_glue(placement_edit *work, const action *act)
{
    fem_placement *place = &work->place;
    if (act->joint.law.break_force > 0 || act->joint.bone[0] || place->glue_breaks ||
        place->glue_bones) {
        GROW(work, place->glue_breaks, place->glue_count)
        [place->glue_count] = act->joint.law.break_force;
        memcpy(GROW(work, place->glue_bones, place->glue_count)[place->glue_count], act->joint.bone,
               FEM_NAME_SIZE);
    }
    memcpy(place->glue_bodies[place->glue_count++], act->other, NAME_SIZE);
}

static void add_joint(placement_edit *work, const action *act)
{
    fem_placement *place = &work->place;
    const joint_request *joint = &act->joint;
    size_t j = place->joint_count++;
    fem_joint_shape shape = {
        {from_world(place, joint->shape.points[0]), from_world(place, joint->shape.points[1])},
        fem_mat_apply_transposed(place->rotation, joint->shape.axis)};
    if (joint->kind == FEM_SLIDER_JOINT)
        shape.points[0] = shape.points[1] =
            work->mesh.node_count > 0
                ? fem_aabb_centre(fem_aabb_of(work->mesh.nodes, work->mesh.node_count))
                : work->rigid.centre;
    GROW(work, place->joint_kinds, j)[j] = joint->kind;
    GROW(work, place->joint_shapes, j)[j] = shape;
    GROW(work, place->joint_laws, j)[j] = joint->law;
    memcpy(GROW(work, place->joint_bodies, j)[j], act->other, NAME_SIZE);
    memcpy(GROW(work, place->joint_bones, j)[j], joint->bone, FEM_NAME_SIZE);
}

static void count_action(placement_edit *work, const action *act, const fem_indices *nodes,
                         fem_vec3 centre)
{
    fem_placement *place = &work->place;
    switch (act->kind) {
    case ACTION_PIN:
    case ACTION_JOINT:
        break;
    case ACTION_LOAD:
        GROW(work, place->loads, place->load_count)[place->load_count] = act->load;
        place->loads[place->load_count++].point = centre;
        break;
    case ACTION_FOLLOW:
        GROW(work, place->follows, place->follow_count)[place->follow_count] = act->frequency;
        place->follow_count++;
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
        add_move(work, act, centre);
        break;
    case ACTION_GLUE:
        add_glue(work, act);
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

static fem_status add_follow(placement_edit *work, const action *act, fem_error *err)
{
    fem_animation clips;
    fem_indices nodes = {0};
    uint32_t clip;
    if (work->body->kind == FEM_RIGID)
        return fem_fail(err, FEM_BAD_INPUT,
                        "it is rigid: make it with mesh2rigid --animation, or use --path");
    FEM_TRY(fem_animation_get(work->body, &clips, err));
    FEM_TRY(fem_animation_find_clip(&clip, &clips, act->other, err));
    if (work->place.follow_count > 0 && clip != work->place.clip)
        return fem_fail(err, FEM_BAD_INPUT, "it already follows another clip, and a body has one");
    work->place.clip = clip;
    fem_status status =
        fem_region_nodes(&nodes, &act->region, work->mesh.nodes, work->mesh.node_count, err);
    free(nodes.items);
    return status == FEM_OK ? add_action(work, act, err) : status;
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

static fem_status add_actions(placement_edit *work, const fem_scene *scene, const actions *list,
                              fem_error *err)
{
    FEM_TRY(load_shape(work, err));
    fem_placement *place = &work->place;
    EXTEND(work, place->forces, place->force_count, list->count);
    EXTEND(work, place->force_points, place->force_count, list->count);
    EXTEND(work, place->moves, place->move_count, list->count);
    EXTEND(work, place->glue_bodies, place->glue_count, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const action *act = &list->items[i];
        if (act->kind == ACTION_JOINT ||
            fem_model_region_is_elsewhere(&act->region, work->body, scene))
            continue;
        fem_status status = fem_region_bind(&list->items[i].region, work->body, false, err);
        if (status == FEM_OK)
            status = (act->kind == ACTION_PRESSURE    ? add_pressure_action
                      : act->kind == ACTION_FOLLOW    ? add_follow
                      : work->body->kind == FEM_RIGID ? add_rigid_action
                                                      : add_action)(work, act, err);
        if (status != FEM_OK)
            return fem_fail_within(err, status, "--%s on body '%s'", act->option, work->body->name);
    }
    /* Last, since a path can change where the body starts. */
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == ACTION_JOINT)
            add_joint(work, &list->items[i]);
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
    if (request->has_wake)
        place->wake = request->wake;
}

fem_status place_body(fem_body *body, const fem_scene *scene, const place_request *request,
                      fem_error *err)
{
    placement_edit work = {.body = body};
    FEM_TRY(fem_placement_get(body, &work.place, err));
    compose(&work.place, request);
    fem_status status =
        request->actions.count ? add_actions(&work, scene, &request->actions, err) : FEM_OK;
    if (status == FEM_OK && work.place.follow_count > 0 &&
        (work.place.offsets || request->has_stretch || request->scramble))
        status = fem_fail(
            err, FEM_BAD_INPUT,
            "body '%s' starts in the pose of its clip, so leave out --stretch and --scramble",
            body->name);
    if (status == FEM_OK && (request->has_stretch || request->scramble))
        status = deform_body(&work.place, body, request, &work.pool, err);
    if (status == FEM_OK)
        status = colour_body(body, &request->colour, err);
    if (status == FEM_OK && request->actions.count > 0)
        note_conflicts(request->notes, body->name, &work.place,
                       body->kind == FEM_RIGID
                           ? &(fem_mesh){.node_count = 1, .nodes = &work.rigid.centre}
                           : &work.mesh);
    if (status == FEM_OK) {
        fem_body_put(body, &fem_placement_chunk, &work.place);
        if (request->name)
            fem_body_rename(body, request->name);
    }
    free(work.ties.items);
    fem_pool_free(&work.pool);
    return status;
}
