#include "world/sleep.h"

/* An island whose every point has been slower than this [m/s] for this long [s], while something
 * holds it up, falls asleep. A piece under 10 cm must be slower in proportion. */
static const double SLEEP_SPEED = 5e-4, SLEEP_TIME = 0.5, FULL_SIZE = 0.1;
/* Fabric may be this many times faster: in a heap, some one of its nodes is always creeping. */
static const double FABRIC_FACTOR = 4;
/* A solve's error persists in a loaded solid as jitter of the nodes about the frame, so their speed
 * counts only by this share. */
static const double JITTER_SHARE = 0.25;

static bool is_active(const sim_piece *piece)
{
    if (piece->motion_type == SIM_KINEMATIC)
        return sim_piece_top_speed(piece) > 0;
    return !piece->state.sleep_group;
}

bool sim_wake_touched(sim_bodies *bodies, sim_contacts *contacts)
{
    bool woke = false;
    for (size_t c = 0; c < contacts->count; c++)
        for (int s = 0; s < 2; s++) {
            sim_piece *piece = contacts->items[c].sides[s].piece;
            const sim_piece *other = contacts->items[c].sides[1 - s].piece;
            if (piece && piece->state.sleep_group && piece->state.sleep_group != SIM_FROZEN &&
                other && is_active(other)) {
                sim_bodies_wake(bodies, piece);
                woke = true;
            }
        }
    return woke;
}

static void put_to_sleep(sim_piece *piece, uint64_t group)
{
    sim_piece_state *state = &piece->state;
    state->sleep_group = group;
    state->velocity = state->spin = state->angular_momentum = fem_vec(0, 0, 0);
    for (size_t n = 0; piece->flex && n < piece->flex->model->row_count; n++)
        piece->flex->state.d[n] = piece->flex->state.trend[n] = fem_float4_all(0);
}

static bool is_slow(const sim_piece *piece)
{
    double speed = sim_piece_top_speed(piece);
    if (sim_body_is_fabric(piece->body))
        speed /= FABRIC_FACTOR;
    else if (piece->flex && !sim_body_is_shell(piece->body) && piece->motion_type == SIM_DYNAMIC)
        speed -= (1 - JITTER_SHARE) * sim_piece_nodal_speed(piece);
    return speed < SLEEP_SPEED * fem_min(piece->bounding_radius / FULL_SIZE, 1);
}

void sim_sleep_update(sim_island *island, double time, double step, bool may_sleep)
{
    bool still = false;
    for (size_t p = 0; p < island->piece_count; p++)
        still |= island->pieces[p]->contact_cache.count > 0;
    for (size_t c = 0; c < island->contact_count && still; c++)
        still = fem_length(island->contacts[c].kinematic_velocity) == 0;
    for (size_t p = 0; p < island->piece_count; p++) {
        sim_piece *piece = island->pieces[p];

        still = still && !(piece->flex && piece->flex->model->creeps) &&
                !sim_boundary_pending(piece, time) && is_slow(piece);
    }
    for (size_t p = 0; p < island->piece_count; p++) {
        double *timer = &island->pieces[p]->state.still_time;
        *timer = still ? *timer + step : 0;
        may_sleep &= *timer >= SLEEP_TIME;
    }
    for (size_t p = 0; p < island->piece_count && may_sleep; p++)
        put_to_sleep(island->pieces[p], island->pieces[0]->id);
}
