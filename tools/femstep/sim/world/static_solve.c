/* Equilibrium, as the end of a motion that loses all its energy.
 *
 * Each round is a backward Euler step. Where nothing touches, the bodies start each round from rest
 * and the step grows until inertia no longer counts, which is a continuation of the load. Among
 * contacts the step must stay short, so the bodies keep their velocity and simply come to rest. */

#include "solve/preconditioner.h"
#include "world/world.h"

enum { MAX_ROUNDS = 4000, CALM_ROUNDS = 3 };

static const double FIRST_STEP = 1.0 / 30, LONGEST_STEP = 1e3, GROWTH = 3; /* [s], [s], factor */

static const double LONGEST_SWING = 3, SETTLED_SWING = 1e-4; /* see any_swings */

/* The step grows only while no point moves by more than this share of its piece in a round. */
static const double GENTLE = 0.2;

/* At rest, a round moves no point by more than this share of the longest way travelled. Among
 * contacts, no point is faster than RESTING_SPEED [m/s] either. */
static const double SETTLED = 1e-5, RESTING_SPEED = 2e-5, SLIGHT_SPEED = 1e-3;

/* Or the force that is out of balance is this share of the elastic ones, and so is their rounding.
 * Longer steps would only let that push a piece along a direction that nothing holds. */
static const double BALANCED = 1e-7;

/* The rounding of a thin plate's stretch hides an error in its bending, which each round reduces a
 * little. So one that is balanced but still moves gets this many more, with no longer a step. */
enum { CREEPING_ROUNDS = 30 };

/* The share of rigid motion that a round keeps among contacts, so that a round body stops
 * rolling. */
static const double KEPT_SPEED = 0.98;

/* A piece that has gone this many times its size without touching anything has no support. */
static const double UNSUPPORTED_TRAVEL = 1e4;

typedef struct {
    double distance, share; /* the largest move of a round [m], and relative to its piece's size */
    bool touching, unbalanced, has_plate;
    sim_body_id fastest;
} round_summary;

static void stop(sim_piece *piece, bool keep_moving)
{
    sim_piece_scale_motion(piece, keep_moving ? KEPT_SPEED : 0);
    for (size_t n = 0; piece->flex && n < piece->flex->model->row_count; n++) {
        piece->flex->state.trend[n] = fem_float4_all(0);
        if (!keep_moving)
            piece->flex->state.d[n] = fem_float4_all(0);
    }
}

/* The acceleration that its elastic forces would give it, roughly. */
static double elastic_acceleration(const sim_piece *piece)
{
    double strain = piece->flex ? sim_flex_strain(piece->flex) : 0;
    return strain > 0 ? sqrt(strain / piece->mass) * piece->frequency : 0;
}

static round_summary summarise(const sim_pieces *pieces, double step)
{
    round_summary summary = {0};
    for (size_t p = 0; p < pieces->count; p++) {
        const sim_piece *piece = pieces->items[p];
        double distance = sim_piece_top_speed(piece) * step;
        if (distance >= summary.distance)
            summary.fastest = piece->body->index;
        summary.distance = fem_max(summary.distance, distance);
        summary.share = fem_max(summary.share, distance / piece->bounding_radius);
        summary.unbalanced |= distance > BALANCED * elastic_acceleration(piece) * step * step;
        summary.has_plate |= piece->flex && sim_flex_is_plate(piece->flex);
        summary.touching |= piece->contact_cache.count > 0;
    }
    return summary;
}

/* When the last grip or pressure has arrived or been released. */
static double last_arrival(const sim_world *world)
{
    double time = 0;
    for (size_t m = 0; m < world->bodies.count; m++)
        time = fem_max(time, fem_placement_last_arrival(&world->bodies.items[m]->placement));
    return time;
}

/* A plate that can swing is held there by its tension alone, which is lost in the rounding of its
 * stiffness unless some inertia is left. It also jitters more. */
static bool any_swings(const sim_pieces *pieces)
{
    for (size_t p = 0; p < pieces->count; p++) {
        const sim_piece *piece = pieces->items[p];
        if (piece->flex && sim_flex_is_plate(piece->flex) && !piece->fully_pinned)
            return true;
    }
    return false;
}

static sim_result relax(sim_world *world, sim_settings *settings, sim_pieces *pieces,
                        double *length)
{
    double step = FIRST_STEP, travelled = 0, tolerance = settings->tolerance, alone = 0, before = 0;
    bool may_touch = settings->has_floor || pieces->count > 1;
    bool swings = any_swings(pieces);
    round_summary last = {0};
    for (int round = 0, calm = 0, crept = 0; calm < CALM_ROUNDS; round++) {
        if (round == MAX_ROUNDS || alone > UNSUPPORTED_TRAVEL)
            return (sim_result){SIM_NO_EQUILIBRIUM, last.fastest, world->time};
        /* A slight rocking is stopped where it is fastest, as in kinetic damping. */
        bool peaked = last.distance < before && before < SLIGHT_SPEED * step;
        before = peaked ? 0 : last.distance;
        for (size_t p = 0; p < pieces->count; p++)
            stop(pieces->items[p], last.touching && !peaked);
        /* Contacts are not solved finely enough for more; the many rounds make up for it. */
        settings->tolerance = last.touching ? fem_max(tolerance, 1e-3) : tolerance;
        sim_sensors_reset(world);
        sim_result result = sim_world_substep(world, settings, *length = step, false);
        if (result.status != SIM_OK)
            return result;
        last = summarise(pieces, step);
        travelled += last.distance;
        alone = last.touching ? 0 : alone + last.share;
        bool moves = last.distance > (swings ? SETTLED_SWING : SETTLED) * travelled;
        if (moves && last.has_plate && !last.unbalanced && !last.touching &&
            crept++ < CREEPING_ROUNDS) {
            calm = 0;
            continue;
        }
        bool still = last.touching
                         ? last.distance <= RESTING_SPEED * step * fem_min(1, 1e3 * travelled)
                         : !moves || !last.unbalanced;
        calm = still ? calm + 1 : 0;
        if (last.touching)
            step = FIRST_STEP;
        else if (last.share < GENTLE / (may_touch ? 10 : 1))
            step = fem_min(GROWTH * step, swings ? LONGEST_SWING : LONGEST_STEP);
    }
    return (sim_result){0};
}

static void set_loading(sim_world *world, sim_settings *settings)
{
    double share = world->load_shares[1];
    settings->gravity = fem_scale(settings->gravity, share);
    for (size_t b = 0; b < world->bodies.count; b++) {
        sim_body *body = world->bodies.items[b];
        bool changes = body->loading.share != share;
        body->loading.share = share;
        body->loading.horizon = share < 1 ? share * last_arrival(world) : HUGE_VAL;
        for (size_t p = 0; p < body->pieces.count && changes; p++)
            sim_boundary_apply(body->pieces.items[p], body->state.grip_time);
    }
}

/* Plays the grips' paths first, which takes a fixed number of rounds in all. */
static sim_result follow_grips(sim_world *world, sim_settings settings, sim_pieces *pieces)
{
    enum { ROUNDS = 32 };
    const double *shares = world->load_shares;
    double start = shares[0] * last_arrival(world), end = shares[1] * last_arrival(world);
    int rounds = (int)ceil(ROUNDS * (shares[1] - shares[0]));
    sim_result result = {0};
    settings.tolerance = fem_max(settings.tolerance, 1e-3);
    for (int round = 0; round < rounds && end > 0 && result.status == SIM_OK; round++) {
        for (size_t p = 0; p < pieces->count; p++)
            stop(pieces->items[p], false);
        world->time = start + (end - start) * round / rounds;
        result = sim_world_substep(world, &settings, (end - start) / rounds, false);
    }
    world->time = end;
    return result;
}

static sim_result solve_static(sim_world *world, sim_settings *settings)
{
    settings->integrator = &SIM_INTEGRATORS[SIM_BACKWARD_EULER];
    settings->is_static = settings->no_sleep = true;
    set_loading(world, settings);
    sim_pieces pieces = {0};
    sim_bodies_list_pieces(&world->bodies, &pieces);
    double length = 1;
    sim_flex *alone = pieces.count == 1 && !settings->has_floor && !settings->solver->needs_tets
                          ? pieces.items[0]->flex
                          : NULL;
    sim_preconditioner *usual = alone ? sim_preconditioner_for_statics(alone) : NULL;
    sim_result result = follow_grips(world, *settings, &pieces);
    if (result.status == SIM_OK)
        result = relax(world, settings, &pieces, &length);
    if (alone) {
        alone->work.preconditioner = usual;
        alone->work.factored_inertia = 0;
    }
    for (size_t p = 0; p < pieces.count; p++)
        stop(pieces.items[p], false);
    sim_sensors_collect(world, settings, length);
    fem_free(pieces.items);
    return result;
}

sim_result sim_world_solve_load_step(sim_world *world, double length, double from, double to)
{
    world->load_shares[0] = from;
    world->load_shares[1] = to;
    return sim_world_transact(world, length, solve_static);
}
