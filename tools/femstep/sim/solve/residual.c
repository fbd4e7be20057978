/* The convergence test that all solvers share. */
#include "constraint/contact_solver.h"
#include "solve/island_solver.h"

static const double USUAL_RATE = 60; /* steps a second, for which the tolerance is stated */
/* The weight of elastic energy, beside kinetic energy, in the scale of the residual. An error is
 * extrapolated into the next guess and persists as jitter, so the larger weight is only for a
 * quasi-static flex, where nothing is extrapolated, and for one that a press makes flow, where the
 * error is dissipated. */
static const double STRAIN_SHARE = 2e-6, QUASI_STATIC_STRAIN_SHARE = 0.05,
                    FLOWING_STRAIN_SHARE = 0.2;
/* Contacts are placed, opened and closed only to first order in the step, so the tolerance is this
 * many times wider for a flex that they push. Nor is it resolved below CONTACT_SPEED times that
 * tolerance [m/s]. */
static const double CONTACT_FACTOR = 3, CONTACT_SPEED = 3e-4;
/* Nor is such a flex resolved below this strain times the tolerance: its surfaces fit no
 * better. */
static const double CONTACT_STRAIN = 4e-5;
/* The weight of the rigid kinetic energy of a flex in contact: a stiff body that rocks need not
 * have its slight deformation resolved as finely. */
static const double RIGID_SHARE = 0.5;
/* It is far less in an impact that is followed, but a plate that lands flat has next to no other.
 */
static const double IMPACT_SHARE = 1e-3;
/* A piece is resolved no more finely than if it had this share of the island's motion by mass. */
static const double ISLAND_SHARE = 0.01;
/* The measure of strain counts up to this many times the true energy before the step. */
static const double MAX_STRAIN_GROWTH = 20;
/* The bound on rounding is generous, so an error is negligible only below this share of it. */
static const double NEGLIGIBLE = 0.1;
/* A strain below this is the rounding error of a placement. */
static const double MIN_STRAIN = 1e-13;

/* For a frame that follows its pins: the measure of motion without its rigid part. */
static double deformation_measure(const sim_island_solver *solver, const sim_flex *flex)
{
    fem_float4 sum = {0};
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_float4 moved = flex->state.z[n] - flex->work.origin[n];
        sum += flex->model->masses[n] * moved * moved;
    }
    double share = 1 / (flex->work.rate * solver->stage.at);
    return flex->work.inertia * share * share * fem_float4_sum(sum);
}

/* For fabric, whose frame is fixed: the part of the measure of motion that is its translation. A
 * support that carries it along must not make its solve any coarser. */
static double translation_measure(const sim_flex *flex, double mass)
{
    fem_float4 momentum = {0};
    for (size_t n = 0; n < flex->model->node_count; n++)
        momentum += flex->model->masses[n] * (flex->state.z[n] - flex->work.base[n]);
    return flex->work.inertia * fem_float4_sum(momentum * momentum) / mass;
}

/* Each solve may be off by the same share of the velocity, so shorter steps, which are asked for to
 * gain accuracy, need a finer tolerance if their errors are not to add up to more.
 * Contacts gain only in proportion. */
static double step_tolerance(const sim_island_solver *solver)
{
    const sim_settings *settings = solver->settings;
    double steps = 1 / settings->step_length * (double)settings->substeps / USUAL_RATE;
    return settings->tolerance /
           (settings->is_static ? 1
                                : fem_clamp(solver->constraints ? steps : steps * steps, 1, 100));
}

/* The energy of the rounding of z as it is now. A static solve starts far from its answer, so the
 * stage's own estimate is too low. */
static double static_noise(const sim_flex *flex)
{
    const double rounding = 1e-7;
    double sum = 0;
    for (size_t n = 0; n < flex->model->node_count; n++)
        sum += sim_stiffness_trace(flex->model, n) / 3 *
               fem_float4_sum(flex->state.z[n] * flex->state.z[n]);
    return rounding * rounding * sum;
}

static double noise_of(const sim_island_solver *solver, const sim_solver_body *solver_body,
                       double energy)
{
    const sim_piece *piece = solver_body->piece;
    const sim_flex *flex = solver_body->flex;
    double noise = 0, minimum = MIN_STRAIN * piece->bounding_radius * piece->frequency;
    for (size_t b = 0; b < flex->model->block_count; b++)
        noise += flex->work.blocks[b].noise;
    if (solver->settings->is_static && flex->model->tet_count > 0)
        noise = fem_max(noise, static_noise(flex));
    return noise + 1e-12 * energy + piece->mass * minimum * minimum + 1e-300;
}

/* A stressed body at rest has no motion by which to judge its solve, and at its yield point that
 * gains slowly. So in a long solve the smaller weight grows to the larger. */
static double strain_share(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const double from = 20, tenfold = 10; /* iterations */
    double decades = fem_max((double)solver->iterations - from, 0) / tenfold;
    return solver_body->quasi_static
               ? QUASI_STATIC_STRAIN_SHARE
               : fem_min(STRAIN_SHARE * pow(10, decades), QUASI_STATIC_STRAIN_SHARE);
}

static bool is_flowing(const sim_flex *flex)
{
    bool flows = false;
    for (size_t p = 0; p < flex->model->patch_count; p++)
        flows |= flex->work.patches[p].flowing;
    return flows;
}

/* Of a flex [J]. */
typedef struct {
    double error, scale, noise;
} measures;

static measures measure(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    const sim_flex *flex = solver_body->flex;
    double error = 0, motion = 0, strain = sim_flex_strain(flex),
           tolerance = step_tolerance(solver);
    for (size_t b = 0; b < flex->model->block_count; b++) {
        error += flex->work.blocks[b].dots.scaled;
        motion += flex->work.blocks[b].kinetic;
    }
    /* That measure goes by the stresses, and so has no bound in a tet that is crushed flat. */
    if (piece->state.exact_energy > 0)
        strain = fem_min(strain, MAX_STRAIN_GROWTH * piece->state.exact_energy);
    double noise = noise_of(solver, solver_body, motion + strain);
    if (solver_body->frame_follows)
        motion = deformation_measure(solver, flex) + 1e-4 * motion;
    else if (solver_body->pushed && flex->model->type->is_fabric)
        motion = fem_max(motion - translation_measure(flex, piece->mass), 1e-3 * motion);

    double scale =
        motion + strain_share(solver, solver_body) * strain + noise / (tolerance * tolerance);
    if (solver_body->pushed && !solver_body->quasi_static)
        scale += (piece->state.step_limit == 0 ? RIGID_SHARE : IMPACT_SHARE) *
                 sim_piece_rigid_measure(piece);
    /* What a press asks of a stiff body is its force, so that is solved as finely as any. So are
     * the many short steps of an impact, whose errors would add up to a loss of its rebound.
     * Neither holds while a press makes it flow: its yield stress then sets the force. */
    bool pressed = solver_body->pushed && solver->constraints->driven,
         flows = pressed && is_flowing(flex);
    if (flows)
        scale += FLOWING_STRAIN_SHARE * strain;
    if (solver_body->pushed && (flows || !(solver_body->quasi_static && pressed)))
        scale = (piece->state.step_limit > 0 && !flows ? 1 : CONTACT_FACTOR * CONTACT_FACTOR) *
                (scale + piece->mass * CONTACT_SPEED * CONTACT_SPEED);
    if (solver_body->pushed) {
        double speed = CONTACT_STRAIN * piece->bounding_radius * piece->frequency;
        scale += piece->mass * speed * speed;
    }
    return (measures){error, scale, noise};
}

static measures measure_any(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    return piece->flex ? measure(solver, solver_body)
                       : (measures){.scale = CONTACT_FACTOR * CONTACT_FACTOR *
                                             (RIGID_SHARE * sim_piece_rigid_measure(piece) +
                                              piece->mass * CONTACT_SPEED * CONTACT_SPEED)};
}

/* The part of a flex's error that lies in the springs of its contacts. */
static double error_in_contacts(const sim_solver_body *solver_body)
{
    const sim_flex *flex = solver_body->flex;
    const sim_hessian_blocks *hessian = &solver_body->hessian;
    double sum = 0;
    for (const sim_hessian_block *block = hessian->items; block < hessian->items + hessian->count;
         block++) {
        size_t n = block->node;
        double springs = fem_mat_trace(block->fine) / 3,
               own = sim_node_stiffness(flex->model, n) + sim_inertia_term(flex, n);
        sum += fem_float4_sum(flex->work.gradient[n] * flex->work.scaled[n]) * springs /
               (springs + own);
    }
    return sum;
}

/* What lies in a contact's spring is an error of its force, and no motion of the light side. So
 * that part is judged by the piece with the most energy. A pinched cloth would otherwise be solved
 * a million times more finely than the body that lies on it. */
double sim_island_residual(const sim_island_solver *solver, bool *negligible)
{
    const sim_settings *settings = solver->settings;
    double most = 0, total = 0, mass = 0, worst = 0, squares = 0;
    measures *all = FEM_NEW(measures, solver->body_count);
    for (size_t m = 0; m < solver->body_count; m++) {
        all[m] = measure_any(solver, &solver->bodies[m]);
        double scale = solver->body_count > 1 && !settings->is_static ? all[m].scale : 0;
        most = fem_max(most, scale);
        total += scale;
        mass += solver->bodies[m].piece->mass;
    }
    *negligible = true;
    for (size_t s = 0; s < solver->flexible.count && isfinite(worst); s++) {
        const sim_solver_body *solver_body = solver->flexible.items[s];
        measures own = all[solver_body - solver->bodies];
        /* The rounding of a plate's stretch hides errors in its bending that a step still reduces.
         */
        bool hidden = settings->is_static && sim_flex_is_plate(solver_body->flex);
        *negligible &= own.error <= NEGLIGIBLE * own.noise && !hidden;
        own.scale += ISLAND_SHARE * total * solver_body->piece->mass / mass;
        double shared = most > own.scale ? error_in_contacts(solver_body) : 0,
               square =
                   fabs(own.error - shared) / own.scale + (shared != 0 ? fabs(shared) / most : 0);
        worst = fem_max(worst, square);
        squares += square;
    }
    fem_free(all);
    /* A heap does not wait for its slowest piece, if the others are well solved. */
    double typical = squares * SIM_FEW_PIECES / (double)solver->flexible.count;
    double square = typical < worst ? fem_max(typical, worst / (SIM_WIDEST * SIM_WIDEST)) : worst;
    return sqrt(square) * settings->tolerance / step_tolerance(solver);
}
