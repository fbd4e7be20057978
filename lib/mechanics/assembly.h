/* The stiffness and mass matrices of linear and quadratic tetrahedra. */
#ifndef FEM_MECHANICS_ASSEMBLY_H
#define FEM_MECHANICS_ASSEMBLY_H

#include "base/sets.h"
#include "body/materials.h"
#include "body/stiffness.h"

/* Every law has the stiffness of mechanics/tet_stiffness.h at rest; springs, tethers and shared
 * pressure have their own. The memory is the pool's. */
fem_stiffness fem_assemble(const fem_materials *materials, const fem_mesh *mesh, fem_pool *pool);

/* The other nodes that each has a block with; fem_groups_free() it. */
fem_groups fem_stiffness_graph(const fem_stiffness *stiffness);

#endif
