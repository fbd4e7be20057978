/* The triggers that open a whole crack at once. Each adds marked faces to a list. */
#ifndef SIM_FRACTURE_TRIGGERS_H
#define SIM_FRACTURE_TRIGGERS_H

#include "model/piece.h"

/* The closed faces of cracks whose time has come. */
void sim_triggers_timed(fem_indices *marks, const sim_body *body, double time);

/* The closed faces of cracks in which some node is displaced past the threshold. */
void sim_triggers_displaced(fem_indices *marks, const sim_body *body);

/* How far each node is displaced, as the threshold measures it [m]; fem_free() it. */
double *sim_triggers_displacements(const sim_body *body);

#endif
