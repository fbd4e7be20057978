#include "base/rotation.h"
#include "elements/tet_points.h"
#include "solve/tet_matrix.h"
#include "solve/warp.h"

#include <string.h>

void FEM_VARIANT(sim_corner_rotations)(fem_float4_mat3 *rotations, const sim_corner_space *corners,
                                       const sim_flex_model *model, const fem_float4 *z)
{
    memset(rotations, 0, model->corner_count * sizeof *rotations);
    for (size_t t = 0; t < model->tet_count && model->law->objective; t++) {
        uint32_t nodes[FEM_TET_NODES];
        fem_float4_mat3 h = {0};
        for (int n = 1, count = sim_tet_nodes(nodes, model, t); n < count; n++) {
            fem_float4 moved = z[nodes[n]] - z[nodes[0]];
            FEM_UNROLL
            for (int j = 0; j < 3; j++)
                h.column[j] = fem_float4_add_scaled(h.column[j], corners->slopes[t][n][j], moved);
        }
        FEM_UNROLL
        for (int i = 0; i < 12; i++)
            rotations[corners->parents[nodes[i / 3]][0]].column[i % 3] += h.column[i % 3];
    }
    for (size_t c = 0; c < model->corner_count; c++)
        for (int j = 0; j < 3; j++)
            rotations[c].column[j] *= corners->weights[c];
    sim_polar_rotations(rotations, model->corner_count);
}

/* The tensile part of the stress, over mu, for the mean of the points' corotated strains. Below the
 * rounding of a float there is none. */
static fem_mat3 tension_of(const fem_lanes_mat3 *h, const fem_lanes_mat3 *turns,
                           const fem_tet_terms *terms)
{
    const double rounding = 1e-6;
    fem_lanes_mat3 product = fem_lanes_mat_mul(turns, false, h, true); /* V = F R^T */
    fem_mat3 sum = {0}, axes, tension = {0};
    for (int e = 0; e < 9; e++)
        for (int q = 0; q < terms->point_count; q++) {
            int i = e / 3, j = e % 3;
            sum.row[i].at[j] += (h->at[i][j][q] + turns->at[i][j][q] + product.at[i][j][q]) /
                                (float)terms->point_count;
        }
    fem_mat3 stress = fem_mat_add_scaled(fem_mat_add_scaled(sum, 1, fem_mat_transpose(sum)),
                                         terms->lambda * fem_mat_trace(sum), fem_mat_identity());
    double least = rounding * sqrt(fem_mat_dot(fem_lanes_mat_get(h, 0), fem_lanes_mat_get(h, 0)));
    if (!(fem_mat_dot(stress, stress) > least * least))
        return tension;
    fem_vec3 values = fem_mat_eigen(stress, &axes);
    for (int i = 0; i < 3 && values.at[i] > least; i++)
        tension = fem_mat_add_scaled(tension, values.at[i] - least,
                                     fem_mat_outer(axes.row[i], axes.row[i]));
    return tension;
}

/* Returns the tension. */
static fem_mat3 turn_points(fem_tet_point *points, fem_tet_terms *terms, const uint32_t *nodes,
                            const fem_float4 *z)
{
    fem_lanes_mat3 h = {0};
    for (int q = 0; q < terms->point_count; q++) {
        fem_float4_mat3 own = {0};
        for (int n = 1; n < terms->node_count; n++)
            for (int j = 0; j < 3; j++)
                own.column[j] = fem_float4_add_scaled(
                    own.column[j], (float)points[q].gradients[n].at[j], z[nodes[n]] - z[nodes[0]]);
        for (int e = 0; e < 9; e++)
            h.at[e / 3][e % 3][q] = own.column[e % 3][e / 3];
    }
    fem_lanes_mat3 turns = fem_lanes_polar_rotation(&h);
    for (int q = 0; q < terms->point_count; q++) {
        fem_mat3 turn = fem_lanes_mat_get(&turns, (size_t)q);
        terms->fibres[q] = fem_add(terms->fibres[q], fem_mat_apply(turn, terms->fibres[q]));
        for (int n = 0; n < terms->node_count; n++)
            points[q].gradients[n] =
                fem_add(points[q].gradients[n], fem_mat_apply(turn, points[q].gradients[n]));
    }
    return tension_of(&h, &turns, terms);
}

/* The geometric stiffness, which is all that holds a thin part that hangs. */
static void add_tension(fem_tet_matrix *matrix, const fem_tet_terms *terms, fem_mat3 tension)
{
    for (const fem_tet_point *point = terms->points; point < terms->points + terms->point_count;
         point++)
        for (int a = 0; a < terms->node_count; a++) {
            fem_vec3 pull = fem_scale(fem_mat_apply(tension, point->gradients[a]), point->volume);
            for (int b = 0; b <= a; b++) {
                double added = fem_dot(pull, point->gradients[b]);
                for (int i = 0; i < 3; i++)
                    matrix->at[3 * a + i][3 * b + i] += added;
            }
        }
}

void FEM_VARIANT(sim_tet_matrix_assemble)(const fem_cholesky *matrix, const sim_flex_model *model,
                                          const sim_corner_space *corners, const fem_float4 *z)
{
    for (size_t t = 0; t < model->tet_count; t++) {
        uint32_t nodes[FEM_TET_NODES];
        fem_tet_point points[FEM_TET_POINTS];
        fem_tet_terms terms = sim_tet_terms(points, model, t);
        sim_tet_nodes(nodes, model, t);
        fem_mat3 tension = {0};
        if (z && model->law->objective)
            tension = turn_points(points, &terms, nodes, z);
        if (corners) {
            terms.node_count = 4;
            for (int q = 0; q < terms.point_count; q++)
                fem_tet_point_set_gradients(&points[q], false);
            for (int c = 0; c < 4; c++)
                nodes[c] = corners->parents[nodes[c]][0];
        }
        fem_tet_matrix own;
        FEM_VARIANT(fem_tet_stiffness)(&own, &terms);
        if (!model->plastic && fem_mat_trace(tension) > 0)
            add_tension(&own, &terms, tension);
        for (size_t a = 0; a < (size_t)terms.node_count; a++)
            for (size_t b = 0; b <= a; b++)
                fem_cholesky_add(matrix, nodes[a], nodes[b], &own.at[3 * a][3 * b],
                                 FEM_COUNT(own.at[0]), 0, 3);
    }
}
