/* The model "influence", which tethers each node to its rest position.
 *
 * Along each axis a tet's compliance is C = (1 - r) I + r 1 1^T over its four nodes, and its
 * stiffness is s C^-1 = own I - shared 1 1^T. With s = E V / (4 L^2), where L is the body's longest
 * side, a finer mesh jiggles at the same rate. */
#ifndef FEM_MECHANICS_INFLUENCE_H
#define FEM_MECHANICS_INFLUENCE_H

#include "body/materials.h"

typedef struct {
    double diagonal, coupling; /* [N/m] */
} fem_influence;

/* L [m] */
static inline double fem_influence_length(const fem_mesh *mesh)
{
    return fem_aabb_longest_side(fem_aabb_of(mesh->nodes, mesh->node_count));
}

static inline fem_influence fem_influence_of(const fem_mesh *mesh, const fem_materials *materials,
                                             size_t tet, double length)
{
    double scale = fem_element_material(materials, tet)->young * fem_mesh_fill(mesh, tet) *
                   fem_tet_volume(mesh->nodes, mesh->tets[tet]) / (4 * length * length);
    double diagonal = scale / (1 - materials->ratio);
    return (fem_influence){diagonal, diagonal * materials->ratio / (1 + 3 * materials->ratio)};
}

#endif
