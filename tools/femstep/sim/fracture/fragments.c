#include "fracture/fragments.h"

#include "base/map.h"
#include "fracture/impact.h"
#include "fracture/rigidify.h"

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
    sim_piece *piece;
    sim_contact_load burden; /* in the last step */
    double blow;             /* the energy of the hardest in the coming step [J] */
    bool forced;             /* by a joint, or by something that no force can stop */
    bool turns;
} fragment;

typedef struct {
    FEM_LIST(fragment) fragments; /* in the world's order */
    fem_map places;               /* by id */
} census;

bool sim_fragment_is_stiff(const sim_piece *piece, double step)
{
    return piece->frequency * step > STIFF;
}

static bool is_free(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    return piece->motion_type == SIM_DYNAMIC && piece->state.recovery_time == 0 &&
           !(flex && (piece->loads.count > 0 || flex->model->creeps));
}

/* NULL for the floor, and for any other piece that is not counted. */
static fragment *fragment_of(const census *work, uint64_t id)
{
    uint32_t place = fem_map_get(&work->places, id);
    return place == FEM_NONE ? NULL : &work->fragments.items[place];
}

static void add_burdens(const census *work, const sim_piece *keeper)
{
    fragment *own = fragment_of(work, keeper->id);
    for (size_t i = 0; i < 2 * keeper->contact_cache.count; i++) {
        const sim_cached_contact *cached = &keeper->contact_cache.items[i / 2];
        fragment *side = i % 2 ? fragment_of(work, cached->other) : own;
        if (!side)
            continue;
        fem_vec3 force = fem_mat_apply_transposed(side->piece->state.rotation, cached->force);
        side->burden.net = fem_add_scaled(side->burden.net, i % 2 ? -1 : 1, force);
        side->burden.sum += fem_length(force);
    }
}

/* The deflection that matters to a piece, or infinity if none does [m]. */
static double tolerance(const sim_piece *piece, double step)
{
    const sim_body *body = piece->body;
    double least = sim_fragment_is_stiff(piece, step)
                       ? HUGE_VAL
                       : VISIBLE * piece->body->model->gyration_radius;
    for (size_t c = 0; c < body->asset->cracks.crack_count; c++)
        if (body->asset->cracks.triggers[c] == FEM_TRIGGER_THRESHOLD)
            least = fem_min(least, CAUTION * body->asset->cracks.trigger_values[c]);
    for (size_t m = 0; m < body->asset->materials.count; m++) {
        const fem_material *material = &body->asset->materials.table[m];
        if (material->yield > 0)
            least = fem_min(least,
                            CAUTION * piece->gyration_radius * material->yield / material->young);
    }
    return least;
}

/* Counts the free fragments that are awake and might turn. */
static census take_census(const sim_bodies *bodies, bool rigid_too, double step)
{
    census work = {0};
    for (size_t m = 0; m < bodies->count; m++) {
        const sim_body *body = bodies->items[m];
        for (size_t p = 0; p < body->pieces.count && sim_body_is_broken(body); p++) {
            sim_piece *piece = body->pieces.items[p];
            bool unwanted = body->fragments == SIM_FRAGMENTS_DEFORMABLE;
            bool may_turn = piece->flex
                                ? !unwanted
                                : rigid_too && (unwanted || isfinite(tolerance(piece, step)));
            if (!may_turn || piece->state.sleep_group || !is_free(piece))
                continue;
            *fem_map_at(&work.places, piece->id) = (uint32_t)work.fragments.count;
            FEM_PUSH(work.fragments, (fragment){.piece = piece});
        }
    }
    for (size_t m = 0; m < bodies->count && work.fragments.count > 0; m++)
        for (size_t p = 0; p < bodies->items[m]->pieces.count; p++)
            add_burdens(&work, bodies->items[m]->pieces.items[p]);
    return work;
}

/* Freezes or thaws those that are to turn, and frees the census. Returns how many they were. */
static size_t turn(census *work)
{
    const sim_body *sorted = NULL;
    sim_partition partition = {0};
    size_t count = 0;
    for (size_t f = 0; f < work->fragments.count; f++) {
        sim_piece *piece = work->fragments.items[f].piece;
        if (!work->fragments.items[f].turns)
            continue;
        if (piece->body != sorted) {
            sim_partition_free(&partition);
            sorted = piece->body;
            partition = sim_partition_new(sorted->model, &sorted->topology);
        }
        (piece->flex ? sim_piece_freeze : sim_piece_thaw)(piece, &partition);
        count++;
    }
    sim_partition_free(&partition);
    fem_map_free(&work->places);
    fem_free(work->fragments.items);
    return count;
}

/* How far a change of force bends a piece, as a mass on a spring [m]. */
static double deflection(const sim_piece *piece, double force)
{
    return force / (piece->mass * piece->frequency * piece->frequency);
}

static double change_of_load(const fragment *own)
{
    const sim_contact_load *calm = &own->piece->state.calm_load;
    return fem_max(fem_distance(own->burden.net, calm->net), fabs(own->burden.sum - calm->sum));
}

static bool is_hit_hard(const fragment *own, double step)
{
    const sim_piece *piece = own->piece;
    const sim_fracture_graph *graph = piece->body->model->graph;
    return sqrt(2 * own->blow / piece->mass) / piece->frequency > tolerance(piece, step) ||
           (piece->frozen_flex && own->blow > sim_denting_energy(piece)) ||
           (graph && own->blow > graph->least_energy && !sim_impact_is_hidden(piece, step));
}

/* A small piece only springs back, from a load that it was frozen under. */
static bool must_thaw(const fragment *own, double step)
{
    const sim_piece *piece = own->piece;
    if (piece->body->fragments == SIM_FRAGMENTS_DEFORMABLE)
        return true;
    double most = tolerance(piece, step);
    if (piece->mass < SMALL * piece->body->model->mass)
        return deflection(piece, piece->state.calm_load.sum - own->burden.sum) > most;
    return own->forced || is_hit_hard(own, step) || deflection(piece, change_of_load(own)) > most;
}

static bool is_unstoppable(const sim_piece *piece)
{
    return piece && (piece->gripped ||
                     (piece->motion_type == SIM_KINEMATIC && sim_piece_top_speed(piece) > 0));
}

static void meet(const census *work, const sim_contact *contact, double step)
{
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        fragment *own = piece ? fragment_of(work, piece->id) : NULL;
        if (!own)
            continue;
        own->forced |= contact->max_force > 0 || is_unstoppable(contact->sides[1 - s].piece);
        if (!piece->flex)
            own->blow = fem_max(own->blow, sim_impact_of(contact, step).energy);
    }
}

size_t sim_fragments_thaw(const sim_bodies *bodies, const sim_contacts *contacts, double step)
{
    census work = take_census(bodies, true, step);
    for (size_t c = 0; c < contacts->count && work.fragments.count > 0; c++)
        meet(&work, &contacts->items[c], step);
    for (size_t f = 0; f < work.fragments.count; f++) {
        fragment *own = &work.fragments.items[f];
        own->turns = !own->piece->flex && must_thaw(own, step);
        if (own->turns || own->forced)
            own->piece->state.calm_time = 0;
    }
    return turn(&work);
}

/* Its nodes swing, or move in a step, by less than half of what can be seen; its load is steady. */
static bool is_calm(const fragment *own, double step)
{
    const sim_piece *piece = own->piece;
    double visible = VISIBLE * piece->body->model->gyration_radius;
    return sim_piece_nodal_speed(piece) < visible * fem_min(piece->frequency, 1 / step) / 2 &&
           deflection(piece, change_of_load(own)) < tolerance(piece, step) / 2;
}

size_t sim_fragments_freeze(const sim_bodies *bodies, double step)
{
    census work = take_census(bodies, false, step);
    for (size_t f = 0; f < work.fragments.count; f++) {
        fragment *own = &work.fragments.items[f];
        sim_piece_state *state = &own->piece->state;
        state->calm_time = is_calm(own, step) ? state->calm_time + step : 0;
        if (state->calm_time == 0)
            state->calm_load = own->burden;
        double due = fem_max(fem_max(FEM_PI / own->piece->frequency, CALM_TIME), CALM_STEPS * step);
        own->turns = state->calm_time > due || isinf(tolerance(own->piece, step));
    }
    return turn(&work);
}
