/* One step of the world. */
#include "cloth/drift.h"
#include "contact/penalty.h"
#include "elasticity/kind.h"
#include "fracture/fracture.h"
#include "rigid/fragments.h"
#include "rigid/lift.h"
#include "rigid/linger.h"
#include "rigid/restrain.h"
#include "solvers/advice.h"
#include "world/drag.h"
#include "world/holds.h"
#include "world/islands.h"
#include "world/sheets.h"
#include "world/tangle.h"

/* An island whose every point has been slower than this [m/s] for this long [s], while something
 * holds it up, falls asleep. A piece under 10 cm must be slower in proportion. */
static const double SLEEP_SPEED = 5e-4, SLEEP_TIME = 0.5, FULL_SIZE = 0.1;

/* Fabric may be this many times faster: in a heap, some one of its nodes is always creeping. */
static const double LIMP_LENIENCE = 4;

/* The error that a solve may leave lives on in a loaded solid, as a tremor of its nodes about its
 * frame. Their speed therefore counts only by this share. */
static const double TREMOR_SHARE = 0.25;

/* How often a step is taken again for contacts that were missed. */
enum { MOST_RETAKES = 2 };

typedef struct {
    fem_world *world;
    double step;
    fem_pieces all, awake;
    fem_surroundings around;
    fem_survey survey;
    fem_contacts contacts;
    fem_islands islands;
    fem_bursts bursts;
} stepper;

/* Lets go of what is due before the middle of the coming step. */
static void release_grips(fem_world *world, double step)
{
    double time = world->time + step / 2;
    for (size_t m = 0; m < world->member_count; m++) {
        fem_member *member = &world->members[m];
        size_t released = fem_holds_released(member, time);
        for (size_t p = 0; p < member->pieces.count && released != member->released_count; p++) {
            fem_world_wake(world, member->pieces.items[p]);
            fem_holds_attach(member->pieces.items[p], time);
        }
        member->released_count = released;
        member->grip_time = time;
    }
}

static void drive(stepper *state, double time)
{
    for (size_t p = 0; p < state->around.driven.count; p++) {
        fem_piece *piece = state->around.driven.items[p];
        fem_motion before = piece->motion;
        fem_holds_drive(piece, time, state->step);
        if (time > state->world->time) { /* it has arrived, with the velocity that took it there */
            piece->motion.velocity = before.velocity;
            piece->motion.spin = before.spin;
        }
    }
}

static bool stirs(const fem_piece *piece)
{
    if (piece->freedom == FEM_DRIVEN)
        return fem_length(piece->motion.velocity) + fem_length(piece->motion.spin) > 0;
    return !piece->motion.sleep_group;
}

static bool wake_touched(stepper *state)
{
    bool woke = false;
    for (size_t c = 0; c < state->contacts.count; c++)
        for (int s = 0; s < 2; s++) {
            fem_piece *piece = state->contacts.items[c].sides[s].piece;
            const fem_piece *other = state->contacts.items[c].sides[1 - s].piece;
            if (piece && piece->motion.sleep_group && other && stirs(other)) {
                fem_world_wake(state->world, piece);
                woke = true;
            }
        }
    return woke;
}

/* Sleepers are not tested against each other, so each that wakes calls for another look. */
static void update_contacts(stepper *state)
{
    do {
        fem_survey_update(&state->survey, state->all.items, state->all.count);
        fem_survey_contacts(&state->survey, &state->contacts);
    } while (wake_touched(state));
}

static void find_contacts(stepper *state)
{
    fem_survey_take(&state->survey, state->all.items, state->all.count);
    fem_survey_contacts(&state->survey, &state->contacts);
    if (wake_touched(state))
        update_contacts(state);
}

static void note_overlap(stepper *state)
{
    fem_world *world = state->world;
    for (size_t c = 0; c < state->contacts.count; c++) {
        const fem_contact *contact = &state->contacts.items[c];
        for (int s = 0; s < 2 && contact->strength == 0 && contact->stiffness == 0; s++) {
            const fem_piece *piece = contact->sides[s].piece;
            if (fem_side_moves(&contact->sides[s]) && !piece->member->has_stepped &&
                -contact->gap.x > fem_max(world->overlap, fem_min(1e-3, 0.02 * piece->reach))) {
                world->overlap = -contact->gap.x;
                world->overlapping = piece->member;
            }
        }
    }
    for (size_t p = 0; p < state->all.count; p++)
        state->all.items[p]->member->has_stepped = true;
}

static const fem_piece *advance_awake(stepper *state, double *clock)
{
    fem_world *world = state->world;
    state->awake.count = 0;
    for (size_t p = 0; p < state->all.count; p++)
        if (state->all.items[p]->freedom != FEM_DRIVEN && !state->all.items[p]->motion.sleep_group)
            FEM_PUSH(state->awake, state->all.items[p]);
    fem_pool_free(&state->islands.pool);
    state->islands = fem_islands_find(&state->awake, &state->contacts);
    fem_costs_charge(&world->costs, FEM_TIME_DETECTION, clock);
    fem_snapshot_take(state->awake.items, state->awake.count, FEM_BEFORE_STEP);
    fem_costs_charge(&world->costs, FEM_TIME_PREDICTION, clock);
    const fem_piece *failed =
        fem_islands_advance(&state->around, &state->islands, state->step, &world->costs);
    *clock = fem_clock();
    return failed;
}

/* Takes the step back, and adds the touches that it turned out to need. */
static bool must_retake(stepper *state)
{
    size_t known = state->survey.touches.count;
    if (!fem_survey_review(&state->survey))
        return false;
    fem_snapshot_restore(state->awake.items, state->awake.count, FEM_BEFORE_STEP);
    fem_survey_contacts(&state->survey, &state->contacts);
    if (wake_touched(state)) {
        size_t count = state->survey.touches.count - known;
        fem_touch *added = fem_copy(state->survey.touches.items + known, count, sizeof *added);
        find_contacts(state);
        for (size_t t = 0; t < count; t++)
            FEM_PUSH(state->survey.touches, added[t]);
        fem_survey_contacts(&state->survey, &state->contacts);
        free(added);
    }
    state->world->costs.retaken++;
    return true;
}

static bool is_supported(const fem_group *group)
{
    for (size_t p = 0; p < group->piece_count; p++)
        if (group->pieces[p]->memories.count > 0)
            return true;
    return false;
}

static void put_to_sleep(const fem_group *group)
{
    for (size_t p = 0; p < group->piece_count; p++) {
        fem_motion *motion = &group->pieces[p]->motion;
        const fem_solid *solid = group->pieces[p]->solid;
        motion->sleep_group = group->pieces[0]->id;
        motion->velocity = motion->spin = motion->momentum = fem_vec(0, 0, 0);
        for (size_t n = 0; solid && n < solid->row_count; n++)
            solid->d[n] = solid->trend[n] = fem_float4_all(0);
    }
}

static bool is_slow(const fem_piece *piece)
{
    double speed = fem_piece_top_speed(piece);
    if (piece->member->kind && piece->member->kind->limp)
        speed /= LIMP_LENIENCE;
    else if (piece->solid && !piece->member->kind && piece->freedom == FEM_FLOATING)
        speed -= (1 - TREMOR_SHARE) * fem_piece_own_speed(piece);
    return speed < SLEEP_SPEED * fem_min(piece->reach / FULL_SIZE, 1);
}

static void watch_for_rest(const stepper *state, const fem_group *group)
{
    bool still = is_supported(group), tired = true;
    for (size_t c = 0; c < group->contact_count && still; c++)
        still = fem_length(group->contacts[c].drift) == 0;
    for (size_t p = 0; p < group->piece_count; p++) {
        fem_piece *piece = group->pieces[p];
        bool lingers = fem_fragment_lingers(piece, state->step);
        still = still && !(piece->solid && piece->solid->elements.plasticity.creeps) &&
                !fem_holds_pending(piece, state->world->time) && (lingers || is_slow(piece));
    }
    for (size_t p = 0; p < group->piece_count; p++) {
        double *time = &group->pieces[p]->motion.still_time;
        *time = still ? *time + state->step : 0;
        tired &= *time >= SLEEP_TIME;
    }
    /* At the end of a frame, so that the tallies which it keeps are a whole frame's. */
    double frames = (state->world->time + state->step) * state->world->settings.run.fps;
    if (tired && fabs(frames - round(frames)) < 1e-6)
        put_to_sleep(group);
}

/* Finds the step's contacts, among the pieces that its impacts leave. */
static fem_status look_ahead(stepper *state, double *clock, fem_error *err)
{
    fem_world *world = state->world;
    find_contacts(state);
    note_overlap(state);
    fem_costs_charge(&world->costs, FEM_TIME_DETECTION, clock);
    FEM_TRY(fem_fracture_by_impact(world, &state->contacts, state->step, &state->bursts, err));
    fem_costs_charge(&world->costs, FEM_TIME_FRACTURE, clock);
    if (state->bursts.count > 0) {
        free(state->all.items);
        state->all = fem_world_pieces(world);
        update_contacts(state);
        fem_costs_charge(&world->costs, FEM_TIME_DETECTION, clock);
    }
    bool thawed = fem_fragments_thaw(world, &state->contacts, state->step);
    fem_costs_charge(&world->costs, FEM_TIME_FRACTURE, clock);
    if (thawed)
        update_contacts(state);
    return FEM_OK;
}

static fem_status move_pieces(stepper *state, double *clock, fem_error *err)
{
    fem_world *world = state->world;
    for (size_t p = 0; p < state->all.count; p++)
        if (state->all.items[p]->freedom == FEM_DRIVEN)
            FEM_PUSH(state->around.driven, state->all.items[p]);
    for (size_t p = 0; p < state->all.count; p++) {
        fem_tangle_watch(state->all.items[p], state->step);
        fem_drift_follow(state->all.items[p]);
    }
    fem_penalty_watch(&state->all, &world->settings, world->team, &world->costs);
    drive(state, world->time);
    fem_energy_supply(&world->energy, &state->all, world->settings.run.gravity,
                      fem_joints_target_speed(&world->joints), state->step);
    size_t unconverged = world->costs.unconverged;
    fem_drag_apply(&state->all, state->step / 2);
    FEM_TRY(look_ahead(state, clock, err));

    const fem_piece *failed = advance_awake(state, clock);
    for (int retakes = 0; !failed && retakes < MOST_RETAKES && must_retake(state); retakes++)
        failed = advance_awake(state, clock);
    if (failed)
        return fem_advice_fail(world, failed, err);
    if (!world->settings.run.is_static)
        failed = fem_energy_check(&world->energy, &state->all,
                                  world->costs.unconverged == unconverged, world->time > 0);
    if (failed)
        return fem_advice_blow_up(world, failed, err);

    for (size_t i = 0; i < state->islands.count; i++)
        fem_fragments_restrain(&state->islands.groups[i], &world->settings.run, state->step);
    fem_sheets_keep_apart(&state->survey);
    fem_drag_apply(&state->all, state->step / 2);
    if (!world->settings.penalty.on)
        fem_fragments_lift(&state->awake, &world->settings.run);
    for (size_t i = 0; i < state->islands.count && !world->settings.no_sleep; i++)
        watch_for_rest(state, &state->islands.groups[i]);
    drive(state, world->time + state->step);
    return FEM_OK;
}

fem_status fem_world_step(fem_world *world, double step, fem_error *err)
{
    double clock = fem_clock();
    release_grips(world, step);
    FEM_TRY(fem_fracture_on_cue(world, step, err));
    fem_costs_charge(&world->costs, FEM_TIME_FRACTURE, &clock);

    stepper state = {
        world, step, fem_world_pieces(world), .around = {.world = world},
        .survey = {&world->settings, &world->joints, world->collision, world->team, .step = step}};
    fem_status status = move_pieces(&state, &clock, err);
    fem_pool_free(&state.islands.pool);
    fem_survey_free(&state.survey);
    free(state.contacts.items);
    free(state.around.driven.items);
    free(state.awake.items);
    free(state.all.items);
    fem_costs_charge(&world->costs, FEM_TIME_DETECTION, &clock);

    fem_fracture_spray(world, &state.bursts);
    if (status == FEM_OK)
        status = fem_fracture_by_load(world, step, err);
    if (status == FEM_OK)
        fem_fragments_freeze(world, step);
    fem_costs_charge(&world->costs, FEM_TIME_FRACTURE, &clock);
    return status;
}
