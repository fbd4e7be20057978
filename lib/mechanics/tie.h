/* The springs that hold a quadratic tet between its nodes: see the ties in body/placement.h. */
#ifndef FEM_MECHANICS_TIE_H
#define FEM_MECHANICS_TIE_H

#include "body/materials.h"

/* Of each of a tie's four points [N/m]. Together they have a hundred times Young's modulus times
 * the width of the tet, so the clamp gives as much as a few thousandths of a tet would. */
static inline double fem_tie_stiffness(const fem_mesh *mesh, const fem_materials *materials,
                                       size_t tet)
{
    const double factor = 100;
    double width = cbrt(6 * fem_tet_volume(mesh->nodes, mesh->tets[tet]));
    return factor * width / FEM_TET_POINTS * fem_element_material(materials, tet)->young;
}

#endif
