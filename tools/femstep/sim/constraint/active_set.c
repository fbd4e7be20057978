#include "constraint/active_set.h"

/* Rigid contacts may be redundant, so in this solve each has a compliance of at least this share of
 * its inverse effective mass. */
static const double MIN_COMPLIANCE = 1e-4;

/* The change of a row's impulse is -gain (residual + the change that the responses make). */
static fem_mat3 gain_of(const sim_row *row)
{
    if (row->normal_mass == 0)
        return fem_mat_diagonal(0);
    double stiffness = 1 / fem_max(row->compliance, MIN_COMPLIANCE / row->normal_mass);
    fem_vec3 impulse = fem_from_float4(row->impulse);
    switch (sim_row_status(row)) {
    case SIM_STICKING:
        return fem_mat_diagonal(stiffness);
    case SIM_SLIDING: /* the whole impulse keeps its direction */
        return fem_mat_outer(fem_scale(impulse, stiffness / impulse.x), fem_vec(1, 0, 0));
    default:
        return fem_mat_diagonal(0);
    }
}

static void add_row(double system[][SIM_MAX_DENSE_SIZE + 1], size_t size, const sim_row *row,
                    fem_mat3 gain, fem_vec3 residual)
{
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < 6 && row->bodies[side]; i++) {
            const fem_lanes *change = row->velocity_change[side];
            fem_vec3 weights =
                fem_mat_apply_transposed(gain, fem_vec(change[0][i], change[1][i], change[2][i]));
            double *equation = system[6 * (size_t)(row->bodies[side] - 1) + i];
            equation[size] -= fem_dot(weights, residual);
            for (int other = 0; other < 2; other++)
                for (size_t j = 0; j < 6 && row->bodies[other]; j++)
                    equation[6 * (size_t)(row->bodies[other] - 1) + j] +=
                        fem_dot(weights, fem_from_float4(row->jacobian[other][j]));
        }
}

void sim_active_set_step(sim_row *rows, size_t row_count, sim_response *responses,
                         size_t piece_count)
{
    double system[SIM_MAX_DENSE_SIZE][SIM_MAX_DENSE_SIZE + 1];
    size_t size = 6 * piece_count;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= size; j++)
            system[i][j] = i == j;
    for (size_t r = 0; r < row_count; r++) {
        rows[r].change = sim_row_residual(&rows[r], responses); /* the sweeps do not need it now */
        if (sim_row_status(&rows[r]) != SIM_SEPARATED)
            add_row(system, size, &rows[r], gain_of(&rows[r]), fem_from_float4(rows[r].change));
    }
    if (!sim_dense_solve(system, size, 1e-9)) /* sliding friction can jam */
        return;
    for (size_t r = 0; r < row_count; r++) {
        sim_row *row = &rows[r];
        if (sim_row_status(row) == SIM_SEPARATED)
            continue;
        fem_vec3 residual = fem_from_float4(row->change);
        for (int side = 0; side < 2; side++)
            for (size_t j = 0; j < 6 && row->bodies[side]; j++)
                residual =
                    fem_add_scaled(residual, system[6 * (size_t)(row->bodies[side] - 1) + j][size],
                                   fem_from_float4(row->jacobian[side][j]));
        fem_float4 change = -fem_float4_from(fem_mat_apply(gain_of(row), residual));
        row->impulse += change;
        sim_row_apply(row, responses, change);
    }
}
