/* Displacing crack walls by noise, so that they look broken. */
#ifndef FEM_SKIN_CUT_ROUGHNESS_H
#define FEM_SKIN_CUT_ROUGHNESS_H

#include "skin/cut/complex.h"

typedef struct {
    double height; /* no point moves further than this along any axis [m] */
    double grain;  /* the width of the largest bumps [m] */
    uint64_t seed;
} fem_roughness;

/* Warps space, and the pattern with it. As all walls move alike they stay joined and, while the
 * height is under about a third of the grain, do not pass through each other. */
void fem_pattern_roughen(fem_pattern *pattern, fem_roughness roughness);

#endif
