#include "scene/section.h"

#include "scene/overlay.h"

#include <string.h>

typedef struct {
    fem_vec3 now, rest;
} corner;

/* A piece or a shard, which gets a cap of its own. */
typedef struct {
    const body_view *body;
    const field *quantity;
    uint32_t number;
    fem_aabb box;
    bool reaches[2]; /* the side that is cut away, and the side that is kept */
} part;

double section_side(const draw_list *list, fem_vec3 point)
{
    return fem_dot(fem_from_floats(list->section), draw_list_local(list, point)) + list->section[3];
}

static void add_polygon(draw_list *list, const part *cut, uint32_t tet, const corner *corners,
                        uint32_t count)
{
    uint32_t first = (uint32_t)list->vertices.count;
    for (uint32_t i = 0; i < count; i++) {
        draw_vertex vertex = {0};
        fem_to_floats(vertex.position, draw_list_local(list, corners[i].now));
        fem_to_floats(vertex.normal, fem_scale(fem_from_floats(list->section), -1));
        body_view_paint_point(vertex.paint, cut->body, cut->quantity, cut->number, tet,
                              corners[i].rest);
        FEM_PUSH(list->vertices, vertex);
    }
    for (uint32_t i = 2; i < count; i++) {
        FEM_PUSH(list->indices, first);
        FEM_PUSH(list->indices, first + i - 1);
        FEM_PUSH(list->indices, first + i);
    }
}

/* Returns 0, 3 or 4 corners, in order around the slice. */
static uint32_t slice(corner corners[4], const draw_list *list, const body_view *body, uint32_t tet)
{
    const fem_body_state *state = body->state;
    corner ends[4];
    double sides[4];
    for (int i = 0; i < 4; i++) {
        uint32_t n = state->topology.mesh.tets[tet][i];
        ends[i] = (corner){fem_add(state->positions[n], body_view_tet_offset(body, tet)),
                           state->topology.mesh.nodes[n]};
        sides[i] = section_side(list, ends[i].now);
    }
    uint32_t count = 0;
    for (int kept = 0; kept < 4; kept++)
        for (int gone = 0; gone < 4; gone++)
            if (sides[kept] > 0 && sides[gone] <= 0) {
                double share = sides[kept] / (sides[kept] - sides[gone]);
                corner a = ends[kept], b = ends[gone];
                corners[count++] = (corner){fem_add_scaled(a.now, share, fem_sub(b.now, a.now)),
                                            fem_add_scaled(a.rest, share, fem_sub(b.rest, a.rest))};
            }
    if (count == 4) {
        corner third = corners[2];
        corners[2] = corners[3];
        corners[3] = third;
    }
    return count;
}

static void slice_tets(draw_list *list, const part *cut, bool outlined)
{
    for (uint32_t t = 0; t < cut->body->state->topology.mesh.tet_count; t++) {
        if (body_view_tet_part(cut->body, t) != cut->number)
            continue;
        corner corners[4];
        uint32_t count = slice(corners, list, cut->body, t);
        add_polygon(list, cut, t, corners, count);
        for (uint32_t i = 0; outlined && i < count; i++)
            FEM_PUSH(list->lines, draw_list_line(list, corners[i].now, corners[(i + 1) % count].now,
                                                 overlay_cage_colour(list), CAGE_WIDTH / 2));
    }
}

/* Gives each vertex from `first` on the paint of the nearest one of `samples`. */
static void borrow_paint(draw_list *list, size_t first, index_span samples)
{
    for (size_t v = first; v < list->vertices.count; v++) {
        draw_vertex *vertex = &list->vertices.items[v];
        double least = HUGE_VAL;
        for (size_t i = samples.first; i < samples.first + samples.count; i += 3) {
            const draw_vertex *sample = &list->vertices.items[list->indices.items[i]];
            fem_vec3 gap =
                fem_sub(fem_from_floats(sample->position), fem_from_floats(vertex->position));
            if (fem_dot(gap, gap) < least) {
                least = fem_dot(gap, gap);
                memcpy(vertex->paint, sample->paint, sizeof vertex->paint);
            }
        }
    }
}

/* Tiles the plane over the whole part. The tiles cap a rigid body, and a solid where its skin
 * extends past its tets. There are several, so that the colour can vary. */
static void tile_plane(draw_list *list, const part *cut)
{
    enum { TILES = 6 };
    const fem_pose *pose = cut->body->state->poses;
    fem_vec3 normal = fem_from_floats(list->section), centre = fem_aabb_centre(cut->box);
    double width = fem_aabb_diagonal(cut->box);
    centre = fem_add_scaled(centre, -section_side(list, centre) * list->unit, normal);
    fem_vec3 u = fem_perpendicular(normal), v = fem_cross(normal, u);
    for (int row = 0; row < TILES; row++)
        for (int column = 0; column < TILES; column++) {
            corner corners[4];
            for (int i = 0; i < 4; i++) {
                double x = column + (i == 1 || i == 2), y = row + (i >= 2);
                fem_vec3 now = fem_add_scaled(centre, width * (x / TILES - 0.5), u);
                corners[i].now = fem_add_scaled(now, width * (y / TILES - 0.5), v);
                corners[i].rest = fem_mat_apply_transposed(
                    pose->rotation, fem_sub(corners[i].now, pose->translation));
            }
            add_polygon(list, cut, 0, corners, 4);
        }
}

/* The cap has the material of the inner faces, if the body has any. */
static render_batch cap_batch(const body_view *body, const field *quantity)
{
    static const fem_render_material textured_inside = {{0.62F, 0.57F, 0.50F, 1}, 0, 1};
    const fem_surface *surface = &body->render_mesh.surface;
    size_t t = 0;
    while (t + 1 < surface->triangle_count && !body->render_mesh.triangle_inner[t])
        t++;
    render_batch batch = body_view_batch(body, quantity, surface->triangle_materials[t]);
    bool painted = batch.material.coloured || batch.material.maps[FEM_COLOUR_MAP].image != FEM_NONE;
    fem_render_material base = painted ? textured_inside : batch.material.base;
    base.colour[3] = base.roughness = 1;
    base.metallic = 0;
    batch.material = draw_material_plain(base);
    return batch;
}

static void add_cap(draw_list *list, const part *cut, bool outlined)
{
    const body_view *body = cut->body;
    section_cap_spans cap = {.skin.first = list->indices.count,
                             .face = cap_batch(body, cut->quantity)};
    for (size_t i = body->span.first; i < body->span.first + body->span.count; i++) {
        uint32_t index = list->indices.items[i];
        if (body_view_vertex_part(body, index - (uint32_t)body->first_vertex) == cut->number)
            FEM_PUSH(list->indices, index);
    }
    cap.skin.count = list->indices.count - cap.skin.first;

    cap.face.span.first = list->indices.count;
    slice_tets(list, cut, outlined);
    cap.face.span.count = list->indices.count - cap.face.span.first;
    size_t first_tile = list->vertices.count;
    cap.backing.first = list->indices.count;
    tile_plane(list, cut);
    cap.backing.count = list->indices.count - cap.backing.first;
    if (body->state->topology.mesh.node_count && cap.face.paint != PAINT_MATERIAL)
        borrow_paint(list, first_tile, cap.face.span.count ? cap.face.span : cap.skin);
    FEM_PUSH(list->caps, cap);
}

void section_cap(draw_list *list, const body_view *body, const field *quantity, bool outlined)
{
    const fem_body_state *state = body->state;
    /* An open surface has no inside. */
    if (body->span.count == 0 || !(state->topology.mesh.tet_count || body->render_mesh.walled ||
                                   state->asset.rigid.volume > 0))
        return;
    size_t count = body->apart ? body->shard_count : state->topology.piece_count;
    part *parts = FEM_NEW(part, count);
    for (uint32_t p = 0; p < count; p++)
        parts[p] = (part){.body = body, .quantity = quantity, .number = p, .box = fem_aabb_empty()};
    for (uint32_t v = 0; v < body->render_mesh.surface.vertex_count; v++) {
        part *own = &parts[body_view_vertex_part(body, v)];
        own->box = fem_aabb_include(own->box, body_view_vertex(body, v));
        own->reaches[section_side(list, body_view_vertex(body, v)) > 0] = true;
    }
    for (size_t p = 0; p < count; p++)
        if (parts[p].reaches[0] && parts[p].reaches[1])
            add_cap(list, &parts[p], outlined);
    free(parts);
}
