/* Rigid transforms, and their least-squares fit to points. */
#ifndef FEMEXPORT_FIT_TRANSFORM_H
#define FEMEXPORT_FIT_TRANSFORM_H

#include "base/vec.h"

typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation;
} transform;

static inline fem_vec3 transform_apply(const transform *m, fem_vec3 point)
{
    return fem_add(m->translation, fem_mat_apply(m->rotation, point));
}

/* The sums for minimising  sum |w (R p + t) - q|^2  (Kabsch's problem, with the weights of Le and
 * Deng, Smooth Skinning Decomposition with Rigid Bones, 2012). Starts as {0}. */
typedef struct {
    double weight;    /* sum w^2 */
    fem_vec3 from;    /* sum w^2 p */
    fem_vec3 to;      /* sum w q */
    fem_mat3 product; /* sum w q p^T */
} transform_sums;

static inline void transform_add_point(transform_sums *sums, double w, fem_vec3 p, fem_vec3 q)
{
    sums->weight += w * w;
    sums->from = fem_add_scaled(sums->from, w * w, p);
    sums->to = fem_add_scaled(sums->to, w, q);
    sums->product = fem_mat_add_scaled(sums->product, w, fem_mat_outer(q, p));
}

/* Adds  weight |R p - q|^2  for two directions. */
static inline void transform_add_direction(transform_sums *sums, double weight, fem_vec3 p,
                                           fem_vec3 q)
{
    sums->product = fem_mat_add_scaled(sums->product, weight, fem_mat_outer(q, p));
}

/* Where the sums leave the transform undetermined, it stays as in `before`. */
transform transform_solve(const transform_sums *sums, const transform *before);

/* `outer` after `inner`; and the `inner` for which that is `whole`. */
transform transform_compose(const transform *outer, const transform *inner);
transform transform_relative(const transform *outer, const transform *whole);

fem_vec3 round_to_floats(fem_vec3 point);

/* A transform as a node holds it: p -> translation + rotation (p - pivot). */
typedef struct {
    fem_vec3 translation;
    double rotation[4]; /* x, y, z, w */
} transform_key;

/* Of the two quaternions it takes the one nearer to `previous`, so that players turn the short way
 * between keys. */
transform_key transform_to_key(const transform *m, fem_vec3 pivot, const transform_key *previous);
transform transform_from_key(const transform_key *key, fem_vec3 pivot);

/* To single precision, as glTF stores it. */
transform_key transform_key_round(const transform_key *key);

#endif
