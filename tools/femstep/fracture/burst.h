/* The sideways spray of a shattering piece. It is driven by the elastic energy of the impact, which
 * the world's step simply loses; so some of that loss is handed back to the fragments. */
#ifndef FEMSTEP_FRACTURE_BURST_H
#define FEMSTEP_FRACTURE_BURST_H

#include "world/piece.h"

typedef struct {
    uint32_t element;  /* any of the part that is flung */
    double mass;       /* of that part [kg] */
    fem_vec3 velocity; /* in world axes [m/s] */
} fem_spray;

typedef struct {
    fem_member *member;
    FEM_LIST(fem_spray) sprays;
    /* Whose energy pays for it: the member, and what hit it. */
    FEM_LIST(const fem_member *) parties;
    double energy; /* theirs before the step [J] */
} fem_burst;

typedef FEM_LIST(fem_burst) fem_bursts;

/* Adds a body to the parties, once. */
void fem_burst_involve(fem_burst *burst, const fem_member *member);

/* After the split and before the step. */
void fem_burst_arm(fem_burst *burst, fem_vec3 gravity);

/* After the step. It changes neither momentum nor angular momentum, and gives back only a part of
 * the energy that the parties have lost. */
void fem_burst_release(const fem_burst *burst, fem_vec3 gravity);
void fem_burst_free(fem_burst *burst);

#endif
