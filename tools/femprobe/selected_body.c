#include "selected_body.h"

#include "body/named_sets.h"
#include "mechanics/law.h"
#include "mechanics/recovery.h"
#include "obstacle.h"
#include "reactions.h"

#include <string.h>

static fem_status check_material(const fem_body *body, fem_error *err)
{
    fem_materials materials;
    const fem_law *law = NULL;
    FEM_TRY(fem_body_get(body, &fem_materials_chunk, &materials, err));
    if (body->kind == FEM_SOLID && fem_law_find(&law, materials.model, err) != FEM_OK)
        return fem_fail_within(err, FEM_BAD_INPUT, "the model of body '%s'", body->name);
    return FEM_OK;
}

/* A weight for each node: its share of the material, or the surface, that the region covers. With
 * `by_mass` it is a mass instead, which for a face or a slice is next to nothing. free() it. */
static double *covered_weights(const selected_body *selected, bool by_mass)
{
    const fem_body_state *state = selected->state;
    const fem_mesh *mesh = &state->topology.mesh;
    const fem_tet_parts *parts = fem_coverage_parts(&selected->coverage);
    double *weights = FEM_NEW(double, mesh->node_count), total = 0;
    for (size_t i = 0; i < parts->count; i++)
        total += fem_measure_total(&parts->items[i].measure);
    for (size_t i = 0; i < parts->count; i++) {
        uint32_t nodes[FEM_TET_NODES], tet = parts->items[i].tet;
        fem_measure own = fem_part_weights(&parts->items[i], mesh);
        double scale =
            by_mass ? fem_element_material(&state->asset.materials, tet)->density : 1 / total;
        if (by_mass && selected->coverage.kind != FEM_COVERS_VOLUME)
            scale *= FEM_REGION_BORDER * cbrt(fem_tet_volume(mesh->nodes, mesh->tets[tet]));
        for (int n = 0, count = fem_element_nodes(nodes, mesh, tet); n < count; n++)
            weights[nodes[n]] += scale * own.at[n];
    }
    return weights;
}

/* Stress counts at the extremes that lie in the region. A slice, or a region too small to hold any,
 * takes all those of the tets that it passes through. */
static void choose_material(selected_body *selected, const fem_region *region, double size)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    const fem_tet_parts *parts = fem_coverage_parts(&selected->coverage);
    selected->chosen = FEM_NEW(bool, mesh->node_count);
    selected->shares = FEM_NEW(float, mesh->tet_count);
    selected->extremes = FEM_NEW(uint8_t, mesh->tet_count);
    bool any = false;
    for (size_t i = 0; i < 4 * mesh->tet_count && selected->coverage.kind != FEM_COVERS_SECTION;
         i++) {
        fem_vec3 point =
            fem_tet_rest_point(mesh, i / 4, fem_tet_extreme(mesh, i / 4, (int)(i % 4)));
        bool inside = !fem_tet_is_empty(mesh, i / 4) && fem_region_contains(region, point, size);
        selected->extremes[i / 4] |= (uint8_t)(inside << i % 4);
        any |= inside;
    }
    for (size_t i = 0; i < parts->count; i++) {
        uint32_t tet = parts->items[i].tet;
        selected->extremes[tet] |= any ? 0 : 15;
        for (int c = 0; c < 4; c++)
            selected->chosen[mesh->tets[tet][c]] = true;
    }
    for (size_t i = 0; i < selected->coverage.volume.count; i++) {
        const fem_tet_part *part = &selected->coverage.volume.items[i];
        fem_measure whole = fem_tet_node_volumes(mesh, part->tet);
        selected->shares[part->tet] =
            (float)(fem_measure_total(&part->measure) / fem_measure_total(&whole));
    }
    for (size_t t = 0; t < mesh->tet_count && region->kind == FEM_REGION_ALL; t++)
        selected->shares[t] = 1;
    selected->everything = region->kind == FEM_REGION_ALL;
    memset(selected->chosen, true, selected->everything ? mesh->node_count : 0);
}

static fem_status choose_nodes(selected_body *selected, const fem_region *region, fem_error *err)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    const fem_collision_mesh *collision_mesh = &selected->state->topology.collision_mesh;
    fem_indices nodes = {0};
    double size = selected->size = fem_aabb_diagonal(fem_aabb_of(mesh->nodes, mesh->node_count));
    fem_status status = fem_region_nodes(&nodes, region, mesh->nodes, mesh->node_count, err);
    if (mesh->tet_count > 0 &&
        (status != FEM_OK || !fem_regions_are_nodal(mesh) || selected->group))
        selected->coverage = fem_region_cover(region, mesh, collision_mesh);
    if (selected->coverage.kind != FEM_COVERS_NOTHING) {
        choose_material(selected, region, size);
    } else {
        fem_coverage_free(&selected->coverage);
        FEM_TRY(status);
        selected->chosen = FEM_NEW(bool, mesh->node_count);
        for (size_t i = 0; i < nodes.count; i++)
            selected->chosen[nodes.items[i]] = true;
    }
    for (uint32_t v = 0; v < collision_mesh->vertex_count && mesh->tet_count > 0; v++)
        if (fem_region_contains(region, collision_mesh->positions[v], size))
            FEM_PUSH(selected->vertices, v);
    reactions_choose(selected, &nodes);
    free(nodes.items);
    return FEM_OK;
}

/* A split gives a tet other nodes. */
static void weigh_nodes(selected_body *selected)
{
    free(selected->weights);
    free(selected->masses);
    selected->weights = covered_weights(selected, false);
    selected->masses = covered_weights(selected, true);
    selected->split_count = selected->state->topology.split_count;
}

void selected_bodies_update(selected_bodies *list)
{
    for (selected_body *own = list->items; own < list->items + list->count; own++)
        if (own->shares && (!own->weights || own->split_count != own->state->topology.split_count))
            weigh_nodes(own);
}

static fem_status choose_rigid(selected_body *selected, const fem_region *region, fem_error *err)
{
    const fem_body_state *state = selected->state;
    selected->point = state->asset.rigid.centre;
    if (region->kind != FEM_REGION_ALL)
        FEM_TRY(fem_region_point(
            &selected->point, region,
            fem_rigid_bounds(&state->asset.rigid, &state->topology.collision_mesh), err));
    if (fem_is_animated_obstacle(state))
        obstacle_choose(selected);
    else
        for (uint32_t v = 0; v < state->topology.collision_mesh.vertex_count; v++)
            FEM_PUSH(selected->vertices, v);
    return FEM_OK;
}

static void free_group(selected_body *selected)
{
    if (selected->group)
        fem_region_free(selected->group);
    free(selected->group);
}

static fem_status choose(selected_body *selected, const fem_region *region, fem_error *err)
{
    const fem_body *body = selected->state->body;
    if (region->kind == FEM_REGION_GROUP) {
        region = selected->group = fem_copy(region, 1, sizeof *region);
        FEM_TRY(fem_region_bind(selected->group, body, false, err));
    }
    selected->region = region;
    return (body->kind == FEM_RIGID ? choose_rigid : choose_nodes)(selected, region, err);
}

static bool is_wanted(const fem_body_state *state, const char *name)
{
    if (state->body->kind == FEM_SURFACE)
        return false;
    return name ? strcmp(state->body->name, name) == 0 : !state->asset.rigid.fixed;
}

fem_status selected_bodies_find(selected_bodies *list, const fem_playback *playback,
                                const char *name, const fem_region *region, fem_error *err)
{
    if (name)
        FEM_TRY(fem_scene_check_name(playback->scene, name, err));
    fem_error_set(err, name ? "that body is a bare surface, with no mass to measure"
                            : "no body in this recording can move: name one with --body");
    for (size_t b = 0; b < playback->body_count; b++) {
        selected_body selected = {.state = &playback->states[b]};
        const fem_body *body = selected.state->body;
        if (!is_wanted(selected.state, name))
            continue;
        if (body->kind != FEM_RIGID)
            FEM_TRY(check_material(body, err));
        if (choose(&selected, region, err) == FEM_OK) {
            FEM_PUSH(*list, selected);
        } else {
            free_group(&selected);
            fem_error_prefix(err, "body '%s'", body->name);
        }
    }
    return list->count > 0 ? FEM_OK : FEM_BAD_INPUT;
}

void selected_bodies_free(selected_bodies *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].chosen);
        free(list->items[i].shares);
        free(list->items[i].held);
        free(list->items[i].weights);
        free(list->items[i].masses);
        free_group(&list->items[i]);
        free(list->items[i].extremes);
        fem_coverage_free(&list->items[i].coverage);
        free(list->items[i].vertices.items);
    }
    free(list->items);
}
