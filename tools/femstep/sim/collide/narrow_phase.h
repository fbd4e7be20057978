/* Two shapes on their way through a step, and the contacts proposed between them. */
#ifndef SIM_COLLIDE_NARROW_PHASE_H
#define SIM_COLLIDE_NARROW_PHASE_H

#include "collide/collider.h"

/* Features closer than this touch, and an overlap narrower than this is a graze [m]. It covers how
 * far resting bodies sink and how far fresh fragments are out of line. Tiny shapes get less. */
#define SIM_SLOP 2e-4

typedef struct {
    fem_mat3 rotation;
    fem_vec3 origin;
} sim_placing;

static inline fem_vec3 sim_placing_apply(const sim_placing *placing, fem_vec3 point)
{
    return fem_add(placing->origin, fem_mat_apply(placing->rotation, point));
}

/* The half size of the upright box round a turned one. */
static inline fem_vec3 sim_turned_extent(const fem_mat3 *rotation, fem_vec3 half)
{
    return fem_vec(fem_dot(sim_absolute(rotation->row[0]), half),
                   fem_dot(sim_absolute(rotation->row[1]), half),
                   fem_dot(sim_absolute(rotation->row[2]), half));
}

/* Bounds in the shape's own frame; not for the floor. */
static inline fem_aabb sim_shape_box(const sim_shape *shape)
{
    if (shape->kind == SIM_SHAPE_MESH)
        return shape->collider->box;
    double r = shape->half_size.x;
    fem_vec3 half = shape->kind == SIM_SHAPE_BOX ? shape->half_size : fem_vec(r, r, r);
    return (fem_aabb){fem_scale(half, -1), half};
}
static inline double sim_shape_radius(const sim_shape *shape)
{
    return shape->kind == SIM_SHAPE_MESH  ? shape->collider->radius
           : shape->kind == SIM_SHAPE_BOX ? fem_length(shape->half_size)
                                          : shape->half_size.x;
}

/* A point of a shape, in the shape's own frame. */
typedef struct {
    fem_vec3 point;
    fem_vec3 anchor;      /* the middle of its face, or else the point again */
    uint32_t vertices[3]; /* of the collider; needed only where it deforms */
    fem_vec3 weights;
} sim_site;

static inline sim_site sim_site_at(fem_vec3 point)
{
    return (sim_site){.point = point, .anchor = point, .weights = {{1, 0, 0}}};
}
static inline sim_site sim_site_on_vertex(const sim_collider *collider, uint32_t vertex)
{
    fem_vec3 point = collider->points[vertex];
    return (sim_site){point, point, {vertex, vertex, vertex}, {{1, 0, 0}}};
}
static inline sim_site sim_site_on_face(const sim_collider *collider, uint32_t triangle,
                                        fem_vec3 weights)
{
    const uint32_t *corners = collider->triangles[triangle];
    return (sim_site){sim_blend(collider->points, corners, weights),
                      sim_blend(collider->points, corners, fem_vec(1. / 3, 1. / 3, 1. / 3)),
                      {corners[0], corners[1], corners[2]},
                      weights};
}

typedef enum {
    SIM_FEATURE_POINT,  /* of a sphere or a box */
    SIM_FEATURE_VERTEX, /* of side 0; the next is of side 1 */
    SIM_FEATURE_EDGES = SIM_FEATURE_VERTEX + 2,
} sim_feature_kind;

static inline uint64_t sim_feature(int kind, uint32_t first, uint32_t second)
{
    return (uint64_t)kind << 62 | (uint64_t)first << 31 | second;
}

/* A contact that has yet to pass the reduction. Its vertices are still the colliders'. */
typedef struct {
    sim_contact_point touch;
    fem_vec3 anchors[2]; /* in the world */
    double time;         /* the share of the step at which it was found */
    double distance;     /* still to go until it touches, for ranking: the gap, if it is near [m] */
    bool doubtful;       /* it is deep, yet its point is not inside the other shape */
    bool exact;          /* its plane does part the two surfaces round it */
    bool dropped;
} sim_candidate;

typedef FEM_LIST(sim_candidate) sim_candidates;

/* Memory that one task reuses from pair to pair. Starts as {0}. */
typedef struct {
    sim_candidates candidates;
    fem_indices found;                               /* the last answer of a tree */
    fem_indices triangles[2], vertices[2], edges[2]; /* of each side, near the other */
    fem_indices marks, order, suspects[2];
    FEM_LIST(float) heights[2];
    fem_vec3 parting; /* of the last slab that this pair was laid along, or 0 */
    FEM_LIST(uint64_t) keys;
} sim_pair_workspace;

void sim_pair_workspace_free(sim_pair_workspace *work);

/* A step in which a shape turns far is cut into slices, along each of which every point is taken
 * to move in a straight line. A `time` runs from 0 to 1 through the slice. */
typedef struct {
    const sim_shape *shapes[2];
    uint32_t indices[2];
    double step;
    double reach; /* features this near may meet whatever their velocities say [m] */
    double slop;  /* SIM_SLOP, or less between tiny shapes [m] */
    double size;  /* the diagonal of the smaller shape's box [m] */

    double turn; /* of both together, in the step [rad] */

    int slice, slice_count;
    sim_placing placings[2][2]; /* in the world, by side, at the slice's start and end */

    sim_pair_workspace *work;
    const fem_threads *threads; /* NULL unless the pair has the threads to itself */
} sim_pair;

/* Whether a thin shape meets something other than the floor: see thin/thin.h. */
static inline bool sim_pair_is_thin(const sim_pair *pair)
{
    return pair->shapes[1]->kind != SIM_SHAPE_FLOOR &&
           (sim_shape_is_thin(pair->shapes[0]) || sim_shape_is_thin(pair->shapes[1]));
}

/* Sets the pair up for its first slice. */
void sim_pair_start(sim_pair *pair, const sim_shape *shapes, uint32_t first, uint32_t second,
                    double step);
/* Moves on to the next slice, if there is one. */
bool sim_pair_advance(sim_pair *pair);

/* Where a shape is after `seconds`. A sphere is not turned. */
sim_placing sim_shape_placing(const sim_shape *shape, double seconds);

/* One placing as seen from another. */
sim_placing sim_placing_within(const sim_placing *placing, const sim_placing *frame);

/* A direction in the frame of `side` at `time`, in the world. */
fem_vec3 sim_pair_direction(const sim_pair *pair, int side, fem_vec3 direction, double time);

/* How far a side's point of a contact travels in the step at its present velocity. */
fem_vec3 sim_pair_travel(const sim_pair *pair, const sim_contact_point *touch, int side);

/* Proposes that `own`, on `side`, meets `other` at `time`. The normal is in the world and points
 * towards `side`. A sphere's site is its centre. Returns the candidate. */
sim_candidate *sim_pair_propose(const sim_pair *pair, int side, const sim_site *own,
                                const sim_site *other, fem_vec3 normal, double time,
                                uint64_t feature);

/* Each adds the candidates of the current slice. The kind named first is on side 0. */
void sim_collide_floor(const sim_pair *pair); /* the floor is side 1; it needs no slices */
void sim_collide_spheres(const sim_pair *pair);
void sim_collide_sphere_box(const sim_pair *pair);
void sim_collide_sphere_mesh(const sim_pair *pair);
void sim_collide_boxes(const sim_pair *pair);
void sim_collide_meshes(const sim_pair *pair);
void sim_collide_self(const sim_pair *pair);

/* Of the candidates from `first` on, which a later slice has found, keeps the new ones that will be
 * hit. Tells whether there are any. */
bool sim_pair_keep_arrivals(const sim_pair *pair, size_t first);

/* Widens the gaps that a point would close on a straight line but not on its arc. */
void sim_pair_allow_for_arcs(const sim_pair *pair);

/* Appends to `touches` the candidates that are worth solving for. */
void sim_manifold_reduce(const sim_pair *pair, sim_contact_points *touches);

#endif
