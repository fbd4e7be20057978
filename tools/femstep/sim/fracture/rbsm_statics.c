#include "fracture/rbsm_statics.h"

/* In each round, bonds break if they are within this share of the most overloaded. */
static const float ABREAST = 0.85F;

/* A solve ends when the unbalanced load is this share of the whole. */
static const double SETTLED = 1e-3;

/* Faint springs to the ground hold a free piece still. They would vibrate at this share of the
 * piece's own slowest frequency. */
static const double TETHER = 0.005;

enum { MOST_ROUNDS = 32, MOST_ITERATIONS = 3000 };

typedef struct {
    sim_rbsm *network;
    sim_spatial *moves, *residual, *direction, *response; /* for each particle */
} statics;

static fem_vec3 move_at(const sim_spatial *move, fem_float4 arm)
{
    return fem_add(move->linear, fem_cross(move->angular, fem_from_float4(arm)));
}

static void exert(sim_spatial *sum, double sign, fem_float4 arm, fem_vec3 force, fem_vec3 torque)
{
    sum->linear = fem_add_scaled(sum->linear, sign, force);
    sum->angular =
        fem_add_scaled(sum->angular, sign, fem_add(torque, fem_cross(fem_from_float4(arm), force)));
}

static sim_bond_strain strain_of(const sim_bond *bond, const sim_spatial *moves)
{
    const sim_spatial *a = &moves[bond->ends[0]], *b = &moves[bond->ends[1]];
    return sim_bond_strain_of(
        bond, fem_float4_from(fem_sub(move_at(b, bond->arms[1]), move_at(a, bond->arms[0]))),
        fem_float4_from(fem_sub(b->angular, a->angular)));
}

/* The loads that would hold the particles at `moves`. */
static void respond(const sim_rbsm *network, const sim_spatial *moves, sim_spatial *loads)
{
    double tether = pow(TETHER * network->piece->frequency, 2);
    for (size_t p = SIM_GROUND + 1; p < network->own_count; p++) {
        const sim_particle *particle = &network->particles.items[p];
        loads[p] = (sim_spatial){fem_scale(moves[p].linear, tether / particle->inverse_mass),
                                 fem_scale(moves[p].angular, tether / particle->inverse_moment)};
    }
    for (size_t b = 0; b < network->bonds.count; b++) {
        const sim_bond *bond = &network->bonds.items[b];
        sim_bond_strain strain = strain_of(bond, moves);
        fem_vec3 force =
            fem_from_float4(strain.opening * bond->normal + SIM_SHEAR_STIFFNESS * strain.sliding);
        double stiffness = bond->integrity * bond->stiffness;
        for (int end = 0; end < 2; end++)
            exert(&loads[bond->ends[end]], end ? stiffness : -stiffness, bond->arms[end], force,
                  fem_from_float4(strain.bent));
    }
    for (size_t i = 0; i < network->anchors.count; i++) {
        const sim_rbsm_support *anchor = &network->anchors.items[i];
        const sim_spatial *move = &moves[anchor->particle];
        fem_float4 held =
            fem_float4_apply(&anchor->held, fem_float4_from(move_at(move, anchor->arm)));
        exert(&loads[anchor->particle], 1, anchor->arm, fem_from_float4(anchor->stiffness * held),
              fem_scale(move->angular, anchor->torsion));
    }
}

static double screw_dot(sim_spatial a, sim_spatial b)
{
    return fem_dot(a.linear, b.linear) + fem_dot(a.angular, b.angular);
}

static sim_spatial screw_add(sim_spatial a, double scale, sim_spatial b)
{
    return (sim_spatial){fem_add_scaled(a.linear, scale, b.linear),
                         fem_add_scaled(a.angular, scale, b.angular)};
}

/* The masses precondition the search. */
static sim_spatial acceleration(const sim_particle *particle, sim_spatial load)
{
    return (sim_spatial){fem_scale(load.linear, particle->inverse_mass),
                         fem_scale(load.angular, particle->inverse_moment)};
}

static void solve(const statics *work)
{
    const sim_rbsm *network = work->network;
    const sim_particle *particles = network->particles.items;
    size_t count = network->own_count;
    double whole = 0, left = 0;
    respond(network, work->moves, work->response);
    for (size_t p = SIM_GROUND + 1; p < count; p++) {
        sim_spatial load = {fem_from_float4(particles[p].load),
                            fem_from_float4(particles[p].twist)};
        work->residual[p] = screw_add(load, -1, work->response[p]);
        work->direction[p] = acceleration(&particles[p], work->residual[p]);
        whole += screw_dot(load, acceleration(&particles[p], load));
        left += screw_dot(work->residual[p], work->direction[p]);
    }
    for (int i = 0; i < MOST_ITERATIONS && left > SETTLED * SETTLED * whole; i++) {
        respond(network, work->direction, work->response);
        double curvature = 0, before = left;
        for (size_t p = SIM_GROUND + 1; p < count; p++)
            curvature += screw_dot(work->direction[p], work->response[p]);
        if (!(curvature > 0))
            return;
        left = 0;
        for (size_t p = SIM_GROUND + 1; p < count; p++) {
            work->moves[p] = screw_add(work->moves[p], before / curvature, work->direction[p]);
            work->residual[p] =
                screw_add(work->residual[p], -before / curvature, work->response[p]);
            work->response[p] = acceleration(&particles[p], work->residual[p]);
            left += screw_dot(work->residual[p], work->response[p]);
        }
        for (size_t p = SIM_GROUND + 1; p < count; p++)
            work->direction[p] = screw_add(work->response[p], left / before, work->direction[p]);
    }
}

static float overload_of(const statics *work, const sim_bond *bond)
{
    sim_bond_strain strain = strain_of(bond, work->moves);
    return bond->integrity * sqrtf(sim_bond_severity(bond, &strain)) / bond->limit;
}

/* Returns whether any broke. */
static bool break_worst(const statics *work)
{
    sim_rbsm *network = work->network;
    float worst = 0;
    for (size_t b = 0; b < network->bonds.count; b++)
        worst = FEM_MAX(worst, overload_of(work, &network->bonds.items[b]));
    for (size_t b = 0; b < network->bonds.count && worst >= 1; b++)
        if (overload_of(work, &network->bonds.items[b]) >= FEM_MAX(1, ABREAST * worst))
            network->bonds.items[b].integrity = 0;
    return worst >= 1;
}

void sim_rbsm_break_static(sim_rbsm *network)
{
    size_t count = network->own_count;
    sim_spatial *room = FEM_NEW(sim_spatial, 4 * count);
    statics work = {network, room, room + count, room + 2 * count, room + 3 * count};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        solve(&work);
        if (!break_worst(&work) || sim_rbsm_has_parted(network))
            break;
    }
    fem_free(room);
}
