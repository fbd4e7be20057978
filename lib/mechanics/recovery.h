/* Stress recovery: from the quadrature points of tets to the extremes of their material, which lie
 * on the surface where that cuts them. */
#ifndef FEM_MECHANICS_RECOVERY_H
#define FEM_MECHANICS_RECOVERY_H

#include "base/sets.h"
#include "body/materials.h"
#include "body/quadratic.h"

/* A symmetric tensor: xx, yy, zz, xy, yz, xz. */
typedef struct {
    double at[6];
} fem_tensor;

fem_tensor fem_tensor_from(fem_mat3 matrix); /* its symmetric part */
fem_mat3 fem_tensor_matrix(fem_tensor tensor);

/* The material of a tet that is nearest to a corner: the corner itself, unless the tet is cut. */
fem_barycentric fem_tet_extreme(const fem_mesh *mesh, size_t tet, int corner);

/* A field that is known at the quadrature points. It borrows the mesh and the materials. */
typedef struct {
    const fem_mesh *mesh; /* NULL for none */
    const fem_materials *materials;
    fem_tensor *values;
    struct fem_tet_field *fields;
    fem_groups around; /* the tets' corners at each node */
} fem_recovery;

/* Takes over `values`. */
fem_recovery fem_recovery_new(fem_tensor *values, const fem_mesh *mesh,
                              const fem_materials *materials);
void fem_recovery_free(fem_recovery *recovery);

/* At a rest point in or near a tet. Each corner has a mean of the fields of the tets of that
 * material round it, in which a tet counts by its volume, and less the further it has to be
 * extrapolated. These are blended by the point's coordinates, so the result is continuous. */
fem_tensor fem_recover_at(const fem_recovery *recovery, size_t tet, fem_vec3 point);

/* That of the tet's own field, which is in better balance with the loads, but not continuous. */
fem_tensor fem_recover_own(const fem_recovery *recovery, size_t tet, fem_vec3 point);

/* Two values at each extreme, 4 * tet + corner: that of the tet's `own` field, and the above. */
void fem_recover_extremes(fem_tensor *own, fem_tensor *smooth, const fem_recovery *recovery);

#endif
