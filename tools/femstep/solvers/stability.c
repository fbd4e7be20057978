#include "solvers/stability.h"

#include "base/random.h"
#include "solvers/nodal.h"

/* The square of the fastest frequency is taken as at least this many times that of the fastest
 * node moving alone, and this many times what the iteration has found, which is a lower bound. */
static const double ALONE = 2.5, FOUND = 1.3;

/* A probe's size, as a share of the piece and of its displacement: well above rounding, and well
 * below what makes a metal yield. */
static const double PROBE_SHARE = 1e-6, PROBE_DISPLACEMENT = 1e-4;

static const double SAFETY = 0.9;

/* Forward Euler without damping has no stable step. It gets one at which the fastest vibration
 * grows by a factor e in this time [s], but at least this share of the symplectic step. */
static const double GROWTH_TIME = 0.5, LEAST_SHARE = 1.0 / 256;

fem_fastest fem_fastest_start(const fem_solid *solid, fem_pool *pool)
{
    fem_fastest fastest = {.shape = FEM_TAKE(pool, fem_float4, solid->row_count),
                           .probe = FEM_TAKE(pool, fem_float4, solid->row_count),
                           .gradient = FEM_TAKE(pool, fem_float4, solid->row_count)};
    fem_random random = {1};
    for (size_t n = 0; n < solid->row_count; n++) {
        fem_mat3 block = fem_mat_from_float4(&solid->elements.diagonal[n]);
        fem_mat3 square = fem_mat_mul(block, block);
        double alone = sqrt(sqrt(fem_mat_dot(square, square))) / solid->masses[n];
        fastest.at_rest = fem_max(fastest.at_rest, ALONE * alone);
        for (int i = 0; i < 3; i++)
            fastest.shape[n][i] = (float)(alone * fem_random_between(&random, -1, 1));
    }
    fastest.now = fastest.at_rest = sqrt(fastest.at_rest);
    return fastest;
}

/* Replaces the shape by the acceleration that it causes, and returns the ratio of their sizes. */
static double iterate(fem_fastest *fastest, const fem_solid *solid, double size, fem_team *team,
                      fem_costs *costs)
{
    double largest = fem_nodal_largest(solid, fastest->shape), before = 0, after = 0;
    if (!(largest > 0))
        return 0;
    float scale = (float)(size / largest);
    for (size_t n = 0; n < solid->row_count; n++) {
        fem_float4 move = scale * fastest->shape[n];
        fastest->probe[n] = solid->u[n] + move;
        before += (double)solid->masses[n] * fem_float4_sum(move * move);
    }
    fem_nodal_evaluate(solid, fastest->probe, team, costs);
    fem_nodal_gather(solid, fastest->shape);
    for (size_t n = 0; n < solid->row_count; n++) {
        fastest->shape[n] = (fastest->shape[n] - fastest->gradient[n]) / solid->masses[n];
        fem_vec3 acceleration = fem_from_float4(fastest->shape[n]);
        after += solid->masses[n] * fem_dot(acceleration, acceleration);
    }
    return sqrt(after / before);
}

void fem_fastest_update(fem_fastest *fastest, const fem_piece *piece, int rounds, fem_team *team,
                        fem_costs *costs)
{
    const fem_solid *solid = piece->solid;
    double size =
        PROBE_SHARE * piece->reach + PROBE_DISPLACEMENT * fem_nodal_largest(solid, solid->u);
    fem_nodal_evaluate(solid, solid->u, team, costs);
    fem_nodal_gather(solid, fastest->gradient);
    double square = 0;
    for (int round = 0; round < rounds; round++)
        square = iterate(fastest, solid, size, team, costs);
    fastest->now = fem_max(fastest->at_rest, sqrt(FOUND * square));
}

/* With damping b K taken at the old velocity, a step h of the symplectic methods is stable while
 * (h w)^2 + 2 h b w^2 < 4. Forward Euler needs h w^2 < a + b w^2, and h b w^2 < 2 as well. */
double fem_stable_step(const fem_marching *method, const fem_materials *materials, double frequency)
{
    double beta = materials->stiffness_damping, square = frequency * frequency;
    double step = SAFETY * 4 / (sqrt(beta * beta * square * square + 4 * square) + beta * square);
    if (method->lag == 0)
        return step;
    double damped = SAFETY * (beta + materials->mass_damping / square);
    double growing = fem_max(2 / (GROWTH_TIME * square), LEAST_SHARE * step);
    return fem_min(step, fem_max(damped, growing));
}
