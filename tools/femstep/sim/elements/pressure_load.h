/* Pressure on the surface of a solid flex. It depends on the unknowns, and a sealed gas can be far
 * stiffer than its wall, so it is a term of the stage's gradient, as the elastic forces are. */
#ifndef SIM_ELEMENTS_PRESSURE_LOAD_H
#define SIM_ELEMENTS_PRESSURE_LOAD_H

#include "elements/flex.h"
#include "mechanics/surface_load.h"

typedef struct sim_pressure_load {
    fem_loaded_surface surface;
    double time, share; /* of the stage: see fem_loaded_surface_press */
    bool is_implicit;   /* otherwise it acts as the loads that were predicted for the stage */
    bool is_balanced; /* those have no sum and no torque but for rounding, as on a closed surface */
    fem_vec3 *rest;   /* by node [m] */
    fem_vec3 *scratch;
    fem_vec3 *forces; /* by node, in the piece's axes [N] */
} sim_pressure_load;

/* Sets the flex's `pressure`, if the placement presses on this piece. */
void sim_pressure_load_add(sim_flex *flex, const fem_placement *place, const fem_topology *topology,
                           uint32_t piece, const uint32_t *numbers);

/* Sets the forces at z, carried on by its trend for `ahead` seconds. */
void sim_pressure_load_evaluate(sim_flex *flex, double ahead);

static inline bool sim_pressure_is_implicit(const sim_flex *flex)
{
    return flex->pressure && flex->pressure->is_implicit;
}

#endif
