/* The arithmetic of L-BFGS on scalars alone.
 *
 * With s the steps, y the changes of the gradient and H the preconditioner, the two-loop recursion
 * needs only the products s_i . y_j and y_i . H y_j. The direction then comes out as a combination
 * of H g, the s_i and the H y_i, which one pass over the nodes can form. */
#ifndef SIM_SOLVE_LBFGS_HISTORY_H
#define SIM_SOLVE_LBFGS_HISTORY_H

#include "solve/passes.h"

/* Starts as {0}, and is reset to that. */
typedef struct {
    size_t count, oldest; /* pairs, in a ring */
    double sy[SIM_HISTORY][SIM_HISTORY], yhy[SIM_HISTORY][SIM_HISTORY];
    sim_dots last; /* at the start of the step being tried */
    double slope;  /* of the energy along that step, at its start: negative */
} sim_lbfgs_history;

/* Sets the coefficients in `step` from the products at the current point. If `stepped`, that point
 * was reached by step->step_length of the last direction, and the pair is stored. */
void sim_lbfgs_direction(sim_lbfgs_history *history, sim_lbfgs_step *step, sim_dots dots,
                         bool stepped);

#endif
