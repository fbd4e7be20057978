#include "base/random.h"
#include "body/shell.h"
#include "common/shapes.h"
#include "common/testing.h"
#include "extrude.h"
#include "faces.h"

static const char *const METHODS[] = {"vertex", "front"};

typedef struct {
    fem_model model;
    fem_mesh mesh;
    fem_builder walls; /* outer, inner and rims, as the format describes them */
    double least, mean, volume;
} shell;

static void gather_walls(shell *s)
{
    fem_collision_mesh collision_mesh = fem_shell_collision_mesh(&s->mesh);
    fem_triangles wall = FEM_TRIANGLES_OF(collision_mesh);
    fem_builder_append(&s->walls, &wall);
    uint32_t copy = (uint32_t)wall.vertex_count, *rings = fem_triangles_edge_rings(&wall);
    for (size_t n = 0; n < copy; n++)
        FEM_PUSH(s->walls.positions, s->mesh.inner[n]);
    for (uint32_t side = 0; side < 3 * wall.triangle_count; side++) {
        uint32_t a = fem_half_edge_start(&wall, side), b = fem_half_edge_end(&wall, side);
        if (side % 3 == 0)
            fem_builder_add(&s->walls, b + copy, a + copy, fem_half_edge_apex(&wall, side) + copy);
        if (rings[side] == side) {
            fem_builder_add(&s->walls, b, a, a + copy);
            fem_builder_add(&s->walls, b, a + copy, b + copy);
        }
    }
    free(rings);
    fem_shell_collision_mesh_free(&collision_mesh);
}

static void thicken(shell *s, const char *method, double thickness)
{
    fem_error err;
    extrusion how = {.step_count = 5};
    EXPECT_OK(extrusion_option(&(fem_option){.target = &how.method}, method, &err));
    EXPECT_OK(faces_of_model(&s->mesh, &s->model, true, &err));
    EXPECT_OK(extrude(&s->mesh, &how, thickness, &s->model.pool, &s->model.notes, &err));
    EXPECT_OK(fem_shell_check(&s->mesh, &err));
    gather_walls(s);
    s->least = HUGE_VAL;
    for (size_t n = 0; n < s->mesh.node_count; n++) {
        EXPECT(s->mesh.thickness[n] <= thickness * (1 + 1e-9));
        s->least = fem_min(s->least, s->mesh.thickness[n]);
        s->mean += s->mesh.thickness[n] / (double)s->mesh.node_count;
    }
    for (size_t f = 0; f < s->mesh.face_count; f++)
        s->volume += fem_face_volume(&s->mesh, f);
}

static shell thicken_shape(const fem_builder *shape, const char *method, double thickness)
{
    shell s = {0};
    fem_triangles mesh = fem_builder_mesh(shape);
    fem_model_from_triangles(&s.model, &mesh);
    thicken(&s, method, thickness);
    return s;
}

static void release(shell *s)
{
    fem_model_free(&s->model);
    fem_builder_free(&s->walls);
}

static double orient(fem_vec3 a, fem_vec3 b, fem_vec3 c, fem_vec3 d)
{
    return fem_dot(fem_sub(b, a), fem_cross(fem_sub(c, a), fem_sub(d, a)));
}

/* By the signs of five volumes, with none of the program's code. */
static bool side_passes_through(const fem_triangles *mesh, uint32_t side, size_t t)
{
    const double noise = 1e-22; /* [m^3] */
    fem_vec3 p = mesh->positions[fem_half_edge_start(mesh, side)];
    fem_vec3 q = mesh->positions[fem_half_edge_end(mesh, side)], at[3];
    for (int i = 0; i < 3; i++) {
        uint32_t v = mesh->triangles[t][i];
        if (v == fem_half_edge_start(mesh, side) || v == fem_half_edge_end(mesh, side))
            return false;
        at[i] = mesh->positions[v];
    }
    double from = orient(at[0], at[1], at[2], p), to = orient(at[0], at[1], at[2], q);
    if (fem_min(from, to) > -noise || fem_max(from, to) < noise)
        return false;
    double a = orient(p, q, at[0], at[1]), b = orient(p, q, at[1], at[2]),
           c = orient(p, q, at[2], at[0]);
    return (a >= 0 && b >= 0 && c >= 0) || (a <= 0 && b <= 0 && c <= 0);
}

/* Tries every pair, and returns the bounds of the triangles that cross. */
static fem_aabb find_crossings(const fem_builder *walls)
{
    fem_triangles mesh = fem_builder_mesh(walls);
    fem_aabb *boxes = FEM_NEW(fem_aabb, mesh.triangle_count), found = fem_aabb_empty();
    for (uint32_t a = 0; a < mesh.triangle_count; a++) {
        boxes[a] = fem_triangle_aabb(&mesh, a);
        for (uint32_t b = 0; b < a; b++)
            for (uint32_t i = 0; i < 3 && fem_aabb_overlap(boxes[a], boxes[b]); i++)
                if (side_passes_through(&mesh, 3 * a + i, b) ||
                    side_passes_through(&mesh, 3 * b + i, a))
                    found = fem_aabb_union(found, fem_aabb_union(boxes[a], boxes[b]));
    }
    free(boxes);
    return found;
}

static bool is_clear(const fem_builder *walls)
{
    return fem_aabb_size(find_crossings(walls)).x < 0;
}

static void read_bunny(fem_model *model)
{
    const char *command = "\"${FEM_BIN:-build/bin}/meshgen\" bunny --triangles 4000";
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c): the command is a constant */
    EXPECT(pipe);
    fem_text text = {0};
    for (char line[256]; fgets(line, sizeof line, pipe);)
        fem_text_add(&text, "%s", line);
    EXPECT(pclose(pipe) == 0);
    fem_error err;
    EXPECT_OK(fem_model_parse(model, text.items, text.count, "bunny.obj", &err));
    free(text.items);
}

static void test_a_wall_thicker_than_the_ears_does_not_cross(void **state)
{
    (void)state;
    const double thickness = 0.02;
    for (size_t m = 0; m < FEM_COUNT(METHODS); m++) {
        shell s = {0};
        read_bunny(&s.model);
        thicken(&s, METHODS[m], thickness);
        EXPECT(is_clear(&s.walls) && !strstr(s.model.notes.items, "warning"));
        EXPECT(s.least > 0.02 * thickness && s.least < 0.25 * thickness);
        EXPECT(s.mean > 0.7 * thickness);
        fem_triangles walls = fem_builder_mesh(&s.walls);
        EXPECT_NEAR(s.volume / fem_triangles_volume(&walls), 1, 0.01);

        /* The same directions at the full depth do cross, and the search sees it. */
        for (size_t n = 0; m == 0 && n < s.mesh.node_count; n++)
            walls.positions[s.mesh.node_count + n] = fem_add_scaled(
                s.mesh.nodes[n], thickness, fem_unit(fem_sub(s.mesh.inner[n], s.mesh.nodes[n])));
        EXPECT(m > 0 || !is_clear(&s.walls));
        release(&s);
    }
}

/* Squares from `origin`, along two vectors. */
static void add_grid(fem_builder *out, fem_vec3 origin, fem_vec3 u, fem_vec3 v, uint32_t cells)
{
    uint32_t first = (uint32_t)out->positions.count, row = cells + 1;
    for (uint32_t j = 0; j < row; j++)
        for (uint32_t i = 0; i < row; i++) {
            FEM_PUSH(out->positions, fem_add_scaled(fem_add_scaled(origin, (double)i / cells, u),
                                                    (double)j / cells, v));
            uint32_t at = first + j * row + i;
            if (i < cells && j < cells) {
                fem_builder_add(out, at, at + 1, at + row + 1);
                fem_builder_add(out, at, at + row + 1, at + row);
            }
        }
}

static void test_rough_shapes_open_or_closed_get_a_closed_clear_wall(void **state)
{
    (void)state;
    fem_random random = {8};
    for (int trial = 0; trial < 24; trial++) {
        fem_builder shape = {0};
        if (trial % 4 < 2)
            test_add_torus(&shape, 1, 0.3, 20);
        else
            add_grid(&shape, fem_vec(0, 0, 0), fem_vec(0, 0, 1), fem_vec(1, 0, 0), 12);
        for (size_t v = 0; v < shape.positions.count; v++)
            shape.positions.items[v].y +=
                fem_random_between(&random, -1, 1) * (trial % 4 < 2 ? 0.04 : 0.2);
        shell s = thicken_shape(&shape, METHODS[trial % 2], fem_random_between(&random, 0.01, 0.6));
        fem_triangles walls = fem_builder_mesh(&s.walls);
        EXPECT(fem_triangles_closed(&walls) && fem_triangles_volume(&walls) > 0);
        EXPECT(is_clear(&s.walls) && !strstr(s.model.notes.items, "warning"));
        release(&s);
        fem_builder_free(&shape);
    }
}

static void test_walls_that_face_each_other_meet_halfway(void **state)
{
    (void)state;
    fem_builder shape = {0};
    add_grid(&shape, fem_vec(0, 0.1, 0), fem_vec(0, 0, 1), fem_vec(1, 0, 0), 4);
    add_grid(&shape, fem_vec(0, 0, 0), fem_vec(1, 0, 0), fem_vec(0, 0, 1), 4);
    for (size_t m = 0; m < FEM_COUNT(METHODS); m++) {
        shell s = thicken_shape(&shape, METHODS[m], 0.3);
        EXPECT(s.least > 0.048 && s.mean < 0.05);
        EXPECT_NEAR(s.volume, 2 * s.mean, 1e-9);
        release(&s);
    }
    fem_builder_free(&shape);
}

/* A fin that stands on a plate, along its edges or through its faces. */
static void test_trouble_stays_at_a_junction_or_a_crossing(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        fem_builder shape = {0};
        add_grid(&shape, fem_vec(0, 0, 0), fem_vec(0, 0, 1), fem_vec(1, 0, 0), 16);
        add_grid(&shape, trial < 2 ? fem_vec(0.5, 0, 0) : fem_vec(0.51, -0.03, 0.01),
                 fem_vec(0, 0, 1), fem_vec(0, 1, 0), 16);
        shell s = thicken_shape(&shape, METHODS[trial % 2], 0.03);
        EXPECT(strstr(s.model.notes.items, "warning"));
        fem_vec3 trouble = fem_aabb_size(find_crossings(&s.walls));
        EXPECT(trouble.x < 0.16 && trouble.y < 0.16);
        EXPECT(s.mean > 0.9 * 0.03 && (trial >= 2 || s.least > 0.5 * 0.03));
        release(&s);
        fem_builder_free(&shape);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wall_thicker_than_the_ears_does_not_cross),
        cmocka_unit_test(test_rough_shapes_open_or_closed_get_a_closed_clear_wall),
        cmocka_unit_test(test_walls_that_face_each_other_meet_halfway),
        cmocka_unit_test(test_trouble_stays_at_a_junction_or_a_crossing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
