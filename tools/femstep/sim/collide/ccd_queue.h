/* A queue of feature pairs whose AABBs overlap, for the last culling stage. */
#ifndef SIM_COLLIDE_CCD_QUEUE_H
#define SIM_COLLIDE_CCD_QUEUE_H

#include "collide/ccd_search.h"

/* Allows for the rounding of coordinates, as a fraction of the features' size. */
#define SIM_CULL_ROUNDING 1e-5F

enum { SIM_CCD_QUEUE_SIZE = 512, SIM_CLUSTER_FEATURES = SIM_CLUSTER_BLOCKS * FEM_LANES };

/* A feature of each side, numbered by cluster, block and lane. */
typedef struct {
    uint32_t features[2];
} sim_queued_pair;

typedef struct {
    size_t count;
    sim_queued_pair items[SIM_CCD_QUEUE_SIZE];
} sim_ccd_queue;

/* Empties the queue, and tests the pairs that survive culling. They are all of one kind. */
typedef void sim_ccd_flush_kernel(sim_ccd_queue *queue, sim_feature_pair_kind kind,
                                  const sim_ccd_search *search, sim_proximities *found);
FEM_DECLARE_VARIANTS(sim_ccd_flush_kernel, sim_ccd_queue_flush);

#endif
