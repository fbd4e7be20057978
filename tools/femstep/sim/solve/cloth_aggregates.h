/* A smoothed-aggregation coarse space on a spring network: each node is interpolated from up to
 * four aggregates. On a grid that is bilinear interpolation between every third node. Its matrices
 * are scalar. */
#ifndef SIM_SOLVE_CLOTH_AGGREGATES_H
#define SIM_SOLVE_CLOTH_AGGREGATES_H

#include "linalg/envelope.h"
#include "mechanics/spring_network.h"

typedef struct {
    float weights[4]; /* they add up to 1; one that is not used is 0 */
    uint32_t indices[4];
} sim_aggregate_weights;

typedef struct {
    size_t size;
    sim_aggregate_weights *nodes;
    sim_envelope matrix;
    fem_float4 *vector; /* by aggregate, padded for the solve */
} sim_aggregates;

void sim_aggregates_init(sim_aggregates *aggregates, const fem_spring_network *network,
                         fem_pool *pool);

/* Each adds a spring: from a node to the ground, or between two nodes. */
void sim_aggregates_add_diagonal(const sim_aggregates *aggregates, double *values, uint32_t node,
                                 double stiffness);
void sim_aggregates_add_spring(const sim_aggregates *aggregates, double *values, uint32_t a,
                               uint32_t b, double stiffness);

#endif
