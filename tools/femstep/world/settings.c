#include "world/settings.h"

#include "base/parallel.h"

void fem_costs_charge(fem_costs *costs, fem_activity activity, double *since)
{
    double now = fem_clock();
    costs->seconds[activity] += now - *since;
    *since = now;
}

void fem_costs_add(fem_costs *total, const fem_costs *part)
{
    for (int i = 0; i < FEM_TIME_COUNT; i++)
        total->seconds[i] += part->seconds[i];
    total->steps += part->steps;
    total->stages += part->stages;
    total->evaluations += part->evaluations;
    total->factorings += part->factorings;
    total->contacts += part->contacts;
    total->sweeps += part->sweeps;
    total->subdivided += part->subdivided;
    total->unconverged += part->unconverged;
    total->retaken += part->retaken;
    total->operations += part->operations;
    total->worst_residual = fem_max(total->worst_residual, part->worst_residual);
}
