/* Stable neo-Hookean (Smith, de Goes and Kim, 2018), with its constants matched to Lame's:
 *
 *   s = F : F - 3,   j = det F - 1,   k = lambda + 5 mu / 6
 *   energy = mu (s / 2 - j) + (2 mu / 3) (s / 4 - log(1 + s / 4)) + k j^2 / 2
 *   P = mu (F - cof F) + (mu / 3) s / (4 + s) F + k j cof F
 *
 * It is smooth for flat and inverted elements, and adds the penalty of mechanics/volumetric.h. */
#include "mechanics/lanes_math.h"
#include "mechanics/volumetric.h"

void FEM_VARIANT(fem_law_neohookean)(const fem_law *law, fem_lanes_mat3 *restrict stress,
                                     fem_lanes *restrict energy,
                                     const fem_lanes_mat3 *restrict gradient,
                                     const fem_moduli *restrict moduli)
{
    (void)law;
    const fem_lanes_mat3 *h = gradient;
    fem_lanes_mat3 cofactor = fem_lanes_mat_cofactor(h);
    fem_lanes trace = fem_lanes_mat_trace(h), square = fem_lanes_mat_dot(h, h);
    fem_lanes higher = fem_lanes_mat_trace(&cofactor); /* j - tr H */
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        higher = fem_mad(h->at[0][i], cofactor.at[0][i], higher);
    fem_lanes j = trace + higher, s = trace + trace + square, mu = moduli->mu;
    fem_lanes k = fem_mad(mu, fem_lanes_all(5.0F / 6), moduli->lambda);
    fem_lanes pressure = k * j, crushing = {0};
    if (fem_lanes_any(FEM_COMPARE(j, <, FEM_CRUSHED - 1)))
        pressure += fem_compression_penalty(&crushing, j, mu + k);
    fem_lanes stiffening = mu * s / fem_mad(s, fem_lanes_all(3), fem_lanes_all(12));

    /* cof F = I + tr(H) I - H^T + cof H */
    fem_lanes of_f = mu + stiffening, of_cofactor = pressure - mu;
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        int a = e / 3, b = e % 3;
        stress->at[a][b] =
            fem_mad(of_f, h->at[a][b], of_cofactor * (cofactor.at[a][b] - h->at[b][a]));
        if (a == b)
            stress->at[a][b] += fem_mad(of_cofactor, trace, stiffening + pressure);
    }
    if (!energy)
        return;
    *energy = mu * (0.5F * square - higher) + 0.5F * k * j * j + crushing;
    /* x - log(1 + x), by its series where that would cancel. */
    fem_lanes x = 0.25F * s, series = fem_lanes_all(0);
    FEM_UNROLL
    for (int power = 8; power >= 2; power--)
        series = fem_mad(series, -x, fem_lanes_all(1 / (float)power));
    *energy +=
        mu * (2.0F / 3) *
        fem_lanes_select(FEM_COMPARE(x * x, <, 0.01F), x * x * series, x - fem_lanes_log1p(x));
}
