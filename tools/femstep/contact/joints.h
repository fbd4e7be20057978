/* Joints, which keep two points together: glue between bodies, or a hold on a point of the world.
 */
#ifndef FEMSTEP_CONTACT_JOINTS_H
#define FEMSTEP_CONTACT_JOINTS_H

#include "contact/contact.h"

/* A point of a body, which stays with its tet through any fracture. */
typedef struct {
    fem_member *member; /* NULL for a point of the world */
    uint32_t tet;       /* ignored for a rigid body */
    fem_vec3 point;     /* in the body's rest coordinates, or in the world [m] */
} fem_end;

typedef struct {
    fem_end ends[2];
    double strength; /* the largest force it can give [N] */
} fem_joint;

typedef FEM_LIST(fem_joint) fem_joints;

/* Adds the joints that the members' placements ask for. */
fem_status fem_joints_glue(fem_joints *joints, fem_member *members, size_t member_count,
                           fem_error *err);

bool fem_joints_hold(const fem_joints *joints, const fem_member *member);

/* Of the fastest driven piece at the end of a joint [m/s]. */
double fem_joints_target_speed(const fem_joints *joints);

/* NULL for a point of the world. */
fem_piece *fem_end_piece(const fem_end *end);

/* The joint as it is now. Driven pieces have moved on for `elapsed` since their motion was set. */
fem_contact fem_joint_contact(const fem_joint *joint, size_t number, double elapsed);

#endif
