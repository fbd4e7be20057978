/* Equilibrium, as the end of a motion that loses all its energy.
 *
 * Each round is a backward Euler step. Where nothing touches, the bodies start each round from rest
 * and the step grows until inertia no longer counts, which is a continuation of the load. Among
 * contacts the step must stay short, so the bodies keep their velocity and simply come to rest. */
#include "solvers/island.h"
#include "world/world.h"

enum { MOST_ROUNDS = 4000, CALM_ROUNDS = 3 };

static const double FIRST_STEP = 1.0 / 30, LONGEST_STEP = 1e3, GROWTH = 3; /* [s], [s], factor */

static const double LONGEST_SWING = 3, SETTLED_SWING = 1e-4; /* see any_swings */

/* The step grows only while no point moves by more than this share of its piece in a round. */
static const double GENTLE = 0.2;

/* At rest, a round moves no point by more than this share of the longest way travelled. Among
 * contacts, no point is faster than RESTING_SPEED [m/s] either. */
static const double SETTLED = 1e-5, RESTING_SPEED = 2e-5;

/* Or the force that is out of balance is this share of the elastic ones, and so is their rounding.
 * Longer steps would only let that push a piece along a direction that nothing holds. */
static const double BALANCED = 1e-7;

/* The rounding of a thin plate's stretch hides an error in its bending, which each round mends a
 * little. So one that is balanced but still moves gets this many more, with no longer a step. */
enum { CREEPING_ROUNDS = 30 };

/* Of its rigid motion among contacts, in each round: or a round thing would roll on for ever. */
static const double KEPT_SPEED = 0.98;

/* A piece that has gone this many times its size without touching anything has no support. */
static const double LOST = 1e4;

typedef struct {
    double distance, share; /* the largest move of a round [m], and relative to its piece's size */
    bool touching, unbalanced, has_plate;
    const char *fastest; /* the name of its body */
} round_summary;

static void stop(fem_piece *piece, bool keep_moving)
{
    fem_motion *motion = &piece->motion;
    double kept = keep_moving ? KEPT_SPEED : 0;
    motion->velocity = fem_scale(motion->velocity, kept);
    motion->spin = fem_scale(motion->spin, kept);
    motion->momentum = fem_scale(motion->momentum, kept);
    for (size_t n = 0; piece->solid && n < piece->solid->row_count; n++) {
        piece->solid->trend[n] = fem_float4_all(0);
        if (!keep_moving)
            piece->solid->d[n] = fem_float4_all(0);
    }
}

/* The acceleration that its elastic forces would give it, roughly. */
static double elastic_acceleration(const fem_piece *piece)
{
    double strain = piece->solid ? fem_solid_strain(piece->solid) : 0;
    return strain > 0 ? sqrt(strain / piece->mass) * piece->frequency : 0;
}

static round_summary summarise(const fem_pieces *pieces, double step)
{
    round_summary summary = {.fastest = ""};
    for (size_t p = 0; p < pieces->count; p++) {
        const fem_piece *piece = pieces->items[p];
        double distance = fem_piece_top_speed(piece) * step;
        if (distance >= summary.distance)
            summary.fastest = piece->member->actor->body->name;
        summary.distance = fem_max(summary.distance, distance);
        summary.share = fem_max(summary.share, distance / piece->reach);
        summary.unbalanced |= distance > BALANCED * elastic_acceleration(piece) * step * step;
        summary.has_plate |= piece->solid && fem_solid_is_plate(piece->solid);
        summary.touching |= piece->memories.count > 0;
    }
    return summary;
}

/* When the last grip has arrived or let go. */
static double last_arrival(const fem_world *world)
{
    double time = 0;
    for (size_t m = 0; m < world->member_count; m++) {
        const fem_placement *place = &world->members[m].actor->placement;
        for (size_t i = 0; i < place->move_count; i++)
            time = fem_max(time, fem_max(place->moves[i].end, place->moves[i].release));
    }
    return time;
}

/* A plate that can swing is held there by its tension alone, which is lost in the rounding of its
 * stiffness unless some inertia is left. It also trembles more. */
static bool any_swings(const fem_pieces *pieces)
{
    for (size_t p = 0; p < pieces->count; p++) {
        const fem_piece *piece = pieces->items[p];
        if (piece->solid && fem_solid_is_plate(piece->solid) && !piece->footed)
            return true;
    }
    return false;
}

static fem_status no_equilibrium(const char *name, fem_error *err)
{
    return fem_fail(err, FEM_NUMERICAL,
                    "no equilibrium: body '%s' keeps moving. Hold it with femplace --pin, or stand "
                    "it on a --floor",
                    name);
}

static fem_status relax(fem_world *world, const fem_pieces *pieces, double *length, fem_error *err)
{
    double step = FIRST_STEP, travelled = 0, tolerance = world->settings.tolerance, alone = 0;
    bool may_touch = world->settings.run.has_floor || pieces->count > 1;
    bool swings = any_swings(pieces);
    round_summary last = {0};
    for (int round = 0, calm = 0, crept = 0; calm < CALM_ROUNDS; round++) {
        if (round == MOST_ROUNDS || alone > LOST)
            return no_equilibrium(last.fastest, err);
        for (size_t p = 0; p < pieces->count; p++)
            stop(pieces->items[p], last.touching);
        /* Contacts are not solved finely enough for more; the many rounds make up for it. */
        world->settings.tolerance = last.touching ? fem_max(tolerance, 1e-3) : tolerance;
        fem_world_open_frame(world);
        FEM_TRY(fem_world_step(world, *length = step, err));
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
    return FEM_OK;
}

/* Plays the grips' whole paths first, in a fixed number of rounds. */
static fem_status follow_grips(fem_world *world, const fem_pieces *pieces, fem_error *err)
{
    enum { ROUNDS = 32 };
    double end = last_arrival(world);
    for (int round = 0; round < ROUNDS && end > 0; round++) {
        for (size_t p = 0; p < pieces->count; p++)
            stop(pieces->items[p], false);
        world->time = end * round / ROUNDS;
        FEM_TRY(fem_world_step(world, end / ROUNDS, err));
    }
    world->time = end;
    return FEM_OK;
}

fem_status fem_world_settle(fem_world *world, fem_error *err)
{
    fem_settings chosen = world->settings;
    FEM_TRY(fem_integrator_find(&world->settings.integrator, "backward-euler", err));
    world->settings.no_sleep = true;
    fem_pieces pieces = fem_world_pieces(world);
    double length = 1;
    world->settings.tolerance = fem_max(chosen.tolerance, 1e-3);
    fem_status status = follow_grips(world, &pieces, err);
    world->settings.tolerance = chosen.tolerance;
    if (status == FEM_OK)
        status = relax(world, &pieces, &length, err);
    for (size_t p = 0; p < pieces.count; p++)
        stop(pieces.items[p], false);
    fem_world_close_frame(world, length);
    free(pieces.items);
    world->settings = chosen;
    world->time = (double)++world->frame / chosen.run.fps;
    return status;
}
