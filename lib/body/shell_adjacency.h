/* Adjacency of a shell's faces. Half-edge 4 f + i runs from corner i of face f to the next. */
#ifndef FEM_BODY_SHELL_ADJACENCY_H
#define FEM_BODY_SHELL_ADJACENCY_H

#include "body/shell.h"

/* The node at a corner, which is FEM_NONE for the fourth of a triangle. */
static inline uint32_t fem_corner_node(const fem_mesh *mesh, uint32_t corner)
{
    return mesh->faces[corner / 4][corner % 4];
}

/* The next half-edge of the face, which is also the corner at which this one ends. */
static inline uint32_t fem_shell_half_edge_next(const fem_mesh *mesh, uint32_t edge)
{
    return edge % 4 == 3 || fem_corner_node(mesh, edge + 1) == FEM_NONE ? edge - edge % 4
                                                                        : edge + 1;
}

static inline uint32_t fem_shell_half_edge_previous(const fem_mesh *mesh, uint32_t edge)
{
    return edge % 4 ? edge - 1 : edge + (uint32_t)fem_face_size(mesh->faces[edge / 4]) - 1;
}

/* For each half-edge, the next on the same edge, in a ring: itself on a boundary. fem_free() it. */
uint32_t *fem_shell_edge_rings(const fem_mesh *mesh);

/* The fans, as disjoint sets of corners (base/sets.h): those at one node that are connected across
 * edges that are not `open`. Fans that meet at a node with no open edge stay one. fem_free() it. */
uint32_t *fem_shell_fans(const fem_mesh *mesh, const uint32_t *rings, const uint8_t *open);

/* Whether two faces still share, in `torn`, every node that they share in `whole`. */
bool fem_faces_still_joined(const fem_mesh *whole, const fem_mesh *torn, uint32_t a, uint32_t b);

#endif
