/* Thin shapes, and the CCD fail-safe that keeps them from crossing. */
#include "body/shell.h"
#include "collide/ccd_failsafe.h"
#include "collide_fixtures.h"
#include "common/sheet.h"
#include "common/testing.h"
#include "geometry/triangles.h"

static const double RADIUS = 0.004;

/* A unit square about its origin. `mesh` receives its vertices, which may be moved. */
static sim_shape *add_sheet(test_scene *scene, fem_triangles *mesh, uint32_t cells, fem_vec3 origin)
{
    fem_pool pool = {0};
    fem_mesh quads = test_sheet_mesh(cells, RADIUS, &pool);
    for (size_t n = 0; n < quads.node_count; n++)
        quads.nodes[n] = fem_sub(quads.nodes[n], fem_vec(0.5, 0, 0.5));
    fem_collision_mesh collision_mesh = fem_shell_collision_mesh(&quads);
    *mesh = fem_triangles_copy(&FEM_TRIANGLES_OF(collision_mesh));
    sim_shape *shape = scene_sphere(scene, 0, origin);
    shape->kind = SIM_SHAPE_MESH;
    shape->collider = sim_collider_new_thin(
        mesh->positions, mesh->vertex_count, (const uint32_t(*)[3])mesh->triangles,
        mesh->triangle_count, &(sim_thin_spec){.radii = quads.thickness});
    test_surface *surface = &scene->surfaces[scene->count - 1];
    *surface =
        (test_surface){mesh->positions, FEM_NEW(fem_vec3, mesh->vertex_count), mesh->vertex_count};
    shape->vertices = surface->vertices;
    shape->vertex_velocities = surface->velocities;
    shape->self_collide = true;
    fem_shell_collision_mesh_free(&collision_mesh);
    fem_pool_free(&pool);
    return shape;
}

enum { AS_SPHERE = BLOCK_FORMS, AS_SHEET, FORMS };

/* Something that reaches `*extent` above and below its origin. */
static sim_shape *add_intruder(test_scene *scene, int form, fem_triangles *mesh, double *extent)
{
    fem_vec3 origin = fem_vec(0.013, 0, 0.021);
    *extent = form == AS_SHEET ? RADIUS : 0.03;
    if (form == AS_SHEET)
        return add_sheet(scene, mesh, 5, origin);
    return form == AS_SPHERE ? scene_sphere(scene, *extent, origin)
                             : scene_block(scene, form, fem_vec(0.2, *extent, 0.03), origin);
}

static void test_everything_is_stopped_at_the_thickness_from_either_side(void **state)
{
    (void)state;
    for (int i = 0; i < 4 * FORMS; i++) {
        double side = i % 2 ? 1 : -1, speed = i & 2 ? 60 : 0, gap = speed > 0 ? 0.4 : 0.001, extent;
        test_scene scene = {0};
        fem_triangles sheet, other = {0};
        add_sheet(&scene, &sheet, 8, fem_vec(0, 0, 0));
        sim_shape *intruder = add_intruder(&scene, i / 4, &other, &extent);
        intruder->origin.y = side * (RADIUS + extent + gap);
        intruder->velocity.y = -side * speed;
        scene_transform(&scene, random_rotation(&(fem_random){(uint64_t)i}), fem_vec(300, 2, -1));
        EXPECT(scene_find(&scene) > 0);
        EXPECT_NEAR(scene_min_gap(&scene, speed > 0 ? gap / speed : 0), speed > 0 ? 0 : gap, 2e-5);
        for (size_t t = 0; t < scene.contacts.count; t++) {
            fem_vec3 push = contact_push(&scene.contacts.items[t], 1);
            EXPECT(side * fem_mat_apply_transposed(scene.shapes->rotation, push).y > -1e-3);
        }
        fem_free(sheet.triangles);
        fem_free(other.triangles);
        scene_free(&scene);
    }
}

static void test_a_sheet_lies_on_the_floor_by_its_thickness_and_does_not_touch_itself(void **state)
{
    (void)state;
    test_scene scene = {0};
    fem_triangles sheet;
    scene_floor(&scene);
    add_sheet(&scene, &sheet, 40, fem_vec(0, RADIUS, 0));
    for (size_t v = 0; v < sheet.vertex_count; v++)
        sheet.positions[v].x *= 0.9;
    EXPECT(scene_find(&scene) == sheet.vertex_count);
    EXPECT_NEAR(scene_min_gap(&scene, 0), 0, 1e-7);
    fem_free(sheet.triangles);
    scene_free(&scene);
}

/* Every vertex of that row of the only shape has a contact. */
static void expect_row_contacts(test_scene *scene, int row, int width)
{
    scene_find(scene);
    for (uint32_t v = (uint32_t)(row * width); v < (uint32_t)((row + 1) * width); v++) {
        bool held = false;
        for (size_t i = 0; i < 2 * scene->contacts.count; i++) {
            const sim_point_side *side = &scene->contacts.items[i / 2].sides[i % 2];
            held |= side->vertices[0] == v && side->weights[0] == 1;
        }
        FAIL_UNLESS(held, "vertex %u of row %d has no contact", v, row);
    }
}

static void test_a_sharp_fold_touches_itself_wherever_it_lies(void **state)
{
    (void)state;
    enum { CELLS = 12 };
    for (int row = 2; row < CELLS - 1; row++) {
        test_scene scene = {0};
        fem_triangles sheet;
        add_sheet(&scene, &sheet, CELLS, fem_vec(0, 0, 0));
        double crease = (double)row / CELLS - 0.5, rise = 1.9 * RADIUS * CELLS;
        for (size_t v = 0; v < sheet.vertex_count; v++) {
            double past = fem_max(sheet.positions[v].z - crease, 0);
            sheet.positions[v] = fem_add(sheet.positions[v], fem_vec(0, rise * past, -2 * past));
        }
        expect_row_contacts(&scene, row + 1, CELLS + 1);
        fem_free(sheet.triangles);
        scene_free(&scene);
    }
}

static double side_of(fem_vec3 a, fem_vec3 b, fem_vec3 c, fem_vec3 point)
{
    return fem_dot(fem_cross(fem_sub(b, a), fem_sub(c, a)), fem_sub(point, a));
}

/* By brute force: how many edges of one mesh pass through triangles of the other. */
static size_t crossings(const fem_triangles *edges, const fem_triangles *faces)
{
    size_t count = 0;
    for (size_t h = 0; h < 3 * edges->triangle_count; h++) {
        uint32_t from = edges->triangles[h / 3][h % 3], to = edges->triangles[h / 3][(h + 1) % 3];
        fem_vec3 p = edges->positions[from], q = edges->positions[to];
        for (size_t t = 0; t < faces->triangle_count; t++) {
            const uint32_t *v = faces->triangles[t];
            const fem_vec3 *at = faces->positions;
            fem_vec3 a = at[v[0]], b = at[v[1]], c = at[v[2]];
            if (side_of(a, b, c, p) * side_of(a, b, c, q) >= 0)
                continue;
            int left = 0;
            bool joined = false;
            for (int k = 0; k < 3; k++) {
                joined |= edges == faces && (v[k] == from || v[k] == to);
                left += side_of(p, q, at[v[k]], at[v[(k + 1) % 3]]) > 0;
            }
            count += !joined && left % 3 == 0;
        }
    }
    return count;
}

/* Moves two sheets by independent waves, and counts the intersections that remain. */
static size_t count_crossings(uint64_t seed, bool corrected)
{
    fem_random random = {seed};
    test_scene scene = {0};
    fem_triangles sheets[2];
    fem_pool pool = {0};
    sim_failsafe_nodes nodes[2];
    for (int s = 0; s < 2; s++) {
        add_sheet(&scene, &sheets[s], 9, fem_vec(0, 0, 0));
        double *inverse_masses = FEM_TAKE(&pool, double, sheets[s].vertex_count);
        for (size_t v = 0; v < sheets[s].vertex_count; v++) {
            inverse_masses[v] = 1 + s;
            sheets[s].positions[v].y = 0.05 * s;
        }
        nodes[s] = (sim_failsafe_nodes){
            inverse_masses, .shifts = FEM_TAKE(&pool, fem_vec3, sheets[s].vertex_count)};
    }
    for (int step = 0; step < 12; step++) {
        for (int s = 0; s < 2; s++) {
            fem_vec3 wave = test_random_vector(&random, 7),
                     push = test_random_vector(&random, 0.12);
            for (size_t v = 0; v < sheets[s].vertex_count; v++) {
                fem_vec3 rest = fem_vec(fmod((double)v, 10) / 9, 0, floor((double)v / 10) / 9);
                scene.surfaces[s].velocities[v] =
                    fem_add_scaled(fem_scale(sheets[s].positions[v], -0.05),
                                   sin(fem_dot(wave, rest) + step), push);
                nodes[s].shifts[v] = fem_vec(0, 0, 0);
            }
        }
        if (corrected)
            sim_ccd_failsafe(scene.shapes, nodes, 2, NULL);
        for (int s = 0; s < 2; s++)
            for (size_t v = 0; v < sheets[s].vertex_count; v++)
                sheets[s].positions[v] =
                    fem_add(sheets[s].positions[v],
                            fem_add(scene.surfaces[s].velocities[v], nodes[s].shifts[v]));
    }
    size_t count = 0;
    for (int i = 0; i < 4; i++)
        count += crossings(&sheets[i / 2], &sheets[i % 2]);
    fem_free(sheets[0].triangles);
    fem_free(sheets[1].triangles);
    fem_pool_free(&pool);
    scene_free(&scene);
    return count;
}

static void test_the_failsafe_lets_nothing_cross(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        EXPECT(count_crossings(seed, false) > 20);
        EXPECT_NEAR(count_crossings(seed, true), 0, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_everything_is_stopped_at_the_thickness_from_either_side),
        cmocka_unit_test(test_a_sheet_lies_on_the_floor_by_its_thickness_and_does_not_touch_itself),
        cmocka_unit_test(test_a_sharp_fold_touches_itself_wherever_it_lies),
        cmocka_unit_test(test_the_failsafe_lets_nothing_cross),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
