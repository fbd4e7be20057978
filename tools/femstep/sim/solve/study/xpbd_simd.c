#include "mechanics/polar.h"
#include "solve/study/xpbd.h"

static const size_t PLACES[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};

typedef struct {
    sim_selected_tets tets;
    fem_lanes_mat3 turn; /* R - I */
    sim_multipliers stress;
} visit;

/* sym((I + turn)^T m) */
FEM_INLINE sim_multipliers turn_back(const fem_lanes_mat3 *turn, const fem_lanes_mat3 *m)
{
    fem_lanes_mat3 change = fem_lanes_mat_mul(turn, true, m, false);
    sim_multipliers turned;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            turned.at[PLACES[i][j]] =
                0.5F * (m->at[i][j] + m->at[j][i] + (change.at[i][j] + change.at[j][i]));
    return turned;
}

static void evaluate(visit *at, const sim_xpbd *constraints, const sim_selection *selection)
{
    fem_lanes_mat3 stress;
    FEM_VARIANT(sim_selection_gather)(&at->tets, selection, constraints->tets, constraints->z);
    fem_law_evaluate(constraints->law, &stress, NULL, &at->tets.strain, &at->tets.moduli);
    at->turn = (fem_lanes_mat3){0};
    if (constraints->law->objective)
        at->turn = fem_lanes_polar_rotation(&at->tets.strain);
    at->stress = turn_back(&at->turn, &stress);
}

void FEM_VARIANT(sim_xpbd_load)(sim_xpbd *constraints, const sim_selection *selection,
                                sim_multipliers *multipliers)
{
    visit at;
    evaluate(&at, constraints, selection);
    *multipliers = at.stress;
}

/* Moduli that are at least as stiff as the law is at the present strain. A projection with softer
 * ones would overshoot. */
static fem_moduli stiffened(const visit *at)
{
    fem_lanes_mat3 beyond = at->tets.strain;
    for (int e = 0; e < 9; e++)
        beyond.at[e / 3][e % 3] -= at->turn.at[e / 3][e % 3];
    sim_multipliers strain = turn_back(&at->turn, &beyond);
    fem_lanes mu = at->tets.moduli.mu, lambda = at->tets.moduli.lambda;
    fem_lanes pressure = lambda * (strain.at[0] + strain.at[1] + strain.at[2]);
    fem_lanes hooke = 1e-6F * mu * mu + 1e-37F, law = {0}, square = {0};
    for (int i = 0; i < 6; i++) {
        fem_lanes linear = 2 * mu * strain.at[i];
        if (i < 3)
            linear += pressure;
        hooke += linear * linear;
        law += at->stress.at[i] * at->stress.at[i];
        square += strain.at[i] * strain.at[i];
    }
    fem_lanes factor = fem_lanes_max(2 * fem_lanes_sqrt(law / hooke) - 1, fem_lanes_all(1));
    /* Strain turns some of the resistance to a change of volume against shear. */
    mu += fem_lanes_max(lambda, fem_lanes_all(0)) * fem_lanes_sqrt(square);
    return (fem_moduli){factor * mu, factor * lambda};
}

/* The equations of a projection, times 2 mu. */
static void pose(fem_lanes triangle[21], fem_lanes change[6], const visit *at,
                 const fem_lanes inverse_masses[4], const sim_multipliers *multipliers)
{
    fem_moduli moduli = stiffened(at);
    fem_lanes scale = 2 * moduli.mu, trace = {0};
    fem_lanes sideways = moduli.lambda / (2 * moduli.mu + 3 * moduli.lambda + 1e-37F);
    fem_lanes_mat3 a = {0};
    for (int c = 0; c < 4; c++) {
        const fem_lanes *g = at->tets.gradients[c].at, weight = scale * inverse_masses[c];
        sim_lanes_add_outer(&a, (fem_lanes[]){weight * g[0], weight * g[1], weight * g[2]}, g);
    }
    for (size_t i = 0; i < 6; i++) {
        change[i] = at->stress.at[i] - multipliers->at[i];
        if (i < 3)
            trace += change[i];
    }
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3, k = (i + 2) % 3;
        triangle[sim_triangle_at(i, i)] = 1 - sideways + a.at[i][i];
        triangle[sim_triangle_at(i, j)] = -sideways;
        triangle[sim_triangle_at(3 + i, i)] = fem_lanes_all(0);
        triangle[sim_triangle_at(3 + i, j)] = triangle[sim_triangle_at(3 + i, k)] = a.at[j][k];
        triangle[sim_triangle_at(3 + i, 3 + i)] = 2 + a.at[j][j] + a.at[k][k];
        triangle[sim_triangle_at(3 + i, 3 + j)] = a.at[i][j];
        change[i] -= sideways * trace;
        change[3 + i] *= 2;
    }
}

void FEM_VARIANT(sim_xpbd_project)(sim_xpbd *constraints, const sim_selection *selection,
                                   sim_multipliers *multipliers)
{
    visit at;
    evaluate(&at, constraints, selection);
    fem_lanes inverse_masses[4], triangle[21], change[6];
    for (int c = 0; c < 4; c++)
        for (size_t lane = 0; lane < FEM_LANES; lane++)
            inverse_masses[c][lane] = constraints->inverse_masses[at.tets.nodes[c][lane]];
    pose(triangle, change, &at, inverse_masses, multipliers);
    FEM_VARIANT(sim_lanes_solve)(triangle, change, 6);

    fem_lanes_mat3 stress;
    for (int e = 0; e < 9; e++)
        stress.at[e / 3][e % 3] = change[PLACES[e / 3][e % 3]];
    for (int i = 0; i < 6; i++)
        multipliers->at[i] += change[i];
    stress = fem_lanes_push_forward(&at.turn, &stress);
    for (int c = 0; c < 4; c++) {
        fem_lanes moves[3];
        for (int i = 0; i < 3; i++)
            moves[i] = -inverse_masses[c] * sim_lanes_inner(stress.at[i], at.tets.gradients[c].at);
        for (size_t lane = 0; lane < selection->count; lane++) {
            size_t n = at.tets.nodes[c][lane];
            fem_float4 move = sim_lane_float4(moves, lane);
            if (constraints->free[n])
                move = fem_float4_apply(constraints->free[n], move);
            constraints->z[n] += move;
        }
    }
}
