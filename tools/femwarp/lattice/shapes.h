/* The rest points of lattices of regular shape, and lattices that fit a model. */
#ifndef FEMWARP_LATTICE_SHAPES_H
#define FEMWARP_LATTICE_SHAPES_H

#include "base/status.h"
#include "lattice/lattice.h"

/* Closes the axis that goes round a cylinder or sphere, and checks the counts. */
fem_status lattice_check_counts(lattice *l, fem_error *err);

/* Sets the rest points from the shape and counts, with no shifts. A free lattice starts as a box.
 */
void lattice_lay_out(lattice *l);

/* Reads SHAPE[,AXIS][,I,J,K] into a lattice that has yet to be fitted. */
fem_status lattice_parse_plan(lattice *l, const char *text, fem_error *err);

/* Sizes the shape in round numbers to hold the points, and lays it out. */
void lattice_fit(lattice *l, const fem_vec3 *points, size_t count);

/* The same for a local lattice, which is to lie within these bounds and touch them. */
void lattice_fit_within(lattice *l, fem_aabb bounds);

#endif
