/* A piece: a connected component of a body, with a frame of its own. */
#ifndef SIM_MODEL_PIECE_H
#define SIM_MODEL_PIECE_H

#include "base/rotation.h"
#include "model/body.h"
#include "model/obb.h"
#include "model/tuning.h"

typedef enum {
    SIM_DYNAMIC,     /* its frame is at its centre of mass, and carries all its momentum */
    SIM_FIXED_FRAME, /* fabric, or a flex whose stationary pins leave it no rigid motion */
    SIM_CONSTRAINED, /* any other pinned or gripped flex: the frame has no velocity of its own */
    SIM_KINEMATIC,   /* on a path, whatever pushes it; or frozen; or a rigid fragment on pins */
} sim_motion_type;

/* The contact forces on a piece [N]. */
typedef struct {
    fem_vec3 net; /* in its own axes */
    double sum;   /* of their magnitudes */
} sim_contact_load;

/* The state of a piece is listed here and in SIM_STATE_VECTORS, and nowhere else: the structs that
 * snapshots copy and the fields of a checkpoint are both made from these rows. Each has a type, a
 * name, and its name in a checkpoint. Beside them a piece has only its lists of contacts and
 * supports, and the arrays of sim_flex_state. */
#define SIM_PIECE_STATE(X)                                                                         \
    X(fem_mat3, rotation, "rotation")                                                              \
    X(fem_vec3, centre, "centre")                                                                  \
    X(fem_vec3, velocity, "velocity")                                                              \
    X(fem_vec3, angular_momentum, "momentum")     /* in world axes [kg m^2/s] */                   \
    X(fem_vec3, spin, "spin")                     /* of the frame [rad/s] */                       \
    X(fem_mat3, inertia, "moment")                /* in the piece's axes [kg m^2] */               \
    X(double, still_time, "still_time")           /* how long it has been at rest [s] */           \
    X(double, step_limit, "step_limit")           /* in an impact that is followed, or 0 [s] */    \
    X(double, solve_limit, "solve_limit")         /* since a solve failed, or 0 [s] */             \
    X(double, strain_energy, "strain_energy")     /* roughly: see sim_patch_result [J] */          \
    X(double, exact_energy, "exact_energy")       /* that, where it was measured, or 0 [J] */      \
    X(double, recovery_time, "untangling")        /* see model/inversion.h [s] */                  \
    X(double, turning_stiffness, "pull")          /* see constraint/geometric_stiffness.h */       \
    X(double, calm_time, "calm_time")             /* for which it has kept its shape [s] */        \
    X(sim_contact_load, calm_load, "calm_burden") /* at the start of that time */                  \
    X(double, safe_load, "safe_load")             /* a rigid fragment bears that much [N] */       \
    X(uint64_t, sleep_group, "sleep_group")       /* 0 when awake; a group wakes together */

/* Sums and maxima over the host's step. */
#define SIM_PIECE_SENSORS(X)                                                                       \
    X(fem_vec3, contact_impulse, "contact_impulse")                                                \
    X(fem_vec3, floor_impulse, "floor_impulse")                                                    \
    X(fem_vec3, air_impulse, "air_impulse")                                                        \
    X(double, penetration, "penetration")                                                          \
    X(double, iterations, "iterations")                                                            \
    X(double, residual, "residual")

#define SIM_DECLARE_FIELD(type, name, label) type name;
typedef struct {
    SIM_PIECE_SENSORS(SIM_DECLARE_FIELD)
} sim_piece_sensors;

typedef struct {
    SIM_PIECE_STATE(SIM_DECLARE_FIELD)
    sim_piece_sensors sensors;
} sim_piece_state;

/* The force of a contact in the last step, for the warm start of the next. */
typedef struct {
    uint64_t other, feature;
    fem_vec3 force, point; /* on this piece, in the world */
    fem_vec3 mean_force;
    double impact_speed; /* of its pair: see constraint/impact.h [m/s] */
} sim_cached_contact;

/* An impulse given to a kinematic body, which belongs to no island. */
typedef struct {
    uint32_t body;
    fem_vec3 impulse;
} sim_reaction;

/* The sums of one pin, tie or joint: see model/supports.h. */
typedef struct {
    uint64_t key;
    uint32_t node;        /* of the unbroken mesh, or FEM_NONE between the nodes */
    fem_vec3 rest, point; /* the latter is in the world, and as of late [m] */
    fem_vec3 impulse;     /* [N s] */
    fem_vec3 moment;      /* about the placement's translation [N m s] */
} sim_support;

/* An impact on the piece that caches it, or a row of a joint that can break. */
typedef struct {
    uint32_t joint;         /* FEM_NONE for an impact */
    const sim_piece *other; /* NULL for the floor */
    fem_vec3 impulse;       /* on that piece, or on the joint's first body [N s] */
    fem_vec3 point;
    double time, speed;
} sim_impulse;

/* The sleep group of a body that is frozen, which nothing wakes. */
#define SIM_FROZEN UINT64_MAX

typedef struct {
    uint32_t node;   /* FEM_NONE on a rigid piece */
    fem_vec3 force;  /* in world axes [N] */
    fem_vec3 arm;    /* on a rigid piece, in its axes [m] */
    fem_vec3 torque; /* on a rigid piece, in world axes [N m] */
} sim_load;

/* How a vertex of the collider follows the nodes. */
typedef struct {
    sim_node_weights at;
    fem_vec3 rest;   /* from the piece's centre */
    uint32_t vertex; /* of a solid's or a rigid body's collision mesh */
    /* Of a shell: half its thickness, and if it is thick, the vector from there to its
     * outside [m]. */
    float radius, rise[3];
} sim_vertex_binding;

/* The part of a fragment's surface that a crack has parted from one cell. */
typedef struct {
    uint32_t beyond; /* a tet of that cell */
    fem_vec3 area;   /* times the outward normal, at rest [m^2] */
} sim_crack_wall;

typedef enum {
    SIM_BEFORE_STEP,
    SIM_BEFORE_SOLVE,
    SIM_BEFORE_SUBSTEP,
    SIM_AFTER_SOLVE = SIM_BEFORE_SUBSTEP, /* which is then free */
    SIM_SNAPSHOT_LEVELS
} sim_snapshot_level;
typedef FEM_LIST(uint8_t) sim_bytes;

/* See model/snapshot.h. */
typedef struct {
    sim_piece_state state;
    sim_bytes contacts, nodes;
    bool shares_nodes; /* with the snapshot from before the step */
    sim_flex *flex, *frozen_flex;
} sim_snapshot;

struct sim_piece {
    sim_body *body;
    uint64_t id;            /* never 0; its low half is one of its corner nodes */
    sim_flex *flex;         /* NULL for a rigid body or a rigid fragment */
    sim_flex *frozen_flex;  /* that of a rigid fragment, if it has had one */
    double mass;            /* [kg] */
    double gyration_radius; /* [m] */
    double bounding_radius; /* [m] */
    double frequency;       /* about that of its lowest free mode, or infinite [rad/s] */
    double tolerance;       /* the depth of a contact that cannot be seen [m] */
    double edge_length;     /* the mean of its collider [m] */
    double crushing_force;  /* about that which breaks a brittle fragment, or else 0 [N] */
    fem_vec3 rest_centre;   /* the point of the rest shape that is the frame's origin */

    /* From the boundary conditions. */
    sim_motion_type motion_type;
    bool gripped;       /* a prescribed motion still holds it */
    bool fully_pinned;  /* stationary pins leave it no rigid motion */
    uint32_t held_axes; /* of a rigid body */
    /* The placement's, then up to `steady_load_count` the substep's, and then the air's. */
    FEM_LIST(sim_load) loads;
    size_t placed_load_count, steady_load_count;

    sim_piece_state state;
    FEM_LIST(sim_cached_contact) contact_cache; /* by `other`, then `feature` */
    sim_kept_manifolds manifolds; /* which hold wherever it is, so no snapshot has them */
    FEM_LIST(sim_reaction) reactions;
    FEM_LIST(sim_impulse) impulses; /* of this substep */
    FEM_LIST(sim_support) supports;
    size_t support_cursor; /* after the last that was added to */

    sim_snapshot snapshots[SIM_SNAPSHOT_LEVELS];
    bool nodes_saved; /* they are as in the snapshot from before the step; writers clear it */
    bool is_old;      /* it has that snapshot, so a rollback may need it */
    bool is_replaced; /* by a split in this step */
    sim_collider *collider;
    uint64_t collider_version; /* the topology's split_count when that was made */
    sim_obb obb;
    size_t binding_count;
    sim_vertex_binding *bindings;
    FEM_LIST(sim_crack_wall) crack_walls;

    double impact_error; /* of the last solve, over what is allowed */
    bool subdivided;     /* it has covered the last span of time in parts */
    double stray; /* how far that solve may have taken it from the path that was searched [m] */
    double allowed_depth;  /* in its island's first solve, as sim_outcome has it */
    uint32_t island;       /* its index among those of the world, while the piece is awake */
    uint32_t solver_index; /* its index in the island that is being solved */
};

/* NULL is the floor. */
static inline bool sim_piece_is_awake(const sim_piece *piece)
{
    return piece && piece->motion_type != SIM_KINEMATIC && !piece->state.sleep_group;
}

/* Makes piece `number` of the body's topology: rigid, still, with no collider, and in the pose that
 * leaves the rest shape where it is. */
sim_piece *sim_piece_new(sim_body *body, const sim_partition *partition, uint32_t number);
void sim_piece_add_flex(sim_piece *piece, const sim_partition *partition, uint32_t number);
/* Makes its collider from the triangles that are exposed now. */
void sim_piece_update_collider(sim_piece *piece, const sim_partition *partition, uint32_t number);
void sim_piece_free(sim_piece *piece);

/* Where the collider's vertices are in the piece's frame, by its nodes, frozen or not. */
void sim_piece_vertices(const sim_piece *piece, fem_vec3 *vertices);

/* The root mean square distance of its mass from its centre, along a direction [m]. */
double sim_piece_spread(const sim_piece *piece, fem_vec3 direction);

/* Twice the kinetic energy of its frame [J]. */
static inline double sim_piece_rigid_measure(const sim_piece *piece)
{
    const sim_piece_state *state = &piece->state;
    return piece->mass * fem_dot(state->velocity, state->velocity) +
           fem_dot(state->spin, state->angular_momentum);
}

/* Chooses the frame that suits the piece's motion type, and changes no node's position or velocity.
 * Call it after setting the frame, u and d freely. */
void sim_piece_reframe(sim_piece *piece);

/* The frame of a piece on pins follows a prediction, whose errors add up to a rotation within it.
 * In single precision that would swamp the strain of a stiff one. This turns its frame to fit
 * again, if need be, and says so. Its pins must then be oriented. */
bool sim_piece_realign(sim_piece *piece, double step);

/* Its index among the pieces of a body that has nodes. */
static inline uint32_t sim_piece_number(const sim_piece *piece)
{
    return piece->body->topology.node_pieces[(uint32_t)piece->id];
}

/* The flex that gives a piece its shape, frozen or not; NULL if it has always been rigid. */
static inline sim_flex *sim_piece_flex(const sim_piece *piece)
{
    return piece->flex ? piece->flex : piece->frozen_flex;
}

static inline bool sim_body_is_shell(const sim_body *body)
{
    return body->asset->kind == FEM_SHELL;
}

static inline bool sim_body_is_fabric(const sim_body *body)
{
    return body->model->element_type && body->model->element_type->is_fabric;
}

static inline void sim_piece_reset_sensors(sim_piece *piece)
{
    piece->state.sensors = (sim_piece_sensors){0};
    piece->reactions.count = piece->supports.count = piece->support_cursor = 0;
}

/* The node of the unbroken mesh that a node of its flex comes from. */
static inline uint32_t sim_node_origin(const sim_piece *piece, size_t node)
{
    return piece->body->topology.node_origins[piece->flex->model->nodes[node]];
}

/* From world axes to the piece's. */
static inline fem_vec3 sim_piece_to_local(const sim_piece *piece, fem_vec3 vector)
{
    return fem_mat_apply_transposed(piece->state.rotation, vector);
}

/* Of the frame's point at `arm` from the centre, in world axes. */
static inline fem_vec3 sim_frame_velocity(const sim_piece_state *state, fem_vec3 arm)
{
    return fem_add(state->velocity, fem_cross(state->spin, arm));
}

/* A rotation after `time` at a constant spin. */
static inline fem_mat3 sim_rotate_for(fem_mat3 rotation, fem_vec3 spin, double time)
{
    return fem_mat_mul(fem_rotation_from_vector(fem_scale(spin, time)), rotation);
}

fem_pose sim_piece_pose(const sim_piece *piece);
fem_vec3 sim_piece_momentum(const sim_piece *piece);
/* Scales the velocity, the spin and the angular momentum of its frame. */
void sim_piece_scale_motion(sim_piece *piece, double factor);
/* The sum of the sizes of its weight, applied forces, pressure and wind [N]. */
double sim_piece_total_load(const sim_piece *piece, fem_vec3 gravity);
/* No point moves faster than this [m/s]. */
double sim_piece_top_speed(const sim_piece *piece);
/* Of the fastest node, relative to the frame [m/s]. */
double sim_piece_nodal_speed(const sim_piece *piece);
/* sqrt(E / density) of its softest material [m/s]. */
double sim_piece_wave_speed(const sim_piece *piece);
/* The least energy of an impact that dents a piece with a flex, or infinity [J]. */
double sim_denting_energy(const sim_piece *piece);

/* In world axes. */
static inline fem_mat3 sim_piece_inverse_inertia(const sim_piece *piece)
{
    if (piece->motion_type != SIM_DYNAMIC || piece->held_axes & FEM_FIXED_ROTATION)
        return fem_mat_diagonal(0);
    return fem_mat_rotate(piece->state.rotation, fem_mat_inverse(piece->state.inertia));
}

/* The change in the centre's velocity from an impulse. */
static inline fem_vec3 sim_piece_velocity_change(const sim_piece *piece, fem_vec3 impulse)
{
    for (int i = 0; i < 3; i++)
        impulse.at[i] = piece->motion_type == SIM_DYNAMIC && !(piece->held_axes >> i & 1)
                            ? impulse.at[i] / piece->mass
                            : 0;
    return impulse;
}

/* The rigid motion of a dynamic flex that has this momentum and angular momentum. */
static inline sim_spatial sim_piece_rigid_part(const sim_piece *piece, sim_spatial momentum)
{
    return (sim_spatial){fem_scale(momentum.linear, 1 / piece->mass),
                         fem_mat_apply(piece->flex->work.inverse_inertia, momentum.angular)};
}

#endif
