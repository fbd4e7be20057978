/* fempipe's simulator, for C and C++. The manual is fempipe_sim(3).
 *
 *   cc game.c $(pkg-config --cflags --libs fempipe-sim)
 *
 * Units are SI, and Y is up. A rotation is a quaternion x, y, z, w. Start each definition from its
 * fempipe_default_ function. No call prints, exits or aborts, and one that fails changes nothing.
 * A world is for one thread at a time. Different worlds may run at once, and share assets. */
#ifndef FEMPIPE_SIM_H
#define FEMPIPE_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fempipe_asset fempipe_asset;
typedef struct fempipe_world fempipe_world;
typedef struct fempipe_state fempipe_state;

/* Ids are opaque, and a world never gives one twice. All zero is none; compare both members. */
typedef struct {
    uint32_t index, serial;
} fempipe_body_id;
typedef struct {
    uint32_t index, serial;
} fempipe_joint_id;

typedef enum {
    FEMPIPE_OK,
    FEMPIPE_BAD_ARGUMENT,
    FEMPIPE_STALE_ID,
    FEMPIPE_BAD_ASSET,
    FEMPIPE_OUT_OF_MEMORY,
    FEMPIPE_IO_ERROR,
    FEMPIPE_NO_SOLUTION /* the step is undone, and its forces are dropped */
} fempipe_status;

/* The cause of this thread's last failure. */
const char *fempipe_last_error(void);

/* All zero is malloc, and the calling thread alone. `user` must outlive what is made with it. */
typedef struct {
    /* Both or neither, and as malloc and free: tasks on several threads may call them at once. */
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *block);
    /* Calls task(context, i) for each i below `count`, on any threads, and returns when all are
     * done. Without it, a world starts threads of its own if `thread_count` is above 1. */
    void (*parallel_for)(void *user, size_t count, void (*task)(void *context, size_t index),
                         void *context);
    size_t thread_count; /* the caller included; it changes no result */
    void *user;
} fempipe_host;

/* Assets. One holds all the bodies of a .fem stream, with their placements and joints. */

/* `host` may be NULL. The bytes are copied. */
fempipe_status fempipe_asset_load(const char *path, const fempipe_host *host,
                                  fempipe_asset **asset);
fempipe_status fempipe_asset_load_memory(const void *bytes, size_t size, const fempipe_host *host,
                                         fempipe_asset **asset);
/* Worlds and states that use it keep it for as long as they need it. */
void fempipe_asset_release(fempipe_asset *asset);
size_t fempipe_asset_body_count(const fempipe_asset *asset);

/* Worlds. The members are femstep's options, and have its defaults. */

enum { FEMPIPE_FRAGMENTS_RIGID, FEMPIPE_FRAGMENTS_BOX, FEMPIPE_FRAGMENTS_DEFORMABLE };

typedef struct {
    double fps; /* a step lasts 1 / fps */
    double gravity[3];
    bool has_floor, has_wind, no_sleep;
    double floor, floor_friction;
    double wind[3], gusts;
    double tolerance;
    uint32_t substeps, iterations, fragments;
    uint32_t budget; /* solves for each island in a substep, from 2; 0 for femstep's accuracy */
    fempipe_host host;
} fempipe_world_def;

fempipe_world_def fempipe_default_world_def(void);
fempipe_status fempipe_world_create(const fempipe_world_def *def, fempipe_world **world);
/* Its saved states go with it. */
void fempipe_world_destroy(fempipe_world *world);

fempipe_status fempipe_world_step(fempipe_world *world);
/* An explosion of `joules`, at a time on the world's clock that is not past. */
fempipe_status fempipe_world_add_blast(fempipe_world *world, const double centre[3], double joules,
                                       double time);

enum { FEMPIPE_IMPACT, FEMPIPE_JOINT_BREAK, FEMPIPE_FRACTURE };

typedef struct {
    uint32_t kind;
    fempipe_body_id bodies[2]; /* the second is none for the floor, the world and a fracture */
    uint32_t pieces[2];
    fempipe_joint_id joint; /* that broke */
    double time, point[3];
    double direction[3]; /* of the force on the first body */
    double size;  /* an impact's impulse, the force that broke a joint, or the body's pieces now */
    double speed; /* of an impact */
} fempipe_event;

/* The clock, and what the last step did. */
typedef struct {
    uint64_t frame;
    double time;
    size_t event_count;
    const fempipe_event *events;
    uint32_t budgets_spent; /* islands that used their whole budget */
    uint32_t deep_steps;    /* solves that stood although they left a contact deep */
    uint32_t stalled_steps; /* islands that were stopped, as no step could be solved */
} fempipe_report;

fempipe_status fempipe_world_get_report(fempipe_world *world, fempipe_report *report);

/* Bodies. */

/* On top of the asset's own placement: it turns about the origin, and then moves. */
typedef struct {
    double position[3], rotation[4];
    double velocity[3], spin[3]; /* added to each body's */
} fempipe_placement_def;

fempipe_placement_def fempipe_default_placement_def(void);
/* `def` may be NULL. `bodies` has room for fempipe_asset_body_count ids, or is NULL. */
fempipe_status fempipe_world_add(fempipe_world *world, fempipe_asset *asset,
                                 const fempipe_placement_def *def, fempipe_body_id *bodies);
/* Its joints go with it. */
fempipe_status fempipe_body_remove(fempipe_world *world, fempipe_body_id body);
/* A fixed rigid body gets there in the next step, and stays. */
fempipe_status fempipe_body_set_target(fempipe_world *world, fempipe_body_id body,
                                       const double position[3], const double rotation[4]);

/* A material point, which stays with its piece through any fracture. */
typedef struct {
    fempipe_body_id body; /* none for a point of the world */
    uint32_t element;
    double rest[3]; /* in the body's rest shape, or in the world */
} fempipe_point;

/* The point of the body that is now at this place of the world. Keep it: the search is slow. */
fempipe_status fempipe_body_find_point(fempipe_world *world, fempipe_body_id body,
                                       const double position[3], fempipe_point *point);
fempipe_status fempipe_point_get_position(fempipe_world *world, const fempipe_point *point,
                                          double position[3]);
/* Each acts evenly through the next step. */
fempipe_status fempipe_point_apply_force(fempipe_world *world, const fempipe_point *point,
                                         const double force[3]);
fempipe_status fempipe_point_apply_impulse(fempipe_world *world, const fempipe_point *point,
                                           const double impulse[3]);

/* Joints. */

enum { FEMPIPE_BALL_JOINT, FEMPIPE_HINGE_JOINT, FEMPIPE_SLIDER_JOINT, FEMPIPE_ROPE_JOINT };

typedef struct {
    uint32_t kind;
    /* The first is on a body. A hinge or a slider is there, and takes only the second's body. */
    fempipe_point ends[2];
    double axis[3];     /* of a hinge or a slider, in the world as the bodies lie now */
    double length;      /* of a rope */
    double low, high;   /* the limits of travel, which starts at 0; none if both are 0 */
    double motor_speed; /* of travel [rad/s or m/s] */
    double motor_force; /* its most torque or force; 0 for no motor */
    double break_force; /* 0 for never */
    double max_force;   /* a ball joint slips beyond this, unless it is 0 */
} fempipe_joint_def;

fempipe_joint_def fempipe_default_joint_def(void);
fempipe_status fempipe_joint_create(fempipe_world *world, const fempipe_joint_def *def,
                                    fempipe_joint_id *joint);
/* A joint that breaks keeps its id until this. */
fempipe_status fempipe_joint_destroy(fempipe_world *world, fempipe_joint_id joint);
/* For a ball joint or a rope to the world: that end gets there in the next step, and stays. */
fempipe_status fempipe_joint_set_target(fempipe_world *world, fempipe_joint_id joint,
                                        const double position[3]);
fempipe_status fempipe_joint_set_motor(fempipe_world *world, fempipe_joint_id joint, double speed,
                                       double force);

/* Reading. Pointers, also a report's, last until the world steps, gains or loses a body or a joint,
 * is restored, or has a call fail for another cause than its arguments. */

/* A piece's point X of the rest shape is at position + rotation X, apart from its deformation.
 * All the motion of cloth and of a pinned piece counts as deformation, so their spin is 0. */
typedef struct {
    double position[3], rotation[4];
    double centre[3], velocity[3], spin[3]; /* of its mass */
    double mass;
} fempipe_piece;

typedef struct {
    const char *name;
    bool present; /* false before its start time, and for a rope that has broken */
    size_t piece_count;
    const fempipe_piece *pieces;
    size_t node_count; /* 0 for a rigid body; as in fempipe.h */
    const double (*positions)[3];
    const uint32_t *node_pieces;
    double contact_force[3], pin_force[3]; /* their means over the last step */
} fempipe_body_view;

fempipe_status fempipe_body_get_view(fempipe_world *world, fempipe_body_id body,
                                     fempipe_body_view *view);

/* The vertices keep their number and order. Triangles appear as cracks open. */
typedef struct {
    size_t vertex_count;
    const float (*positions)[3], (*normals)[3]; /* in the world */
    const float (*uvs)[2];                      /* or NULL; v = 0 is the bottom of the image */
    const uint32_t *vertex_pieces;
    size_t triangle_count;          /* 0 while the body is not present */
    const uint32_t (*triangles)[3]; /* counter-clockwise from outside */
} fempipe_skin;

fempipe_status fempipe_body_get_skin(fempipe_world *world, fempipe_body_id body,
                                     fempipe_skin *skin);

typedef struct {
    fempipe_point point; /* its body is none if nothing was hit */
    uint32_t piece;
    double distance, position[3], normal[3]; /* the normal faces the ray */
} fempipe_hit;

/* The first skin within `reach`. Rays pass through the floor, and through what is only drawn. */
fempipe_status fempipe_world_cast_ray(fempipe_world *world, const double origin[3],
                                      const double direction[3], double reach, fempipe_hit *hit);

/* Rollback. A state belongs to its world, and may be restored any number of times. */

fempipe_status fempipe_world_save(fempipe_world *world, fempipe_state **state);
fempipe_status fempipe_world_restore(fempipe_world *world, fempipe_state *state);
void fempipe_state_release(fempipe_state *state);

/* Recording. It keeps the present frame, and that of each step, in a temporary file. */

/* It cannot start while a body that has broken is in the world. */
fempipe_status fempipe_world_start_recording(fempipe_world *world);
/* Writes the frames so far as a .fem stream. `history` is a line for feminfo to show, or NULL. */
fempipe_status fempipe_world_write_recording(fempipe_world *world, const char *path,
                                             const char *history);
void fempipe_world_stop_recording(fempipe_world *world);

#ifdef __cplusplus
}
#endif

#endif
