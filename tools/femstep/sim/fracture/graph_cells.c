/* Partitioning a body into rigid cells. The RBSM must be able to bend as the body does, so a large
 * region of the pattern is bisected until its parts are small enough. */
#include "fracture/graph.h"

/* A cell is bisected while it has more than this fraction of the body, and more tets than this. */
static const double MAX_SHARE = 1.0 / 32;
enum { FEW_TETS = 40 };

/* A part with under this fraction of the maximum volume is merged with a neighbour. */
static const double SLIVER_SHARE = 0.12;

typedef struct {
    const sim_fracture_graph *graph;
    size_t tet_count;
    fem_vec3 *centres;
    double *volumes;
    double max_volume; /* [m^3] */
    uint32_t *labels;
    size_t label_count;
} partitioner;

/* Relabels the tets by the parts that unmarked faces join within each label. */
static void keep_connected(partitioner *work)
{
    uint32_t *sets = fem_sets_new(work->tet_count);
    for (uint32_t face = 0; face < 4 * work->tet_count; face++) {
        uint32_t beyond = work->graph->neighbours[face];
        if (beyond < face && work->graph->marks[face] == FEM_NONE &&
            work->labels[face / 4] == work->labels[beyond / 4])
            fem_sets_join(sets, face / 4, beyond / 4);
    }
    work->label_count = fem_sets_number(sets, work->tet_count);
    fem_free(work->labels);
    work->labels = sets;
}

/* Splits at the centroid, across the coordinate axis of greatest variance. */
static bool bisect(partitioner *work, const uint32_t *tets, size_t count)
{
    double volume = 0;
    fem_vec3 centre = {0}, spread = {0};
    for (size_t i = 0; i < count; i++) {
        volume += work->volumes[tets[i]];
        centre = fem_add_scaled(centre, work->volumes[tets[i]], work->centres[tets[i]]);
    }
    if (volume <= work->max_volume || count <= FEW_TETS)
        return false;
    centre = fem_scale(centre, 1 / volume);
    for (size_t i = 0; i < count; i++)
        for (int a = 0; a < 3; a++)
            spread.at[a] +=
                work->volumes[tets[i]] * pow(work->centres[tets[i]].at[a] - centre.at[a], 2);
    int axis = spread.x >= fem_max(spread.y, spread.z) ? 0 : 1 + (spread.z > spread.y);
    size_t moved = 0;
    for (size_t i = 0; i < count; i++)
        if (work->centres[tets[i]].at[axis] > centre.at[axis]) {
            work->labels[tets[i]] = (uint32_t)work->label_count;
            moved++;
        }
    work->label_count++;
    return moved > 0 && moved < count;
}

static void merge_slivers(partitioner *work)
{
    double *volumes = FEM_NEW(double, work->label_count);
    uint32_t *sets = fem_sets_new(work->label_count);
    for (size_t t = 0; t < work->tet_count; t++)
        volumes[work->labels[t]] += work->volumes[t];
    for (size_t face = 0; face < 4 * work->tet_count; face++) {
        uint32_t beyond = work->graph->neighbours[face];
        if (beyond == FEM_NONE || work->graph->marks[face] != FEM_NONE)
            continue;
        uint32_t own = fem_sets_find(sets, work->labels[face / 4]),
                 other = fem_sets_find(sets, work->labels[beyond / 4]);
        if (own != other && volumes[own] < SLIVER_SHARE * work->max_volume) {
            volumes[own] = volumes[other] = volumes[own] + volumes[other];
            fem_sets_join(sets, own, other);
        }
    }
    size_t count = fem_sets_number(sets, work->label_count);
    for (size_t t = 0; t < work->tet_count; t++)
        work->labels[t] = sets[work->labels[t]];
    work->label_count = count;
    fem_free(sets);
    fem_free(volumes);
}

static void find_cell_masses(sim_fracture_graph *graph, const partitioner *work,
                             const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        sim_rigid_cell *cell = &graph->cells[graph->tet_cells[t]];
        const fem_material *material = fem_element_material(&model->asset.materials, t);
        double mass = work->volumes[t] * material->density;
        cell->tet = t;
        cell->volume += work->volumes[t];
        cell->young += work->volumes[t] / cell->volume * (material->young - cell->young);
        cell->mass += mass;
        cell->centre = fem_add_scaled(cell->centre, mass / cell->mass,
                                      fem_sub(work->centres[t], cell->centre));
    }
    for (size_t t = 0; t < mesh->tet_count; t++) {
        sim_rigid_cell *cell = &graph->cells[graph->tet_cells[t]];
        double mass = work->volumes[t] * fem_element_material(&model->asset.materials, t)->density;
        for (int i = 0; i < 4; i++) {
            fem_vec3 arm = fem_sub(mesh->nodes[mesh->tets[t][i]], cell->centre);
            cell->moment += 2 * mass * fem_mesh_mass_share(mesh, t, i) * fem_dot(arm, arm) / 3;
        }
    }
}

void sim_graph_find_cells(sim_fracture_graph *graph, const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    graph->tet_volumes = FEM_TAKE(&graph->pool, float, mesh->tet_count);
    partitioner work = {
        graph, mesh->tet_count, FEM_NEW(fem_vec3, mesh->tet_count),
        FEM_NEW(double, mesh->tet_count),
        .labels = fem_copy(model->asset.cracks.tet_cells, mesh->tet_count, sizeof(uint32_t))};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        work.volumes[t] = fem_tet_volume(mesh->nodes, mesh->tets[t]) * fem_mesh_fill(mesh, t);
        graph->tet_volumes[t] = (float)work.volumes[t];
        work.max_volume += MAX_SHARE * work.volumes[t];
        for (int i = 0; i < 4; i++)
            work.centres[t] = fem_add_scaled(work.centres[t], fem_mesh_mass_share(mesh, t, i),
                                             mesh->nodes[mesh->tets[t][i]]);
    }
    for (bool divided = true; divided;) {
        keep_connected(&work);
        size_t count = work.label_count;
        fem_groups groups = fem_groups_by_label(work.labels, work.tet_count, count);
        divided = false;
        for (size_t g = 0; g < count; g++)
            divided |= bisect(&work, sim_group(&groups, g).items, sim_group(&groups, g).count);
        fem_groups_free(&groups);
    }
    merge_slivers(&work);
    graph->tet_cells = fem_pool_adopt(&graph->pool, work.labels);
    graph->cell_count = work.label_count;
    graph->cells = FEM_TAKE(&graph->pool, sim_rigid_cell, graph->cell_count);
    find_cell_masses(graph, &work, model);
    fem_free(work.centres);
    fem_free(work.volumes);
}
