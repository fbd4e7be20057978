/* Joints, which keep two points together: glue between bodies, or an attachment to a point of the
 * world. */
#ifndef SIM_CONSTRAINT_JOINTS_H
#define SIM_CONSTRAINT_JOINTS_H

#include "constraint/contact.h"

typedef struct {
    sim_anchor ends[2];
    double max_force;         /* 0 in the place of one that has been destroyed [N] */
    fem_vec3 target_velocity; /* of the second end, if that is a point of the world [m/s] */
    /* It holds only along the rows of this that are not 0, which are orthonormal, and in the rest
     * axes of the first end. All 0 holds along every axis. */
    fem_mat3 axes;
} sim_joint;

typedef FEM_LIST(sim_joint) sim_joints;

/* Adds the joints of one glue of a body's placement. */
void sim_joints_glue(sim_joints *joints, sim_body *body, uint32_t glue, sim_body *other);

bool sim_joints_hold(const sim_joints *joints, const sim_body *body);

/* Of the fastest target [m/s]. */
double sim_joints_target_speed(const sim_joints *joints);

/* The joint's contact, with kinematic pieces advanced by `elapsed`. */
sim_contact sim_joint_contact(const sim_joint *joint, size_t number, double elapsed);

#endif
