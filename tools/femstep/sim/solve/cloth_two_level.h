/* A preconditioner for fabric, which folds too fast for a factor of its whole matrix to last.
 *
 * It is additive. The smoother is block Jacobi at the current shape, and so captures that a node
 * moves freely along the normal. The coarse solve, on aggregates of about nine nodes with isotropic
 * springs, carries tension along the fabric however it is folded. */
#ifndef SIM_SOLVE_CLOTH_TWO_LEVEL_H
#define SIM_SOLVE_CLOTH_TWO_LEVEL_H

#include "solve/cloth_aggregates.h"
#include "solve/preconditioner.h"

/* One spring of each of eight nodes. An unused lane has no stiffness. */
typedef struct {
    fem_lanes stiffness, natural, slack, limit;
    uint32_t others[FEM_LANES];
} sim_incident_springs;

/* The stiffness that its strain limit adds to a spring [N/m]. */
typedef struct {
    uint32_t nodes[2];
    float stiffness;
} sim_limit_spring;

typedef struct {
    uint32_t node;
    float weight;
} sim_node_weight;

/* The nodes of one task, and what they restrict to the aggregates. */
typedef struct {
    _Alignas(64) size_t first, end;
    size_t aggregate_count;
    uint32_t *indices;
    uint32_t *starts; /* of each aggregate's weights, which come in fours */
    sim_node_weight *weights;
    fem_float4 *sums;
    sim_limit_spring *limits; /* there is room for every spring that starts here */
    size_t limit_count;
} sim_node_range;

typedef struct {
    sim_aggregates aggregates;
    double *springs;  /* the coarse matrix of the springs at rest [N/m] */
    double *masses;   /* and for the masses [kg] */
    double *values;   /* and as it is factored */
    float *bending;   /* each node's stiffness from the hinges [N/m] */
    fem_float4 *rest; /* the nodes' positions at rest [m] */
    sim_incident_springs *incident;
    uint32_t *incident_starts; /* for every eight nodes */
    size_t range_count;
    sim_node_range *ranges;
    fem_float4_mat3 *smoother; /* by node [m/N] */
    uint32_t solves;           /* since the last update */
} sim_cloth_two_level;

FEM_DECLARE_VARIANTS(sim_preconditioner_updater, sim_cloth_two_level_update);

FEM_DECLARE_VARIANTS(sim_preconditioner_solver, sim_cloth_two_level_apply);

#endif
