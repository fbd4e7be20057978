/* Dividing a body into grains. Rigid grains must be able to bend as the body does, so a large cell
 * is halved until its parts are small enough. */
#include "fracture/graph.h"

/* A grain is halved while it has more than this share of the body, and more tets than this. */
static const double LARGEST_SHARE = 1.0 / 32;
enum { FEW_TETS = 40 };

/* A part that halving leaves with under this share of the largest grain joins a neighbour. */
static const double SCRAP_SHARE = 0.12;

typedef struct {
    const sim_fracture_graph *fabric;
    size_t tet_count;
    fem_vec3 *centres;
    double *volumes;
    double largest; /* [m^3] */
    uint32_t *labels;
    size_t label_count;
} graining;

/* Relabels the tets by the parts that unmarked faces join within each label. */
static void keep_connected(graining *work)
{
    uint32_t *sets = fem_sets_new(work->tet_count);
    for (uint32_t face = 0; face < 4 * work->tet_count; face++) {
        uint32_t beyond = work->fabric->neighbours[face];
        if (beyond < face && work->fabric->marks[face] == FEM_NONE &&
            work->labels[face / 4] == work->labels[beyond / 4])
            fem_sets_join(sets, face / 4, beyond / 4);
    }
    work->label_count = fem_sets_number(sets, work->tet_count);
    fem_free(work->labels);
    work->labels = sets;
}

/* Cuts across the axis along which the material is spread widest. */
static bool halve(graining *work, const uint32_t *tets, size_t count)
{
    double volume = 0;
    fem_vec3 centre = {0}, spread = {0};
    for (size_t i = 0; i < count; i++) {
        volume += work->volumes[tets[i]];
        centre = fem_add_scaled(centre, work->volumes[tets[i]], work->centres[tets[i]]);
    }
    if (volume <= work->largest || count <= FEW_TETS)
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

static bool halve_large(graining *work)
{
    size_t count = work->label_count;
    fem_groups groups = fem_groups_by_label(work->labels, work->tet_count, count);
    bool any = false;
    for (size_t g = 0; g < count; g++)
        any |= halve(work, groups.members + groups.start[g], groups.start[g + 1] - groups.start[g]);
    fem_groups_free(&groups);
    return any;
}

static void absorb_scraps(graining *work)
{
    double *volumes = FEM_NEW(double, work->label_count);
    uint32_t *sets = fem_sets_new(work->label_count);
    for (size_t t = 0; t < work->tet_count; t++)
        volumes[work->labels[t]] += work->volumes[t];
    for (size_t face = 0; face < 4 * work->tet_count; face++) {
        uint32_t beyond = work->fabric->neighbours[face];
        if (beyond == FEM_NONE || work->fabric->marks[face] != FEM_NONE)
            continue;
        uint32_t own = fem_sets_find(sets, work->labels[face / 4]),
                 other = fem_sets_find(sets, work->labels[beyond / 4]);
        if (own != other && volumes[own] < SCRAP_SHARE * work->largest) {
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

static void weigh_grains(sim_fracture_graph *graph, const graining *work, const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        sim_rigid_cell *grain = &graph->grains[graph->tet_grains[t]];
        const fem_material *material = fem_element_material(&model->asset.materials, t);
        double mass = work->volumes[t] * material->density;
        grain->tet = t;
        grain->volume += work->volumes[t];
        grain->young += work->volumes[t] / grain->volume * (material->young - grain->young);
        grain->mass += mass;
        grain->centre = fem_add_scaled(grain->centre, mass / grain->mass,
                                       fem_sub(work->centres[t], grain->centre));
    }
    for (size_t t = 0; t < mesh->tet_count; t++) {
        sim_rigid_cell *grain = &graph->grains[graph->tet_grains[t]];
        double mass = work->volumes[t] * fem_element_material(&model->asset.materials, t)->density;
        for (int i = 0; i < 4; i++) {
            fem_vec3 arm = fem_sub(mesh->nodes[mesh->tets[t][i]], grain->centre);
            grain->moment += 2 * mass * fem_mesh_mass_share(mesh, t, i) * fem_dot(arm, arm) / 3;
        }
    }
}

void sim_graph_find_cells(sim_fracture_graph *graph, const sim_model *model)
{
    const fem_mesh *mesh = &model->asset.mesh;
    graph->tet_volumes = FEM_TAKE(&graph->pool, float, mesh->tet_count);
    graining work = {
        graph, mesh->tet_count, FEM_NEW(fem_vec3, mesh->tet_count),
        FEM_NEW(double, mesh->tet_count),
        .labels = fem_copy(model->asset.cracks.tet_cells, mesh->tet_count, sizeof(uint32_t))};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        work.volumes[t] = fem_tet_volume(mesh->nodes, mesh->tets[t]) * fem_mesh_fill(mesh, t);
        graph->tet_volumes[t] = (float)work.volumes[t];
        work.largest += LARGEST_SHARE * work.volumes[t];
        for (int i = 0; i < 4; i++)
            work.centres[t] = fem_add_scaled(work.centres[t], fem_mesh_mass_share(mesh, t, i),
                                             mesh->nodes[mesh->tets[t][i]]);
    }
    do
        keep_connected(&work);
    while (halve_large(&work));
    absorb_scraps(&work);
    graph->tet_grains = fem_pool_adopt(&graph->pool, work.labels);
    graph->grain_count = work.label_count;
    graph->grains = FEM_TAKE(&graph->pool, sim_rigid_cell, graph->grain_count);
    weigh_grains(graph, &work, model);
    fem_free(work.centres);
    fem_free(work.volumes);
}
