/* The lowest natural frequency of a body, to which its damping is tuned. */
#ifndef FEMASSEMBLE_FREQUENCY_H
#define FEMASSEMBLE_FREQUENCY_H

#include "body/materials.h"
#include "body/mesh.h"
#include "body/stiffness.h"

/* For a solid's heaviest piece [rad/s], by Rayleigh-Ritz: K and M are restricted to polynomial
 * displacements. The six lowest eigenvalues are the rigid modes, and the seventh bounds w^2 from
 * above. Polynomials ignore a thin appendage or a hinge, whose frequency near 0 would overdamp the
 * rest of the body. */
double solid_frequency(const fem_stiffness *stiffness, const fem_mesh *mesh);

/* For the influence model, the frequency of translation: sqrt(sum K_xx / mass) [rad/s]. */
double tethered_frequency(const fem_stiffness *stiffness);

/* For the heaviest piece of a shell of plates [rad/s], by inverse iteration. */
double shell_frequency(const fem_materials *materials, const fem_mesh *mesh);

/* The eigenvalue with `rank` others below it, of a positive semidefinite size x size matrix, which
 * is overwritten. The result is at least DBL_EPSILON times the trace. */
double eigenvalue(double *matrix, size_t size, size_t rank);

#endif
