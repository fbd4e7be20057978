/* A body's initial state, boundary conditions and loads: the PLAC chunk. Vectors are in world
 * axes. */
#ifndef FEM_BODY_PLACEMENT_H
#define FEM_BODY_PLACEMENT_H

#include "base/vec.h"
#include "body/joint.h"
#include "body/moments.h"
#include "body/path.h"
#include "body/surface.h"

#define FEM_DEFAULT_FRICTION 0.5

enum { FEM_AXIS_X = 1, FEM_AXIS_Y = 2, FEM_AXIS_Z = 4, FEM_ALL_AXES = 7 };
/* Combines with the axes, on a body whose nodes have rotations. A solid's pins never have it. */
enum { FEM_FIXED_ROTATION = 8 };

/* A moving Dirichlet condition (--move). It constrains its nodes from time 0, moves them at a
 * constant rate from `start` to `end`, and frees them at `release`. Moves of the same node add up,
 * and the node is free once the last has released it. On a rigid body a move acts on the whole
 * body. */
typedef struct {
    fem_vec3 translation; /* [m] */
    fem_vec3 rotation;    /* axis times angle [rad], about `pivot` */
    fem_vec3 pivot;       /* in rest coordinates [m] */
    double start, end;    /* [s] */
    double release;       /* [s]; negative for never */
} fem_prescribed_motion;

#define FEM_ATMOSPHERE 101325.0 /* [Pa] */

/* A pressure on part of a solid's surface. It rises at a constant rate from 0 at `start` to its
 * value at `end`, or is constant if those are equal. */
typedef struct {
    double pressure;   /* above the atmosphere's [Pa] */
    double start, end; /* [s] */
    double release;    /* when it ceases [s]; negative for never */
    double exponent;   /* above 0 for a sealed gas, whose absolute p V^exponent is constant */
    double is_cavity;  /* 1 if it is on all the wall of one, so that a crack there vents it */
} fem_pressure_load;

/* A force and a torque that act between two times. */
typedef struct {
    fem_vec3 force, torque; /* in total [N], [N m] */
    fem_vec3 point;         /* where the force acts on a rigid body, in rest coordinates [m] */
    double start, end;      /* [s]; the end is negative for never */
} fem_timed_load;

/* Where a joint is at the start, before the placement's rotation and translation. */
typedef struct {
    fem_vec3 points[2]; /* on this body and on the other; they differ only for a rope */
    fem_vec3 axis;
} fem_joint_shape;

#define FEM_FOLLOW_TIGHTLY (-1.0)
#define FEM_MAX_FOLLOW_FREQUENCY 1e3

/* The nodes on which conditions act. A rigid body is node 0. */
#define FEM_NODAL_CONDITIONS                                                                       \
    size_t pin_count;                                                                              \
    uint32_t(*pins)[2]; /* a node and its fixed axes, each node once */                            \
    size_t forced_count;                                                                           \
    uint32_t(*forced)[2];  /* a node and a force */                                                \
    double *forced_shares; /* or NULL; a force with none is shared in proportion to mass */        \
    size_t prescribed_count;                                                                       \
    uint32_t(*prescribed)[2]; /* a node and a move */                                              \
    size_t loaded_count;                                                                           \
    uint32_t(*loaded)[2];  /* a node and a timed load */                                           \
    double *loaded_shares; /* a load whose shares are 0 is shared in proportion to mass */         \
    size_t followed_count;                                                                         \
    uint32_t(*followed)[2]; /* a node and a follow; its last row counts */                         \
    size_t glued_count;                                                                            \
    uint32_t(*glued)[2]; /* a node and a glue */

typedef struct {
    FEM_NODAL_CONDITIONS
} fem_nodal_conditions;

typedef struct {
    /* The point X of the rest shape starts at translation + rotation X. */
    fem_mat3 rotation;
    fem_vec3 translation;
    fem_vec3 velocity; /* of the centre of mass [m/s] */
    fem_vec3 spin;     /* about it [rad/s] */
    double friction, restitution;
    uint32_t has_restitution; /* it was given, so that even 0 is the whole bounce */
    double start;             /* the body is absent until this time [s] */
    double wake;              /* and frozen until this one [s] */

    /* Or NULL: a solid starts deformed, with this added to each X above [m]. */
    size_t offset_count;
    fem_vec3 *offsets;

    union {
        struct {
            FEM_NODAL_CONDITIONS
        };
        fem_nodal_conditions nodal;
    };

    /* The same for quadratic tets, if `quadratic_nodes` is not 0. A tie is a part of a tet that is
     * held or glued between the nodes. Tie i is listed as node `quadratic_nodes` + i. */
    fem_nodal_conditions quadratic;
    uint32_t quadratic_nodes;
    size_t tie_count;
    uint32_t *tie_tets;
    fem_measure *tie_measures;

    size_t force_count;
    fem_vec3 *forces;       /* each in total [N] */
    fem_vec3 *force_points; /* where each acts on a rigid body, in rest coordinates [m] */

    /* Or NULL: on a shell, at each node, along the normal [Pa]. */
    size_t pressure_count;
    double *pressures;

    /* On a solid: the loads, and the triangles that each acts on, which lie within one tet. */
    size_t pressure_load_count, pressed_count;
    fem_pressure_load *pressure_loads;
    uint32_t (*pressed)[2];                /* a tet and a load */
    fem_barycentric (*pressed_corners)[3]; /* counter-clockwise from outside */

    size_t move_count;
    fem_prescribed_motion *moves;
    /* Or NULL: each move's first key, and how many it has. One with keys follows them. */
    uint32_t (*move_keys)[2];
    size_t key_count;
    fem_path_key *keys;

    size_t load_count;
    fem_timed_load *loads;

    /* Nodes follow one clip of the body's animation: FEM_FOLLOW_TIGHTLY, or on springs of a natural
     * frequency [Hz]. The moves of such a node carry its target. */
    uint32_t clip;
    size_t follow_count;
    double *follows;

    size_t glue_count;
    char (*glue_bodies)[256];          /* the name of the other body */
    double *glue_breaks;               /* or NULL: the force at which each breaks, or 0 [N] */
    char (*glue_bones)[FEM_NAME_SIZE]; /* or NULL: that each rides on, or "" */

    size_t joint_count;
    uint32_t *joint_kinds;
    fem_joint_shape *joint_shapes;
    fem_joint_law *joint_laws;
    char (*joint_bodies)[256]; /* "" for the world */
    char (*joint_bones)[FEM_NAME_SIZE];
} fem_placement;

extern const fem_chunk_type fem_placement_chunk;

/* The body's placement, or the default one if it has none. */
fem_status fem_placement_get(const fem_body *body, fem_placement *placement, fem_error *err);

/* Whether it says what its conditions mean for quadratic tets. */
static inline bool fem_placement_suits_quadratic(const fem_placement *place)
{
    return place->quadratic_nodes > 0 || place->pin_count + place->forced_count +
                                                 place->prescribed_count + place->glued_count +
                                                 place->loaded_count + place->followed_count ==
                                             0;
}

/* Makes `nodal` the conditions for this unbroken mesh, which may be elevated. */
fem_status fem_placement_select(fem_placement *place, const fem_mesh *mesh, fem_error *err);

/* When its last grip or pressure has arrived or been released [s]. */
double fem_placement_last_arrival(const fem_placement *place);

/* The middle of a tie, in rest coordinates. */
fem_vec3 fem_tie_centre(const fem_placement *place, const fem_mesh *mesh, size_t tie);

/* Where a corner of the unbroken mesh starts, in rest coordinates. */
static inline fem_vec3 fem_initial_position(const fem_placement *place, size_t node, fem_vec3 rest)
{
    return place->offsets ? fem_add(rest, place->offsets[node]) : rest;
}

/* How long it has been present and awake, which is the time of its clip [s]. */
static inline double fem_placement_clock(const fem_placement *place, double time)
{
    return fem_max(time - fem_max(place->start, place->wake), 0);
}

static inline bool fem_placement_has_restitution(const fem_placement *place)
{
    return place->has_restitution || place->restitution > 0;
}

#endif
