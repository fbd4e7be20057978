/* Cracks of a shell that follow the sides marked by a pattern. */

#include "fracture/tear.h"

typedef struct {
    uint32_t node;
    uint32_t count; /* of edges that the crack has run */
} front;

/* `nearby` is the greatest strain of an impact on the nodes for which this one stands. */
static double overload(const sim_tear *tear, const sim_strain *strains, double nearby,
                       uint32_t node, sim_spoke spoke)
{
    const sim_tear_graph *graph = tear->graph;
    uint32_t crack = sim_side_crack(graph, spoke.side);
    if (crack == FEM_NONE || graph->body->asset->tears.roaming[crack] || tear->open[spoke.side])
        return 0;
    const fem_vec3 *rest = graph->mesh->nodes;
    fem_vec3 across =
        fem_unit(fem_cross(graph->nodes[node].normal, fem_sub(rest[spoke.end], rest[node])));
    double sum =
        sim_strain_along(&strains[node], across) + sim_strain_along(&strains[spoke.end], across);
    return fem_max(sum / 2, nearby) / graph->limits[spoke.side];
}

void sim_tear_grow_pattern(sim_tear *tear, const sim_strain *strains)
{
    const sim_tear_graph *graph = tear->graph;
    FEM_LIST(front) fronts = {0};
    double *nearby = FEM_NEW(double, graph->mesh->node_count);
    for (uint32_t n = 0; n < graph->mesh->node_count; n++) {
        uint32_t proxy = graph->nodes[n].proxy;
        if (proxy != FEM_NONE && proxy != n && strains[n].impact_strain > 0)
            nearby[proxy] = fem_max(nearby[proxy], strains[n].major);
    }
    for (uint32_t n = 0; n < graph->mesh->node_count; n++)
        if (strains[n].major > 0)
            FEM_PUSH(fronts, (front){n, graph->nodes[n].role == SIM_TEAR_NODE_TIP});
    for (size_t next = 0; next < fronts.count; next++) {
        front at = fronts.items[next];
        double intensity = at.count > 0 ? sim_tear_intensity(tear, at.node, at.count - 1) : 1;
        for (size_t i = 0; i < sim_spoke_count(graph, at.node); i++) {
            sim_spoke spoke = sim_spoke_at(graph, at.node, i);
            if (!(intensity * overload(tear, strains, nearby[at.node], at.node, spoke) > 1))
                continue;
            sim_tear_open(tear, spoke.side);
            FEM_PUSH(fronts, (front){spoke.end, at.count + 1});
            if (at.count == 0)
                FEM_PUSH(fronts, (front){at.node, 1});
        }
    }
    fem_free(nearby);
    fem_free(fronts.items);
}
