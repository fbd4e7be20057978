/* Impacts that are over within a step. The step spreads their impulse over its whole length and
 * misses their stress, so they are simulated beforehand on the piece's RBSM. */
#ifndef SIM_FRACTURE_IMPACT_H
#define SIM_FRACTURE_IMPACT_H

#include "constraint/contact.h"
#include "fracture/ejection.h"
#include "fracture/rbsm.h"

/* A contact that will close in the coming step. */
typedef struct {
    const sim_contact *contact;
    double speed;  /* of approach [m/s] */
    double mass;   /* effective, along the normal [kg] */
    double energy; /* mass speed^2 / 2 [J] */
} sim_impact;

/* Has no energy if the contact is not expected to close. */
sim_impact sim_impact_of(const sim_contact *contact, double step);

/* Whether the piece vibrates too fast for steps of this length to resolve an impact's stress. */
bool sim_impact_is_unresolved(const sim_piece *piece, double step);

/* Adds to the RBSM what its piece touches, up to two contacts away, as it will be at the time of
 * `impact`. Returns the window: the time to simulate in place of the whole step [s]. */
double sim_rbsm_add_contacts(sim_rbsm *rbsm, const sim_contacts *contacts, sim_impact impact,
                             double step);

/* Adds the marked faces along which the step's impacts break the piece; `impact` is the strongest.
 * If there are any, it also fills in the ejection. */
void sim_impact_break(fem_indices *marks, sim_ejection *ejection, const sim_piece *piece,
                      const sim_contacts *contacts, sim_impact impact, double step);

#endif
