/* The step controller: how long an island's next step may be.
 *
 * Beforehand, a step ends where an impact begins, and is bounded by how far the pieces crush and
 * turn in it. Through an impact the embedded error estimate sets its length. The constants are in
 * model/tuning.h. */
#ifndef SIM_WORLD_STEP_CONTROL_H
#define SIM_WORLD_STEP_CONTROL_H

#include "constraint/island.h"

/* The longest step, up to `step`, that suits the island [s]. Without `accurate`, no impact is
 * followed. */
double sim_step_plan(const sim_island *island, const sim_settings *settings, double step,
                     bool accurate);

/* The longest that recent failures allow, and if `accurate` the impacts in progress; or infinity
 * [s]. */
double sim_step_limit(const sim_island *island, bool accurate);

/* These set those limits: after a step that stands, and after one that failed. */
void sim_step_accept(const sim_island *island, const sim_settings *settings, double step,
                     size_t iterations);
void sim_step_reject(const sim_island *island, double shorter);

#endif
