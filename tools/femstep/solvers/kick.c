#include "solvers/kick.h"

#include "base/rotation.h"
#include "contact/coupling.h"
#include "solvers/flow.h"
#include "solvers/nodal.h"

#include <string.h>

enum { MOST_ROUNDS = 24, MOST_ANCHORINGS = 3 };

/* Nodes and contacts agree when they differ by this share of the nodes' speed, in the mean. */
static const double AGREEMENT = 1e-3, LEAST_SPEED = 1e-5; /* [m/s] */

/* A contact is a few times as stiff as the mass under it, so a full first move would overshoot. */
static const double FIRST_SHARE = 0.25;

/* z is where the pins want their nodes. That waits in `origin`, while z says where forces act. */
static void find_forces(fem_island *island, const fem_mover *mover)
{
    const fem_solid *solid = mover->piece->solid;
    for (size_t p = 0; p < solid->pin_count + solid->clamp_count; p++) {
        size_t n = solid->pins[p].node;
        solid->origin[n] = solid->z[n] - solid->u[n];
    }
    double lag = island->settings->integrator->marching->lag * island->step;
    float ahead = (float)(mover->damping - lag);
    for (size_t n = 0; n < solid->row_count; n++)
        solid->z[n] = solid->u[n] + fem_float4_add_scaled(solid->base[n], ahead, solid->d[n]);
    fem_nodal_evaluate(solid, solid->z, island->team, island->costs);
}

static void meet_pins(const fem_solid *solid, fem_float4 *z)
{
    for (size_t p = 0; p < solid->pin_count + solid->clamp_count; p++) {
        size_t n = solid->pins[p].node;
        z[n] = solid->origin[n] + fem_float4_apply(&solid->pins[p].free, z[n] - solid->origin[n]);
    }
}

/* The stage has turned the velocity by a whole step of the Coriolis force. Half of that belongs
 * after the change of velocity: otherwise the vibrations of a spinning solid grow. */
static void turn_change(const fem_island *island, const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    fem_vec3 spin = fem_mat_apply_transposed(piece->motion.rotation, piece->motion.spin);
    fem_float4_mat3 turn =
        fem_float4_mat_from(fem_rotation_from_vector(fem_scale(spin, -island->step)));
    float coast = (float)(1 / solid->rate);
    fem_nodal_confine(piece, solid->target);
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_float4 coasted = coast * solid->d[n];
        solid->target[n] = coasted + fem_float4_apply(&turn, solid->target[n] - coasted);
    }
    fem_nodal_confine(piece, solid->target);
}

static void accelerate(const fem_island *island, const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    float yield = (float)(1 / solid->inertia), coast = (float)(1 / solid->rate);
    fem_nodal_gather(solid, solid->gradient);
    for (size_t n = 0; n < solid->row_count; n++)
        solid->target[n] -= yield / solid->masses[n] * solid->gradient[n];
    if (piece->freedom == FEM_FLOATING)
        turn_change(island, piece);
    meet_pins(solid, solid->target);
    if (!island->coupling) {
        memcpy(solid->z, solid->target, solid->row_count * sizeof *solid->z);
        return;
    }
    /* Under lasting contact the velocity hardly changes, so that is the contacts' first guess. */
    for (size_t n = 0; n < solid->row_count; n++)
        solid->z[n] = fem_float4_add_scaled(solid->base[n], coast, solid->d[n]);
    if (piece->freedom == FEM_FLOATING)
        fem_nodal_confine(piece, solid->z);
    meet_pins(solid, solid->z);
}

void fem_kick_begin(fem_island *island)
{
    for (size_t s = 0; s < island->solids.count; s++)
        find_forces(island, &island->movers[island->solids.items[s]]);
    island->costs->evaluations += island->solids.count > 0;
    fem_flow_end(island); /* now, while z is a displacement */
    for (size_t s = 0; s < island->solids.count; s++)
        accelerate(island, island->movers[island->solids.items[s]].piece);
    fem_island_charge(island, FEM_TIME_FORCES);
}

/* Sums of mass times products of velocities. */
typedef struct {
    double miss, along; /* of the miss with itself, and with the one before */
    double motion;
} agreement;

/* Sets `gradient` to how far z is from where the present pushes would take it. */
static void find_miss(const fem_piece *piece, agreement *sums)
{
    fem_solid *solid = piece->solid;
    fem_float4 *miss = solid->origin, *before = solid->gradient;
    float yield = (float)(1 / solid->inertia);
    for (size_t n = 0; n < solid->row_count; n++)
        miss[n] = solid->target[n] - solid->z[n] + yield / solid->masses[n] * solid->pushes[n];
    fem_nodal_confine(piece, miss);
    fem_float4 square = {0}, along = {0}, motion = {0};
    float rate = (float)solid->rate;
    for (size_t n = 0; n < solid->row_count; n++) {
        fem_float4 velocity = rate * (solid->z[n] - solid->base[n]), off = rate * miss[n];
        square += solid->masses[n] * off * off;
        along += solid->masses[n] * off * (rate * before[n]);
        motion += solid->masses[n] * velocity * velocity;
        before[n] = miss[n];
    }
    sums->miss += fem_float4_sum(square);
    sums->along += fem_float4_sum(along);
    sums->motion += fem_float4_sum(motion) + piece->mass * pow(LEAST_SPEED / AGREEMENT, 2);
}

static void relax(fem_island *island, double share)
{
    for (size_t s = 0; s < island->solids.count; s++) {
        const fem_solid *solid = fem_island_solid(island, s);
        for (size_t n = 0; n < solid->row_count; n++)
            solid->z[n] = fem_float4_add_scaled(solid->z[n], (float)share, solid->gradient[n]);
    }
    fem_coupling_respond(island);
}

/* The first round takes the nodes where the guessed pushes would. The later ones relax, each by a
 * share that the last two misses suggest (Aitken). */
static void agree(fem_island *island)
{
    double share = 1, last = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        agreement sums = {0};
        for (size_t s = 0; s < island->solids.count; s++)
            find_miss(island->movers[island->solids.items[s]].piece, &sums);
        if (round > 0 && !(sums.miss > AGREEMENT * AGREEMENT * sums.motion))
            break;
        double change = last - 2 * sums.along + sums.miss;
        if (round == 1)
            share = FIRST_SHARE;
        else if (round > 1 && change > 0)
            share = fem_clamp(share * (last - sums.along) / change, 0.01, 1);
        last = sums.miss;
        relax(island, share);
    }
}

fem_outcome fem_solve_kick(fem_island *island)
{
    for (int anchorings = 0; island->coupling; anchorings++) {
        agree(island);
        if (anchorings == MOST_ANCHORINGS || !fem_coupling_tighten(island))
            break;
    }
    fem_island_charge(island, FEM_TIME_CONTACT);
    return (fem_outcome){.converged = true, .iterations = 1};
}
