/* The triggers of fracture, for solids and shells. Each adds the splits that are due, and leaves
 * topologies and lists of pieces to sim_split_apply. One thing changes at once: when a tear
 * relocates nodes, their displacements and velocities are interpolated at the new positions. */
#ifndef SIM_FRACTURE_FRACTURE_H
#define SIM_FRACTURE_FRACTURE_H

#include "constraint/contact.h"
#include "fracture/ejection.h"
#include "fracture/split.h"

typedef struct {
    sim_bodies *bodies;
    const sim_contacts *contacts; /* of the coming substep, for impacts */
    fem_vec3 gravity;
    double time, step; /* the start and the length of the substep [s] */
    const fem_threads *threads;
    sim_splits *splits;       /* receives at most one for each body */
    sim_ejections *ejections; /* receives one for each piece that an impact breaks */
} sim_fracture_query;

/* Before a substep: the cracks whose time comes before its middle. */
void sim_fracture_timed(sim_fracture_query *query);
/* Before it, once its contacts are known: what its impacts will break. */
void sim_fracture_by_impact(sim_fracture_query *query);
/* After it: what is overstressed. */
void sim_fracture_by_stress(sim_fracture_query *query);
/* And then: cracks displaced past their threshold. */
void sim_fracture_by_deformation(sim_fracture_query *query);

/* Returns whether the body can break, and if so brings its graph up to date. */
bool sim_fracture_prepare(sim_body *body);

/* Whether a crack of the body is triggered by strength, but its material has none. */
bool sim_fracture_lacks_strength(const sim_body *body);

#endif
