/* The preconditioner of tets, an additive two-level method: damped block Jacobi, plus an exact
 * solve in the coarse space.
 *
 * Both are built for the rest shape and warped: on each cluster, with its rotation R, H g = R
 * H_rest R^T g. */
#ifndef SIM_SOLVE_TWO_LEVEL_H
#define SIM_SOLVE_TWO_LEVEL_H

#include "solve/preconditioner.h"

/* The nodes that one cluster has in one block. */
typedef struct {
    fem_lanes restricted[3]; /* P^T g at the cluster's corners, by axis */
    uint32_t cluster, first, end;
} sim_node_run;

typedef struct {
    size_t run_count;
    sim_node_run *runs;
    fem_float4_mat3 *rotations; /* by cluster */
    fem_float4_mat3 *smoother;  /* by node, in rest axes [m/N] */
    double smoother_inertia;    /* the c that it was made for */
    fem_indices in_contact;     /* nodes whose smoother has a contact block */
    sim_skyline skyline;
    fem_mat3 *factored_blocks; /* the blocks in its factor, by coarse node */
    float *vector;             /* of the coarse space */
} sim_two_level;

typedef void sim_warp_function(sim_flex *flex);
FEM_DECLARE_VARIANTS(sim_warp_function, sim_two_level_warp);
FEM_DECLARE_VARIANTS(sim_preconditioner_solver, sim_two_level_solve);
FEM_DECLARE_VARIANTS(sim_block_function, sim_two_level_restrict);
FEM_DECLARE_VARIANTS(sim_block_function, sim_two_level_smooth);
FEM_DECLARE_VARIANTS(sim_block_function, sim_two_level_prolong);

#endif
