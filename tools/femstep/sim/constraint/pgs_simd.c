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

/* As sim_row_batches_sweep, for the `listed` rows, or all. */
static float sweep(const sim_row_system *system, const fem_indices *listed, float share,
                   float *largest)
{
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

/* In the first sweep there is no earlier one to extrapolate. */
FEM_INLINE void extrapolate(sim_response *response, float share, bool first)
{
    if (share >= 0) {
        fem_lanes further = share * response->direction;
        response->direction = further + (response->now.both - response->before);
        response->now.both += further;
    }
    if (share >= 0 || first)
        response->before = response->now.both;
}

typedef struct {
    const sim_row_system *system;
    float share; /* of the direction, by which to extrapolate first; or negative */
    bool first;
    struct {
        _Alignas(64) float energy;
        float largest;
    } found[SIM_MAX_DOMAINS];
} sweep_job;

static void sweep_domain(void *context, size_t domain)
{
    sweep_job *job = context;
    const sim_row_system *system = job->system;
    const sim_row_batches *batches = &system->batches[domain];
    const fem_groups *pieces = &system->dissection->pieces;
    if (job->first)
        FEM_VARIANT(sim_row_batches_load)(batches, system->rows);
    for (size_t i = pieces->start[domain]; i < pieces->start[domain + 1]; i++)
        extrapolate(&system->responses[pieces->members[i] + 1], job->share, job->first);
    float largest = 0, energy = sweep(system, &batches->others, job->share, &largest);
    energy += FEM_VARIANT(sim_row_batches_sweep)(batches, system->responses, job->share, &largest);
    job->found[domain].energy = energy;
    job->found[domain].largest = largest;
}

static void store_domain(void *context, size_t domain)
{
    const sim_row_system *system = ((const sweep_job *)context)->system;
    FEM_VARIANT(sim_row_batches_store)(&system->batches[domain], system->rows);
}

static float sweep_all(sweep_job *job, float *largest)
{
    const sim_row_system *system = job->system;
    if (!system->batches) {
        for (size_t s = 0; s < system->response_count; s++)
            extrapolate(&system->responses[s], job->share, job->first);
        return sweep(system, NULL, job->share, largest);
    }
    sim_dissection_run(system->dissection, sweep_domain, job);
    float energy = 0;
    for (size_t d = 0; d < system->dissection->count; d++) {
        energy += job->found[d].energy;
        *largest = FEM_MAX(*largest, job->found[d].largest);
    }
    return energy;
}

size_t FEM_VARIANT(sim_pgs_solve)(const sim_row_system *system, float tolerance, size_t max_sweeps)
{
    enum { PLAIN_SWEEPS = 2 }; /* at the end, so that no overshoot is left in the result */
    sweep_job job;
    job.system = system;
    job.share = -1;
    size_t sweeps = 1;
    for (float last_energy = 0;; sweeps++) {
        job.first = sweeps == 1;
        float largest = 0, energy = sweep_all(&job, &largest);
        if (!(largest > tolerance * tolerance) || sweeps >= max_sweeps)
            break;
        job.share = sweeps + PLAIN_SWEEPS > max_sweeps ? -1
                    : energy < last_energy             ? energy / last_energy
                                                       : 0;
        last_energy = energy;
    }
    if (system->batches)
        sim_dissection_run(system->dissection, store_domain, &job);
    return sweeps;
}
