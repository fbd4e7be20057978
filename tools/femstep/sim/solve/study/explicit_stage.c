#include "solve/study/explicit_stage.h"

#include "base/rotation.h"
#include "constraint/contact_solver.h"
#include "model/nodal.h"
#include "solve/plastic_commit.h"

#include <string.h>

enum { MOST_ROUNDS = 24, MOST_ANCHORINGS = 3 };

/* Nodes and contacts agree when they differ by this share of the nodes' speed, in the mean. */
static const double AGREEMENT = 1e-3, LEAST_SPEED = 1e-5; /* [m/s] */

/* A contact is a few times as stiff as the mass under it, so a full first move would overshoot. */
static const double FIRST_SHARE = 0.25;

/* z is where the pins want their nodes. That waits in `origin`, while z says where forces act. */
static void find_forces(sim_island_solver *solver, const sim_solver_body *solver_body)
{
    sim_flex *flex = solver_body->piece->flex;
    for (size_t p = 0; p < flex->pin_count + flex->clamp_count; p++) {
        size_t n = flex->pins[p].node;
        flex->work.origin[n] = flex->state.z[n] - flex->state.u[n];
    }
    double lag = solver->settings->integrator->explicit_method->lag * solver->step;
    float ahead = (float)(solver_body->damping - lag);
    for (size_t n = 0; n < flex->model->row_count; n++)
        flex->state.z[n] =
            flex->state.u[n] + fem_float4_add_scaled(flex->work.base[n], ahead, flex->state.d[n]);
    sim_nodal_evaluate(flex, flex->state.z, solver->threads, solver->stats);
}

static void meet_pins(sim_flex *flex, fem_float4 *z)
{
    for (size_t p = 0; p < flex->pin_count + flex->clamp_count; p++) {
        size_t n = flex->pins[p].node;
        z[n] = flex->work.origin[n] +
               fem_float4_apply(&flex->pins[p].free, z[n] - flex->work.origin[n]);
    }
}

/* The stage has turned the velocity by a whole step of the Coriolis force. Half of that belongs
 * after the change of velocity: otherwise the vibrations of a spinning solid grow. */
static void turn_change(const sim_island_solver *solver, const sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    fem_vec3 spin = fem_mat_apply_transposed(piece->state.rotation, piece->state.spin);
    fem_float4_mat3 turn =
        fem_float4_mat_from(fem_rotation_from_vector(fem_scale(spin, -solver->step)));
    float coast = (float)(1 / flex->work.rate);
    sim_nodal_confine(piece, flex->work.target);
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_float4 coasted = coast * flex->state.d[n];
        flex->work.target[n] = coasted + fem_float4_apply(&turn, flex->work.target[n] - coasted);
    }
    sim_nodal_confine(piece, flex->work.target);
}

static void accelerate(const sim_island_solver *solver, const sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    float yield = (float)(1 / flex->work.inertia), coast = (float)(1 / flex->work.rate);
    sim_nodal_gather(flex, flex->work.gradient);
    for (size_t n = 0; n < flex->model->row_count; n++)
        flex->work.target[n] -= yield / flex->model->masses[n] * flex->work.gradient[n];
    if (piece->motion_type == SIM_DYNAMIC)
        turn_change(solver, piece);
    meet_pins(flex, flex->work.target);
    if (!solver->constraints) {
        memcpy(flex->state.z, flex->work.target, flex->model->row_count * sizeof *flex->state.z);
        return;
    }
    /* Under lasting contact the velocity hardly changes, so that is the contacts' first guess. */
    for (size_t n = 0; n < flex->model->row_count; n++)
        flex->state.z[n] = fem_float4_add_scaled(flex->work.base[n], coast, flex->state.d[n]);
    if (piece->motion_type == SIM_DYNAMIC)
        sim_nodal_confine(piece, flex->state.z);
    meet_pins(flex, flex->state.z);
}

void sim_explicit_stage_begin(sim_island_solver *solver)
{
    for (size_t s = 0; s < solver->flexes.count; s++)
        find_forces(solver, &solver->bodies[solver->flexes.items[s]]);
    solver->stats->evaluations += solver->flexes.count > 0;
    sim_plastic_commit(solver); /* now, while z is a displacement */
    for (size_t s = 0; s < solver->flexes.count; s++)
        accelerate(solver, solver->bodies[solver->flexes.items[s]].piece);
    sim_solver_charge(solver, SIM_TIME_FORCES);
}

/* Sums of mass times products of velocities. */
typedef struct {
    double miss, along; /* of the miss with itself, and with the one before */
    double motion;
} agreement;

/* Sets `gradient` to how far z is from where the present pushes would take it. */
static void find_miss(const sim_piece *piece, agreement *sums)
{
    sim_flex *flex = piece->flex;
    fem_float4 *miss = flex->work.origin, *before = flex->work.gradient;
    float yield = (float)(1 / flex->work.inertia);
    for (size_t n = 0; n < flex->model->row_count; n++)
        miss[n] = flex->work.target[n] - flex->state.z[n] +
                  yield / flex->model->masses[n] * flex->work.contact_forces[n];
    sim_nodal_confine(piece, miss);
    fem_float4 square = {0}, along = {0}, motion = {0};
    float rate = (float)flex->work.rate;
    for (size_t n = 0; n < flex->model->row_count; n++) {
        fem_float4 velocity = rate * (flex->state.z[n] - flex->work.base[n]), off = rate * miss[n];
        square += flex->model->masses[n] * off * off;
        along += flex->model->masses[n] * off * (rate * before[n]);
        motion += flex->model->masses[n] * velocity * velocity;
        before[n] = miss[n];
    }
    sums->miss += fem_float4_sum(square);
    sums->along += fem_float4_sum(along);
    sums->motion += fem_float4_sum(motion) + piece->mass * pow(LEAST_SPEED / AGREEMENT, 2);
}

static void relax(sim_island_solver *solver, double share)
{
    for (size_t s = 0; s < solver->flexes.count; s++) {
        sim_flex *flex = sim_solver_flex(solver, s);
        for (size_t n = 0; n < flex->model->row_count; n++)
            flex->state.z[n] =
                fem_float4_add_scaled(flex->state.z[n], (float)share, flex->work.gradient[n]);
    }
    sim_contacts_solve(solver);
}

/* The first round takes the nodes where the guessed pushes would. The later ones relax, each by a
 * share that the last two misses suggest (Aitken). */
static void agree(sim_island_solver *solver)
{
    double share = 1, last = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        agreement sums = {0};
        for (size_t s = 0; s < solver->flexes.count; s++)
            find_miss(solver->bodies[solver->flexes.items[s]].piece, &sums);
        if (round > 0 && !(sums.miss > AGREEMENT * AGREEMENT * sums.motion))
            break;
        double change = last - 2 * sums.along + sums.miss;
        if (round == 1)
            share = FIRST_SHARE;
        else if (round > 1 && change > 0)
            share = fem_clamp(share * (last - sums.along) / change, 0.01, 1);
        last = sums.miss;
        relax(solver, share);
    }
}

sim_outcome sim_solve_explicit(sim_island_solver *solver)
{
    for (int anchorings = 0; solver->constraints; anchorings++) {
        agree(solver);
        if (anchorings == MOST_ANCHORINGS || !sim_contacts_update_multipliers(solver))
            break;
    }
    sim_solver_charge(solver, SIM_TIME_CONTACT);
    return (sim_outcome){.converged = true, .iterations = 1};
}
