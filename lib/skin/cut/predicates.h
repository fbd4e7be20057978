/* Exact predicates for the intersection of a segment and a facet.
 *
 * Points are rounded to whole numbers below 2^40, so every determinant fits 128 bits. Ties are
 * broken as if one of the two things were moved by (e, e^2, e^3) for a vanishing e (Edelsbrunner
 * and Muecke, Simulation of Simplicity, 1990). A segment so never merely touches a facet, and the
 * answers for neighbouring facets never contradict each other. */
#ifndef FEM_SKIN_CUT_PREDICATES_H
#define FEM_SKIN_CUT_PREDICATES_H

#include "geometry/bvh.h"
#include "skin/cut/complex.h"

/* A complex whose points are rounded to integers, with a BVH. */
typedef struct {
    const fem_complex *complex;
    fem_vec3 origin;
    double scale;
    int shift;        /* 1 if segments are moved against it by +(e, e^2, e^3), -1 if back */
    fem_vec3 *points; /* rounded */
    fem_bvh tree;     /* of the facets, on the rounded points */
} fem_exact_complex;

/* `box` holds the complex and every segment that will be tried. Two complexes that are tested
 * against each other's edges need the same box and opposite shifts. */
fem_exact_complex fem_exact_complex_build(const fem_complex *complex, fem_aabb box, int shift);
void fem_exact_complex_free(fem_exact_complex *exact);
fem_vec3 fem_exact_round(const fem_exact_complex *exact, fem_vec3 point);
fem_aabb fem_exact_aabb(const fem_exact_complex *exact, size_t facet);

/* For rounded ends: 1 if the segment passes from behind the facet to its front, -1 if the other
 * way, and 0 if it misses. `*along` is then where, from 0 to 1. */
int fem_exact_intersect(const fem_exact_complex *exact, size_t facet, fem_vec3 from, fem_vec3 to,
                        double *along);

/* The winding number of each label at a point: 1 for one label, unless the complex overlaps itself.
 * FEM_NONE is not counted. Starts as {0}. */
enum { FEM_MAX_WINDING_LABELS = 12 };
typedef struct {
    uint32_t size;
    uint32_t labels[FEM_MAX_WINDING_LABELS];
    int32_t counts[FEM_MAX_WINDING_LABELS]; /* never 0 */
} fem_winding;

void fem_winding_add(fem_winding *winding, uint32_t label, int32_t count);

/* Updates the winding numbers at `from` to those at `to`; both points are rounded. */
void fem_winding_advance(const fem_exact_complex *exact, fem_winding *winding, fem_vec3 from,
                         fem_vec3 to);

/* The label of each point. It is quickest when each lies near the one before. */
void fem_pattern_locate(const fem_pattern *pattern, const fem_vec3 *points, size_t count,
                        uint32_t *labels);

#endif
