/* The slowest free vibration of a body, to which its damping is tuned. */
#ifndef FEMASSEMBLE_VIBRATION_H
#define FEMASSEMBLE_VIBRATION_H

#include "body/mesh.h"
#include "body/stiffness.h"

/* Its angular frequency [rad/s], for the heaviest connected piece.
 *
 * Rayleigh-Ritz: K and M are restricted to displacements that are polynomials of the rest position.
 * The six lowest eigenvalues are then the rigid motions, and the seventh is an upper bound of the
 * squared frequency. Polynomials see the vibrations of the whole shape and overlook a thin
 * appendage or a hinge, whose frequency, near 0, would make the rest of the body rigid with
 * damping. */
double slowest_vibration(const fem_stiffness *stiffness, const fem_mesh *mesh);

/* That of a body which is tethered to its place, when it moves as a whole. */
double tethered_vibration(const fem_stiffness *stiffness);

#endif
