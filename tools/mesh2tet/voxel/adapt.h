/* The default mesh, which is made for quadratic tets: coarse, finer at holes and fillets, and with
 * no tet that holds nothing. */
#ifndef MESH2TET_ADAPT_H
#define MESH2TET_ADAPT_H

#include "voxel/cubes.h"

/* An edge of the surface where it is smooth and concave. */
typedef struct {
    fem_vec3 ends[2];
    double cell; /* the largest that resolves the stress there [m] */
    double area; /* of the surface that it stands for [m^2] */
} feature;

typedef struct {
    FEM_LIST(feature) edges; /* by rising cell; free() the items */
    double area, thickness;  /* of the solid; the latter is 2 V / A */
    bool machined;           /* it is mostly of planar facets, so its curves are by design */
} feature_list;

feature_list find_features(const fem_triangles *surface);

/* The cell that is too large for this share of the surface, or infinity. */
double cell_for_share(const feature_list *features, double share);

/* Bisects tets until they are as small as the features in them ask, or there would be more than
 * `budget`. `tet_cubes` is replaced, and stays in rising order. Returns whether any were. */
bool refine_at_features(fem_mesh *mesh, uint32_t **tet_cubes, const feature_list *features,
                        size_t budget, fem_pool *pool);

/* Drops the tets that hold neither material nor a sheet, unless the body would fall apart. */
void drop_empty_tets(fem_mesh *mesh, uint32_t *tet_cubes, tet_material *materials,
                     const fem_triangles *sheets);

#endif
