#include "deformers/deformer.h"

#include "lattice/basis.h"

double deformer_weight(const deformer *d, fem_vec3 point, fem_vec3 *gradient)
{
    *gradient = fem_vec(0, 0, 0);
    if (d->region.kind == FEM_REGION_ALL)
        return 1;
    fem_vec3 reach = fem_vec(d->falloff, d->falloff, d->falloff);
    if (!fem_aabb_overlap(d->region.box, (fem_aabb){fem_sub(point, reach), fem_add(point, reach)}))
        return 0;
    fem_vec3 away = fem_sub(point, fem_region_nearest(&d->region, point));
    double distance = fem_length(away), slope = 0;
    if (distance == 0 || distance >= d->falloff)
        return distance == 0;
    double weight = smootherstep(1 - distance / d->falloff, &slope);
    *gradient = fem_scale(away, -slope / (distance * d->falloff));
    return weight;
}

fem_mat3 deformer_differences(const deformer_kind *kind, const void *self, fem_vec3 point,
                              double amount, double step)
{
    fem_mat3 columns;
    for (int axis = 0; axis < 3; axis++) {
        fem_vec3 before = point, after = point;
        before.at[axis] -= step;
        after.at[axis] += step;
        fem_vec3 change = fem_sub(fem_sub(kind->move(self, after, amount, NULL), after),
                                  fem_sub(kind->move(self, before, amount, NULL), before));
        columns.row[axis] = fem_scale(change, 1 / (2 * step));
        columns.row[axis].at[axis] += 1;
    }
    return fem_mat_transpose(columns);
}
