/* The last step of a repair: how closed shells lie in and across each other. */
#ifndef FEM_IMPORT_REPAIR_NESTING_H
#define FEM_IMPORT_REPAIR_NESTING_H

#include "import/repair/repair.h"

typedef FEM_LIST(fem_triangles)
    fem_closed_surfaces; /* each owns its arrays, and may face either way */

/* Sets all of the solid but its loose triangles. It turns the shells that face the wrong way. */
void fem_nest_surfaces(fem_repaired_surface *solid, fem_closed_surfaces *meshes, fem_text *notes);

#endif
