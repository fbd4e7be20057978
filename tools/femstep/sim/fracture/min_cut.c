/* A crack that follows cell boundaries has dead ends, slivers and undercuts that interlock its two
 * sides, which a real one would not. So it is replaced by the minimum cut (Edmonds and Karp, 1972)
 * through the cells beside it. */
#include "fracture/crack_growth.h"

/* The cost of cutting an interface, per area: one that the crack broke, and one that it did not. */
static const double BROKEN = 0.3, INTACT = 1;

/* The factor on the cost of an interface whose normal has a smaller cosine with the separation. */
static const double UNDERCUT = 30, MIN_COSINE = 0.05;

typedef enum { UNASSIGNED, SOURCE, SINK } terminal;

typedef struct {
    const sim_rbsm *rbsm;
    terminal *terminals;   /* of each particle */
    double *capacities;    /* arc 2 b + e leaves end e of bond b */
    fem_groups arcs;       /* by the particle that they leave */
    uint32_t *parent_arcs; /* the arc by which the last search reached each particle */
    bool *reached;
} flow;

/* The two main components: the constrained ones first, then the heaviest. */
static void find_main_components(uint32_t main_pair[2], const sim_rbsm *rbsm,
                                 const uint32_t *components, size_t count)
{
    double *weights = FEM_NEW(double, count), total = 0;
    for (size_t p = SIM_GROUND + 1; p < rbsm->own_count; p++)
        total += 1 / rbsm->particles.items[p].inverse_mass;
    for (size_t p = SIM_GROUND + 1; p < rbsm->own_count; p++) {
        const sim_particle *particle = &rbsm->particles.items[p];
        weights[components[p]] += 1 / particle->inverse_mass + (particle->constrained ? total : 0);
    }
    for (int i = 0; i < 2; i++) {
        main_pair[i] = 0;
        for (uint32_t component = 1; component < count; component++)
            main_pair[i] = weights[component] > weights[main_pair[i]] ? component : main_pair[i];
        weights[main_pair[i]] = 0;
    }
    fem_free(weights);
}

/* A main component's terminals are its cells that are constrained or away from the crack; if it has
 * none such, all its cells. */
static void assign_terminals(flow *work, const uint32_t *components, const uint32_t main_pair[2])
{
    const sim_rbsm *rbsm = work->rbsm;
    bool *on_crack = FEM_NEW(bool, rbsm->own_count);
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const uint32_t *ends = rbsm->bonds.items[b].ends;
        if (components[ends[0]] != components[ends[1]])
            on_crack[ends[0]] = on_crack[ends[1]] = true;
    }
    for (int i = 0; i < 2; i++)
        for (int pass = 0, kept = 0; pass < 2 && !kept; pass++)
            for (size_t p = 0; p < rbsm->own_count; p++)
                if (components[p] == main_pair[i] &&
                    (pass == 1 || !on_crack[p] || rbsm->particles.items[p].constrained)) {
                    work->terminals[p] = i ? SINK : SOURCE;
                    kept++;
                }
    fem_free(on_crack);
}

/* The sum of area times normal over the faces that were closed, and whether all can open. */
static fem_vec3 interface_area(const sim_rbsm *rbsm, const sim_bond *bond,
                               const sim_traction *tractions, bool *breakable)
{
    const sim_interface *interface = &rbsm->graph->interfaces.items[bond->interface];
    fem_vec3 sum = {0};
    *breakable = true;
    for (uint32_t p = interface->first_face; p < interface->end_face; p++) {
        const sim_crack_face *face = &rbsm->graph->faces.items[p];
        if (!sim_crack_face_closed(face, rbsm->piece->body->topology.faces_open))
            continue;
        sum = fem_add_scaled(sum, face->area, face->normal);
        *breakable &= tractions[p].strength > 0 && tractions[p].strength < HUGE_VALF;
    }
    return sum;
}

static void set_capacities(flow *work, const sim_traction *tractions, const uint32_t *components,
                           uint32_t source)
{
    const sim_rbsm *rbsm = work->rbsm;
    fem_vec3 separation = {0};
    bool breakable = false;
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const sim_bond *bond = &rbsm->bonds.items[b];
        int sign = (components[bond->ends[0]] == source) - (components[bond->ends[1]] == source);
        if (sign != 0)
            separation =
                fem_add_scaled(separation, sign, interface_area(rbsm, bond, tractions, &breakable));
    }
    separation = fem_unit(separation);
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const sim_bond *bond = &rbsm->bonds.items[b];
        fem_vec3 area = interface_area(rbsm, bond, tractions, &breakable);
        double cost = fem_length(area) * (bond->integrity > 0 ? INTACT : BROKEN);
        for (size_t end = 0; end < 2; end++) {
            double cosine = fem_dot(fem_unit(area), separation) * (end ? -1 : 1);
            work->capacities[2 * b + end] =
                breakable ? cost * (cosine > MIN_COSINE ? 1 : UNDERCUT) : HUGE_VAL;
        }
    }
}

static uint32_t tail(const flow *work, uint32_t arc)
{
    return work->rbsm->bonds.items[arc / 2].ends[arc % 2];
}

/* Breadth-first search from the source along arcs with residual capacity. Returns the first cell of
 * the sink that it reaches, or FEM_NONE. */
static uint32_t search(flow *work, fem_indices *queue)
{
    queue->count = 0;
    for (uint32_t p = 0; p < work->rbsm->own_count; p++) {
        work->reached[p] = work->terminals[p] == SOURCE;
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
            work->parent_arcs[to] = arc;
            if (work->terminals[to] == SINK)
                return to;
            FEM_PUSH(*queue, to);
        }
    }
    return FEM_NONE;
}

/* Leaves `reached` set on the source's side of the cut. Every path crosses a broken interface, so
 * the flow along it is finite. */
static void max_flow(flow *work)
{
    fem_indices queue = {0};
    for (uint32_t end = search(work, &queue); end != FEM_NONE; end = search(work, &queue)) {
        double residual = HUGE_VAL;
        for (uint32_t p = end; work->terminals[p] != SOURCE; p = tail(work, work->parent_arcs[p]))
            residual = fem_min(residual, work->capacities[work->parent_arcs[p]]);
        for (uint32_t p = end; work->terminals[p] != SOURCE; p = tail(work, work->parent_arcs[p])) {
            work->capacities[work->parent_arcs[p]] -= residual;
            work->capacities[work->parent_arcs[p] ^ 1] += residual;
        }
    }
    fem_free(queue.items);
}

bool sim_crack_cut(fem_indices *marks, const sim_rbsm *rbsm, const sim_traction *tractions)
{
    size_t component_count = 0, before = marks->count;
    uint32_t *components = sim_rbsm_components(rbsm, &component_count);
    if (component_count <= 2) { /* the ground is a component of its own */
        fem_free(components);
        return false;
    }
    size_t count = rbsm->own_count, arc_count = 2 * rbsm->bonds.count;
    fem_pool pool = {0};
    flow work = {rbsm, FEM_TAKE(&pool, terminal, count), FEM_TAKE(&pool, double, arc_count),
                 .parent_arcs = FEM_TAKE(&pool, uint32_t, count),
                 .reached = FEM_TAKE(&pool, bool, count)};
    uint32_t main_pair[2], *tails = FEM_TAKE(&pool, uint32_t, arc_count);
    for (uint32_t arc = 0; arc < arc_count; arc++)
        tails[arc] = tail(&work, arc);
    work.arcs = fem_groups_by_label(tails, arc_count, count);
    find_main_components(main_pair, rbsm, components, component_count);
    assign_terminals(&work, components, main_pair);
    set_capacities(&work, tractions, components, main_pair[0]);
    max_flow(&work);
    for (size_t b = 0; b < rbsm->bonds.count; b++) {
        const sim_bond *bond = &rbsm->bonds.items[b];
        if (work.reached[bond->ends[0]] != work.reached[bond->ends[1]])
            sim_rbsm_add_faces(marks, rbsm, bond);
    }
    fem_groups_free(&work.arcs);
    fem_pool_free(&pool);
    fem_free(components);
    return marks->count > before;
}
