#include "world/energy.h"

#include "model/animation.h"
#include "model/nodal.h"

/* A stable run stays below its budget; one that has blown up passes any multiple within a few
 * steps. */
static const double BLOW_UP_FACTOR = 100;
/* Every body is allowed this speed: contacts push out an overlap at up to half of it [m/s]. */
static const double FREE_SPEED = 1;

/* The solver's estimate of elastic energy comes from the stresses, damping included, so the truth
 * lies between these multiples of it. */
static const double MIN_OVER_ESTIMATE = 0.01, MAX_OVER_ESTIMATE = 2;

/* A piece is worth a pass of its own to find the truth if it has this strain or, among contacts,
 * this share of the island's energy. */
static const double EXACT_STRAIN = 0.1, EXACT_SHARE = 0.05;

static double kinetic_energy(const sim_piece *piece)
{
    return sim_piece_rigid_measure(piece) / 2 +
           (piece->flex ? sim_flex_kinetic_energy(piece->flex) : 0);
}

/* At a strain of 1 in its stiffest material [J]. */
static double max_elastic_energy(const sim_piece *piece)
{
    const fem_materials *materials = &piece->body->asset->materials;
    double maximum = 0;
    for (size_t i = 0; i < materials->count; i++)
        maximum = fem_max(maximum, materials->table[i].young / materials->table[i].density);
    return piece->mass * maximum / 2;
}

/* Of its fastest grip, roughly [m/s]. */
static double grip_speed(const sim_piece *piece)
{
    const fem_placement *place = &piece->body->placement;
    double speed = 0;
    for (const fem_prescribed_motion *move = place->moves; move < place->moves + place->move_count;
         move++)
        speed += (fem_length(move->translation) +
                  2 * piece->bounding_radius * fem_length(move->rotation)) /
                 (move->end - move->start);
    for (size_t m = 0; place->move_keys && m < place->move_count; m++)
        speed += fem_path_speed(place->keys + place->move_keys[m][0], place->move_keys[m][1],
                                2 * piece->bounding_radius);
    return speed + (piece->body->animation ? piece->body->animation->speed : 0);
}

void sim_energy_supply(sim_energy_budget *budget, const sim_pieces *pieces, fem_vec3 gravity,
                       double target_speed, double step)
{
    double mass = 0, capacity = 0, prescribed = target_speed;
    bool strained = false;
    for (size_t p = 0; p < pieces->count; p++) {
        const sim_piece *piece = pieces->items[p];
        const fem_placement *place = &piece->body->placement;
        prescribed = fem_max(prescribed, grip_speed(piece));
        if (piece->motion_type == SIM_KINEMATIC) {
            prescribed = fem_max(prescribed, sim_piece_top_speed(piece));
            continue;
        }
        strained |= place->offsets || place->pressures || place->pressed_count > 0;
        mass += piece->mass;
        capacity += max_elastic_energy(piece);
        double load = sim_piece_total_load(piece, gravity), energy = kinetic_energy(piece);
        double speed = sqrt(2 * energy / piece->mass) + load * step / piece->mass;
        budget->supplied += load * speed * step + (piece->body->state.has_stepped ? 0 : energy);
    }
    /* Prescribed motion has no limit to its force, but a material has one to its strain. */
    double speed = prescribed + FREE_SPEED;
    budget->supplied = fem_max(budget->supplied, mass * speed * speed / 2 +
                                                     (strained || prescribed > 0 ? capacity : 0));
}

const sim_piece *sim_energy_check(sim_energy_budget *budget, const sim_pieces *pieces,
                                  bool converged, bool resumed)
{
    const sim_piece *worst = NULL;
    double kinetic = 0, elastic = 0, maximum = 0;
    for (size_t p = 0; p < pieces->count; p++) {
        const sim_piece *piece = pieces->items[p];
        if (piece->motion_type == SIM_KINEMATIC)
            continue;
        double own = kinetic_energy(piece);
        double stored = piece->flex ? sim_flex_strain(piece->flex) / 2 : 0;
        kinetic += own;
        elastic += stored;
        if (!(own + stored <= maximum)) {
            maximum = own + stored;
            worst = piece;
        }
    }
    if (resumed && !budget->known)
        budget->supplied += kinetic + elastic;
    budget->known = true;
    return kinetic + (converged ? 0 : elastic) <= BLOW_UP_FACTOR * budget->supplied ? NULL : worst;
}

/* Of the dynamic pieces, whose frames are at their centres of mass. */
static double potential_energy(sim_piece *const *pieces, size_t count, fem_vec3 gravity)
{
    double sum = 0;
    for (size_t p = 0; p < count; p++)
        if (pieces[p]->motion_type == SIM_DYNAMIC)
            sum -= pieces[p]->mass * fem_dot(gravity, pieces[p]->state.centre);
    return sum;
}

sim_energy_bound sim_energy_before(sim_piece *const *pieces, size_t count,
                                   const sim_settings *settings, double step)
{
    sim_energy_bound bound = {.gravity = settings->gravity,
                              .potential = potential_energy(pieces, count, settings->gravity)};
    if (settings->is_static || settings->penalty.on || settings->wind.on ||
        settings->iterations > 0)
        bound.stored = HUGE_VAL;
    for (size_t p = 0; p < count; p++) {
        const sim_piece *piece = pieces[p];
        sim_piece_state *state = &pieces[p]->state;
        const sim_flex *flex = piece->flex;
        if (flex && state->strain_energy == 0 && state->recovery_time == 0 &&
            !settings->is_static && flex->model->prony_count == 0) /* it is new */
            state->strain_energy = state->exact_energy = sim_nodal_energy(flex, NULL);
        bool unknown =
            piece->body->placement.pressures ||
            (flex && (flex->pressure || state->strain_energy == 0 || state->recovery_time > 0));
        double elastic = state->exact_energy > 0 ? state->exact_energy
                                                 : MAX_OVER_ESTIMATE * state->strain_energy;
        bound.stored += unknown ? HUGE_VAL
                                : kinetic_energy(piece) + elastic +
                                      piece->mass * SIM_IMPACT_SPEED * SIM_IMPACT_SPEED / 200;
        double root = piece->motion_type == SIM_DYNAMIC
                          ? 0
                          : fem_length(settings->gravity) * sqrt(piece->mass),
               square = 0;
        for (const sim_load *load = piece->loads.items;
             load < piece->loads.items + piece->loads.count; load++)
            if (flex)
                square += fem_dot(load->force, load->force) / flex->model->masses[load->node];
            else
                root +=
                    4 * fem_length(load->torque) / (piece->gyration_radius * sqrt(piece->mass)) +
                    fem_length(load->force) / sqrt(piece->mass) *
                        (1 + 4 * fem_length(load->arm) / piece->gyration_radius);
        bound.pushed += pow((root + 2 * sqrt(square)) * step, 2) / 2;
    }
    return bound;
}

void sim_energy_measure(const sim_island *island)
{
    for (size_t p = 0; p < island->piece_count; p++) {
        sim_piece *piece = island->pieces[p];
        if (piece->flex && piece->state.exact_energy == 0 && piece->flex->model->prony_count == 0)
            piece->state.exact_energy = sim_nodal_energy(piece->flex, NULL);
    }
}

/* A lower bound on the elastic energy of a piece with a flex. Above `much` it is measured [J]. */
static double measure_elastic(sim_piece *piece, double much, const fem_threads *threads)
{
    sim_piece_state *state = &piece->state;
    bool exact = piece->flex->model->prony_count == 0 &&
                 state->strain_energy >
                     fem_min(much, EXACT_STRAIN * EXACT_STRAIN * max_elastic_energy(piece));
    /* If it began by the estimate, that must be met by a step that changes nothing. */
    double most = state->exact_energy > 0 ? HUGE_VAL : state->strain_energy;
    state->exact_energy = exact ? sim_nodal_energy(piece->flex, threads) : 0;
    if (exact)
        state->strain_energy = fem_min(state->strain_energy, state->exact_energy);
    return exact ? fem_min(state->exact_energy, most) : MIN_OVER_ESTIMATE * state->strain_energy;
}

bool sim_energy_exceeds(sim_energy_bound bound, const sim_island *island, double work,
                        const fem_threads *threads)
{
    double risen =
        potential_energy(island->pieces, island->piece_count, bound.gravity) - bound.potential;
    double energy = fem_max(risen, 0),
           much = island->contact_count > 0 ? EXACT_SHARE * bound.stored : HUGE_VAL;
    work += fem_max(-risen, 0);
    for (size_t p = 0; p < island->piece_count; p++) {
        sim_piece *piece = island->pieces[p];
        energy += kinetic_energy(piece) + (piece->flex ? measure_elastic(piece, much, threads) : 0);
    }
    return !(sqrt(energy) <=
             (1 + SIM_ENERGY_ERROR) * (sqrt(bound.stored + work) + sqrt(bound.pushed)));
}
