/* The sample shapes. A new one is a function and a row in main.c. */
#ifndef MESHGEN_SHAPE_H
#define MESHGEN_SHAPE_H

#include "base/memory.h"
#include "base/vec.h"

#include <stdio.h>

typedef struct {
    double radius, height, thickness; /* [m] */
    size_t res;                       /* how finely it is divided */
    size_t naca;                      /* the four digits of an airfoil */
    size_t triangles;                 /* of a shape that has no grid */
} dimensions;

typedef struct {
    fem_vec3 position, normal;
    double u, v;
} face_corner;

typedef struct {
    face_corner corners[4]; /* counter-clockwise from outside */
    size_t count;
    const char *material; /* or NULL */
} face;

typedef FEM_LIST(face) faces;

typedef void shape_maker(faces *out, const dimensions *d);
shape_maker make_box, make_sheet, make_sphere, make_cylinder, make_pot, make_vase, make_bowl,
    make_airfoil, make_arch, make_tube, make_ess, make_roof, make_bunny, make_figure;

/* Corners at the same place count once, so that a quad at a pole becomes a triangle. */
void add_quad(faces *out, face_corner a, face_corner b, face_corner c, face_corner d);
fem_aabb faces_bounds(const faces *shape);

/* Scales about the origin, by a positive factor on each axis. */
void faces_stretch(faces *shape, fem_vec3 factors);

/* Faces that share a place share a vertex. */
void write_obj(FILE *file, const faces *shape, const char *name, bool keep_quads);

/* A point of a curve in the plane, with the material on its left. */
typedef struct {
    double x, y;
    bool sharp;
} outline_point;
typedef FEM_LIST(outline_point) outline;

/* Revolves an outline about the y axis. That of a closed shape starts and ends on the axis. */
void add_revolved(faces *out, const outline *profile, size_t segments);

/* Extrudes an open outline, whose ends are sharp, along z. */
void add_ribbon(faces *out, const outline *curve, double from, double to, size_t segments);

/* Extrudes a closed outline along z, and caps its ends. */
void add_extruded(faces *out, const outline *section, double from, double to, size_t segments);

#endif
