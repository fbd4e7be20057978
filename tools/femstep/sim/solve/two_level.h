/* The preconditioner of tets, an additive two-level method: damped block Jacobi, plus an exact
 * solve in the coarse space.
 *
 * The smoother is built for the rest shape, and warped by each cluster's rotation. The coarse
 * matrix is of an earlier shape, with each cell's stiffness turned as it was then. It is warped by
 * each cluster's rotation since. The coarse nodes must not be warped one by one: where their
 * functions are dependent, a sum that is zero, and so has no stiffness, would be zero no longer. */
#ifndef SIM_SOLVE_TWO_LEVEL_H
#define SIM_SOLVE_TWO_LEVEL_H

#include "solve/factor_age.h"
#include "solve/preconditioner.h"
#include "solve/smoother.h"

/* The nodes that one cluster has in one block. */
typedef struct {
    fem_lanes restricted[3]; /* P^T g at the cluster's corners, by axis */
    uint32_t cluster, first, end;
} sim_node_run;

typedef struct {
    size_t run_count;
    sim_node_run *runs;
    sim_smoother smoother;
    fem_float4_mat3 *rotations; /* by cluster */
    bool has_coarse;            /* the smoother does not suffice */
    fem_cholesky matrix;
    sim_factor_age age;
    fem_float4_mat3 *factored_rotations; /* by cluster */
    fem_mat3 *factored_blocks; /* by coarse node: those of pins and contacts, in rest axes */
    fem_float4 *sums;          /* likewise, and one more: P^T g, and then the solution */
    float (*vector)[3];
} sim_two_level;

typedef void sim_warp_function(sim_flex *flex);
FEM_DECLARE_VARIANTS(sim_warp_function, sim_two_level_rotations); /* at z */
FEM_DECLARE_VARIANTS(sim_warp_function,
                     sim_two_level_rotate_stiffness); /* sets the stiffness by those */
FEM_DECLARE_VARIANTS(sim_preconditioner_solver, sim_two_level_solve);
FEM_DECLARE_VARIANTS(sim_block_function, sim_two_level_restrict);
FEM_DECLARE_VARIANTS(sim_block_function, sim_two_level_smooth);
FEM_DECLARE_VARIANTS(sim_block_function, sim_two_level_prolong);

#endif
