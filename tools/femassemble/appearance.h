/* The render material that a body takes from its preset. */
#ifndef FEMASSEMBLE_APPEARANCE_H
#define FEMASSEMBLE_APPEARANCE_H

#include "material_spec.h"

/* Gives the looks of the presets, each within its region, to whatever the model left unstated. */
fem_status appearance_apply(fem_body *body, const material_spec *list, fem_error *err);

#endif
