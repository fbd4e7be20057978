/* One family of fibres, which adds its stress to that of any law. With the modulus E and the
 * stretch s along them, its energy is one of
 *
 *   E (s - 1)^2 / 2
 *   E (exp(k (s^2 - 1)^2) - 1) / (8 k), in tension alone (Holzapfel, Gasser and Ogden, 2000) */
#ifndef FEM_MECHANICS_FIBRE_H
#define FEM_MECHANICS_FIBRE_H

#include "body/materials.h"
#include "mechanics/lanes_math.h"

/* Whether they add the same stiffness at rest. */
static inline bool fem_fibres_match(const fem_fibre *a, const fem_fibre *b)
{
    return a->modulus == b->modulus && a->direction[0] == b->direction[0] &&
           a->direction[1] == b->direction[1] && a->direction[2] == b->direction[2];
}

/* A fem_fibre in each lane. Scale the modulus by a volume, and stress and energy scale alike. */
typedef struct {
    fem_lanes direction[3], modulus, stiffening;
} fem_lanes_fibre;

static inline void fem_lanes_fibre_set(fem_lanes_fibre *lanes, size_t lane, const fem_fibre *fibre,
                                       double volume)
{
    for (int i = 0; i < 3; i++)
        lanes->direction[i][lane] = fibre->direction[i];
    lanes->modulus[lane] = (float)(volume * fibre->modulus);
    lanes->stiffening[lane] = fibre->stiffening;
}

/* Adds to the first Piola-Kirchhoff stress at the displacement gradient `h`. Returns the energy. */
FEM_INLINE fem_lanes fem_fibre_add(fem_lanes_mat3 *stress, const fem_lanes_mat3 *h,
                                   const fem_lanes_fibre *fibre, bool finite)
{
    const float least_square = 0.01F; /* of the stretch that is divided by */
    const fem_lanes *a = fibre->direction, zero = {0};
    fem_lanes along[3], excess = {0}; /* F a, and s^2 - 1 */
    FEM_UNROLL
    for (int i = 0; i < 3; i++) {
        fem_lanes moved = h->at[i][0] * a[0] + h->at[i][1] * a[1] + h->at[i][2] * a[2];
        along[i] = a[i] + (float)finite * moved;
        excess += moved * (a[i] + along[i]);
    }
    fem_lanes stretch =
        fem_lanes_sqrt(fem_lanes_max(1 + (float)finite * excess, fem_lanes_all(least_square)));
    fem_lanes strain = excess / (1 + stretch);
    fem_lanes pull = strain / stretch, energy = 0.5F * strain * strain;
    fem_lane_mask slackens = FEM_COMPARE(fibre->stiffening, >=, 0);
    if (fem_lanes_any(slackens)) {
        fem_lanes taut = fem_lanes_max(excess, zero);
        fem_lanes k = fem_lanes_max(fibre->stiffening, fem_lanes_all(1e-6F));
        fem_lanes growth = fem_lanes_expm1(k * taut * taut);
        pull = fem_lanes_select(slackens, 0.5F * taut * (1 + growth), pull);
        energy = fem_lanes_select(slackens, growth / (8 * k), energy);
    }
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        stress->at[e / 3][e % 3] += fibre->modulus * pull * along[e / 3] * a[e % 3];
    return fibre->modulus * energy;
}

#endif
