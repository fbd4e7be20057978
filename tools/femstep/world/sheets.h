/* The pieces of shells and cloth as the collision code sees them. */
#ifndef FEMSTEP_WORLD_SHEETS_H
#define FEMSTEP_WORLD_SHEETS_H

#include "contact/survey.h"

/* The middle of the wall at one of the body's nodes. */
fem_binding fem_sheet_binding(const fem_piece *piece, uint32_t node);

/* For triangles on the piece's bindings, which are at `rest`. */
fem_collider *fem_sheet_collider(const fem_piece *piece, const fem_vec3 *rest,
                                 const fem_indices *corners);

/* Whether its wall is thick enough to have an inside that collision can tell from its outside. */
bool fem_sheet_is_stout(const fem_piece *piece);

/* For a rigid shard, whose bindings are at `points`: both sides of its wall and its rims, so that
 * it meets other shards edge to edge. */
fem_collider *fem_sheet_close(const fem_piece *piece, const fem_vec3 *points);

/* After the step that `survey` was taken for: undoes any crossing that the solver has left in limp
 * sheets. */
void fem_sheets_keep_apart(const fem_survey *survey);

#endif
