/* The stress in a recorded body, recomputed from its displacements. */
#ifndef FEM_MECHANICS_STRESS_H
#define FEM_MECHANICS_STRESS_H

#include "body/playback.h"

typedef struct {
    float cauchy[6]; /* xx, yy, zz, xy, yz, xz in world axes [Pa] */
    float von_mises; /* [Pa] */
    float plastic_strain;
    double energy; /* stored in the material of this element [J] */
} fem_stress;

/* sqrt(3 s : s / 2), where s is the deviator of the stress. */
double fem_von_mises(fem_mat3 stress);
/* Sets `cauchy` and `von_mises`. */
void fem_stress_set(fem_stress *stress, fem_mat3 cauchy);

/* Fills one row for each of the body's tets or faces, at the current frame. A body with no material
 * yet has no stress. */
fem_status fem_body_stresses(const fem_body_state *state, fem_stress *stresses, fem_error *err);

/* The same for a shell of springs that is present. */
void fem_spring_network_stresses(const fem_body_state *state, fem_stress *stresses);

#endif
