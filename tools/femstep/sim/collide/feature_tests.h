/* The vertices and edges of one mesh on their way towards another, or towards itself.
 *
 * A contact is a vertex over a face or an edge across an edge whose plane parts the two surfaces
 * round it: a local minimum of distance (Johnson and Cohen, 2001), or nearly one. */
#ifndef SIM_COLLIDE_FEATURE_TESTS_H
#define SIM_COLLIDE_FEATURE_TESTS_H

#include "collide/midphase.h"
#include "collide/narrow_phase.h"

/* A surface may dip towards a contact's plane by this sine and still count as flat on it. */
#define SIM_FLUSH 0.03
/* A soft surface wraps round things, so its vertices may be this far from being the nearest. */
#define SIM_WRAPPED 0.4

/* Where a surface deforms, the vertices carry a gentle curve well enough. One of two edges must
 * bend by 10 degrees; the other may then be flat, or even hollow by as much. */
#define SIM_BEND_SOFT 0.015F

/* Everything is worked out in the frame of `other`. */
typedef struct {
    const sim_pair *pair;
    int side; /* of `own` */
    const sim_collider *own, *other;
    sim_placing placings[2];           /* of `own`, at the slice's start and end */
    double depth;                      /* the deepest overlap to look for [m] */
    bool entangled;                    /* the meshes are known to overlap deeply */
    const sim_midphase *faces, *edges; /* of `other`; NULL to ask its tree */
    bool *held;                        /* by vertex of `own`: whether it touches a face; or NULL */
} sim_approach;

sim_approach sim_approach_of(const sim_pair *pair, int side);

/* An edge of this collider that is bent less takes part in no contact. */
static inline float sim_least_bend(const sim_collider *collider)
{
    return collider->moves ? -SIM_BEND_SOFT : SIM_BEND_FLAT;
}

/* Where a vertex of `own` is at the slice's start (0) or end (1). */
static inline fem_vec3 sim_approach_point(const sim_approach *a, uint32_t vertex, int end)
{
    return sim_placing_apply(&a->placings[end], sim_collider_point(a->own, vertex, end));
}

/* A direction in the frame of `other`, in that of `own` at `time`. */
static inline fem_vec3 sim_approach_into_own(const sim_approach *a, fem_vec3 direction, double time)
{
    fem_vec3 start = fem_mat_apply_transposed(a->placings[0].rotation, direction);
    if (time == 0)
        return start;
    fem_vec3 end = fem_mat_apply_transposed(a->placings[1].rotation, direction);
    return fem_add_scaled(start, time, fem_sub(end, start));
}

/* How a vertex's neighbourhood lies on a plane through it. */
typedef struct {
    double dip;    /* the sine of the steepest edge that runs below the plane, or 0 */
    bool clear;    /* no neighbour is much below a parallel plane `room` further down */
    bool opposing; /* some face at the vertex looks down */
    bool flush;    /* and some face lies flat on the plane */
} sim_lie;

/* `up` is in the collider's frame. */
sim_lie sim_vertex_lie(const sim_collider *collider, uint32_t vertex, fem_vec3 up, double room,
                       double slop, double time);

/* Each proposes the contacts of one feature of `own`. */
void sim_approach_vertex(const sim_approach *approach, uint32_t vertex);
void sim_approach_edge(const sim_approach *approach, uint32_t half_edge);

/* Calls `test` for each feature, on the pair's threads if it has one, and keeps the order. */
void sim_approach_all(const sim_approach *approach, const fem_indices *features,
                      void (*test)(const sim_approach *, uint32_t));

/* In a mesh against itself: whether `own` lay just behind `other` at rest, when their contact's
 * normal would have been `across`. They are then the two sides of a thin part, which look exactly
 * like a shallow overlap, or the mesh was made crossing itself. */
bool sim_approach_is_thin_part(const sim_approach *approach, const sim_site *own,
                               const sim_site *other, fem_vec3 across);

/* Adds contacts for an overlap that is deeper than the reach. The workspace must hold the edges and
 * triangles of each side that are near the other. */
void sim_collide_overlap(const sim_approach approaches[2]);

/* Two small meshes are first laid along a direction that nearly parts their convex hulls. */
typedef struct {
    fem_vec3 towards[2];          /* the other, in the frame of each side */
    double overlap, most_overlap; /* of the hulls along that direction: now, and in the slice */
    bool settled;                 /* if the overlap is positive, the hulls do overlap */
} sim_slab;

/* Fills the workspace's `heights` with how far each vertex gets past the other mesh's foremost.
 * False if none gets within reach. */
bool sim_find_separating_axis(const sim_approach *approach, sim_slab *slab);

#endif
