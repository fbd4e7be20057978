#include "solvers/truncation.h"

/* Errors are relative to the speed that the island's energy stands for, plus this [m/s]. */
static const double LEAST_SPEED = 0.05;

static const double USUAL_RATE = 60; /* [1/s] */

fem_truncation fem_truncation_start(const fem_group *group, fem_pool *pool)
{
    fem_truncation truncation = {.group = group};
    for (size_t p = 0; p < group->piece_count; p++)
        truncation.count += 2 + (group->pieces[p]->solid ? group->pieces[p]->solid->row_count : 0);
    for (int i = 0; i < 3; i++)
        truncation.velocities[i] = FEM_TAKE(pool, fem_float4, truncation.count);
    return truncation;
}

void fem_truncation_note(fem_truncation *truncation, size_t step_number)
{
    if (!truncation->group)
        return;
    fem_float4 *next = truncation->velocities[step_number];
    for (size_t p = 0; p < truncation->group->piece_count; p++) {
        const fem_piece *piece = truncation->group->pieces[p];
        *next++ = fem_float4_from(fem_scale(piece->motion.velocity, sqrt(piece->mass)));
        *next++ = fem_float4_from(fem_scale(piece->motion.spin, sqrt(piece->mass) * piece->radius));
        const fem_solid *solid = piece->solid;
        if (!solid)
            continue;
        for (size_t n = 0; n < solid->row_count; n++)
            next[n] = sqrtf(solid->masses[n]) * solid->d[n];
        /* A grip's velocity has no error but rounding, and shorter steps only make that worse. */
        for (size_t i = 0; i < solid->pin_count + solid->clamp_count; i++) {
            const fem_pin *pin = &solid->pins[i];
            next[pin->node] = fem_float4_apply(&pin->free, next[pin->node]);
        }
        next += solid->row_count;
    }
}

double fem_truncation_error(fem_truncation *truncation, double step)
{
    fem_truncation_note(truncation, 2);
    fem_float4 *const *v = truncation->velocities;
    double energy = 0, first = 0, second = 0;
    for (size_t i = 0; i < truncation->count; i++) {
        fem_float4 change = (v[2][i] - v[0][i]) / 2,
                   bend = (v[2][i] - v[1][i]) - (v[1][i] - v[0][i]);
        energy += fem_float4_sum(v[1][i] * v[1][i]);
        first += fem_float4_sum(change * change);
        second += fem_float4_sum(bend * bend);
    }
    for (size_t p = 0; p < truncation->group->piece_count; p++) {
        const fem_piece *piece = truncation->group->pieces[p];
        energy += piece->mass * LEAST_SPEED * LEAST_SPEED;
        for (size_t i = 0; piece->solid && i < piece->solid->elements.patch_count; i++)
            energy += piece->solid->elements.patches[i].strain_measure;
    }
    return fem_max(sqrt(first), sqrt(second) / (USUAL_RATE * step)) / (2 * sqrt(energy));
}
