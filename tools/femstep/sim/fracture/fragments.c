#include "fracture/fragments.h"

#include "base/map.h"
#include "fracture/impact.h"
#include "fracture/rigidify.h"
#include "model/boundary.h"

/* A piece is stiff if frequency * step exceeds this [rad]. At 60 steps a second, its own weight
 * then bends it by under a micrometre. */
static const double STIFF = 60;

/* A hard material, known by its wave speed [m/s], breaks before a blow bends it visibly. So it
 * needs only this phase, by the frequency of a free beam: FREE_BEAM speed thickness / length^2. */
static const double HARD_WAVE_SPEED = 1000, HARD_STIFF = 6, FREE_BEAM = 6.46;

/* A pinned one needs this phase as a cantilever, whose factor is 1: no step could follow that. */
static const double PINNED_STIFF = 1;

/* A deflection of this fraction of the unbroken body's radius of gyration can be seen. */
static const double VISIBLE = 0.01;

/* A piece with less than this fraction of its body's mass stays rigid when it is hit. */
static const double SMALL = 0.01;

/* A piece needs its flex from this fraction of the deflection at which it would yield or crack. */
static const double SAFETY_FACTOR = 0.25;

/* A piece freezes when it has been calm for half its lowest period, and at least this long [s] and
 * this many steps. */
static const double CALM_TIME = 0.1, CALM_STEPS = 2.5;

typedef struct {
    sim_piece *piece;
    sim_contact_load load; /* in the last step */
    double impact;         /* the energy of the hardest in the coming step [J] */
    bool forced;           /* by a joint, or by a prescribed motion */
    bool switches;
} fragment;

typedef struct {
    FEM_LIST(fragment) fragments; /* in the world's order */
    fem_map indices;              /* by id */
} fragment_set;

bool sim_fragment_is_stiff(const sim_piece *piece, double step)
{
    double speed = sim_piece_wave_speed(piece);
    if (piece->frequency * step > STIFF || speed < HARD_WAVE_SPEED)
        return piece->frequency * step > STIFF;
    fem_vec3 box = sim_piece_section(piece);
    return FREE_BEAM * speed * box.z / (box.x * box.x) * step > HARD_STIFF;
}

/* From the pins to the farthest of some nodes [m]. */
static double overhang(const sim_flex *flex)
{
    const size_t samples = 64;
    float farthest = 0;
    for (size_t n = 0; n < flex->model->node_count; n += 1 + flex->model->node_count / samples) {
        float nearest = HUGE_VALF;
        for (size_t p = 0; p < sim_hold_count(flex); p++) {
            fem_float4 arm = flex->model->rest[n] - sim_hold_value(flex, p, flex->model->rest);
            nearest = FEM_MIN(nearest, fem_float4_sum(arm * arm));
        }
        farthest = FEM_MAX(farthest, nearest);
    }
    return sqrtf(farthest);
}

static double cracking_deflection(const sim_body *body)
{
    double min = HUGE_VAL;
    for (size_t c = 0; c < body->asset->cracks.crack_count; c++)
        if (body->asset->cracks.triggers[c] == FEM_TRIGGER_THRESHOLD)
            min = fem_min(min, body->asset->cracks.trigger_values[c]);
    return min;
}

bool sim_fragment_stays_put(const sim_piece *piece, double step)
{
    const sim_body *body = piece->body;
    const fem_placement *place = &body->placement;
    double speed = sim_piece_wave_speed(piece);
    if (!sim_body_is_broken(body) || body->fragments == SIM_FRAGMENTS_DEFORMABLE ||
        speed < HARD_WAVE_SPEED || piece->flex->model->plastic || sim_body_is_fabric(body) ||
        place->move_count + place->force_count + place->load_count + place->follow_count > 0 ||
        place->pressure_load_count > 0 || place->pressures || place->offsets ||
        isfinite(cracking_deflection(body)))
        return false;
    return speed * sim_piece_section(piece).z * step > PINNED_STIFF * pow(overhang(piece->flex), 2);
}

static bool is_free(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    return piece->motion_type == SIM_DYNAMIC && piece->state.recovery_time == 0 &&
           !(flex && (piece->loads.count > 0 || flex->model->creeps));
}

/* NULL for the floor, and for any other piece that is not counted. */
static fragment *fragment_of(fragment_set *work, uint64_t id)
{
    uint32_t index = fem_map_get(&work->indices, id);
    return index == FEM_NONE ? NULL : &work->fragments.items[index];
}

static void add_loads(fragment_set *work, const sim_piece *owner)
{
    fragment *own = fragment_of(work, owner->id);
    for (size_t i = 0; i < 2 * owner->contact_cache.count; i++) {
        const sim_cached_contact *cached = &owner->contact_cache.items[i / 2];
        fragment *side = i % 2 ? fragment_of(work, cached->other) : own;
        if (!side)
            continue;
        fem_vec3 force = fem_mat_apply_transposed(side->piece->state.rotation, cached->force);
        side->load.net = fem_add_scaled(side->load.net, i % 2 ? -1 : 1, force);
        side->load.sum += fem_length(force);
    }
}

/* The smallest deflection for which a piece needs its flex, or infinity [m]. */
static double tolerance(const sim_piece *piece, double step)
{
    const sim_body *body = piece->body;
    double min =
        sim_fragment_is_stiff(piece, step) ? HUGE_VAL : VISIBLE * body->model->gyration_radius;
    min = fem_min(min, SAFETY_FACTOR * cracking_deflection(body));
    for (size_t m = 0; m < body->asset->materials.count; m++) {
        const fem_material *material = &body->asset->materials.table[m];
        if (material->yield > 0)
            min = fem_min(min, SAFETY_FACTOR * piece->gyration_radius * material->yield /
                                   material->young);
    }
    return min;
}

/* Lists the free fragments that are awake and might freeze or thaw. */
static fragment_set gather_fragments(sim_bodies *bodies, bool rigid_too, double step)
{
    fragment_set work = {0};
    for (size_t m = 0; m < bodies->count; m++) {
        const sim_body *body = bodies->items[m];
        for (size_t p = 0; p < body->pieces.count && sim_body_is_broken(body); p++) {
            sim_piece *piece = body->pieces.items[p];
            bool unwanted = body->fragments == SIM_FRAGMENTS_DEFORMABLE;
            bool may_thaw =
                !piece->flex && rigid_too && (unwanted || isfinite(tolerance(piece, step)));
            if (!(piece->flex ? !unwanted : may_thaw) || piece->state.sleep_group ||
                !is_free(piece))
                continue;
            *fem_map_at(&work.indices, piece->id) = (uint32_t)work.fragments.count;
            FEM_PUSH(work.fragments, (fragment){.piece = piece});
        }
    }
    for (size_t m = 0; m < bodies->count && work.fragments.count > 0; m++)
        for (size_t p = 0; p < bodies->items[m]->pieces.count; p++)
            add_loads(&work, bodies->items[m]->pieces.items[p]);
    return work;
}

/* Freezes or thaws those that switch, and frees the set. Returns how many they were. */
static size_t switch_fragments(fragment_set *work)
{
    const sim_body *sorted = NULL;
    sim_partition partition = {0};
    size_t count = 0;
    for (size_t f = 0; f < work->fragments.count; f++) {
        sim_piece *piece = work->fragments.items[f].piece;
        if (!work->fragments.items[f].switches)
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
    fem_map_free(&work->indices);
    fem_free(work->fragments.items);
    return count;
}

/* The static deflection under a force: force / (mass frequency^2) [m]. */
static double deflection(const sim_piece *piece, double force)
{
    return force / (piece->mass * piece->frequency * piece->frequency);
}

static double change_of_load(const fragment *own)
{
    const sim_contact_load *calm = &own->piece->state.calm_load;
    return fem_max(fem_distance(own->load.net, calm->net), fabs(own->load.sum - calm->sum));
}

static bool is_hit_hard(const fragment *own, double step)
{
    const sim_piece *piece = own->piece;
    return sqrt(2 * own->impact / piece->mass) / piece->frequency > tolerance(piece, step) ||
           (piece->frozen_flex && own->impact > sim_denting_energy(piece));
}

/* A small piece thaws only when the load under which it froze is removed. */
static bool must_thaw(const fragment *own, double step)
{
    const sim_piece *piece = own->piece;
    if (piece->body->fragments == SIM_FRAGMENTS_DEFORMABLE)
        return true;
    double max = tolerance(piece, step);
    if (piece->mass < SMALL * piece->body->model->mass)
        return deflection(piece, piece->state.calm_load.sum - own->load.sum) > max;
    return own->forced || is_hit_hard(own, step) || deflection(piece, change_of_load(own)) > max;
}

static bool is_prescribed(const sim_piece *piece)
{
    return piece && (piece->gripped ||
                     (piece->motion_type == SIM_KINEMATIC && sim_piece_top_speed(piece) > 0));
}

static void add_contact(fragment_set *work, const sim_contact *contact, double step)
{
    for (int s = 0; s < 2; s++) {
        const sim_piece *piece = contact->sides[s].piece;
        fragment *own = piece ? fragment_of(work, piece->id) : NULL;
        if (!own)
            continue;
        own->forced |= sim_contact_is_joint(contact) || is_prescribed(contact->sides[1 - s].piece);
        if (!piece->flex)
            own->impact = fem_max(own->impact, sim_impact_of(contact, step).energy);
    }
}

size_t sim_fragments_thaw(sim_bodies *bodies, const sim_contacts *contacts, double step)
{
    fragment_set work = gather_fragments(bodies, true, step);
    for (size_t c = 0; c < contacts->count && work.fragments.count > 0; c++)
        add_contact(&work, &contacts->items[c], step);
    for (size_t f = 0; f < work.fragments.count; f++) {
        fragment *own = &work.fragments.items[f];
        own->switches = !own->piece->flex && must_thaw(own, step);
        if (own->switches || own->forced)
            own->piece->state.calm_time = 0;
    }
    return switch_fragments(&work);
}

/* Its load is steady, and its nodes vibrate or move in a step by under half of VISIBLE. */
static bool is_calm(const fragment *own, double step)
{
    const sim_piece *piece = own->piece;
    double visible = VISIBLE * piece->body->model->gyration_radius;
    return sim_piece_nodal_speed(piece) < visible * fem_min(piece->frequency, 1 / step) / 2 &&
           deflection(piece, change_of_load(own)) < tolerance(piece, step) / 2;
}

size_t sim_fragments_freeze(sim_bodies *bodies, double step)
{
    fragment_set work = gather_fragments(bodies, false, step);
    for (size_t f = 0; f < work.fragments.count; f++) {
        fragment *own = &work.fragments.items[f];
        sim_piece_state *state = &own->piece->state;
        state->calm_time = is_calm(own, step) ? state->calm_time + step : 0;
        if (state->calm_time == 0)
            state->calm_load = own->load;
        double due = fem_max(fem_max(FEM_PI / own->piece->frequency, CALM_TIME), CALM_STEPS * step);
        own->switches = state->calm_time > due || isinf(tolerance(own->piece, step));
    }
    return switch_fragments(&work);
}
