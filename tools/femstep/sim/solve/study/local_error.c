#include "solve/study/local_error.h"

/* Errors are relative to the speed that the island's energy stands for, plus this [m/s]. */
static const double MIN_SPEED = 0.05;

static const double USUAL_RATE = 60; /* [1/s] */

sim_local_error sim_local_error_start(const sim_island *island, fem_pool *pool)
{
    sim_local_error estimator = {.island = island};
    for (size_t p = 0; p < island->piece_count; p++)
        estimator.count +=
            2 + (island->pieces[p]->flex ? island->pieces[p]->flex->model->row_count : 0);
    for (int i = 0; i < 3; i++)
        estimator.velocities[i] = FEM_TAKE(pool, fem_float4, estimator.count);
    return estimator;
}

void sim_local_error_sample(sim_local_error *estimator, size_t step_number)
{
    if (!estimator->island)
        return;
    fem_float4 *next = estimator->velocities[step_number];
    for (size_t p = 0; p < estimator->island->piece_count; p++) {
        const sim_piece *piece = estimator->island->pieces[p];
        *next++ = fem_float4_from(fem_scale(piece->state.velocity, sqrt(piece->mass)));
        *next++ = fem_float4_from(
            fem_scale(piece->state.spin, sqrt(piece->mass) * piece->gyration_radius));
        const sim_flex *flex = piece->flex;
        if (!flex)
            continue;
        for (size_t n = 0; n < flex->model->row_count; n++)
            next[n] = sqrtf(flex->model->masses[n]) * flex->state.d[n];
        /* A grip's velocity has no error but rounding, and shorter steps only make that worse. */
        sim_pins_project(flex, 0, flex->pin_count + flex->clamp_count, next);
        next += flex->model->row_count;
    }
}

double sim_local_error_estimate(sim_local_error *estimator, double step)
{
    sim_local_error_sample(estimator, 2);
    fem_float4 *const *v = estimator->velocities;
    double energy = 0, first = 0, second = 0;
    for (size_t i = 0; i < estimator->count; i++) {
        fem_float4 change = (v[2][i] - v[0][i]) / 2,
                   bend = (v[2][i] - v[1][i]) - (v[1][i] - v[0][i]);
        energy += fem_float4_sum(v[1][i] * v[1][i]);
        first += fem_float4_sum(change * change);
        second += fem_float4_sum(bend * bend);
    }
    for (size_t p = 0; p < estimator->island->piece_count; p++) {
        const sim_piece *piece = estimator->island->pieces[p];
        energy += piece->mass * MIN_SPEED * MIN_SPEED;
        for (size_t i = 0; piece->flex && i < piece->flex->model->patch_count; i++)
            energy += piece->flex->work.patches[i].strain_measure;
    }
    return fem_max(sqrt(first), sqrt(second) / (USUAL_RATE * step)) / (2 * sqrt(energy));
}
