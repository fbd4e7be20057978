/* Impacts that are over within a step. The step spreads their impulse over its whole length, so it
 * never sees their stress; they are tried out beforehand on the piece's network instead. */
#ifndef FEMSTEP_FRACTURE_IMPACT_H
#define FEMSTEP_FRACTURE_IMPACT_H

#include "contact/contact.h"
#include "fracture/burst.h"
#include "fracture/network.h"

/* A contact that will close in the coming step. */
typedef struct {
    const fem_contact *contact;
    double speed;  /* of approach [m/s] */
    double mass;   /* that the contact feels [kg] */
    double energy; /* that stopping it would take [J] */
} fem_blow;

/* Has no energy if the contact is not expected to close. */
fem_blow fem_blow_of(const fem_contact *contact, double step);

/* Whether the piece rings too fast for steps of this length to show the stress of an impact. */
bool fem_impact_is_hidden(const fem_piece *piece, double step);

/* Adds what the piece touches to its network, up to two contacts away, as it will be when `blow`
 * lands. Returns the time that the network must run for to stand for the whole step [s]. */
double fem_impact_stage(fem_network *network, const fem_contacts *contacts, fem_blow blow,
                        double step);

/* Adds the faces along which the piece comes apart under the step's impacts, of which `blow` is the
 * hardest. If there are any, it also fills in the burst. */
void fem_impact_try(fem_indices *faces, fem_burst *burst, const fem_piece *piece,
                    const fem_contacts *contacts, fem_blow blow, double step);

#endif
