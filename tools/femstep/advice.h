/* Whether the chosen methods suit the scene, and what to say when they fail. */
#ifndef FEMSTEP_ADVICE_H
#define FEMSTEP_ADVICE_H

#include "simulation.h"

/* Gives quadratic bodies linear tets if the solver or the integrator needs those, with a note. */
void fem_advice_lower_order(fem_scene *scene, const sim_settings *settings, fem_text *notes);

/* Refuses a solid or a shell that cannot be simulated with these settings. */
fem_status fem_advice_check_asset(const fem_asset *asset, const char *name,
                                  const sim_settings *settings, fem_error *err);

/* Refuses a new world that would take too many steps, and adds any warnings to the notes. */
fem_status fem_advice_check_world(fem_simulation *simulation, fem_error *err);

/* The error for a step that has failed. */
fem_status fem_advice_explain(const fem_simulation *simulation, sim_result result, fem_error *err);

#endif
