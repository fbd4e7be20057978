/* The user's hold on a body.
 *
 * A soft solid could not be lifted by one node, so the hand holds a patch, with a joint for each of
 * its fingers. At every frame the joints are tied anew where the fingers are, to points that move
 * towards the goal. They store no energy, and slip when their strength is spent. */
#ifndef FEMSTEP_CONTROL_HAND_H
#define FEMSTEP_CONTROL_HAND_H

#include "world/world.h"

/* Starts as {0}, holding nothing. */
typedef struct {
    FEM_LIST(fem_end) fingers; /* the first is the point that was grabbed */
    double strength;           /* of all together [N] */
    fem_vec3 offset;           /* from that point to where it was said to be [m] */
    fem_vec3 goal;             /* for that point, in the world [m] */
} fem_hand;

/* Lets go, and holds the member at `point`, which is near `node`. One that is fixed or absent
 * cannot be held. */
void fem_hand_grab(fem_hand *hand, fem_world *world, fem_member *member, uint32_t node,
                   fem_vec3 point);
void fem_hand_drag(fem_hand *hand, fem_vec3 goal);
void fem_hand_release(fem_hand *hand, fem_world *world);

/* Advances the world by one frame, with the hand's joints in it. */
fem_status fem_hand_advance(const fem_hand *hand, fem_world *world, fem_error *err);

#endif
