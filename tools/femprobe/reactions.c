#include "reactions.h"

#include "body/quadratic.h"

/* The nodes that femplace holds for a region may lie outside it: those with at least this share of
 * a part of its face or boundary, in a linear and in a quadratic tet. */
static const double LINEAR_SHARE = 0.2, QUADRATIC_SHARE = 0.01;

/* A support between the nodes counts within this share of the body's size. */
static const double MARGIN = 2e-4;

static void choose_near_parts(bool *held, const fem_mesh *mesh, const fem_tet_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        uint32_t nodes[FEM_TET_NODES];
        fem_measure weights = fem_part_weights(&parts->items[i], mesh);
        double least = (mesh->edges ? QUADRATIC_SHARE : LINEAR_SHARE) * fem_measure_total(&weights);
        for (int n = 0, count = fem_element_nodes(nodes, mesh, parts->items[i].tet); n < count; n++)
            held[nodes[n]] |= weights.at[n] >= least;
    }
}

/* The nodes that have most of their material in the region. */
static void choose_inside(bool *held, const fem_mesh *mesh, const float *shares)
{
    double *balance = FEM_NEW(double, mesh->node_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        uint32_t nodes[FEM_TET_NODES];
        for (int n = 0, count = fem_element_nodes(nodes, mesh, t); n < count; n++)
            balance[nodes[n]] += fem_mesh_fill(mesh, t) * (shares[t] - 0.9);
    }
    for (size_t n = 0; n < mesh->node_count; n++)
        held[n] |= balance[n] > 0;
    free(balance);
}

void reactions_choose(selected_body *selected, const fem_indices *nodes)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    const fem_coverage *coverage = &selected->coverage;
    selected->held = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; i < nodes->count; i++)
        selected->held[nodes->items[i]] = true;
    if (coverage->kind == FEM_COVERS_FACE)
        choose_near_parts(selected->held, mesh, &coverage->face);
    else if (!mesh->edges)
        choose_near_parts(selected->held, mesh, &coverage->section);
    if (coverage->kind == FEM_COVERS_VOLUME)
        choose_inside(selected->held, mesh, selected->shares);
}

static bool is_in_region(const selected_body *selected, size_t support)
{
    const fem_body_state *state = selected->state;
    uint32_t node = state->support_nodes[support];
    if (state->body->kind == FEM_RIGID)
        return true;
    if (node != FEM_NONE)
        return selected->held[state->topology.node_origins[node]];
    fem_vec3 point = fem_from_floats(state->supports[support].rest);
    fem_vec3 nearest = selected->region->kind == FEM_REGION_NEAR
                           ? selected->coverage.bounds.low
                           : fem_region_nearest(selected->region, point);
    return fem_distance(point, nearest) <= MARGIN * selected->size;
}

size_t reactions_add(fem_vec3 *force, fem_vec3 *moment, const selected_body *selected,
                     fem_vec3 about)
{
    const fem_body_state *state = selected->state;
    if (state->body->kind == FEM_RIGID && state->support_count == 0) {
        fem_vec3 centre = fem_material_point(state, 0, state->asset.rigid.centre);
        *force = fem_add(*force, state->report.pin_force);
        *moment = fem_add(*moment, fem_cross(fem_sub(centre, about), state->report.pin_force));
        return 1;
    }
    fem_vec3 sum = {0};
    size_t count = 0;
    for (size_t s = 0; s < state->support_count; s++)
        if (is_in_region(selected, s)) {
            sum = fem_add(sum, fem_from_floats(state->supports[s].force));
            *moment = fem_add(*moment, fem_from_floats(state->supports[s].moment));
            count++;
        }
    *moment = fem_add(*moment, fem_cross(fem_sub(state->placement.translation, about), sum));
    *force = fem_add(*force, count == state->support_count ? state->report.pin_force : sum);
    return count;
}
