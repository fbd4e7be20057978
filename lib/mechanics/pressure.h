/* Against volumetric locking: pressure averaged over cells of about five tets.
 *
 * A mesh has more tets than unknowns, so it can hardly move if each must keep its volume. In a
 * cell, a tet's own law keeps only a small part of Lame's lambda, and the rest, kappa, acts on the
 * volume of the whole cell (mean dilatation: Nagtegaal, Parks and Rice, 1974):
 *
 *   energy = kappa V j^2 / 2,   j: the mean of det F - 1, or of tr H in linear elasticity
 *
 * A quadratic tet is a cell by itself. It locks far less, and keeps more of lambda, which it needs
 * for the pressure that varies across it in bending. */
#ifndef FEM_MECHANICS_PRESSURE_H
#define FEM_MECHANICS_PRESSURE_H

#include "base/sets.h"
#include "body/materials.h"

enum { FEM_MAX_CELL_TETS = 32, FEM_QUADRATIC_LAMBDA = 12 /* times mu */ };

/* Kappa [Pa], of a tet that is in a cell; else 0. */
static inline double fem_pressure_modulus(const fem_materials *materials, size_t tet)
{
    if (!materials->pressure_cells || materials->pressure_cells[tet] == FEM_NONE)
        return 0;
    const fem_material *material = fem_element_material(materials, tet);
    double kept = (materials->order == 2 ? FEM_QUADRATIC_LAMBDA : 1) * fem_material_mu(material);
    return fem_max(fem_material_lambda(material) - kept, 0);
}

/* The lambda that is left for the tet's own law [Pa]. */
static inline double fem_element_lambda(const fem_materials *materials, size_t tet)
{
    return fem_material_lambda(fem_element_material(materials, tet)) -
           fem_pressure_modulus(materials, tet);
}

/* Groups the listed tets, or all if that is NULL, into cells as the mesh is connected now: a crack
 * divides a cell. Quadratic tets make none. Members are indices in the list, and cells come in its
 * order. */
fem_groups fem_pressure_groups(size_t *cell_count, const fem_mesh *mesh,
                               const fem_materials *materials, const uint32_t *tets, size_t count);

#endif
