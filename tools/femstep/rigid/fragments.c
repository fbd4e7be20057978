#include "rigid/fragments.h"

#include "base/map.h"
#include "fracture/impact.h"
#include "rigid/freeze.h"
#include "world/blows.h"

/* A stiff piece's slowest vibration turns through more than this in a step [rad]. At 60 steps a
 * second, its own weight then bends it by under a micrometre. */
static const double STIFF = 60;

/* A deflection of this share of the unbroken body's radius of gyration can be seen. */
static const double VISIBLE = 0.01;

/* A piece with less than this share of its body's mass is small: it stays rigid when it is hit. */
static const double SMALL = 0.01;

/* The share of a deflection at which it would yield, or open a crack, that calls for elements. */
static const double CAUTION = 0.25;

/* A piece must be calm for half its slowest vibration, and at least this long [s] and this many
 * steps. */
static const double CALM_TIME = 0.1, CALM_STEPS = 2.5;

typedef struct {
    fem_piece *piece;
    fem_burden burden; /* in the last step */
    double blow;       /* the energy of the hardest in the coming step [J] */
    bool forced;       /* by a joint, or by something that no force can stop */
    bool turns;
} fragment;

typedef struct {
    FEM_LIST(fragment) fragments; /* in the world's order */
    fem_map places;               /* by id */
} census;

bool fem_fragment_is_stiff(const fem_piece *piece, double step)
{
    return piece->frequency * step > STIFF;
}

static bool is_free(const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    return piece->freedom == FEM_FLOATING && piece->motion.untangling == 0 &&
           !(solid && (solid->loads.count > 0 || solid->elements.plasticity.creeps));
}

/* NULL for the floor, and for any other piece that is not counted. */
static fragment *fragment_of(const census *work, uint64_t id)
{
    uint32_t place = fem_map_get(&work->places, id);
    return place == FEM_NONE ? NULL : &work->fragments.items[place];
}

static void add_burdens(const census *work, const fem_piece *keeper)
{
    fragment *own = fragment_of(work, keeper->id);
    for (size_t i = 0; i < 2 * keeper->memories.count; i++) {
        const fem_memory *memory = &keeper->memories.items[i / 2];
        fragment *side = i % 2 ? fragment_of(work, memory->other) : own;
        if (!side)
            continue;
        fem_vec3 force = fem_mat_apply_transposed(side->piece->motion.rotation, memory->force);
        side->burden.net = fem_add_scaled(side->burden.net, i % 2 ? -1 : 1, force);
        side->burden.sum += fem_length(force);
    }
}

/* The deflection that matters to a piece, or infinity if none does [m]. */
static double tolerance(const fem_piece *piece, double step)
{
    const fem_body_state *actor = piece->member->actor;
    double least = fem_fragment_is_stiff(piece, step) ? HUGE_VAL : VISIBLE * piece->member->radius;
    for (size_t c = 0; c < actor->cracks.crack_count; c++)
        if (actor->cracks.triggers[c] == FEM_TRIGGER_THRESHOLD)
            least = fem_min(least, CAUTION * actor->cracks.trigger_values[c]);
    for (size_t m = 0; m < actor->materials.count; m++) {
        const fem_material *material = &actor->materials.table[m];
        if (material->yield > 0)
            least = fem_min(least, CAUTION * piece->radius * material->yield / material->young);
    }
    return least;
}

/* Counts the free fragments that are awake and might turn. */
static census take_census(const fem_world *world, bool rigid_too, double step)
{
    census work = {0};
    for (size_t m = 0; m < world->member_count; m++) {
        const fem_member *member = &world->members[m];
        for (size_t p = 0; p < member->pieces.count && fem_member_is_broken(member); p++) {
            fem_piece *piece = member->pieces.items[p];
            bool unwanted = member->fragments == FEM_FRAGMENTS_DEFORMABLE;
            bool may_turn = piece->solid
                                ? !unwanted
                                : rigid_too && (unwanted || isfinite(tolerance(piece, step)));
            if (!may_turn || piece->motion.sleep_group || !is_free(piece))
                continue;
            *fem_map_at(&work.places, piece->id) = (uint32_t)work.fragments.count;
            FEM_PUSH(work.fragments, (fragment){.piece = piece});
        }
    }
    for (size_t m = 0; m < world->member_count && work.fragments.count > 0; m++)
        for (size_t p = 0; p < world->members[m].pieces.count; p++)
            add_burdens(&work, world->members[m].pieces.items[p]);
    return work;
}

/* Freezes or thaws those that are to turn, and frees the census. Returns how many they were. */
static size_t turn(census *work)
{
    const fem_member *sorted = NULL;
    fem_sorting sorting = {0};
    size_t count = 0;
    for (size_t f = 0; f < work->fragments.count; f++) {
        fem_piece *piece = work->fragments.items[f].piece;
        if (!work->fragments.items[f].turns)
            continue;
        if (piece->member != sorted) {
            fem_sorting_free(&sorting);
            sorting = fem_sorting_new(sorted = piece->member);
        }
        (piece->solid ? fem_piece_freeze : fem_piece_thaw)(piece, &sorting);
        count++;
    }
    fem_sorting_free(&sorting);
    fem_map_free(&work->places);
    free(work->fragments.items);
    return count;
}

/* How far a change of force bends a piece, as a mass on a spring [m]. */
static double deflection(const fem_piece *piece, double force)
{
    return force / (piece->mass * piece->frequency * piece->frequency);
}

static double change_of_load(const fragment *own)
{
    const fem_burden *calm = &own->piece->motion.calm_burden;
    return fem_max(fem_distance(own->burden.net, calm->net), fabs(own->burden.sum - calm->sum));
}

static bool is_hit_hard(const fragment *own, double step)
{
    const fem_piece *piece = own->piece;
    const fem_fabric *fabric = piece->member->fabric;
    return sqrt(2 * own->blow / piece->mass) / piece->frequency > tolerance(piece, step) ||
           (piece->dormant && own->blow > fem_denting_energy(piece)) ||
           (fabric && own->blow > fabric->least_energy && !fem_impact_is_hidden(piece, step));
}

/* A small piece only springs back, from a load that it was frozen under. */
static bool must_thaw(const fragment *own, double step)
{
    const fem_piece *piece = own->piece;
    if (piece->member->fragments == FEM_FRAGMENTS_DEFORMABLE)
        return true;
    double most = tolerance(piece, step);
    if (piece->mass < SMALL * piece->member->mass)
        return deflection(piece, piece->motion.calm_burden.sum - own->burden.sum) > most;
    return own->forced || is_hit_hard(own, step) || deflection(piece, change_of_load(own)) > most;
}

static bool is_unstoppable(const fem_piece *piece)
{
    return piece &&
           (piece->gripped || (piece->freedom == FEM_DRIVEN && fem_piece_top_speed(piece) > 0));
}

static void meet(const census *work, const fem_contact *contact, double step)
{
    for (int s = 0; s < 2; s++) {
        const fem_piece *piece = contact->sides[s].piece;
        fragment *own = piece ? fragment_of(work, piece->id) : NULL;
        if (!own)
            continue;
        own->forced |= contact->strength > 0 || is_unstoppable(contact->sides[1 - s].piece);
        if (!piece->solid)
            own->blow = fem_max(own->blow, fem_blow_of(contact, step).energy);
    }
}

bool fem_fragments_thaw(fem_world *world, const fem_contacts *contacts, double step)
{
    census work = take_census(world, true, step);
    for (size_t c = 0; c < contacts->count && work.fragments.count > 0; c++)
        meet(&work, &contacts->items[c], step);
    for (size_t f = 0; f < work.fragments.count; f++) {
        fragment *own = &work.fragments.items[f];
        own->turns = !own->piece->solid && must_thaw(own, step);
        if (own->turns || own->forced)
            own->piece->motion.calm_time = 0;
    }
    size_t count = turn(&work);
    world->costs.thawed += count;
    return count > 0;
}

/* Its nodes swing, or move in a step, by less than half of what can be seen; its load is steady. */
static bool is_calm(const fragment *own, double step)
{
    const fem_piece *piece = own->piece;
    double visible = VISIBLE * piece->member->radius;
    return fem_piece_own_speed(piece) < visible * fem_min(piece->frequency, 1 / step) / 2 &&
           deflection(piece, change_of_load(own)) < tolerance(piece, step) / 2;
}

void fem_fragments_freeze(fem_world *world, double step)
{
    census work = take_census(world, false, step);
    for (size_t f = 0; f < work.fragments.count; f++) {
        fragment *own = &work.fragments.items[f];
        fem_motion *motion = &own->piece->motion;
        motion->calm_time = is_calm(own, step) ? motion->calm_time + step : 0;
        if (motion->calm_time == 0)
            motion->calm_burden = own->burden;
        double due = fem_max(fem_max(FEM_PI / own->piece->frequency, CALM_TIME), CALM_STEPS * step);
        own->turns = motion->calm_time > due || isinf(tolerance(own->piece, step));
    }
    world->costs.frozen += turn(&work);
}
