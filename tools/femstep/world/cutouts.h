/* The part of a member's hull that one piece shows.
 *
 * Most fragments are a single cell of the crack pattern, so each cell's cutout is made in advance.
 * A cutout depends only on its triangles: it is the same whenever it is made. */
#ifndef FEMSTEP_WORLD_CUTOUTS_H
#define FEMSTEP_WORLD_CUTOUTS_H

#include "world/piece.h"

typedef struct {
    fem_indices vertices; /* of the hull */
    fem_indices corners;  /* three for each triangle: places in `vertices` */
    fem_collider *draft;  /* yet to be placed; NULL for a shell, or with no triangles */
} fem_cutout;

typedef struct fem_spares fem_spares;

/* For a solid with marked faces. */
fem_spares *fem_spares_new(const fem_member *member);
void fem_spares_free(fem_spares *spares);

/* Uses up the member's spare for these triangles, if there is one. Different pieces may call this
 * at once. The caller owns all that it returns. */
fem_cutout fem_cutout_take(const fem_member *member, const uint32_t *triangles, size_t count);

#endif
