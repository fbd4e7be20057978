/* Solids that start out of their rest shape, perhaps flat or inside out. */
#ifndef FEMSTEP_WORLD_TANGLE_H
#define FEMSTEP_WORLD_TANGLE_H

#include "world/piece.h"

/* Displaces the nodes of a new piece as its body's placement says. */
void fem_tangle_start(fem_piece *piece);

/* How far that moves the centre of mass of a body, in its rest axes. */
fem_vec3 fem_tangle_shift(const fem_body_state *actor);

/* Call before each step. A piece that starts with a flat or inverted tet is untangling, until it
 * has had none for a while. So long it follows the modified St Venant-Kirchhoff law, where the
 * others would keep knots, and shares no pressure, behind which they would hide. Nor does it
 * collide with itself: its surface has no outside yet. */
void fem_tangle_watch(fem_piece *piece, double step);

#endif
