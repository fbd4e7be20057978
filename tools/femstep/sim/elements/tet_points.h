/* A flex's tets as quadrature points, read back from the batches of the force kernel. */
#ifndef SIM_ELEMENTS_TET_POINTS_H
#define SIM_ELEMENTS_TET_POINTS_H

#include "elements/quadratic.h"
#include "mechanics/tet_stiffness.h"

/* Each point's `volume` is that times mu, so the moduli are over mu. The slopes add up to 0 in
 * double precision, as a matrix needs if it is not to resist translation. */
static inline fem_tet_terms sim_tet_terms(fem_tet_point points[FEM_TET_POINTS],
                                          const sim_flex_model *model, size_t tet)
{
    size_t lane = tet % FEM_LANES, count = sim_points_per_tet(model);
    const sim_batch *batches = model->batches + tet / FEM_LANES * count;
    const sim_quadratic_batch *quadratic =
        model->edges ? &model->quadratics[tet / FEM_LANES] : NULL;
    fem_tet_terms terms = {quadratic ? FEM_TET_NODES : 4, (int)count, points, 1,
                           .lambda = batches->moduli.lambda[lane] / batches->moduli.mu[lane]};
    for (size_t q = 0; q < count; q++) {
        fem_tet_point *point = &points[q];
        fem_mat3 slopes = fem_lanes_mat_get(&batches[q].gradients, lane);
        point->volume = batches[q].moduli.mu[lane];
        point->slopes[0] = fem_vec(0, 0, 0);
        point->at.at[0] = 1;
        for (int i = 1; i < 4; i++) {
            point->slopes[i] = slopes.row[i - 1];
            point->slopes[0] = fem_sub(point->slopes[0], point->slopes[i]);
            point->at.at[i] = quadratic ? quadratic->places[q][i][lane] / 2 : 0.25;
            point->at.at[0] -= point->at.at[i];
        }
        fem_tet_point_set_gradients(point, quadratic != NULL);
        if (model->fibres) {
            const fem_lanes_fibre *fibre = &model->fibres[batches + q - model->batches];
            terms.fibre_modulus = fibre->modulus[lane] / point->volume;
            for (int i = 0; i < 3; i++)
                terms.fibres[q].at[i] = fibre->direction[i][lane];
        }
        if (quadratic)
            terms.kappa += (double)quadratic->modulus[lane] * quadratic->volumes[q][lane] *
                           quadratic->volumes[q][lane] / point->volume;
    }
    return terms;
}

#endif
