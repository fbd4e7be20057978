#include "solve/study/explicit_stage.h"

#include "constraint/contact_solver.h"
#include "model/nodal.h"
#include "solve/stage.h"

#include <string.h>

enum { MAX_ROUNDS = 24 };

/* The iteration has converged when its residual is this share of the nodes' speed, in the mean. */
static const double TOLERANCE = 1e-3, MIN_SPEED = 1e-5; /* [m/s] */

/* A contact is a few times as stiff as the mass under it, so a full first move would overshoot. */
static const double FIRST_SHARE = 0.25;

/* On entry z holds the pins' targets. They are kept in `origin`, and z is set to where the forces
 * are evaluated. */
static void find_forces(sim_island_solver *solver, sim_solver_body *solver_body)
{
    sim_flex *flex = solver_body->flex;
    sim_flex_state *state = &flex->state;
    for (size_t p = 0; p < flex->pin_count + flex->clamp_count; p++) {
        size_t n = flex->pins[p].node;
        flex->work.origin[n] = state->z[n] - state->u[n];
    }
    double lag = solver->settings->integrator->explicit_method->lag * solver->step;
    float ahead = (float)(solver_body->damping - lag);
    for (size_t n = 0; n < flex->model->row_count; n++)
        state->z[n] = state->u[n] + fem_float4_add_scaled(flex->work.base[n], ahead, state->d[n]);
    sim_nodal_evaluate(flex, state->z, solver->threads, solver->stats);
}

static void enforce_pins(sim_flex *flex, fem_float4 *z)
{
    for (size_t p = 0; p < flex->pin_count + flex->clamp_count; p++) {
        size_t n = flex->pins[p].node;
        z[n] = flex->work.origin[n] +
               fem_float4_apply(&flex->pins[p].free, z[n] - flex->work.origin[n]);
    }
}

/* The stage has turned the velocity by a whole step of the Coriolis force. Half of that belongs
 * after the change of velocity: otherwise the vibrations of a spinning flex grow. */
static void apply_coriolis(const sim_island_solver *solver, sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    fem_vec3 spin = sim_piece_to_local(piece, piece->state.spin);
    fem_float4_mat3 turn =
        fem_float4_mat_from(fem_rotation_from_vector(fem_scale(spin, -solver->step)));
    float coast = (float)(1 / flex->work.rate);
    sim_nodal_project(piece, flex->work.target);
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_float4 coasted = coast * flex->state.d[n];
        flex->work.target[n] = coasted + fem_float4_apply(&turn, flex->work.target[n] - coasted);
    }
    sim_nodal_project(piece, flex->work.target);
}

static void accelerate(const sim_island_solver *solver, sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    sim_flex_work *work = &flex->work;
    float compliance = (float)(1 / work->inertia), coast = (float)(1 / work->rate);
    sim_nodal_gather(flex, work->gradient);
    for (size_t n = 0; n < flex->model->row_count; n++)
        work->target[n] -= compliance / flex->model->masses[n] * work->gradient[n];
    if (piece->motion_type == SIM_DYNAMIC)
        apply_coriolis(solver, piece);
    enforce_pins(flex, work->target);
    if (!solver->constraints) {
        memcpy(flex->state.z, work->target, flex->model->row_count * sizeof *flex->state.z);
        return;
    }
    /* Under persistent contact the velocity hardly changes, so that is the contacts' first
     * guess. */
    sim_nodal_add_scaled(flex, flex->state.z, work->base, coast, flex->state.d);
    if (piece->motion_type == SIM_DYNAMIC)
        sim_nodal_project(piece, flex->state.z);
    enforce_pins(flex, flex->state.z);
}

void sim_explicit_stage_begin(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexible.count; s++)
        find_forces(solver, solver->flexible.items[s]);
    solver->stats->evaluations += solver->flexible.count > 0;
    sim_plastic_commit(solver); /* now, while z is a displacement */
    for (size_t s = 0; s < solver->flexible.count; s++)
        accelerate(solver, solver->flexible.items[s]->piece);
    sim_solver_charge(solver, SIM_TIME_FORCES);
}

/* Sums of mass times products of velocities. */
typedef struct {
    double residual, along; /* of the residual with itself, and with the one before */
    double motion;
} residual_sums;

/* Sets `gradient` to the fixed-point residual: from z to where the current contact forces would
 * take it. */
static void find_residual(sim_piece *piece, residual_sums *sums)
{
    sim_flex *flex = piece->flex;
    sim_flex_work *work = &flex->work;
    /* The targets in `origin` are spent by now. */
    fem_float4 *residual = work->origin, *before = work->gradient;
    float compliance = (float)(1 / work->inertia);
    for (size_t n = 0; n < flex->model->row_count; n++)
        residual[n] = work->target[n] - flex->state.z[n] +
                      compliance / flex->model->masses[n] * work->contact_forces[n];
    sim_nodal_project(piece, residual);
    fem_float4 square = {0}, along = {0}, motion = {0};
    float rate = (float)work->rate;
    for (size_t n = 0; n < flex->model->row_count; n++) {
        fem_float4 velocity = rate * (flex->state.z[n] - work->base[n]), off = rate * residual[n];
        square += flex->model->masses[n] * off * off;
        along += flex->model->masses[n] * off * (rate * before[n]);
        motion += flex->model->masses[n] * velocity * velocity;
        before[n] = residual[n];
    }
    sums->residual += fem_float4_sum(square);
    sums->along += fem_float4_sum(along);
    sums->motion += fem_float4_sum(motion) + piece->mass * pow(MIN_SPEED / TOLERANCE, 2);
}

static void relax(sim_island_solver *solver, double share)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        sim_nodal_add_scaled(flex, flex->state.z, flex->state.z, (float)share, flex->work.gradient);
    }
    sim_contacts_solve(solver);
}

/* Fixed-point iteration between nodes and contacts. The first round takes a full step, and the
 * later ones use Aitken's relaxation. */
static void iterate(sim_island_solver *solver)
{
    double share = 1, last = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        residual_sums sums = {0};
        for (size_t s = 0; s < solver->flexible.count; s++)
            find_residual(solver->flexible.items[s]->piece, &sums);
        if (round > 0 && !(sums.residual > TOLERANCE * TOLERANCE * sums.motion))
            break;
        double change = last - 2 * sums.along + sums.residual;
        if (round == 1)
            share = FIRST_SHARE;
        else if (round > 1 && change > 0)
            share = fem_clamp(share * (last - sums.along) / change, 0.01, 1);
        last = sums.residual;
        relax(solver, share);
    }
}

sim_outcome sim_solve_explicit(sim_island_solver *solver)
{
    for (size_t updates = 0; solver->constraints;) {
        iterate(solver);
        if (!sim_contacts_update_multipliers(solver, &updates))
            break;
    }
    sim_solver_charge(solver, SIM_TIME_CONTACT);
    return (sim_outcome){.converged = true, .iterations = 1};
}
