#include "solve/study/explicit.h"

#include "model/free_rotation.h"
#include "model/nodal.h"
#include "model/snapshot.h"
#include "solve/study/critical_step.h"
#include "solve/study/local_error.h"

#include <string.h>

enum {
    RUN_STEPS = 32, /* between two estimates of the highest mode */
    FIRST_ROUNDS = 4,
    LATER_ROUNDS = 2,     /* of its power iteration */
    MAX_STEPS = 10000000, /* in one step of the world */
};

/* A run is undone if its step turns out to have been this many times the stable one. */
static const double TOO_LONG = 1.15;

/* A flex has blown up when a node moves by this share of it in one step, or when even this share of
 * its step at rest is too long. */
static const double DIVERGED_MOVE = 0.5, SHORTEST_SHARE = 1.0 / 200;

/* Error control goes no lower than this share of the longest step that is allowed; and no lower
 * than the second among contacts, whose impacts have an error at any step. */
static const double FINEST_SHARE = 1.0 / 1024, TOUCHING_SHARE = 1.0 / 2;

/* A contact is left out of a step unless its gap could close to this [m], at this acceleration. */
static const double NEAR = 2e-5, ACCELERATION = 100;

/* Baumgarte stabilisation removes a share of the overlap in each step, and is tuned for the
 * world's. A shorter step is given only its own share of the overlap, times this. */
static const double OVERLAP_FACTOR = 4;

typedef struct {
    sim_island *island;
    const sim_settings *settings;
    const sim_explicit_method *method;
    const fem_threads *threads;
    double length;
    sim_highest_mode *modes; /* by piece */
    fem_vec3 *gaps, *saved;  /* by contact: now, and at the start of the run */
    sim_contact *near;
    sim_local_error estimator;
    fem_pool pool;
} integration;

static void drift_piece(sim_piece *piece, double time)
{
    sim_flex *flex = piece->flex;
    for (size_t n = 0; flex && n < flex->model->row_count; n++)
        flex->state.z[n] = flex->state.u[n] =
            fem_float4_add_scaled(flex->state.u[n], (float)time, flex->state.d[n]);
    if (piece->motion_type != SIM_DYNAMIC || time == 0)
        return;
    sim_piece_state *state = &piece->state;
    state->centre = fem_add_scaled(state->centre, time, state->velocity);
    if (piece->held_axes & FEM_FIXED_ROTATION)
        return;
    fem_mat3 before = sim_piece_inverse_inertia(piece);
    if (flex)
        state->inertia = sim_nodal_inertia(flex);
    state->rotation = sim_free_rotation(state->rotation, state->angular_momentum,
                                        fem_mat_inverse(state->inertia), time);
    fem_mat3 change = fem_mat_add_scaled(sim_piece_inverse_inertia(piece), -1, before);
    state->spin = fem_add(state->spin, fem_mat_apply(change, state->angular_momentum));
}

static void move_gaps(integration *state, double time)
{
    for (size_t c = 0; c < state->island->contact_count; c++)
        state->gaps[c] =
            fem_add_scaled(state->gaps[c], time, sim_contact_velocity(&state->island->contacts[c]));
}

/* Moves everything at the velocity that it has. */
static void drift(integration *state, double time)
{
    move_gaps(state, time);
    for (size_t p = 0; p < state->island->piece_count; p++)
        drift_piece(state->island->pieces[p], time);
}

static bool touches_within(const integration *state, double time)
{
    for (size_t c = 0; c < state->island->contact_count; c++) {
        const sim_contact *contact = &state->island->contacts[c];
        if (!sim_contact_is_joint(contact) &&
            state->gaps[c].x + time * fem_min(sim_contact_velocity(contact).x, 0) < NEAR)
            return true;
    }
    return false;
}

static size_t choose_contacts(integration *state, double step)
{
    double overlap_share = fem_min(OVERLAP_FACTOR * step / state->length, 1);
    size_t count = 0;
    for (size_t c = 0; c < state->island->contact_count; c++) {
        const sim_contact *contact = &state->island->contacts[c];
        fem_vec3 gap = state->gaps[c];
        double closing = 2 * step * fem_min(sim_contact_velocity(contact).x, 0);
        if (!sim_contact_is_joint(contact) && step < state->length &&
            gap.x + closing > NEAR + ACCELERATION * step * step)
            continue;
        if (sim_contact_is_joint(contact))
            gap = fem_scale(gap, overlap_share / OVERLAP_FACTOR);
        else if (gap.x < -NEAR && contact->stiffness == 0)
            gap.x = overlap_share * (gap.x + NEAR) - NEAR;
        state->near[count] = *contact;
        state->near[count++].gap = gap;
    }
    return count;
}

/* Sets z and its trend, which a stage expects from an implicit step for its guess and its frame
 * predictor. */
static void reset_guess(sim_piece *piece, bool predicts)
{
    sim_flex *flex = piece->flex;
    bool ahead = predicts && piece->motion_type == SIM_CONSTRAINED;
    float damping = ahead ? (float)piece->body->asset->materials.stiffness_damping : 0;
    for (size_t n = 0; flex && n < flex->model->row_count; n++) {
        flex->state.z[n] = fem_float4_add_scaled(flex->state.u[n], damping, flex->state.d[n]);
        flex->state.trend[n] = fem_float4_all(0);
    }
}

static void note_penetration(integration *state)
{
    for (size_t c = 0; c < state->island->contact_count; c++)
        for (int s = 0; s < 2; s++) {
            const sim_contact *contact = &state->island->contacts[c];
            if (sim_contact_is_joint(contact) || !sim_side_moves(&contact->sides[s]))
                continue;
            double *depth = &contact->sides[s].piece->state.sensors.penetration;
            *depth = fem_max(*depth, -state->gaps[c].x);
        }
}

static bool has_diverged(const sim_piece *piece, double step)
{
    return piece->flex && !(step * sim_nodal_max_norm(piece->flex, piece->flex->state.d) <
                            DIVERGED_MOVE * piece->bounding_radius);
}

/* Takes `count` equal steps. Positions cannot lead among contacts, which are of first order in
 * any case. */
static bool run(integration *state, double time, double step, size_t count)
{
    sim_island *island = state->island;
    double lead =
        touches_within(state, (double)(count + 1) * step) ? 0 : state->method->lead * step;
    bool stable = true;
    drift(state, lead);
    for (size_t s = 0; s < count && stable; s++) {
        for (size_t p = 0; p < island->piece_count; p++)
            reset_guess(island->pieces[p], true);
        sim_local_error_sample(&state->estimator, s);
        stable =
            sim_island_solve(island->pieces, island->piece_count, state->near,
                             choose_contacts(state, step), state->settings,
                             time + lead + (double)s * step, step, state->threads, &island->stats)
                .converged;
        move_gaps(state, step);
    }
    drift(state, -lead);
    note_penetration(state);
    for (size_t p = 0; p < island->piece_count; p++) {
        reset_guess(island->pieces[p], false);
        stable &= !has_diverged(island->pieces[p], step);
    }
    return stable;
}

/* With no rounds, for the flexes at rest. */
static double stable_step(integration *state, int rounds)
{
    double step = HUGE_VAL, clock = fem_clock();
    for (size_t p = 0; p < state->island->piece_count; p++) {
        const sim_piece *piece = state->island->pieces[p];
        if (!piece->flex)
            continue;
        if (rounds > 0)
            sim_highest_mode_update(&state->modes[p], piece, rounds, state->threads,
                                    &state->island->stats);
        step = fem_min(step, sim_critical_step(state->method, &piece->body->asset->materials,
                                               state->modes[p].now));
    }
    sim_stats_charge(&state->island->stats, SIM_TIME_PREDICTION, &clock);
    return step;
}

static void save_state(integration *state)
{
    sim_snapshot_take(state->island->pieces, state->island->piece_count, SIM_BEFORE_SUBSTEP);
    memcpy(state->saved, state->gaps, state->island->contact_count * sizeof *state->gaps);
}

static void restore_state(integration *state)
{
    sim_snapshot_restore(state->island->pieces, state->island->piece_count, SIM_BEFORE_SUBSTEP);
    memcpy(state->gaps, state->saved, state->island->contact_count * sizeof *state->gaps);
    state->island->stats.steps_subdivided++;
}

/* Up to RUN_STEPS steps of at most `longest`, in pairs whose error decides the next `step`. Returns
 * the time that they covered, or 0 after a blow-up. */
static double run_adaptively(integration *state, double time, double left, double longest,
                             double *step)
{
    double done = 0;
    for (size_t s = 0; s < RUN_STEPS && done < left; s += 2) {
        bool held = touches_within(state, 3 * longest);
        for (size_t c = 0; c < state->island->contact_count; c++)
            held |= sim_contact_is_joint(&state->island->contacts[c]);
        double finest = longest * (held ? TOUCHING_SHARE : FINEST_SHARE);
        *step = fem_clamp(*step, finest, longest);
        double pairs = ceil((left - done) / (2 * *step)), taken = (left - done) / (2 * pairs);
        save_state(state);
        bool stable = run(state, time + done, taken, 2);
        double error = stable ? sim_local_error_estimate(&state->estimator, taken) : HUGE_VAL;
        error /= state->settings->tolerance;
        if (stable && (error <= 1 || *step <= finest))
            done = pairs > 1 ? done + 2 * taken : left;
        else if (*step > finest)
            restore_state(state);
        else
            return 0;
        *step = taken * fem_clamp(0.8 / error, 0.1, 2);
    }
    return done;
}

static bool advance_adaptively(integration *state, double time, double shortest)
{
    double step = HUGE_VAL, left = state->length;
    state->estimator = sim_local_error_start(state->island, &state->pool);
    for (int rounds = FIRST_ROUNDS; left > 0; rounds = LATER_ROUNDS) {
        double longest = fem_min(stable_step(state, rounds), state->length / 2);
        double done = longest < shortest ? 0
                                         : run_adaptively(state, time + state->length - left, left,
                                                          longest, &step);
        if (done == 0)
            return false;
        left -= done;
    }
    return true;
}

static bool advance_evenly(integration *state, double time, double shortest)
{
    double longest = stable_step(state, FIRST_ROUNDS), left = state->length;
    for (double steps = 0; left > 0;) {
        if (!(longest >= shortest))
            return false;
        if (steps == 0 || left / steps > longest || 2 * left / steps < longest)
            steps = fem_max(ceil(left / longest), 1);
        double step = left / steps, count = fem_min(steps, RUN_STEPS);
        save_state(state);
        bool stable = run(state, time + state->length - left, step, (size_t)count);
        longest = stable ? stable_step(state, LATER_ROUNDS) : 0;
        if (step <= TOO_LONG * longest) {
            steps -= count;
            left = steps * step;
            continue;
        }
        restore_state(state);
        longest = fem_max(longest, step / 2);
    }
    return true;
}

static bool advance_stably(integration *state, double time)
{
    const sim_island *island = state->island;
    state->saved = FEM_TAKE(&state->pool, fem_vec3, island->contact_count);
    state->modes = FEM_TAKE(&state->pool, sim_highest_mode, island->piece_count);
    for (size_t p = 0; p < island->piece_count; p++)
        if (island->pieces[p]->flex)
            state->modes[p] = sim_highest_mode_start(island->pieces[p]->flex, &state->pool);
    double shortest = fem_max(SHORTEST_SHARE * fem_min(stable_step(state, 0), state->length),
                              state->length / MAX_STEPS);
    return state->method->adaptive ? advance_adaptively(state, time, shortest)
                                   : advance_evenly(state, time, shortest);
}

static bool advance_forced(integration *state, double time)
{
    double share = state->length / state->settings->step_length;
    size_t steps = (size_t)fem_max(round(share * (double)state->settings->substeps), 1);
    double step = state->length / (double)steps;
    for (size_t s = 0; s < steps; s += RUN_STEPS)
        if (!run(state, time + (double)s * step, step, FEM_MIN(steps - s, RUN_STEPS)))
            return false;
    return true;
}

bool sim_explicit_advance(sim_island *island, const sim_settings *settings, double time,
                          double length, const fem_threads *threads)
{
    integration state = {island, settings, settings->integrator->explicit_method, threads,
                         .length = length};
    state.gaps = FEM_TAKE(&state.pool, fem_vec3, island->contact_count);
    state.near = FEM_TAKE(&state.pool, sim_contact, island->contact_count);
    for (size_t c = 0; c < island->contact_count; c++)
        state.gaps[c] = island->contacts[c].gap;
    bool stable =
        settings->forced_step ? advance_forced(&state, time) : advance_stably(&state, time);
    fem_pool_free(&state.pool);
    return stable;
}
