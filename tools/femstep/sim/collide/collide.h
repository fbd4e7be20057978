/* Collision detection: the contacts that exist or may form within a step. Geometry only. */
#ifndef SIM_COLLIDE_COLLIDE_H
#define SIM_COLLIDE_COLLIDE_H

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vec.h"

/* A triangle surface with its adjacency and its BVH. */
typedef struct sim_collider sim_collider;

/* Copies the triangles, which are counter-clockwise from outside. Edges at the same rest position
 * are joined, except across a crack. A surface that is then still open collides on both sides. */
sim_collider *sim_collider_new(const fem_vec3 *rest, size_t vertex_count,
                               const uint32_t (*triangles)[3], size_t triangle_count);

/* The same in two steps. The first builds the adjacency and the BVH. The collider is usable after
 * the second, which takes the same vertices, all translated by any one amount. What is known to
 * be a solid is never taken as open: a fragment's surface has gaps where a crack in it ends. */
sim_collider *sim_collider_new_unplaced(const fem_vec3 *rest, size_t vertex_count,
                                        const uint32_t (*triangles)[3], size_t triangle_count,
                                        bool is_solid);
void sim_collider_place(sim_collider *collider, const fem_vec3 *rest);

/* A thin collider is the mid-surface of a wall that extends `radii` to either side; it has no
 * inside. Any number of triangles may meet at an edge, with either winding. The pieces of one body
 * have the same `body_id`, above 0, and rest_origin + rest is a vertex's position in that body. */
typedef struct {
    const double *radii; /* by vertex [m] */
    uint32_t body_id;
    fem_vec3 rest_origin;
} sim_thin_spec;
sim_collider *sim_collider_new_thin(const fem_vec3 *rest, size_t vertex_count,
                                    const uint32_t (*triangles)[3], size_t triangle_count,
                                    const sim_thin_spec *spec);

/* For a shell whose nodes lie on its outer surface. `points` have only been translated with those;
 * this rotates their offsets too, which puts them on the mid-surface. */
void sim_collider_mid_surface(const sim_collider *thin, fem_vec3 *points);

/* A closed collider for a rigid shell: both surfaces and the rims of the wall whose mid-surface is
 * at `points`. At rest the outer one is `offsets` from it or, with NULL, along the normals. */
sim_collider *sim_collider_extrude(const sim_collider *thin, const fem_vec3 *points,
                                   const fem_vec3 *offsets);
void sim_collider_free(sim_collider *collider);

/* Moves the vertices of a new collider permanently, for a shape that is rigid from now on. */
void sim_collider_reshape(sim_collider *collider, const fem_vec3 *vertices);

/* The mean, at rest [m]. */
double sim_collider_edge_length(const sim_collider *collider);

typedef enum {
    SIM_SHAPE_FLOOR,  /* everything below origin.y */
    SIM_SHAPE_SPHERE, /* about the origin, of radius half_size.x */
    SIM_SHAPE_BOX,    /* about the origin; it has a collider too */
    SIM_SHAPE_MESH,
} sim_shape_kind;

/* See collide/kept_manifolds.h. Points are in the frames of the pair's sides, and the rest is in
 * that of the other shape. */
typedef struct {
    uint64_t feature;
    fem_vec3 points[2], normal;
    double offset; /* of the gap, from the distance of the points along the normal [m] */
} sim_kept_point;

typedef struct {
    uint64_t other, count; /* a shape's id, and the number of points */
    fem_mat3 rotation;
    fem_vec3 origin;
    double signature[3]; /* tells whether the shapes, their order and the margin are the same */
} sim_kept_manifold;

/* Starts as {0}. */
typedef struct {
    FEM_LIST(sim_kept_manifold) manifolds;
    FEM_LIST(sim_kept_point) points;
} sim_kept_manifolds;

void sim_kept_manifolds_free(sim_kept_manifolds *kept);

/* A point p of a shape is at origin + rotation p, and moves with
 * velocity + spin x (rotation p) + rotation (its own velocity). */
typedef struct {
    sim_shape_kind kind;
    fem_mat3 rotation;
    fem_vec3 origin, velocity, spin; /* without this step's gravity, which belongs in the margin */
    fem_vec3 half_size;
    sim_collider *collider; /* of this shape alone */

    /* NULL for a rigid shape, which uses its collider's own vertices. */
    const fem_vec3 *vertices, *vertex_velocities;

    /* Those of a rigid box or mesh, which the search reads and renews; or NULL. */
    sim_kept_manifolds *manifolds;
    uint64_t id; /* by which the others know it */

    bool is_obstacle;    /* rigid, and nothing pushes it */
    bool passive;        /* fixed or asleep: two passive shapes are not tested */
    bool unchanged;      /* passive, and its vertices are as at the last call */
    uint32_t skip_group; /* two shapes with the same one above 0 are not tested */
    bool self_collide;   /* test it against itself too */
    double margin;       /* speculative: how far it may move beyond velocity * step [m] */
    double wave_speed;   /* the speed of waves in a soft solid, or else 0 [m/s] */
    bool is_crushed;     /* its strain is such that faces may have turned over */
} sim_shape;

/* One side of a contact. */
typedef struct {
    uint32_t shape;       /* index in the array of shapes */
    uint32_t vertices[3]; /* for a shape with `vertices`: the point is their weighted sum */
    float weights[3];     /* unused ones are 0, with a valid vertex */
    fem_vec3 point;       /* where that point of the shape is now, in the world [m] */
} sim_point_side;

/* The solver keeps gap + normal . (motion of side 0's point - motion of side 1's) >= 0. */
typedef struct {
    sim_point_side sides[2];
    fem_vec3 normal;  /* unit, from side 1 towards side 0 */
    double gap;       /* how far it may close along the normal; negative in overlap [m] */
    uint64_t feature; /* an id that persists while the same features of two shapes touch */
    bool adjusted;    /* `gap` is not the distance, but allows for the arc of a turning shape */
} sim_contact_point;

typedef FEM_LIST(sim_contact_point) sim_contact_points;

/* The lower shape << 32 | the higher. */
static inline uint64_t sim_point_pair(const sim_contact_point *contact)
{
    uint64_t a = contact->sides[0].shape, b = contact->sides[1].shape;
    return FEM_MIN(a, b) << 32 | FEM_MAX(a, b);
}

/* Scratch memory, kept between calls. It holds nothing that changes a result. */
typedef struct sim_collision sim_collision;
sim_collision *sim_collision_new(void);
void sim_collision_free(sim_collision *collision);

/* Replaces `contacts` by the contacts that exist or may form within `step` seconds. Those of one
 * pair of shapes are adjacent, and the order does not depend on the threads. */
void sim_collision_find(sim_collision *collision, sim_contact_points *contacts, sim_shape *shapes,
                        size_t shape_count, double step, const fem_threads *threads);

/* The same, but only for pairs of shapes that have no contact among the `known`. */
void sim_collision_find_new(sim_collision *collision, sim_contact_points *contacts,
                            const sim_contact_points *known, sim_shape *shapes, size_t shape_count,
                            double step, const fem_threads *threads);

#endif
