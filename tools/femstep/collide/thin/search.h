/* The couples of two surfaces, or of one with itself, that may come near each other in a step.
 *
 * Side 1 is the host: the work is done in its frame, on its own drape. Side 0 is posed there. */
#ifndef FEMSTEP_COLLIDE_THIN_SEARCH_H
#define FEMSTEP_COLLIDE_THIN_SEARCH_H

#include "collide/thin/meeting.h"

typedef struct fem_search fem_search;

/* Judges a couple, and adds to `found` what it makes of it. It may run on any thread. */
typedef void fem_examiner(const fem_search *search, const fem_couple *couple, fem_meetings *found);

struct fem_search {
    const fem_shape *shapes[2];
    const fem_collider *colliders[2];
    const fem_quilt *quilts[2];
    const fem_path *paths[2];
    fem_pool pool;

    /* Set by the caller. Features are near within `share` of their radii plus a margin [m]. */
    float share, vertex_margin, edge_margin;
    bool wary;              /* it skips only the folds that are plainly gentle */
    const bool *changed[2]; /* by swatch, or NULL for all: pairs with none changed are left out */
    fem_examiner *examine;
    const void *context;
};

/* Whether the first shape is the one to make the host. */
static inline bool fem_search_prefers(const fem_shape *first, const fem_shape *second)
{
    return first->collider->triangle_count > second->collider->triangle_count;
}

/* The colliders must be loaded, and the host's quilt draped. */
fem_search fem_search_start(const fem_shape *guest, const fem_shape *host, double step);

/* Adds to `found`, in an order that does not depend on the team. */
void fem_search_run(const fem_search *search, fem_meetings *found, fem_team *team);
void fem_search_free(fem_search *search);

/* A point of `guest` with a move of its own, both in its frame, as a path in the frame of `host`.
 */
typedef struct {
    fem_mat3 rotation, turn;
    fem_vec3 origin, travel;
} fem_transfer;
fem_transfer fem_transfer_of(const fem_shape *guest, const fem_shape *host, double step);
fem_path fem_transfer_path(const fem_transfer *transfer, fem_vec3 point, fem_vec3 move,
                           float radius);

/* Examines the couples of a range of side 0's swatches. */
typedef void fem_sifter(const fem_search *search, size_t first, size_t end, fem_meetings *found);
FEM_DECLARE_VARIANTS(fem_sifter, fem_search_sift);

#endif
