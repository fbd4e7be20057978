#include "elements/pressure_cells.h"

#include "mechanics/pressure.h"

/* The nodes of each tet of a star: the middle one's, with one replaced. */
static const int STAR_TETS[5][4] = {
    {0, 1, 2, 3}, {4, 1, 2, 3}, {0, 5, 2, 3}, {0, 1, 6, 3}, {0, 1, 2, 7}};

FEM_INLINE sim_lanes_vec3 edge(const sim_lanes_vec3 arms[7], int to, int from)
{
    return from ? sim_lanes_sub(arms[to - 1], arms[from - 1]) : arms[to - 1];
}

/* Returns the star's change in volume, and sets its gradient at nodes 1 to 7. With the edges r at
 * rest and a = r + d now, this form avoids cancellation:
 *
 *   det a - det r = d0 . (a1 x a2) + d1 . (a2 x r0) + d2 . (r0 x r1) */
FEM_INLINE fem_lanes volume_change(sim_lanes_vec3 gradients[7], const sim_star_batch *batch,
                                   const fem_float4 *displacements, bool rotates)
{
    sim_lanes_vec3 du[7];
    FEM_UNROLL
    for (int i = 0; i < 7; i++) {
        du[i] = sim_term_read(displacements, batch->nodes[i + 1], batch->nodes[0]);
        gradients[i] = (sim_lanes_vec3){0};
    }
    fem_lanes change = {0};
    FEM_UNROLL
    for (int t = 0; t < 5; t++) {
        const int *tet = STAR_TETS[t];
        sim_lanes_vec3 r[3], d[3], a[3];
        FEM_UNROLL
        for (int k = 0; k < 3; k++) {
            r[k] = edge(batch->rest, tet[k + 1], tet[0]);
            d[k] = edge(du, tet[k + 1], tet[0]);
            a[k] = rotates ? sim_lanes_add(r[k], d[k]) : r[k];
        }
        fem_lanes weight = batch->weights[t];
        change = fem_mad(weight,
                         sim_lanes_dot(d[0], sim_lanes_cross(a[1], a[2])) +
                             sim_lanes_dot(d[1], sim_lanes_cross(a[2], r[0])) +
                             sim_lanes_dot(d[2], sim_lanes_cross(r[0], r[1])),
                         change);
        FEM_UNROLL
        for (int k = 0; k < 3; k++) {
            sim_lanes_vec3 face = sim_lanes_cross(a[(k + 1) % 3], a[(k + 2) % 3]);
            gradients[tet[k + 1] - 1] =
                sim_lanes_add_scaled(gradients[tet[k + 1] - 1], weight, face);
            if (tet[0])
                gradients[tet[0] - 1] = sim_lanes_add_scaled(gradients[tet[0] - 1], -weight, face);
        }
    }
    return change;
}

FEM_INLINE float evaluate(fem_lanes *tensions, const sim_star_batch *batches, size_t count,
                          const fem_float4 *displacements, fem_float4 *slots, bool rotates)
{
    fem_lanes measure = {0};
    for (const sim_star_batch *first = batches; first < batches + count; first += first->run) {
        sim_lanes_vec3 gradients[FEM_MAX_CELL_TETS][7];
        fem_lanes change = {0};
        for (size_t s = 0; s < first->run; s++)
            change += volume_change(gradients[s], first + s, displacements, rotates);
        fem_lanes tension = tensions[first->tensions] = first->modulus * change;
        measure += tension * change;
        for (size_t s = 0; s < first->run; s++) {
            FEM_UNROLL
            for (int i = 0; i < 7; i++)
                gradients[s][i] = sim_lanes_scale(gradients[s][i], tension);
            sim_term_scatter(slots, first[s].nodes, gradients[s], 7);
        }
    }
    return fem_lanes_sum(measure);
}

float FEM_VARIANT(sim_cells_evaluate)(sim_flex *flex, const sim_term *term,
                                      const fem_float4 *displacements, fem_float4 *gradients)
{
    size_t count = flex->work.ignores_cells ? 0 : term->count;
    fem_lanes *tensions = flex->work.cell_stresses;
    return flex->model->law->objective
               ? evaluate(tensions, term->batches, count, displacements, gradients, true)
               : evaluate(tensions, term->batches, count, displacements, gradients, false);
}

void FEM_VARIANT(sim_cells_stress)(fem_lanes_mat3 *stress, const sim_flex *flex, size_t batch,
                                   const fem_lanes_mat3 *gradient)
{
    fem_lanes load = {0};
    for (size_t lane = 0; lane < FEM_LANES; lane++) {
        const sim_cell_member *share = &flex->model->cell_members[batch * FEM_LANES + lane];
        if (share->cell > 0)
            load[lane] = share->volume * ((const float *)flex->work.cell_stresses)[share->cell - 1];
    }
    fem_lanes_mat3 f = flex->model->law->objective ? *gradient : (fem_lanes_mat3){0};
    for (int i = 0; i < 3; i++)
        f.at[i][i] += 1;
    fem_lanes_mat3 cofactor = fem_lanes_mat_cofactor(&f);
    for (int e = 0; e < 9; e++)
        stress->at[e / 3][e % 3] += load * cofactor.at[e / 3][e % 3];
}
