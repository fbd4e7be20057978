/* The part of a member's hull that one piece shows.
 *
 * Most fragments are a single cell of the crack pattern, so each cell's cutout is made in advance.
 * A cutout depends only on its triangles: it is the same whenever it is made. */
#ifndef SIM_MODEL_COLLIDER_CACHE_H
#define SIM_MODEL_COLLIDER_CACHE_H

#include "model/piece.h"

typedef struct {
    fem_indices vertices; /* of the hull */
    fem_indices corners;  /* three for each triangle: places in `vertices` */
    sim_collider *draft;  /* yet to be placed; NULL for a shell, or with no triangles */
} sim_cutout;

typedef struct sim_collider_cache sim_collider_cache;

/* For a solid with marked faces. */
sim_collider_cache *sim_collider_cache_new(const sim_body *body);
void sim_collider_cache_free(sim_collider_cache *spares);

/* Uses up the member's spare for these triangles, if there is one. Different pieces may call this
 * at once. The caller owns all that it returns. */
sim_cutout sim_cutout_take(const sim_body *body, const uint32_t *triangles, size_t count);

#endif
