#include "fracture/fabric.h"

#include <string.h>

/* Breaking a piece off takes at least the energy that this share of a mean grain holds at its
 * strength. */
static const double LEAST_GRAINS = 1;

/* And at least this share of the moment that breaks a cube of that size. */
static const double LEAST_SECTION = 0.25;

/* The bound on stress that a solid's strain_measure gives is trusted to this share. */
static const double MEASURE_SHARE = 0.05;

void fem_fabric_join_corners(const fem_fabric *fabric, uint32_t node, const uint8_t *open,
                             uint32_t *sets)
{
    const uint32_t *range = fabric->corners.start + node;
    memcpy(sets, fabric->wedges + range[0], (range[1] - range[0]) * sizeof *sets);
    for (uint32_t s = fabric->seam_starts[node]; s < fabric->seam_starts[node + 1]; s++) {
        const fem_seam *seam = &fabric->seams.items[s];
        if (!open[seam->mark])
            fem_sets_join(sets, seam->corners[0], seam->corners[1]);
    }
}

/* And the node's seams. `places` is scratch, with room for each tet. */
static void find_wedges(fem_fabric *fabric, uint32_t node, uint32_t *places)
{
    const uint32_t *corners = fabric->corners.members + fabric->corners.start[node];
    uint32_t *sets = fabric->wedges + fabric->corners.start[node];
    uint32_t count = fabric->corners.start[node + 1] - fabric->corners.start[node];
    for (uint32_t i = 0; i < count; i++)
        sets[i] = places[corners[i] / 4] = i;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t other = 1; other < 4; other++) {
            uint32_t face = corners[i] ^ other, beyond = fabric->neighbours[face];
            if (beyond < face && fabric->marks[face] == FEM_NONE)
                fem_sets_join(sets, i, places[beyond / 4]);
            else if (beyond < face)
                FEM_PUSH(fabric->seams, (fem_seam){{i, places[beyond / 4]}, fabric->marks[face]});
        }
    for (uint32_t i = 0; i < count; i++)
        sets[i] = sets[sets[i]];
    fabric->seam_starts[node + 1] = (uint32_t)fabric->seams.count;
}

static void find_fans(fem_fabric *fabric, const fem_body_state *actor)
{
    const fem_mesh *mesh = &actor->mesh;
    fabric->corners = fem_groups_by_label(&mesh->tets[0][0], 4 * mesh->tet_count, mesh->node_count);
    fabric->fans = FEM_TAKE(&fabric->pool, uint32_t, 4 * mesh->tet_count);
    fabric->wedges = FEM_TAKE(&fabric->pool, uint32_t, 4 * mesh->tet_count);
    fabric->seam_starts = FEM_TAKE(&fabric->pool, uint32_t, mesh->node_count + 1);
    fem_indices sets = {0};
    uint32_t *places = FEM_NEW(uint32_t, mesh->tet_count);
    for (uint32_t node = 0; node < mesh->node_count; node++) {
        const uint32_t *corners = fabric->corners.members + fabric->corners.start[node];
        uint32_t count = fabric->corners.start[node + 1] - fabric->corners.start[node];
        FEM_RESERVE(sets, count + 1);
        find_wedges(fabric, node, places);
        fem_fabric_join_corners(fabric, node, actor->faces_open, sets.items);
        bool pinched = false;
        for (uint32_t i = 0; i < count; i++) {
            fabric->fans[corners[i]] = corners[fem_sets_find(sets.items, i)];
            pinched |= fabric->fans[corners[i]] != corners[0];
        }
        if (pinched)
            FEM_PUSH(fabric->pinches, node);
    }
    free(sets.items);
    free(places);
}

uint32_t *fem_fabric_parts(const fem_fabric *fabric, const uint8_t *open)
{
    uint32_t *parts = fem_sets_new(fabric->grain_count);
    for (size_t w = 0; w < fabric->walls.count; w++) {
        const fem_wall *wall = &fabric->walls.items[w];
        uint32_t p = wall->first_pane;
        while (p < wall->end_pane && !fem_pane_closed(&fabric->panes.items[p], open))
            p++;
        if (p < wall->end_pane)
            fem_sets_join(parts, wall->grains[0], wall->grains[1]);
    }
    fem_sets_number(parts, fabric->grain_count);
    return parts;
}

static void find_limits(fem_fabric *fabric, const fem_body_state *actor)
{
    double volume = 0;
    for (size_t g = 0; g < fabric->grain_count; g++)
        volume += fabric->grains[g].volume;
    fabric->node_volume = 4 * volume / (double)actor->mesh.node_count;
    double grain = volume / (double)fabric->grain_count;
    fabric->grain_size = cbrt(grain);
    fabric->least_energy = fabric->least_measure = fabric->least_moment = HUGE_VAL;
    fabric->least_strength = HUGE_VAL;
    for (size_t p = 0; p < fabric->panes.count; p++) {
        const fem_pane *pane = &fabric->panes.items[p];
        const fem_material *material = fem_element_material(&actor->materials, pane->face / 4);
        double square = pane->strength * pane->strength;
        double modulus = 2 * fem_material_mu(material) + fabs(fem_material_lambda(material));
        fabric->least_measure =
            fem_min(fabric->least_measure, MEASURE_SHARE * fabric->node_volume * square / modulus);
        fabric->tears |= isfinite(pane->tear);
        if (!fabric->walls.items[pane->wall].brittle)
            continue;
        fabric->least_strength = fem_min(fabric->least_strength, pane->strength);
        fabric->least_energy =
            fem_min(fabric->least_energy, LEAST_GRAINS * grain * square / (2 * material->young));
        fabric->least_moment =
            fem_min(fabric->least_moment, LEAST_SECTION * grain * pane->strength / 6);
    }
}

fem_fabric *fem_fabric_new(const fem_body_state *actor)
{
    const fem_mesh *mesh = &actor->mesh;
    fem_fabric *fabric = FEM_NEW(fem_fabric, 1);
    fabric->neighbours = fem_pool_adopt(&fabric->pool, fem_mesh_neighbours(mesh));
    fabric->marks = FEM_TAKE(&fabric->pool, uint32_t, 4 * mesh->tet_count);
    memset(fabric->marks, 0xff, 4 * mesh->tet_count * sizeof *fabric->marks);
    for (uint32_t f = 0; f < actor->cracks.face_count; f++) {
        const uint32_t *pair = actor->cracks.faces[f];
        if (fabric->neighbours[pair[0]] == pair[1])
            fabric->marks[pair[0]] = fabric->marks[pair[1]] = f;
    }
    find_fans(fabric, actor);
    fem_grains_find(fabric, actor);
    fem_walls_find(fabric, actor);
    fabric->grain_parts =
        fem_pool_adopt(&fabric->pool, fem_fabric_parts(fabric, actor->faces_open));
    find_limits(fabric, actor);
    return fabric;
}

void fem_fabric_free(fem_fabric *fabric)
{
    if (!fabric)
        return;
    fem_groups_free(&fabric->corners);
    fem_groups_free(&fabric->node_panes);
    free(fabric->pinches.items);
    free(fabric->seams.items);
    free(fabric->panes.items);
    free(fabric->walls.items);
    fem_pool_free(&fabric->pool);
    free(fabric);
}
