/* Which tets share their pressure: see material/pressure.h. */
#ifndef FEMASSEMBLE_CELLS_H
#define FEMASSEMBLE_CELLS_H

#include "body/matter.h"

/* Sets `pressure_cells`, in memory from the pool, unless no material is near enough to
 * incompressible to gain by it. A cell is a tet and its neighbours, of one material. The largest
 * tets choose first, so that the cells of a mesh of five-tet cubes are its cubes. */
void share_pressure(fem_matter *matter, const fem_mesh *mesh, fem_pool *pool);

#endif
