/* The passes of L-BFGS over one block of rows. */
#ifndef SIM_SOLVE_PASSES_H
#define SIM_SOLVE_PASSES_H

#include "elements/flex.h"

/* The scalars of one iteration. */
typedef struct {
    size_t history;    /* rows of `steps` and `changes` that are in use */
    size_t newest;     /* the row that `advance` fills first, or SIM_HISTORY for none */
    bool stepped;      /* z has just moved along the direction, so products with that are wanted */
    bool closing;      /* no step follows the one that `advance` takes */
    float step_length; /* the share of the last direction that was taken */
    /* The next direction is this combination of H g, the steps and the changes. */
    float of_scaled, of_steps[SIM_HISTORY], of_changes[SIM_HISTORY];
} sim_lbfgs_step;

/* `rigid` is NULL unless the piece is dynamic. Its frame then carries all rigid motion, so the pass
 * removes this rigid acceleration or displacement from its vector, and leaves the rigid part of its
 * result in the block's `sum`. */
typedef void sim_pass(sim_flex *flex, sim_block *block, const sim_lbfgs_step *iteration,
                      const sim_spatial *rigid);

FEM_DECLARE_VARIANTS(sim_pass, sim_pass_gather);    /* the gradient, from the slots */
FEM_DECLARE_VARIANTS(sim_pass, sim_pass_restrict);  /* its products, and its coarse part */
FEM_DECLARE_VARIANTS(sim_pass, sim_pass_prolong);   /* adds the coarse solution to H g */
FEM_DECLARE_VARIANTS(sim_pass, sim_pass_advance);   /* the next direction, and a full step on it */
FEM_DECLARE_VARIANTS(sim_pass, sim_pass_backtrack); /* z += step_length * direction */

#endif
