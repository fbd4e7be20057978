/* The stiffness and mass matrices of linear and quadratic tetrahedra. */
#ifndef FEMASSEMBLE_ASSEMBLE_H
#define FEMASSEMBLE_ASSEMBLE_H

#include "body/materials.h"
#include "body/stiffness.h"

/* Every law has the stiffness of mechanics/tet_stiffness.h at rest; springs, tethers and shared
 * pressure have their own. The memory is the pool's. */
fem_stiffness assemble(const fem_materials *materials, const fem_mesh *mesh, fem_pool *pool);

#endif
