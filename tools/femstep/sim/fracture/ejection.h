/* The ejection impulse, which scatters the fragments of an impact sideways. In reality the impact's
 * elastic energy does that. The implicit step dissipates it, so some is returned. */
#ifndef SIM_FRACTURE_EJECTION_H
#define SIM_FRACTURE_EJECTION_H

#include "model/piece.h"

typedef struct {
    uint32_t element;  /* any element of the ejected mass */
    double mass;       /* [kg] */
    fem_vec3 velocity; /* in world axes [m/s] */
} sim_ejected_mass;

typedef struct {
    sim_body *body;
    FEM_LIST(sim_ejected_mass) masses;
    /* The body and those that hit it, whose loss of energy bounds the impulse. */
    FEM_LIST(const sim_body *) bodies;
    double energy; /* theirs before the step [J] */
} sim_ejection;

typedef FEM_LIST(sim_ejection) sim_ejections;

/* Adds to `bodies`, unless it is there. */
void sim_ejection_add_body(sim_ejection *ejection, const sim_body *body);

/* Records the energy: after the split and before the step. */
void sim_ejection_begin(sim_ejection *ejection, fem_vec3 gravity);

/* After the step. It conserves momentum and angular momentum, and returns only part of the energy
 * that the bodies have lost. */
void sim_ejection_apply(sim_ejection *ejection, fem_vec3 gravity);
void sim_ejection_free(sim_ejection *ejection);

#endif
