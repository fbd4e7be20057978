/* The things that move: a member is a body of the scene, and a piece is a connected part of one. */
#ifndef FEMSTEP_WORLD_PIECE_H
#define FEMSTEP_WORLD_PIECE_H

#include "collide/collide.h"
#include "elasticity/solid.h"
#include "mechanics/colouring.h"
#include "rigid/casing.h"
#include "world/settings.h"

typedef struct fem_piece fem_piece;
typedef FEM_LIST(fem_piece *) fem_pieces;

typedef struct {
    fem_body_state *actor; /* its parts and its current connectivity; the frame there is not used */
    uint32_t index;
    fem_coarse_grid lattice;
    fem_colouring cover; /* only for a solver that needs groups */
    const fem_law *law;
    const fem_element_kind *kind; /* of a shell */
    double radius;                /* of gyration of its largest piece before any break [m] */
    double mass;                  /* [kg] */
    size_t first_count;           /* of pieces, before any break */
    fem_fragment_mode fragments;

    /* By node of the unbroken mesh; a rigid body has one. */
    uint8_t *pinned_axes;
    fem_groups grips; /* rows of the placement's `gripped` */
    fem_vec3 *pulls;  /* applied force per unit mass, or NULL [m/s^2] */

    struct fem_fabric *fabric; /* NULL unless it has marked faces */
    struct fem_spares *spares; /* likewise */
    struct fem_weave *weave;   /* NULL unless it is a shell that may tear */

    fem_pieces pieces;      /* in the order of the actor's node_pieces */
    uint32_t *node_numbers; /* of each node within its piece */
    bool present, has_stepped, has_read_split;
    size_t released_count; /* moves that have let go */
    double grip_time;      /* when that was counted [s] */
    double peak_force;     /* on any node so far, for a penalty floor [N] */
    fem_report report;
    fem_vec3 momentum; /* at the last frame */
    fem_team *team;    /* the world's, which helps to build its pieces */
} fem_member;

typedef enum {
    FEM_FLOATING, /* its frame is at its centre of mass, and carries all its momentum */
    FEM_ANCHORED, /* a solid whose pins stand still and leave it no rigid motion: a fixed frame */
    FEM_HELD,     /* any other pinned or gripped solid: the frame has no velocity of its own */
    FEM_DRIVEN,   /* a rigid body that follows a path, whatever pushes it */
} fem_freedom;

/* Sums over the current frame. */
typedef struct {
    fem_vec3 contact_impulse, floor_impulse, air_impulse; /* [N s] */
    double penetration, iterations, residual;
} fem_tallies;

/* The contact forces on a piece [N]. */
typedef struct {
    fem_vec3 net; /* in its own axes */
    double sum;   /* of their sizes */
} fem_burden;

/* A pose that a rigid fragment has stayed near. */
typedef struct {
    fem_mat3 rotation;
    fem_vec3 centre;
    double time; /* for how long [s] */
} fem_haunt;

/* All of a piece's state that is not in an array. */
typedef struct {
    fem_mat3 rotation;
    fem_vec3 centre;
    fem_vec3 velocity;
    fem_vec3 momentum; /* angular, about the centre, in world axes [kg m^2/s] */
    fem_vec3 spin;     /* of the frame [rad/s] */
    fem_mat3 moment;   /* of inertia about the centre, in the piece's axes [kg m^2] */
    fem_tallies tallies;
    double still_time; /* how long it has been at rest [s] */
    fem_haunt haunt;
    double untangling;      /* how much longer, at least: see world/tangle.h [s] */
    double calm_time;       /* how long a fragment has kept its shape [s] */
    fem_burden calm_burden; /* when that began */
    uint64_t sleep_group;   /* 0 when awake; pieces that fell asleep together wake together */
} fem_motion;

/* The force of a contact in the last step, from which the next starts. */
typedef struct {
    uint64_t other, feature;
    fem_vec3 force, point; /* on this piece, in the world */
    fem_vec3 mean_force;
} fem_memory;

/* An impulse given to a driven piece, which belongs to no island. */
typedef struct {
    uint32_t member;
    fem_vec3 impulse;
} fem_reaction;

/* How a vertex of the collision surface follows the nodes. */
typedef struct {
    uint32_t nodes[4];
    float weights[4];
    fem_vec3 rest; /* from the piece's centre */
    /* Of a shell: half its thickness, and if it is thick, the way from there to its outside [m]. */
    float radius, rise[3];
} fem_binding;

typedef FEM_LIST(uint8_t) fem_snapshot;
typedef enum { FEM_BEFORE_STEP, FEM_BEFORE_SUBSTEP, FEM_SNAPSHOT_KINDS } fem_snapshot_kind;

struct fem_piece {
    fem_member *member;
    uint64_t id;          /* never 0; its low half is one of its nodes */
    fem_solid *solid;     /* NULL for a rigid body, or a rigid fragment of a solid */
    fem_solid *dormant;   /* the elements of a rigid fragment, if it has had any */
    double mass;          /* [kg] */
    double radius;        /* of gyration [m] */
    double reach;         /* from the centre to the farthest point at rest [m] */
    double frequency;     /* about that of its slowest free vibration, or infinite [rad/s] */
    fem_vec3 rest_centre; /* the point of the rest shape that is the frame's origin */
    fem_freedom freedom;
    bool gripped;       /* a move still holds it */
    bool footed;        /* pins that stand still leave it no rigid motion */
    uint32_t held_axes; /* of a rigid body */

    fem_motion motion;
    FEM_LIST(fem_memory) memories; /* by `other`, then `feature` */
    FEM_LIST(fem_reaction) reactions;
    fem_snapshot snapshots[FEM_SNAPSHOT_KINDS];

    fem_collider *collider;
    uint64_t exposed_at; /* the actor's split_count when that was made */
    fem_casing casing;
    size_t binding_count;
    fem_binding *bindings;

    uint32_t slot; /* its place in the island that is being solved */
    fem_pool pool;
};

/* What belongs to each piece of a member: nodes and elements, in the lattice's order if it has
 * one, and the triangles of the hull that are exposed now. */
typedef struct {
    fem_groups nodes, tets, triangles;
} fem_sorting;

fem_sorting fem_sorting_new(const fem_member *member);
void fem_sorting_free(fem_sorting *sorting);

/* Makes piece `number` of the member's current connectivity, undeformed and still, in the pose that
 * leaves the rest shape where it is. */
fem_piece *fem_piece_new(fem_member *member, const fem_sorting *sorting, uint32_t number);
void fem_piece_free(fem_piece *piece);

/* The first parts of that: a rigid piece with no surface, and then its finite elements. */
fem_piece *fem_piece_outline(fem_member *member, const fem_sorting *sorting, uint32_t number);
void fem_piece_fill(fem_piece *piece, const fem_sorting *sorting, uint32_t number);

/* Makes the collision surface from the triangles that are exposed now. */
void fem_piece_expose(fem_piece *piece, const fem_sorting *sorting, uint32_t number);

/* Where the bindings are in the piece's frame, by its nodes or by those that it was frozen with. */
void fem_piece_vertices(const fem_piece *piece, fem_vec3 *vertices);

/* Chooses the frame that suits the piece's freedom, and changes no node's position or velocity.
 * Call it after setting the motion, u and d freely. */
void fem_piece_reframe(fem_piece *piece);

/* Its place among its member's pieces, if that is a solid. */
static inline uint32_t fem_piece_number(const fem_piece *piece)
{
    return piece->member->actor->node_pieces[(uint32_t)piece->id];
}

static inline bool fem_member_is_broken(const fem_member *member)
{
    return member->pieces.count > member->first_count;
}

/* The nodes that give a piece its shape, rigid or not; NULL if it has always had its rest shape. */
static inline fem_solid *fem_piece_shape(const fem_piece *piece)
{
    return piece->solid ? piece->solid : piece->dormant;
}

fem_pose fem_piece_pose(const fem_piece *piece);
fem_vec3 fem_piece_momentum(const fem_piece *piece);

/* No point moves faster than this [m/s]. */
double fem_piece_top_speed(const fem_piece *piece);

/* The speed of sound along a bar of its softest material [m/s]. */
double fem_piece_sound(const fem_piece *piece);

/* Of the fastest node, relative to the frame [m/s]. */
double fem_piece_own_speed(const fem_piece *piece);

static inline fem_mat3 fem_piece_inverse_moment(const fem_piece *piece)
{
    if (piece->freedom != FEM_FLOATING || piece->held_axes & FEM_FIXED_ROTATION)
        return fem_mat_diagonal(0);
    return fem_mat_rotate(piece->motion.rotation, fem_mat_inverse(piece->motion.moment));
}

/* The change in the centre's velocity from an impulse. */
static inline fem_vec3 fem_piece_yield(const fem_piece *piece, fem_vec3 impulse)
{
    for (int i = 0; i < 3; i++)
        impulse.at[i] = piece->freedom == FEM_FLOATING && !(piece->held_axes >> i & 1)
                            ? impulse.at[i] / piece->mass
                            : 0;
    return impulse;
}

/* The moment of inertia of masses whose sum of m r r^T is `spread`. */
static inline fem_mat3 fem_moment_of(fem_mat3 spread)
{
    return fem_mat_add_scaled(fem_mat_diagonal(fem_mat_trace(spread)), -1, spread);
}

#endif
