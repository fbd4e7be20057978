/* The triggers of fracture.h that differ between solids and shells. */
#ifndef SIM_FRACTURE_TRIGGERS_H
#define SIM_FRACTURE_TRIGGERS_H

#include "fracture/fracture.h"

static inline bool sim_solid_can_break(const sim_body *body)
{
    return body->model->graph && body->state.enabled;
}

void sim_solids_break_by_impact(sim_fracture_query *query);

/* The shell's tear graph must be up to date. */
void sim_shell_tear_by_impact(sim_fracture_query *query, sim_body *body);

#endif
