/* The impulse that each pin, grip and joint has given a piece over the host's step. */
#ifndef SIM_MODEL_SUPPORTS_H
#define SIM_MODEL_SUPPORTS_H

#include "model/piece.h"

/* Adds to the entry with that key. Callers come in the same order in each stage, which makes the
 * search one step. `couple` is what it gives beside the moment of its impulse [N m s]. */
void sim_support_add(sim_piece *piece, const sim_support *support, fem_vec3 couple);

/* Adds what the pins, clamps and ties of its flex exert at the stage's answer, for this time.
 * Returns the sum of the sizes of their work [J]. */
double sim_supports_add_stage(sim_piece *piece, double time);

size_t sim_body_support_count(const sim_body *body);

/* The mean forces over a step of this length. A solve leaves an error in each, whereas the body's
 * momentum gives their sum exactly, so the difference is shared among them by their sizes. */
void sim_body_list_supports(const sim_body *body, double length, uint32_t *nodes,
                            fem_support_force *forces);

#endif
