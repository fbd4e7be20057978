/* The best skinning weights for one point. */
#ifndef FEMEXPORT_BLEND_H
#define FEMEXPORT_BLEND_H

#include "fit/animation.h"

enum { MAX_CANDIDATES = 12 };

/* If bone i alone misses the point by d_i, weights that sum to 1 miss it by sum w_i d_i. Over the
 * frames, the squared error is w^T G w, with G_ij = sum d_i . d_j. */
typedef struct {
    size_t count;
    uint32_t bones[MAX_CANDIDATES];
    double gram[MAX_CANDIDATES][MAX_CANDIDATES]; /* G: symmetric, positive definite */
} blend_problem;

/* Greedy search from the first `start_count` candidates, adding or exchanging one at a time. */
influence blend_solve(const blend_problem *problem, size_t start_count);

/* The heaviest of some weights, scaled to add up to 1. It overwrites `weights`. */
influence blend_round(const uint32_t *bones, double *weights, size_t count);

#endif
