#include "stage/figure.h"

#include "body/dressing.h"
#include "body/shell.h"
#include "stage/palette.h"

#include <string.h>

static const fem_look OBSTACLE = {{0.36F, 0.39F, 0.44F, 1}, 0, 0.7F};
static const fem_look UNMEASURED = {{0.5F, 0.5F, 0.5F, 1}, 0, 0.6F}; /* such as stress, if rigid */
static const fem_look DIAGRAM = {{1, 1, 1, 1}, 0, 0.65F};

#define SMALL_BALL 20.0 /* the radius under which the facets of a hull do not show [pixels] */

/* What an importer makes up for a model that has no material. */
static bool is_plain(const fem_surface *surface, size_t look)
{
    static const char *const names[] = {"", "default"};
    const float *colour = surface->looks[look].colour;
    bool named = true;
    for (size_t i = 0; i < FEM_COUNT(names); i++)
        named &= strncmp(surface->look_names[look], names[i], FEM_NAME_SIZE) != 0;
    return !named && surface->look_images[look] == FEM_NONE && colour[3] == 1 &&
           colour[0] == colour[1] && colour[1] == colour[2];
}

/* Copies of one asset share their textures. */
static uint32_t share_image(scenery *set, const fem_surface *surface, uint32_t image)
{
    scenery_image own = {surface->image_bytes + surface->images[image][0],
                         surface->images[image][1]};
    for (uint32_t i = 0; i < set->images.count; i++)
        if (set->images.items[i].size == own.size &&
            memcmp(set->images.items[i].bytes, own.bytes, own.size) == 0)
            return i;
    FEM_PUSH(set->images, own);
    return (uint32_t)set->images.count - 1;
}

static bool is_inner_look(const figure *body, size_t look)
{
    const fem_groups *groups = &body->by_look;
    return groups->start[look] < groups->start[look + 1] &&
           body->drawing.triangle_inner[groups->members[groups->start[look]]];
}

static void dress(figure *body, const fem_actor *actor, size_t *plain_count, scenery *set)
{
    const fem_surface *surface = &body->drawing.surface;
    body->by_look =
        fem_groups_by_label(surface->triangle_looks, surface->triangle_count, surface->look_count);
    body->looks = fem_copy(surface->looks, surface->look_count, sizeof *body->looks);
    body->images = FEM_NEW(uint32_t, surface->look_count);
    bool plain = true;
    for (size_t i = 0; i < surface->look_count; i++) {
        uint32_t image = surface->uvs ? surface->look_images[i] : FEM_NONE;
        body->images[i] = image == FEM_NONE ? FEM_NONE : share_image(set, surface, image);
        if (body->by_look.start[i] < body->by_look.start[i + 1] && !is_inner_look(body, i))
            plain &= is_plain(surface, i);
    }
    if (!plain)
        return;
    fem_look own = actor->rigid.fixed ? OBSTACLE : (fem_look){{0, 0, 0, 1}, 0, 0.42F};
    if (!actor->rigid.fixed)
        palette_pick(own.colour, (*plain_count)++);
    /* Inner faces change with the outer ones, unless they were given a look of their own. */
    fem_look usual = fem_look_inside(surface->looks[0], false);
    for (size_t i = 0; i < surface->look_count; i++)
        if (!is_inner_look(body, i))
            body->looks[i] = own;
        else if (body->images[i] == FEM_NONE &&
                 fem_distance(fem_from_floats(surface->looks[i].colour),
                              fem_from_floats(usual.colour)) == 0)
            body->looks[i] = fem_look_inside(own, false);
}

static void find_shards(figure *body, const fem_actor *actor)
{
    const fem_cracks *cracks = &actor->cracks;
    size_t cell_count = body->drawing.cell_count, face_count = 4 * cracks->tet_count;
    body->cell_shards = fem_sets_new(cell_count);
    if (cell_count > 1) {
        uint32_t *neighbours = fem_mesh_neighbours(&actor->mesh);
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

static void coarsen_ball(figure *body, const fem_actor *actor)
{
    const fem_hull *hull = &actor->hull;
    const fem_surface *fine = &body->drawing.surface;
    if (actor->rigid.shape != FEM_RIGID_SPHERE || actor->warp.vertex_count > 0 ||
        fine->look_count > 1 || body->images[0] != FEM_NONE ||
        hull->vertex_count > fine->vertex_count || hull->triangle_count > fine->triangle_count)
        return;
    fem_surface *coarse = &body->coarse;
    body->fine = *coarse = *fine;
    coarse->vertex_count = hull->vertex_count;
    coarse->positions = hull->positions;
    coarse->triangle_count = hull->triangle_count;
    coarse->triangles = hull->triangles;
    coarse->normals = fem_pool_alloc(&body->drawing.pool, hull->vertex_count, sizeof(float[3]));
    for (size_t v = 0; v < hull->vertex_count; v++)
        fem_to_floats(coarse->normals[v], fem_unit(hull->positions[v]));
}

fem_status figure_start(figure *body, const fem_actor *actor, size_t *plain_count, scenery *set,
                        fem_error *err)
{
    FEM_TRY(fem_drawing_start(&body->drawing, actor, err));
    dress(body, actor, plain_count, set);
    find_shards(body, actor);
    coarsen_ball(body, actor);
    return FEM_OK;
}

void figure_free(figure *body)
{
    fem_drawing_free(&body->drawing);
    fem_groups_free(&body->by_look);
    free(body->looks);
    free(body->images);
    free(body->cell_shards);
    free(body->cage.items);
    free(body->cracks.items);
    free(body->offsets);
    free(body->node_values);
}

static void draw_apart(figure *body, double explode)
{
    const fem_drawing *drawing = &body->drawing;
    fem_box *boxes = FEM_NEW(fem_box, body->shard_count);
    fem_box whole = fem_box_of(drawing->positions, drawing->surface.vertex_count);
    for (size_t s = 0; s < body->shard_count; s++)
        boxes[s] = fem_box_empty();
    for (size_t v = 0; v < drawing->surface.vertex_count; v++) {
        fem_box *box = &boxes[body->cell_shards[drawing->vertex_cells[v]]];
        *box = fem_box_include(*box, drawing->positions[v]);
    }
    double lift = 0; /* so that none sinks into the ground */
    for (size_t s = 0; s < body->shard_count; s++)
        if (boxes[s].low.x <= boxes[s].high.x) {
            body->offsets[s] =
                fem_scale(fem_sub(fem_box_centre(boxes[s]), fem_box_centre(whole)), explode);
            lift = fem_max(lift, whole.low.y - boxes[s].low.y - body->offsets[s].y);
        }
    for (size_t s = 0; s < body->shard_count; s++)
        body->offsets[s].y += lift;
    free(boxes);
}

void figure_pose(figure *body, const fem_actor *actor, const camera *view, double explode)
{
    if (body->coarse.vertex_count > 0) {
        double distance = fem_distance(actor->poses->translation, camera_eye(view));
        double radius = actor->rigid.half_size.x / distance * view->height / (2 * CAMERA_SLOPE);
        body->drawing.surface = radius < SMALL_BALL ? body->coarse : body->fine;
    }
    body->actor = actor;
    body->apart = explode > 0 && body->drawing.cell_count > 1;
    fem_drawing_pose(&body->drawing, actor);
    memset(body->offsets, 0, body->shard_count * sizeof *body->offsets);
    if (body->apart)
        draw_apart(body, explode);
}

fem_vec3 figure_vertex(const figure *body, uint32_t vertex)
{
    return fem_add(body->drawing.positions[vertex],
                   body->offsets[body->cell_shards[body->drawing.vertex_cells[vertex]]]);
}

static uint32_t shard_of(const figure *body, uint32_t tet)
{
    const fem_cracks *cracks = &body->actor->cracks;
    return tet < cracks->tet_count ? body->cell_shards[cracks->tet_cells[tet]] : 0;
}

fem_vec3 figure_tet_offset(const figure *body, uint32_t tet)
{
    return body->offsets[shard_of(body, tet)];
}

uint32_t figure_vertex_part(const figure *body, uint32_t vertex)
{
    return body->apart ? body->cell_shards[body->drawing.vertex_cells[vertex]]
                       : body->drawing.vertex_pieces[vertex];
}

uint32_t figure_tet_part(const figure *body, uint32_t tet)
{
    return body->apart ? shard_of(body, tet)
                       : body->actor->node_pieces[fem_mesh_element(&body->actor->mesh, tet)[0]];
}

paint_kind figure_paint(const figure *body, const field *quantity)
{
    const fem_actor *actor = body->actor;
    if (actor->rigid.fixed)
        return PAINT_LOOK;
    if (quantity == &FIELDS[FIELD_PIECE])
        return PAINT_COLOUR;
    return quantity->of_point || (quantity->of_tet && actor->mesh.node_count) ? PAINT_RAMP
                                                                              : PAINT_LOOK;
}

scenery_batch figure_batch(const figure *body, const field *quantity, uint32_t look)
{
    scenery_batch batch = {.paint = figure_paint(body, quantity), .image = FEM_NONE};
    if (quantity == &FIELDS[FIELD_MATERIAL]) {
        batch.look = body->looks[look];
        batch.image = body->images[look];
    } else {
        batch.look = batch.paint == PAINT_LOOK ? UNMEASURED : DIAGRAM;
    }
    return batch;
}

/* A point outside its tet takes the value at the border, so that none is out of range. */
static double interpolate(const figure *body, uint32_t tet, fem_vec3 rest)
{
    const fem_mesh *mesh = &body->actor->mesh;
    double weights[4], sum = 0, total = 0;
    const uint32_t *nodes = fem_mesh_element(mesh, tet);
    fem_mesh_coordinates(weights, mesh, tet, rest);
    for (int i = 0; i < fem_face_size(nodes); i++) {
        sum += fem_max(weights[i], 0) * body->node_values[nodes[i]];
        total += fem_max(weights[i], 0);
    }
    return sum / total;
}

void figure_paint_point(float paint[3], const figure *body, const field *quantity, uint32_t part,
                        uint32_t tet, fem_vec3 rest)
{
    const fem_actor *actor = body->actor;
    paint_kind kind = figure_paint(body, quantity);
    if (kind == PAINT_COLOUR) {
        palette_pick(paint, body->first_colour + part);
    } else if (kind == PAINT_RAMP && actor->mesh.node_count > 0) {
        paint[0] = (float)interpolate(body, tet, rest);
    } else if (kind == PAINT_RAMP && quantity->of_point) {
        fem_vec3 now = fem_actor_point(actor, 0, rest);
        paint[0] = (float)quantity->of_point(actor, rest, now, field_velocity(actor, now));
    }
}

void figure_draw(figure *body, const field *quantity, scenery *set)
{
    const fem_drawing *drawing = &body->drawing;
    const fem_surface *surface = &drawing->surface;
    body->first_vertex = set->vertices.count;
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        scenery_vertex vertex = {0};
        fem_to_floats(vertex.position, scenery_local(set, figure_vertex(body, v)));
        memcpy(vertex.normal, drawing->normals[v], sizeof vertex.normal);
        if (surface->uvs)
            memcpy(vertex.paint, surface->uvs[v], sizeof surface->uvs[v]);
        figure_paint_point(vertex.paint, body, quantity, figure_vertex_part(body, v),
                           drawing->vertex_tets[v], surface->positions[v]);
        if (body->actor->drawn_points && quantity->of_point && !body->actor->rigid.fixed &&
            body->actor->mesh.node_count == 0)
            vertex.paint[0] =
                (float)quantity->of_point(body->actor, surface->positions[v], drawing->positions[v],
                                          field_velocity(body->actor, drawing->positions[v]));
        FEM_PUSH(set->vertices, vertex);
    }
    body->span.first = set->indices.count;
    for (uint32_t look = 0; look < surface->look_count; look++) {
        scenery_batch batch = figure_batch(body, quantity, look);
        batch.span.first = set->indices.count;
        size_t end = FEM_MIN(body->by_look.start[look + 1], surface->triangle_count);
        for (size_t i = body->by_look.start[look]; i < end; i++) {
            uint32_t t = body->by_look.members[i];
            for (int c = 0; c < 3 && (body->apart || !drawing->triangle_hidden[t]); c++)
                FEM_PUSH(set->indices, (uint32_t)body->first_vertex + surface->triangles[t][c]);
        }
        batch.span.count = set->indices.count - batch.span.first;
        if (batch.span.count > 0)
            FEM_PUSH(set->batches, batch);
    }
    body->span.count = set->indices.count - body->span.first;
}
