/* A body: a model placed in a world. Its connected components are its pieces. */
#ifndef SIM_MODEL_BODY_H
#define SIM_MODEL_BODY_H

#include "body/placement.h"
#include "model/model.h"
#include "model/settings.h"

typedef struct sim_body sim_body;
typedef struct sim_piece sim_piece;
typedef FEM_LIST(sim_body *) sim_bodies;
typedef FEM_LIST(sim_piece *) sim_pieces;

/* A material point of a body, which stays with its element through any fracture. */
typedef struct {
    sim_body *body;   /* NULL for a point of the world */
    uint32_t element; /* ignored for a rigid body */
    fem_vec3 point;   /* in the body's rest coordinates, or in the world [m] */
} sim_anchor;

typedef struct {
    sim_anchor at;
    fem_vec3 force; /* [N] */
} sim_applied_force;

/* What a step changes in a body, beside its pieces and its topology. */
typedef struct {
    bool enabled, has_stepped;
    size_t released_count; /* prescribed motions that have ended their grip */
    double grip_time;      /* the time of that count [s] */
    double peak_force;     /* on any node so far, for a penalty floor [N] */
    double peak_overload;  /* the greatest stress so far, as a share of that which breaks it */
    double hardest_blow;   /* the energy of the hardest that was tested for that [J] */
    fem_report sensors;    /* over the last step */
    fem_vec3 momentum;     /* at its start */
} sim_body_state;

/* What a split replaces. */
typedef struct {
    fem_topology topology;
    sim_pieces pieces;
    uint32_t *node_numbers;
} sim_body_backup;

struct sim_body {
    const sim_model *model;
    const fem_asset *asset; /* the model's */
    uint32_t index;
    sim_fragment_mode fragments;
    const fem_threads *threads; /* the world's, used to build its pieces */
    /* Its boundary conditions. The arrays are by node of the unbroken mesh, and then by tie; a
     * rigid body has one. */
    fem_placement placement;
    uint8_t *pinned_axes;
    fem_groups grips;                   /* rows of the placement's `prescribed` */
    fem_vec3 *accelerations;            /* the placement's forces per unit mass, or NULL [m/s^2] */
    fem_vec3 *offsets;                  /* the placement's, with those of the edges; or NULL [m] */
    struct sim_animation *animation;    /* NULL unless it plays a clip */
    struct sim_path_chord *chords;      /* by move, in this substep; NULL unless some have keys */
    bool *joined_nodes;                 /* of a cloth: whether a joint has held each; or NULL */
    double timed_acceleration;          /* from its timed loads, in this substep [m/s^2] */
    FEM_LIST(sim_applied_force) forces; /* the host's, for one step */

    /* In a load step: the share of its constant loads that acts, and the time at which those that
     * vary are stopped. */
    struct {
        double share, horizon;
    } loading;

    sim_body_state state;
    fem_topology topology;
    sim_pieces pieces;      /* in the order of the topology's node_pieces */
    uint32_t *node_numbers; /* of each node within its piece */
    bool has_foreign_split; /* from a file, so that later ones need checking */

    /* As at the start of the step; the backup has pieces only if the step has split the body. */
    sim_body_state saved_state;
    sim_body_backup backup;
    struct sim_collider_cache *collider_cache; /* NULL unless it has marked faces */
    struct sim_tear_graph *tear_graph;         /* NULL unless it is a shell that may tear */
};

/* Expects the fields up to the placement. Makes its pieces, as they are placed. */
void sim_body_build(sim_body *body);
void sim_body_release(sim_body *body);

static inline bool sim_body_is_broken(const sim_body *body)
{
    return body->pieces.count > body->model->piece_count;
}

/* Lists the pieces of the bodies that are enabled. */
void sim_bodies_list_pieces(const sim_bodies *bodies, sim_pieces *pieces);

/* Whether it has yet to wake, as of its `grip_time`. Its pieces are then obstacles. */
static inline bool sim_body_is_frozen(const sim_body *body)
{
    return body->placement.wake > 0 && body->state.grip_time < body->placement.wake;
}

/* Gives a body that was frozen the motion that it was placed with. */
void sim_body_launch(sim_body *body);

/* Wakes a piece, and all that fell asleep with it. */
void sim_bodies_wake(const sim_bodies *bodies, sim_piece *piece);

/* NULL for a point of the world. */
sim_piece *sim_anchor_piece(const sim_anchor *anchor);

/* The nodes of its piece that a rest point in an element follows. */
sim_node_weights sim_body_weights(const sim_body *body, uint32_t element, fem_vec3 point);

/* From the centre of the anchor's piece, in that piece's axes. It also sets the nodes that the
 * point follows: none if the piece has none. */
fem_vec3 sim_anchor_arm(const sim_anchor *anchor, sim_node_weights *follows);

#endif
