/* How the faces of a shell hang together. Side 4 f + i runs from corner i of face f to the next. */
#ifndef FEM_BODY_SHELL_ADJACENCY_H
#define FEM_BODY_SHELL_ADJACENCY_H

#include "body/shell.h"

/* The node at a corner, which is FEM_NONE for the fourth of a triangle. */
static inline uint32_t fem_corner_node(const fem_mesh *mesh, uint32_t corner)
{
    return mesh->faces[corner / 4][corner % 4];
}

/* The corner at which a side ends, which is also the side after it. */
static inline uint32_t fem_shell_half_edge_next(const fem_mesh *mesh, uint32_t side)
{
    return side % 4 == 3 || fem_corner_node(mesh, side + 1) == FEM_NONE ? side - side % 4
                                                                        : side + 1;
}

static inline uint32_t fem_shell_half_edge_previous(const fem_mesh *mesh, uint32_t side)
{
    return side % 4 ? side - 1 : side + (uint32_t)fem_face_size(mesh->faces[side / 4]) - 1;
}

/* For each side, the next one between the same two nodes, in a ring: itself on a rim. fem_free()
 * it. */
uint32_t *fem_shell_edge_rings(const fem_mesh *mesh);

/* Sets of corners (base/sets.h): those at one node that reach each other across sides that are not
 * `open`. Fans that touch only at a node with no open side stay one. fem_free() it. */
uint32_t *fem_shell_fans(const fem_mesh *mesh, const uint32_t *rings, const uint8_t *open);

/* Whether two faces of `whole` still have all the nodes in common that they had, in `torn`. */
bool fem_faces_still_joined(const fem_mesh *whole, const fem_mesh *torn, uint32_t a, uint32_t b);

#endif
