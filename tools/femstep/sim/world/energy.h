/* Two checks of energy. A solve must not leave an island more than it had and was given. A step
 * that leaves far more than has ever been put into the scene is a blow-up. */
#ifndef SIM_WORLD_ENERGY_H
#define SIM_WORLD_ENERGY_H

#include "constraint/island.h"

/* Starts as {0}. */
typedef struct {
    double supplied; /* an upper bound on the initial energy plus the work done since [J] */
    bool known;      /* false until the first step, which after a resume sets `supplied` */
} sim_energy_budget;

/* Before a step: adds the energy of new bodies, and the most work that loads can do in the step.
 * `target_speed` is that of the fastest joint target [m/s]. */
void sim_energy_supply(sim_energy_budget *budget, const sim_pieces *pieces, fem_vec3 gravity,
                       double target_speed, double step);

/* After it: returns the piece with the most energy if the total is beyond the budget, or NULL.
 * Bodies that are placed with an overlap may store any elastic energy, so that counts only if some
 * solve has not `converged`. */
const sim_piece *sim_energy_check(sim_energy_budget *budget, const sim_pieces *pieces,
                                  bool converged, bool resumed);

/* What an island's energy may be after a step, by its state before. */
typedef struct {
    double stored; /* kinetic and elastic, at most; infinite if that is not known [J] */
    double pushed; /* what the loads alone would give it from rest [J] */
    fem_vec3 gravity;
    double potential; /* of the dynamic pieces [J] */
} sim_energy_bound;

sim_energy_bound sim_energy_before(sim_piece *const *pieces, size_t count,
                                   const sim_settings *settings, double step);

/* Whether the island now has more than that bound and `work` explain. Sets `exact_energy`. */
bool sim_energy_exceeds(sim_energy_bound bound, const sim_island *island, double work,
                        const fem_threads *threads);

/* Replaces the estimates of elastic energy by the truth, for the next bound. */
void sim_energy_measure(const sim_island *island);

#endif
