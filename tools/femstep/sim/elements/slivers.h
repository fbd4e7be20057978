/* A node of tets that hold only a sliver of material has next to no mass or stiffness. A step of
 * the solver that is scaled to those throws it through its tets, and the line search then holds
 * all the other nodes back. So the preconditioners take it as at least a share of a usual node, as
 * in Levenberg's method. That changes no force. At small strain nothing is thrown, and it would
 * only slow the solve. */
#ifndef SIM_ELEMENTS_SLIVERS_H
#define SIM_ELEMENTS_SLIVERS_H

#include "elements/flex.h"

enum { SIM_MASS_FLOOR, SIM_STIFFNESS_FLOOR };

/* Sets `floors`, if the model has tets that are partly filled. */
void sim_slivers_find(sim_flex_model *model, const sim_flex_source *source);

static inline float sim_node_floor(const sim_flex *flex, size_t node, int kind)
{
    return flex->model->floors && flex->work.distorted ? flex->model->floors[node][kind] : 0;
}

#endif
