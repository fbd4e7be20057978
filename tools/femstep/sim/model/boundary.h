/* Boundary conditions, from a body's placement to its pieces. A pin fixes axes of a node, a clamp
 * fixes its rotation, and a grip moves it along a prescribed motion until that is released.
 * Between the nodes of a quadratic tet, a tie does the work of a pin or a grip. */
#ifndef SIM_MODEL_BOUNDARY_H
#define SIM_MODEL_BOUNDARY_H

#include "model/piece.h"

/* Indexes the placement's pins, grips and forces by node. */
void sim_boundary_index(sim_body *body);

/* How many of the body's prescribed motions have been released by `time`. Waking counts as one. */
size_t sim_boundary_released(const sim_body *body, double time);

/* Sets the piece's pins, loads and motion type as they are at `time`, and reframes it. */
void sim_boundary_apply(sim_piece *piece, double time);

/* Finds how its paths and its clip move in the substep from `time`. */
void sim_boundary_advance(sim_body *body, double time, double step, bool is_static);

/* Whether a pin, a grip or a force ever acts on a node. */
bool sim_boundary_has_node(const sim_body *body, uint32_t node);

/* Whether a grip has yet to finish moving the piece, or to release it. */
bool sim_boundary_pending(const sim_piece *piece, double time);

/* A moment within a step. Grips move steadily through a step, even one in which they start or
 * stop, so that the velocity at its end is a real one. */
typedef struct {
    double start, step, share;
} sim_step_time;

/* The held points of a flex are numbered through its pins, and then its ties. */
static inline size_t sim_hold_count(const sim_flex *flex)
{
    return flex->pin_count + flex->tie_count;
}

static inline uint32_t sim_hold_axes(const sim_flex *flex, size_t hold)
{
    return hold < flex->pin_count ? flex->pins[hold].axes : flex->ties[hold - flex->pin_count].axes;
}

/* A vector of the nodes, at a held point. */
static inline fem_float4 sim_hold_value(const sim_flex *flex, size_t hold, const fem_float4 *vector)
{
    return hold < flex->pin_count ? vector[flex->pins[hold].node]
                                  : sim_weighted(&flex->ties[hold - flex->pin_count].at, vector);
}

/* Where it is in the body's rest shape. */
fem_vec3 sim_hold_rest(const sim_piece *piece, size_t hold);

/* Where it should be, in the world. Only its fixed axes count. */
fem_vec3 sim_hold_target(const sim_piece *piece, size_t hold, sim_step_time when);

/* How fast the target of a node that follows a clip moves. */
fem_vec3 sim_hold_velocity(const sim_piece *piece, size_t hold, sim_step_time when);

/* How a clamped node should be rotated from rest, in the piece's axes. */
fem_mat3 sim_clamp_target(const sim_piece *piece, const sim_pin *clamp, sim_step_time when);

/* Rotates the pins' projections into the piece's current axes. */
void sim_pins_orient(sim_piece *piece);

/* Puts a kinematic piece where it is at `time`, with the velocity that it has until `time +
 * step`. */
void sim_kinematic_advance(sim_piece *piece, double time, double step);

/* From `time` on, a fixed piece moves steadily, so as to have that placement `duration` later. */
void sim_kinematic_set_target(sim_piece *piece, fem_mat3 rotation, fem_vec3 translation,
                              double time, double duration);

/* The applied force on a piece, and its torque about the centre, for this rotation of the piece. */
sim_spatial sim_piece_load(const sim_piece *piece, fem_mat3 rotation);

#endif
