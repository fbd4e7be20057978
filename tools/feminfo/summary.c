#include "summary.h"

#include "base/text.h"
#include "base/unicode.h"
#include "body/named_sets.h"
#include "body/shell_adjacency.h"
#include "mechanics/mode.h"
#include "skin/skin.h"

#include <string.h>

/* The keys that add up over bodies. */
typedef struct {
    double nodes, tets, faces, area, volume, mass, pieces, rigid_bodies, materials;
    double surface_triangles, hull_triangles, skin_vertices, skin_triangles;
    double cracks, crack_faces, crack_cells, open_faces, torn_length;
    double pins, forces, moves;
} totals;

#define TOTAL(member)                                                                              \
    {                                                                                              \
#member, offsetof(totals, member)                                                          \
    }
static const struct {
    const char *key;
    size_t offset;
} TOTALS[] = {
    TOTAL(nodes),          TOTAL(tets),
    TOTAL(faces),          TOTAL(area),
    TOTAL(volume),         TOTAL(mass),
    TOTAL(pieces),         TOTAL(rigid_bodies),
    TOTAL(materials),      TOTAL(surface_triangles),
    TOTAL(hull_triangles), TOTAL(skin_vertices),
    TOTAL(skin_triangles), TOTAL(cracks),
    TOTAL(crack_faces),    TOTAL(crack_cells),
    TOTAL(open_faces),     TOTAL(torn_length),
    TOTAL(pins),           TOTAL(forces),
    TOTAL(moves),
};

typedef struct {
    totals sums;
    double stiffness_error;
    fem_aabb rest_bounds, bounds;
} body_stats;

static double *total_at(body_stats *stats, size_t row)
{
    return (double *)((char *)&stats->sums + TOTALS[row].offset);
}

static totals count_totals(const fem_body_state *state, const fem_surface *surface,
                           const fem_skin *skin)
{
    const fem_mesh *mesh = &state->topology.mesh;
    totals sums = {
        .nodes = (double)mesh->node_count,
        .tets = (double)mesh->tet_count,
        .faces = (double)mesh->face_count,
        .volume = state->asset.rigid.volume,
        .mass = state->asset.rigid.mass,
        .pieces = (double)state->topology.piece_count,
        .rigid_bodies = state->body->kind == FEM_RIGID,
        .materials = (double)state->asset.materials.count,
        .surface_triangles = (double)surface->triangle_count,
        .hull_triangles = (double)state->topology.collision_mesh.triangle_count,
        .skin_vertices = (double)skin->surface.vertex_count,
        .skin_triangles = (double)skin->surface.triangle_count,
        .cracks = (double)(state->asset.cracks.crack_count + state->asset.tears.crack_count),
        .crack_faces = (double)state->asset.cracks.face_count,
        .crack_cells = state->asset.cracks.cell_count,
        .pins = (double)state->placement.pin_count,
        .forces = (double)state->placement.force_count,
        .moves = (double)state->placement.move_count,
    };
    for (size_t e = 0; e < fem_mesh_element_count(mesh); e++)
        sums.volume += fem_mesh_element_volume(mesh, e);
    for (size_t f = 0; f < mesh->face_count; f++)
        sums.area += fem_length(fem_face_area(mesh->nodes, mesh->faces[f]));
    for (size_t n = 0; state->topology.node_masses && n < mesh->node_count; n++)
        sums.mass += state->topology.node_masses[n];
    for (size_t f = 0; f < state->asset.cracks.face_count; f++)
        sums.open_faces += state->topology.faces_open[f];
    return sums;
}

/* Adds the sides of a shell that are marked, and those that have parted. */
static void count_tears(totals *sums, const fem_body_state *state, const fem_mesh *whole)
{
    const fem_mesh *mesh = &state->topology.mesh;
    uint32_t *rings = fem_shell_edge_rings(whole);
    for (uint32_t side = 0; side < 4 * mesh->face_count; side++) {
        if (rings[side] <= side || state->asset.tears.side_cracks[side / 4][side % 4] == FEM_NONE)
            continue;
        sums->crack_faces++;
        if (fem_faces_still_joined(whole, mesh, side / 4, rings[side] / 4))
            continue;
        sums->open_faces++;
        sums->torn_length +=
            fem_distance(mesh->nodes[fem_corner_node(mesh, side)],
                         mesh->nodes[fem_corner_node(mesh, fem_shell_half_edge_next(mesh, side))]);
    }
    free(rings);
}

/* Of the nodes, or of the surface if there are none. */
static void find_bounds(body_stats *stats, const fem_body_state *state, const fem_surface *surface)
{
    const fem_placement *place = &state->placement;
    if (state->asset.rigid.shape == FEM_RIGID_SPHERE) {
        stats->rest_bounds = fem_rigid_bounds(&state->asset.rigid, &state->topology.collision_mesh);
        stats->bounds = (fem_aabb){fem_add(place->translation, stats->rest_bounds.low),
                                   fem_add(place->translation, stats->rest_bounds.high)};
        return;
    }
    const fem_vec3 *points =
        state->topology.mesh.node_count ? state->topology.mesh.nodes : surface->positions;
    size_t count =
        state->topology.mesh.node_count ? state->topology.mesh.node_count : surface->vertex_count;
    stats->rest_bounds = fem_aabb_of(points, count);
    stats->bounds = fem_aabb_empty();
    for (size_t i = 0; i < count; i++)
        stats->bounds = fem_aabb_include(
            stats->bounds, fem_add(place->translation, fem_mat_apply(place->rotation, points[i])));
}

static fem_status measure_body(body_stats *stats, const fem_body_state *state, fem_error *err)
{
    const fem_body *body = state->body;
    fem_surface surface = {0};
    fem_skin skin = {0};
    if (body->kind != FEM_SOLID || fem_body_has(body, &fem_surface_chunk))
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
    if (fem_body_has(body, &fem_skin_chunk))
        FEM_TRY(fem_body_get(body, &fem_skin_chunk, &skin, err));
    stats->sums = count_totals(state, &surface, &skin);
    stats->stiffness_error = state->asset.materials.stiffness_error;
    find_bounds(stats, state, &surface);
    if (state->asset.tears.face_count > 0) {
        fem_mesh whole;
        FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &whole, err));
        count_tears(&stats->sums, state, &whole);
    }
    return FEM_OK;
}

static void add_box(cJSON *object, const char *key, fem_aabb box)
{
    const double numbers[] = {box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z};
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(numbers, FEM_COUNT(numbers)));
}

static void add_stats(cJSON *object, body_stats *stats)
{
    for (size_t row = 0; row < FEM_COUNT(TOTALS); row++)
        cJSON_AddNumberToObject(object, TOTALS[row].key, *total_at(stats, row));
    cJSON_AddNumberToObject(object, "stiffness_error", stats->stiffness_error);
    add_box(object, "bounds", stats->bounds);
    add_box(object, "rest_bounds", stats->rest_bounds);
}

/* Text from a stream can be any bytes, and neither JSON nor a terminal takes those. */
static cJSON *clean_string(const void *bytes, size_t size)
{
    char *text = fem_format("%.*s", (int)FEM_MIN(size, INT32_MAX), size ? (const char *)bytes : "");
    char *clean = fem_printable(text);
    cJSON *string = cJSON_CreateString(clean);
    free(clean);
    free(text);
    return string;
}

/* femassemble leaves the slowest vibration of a large mesh to be found when it is asked for. */
static double lowest_frequency(const fem_body_state *state)
{
    const double most_work = 3e11; /* some seconds */
    const size_t most_nodes = 300000;
    const fem_materials *materials = &state->asset.materials;
    fem_stiffness stiffness;
    fem_error ignored;
    fem_pool pool = {0};
    double found = materials->lowest_frequency;
    if (found == 0 && !fem_has_model(materials, "influence") &&
        state->topology.mesh.node_count < most_nodes &&
        fem_stiffness_get(state->body, &stiffness, &pool, &ignored) == FEM_OK) {
        fem_mesh mesh = fem_topology_new(&state->asset, &pool).mesh;
        fem_free_mode mode = mesh.node_count == stiffness.node_count
                                 ? fem_lowest_mode(&stiffness, &mesh, most_work)
                                 : (fem_free_mode){0};
        found = mode.frequency;
        free(mode.shape);
    }
    fem_pool_free(&pool);
    return found > 0 ? found : materials->frequency;
}

static void add_set_names(cJSON *object, const fem_body *body)
{
    fem_named_sets sets;
    fem_error ignored;
    if (fem_body_get(body, &fem_named_sets_chunk, &sets, &ignored) != FEM_OK)
        return;
    cJSON *names = cJSON_AddArrayToObject(object, "groups");
    for (size_t s = 0; s < sets.count; s++)
        cJSON_AddItemToArray(names, clean_string(sets.names[s], strlen(sets.names[s])));
}

static cJSON *describe(const fem_body_state *state, body_stats *stats, bool vibrations)
{
    static const char *const kinds[] = {[FEM_SURFACE] = "surface",
                                        [FEM_SOLID] = "solid",
                                        [FEM_SHELL] = "shell",
                                        [FEM_RIGID] = "rigid"};
    const fem_body *body = state->body;
    const fem_materials *materials = &state->asset.materials;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "name", clean_string(body->name, strlen(body->name)));
    cJSON_AddStringToObject(object, "kind", state->asset.rigid.fixed ? "fixed" : kinds[body->kind]);
    add_stats(object, stats);
    if (materials->table) {
        cJSON_AddItemToObject(object, "model",
                              clean_string(materials->model, strlen(materials->model)));
        if (vibrations)
            cJSON_AddNumberToObject(object, "frequency", lowest_frequency(state) / (2 * FEM_PI));
        cJSON_AddNumberToObject(object, "mass_damping", materials->mass_damping);
        cJSON_AddNumberToObject(object, "stiffness_damping", materials->stiffness_damping);
    }
    if (materials->table && body->kind == FEM_SOLID)
        cJSON_AddNumberToObject(object, "order", FEM_MAX(materials->order, 1));
    add_set_names(object, body);
    cJSON *tags = cJSON_AddArrayToObject(object, "parts");
    for (size_t i = 1; i < body->chunks.count; i++)
        cJSON_AddItemToArray(tags, clean_string(body->chunks.items[i].tag, 4));
    return object;
}

static cJSON *list_history(const fem_scene *scene)
{
    cJSON *lines = cJSON_CreateArray();
    for (size_t i = 0; i < scene->global_chunks.count; i++) {
        const fem_chunk *chunk = &scene->global_chunks.items[i];
        if (fem_chunk_is(chunk, "HIST"))
            cJSON_AddItemToArray(lines, clean_string(chunk->data, chunk->size));
    }
    return lines;
}

static fem_status add_bodies(body_stats *total, cJSON *list, const fem_playback *playback,
                             const char *name, bool vibrations, fem_error *err)
{
    for (size_t b = 0; b < playback->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        if (name && strcmp(state->body->name, name) != 0)
            continue;
        body_stats stats;
        FEM_TRY(measure_body(&stats, state, err));
        cJSON_AddItemToArray(list, describe(state, &stats, vibrations));
        for (size_t row = 0; row < FEM_COUNT(TOTALS); row++)
            *total_at(total, row) += *total_at(&stats, row);
        total->stiffness_error = fem_max(total->stiffness_error, stats.stiffness_error);
        total->bounds = fem_aabb_union(total->bounds, stats.bounds);
        total->rest_bounds = fem_aabb_union(total->rest_bounds, stats.rest_bounds);
    }
    return FEM_OK;
}

fem_status summary_make(cJSON *summary, const fem_playback *playback, const char *name,
                        bool vibrations, fem_error *err)
{
    body_stats total = {.rest_bounds = fem_aabb_empty(), .bounds = fem_aabb_empty()};
    cJSON *list = cJSON_CreateArray();
    fem_status status = add_bodies(&total, list, playback, name, vibrations, err);
    cJSON_AddNumberToObject(summary, "bodies", cJSON_GetArraySize(list));
    add_stats(summary, &total);
    cJSON_AddNumberToObject(summary, "frames", (double)playback->frame_count);
    cJSON_AddNumberToObject(summary, "fps", playback->scene->run.fps);
    cJSON_AddNumberToObject(summary, "duration", playback->frame.time);
    cJSON_AddItemToObject(summary, "body_list", list);
    cJSON_AddItemToObject(summary, "history", list_history(playback->scene));
    return status;
}
