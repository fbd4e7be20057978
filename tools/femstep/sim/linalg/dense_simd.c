#include "linalg/dense.h"

/* A pivot below this share of its diagonal is rounding. */
static const float MIN_PIVOT = 1e-6F;

/* By Cholesky's method, with the diagonal kept inverted. */
fem_lane_mask FEM_VARIANT(sim_lanes_solve)(fem_lanes *restrict triangle, fem_lanes *restrict vector,
                                           size_t size)
{
    fem_lane_mask failed = {0};
    for (size_t i = 0; i < size; i++) {
        fem_lanes *row = triangle + sim_triangle_at(i, 0), pivot = row[i];
        for (size_t j = 0; j < i; j++) {
            const fem_lanes *above = triangle + sim_triangle_at(j, 0);
            fem_lanes sum = row[j];
            for (size_t k = 0; k < j; k++)
                sum = fem_mad(-row[k], above[k], sum);
            row[j] = sum * above[j];
            pivot = fem_mad(-row[j], row[j], pivot);
            vector[i] = fem_mad(-row[j], vector[j], vector[i]);
        }
        failed |= ~(FEM_COMPARE(pivot, >, MIN_PIVOT * row[i]) & FEM_COMPARE(pivot, >, 0));
        row[i] = 1 / fem_lanes_sqrt(fem_lanes_select(failed, fem_lanes_all(1), pivot));
        vector[i] *= row[i];
    }
    for (size_t i = size; i-- > 0;) {
        const fem_lanes *row = triangle + sim_triangle_at(i, 0);
        vector[i] = fem_lanes_select(failed, fem_lanes_all(0), vector[i] * row[i]);
        for (size_t j = 0; j < i; j++)
            vector[j] = fem_mad(-row[j], vector[i], vector[j]);
    }
    return failed;
}
