#include "solve/study/newton.h"

/* Central differences of the law over this strain give its derivative to about five digits. */
static const float PROBE = 1.0F / 256, STEEPEST = 30;

/* slopes[j][k] is the change of stress with entry (j, k) of the strain. */
static void differentiate(fem_lanes_mat3 slopes[3][3], const fem_law *law,
                          const sim_selected_tets *tets, float shift)
{
    for (int entry = 0; entry < 9; entry++) {
        int j = entry / 3, k = entry % 3;
        fem_lanes_mat3 ahead = tets->strain, behind = tets->strain, more, less;
        ahead.at[j][k] += PROBE;
        behind.at[j][k] -= PROBE;
        fem_law_evaluate(law, &more, NULL, &ahead, &tets->moduli);
        fem_law_evaluate(law, &less, NULL, &behind, &tets->moduli);
        fem_lanes scale = 1 / (ahead.at[j][k] - behind.at[j][k]);
        FEM_UNROLL
        for (int e = 0; e < 9; e++)
            slopes[j][k].at[e / 3][e % 3] = scale * (more.at[e / 3][e % 3] - less.at[e / 3][e % 3]);
        sim_ignore_jump(&slopes[j][k], tets, 1, STEEPEST);
        slopes[j][k].at[j][k] += shift * tets->moduli.mu;
    }
}

/* The blocks of corner a with itself and with the later corners. */
static void add_corner(const fem_cholesky *matrix, fem_lanes_mat3 slopes[3][3],
                       const sim_selected_tets *tets, size_t lanes, int a)
{
    const fem_lanes *along = tets->gradients[a].at;
    fem_lanes_mat3 stresses[3];
    for (int j = 0; j < 3; j++) {
        FEM_UNROLL
        for (int e = 0; e < 9; e++) {
            fem_lanes by_strain[3] = {slopes[j][0].at[e / 3][e % 3], slopes[j][1].at[e / 3][e % 3],
                                      slopes[j][2].at[e / 3][e % 3]};
            stresses[j].at[e / 3][e % 3] = sim_lanes_inner(by_strain, along);
        }
    }
    for (int b = a; b < 4; b++) {
        fem_lanes entries[9];
        FEM_UNROLL
        for (int e = 0; e < 9; e++)
            entries[e] = sim_lanes_inner(stresses[e % 3].at[e / 3], tets->gradients[b].at);
        for (size_t lane = 0; lane < lanes; lane++) {
            double block[9];
            for (int e = 0; e < 9; e++)
                block[e] = entries[e][lane];
            fem_cholesky_add(matrix, tets->nodes[b][lane], tets->nodes[a][lane], block, 3, 0, 3);
        }
    }
}

void FEM_VARIANT(sim_hessian_add)(const fem_cholesky *matrix, const sim_tet *tets,
                                  const sim_flex *flex, float shift)
{
    size_t count = flex->model->tet_count;
    for (size_t first = 0; first < count; first += FEM_LANES) {
        sim_selection selection = sim_select_run(NULL, first, count, count);
        sim_selected_tets selected;
        fem_lanes_mat3 slopes[3][3];
        FEM_VARIANT(sim_selection_gather)(&selected, &selection, tets, flex->state.z);
        differentiate(slopes, flex->work.law, &selected, shift);
        for (int a = 0; a < 4; a++)
            add_corner(matrix, slopes, &selected, selection.count, a);
    }
}
