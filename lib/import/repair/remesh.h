/* Making a mesh coarser, finer or better shaped. Each of these works in place on a mesh that owns
 * its arrays, keeps a closed manifold mesh so, and leaves boundaries where they are. */
#ifndef FEM_IMPORT_REPAIR_REMESH_H
#define FEM_IMPORT_REPAIR_REMESH_H

#include "geometry/triangle_bvh.h"

typedef struct {
    double tolerance; /* root mean square distance of a vertex from the faces it stands for [m] */
    double longest;   /* no edge grows past this [m] */
    double shortest;  /* within the budget, only edges under this are collapsed [m] */
    size_t budget;    /* triangles */
    double max_tolerance; /* to which it may rise to meet the budget; edges then grow too */
    bool avoid_slivers;   /* at the cost of more triangles */
    const bool *locked;   /* or NULL: vertices that must stay where they are */
} fem_simplify_options;

/* Collapses edges in order of quadric error (Garland and Heckbert, 1997). Sharp edges, corners and
 * the bounding box stay. The budget is missed if the mesh has too many parts or handles. */
void fem_simplify(fem_triangles *mesh, fem_simplify_options options);

/* Halves edges until none is over `longest`. */
void fem_split_edges(fem_triangles *mesh, double longest);

/* Flips edges where that improves the triangles and moves the surface by at most `tolerance`. */
void fem_flip_edges(fem_triangles *mesh, double tolerance);

/* Moves each vertex to the closest point of the target that faces its way, if one is in range and
 * no triangle is degraded. Returns each vertex's triangle there, or FEM_NONE; fem_free() it. */
uint32_t *fem_project(fem_triangles *mesh, const fem_triangle_bvh *target, double max_distance);

#endif
