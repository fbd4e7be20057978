/* The vertex-face and edge-edge tests of one mesh against another, or against itself.
 *
 * A contact is a feature pair whose plane separates the two surfaces locally: a local minimum of
 * distance (Johnson and Cohen, 2001), or nearly one. */
#ifndef SIM_COLLIDE_FEATURE_TESTS_H
#define SIM_COLLIDE_FEATURE_TESTS_H

#include "collide/midphase.h"
#include "collide/narrow_phase.h"

/* A surface may dip towards a contact's plane by this sine and still count as flat on it. */
#define SIM_FLAT_DIP 0.03
/* A deforming surface conforms to what it touches, so its vertices may dip by this sine. */
#define SIM_SOFT_DIP 0.4

/* On a deforming surface, vertex contacts suffice for a gentle curve. One of two edges must be
 * convex by 10 degrees; the other may then be flat, or concave by as much. */
#define SIM_CURVED_EDGE 0.015F

/* The features of `own` against `other`, in the frame of `other`. */
typedef struct {
    sim_pair *pair;
    int side; /* of `own` */
    const sim_collider *own, *other;
    sim_pose poses[2];                 /* of `own`, at the slice's start and end */
    double depth;                      /* the deepest overlap to look for [m] */
    bool deep;                         /* the meshes are known to overlap deeply */
    const sim_midphase *faces, *edges; /* of `other`; NULL to use its BVH */
    bool *touching;                    /* by vertex of `own`: it touches a face; or NULL */
} sim_mesh_query;

static inline bool sim_query_deforms(const sim_mesh_query *query)
{
    return query->own->moves || query->other->moves;
}

sim_mesh_query sim_query_of(sim_pair *pair, int side);

/* An edge with a smaller dihedral takes part in no contact. */
static inline float sim_min_dihedral(const sim_collider *collider)
{
    return collider->moves ? -SIM_CURVED_EDGE : SIM_FLAT_EDGE;
}

/* Where a vertex of `own` is at the slice's start (0) or end (1). */
static inline fem_vec3 sim_query_point(const sim_mesh_query *q, uint32_t vertex, int end)
{
    return sim_pose_apply(&q->poses[end], sim_collider_point(q->own, vertex, end));
}

/* Rotates a direction from the frame of `other` to that of `own` at `time`. */
static inline fem_vec3 sim_query_to_own(const sim_mesh_query *q, fem_vec3 direction, double time)
{
    fem_vec3 start = fem_mat_apply_transposed(q->poses[0].rotation, direction);
    if (time == 0)
        return start;
    fem_vec3 end = fem_mat_apply_transposed(q->poses[1].rotation, direction);
    return fem_add_scaled(start, time, fem_sub(end, start));
}

/* How a vertex's one-ring lies relative to a plane through the vertex. */
typedef struct {
    double dip;    /* the sine of the steepest edge that runs below the plane, or 0 */
    bool clear;    /* no neighbour is much below a parallel plane `room` further down */
    bool opposing; /* some face at the vertex has a downward normal */
    bool flush;    /* and some face lies flat on the plane */
} sim_support;

/* `up` is in the collider's frame. */
sim_support sim_vertex_support(const sim_collider *collider, uint32_t vertex, fem_vec3 up,
                               double room, double slop, double time);

/* Each adds the candidates of one feature of `own`. */
typedef void sim_feature_test(sim_mesh_query *query, uint32_t feature);
sim_feature_test sim_query_vertex, sim_query_edge;
/* The same for a feature inside the other solid. */
sim_feature_test sim_query_inner_vertex, sim_query_inner_edge;

/* Tells a vertex's deep contacts from those within the margin, which are numbered 0 to 2. */
enum { SIM_DEEP_ID = 4 };

/* Adds the candidate of a vertex of `own` at a point of a triangle of `other`, with its normal. */
sim_candidate *sim_query_add_vertex(sim_mesh_query *q, uint32_t vertex, uint32_t triangle,
                                    fem_vec3 weights, double time, uint32_t id);

/* Calls `test` for each feature, on the pair's threads if it has any, and keeps the order. */
void sim_query_all(sim_mesh_query *query, const fem_indices *features, sim_feature_test *test);

/* For self-collision: whether `own` lay just behind `other` at rest, where their normal is
 * `across`. They are then the two sides of a thin part, which looks exactly like a shallow overlap,
 * or the rest shape intersects itself. */
bool sim_query_is_thin_part(const sim_mesh_query *query, const sim_witness *own,
                            const sim_witness *other, fem_vec3 across);

/* Adds contacts for an overlap that is deeper than the margin. The workspace must hold the edges
 * and triangles of each side that are near the other. */
void sim_collide_overlap(sim_mesh_query queries[2]);

/* An axis that separates the convex hulls of two small meshes, or nearly so. */
typedef struct {
    fem_vec3 towards[2];         /* the axis towards the other side, in each side's frame */
    double overlap, max_overlap; /* of the hulls along it: now, and over the slice [m] */
    bool converged;              /* a positive overlap then proves that the hulls overlap */
} sim_separation;

/* Sets the workspace's `heights` to how far each vertex passes the other mesh's support point along
 * the axis. False if none comes within the margin. */
bool sim_find_separating_axis(sim_mesh_query *query, sim_separation *separation);

/* Whether an edge goes in at one side of a thin part and out at the other. The nearest face is then
 * no way out. */
bool sim_query_passes_through(const sim_mesh_query *query, uint32_t half_edge);

#endif
