/* The GRUP chunk: a graph colouring of the tets that the local solver updates.
 *
 * The coloured tets cover every node. Two of one colour share no node, and no third tet touches
 * both, so they can be updated independently. */
#ifndef FEM_MECHANICS_COLOURING_H
#define FEM_MECHANICS_COLOURING_H

#include "base/sets.h"
#include "body/mesh.h"

typedef struct {
    size_t tet_count;
    uint32_t *colours; /* of each tet, or FEM_NONE */
} fem_colouring;

extern const fem_chunk_type fem_colouring_chunk;

/* Chooses the colours for the body's mesh, and stores them in the body. */
void fem_colouring_put(fem_body *body, const fem_mesh *mesh);

/* Starts from the given colours, adds tets until every node is covered, as after a split, and
 * recolours any tet that conflicts. Returns the number of colours. */
size_t fem_colouring_complete(const fem_colouring *colouring, const uint32_t *corners,
                              size_t node_count);

/* Gives each of the `waiting` tets, in turn, the first colour in which it shares no node and,
 * unless `graph` is NULL, has no neighbour. Empties that list, and returns the number of
 * colours. */
size_t fem_colouring_greedy(uint32_t *colours, fem_indices *waiting, const uint32_t *corners,
                            size_t node_count, const fem_groups *graph);

#endif
