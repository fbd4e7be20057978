/* Questions about a triangle mesh: the closest point, where a ray hits, and what is inside. */
#ifndef FEM_GEOMETRY_HIERARCHY_H
#define FEM_GEOMETRY_HIERARCHY_H

#include "geometry/tree.h"
#include "geometry/triangles.h"

/* How the triangles under a node look from afar. */
typedef struct {
    fem_vec3 centre, area;
    double radius;
} fem_dipole;

typedef struct {
    fem_triangles mesh; /* a view: its arrays must outlive the hierarchy */
    fem_tree tree;
    fem_dipole *dipoles; /* for each node */
} fem_hierarchy;

typedef struct {
    uint32_t triangle; /* FEM_NONE if there is none in reach */
    fem_vec3 point;
    double distance;
} fem_hit;

/* The mesh need not be welded. Queries change nothing, so threads may share a hierarchy. */
fem_hierarchy fem_hierarchy_build(fem_triangles mesh);
void fem_hierarchy_free(fem_hierarchy *hierarchy);

/* The closest point within `reach`, which may be HUGE_VAL. */
fem_hit fem_hierarchy_closest(const fem_hierarchy *hierarchy, fem_vec3 point, double reach);

/* The first hit within `reach` along a unit direction, on either side of a triangle. */
fem_hit fem_hierarchy_ray(const fem_hierarchy *hierarchy, fem_vec3 origin, fem_vec3 direction,
                          double reach);

/* How often the mesh wraps the point, to within a few hundredths: 1 inside, 0 outside, and in
 * between near a hole (Barill et al., Fast Winding Numbers for Soups and Clouds, 2018). */
double fem_hierarchy_winding(const fem_hierarchy *hierarchy, fem_vec3 point);

/* The same for a closed mesh, exactly and far faster, from the triangles that one ray crosses. */
int fem_hierarchy_crossings(const fem_hierarchy *hierarchy, fem_vec3 point);

/* Also right for a mesh that has holes, overlaps itself or is wholly inside out. */
static inline bool fem_hierarchy_inside(const fem_hierarchy *hierarchy, fem_vec3 point)
{
    return fabs(fem_hierarchy_winding(hierarchy, point)) > 0.5;
}

#endif
