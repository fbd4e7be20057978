/* The vertices and edges of one mesh on their way towards another, or towards itself.
 *
 * A contact is a vertex over a face or an edge across an edge whose plane parts the two surfaces
 * round it: a local minimum of distance (Johnson and Cohen, 2001), or nearly one. */
#ifndef FEMSTEP_COLLIDE_APPROACH_H
#define FEMSTEP_COLLIDE_APPROACH_H

#include "collide/pair.h"
#include "collide/shortlist.h"

/* A surface may dip towards a contact's plane by this sine and still count as flat on it. */
#define FEM_FLUSH 0.03
/* A soft surface wraps round things, so its vertices may be this far from being the nearest. */
#define FEM_WRAPPED 0.4

/* Where a surface deforms, the vertices carry a gentle curve well enough. One of two edges must
 * bend by 10 degrees; the other may then be flat, or even hollow by as much. */
#define FEM_BEND_SOFT 0.015F

/* Everything is worked out in the frame of `other`. */
typedef struct {
    const fem_pair *pair;
    int side; /* of `own` */
    const fem_collider *own, *other;
    fem_placing placings[2];            /* of `own`, at the slice's start and end */
    double depth;                       /* the deepest overlap to look for [m] */
    bool entangled;                     /* the meshes are known to overlap deeply */
    const fem_shortlist *faces, *edges; /* of `other`; NULL to ask its tree */
    bool *held;                         /* by vertex of `own`: whether it touches a face; or NULL */
} fem_approach;

fem_approach fem_approach_of(const fem_pair *pair, int side);

/* An edge of this collider that is bent less takes part in no contact. */
static inline float fem_least_bend(const fem_collider *collider)
{
    return collider->moves ? -FEM_BEND_SOFT : FEM_BEND_FLAT;
}

/* Where a vertex of `own` is at the slice's start (0) or end (1). */
static inline fem_vec3 fem_approach_point(const fem_approach *a, uint32_t vertex, int end)
{
    return fem_placing_apply(&a->placings[end], fem_collider_point(a->own, vertex, end));
}

/* A direction in the frame of `other`, in that of `own` at `time`. */
static inline fem_vec3 fem_approach_into_own(const fem_approach *a, fem_vec3 direction, double time)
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
} fem_lie;

/* `up` is in the collider's frame. */
fem_lie fem_vertex_lie(const fem_collider *collider, uint32_t vertex, fem_vec3 up, double room,
                       double slop, double time);

/* Each proposes the contacts of one feature of `own`. */
void fem_approach_vertex(const fem_approach *approach, uint32_t vertex);
void fem_approach_edge(const fem_approach *approach, uint32_t half_edge);

/* Calls `test` for each feature, on the pair's team if it has one, and keeps the order. */
void fem_approach_all(const fem_approach *approach, const fem_indices *features,
                      void (*test)(const fem_approach *, uint32_t));

/* In a mesh against itself: whether `own` lay just behind `other` at rest, when their contact's
 * normal would have been `across`. They are then the two sides of a thin part, which look exactly
 * like a shallow overlap, or the mesh was made crossing itself. */
bool fem_approach_is_thin_part(const fem_approach *approach, const fem_site *own,
                               const fem_site *other, fem_vec3 across);

/* Adds contacts for an overlap that is deeper than the reach. The workspace must hold the edges and
 * triangles of each side that are near the other. */
void fem_collide_overlap(const fem_approach approaches[2]);

/* Two small meshes are first laid along a direction that nearly parts their convex hulls. */
typedef struct {
    fem_vec3 towards[2];          /* the other, in the frame of each side */
    double overlap, most_overlap; /* of the hulls along that direction: now, and in the slice */
    bool settled;                 /* if the overlap is positive, the hulls do overlap */
} fem_slab;

/* Fills the workspace's `heights` with how far each vertex gets past the other mesh's foremost.
 * False if none gets within reach. */
bool fem_find_slab(const fem_approach *approach, fem_slab *slab);

#endif
