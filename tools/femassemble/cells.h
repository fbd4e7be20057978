/* Which tets share their pressure: see mechanics/pressure.h. */
#ifndef FEMASSEMBLE_CELLS_H
#define FEMASSEMBLE_CELLS_H

#include "body/materials.h"

/* Sets `pressure_cells`, in memory from the pool, unless no material is near enough to
 * incompressible to gain by it. A cell is a tet and its neighbours, of one material. The largest
 * tets choose first, so that the cells of a mesh of five-tet cubes are its cubes. */
void share_pressure(fem_materials *materials, const fem_mesh *mesh, fem_pool *pool);

#endif
