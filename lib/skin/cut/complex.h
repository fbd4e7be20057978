/* A labelled, non-manifold triangle complex: facets that divide space into labelled regions. Any
 * number may meet at an edge. A solid has one label; a crack pattern has walls that run out of the
 * body's AABB; a solid cut into pieces is the overlay of the two. */
#ifndef FEM_SKIN_CUT_COMPLEX_H
#define FEM_SKIN_CUT_COMPLEX_H

#include "geometry/triangles.h"

typedef struct {
    uint32_t corners[3];
    uint32_t sides[2]; /* the labels behind and in front of it; FEM_NONE is outside */
    uint32_t crack;    /* the pattern whose wall it is; FEM_NONE on the surface of the solid */
    uint32_t source;   /* the triangle it is a part of; FEM_NONE for a cap over a hole */
    bool is_sheet;     /* part of a sheet that encloses nothing: it is cut, but divides no space */
} fem_facet;

/* Starts as {0}. Some points may be unused. */
typedef struct {
    FEM_LIST(fem_vec3) points;
    FEM_LIST(fem_facet) facets;
} fem_complex;

/* Walls, and one point whose label is known. Every other label follows from the walls crossed. */
typedef struct {
    fem_complex walls;
    fem_vec3 anchor;
    uint32_t anchor_label;
} fem_pattern;

void fem_complex_free(fem_complex *complex);
uint32_t fem_complex_add_point(fem_complex *complex, fem_vec3 point);
void fem_complex_drop_unused(fem_complex *complex);

/* Splits every edge longer than `longest`, and leaves out what does not touch `within`. */
void fem_complex_refine(fem_complex *complex, double longest, fem_aabb within);

static inline fem_vec3 fem_facet_corner(const fem_complex *complex, const fem_facet *facet, int i)
{
    return complex->points.items[facet->corners[i]];
}

/* The normal times the area. */
static inline fem_vec3 fem_facet_area(const fem_complex *complex, const fem_facet *facet)
{
    fem_vec3 a = fem_facet_corner(complex, facet, 0);
    return fem_scale(fem_cross(fem_sub(fem_facet_corner(complex, facet, 1), a),
                               fem_sub(fem_facet_corner(complex, facet, 2), a)),
                     0.5);
}

static inline fem_vec3 fem_facet_centre(const fem_complex *complex, const fem_facet *facet)
{
    fem_vec3 sum =
        fem_add(fem_facet_corner(complex, facet, 0), fem_facet_corner(complex, facet, 1));
    return fem_scale(fem_add(sum, fem_facet_corner(complex, facet, 2)), 1.0 / 3);
}

static inline fem_aabb fem_facet_box(const fem_complex *complex, const fem_facet *facet)
{
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 3; i++)
        box = fem_aabb_include(box, fem_facet_corner(complex, facet, i));
    return box;
}

/* The label on one side of the facet, for winding numbers: a sheet has none. */
static inline uint32_t fem_facet_region(const fem_facet *facet, int side)
{
    return facet->is_sheet ? FEM_NONE : facet->sides[side];
}

/* The same facet on other corners. */
static inline fem_facet fem_facet_on(fem_facet facet, uint32_t a, uint32_t b, uint32_t c)
{
    facet.corners[0] = a;
    facet.corners[1] = b;
    facet.corners[2] = c;
    return facet;
}

#endif
