/* The forces of a solid whose matter is not plain. */
#ifndef SIM_ELEMENTS_TET_TERMS_H
#define SIM_ELEMENTS_TET_TERMS_H

#include "elements/flex.h"

/* Adds them to a solid that has its tets and its coarse matrices. Springs and tethers take the
 * place of the tets' law.  */
void sim_tet_terms_add(sim_flex_model *model, const sim_flex_source *source);

#endif
