/* The couples of two surfaces, or of one with itself, that may come near each other in a step.
 *
 * Side 1 is the host: the work is done in its frame, on its own drape. Side 0 is posed there. */
#ifndef SIM_COLLIDE_CCD_SEARCH_H
#define SIM_COLLIDE_CCD_SEARCH_H

#include "collide/ccd.h"

typedef struct sim_ccd_search sim_ccd_search;

/* Judges a couple, and adds to `found` what it makes of it. It may run on any thread. */
typedef void sim_examiner(const sim_ccd_search *search, const sim_feature_pair *couple,
                          sim_impact_points *found);

struct sim_ccd_search {
    const sim_shape *shapes[2];
    const sim_collider *colliders[2];
    const sim_cluster_bvh *quilts[2];
    const sim_path *paths[2];
    fem_pool pool;

    /* Set by the caller. Features are near within `share` of their radii plus a margin [m]. */
    float share, vertex_margin, edge_margin;
    bool wary;              /* it skips only the folds that are plainly gentle */
    const bool *changed[2]; /* by swatch, or NULL for all: pairs with none changed are left out */
    sim_examiner *examine;
    const void *context;
};

/* Whether the first shape is the one to make the host. */
static inline bool sim_ccd_search_prefers(const sim_shape *first, const sim_shape *second)
{
    return first->collider->triangle_count > second->collider->triangle_count;
}

/* The colliders must be loaded, and the host's quilt draped. */
sim_ccd_search sim_ccd_search_start(const sim_shape *guest, const sim_shape *host, double step);

/* Adds to `found`, in an order that does not depend on the threads. */
void sim_ccd_search_run(const sim_ccd_search *search, sim_impact_points *found,
                        const fem_threads *threads);
void sim_ccd_search_free(sim_ccd_search *search);

/* A point of `guest` with a move of its own, both in its frame, as a path in the frame of `host`.
 */
typedef struct {
    fem_mat3 rotation, turn;
    fem_vec3 origin, travel;
} sim_transfer;
sim_transfer sim_transfer_of(const sim_shape *guest, const sim_shape *host, double step);
sim_path sim_transfer_path(const sim_transfer *transfer, fem_vec3 point, fem_vec3 move,
                           float radius);

/* Examines the couples of a range of side 0's swatches. */
typedef void sim_sifter(const sim_ccd_search *search, size_t first, size_t end,
                        sim_impact_points *found);
FEM_DECLARE_VARIANTS(sim_sifter, sim_ccd_search_sift);

#endif
