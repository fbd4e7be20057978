/* A placement as a static problem: what holds each node, and the forces on it, once every grip and
 * load has arrived. All is in world axes, for the unbroken body. */
#ifndef FEM_MECHANICS_STATIC_LOADS_H
#define FEM_MECHANICS_STATIC_LOADS_H

#include "body/playback.h"

typedef struct {
    uint32_t axes;  /* with FEM_FIXED_ROTATION on a shell */
    fem_vec3 shift; /* [m] */
    fem_vec3 turn;  /* of a shell's node [rad] */
} fem_hold;

/* A spring that holds a point between the nodes. */
typedef struct {
    fem_hold hold;
    uint32_t tet;
    fem_barycentric at;
    double stiffness; /* [N/m] */
} fem_tie_spring;

typedef struct {
    fem_hold *holds; /* by node */
    size_t spring_count;
    fem_tie_spring *springs;
} fem_static_holds;

/* Unless `finite`, a grip's turn is taken to first order. The arrays come from the pool. */
fem_static_holds fem_static_holds_of(const fem_body_state *state, bool finite, fem_pool *pool);

/* Whether something holds it that is no part of such a problem. */
static inline bool fem_placement_has_links(const fem_placement *place)
{
    return place->glue_count + place->joint_count + place->follow_count > 0;
}

/* By node: the forces and torques that last, without pressure or weight [N]. They come from the
 * pool. */
fem_vec3 *fem_static_forces(const fem_body_state *state, fem_pool *pool);

#endif
