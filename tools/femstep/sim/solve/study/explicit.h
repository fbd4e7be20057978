/* The explicit integrators: many short steps of an island, against contacts that are found once.
 *
 * All are the symplectic Euler step, which changes the velocity and then moves by the new one.
 * Within a run of such steps, positions are kept `lead` steps ahead of the velocities, and forces
 * are taken `lag` steps behind the positions:
 *
 *   symplectic   lead 0     lag 0
 *   Verlet       lead 1/2   lag 0      half a move, the change of velocity, half a move
 *   Euler        lead 1     lag 1      forces and moves both from the start of the step
 *
 * So a contact always acts on the velocity with which its points are about to move. */
#ifndef SIM_SOLVE_STUDY_EXPLICIT_H
#define SIM_SOLVE_STUDY_EXPLICIT_H

#include "constraint/island.h"

/* Takes the island from `time` over `length`, in stable steps unless the settings force others.
 * Returns false if it blew up. It uses the pieces' SIM_BEFORE_SUBSTEP snapshots. */
bool sim_explicit_advance(sim_island *island, const sim_settings *settings, double time,
                          double length, const fem_threads *threads);

#endif
