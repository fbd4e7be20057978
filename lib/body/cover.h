/* The groups of tets that the local solver updates: the GRUP part.
 *
 * Together their tets hold every node. Two tets of one group share no node, and no third tet
 * touches both, so an update of one changes no energy that an update of the other sees. */
#ifndef FEM_BODY_COVER_H
#define FEM_BODY_COVER_H

#include "base/sets.h"
#include "body/mesh.h"

typedef struct {
    size_t tet_count;
    uint32_t *groups; /* of each tet, or FEM_NONE */
} fem_cover;

extern const fem_part fem_cover_part;

/* Chooses the groups for the body's mesh, and stores them in the body. */
void fem_cover_put(fem_body *body, const fem_mesh *mesh);

/* Takes the groups given as a proposal, adds tets until every node is held, as after a break, and
 * moves on any tet that is too near another. Returns how many groups there are. */
size_t fem_cover_complete(const fem_cover *cover, const uint32_t *corners, size_t node_count);

/* Puts each of the `waiting` tets, in turn, in the first group where it shares no node and, unless
 * `graph` is NULL, has no neighbour. Empties that list, and returns how many groups there are. */
size_t fem_cover_spread(uint32_t *groups, fem_indices *waiting, const uint32_t *corners,
                        size_t node_count, const fem_groups *graph);

#endif
