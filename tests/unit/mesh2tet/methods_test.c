#include "base/random.h"
#include "body/embed.h"
#include "collision_mesh.h"
#include "common/shapes.h"
#include "common/testing.h"
#include "geometry/mass.h"
#include "method.h"

typedef struct {
    fem_builder shape;
    fem_mesh mesh;
    fem_collision_mesh collision_mesh;
    fem_pool pool;
} trial;

static void run(trial *t, mesh_method *method, size_t res)
{
    fem_triangles model = fem_builder_mesh(&t->shape);
    fem_repaired_surface solid;
    fem_text notes = {0};
    fem_error err;
    EXPECT_OK(fem_repair_surface(&solid, &model, &notes, &err));
    EXPECT_OK(method(&t->mesh, &t->collision_mesh,
                     &(mesh_job){&solid, res, 0, false, &notes, &t->pool}, &err));
    EXPECT(fem_triangles_closed(&FEM_TRIANGLES_OF(t->collision_mesh)));
    fem_repaired_surface_free(&solid);
    free(notes.items);
}

static void finish(trial *t)
{
    fem_builder_free(&t->shape);
    fem_pool_free(&t->pool);
}

static fem_vec3 centre_of_mass(const fem_mesh *mesh)
{
    fem_vec3 sum = {0};
    for (size_t t = 0; t < mesh->tet_count; t++)
        for (int c = 0; c < 4; c++)
            sum = fem_add_scaled(sum,
                                 fem_mesh_fill(mesh, t) * fem_mesh_mass_share(mesh, t, c) *
                                     fem_tet_volume(mesh->nodes, mesh->tets[t]),
                                 mesh->nodes[mesh->tets[t][c]]);
    return fem_scale(sum, 1 / fem_tets_volume(mesh));
}

/* The tets round each node reach each other through faces, so none hangs by a node or an edge. */
static void expect_joined_by_faces(const fem_mesh *mesh)
{
    uint32_t *neighbours = fem_mesh_neighbours(mesh), *fans = fem_sets_new(4 * mesh->tet_count);
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++)
        for (uint32_t k = 0; neighbours[face] != FEM_NONE && k < 16; k++) {
            uint32_t a = face / 4, b = neighbours[face] / 4;
            if (mesh->tets[a][k / 4] == mesh->tets[b][k % 4])
                fem_sets_join(fans, 4 * a + k / 4, 4 * b + k % 4);
        }
    EXPECT(fem_sets_number(fans, 4 * mesh->tet_count) == mesh->node_count);
    free(fans);
    free(neighbours);
}

static void test_voxels_have_the_models_volume_and_centre(void **state)
{
    (void)state;
    fem_random random = {1};
    for (size_t res = 1; res < 20; res++) {
        trial t = {0};
        double thickness = fem_random_between(&random, 0.02, 0.4);
        if (res % 2)
            test_add_torus(&t.shape, 1, thickness, 24);
        else
            test_add_box(&t.shape, fem_vec(0, 0, 0), fem_vec(1, thickness / 4, 0.7));
        test_move(&t.shape, fem_vec(fem_random_between(&random, -2, 2), 1, thickness),
                  fem_vec(3, 4, 5));
        fem_triangles model = fem_builder_mesh(&t.shape);
        fem_moments exact = fem_triangles_moments(&model);
        run(&t, mesh_by_voxels, res);
        EXPECT_NEAR(fem_tets_volume(&t.mesh), exact.volume, 1e-6 * exact.volume);
        EXPECT_NEAR_VEC(centre_of_mass(&t.mesh), exact.centre, 1e-5 * t.mesh.cell_size);
        expect_joined_by_faces(&t.mesh);
        for (size_t i = 0; i < t.mesh.tet_count; i++)
            EXPECT(fem_tet_volume(t.mesh.nodes, t.mesh.tets[i]) > 0 && t.mesh.fill[i] > 0);
        for (size_t v = 0; v < t.collision_mesh.vertex_count; v++)
            EXPECT_NEAR(fem_tet_distance(t.mesh.nodes, t.mesh.tets[t.collision_mesh.vertex_tets[v]],
                                         t.collision_mesh.positions[v]),
                        0, 0.01 * t.mesh.cell_size);
        finish(&t);
    }
}

static void test_half_a_cell_fills_each_tet_exactly(void **state)
{
    (void)state;
    trial t = {0};
    test_add_box(&t.shape, fem_vec(0, 0, 0), fem_vec(1, 0.5, 1));
    run(&t, mesh_by_voxels, 1);
    const double fills[5] = {0.5, 0.875, 0.125, 0.875, 0.125};
    EXPECT(t.mesh.tet_count == 5);
    for (int i = 0; i < 5; i++)
        EXPECT_NEAR(t.mesh.fill[i], fills[i], 1e-7);
    finish(&t);
}

static void test_close_parts_keep_their_own_cubes_and_surfaces(void **state)
{
    (void)state;
    trial t = {0};
    test_add_box(&t.shape, fem_vec(0, 0, 0), fem_vec(0.43, 1, 1));
    test_add_box(&t.shape, fem_vec(0.4301, 0, 0), fem_vec(1, 1, 1));
    run(&t, mesh_by_voxels, 5);
    size_t count;
    uint32_t *pieces = fem_mesh_pieces(&t.mesh, &count);
    EXPECT(count == 2 && t.mesh.tet_count == 5 * 6 * 25);
    for (size_t v = 0; v < t.collision_mesh.vertex_count; v++)
        EXPECT(pieces[t.mesh.tets[t.collision_mesh.vertex_tets[v]][0]] ==
               (t.collision_mesh.positions[v].x > 0.43005));
    free(pieces);
    finish(&t);
}

static void test_the_jaws_of_one_part_do_not_fuse(void **state)
{
    (void)state;
    trial t = {0}; /* a C, whose gap lies inside one cell */
    test_add_box(&t.shape, fem_vec(0, 0, 0), fem_vec(1, 7, 1));
    test_add_box(&t.shape, fem_vec(0.5, 0, 0), fem_vec(7, 1, 1));
    test_add_box(&t.shape, fem_vec(0.5, 6, 0), fem_vec(7, 7, 1));
    test_add_box(&t.shape, fem_vec(6, 0.5, 0), fem_vec(7, 3.3, 1));
    test_add_box(&t.shape, fem_vec(6, 3.7, 0), fem_vec(7, 6.5, 1));
    run(&t, mesh_by_voxels, 7);
    EXPECT(t.mesh.tet_count == 5 * 25 && t.mesh.node_count == 4 * 26);
    finish(&t);
}

static void test_the_collision_mesh_fits_the_model_and_the_cells(void **state)
{
    (void)state;
    for (int curved = 0; curved < 2; curved++) {
        trial t = {0};
        if (curved)
            test_add_torus(&t.shape, 1, 0.5, 96);
        else
            test_add_box(&t.shape, fem_vec(0, 0, 0), fem_vec(3, 2, 1));
        run(&t, mesh_by_voxels, 30);
        fem_triangle_bvh model = fem_triangle_bvh_build(fem_builder_mesh(&t.shape));
        fem_triangles collision_mesh = FEM_TRIANGLES_OF(t.collision_mesh);
        double cell = t.mesh.cell_size, edges = 0;
        for (uint32_t side = 0; side < 3 * collision_mesh.triangle_count; side++) {
            fem_vec3 a = collision_mesh.positions[fem_half_edge_start(&collision_mesh, side)],
                     b = collision_mesh.positions[fem_half_edge_end(&collision_mesh, side)];
            EXPECT_NEAR(fem_closest_point(&model, a, HUGE_VAL).distance, 0, 1e-12);
            EXPECT_NEAR(
                fem_closest_point(&model, fem_triangle_centre(&collision_mesh, side / 3), HUGE_VAL)
                    .distance,
                0, curved ? 0.2 * cell : 1e-9);
            EXPECT(fem_triangle_quality(
                       a, b, collision_mesh.positions[fem_half_edge_apex(&collision_mesh, side)]) >
                   0.25);
            edges += fem_distance(a, b) / cell;
        }
        EXPECT_NEAR(edges / 3 / (double)collision_mesh.triangle_count, 1.75, 0.25);
        fem_triangle_bvh_free(&model);
        finish(&t);
    }
}

static void test_a_fine_body_has_a_bounded_collision_mesh(void **state)
{
    (void)state;
    trial t = {0};
    test_add_box(&t.shape, fem_vec(0, 0, 0), fem_vec(1, 0.01, 1));
    run(&t, mesh_by_voxels, 100);
    EXPECT(t.mesh.tet_count == 50000 && !t.mesh.fill && t.collision_mesh.triangle_count <= 6000);
    finish(&t);
}

static void test_tetgen_fills_a_dense_model_with_few_tets(void **state)
{
    (void)state;
    trial t = {0};
    test_add_torus(&t.shape, 1, 0.4, 96);
    fem_triangles model = fem_builder_mesh(&t.shape);
    run(&t, mesh_by_tetgen, 12);
    EXPECT(t.mesh.tet_count < 4000);
    EXPECT_NEAR(fem_tets_volume(&t.mesh), fem_triangles_volume(&model), 0.005);
    finish(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_voxels_have_the_models_volume_and_centre),
        cmocka_unit_test(test_half_a_cell_fills_each_tet_exactly),
        cmocka_unit_test(test_close_parts_keep_their_own_cubes_and_surfaces),
        cmocka_unit_test(test_the_jaws_of_one_part_do_not_fuse),
        cmocka_unit_test(test_the_collision_mesh_fits_the_model_and_the_cells),
        cmocka_unit_test(test_a_fine_body_has_a_bounded_collision_mesh),
        cmocka_unit_test(test_tetgen_fills_a_dense_model_with_few_tets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
