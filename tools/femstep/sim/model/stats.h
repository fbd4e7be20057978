/* The profile of a world: where its time went, and how often it fell back on a remedy. */
#ifndef SIM_MODEL_STATS_H
#define SIM_MODEL_STATS_H

#include <stddef.h>

typedef enum {
    SIM_TIME_DETECTION,
    SIM_TIME_PREDICTION,
    SIM_TIME_CONTACT,
    SIM_TIME_FORCES,
    SIM_TIME_FACTORING,
    SIM_TIME_SEARCH,
    SIM_TIME_FRACTURE,
    SIM_TIME_COUNT
} sim_activity;

/* Every way in which a step departs from its method. femstep(1) says what each one means. */
// clang-format off
#define SIM_FALLBACKS(X) \
    X(steps_subdivided) X(steps_retaken) X(steps_unconverged) \
    X(steps_deep) X(steps_gaining) X(steps_crushed) \
    X(steps_recovering) X(solves_widened) X(solves_not_linearised) \
    X(line_searches_abandoned) X(contact_solves_unconverged) X(newton_iterations) \
    X(contacts_bridged) X(gaps_adjusted) X(warm_starts_moved) \
    X(crossings_undone)
// clang-format on

#define SIM_DECLARE_COUNT(name) size_t name;
typedef struct {
    double seconds[SIM_TIME_COUNT]; /* summed over islands that ran in parallel */
    size_t steps, evaluations, factorings, contacts, sweeps;
    size_t frozen, thawed; /* fragments that were made rigid, and flexible again */
    size_t budgets_spent;  /* by islands, if the settings have a budget */
    double operations;     /* see model/flops.h */
    SIM_FALLBACKS(SIM_DECLARE_COUNT)
} sim_stats;

/* Adds the time since `*since` to an activity, and starts the next. */
void sim_stats_charge(sim_stats *stats, sim_activity activity, double *since);
/* Adds an island's to the total. */
void sim_stats_add(sim_stats *total, const sim_stats *part);

#endif
