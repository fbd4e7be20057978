/* Morph targets. The node follows the rigid motion of the largest piece, and the rest of a frame is
 * one vector: the offsets of all points and normals. The targets are an orthogonal basis, built by
 * Gram-Schmidt in time order: a frame whose residual exceeds the tolerance adds it. Unlike PCA this
 * bounds the largest error, needs one pass, and never uses a later shape at an earlier frame, so a
 * crack stays shut until it opens. */
#include "fit/animation.h"

#include <string.h>

/* The root mean square error allowed in the unit normals, which is about that angle [rad]. */
static const double NORMAL_TOLERANCE = 0.03;

/* When the targets run out, the fit starts again with tolerances looser by this factor. */
static const double LOOSENING = 1.5;

/* A residual below this share of the vector is float rounding, and gets no target. */
static const double ROUNDING = 1e-6;

enum { LANES = 8, BLOCK = 512 };

typedef struct {
    animation *a;
    const cache_track *track;
    cached_frame cached;
    uint32_t node_piece;  /* the piece that the node follows */
    size_t length;        /* of a vector, padded to whole blocks */
    double normal_weight; /* the length [m] that a unit normal counts as */
    float *vector;
    float greatest[MAX_TARGETS]; /* largest weight so far */
} morph_fitter;

/* Sums each block in float lanes for speed, and the blocks in double for accuracy. */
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

static uint32_t largest_piece(const export_mesh *mesh)
{
    uint32_t last = 0, largest = mesh->pieces[0];
    for (size_t p = 0; p < mesh->point_count; p++)
        last = FEM_MAX(last, mesh->pieces[p]);
    size_t *counts = FEM_NEW(size_t, (size_t)last + 1);
    for (size_t p = 0; p < mesh->point_count; p++)
        if (++counts[mesh->pieces[p]] > counts[largest])
            largest = mesh->pieces[p];
    free(counts);
    return largest;
}

static transform fit_node(const morph_fitter *m, const transform *before)
{
    const export_mesh *mesh = m->track->mesh;
    transform_sums sums = {0};
    for (size_t p = 0; p < mesh->point_count; p++)
        if (mesh->pieces[p] == m->node_piece)
            transform_add_point(&sums, 1, m->a->points[p], m->cached.points[p]);
    return transform_solve(&sums, before);
}

static void load_vector(morph_fitter *m, const transform *node)
{
    const export_mesh *mesh = m->track->mesh;
    float *at = m->vector;
    for (size_t p = 0; p < mesh->point_count; p++, at += 3) {
        fem_vec3 arm = fem_sub(m->cached.points[p], node->translation);
        fem_to_floats(at, fem_sub(fem_mat_apply_transposed(node->rotation, arm), m->a->points[p]));
        for (int i = 0; i < 3 && m->cached.present; i++)
            m->a->reaches[p].at[i] = fem_max(m->a->reaches[p].at[i], fabsf(at[i]));
    }
    for (size_t v = 0; v < mesh->surface.vertex_count; v++, at += 3) {
        fem_vec3 normal =
            fem_mat_apply_transposed(node->rotation, fem_from_floats(m->cached.normals[v]));
        fem_to_floats(
            at, fem_scale(fem_sub(normal, fem_from_floats(m->a->normals[v])), m->normal_weight));
    }
}

/* Subtracts the vector's projection on the targets, and adds the coefficients to `weights`. */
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
    const export_mesh *mesh = m->track->mesh;
    const float *at = m->vector;
    double largest = 0, sum = 0;
    for (size_t p = 0; p < mesh->point_count; p++, at += 3)
        largest = fem_max(largest, fem_dot(fem_from_floats(at), fem_from_floats(at)));
    for (size_t v = 0; v < mesh->surface.vertex_count; v++, at += 3)
        sum += fem_dot(fem_from_floats(at), fem_from_floats(at));
    *point_error = sqrt(largest);
    *normal_error = sqrt(sum / (double)mesh->surface.vertex_count) / m->normal_weight;
}

/* Returns false if the frame needs a target and there is none left. */
static bool encode_frame(morph_fitter *m, double looseness, float *weights)
{
    animation *a = m->a;
    double whole = sqrt(dot(m->vector, m->vector, m->length)), error, normal_error;
    project(m, weights);
    measure(m, &error, &normal_error);
    if (error > looseness * a->tolerance || normal_error > looseness * NORMAL_TOLERANCE) {
        project(m, weights); /* a small residual needs a second pass to be orthogonal */
        measure(m, &error, &normal_error);
        double left = sqrt(dot(m->vector, m->vector, m->length));
        if (left > ROUNDING * whole) {
            if (a->target_count == MAX_TARGETS - 2) /* for the offset, and a writer's bounds */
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

static bool encode_frames(morph_fitter *m, double looseness)
{
    animation *a = m->a;
    transform node = {.rotation = fem_mat_identity()};
    transform_key key = {0};
    for (size_t f = 0; f < m->track->frame_count; f++) {
        float weights[MAX_TARGETS] = {0};
        cache_read(m->track, f, &m->cached);
        node = fit_node(m, &node);
        key = transform_to_key(&node, fem_vec(0, 0, 0), &key);
        key = transform_key_round(&key);
        transform played = transform_from_key(&key, fem_vec(0, 0, 0));
        load_vector(m, &played);
        if (m->cached.present && !encode_frame(m, looseness, weights))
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
    size_t normals_start = 3 * m->track->mesh->point_count;
    for (size_t k = 0; k < a->target_count; k++) {
        float *target = a->targets[k], largest = 0;
        for (size_t i = 0; i < normals_start; i++) {
            target[i] *= a->spans[k];
            largest = FEM_MAX(largest, fabsf(target[i]));
        }
        for (size_t i = normals_start; i < m->length; i++)
            target[i] *= (float)(a->spans[k] / m->normal_weight);
        a->offset_bound += largest;
    }
}

static fem_status reset(morph_fitter *m, fem_error *err)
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

fem_status morph_fit(animation *a, const cache_track *track, fem_error *err)
{
    const export_mesh *mesh = track->mesh;
    size_t length =
        (3 * (mesh->point_count + mesh->surface.vertex_count) + BLOCK - 1) / BLOCK * BLOCK;
    morph_fitter m = {a, track, cache_load(track, 0), largest_piece(mesh), .length = length};
    m.vector = FEM_NEW(float, length);
    a->reaches = FEM_NEW(fem_vec3, mesh->point_count);
    /* A tolerance below rounding cannot be met, and would only underweight the normals. */
    double least = ROUNDING * fem_aabb_diagonal(fem_aabb_of(a->points, mesh->point_count));
    double looseness = 1;
    fem_status status = FEM_OK;
    while ((status = reset(&m, err)) == FEM_OK) {
        /* The largest error of the points is several times their mean, hence the quarter. */
        m.normal_weight = fem_max(fem_max(a->tolerance, least), 1e-30) / NORMAL_TOLERANCE / 4;
        if (encode_frames(&m, looseness)) {
            fit_weights_to_unit_range(&m);
            break;
        }
        looseness = fem_max(looseness * LOOSENING, least / a->tolerance);
    }
    cached_frame_free(&m.cached);
    free(m.vector);
    return status;
}
