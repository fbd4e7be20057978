/* Couples whose boxes meet, waiting for the last sieve. */
#ifndef SIM_COLLIDE_CCD_QUEUE_H
#define SIM_COLLIDE_CCD_QUEUE_H

#include "collide/ccd_search.h"

/* Allows for the rounding of coordinates, as a share of the features' size. */
#define SIM_SIEVE_ROUNDING 1e-5F

enum { SIM_CCD_QUEUE_SIZE = 512, SIM_CLUSTER_FEATURES = SIM_CLUSTER_BLOCKS * FEM_LANES };

/* A feature of each side, numbered by swatch, block and lane. */
typedef struct {
    uint32_t features[2];
} sim_suspect;

typedef struct {
    size_t count;
    sim_suspect items[SIM_CCD_QUEUE_SIZE];
} sim_ccd_queue;

/* Empties it, and examines the couples that may meet. They are all of one kind. */
typedef void sim_ccd_queue_clearer(sim_ccd_queue *backlog, sim_feature_pair_kind kind,
                                   const sim_ccd_search *search, sim_impact_points *found);
FEM_DECLARE_VARIANTS(sim_ccd_queue_clearer, sim_ccd_queue_clear);

#endif
