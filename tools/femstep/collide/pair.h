/* Two shapes on their way through a step, and the contacts proposed between them. */
#ifndef FEMSTEP_COLLIDE_PAIR_H
#define FEMSTEP_COLLIDE_PAIR_H

#include "collide/collider.h"

/* Features closer than this touch, and an overlap narrower than this is a graze [m]. It covers how
 * far resting bodies sink and how far fresh fragments are out of line. Tiny shapes get less. */
#define FEM_SLOP 2e-4

typedef struct {
    fem_mat3 rotation;
    fem_vec3 origin;
} fem_placing;

static inline fem_vec3 fem_placing_apply(const fem_placing *placing, fem_vec3 point)
{
    return fem_add(placing->origin, fem_mat_apply(placing->rotation, point));
}

/* The half size of the upright box round a turned one. */
static inline fem_vec3 fem_turned_extent(const fem_mat3 *rotation, fem_vec3 half)
{
    return fem_vec(fem_dot(fem_absolute(rotation->row[0]), half),
                   fem_dot(fem_absolute(rotation->row[1]), half),
                   fem_dot(fem_absolute(rotation->row[2]), half));
}

/* Bounds in the shape's own frame; not for the floor. */
static inline fem_aabb fem_shape_box(const fem_shape *shape)
{
    if (shape->kind == FEM_SHAPE_MESH)
        return shape->collider->box;
    double r = shape->half_size.x;
    fem_vec3 half = shape->kind == FEM_SHAPE_BOX ? shape->half_size : fem_vec(r, r, r);
    return (fem_aabb){fem_scale(half, -1), half};
}
static inline double fem_shape_radius(const fem_shape *shape)
{
    return shape->kind == FEM_SHAPE_MESH  ? shape->collider->radius
           : shape->kind == FEM_SHAPE_BOX ? fem_length(shape->half_size)
                                          : shape->half_size.x;
}

/* A point of a shape, in the shape's own frame. */
typedef struct {
    fem_vec3 point;
    fem_vec3 anchor;      /* the middle of its face, or else the point again */
    uint32_t vertices[3]; /* of the collider; needed only where it deforms */
    fem_vec3 weights;
} fem_site;

static inline fem_site fem_site_at(fem_vec3 point)
{
    return (fem_site){.point = point, .anchor = point, .weights = {{1, 0, 0}}};
}
static inline fem_site fem_site_on_vertex(const fem_collider *collider, uint32_t vertex)
{
    fem_vec3 point = collider->points[vertex];
    return (fem_site){point, point, {vertex, vertex, vertex}, {{1, 0, 0}}};
}
static inline fem_site fem_site_on_face(const fem_collider *collider, uint32_t triangle,
                                        fem_vec3 weights)
{
    const uint32_t *corners = collider->triangles[triangle];
    return (fem_site){fem_blend(collider->points, corners, weights),
                      fem_blend(collider->points, corners, fem_vec(1. / 3, 1. / 3, 1. / 3)),
                      {corners[0], corners[1], corners[2]},
                      weights};
}

typedef enum {
    FEM_FEATURE_POINT,  /* of a sphere or a box */
    FEM_FEATURE_VERTEX, /* of side 0; the next is of side 1 */
    FEM_FEATURE_EDGES = FEM_FEATURE_VERTEX + 2,
} fem_feature_kind;

static inline uint64_t fem_feature(int kind, uint32_t first, uint32_t second)
{
    return (uint64_t)kind << 62 | (uint64_t)first << 31 | second;
}

/* A contact that has yet to pass the reduction. Its vertices are still the colliders'. */
typedef struct {
    fem_touch touch;
    fem_vec3 anchors[2]; /* in the world */
    double time;         /* the share of the step at which it was found */
    double distance;     /* still to go until it touches, for ranking: the gap, if it is near [m] */
    bool doubtful;       /* it is deep, yet its point is not inside the other shape */
    bool exact;          /* its plane does part the two surfaces round it */
    bool dropped;
} fem_candidate;

typedef FEM_LIST(fem_candidate) fem_candidates;

/* Memory that one task reuses from pair to pair. Starts as {0}. */
typedef struct {
    fem_candidates candidates;
    fem_indices found;                               /* the last answer of a tree */
    fem_indices triangles[2], vertices[2], edges[2]; /* of each side, near the other */
    fem_indices marks, order, suspects[2];
    FEM_LIST(float) heights[2];
    fem_vec3 parting; /* of the last slab that this pair was laid along, or 0 */
    FEM_LIST(uint64_t) keys;
} fem_workspace;

void fem_workspace_free(fem_workspace *work);

/* A step in which a shape turns far is cut into slices, along each of which every point is taken
 * to move in a straight line. A `time` runs from 0 to 1 through the slice. */
typedef struct {
    const fem_shape *shapes[2];
    uint32_t indices[2];
    double step;
    double reach; /* features this near may meet whatever their velocities say [m] */
    double slop;  /* FEM_SLOP, or less between tiny shapes [m] */
    double size;  /* the diagonal of the smaller shape's box [m] */

    double turn; /* of both together, in the step [rad] */

    int slice, slice_count;
    fem_placing placings[2][2]; /* in the world, by side, at the slice's start and end */

    fem_workspace *work;
    fem_team *team; /* NULL unless the pair has the team to itself */
} fem_pair;

/* Whether a thin shape meets something other than the floor: see thin/thin.h. */
static inline bool fem_pair_is_thin(const fem_pair *pair)
{
    return pair->shapes[1]->kind != FEM_SHAPE_FLOOR &&
           (fem_shape_is_thin(pair->shapes[0]) || fem_shape_is_thin(pair->shapes[1]));
}

/* Sets the pair up for its first slice. */
void fem_pair_start(fem_pair *pair, const fem_shape *shapes, uint32_t first, uint32_t second,
                    double step);
/* Moves on to the next slice, if there is one. */
bool fem_pair_advance(fem_pair *pair);

/* Where a shape is after `seconds`. A sphere is not turned. */
fem_placing fem_shape_placing(const fem_shape *shape, double seconds);

/* One placing as seen from another. */
fem_placing fem_placing_within(const fem_placing *placing, const fem_placing *frame);

/* A direction in the frame of `side` at `time`, in the world. */
fem_vec3 fem_pair_direction(const fem_pair *pair, int side, fem_vec3 direction, double time);

/* How far a side's point of a contact travels in the step at its present velocity. */
fem_vec3 fem_pair_travel(const fem_pair *pair, const fem_touch *touch, int side);

/* Proposes that `own`, on `side`, meets `other` at `time`. The normal is in the world and points
 * towards `side`. A sphere's site is its centre. Returns the candidate. */
fem_candidate *fem_pair_propose(const fem_pair *pair, int side, const fem_site *own,
                                const fem_site *other, fem_vec3 normal, double time,
                                uint64_t feature);

/* Each adds the candidates of the current slice. The kind named first is on side 0. */
void fem_collide_floor(const fem_pair *pair); /* the floor is side 1; it needs no slices */
void fem_collide_spheres(const fem_pair *pair);
void fem_collide_sphere_box(const fem_pair *pair);
void fem_collide_sphere_mesh(const fem_pair *pair);
void fem_collide_boxes(const fem_pair *pair);
void fem_collide_meshes(const fem_pair *pair);
void fem_collide_self(const fem_pair *pair);

/* Of the candidates from `first` on, which a later slice has found, keeps the new ones that will be
 * hit. Tells whether there are any. */
bool fem_pair_keep_arrivals(const fem_pair *pair, size_t first);

/* Widens the gaps that a point would close on a straight line but not on its arc. */
void fem_pair_allow_for_arcs(const fem_pair *pair);

/* Appends to `touches` the candidates that are worth solving for. */
void fem_pair_reduce(const fem_pair *pair, fem_touches *touches);

#endif
