#include "collide/narrow_phase.h"

#include "base/rotation.h"

/* The most rotation in one slice [rad]. A chord then deviates from its arc by 1% of the radius. */
static const double SLICE_TURN = 0.3;
enum { MAX_SLICES = 8 };

/* The slop of a deforming shape is at least this share of its size, which covers the depth at which
 * it rests. */
static const double SOFT_SLOP_SHARE = 7e-4;

/* Up to this angle [rad] the series for a rotation is good to 1e-9. */
static const double SMALL_TURN = 0.05;

void sim_pair_workspace_free(sim_pair_workspace *work)
{
    fem_free(work->candidates.items);
    fem_free(work->found.items);
    for (int side = 0; side < 2; side++) {
        fem_free(work->triangles[side].items);
        fem_free(work->vertices[side].items);
        fem_free(work->edges[side].items);
        fem_free(work->pierced[side].items);
        fem_free(work->heights[side].items);
    }
    fem_free(work->marks.items);
    fem_free(work->order.items);
    fem_free(work->keys.items);
}

/* Rodrigues: I + sin(a)/a [t]x + (1 - cos(a))/a^2 (t t^T - a^2 I), with a = |t|. */
static fem_mat3 rotation_by(fem_vec3 turn)
{
    double square = fem_dot(turn, turn);
    if (square > SMALL_TURN * SMALL_TURN)
        return fem_rotation_from_vector(turn);
    double sine = 1 - square * (1. / 6 - square / 120), versine = 0.5 - square / 24;
    fem_mat3 rotation =
        fem_mat_add_scaled(fem_mat_diagonal(1 - versine * square), sine, fem_mat_skew(turn));
    return fem_mat_add_scaled(rotation, versine, fem_mat_outer(turn, turn));
}

static double turn_rate(const sim_shape *shape)
{
    return shape->kind == SIM_SHAPE_BOX || shape->kind == SIM_SHAPE_MESH ? fem_length(shape->spin)
                                                                         : 0;
}

sim_pose sim_shape_pose(const sim_shape *shape, double seconds)
{
    sim_pose pose = {shape->rotation, fem_add_scaled(shape->origin, seconds, shape->velocity)};
    if (seconds > 0 && turn_rate(shape) > 0)
        pose.rotation = fem_mat_mul(rotation_by(fem_scale(shape->spin, seconds)), shape->rotation);
    return pose;
}

sim_pose sim_pose_relative(const sim_pose *pose, const sim_pose *frame)
{
    return (sim_pose){
        fem_mat_mul(fem_mat_transpose(frame->rotation), pose->rotation),
        fem_mat_apply_transposed(frame->rotation, fem_sub(pose->origin, frame->origin))};
}

bool sim_shape_covers(const sim_shape *shape, fem_vec3 point, double slack, fem_indices *scratch)
{
    point = fem_mat_apply_transposed(shape->rotation, fem_sub(point, shape->origin));
    if (shape->kind == SIM_SHAPE_SPHERE)
        return fem_length(point) <= shape->half_size.x + slack;
    if ((shape->kind == SIM_SHAPE_MESH && shape->collider->radii) ||
        !fem_aabb_overlap(sim_shape_aabb(shape), sim_aabb_about(point, sim_vec_all(slack))))
        return false;
    if (shape->kind == SIM_SHAPE_BOX || sim_collider_contains(shape->collider, point, scratch))
        return true;
    double distance = 0;
    sim_collider_closest(shape->collider, point, slack, &distance, scratch);
    return distance <= slack;
}

static void place_slice_end(sim_pair *pair)
{
    double seconds = pair->step * (pair->slice + 1) / pair->slice_count;
    for (int side = 0; side < 2; side++)
        pair->poses[side][1] = sim_shape_pose(pair->shapes[side], seconds);
}

static bool is_thin(const sim_shape *shape)
{
    return shape->kind == SIM_SHAPE_MESH && shape->collider->radii;
}

void sim_pair_start(sim_pair *pair, sim_shape *shapes, uint32_t first, uint32_t second, double step)
{
    pair->indices[0] = first;
    pair->indices[1] = second;
    pair->self = first == second;
    pair->thin = shapes[second].kind != SIM_SHAPE_FLOOR &&
                 (is_thin(&shapes[first]) || is_thin(&shapes[second]));
    pair->step = step;
    pair->size = HUGE_VAL;
    pair->turn = 0;
    for (int side = 0; side < 2; side++) {
        const sim_shape *shape = pair->shapes[side] = &shapes[pair->indices[side]];
        pair->poses[side][0] = (sim_pose){shape->rotation, shape->origin};
        if (shape->kind != SIM_SHAPE_FLOOR)
            pair->size = fem_min(pair->size, fem_length(fem_aabb_size(sim_shape_aabb(shape))));
        pair->turn += turn_rate(shape) * step;
    }
    pair->slop = fem_min(SIM_SLOP, SIM_SLOP_OF_SIZE * pair->size);
    if (shapes[first].vertices || shapes[second].vertices)
        pair->slop = fem_max(pair->slop, SOFT_SLOP_SHARE * pair->size);
    pair->margin = shapes[first].margin + (pair->self ? 0 : shapes[second].margin);
    pair->margin = fem_max(pair->margin, 2 * pair->slop);
    bool sliced = !pair->self && shapes[second].kind != SIM_SHAPE_FLOOR && !pair->thin;
    pair->slice = 0;
    pair->work->cached_axis = fem_vec(0, 0, 0);
    pair->slice_count = sliced ? 1 + (int)fem_min(pair->turn / SLICE_TURN, MAX_SLICES - 1) : 1;
    place_slice_end(pair);
}

bool sim_pair_advance(sim_pair *pair)
{
    if (pair->slice + 1 == pair->slice_count)
        return false;
    pair->slice++;
    for (int side = 0; side < 2; side++)
        pair->poses[side][0] = pair->poses[side][1];
    place_slice_end(pair);
    return true;
}

fem_vec3 sim_pair_direction(const sim_pair *pair, int side, fem_vec3 direction, double time)
{
    fem_vec3 start = fem_mat_apply(pair->poses[side][0].rotation, direction);
    if (time == 0 || pair->self)
        return start;
    fem_vec3 end = fem_mat_apply(pair->poses[side][1].rotation, direction);
    return fem_unit(fem_add_scaled(start, time, fem_sub(end, start)));
}

static fem_vec3 side_travel(const sim_pair *pair, const sim_contact_point *contact, int side)
{
    const sim_shape *shape = pair->shapes[side];
    const sim_point_side *at = &contact->sides[side];
    fem_vec3 swing = fem_cross(shape->spin, fem_sub(at->point, shape->origin));
    fem_vec3 travel = fem_scale(fem_add(shape->velocity, swing), pair->step);
    if (!shape->vertices)
        return travel;
    fem_vec3 own = sim_blend(shape->collider->moves, at->vertices, fem_from_floats(at->weights));
    return fem_add(travel, fem_mat_apply(shape->rotation, own));
}

fem_vec3 sim_pair_travel(const sim_pair *pair, const sim_contact_point *contact)
{
    return fem_sub(side_travel(pair, contact, 0), side_travel(pair, contact, 1));
}

static void place_side(const sim_pair *pair, sim_candidate *candidate, int side,
                       const sim_witness *witness, fem_vec3 outward)
{
    const sim_shape *shape = pair->shapes[side];
    sim_point_side *at = &candidate->contact.sides[side];
    fem_vec3 *centroid = &candidate->centroids[side];
    at->shape = pair->indices[side];
    for (int k = 0; k < 3; k++)
        at->vertices[k] = shape->vertices ? witness->vertices[k] : 0;
    fem_to_floats(at->weights, shape->vertices ? witness->weights : fem_vec(1, 0, 0));
    if (shape->kind == SIM_SHAPE_SPHERE) {
        *centroid = at->point = fem_add_scaled(shape->origin, shape->half_size.x, outward);
    } else if (shape->kind == SIM_SHAPE_FLOOR) {
        *centroid = at->point = witness->point;
    } else {
        at->point = fem_add(shape->origin, fem_mat_apply(shape->rotation, witness->point));
        *centroid = fem_add(shape->origin, fem_mat_apply(shape->rotation, witness->centroid));
    }
}

sim_candidate *sim_pair_add(sim_pair *pair, int side, const sim_witness *own,
                            const sim_witness *other, fem_vec3 normal, double time,
                            uint64_t feature)
{
    sim_candidates *list = &pair->work->candidates;
    FEM_RESERVE(*list, list->count + 1);
    sim_candidate *candidate = &list->items[list->count++];
    sim_contact_point *contact = &candidate->contact;
    place_side(pair, candidate, side, own, fem_scale(normal, -1));
    place_side(pair, candidate, !side, other, normal);
    contact->normal = side == 0 ? normal : fem_scale(normal, -1);
    contact->gap =
        fem_dot(contact->normal, fem_sub(contact->sides[0].point, contact->sides[1].point));
    contact->feature = feature;
    contact->adjusted = false;
    candidate->time = (pair->slice + time) / pair->slice_count;
    candidate->doubtful = candidate->measured = candidate->dropped = false;
    candidate->exact = true;
    return candidate;
}
