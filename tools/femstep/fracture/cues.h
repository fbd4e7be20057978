/* The triggers that open a whole crack at once. Each adds marked faces to a list. */
#ifndef FEMSTEP_FRACTURE_CUES_H
#define FEMSTEP_FRACTURE_CUES_H

#include "world/piece.h"

/* The closed faces of cracks whose time has come. */
void fem_cues_timed(fem_indices *faces, const fem_member *member, double time);

/* The closed faces of cracks in which some node is displaced past the threshold. */
void fem_cues_displaced(fem_indices *faces, const fem_member *member);

/* How far each node is displaced, as the threshold measures it [m]; free() it. */
double *fem_cues_displacements(const fem_member *member);

#endif
