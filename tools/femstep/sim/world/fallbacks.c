#include "world/fallbacks.h"

#include "fracture/rigidify.h"

/* This much of the depth is left to its contacts [m]. */
static const double SLOP = 5e-4;

/* A box starts deep in the floor, and is eased out. */
static bool may_be_lifted(const sim_piece *piece)
{
    return !piece->flex && piece->collider && sim_body_is_broken(piece->body) &&
           piece->body->fragments != SIM_FRAGMENTS_BOX;
}

size_t sim_fragments_lift(sim_pieces *pieces, const sim_settings *settings)
{
    size_t count = 0;
    for (size_t p = 0; p < pieces->count && settings->has_floor && !settings->penalty.on; p++) {
        sim_piece *piece = pieces->items[p];
        sim_piece_state *state = &piece->state;
        if (!may_be_lifted(piece) || state->centre.y - piece->bounding_radius > settings->floor)
            continue;
        double lowest = sim_collider_lowest(piece->collider, state->rotation.row[1]);
        if (state->centre.y + lowest < settings->floor - SLOP) {
            state->centre.y = settings->floor - SLOP - lowest;
            count++;
        }
    }
    return count;
}

/* An impact gives at most this many times the striker's speed. */
static const double REBOUND = 2;

/* About the speed of a chip from stone that is crushed: its strength over its impedance [m/s]. */
static const double CHIP_SPEED = 3;

static bool is_rigid_fragment(const sim_piece *piece)
{
    return !piece->flex && sim_body_is_broken(piece->body);
}

/* The speed of a rigid motion with the same energy, roughly [m/s]. */
static double speed_of(const sim_piece *piece, const sim_piece_state *state)
{
    return hypot(fem_length(state->velocity), piece->gyration_radius * fem_length(state->spin));
}

/* The top speed of all but rigid fragments; 0 unless a kinematic body pushes the island. */
static double striking_speed(const sim_island *island)
{
    double fastest = 0;
    for (size_t c = 0; c < island->contact_count; c++)
        fastest = fem_max(fastest, fem_length(island->contacts[c].kinematic_velocity));
    for (size_t p = 0; p < island->piece_count && fastest > 0; p++) {
        const sim_piece *piece = island->pieces[p];
        if (is_rigid_fragment(piece))
            continue;
        sim_piece_state before = piece->snapshots[SIM_BEFORE_SOLVE].state;
        fastest = fem_max(fastest, fem_max(speed_of(piece, &before), sim_piece_top_speed(piece)));
    }
    return fastest;
}

/* Keeps that share of the step's travel, and of the velocity. */
static void slow_down(sim_piece *piece, const sim_piece_state *before, double share, double step)
{
    sim_piece_state *state = &piece->state;
    state->velocity = fem_scale(state->velocity, share);
    state->spin = fem_scale(state->spin, share);
    state->centre = fem_add_scaled(before->centre, share, fem_sub(state->centre, before->centre));
    state->rotation = sim_rotate_for(before->rotation, state->spin, step);
    sim_piece_reframe(piece);
}

size_t sim_fragments_restrain(sim_island *island, const sim_settings *settings, double step)
{
    size_t count = 0;
    double striking = striking_speed(island);
    for (size_t p = 0; p < island->piece_count && striking > 0; p++) {
        sim_piece *piece = island->pieces[p];
        if (!is_rigid_fragment(piece))
            continue;
        sim_piece_state before = piece->snapshots[SIM_BEFORE_SOLVE].state;
        double falling = speed_of(piece, &before) + fem_length(settings->gravity) * step;
        double maximum = fem_max(falling, CHIP_SPEED + REBOUND * striking);
        double speed = fem_max(speed_of(piece, &piece->state),
                               fem_distance(piece->state.centre, before.centre) / step);
        count += speed > maximum;
        if (speed > maximum)
            slow_down(piece, &before, maximum / speed, step);
    }
    return count;
}

/* No point may stray further than this [m], or this share of its bounding radius, in this
 * time [s]. */
static const double RATTLE = 2e-3, RATTLE_SHARE = 0.04, LINGER_TIME = 0.5;

bool sim_fragment_lingers(sim_piece *piece, double step)
{
    sim_piece_state *state = &piece->state;
    sim_sleep_anchor *anchor = &state->sleep_anchor;
    if (piece->flex || !sim_body_is_broken(piece->body)) {
        *anchor = (sim_sleep_anchor){0};
        return false;
    }
    fem_mat3 turn = fem_mat_add_scaled(state->rotation, -1, anchor->rotation);
    double strayed = fem_distance(state->centre, anchor->centre) +
                     piece->bounding_radius * sqrt(fem_mat_dot(turn, turn) / 2);
    if (strayed < fem_min(RATTLE, RATTLE_SHARE * piece->bounding_radius))
        anchor->time += step;
    else
        *anchor = (sim_sleep_anchor){state->rotation, state->centre, 0};
    return anchor->time >= LINGER_TIME;
}

/* A flex may be made rigid if frequency * step exceeds this [rad]. */
static const double RIGID_PHASE = 6;

static bool may_stiffen(const sim_piece *piece, double step)
{
    bool unloaded = piece->motion_type == SIM_DYNAMIC && piece->loads.count == 0;
    return (unloaded || piece->motion_type == SIM_FIXED_FRAME) &&
           piece->frequency * step > RIGID_PHASE;
}

static void make_rigid(sim_contact *contact)
{
    sim_side *sides = contact->sides;
    sides[0].node_count = sides[1].node_count = 0;
    if (sides[0].piece && sides[1].piece && sides[0].piece->body == sides[1].piece->body)
        contact->friction = 0;
}

bool sim_island_may_stiffen(const sim_island *island, double step, bool last_resort)
{
    bool broken = false, flex = false;
    for (size_t p = 0; p < island->piece_count; p++) {
        const sim_piece *piece = island->pieces[p];
        if (piece->flex && !may_stiffen(piece, last_resort ? HUGE_VAL : step))
            return false;
        broken |= sim_body_is_broken(piece->body);
        flex |= piece->flex != NULL;
    }
    return flex && (last_resort ? island->contact_count > 0 : broken && island->piece_count > 1);
}

sim_pieces sim_island_stiffen(sim_island *island)
{
    sim_pieces stiffened = {0};
    for (size_t p = 0; p < island->piece_count; p++)
        if (island->pieces[p]->flex) {
            sim_piece_freeze_flex(island->pieces[p]);
            FEM_PUSH(stiffened, island->pieces[p]);
        }
    size_t kept = 0; /* a rigid piece cannot touch itself */
    for (size_t c = 0; c < island->contact_count; c++)
        if (island->contacts[c].sides[0].piece != island->contacts[c].sides[1].piece) {
            island->contacts[kept] = island->contacts[c];
            make_rigid(&island->contacts[kept++]);
        }
    island->contact_count = kept;
    return stiffened;
}

void sim_island_unstiffen(sim_pieces *stiffened)
{
    for (size_t p = 0; p < stiffened->count; p++) {
        stiffened->items[p]->flex = stiffened->items[p]->frozen_flex;
        stiffened->items[p]->frozen_flex = NULL;
    }
    fem_free(stiffened->items);
}
