/* The sideways spray of a shattering piece. It is driven by the elastic energy of the impact, which
 * the world's step simply loses; so some of that loss is handed back to the fragments. */
#ifndef SIM_FRACTURE_EJECTION_H
#define SIM_FRACTURE_EJECTION_H

#include "model/piece.h"

typedef struct {
    uint32_t element;  /* any of the part that is flung */
    double mass;       /* of that part [kg] */
    fem_vec3 velocity; /* in world axes [m/s] */
} sim_ejected_mass;

typedef struct {
    sim_body *body;
    FEM_LIST(sim_ejected_mass) sprays;
    /* Whose energy pays for it: the member, and what hit it. */
    FEM_LIST(const sim_body *) parties;
    double energy; /* theirs before the step [J] */
} sim_ejection;

typedef FEM_LIST(sim_ejection) sim_ejections;

/* Adds a body to the parties, once. */
void sim_ejection_involve(sim_ejection *burst, const sim_body *body);

/* After the split and before the step. */
void sim_ejection_begin(sim_ejection *burst, fem_vec3 gravity);

/* After the step. It changes neither momentum nor angular momentum, and gives back only a part of
 * the energy that the parties have lost. */
void sim_ejection_apply(const sim_ejection *burst, fem_vec3 gravity);
void sim_ejection_free(sim_ejection *burst);

#endif
