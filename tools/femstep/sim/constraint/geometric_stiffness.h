/* A piece that joints pull from both sides resists turning, with the stiffness force times arm. The
 * rows take that explicitly, so the light links of a taut chain would zigzag ever more. As in
 * Andrews, Teichmann and Kry (2017), such a rigid piece is given for one solve what it lacks to be
 * stable. Here most of that is inertia, so that the chain as a whole keeps its swing. */
#ifndef SIM_CONSTRAINT_GEOMETRIC_STIFFNESS_H
#define SIM_CONSTRAINT_GEOMETRIC_STIFFNESS_H

#include "constraint/contact.h"

/* For each piece's `turning_stiffness`. Returns their own inertias, or NULL if it has changed none.
 */
fem_mat3 *sim_inertia_augment(sim_piece *const *pieces, size_t count, double step);

/* Keeps the spins, and frees the inertias. */
void sim_inertia_restore(sim_piece *const *pieces, size_t count, fem_mat3 *inertias);

/* After a solve: sets each piece's `turning_stiffness` from its joints' forces. Returns false if
 * one has risen so much that the solve was not stable. */
bool sim_turning_stiffness_update(sim_piece *const *pieces, size_t piece_count,
                                  const sim_contact *contacts, size_t contact_count, double step);

#endif
