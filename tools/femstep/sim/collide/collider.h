/* A collider's data: a welded triangle surface in its shape's own frame. */
#ifndef SIM_COLLIDE_COLLIDER_H
#define SIM_COLLIDE_COLLIDER_H

#include "base/sets.h"
#include "collide/adjacency.h"
#include "collide/bvh.h"
#include "collide/collide.h"

/* An edge's dihedral is 1 - cos(the angle between its faces' normals), negated if it is concave. */
#define SIM_FLAT_EDGE 4e-5F  /* half a degree */
#define SIM_SHARP_EDGE 0.13F /* 30 degrees */
/* Past 172 degrees the normals of a deforming shape cannot tell a sharp ridge from a crack tip, so
 * an edge that is so at rest keeps its sign. */
#define SIM_FOLDED_EDGE 1.99F

/* How far beyond an edge a face's plane still gives contacts [m]. Past a concave edge the plane
 * continues inside the solid, where a vertex may be at `depth`; past a gently convex one, a vertex
 * at `height` may be over neither face. */
static inline double sim_overhang(float dihedral, double height, double depth)
{
    double slope = sqrtf(fabsf(dihedral) / 2); /* the sine of half the angle */
    return dihedral < 0 ? fem_min(2 * slope, 1) * depth
                        : (dihedral < SIM_SHARP_EDGE) * slope * height;
}

/* Entry k of each array is for the edge from corner k to the next. */
typedef struct {
    fem_vec3 normal;          /* zero if the triangle has no area */
    fem_vec3 edge_normals[3]; /* unit, in the plane, from the edge into the triangle */
    float lengths[3], dihedrals[3];
    int8_t folds[3]; /* the sign of a dihedral that is folded at rest, or 0 */
} sim_facet;

/* Up to this many vertices, a linear scan is faster than the BVH. */
enum { SIM_SMALL_MESH = 400 };

typedef struct sim_cluster_bvh sim_cluster_bvh;

struct sim_collider {
    size_t vertex_count, triangle_count;
    uint32_t *sources; /* the caller's index of each vertex */
    uint32_t (*triangles)[3];
    uint32_t *twins;  /* by half-edge; the lower of two twins identifies their edge */
    fem_groups rings; /* one-rings: the half-edges that leave each vertex */
    /* By triangle: bit k if it owns its vertex k, and bit 3 + k if it owns its edge k. */
    uint8_t *owned;
    fem_vec3 *rest;
    double edge_length; /* the mean, at rest [m] */
    bool genus_zero;    /* closed, connected and without handles */
    bool convex_at_rest;
    /* No opposed faces are nearer than this at rest [m]. Negative if unknown or cracked. */
    double clearance;
    bool sheet; /* two-sided, with no inside */

    fem_vec3 *points; /* current */
    fem_vec3 *moves;  /* each vertex's own travel in the step; NULL while the shape is rigid */
    fem_aabb box;     /* of the points, over the whole step */
    double radius;    /* likewise, about the origin [m] */
    double max_move;
    fem_vec3 centroid; /* the mean of the points */
    /* The points of a small mesh in SIMD layout, padded with the last. Updated with the facets. */
    sim_floats4 (*packed)[3];

    bool may_fold; /* it is deformed enough to need testing against itself */
    bool fitted;   /* the facets and the BVH are up to date */
    bool convex;   /* in one piece, and nowhere concave */
    sim_facet *facets;
    sim_bvh tree;

    /* A thin collider has the caller's own vertices, and a cluster BVH in place of the facets and
     * `tree`. Any other gets a cluster BVH when it is first paired with a thin one. */
    float *radii; /* by vertex, or NULL unless it is thin [m] */
    double min_radius, max_radius;
    uint32_t body_id;
    fem_vec3 rest_origin;
    sim_cluster_bvh *_Atomic cluster_bvh;

    sim_collider *full; /* or NULL: the rigid shape that this one is a coarser copy of; owned */
};

/* For the floor, where a penetrating corner is visible and full detail is cheap. */
static inline const sim_collider *sim_collider_finest(const sim_collider *collider)
{
    return collider->full ? collider->full : collider;
}

/* Copies a deforming shape's vertices and bounds them, which is all that the broad phase needs. */
void sim_collider_load(sim_collider *collider, const sim_shape *shape, double step);

/* Sets `clearance`, if the collider has never been loaded. */
void sim_collider_measure_clearance(sim_collider *collider);

/* Whether a loaded collider is deformed enough for two of its parts to come within `margin`. */
bool sim_collider_may_fold(const sim_collider *collider, double margin);

/* Refits the facets and both BVHs, unless they are up to date. */
void sim_collider_fit(sim_collider *collider, const fem_threads *threads);

static inline uint32_t sim_collider_start(const sim_collider *collider, uint32_t half_edge)
{
    return ((const uint32_t *)collider->triangles)[half_edge];
}
static inline uint32_t sim_collider_end(const sim_collider *collider, uint32_t half_edge)
{
    return sim_collider_start(collider, sim_half_edge_next(half_edge));
}
static inline float sim_dihedral(const sim_collider *collider, uint32_t half_edge)
{
    return collider->facets[half_edge / 3].dihedrals[half_edge % 3];
}

/* The twin, or the half-edge itself on a boundary. */
static inline uint32_t sim_collider_twin(const sim_collider *collider, uint32_t half_edge)
{
    return collider->twins[half_edge] == FEM_NONE ? half_edge : collider->twins[half_edge];
}

/* Where a vertex is when the fraction `time` of its move is done. */
static inline fem_vec3 sim_collider_point(const sim_collider *c, uint32_t vertex, double time)
{
    return c->moves ? fem_add_scaled(c->points[vertex], time, c->moves[vertex]) : c->points[vertex];
}

/* The sum of `values` at a triangle's corners, by weight. */
static inline fem_vec3 sim_blend(const fem_vec3 *values, const uint32_t corners[3],
                                 fem_vec3 weights)
{
    fem_vec3 sum = fem_scale(values[corners[0]], weights.x);
    sum = fem_add_scaled(sum, weights.y, values[corners[1]]);
    return fem_add_scaled(sum, weights.z, values[corners[2]]);
}

/* Twice a triangle's vector area. */
static inline fem_vec3 sim_triangle_cross(const fem_vec3 *points, const uint32_t v[3])
{
    return fem_cross(fem_sub(points[v[1]], points[v[0]]), fem_sub(points[v[2]], points[v[0]]));
}

/* The point of a triangle with these barycentric coordinates. */
static inline fem_vec3 sim_face_point(const sim_collider *c, uint32_t triangle, fem_vec3 weights)
{
    return sim_blend(c->points, c->triangles[triangle], weights);
}

/* The signed distance of a point from a triangle's plane [m]. */
static inline double sim_face_height(const sim_collider *c, uint32_t triangle, fem_vec3 point)
{
    return fem_dot(c->facets[triangle].normal,
                   fem_sub(point, c->points[c->triangles[triangle][0]]));
}

/* The signed distances of a point inside each edge of a triangle, in its plane [m]. */
static inline fem_vec3 sim_edge_distances(const sim_collider *c, uint32_t triangle, fem_vec3 point)
{
    const uint32_t *corners = c->triangles[triangle];
    const fem_vec3 *normals = c->facets[triangle].edge_normals;
    return fem_vec(fem_dot(normals[0], fem_sub(point, c->points[corners[0]])),
                   fem_dot(normals[1], fem_sub(point, c->points[corners[1]])),
                   fem_dot(normals[2], fem_sub(point, c->points[corners[2]])));
}

/* The barycentric coordinates of a triangle's point nearest to `point`. Those of the corners that
 * play no part are exactly 0. */
fem_vec3 sim_collider_nearest(const sim_collider *collider, uint32_t triangle, fem_vec3 point);

/* The unit normal at a vertex, with the faces weighted by their angles there. */
fem_vec3 sim_collider_vertex_normal(const sim_collider *collider, uint32_t vertex);

/* How many times the solid holds a point. `scratch` is overwritten, here and below. */
int sim_collider_winding(const sim_collider *collider, fem_vec3 point, fem_indices *scratch);
static inline bool sim_collider_contains(const sim_collider *c, fem_vec3 point,
                                         fem_indices *scratch)
{
    return sim_collider_winding(c, point, scratch) > 0;
}

/* The triangle nearest to a point, and how far it is. The search starts at the radius `guess`. */
uint32_t sim_collider_closest(const sim_collider *collider, fem_vec3 point, double guess,
                              double *distance, fem_indices *scratch);

#endif
