/* The last step of a repair: how closed shells lie in and across each other. */
#ifndef FEM_SOLID_SHELLS_H
#define FEM_SOLID_SHELLS_H

#include "solid/solid.h"

typedef FEM_LIST(fem_triangles) fem_shells; /* each owns its arrays, and may face either way */

/* Sets all of the solid but its loose triangles. It turns the shells that face the wrong way. */
void fem_shells_arrange(fem_solid *solid, fem_shells *meshes, fem_text *notes);

#endif
