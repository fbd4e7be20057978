/* Contact across a crack that has not yet opened far.
 *
 * A crack follows the faces of tets or cells, so its two sides have teeth that a real one lacks.
 * They would lock, by their undercuts or by friction, and carry tension. So while two fragments
 * still fit together, every force between them must push along the crack's mean normal. */
#ifndef SIM_CONSTRAINT_CRACK_FACES_H
#define SIM_CONSTRAINT_CRACK_FACES_H

#include "constraint/contact.h"

/* Limits the friction of such contacts, removes those on undercuts, and lets their edges crush.
 * The list is by pair. */
void sim_crack_faces_unlock(sim_contacts *contacts);

#endif
