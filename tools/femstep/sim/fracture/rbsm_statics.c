/* Static equilibrium of an RBSM, by conjugate gradients. Explicit steps would take far too long to
 * bend a slender piece. */

#include "fracture/rbsm.h"

/* The relative residual at which a solve ends. */
static const double TOLERANCE = 1e-3;

/* Weak springs to the ground make a free piece's stiffness regular. Their frequency is this
 * fraction of the piece's lowest. */
static const double REGULARISATION = 0.005;

enum { MAX_ROUNDS = 32, MAX_ITERATIONS = 3000 };

typedef struct {
    sim_rbsm *rbsm;
    sim_spatial *moves, *residual, *direction, *response; /* for each particle */
} statics;

static fem_vec3 move_at(const sim_spatial *move, fem_float4 arm)
{
    return fem_add(move->linear, fem_cross(move->angular, fem_from_float4(arm)));
}

static void add_wrench(sim_spatial *sum, double sign, fem_float4 arm, fem_vec3 force,
                       fem_vec3 torque)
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

/* loads = K moves. */
static void multiply_stiffness(const sim_rbsm *rbsm, const sim_spatial *moves, sim_spatial *loads)
{
    double shift = pow(REGULARISATION * rbsm->piece->frequency, 2);
    for (size_t p = SIM_GROUND + 1; p < rbsm->own_count; p++) {
        const sim_particle *particle = &rbsm->particles.items[p];
        loads[p] = (sim_spatial){fem_scale(moves[p].linear, shift / particle->inverse_mass),
                                 fem_scale(moves[p].angular, shift / particle->inverse_moment)};
    }
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const sim_bond *bond = &rbsm->bonds.items[b];
        sim_bond_strain strain = strain_of(bond, moves);
        fem_vec3 force =
            fem_from_float4(strain.opening * bond->normal + SIM_SHEAR_STIFFNESS * strain.sliding);
        double stiffness = bond->integrity * bond->stiffness;
        for (int end = 0; end < 2; end++)
            add_wrench(&loads[bond->ends[end]], end ? stiffness : -stiffness, bond->arms[end],
                       force, fem_from_float4(strain.bending));
    }
    for (size_t i = 0; i < rbsm->supports.count; i++) {
        const sim_rbsm_support *support = &rbsm->supports.items[i];
        const sim_spatial *move = &moves[support->particle];
        fem_float4 constrained =
            fem_float4_apply(&support->constrained, fem_float4_from(move_at(move, support->arm)));
        add_wrench(&loads[support->particle], 1, support->arm,
                   fem_from_float4(support->stiffness * constrained),
                   fem_scale(move->angular, support->torsion));
    }
}

static double spatial_dot(sim_spatial a, sim_spatial b)
{
    return fem_dot(a.linear, b.linear) + fem_dot(a.angular, b.angular);
}

static sim_spatial spatial_add(sim_spatial a, double scale, sim_spatial b)
{
    return (sim_spatial){fem_add_scaled(a.linear, scale, b.linear),
                         fem_add_scaled(a.angular, scale, b.angular)};
}

/* The preconditioner: M^-1 load. */
static sim_spatial acceleration(const sim_particle *particle, sim_spatial load)
{
    return (sim_spatial){fem_scale(load.linear, particle->inverse_mass),
                         fem_scale(load.angular, particle->inverse_moment)};
}

static void solve(statics *work)
{
    const sim_rbsm *rbsm = work->rbsm;
    const sim_particle *particles = rbsm->particles.items;
    size_t count = rbsm->own_count;
    double total = 0, left = 0;
    multiply_stiffness(rbsm, work->moves, work->response);
    for (size_t p = SIM_GROUND + 1; p < count; p++) {
        sim_spatial load = {fem_from_float4(particles[p].load),
                            fem_from_float4(particles[p].load_torque)};
        work->residual[p] = spatial_add(load, -1, work->response[p]);
        work->direction[p] = acceleration(&particles[p], work->residual[p]);
        total += spatial_dot(load, acceleration(&particles[p], load));
        left += spatial_dot(work->residual[p], work->direction[p]);
    }
    for (int i = 0; i < MAX_ITERATIONS && left > TOLERANCE * TOLERANCE * total; i++) {
        multiply_stiffness(rbsm, work->direction, work->response);
        double curvature = 0, before = left;
        for (size_t p = SIM_GROUND + 1; p < count; p++)
            curvature += spatial_dot(work->direction[p], work->response[p]);
        if (!(curvature > 0))
            return;
        double alpha = before / curvature;
        left = 0;
        for (size_t p = SIM_GROUND + 1; p < count; p++) {
            work->moves[p] = spatial_add(work->moves[p], alpha, work->direction[p]);
            work->residual[p] = spatial_add(work->residual[p], -alpha, work->response[p]);
            work->response[p] = acceleration(&particles[p], work->residual[p]);
            left += spatial_dot(work->residual[p], work->response[p]);
        }
        for (size_t p = SIM_GROUND + 1; p < count; p++)
            work->direction[p] = spatial_add(work->response[p], left / before, work->direction[p]);
    }
}

static float overload_of(const statics *work, const sim_bond *bond)
{
    sim_bond_strain strain = strain_of(bond, work->moves);
    return bond->integrity * sqrtf(sim_bond_effective_opening2(bond, &strain)) / bond->limit;
}

/* Returns whether any broke. */
static bool break_worst(statics *work)
{
    sim_rbsm *rbsm = work->rbsm;
    float worst = 0;
    for (size_t b = 0; b < rbsm->bonds.count; b++)
        worst = FEM_MAX(worst, overload_of(work, &rbsm->bonds.items[b]));
    for (size_t b = 0; b < rbsm->bonds.count && worst >= 1; b++)
        if (overload_of(work, &rbsm->bonds.items[b]) >= FEM_MAX(1, SIM_OVERLOAD_BAND * worst))
            rbsm->bonds.items[b].integrity = 0;
    return worst >= 1;
}

void sim_rbsm_break_static(sim_rbsm *rbsm)
{
    size_t count = rbsm->own_count;
    sim_spatial *room = FEM_NEW(sim_spatial, 4 * count);
    statics work = {rbsm, room, room + count, room + 2 * count, room + 3 * count};
    size_t component_count = 0; /* the ground is a component of its own */
    for (int round = 0; round < MAX_ROUNDS && component_count <= 2; round++) {
        solve(&work);
        if (!break_worst(&work))
            break;
        fem_free(sim_rbsm_components(rbsm, &component_count));
    }
    fem_free(room);
}
