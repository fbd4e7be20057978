/* A crack that has run through cells leaves dead ends, crumbs and overhangs that hook its two sides
 * together. A real one, free of the cells, would not. So its path is redrawn as the minimum cut
 * (Edmonds and Karp, 1972) through the grains beside it. */
#include "fracture/crack_growth.h"

/* The cost of cutting a wall, per area: one that the crack broke, and one that it did not. */
static const double BROKEN = 0.3, WHOLE = 1;

/* A wall costs this many times as much unless its normal has this much along the way of parting. */
static const double OVERHANG = 30, DRAFT = 0.05;

typedef enum { LOOSE, NEAR_SIDE, FAR_SIDE } allegiance;

typedef struct {
    const sim_rbsm *network;
    allegiance *sides;  /* of each particle */
    double *capacities; /* arc 2 b + e leaves end e of bond b */
    fem_groups arcs;    /* by the particle that they leave */
    uint32_t *arrivals; /* the arc by which the last search reached each particle */
    bool *reached;
} flow;

/* The two parts that matter most: those that something holds, then the heaviest. */
static void find_main_parts(uint32_t chief[2], const sim_rbsm *network, const uint32_t *parts,
                            size_t count)
{
    double *weights = FEM_NEW(double, count), total = 0;
    for (size_t p = SIM_GROUND + 1; p < network->own_count; p++)
        total += 1 / network->particles.items[p].inverse_mass;
    for (size_t p = SIM_GROUND + 1; p < network->own_count; p++) {
        const sim_particle *particle = &network->particles.items[p];
        weights[parts[p]] += 1 / particle->inverse_mass + (particle->held ? total : 0);
    }
    for (int i = 0; i < 2; i++) {
        chief[i] = 0;
        for (uint32_t part = 1; part < count; part++)
            chief[i] = weights[part] > weights[chief[i]] ? part : chief[i];
        weights[chief[i]] = 0;
    }
    fem_free(weights);
}

/* A grain keeps its side if it is held, or clear of the other parts, or if its part has no such. */
static void take_sides(flow *work, const uint32_t *parts, const uint32_t chief[2])
{
    const sim_rbsm *network = work->network;
    bool *beside = FEM_NEW(bool, network->own_count);
    for (size_t b = 0; b < network->bonds.count; b++) {
        const uint32_t *ends = network->bonds.items[b].ends;
        if (parts[ends[0]] != parts[ends[1]])
            beside[ends[0]] = beside[ends[1]] = true;
    }
    for (int i = 0; i < 2; i++)
        for (int pass = 0, kept = 0; pass < 2 && !kept; pass++)
            for (size_t p = 0; p < network->own_count; p++)
                if (parts[p] == chief[i] &&
                    (pass == 1 || !beside[p] || network->particles.items[p].held)) {
                    work->sides[p] = i ? FAR_SIDE : NEAR_SIDE;
                    kept++;
                }
    fem_free(beside);
}

/* The sum of area times normal over the panes that were closed, and whether all can open. */
static fem_vec3 wall_area(const sim_rbsm *network, const sim_bond *bond,
                          const sim_traction *tensions, bool *breakable)
{
    const sim_interface *wall = &network->graph->walls.items[bond->wall];
    fem_vec3 sum = {0};
    *breakable = true;
    for (uint32_t p = wall->first_pane; p < wall->end_pane; p++) {
        const sim_crack_face *pane = &network->graph->panes.items[p];
        if (!sim_crack_face_closed(pane, network->piece->body->topology.faces_open))
            continue;
        sum = fem_add_scaled(sum, pane->area, pane->normal);
        *breakable &= tensions[p].strength > 0 && tensions[p].strength < HUGE_VALF;
    }
    return sum;
}

static void set_capacities(flow *work, const sim_traction *tensions, const uint32_t *parts,
                           uint32_t near)
{
    const sim_rbsm *network = work->network;
    fem_vec3 parting = {0};
    bool breakable = false;
    for (size_t b = 0; b < network->bonds.count; b++) {
        const sim_bond *bond = &network->bonds.items[b];
        int sign = (parts[bond->ends[0]] == near) - (parts[bond->ends[1]] == near);
        if (sign != 0)
            parting = fem_add_scaled(parting, sign, wall_area(network, bond, tensions, &breakable));
    }
    parting = fem_unit(parting);
    for (size_t b = 0; b < network->bonds.count; b++) {
        const sim_bond *bond = &network->bonds.items[b];
        fem_vec3 area = wall_area(network, bond, tensions, &breakable);
        double cost = fem_length(area) * (bond->integrity > 0 ? WHOLE : BROKEN);
        for (size_t end = 0; end < 2; end++) {
            double draft = fem_dot(fem_unit(area), parting) * (end ? -1 : 1);
            work->capacities[2 * b + end] =
                breakable ? cost * (draft > DRAFT ? 1 : OVERHANG) : HUGE_VAL;
        }
    }
}

static uint32_t tail(const flow *work, uint32_t arc)
{
    return work->network->bonds.items[arc / 2].ends[arc % 2];
}

/* Spreads from the near side along arcs with room left. Returns the first grain of the far side
 * that it reaches, or FEM_NONE. */
static uint32_t search(flow *work, fem_indices *queue)
{
    queue->count = 0;
    for (uint32_t p = 0; p < work->network->own_count; p++) {
        work->reached[p] = work->sides[p] == NEAR_SIDE;
        if (work->reached[p])
            FEM_PUSH(*queue, p);
    }
    for (size_t i = 0; i < queue->count; i++) {
        uint32_t from = queue->items[i];
        for (uint32_t j = work->arcs.start[from]; j < work->arcs.start[from + 1]; j++) {
            uint32_t arc = work->arcs.members[j], to = tail(work, arc ^ 1);
            if (work->reached[to] || !(work->capacities[arc] > 0))
                continue;
            work->reached[to] = true;
            work->arrivals[to] = arc;
            if (work->sides[to] == FAR_SIDE)
                return to;
            FEM_PUSH(*queue, to);
        }
    }
    return FEM_NONE;
}

/* Leaves `reached` set on the near side of the cut. Every path crosses a broken wall, so the flow
 * along it is finite. */
static void saturate(flow *work)
{
    fem_indices queue = {0};
    for (uint32_t end = search(work, &queue); end != FEM_NONE; end = search(work, &queue)) {
        double room = HUGE_VAL;
        for (uint32_t p = end; work->sides[p] != NEAR_SIDE; p = tail(work, work->arrivals[p]))
            room = fem_min(room, work->capacities[work->arrivals[p]]);
        for (uint32_t p = end; work->sides[p] != NEAR_SIDE; p = tail(work, work->arrivals[p])) {
            work->capacities[work->arrivals[p]] -= room;
            work->capacities[work->arrivals[p] ^ 1] += room;
        }
    }
    fem_free(queue.items);
}

static void add_cut(fem_indices *faces, const sim_rbsm *network, const sim_traction *tensions,
                    const uint32_t *parts, size_t part_count)
{
    size_t count = network->own_count, arc_count = 2 * network->bonds.count;
    fem_pool pool = {0};
    flow work = {network, FEM_TAKE(&pool, allegiance, count), FEM_TAKE(&pool, double, arc_count),
                 .arrivals = FEM_TAKE(&pool, uint32_t, count),
                 .reached = FEM_TAKE(&pool, bool, count)};
    uint32_t chief[2], *tails = FEM_TAKE(&pool, uint32_t, arc_count);
    for (uint32_t arc = 0; arc < arc_count; arc++)
        tails[arc] = tail(&work, arc);
    work.arcs = fem_groups_by_label(tails, arc_count, count);
    find_main_parts(chief, network, parts, part_count);
    take_sides(&work, parts, chief);
    set_capacities(&work, tensions, parts, chief[0]);
    saturate(&work);
    for (size_t b = 0; b < network->bonds.count; b++) {
        const sim_bond *bond = &network->bonds.items[b];
        if (work.reached[bond->ends[0]] != work.reached[bond->ends[1]])
            sim_rbsm_add_faces(faces, network, bond);
    }
    fem_groups_free(&work.arcs);
    fem_pool_free(&pool);
}

bool sim_crack_cut(fem_indices *faces, const sim_rbsm *network, const sim_traction *tensions)
{
    size_t count = 0, before = faces->count;
    uint32_t *parts = sim_rbsm_parts(network, &count);
    if (count > 2) /* the ground is a part of its own */
        add_cut(faces, network, tensions, parts, count);
    fem_free(parts);
    return faces->count > before;
}
