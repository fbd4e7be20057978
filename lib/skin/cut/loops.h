/* Joining directed edges into loops. */
#ifndef FEM_SKIN_CUT_LOOPS_H
#define FEM_SKIN_CUT_LOOPS_H

#include "base/memory.h"

typedef struct {
    uint32_t from, to;
} fem_directed_edge;

typedef FEM_LIST(fem_directed_edge) fem_directed_edges;

/* Loop i is points[starts[i]] up to points[starts[i + 1]]. Starts as {0}. */
typedef struct {
    size_t count;
    fem_indices starts, points;
} fem_loops;

/* Replaces the loops, and empties `edges`. As many should leave each point as arrive; a chain that
 * ends is closed as it is. No loop passes a point twice, or has fewer than three. */
void fem_loops_trace(fem_loops *loops, fem_directed_edges *edges);
void fem_loops_free(fem_loops *loops);

#endif
