/* The pieces of shells and cloth as the collision code sees them. */
#ifndef SIM_MODEL_THIN_COLLIDER_H
#define SIM_MODEL_THIN_COLLIDER_H

#include "model/piece.h"

/* The middle of the wall at one of the body's nodes. */
sim_vertex_binding sim_sheet_binding(const sim_piece *piece, uint32_t node);

/* For triangles on the piece's bindings, which are at `rest`. */
sim_collider *sim_sheet_collider(const sim_piece *piece, const fem_vec3 *rest,
                                 const fem_indices *corners);

/* Whether its wall is thick enough to have an inside that collision can tell from its outside. */
bool sim_sheet_is_thick(const sim_piece *piece);

/* For a rigid shard, whose bindings are at `points`: both sides of its wall and its rims, so that
 * it meets other shards edge to edge. */
sim_collider *sim_sheet_close(const sim_piece *piece, const fem_vec3 *points);

#endif
