/* Impacts: which of them the steps follow, how well they did, and how they rebound.
 *
 * A flex that is followed through an impact bounces by its own elasticity. Every other impact ends
 * within a step, with no relative speed, and Newton's law of restitution then gives it the rebound
 * that it would have had. A restitution that is stated holds in both cases. */
#ifndef SIM_CONSTRAINT_IMPACT_H
#define SIM_CONSTRAINT_IMPACT_H

#include "constraint/contact_solver.h"

/* The piece whose elasticity takes the impact of a contact: the flex with the lower frequency, or
 * NULL. */
sim_piece *sim_impact_flex(const sim_contact *contact);

/* At most the angular frequency of that impact [rad/s]. */
double sim_impact_frequency(const sim_contact *contact);

/* Whether the user or a material states how it rebounds. */
bool sim_impact_is_stated(const sim_contact *contact);

bool sim_impact_is_followed(const sim_island_solver *solver, const sim_contact *contact);

/* The speed at which the centres of the two sides close along the normal, between steps [m/s]. */
double sim_centre_approach(const sim_contact *contact);

/* After the last stage: sets each pair's `impact_speed`, and each flex's `impact_error`. */
void sim_impacts_measure(sim_island_solver *solver);

/* Changes the impulses and the responses by Newton's law. Returns whether there was any need. */
bool sim_impacts_rebound(sim_island_solver *solver);

#endif
