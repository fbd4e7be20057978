/* The groups of tets that the local solver updates: the GRUP part.
 *
 * Together their tets hold every node. Two tets of one group share no node, and no third tet
 * touches both, so an update of one changes no energy that an update of the other sees. */
#ifndef FEM_MECHANICS_COLOURING_H
#define FEM_MECHANICS_COLOURING_H

#include "base/sets.h"
#include "body/mesh.h"

typedef struct {
    size_t tet_count;
    uint32_t *colours; /* of each tet, or FEM_NONE */
} fem_colouring;

extern const fem_chunk_type fem_colouring_chunk;

/* Chooses the groups for the body's mesh, and stores them in the body. */
void fem_colouring_put(fem_body *body, const fem_mesh *mesh);

/* Takes the groups given as a proposal, adds tets until every node is held, as after a break, and
 * moves on any tet that is too near another. Returns how many groups there are. */
size_t fem_colouring_complete(const fem_colouring *colouring, const uint32_t *corners,
                              size_t node_count);

/* Puts each of the `waiting` tets, in turn, in the first group where it shares no node and, unless
 * `graph` is NULL, has no neighbour. Empties that list, and returns how many groups there are. */
size_t fem_colouring_greedy(uint32_t *groups, fem_indices *waiting, const uint32_t *corners,
                            size_t node_count, const fem_groups *graph);

#endif
