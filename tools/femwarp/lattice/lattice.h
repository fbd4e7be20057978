/* Free-form deformation (Sederberg and Parry, 1986), with lattices of any shape (Coquillart, 1990).
 *
 * A point of space has lattice coordinates u, from 0 to 1, at which the weighted sum of the rest
 * points gives that point. It moves by the same sum of the points' shifts. */
#ifndef FEMWARP_LATTICE_LATTICE_H
#define FEMWARP_LATTICE_LATTICE_H

#include "base/status.h"
#include "geometry/bvh.h"
#include "lattice/basis.h"
#include <stdio.h>

typedef enum { SHAPE_BOX, SHAPE_CYLINDER, SHAPE_SPHERE, SHAPE_FREE } lattice_shape;

typedef struct {
    basis basis;
    bool local; /* nothing outside it moves */
    size_t counts[3];
    bool closed[3];

    lattice_shape shape;
    fem_aabb box;          /* of a box */
    fem_vec3 centre;       /* of a cylinder or sphere */
    double radius, length; /* [m] */
    int axis;

    fem_vec3 *rest, *shifts; /* [i + counts[0] (j + counts[1] k)] */

    /* Set by lattice_index. */
    double size;           /* the diagonal [m] */
    uint32_t *welds;       /* the first point at the same position */
    bool degenerate[3][2]; /* a side collapsed to a line or a point */
    bool *on_border;       /* on any other side */
    size_t seed_count;     /* starting guesses for inverting a non-box lattice */
    fem_vec3 *seeds, *seed_points;
    fem_bvh seed_bvh;

    /* Set by lattice_update. The shifts that act in full, and those that fade (or NULL). */
    fem_vec3 *full, *fading;
} lattice;

typedef struct {
    row_weights rows[3];
    fem_mat3 gradients; /* of the three coordinates [1/m] */
    bool singular;      /* the point is on a degenerate side, and has no gradients */
    /* The weight of a local lattice's border points here, and its derivatives in u. */
    double window;
    fem_vec3 window_slopes;
} lattice_sample;

static inline size_t lattice_point_count(const lattice *l)
{
    return l->counts[0] * l->counts[1] * l->counts[2];
}

static inline size_t lattice_stride(const lattice *l, int axis)
{
    return axis == 0 ? 1 : axis == 1 ? l->counts[0] : l->counts[0] * l->counts[1];
}

/* A point's i, j or k. */
static inline size_t lattice_coordinate(const lattice *l, size_t point, int axis)
{
    return point / lattice_stride(l, axis) % l->counts[axis];
}

/* Call once the rest points are set. False if they are flat or fold over themselves. */
bool lattice_index(lattice *l);

/* Call whenever the shifts have changed. Welded points take the mean of those that have moved. */
void lattice_update(lattice *l);

/* False if the point is outside a local lattice. */
bool lattice_locate(const lattice *l, fem_vec3 point, lattice_sample *sample);

/* The shift there, and its Jacobian if that is wanted. */
fem_vec3 lattice_shift(const lattice *l, const lattice_sample *sample, fem_mat3 *jacobian);
void lattice_free(lattice *l);

/* Closes the axis that goes round a cylinder or sphere, and checks the counts. */
fem_status lattice_check_counts(lattice *l, fem_error *err);

/* Sets the rest points from the shape and counts, with no shifts. A free one starts as a box. */
void lattice_lay_out(lattice *l);

/* Reads SHAPE[,AXIS][,I,J,K] into a lattice that has yet to be fitted. */
fem_status lattice_parse_shape(lattice *l, const char *text, fem_error *err);

/* Sizes the shape in round numbers to hold the points, and lays it out. */
void lattice_fit(lattice *l, const fem_vec3 *points, size_t count);

/* The same for a local lattice, which is to lie within these bounds and touch them. */
void lattice_fit_within(lattice *l, fem_aabb bounds);

typedef struct {
    fem_vec3 from, to;
    double weight; /* the falloff weight at `from` */
} drag;

/* Direct manipulation (Hsu, Hughes and Kaufman, 1992). Adds the minimum-norm change of the shifts
 * that brings the points nearest to their targets, in the least-squares sense. */
void lattice_drag(lattice *l, const drag *drags, size_t count);

/* The man page gives the text format. Free the lattice even after a failed read. */
fem_status lattice_read(lattice *l, const char *path, fem_error *err);
void lattice_write(const lattice *l, FILE *file);

#endif
