/* Rigid motions, and the one that fits a set of points best. */
#ifndef FEMEXPORT_MOTION_H
#define FEMEXPORT_MOTION_H

#include "base/vec.h"

typedef struct {
    fem_mat3 rotation;
    fem_vec3 translation;
} motion;

static inline fem_vec3 motion_apply(const motion *m, fem_vec3 point)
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
} motion_sums;

static inline void motion_add_point(motion_sums *sums, double w, fem_vec3 p, fem_vec3 q)
{
    sums->weight += w * w;
    sums->from = fem_add_scaled(sums->from, w * w, p);
    sums->to = fem_add_scaled(sums->to, w, q);
    sums->product = fem_mat_add_scaled(sums->product, w, fem_mat_outer(q, p));
}

/* Adds  weight |R p - q|^2  for two directions. */
static inline void motion_add_direction(motion_sums *sums, double weight, fem_vec3 p, fem_vec3 q)
{
    sums->product = fem_mat_add_scaled(sums->product, weight, fem_mat_outer(q, p));
}

/* What the sums leave open stays as in `before`. */
motion motion_solve(const motion_sums *sums, const motion *before);

/* A motion as glTF holds it: the point p goes to translation + rotation (p - pivot). */
typedef struct {
    float translation[3];
    float rotation[4];
} motion_key;

/* Of the two quaternions it takes the one nearer to `previous`, so that players turn the short way
 * between keys. */
motion_key motion_to_key(const motion *m, fem_vec3 pivot, const motion_key *previous);
motion motion_from_key(const motion_key *key, fem_vec3 pivot);

#endif
