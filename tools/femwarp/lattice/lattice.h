/* Free-form deformation (Sederberg and Parry, 1986), with lattices of any shape (Coquillart, 1990).
 *
 * A point of space has lattice coordinates u, from 0 to 1, at which the weighted sum of the rest
 * points gives that point. It moves by the same sum of the points' shifts. */
#ifndef FEMWARP_LATTICE_LATTICE_H
#define FEMWARP_LATTICE_LATTICE_H

#include "geometry/bvh.h"
#include "lattice/basis.h"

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
    double size;        /* the diagonal [m] */
    uint32_t *welds;    /* the first point at the same place */
    bool pinched[3][2]; /* a side that is a line or a point, such as a cylinder's axis */
    bool *on_border;    /* on any other side */
    size_t seed_count;  /* places spread through a lattice that is no box */
    fem_vec3 *seeds, *seed_points;
    fem_bvh seed_tree;

    /* Set by lattice_settle. The shifts that act in full, and those that fade or NULL. */
    fem_vec3 *firm, *fading;
} lattice;

typedef struct {
    row_weights rows[3];
    fem_mat3 gradients; /* of the three coordinates [1/m] */
    bool singular;      /* there are none: the point is on a pinched side */
    /* How much the border of a local lattice counts here, and the slopes of that. */
    double window;
    fem_vec3 window_slopes;
} lattice_place;

static inline size_t lattice_point_count(const lattice *l)
{
    return l->counts[0] * l->counts[1] * l->counts[2];
}

static inline size_t lattice_stride(const lattice *l, int axis)
{
    return axis == 0 ? 1 : axis == 1 ? l->counts[0] : l->counts[0] * l->counts[1];
}

/* A point's i, j or k. */
static inline size_t lattice_rank(const lattice *l, size_t point, int axis)
{
    return point / lattice_stride(l, axis) % l->counts[axis];
}

/* Call once the rest points are set. False if they are flat or fold over themselves. */
bool lattice_index(lattice *l);

/* Call whenever the shifts have changed. Welded points take the mean of those that have moved. */
void lattice_settle(lattice *l);

/* False if the point is outside a local lattice. */
bool lattice_locate(const lattice *l, fem_vec3 point, lattice_place *place);

/* The shift there, and its Jacobian if that is wanted. */
fem_vec3 lattice_shift(const lattice *l, const lattice_place *place, fem_mat3 *jacobian);
void lattice_free(lattice *l);

#endif
