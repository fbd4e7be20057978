#include "base/random.h"
#include "common/shapes.h"
#include "common/testing.h"
#include "geometry/mass.h"
#include "import/repair/contour.h"
#include "import/repair/remesh.h"
#include "import/repair/repair.h"

/* Repairs and frees the shape. */
static void expect_solid(fem_builder *shape, double volume, double tolerance, size_t parts,
                         const char *note)
{
    fem_triangles model = fem_builder_mesh(shape);
    fem_repaired_surface solid;
    fem_text notes = {0};
    fem_error err;
    EXPECT_OK(fem_repair_surface(&solid, &model, &notes, &err));
    fem_triangles boundary = fem_repaired_boundary(&solid);
    EXPECT(fem_triangles_closed(&boundary) && solid.part_count == parts);
    EXPECT_NEAR(fem_triangles_volume(&boundary), volume, tolerance * volume);
    FAIL_UNLESS(notes.items && strstr(notes.items, note), "no '%s' in: %s", note, notes.items);
    fem_triangles_free(&boundary);
    fem_repaired_surface_free(&solid);
    free(notes.items);
    fem_builder_free(shape);
}

static void add_cube(fem_builder *shape, double x, double y, double z, double side)
{
    test_add_box(shape, fem_vec(x, y, z), fem_vec(x + side, y + side, z + side));
}

static void test_surfaces_that_cross_touch_or_nest(void **state)
{
    (void)state;
    fem_builder shape = {0};
    add_cube(&shape, 0, 0, 0, 1);
    add_cube(&shape, 0.5, 0.5, 0.5, 1);
    test_move(&shape, fem_vec(0.3, 0.5, 0.7), fem_vec(1e3, 0, 0));
    expect_solid(&shape, 1.875, 1e-4, 1, "joined");

    add_cube(&shape, 0, 0, 0, 1);
    add_cube(&shape, 1, 0, 0, 1);
    add_cube(&shape, 0, 1, 0, 1);
    expect_solid(&shape, 3, 1e-12, 1, "repeated");

    for (int depth = 0; depth < 3; depth++)
        add_cube(&shape, depth, depth, depth, 5 - 2 * depth);
    expect_solid(&shape, 125 - 27 + 1, 1e-12, 2, "1 cavity");

    add_cube(&shape, 0, 0, 0, 1);
    add_cube(&shape, 1.0001, 0, 0, 1);
    expect_solid(&shape, 2, 1e-12, 2, "2 separate parts");
}

/* A unit cube whose triangles each have corners of their own, up to `jitter` out of place. */
static void add_loose_cube(fem_builder *shape, double jitter)
{
    fem_builder box = {0};
    fem_random random = {1};
    add_cube(&box, 0, 0, 0, 1);
    for (uint32_t c = 0; c < box.corners.count; c++) {
        fem_vec3 p = box.positions.items[box.corners.items[c]];
        for (int axis = 0; axis < 3; axis++)
            p.at[axis] += fem_random_between(&random, -jitter, jitter);
        FEM_PUSH(shape->positions, p);
        FEM_PUSH(shape->corners, c);
    }
    fem_builder_free(&box);
}

static void test_a_fin_adds_nothing_and_a_soup_is_resurfaced(void **state)
{
    (void)state;
    fem_builder shape = {0};
    add_cube(&shape, 0, 0, 0, 1);
    FEM_PUSH(shape.positions, fem_vec(2, 2, 0));
    fem_builder_add(&shape, 3, 7, 8);
    expect_solid(&shape, 1, 1e-12, 1, "1 triangle in fins");

    add_loose_cube(&shape, 1e-3);
    expect_solid(&shape, 1, 0.005, 1, "stitched");
    add_loose_cube(&shape, 4e-3);
    expect_solid(&shape, 1, 0.02, 1, "loose patches"); /* in both, five times the jitter */
}

static void test_random_damage_is_mended(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        fem_random random = {seed};
        fem_builder torus = {0}, shape = {0};
        test_add_torus(&torus, 1, 0.4, 32);
        fem_triangles whole = fem_builder_mesh(&torus);
        for (size_t v = 0; v < whole.vertex_count; v++)
            FEM_PUSH(shape.positions, whole.positions[v]);
        for (size_t t = 0; t < whole.triangle_count; t++) {
            const uint32_t *v = whole.triangles[t];
            double fate = fem_random_between(&random, 0, 1);
            if (fate < 0.1 * (double)seed + 0.2)
                fem_builder_add(&shape, v[0], v[2], v[1]);
            if (fate > 0.1 * (double)seed + 0.15 && fate < 0.97)
                fem_builder_add(&shape, v[0], v[1], v[2]);
        }
        expect_solid(&shape, fem_triangles_volume(&whole), 0.005, 1, "holes");
        fem_builder_free(&torus);
    }
}

static void test_moments_of_a_torus_far_away(void **state)
{
    (void)state;
    fem_builder torus = {0};
    test_add_torus(&torus, 2, 0.5, 256);
    test_move(&torus, fem_vec(0, 0, 0), fem_vec(1e6, 2, 3));
    fem_triangles mesh = fem_builder_mesh(&torus);
    fem_moments m = fem_triangles_moments(&mesh);
    EXPECT_NEAR(m.volume, FEM_PI * FEM_PI, 0.01);
    EXPECT_NEAR_VEC(m.centre, fem_vec(1e6, 2, 3), 1e-8);
    EXPECT_NEAR_VEC(fem_scale(m.inertia.row[0], 1 / m.volume), fem_vec(2 + 0.625 * 0.25, 0, 0),
                    1e-3);
    EXPECT_NEAR_VEC(fem_scale(m.inertia.row[1], 1 / m.volume), fem_vec(0, 4 + 0.75 * 0.25, 0),
                    1e-3);
    fem_builder_free(&torus);
}

static void test_simplifying_a_fine_box_leaves_its_corners(void **state)
{
    (void)state;
    fem_builder box = {0};
    test_add_box(&box, fem_vec(0, 0, 0), fem_vec(1, 2, 0.3));
    test_move(&box, fem_vec(0.3, 0.5, 0.7), fem_vec(0, 0, 0));
    fem_triangles mesh = fem_builder_mesh(&box);
    fem_split_edges(&mesh, 0.1);
    EXPECT(mesh.triangle_count > 1300 && fem_triangles_closed(&mesh));
    fem_simplify(&mesh, (fem_simplify_options){.tolerance = 1e-4, .longest = HUGE_VAL});
    EXPECT(mesh.triangle_count == 12 && fem_triangles_closed(&mesh));
    EXPECT_NEAR(fem_triangles_volume(&mesh), 0.6, 1e-9);
    fem_triangles_free(&mesh);
}

static fem_containment noise(const void *context, fem_vec3 centre, double radius)
{
    (void)context;
    if (radius > 0)
        return FEM_MIXED;
    return fem_mix((uint64_t)(1e6 * fabs(centre.x + 31 * centre.y + 977 * centre.z))) & 1
               ? FEM_ALL_IN
               : FEM_ALL_OUT;
}

static fem_vec3 halfway(const void *context, fem_vec3 in, fem_vec3 out)
{
    (void)context;
    return fem_scale(fem_add(in, out), 0.5);
}

static void test_the_contour_of_noise_is_closed_and_stays_so(void **state)
{
    (void)state;
    fem_aabb bounds = {fem_vec(0, 0, 0), fem_vec(1, 1, 1)};
    fem_triangles mesh = fem_contour(&(fem_implicit_surface){noise, halfway, NULL}, bounds, 0.07);
    EXPECT(fem_triangles_closed(&mesh) && fem_triangles_volume(&mesh) > 0.5);
    size_t before = mesh.triangle_count;
    fem_simplify(
        &mesh, (fem_simplify_options){.tolerance = 1, .longest = HUGE_VAL, .avoid_slivers = true});
    EXPECT(fem_triangles_closed(&mesh) && mesh.triangle_count < before);
    fem_triangles_free(&mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_surfaces_that_cross_touch_or_nest),
        cmocka_unit_test(test_a_fin_adds_nothing_and_a_soup_is_resurfaced),
        cmocka_unit_test(test_random_damage_is_mended),
        cmocka_unit_test(test_moments_of_a_torus_far_away),
        cmocka_unit_test(test_simplifying_a_fine_box_leaves_its_corners),
        cmocka_unit_test(test_the_contour_of_noise_is_closed_and_stays_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
