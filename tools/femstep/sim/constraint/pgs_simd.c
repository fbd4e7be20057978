#include "constraint/row_batches.h"

/* The normal impulse first, then the tangential one inside the cone that it allows. The same step
 * along both tangents keeps friction opposite to the slip. */
FEM_INLINE fem_float4 project_contact(const sim_row *row, fem_float4 residual)
{
    float normal = row->impulse[0] - row->normal_mass * residual[0];
    if (!(normal > 0 || row->lagged > 0))
        return fem_float4_all(0);
    normal = FEM_MIN(FEM_MAX(normal, 0), row->max_normal);
    residual = fem_float4_add_scaled(residual, normal - row->impulse[0], row->normal_column);
    fem_float4 impulse = fem_float4_add_scaled(row->impulse, -row->tangent_mass, residual);
    float square = impulse[1] * impulse[1] + impulse[2] * impulse[2],
          bound = sim_friction_bound(row, normal);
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

/* As sim_row_batches_sweep, for the rows that are in no batch. */
static float sweep(const sim_row_system *system, float share, float *largest)
{
    const fem_indices *listed = system->batches ? &system->batches->others : NULL;
    float energy = 0, worst = *largest;
    for (size_t r = 0; r < (listed ? listed->count : system->row_count); r++) {
        sim_row *row = &system->rows[listed ? listed->items[r] : r];
        if (share >= 0) {
            fem_float4 further = share * row->direction;
            row->impulse += further;
            row->direction = further + row->change;
        }
        fem_float4 residual = sim_row_residual(row, system->responses);
        fem_float4 impulse =
            row->limit > 0 ? project_joint(row, residual) : project_contact(row, residual);
        row->change = impulse - row->impulse;
        float square = fem_float4_sum(row->change * row->change);
        if (square == 0)
            continue;
        row->impulse = impulse;
        sim_row_apply(row, system->responses, row->change);
        float inverse_mass = row->normal_column[0];
        energy += square * inverse_mass;
        worst = FEM_MAX(worst, square * inverse_mass * inverse_mass);
    }
    *largest = worst;
    return energy;
}

static void extrapolate(sim_response *responses, size_t count, float share)
{
    for (sim_response *response = responses; response < responses + count; response++) {
        fem_lanes further = share * response->direction;
        response->direction = further + (response->now.both - response->before);
        response->now.both += further;
        response->before = response->now.both;
    }
}

size_t FEM_VARIANT(sim_pgs_solve)(const sim_row_system *system, float tolerance, size_t max_sweeps)
{
    enum { PLAIN_SWEEPS = 2 }; /* at the end, so that no overshoot is left in the result */
    for (size_t s = 0; s < system->response_count; s++)
        system->responses[s].before = system->responses[s].now.both;
    if (system->batches)
        FEM_VARIANT(sim_row_batches_load)(system->batches, system->rows);
    size_t sweeps = 1;
    for (float share = -1, last_energy = 0;; sweeps++) {
        float largest = 0, energy = sweep(system, share, &largest);
        if (system->batches)
            energy += FEM_VARIANT(sim_row_batches_sweep)(system->batches, system->responses, share,
                                                         &largest);
        if (!(largest > tolerance * tolerance) || sweeps >= max_sweeps)
            break;
        share = sweeps + PLAIN_SWEEPS > max_sweeps ? -1
                : energy < last_energy             ? energy / last_energy
                                                   : 0;
        if (share >= 0)
            extrapolate(system->responses, system->response_count, share);
        last_energy = energy;
    }
    if (system->batches)
        FEM_VARIANT(sim_row_batches_store)(system->batches, system->rows);
    return sweeps;
}
