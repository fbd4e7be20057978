/* A solid's slowest free vibration, and how well its mesh resolves that. */
#ifndef FEM_MECHANICS_MODE_H
#define FEM_MECHANICS_MODE_H

#include "body/materials.h"
#include "body/stiffness.h"

typedef struct {
    double frequency; /* or 0 if the matrix is too large to factor [rad/s] */
    bool local;       /* it moves little but an appendage */
    fem_vec3 *shape;  /* by node, or NULL likewise; fem_free() it */
} fem_free_mode;

/* The nodes' masses, with 0 for all but the heaviest piece; fem_free() it. */
double *fem_heaviest_masses(const fem_stiffness *stiffness, const fem_mesh *mesh);

/* Of that piece, by inverse iteration, if factoring takes no more multiplications than this. */
fem_free_mode fem_lowest_mode(const fem_stiffness *stiffness, const fem_mesh *mesh,
                              double most_work);

/* Pure bending across the body's thinnest axis, at the nodes; fem_free() it. */
fem_vec3 *fem_bending_shape(const fem_stiffness *stiffness, const fem_mesh *mesh);

/* The share by which the mesh is too stiff in a displacement, from the jumps of its strain between
 * tets (Zienkiewicz and Zhu, 1987). */
double fem_stiffness_error(const fem_vec3 *shape, const fem_mesh *mesh,
                           const fem_materials *materials);

#endif
