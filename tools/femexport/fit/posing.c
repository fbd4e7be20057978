/* The motions of the bones at one frame, for given weights.
 *
 * Gauss-Newton: a bone's turn t about its pivot and shift s move a probe by w (t x arm + s). The
 * normal equations are solved by conjugate gradients, preconditioned bone by bone. Fitting one bone
 * at a time, which is simpler, stalls where the weights overlap widely. */
#include "fit/skeleton.h"

#include "base/rotation.h"

/* A bone also turns its normals. One that is off by this angle [rad] counts as much as a point
 * that is off by the tolerance. */
static const double NORMAL_ANGLE = 0.3;

/* Levenberg's damping, against a bone's own block: it holds what no probe determines. */
static const double DAMPING = 1e-4;

/* The conjugate gradients stop when an iteration gains less than this share of the squared error,
 * and the steps when they are this far within the tolerance. */
static const double LEAST_GAIN = 1e-3, GOOD_ENOUGH = 0.02;

static const double LARGEST_TURN = 0.5; /* in one step [rad], for the linearisation to hold */

enum { MOST_ITERATIONS = 20 };

typedef struct {
    fem_vec3 turn, shift;
} twist;

typedef struct {
    double mass;        /* sum w^2: the block of the shift */
    fem_mat3 inverse;   /* of the block of the turn */
    fem_mat3 stiffness; /* the part of that block which comes from normals and damping */
    twist step, residual, direction, product;
} bone_system;

typedef struct {
    const skeleton *k;
    bone_system *bones;
    double *weights; /* for each member of bone_slots */
    fem_vec3 *arms;  /* likewise, times the weight */
    fem_vec3 *moves; /* of each probe */
} posing;

static fem_vec3 rest_normal(const skeleton *k, uint32_t place)
{
    return fem_from_floats(k->a->normals[k->subject->place_vertices[place]]);
}

/* A piece's only bone turns its normals rightly as it is, and stays exact without them. */
static double normal_weight(const skeleton *k, size_t bone)
{
    const uint32_t *start = &k->piece_bones.start[k->bone_pieces[bone]];
    return start[1] - start[0] > 1 ? pow(k->a->tolerance / NORMAL_ANGLE, 2) : 0;
}

void skeleton_guess_motions(const skeleton *k, motion *motions, const probe_goals *goals)
{
    for (size_t b = 0; b < k->a->bone_count; b++) {
        motion_sums sums = {0};
        double of_normals = normal_weight(k, b);
        for (size_t i = k->bone_slots.start[b]; i < k->bone_slots.start[b + 1]; i++) {
            size_t slot = k->bone_slots.members[i], probe = slot / MOST_INFLUENCES;
            uint32_t place = k->probes.items[probe];
            double w = k->a->influences[place].weights[slot % MOST_INFLUENCES];
            motion_add_point(&sums, w, k->a->points[place], fem_scale(goals->points[probe], w));
            motion_add_direction(&sums, w * w * of_normals, rest_normal(k, place),
                                 goals->normals[probe]);
        }
        motions[b] = motion_solve(&sums, &motions[b]);
    }
}

/* |a|^2 I - a a^T, from sum a a^T */
static fem_mat3 inertia_of(fem_mat3 spread)
{
    return fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(spread)), -1, spread);
}

/* Expects the probes' misses in `moves`. */
static void linearise(posing *p, size_t b, const motion *m, const probe_goals *goals)
{
    const skeleton *k = p->k;
    bone_system bone = {0};
    fem_mat3 arm_spread = fem_mat_diagonal(0), normal_spread = arm_spread;
    double of_normals = normal_weight(k, b);
    for (size_t i = k->bone_slots.start[b]; i < k->bone_slots.start[b + 1]; i++) {
        size_t slot = k->bone_slots.members[i], probe = slot / MOST_INFLUENCES;
        uint32_t place = k->probes.items[probe];
        double w = p->weights[i] = k->a->influences[place].weights[slot % MOST_INFLUENCES];
        fem_vec3 arm = p->arms[i] =
            fem_scale(fem_mat_apply(m->rotation, fem_sub(k->a->points[place], k->a->pivots[b])), w);
        fem_vec3 normal = fem_mat_apply(m->rotation, rest_normal(k, place));
        bone.mass += w * w;
        arm_spread = fem_mat_add_scaled(arm_spread, 1, fem_mat_outer(arm, arm));
        normal_spread = fem_mat_add_scaled(normal_spread, w * w, fem_mat_outer(normal, normal));
        bone.residual.shift = fem_add_scaled(bone.residual.shift, w, p->moves[probe]);
        bone.residual.turn =
            fem_add_scaled(fem_add(bone.residual.turn, fem_cross(arm, p->moves[probe])),
                           w * w * of_normals, fem_cross(normal, goals->normals[probe]));
    }
    double size = fem_mat_trace(arm_spread) + of_normals * bone.mass;
    bone.stiffness =
        fem_mat_add_scaled(fem_mat_diagonal(DAMPING * size), of_normals, inertia_of(normal_spread));
    bone.inverse = fem_mat_inverse(fem_mat_add_scaled(bone.stiffness, 1, inertia_of(arm_spread)));
    p->bones[b] = bone;
}

static twist twist_add(twist a, double scale, twist b)
{
    return (twist){fem_add_scaled(a.turn, scale, b.turn), fem_add_scaled(a.shift, scale, b.shift)};
}

static double twist_dot(twist a, twist b)
{
    return fem_dot(a.turn, b.turn) + fem_dot(a.shift, b.shift);
}

static twist precondition(const bone_system *bone)
{
    return (twist){fem_mat_apply(bone->inverse, bone->residual.turn),
                   fem_scale(bone->residual.shift, bone->mass > 0 ? 1 / bone->mass : 0)};
}

/* Multiplies the directions by the matrix, and returns the sum of direction . product. */
static double multiply(posing *p)
{
    const fem_groups *slots = &p->k->bone_slots;
    double curvature = 0;
    for (size_t i = 0; i < p->k->probes.count; i++)
        p->moves[i] = fem_vec(0, 0, 0);
    for (size_t b = 0; b < p->k->a->bone_count; b++) {
        twist d = p->bones[b].direction;
        for (size_t i = slots->start[b]; i < slots->start[b + 1]; i++) {
            fem_vec3 *move = &p->moves[slots->members[i] / MOST_INFLUENCES];
            *move = fem_add_scaled(fem_add(*move, fem_cross(d.turn, p->arms[i])), p->weights[i],
                                   d.shift);
        }
    }
    for (size_t b = 0; b < p->k->a->bone_count; b++) {
        bone_system *bone = &p->bones[b];
        twist sum = {fem_mat_apply(bone->stiffness, bone->direction.turn),
                     fem_scale(bone->direction.shift, DAMPING * bone->mass)};
        for (size_t i = slots->start[b]; i < slots->start[b + 1]; i++) {
            fem_vec3 move = p->moves[slots->members[i] / MOST_INFLUENCES];
            sum.turn = fem_add(sum.turn, fem_cross(p->arms[i], move));
            sum.shift = fem_add_scaled(sum.shift, p->weights[i], move);
        }
        bone->product = sum;
        curvature += twist_dot(bone->direction, sum);
    }
    return curvature;
}

/* Returns the squared error that the linear model expects to be left. */
static double solve(posing *p, double squared_error)
{
    size_t count = p->k->a->bone_count;
    double before = 0;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        double size = 0;
        for (size_t b = 0; b < count; b++)
            size += twist_dot(p->bones[b].residual, precondition(&p->bones[b]));
        for (size_t b = 0; b < count; b++)
            p->bones[b].direction = twist_add(
                precondition(&p->bones[b]), before > 0 ? size / before : 0, p->bones[b].direction);
        double length = size / multiply(p);
        if (!(length > 0 && isfinite(length)))
            break;
        for (bone_system *bone = p->bones; bone < p->bones + count; bone++) {
            bone->step = twist_add(bone->step, length, bone->direction);
            bone->residual = twist_add(bone->residual, -length, bone->product);
        }
        before = size;
        squared_error -= length * size;
        if (length * size < LEAST_GAIN * squared_error)
            break;
    }
    return squared_error;
}

static void take_step(motion *m, fem_vec3 pivot, twist step)
{
    double angle = fem_length(step.turn);
    fem_vec3 turn = angle > LARGEST_TURN ? fem_scale(step.turn, LARGEST_TURN / angle) : step.turn;
    fem_vec3 moved = fem_add(motion_apply(m, pivot), step.shift);
    m->rotation = fem_mat_mul(fem_rotation_from_vector(turn), m->rotation);
    m->translation = fem_sub(moved, fem_mat_apply(m->rotation, pivot));
}

void skeleton_fit_motions(const skeleton *k, motion *motions, const probe_goals *goals,
                          size_t most_steps)
{
    size_t count = k->a->bone_count, slot_count = k->bone_slots.start[count];
    posing p = {k, FEM_NEW(bone_system, count), FEM_NEW(double, slot_count),
                FEM_NEW(fem_vec3, slot_count), FEM_NEW(fem_vec3, k->probes.count)};
    for (size_t step = 0; step < most_steps; step++) {
        double squared_error = 0, worst = 0;
        for (size_t i = 0; i < k->probes.count; i++) {
            p.moves[i] = fem_sub(goals->points[i], skeleton_skin(k, motions, k->probes.items[i]));
            squared_error += fem_dot(p.moves[i], p.moves[i]);
            worst = fem_max(worst, fem_dot(p.moves[i], p.moves[i]));
        }
        if (sqrt(worst) < GOOD_ENOUGH * k->a->tolerance)
            break;
        for (size_t b = 0; b < count; b++)
            linearise(&p, b, &motions[b], goals);
        double left = solve(&p, squared_error);
        for (size_t b = 0; b < count; b++)
            take_step(&motions[b], k->a->pivots[b], p.bones[b].step);
        if (left > squared_error / 2) /* so short a step leaves nothing to linearise again */
            break;
    }
    free(p.bones);
    free(p.weights);
    free(p.arms);
    free(p.moves);
}
