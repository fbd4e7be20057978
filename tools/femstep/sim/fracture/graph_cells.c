/* The tets and cells of a fracture graph. */
#include "body/quadratic.h"
#include "fracture/graph.h"
#include "mechanics/recovery.h"

/* The squared Mahalanobis distance of a whole tet's corner from its material. */
static const double CORNER_REMOTENESS = 15;

static fem_vec3 coordinates(fem_barycentric point)
{
    return fem_vec(point.at[1], point.at[2], point.at[3]);
}

/* As in mechanics/recovery.h, a tet counts less the further its field is extrapolated. */
static void find_extrapolations(sim_extrapolation *corners, const fem_mesh *mesh, size_t tet,
                                double volume)
{
    fem_tet_point points[FEM_TET_POINTS];
    fem_vec3 places[FEM_TET_POINTS], slopes[FEM_TET_POINTS], centre = {0};
    fem_tet_quadrature(points, mesh, tet);
    for (int q = 0; q < FEM_TET_POINTS; q++) {
        places[q] = coordinates(points[q].at);
        centre = fem_add_scaled(centre, 0.25, places[q]);
    }
    fem_tet_gradients(slopes, places, (const uint32_t[]){0, 1, 2, 3});
    for (int c = 0; c < 4; c++) {
        fem_barycentric extreme = fem_tet_extreme(mesh, tet, c);
        double remoteness = 0;
        for (int q = 0; q < FEM_TET_POINTS; q++) {
            double offset = fem_dot(slopes[q], fem_sub(coordinates(extreme), centre));
            corners[c].shares[q] = (float)(0.25 + offset);
            remoteness += 4 * offset * offset;
        }
        corners[c].place = fem_float4_from(fem_tet_rest_point(mesh, tet, extreme));
        corners[c].weight = (float)(volume * pow(2 / (1 + remoteness / CORNER_REMOTENESS), 2));
    }
}

static void measure_tets(sim_fracture_graph *graph, const fem_mesh *mesh)
{
    graph->tet_volumes = FEM_TAKE(&graph->pool, float, mesh->tet_count);
    graph->tet_centres = FEM_TAKE(&graph->pool, fem_float4, mesh->tet_count);
    if (mesh->edges)
        graph->extrapolations = FEM_TAKE(&graph->pool, sim_extrapolation, 4 * mesh->tet_count);
    fem_vec3 *centres = fem_mesh_centres(mesh);
    double material = 0, sides = 0;
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double whole = fem_tet_volume(mesh->nodes, mesh->tets[t]);
        double volume = fem_max(fem_mesh_fill(mesh, t), 1e-9) * whole;
        graph->tet_volumes[t] = (float)volume;
        graph->tet_centres[t] = fem_float4_from(centres[t]);
        if (mesh->edges)
            find_extrapolations(graph->extrapolations + 4 * t, mesh, t, volume);
        material += volume;
        sides += volume * cbrt(5 * whole);
    }
    fem_free(centres);
    graph->spacing = sides / material;
    graph->node_volume = 4 * material / (double)mesh->node_count;
}

void sim_graph_find_cells(sim_fracture_graph *graph, const sim_model *model)
{
    const fem_mesh *mesh = &model->unbroken.mesh;
    const uint32_t *regions = model->asset.cracks.tet_cells;
    measure_tets(graph, mesh);
    graph->tet_cells = fem_pool_adopt(&graph->pool, fem_sets_new(mesh->tet_count));
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++) {
        uint32_t beyond = graph->neighbours[face];
        if (beyond < face && graph->marks[face] == FEM_NONE &&
            regions[face / 4] == regions[beyond / 4])
            fem_sets_join(graph->tet_cells, face / 4, beyond / 4);
    }
    graph->cell_count = fem_sets_number(graph->tet_cells, mesh->tet_count);
    graph->cells = FEM_TAKE(&graph->pool, sim_cell, graph->cell_count);
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        sim_cell *cell = &graph->cells[graph->tet_cells[t]];
        cell->tet = t;
        cell->volume += graph->tet_volumes[t];
        cell->centre =
            fem_add_scaled(cell->centre, graph->tet_volumes[t] / cell->volume,
                           fem_sub(fem_from_float4(graph->tet_centres[t]), cell->centre));
    }
    for (size_t t = 0; t < mesh->tet_count; t++) {
        sim_cell *cell = &graph->cells[graph->tet_cells[t]];
        cell->radius = fem_max(cell->radius,
                               fem_distance(fem_from_float4(graph->tet_centres[t]), cell->centre));
    }
}
