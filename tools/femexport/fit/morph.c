/* Morph targets. The node carries the rigid motion of the largest piece, and what is left of a
 * frame is one long vector: the offsets of all points and normals.
 *
 * The targets are an orthogonal basis for those vectors, built by Gram-Schmidt in the order of
 * time: a frame that the targets so far cannot reach within the tolerance adds what it lacks.
 * Unlike principal components this bounds the largest error, needs one pass, and never uses a
 * later shape at an earlier frame, so a crack stays shut until it opens. */
#include "fit/animation.h"

#include <string.h>

/* The root mean square error allowed in the unit normals, which is about that angle [rad]. */
static const double NORMAL_TOLERANCE = 0.03;

/* When the targets run out, the fit starts again with tolerances looser by this factor. */
static const double LOOSENING = 1.5;

/* A remainder below this share of the vector is the rounding of floats, and no shape. */
static const double ROUNDING = 1e-6;

enum { LANES = 8, BLOCK = 512 };

typedef struct {
    animation *a;
    const reel_track *track;
    snapshot shot;
    uint32_t carrier;     /* the piece that the node follows */
    size_t length;        /* of a vector, padded to whole blocks */
    double normal_weight; /* the length [m] that a unit normal counts as */
    float *vector;
    float greatest[MOST_TARGETS]; /* weight so far */
} morph_fitter;

/* Short sums in lanes of floats are fast, and adding those up in double keeps them accurate. */
static double dot(const float *a, const float *b, size_t length)
{
    double total = 0;
    for (size_t start = 0; start < length; start += BLOCK) {
        float sums[LANES] = {0};
        for (size_t i = 0; i < BLOCK; i += LANES)
            for (size_t k = 0; k < LANES; k++)
                sums[k] += a[start + i + k] * b[start + i + k];
        for (size_t k = 0; k < LANES; k++)
            total += sums[k];
    }
    return total;
}

static void subtract(float *restrict a, float scale, const float *restrict b, size_t length)
{
    for (size_t start = 0; start < length; start += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            a[start + i] -= scale * b[start + i];
}

static uint32_t largest_piece(const subject *s)
{
    uint32_t last = 0, largest = s->pieces[0];
    for (size_t p = 0; p < s->place_count; p++)
        last = FEM_MAX(last, s->pieces[p]);
    size_t *counts = FEM_NEW(size_t, (size_t)last + 1);
    for (size_t p = 0; p < s->place_count; p++)
        if (++counts[s->pieces[p]] > counts[largest])
            largest = s->pieces[p];
    free(counts);
    return largest;
}

static motion carry(const morph_fitter *m, const motion *before)
{
    const subject *s = m->track->subject;
    motion_sums sums = {0};
    for (size_t p = 0; p < s->place_count; p++)
        if (s->pieces[p] == m->carrier)
            motion_add_point(&sums, 1, m->a->points[p], m->shot.points[p]);
    return motion_solve(&sums, before);
}

static void load_vector(morph_fitter *m, const motion *node)
{
    const subject *s = m->track->subject;
    float *at = m->vector;
    for (size_t p = 0; p < s->place_count; p++, at += 3) {
        fem_vec3 arm = fem_sub(m->shot.points[p], node->translation);
        fem_to_floats(at, fem_sub(fem_mat_apply_transposed(node->rotation, arm), m->a->points[p]));
    }
    for (size_t v = 0; v < s->surface.vertex_count; v++, at += 3) {
        fem_vec3 normal =
            fem_mat_apply_transposed(node->rotation, fem_from_floats(m->shot.normals[v]));
        fem_to_floats(
            at, fem_scale(fem_sub(normal, fem_from_floats(m->a->normals[v])), m->normal_weight));
    }
}

/* Moves what the targets can express from the vector into `weights`. */
static void project(morph_fitter *m, float *weights)
{
    for (size_t k = 0; k < m->a->target_count; k++) {
        float weight = (float)dot(m->vector, m->a->targets[k], m->length);
        subtract(m->vector, weight, m->a->targets[k], m->length);
        weights[k] += weight;
    }
}

static void measure(const morph_fitter *m, double *point_error, double *normal_error)
{
    const subject *s = m->track->subject;
    const float *at = m->vector;
    double largest = 0, sum = 0;
    for (size_t p = 0; p < s->place_count; p++, at += 3)
        largest = fem_max(largest, fem_dot(fem_from_floats(at), fem_from_floats(at)));
    for (size_t v = 0; v < s->surface.vertex_count; v++, at += 3)
        sum += fem_dot(fem_from_floats(at), fem_from_floats(at));
    *point_error = sqrt(largest);
    *normal_error = sqrt(sum / (double)s->surface.vertex_count) / m->normal_weight;
}

/* Returns false if the frame needs a target and there is none left. */
static bool express(morph_fitter *m, double looseness, float *weights)
{
    animation *a = m->a;
    double whole = sqrt(dot(m->vector, m->vector, m->length)), error, normal_error;
    project(m, weights);
    measure(m, &error, &normal_error);
    if (error > looseness * a->tolerance || normal_error > looseness * NORMAL_TOLERANCE) {
        project(m, weights); /* a small remainder is orthogonal only after a second pass */
        measure(m, &error, &normal_error);
        double left = sqrt(dot(m->vector, m->vector, m->length));
        if (left > ROUNDING * whole) {
            if (a->target_count == MOST_TARGETS - 1) /* one is kept for the offset */
                return false;
            float *target = FEM_NEW(float, m->length);
            for (size_t i = 0; i < m->length; i++)
                target[i] = (float)(m->vector[i] / left);
            weights[a->target_count] = (float)left;
            a->targets[a->target_count++] = target;
            error = 0;
        }
    }
    a->error = fem_max(a->error, error);
    return true;
}

static bool run_through(morph_fitter *m, double looseness)
{
    animation *a = m->a;
    motion node = {.rotation = fem_mat_identity()};
    motion_key key = {0};
    for (size_t f = 0; f < m->track->frame_count; f++) {
        float weights[MOST_TARGETS] = {0};
        reel_read(m->track, f, &m->shot);
        node = carry(m, &node);
        key = motion_to_key(&node, fem_vec(0, 0, 0), &key);
        motion played = motion_from_key(&key, fem_vec(0, 0, 0));
        load_vector(m, &played);
        if (m->shot.present && !express(m, looseness, weights))
            return false;
        for (size_t k = 0; k < a->target_count; k++) {
            a->least[k] = fminf(a->least[k], weights[k]);
            m->greatest[k] = fmaxf(m->greatest[k], weights[k]);
        }
        sink_write(&a->keys, &key, sizeof key);
        sink_write(&a->weights, weights, sizeof weights);
    }
    return true;
}

/* Blender and some engines clamp weights to the range 0 to 1. So each target is scaled to its span
 * of weights, and one more, always at weight 1, holds the sum of all at their least. */
static void fit_weights_to_unit_range(morph_fitter *m)
{
    animation *a = m->a;
    size_t count = a->target_count;
    for (size_t k = 0; k < count; k++) {
        a->spans[k] = m->greatest[k] - a->least[k];
        if (a->least[k] == 0)
            continue;
        if (a->target_count == count) {
            a->targets[a->target_count++] = FEM_NEW(float, m->length);
            a->least[count] = -1;
            a->spans[count] = 1;
        }
        subtract(a->targets[count], -a->least[k], a->targets[k], m->length);
    }
    size_t normals_start = 3 * m->track->subject->place_count;
    for (size_t k = 0; k < a->target_count; k++) {
        float *target = a->targets[k], largest = 0;
        for (size_t i = 0; i < normals_start; i++) {
            target[i] *= a->spans[k];
            largest = FEM_MAX(largest, fabsf(target[i]));
        }
        for (size_t i = normals_start; i < m->length; i++)
            target[i] *= (float)(a->spans[k] / m->normal_weight);
        a->swing += largest;
    }
}

static fem_status start_over(morph_fitter *m, fem_error *err)
{
    animation *a = m->a;
    memset(a->least, 0, sizeof a->least);
    memset(m->greatest, 0, sizeof m->greatest);
    while (a->target_count > 0)
        free(a->targets[--a->target_count]);
    a->error = 0;
    spool_close(&a->keys);
    spool_close(&a->weights);
    FEM_TRY(spool_open(&a->keys, err));
    return spool_open(&a->weights, err);
}

fem_status morph_fit(animation *a, const reel_track *track, fem_error *err)
{
    const subject *s = track->subject;
    size_t length = (3 * (s->place_count + s->surface.vertex_count) + BLOCK - 1) / BLOCK * BLOCK;
    morph_fitter m = {
        a, track, snapshot_new(track), largest_piece(s), length, .vector = FEM_NEW(float, length)};
    /* A tolerance below rounding cannot be met, and would only starve the normals. */
    double least = ROUNDING * fem_length(fem_aabb_size(fem_aabb_of(a->points, s->place_count)));
    double looseness = 1;
    fem_status status = FEM_OK;
    while ((status = start_over(&m, err)) == FEM_OK) {
        /* The largest error of the points is several times their mean, hence the quarter. */
        m.normal_weight = fem_max(fem_max(a->tolerance, least), 1e-30) / NORMAL_TOLERANCE / 4;
        if (run_through(&m, looseness)) {
            fit_weights_to_unit_range(&m);
            break;
        }
        looseness = fem_max(looseness * LOOSENING, least / a->tolerance);
    }
    snapshot_free(&m.shot);
    free(m.vector);
    return status;
}
