/* Joints. Each is a few pairs of material points, one on either body, from which rows are made as
 * for contacts. So a joint needs no frame, and holds a soft body as it does a rigid one. */
#ifndef SIM_CONSTRAINT_JOINTS_H
#define SIM_CONSTRAINT_JOINTS_H

#include "body/embed.h"
#include "body/joint.h"
#include "constraint/contact.h"
#include "model/animation.h"

typedef struct {
    sim_anchor ends[2];
    /* It holds only along the rows of this that are not 0, which are orthonormal, and in the rest
     * axes of the first end. All 0 holds along every axis. */
    fem_mat3 axes;
    fem_rig_point ride; /* of the second end, if that is on an animated obstacle */
} sim_joint_point;

/* The points of a hinge or a slider: two on its axis, and two levers square to that. */
enum { SIM_AXIS_START, SIM_AXIS_END, SIM_LEVER, SIM_CROSS_LEVER, SIM_FRAME_POINTS };

/* All 0 in the place of one that has been destroyed. */
typedef struct {
    fem_joint_kind kind;
    fem_joint_law law;
    FEM_LIST(sim_joint_point) points;
    double max_force;         /* beyond which a ball joint slips [N] */
    fem_vec3 target_velocity; /* of the second end, if that is a point of the world [m/s] */
    double lever;             /* the length of the levers [m] */
    bool broken;
} sim_joint;

typedef FEM_LIST(sim_joint) sim_joints;

/* `ends` are where the joint is, and `axis` is in the world. `bone` is the node that an end on an
 * animated obstacle rides on, or FEM_NONE for its surface. */
sim_joint sim_joint_make(fem_joint_kind kind, const fem_joint_law *law, const sim_anchor ends[2],
                         fem_vec3 axis, uint32_t bone);

/* One glue of a body's placement. */
sim_joint sim_joint_glue(sim_body *body, uint32_t glue, sim_body *other, uint32_t bone);

/* Makes the second ends ride on their body's clip, as it is posed, if it is an animated obstacle.
 */
void sim_joint_mount(sim_joint *joint, uint32_t bone);

/* The material point of a body that is at this place of the world, or would be if its nearest
 * element reached so far. A NULL body is the world. */
sim_anchor sim_anchor_at(sim_body *body, fem_vec3 position);
fem_vec3 sim_anchor_position(const sim_anchor *anchor);

/* The element of a solid or a shell that holds a point of its rest shape, or is nearest. */
uint32_t sim_element_at(const fem_mesh *mesh, const fem_embedder *embedder, fem_vec3 point);

static inline bool sim_joint_holds(const sim_joint *joint)
{
    return joint->points.count > 0 && !joint->broken;
}

static inline sim_body *sim_joint_body(const sim_joint *joint, int end)
{
    return joint->points.count > 0 ? joint->points.items->ends[end].body : NULL;
}

bool sim_joints_hold(const sim_joints *joints, const sim_body *body);

/* Of the fastest target or motor [m/s]. */
double sim_joints_target_speed(const sim_joints *joints);

/* Where its two ends are, with kinematic pieces advanced by `elapsed`. */
void sim_joint_locate(const sim_joint *joint, double elapsed, fem_vec3 ends[2]);

/* Adds its rows. They take the features from `first_row` on, and it returns how many it keeps for
 * them. With NULL `contacts` it only counts. */
size_t sim_joint_add_rows(sim_contacts *contacts, const sim_joint *joint, uint32_t number,
                          size_t first_row, double elapsed);

/* It holds, and its bodies are enabled. */
static inline bool sim_joint_acts(const sim_joint *joint)
{
    bool acts = sim_joint_holds(joint);
    for (int e = 0; e < 2 && acts; e++)
        acts = !sim_joint_body(joint, e) || sim_joint_body(joint, e)->state.enabled;
    return acts;
}

#endif
