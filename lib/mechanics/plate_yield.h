/* Plastic flow of a plate's mean stretch and curvature.
 *
 * With the membrane stress s, and the moment as the stress b = 4 M / t^2, a section is fully
 * plastic at |s|^2 + |b|^2 = Y^2 in von Mises's measure (Ilyushin 1948). The strains that go with
 * those are the membrane's and the flexure. A backward Euler return divides each of four parts of
 * the stress by 1 + g k, for one multiplier g. */
#ifndef FEM_MECHANICS_PLATE_YIELD_H
#define FEM_MECHANICS_PLATE_YIELD_H

#include "mechanics/plate_strain.h"

/* Strains or stresses xx, yy and xy: the membrane's, and then those of bending. */
typedef struct {
    fem_double4 at[2][3];
} fem_section;

FEM_INLINE void fem_plane_stress(fem_double4 stress[3], const fem_double4 strain[3],
                                 fem_double4 modulus, fem_double4 poisson)
{
    stress[0] = modulus * fem_double4_mad(poisson, strain[1], strain[0]);
    stress[1] = modulus * fem_double4_mad(poisson, strain[0], strain[1]);
    stress[2] = modulus * (0.5 - 0.5 * poisson) * strain[2];
}

FEM_INLINE fem_section fem_section_stress(const fem_plate_batch *batch, const fem_section *strain)
{
    fem_section stress;
    fem_plane_stress(stress.at[0], strain->at[0], batch->young, batch->poisson);
    fem_plane_stress(stress.at[1], strain->at[1], batch->young * (4.0 / 3), batch->poisson);
    return stress;
}

/* Solves |stress| (1 - hardening g) = limit for g by Newton's method. Creep gives the `least` g;
 * three quarters of it act on bending, so that bending and stretch relax at one rate. */
static inline fem_double4 fem_section_multiplier(const fem_double4 squares[4],
                                                 const fem_double4 rates[4], fem_double4 limit,
                                                 fem_double4 hardening, fem_double4 least,
                                                 fem_double4 *size)
{
    enum { ROUNDS = 4 };
    fem_double4 g = least;
    for (int round = 0;; round++) {
        fem_double4 square = fem_double4_all(1e-60), fall = square;
        FEM_UNROLL
        for (int k = 0; k < 4; k++) {
            fem_double4 left = 1 / (1 + (g - (k < 2 ? 0 : 0.25) * least) * rates[k]);
            square += squares[k] * left * left;
            fall += squares[k] * left * left * left * rates[k];
        }
        *size = fem_double4_sqrt(square);
        if (round == ROUNDS)
            return g;
        fem_double4 excess = 1 - hardening * g - limit / *size;
        g += fem_double4_max(excess, 0) / (limit * fall / (square * *size) + hardening);
    }
}

/* Return mapping: adds to `plastic` the flow from these elastic strains, or returns false if there
 * is none. `accumulated` is the equivalent plastic strain so far. */
static inline bool fem_section_flow(fem_section *plastic, const fem_section *elastic,
                                    fem_double4 accumulated, const fem_plate_batch *batch,
                                    const fem_plate_options *options)
{
    fem_section stress = fem_section_stress(batch, elastic);
    fem_double4 squares[4], rates[4], total = {0};
    FEM_UNROLL
    for (size_t k = 0; k < 2; k++) {
        const fem_double4 *s = stress.at[k], modulus = batch->young * (k ? 4.0 / 3 : 1);
        squares[2 * k] = (s[0] + s[1]) * (s[0] + s[1]) / 4;
        squares[2 * k + 1] = 0.75 * (s[0] - s[1]) * (s[0] - s[1]) + 3 * s[2] * s[2];
        rates[2 * k] = modulus * (1 + batch->poisson) / 2;
        rates[2 * k + 1] = 1.5 * modulus * (1 - batch->poisson);
        total += squares[2 * k] + squares[2 * k + 1];
    }
    double ahead = options->elapsed + options->damping;
    double kept = ahead > 0 ? options->elapsed / ahead : 1;
    fem_double4 limit = batch->yield + batch->hardening * accumulated, size;
    fem_double4_mask flows =
        FEM_COMPARE(total, >, limit * limit) | FEM_COMPARE(batch->creep * ahead * total, >, 0);
    if (!(flows[0] | flows[1] | flows[2] | flows[3]))
        return false;
    fem_double4 least = batch->creep * ahead / rates[1];
    fem_double4 g =
        fem_section_multiplier(squares, rates, limit, batch->hardening * kept, least, &size);
    for (size_t k = 0; k < 2; k++) {
        const fem_double4 *s = stress.at[k];
        fem_double4 own = g - 0.25 * (double)k * least;
        fem_double4 mean_flow = own / (1 + own * rates[2 * k]) * (s[0] + s[1]) / 4;
        fem_double4 shear = own / (1 + own * rates[2 * k + 1]) * 0.75;
        const fem_double4 flow[3] = {mean_flow + shear * (s[0] - s[1]),
                                     mean_flow - shear * (s[0] - s[1]), 4 * shear * s[2]};
        for (size_t c = 0; c < 3; c++) {
            for (size_t lane = 0; lane < batch->count && options->commits; lane++)
                options->plastics[batch->faces[lane]].offset[3 * k + c] +=
                    (float)(kept * flow[c][lane]);
            plastic->at[k][c] += flow[c];
        }
    }
    for (size_t lane = 0; lane < batch->count && options->commits; lane++)
        options->plastics[batch->faces[lane]].strain += (float)(kept * g[lane] * size[lane]);
    return true;
}

#endif
