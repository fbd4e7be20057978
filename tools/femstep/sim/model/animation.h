/* A body's clip, as it moves the collider of an obstacle or the targets of the nodes that follow
 * it. Like any prescribed motion, those move steadily through a substep. */
#ifndef SIM_MODEL_ANIMATION_H
#define SIM_MODEL_ANIMATION_H

#include "body/rig.h"
#include "model/piece.h"

typedef struct {
    sim_node_weights at;
    uint32_t vertex;
} sim_fit_point;

typedef struct sim_animation {
    fem_rig rigs[2]; /* posed at the start and at the end of the substep */
    /* The points are the vertices of an obstacle's collision mesh, or the unbroken nodes. */
    size_t count;
    fem_rig_point *bindings;
    fem_vec3 *positions, *velocities; /* at its start, in the body's rest coordinates */
    double *frequencies;              /* by node: see fem_placement; NULL for an obstacle */
    bool all_tight;
    fem_vec3 *ends; /* the positions at the end of the substep */
    /* Vertices of the animated mesh, to which a solid's nodes are fitted. */
    FEM_LIST(sim_fit_point) samples;
    float *gains;             /* by node: 1 over its weight in all of those, and a little */
    double time, step, speed; /* the last is that of the fastest point [m/s] */
    fem_pool pool;
} sim_animation;

/* NULL if the body plays no clip. Otherwise it is at the clip's start, and so are the body's
 * offsets. */
sim_animation *sim_animation_new(sim_body *body);
void sim_animation_free(sim_animation *animation);

/* For the substep from `time`. With a `step` of 0 it stands still at the clip's start. */
void sim_animation_advance(sim_body *body, double time, double step);

/* Adds the clip's first velocities to the nodes of a piece that has just been placed. */
void sim_animation_launch(sim_piece *piece);

/* Whether its clip has yet to end. */
bool sim_animation_pending(const sim_body *body, double time);

static inline fem_vec3 sim_animation_point(const sim_animation *animation, size_t point,
                                           double time)
{
    return fem_add_scaled(animation->positions[point], time - animation->time,
                          animation->velocities[point]);
}

static inline bool sim_body_is_animated_obstacle(const sim_body *body)
{
    return body && body->animation && !body->animation->frequencies;
}

/* Whether a follow has this unbroken node, even a slack one. */
static inline bool sim_node_follows(const sim_body *body, size_t origin)
{
    const sim_animation *animation = body->animation;
    return animation && animation->frequencies && origin < animation->count &&
           !isnan(animation->frequencies[origin]);
}

static inline bool sim_node_follows_tightly(const sim_body *body, size_t origin)
{
    return sim_node_follows(body, origin) && body->animation->frequencies[origin] < 0;
}

#endif
