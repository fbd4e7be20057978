/* Finding where shapes touch, or may touch within a step. Geometry only: no forces, no masses. */
#ifndef FEMSTEP_COLLIDE_COLLIDE_H
#define FEMSTEP_COLLIDE_COLLIDE_H

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vec.h"

/* A triangle surface with its adjacency and its hierarchy of boxes. */
typedef struct fem_collider fem_collider;

/* Copies the triangles, which are counter-clockwise from outside. Edges at the same rest position
 * are joined, except across a crack. A surface that is then still open collides on both sides. */
fem_collider *fem_collider_new(const fem_vec3 *rest, size_t vertex_count,
                               const uint32_t (*triangles)[3], size_t triangle_count);

/* The same in two steps. A draft knows how its triangles are joined and grouped, and is of no use
 * until it is placed: given the same vertices again, all shifted by any one amount. */
fem_collider *fem_collider_draft(const fem_vec3 *rest, size_t vertex_count,
                                 const uint32_t (*triangles)[3], size_t triangle_count);
void fem_collider_place(fem_collider *draft, const fem_vec3 *rest);

/* The middle of a wall that reaches `radii` to either side, and so has no inside. Any number of
 * triangles may meet at an edge, wound either way. The pieces of one body share a `family` above 0,
 * and `home` + rest is a vertex's place in that body. */
typedef struct {
    const double *radii; /* by vertex [m] */
    uint32_t family;
    fem_vec3 home;
} fem_wall_spec;
fem_collider *fem_collider_new_thin(const fem_vec3 *rest, size_t vertex_count,
                                    const uint32_t (*triangles)[3], size_t triangle_count,
                                    const fem_wall_spec *wall);

/* For a wall that hangs on its outside, at `points` that have only been carried along with that:
 * swings them round to where the middle is. */
void fem_collider_follow_wall(const fem_collider *middle, fem_vec3 *points);

/* Both sides of a thin collider's wall and its rims, for a rigid shape whose middle is at `points`.
 * At rest its outside lies `rises` from the middle, or with NULL, along the normals. */
fem_collider *fem_collider_close(const fem_collider *middle, const fem_vec3 *points,
                                 const fem_vec3 *rises);
void fem_collider_free(fem_collider *collider);

/* Moves the vertices of a new collider for good, for a shape that is rigid from now on. */
void fem_collider_reshape(fem_collider *collider, const fem_vec3 *vertices);

/* The least height of a rigid collider's vertices, along `up` in its own frame. */
double fem_collider_lowest(const fem_collider *collider, fem_vec3 up);

typedef enum {
    FEM_SHAPE_FLOOR,  /* everything below origin.y */
    FEM_SHAPE_SPHERE, /* about the origin, of radius half_size.x */
    FEM_SHAPE_BOX,    /* about the origin; it has a collider too */
    FEM_SHAPE_MESH,
} fem_shape_kind;

/* A point p of a shape is at origin + rotation p, and moves with
 * velocity + spin x (rotation p) + rotation (its own velocity). */
typedef struct {
    fem_shape_kind kind;
    fem_mat3 rotation;
    fem_vec3 origin, velocity, spin; /* without this step's gravity, which belongs in the margin */
    fem_vec3 half_size;
    fem_collider *collider; /* of this shape alone */

    /* NULL for a rigid shape, whose vertices stay where its collider was made with them. */
    const fem_vec3 *vertices, *vertex_velocities;

    bool passive;      /* fixed or asleep: two passive shapes are not tested */
    bool unchanged;    /* passive, and its vertices are as at the last call */
    bool examined;     /* two such shapes are not tested: their touches are known */
    bool self_collide; /* test it against itself too */
    double margin;     /* how much further than its velocity says it might move in the step [m] */
    double sound;      /* the speed of waves in a soft solid, or else 0 [m/s] */
} fem_shape;

/* One side of a contact. */
typedef struct {
    uint32_t shape;       /* index in the array of shapes */
    uint32_t vertices[3]; /* for a shape with `vertices`: the point is their weighted sum */
    float weights[3];     /* unused ones are 0, with a valid vertex */
    fem_vec3 point;       /* where that point of the shape is now, in the world [m] */
} fem_touch_side;

/* The solver keeps gap + normal . (motion of side 0's point - motion of side 1's) >= 0. */
typedef struct {
    fem_touch_side sides[2];
    fem_vec3 normal;  /* unit, from side 1 towards side 0 */
    double gap;       /* how far it may close along the normal; negative in overlap [m] */
    uint64_t feature; /* the same from step to step while the same features of two shapes touch */
} fem_touch;

typedef FEM_LIST(fem_touch) fem_touches;

/* The lower shape << 32 | the higher. */
static inline uint64_t fem_touch_pair(const fem_touch *touch)
{
    uint64_t a = touch->sides[0].shape, b = touch->sides[1].shape;
    return FEM_MIN(a, b) << 32 | FEM_MAX(a, b);
}

/* Scratch memory, kept between calls. It holds nothing that changes a result. */
typedef struct fem_collision fem_collision;
fem_collision *fem_collision_new(void);
void fem_collision_free(fem_collision *collision);

/* Replaces `touches` by the contacts that exist or may form within `step` seconds. Those of one
 * pair of shapes are adjacent, and the order does not depend on the team. */
void fem_collision_find(fem_collision *collision, fem_touches *touches, const fem_shape *shapes,
                        size_t shape_count, double step, fem_team *team);

/* The same, but only for pairs of shapes that have no touch among the `known`. */
void fem_collision_find_new(fem_collision *collision, fem_touches *touches,
                            const fem_touches *known, const fem_shape *shapes, size_t shape_count,
                            double step, fem_team *team);

#endif
