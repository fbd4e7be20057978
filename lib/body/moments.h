/* A measure on a tet (its material, or a patch of surface), known by its moments up to degree 2. */
#ifndef FEM_BODY_MOMENTS_H
#define FEM_BODY_MOMENTS_H

#include "body/mesh.h"

typedef struct {
    double at[4];
} fem_barycentric;

/* The integrals of the quadratic Bernstein polynomials: l_i^2 for each corner, and then 2 l_i l_j
 * for each edge. They add up to the whole measure. */
typedef struct {
    double at[FEM_TET_NODES];
} fem_measure;

void fem_bernstein(double values[FEM_TET_NODES], fem_barycentric point);

/* Adds `weight`, spread evenly over a simplex of 1 to 4 corners. */
void fem_measure_add(fem_measure *sum, double weight, const fem_barycentric *corners, int count);

double fem_measure_total(const fem_measure *moments);
fem_barycentric fem_measure_mean(const fem_measure *moments);

/* Four points of equal weight with the same moments: the corners of a regular tetrahedron,
 * stretched along the axes of the covariance. For a whole tet they are Gauss's rule. */
void fem_measure_points(fem_barycentric points[FEM_TET_POINTS], const fem_measure *moments);

/* Of a tet's material, as shares of the tet's volume. */
fem_measure fem_tet_material(const fem_mesh *mesh, size_t tet);

/* The corners of the tetrahedron with the centre and the covariance of a tet's material. */
void fem_tet_equivalent_simplex(fem_barycentric corners[4], const fem_mesh *mesh, size_t tet);

static inline fem_barycentric fem_barycentric_mix(fem_barycentric a, double share,
                                                  fem_barycentric b)
{
    for (int i = 0; i < 4; i++)
        a.at[i] += share * (b.at[i] - a.at[i]);
    return a;
}

/* A point of the tet near this one. */
static inline fem_barycentric fem_barycentric_clamp(fem_barycentric a)
{
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += a.at[i] = fem_max(a.at[i], 0);
    for (int i = 0; i < 4; i++)
        a.at[i] = sum > 0 ? a.at[i] / sum : 0.25;
    return a;
}

/* A convex polygon. A triangle that is cut by 13 planes still fits. */
typedef struct {
    fem_barycentric corners[16];
    int count;
} fem_tet_polygon;

/* Keeps the part where plane . l is at least 0. Returns whether any is left. */
bool fem_tet_polygon_clip(fem_tet_polygon *polygon, fem_barycentric plane);

/* Likewise the part that lies in a box, in rest coordinates. */
bool fem_tet_polygon_clip_to_box(fem_tet_polygon *polygon, const fem_mesh *mesh, size_t tet,
                                 fem_aabb box);

/* The mean of its corners. */
fem_barycentric fem_tet_polygon_centre(const fem_tet_polygon *polygon);

/* The part of a triangle in which no barycentric coordinate is below -slack. `gradients` are the
 * tet's, and `origin` is its first corner. */
bool fem_tet_clip_triangle(fem_tet_polygon *polygon, const fem_vec3 triangle[3],
                           const fem_vec3 gradients[4], fem_vec3 origin, double slack);

#endif
