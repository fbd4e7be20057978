#include "selected_body.h"

#include "mechanics/law.h"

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

static fem_status choose_nodes(selected_body *selected, const fem_region *region, fem_error *err)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    const fem_collision_mesh *collision_mesh = &selected->state->topology.collision_mesh;
    fem_indices nodes = {0};
    FEM_TRY(fem_region_nodes(&nodes, region, mesh->nodes, mesh->node_count, err));
    selected->chosen = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; i < nodes.count; i++)
        selected->chosen[nodes.items[i]] = true;
    free(nodes.items);
    double size = fem_length(fem_aabb_size(fem_aabb_of(mesh->nodes, mesh->node_count)));
    for (uint32_t v = 0; v < collision_mesh->vertex_count && mesh->tet_count > 0; v++)
        if (fem_region_contains(region, collision_mesh->positions[v], size))
            FEM_PUSH(selected->vertices, v);
    return FEM_OK;
}

static fem_status choose_rigid(selected_body *selected, const fem_region *region, fem_error *err)
{
    const fem_body_state *state = selected->state;
    selected->point = state->asset.rigid.centre;
    if (region->kind != FEM_REGION_ALL)
        FEM_TRY(fem_region_point(
            &selected->point, region,
            fem_rigid_bounds(&state->asset.rigid, &state->topology.collision_mesh), err));
    for (uint32_t v = 0; v < state->topology.collision_mesh.vertex_count; v++)
        FEM_PUSH(selected->vertices, v);
    return FEM_OK;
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
        if ((body->kind == FEM_RIGID ? choose_rigid : choose_nodes)(&selected, region, err) ==
            FEM_OK)
            FEM_PUSH(*list, selected);
        else
            fem_error_prefix(err, "body '%s'", body->name);
    }
    return list->count > 0 ? FEM_OK : FEM_BAD_INPUT;
}

void selected_bodies_free(selected_bodies *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].chosen);
        free(list->items[i].vertices.items);
    }
    free(list->items);
}
