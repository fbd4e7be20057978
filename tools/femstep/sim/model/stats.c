#include "model/stats.h"

#include "base/parallel.h"
#include "base/vec.h"

void sim_stats_charge(sim_stats *stats, sim_activity activity, double *since)
{
    double now = fem_clock();
    stats->seconds[activity] += now - *since;
    *since = now;
}

void sim_stats_add(sim_stats *total, const sim_stats *part)
{
    for (int i = 0; i < SIM_TIME_COUNT; i++)
        total->seconds[i] += part->seconds[i];
    total->steps += part->steps;

    total->evaluations += part->evaluations;
    total->factorings += part->factorings;
    total->contacts += part->contacts;
    total->sweeps += part->sweeps;
    total->budgets_spent += part->budgets_spent;
#define ADD_COUNT(name) total->name += part->name;
    SIM_FALLBACKS(ADD_COUNT)

    total->operations += part->operations;
}
