#include "fracture/network.h"

/* A tick is stable while (frequency * tick)^2 is under 4. This is the most for a bound on that. */
static const double STABLE = 3.6;

/* The tick suits all but this share of the grains, the smallest, whose springs are softened. */
static const double SOFTENED = 0.15;

static void add_particles(fem_network *network)
{
    const fem_piece *piece = network->piece;
    const fem_fabric *fabric = network->fabric;
    const fem_elements *elements = &piece->solid->elements;
    FEM_PUSH(network->particles, (fem_particle){.grain = FEM_NONE});
    for (size_t t = 0; t < elements->tet_count; t++) {
        uint32_t g = fabric->tet_grains[elements->tets[t]];
        if (network->grain_particles[g] == FEM_GROUND) {
            network->grain_particles[g] = (uint32_t)network->particles.count;
            FEM_PUSH(network->particles,
                     (fem_particle){.inverse_mass = (float)(1 / fabric->grains[g].mass),
                                    .inverse_moment = (float)(1 / fabric->grains[g].moment),
                                    .grain = g});
        }
        for (int i = 0; i < 4; i++)
            network->node_particles[elements->corners[t][i]] = network->grain_particles[g];
    }
    network->own_count = network->particles.count;
}

void fem_network_shape(const fem_network *network, fem_bond *bond)
{
    const fem_fabric *fabric = network->fabric;
    const fem_wall *wall = &fabric->walls.items[bond->wall];
    fem_vec3 origin = fabric->grains[wall->grains[0]].centre, centre = {0}, normal = {0};
    double area = 0, square = 0;
    for (uint32_t p = wall->first_pane; p < wall->end_pane; p++) {
        const fem_pane *pane = &fabric->panes.items[p];
        if (!fem_pane_closed(pane, network->open))
            continue;
        fem_vec3 arm = fem_sub(pane->centre, origin);
        area += pane->area;
        centre = fem_add_scaled(centre, pane->area, arm);
        normal = fem_add_scaled(normal, pane->area, pane->normal);
        square += pane->area * (fem_dot(arm, arm) + pane->area / 5); /* with the pane's own */
    }
    bond->area = (float)area;
    bond->stiffness = bond->modulus * bond->area;
    bond->integrity = area > 0 ? 1 : 0;
    if (!(area > 0))
        return;
    centre = fem_scale(centre, 1 / area);
    bond->gyration = (float)sqrt(fem_max(square / area - fem_dot(centre, centre), 0) / 2);
    bond->normal = fem_quad_from(fem_unit(normal));
    for (int side = 0; side < 2; side++)
        bond->arms[side] = fem_quad_from(
            fem_add(centre, fem_sub(origin, fabric->grains[wall->grains[side]].centre)));
}

static void add_bond(fem_network *network, uint32_t w)
{
    const uint32_t *grains = network->fabric->walls.items[w].grains;
    fem_bond bond = {
        .ends = {network->grain_particles[grains[0]], network->grain_particles[grains[1]]},
        .wall = w,
        .limit = HUGE_VALF};
    network->wall_bonds[w] = FEM_NONE;
    if (bond.ends[0] == FEM_GROUND || bond.ends[1] == FEM_GROUND)
        return;
    fem_network_shape(network, &bond);
    if (!(bond.area > 0))
        return;
    /* The two grains are springs in series, each as long as its centre is deep behind the wall. */
    double compliance = 0;
    for (int side = 0; side < 2; side++) {
        const fem_grain *grain = &network->fabric->grains[grains[side]];
        double depth = fabsf(fem_quad_sum(bond.arms[side] * bond.normal));
        compliance += fem_max(depth, cbrt(grain->volume) / 4) / grain->young;
    }
    bond.modulus = (float)(1 / compliance);
    bond.stiffness = bond.modulus * bond.area;
    network->wall_bonds[w] = (uint32_t)network->bonds.count;
    FEM_PUSH(network->bonds, bond);
}

/* Sums over the pinned nodes of a grain. */
typedef struct {
    fem_mat3 free;
    fem_vec3 arm;
    double count, square;
} pinning;

static void add_anchor(fem_network *network, uint32_t particle, const pinning *sums)
{
    const fem_grain *grain = &network->fabric->grains[network->particles.items[particle].grain];
    fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1 / sums->count, sums->free);
    fem_vec3 arm = fem_scale(sums->arm, 1 / sums->count);
    double stiffness = grain->young * cbrt(grain->volume);
    double spread = fem_max(sums->square / sums->count - fem_dot(arm, arm), 0) / 2;
    network->particles.items[particle].held = true;
    FEM_PUSH(network->anchors,
             (fem_anchor){fem_quad_mat_from(held), fem_quad_from(arm), particle, (float)stiffness,
                          (float)(stiffness * spread * fem_mat_trace(held) / 3)});
}

static void add_anchors(fem_network *network)
{
    const fem_piece *piece = network->piece;
    const fem_solid *solid = piece->solid;
    pinning *sums = FEM_NEW(pinning, network->own_count);
    for (size_t p = 0; p < solid->pin_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        uint32_t particle = network->node_particles[pin->node];
        fem_vec3 arm =
            fem_sub(piece->member->actor->mesh.nodes[solid->nodes[pin->node]],
                    network->fabric->grains[network->particles.items[particle].grain].centre);
        pinning *sum = &sums[particle];
        sum->free = fem_mat_add_scaled(sum->free, 1, fem_mat_from_quads(&pin->free));
        sum->arm = fem_add(sum->arm, arm);
        sum->square += fem_dot(arm, arm);
        sum->count++;
    }
    for (uint32_t p = 0; p < network->own_count; p++)
        if (sums[p].count > 0)
            add_anchor(network, p, &sums[p]);
    for (size_t i = 0; i < solid->loads.count; i++)
        network->particles.items[network->node_particles[solid->loads.items[i].node]].held = true;
    free(sums);
}

fem_network fem_network_new(const fem_piece *piece)
{
    const fem_actor *actor = piece->member->actor;
    const fem_fabric *fabric = piece->member->fabric;
    fem_network network = {piece,
                           fabric,
                           fem_copy(actor->faces_open, actor->cracks.face_count, 1),
                           .grain_particles = FEM_NEW(uint32_t, fabric->grain_count),
                           .node_particles = FEM_NEW(uint32_t, piece->solid->node_count),
                           .wall_bonds = FEM_NEW(uint32_t, fabric->walls.count)};
    add_particles(&network);
    for (uint32_t w = 0; w < fabric->walls.count; w++)
        add_bond(&network, w);
    add_anchors(&network);
    return network;
}

void fem_network_free(fem_network *network)
{
    free(network->open);
    free(network->particles.items);
    free(network->bonds.items);
    free(network->anchors.items);
    free(network->grain_particles);
    free(network->node_particles);
    free(network->wall_bonds);
}

/* For each particle, a bound on the squared frequency at which it can shake [1/s^2]. */
static double *find_rates(const fem_network *network)
{
    double *rates = FEM_NEW(double, network->particles.count);
    for (size_t i = 0; i < 2 * network->bonds.count; i++) {
        const fem_bond *bond = &network->bonds.items[i / 2];
        const fem_particle *particle = &network->particles.items[bond->ends[i % 2]];
        fem_quad arm = bond->arms[i % 2];
        float along = fem_quad_sum(arm * bond->normal);
        float lever = fem_quad_sum(arm * arm) - (1 - FEM_SHEAR_STIFFNESS) * along * along +
                      bond->gyration * bond->gyration;
        rates[bond->ends[i % 2]] +=
            2.0 * bond->stiffness * (particle->inverse_mass + lever * particle->inverse_moment);
    }
    for (size_t a = 0; a < network->anchors.count; a++) {
        const fem_anchor *anchor = &network->anchors.items[a];
        const fem_particle *particle = &network->particles.items[anchor->particle];
        float turning =
            anchor->stiffness * fem_quad_sum(anchor->arm * anchor->arm) + anchor->torsion;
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

void fem_network_tune(fem_network *network, double shortest)
{
    double *rates = find_rates(network);
    size_t count = network->own_count - 1;
    double *sorted = fem_copy(rates + 1, count, sizeof *rates);
    qsort(sorted, count, sizeof *sorted, compare_rates);
    double typical = sorted[(size_t)(SOFTENED * (double)count)];
    network->tick = fem_max(typical > 0 ? sqrt(STABLE / typical) : 0, shortest);
    double most = STABLE / (network->tick * network->tick);
    for (size_t b = 0; b < network->bonds.count; b++) {
        fem_bond *bond = &network->bonds.items[b];
        float share =
            (float)(most / fem_max(fem_max(rates[bond->ends[0]], rates[bond->ends[1]]), most));
        bond->modulus *= share;
        bond->stiffness *= share;
    }
    for (size_t a = 0; a < network->anchors.count; a++) {
        fem_anchor *anchor = &network->anchors.items[a];
        float share = (float)(most / fem_max(rates[anchor->particle], most));
        anchor->stiffness *= share;
        anchor->torsion *= share;
    }
    free(sorted);
    free(rates);
}

uint32_t *fem_network_parts(const fem_network *network, size_t *count)
{
    uint32_t *parts = fem_sets_new(network->own_count);
    for (size_t b = 0; b < network->bonds.count; b++) {
        const fem_bond *bond = &network->bonds.items[b];
        if (bond->wall != FEM_NONE && bond->integrity > 0)
            fem_sets_join(parts, bond->ends[0], bond->ends[1]);
    }
    *count = fem_sets_number(parts, network->own_count);
    return parts;
}

void fem_network_add_faces(fem_indices *faces, const fem_network *network, const fem_bond *bond)
{
    const fem_wall *wall = &network->fabric->walls.items[bond->wall];
    for (uint32_t p = wall->first_pane; p < wall->end_pane; p++) {
        uint32_t mark = network->fabric->panes.items[p].mark;
        if (mark != FEM_NONE && !network->piece->member->actor->faces_open[mark])
            FEM_PUSH(*faces, mark);
    }
}
