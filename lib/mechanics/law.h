/* The constitutive laws: stress from deformation, for eight elements at a time.
 *
 * Each is written in the displacement gradient H = F - I and never forms I + H where it would
 * round small strains away: steel works at strains near the resolution of a float. All agree with
 * linear elasticity at small strain. A new law is a *_simd.c file and a row in laws_simd.c. */
#ifndef FEM_MECHANICS_LAW_H
#define FEM_MECHANICS_LAW_H

#include "base/lanes.h"
#include "body/materials.h"

/* The Lame parameters [Pa]. Scale both by a volume, and stress and energy are scaled alike. */
typedef struct {
    fem_lanes mu, lambda;
} fem_moduli;

typedef struct fem_law fem_law;

/* Sets the first Piola-Kirchhoff stress [Pa] and, unless NULL, the energy density [J/m^3]. */
typedef void fem_law_function(const fem_law *law, fem_lanes_mat3 *restrict stress,
                              fem_lanes *restrict energy, const fem_lanes_mat3 *restrict gradient,
                              const fem_moduli *restrict moduli);

struct fem_law {
    const char *name;
    fem_law_function *evaluate;
    bool objective; /* invariant under rotation; false for linear elasticity */
    /* Of a law with constants of its own: shares of mu, which add up to 1, and their exponents. */
    size_t term_count;
    float shares[FEM_MAX_LAW_TERMS], exponents[FEM_MAX_LAW_TERMS];
};

FEM_INLINE void fem_law_evaluate(const fem_law *law, fem_lanes_mat3 *stress, fem_lanes *energy,
                                 const fem_lanes_mat3 *gradient, const fem_moduli *moduli)
{
    law->evaluate(law, stress, energy, gradient, moduli);
}

#define FEM_DEFAULT_LAW "neohookean"

/* The variant for this CPU. The failure is a usage error that lists the names. */
fem_status fem_law_find(const fem_law **law, const char *name, fem_error *err);

/* The same for a body, with its own constants if it has any. */
fem_status fem_law_of(fem_law *law, const fem_materials *materials, fem_error *err);

typedef const fem_law *fem_law_table(void); /* ends with a NULL name */
FEM_DECLARE_VARIANTS(fem_law_table, fem_laws);
FEM_DECLARE_VARIANTS(fem_law_function, fem_law_linear);
FEM_DECLARE_VARIANTS(fem_law_function, fem_law_corotated);
FEM_DECLARE_VARIANTS(fem_law_function, fem_law_stvk);
FEM_DECLARE_VARIANTS(fem_law_function, fem_law_neohookean);
FEM_DECLARE_VARIANTS(fem_law_function, fem_law_mooney_rivlin);
FEM_DECLARE_VARIANTS(fem_law_function, fem_law_ogden);

/* Hooke's law on the strain e = (H + H^T + quadratic) / 2, where `quadratic` may be NULL:
 *
 *   S = 2 mu e + lambda tr(e) I,   energy = S : e / 2 */
FEM_INLINE fem_lanes_mat3 fem_hooke(fem_lanes *energy, const fem_lanes_mat3 *h,
                                    const fem_lanes_mat3 *quadratic, const fem_moduli *moduli)
{
    fem_lanes_mat3 twice, stress;
    FEM_UNROLL
    for (int e = 0; e < 9; e++) {
        int i = e / 3, j = e % 3;
        twice.at[i][j] = h->at[i][j] + h->at[j][i];
        if (quadratic)
            twice.at[i][j] += quadratic->at[i][j];
        stress.at[i][j] = moduli->mu * twice.at[i][j];
    }
    fem_lanes pressure = 0.5F * moduli->lambda * fem_lanes_mat_trace(&twice);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        stress.at[i][i] += pressure;
    if (energy)
        *energy = 0.25F * fem_lanes_mat_dot(&stress, &twice);
    return stress;
}

/* (I + a) b */
FEM_INLINE fem_lanes_mat3 fem_lanes_push_forward(const fem_lanes_mat3 *a, const fem_lanes_mat3 *b)
{
    fem_lanes_mat3 product = fem_lanes_mat_mul(a, false, b, false);
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        product.at[e / 3][e % 3] += b->at[e / 3][e % 3];
    return product;
}

#endif
