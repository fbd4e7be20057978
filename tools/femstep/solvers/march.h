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
#ifndef FEMSTEP_SOLVERS_MARCH_H
#define FEMSTEP_SOLVERS_MARCH_H

#include "world/islands.h"

/* Takes the island from `time` over `length`, in stable steps unless the settings force others.
 * Returns false if it blew up. It uses the pieces' FEM_BEFORE_SUBSTEP snapshots. */
bool fem_march(fem_group *group, const fem_settings *settings, double time, double length,
               fem_team *team);

#endif
