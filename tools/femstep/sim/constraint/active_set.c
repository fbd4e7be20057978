#include "constraint/active_set.h"

#include "base/memory.h"

/* Rigid contacts may be redundant. Each yields by this share of its mobility, for this solve only.
 */
static const double LEAST_COMPLIANCE = 1e-4;

enum { MOST_UNKNOWNS = 6 * SIM_MOST_DIRECT_PIECES };

/* The change of a row's impulse is -gain (residual + the change that the responses make). */
static fem_mat3 gain_of(const sim_row *row)
{
    if (row->normal_mass == 0)
        return fem_mat_diagonal(0);
    double stiffness = 1 / fem_max(row->compliance, LEAST_COMPLIANCE / row->normal_mass);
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

static void add_row(double system[][MOST_UNKNOWNS + 1], size_t size, const sim_row *row,
                    fem_mat3 gain, fem_vec3 residual)
{
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < 6 && row->bodies[side]; i++) {
            const fem_lanes *writes = row->velocity_change[side];
            fem_vec3 weights =
                fem_mat_apply_transposed(gain, fem_vec(writes[0][i], writes[1][i], writes[2][i]));
            double *equation = system[6 * (size_t)(row->bodies[side] - 1) + i];
            equation[size] -= fem_dot(weights, residual);
            for (int other = 0; other < 2; other++)
                for (size_t j = 0; j < 6 && row->bodies[other]; j++)
                    equation[6 * (size_t)(row->bodies[other] - 1) + j] +=
                        fem_dot(weights, fem_from_float4(row->jacobian[other][j]));
        }
}

/* Gaussian elimination with row exchanges. The answer is left in the last column. */
static bool eliminate(double system[][MOST_UNKNOWNS + 1], size_t size)
{
    for (size_t k = 0; k < size; k++) {
        size_t best = k;
        for (size_t i = k; i < size; i++)
            if (fabs(system[i][k]) > fabs(system[best][k]))
                best = i;
        if (!(fabs(system[best][k]) > 1e-9)) /* sliding friction can jam */
            return false;
        for (size_t j = k; j <= size; j++) {
            double kept = system[k][j];
            system[k][j] = system[best][j];
            system[best][j] = kept;
        }
        for (size_t i = k + 1; i < size; i++) {
            double factor = system[i][k] / system[k][k];
            for (size_t j = k + 1; j <= size && factor != 0; j++)
                system[i][j] -= factor * system[k][j];
        }
    }
    for (size_t k = size; k-- > 0;) {
        system[k][size] /= system[k][k];
        for (size_t i = 0; i < k; i++)
            system[i][size] -= system[i][k] * system[k][size];
    }
    return true;
}

void sim_active_set_step(sim_row *rows, size_t row_count, sim_response *responses,
                         size_t piece_count)
{
    double system[MOST_UNKNOWNS][MOST_UNKNOWNS + 1];
    size_t size = 6 * piece_count;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= size; j++)
            system[i][j] = i == j;
    for (size_t r = 0; r < row_count; r++) {
        rows[r].change = sim_row_residual(&rows[r], responses); /* the sweeps do not need it now */
        if (sim_row_status(&rows[r]) != SIM_SEPARATED)
            add_row(system, size, &rows[r], gain_of(&rows[r]), fem_from_float4(rows[r].change));
    }
    if (!eliminate(system, size))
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
        sim_row_push(row, responses, change);
    }
}
