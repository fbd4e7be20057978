/* The energy terms that replace or extend the law of the tets: springs, tethers and pressure
 * cells. */
#ifndef SIM_ELEMENTS_TET_TERMS_H
#define SIM_ELEMENTS_TET_TERMS_H

#include "elements/flex.h"

/* Adds them to a model that has its tets and its coarse matrices. Springs and tethers replace the
 * tets' law. */
void sim_tet_terms_add(sim_flex_model *model, const sim_flex_source *source);

#endif
