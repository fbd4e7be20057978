#include "solve/island_solver.h"

#include "constraint/contact_solver.h"
#include "constraint/geometric_stiffness.h"
#include "elements/node_rotation.h"
#include "model/free_rotation.h"
#include "model/nodal.h"
#include "model/supports.h"
#include "solve/air.h"
#include "solve/pressure.h"
#include "solve/stage.h"

enum { PIECES_PER_TASK = 32 };

/* Elastic energy is measured as half of force times displacement. Where a grip pulls a material
 * that stiffens, such as a fabric, that grows many times faster than the work. */
static const double GRIP_MARGIN = 100;

static void add_bodies(sim_island_solver *solver, sim_piece *const *pieces)
{
    solver->bodies = FEM_NEW(sim_solver_body, solver->body_count);
    for (uint32_t m = 0; m < solver->body_count; m++) {
        sim_piece *piece = pieces[m];
        piece->solver_index = m;
        sim_solver_body *solver_body = &solver->bodies[m];
        *solver_body =
            (sim_solver_body){piece,
                              piece->flex,
                              .start = {piece->state.velocity, piece->state.angular_momentum},
                              .inertia = piece->state.inertia,
                              .inverse_inertia = sim_piece_inverse_inertia(piece),
                              .momentum = piece->state.angular_momentum};
        piece->impact_error = piece->stray = 0;
        if (!piece->flex)
            continue;
        FEM_PUSH(solver->flexible, solver_body);
        sim_rotations_wrap(piece->flex);
        for (uint32_t b = 0; b < piece->flex->model->block_count; b++)
            FEM_PUSH(solver->blocks, (sim_task){solver_body, b});
        for (uint32_t p = 0; p < piece->flex->model->patch_count; p++)
            FEM_PUSH(solver->patches, (sim_task){solver_body, p});
    }
}

/* Adds `time` of gravity and applied forces, as they are at this stage. */
static void apply_loads(const sim_island_solver *solver, sim_solver_body *solver_body, double time)
{
    const sim_piece *piece = solver_body->piece;
    sim_spatial load = {0};
    if (piece->loads.count > 0)
        load = sim_piece_load(piece, sim_stage_rotation(solver, solver_body));
    load.linear = fem_add_scaled(load.linear, piece->mass, solver->settings->gravity);
    solver_body->applied.linear = fem_add_scaled(solver_body->applied.linear, time, load.linear);
    if (!(piece->held_axes & FEM_FIXED_ROTATION))
        solver_body->applied.angular =
            fem_add_scaled(solver_body->applied.angular, time, load.angular);
}

static sim_outcome run_stage(sim_island_solver *solver)
{
    const sim_stage *stage = &solver->stage;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_solver_body *solver_body = solver->flexible.items[s];
        if (solver_body->flex->model->face_count > 0)
            sim_air_load(solver, solver_body->piece, sim_stage_rotation(solver, solver_body));
        else if (solver_body->flex->pressure)
            sim_pressure_begin_stage(solver, solver_body->piece,
                                     sim_stage_rotation(solver, solver_body));
    }
    for (size_t m = 0; m < solver->body_count; m++)
        if (solver->bodies[m].piece->motion_type == SIM_DYNAMIC)
            apply_loads(solver, &solver->bodies[m], stage->length);
    sim_stage_begin(solver);
    sim_solver_charge(solver, SIM_TIME_PREDICTION);
    const sim_integrator *integrator = solver->settings->integrator;
    if (integrator->explicit_method)
        integrator->explicit_method->begin_stage(solver);
    if (solver->constraints)
        sim_contacts_begin_stage(solver);

    sim_outcome outcome = {.converged = true};
    if (solver->flexible.count > 0)
        outcome = (integrator->solve ? integrator->solve : solver->settings->solver->solve)(solver);
    if (!integrator->explicit_method)
        sim_plastic_commit(solver);
    double weight = stage->extension * stage->length;
    for (size_t s = 0; s < solver->flexible.count; s++) {
        sim_solver_body *solver_body = solver->flexible.items[s];
        double work = sim_supports_add_stage(solver_body->piece, weight);
        outcome.work += solver_body->piece->gripped ? GRIP_MARGIN * work : 0;
        if (solver_body->flex->pressure)
            sim_pressure_end_stage(solver, solver_body->piece,
                                   sim_stage_rotation(solver, solver_body));
    }
    if (solver->constraints)
        sim_contacts_end_stage(solver);

    for (size_t m = 0; m < solver->body_count; m++) {
        sim_solver_body *solver_body = &solver->bodies[m];
        if (solver_body->piece->motion_type != SIM_DYNAMIC)
            continue;
        sim_spatial now = sim_solver_body_velocity(solver_body);
        solver_body->travel.linear = fem_add_scaled(solver_body->travel.linear, weight, now.linear);
        solver_body->travel.angular =
            fem_add_scaled(solver_body->travel.angular, weight, now.angular);
        solver_body->momentum = now.angular;
        const sim_flex *flex = solver_body->flex;
        solver_body->mean_inverse = fem_mat_add_scaled(
            solver_body->mean_inverse, weight / solver->step,
            flex ? flex->work.inverse_inertia : fem_mat_inverse(solver_body->piece->state.inertia));
        if (weight != stage->length)
            apply_loads(solver, solver_body, weight - stage->length);
    }
    sim_stage_end(solver);
    solver->drifted += weight;
    sim_solver_charge(solver, SIM_TIME_PREDICTION);

    return outcome;
}

static void move_frame(const sim_island_solver *solver, sim_solver_body *solver_body)
{
    sim_piece *piece = solver_body->piece;
    sim_piece_state *state = &piece->state;
    sim_spatial now = sim_solver_body_velocity(solver_body);
    state->centre = fem_add(state->centre, solver_body->travel.linear);
    state->velocity = now.linear;
    if (piece->held_axes & FEM_FIXED_ROTATION)
        return;
    state->rotation =
        sim_free_rotation(state->rotation, fem_scale(solver_body->travel.angular, 1 / solver->step),
                          solver_body->mean_inverse, solver->step);
    state->angular_momentum = now.angular;

    /* The nodes' angular momentum relative to the frame is not part of the frame's spin. */
    fem_vec3 carried = fem_mat_apply_transposed(state->rotation, now.angular);
    if (piece->flex)
        carried = fem_sub(carried, sim_flex_block_sum(piece->flex).angular);
    state->spin =
        fem_mat_apply(state->rotation, fem_mat_apply(fem_mat_inverse(state->inertia), carried));
}

/* Contacts were sought along the tangents at the start of the step. Points leave those by turning,
 * by the impulses, and by deforming. */
static double stray_of(const sim_island_solver *solver, const sim_solver_body *solver_body)
{
    const sim_piece *piece = solver_body->piece;
    const sim_piece_state *state = &piece->state;
    double stray =
        piece->flex && solver->constraints ? solver->step * sim_piece_nodal_speed(piece) / 2 : 0;
    if (piece->motion_type != SIM_DYNAMIC)
        return stray;
    if (solver->constraints)
        stray += SIM_TRAVEL_STRAY * solver->step * fem_length(state->velocity);
    fem_vec3 turn = fem_mat_apply(solver_body->inverse_inertia, solver_body->travel.angular);
    fem_vec3 expected = fem_mat_apply(solver_body->inverse_inertia,
                                      fem_scale(solver_body->start.angular, solver->step));
    if (piece->collider)
        stray += piece->bounding_radius * (fem_distance(turn, expected) + fem_dot(turn, turn) / 2);
    return stray +
           fem_distance(solver_body->travel.linear, fem_scale(state->velocity, solver->step));
}

static void move_task(void *context, size_t task)
{
    sim_island_solver *solver = context;
    size_t end = FEM_MIN((task + 1) * PIECES_PER_TASK, solver->body_count);
    for (sim_solver_body *own = solver->bodies + task * PIECES_PER_TASK; own < solver->bodies + end;
         own++) {
        own->piece->stray = stray_of(solver, own);
        if (own->piece->motion_type == SIM_DYNAMIC)
            move_frame(solver, own);
    }
}

static void finish(sim_island_solver *solver, sim_outcome *outcome)
{
    for (size_t s = 0; s < solver->flexible.count; s++)
        solver->flexible.items[s]->piece->state.strain_energy =
            sim_flex_strain(sim_solver_flex(solver, s)) / 2;
    if (solver->constraints)
        sim_contacts_finish(solver, outcome);
    fem_parallel_for(solver->threads, sim_ceil_div(solver->body_count, PIECES_PER_TASK), move_task,
                     solver);
    for (size_t m = 0; m < solver->body_count; m++) {
        sim_solver_body *solver_body = &solver->bodies[m];
        sim_piece_state *state = &solver_body->piece->state;
        if (!solver->constraints)
            solver_body->piece->contact_cache.count = 0;
        if (solver_body->flex && sim_rotations_overflow(solver_body->flex))
            outcome->converged = false;
        if (!isfinite(fem_length(state->centre) + fem_length(state->velocity) +
                      fem_length(state->spin)))
            *outcome = (sim_outcome){.residual = NAN};
        state->sensors.iterations += (double)outcome->iterations;
        state->sensors.residual = fem_max(state->sensors.residual, outcome->residual);
        fem_free(solver_body->hessian.items);
        fem_free(solver_body->stiffening.items);
    }
    fem_free(solver->bodies);
    fem_free(solver->blocks.items);
    fem_free(solver->patches.items);
    fem_free(solver->flexible.items);
    sim_solver_charge(solver, SIM_TIME_PREDICTION);
}

/* A solve that was stopped early is kept, unless it has moved nodes by more than the size of their
 * piece. */
static void judge_unfinished(const sim_island_solver *solver, sim_outcome *outcome)
{
    for (size_t s = 0; s < solver->flexible.count; s++) {
        const sim_piece *piece = solver->flexible.items[s]->piece;
        if (!(sim_nodal_max_norm(piece->flex, piece->flex->state.d) * solver->step <
              2 * piece->bounding_radius))
            outcome->residual = HUGE_VAL;
    }
    outcome->converged = isfinite(outcome->residual);
}

/* A method of two stages extrapolates the first, and with it each buckle of fabric, which then
 * gains energy. So fabric that is damped or touches something takes a backward Euler step over the
 * whole drift of each stage. Its contacts' impulses are the same either way, so the pieces that it
 * touches keep their method. Returns whether there are any such. */
static bool choose_orders(sim_island_solver *solver)
{
    bool any = false;
    for (sim_solver_body *own = solver->bodies; own < solver->bodies + solver->body_count; own++) {
        const sim_body *body = own->piece->body;
        own->first_order = own->flex && sim_body_is_fabric(body) &&
                           solver->settings->integrator->stage_count > 1 &&
                           (solver->constraints || body->asset->materials.stiffness_damping > 0);
        any |= !own->first_order;
    }
    return any;
}

static void set_stage(sim_island_solver *solver, const sim_stage *shares)
{
    sim_stage stage = {shares->length * solver->step, shares->at * solver->step, shares->extension};
    solver->elapsed = stage.at - solver->stage.at;
    solver->stage = stage;
    double drift = stage.length * stage.extension;
    for (sim_solver_body *own = solver->bodies; own < solver->bodies + solver->body_count; own++) {
        own->stage = own->first_order ? (sim_stage){drift, solver->drifted + drift, 1} : stage;
        own->elapsed = own->first_order ? drift : solver->elapsed;
    }
}

sim_outcome sim_island_solve(sim_piece *const *pieces, size_t piece_count,
                             const sim_contact *contacts, size_t contact_count,
                             const sim_settings *settings, double time, double step,
                             const fem_threads *threads, sim_stats *stats)
{
    sim_island_solver solver = {.settings = settings,
                                .threads = threads,
                                .stats = stats,
                                .clock = fem_clock(),
                                .body_count = piece_count,
                                .time = time,
                                .step = step};
    fem_mat3 *inertias = sim_inertia_augment(pieces, piece_count, step);
    add_bodies(&solver, pieces);
    if (contact_count > 0)
        sim_contacts_begin(&solver, contacts, contact_count);

    sim_outcome outcome = {.converged = true};
    static const sim_integrator one_stage = {.stage_count = 1, .stages = {{1, 1, 1}}};
    const sim_integrator *integrator = choose_orders(&solver) ? settings->integrator : &one_stage;
    for (size_t s = 0; s < integrator->stage_count && outcome.converged; s++) {
        set_stage(&solver, &integrator->stages[s]);
        solver.first = s == 0;
        solver.last = s + 1 == integrator->stage_count;
        sim_outcome found = run_stage(&solver);
        if (settings->iterations > 0)
            judge_unfinished(&solver, &found);
        outcome.converged &= found.converged;
        outcome.iterations += found.iterations;
        outcome.work += found.work;
        outcome.residual = fem_max(outcome.residual, found.residual); /* keeps a NaN in `found` */
    }
    finish(&solver, &outcome);
    sim_inertia_restore(pieces, piece_count, inertias);
    outcome.unstable =
        !sim_turning_stiffness_update(pieces, piece_count, contacts, contact_count, step);
    stats->steps++;
    stats->contacts += contact_count;
    return outcome;
}
