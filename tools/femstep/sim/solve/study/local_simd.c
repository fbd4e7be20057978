/* One update of each tet of a batch. */
#include "solve/study/local.h"

#include <string.h>

enum { SIZE = 12, ENTRIES = SIZE * (SIZE + 1) / 2, MAX_SHIFTS = 8, MAX_HALVINGS = 10 };

/* The strain of a finite difference of the stress, which balances truncation against rounding. */
static const float PROBE = 3e-4F, STEEPEST = 100;

/* A Hessian that is not definite gets this share of the stiffness at rest, and then more. */
static const float FIRST_SHIFT = 0.125F, SHIFT_GROWTH = 3;

/* Of a sum of energies, relative to the products that made them. */
static const float ROUNDING = 5e-7F;

typedef struct {
    fem_lanes hessian[ENTRIES], gradient[SIZE];
    fem_lanes own_gradient[SIZE], diagonal[4][3][3]; /* of the nodes' own terms */
    fem_lanes energy, noise;                         /* of the tets */
} model;

/* Lists the nodes of a subset, and returns how many there are. */
FEM_INLINE size_t roles_of(size_t subset, size_t roles[4])
{
    size_t count = 0;
    for (size_t role = 0; role < 4; role++)
        if (subset >> role & 1)
            roles[count++] = role;
    return count;
}

static void add_nodes(model *sums, const sim_local *local, const sim_update_batch *batch)
{
    for (size_t role = 0; role < 4; role++) {
        fem_float4 gradients[FEM_LANES], columns[3][FEM_LANES];
        for (size_t lane = 0; lane < FEM_LANES; lane++) {
            size_t n = batch->nodes[role][lane];
            gradients[lane] = local->linear[n] +
                              fem_float4_apply(&local->diagonal[n], local->z[n] - local->start[n]);
            for (int j = 0; j < 3; j++)
                columns[j][lane] = local->diagonal[n].column[j];
        }
        sim_lanes_vec3 gradient = sim_lanes_from_float4(gradients);
        for (size_t j = 0; j < 3; j++) {
            sim_lanes_vec3 column = sim_lanes_from_float4(columns[j]);
            memcpy(sums->diagonal[role][j], column.at, sizeof column.at);
            sums->gradient[3 * role + j] = sums->own_gradient[3 * role + j] = gradient.at[j];
            for (size_t i = j; i < 3; i++)
                sums->hessian[sim_triangle_at(3 * role + i, 3 * role + j)] = column.at[i];
        }
    }
}

/* The three columns of corner a, from its own rows on. */
FEM_INLINE void add_columns(model *sums, const fem_law *law, const sim_selected_tets *tets,
                            const fem_lanes_mat3 *stress, const size_t *roles, size_t a,
                            size_t count)
{
    const fem_lanes *along = tets->gradients[a].at;
    fem_lanes per_move = fem_lanes_sqrt(sim_lanes_inner(along, along) + 1e-30F) / PROBE;
    fem_lanes move = 1 / per_move;
    for (size_t j = 0; j < 3; j++) {
        fem_lanes_mat3 strain = tets->strain, probed;
        FEM_UNROLL
        for (int k = 0; k < 3; k++)
            strain.at[j][k] = fem_mad(move, along[k], strain.at[j][k]);
        fem_law_evaluate(law, &probed, NULL, &strain, &tets->moduli);
        FEM_UNROLL
        for (int e = 0; e < 9; e++)
            probed.at[e / 3][e % 3] -= stress->at[e / 3][e % 3];
        sim_ignore_jump(&probed, tets, PROBE, STEEPEST);
        for (size_t b = a; b < count; b++)
            for (size_t i = b == a ? j : 0; i < 3; i++) {
                fem_lanes *entry =
                    &sums->hessian[sim_triangle_at(3 * roles[b] + i, 3 * roles[a] + j)];
                *entry =
                    fem_mad(per_move, sim_lanes_inner(probed.at[i], tets->gradients[b].at), *entry);
            }
    }
}

static void add_tets(model *sums, const sim_local *local, const sim_selection *selection,
                     size_t subset)
{
    const fem_law *law = local->solver_body->flex->work.law;
    size_t roles[4], count = roles_of(subset, roles);
    sim_selected_tets tets;
    fem_lanes_mat3 stress;
    fem_lanes energy;
    FEM_VARIANT(sim_selection_gather)(&tets, selection, local->tets, local->z);
    fem_law_evaluate(law, &stress, &energy, &tets.strain, &tets.moduli);
    fem_lanes square = fem_lanes_mat_dot(&tets.strain, &tets.strain);
    sums->energy += energy;
    sums->noise += energy + tets.moduli.mu * square +
                   fem_lanes_sqrt(square * fem_lanes_mat_dot(&stress, &stress));
    for (size_t a = 0; a < count; a++) {
        for (size_t i = 0; i < 3; i++)
            sums->gradient[3 * roles[a] + i] += sim_lanes_inner(stress.at[i], tets.gradients[a].at);
        add_columns(sums, law, &tets, &stress, roles, a, count);
    }
}

static fem_lanes rest_stiffness(const sim_local *local, const sim_update_batch *batch,
                                size_t unknown)
{
    const fem_float4_mat3 *diagonal = local->solver_body->flex->model->diagonal;
    fem_lanes stiffness;
    for (size_t lane = 0; lane < FEM_LANES; lane++)
        stiffness[lane] =
            diagonal[batch->nodes[unknown / 3][lane]].column[unknown % 3][unknown % 3];
    return stiffness;
}

static void find_step(fem_lanes step[SIZE], const model *sums, const sim_local *local,
                      const sim_update_batch *batch)
{
    fem_lanes shift = {0}, factor[ENTRIES];
    for (int round = 0; round < MAX_SHIFTS; round++) {
        memcpy(factor, sums->hessian, sizeof factor);
        for (size_t i = 0; i < SIZE; i++) {
            step[i] = -sums->gradient[i];
            if (round > 0)
                factor[sim_triangle_at(i, i)] += shift * rest_stiffness(local, batch, i);
        }
        fem_lane_mask failed = FEM_VARIANT(sim_lanes_solve)(factor, step, SIZE);
        failed &= FEM_COMPARE(((fem_lane_mask){0, 1, 2, 3, 4, 5, 6, 7}), <, (int32_t)batch->count);
        if (!fem_lanes_any(failed))
            break;
        shift = fem_lanes_select(failed, SHIFT_GROWTH * shift + FIRST_SHIFT, shift);
    }
    for (size_t role = 0; role < 4; role++)
        for (size_t lane = 0; lane < FEM_LANES; lane++) {
            const fem_float4_mat3 *free = local->free[batch->nodes[role][lane]];
            fem_float4 move = sim_lane_float4(step + 3 * role, lane);
            if (free)
                move = fem_float4_apply(free, move);
            for (size_t i = 0; i < 3; i++)
                step[3 * role + i][lane] = lane < batch->count ? move[i] : 0;
        }
}

/* How much the step would add to the energy. */
static fem_lanes energy_change(const fem_lanes step[SIZE], const model *sums,
                               const sim_local *local, const sim_update_batch *batch)
{
    const fem_law *law = local->solver_body->flex->work.law;
    fem_lanes total = {0}, own = {0};
    for (size_t subset = 1; subset < SIM_SUBSETS; subset++) {
        size_t roles[4], count = roles_of(subset, roles);
        for (size_t p = batch->starts[subset]; p < batch->starts[subset + 1]; p++) {
            sim_selected_tets tets;
            fem_lanes_mat3 stress;
            fem_lanes energy;
            FEM_VARIANT(sim_selection_gather)
            (&tets, &local->plan->selections[p], local->tets, local->z);
            for (size_t a = 0; a < count; a++)
                sim_lanes_add_outer(&tets.strain, step + 3 * roles[a], tets.gradients[a].at);
            fem_law_evaluate(law, &stress, &energy, &tets.strain, &tets.moduli);
            total += energy;
        }
    }
    for (size_t i = 0; i < SIZE; i++)
        own += step[i] * (sums->own_gradient[i] +
                          0.5F * sim_lanes_inner(sums->diagonal[i / 3][i % 3], step + i / 3 * 3));
    return (total - sums->energy) + own;
}

void FEM_VARIANT(sim_local_update)(sim_local *local, const sim_update_batch *batch)
{
    model sums = {0};
    add_nodes(&sums, local, batch);
    for (size_t subset = 1; subset < SIM_SUBSETS; subset++)
        for (size_t p = batch->starts[subset]; p < batch->starts[subset + 1]; p++)
            add_tets(&sums, local, &local->plan->selections[p], subset);
    fem_lanes step[SIZE];
    find_step(step, &sums, local, batch);

    /* A change that is lost in rounding comes from so short a step that Newton's model holds. */
    fem_lane_mask rises = {0};
    for (int halvings = 0;; halvings++) {
        rises = ~FEM_COMPARE(energy_change(step, &sums, local, batch), <=, ROUNDING * sums.noise);
        if (!fem_lanes_any(rises) || halvings == MAX_HALVINGS)
            break;
        for (size_t i = 0; i < SIZE; i++)
            step[i] = fem_lanes_select(rises, 0.5F * step[i], step[i]);
    }
    for (size_t lane = 0; lane < batch->count; lane++)
        for (size_t role = 0; role < 4 && !rises[lane]; role++)
            local->z[batch->nodes[role][lane]] += sim_lane_float4(step + 3 * role, lane);
}

void FEM_VARIANT(sim_local_subtract_tets)(sim_local *local)
{
    const sim_flex *flex = local->solver_body->flex;
    size_t count = flex->model->tet_count;
    for (size_t first = 0; first < count; first += FEM_LANES) {
        sim_selection selection = sim_select_run(NULL, first, count, count);
        sim_selected_tets selected;
        fem_lanes_mat3 stress;
        FEM_VARIANT(sim_selection_gather)(&selected, &selection, local->tets, local->z);
        fem_law_evaluate(flex->work.law, &stress, NULL, &selected.strain, &selected.moduli);
        for (int c = 0; c < 4; c++) {
            fem_lanes linear[3];
            FEM_UNROLL
            for (int i = 0; i < 3; i++)
                linear[i] = sim_lanes_inner(stress.at[i], selected.gradients[c].at);
            for (size_t lane = 0; lane < FEM_LANES; lane++)
                local->linear[selected.nodes[c][lane]] -= sim_lane_float4(linear, lane);
        }
    }
}
