/* Half-edge adjacency of a triangle soup.
 *
 * Half-edge 3 t + k runs from corner k of triangle t to the next corner. */
#ifndef SIM_COLLIDE_ADJACENCY_H
#define SIM_COLLIDE_ADJACENCY_H

#include "base/memory.h"
#include "base/vec.h"

static inline uint32_t sim_half_edge_next(uint32_t half_edge)
{
    return half_edge % 3 == 2 ? half_edge - 2 : half_edge + 1;
}

typedef struct {
    size_t triangle_count;
    uint32_t *corners; /* for each half-edge, the given vertex at which it starts */
    uint32_t *twins;   /* the half-edge that runs back along it, or FEM_NONE */
    bool sheet;        /* the surface was open, so each triangle has been given a back */
} sim_adjacency;

/* Pairs coincident edges, always across the solid between two triangles and never across the gap,
 * so that the two sides of a closed crack meet only at its tip. Triangles with two coincident
 * corners are left out. fem_free() the arrays. */
sim_adjacency sim_adjacency_build(const fem_vec3 *points, size_t vertex_count,
                                  const uint32_t (*triangles)[3], size_t triangle_count,
                                  bool is_solid);

#endif
