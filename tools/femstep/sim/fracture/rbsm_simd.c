/* One leapfrog step of a network. A bond whose ends have moved apart by d and turned by a pulls
 * with
 *
 *   w k (d_n + shear d_t) and w k G a,      w: its integrity
 *
 * and what damage has taken from it still pushes back and rubs, like a contact. The force that it
 * can bear falls linearly from its limit to nothing at `ductility` times that opening.
 *
 * G is the wall's lesser spread, but the greater for a turn about its narrow direction: a plate
 * bends and twists easily, except within its own plane. */
#include "fracture/rbsm.h"

FEM_INLINE float dot(fem_float4 a, fem_float4 b)
{
    return fem_float4_sum(a * b);
}

FEM_INLINE bool damage(sim_bond *bond, const sim_bond_strain *strain)
{
    float square = sim_bond_severity(bond, strain);
    if (square <= bond->limit * bond->limit)
        return false;
    float left = (bond->ductility * bond->limit / sqrtf(square) - 1) / (bond->ductility - 1);
    if (!(left < bond->integrity))
        return false;
    bond->integrity = FEM_MAX(left, 0);
    return true;
}

/* The elastic part of the sliding, once Coulomb's law has let the rest slip. */
FEM_INLINE fem_float4 rub(sim_bond *bond, float closing, fem_float4 sliding)
{
    fem_float4 stuck = sliding - bond->slip;
    float most = bond->friction * closing / SIM_SHEAR_STIFFNESS, square = dot(stuck, stuck);
    if (square > most * most) {
        stuck *= most / sqrtf(square);
        bond->slip = sliding - stuck;
    }
    return stuck;
}

FEM_INLINE bool pull(sim_bond *bond, sim_particle *particles, float time)
{
    sim_particle *a = &particles[bond->ends[0]], *b = &particles[bond->ends[1]];
    fem_float4 apart = sim_particle_at(b, bond->arms[1]) - sim_particle_at(a, bond->arms[0]) +
                       fem_float4_add_scaled(bond->gap, time, bond->drift);
    sim_bond_strain strain = sim_bond_strain_of(bond, apart, b->turn - a->turn);
    float opening = strain.opening;
    fem_float4 sliding = strain.sliding;
    if (bond->integrity == 0 && opening >= 0) {
        bond->slip = sliding;
        return false;
    }
    bool damaged = bond->integrity > 0 && bond->limit < HUGE_VALF && damage(bond, &strain);
    float whole = bond->integrity, closing = FEM_MAX(-opening, 0);
    fem_float4 shear = whole * sliding;
    if (whole < 1)
        shear += (1 - whole) * rub(bond, closing, sliding);
    fem_float4 force = bond->stiffness * ((opening > 0 ? whole : 1) * opening * bond->normal +
                                          SIM_SHEAR_STIFFNESS * shear);
    fem_float4 torque = whole * bond->stiffness * strain.bent;
    a->force += force;
    a->torque += torque + fem_float4_cross(bond->arms[0], force);
    b->force -= force;
    b->torque -= torque + fem_float4_cross(bond->arms[1], force);
    return damaged;
}

/* The force, less a share of its size against the motion. */
FEM_INLINE fem_float4 calm(fem_float4 force, fem_float4 velocity, float share)
{
    float speed = sqrtf(dot(velocity, velocity));
    return fem_float4_add_scaled(force, speed > 0 ? -share * sqrtf(dot(force, force)) : 0,
                                 velocity / FEM_MAX(speed, 1e-30F));
}

bool FEM_VARIANT(sim_rbsm_step)(sim_rbsm *network)
{
    sim_particle *particles = network->particles.items;
    float tick = (float)network->tick, time = (float)network->time;
    bool damaged = false;
    for (size_t b = 0; b < network->bonds.count; b++)
        damaged |= pull(&network->bonds.items[b], particles, time);
    for (size_t i = 0; i < network->anchors.count; i++) {
        const sim_rbsm_support *anchor = &network->anchors.items[i];
        sim_particle *particle = &particles[anchor->particle];
        fem_float4 force = anchor->stiffness *
                           fem_float4_apply(&anchor->held, sim_particle_at(particle, anchor->arm));
        particle->force -= force;
        particle->torque -= anchor->torsion * particle->turn + fem_float4_cross(anchor->arm, force);
    }
    for (size_t p = SIM_GROUND + 1; p < network->particles.count; p++) {
        sim_particle *particle = &particles[p];
        if (network->calming > 0) {
            particle->force = calm(particle->force, particle->velocity, network->calming);
            particle->torque = calm(particle->torque, particle->spin, network->calming);
        }
        particle->velocity += tick * particle->inverse_mass * particle->force;
        particle->spin += tick * particle->inverse_moment * particle->torque;
        particle->shift += tick * particle->velocity;
        particle->turn += tick * particle->spin;
        particle->force = network->loading * particle->load;
        particle->torque = network->loading * particle->twist;
    }
    network->time += network->tick;
    return damaged;
}
