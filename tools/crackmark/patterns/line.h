/* A crack that runs into the body from a line. */
#ifndef CRACKMARK_PATTERNS_LINE_H
#define CRACKMARK_PATTERNS_LINE_H

#include "patterns/pattern.h"

/* The mean of the body's inward normals at those points that are on or outside its surface, the
 * others counting as zero. Its length is near 1 only if all lie on one side of the body. */
fem_vec3 fem_mean_inward(const fem_stock *stock, const fem_vec3 *points, size_t count);

/* Whether no point is so far from the body that it must be a mistake. */
bool fem_points_near(const fem_stock *stock, const fem_vec3 *points, size_t count);

/* Draws the crack for one or more points, in their order. */
void fem_line_draw(fem_drafting *job, const fem_vec3 *points, size_t count);

#endif
