/* The mouse joint: the user's hold on a body.
 *
 * A soft solid could not be lifted by one node, so the joint holds a region, with a ball joint at
 * each of several anchors. For each frame the joints are made anew where the anchors are, with
 * targets that move towards the goal. They store no energy, and slip beyond their largest force. */
#ifndef FEMSTEP_CONTROL_MOUSE_JOINT_H
#define FEMSTEP_CONTROL_MOUSE_JOINT_H

#include "simulation.h"

enum { FEM_MAX_ANCHORS = 24 };

/* Starts as {0}, holding nothing. */
typedef struct {
    FEM_LIST(sim_point) anchors; /* the first is the point that was grabbed */
    double max_force;            /* of all anchors together [N] */
    fem_vec3 offset;             /* from that point to where it was said to be [m] */
    fem_vec3 goal;               /* for that point, in the world [m] */
    size_t joint_count;
    sim_joint_id joints[FEM_MAX_ANCHORS];
} fem_mouse_joint;

/* Releases any body, and holds the body at `point`, which is near `node`. One that is fixed or
 * absent cannot be held. */
void fem_mouse_joint_grab(fem_mouse_joint *mouse, fem_simulation *simulation, sim_body_id body,
                          uint32_t node, fem_vec3 point);
void fem_mouse_joint_drag(fem_mouse_joint *mouse, fem_vec3 goal);
void fem_mouse_joint_release(fem_mouse_joint *mouse, sim_world *world);

/* Before and after each frame. */
void fem_mouse_joint_attach(fem_mouse_joint *mouse, fem_simulation *simulation);
void fem_mouse_joint_detach(fem_mouse_joint *mouse, sim_world *world);

#endif
