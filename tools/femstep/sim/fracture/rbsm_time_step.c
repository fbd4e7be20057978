/* The time step of an RBSM, and the strength of its bonds. */
#include "fracture/rbsm.h"

/* Leapfrog is stable for (frequency dt)^2 < 4. A bound on that is kept below this. */
static const double STABLE = 3.6;

/* This fraction of the cells, the smallest, are softened rather than limit the time step. */
static const double SOFTENED = 0.15;

/* The fracture energy [J/m^2], about that of concrete or stone, is clamped to these multiples of
 * the elastic energy that a bond holds at its strength. */
static const double TOUGHNESS = 100, MIN_DUCTILITY = 1.25, MAX_DUCTILITY = 12;

/* Between the two sides of a fresh crack. */
static const float CRACK_FRICTION = 0.5F;

/* For each particle, an upper bound on its squared frequency [1/s^2]. */
static double *find_rates(const sim_rbsm *rbsm)
{
    double *rates = FEM_NEW(double, rbsm->particles.count);
    for (size_t i = 0; i < 2 * rbsm->bonds.count; i++) {
        const sim_bond *bond = &rbsm->bonds.items[i / 2];
        const sim_particle *particle = &rbsm->particles.items[bond->ends[i % 2]];
        fem_float4 arm = bond->arms[i % 2];
        float along = fem_float4_sum(arm * bond->normal);
        float lever = fem_float4_sum(arm * arm) - (1 - SIM_SHEAR_STIFFNESS) * along * along +
                      bond->gyration2[1];
        rates[bond->ends[i % 2]] +=
            2.0 * bond->stiffness * (particle->inverse_mass + lever * particle->inverse_moment);
    }
    for (size_t a = 0; a < rbsm->supports.count; a++) {
        const sim_rbsm_support *support = &rbsm->supports.items[a];
        const sim_particle *particle = &rbsm->particles.items[support->particle];
        float turning =
            support->stiffness * fem_float4_sum(support->arm * support->arm) + support->torsion;
        rates[support->particle] += (double)support->stiffness * particle->inverse_mass +
                                    (double)turning * particle->inverse_moment;
    }
    return rates;
}

static int compare_rates(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

void sim_rbsm_set_time_step(sim_rbsm *rbsm, double shortest)
{
    double *rates = find_rates(rbsm);
    size_t count = rbsm->own_count - 1;
    double *sorted = fem_copy(rates + 1, count, sizeof *rates);
    fem_sort(sorted, count, sizeof *sorted, compare_rates);
    double typical = sorted[(size_t)(SOFTENED * (double)count)];
    rbsm->dt = fem_max(typical > 0 ? sqrt(STABLE / typical) : 0, shortest);
    double max = STABLE / (rbsm->dt * rbsm->dt);
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        sim_bond *bond = &rbsm->bonds.items[b];
        float share =
            (float)(max / fem_max(fem_max(rates[bond->ends[0]], rates[bond->ends[1]]), max));
        bond->modulus *= share;
        bond->stiffness *= share;
    }
    for (size_t a = 0; a < rbsm->supports.count; a++) {
        sim_rbsm_support *support = &rbsm->supports.items[a];
        float share = (float)(max / fem_max(rates[support->particle], max));
        support->stiffness *= share;
        support->torsion *= share;
    }
    fem_free(sorted);
    fem_free(rates);
}

static void set_limit(const sim_rbsm *rbsm, sim_bond *bond)
{
    const sim_interface *interface = &rbsm->graph->interfaces.items[bond->interface];
    double force = 0;
    for (uint32_t p = interface->first_face; p < interface->end_face && interface->brittle; p++) {
        const sim_crack_face *face = &rbsm->graph->faces.items[p];
        if (sim_crack_face_closed(face, rbsm->open))
            force += face->strength * face->area;
    }
    bond->limit = interface->brittle ? (float)(force / bond->stiffness) : HUGE_VALF;
    bond->friction = CRACK_FRICTION;
    if (interface->brittle)
        bond->ductility = (float)fem_clamp(2 * TOUGHNESS * bond->area / (force * bond->limit),
                                           MIN_DUCTILITY, MAX_DUCTILITY);
}

void sim_rbsm_set_strengths(sim_rbsm *rbsm)
{
    for (size_t b = 0; b < rbsm->bonds.count; b++)
        if (rbsm->bonds.items[b].interface != FEM_NONE)
            set_limit(rbsm, &rbsm->bonds.items[b]);
}
