/* Queries on a triangle mesh, through a BVH: closest point, ray cast and winding number. */
#ifndef FEM_GEOMETRY_TRIANGLE_BVH_H
#define FEM_GEOMETRY_TRIANGLE_BVH_H

#include "geometry/bvh.h"
#include "geometry/triangles.h"

/* The far-field approximation of the triangles under a node, for winding numbers. */
typedef struct {
    fem_vec3 centre, area;
    double radius;
} fem_dipole;

typedef struct {
    fem_triangles mesh; /* a view: its arrays must outlive the BVH */
    fem_bvh tree;
    fem_dipole *dipoles; /* for each node */
} fem_triangle_bvh;

typedef struct {
    uint32_t triangle; /* FEM_NONE if there is none in range */
    fem_vec3 point;
    double distance;
} fem_hit;

/* The tree alone, whose items are the triangles. */
fem_bvh fem_triangles_tree(const fem_triangles *mesh);

/* The mesh need not be welded. Queries change nothing, so threads may share a BVH. */
fem_triangle_bvh fem_triangle_bvh_build(fem_triangles mesh);
void fem_triangle_bvh_free(fem_triangle_bvh *bvh);

/* The closest point within `max_distance`, which may be HUGE_VAL. */
fem_hit fem_closest_point(const fem_triangle_bvh *bvh, fem_vec3 point, double max_distance);

/* The first hit within `max_distance` along a unit direction, on either side of a triangle. */
fem_hit fem_ray_cast(const fem_triangle_bvh *bvh, fem_vec3 origin, fem_vec3 direction,
                     double max_distance);

/* The generalised winding number, to within a few hundredths: 1 inside, 0 outside, and in between
 * near a hole (Barill et al., Fast Winding Numbers for Soups and Clouds, 2018). */
double fem_winding_number(const fem_triangle_bvh *bvh, fem_vec3 point);

/* The same for a closed mesh, exactly and far faster, from the triangles that one ray crosses. */
int fem_winding_number_exact(const fem_triangle_bvh *bvh, fem_vec3 point);

/* Also right for a mesh that has holes, overlaps itself or is wholly inside out. */
static inline bool fem_is_inside(const fem_triangle_bvh *bvh, fem_vec3 point)
{
    return fabs(fem_winding_number(bvh, point)) > 0.5;
}

#endif
