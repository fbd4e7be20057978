/* The skin in motion: before, during and after a break. */
#include "base/random.h"
#include "base/rotation.h"
#include "body/embed.h"
#include "fixture.h"

static const double ROUNDING = 2e-6; /* frames hold displacements in single precision [m] */
static const fem_mat3 SHEAR = {{{{1.2, 0.5, 0}}, {{-0.1, 0.8, 0.3}}, {{0.4, 0, 1.1}}}};

static fem_vec3 shear(fem_vec3 rest, fem_vec3 centre, uint32_t piece)
{
    (void)centre, (void)piece;
    return fem_add(fem_mat_apply(SHEAR, rest), fem_vec(1, 2, 3));
}

static fem_vec3 saddle(fem_vec3 rest, fem_vec3 centre, uint32_t piece)
{
    (void)centre, (void)piece;
    return fem_add(rest, fem_vec(rest.x * rest.y * rest.z, rest.x * rest.z, 0));
}

/* A bar along X, twisted and bent into a half circle. */
static fem_vec3 curl(fem_vec3 rest, fem_vec3 centre, uint32_t piece)
{
    (void)centre, (void)piece;
    fem_vec3 turned = fem_mat_apply(fem_rotation_from_vector(fem_vec(rest.x, 0, 0)), rest);
    double radius = 0.8 + turned.y, angle = FEM_PI * rest.x / 1.6;
    return fem_vec(radius * sin(angle), radius * cos(angle), turned.z);
}

static fem_vec3 scatter(fem_vec3 rest, fem_vec3 centre, uint32_t piece)
{
    (void)centre;
    fem_mat3 turn = fem_rotation_from_vector(fem_vec(piece, 2 * piece, 1));
    return fem_add(fem_mat_apply(turn, rest), fem_vec(0.1 * piece, 0, 0));
}

/* A wedge opens in the plane x = 0.82, above y = 0.2. */
static fem_vec3 gape(fem_vec3 rest, fem_vec3 centre, uint32_t piece)
{
    (void)piece;
    rest.x += (centre.x < 0.8 ? -1 : 1) * fem_max(rest.y - 0.2, 0);
    return rest;
}

static bool everywhere(fem_vec3 centre)
{
    (void)centre;
    return true;
}

static bool upper_half(fem_vec3 centre)
{
    return centre.y > 0.2;
}

/* Loose triangles in and just round the unit cube. */
static void scatter_surface(fixture *b, double overhang)
{
    fem_vec3 points[300];
    uint32_t triangles[100][3];
    fem_random random = {5};
    for (uint32_t v = 0; v < 300; v++) {
        for (int i = 0; i < 3; i++)
            points[v].at[i] = fem_random_between(&random, -overhang, 1 + overhang);
        triangles[v / 3][v % 3] = v;
    }
    fixture_block(b, 3, 3, 3, 1.0 / 3);
    fixture_set_surface(b, &(fem_triangles){300, points, 100, triangles});
}

static void test_an_affine_motion_is_followed_exactly_with_its_normals(void **state)
{
    (void)state;
    for (fem_skin_method method = 0; method <= FEM_SKIN_TRILINEAR; method++) {
        fixture b = {0};
        scatter_surface(&b, 0.2);
        fixture_bind(&b, method);
        fixture_play(&b);
        fixture_move(&b, shear);
        fem_triangles moved = FEM_TRIANGLES_OF(b.render_mesh.surface);
        moved.positions = b.render_mesh.positions;
        for (size_t v = 0; v < moved.vertex_count; v++) {
            fem_vec3 rest = b.render_mesh.surface.positions[v];
            EXPECT_NEAR_VEC(moved.positions[v], shear(rest, rest, 0), ROUNDING);
            EXPECT_NEAR_VEC(fem_from_floats(b.render_mesh.normals[v]),
                            fem_unit(fem_triangle_area(&moved, v / 3)), 1e-4);
        }
        fixture_free(&b);
    }
}

static void test_trilinear_follows_products_of_coordinates(void **state)
{
    (void)state;
    fixture b = {0};
    scatter_surface(&b, 0);
    fixture_bind(&b, FEM_SKIN_TRILINEAR);
    fixture_play(&b);
    fixture_move(&b, saddle);
    for (size_t v = 0; v < b.render_mesh.surface.vertex_count; v++) {
        fem_vec3 rest = b.render_mesh.surface.positions[v];
        EXPECT_NEAR_VEC(b.render_mesh.positions[v], saddle(rest, rest, 0), ROUNDING);
    }
    fixture_free(&b);
}

static fem_vec3 grid_node(fem_vec3 point)
{
    return fem_vec(round(3 * point.x) / 3, round(3 * point.y) / 3, round(3 * point.z) / 3);
}

static void test_nearest_scales_a_nodes_displacement_by_least_distance_over_distance(void **state)
{
    (void)state;
    fixture b = {0};
    scatter_surface(&b, 0);
    fixture_bind(&b, FEM_SKIN_NEAREST);
    fixture_play(&b);
    fixture_move(&b, saddle);
    const fem_vec3 *rest = b.render_mesh.surface.positions;
    for (size_t v = 0; v < b.render_mesh.surface.vertex_count; v++) {
        fem_vec3 node = grid_node(rest[v]), moved = fem_sub(saddle(node, node, 0), node);
        double least = HUGE_VAL;
        for (size_t w = 0; w < b.render_mesh.surface.vertex_count; w++)
            if (fem_distance(grid_node(rest[w]), node) == 0)
                least = fem_min(least, fem_distance(rest[w], node));
        EXPECT_NEAR_VEC(b.render_mesh.positions[v],
                        fem_add_scaled(rest[v], least / fem_distance(rest[v], node), moved),
                        ROUNDING);
    }
    fixture_free(&b);
}

static void start_bar(fixture *b, const char *options, fem_skin_method method)
{
    fixture_block(b, 16, 4, 4, 0.1);
    fixture_mark(b, "%s", options);
    fixture_bind(b, method);
    fixture_play(b);
}

static void check_watertight(const fixture *b)
{
    fem_triangles moved = FEM_TRIANGLES_OF(b->render_mesh.surface);
    moved.positions = b->render_mesh.positions;
    EXPECT(fixture_check_edges(&moved, b->render_mesh.vertex_pieces, b->render_mesh.triangle_hidden)
               .open == 0);
}

/* The largest growth of any edge, beyond `factor` times its rest length [m]. */
static double most_stretch(const fixture *b, double factor)
{
    const fem_surface *skin = &b->render_mesh.surface;
    double most = 0;
    for (size_t i = 0; i < 3 * skin->triangle_count; i++) {
        uint32_t from = skin->triangles[i / 3][i % 3], to = skin->triangles[i / 3][(i + 1) % 3];
        most = fem_max(most,
                       fem_distance(b->render_mesh.positions[from], b->render_mesh.positions[to]) -
                           factor * fem_distance(skin->positions[from], skin->positions[to]));
    }
    return most;
}

static void test_nothing_shows_before_the_break_however_it_bends(void **state)
{
    (void)state;
    for (fem_skin_method method = 0; method <= FEM_SKIN_NEAREST; method++) {
        fixture b = {0};
        start_bar(&b, "--voronoi 12", method);
        fixture_move(&b, curl);
        check_watertight(&b);
        for (size_t t = 0; t < b.render_mesh.surface.triangle_count; t++)
            EXPECT(b.render_mesh.triangle_hidden[t] == b.render_mesh.triangle_inner[t]);
        fem_embedder embedder = fem_embedder_build(&b.state->topology.mesh);
        for (size_t v = 0; v < b.render_mesh.surface.vertex_count && method == 0; v++) {
            fem_vec3 rest = b.render_mesh.surface.positions[v];
            uint32_t tet = fem_embed(&embedder, rest, NULL, NULL);
            EXPECT_NEAR_VEC(b.render_mesh.positions[v], fem_material_point(b.state, tet, rest),
                            1e-9);
        }
        fem_embedder_free(&embedder);
        fixture_free(&b);
    }
}

static void test_loose_pieces_keep_their_shape(void **state)
{
    (void)state;
    for (fem_skin_method method = 0; method <= FEM_SKIN_TRILINEAR; method++) {
        fixture b = {0};
        start_bar(&b, "--voronoi 12 --seed 3", method);
        fixture_open(&b, everywhere);
        fixture_move(&b, scatter);
        EXPECT(b.state->topology.piece_count == 12);
        check_watertight(&b);
        for (size_t v = 0; v < b.render_mesh.surface.vertex_count; v++) {
            fem_vec3 rest = b.render_mesh.surface.positions[v];
            EXPECT_NEAR_VEC(b.render_mesh.positions[v],
                            scatter(rest, rest, b.render_mesh.vertex_pieces[v]), 5 * ROUNDING);
        }
        for (size_t t = 0; t < b.render_mesh.surface.triangle_count; t++)
            EXPECT(!b.render_mesh.triangle_hidden[t]);
        fixture_free(&b);
    }
}

static void test_a_notch_gapes_above_its_tip_and_stays_shut_below(void **state)
{
    (void)state;
    fixture b = {0};
    start_bar(&b, "--plane 0.82,0,0,1,0,0 --roughness 0.3", FEM_SKIN_BARYCENTRIC);
    fixture_open(&b, upper_half);
    fixture_move(&b, gape);
    EXPECT(b.state->topology.piece_count == 1);
    check_watertight(&b);
    EXPECT(most_stretch(&b, 1.7) < 0.1);
    const fem_surface *skin = &b.render_mesh.surface;
    for (size_t t = 0; t < skin->triangle_count; t++) {
        uint32_t v = skin->triangles[t][0];
        fem_vec3 rest = skin->positions[v], side = fem_vec(b.render_mesh.vertex_cells[v], 0, 0);
        if (rest.y > 0.32)
            EXPECT_NEAR_VEC(b.render_mesh.positions[v], gape(rest, side, 0), 0.01);
        if (b.render_mesh.triangle_inner[t] && fabs(rest.y - 0.2) > 0.15)
            EXPECT(b.render_mesh.triangle_hidden[t] == (rest.y < 0.2));
    }
    fixture_free(&b);
}

static bool at_random(fem_vec3 centre)
{
    return fem_mix((uint64_t)(1e6 * fem_dot(centre, fem_vec(1, 17, 291)))) % 10 < 7;
}

static void test_partly_open_cracks_leave_no_holes(void **state)
{
    (void)state;
    fixture b = {0};
    start_bar(&b, "--anywhere --roughness 0", FEM_SKIN_BARYCENTRIC);
    fixture_open(&b, at_random);
    fixture_move(&b, curl);
    check_watertight(&b);
    fixture_open(&b, upper_half);
    fixture_move(&b, scatter);
    check_watertight(&b);
    EXPECT(most_stretch(&b, 1) < 10 * ROUNDING);
    fixture_free(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_affine_motion_is_followed_exactly_with_its_normals),
        cmocka_unit_test(test_trilinear_follows_products_of_coordinates),
        cmocka_unit_test(test_nearest_scales_a_nodes_displacement_by_least_distance_over_distance),
        cmocka_unit_test(test_nothing_shows_before_the_break_however_it_bends),
        cmocka_unit_test(test_loose_pieces_keep_their_shape),
        cmocka_unit_test(test_a_notch_gapes_above_its_tip_and_stays_shut_below),
        cmocka_unit_test(test_partly_open_cracks_leave_no_holes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
