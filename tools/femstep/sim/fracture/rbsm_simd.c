/* One leapfrog step of an RBSM. A bond with relative displacement d and rotation a exerts
 *
 *   force = w k (d_n + shear d_t),    torque = w k G a,    w: its integrity
 *
 * The damaged fraction 1 - w acts as a frictional contact. Softening is linear: the force falls
 * from its peak at `limit` to zero at `ductility` times that opening.
 *
 * G is the interface's lesser squared radius of gyration, but the greater for rotation about its
 * narrow direction: a plate bends and twists easily, except within its own plane. */
#include "fracture/rbsm.h"

FEM_INLINE float dot(fem_float4 a, fem_float4 b)
{
    return fem_float4_sum(a * b);
}

FEM_INLINE bool damage(sim_bond *bond, const sim_bond_strain *strain)
{
    float square = sim_bond_effective_opening2(bond, strain);
    if (square <= bond->limit * bond->limit)
        return false;
    float left = (bond->ductility * bond->limit / sqrtf(square) - 1) / (bond->ductility - 1);
    if (!(left < bond->integrity))
        return false;
    bond->integrity = FEM_MAX(left, 0);
    return true;
}

/* Return mapping for Coulomb friction; returns the elastic part of the sliding [m]. */
FEM_INLINE fem_float4 apply_friction(sim_bond *bond, float closing, fem_float4 sliding)
{
    fem_float4 stuck = sliding - bond->slip;
    float max = bond->friction * closing / SIM_SHEAR_STIFFNESS, square = dot(stuck, stuck);
    if (square > max * max) {
        stuck *= max / sqrtf(square);
        bond->slip = sliding - stuck;
    }
    return stuck;
}

FEM_INLINE bool apply_bond(sim_bond *bond, sim_particle *particles, float time)
{
    sim_particle *a = &particles[bond->ends[0]], *b = &particles[bond->ends[1]];
    fem_float4 apart = sim_particle_at(b, bond->arms[1]) - sim_particle_at(a, bond->arms[0]) +
                       fem_float4_add_scaled(bond->gap, time, bond->gap_rate);
    sim_bond_strain strain = sim_bond_strain_of(bond, apart, b->rotation - a->rotation);
    float opening = strain.opening;
    fem_float4 sliding = strain.sliding;
    if (bond->integrity == 0 && opening >= 0) {
        bond->slip = sliding;
        return false;
    }
    bool damaged = bond->integrity > 0 && bond->limit < HUGE_VALF && damage(bond, &strain);
    float intact = bond->integrity, closing = FEM_MAX(-opening, 0);
    fem_float4 shear = intact * sliding;
    if (intact < 1)
        shear += (1 - intact) * apply_friction(bond, closing, sliding);
    fem_float4 force = bond->stiffness * ((opening > 0 ? intact : 1) * opening * bond->normal +
                                          SIM_SHEAR_STIFFNESS * shear);
    fem_float4 torque = intact * bond->stiffness * strain.bending;
    a->force += force;
    a->torque += torque + fem_float4_cross(bond->arms[0], force);
    b->force -= force;
    b->torque -= torque + fem_float4_cross(bond->arms[1], force);
    return damaged;
}

/* Cundall's local damping: force - share |force| velocity / |velocity|. */
FEM_INLINE fem_float4 local_damping(fem_float4 force, fem_float4 velocity, float share)
{
    float speed = sqrtf(dot(velocity, velocity));
    return fem_float4_add_scaled(force, speed > 0 ? -share * sqrtf(dot(force, force)) : 0,
                                 velocity / FEM_MAX(speed, 1e-30F));
}

bool FEM_VARIANT(sim_rbsm_step)(sim_rbsm *rbsm)
{
    sim_particle *particles = rbsm->particles.items;
    float dt = (float)rbsm->dt, time = (float)rbsm->time;
    bool damaged = false;
    for (size_t b = 0; b < rbsm->bonds.count; b++)
        damaged |= apply_bond(&rbsm->bonds.items[b], particles, time);
    for (size_t i = 0; i < rbsm->supports.count; i++) {
        const sim_rbsm_support *support = &rbsm->supports.items[i];
        sim_particle *particle = &particles[support->particle];
        fem_float4 force =
            support->stiffness *
            fem_float4_apply(&support->constrained, sim_particle_at(particle, support->arm));
        particle->force -= force;
        particle->torque -=
            support->torsion * particle->rotation + fem_float4_cross(support->arm, force);
    }
    for (size_t p = SIM_GROUND + 1; p < rbsm->particles.count; p++) {
        sim_particle *particle = &particles[p];
        if (rbsm->damping > 0) {
            particle->force = local_damping(particle->force, particle->velocity, rbsm->damping);
            particle->torque = local_damping(particle->torque, particle->spin, rbsm->damping);
        }
        particle->velocity += dt * particle->inverse_mass * particle->force;
        particle->spin += dt * particle->inverse_moment * particle->torque;
        particle->displacement += dt * particle->velocity;
        particle->rotation += dt * particle->spin;
        particle->force = rbsm->load_factor * particle->load;
        particle->torque = rbsm->load_factor * particle->load_torque;
    }
    rbsm->time += rbsm->dt;
    return damaged;
}
