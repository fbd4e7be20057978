#include "fixture.h"

#include "base/map.h"
#include "base/sets.h"
#include "common/block.h"
#include "common/recording.h"
#include "geometry/weld.h"
#include "mark.h"

#include <stdio.h>

void fixture_uv(float uv[2], fem_vec3 point, fem_vec3 normal)
{
    uv[0] = (float)(point.x + 2 * point.z + normal.x - 3 * normal.y);
    uv[1] = (float)(point.y - point.z + 5 * normal.z);
}

void fixture_set_surface(fixture *b, const fem_triangles *mesh)
{
    size_t count = 3 * mesh->triangle_count;
    fem_surface surface = {.vertex_count = count,
                           .positions = FEM_TAKE(&b->pool, fem_vec3, count),
                           .normals = fem_pool_alloc(&b->pool, count, sizeof(float[3])),
                           .uvs = fem_pool_alloc(&b->pool, count, sizeof(float[2])),
                           .triangle_count = count / 3,
                           .triangles = fem_pool_alloc(&b->pool, count, sizeof(uint32_t)),
                           .triangle_materials = FEM_TAKE(&b->pool, uint32_t, count / 3),
                           .material_count = 1,
                           .materials = &(fem_render_material){{1, 0, 0, 1}, 0, 1},
                           .material_names = &(char[FEM_NAME_SIZE]){"inner"},
                           .material_images = &(uint32_t){FEM_NONE}};
    for (uint32_t v = 0; v < count; v++) {
        fem_vec3 normal = fem_unit(fem_triangle_area(mesh, v / 3));
        surface.triangles[v / 3][v % 3] = v;
        surface.positions[v] = fem_triangle_corner(mesh, v / 3, (int)(v % 3));
        fem_to_floats(surface.normals[v], normal);
        fixture_uv(surface.uvs[v], surface.positions[v], normal);
    }
    fem_body_put(b->body, &fem_surface_chunk, &surface);
}

void fixture_block(fixture *b, uint32_t nx, uint32_t ny, uint32_t nz, double cell)
{
    uint32_t triangles[12][3] = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                                 {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    fem_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++)
        corners[i] = fem_scale(fem_vec(i & 1 ? nx : 0, i & 2 ? ny : 0, i & 4 ? nz : 0), cell);
    fem_mesh mesh = test_block_mesh(nx, ny, nz, cell, &b->pool);
    mesh.cell_size = cell;
    FEM_PUSH(b->scene.bodies, test_solid_body("block", &mesh));
    b->body = b->scene.bodies.items;
    fixture_set_surface(b, &(fem_triangles){8, corners, 12, triangles});
}

static fem_status try_mark(fixture *b, const char *options, fem_error *err)
{
    char *line = fem_format("crackmark %s", options);
    fem_operands words = {0}, operands = {0};
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
        FEM_PUSH(words, word);
    mark_request request = {0};
    fem_text text = {0};
    fem_option *table = mark_request_options(&request);
    fem_status status = fem_options_parse((const fem_option *[]){table, NULL}, (int)words.count,
                                          words.items, &operands, &text, err);
    if (status == FEM_OK)
        status = mark_request_finish(&request, false, err);
    if (status == FEM_OK)
        status = mark_solid(b->body, &request, &text, err);
    mark_request_free(&request);
    free(table);
    free(text.items);
    free(operands.items);
    free(words.items);
    free(line);
    return status;
}

void fixture_mark(fixture *b, const char *format, ...)
{
    char options[512];
    fem_error err;
    va_list values;
    va_start(values, format);
    vsnprintf(options, sizeof options, format, values);
    va_end(values);
    EXPECT_OK(try_mark(b, options, &err));
}

void fixture_bind(fixture *b, fem_skin_method method)
{
    fem_surface surface;
    fem_skin skin;
    fem_error err;
    EXPECT_OK(fem_body_get(b->body, &fem_surface_chunk, &surface, &err));
    EXPECT_OK(fem_skin_bind(&skin, &b->pool, b->body, &surface,
                            &(fem_skin_options){.method = method, .longest_edge = HUGE_VAL}, &err));
    fem_body_put(b->body, &fem_skin_chunk, &skin);
}

void fixture_play(fixture *b)
{
    fem_error err;
    EXPECT_OK(fem_playback_start(&b->playback, &b->scene, &err));
    b->state = b->playback.states;
    EXPECT_OK(fem_render_mesh_start(&b->render_mesh, b->state, &err));
}

static void apply(fixture *b, const fem_layout *layout, const void *record)
{
    fem_error err;
    EXPECT_OK(test_apply(&b->playback, layout, record, &err));
}

static fem_vec3 centre_of(const fem_mesh *mesh, size_t tet, uint32_t without)
{
    fem_vec3 sum = fem_vec(0, 0, 0);
    for (uint32_t i = 0; i < 4; i++)
        sum = fem_add_scaled(sum, i != without, mesh->nodes[mesh->tets[tet][i]]);
    return fem_scale(sum, without < 4 ? 1.0 / 3 : 0.25);
}

/* For each corner of a tet, the lowest corner that shut faces still join it to. */
static uint32_t *join_corners(const fem_mesh *mesh, const uint32_t *neighbours)
{
    uint32_t *sets = fem_sets_new(4 * mesh->tet_count);
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++)
        for (uint32_t i = 0; i < 16 && neighbours[face] != FEM_NONE; i++)
            if (mesh->tets[face / 4][i / 4] == mesh->tets[neighbours[face] / 4][i % 4])
                fem_sets_join(sets, face / 4 * 4 + i / 4, neighbours[face] / 4 * 4 + i % 4);
    return sets;
}

void fixture_open(fixture *b, bool (*opens)(fem_vec3 centre))
{
    const fem_cracks *cracks = &b->state->asset.cracks;
    fem_mesh mesh = b->state->topology.mesh;
    size_t corner_count = 4 * mesh.tet_count;
    uint32_t *neighbours = fem_pool_adopt(&b->pool, fem_mesh_neighbours(&mesh));
    fem_split split = {.parents = FEM_TAKE(&b->pool, uint32_t, corner_count),
                       .rewired = fem_pool_alloc(&b->pool, corner_count, sizeof(uint32_t[2])),
                       .rewired_count = corner_count,
                       .opened = FEM_TAKE(&b->pool, uint32_t, cracks->face_count)};
    for (uint32_t f = 0; f < cracks->face_count; f++) {
        const uint32_t *pair = cracks->faces[f];
        if (opens(centre_of(&mesh, pair[0] / 4, pair[0] % 4))) {
            split.opened[split.opened_count++] = f;
            neighbours[pair[0]] = neighbours[pair[1]] = FEM_NONE;
        }
    }
    uint32_t *sets = fem_pool_adopt(&b->pool, join_corners(&mesh, neighbours));
    uint32_t *nodes = FEM_TAKE(&b->pool, uint32_t, corner_count);
    bool *taken = FEM_TAKE(&b->pool, bool, mesh.node_count);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        uint32_t first = fem_sets_find(sets, corner), node = mesh.tets[corner / 4][corner % 4];
        nodes[corner] = first < corner ? nodes[first] : node;
        if (first == corner && taken[node]) {
            split.parents[split.added_count++] = node;
            nodes[corner] = (uint32_t)mesh.node_count++;
        }
        taken[node] = true;
        split.rewired[corner][0] = corner;
        split.rewired[corner][1] = nodes[corner];
    }
    size_t piece_count = 0;
    mesh.tets = (uint32_t(*)[4])nodes;
    split.node_count = mesh.node_count;
    split.node_pieces = fem_pool_adopt(&b->pool, fem_mesh_pieces(&mesh, &piece_count));
    apply(b, &fem_split_layout, &split);
}

void fixture_move(fixture *b, fixture_motion *motion)
{
    const fem_mesh *mesh = &b->state->topology.mesh;
    size_t piece_count = b->state->topology.piece_count;
    fem_row_counts counts = {1, (uint32_t)piece_count, (uint32_t)mesh->node_count, 0};
    fem_frame frame = {.body_count = 1,
                       .row_counts = &counts,
                       .reports = FEM_TAKE(&b->pool, fem_report, 1),
                       .piece_count = piece_count,
                       .poses = FEM_TAKE(&b->pool, fem_pose, piece_count),
                       .node_count = mesh->node_count,
                       .displacements =
                           fem_pool_alloc(&b->pool, mesh->node_count, sizeof(float[3])),
                       .velocities = fem_pool_alloc(&b->pool, mesh->node_count, sizeof(float[3]))};
    for (size_t p = 0; p < piece_count; p++)
        frame.poses[p].rotation = fem_mat_identity();
    for (size_t corner = 0; corner < 4 * mesh->tet_count; corner++) {
        uint32_t node = mesh->tets[corner / 4][corner % 4];
        fem_vec3 moved = motion(mesh->nodes[node], centre_of(mesh, corner / 4, 4),
                                b->state->topology.node_pieces[node]);
        fem_to_floats(frame.displacements[node], fem_sub(moved, mesh->nodes[node]));
    }
    apply(b, &fem_frame_layout, &frame);
    fem_render_mesh_pose(&b->render_mesh, b->state);
}

void fixture_free(fixture *b)
{
    fem_render_mesh_free(&b->render_mesh);
    fem_playback_free(&b->playback);
    fem_scene_free(&b->scene);
    fem_pool_free(&b->pool);
    *b = (fixture){0};
}

fixture_edges fixture_check_edges(const fem_triangles *mesh, const uint32_t *vertex_groups,
                                  const uint8_t *skipped)
{
    size_t place_count = 0;
    uint32_t *places = fem_weld(mesh->positions, mesh->vertex_count, 0, &place_count);
    fem_map firsts = {0}, sides = {0};
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t *first = fem_map_at(&firsts, fem_pair_key(places[v], vertex_groups[v]));
        places[v] = *first = FEM_MIN(*first, v);
    }
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const uint32_t *at = mesh->triangles[i / 3];
        EXPECT(vertex_groups[at[i % 3]] == vertex_groups[at[0]]);
        if (skipped && skipped[i / 3])
            continue;
        uint32_t *count =
            fem_map_at(&sides, fem_pair_key(places[at[i % 3]], places[at[(i + 1) % 3]]));
        *count = *count == FEM_NONE ? 1 : *count + 1;
    }
    fixture_edges edges = {0};
    for (size_t i = 0; i < sides.capacity; i++) {
        const fem_map_slot *slot = &sides.slots[i];
        edges.open +=
            slot->used && fem_map_get(&sides, slot->key << 32 | slot->key >> 32) != slot->value;
        edges.crowded += slot->used && slot->value > 1;
    }
    fem_map_free(&firsts);
    fem_map_free(&sides);
    free(places);
    return edges;
}

double fixture_volume(const fem_triangles *mesh, const uint32_t *vertex_groups, uint32_t group)
{
    double volume = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        if (vertex_groups[mesh->triangles[t][0]] == group)
            volume += fem_dot(fem_triangle_corner(mesh, t, 0), fem_triangle_area(mesh, t)) / 3;
    return volume;
}
