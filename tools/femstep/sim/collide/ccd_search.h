/* The search for the feature pairs of two surfaces, or of one with itself, that may come near each
 * other in a step.
 *
 * Side 1 is the reference, whose frame and cluster BVH are used. Side 0, the incident side, is
 * transformed to that frame. */
#ifndef SIM_COLLIDE_CCD_SEARCH_H
#define SIM_COLLIDE_CCD_SEARCH_H

#include "collide/ccd.h"

typedef struct sim_ccd_search sim_ccd_search;

/* The exact test of a feature pair, which appends its results to `found`. It runs on any thread. */
typedef void sim_ccd_test(const sim_ccd_search *search, const sim_feature_pair *features,
                          sim_proximities *found);

struct sim_ccd_search {
    const sim_shape *shapes[2];
    const sim_collider *colliders[2];
    const sim_cluster_bvh *bvhs[2];
    const sim_path *paths[2];
    fem_pool pool; /* the caller frees it */

    /* Set by the caller. Features are near within share * (sum of radii) + margin [m]. */
    float share, vertex_margin, edge_margin;
    bool conservative;      /* cull self-collisions by normal cones alone */
    const bool *changed[2]; /* by cluster, or NULL for all; unchanged pairs are skipped */
    sim_ccd_test *test;
    const void *context;
};

/* Whether `first` should be the reference side. */
static inline bool sim_ccd_is_reference(const sim_shape *first, const sim_shape *second)
{
    return first->collider->triangle_count > second->collider->triangle_count;
}

/* The colliders must be loaded and fitted. */
sim_ccd_search sim_ccd_search_start(sim_shape *incident, sim_shape *reference, double step);

/* Adds to `found`, in an order that does not depend on the threads. */
void sim_ccd_search_run(const sim_ccd_search *search, sim_proximities *found,
                        const fem_threads *threads);

/* The motion of the incident shape's frame in the reference shape's frame, over a step. */
typedef struct {
    fem_mat3 rotation, turn;
    fem_vec3 origin, travel;
} sim_relative_motion;
sim_relative_motion sim_relative_motion_of(const sim_shape *incident, const sim_shape *reference,
                                           double step);
sim_path sim_relative_path(const sim_relative_motion *motion, fem_vec3 point, fem_vec3 move,
                           float radius);

/* Culls and tests the feature pairs of a range of side 0's clusters. */
typedef void sim_ccd_cull_kernel(const sim_ccd_search *search, size_t first, size_t end,
                                 sim_proximities *found);
FEM_DECLARE_VARIANTS(sim_ccd_cull_kernel, sim_ccd_search_cull);

#endif
