/* The cut skin at rest: closed pieces that add up to the model and keep its materials. */
#include "body/embed.h"
#include "fixture.h"

static void check_pieces(const fixture *b, double volume, double tolerance)
{
    fem_triangles skin = FEM_TRIANGLES_OF(b->render_mesh.surface);
    EXPECT(fixture_check_edges(&skin, b->render_mesh.vertex_cells, NULL).open == 0);
    EXPECT_NEAR(fem_triangles_volume(&skin), volume, tolerance * volume);
    for (uint32_t c = 0; c < b->render_mesh.cell_count; c++)
        EXPECT(fixture_volume(&skin, b->render_mesh.vertex_cells, c) >= 0);
}

/* Overlapping or turned triangles would keep the volume, but add to the area. */
static double area_of(const fixture *b, bool inner)
{
    double area = 0;
    for (size_t t = 0; t < b->render_mesh.surface.triangle_count; t++)
        if (b->render_mesh.triangle_inner[t] == inner)
            area += fem_length(fem_triangle_area(&FEM_TRIANGLES_OF(b->render_mesh.surface), t));
    return area;
}

static void check_materials(const fixture *b)
{
    const fem_surface *skin = &b->render_mesh.surface;
    EXPECT(skin->material_count == 2 &&
           strcmp(skin->material_names[0], skin->material_names[1]) != 0);
    for (size_t t = 0; t < skin->triangle_count; t++) {
        fem_vec3 normal = fem_unit(fem_triangle_area(&FEM_TRIANGLES_OF(*skin), t));
        EXPECT(skin->triangle_materials[t] == b->render_mesh.triangle_inner[t]);
        for (int i = 0; i < 3; i++) {
            uint32_t v = skin->triangles[t][i];
            fem_vec3 own = fem_from_floats(skin->normals[v]);
            float uv[2];
            fixture_uv(uv, skin->positions[v], own);
            EXPECT(fem_dot(own, normal) > 0.85);
            if (!b->render_mesh.triangle_inner[t])
                EXPECT_NEAR(hypotf(uv[0] - skin->uvs[v][0], uv[1] - skin->uvs[v][1]), 0, 1e-4);
        }
    }
}

static void test_planes_through_corners_edges_and_faces_of_a_box(void **state)
{
    static const struct {
        const char *options;
        double volume, section; /* of the cell at the origin; of the cut */
    } CASES[] = {{"--plane 0.5,0,0,1,0,0", 0.5, 1},
                 {"--plane 1,0,0,1,1,0", 0.5, 1.41421356237},
                 {"--plane 1,0,0,1,1,1", 1.0 / 6, 0.86602540378},
                 {"--plane 0.5,0.5,0.5,1,1,1", 0.5, 1.29903810568},
                 {"--plane 0.5,0,0,1,0,0 --plane 0,0.5,0,0,1,0 --plane 0,0,0.5,0,0,1", 0.125, 3}};
    (void)state;
    for (size_t i = 0; i < FEM_COUNT(CASES); i++) {
        fixture b = {0};
        fixture_block(&b, 4, 4, 4, 0.25);
        fixture_mark(&b, "%s", CASES[i].options);
        fixture_play(&b);
        fem_triangles skin = FEM_TRIANGLES_OF(b.render_mesh.surface);
        check_pieces(&b, 1, 1e-6);
        check_materials(&b);
        EXPECT(fixture_check_edges(&skin, b.render_mesh.vertex_cells, NULL).crowded == 0);
        EXPECT_NEAR(
            fixture_volume(&skin, b.render_mesh.vertex_cells, b.state->asset.cracks.tet_cells[0]),
            CASES[i].volume, 1e-5);
        EXPECT_NEAR(area_of(&b, false), 6, 1e-5);
        EXPECT_NEAR(area_of(&b, true), 2 * CASES[i].section, 1e-5);
        for (size_t t = 0; t < skin.triangle_count; t++)
            FAIL_UNLESS(fem_length(fem_triangle_area(&skin, t)) > 1e-7, "a speck: %s",
                        CASES[i].options);
        fixture_free(&b);
    }
}

static void test_the_same_plane_twice_is_one_cut(void **state)
{
    (void)state;
    fixture b = {0};
    fixture_block(&b, 4, 4, 4, 0.25);
    fixture_mark(&b, "--plane 0.5,0,0,1,0,0 --plane 0.5,0,0,-1,0,0");
    fixture_play(&b);
    check_pieces(&b, 1, 1e-6);
    EXPECT(b.render_mesh.cell_count == 2);
    EXPECT_NEAR(area_of(&b, true), 2, 1e-5);
    fixture_free(&b);
}

enum { AROUND = 24, ACROSS = 12, RING_VERTICES = AROUND * ACROSS };

/* Adds a ring about the Y axis. A negative `thickness` makes a cavity. */
static void add_ring(fem_triangles *mesh, fem_vec3 centre, double radius, double thickness)
{
    uint32_t base = (uint32_t)mesh->vertex_count;
    mesh->positions = fem_resize(mesh->positions, base + RING_VERTICES, sizeof(fem_vec3));
    mesh->triangles =
        fem_resize(mesh->triangles, mesh->triangle_count + 2 * RING_VERTICES, sizeof(uint32_t[3]));
    for (uint32_t v = 0; v < RING_VERTICES; v++) {
        uint32_t i = v / ACROSS, j = v % ACROSS, next = (i + 1) % AROUND, up = (j + 1) % ACROSS;
        double turn = 2 * FEM_PI * i / AROUND, roll = 2 * FEM_PI * j / ACROSS;
        double reach = radius + fabs(thickness) * cos(roll);
        mesh->positions[mesh->vertex_count++] =
            fem_add(centre, fem_vec(reach * cos(turn), thickness * sin(roll), reach * sin(turn)));
        uint32_t quad[4] = {v, i * ACROSS + up, next * ACROSS + up, next * ACROSS + j};
        for (uint32_t k = 0; k < 6; k++)
            mesh->triangles[mesh->triangle_count + k / 3][k % 3] =
                base + quad[k % 3 ? k % 3 + k / 3 : 0];
        mesh->triangle_count += 2;
    }
}

static void cut_model(fixture *b, const fem_triangles *model, const char *options, size_t seed)
{
    fixture_block(b, 5, 2, 5, 0.4);
    fixture_set_surface(b, model);
    fixture_mark(b, "%s --seed %zu", options, seed);
    fixture_play(b);
}

/* The section of a hollow ring is two rings, each with a hole. */
static void test_a_cut_face_with_several_loops_and_holes(void **state)
{
    (void)state;
    fem_triangles model = {0};
    fixture b = {0};
    add_ring(&model, fem_vec(1, 0.4, 1), 0.6, 0.1);
    add_ring(&model, fem_vec(1, 0.4, 1), 0.6, -0.04);
    cut_model(&b, &model, "--plane 0,0,1,0,0,1", 0);
    check_pieces(&b, fem_triangles_volume(&model), 1e-6);
    EXPECT_NEAR(area_of(&b, true), 4 * 3 * (0.1 * 0.1 - 0.04 * 0.04), 1e-6);
    fixture_free(&b);
    fem_triangles_free(&model);
}

static void test_any_seed_cuts_a_hollow_ring_into_closed_pieces(void **state)
{
    static const char *const PATTERNS[] = {"--voronoi 12 --roughness 0.7", "--radial 1,0.4,1",
                                           "--voronoi 4 --voronoi 5 --plane 1,0.4,1,0,1,0"};
    (void)state;
    fem_triangles model = {0};
    add_ring(&model, fem_vec(1, 0.4, 1), 0.6, 0.35);
    add_ring(&model, fem_vec(1, 0.4, 1), 0.6, -0.15);
    for (size_t seed = 0; seed < 12; seed++) {
        fixture b = {0};
        cut_model(&b, &model, PATTERNS[seed % FEM_COUNT(PATTERNS)], seed);
        check_pieces(&b, fem_triangles_volume(&model), 1e-6);
        EXPECT_NEAR(area_of(&b, false), fem_triangles_area(&model), 1e-5);
        fixture_free(&b);
    }
    fem_triangles_free(&model);
}

static void test_overlapping_parts_holes_and_flipped_faces_still_give_closed_pieces(void **state)
{
    (void)state;
    fem_triangles model = {0};
    add_ring(&model, fem_vec(0.8, 0.4, 1), 0.5, 0.25);
    add_ring(&model, fem_vec(1.2, 0.45, 1), 0.5, 0.25);
    double volume = fem_triangles_volume(&model);
    for (size_t t = 7; t + 20 < model.triangle_count; t += 41) {
        uint32_t *corners = model.triangles[t], first = corners[0];
        corners[0] = corners[1];
        corners[1] = first;
        memcpy(model.triangles[t + 18], model.triangles[--model.triangle_count],
               sizeof(uint32_t[3]));
    }
    for (size_t seed = 0; seed < 4; seed++) {
        fixture b = {0};
        cut_model(&b, &model, "--voronoi 10", seed);
        check_pieces(&b, volume, 1e-3); /* where two holes adjoin, a lid is not the lost surface */
        for (size_t t = 0; t < b.render_mesh.surface.triangle_count; t++)
            EXPECT(b.render_mesh.triangle_hidden[t] == b.render_mesh.triangle_inner[t]);
        EXPECT_NEAR(area_of(&b, false), fem_triangles_area(&model), 1e-5);
        fixture_free(&b);
    }
    fem_triangles_free(&model);
}

static void test_a_loose_sheet_is_cut_but_gets_no_inner_faces(void **state)
{
    (void)state;
    fem_vec3 corners[] = {{{0, 0.1, 0}}, {{0, 0.5, 2}}, {{2, 0.1, 2}}, {{2, 0.5, 0}}};
    fem_triangles model = {4, corners, 2, (uint32_t[][3]){{0, 1, 2}, {0, 2, 3}}};
    fixture b = {0};
    cut_model(&b, &model, "--voronoi 6", 0);
    EXPECT_NEAR(area_of(&b, false), fem_triangles_area(&model), 1e-5);
    EXPECT(area_of(&b, true) == 0);
    for (size_t v = 0; v < b.render_mesh.surface.vertex_count; v++) {
        const uint32_t *tet = b.state->topology.mesh.tets[b.render_mesh.vertex_tets[v]];
        EXPECT(fem_tet_distance(b.state->topology.mesh.nodes, tet, b.render_mesh.positions[v]) <
               1e-9);
    }
    fixture_free(&b);
}

static void test_a_skin_from_before_the_cracks_is_stale(void **state)
{
    (void)state;
    fixture b = {0};
    fem_skin skin;
    fem_error err;
    fixture_block(&b, 4, 2, 2, 0.25);
    fixture_bind(&b, FEM_SKIN_BARYCENTRIC);
    fixture_mark(&b, "--voronoi 2");
    EXPECT_FAILURE(fem_body_get(b.body, &fem_skin_chunk, &skin, &err), FEM_BAD_INPUT,
                   "skinbind again");
    fixture_free(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_planes_through_corners_edges_and_faces_of_a_box),
        cmocka_unit_test(test_the_same_plane_twice_is_one_cut),
        cmocka_unit_test(test_a_cut_face_with_several_loops_and_holes),
        cmocka_unit_test(test_any_seed_cuts_a_hollow_ring_into_closed_pieces),
        cmocka_unit_test(test_overlapping_parts_holes_and_flipped_faces_still_give_closed_pieces),
        cmocka_unit_test(test_a_loose_sheet_is_cut_but_gets_no_inner_faces),
        cmocka_unit_test(test_a_skin_from_before_the_cracks_is_stale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
