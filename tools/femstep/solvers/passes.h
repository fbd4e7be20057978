/* The search's passes over one block of nodes. */
#ifndef FEMSTEP_SOLVERS_PASSES_H
#define FEMSTEP_SOLVERS_PASSES_H

#include "elasticity/solid.h"

/* What the passes need to know of the search. */
typedef struct {
    size_t history;    /* rows of `steps` and `changes` that are in use */
    size_t newest;     /* the row that `advance` fills first, or FEM_HISTORY for none */
    bool stepped;      /* z has just moved along the direction, so products with that are wanted */
    bool closing;      /* no step follows the one that `advance` takes */
    float step_length; /* the share of the last direction that was taken */
    /* The next direction is this combination of H g, the steps and the changes. */
    float of_scaled, of_steps[FEM_HISTORY], of_changes[FEM_HISTORY];
} fem_search;

/* `rigid` is NULL unless the piece floats. Its frame then carries all rigid motion, so the pass
 * takes this rigid acceleration or displacement out of its vector, and sums the rigid part of
 * what it makes in the block's screw. */
typedef void fem_pass(fem_solid *solid, fem_block *block, const fem_search *search,
                      const fem_screw *rigid);

FEM_DECLARE_VARIANTS(fem_pass, fem_pass_gather);   /* the gradient, from the slots */
FEM_DECLARE_VARIANTS(fem_pass, fem_pass_restrict); /* its products, and its coarse part */
FEM_DECLARE_VARIANTS(fem_pass, fem_pass_prolong);  /* adds the coarse solution to H g */
FEM_DECLARE_VARIANTS(fem_pass, fem_pass_advance);  /* the next direction, and a full step on it */
FEM_DECLARE_VARIANTS(fem_pass, fem_pass_retreat);  /* z += step_length * direction */

/* Between restrict and prolong come the coarse solve and, beside it, each node's own part of H g.
 */
typedef void fem_smooth_pass(const fem_solid *solid, const fem_block *block);
FEM_DECLARE_VARIANTS(fem_smooth_pass, fem_pass_smooth);
typedef void fem_coarse_pass(fem_solid *solid);
FEM_DECLARE_VARIANTS(fem_coarse_pass, fem_pass_coarse);

#endif
