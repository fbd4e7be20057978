/* Impacts that are over within a step. The step spreads their impulse over its whole length, so it
 * never sees their stress; they are tried out beforehand on the piece's network instead. */
#ifndef SIM_FRACTURE_IMPACT_H
#define SIM_FRACTURE_IMPACT_H

#include "constraint/contact.h"
#include "fracture/ejection.h"
#include "fracture/rbsm.h"

/* A contact that will close in the coming step. */
typedef struct {
    const sim_contact *contact;
    double speed;  /* of approach [m/s] */
    double mass;   /* that the contact feels [kg] */
    double energy; /* that stopping it would take [J] */
} sim_impact;

/* Has no energy if the contact is not expected to close. */
sim_impact sim_impact_of(const sim_contact *contact, double step);

/* Whether the piece rings too fast for steps of this length to show the stress of an impact. */
bool sim_impact_is_hidden(const sim_piece *piece, double step);

/* Adds what the piece touches to its network, up to two contacts away, as it will be when `blow`
 * lands. Returns the time that the network must run for to stand for the whole step [s]. */
double sim_rbsm_add_contacts(sim_rbsm *network, const sim_contacts *contacts, sim_impact impact,
                             double step);

/* Adds the faces along which the piece comes apart under the step's impacts, of which `blow` is the
 * hardest. If there are any, it also fills in the burst. */
void sim_impact_try(fem_indices *faces, sim_ejection *burst, const sim_piece *piece,
                    const sim_contacts *contacts, sim_impact impact, double step);

#endif
