/* The part of a body's collision mesh that belongs to one piece.
 *
 * Most fragments are a single cell of the crack pattern, so each cell's submesh is built in
 * advance. A submesh depends only on its triangles, so the cache cannot change a result. */
#ifndef SIM_MODEL_COLLIDER_CACHE_H
#define SIM_MODEL_COLLIDER_CACHE_H

#include "model/piece.h"

typedef struct {
    fem_indices vertices;   /* of the collision mesh */
    fem_indices corners;    /* three for each triangle: indices into `vertices` */
    sim_collider *unplaced; /* yet to be placed; NULL for a shell, or with no triangles */
} sim_submesh;

typedef struct sim_collider_cache sim_collider_cache;

/* For a solid with marked faces. */
sim_collider_cache *sim_collider_cache_new(const sim_body *body);
void sim_collider_cache_free(sim_collider_cache *cache);

/* Takes the cached submesh for these triangles, or else builds one. Different pieces may call this
 * at once. The caller owns all that it returns. */
sim_submesh sim_submesh_take(sim_body *body, const uint32_t *triangles, size_t count);

#endif
