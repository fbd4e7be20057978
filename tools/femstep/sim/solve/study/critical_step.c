#include "solve/study/critical_step.h"

#include "base/random.h"
#include "model/nodal.h"

/* The square of the fastest frequency is taken as at least this many times that of the fastest
 * node moving alone, and this many times what the iteration has found, which is a lower bound. */
static const double ALONE = 2.5, FOUND = 1.3;

/* A probe's size, as a share of the piece and of its displacement: well above rounding, and well
 * below what makes a metal yield. */
static const double PROBE_SHARE = 1e-6, PROBE_DISPLACEMENT = 1e-4;

static const double SAFETY = 0.9;

/* Forward Euler without damping has no stable step. It gets one at which the fastest vibration
 * grows by a factor e in this time [s], but at least this share of the symplectic step. */
static const double GROWTH_TIME = 0.5, MIN_SHARE = 1.0 / 256;

sim_highest_mode sim_highest_mode_start(sim_flex *flex, fem_pool *pool)
{
    sim_highest_mode mode = {.shape = sim_nodal_new(flex, pool),
                             .probe = sim_nodal_new(flex, pool),
                             .gradient = sim_nodal_new(flex, pool)};
    fem_random random = {1};
    for (size_t n = 0; n < flex->model->row_count; n++) {
        fem_mat3 block = fem_mat_from_float4(&flex->model->diagonal[n]);
        fem_mat3 square = fem_mat_mul(block, block);
        double alone = sqrt(sqrt(fem_mat_dot(square, square))) / flex->model->masses[n];
        mode.at_rest = fem_max(mode.at_rest, ALONE * alone);
        for (int i = 0; i < 3; i++)
            mode.shape[n][i] = (float)(alone * fem_random_between(&random, -1, 1));
    }
    mode.now = mode.at_rest = sqrt(mode.at_rest);
    return mode;
}

/* Replaces the shape by the acceleration that it causes, and returns the ratio of their sizes. */
static double iterate(sim_highest_mode *mode, sim_flex *flex, double size,
                      const fem_threads *threads, sim_stats *stats)
{
    double largest = sim_nodal_max_norm(flex, mode->shape), before = 0, after = 0;
    if (!(largest > 0))
        return 0;
    float scale = (float)(size / largest);
    for (size_t n = 0; n < flex->model->row_count; n++) {
        fem_float4 move = scale * mode->shape[n];
        mode->probe[n] = flex->state.u[n] + move;
        before += (double)flex->model->masses[n] * fem_float4_sum(move * move);
    }
    sim_nodal_evaluate(flex, mode->probe, threads, stats);
    sim_nodal_gather(flex, mode->shape);
    for (size_t n = 0; n < flex->model->row_count; n++) {
        mode->shape[n] = (mode->shape[n] - mode->gradient[n]) / flex->model->masses[n];
        fem_vec3 acceleration = fem_from_float4(mode->shape[n]);
        after += flex->model->masses[n] * fem_dot(acceleration, acceleration);
    }
    return sqrt(after / before);
}

void sim_highest_mode_update(sim_highest_mode *mode, const sim_piece *piece, int rounds,
                             const fem_threads *threads, sim_stats *stats)
{
    sim_flex *flex = piece->flex;
    double size = PROBE_SHARE * piece->bounding_radius +
                  PROBE_DISPLACEMENT * sim_nodal_max_norm(flex, flex->state.u);
    sim_nodal_evaluate(flex, flex->state.u, threads, stats);
    sim_nodal_gather(flex, mode->gradient);
    double square = 0;
    for (int round = 0; round < rounds; round++)
        square = iterate(mode, flex, size, threads, stats);
    mode->now = fem_max(mode->at_rest, sqrt(FOUND * square));
}

/* With damping b K taken at the old velocity, a step h of the symplectic methods is stable while
 * (h w)^2 + 2 h b w^2 < 4. Forward Euler needs h w^2 < a + b w^2, and h b w^2 < 2 as well. */
double sim_critical_step(const sim_explicit_method *method, const fem_materials *materials,
                         double frequency)
{
    double beta = materials->stiffness_damping, square = frequency * frequency;
    double step = SAFETY * 4 / (sqrt(beta * beta * square * square + 4 * square) + beta * square);
    if (method->lag == 0)
        return step;
    double damped = SAFETY * (beta + materials->mass_damping / square);
    double growing = fem_max(2 / (GROWTH_TIME * square), MIN_SHARE * step);
    return fem_min(step, fem_max(damped, growing));
}
