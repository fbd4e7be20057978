#include "conflicts.h"

#include "base/rotation.h"

enum { SAMPLES = 256 }; /* times at which a motion is looked at */

/* A motion counts from this share of the body's size, or of a rope's length. */
static const double NEGLIGIBLE = 1e-3, LEAST = 1e-6 /* [m] */;

typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation;
} pose;

static pose after_move(pose now, const fem_placement *place, size_t index, double time)
{
    const fem_prescribed_motion *move = &place->moves[index];
    const uint32_t *keys = place->move_keys ? place->move_keys[index] : NULL;
    double until = move->release >= 0 ? fem_min(time, move->release) : time;
    double done = fem_clamp((until - move->start) / (move->end - move->start), 0, 1);
    fem_path_pose change =
        keys && keys[1] > 0
            ? fem_path_at(place->keys + keys[0], keys[1], time)
            : (fem_path_pose){fem_scale(move->translation, done),
                              fem_rotation_from_vector(fem_scale(move->rotation, done))};
    fem_vec3 arm = fem_mat_apply(now.rotation, move->pivot);
    return (pose){fem_mat_mul(change.rotation, now.rotation),
                  fem_add(fem_add(now.translation, change.shift),
                          fem_sub(arm, fem_mat_apply(change.rotation, arm)))};
}

static fem_vec3 locate(pose at, fem_vec3 rest)
{
    return fem_add(at.translation, fem_mat_apply(at.rotation, rest));
}

/* Of `pinned`, for each node, the axes along which the move would carry one. */
static uint32_t stopped_axes(const fem_placement *place, const fem_mesh *mesh, size_t index,
                             const uint8_t *pinned, double least)
{
    const fem_prescribed_motion *move = &place->moves[index];
    const pose start = {place->rotation, place->translation};
    uint32_t stopped = 0;
    for (int k = 1; k <= SAMPLES; k++) {
        pose now =
            after_move(start, place, index, move->start + (move->end - move->start) * k / SAMPLES);
        for (size_t n = 0; n < mesh->node_count; n++) {
            if (!(pinned[n] & ~stopped))
                continue;
            fem_vec3 shift = fem_sub(locate(now, mesh->nodes[n]), locate(start, mesh->nodes[n]));
            for (int i = 0; i < 3; i++)
                stopped |= fabs(shift.at[i]) > least ? pinned[n] & 1U << i : 0;
        }
    }
    return stopped;
}

/* Two regions may share their border, so only a pin on all that a grip holds counts, or any pin if
 * it holds the whole body. */
static uint32_t pins_against(const fem_placement *place, const fem_mesh *mesh, size_t index,
                             bool is_whole, double least)
{
    uint8_t *pinned = FEM_NEW(uint8_t, mesh->node_count),
            *both = FEM_NEW(uint8_t, mesh->node_count);
    uint32_t shared = FEM_ALL_AXES;
    for (size_t i = 0; i < place->pin_count; i++)
        pinned[place->pins[i][0]] = (uint8_t)(place->pins[i][1] & FEM_ALL_AXES);
    for (size_t i = 0; i < place->prescribed_count; i++) {
        uint32_t node = place->prescribed[i][0];
        if (place->prescribed[i][1] != index)
            continue;
        both[node] = pinned[node];
        shared &= is_whole ? FEM_ALL_AXES : pinned[node];
    }
    uint32_t stopped = shared ? shared & stopped_axes(place, mesh, index, both, least) : 0;
    free(pinned);
    free(both);
    return stopped;
}

/* How far the grips of the whole body carry a joint's point from where the joint allows it [m]. */
static double overreach(const fem_placement *place, size_t joint, const bool *is_whole)
{
    const pose start = {place->rotation, place->translation};
    const fem_joint_shape *shape = &place->joint_shapes[joint];
    fem_vec3 anchor = locate(start, shape->points[1]),
             axis = fem_mat_apply(place->rotation, shape->axis);
    uint32_t kind = place->joint_kinds[joint];
    double end = 0, most = 0;
    for (size_t m = 0; m < place->move_count; m++)
        end = is_whole[m] ? fem_max(end, place->moves[m].end) : end;
    for (int k = 1; k <= SAMPLES; k++) {
        pose now = start;
        for (size_t m = 0; m < place->move_count; m++)
            now = is_whole[m] ? after_move(now, place, m, end * k / SAMPLES) : now;
        fem_vec3 gap = fem_sub(locate(now, shape->points[0]), anchor);
        if (kind == FEM_SLIDER_JOINT)
            gap = fem_add_scaled(gap, -fem_dot(gap, axis), axis);
        double slack = kind == FEM_ROPE_JOINT ? place->joint_laws[joint].length : 0;
        if (fem_length(gap) > (1 + NEGLIGIBLE) * slack)
            most = fem_max(most, fem_length(gap) - slack);
    }
    return most;
}

void note_conflicts(fem_text *notes, const char *name, const fem_placement *place,
                    const fem_mesh *mesh)
{
    static const char *const joints[] = {[FEM_BALL_JOINT] = "ball joint",
                                         [FEM_HINGE_JOINT] = "hinge",
                                         [FEM_SLIDER_JOINT] = "slider",
                                         [FEM_ROPE_JOINT] = "rope"};
    double least =
        fem_max(LEAST, NEGLIGIBLE * fem_aabb_diagonal(fem_aabb_of(mesh->nodes, mesh->node_count)));
    size_t *gripped = FEM_NEW(size_t, place->move_count);
    bool *is_whole = FEM_NEW(bool, place->move_count);
    uint32_t stopped = 0;
    for (size_t i = 0; i < place->prescribed_count; i++)
        gripped[place->prescribed[i][1]]++;
    for (size_t m = 0; m < place->move_count; m++) {
        is_whole[m] = gripped[m] == mesh->node_count;
        if (place->pin_count > 0)
            stopped |= pins_against(place, mesh, m, is_whole[m], least);
    }
    if (stopped)
        fem_text_add(notes,
                     "body '%s': a pin holds still, along %s%s%s, what a --path, --move or --turn "
                     "would carry: pin another region, or other axes\n",
                     name, stopped & FEM_AXIS_X ? "x" : "", stopped & FEM_AXIS_Y ? "y" : "",
                     stopped & FEM_AXIS_Z ? "z" : "");
    for (size_t j = 0; j < place->joint_count; j++) {
        double excess = place->joint_bodies[j][0] ? 0 : overreach(place, j, is_whole);
        if (excess > least)
            fem_text_add(notes,
                         "body '%s': a --path, --move or --turn carries it %.3g m further than its "
                         "%s allows, which cannot hold it back\n",
                         name, excess, joints[place->joint_kinds[j]]);
    }
    free(is_whole);
    free(gripped);
}
