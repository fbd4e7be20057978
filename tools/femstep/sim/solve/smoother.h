/* Block Jacobi, the fine level of the preconditioners of tets. */
#ifndef SIM_SOLVE_SMOOTHER_H
#define SIM_SOLVE_SMOOTHER_H

#include "constraint/island.h"

/* It inverts these multiples of a node's stiffness and inertia. A coarse solve adds to it, and with
 * the right ones the sum overshoots no kind of motion by much. */
typedef struct {
    float stiffness, inertia;
} sim_smoother_weights;

typedef struct {
    fem_float4_mat3 *blocks;      /* by node, in rest axes [m/N] */
    sim_smoother_weights weights; /* that those were made for, with c in the second */
    bool distorted;
    fem_indices in_contact; /* the nodes whose block has a contact's */
} sim_smoother;

sim_smoother sim_smoother_new(sim_flex *flex);

/* Whether inertia so outweighs stiffness that a coarse level would save less than it costs. That
 * underrates smooth errors, so it is only for a free body that contacts have distorted. */
bool sim_smoother_suffices(const sim_flex *flex, double inertia);

/* `weights` apply unless it suffices. Node n is turned from its rest axes by rotations[n], or
 * rotations[owners[n]]. */
void sim_smoother_update(sim_smoother *smoother, const sim_flex *flex, double inertia,
                         sim_smoother_weights weights, const sim_hessian_blocks *hessian,
                         const fem_float4_mat3 *rotations, const uint32_t *owners,
                         const fem_threads *threads);

#endif
