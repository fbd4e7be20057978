/* The stress in a recorded body, recomputed from its displacements. */
#ifndef FEM_MECHANICS_STRESS_H
#define FEM_MECHANICS_STRESS_H

#include "body/playback.h"
#include "mechanics/recovery.h"

typedef struct {
    float cauchy[6]; /* xx, yy, zz, xy, yz, xz in world axes [Pa] */
    float von_mises; /* [Pa] */
    float peaks[4];  /* the same at each extreme of a tet's material: see mechanics/recovery.h */
    float plastic_strain;
    double energy; /* stored in the material of this element [J] */
} fem_stress;

static inline float fem_stress_peak(const fem_stress *stress)
{
    return fmaxf(fmaxf(stress->peaks[0], stress->peaks[1]),
                 fmaxf(stress->peaks[2], stress->peaks[3]));
}

/* sqrt(3 s : s / 2), where s is the deviator of the stress. */
double fem_von_mises(fem_mat3 stress);
/* Sets `cauchy`, `von_mises` and `peaks`. */
void fem_stress_set(fem_stress *stress, fem_mat3 cauchy);

/* Fills one row for each of the body's tets or faces, at the current frame. A body with no material
 * yet has no stress. A quadratic tet has the mean of its points, and their largest plastic strain.
 * A nearly empty tet has the stress of the material beside it. */
fem_status fem_body_stresses(const fem_body_state *state, fem_stress *stresses, fem_error *err);

/* The same. If the tets are quadratic and have a stress, it also sets `field` to the Cauchy stress,
 * which borrows from the state, and otherwise to {0}. */
fem_status fem_body_stress_field(const fem_body_state *state, fem_stress *stresses,
                                 fem_recovery *field, fem_error *err);

/* The same for a shell of springs that is present. */
void fem_spring_network_stresses(const fem_body_state *state, fem_stress *stresses);

#endif
