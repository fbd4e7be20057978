/* The narrow phase: a pair of shapes over one step, and its candidate contacts. */
#ifndef SIM_COLLIDE_NARROW_PHASE_H
#define SIM_COLLIDE_NARROW_PHASE_H

#include "collide/collider.h"

/* The linear slop [m]: features closer than this touch, and a narrower overlap is ignored. It
 * covers the penetration at rest and the misalignment of new fragments. Tiny shapes get less. */
#define SIM_SLOP 2e-4
#define SIM_SLOP_OF_SIZE 0.01

typedef struct {
    fem_mat3 rotation;
    fem_vec3 origin;
} sim_pose;

static inline fem_vec3 sim_pose_apply(const sim_pose *pose, fem_vec3 point)
{
    return fem_add(pose->origin, fem_mat_apply(pose->rotation, point));
}

/* The half size of the AABB of a rotated box. */
static inline fem_vec3 sim_rotated_extent(const fem_mat3 *rotation, fem_vec3 half)
{
    return fem_vec(fem_dot(sim_vec_abs(rotation->row[0]), half),
                   fem_dot(sim_vec_abs(rotation->row[1]), half),
                   fem_dot(sim_vec_abs(rotation->row[2]), half));
}

/* Bounds in the shape's own frame; not for the floor. */
static inline fem_aabb sim_shape_aabb(const sim_shape *shape)
{
    if (shape->kind == SIM_SHAPE_MESH)
        return shape->collider->box;
    fem_vec3 half =
        shape->kind == SIM_SHAPE_BOX ? shape->half_size : sim_vec_all(shape->half_size.x);
    return (fem_aabb){fem_scale(half, -1), half};
}
static inline double sim_shape_radius(const sim_shape *shape)
{
    return shape->kind == SIM_SHAPE_MESH  ? shape->collider->radius
           : shape->kind == SIM_SHAPE_BOX ? fem_length(shape->half_size)
                                          : shape->half_size.x;
}

/* A witness point: a shape's point of a contact, in the shape's own frame. */
typedef struct {
    fem_vec3 point;
    fem_vec3 centroid;    /* of its face, or else the point again */
    uint32_t vertices[3]; /* of the collider; needed only where it deforms */
    fem_vec3 weights;
} sim_witness;

static inline sim_witness sim_witness_at(fem_vec3 point)
{
    return (sim_witness){.point = point, .centroid = point, .weights = {{1, 0, 0}}};
}
static inline sim_witness sim_witness_on_vertex(const sim_collider *collider, uint32_t vertex)
{
    fem_vec3 point = collider->points[vertex];
    return (sim_witness){point, point, {vertex, vertex, vertex}, {{1, 0, 0}}};
}
static inline sim_witness sim_witness_on_face(const sim_collider *c, uint32_t t, fem_vec3 weights)
{
    const uint32_t *v = c->triangles[t];
    fem_vec3 centroid = sim_face_point(c, t, sim_vec_all(1. / 3));
    return (sim_witness){sim_face_point(c, t, weights), centroid, {v[0], v[1], v[2]}, weights};
}

/* The kinds of feature id. */
enum {
    SIM_FEATURE_POINT,  /* of a sphere or a box */
    SIM_FEATURE_VERTEX, /* of side 0; the next is of side 1 */
    SIM_FEATURE_EDGES = SIM_FEATURE_VERTEX + 2,
};

static inline uint64_t sim_feature(int kind, uint32_t first, uint32_t second)
{
    return (uint64_t)kind << 62 | (uint64_t)first << 31 | second;
}

/* A contact before manifold reduction. Its vertices are still numbered as in the colliders. */
typedef struct {
    sim_contact_point contact;
    fem_vec3 centroids[2]; /* in the world */
    double time;           /* the fraction of the step at which it was found */
    double distance;       /* to travel until it touches, for ranking; the gap if near [m] */
    bool doubtful;         /* it is deep, yet its point is not inside the other shape */
    bool exact;            /* its plane separates the two surfaces locally */
    bool measured;         /* its depth is its distance from the other surface */
    bool dropped;
} sim_candidate;

typedef FEM_LIST(sim_candidate) sim_candidates;

/* Memory that one task reuses from pair to pair. Starts as {0}. */
typedef struct {
    sim_candidates candidates;
    fem_indices found;                               /* the result of the last query */
    fem_indices triangles[2], vertices[2], edges[2]; /* of each side, near the other */
    fem_indices marks, order, pierced[2];
    FEM_LIST(float) heights[2];
    fem_vec3 cached_axis; /* the separating axis of the previous slice, or 0 */
    FEM_LIST(uint64_t) keys;
} sim_pair_workspace;

void sim_pair_workspace_free(sim_pair_workspace *work);

/* A step in which a shape rotates far is divided into slices, in each of which every point is taken
 * to move linearly. A `time` runs from 0 to 1 through the slice. */
typedef struct {
    sim_shape *shapes[2];
    uint32_t indices[2];
    bool self; /* both sides are one shape */
    bool thin; /* a thin shape meets something other than the floor: see thin.h */
    double step;
    double margin; /* speculative: nearer features get a contact at any velocity [m] */
    double slop;   /* SIM_SLOP, or less between tiny shapes [m] */
    double size;   /* the diagonal of the smaller shape's box [m] */

    double turn; /* the sum of both shapes' rotations in the step [rad] */

    int slice, slice_count;
    sim_pose poses[2][2]; /* in the world, by side, at the slice's start and end */

    sim_pair_workspace *work;
    const fem_threads *threads; /* NULL unless the pair has the threads to itself */
} sim_pair;

/* Sets the pair up for its first slice. */
void sim_pair_start(sim_pair *pair, sim_shape *shapes, uint32_t first, uint32_t second,
                    double step);
/* Moves on to the next slice, if there is one. */
bool sim_pair_advance(sim_pair *pair);

/* A shape's pose after `seconds`. A sphere is not rotated. */
sim_pose sim_shape_pose(const sim_shape *shape, double seconds);

/* `pose` in the coordinates of `frame`. */
sim_pose sim_pose_relative(const sim_pose *pose, const sim_pose *frame);

/* A direction in the frame of `side` at `time`, in the world. */
fem_vec3 sim_pair_direction(const sim_pair *pair, int side, fem_vec3 direction, double time);

/* The motion of side 0's point relative to side 1's over the step, at present velocities [m]. */
fem_vec3 sim_pair_travel(const sim_pair *pair, const sim_contact_point *contact);

/* Adds and returns a candidate between `own`, on `side`, and `other` at `time`. The normal is in
 * the world and points towards `side`. A sphere's witness point is its centre. */
sim_candidate *sim_pair_add(sim_pair *pair, int side, const sim_witness *own,
                            const sim_witness *other, fem_vec3 normal, double time,
                            uint64_t feature);

/* Each adds the candidates of the current slice. The kind named first is on side 0. */
void sim_collide_floor(sim_pair *pair); /* the floor is side 1; it needs no slices */
void sim_collide_spheres(sim_pair *pair);
void sim_collide_sphere_box(sim_pair *pair);
void sim_collide_sphere_mesh(sim_pair *pair);
void sim_collide_boxes(sim_pair *pair);
void sim_collide_meshes(sim_pair *pair);
void sim_collide_self(sim_pair *pair);

/* Of a later slice's candidates, from `first` on, keeps those that are new and closing. Returns
 * whether any penetrates within the slice. */
bool sim_pair_keep_new_hits(sim_pair *pair, size_t first);

/* Widens the gaps that a point would close on a straight line but not on its arc. */
void sim_pair_correct_for_arcs(sim_pair *pair);

/* Whether a point of the world is in a shape, or within `slack` of it; not for the floor. */
bool sim_shape_covers(const sim_shape *shape, fem_vec3 point, double slack, fem_indices *scratch);

/* Drops the contacts of deforming shapes with those parts of obstacles that other obstacles hide.
 */
void sim_drop_hidden_contacts(sim_contact_points *contacts, const sim_shape *shapes);

/* In rising order; fastest for lists that are short or nearly sorted. */
void sim_sort_keys(uint64_t *keys, size_t count);

/* Appends the candidates that survive manifold reduction to `contacts`. */
void sim_manifold_reduce(sim_pair *pair, sim_contact_points *contacts);

/* The depth up to which the feature tests can be trusted [m]. */
double sim_pair_certain_depth(const sim_pair *pair);

#endif
