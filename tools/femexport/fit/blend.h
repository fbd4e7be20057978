/* The best skinning weights for one point. */
#ifndef FEMEXPORT_BLEND_H
#define FEMEXPORT_BLEND_H

#include "fit/animation.h"

enum { MOST_CANDIDATES = 12 };

/* If bone i alone would miss the point by d_i at some frame, then weights that add up to 1 miss it
 * by sum w_i d_i. Over many frames the squared miss is w^T G w, with G_ij = sum d_i . d_j. */
typedef struct {
    size_t count;
    uint32_t bones[MOST_CANDIDATES];
    double gram[MOST_CANDIDATES][MOST_CANDIDATES]; /* G: symmetric, positive definite */
} blend_problem;

/* Searches from the first `start_count` candidates, by adding and exchanging one at a time. */
influence blend_solve(const blend_problem *problem, size_t start_count);

#endif
