/* Inversion recovery, for solids that start out of their rest shape, perhaps flat or inside out. */
#ifndef SIM_MODEL_INVERSION_H
#define SIM_MODEL_INVERSION_H

#include "model/piece.h"

/* Displaces the nodes of a new piece as its body's placement says. */
void sim_inversion_start(sim_piece *piece);

/* How far that moves the centre of mass of a body, in its rest axes. */
fem_vec3 sim_inversion_centre_shift(const sim_body *body);

/* Call before each step. A piece that starts with a flat or inverted tet is recovering, until it
 * has had none for a while. Meanwhile it uses the modified St Venant-Kirchhoff law, since the
 * others have local minima with inverted tets, and no pressure cells, whose mean volume would hide
 * such tets. It does not collide with itself, as its surface has no outside yet. Returns whether it
 * is recovering. */
bool sim_inversion_update(sim_piece *piece, double step);

#endif
