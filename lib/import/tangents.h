/* Tangents for a model that lacks them. */
#ifndef FEM_IMPORT_TANGENTS_H
#define FEM_IMPORT_TANGENTS_H

#include "import/model.h"

/* A renderer makes tangents only for a material with a normal map. This makes them for the others
 * whose extensions need them, such as a clear coat with a normal map of its own. */
void fem_model_make_tangents(fem_model *model);

#endif
