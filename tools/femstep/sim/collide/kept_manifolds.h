/* The manifolds of rigid pairs that are at rest on each other. One is used again, with its points
 * moved along with the shapes, until the pair has moved by about the slop. That spares the narrow
 * phase, and keeps a heap's contacts from flickering. */
#ifndef SIM_COLLIDE_KEPT_MANIFOLDS_H
#define SIM_COLLIDE_KEPT_MANIFOLDS_H

#include "collide/narrow_phase.h"

/* Manifolds that have been found, and are yet to be given to their shapes. Starts as {0}. */
typedef struct {
    sim_kept_manifolds found;
    fem_indices shapes;
} sim_new_manifolds;

/* Whether the pair moves so little in the step that a manifold could be kept. */
bool sim_pair_rests(const sim_pair *pair);

/* Appends the pair's manifold to `contacts`, if it has one that still holds. */
bool sim_manifold_reuse(const sim_pair *pair, sim_contact_points *contacts);

void sim_manifold_note(sim_new_manifolds *fresh, const sim_pair *pair,
                       const sim_contact_point *points, size_t count);

/* Empties the list into the shapes' own, which no other thread may be reading. */
void sim_manifolds_keep(sim_new_manifolds *fresh, const sim_shape *shapes);

#endif
