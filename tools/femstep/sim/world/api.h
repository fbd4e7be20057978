/* The simulator's interface: models, worlds, bodies, joints, steps and events.
 *
 * The host supplies memory and threads. No call prints or reads a file, and each one sets the
 * floating-point mode that it needs and restores the caller's. A world is for one thread at a time.
 * Different worlds may run at once, and share models and threads. Units are SI. */
#ifndef SIM_WORLD_API_H
#define SIM_WORLD_API_H

#include "base/arena.h"
#include "base/parallel.h"
#include "body/placement.h"
#include "body/topology.h"
#include "mechanics/coarse_grid.h"
#include "mechanics/colouring.h"
#include "model/settings.h"
#include "model/stats.h"

typedef struct sim_model sim_model;
typedef struct sim_world sim_world;
/* The lowest number that is free, so a destroyed one's comes back. */
typedef uint32_t sim_body_id, sim_joint_id;

/* {0} is the C library's heap, and the calling thread alone. */
typedef struct {
    fem_allocator allocator;
    fem_threads threads;
} sim_host;

/* The first row of each is the default. */
enum { SIM_BACKWARD_EULER = 1, SIM_INTEGRATOR_COUNT = 7, SIM_SOLVER_COUNT = 5 };
extern const sim_integrator SIM_INTEGRATORS[SIM_INTEGRATOR_COUNT];
extern const sim_solver SIM_SOLVERS[SIM_SOLVER_COUNT];

/* The arrays in it must outlive the model, and the model its bodies. */
typedef struct {
    fem_asset asset;
    fem_coarse_grid coarse_grid; /* of a solid */
    fem_colouring colouring;     /* of a solid, for a solver that needs it */
} sim_model_def;

/* NULL, with the cause, if the asset's material does not suit its elements. */
sim_model *sim_model_create(const sim_model_def *def, const sim_host *host, fem_error *err);
void sim_model_destroy(sim_model *model);

/* Unbroken, and elevated if its tets are quadratic. A body's placement must have been through
 * fem_placement_select for it. */
const fem_mesh *sim_model_mesh(const sim_model *model);

sim_settings sim_default_settings(void);
sim_world *sim_world_create(const sim_settings *settings, const sim_host *host);
void sim_world_destroy(sim_world *world);
/* Gives the host back the scratch that it keeps for the next step. */
void sim_world_trim(sim_world *world);

typedef struct {
    const sim_model *model;
    fem_placement placement; /* its arrays must outlive the body; `start` only times its motion */
    bool disabled;           /* it takes no part until sim_body_enable */
} sim_body_def;

/* Builds them in parallel. `ids` receives theirs, unless it is NULL. */
void sim_bodies_create(sim_world *world, const sim_body_def *defs, size_t count, sim_body_id *ids);
void sim_body_enable(sim_world *world, sim_body_id body);
/* Its joints go with it, and what rests on it wakes. */
void sim_body_destroy(sim_world *world, sim_body_id body);

/* A material point, which stays with its element through any fracture. */
typedef struct {
    sim_body_id body; /* FEM_NONE for a point of the world */
    uint32_t element; /* ignored for a rigid body */
    fem_vec3 point;   /* in the body's rest coordinates, or in the world */
} sim_point;

/* Acts through the next step. */
void sim_point_apply_force(sim_world *world, sim_point at, fem_vec3 force);
void sim_point_wake(sim_world *world, sim_point at);

/* Gives a fixed rigid body the steady motion that takes it to this placement in `duration`. */
void sim_body_set_target(sim_world *world, sim_body_id body, fem_mat3 rotation,
                         fem_vec3 translation, double duration);
bool sim_body_takes_target(const sim_world *world, sim_body_id body);
#define SIM_TARGET_NEEDS                                                                           \
    "that needs a present obstacle of mesh2rigid --fixed, with no clip, pin, move or time to wake"

/* The material point of a body that is now at this place of the world. Beyond the body it is a
 * point of the nearest element. FEM_NONE gives the point of the world. */
sim_point sim_body_point_at(sim_world *world, sim_body_id body, fem_vec3 position);

typedef struct {
    fem_joint_kind kind; /* any but glue */
    /* A hinge or a slider is where the first is now, and takes only the body of the second. */
    sim_point ends[2];
    fem_vec3 axis; /* of a hinge or a slider, in the world as the bodies lie now */
    fem_joint_law law;
    double max_force; /* a ball joint slips beyond this, unless it is 0 [N] */
    /* An end on an animated obstacle rides on its surface, or on this node of its animation. */
    bool has_bone;
    uint32_t bone;
} sim_joint_def;

/* It wakes both ends. A joint that breaks keeps its id until it is destroyed. */
sim_joint_id sim_joint_create(sim_world *world, const sim_joint_def *def);
/* Makes one glue of the body's placement. Both bodies must be as they were placed. `bone` is as
 * above, or FEM_NONE. */
sim_joint_id sim_bodies_glue(sim_world *world, sim_body_id body, uint32_t glue, sim_body_id other,
                             uint32_t bone);
/* For a ball joint or a rope whose second end is a point of the world: where that is now, and how
 * it moves. */
void sim_joint_set_target(sim_world *world, sim_joint_id joint, fem_vec3 point, fem_vec3 velocity);
/* Changes a motor, limits, the length of a rope or the force at which it breaks. */
void sim_joint_set_law(sim_world *world, sim_joint_id joint, const fem_joint_law *law);
void sim_joint_destroy(sim_world *world, sim_joint_id joint);

typedef struct {
    fem_joint_kind kind;
    fem_joint_law law;
    bool holds;       /* it is whole, and its bodies are enabled */
    fem_vec3 ends[2]; /* in the world */
} sim_joint_view;

sim_joint_view sim_joint_read(const sim_world *world, sim_joint_id joint);
/* Every joint's id is below this. */
size_t sim_world_joint_limit(const sim_world *world);
bool sim_joint_exists(const sim_world *world, sim_joint_id joint);

#define SIM_BLAST_TIME 5e-4 /* for which one presses [s] */

typedef struct {
    fem_vec3 centre;
    double energy; /* the most work that it does [J] */
    double time;   /* on the world's clock [s] */
} sim_blast;

/* It pushes the surfaces that its centre can see, when the clock gets there. */
void sim_world_add_blast(sim_world *world, sim_blast blast);

typedef enum {
    SIM_OK,
    SIM_NO_SOLUTION,    /* even in much shorter steps */
    SIM_BLOW_UP,        /* far more energy than the world was given */
    SIM_NO_EQUILIBRIUM, /* of a static solve */
    SIM_BAD_SPLIT,      /* a split from a file has left pieces that do not fit the elements */
} sim_status;

typedef struct {
    sim_status status;
    sim_body_id body; /* that failed */
    double time;      /* when */
} sim_result;

/* A step that fails leaves the world as it was, but for the factors of its preconditioners. */
sim_result sim_world_step(sim_world *world, double length);
/* Moves everything to the equilibrium that it would come to rest in, from one share of the loading
 * to a greater, up to 1. Gravity and constant loads act by that share. Grips and loads that vary
 * stop at that share of the time at which the last arrives. Nothing breaks. It counts as a step of
 * that length. */
sim_result sim_world_solve_load_step(sim_world *world, double length, double from, double to);
/* Steps add to the clock. A host that counts them can set it instead, and gather no rounding. */
void sim_world_set_time(sim_world *world, double time);

/* What a step could not make right. A body is FEM_NONE where there is nothing to tell. */
typedef struct {
    sim_body_id overlapping; /* a new body that started in something, */
    double overlap;          /* this deep [m] */
    sim_body_id stalled;     /* no step could be solved for it, so it was stopped */
    sim_body_id crushed[2];  /* their contact gave way; the second is FEM_NONE for the floor */
    sim_body_id crossed;     /* a cloth that passes through itself or another, */
    fem_vec3 crossing;       /* near this point */
} sim_warnings;

/* What the last step did. It lasts until the next. */
typedef struct {
    size_t split_count;
    const fem_split *splits; /* in order */
    sim_warnings warnings;
    /* The joints that broke, and an impact for each two pieces that met. One that lasts is in each
     * step in which they still close. */
    size_t event_count;
    const fem_event *events;
} sim_events;

sim_events sim_world_events(const sim_world *world);
const sim_stats *sim_world_stats(const sim_world *world);

typedef struct {
    bool enabled;
    const fem_asset *asset;
    const fem_topology *topology; /* until the next step */
    size_t piece_count;           /* 0 for a surface */
    fem_extra_dofs extra;         /* what its nodes have beside their displacement */
    bool can_yield;
    fem_report sensors; /* over the last step */
    size_t support_count;
    bool was_struck;      /* hard enough for its stress to be worked out */
    double peak_overload; /* the greatest stress so far, as a share of that which cracks it */
} sim_body_view;

typedef struct {
    fem_pose pose;
    fem_vec3 centre, rest_centre;
    double mass, gyration_radius, bounding_radius;
    bool has_nodes; /* false if it has always been rigid */
    size_t contact_count;
    bool frame_is_fixed; /* as a pinned piece's or cloth's is: then `centre` is not its mass's */
} sim_piece_view;

sim_body_view sim_body_read(const sim_world *world, sim_body_id body);
sim_piece_view sim_piece_read(const sim_world *world, sim_body_id body, size_t piece);
/* The points and mean forces of the contacts that pushed in the last substep. */
void sim_piece_read_contacts(const sim_world *world, sim_body_id body, size_t piece,
                             fem_vec3 *points, float (*forces)[3]);
/* By node, as in a fem_frame. The extras are touched only if the body has any. */
void sim_body_read_nodes(const sim_world *world, sim_body_id body, float (*displacements)[3],
                         float (*velocities)[3], float (*extras)[3], float (*extra_rates)[3]);
/* Lists the elements that have yielded, given room for all, and returns how many they are. */
size_t sim_body_read_plastic(const sim_world *world, sim_body_id body, uint32_t *elements,
                             fem_plastic *states);
/* For a body with a Prony series: by quadrature point, as in a fem_frame. */
void sim_body_read_relaxed(const sim_world *world, sim_body_id body, float (*relaxed)[6]);
/* What each of its held nodes, ties and joints exerted in the last step, as in a fem_frame. */
void sim_body_read_supports(const sim_world *world, sim_body_id body, uint32_t *nodes,
                            fem_support_force *forces);
fem_vec3 sim_point_position(const sim_world *world, sim_point at);

/* The longest stable step of the world's explicit integrator for a body at rest, or infinity. */
double sim_body_critical_step(sim_world *world, sim_body_id body);
/* Whether it has cracks that wait for a strength which its material lacks. */
bool sim_body_lacks_strength(const sim_world *world, sim_body_id body);

#endif
