/* The tick of a network, and the strength of its bonds. */
#include "fracture/rbsm.h"

/* A tick is stable while (frequency * tick)^2 is under 4. This is the most for a bound on that. */
static const double STABLE = 3.6;

/* The tick suits all but this share of the grains, the smallest, whose springs are softened. */
static const double SOFTENED = 0.15;

/* The work of parting a wall [J/m^2] is about that of concrete or stone, but stays between these
 * multiples of the energy that its bond holds at its strength. */
static const double TOUGHNESS = 100, LEAST_DUCTILITY = 1.25, MOST_DUCTILITY = 12;

/* Between the two sides of a fresh crack. */
static const float CRACK_FRICTION = 0.5F;

/* For each particle, a bound on the squared frequency at which it can shake [1/s^2]. */
static double *find_rates(const sim_rbsm *network)
{
    double *rates = FEM_NEW(double, network->particles.count);
    for (size_t i = 0; i < 2 * network->bonds.count; i++) {
        const sim_bond *bond = &network->bonds.items[i / 2];
        const sim_particle *particle = &network->particles.items[bond->ends[i % 2]];
        fem_float4 arm = bond->arms[i % 2];
        float along = fem_float4_sum(arm * bond->normal);
        float lever = fem_float4_sum(arm * arm) - (1 - SIM_SHEAR_STIFFNESS) * along * along +
                      bond->spreads[1];
        rates[bond->ends[i % 2]] +=
            2.0 * bond->stiffness * (particle->inverse_mass + lever * particle->inverse_moment);
    }
    for (size_t a = 0; a < network->anchors.count; a++) {
        const sim_rbsm_support *anchor = &network->anchors.items[a];
        const sim_particle *particle = &network->particles.items[anchor->particle];
        float turning =
            anchor->stiffness * fem_float4_sum(anchor->arm * anchor->arm) + anchor->torsion;
        rates[anchor->particle] += (double)anchor->stiffness * particle->inverse_mass +
                                   (double)turning * particle->inverse_moment;
    }
    return rates;
}

static int compare_rates(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

void sim_rbsm_tune(sim_rbsm *network, double shortest)
{
    double *rates = find_rates(network);
    size_t count = network->own_count - 1;
    double *sorted = fem_copy(rates + 1, count, sizeof *rates);
    fem_sort(sorted, count, sizeof *sorted, compare_rates);
    double typical = sorted[(size_t)(SOFTENED * (double)count)];
    network->tick = fem_max(typical > 0 ? sqrt(STABLE / typical) : 0, shortest);
    double most = STABLE / (network->tick * network->tick);
    for (size_t b = 0; b < network->bonds.count; b++) {
        sim_bond *bond = &network->bonds.items[b];
        float share =
            (float)(most / fem_max(fem_max(rates[bond->ends[0]], rates[bond->ends[1]]), most));
        bond->modulus *= share;
        bond->stiffness *= share;
    }
    for (size_t a = 0; a < network->anchors.count; a++) {
        sim_rbsm_support *anchor = &network->anchors.items[a];
        float share = (float)(most / fem_max(rates[anchor->particle], most));
        anchor->stiffness *= share;
        anchor->torsion *= share;
    }
    fem_free(sorted);
    fem_free(rates);
}

static void set_limit(const sim_rbsm *network, sim_bond *bond)
{
    const sim_interface *wall = &network->graph->walls.items[bond->wall];
    double force = 0;
    for (uint32_t p = wall->first_pane; p < wall->end_pane && wall->brittle; p++) {
        const sim_crack_face *pane = &network->graph->panes.items[p];
        if (sim_crack_face_closed(pane, network->open))
            force += pane->strength * pane->area;
    }
    bond->limit = wall->brittle ? (float)(force / bond->stiffness) : HUGE_VALF;
    bond->friction = CRACK_FRICTION;
    if (wall->brittle)
        bond->ductility = (float)fem_clamp(2 * TOUGHNESS * bond->area / (force * bond->limit),
                                           LEAST_DUCTILITY, MOST_DUCTILITY);
}

void sim_rbsm_embrittle(sim_rbsm *network)
{
    for (size_t b = 0; b < network->bonds.count; b++)
        if (network->bonds.items[b].wall != FEM_NONE)
            set_limit(network, &network->bonds.items[b]);
}
