#include "mechanics/surface_load.h"

/* As FEM_NODE_BETWEEN, where the compiler can see it. */
static const int BETWEEN[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}};

FEM_INLINE fem_double4 turned(fem_double4 a)
{
    return __builtin_shufflevector(a, a, 1, 2, 0, 3);
}

/* The tangents of the map from barycentric space are e_k = 2 sum of l_i (x_ik - x_i0). Their cross
 * products, which carry a normal there into space, are quadratic in l. */
void FEM_VARIANT(fem_patch_areas)(fem_vec3 *areas, const fem_loaded_surface *surface,
                                  const fem_surface_patch *patch, const fem_vec3 *positions)
{
    bool linear = surface->node_count == 4;
    fem_double4 x[FEM_TET_NODES], tangents[4][3], normals[FEM_TET_NODES][3] = {{{0}}};
    for (int n = 0; n < surface->node_count; n++)
        x[n] = (fem_double4){positions[n].x, positions[n].y, positions[n].z, 0};
    FEM_UNROLL
    for (int e = 0; e < 12; e++) {
        int i = e / 3, k = e % 3;
        tangents[i][k] = linear ? x[k + 1] - x[0] : 2 * (x[BETWEEN[i][k + 1]] - x[BETWEEN[i][0]]);
    }
    FEM_UNROLL
    for (int e = 0; e < 16; e++) {
        FEM_UNROLL
        for (int k = 0; k < 3; k++) {
            fem_double4 a = tangents[e / 4][(k + 1) % 3], b = tangents[e % 4][(k + 2) % 3];
            normals[BETWEEN[e / 4][e % 4]][k] += a * turned(b) - turned(a) * b;
        }
    }
    fem_double4 sums[FEM_TET_NODES];
    for (int a = 0; a < FEM_TET_NODES; a++) {
        fem_double4 parts[3] = {{0}};
        FEM_UNROLL
        for (int b = 0; b < FEM_TET_NODES; b++) {
            const double *m = patch->moments[surface->terms[a][b]];
            FEM_UNROLL
            for (int k = 0; k < 3; k++)
                parts[k] =
                    fem_double4_mad(normals[b][k], (fem_double4){m[k], m[k], m[k], m[k]}, parts[k]);
        }
        sums[a] = turned(parts[0] + parts[1] + parts[2]);
    }
    for (int a = 0; a < surface->node_count; a++) {
        fem_double4 sum = (a < 4 ? 1.0 : 2.0) * sums[a];
        for (int j = 0; j < 4 && linear; j++)
            if (j != a)
                sum += sums[BETWEEN[a][j]];
        areas[a] = fem_vec(sum[0], sum[1], sum[2]);
    }
}
