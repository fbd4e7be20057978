/* The inside of a collider: a welded surface in its shape's own frame. */
#ifndef SIM_COLLIDE_COLLIDER_H
#define SIM_COLLIDE_COLLIDER_H

#include "base/sets.h"
#include "collide/adjacency.h"
#include "collide/bvh.h"
#include "collide/collide.h"

/* An edge's bend is 1 - cos(the angle between its faces' normals), negative where it is concave. */
#define SIM_BEND_FLAT 4e-5F  /* half a degree */
#define SIM_BEND_SHARP 0.13F /* 30 degrees */
/* Past 172 degrees the normals of a deforming shape cannot tell a blade from the tip of a crack, so
 * such an edge stays what it was. */
#define SIM_BEND_FOLDED 1.99F

/* How far beyond an edge a face's plane still holds [m]. Past a concave edge the plane runs on
 * inside the solid, where a vertex may have sunk by `depth`; past a gently convex one, a vertex at
 * `height` may be over neither face. */
static inline double sim_overhang(float bend, double height, double depth)
{
    double slope = sqrtf(fabsf(bend) / 2); /* the sine of half the angle */
    return bend < 0 ? fem_min(2 * slope, 1) * depth : (bend < SIM_BEND_SHARP) * slope * height;
}

/* Entry k of each array is for the edge from corner k to the next. */
typedef struct {
    fem_vec3 normal;   /* zero if the triangle has no area */
    fem_vec3 wings[3]; /* unit, in the plane, from the edge into the triangle */
    float lengths[3], bends[3];
} sim_triangle_frame;

/* Up to this many vertices, going through them all is quicker than asking the trees. */
enum { SIM_SMALL_MESH = 400 };

typedef struct sim_cluster_bvh sim_cluster_bvh;

struct sim_collider {
    size_t vertex_count, triangle_count;
    uint32_t *sources; /* the caller's index of each vertex */
    uint32_t (*triangles)[3];
    uint32_t *twins;  /* by half-edge; the lower of two twins stands for their edge */
    fem_groups rings; /* the half-edges that leave each vertex */
    /* By triangle: bit k if it stands for its vertex k, and bit 3 + k if for its edge k. */
    uint8_t *owned;
    fem_vec3 *rest;
    double spacing; /* the mean length of an edge at rest [m] */
    bool whole;     /* closed, and with no hole through it or second part */
    bool convex_at_rest;
    /* At rest no faces this near look at each other [m]. Negative if unknown or cracked. */
    double clearance;
    bool sheet; /* two-sided, with no inside */

    fem_vec3 *points; /* now */
    fem_vec3 *moves;  /* each vertex's own travel in the step; NULL while the shape is rigid */
    fem_aabb box;     /* round the points, on their whole way */
    double radius;    /* likewise, about the origin */
    double longest_move;
    fem_vec3 middle; /* the mean of the points */
    /* The points of a small mesh again, by fours and by axis; the last is repeated to fill its
     * four. Fitted with the facets. */
    sim_floats4 (*packed)[3];

    bool may_fold; /* it is deformed enough to need testing against itself */
    bool fitted;   /* the facets and the tree are those of the points and moves */
    bool convex;   /* in one piece, and nowhere concave */
    sim_triangle_frame *facets;
    sim_bvh tree;

    /* A thin collider has the caller's own vertices, and a quilt in place of facets and a tree. Any
     * other gets a quilt when it first meets a thin one. */
    float *radii; /* by vertex, or NULL unless it is thin [m] */
    double least_radius, most_radius;
    uint32_t family;
    fem_vec3 home;
    sim_cluster_bvh *_Atomic quilt;

    sim_collider *full; /* or NULL: the rigid shape that this one is a coarser copy of; owned */
};

/* A sunken corner shows against the floor, which is cheap enough to meet in full detail. */
static inline const sim_collider *sim_collider_in_full(const sim_collider *collider)
{
    return collider->full ? collider->full : collider;
}

static inline bool sim_shape_is_thin(const sim_shape *shape)
{
    return shape->kind == SIM_SHAPE_MESH && shape->collider->radii;
}

/* Takes over a deforming shape's vertices. This is all that the broad phase needs. */
void sim_collider_load(sim_collider *collider, const sim_shape *shape, double step);

/* Sets `clearance`, if the collider has never been loaded. */
void sim_collider_measure_clearance(sim_collider *collider);

/* Whether a loaded collider is far enough from its rest shape for two parts to come within `reach`.
 */
bool sim_collider_may_fold(const sim_collider *collider, double reach);

/* Brings the facets, the tree and the quilt up to date, unless they are. */
void sim_collider_fit(sim_collider *collider, const fem_threads *threads);

static inline uint32_t sim_collider_start(const sim_collider *collider, uint32_t half_edge)
{
    return ((const uint32_t *)collider->triangles)[half_edge];
}
static inline uint32_t sim_collider_end(const sim_collider *collider, uint32_t half_edge)
{
    return sim_collider_start(collider, sim_half_edge_next(half_edge));
}
static inline float sim_collider_bend(const sim_collider *collider, uint32_t half_edge)
{
    return collider->facets[half_edge / 3].bends[half_edge % 3];
}

/* Where a vertex is when the share `time` of its move is done. */
static inline fem_vec3 sim_collider_point(const sim_collider *collider, uint32_t vertex,
                                          double time)
{
    return collider->moves ? fem_add_scaled(collider->points[vertex], time, collider->moves[vertex])
                           : collider->points[vertex];
}

/* The sum of `values` at a triangle's corners, by weight. */
static inline fem_vec3 sim_blend(const fem_vec3 *values, const uint32_t corners[3],
                                 fem_vec3 weights)
{
    fem_vec3 sum = fem_scale(values[corners[0]], weights.x);
    sum = fem_add_scaled(sum, weights.y, values[corners[1]]);
    return fem_add_scaled(sum, weights.z, values[corners[2]]);
}

/* How far a point is within each edge of a triangle, seen along its normal. */
static inline fem_vec3 sim_collider_insides(const sim_collider *collider, uint32_t triangle,
                                            fem_vec3 point)
{
    const uint32_t *corners = collider->triangles[triangle];
    const fem_vec3 *wings = collider->facets[triangle].wings;
    return fem_vec(fem_dot(wings[0], fem_sub(point, collider->points[corners[0]])),
                   fem_dot(wings[1], fem_sub(point, collider->points[corners[1]])),
                   fem_dot(wings[2], fem_sub(point, collider->points[corners[2]])));
}

/* The barycentric coordinates of a triangle's point nearest to `point`. Those of the corners that
 * play no part are exactly 0. */
fem_vec3 sim_collider_nearest(const sim_collider *collider, uint32_t triangle, fem_vec3 point);

/* The unit normal at a vertex, with the faces weighted by their angles there. */
fem_vec3 sim_collider_vertex_normal(const sim_collider *collider, uint32_t vertex);

/* Whether the solid holds a point. `scratch` is overwritten, here and below. */
bool sim_collider_holds(const sim_collider *collider, fem_vec3 point, fem_indices *scratch);

/* The triangle nearest to a point, and how far it is. The search starts at the radius `guess`. */
uint32_t sim_collider_closest(const sim_collider *collider, fem_vec3 point, double guess,
                              double *distance, fem_indices *scratch);

#endif
