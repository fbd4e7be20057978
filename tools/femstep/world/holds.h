/* Pins, grips and applied forces: from a body's placement to its pieces. */
#ifndef FEMSTEP_WORLD_HOLDS_H
#define FEMSTEP_WORLD_HOLDS_H

#include "world/piece.h"

/* Sorts the placement's holds by node. */
void fem_holds_index(fem_member *member);

/* How many of the member's moves have let go by `time`. */
size_t fem_holds_released(const fem_member *member, double time);

/* Sets the piece's pins, loads and freedom as they are at `time`, and reframes it. */
void fem_holds_attach(fem_piece *piece, double time);

/* Whether a pin, a grip or a force ever acts on a node. */
bool fem_holds_node(const fem_member *member, uint32_t node);

/* Whether a grip has yet to finish moving the piece, or to let go of it. */
bool fem_holds_pending(const fem_piece *piece, double time);

/* A moment within a step. Grips move steadily through a step, even one in which they start or
 * stop, so that the velocity at its end is a real one. */
typedef struct {
    double start, step, share;
} fem_moment;

/* Where a pinned node should be, in the world. Only its held axes count. */
fem_vec3 fem_pin_target(const fem_piece *piece, const fem_pin *pin, fem_moment moment);

/* How a clamped node should be turned from rest, in the piece's axes. */
fem_mat3 fem_clamp_target(const fem_piece *piece, const fem_pin *clamp, fem_moment moment);

/* Turns the pins' projections into the piece's current axes. */
void fem_pins_orient(fem_piece *piece);

/* Puts a driven piece where it is at `time`, with the velocity that it has until `time + step`. */
void fem_holds_drive(fem_piece *piece, double time, double step);

/* The applied force on a piece, and its torque about the centre, if the piece is turned so. */
fem_screw fem_holds_load(const fem_piece *piece, fem_mat3 rotation);

#endif
