#include "constraint/pgs.h"

#include "base/memory.h"

/* The normal impulse first, then the tangential one inside the cone that it allows. The same step
 * along both tangents keeps friction opposite to the slip. */
FEM_INLINE fem_float4 project_contact(const sim_row *row, fem_float4 residual)
{
    float normal = row->impulse[0] - row->normal_mass * residual[0];
    if (!(normal > 0))
        return fem_float4_all(0);
    normal = FEM_MIN(normal, row->max_normal);
    residual = fem_float4_add_scaled(residual, normal - row->impulse[0], row->normal_column);
    fem_float4 impulse = fem_float4_add_scaled(row->impulse, -row->tangent_mass, residual);
    float square = impulse[1] * impulse[1] + impulse[2] * impulse[2],
          bound = row->friction * normal;
    if (square > bound * bound)
        impulse *= bound / sqrtf(square);
    impulse[0] = normal;
    return impulse;
}

FEM_INLINE fem_float4 project_joint(const sim_row *row, fem_float4 residual)
{
    fem_float4 impulse = fem_float4_add_scaled(row->impulse, -row->normal_mass, residual);
    float size = sqrtf(fem_float4_sum(impulse * impulse));
    if (size > row->limit)
        impulse *= row->limit / size;
    return impulse;
}

/* One sweep. Returns the sum of |change|^2 / mass, and sets the largest squared change of
 * velocity. */
static float sweep(sim_row *rows, size_t row_count, sim_response *responses, float *largest)
{
    float energy = 0, worst = 0;
    for (size_t r = 0; r < row_count; r++) {
        sim_row *row = &rows[r];
        fem_float4 residual = sim_row_residual(row, responses);
        fem_float4 impulse;
        if (row->limit > 0)
            impulse = project_joint(row, residual);
        else
            impulse = project_contact(row, residual);
        row->change = impulse - row->impulse;
        float square = fem_float4_sum(row->change * row->change);
        if (square == 0)
            continue;
        row->impulse = impulse;
        sim_row_apply(row, responses, row->change);
        float inverse_mass = row->normal_column[0];
        energy += square * inverse_mass;
        worst = FEM_MAX(worst, square * inverse_mass * inverse_mass);
    }
    *largest = worst;
    return energy;
}

static void extrapolate(sim_row *rows, size_t row_count, sim_response *responses, size_t slot_count,
                        float share)
{
    for (size_t r = 0; r < row_count; r++) {
        fem_float4 further = share * rows[r].direction;
        rows[r].impulse += further;
        rows[r].direction = further + rows[r].change;
    }
    for (size_t s = 0; s < slot_count; s++) {
        sim_response *response = &responses[s];
        fem_lanes further = share * response->direction;
        response->direction = further + (response->now - response->before);
        response->now += further;
        response->before = response->now;
    }
}

size_t FEM_VARIANT(sim_pgs_solve)(sim_row *rows, size_t row_count, sim_response *responses,
                                  size_t slot_count, float tolerance, size_t max_sweeps)
{
    enum { PLAIN_SWEEPS = 2 }; /* at the end, so that no overshoot is left in the result */
    for (size_t s = 0; s < slot_count; s++)
        responses[s].before = responses[s].now;
    float last_energy = 0;
    for (size_t sweeps = 1;; sweeps++) {
        float largest = 0, energy = sweep(rows, row_count, responses, &largest);
        if (!(largest > tolerance * tolerance) || sweeps >= max_sweeps)
            return sweeps;
        if (sweeps + PLAIN_SWEEPS <= max_sweeps)
            extrapolate(rows, row_count, responses, slot_count,
                        energy < last_energy ? energy / last_energy : 0);
        last_energy = energy;
    }
}
