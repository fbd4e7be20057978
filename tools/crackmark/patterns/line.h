/* A crack that runs into the body from a line. */
#ifndef CRACKMARK_PATTERNS_LINE_H
#define CRACKMARK_PATTERNS_LINE_H

#include "patterns/pattern.h"

/* Mean inward normal of the body over the points, where an interior point counts as zero. Its
 * length is near 1 only if all lie on one side of the body. */
fem_vec3 mean_inward_normal(const mark_target *target, const fem_vec3 *points, size_t count);

/* Whether every point is within 10 diagonals of the body. */
bool points_are_near(const mark_target *target, const fem_vec3 *points, size_t count);

/* Generates the crack under a polyline of one or more points. */
void line_generate(pattern_job *job, const fem_vec3 *points, size_t count);

#endif
