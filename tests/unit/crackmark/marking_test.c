/* What femstep relies on: valid cells, marked faces between them, and closed shards. */
#include "base/map.h"
#include "base/random.h"
#include "base/sets.h"
#include "body/embed.h"
#include "cells.h"
#include "fixture.h"

static fem_cracks cracks_of(const fixture *b, fem_mesh *mesh)
{
    fem_cracks cracks;
    fem_error err;
    EXPECT_OK(fem_body_get(b->body, &fem_cracks_chunk, &cracks, &err));
    EXPECT_OK(fem_body_get(b->body, &fem_mesh_chunk, mesh, &err));
    return cracks;
}

static fem_vec3 face_area(const fem_mesh *mesh, uint32_t face, fem_vec3 *centre)
{
    fem_vec3 at[3];
    for (int i = 0; i < 3; i++)
        at[i] = mesh->nodes[mesh->tets[face / 4][FEM_TET_FACES[face % 4][i]]];
    *centre = fem_scale(fem_add(at[0], fem_add(at[1], at[2])), 1.0 / 3);
    return fem_scale(fem_cross(fem_sub(at[1], at[0]), fem_sub(at[2], at[0])), 0.5);
}

/* Opening every marked face leaves exactly the cells. */
static void check_cells(const fem_cracks *cracks, const fem_mesh *mesh)
{
    uint32_t *neighbours = fem_mesh_neighbours(mesh), *pieces = fem_sets_new(mesh->tet_count);
    size_t *sizes = FEM_NEW(size_t, cracks->cell_count);
    for (size_t f = 0; f < cracks->face_count; f++) {
        const uint32_t *pair = cracks->faces[f];
        EXPECT(neighbours[pair[0]] == pair[1]);
        EXPECT(cracks->tet_cells[pair[0] / 4] != cracks->tet_cells[pair[1] / 4]);
        EXPECT_NEAR(fem_length(fem_from_floats(cracks->face_normals[f])), 1, 1e-6);
        neighbours[pair[0]] = neighbours[pair[1]] = FEM_NONE;
    }
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++)
        if (neighbours[face] != FEM_NONE) {
            EXPECT(cracks->tet_cells[face / 4] == cracks->tet_cells[neighbours[face] / 4]);
            fem_sets_join(pieces, face / 4, neighbours[face] / 4);
        }
    EXPECT(fem_sets_number(pieces, mesh->tet_count) == cracks->cell_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        sizes[cracks->tet_cells[t]]++;
    for (size_t c = 0; c < cracks->cell_count; c++)
        EXPECT(sizes[c] >= MIN_CELL_TETS);
    free(sizes);
    free(pieces);
    free(neighbours);
}

static void check_collision_mesh(const fem_cracks *cracks, const fem_mesh *mesh, double volume)
{
    fem_triangles collision_mesh = FEM_TRIANGLES_OF(cracks->collision_mesh);
    uint32_t *cells = FEM_NEW(uint32_t, collision_mesh.vertex_count);
    for (size_t v = 0; v < collision_mesh.vertex_count; v++) {
        uint32_t tet = cracks->collision_mesh.vertex_tets[v];
        cells[v] = cracks->tet_cells[tet];
        EXPECT(fem_tet_distance(mesh->nodes, mesh->tets[tet], collision_mesh.positions[v]) <
               3 * mesh->cell_size);
    }
    EXPECT(fixture_check_edges(&collision_mesh, cells, NULL).open == 0);
    for (uint32_t c = 0; c < cracks->cell_count; c++)
        EXPECT(fixture_volume(&collision_mesh, cells, c) > 0);
    EXPECT_NEAR(fem_triangles_volume(&collision_mesh), volume, 2e-3 * volume);
    fem_vec3 walls = fem_vec(0, 0, 0);
    for (size_t t = 0; t < collision_mesh.triangle_count; t++) {
        uint32_t crack_face = cracks->collision_mesh.triangle_crack_faces[t];
        if (crack_face != FEM_NONE)
            walls = fem_add(walls, fem_triangle_area(&collision_mesh, t));
    }
    EXPECT_NEAR(fem_length(walls), 0, 1e-12);
    free(cells);
}

static void test_any_pattern_gives_valid_cells_and_closed_shards(void **state)
{
    static const char *const PATTERNS[] = {
        "--voronoi 2",
        "--voronoi 25",
        "--voronoi 500",
        "--voronoi 30 --impact 0.2,0.6,0.2",
        "--anywhere",
        "--radial 0.4,0.3,0.2 --spokes 7",
        "--plane 0.5,0.3,0.2,1,2,3 --at 1 --voronoi 9 --strength 5"};
    (void)state;
    for (size_t seed = 0; seed < 6 * FEM_COUNT(PATTERNS); seed++) {
        fixture b = {0};
        fem_mesh mesh;
        fixture_block(&b, 10, 6, 4, 0.1);
        fixture_mark(&b, "%s --seed %zu", PATTERNS[seed % FEM_COUNT(PATTERNS)], seed);
        fem_cracks cracks = cracks_of(&b, &mesh);
        check_cells(&cracks, &mesh);
        check_collision_mesh(&cracks, &mesh, 0.24);
        fixture_free(&b);
    }
}

/* Projected on the normal, the jagged faces of the mesh cover the plane's own section. */
static void test_faces_along_a_plane_have_its_normal_and_its_area(void **state)
{
    (void)state;
    fixture b = {0};
    fem_mesh mesh;
    fem_vec3 normal = fem_unit(fem_vec(-4, 1, 1)), centre;
    fixture_block(&b, 20, 6, 6, 0.1);
    fixture_mark(&b, "--plane 1.03,0.3,0.3,-4,1,1");
    fem_cracks cracks = cracks_of(&b, &mesh);
    double area = 0;
    for (size_t f = 0; f < cracks.face_count; f++) {
        fem_vec3 own = fem_from_floats(cracks.face_normals[f]);
        EXPECT_NEAR(fabs(fem_dot(own, normal)), 1, 1e-6);
        area += fem_dot(face_area(&mesh, cracks.faces[f][0], &centre), own);
    }
    EXPECT_NEAR(area, 0.36 / fabs(normal.x), 0.01);
    for (size_t t = 0; t < cracks.collision_mesh.triangle_count; t++) {
        uint32_t crack_face = cracks.collision_mesh.triangle_crack_faces[t];
        for (int i = 0; i < 3 && crack_face != FEM_NONE; i++) {
            fem_vec3 point = cracks.collision_mesh.positions[cracks.collision_mesh.triangles[t][i]];
            EXPECT_NEAR(fem_dot(fem_sub(point, fem_vec(1.03, 0.3, 0.3)), normal), 0, 3e-3);
            face_area(&mesh, cracks.faces[crack_face][0], &centre);
            EXPECT(fem_distance(centre, point) < 0.6);
        }
    }
    fixture_free(&b);
}

static fem_aabb marked_bounds(const char *options, size_t *cell_count)
{
    fixture b = {0};
    fem_mesh mesh;
    fem_aabb box = fem_aabb_empty();
    fixture_block(&b, 10, 8, 4, 0.1);
    fixture_mark(&b, "%s", options);
    fem_cracks cracks = cracks_of(&b, &mesh);
    for (size_t f = 0; f < cracks.face_count; f++) {
        fem_vec3 centre;
        face_area(&mesh, cracks.faces[f][0], &centre);
        box = fem_aabb_include(box, centre);
    }
    *cell_count = cracks.cell_count;
    fixture_free(&b);
    return box;
}

static void test_regions_and_lines_limit_the_marks(void **state)
{
    static const char *const TOP_HALF[] = {
        "--plane 0.5,0,0,1,0,0 --within box:0.499,0.4,0,0.501,0.8,0.4",
        "--plane 0.5,0,0,1,0,0 --unbreakable box:0,0,0,1,0.4,0.4", "--line 0.5,0.8,0,0.5,0.8,0.4",
        "--line 0.5,0.8,-1,0.5,0.8,1 --toward 0,-1,0 --depth 0.4"};
    (void)state;
    for (size_t i = 0; i < FEM_COUNT(TOP_HALF); i++) {
        size_t cells = 0;
        fem_aabb box = marked_bounds(TOP_HALF[i], &cells);
        EXPECT(cells == 2);
        EXPECT_NEAR_VEC(box.low, fem_vec(0.5, 0.4 + 0.1 / 3, 0.1 / 3), 1e-9);
        EXPECT_NEAR_VEC(box.high, fem_vec(0.5, 0.8 - 0.1 / 3, 0.4 - 0.1 / 3), 1e-9);
    }
    size_t cells = 0;
    EXPECT(marked_bounds("--voronoi 8 --within box:0.5,0,0,1,1,1", &cells).low.x > 0.4);
    EXPECT(marked_bounds("--anywhere --unbreakable box:0.5,0,0,1,1,1", &cells).high.x < 0.55);
}

static void test_marking_twice_equals_marking_once(void **state)
{
    (void)state;
    fixture once = {0}, twice = {0};
    fixture_block(&once, 8, 5, 4, 0.1);
    fixture_block(&twice, 8, 5, 4, 0.1);
    fixture_mark(&once, "--plane 0.4,0,0,1,0.2,0 --within box:0,0.2,0,1,1,1 --at 2 --voronoi 6");
    fixture_mark(&twice, "--plane 0.4,0,0,1,0.2,0 --within box:0,0.2,0,1,1,1 --at 2");
    fixture_mark(&twice, "--voronoi 6");
    size_t last = once.body->chunks.count - 1;
    EXPECT(fem_chunk_is(&once.body->chunks.items[last], "CRCK"));
    EXPECT(once.body->chunks.items[last].checksum == twice.body->chunks.items[last].checksum);
    fixture_free(&once);
    fixture_free(&twice);
}

/* Where two planes cross, a face can lie between cells that differ in both. */
static void test_the_sooner_of_two_crossing_cracks_parts_the_body_alone(void **state)
{
    (void)state;
    fem_random random = {1};
    for (int i = 0; i < 10; i++) {
        fixture b = {0};
        fem_mesh mesh;
        fixture_block(&b, 8, 8, 3, 0.1);
        fixture_mark(&b, "--plane 0.4,0.4,0,1,%g,0.2 --at 2 --plane 0.4,0.42,0,%g,1,0.3 --at 1",
                     fem_random_between(&random, -0.6, 0.6),
                     fem_random_between(&random, -0.6, 0.6));
        fem_cracks cracks = cracks_of(&b, &mesh);
        uint32_t *pieces = fem_sets_new(cracks.cell_count);
        for (size_t f = 0; f < cracks.face_count; f++)
            if (cracks.face_cracks[f] == 0)
                fem_sets_join(pieces, cracks.tet_cells[cracks.faces[f][0] / 4],
                              cracks.tet_cells[cracks.faces[f][1] / 4]);
        EXPECT(cracks.cell_count == 4 && fem_sets_number(pieces, 4) == 2);
        free(pieces);
        fixture_free(&b);
    }
}

static void test_an_impact_crowds_the_cells(void **state)
{
    (void)state;
    fixture b = {0};
    fem_mesh mesh;
    fixture_block(&b, 24, 12, 8, 0.1);
    fixture_mark(&b, "--voronoi 30 --impact 0,0.6,0.4");
    fem_cracks cracks = cracks_of(&b, &mesh);
    fem_map near = {0}, far = {0};
    for (size_t t = 0; t < mesh.tet_count; t++) {
        double x = mesh.nodes[mesh.tets[t][0]].x;
        if (x < 0.5 || x > 1.9)
            fem_map_at(x < 0.5 ? &near : &far, cracks.tet_cells[t]);
    }
    EXPECT(near.count >= 4 * far.count);
    fem_map_free(&near);
    fem_map_free(&far);
    fixture_free(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_pattern_gives_valid_cells_and_closed_shards),
        cmocka_unit_test(test_faces_along_a_plane_have_its_normal_and_its_area),
        cmocka_unit_test(test_regions_and_lines_limit_the_marks),
        cmocka_unit_test(test_marking_twice_equals_marking_once),
        cmocka_unit_test(test_the_sooner_of_two_crossing_cracks_parts_the_body_alone),
        cmocka_unit_test(test_an_impact_crowds_the_cells)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
