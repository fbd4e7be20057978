#include "scene/body_view.h"

#include "body/shell.h"
#include "geometry/triangles.h"
#include "scene/field.h"
#include "skin/attributes.h"

#include <string.h>

static const fem_render_material OBSTACLE = {{0.36F, 0.39F, 0.44F, 1}, 0, 0.7F};
static const fem_render_material UNMEASURED = {
    {0.5F, 0.5F, 0.5F, 1}, 0, 0.6F}; /* where the quantity is undefined */
static const fem_render_material DIAGRAM = {{1, 1, 1, 1}, 0, 0.65F};

#define SMALL_BALL 20.0 /* radius below which the coarse ball is drawn [pixels] */

#define PLAIN_ROUGHNESS 0.42F

/* A preset leaves the flag set, but gives the material its name. */
static bool is_plain(const fem_pbr_material *material)
{
    return (material->flags & FEM_DEFAULT_COLOUR) &&
           (!material->name[0] || strcmp(material->name, "default") == 0);
}

static bool is_inner_material(const body_view *body, size_t material)
{
    const fem_groups *groups = &body->by_material;
    return groups->start[material] < groups->start[material + 1] &&
           body->render_mesh.triangle_inner[groups->members[groups->start[material]]];
}

/* A body that nobody has coloured gets a colour of its own. */
static void colour_plain(body_view *body, const fem_body_state *state, size_t *plain_count)
{
    const fem_surface *surface = &body->render_mesh.surface;
    fem_render_material own = state->asset.rigid.fixed
                                  ? OBSTACLE
                                  : (fem_render_material){{0, 0, 0, 1}, 0, PLAIN_ROUGHNESS};
    if (!state->asset.rigid.fixed)
        distinct_colour(own.colour, (*plain_count)++);
    /* Inner faces follow the outer ones, unless they have a material of their own. */
    fem_render_material usual = fem_inner_material(surface->materials[0], false);
    for (size_t i = 0; i < surface->material_count; i++) {
        fem_render_material *base = &body->materials[i].base;
        if (!is_inner_material(body, i)) {
            if (fem_surface_material(surface, i).flags & FEM_DEFAULT_FINISH)
                *base = own;
            memcpy(base->colour, own.colour, sizeof(float[3]));
        } else if (!draw_material_varies(&body->materials[i]) &&
                   fem_distance(fem_from_floats(base->colour), fem_from_floats(usual.colour)) ==
                       0) {
            memcpy(base->colour, fem_inner_material(own, false).colour, sizeof(float[3]));
        }
    }
}

static void assign_materials(body_view *body, const fem_body_state *state, size_t *plain_count,
                             draw_list *list)
{
    const fem_surface *surface = &body->render_mesh.surface;
    body->by_material = fem_groups_by_label(surface->triangle_materials, surface->triangle_count,
                                            surface->material_count);
    body->materials = FEM_NEW(draw_material, surface->material_count);
    bool is_sheet = state->body->kind == FEM_SHELL && !body->render_mesh.walled;
    bool plain = !surface->colours, glass = true;
    for (size_t i = 0; i < surface->material_count; i++) {
        fem_pbr_material stored = fem_surface_material(surface, i);
        draw_material *material = &body->materials[i];
        *material = draw_material_of(surface, i, &list->images);
        /* An obstacle stops things from both sides, so it must not vanish from one. */
        material->double_sided |=
            is_sheet || (state->asset.rigid.fixed && draw_material_is_solid(material));
        body->varies |= draw_material_varies(material);
        if (body->by_material.start[i] < body->by_material.start[i + 1] &&
            !is_inner_material(body, i)) {
            plain &= is_plain(&stored);
            glass &= material->factors.transmission > 0;
        }
    }
    if (plain)
        colour_plain(body, state, plain_count);
    if (glass && state->body->kind != FEM_SHELL)
        body->glass_volume = state->asset.rigid.volume + fem_tets_volume(&state->topology.mesh);
}

static void find_shards(body_view *body, const fem_body_state *state)
{
    const fem_cracks *cracks = &state->asset.cracks;
    size_t cell_count = body->render_mesh.cell_count, face_count = 4 * cracks->tet_count;
    body->cell_shards = fem_sets_new(cell_count);
    if (cell_count > 1) {
        uint32_t *neighbours = fem_mesh_neighbours(&state->topology.mesh);
        for (size_t i = 0; i < cracks->face_count; i++)
            neighbours[cracks->faces[i][0]] = neighbours[cracks->faces[i][1]] = FEM_NONE;
        for (size_t f = 0; f < face_count; f++)
            if (neighbours[f] != FEM_NONE)
                fem_sets_join(body->cell_shards, cracks->tet_cells[f / 4],
                              cracks->tet_cells[neighbours[f] / 4]);
        free(neighbours);
    }
    body->shard_count = fem_sets_number(body->cell_shards, cell_count);
    body->offsets = FEM_NEW(fem_vec3, body->shard_count);
}

static void coarsen_ball(body_view *body, const fem_body_state *state)
{
    const fem_collision_mesh *collision_mesh = &state->topology.collision_mesh;
    const fem_surface *fine = &body->render_mesh.surface;
    if (state->asset.rigid.shape != FEM_RIGID_SPHERE || state->warp.vertex_count > 0 ||
        fine->material_count > 1 || body->varies ||
        collision_mesh->vertex_count > fine->vertex_count ||
        collision_mesh->triangle_count > fine->triangle_count)
        return;
    fem_surface *coarse = &body->coarse;
    body->fine = *coarse = *fine;
    coarse->vertex_count = collision_mesh->vertex_count;
    coarse->positions = collision_mesh->positions;
    coarse->triangle_count = collision_mesh->triangle_count;
    coarse->triangles = collision_mesh->triangles;
    coarse->normals =
        fem_pool_alloc(&body->render_mesh.pool, collision_mesh->vertex_count, sizeof(float[3]));
    for (size_t v = 0; v < collision_mesh->vertex_count; v++)
        fem_to_floats(coarse->normals[v], fem_unit(collision_mesh->positions[v]));
}

fem_status body_view_start(body_view *body, const body_view *original, const fem_body_state *state,
                           size_t *plain_count, draw_list *list, fem_error *err)
{
    fem_render_mesh *mesh = &body->render_mesh;
    FEM_TRY(original == body
                ? fem_render_mesh_start(mesh, state, err)
                : fem_render_mesh_start_copy(mesh, &original->render_mesh, state, err));
    assign_materials(body, state, plain_count, list);
    find_shards(body, state);
    coarsen_ball(body, state);
    return FEM_OK;
}

void body_view_free(body_view *body)
{
    fem_render_mesh_free(&body->render_mesh);
    fem_groups_free(&body->by_material);
    free(body->materials);
    free(body->cell_shards);
    free(body->cage.items);
    free(body->cracks.items);
    free(body->offsets);
    free(body->node_values);
    free(body->measured);
    fem_recovery_free(&body->stress);
}

static void draw_apart(body_view *body, double explode)
{
    const fem_render_mesh *render_mesh = &body->render_mesh;
    fem_aabb *boxes = FEM_NEW(fem_aabb, body->shard_count);
    fem_aabb whole = fem_aabb_of(render_mesh->positions, render_mesh->surface.vertex_count);
    for (size_t s = 0; s < body->shard_count; s++)
        boxes[s] = fem_aabb_empty();
    for (size_t v = 0; v < render_mesh->surface.vertex_count; v++) {
        fem_aabb *box = &boxes[body->cell_shards[render_mesh->vertex_cells[v]]];
        *box = fem_aabb_include(*box, render_mesh->positions[v]);
    }
    double lift = 0; /* so that none sinks into the ground */
    for (size_t s = 0; s < body->shard_count; s++)
        if (boxes[s].low.x <= boxes[s].high.x) {
            body->offsets[s] =
                fem_scale(fem_sub(fem_aabb_centre(boxes[s]), fem_aabb_centre(whole)), explode);
            lift = fem_max(lift, whole.low.y - boxes[s].low.y - body->offsets[s].y);
        }
    for (size_t s = 0; s < body->shard_count; s++)
        body->offsets[s].y += lift;
    free(boxes);
}

void body_view_pose(body_view *body, const fem_body_state *state, const camera *view,
                    double explode)
{
    if (body->coarse.vertex_count > 0) {
        double distance = fem_distance(state->poses->translation, camera_eye(view));
        double radius =
            state->asset.rigid.half_size.x / distance * view->height / (2 * CAMERA_SLOPE);
        body->render_mesh.surface = radius < SMALL_BALL ? body->coarse : body->fine;
    }
    body->state = state;
    body->apart = explode > 0 && body->render_mesh.cell_count > 1;
    fem_render_mesh_pose(&body->render_mesh, state);
    memset(body->offsets, 0, body->shard_count * sizeof *body->offsets);
    if (body->apart)
        draw_apart(body, explode);
}

fem_vec3 body_view_vertex(const body_view *body, uint32_t vertex)
{
    return fem_add(body->render_mesh.positions[vertex],
                   body->offsets[body->cell_shards[body->render_mesh.vertex_cells[vertex]]]);
}

static uint32_t shard_of(const body_view *body, uint32_t tet)
{
    const fem_cracks *cracks = &body->state->asset.cracks;
    return tet < cracks->tet_count ? body->cell_shards[cracks->tet_cells[tet]] : 0;
}

fem_vec3 body_view_tet_offset(const body_view *body, uint32_t tet)
{
    return body->offsets[shard_of(body, tet)];
}

uint32_t body_view_vertex_part(const body_view *body, uint32_t vertex)
{
    return body->apart ? body->cell_shards[body->render_mesh.vertex_cells[vertex]]
                       : body->render_mesh.vertex_pieces[vertex];
}

uint32_t body_view_tet_part(const body_view *body, uint32_t tet)
{
    return body->apart ? shard_of(body, tet)
                       : body->state->topology
                             .node_pieces[fem_mesh_element(&body->state->topology.mesh, tet)[0]];
}

static paint_kind choose_paint(const body_view *body, const field *quantity)
{
    const fem_body_state *state = body->state;
    if (state->asset.rigid.fixed)
        return PAINT_MATERIAL;
    if (quantity == &FIELDS[FIELD_PIECE])
        return PAINT_COLOUR;
    return quantity->of_point || (quantity->of_tet && state->topology.mesh.node_count)
               ? PAINT_RAMP
               : PAINT_MATERIAL;
}

render_batch body_view_batch(const body_view *body, const field *quantity, uint32_t material)
{
    render_batch batch = {.paint = choose_paint(body, quantity)};
    batch.material =
        quantity == &FIELDS[FIELD_MATERIAL]
            ? body->materials[material]
            : draw_material_plain(batch.paint == PAINT_MATERIAL ? UNMEASURED : DIAGRAM);
    return batch;
}

/* A point outside its tet takes the value at the border, so that none is out of range. */
static double interpolate(const body_view *body, const field *quantity, uint32_t tet, fem_vec3 rest)
{
    const fem_mesh *mesh = &body->state->topology.mesh;
    if (body->stress.mesh)
        return fem_von_mises(fem_tensor_matrix(fem_recover_at(&body->stress, tet, rest)));
    double weights[FEM_TET_NODES], sum = 0, total = 0;
    uint32_t nodes[FEM_TET_NODES];
    int count = fem_element_weights(nodes, weights, mesh, tet, rest);
    if (mesh->edges && quantity->of_tet) { /* only the corners have values */
        fem_mesh_coordinates(weights, mesh, tet, rest);
        count = 4;
    }
    for (int i = 0; i < count; i++) {
        sum += fem_max(weights[i], 0) * body->node_values[nodes[i]];
        total += fem_max(weights[i], 0);
    }
    return sum / total;
}

void body_view_paint_point(float paint[3], const body_view *body, const field *quantity,
                           uint32_t part, uint32_t tet, fem_vec3 rest)
{
    const fem_body_state *state = body->state;
    paint_kind kind = choose_paint(body, quantity);
    if (kind == PAINT_COLOUR) {
        distinct_colour(paint, body->first_colour + part);
    } else if (kind == PAINT_RAMP && state->topology.mesh.node_count > 0) {
        uint32_t node = fem_mesh_element(&state->topology.mesh, tet)[0];
        paint[0] = (float)interpolate(body, quantity, tet, rest);
        paint[1] = body->measured && !body->measured[state->topology.node_pieces[node]];
    } else if (kind == PAINT_RAMP && quantity->of_point) {
        fem_vec3 now = fem_material_point(state, 0, rest);
        paint[0] = (float)quantity->of_point(state, rest, now, field_velocity(state, now));
    }
}

static void add_details(const body_view *body, draw_list *list)
{
    const fem_surface *surface = &body->render_mesh.surface;
    fem_vec3 *tangents = surface->tangents
                             ? fem_derivatives_along_tangents(surface, body->render_mesh.positions)
                             : NULL;
    draw_list_pad_details(list);
    for (size_t v = 0; v < surface->vertex_count; v++) {
        draw_detail *detail = &list->details.items[body->first_vertex + v];
        if (tangents) {
            fem_to_floats(detail->tangent, fem_unit(tangents[v]));
            detail->tangent[3] = surface->tangents[v][3];
        }
        if (surface->colours)
            memcpy(detail->colour, surface->colours[v], sizeof detail->colour);
        for (size_t set = 0; surface->uvs && set < FEM_UV_SETS; set++)
            memcpy(detail->uvs[set], fem_surface_uv_set(surface, set)[v], sizeof(fem_uv));
    }
    free(tangents);
}

/* The thickness of the pieces as if they were plates, or 0 if they do not refract [m]. */
static double glass_thickness(const body_view *body)
{
    const fem_surface *surface = &body->render_mesh.surface;
    double area = 0;
    for (size_t t = 0; body->glass_volume > 0 && t < surface->triangle_count; t++)
        if (body->apart || !body->render_mesh.triangle_hidden[t])
            area += fem_length(fem_triangle_area(&FEM_TRIANGLES_OF(*surface), t));
    return area > 0 ? 2 * body->glass_volume / area : 0;
}

static fem_vec3 span_centre(const draw_list *list, index_span span)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = span.first; i < span.first + span.count; i++)
        box = fem_aabb_include(
            box, fem_from_floats(list->vertices.items[list->indices.items[i]].position));
    return fem_aabb_centre(box);
}

void body_view_draw(body_view *body, const field *quantity, draw_list *list)
{
    const fem_render_mesh *render_mesh = &body->render_mesh;
    const fem_surface *surface = &render_mesh->surface;
    body->first_vertex = list->vertices.count;
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        draw_vertex vertex = {0};
        fem_to_floats(vertex.position, draw_list_local(list, body_view_vertex(body, v)));
        memcpy(vertex.normal, render_mesh->normals[v], sizeof vertex.normal);
        body_view_paint_point(vertex.paint, body, quantity, body_view_vertex_part(body, v),
                              render_mesh->vertex_tets[v], surface->positions[v]);
        if (body->state->drawn_points && quantity->of_point && !body->state->asset.rigid.fixed &&
            body->state->topology.mesh.node_count == 0)
            vertex.paint[0] = (float)quantity->of_point(
                body->state, surface->positions[v], render_mesh->positions[v],
                field_velocity(body->state, render_mesh->positions[v]));
        FEM_PUSH(list->vertices, vertex);
    }
    if (body->varies && quantity == &FIELDS[FIELD_MATERIAL])
        add_details(body, list);
    float thickness = (float)(glass_thickness(body) / list->unit);
    body->span.first = list->indices.count;
    for (uint32_t material = 0; material < surface->material_count; material++) {
        render_batch batch = body_view_batch(body, quantity, material);
        batch.span.first = list->indices.count;
        size_t end = FEM_MIN(body->by_material.start[material + 1], surface->triangle_count);
        for (size_t i = body->by_material.start[material]; i < end; i++) {
            uint32_t t = body->by_material.members[i];
            for (int c = 0; c < 3 && (body->apart || !render_mesh->triangle_hidden[t]); c++)
                FEM_PUSH(list->indices, (uint32_t)body->first_vertex + surface->triangles[t][c]);
        }
        batch.span.count = list->indices.count - batch.span.first;
        if (batch.span.count == 0)
            continue;
        if (draw_material_has_transparent(&batch.material)) {
            batch.centre = span_centre(list, batch.span);
            batch.thickness = thickness;
        }
        FEM_PUSH(list->batches, batch);
    }
    body->span.count = list->indices.count - body->span.first;
}
