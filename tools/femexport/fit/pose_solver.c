/* The bone transforms at one frame, for given weights. Gauss-Newton: a bone's rotation t about its
 * pivot and translation s move a landmark by w (t x arm + s). The normal equations are solved by
 * conjugate gradients with a block Jacobi preconditioner. Fitting one bone at a time stalls where
 * the weights overlap widely. */
#include "fit/skeleton.h"

#include "base/rotation.h"

/* A normal that is off by this angle [rad] costs as much as a point off by the tolerance. */
static const double NORMAL_ANGLE = 0.3;

/* Levenberg damping, relative to a bone's diagonal block. */
static const double DAMPING = 1e-4;

/* CG stops when an iteration gains less than the first share of the squared error. Gauss-Newton
 * stops when the error is below the second share of the tolerance. */
static const double MIN_GAIN = 1e-3, GOOD_ENOUGH = 0.02;

static const double MAX_ANGLE = 0.5; /* in one step [rad], for the linearisation to hold */

enum { MAX_ITERATIONS = 20 };

typedef struct {
    fem_vec3 rotation, translation;
} twist;

typedef struct {
    double mass;        /* sum w^2: the translation block */
    fem_mat3 inverse;   /* of the rotation block */
    fem_mat3 stiffness; /* the part of that block which comes from normals and damping */
    twist step, residual, direction, product;
} bone_system;

typedef struct {
    const skeleton *k;
    bone_system *bones;
    double *weights; /* for each member of bone_slots */
    fem_vec3 *arms;  /* likewise, times the weight */
    fem_vec3 *moves; /* displacement of each landmark */
} pose_solver;

static fem_vec3 rest_normal(const skeleton *k, uint32_t point)
{
    return fem_from_floats(k->a->normals[k->mesh->point_vertices[point]]);
}

/* 0 for a piece's only bone, whose rigid fit is exact without the normals. */
static double normal_weight(const skeleton *k, size_t bone)
{
    const uint32_t *start = &k->piece_bones.start[k->bone_pieces[bone]];
    return start[1] - start[0] > 1 ? pow(k->a->tolerance / NORMAL_ANGLE, 2) : 0;
}

void skeleton_guess_pose(const skeleton *k, transform *transforms, const landmark_goals *goals)
{
    for (size_t b = 0; b < k->a->bone_count; b++) {
        transform_sums sums = {0};
        double of_normals = normal_weight(k, b);
        for (size_t i = k->bone_slots.start[b]; i < k->bone_slots.start[b + 1]; i++) {
            size_t slot = k->bone_slots.members[i], landmark = slot / MAX_INFLUENCES;
            uint32_t point = k->landmarks.items[landmark];
            double w = k->a->influences[point].weights[slot % MAX_INFLUENCES];
            transform_add_point(&sums, w, k->a->points[point],
                                fem_scale(goals->points[landmark], w));
            transform_add_direction(&sums, w * w * of_normals, rest_normal(k, point),
                                    goals->normals[landmark]);
        }
        transforms[b] = transform_solve(&sums, &transforms[b]);
    }
}

/* |a|^2 I - a a^T, from sum a a^T */
static fem_mat3 inertia_of(fem_mat3 spread)
{
    return fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(spread)), -1, spread);
}

/* Expects the landmarks' residuals in `moves`. */
static void linearise(pose_solver *p, size_t b, const transform *m, const landmark_goals *goals)
{
    const skeleton *k = p->k;
    bone_system bone = {0};
    fem_mat3 arm_spread = fem_mat_diagonal(0), normal_spread = arm_spread;
    double of_normals = normal_weight(k, b);
    for (size_t i = k->bone_slots.start[b]; i < k->bone_slots.start[b + 1]; i++) {
        size_t slot = k->bone_slots.members[i], landmark = slot / MAX_INFLUENCES;
        uint32_t point = k->landmarks.items[landmark];
        double w = p->weights[i] = k->a->influences[point].weights[slot % MAX_INFLUENCES];
        fem_vec3 arm = p->arms[i] =
            fem_scale(fem_mat_apply(m->rotation, fem_sub(k->a->points[point], k->a->pivots[b])), w);
        fem_vec3 normal = fem_mat_apply(m->rotation, rest_normal(k, point));
        bone.mass += w * w;
        arm_spread = fem_mat_add_scaled(arm_spread, 1, fem_mat_outer(arm, arm));
        normal_spread = fem_mat_add_scaled(normal_spread, w * w, fem_mat_outer(normal, normal));
        bone.residual.translation =
            fem_add_scaled(bone.residual.translation, w, p->moves[landmark]);
        bone.residual.rotation =
            fem_add_scaled(fem_add(bone.residual.rotation, fem_cross(arm, p->moves[landmark])),
                           w * w * of_normals, fem_cross(normal, goals->normals[landmark]));
    }
    double size = fem_mat_trace(arm_spread) + of_normals * bone.mass;
    bone.stiffness =
        fem_mat_add_scaled(fem_mat_diagonal(DAMPING * size), of_normals, inertia_of(normal_spread));
    bone.inverse = fem_mat_inverse(fem_mat_add_scaled(bone.stiffness, 1, inertia_of(arm_spread)));
    p->bones[b] = bone;
}

static twist twist_add(twist a, double scale, twist b)
{
    return (twist){fem_add_scaled(a.rotation, scale, b.rotation),
                   fem_add_scaled(a.translation, scale, b.translation)};
}

static double twist_dot(twist a, twist b)
{
    return fem_dot(a.rotation, b.rotation) + fem_dot(a.translation, b.translation);
}

static twist precondition(const bone_system *bone)
{
    return (twist){fem_mat_apply(bone->inverse, bone->residual.rotation),
                   fem_scale(bone->residual.translation, bone->mass > 0 ? 1 / bone->mass : 0)};
}

/* Multiplies the directions by the matrix, and returns the sum of direction . product. */
static double multiply(pose_solver *p)
{
    const fem_groups *slots = &p->k->bone_slots;
    double curvature = 0;
    for (size_t i = 0; i < p->k->landmarks.count; i++)
        p->moves[i] = fem_vec(0, 0, 0);
    for (size_t b = 0; b < p->k->a->bone_count; b++) {
        twist d = p->bones[b].direction;
        for (size_t i = slots->start[b]; i < slots->start[b + 1]; i++) {
            fem_vec3 *move = &p->moves[slots->members[i] / MAX_INFLUENCES];
            *move = fem_add_scaled(fem_add(*move, fem_cross(d.rotation, p->arms[i])), p->weights[i],
                                   d.translation);
        }
    }
    for (size_t b = 0; b < p->k->a->bone_count; b++) {
        bone_system *bone = &p->bones[b];
        twist sum = {fem_mat_apply(bone->stiffness, bone->direction.rotation),
                     fem_scale(bone->direction.translation, DAMPING * bone->mass)};
        for (size_t i = slots->start[b]; i < slots->start[b + 1]; i++) {
            fem_vec3 move = p->moves[slots->members[i] / MAX_INFLUENCES];
            sum.rotation = fem_add(sum.rotation, fem_cross(p->arms[i], move));
            sum.translation = fem_add_scaled(sum.translation, p->weights[i], move);
        }
        bone->product = sum;
        curvature += twist_dot(bone->direction, sum);
    }
    return curvature;
}

/* Preconditioned CG. Returns the squared error that the linear model predicts. */
static double solve(pose_solver *p, double squared_error)
{
    size_t count = p->k->a->bone_count;
    double before = 0;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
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
        if (length * size < MIN_GAIN * squared_error)
            break;
    }
    return squared_error;
}

static void take_step(transform *m, fem_vec3 pivot, twist step)
{
    double angle = fem_length(step.rotation);
    fem_vec3 rotation =
        angle > MAX_ANGLE ? fem_scale(step.rotation, MAX_ANGLE / angle) : step.rotation;
    fem_vec3 moved = fem_add(transform_apply(m, pivot), step.translation);
    m->rotation = fem_mat_mul(fem_rotation_from_vector(rotation), m->rotation);
    m->translation = fem_sub(moved, fem_mat_apply(m->rotation, pivot));
}

void skeleton_fit_pose(const skeleton *k, transform *transforms, const landmark_goals *goals,
                       size_t max_steps)
{
    size_t count = k->a->bone_count, slot_count = k->bone_slots.start[count];
    pose_solver p = {k, FEM_NEW(bone_system, count), FEM_NEW(double, slot_count),
                     FEM_NEW(fem_vec3, slot_count), FEM_NEW(fem_vec3, k->landmarks.count)};
    for (size_t step = 0; step < max_steps; step++) {
        double squared_error = 0, worst = 0;
        for (size_t i = 0; i < k->landmarks.count; i++) {
            p.moves[i] =
                fem_sub(goals->points[i], skeleton_skin(k, transforms, k->landmarks.items[i]));
            squared_error += fem_dot(p.moves[i], p.moves[i]);
            worst = fem_max(worst, fem_dot(p.moves[i], p.moves[i]));
        }
        if (sqrt(worst) < GOOD_ENOUGH * k->a->tolerance)
            break;
        for (size_t b = 0; b < count; b++)
            linearise(&p, b, &transforms[b], goals);
        double left = solve(&p, squared_error);
        for (size_t b = 0; b < count; b++)
            take_step(&transforms[b], k->a->pivots[b], p.bones[b].step);
        if (left > squared_error / 2) /* the step was too small to need another */
            break;
    }
    free(p.bones);
    free(p.weights);
    free(p.arms);
    free(p.moves);
}
