#include "solvers/march.h"

#include "rigid/tumble.h"
#include "solvers/nodal.h"
#include "solvers/stability.h"
#include "solvers/truncation.h"

#include <string.h>

enum {
    RUN_STEPS = 32, /* between two looks at the fastest vibration */
    FIRST_ROUNDS = 4,
    LATER_ROUNDS = 2,      /* of its power iteration */
    MOST_STEPS = 10000000, /* in one step of the world */
};

/* A run is taken back if its step turns out to have been this many times the stable one. */
static const double TOO_LONG = 1.15;

/* A solid has blown up when a node moves by this share of it in one step, or when even this share
 * of its step at rest is too long. */
static const double WILD_MOVE = 0.5, SHORTEST_SHARE = 1.0 / 200;

/* Error control goes no lower than this share of the longest step that is allowed; and no lower
 * than the second among contacts, whose impacts have an error at any step. */
static const double FINEST_SHARE = 1.0 / 1024, TOUCHING_SHARE = 1.0 / 2;

/* A contact is left out of a step unless its gap could close to this [m], at this acceleration. */
static const double NEAR = 2e-5, ACCELERATION = 100;

/* Overlap is pushed out by a share in each step, which is meant for steps as long as the world's.
 * Shorter ones are shown only their part of it, times this. */
static const double OVERLAP_SHOWN = 4;

typedef struct {
    fem_group *group;
    const fem_settings *settings;
    const fem_marching *method;
    fem_team *team;
    double length;
    fem_fastest *fastest;   /* by piece */
    fem_vec3 *gaps, *saved; /* by contact: now, and at the start of the run */
    fem_contact *near;
    fem_truncation truncation;
    fem_pool pool;
} marcher;

static void coast_piece(fem_piece *piece, double time)
{
    const fem_solid *solid = piece->solid;
    for (size_t n = 0; solid && n < solid->row_count; n++)
        solid->z[n] = solid->u[n] = fem_float4_add_scaled(solid->u[n], (float)time, solid->d[n]);
    if (piece->freedom != FEM_FLOATING || time == 0)
        return;
    fem_motion *motion = &piece->motion;
    motion->centre = fem_add_scaled(motion->centre, time, motion->velocity);
    if (piece->held_axes & FEM_FIXED_ROTATION)
        return;
    fem_mat3 before = fem_piece_inverse_moment(piece);
    if (solid)
        motion->moment = fem_nodal_moment(solid);
    motion->rotation =
        fem_tumble(motion->rotation, motion->momentum, fem_mat_inverse(motion->moment), time);
    fem_mat3 change = fem_mat_add_scaled(fem_piece_inverse_moment(piece), -1, before);
    motion->spin = fem_add(motion->spin, fem_mat_apply(change, motion->momentum));
}

static void move_gaps(marcher *state, double time)
{
    for (size_t c = 0; c < state->group->contact_count; c++)
        state->gaps[c] =
            fem_add_scaled(state->gaps[c], time, fem_contact_velocity(&state->group->contacts[c]));
}

/* Moves everything at the velocity that it has. */
static void coast(marcher *state, double time)
{
    move_gaps(state, time);
    for (size_t p = 0; p < state->group->piece_count; p++)
        coast_piece(state->group->pieces[p], time);
}

static bool touches_within(const marcher *state, double time)
{
    for (size_t c = 0; c < state->group->contact_count; c++) {
        const fem_contact *contact = &state->group->contacts[c];
        if (contact->strength == 0 &&
            state->gaps[c].x + time * fem_min(fem_contact_velocity(contact).x, 0) < NEAR)
            return true;
    }
    return false;
}

static size_t choose_contacts(marcher *state, double step)
{
    double shown = fem_min(OVERLAP_SHOWN * step / state->length, 1);
    size_t count = 0;
    for (size_t c = 0; c < state->group->contact_count; c++) {
        const fem_contact *contact = &state->group->contacts[c];
        fem_vec3 gap = state->gaps[c];
        double closing = 2 * step * fem_min(fem_contact_velocity(contact).x, 0);
        if (contact->strength == 0 && step < state->length &&
            gap.x + closing > NEAR + ACCELERATION * step * step)
            continue;
        if (contact->strength > 0)
            gap = fem_scale(gap, shown / OVERLAP_SHOWN);
        else if (gap.x < -NEAR && contact->stiffness == 0)
            gap.x = shown * (gap.x + NEAR) - NEAR;
        state->near[count] = *contact;
        state->near[count++].gap = gap;
    }
    return count;
}

/* A stage expects z and its trend from an implicit step, to guess from and to steer by. */
static void forget_guess(const fem_piece *piece, bool steering)
{
    const fem_solid *solid = piece->solid;
    bool ahead = steering && piece->freedom == FEM_HELD;
    float damping = ahead ? (float)piece->member->actor->materials.stiffness_damping : 0;
    for (size_t n = 0; solid && n < solid->row_count; n++) {
        solid->z[n] = fem_float4_add_scaled(solid->u[n], damping, solid->d[n]);
        solid->trend[n] = fem_float4_all(0);
    }
}

static void note_penetration(const marcher *state)
{
    for (size_t c = 0; c < state->group->contact_count; c++)
        for (int s = 0; s < 2; s++) {
            const fem_contact *contact = &state->group->contacts[c];
            if (contact->strength > 0 || !fem_side_moves(&contact->sides[s]))
                continue;
            double *depth = &contact->sides[s].piece->motion.tallies.penetration;
            *depth = fem_max(*depth, -state->gaps[c].x);
        }
}

static bool is_wild(const fem_piece *piece, double step)
{
    return piece->solid &&
           !(step * fem_nodal_largest(piece->solid, piece->solid->d) < WILD_MOVE * piece->reach);
}

/* Takes `count` equal steps. Positions cannot lead among contacts, which are of first order in
 * any case. */
static bool run(marcher *state, double time, double step, size_t count)
{
    fem_group *group = state->group;
    double lead =
        touches_within(state, (double)(count + 1) * step) ? 0 : state->method->lead * step;
    bool sound = true;
    coast(state, lead);
    for (size_t s = 0; s < count && sound; s++) {
        for (size_t p = 0; p < group->piece_count; p++)
            forget_guess(group->pieces[p], true);
        fem_truncation_note(&state->truncation, s);
        sound = fem_island_step(group->pieces, group->piece_count, state->near,
                                choose_contacts(state, step), state->settings,
                                time + lead + (double)s * step, step, state->team, &group->costs)
                    .converged;
        move_gaps(state, step);
    }
    coast(state, -lead);
    note_penetration(state);
    for (size_t p = 0; p < group->piece_count; p++) {
        forget_guess(group->pieces[p], false);
        sound &= !is_wild(group->pieces[p], step);
    }
    return sound;
}

/* With no rounds, for the solids at rest. */
static double stable_step(marcher *state, int rounds)
{
    double step = HUGE_VAL, clock = fem_clock();
    for (size_t p = 0; p < state->group->piece_count; p++) {
        const fem_piece *piece = state->group->pieces[p];
        if (!piece->solid)
            continue;
        if (rounds > 0)
            fem_fastest_update(&state->fastest[p], piece, rounds, state->team,
                               &state->group->costs);
        step = fem_min(step, fem_stable_step(state->method, &piece->member->actor->materials,
                                             state->fastest[p].now));
    }
    fem_costs_charge(&state->group->costs, FEM_TIME_PREDICTION, &clock);
    return step;
}

static void mark(marcher *state)
{
    fem_snapshot_take(state->group->pieces, state->group->piece_count, FEM_BEFORE_SUBSTEP);
    memcpy(state->saved, state->gaps, state->group->contact_count * sizeof *state->gaps);
}

static void take_back(marcher *state)
{
    fem_snapshot_restore(state->group->pieces, state->group->piece_count, FEM_BEFORE_SUBSTEP);
    memcpy(state->gaps, state->saved, state->group->contact_count * sizeof *state->gaps);
    state->group->costs.subdivided++;
}

/* Up to RUN_STEPS steps of at most `longest`, in pairs whose error decides the next `step`. Returns
 * the time that they covered, or 0 after a blow-up. */
static double run_adaptively(marcher *state, double time, double left, double longest, double *step)
{
    double done = 0;
    for (size_t s = 0; s < RUN_STEPS && done < left; s += 2) {
        double finest =
            longest * (touches_within(state, 3 * longest) ? TOUCHING_SHARE : FINEST_SHARE);
        *step = fem_clamp(*step, finest, longest);
        double pairs = ceil((left - done) / (2 * *step)), taken = (left - done) / (2 * pairs);
        mark(state);
        bool sound = run(state, time + done, taken, 2);
        double error = sound ? fem_truncation_error(&state->truncation, taken) : HUGE_VAL;
        error /= state->settings->tolerance;
        if (sound && (error <= 1 || *step <= finest))
            done = pairs > 1 ? done + 2 * taken : left;
        else if (*step > finest)
            take_back(state);
        else
            return 0;
        *step = taken * fem_clamp(0.8 / error, 0.1, 2);
    }
    return done;
}

static bool march_adaptively(marcher *state, double time, double shortest)
{
    double step = HUGE_VAL, left = state->length;
    state->truncation = fem_truncation_start(state->group, &state->pool);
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

static bool march_evenly(marcher *state, double time, double shortest)
{
    double longest = stable_step(state, FIRST_ROUNDS), left = state->length;
    for (double steps = 0; left > 0;) {
        if (!(longest >= shortest))
            return false;
        if (steps == 0 || left / steps > longest || 2 * left / steps < longest)
            steps = fem_max(ceil(left / longest), 1);
        double step = left / steps, count = fem_min(steps, RUN_STEPS);
        mark(state);
        bool sound = run(state, time + state->length - left, step, (size_t)count);
        longest = sound ? stable_step(state, LATER_ROUNDS) : 0;
        if (step <= TOO_LONG * longest) {
            steps -= count;
            left = steps * step;
            continue;
        }
        take_back(state);
        longest = fem_max(longest, step / 2);
    }
    return true;
}

static bool march_stably(marcher *state, double time)
{
    const fem_group *group = state->group;
    state->saved = FEM_TAKE(&state->pool, fem_vec3, group->contact_count);
    state->fastest = FEM_TAKE(&state->pool, fem_fastest, group->piece_count);
    for (size_t p = 0; p < group->piece_count; p++)
        if (group->pieces[p]->solid)
            state->fastest[p] = fem_fastest_start(group->pieces[p]->solid, &state->pool);
    double shortest = fem_max(SHORTEST_SHARE * fem_min(stable_step(state, 0), state->length),
                              state->length / MOST_STEPS);
    return state->method->adaptive ? march_adaptively(state, time, shortest)
                                   : march_evenly(state, time, shortest);
}

static bool march_as_told(marcher *state, double time)
{
    double share = state->length * state->settings->run.fps;
    size_t steps = (size_t)fem_max(round(share * (double)state->settings->substeps), 1);
    double step = state->length / (double)steps;
    for (size_t s = 0; s < steps; s += RUN_STEPS)
        if (!run(state, time + (double)s * step, step, FEM_MIN(steps - s, RUN_STEPS)))
            return false;
    return true;
}

bool fem_march(fem_group *group, const fem_settings *settings, double time, double length,
               fem_team *team)
{
    marcher state = {group, settings, settings->integrator->marching, team, .length = length};
    state.gaps = FEM_TAKE(&state.pool, fem_vec3, group->contact_count);
    state.near = FEM_TAKE(&state.pool, fem_contact, group->contact_count);
    for (size_t c = 0; c < group->contact_count; c++)
        state.gaps[c] = group->contacts[c].gap;
    bool sound = settings->forced_step ? march_as_told(&state, time) : march_stably(&state, time);
    fem_pool_free(&state.pool);
    return sound;
}
