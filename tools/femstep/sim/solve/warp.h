/* The rotations by which a preconditioner of tets is warped. */
#ifndef SIM_SOLVE_WARP_H
#define SIM_SOLVE_WARP_H

#include "base/memory.h"
#include "mechanics/polar.h"

/* Replaces displacement gradients by their rotations. */
FEM_INLINE void sim_polar_rotations(fem_float4_mat3 *matrices, size_t total)
{
    for (size_t first = 0; first < total; first += FEM_LANES) {
        size_t count = FEM_MIN(total - first, FEM_LANES);
        fem_lanes_mat3 gradients = {0};
        for (size_t lane = 0; lane < count; lane++) {
            FEM_UNROLL
            for (int e = 0; e < 9; e++)
                gradients.at[e / 3][e % 3][lane] = matrices[first + lane].column[e % 3][e / 3];
        }
        fem_lanes_mat3 rotations = fem_lanes_polar_rotation(&gradients);
        for (int i = 0; i < 3; i++)
            rotations.at[i][i] += 1;
        for (size_t lane = 0; lane < count; lane++)
            for (int j = 0; j < 3; j++)
                matrices[first + lane].column[j] =
                    (fem_float4){rotations.at[0][j][lane], rotations.at[1][j][lane],
                                 rotations.at[2][j][lane], 0};
    }
}

/* now then^T */
FEM_INLINE fem_float4_mat3 sim_rotation_since(const fem_float4_mat3 *now,
                                              const fem_float4_mat3 *then)
{
    const fem_float4 *columns = then->column;
    fem_float4_mat3 turn;
    FEM_UNROLL
    for (int j = 0; j < 3; j++)
        turn.column[j] =
            fem_float4_apply(now, (fem_float4){columns[0][j], columns[1][j], columns[2][j], 0});
    return turn;
}

#endif
