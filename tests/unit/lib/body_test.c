/* Bodies, their parts, and scenes. */
#include "common/block.h"
#include "common/recording.h"
#include "common/testing.h"
#include "mechanics/coarse_grid.h"

static const fem_material PUTTY = {.young = 1e5, .poisson = 0.3, .density = 1000};

static void test_a_block_has_its_volume_faces_and_mass(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(3, 2, 2, 0.5, &pool);
    uint32_t *neighbours = fem_pool_adopt(&pool, fem_mesh_neighbours(&mesh));
    size_t outer = 0, pieces = 0;
    for (uint32_t f = 0; f < 4 * mesh.tet_count; f++)
        if (neighbours[f] == FEM_NONE)
            outer++;
        else
            EXPECT(neighbours[neighbours[f]] == f);
    EXPECT(outer == 4 * (3 * 2 + 3 * 2 + 2 * 2));
    free(fem_mesh_pieces(&mesh, &pieces));
    EXPECT(pieces == 1);

    fem_material material = PUTTY;
    double *masses = fem_node_masses(&(fem_materials){.table = &material}, &mesh), total = 0;
    for (size_t n = 0; n < mesh.node_count; n++)
        total += masses[n];
    EXPECT_NEAR(total, 1500, 1e-9);
    free(masses);
    fem_pool_free(&pool);
}

static void test_barycentric_coordinates_give_back_the_point(void **state)
{
    (void)state;
    const fem_vec3 corners[] = {{{1, 0, 0}}, {{3, 1, 0}}, {{1, 2, 1}}, {{0, 1, 4}}},
                   point = {{5, -1, 2}};
    const uint32_t tet[4] = {0, 1, 2, 3};
    double weights[4];
    fem_vec3 sum = {0};
    fem_tet_coordinates(weights, corners, tet, point);
    for (int i = 0; i < 4; i++)
        sum = fem_add_scaled(sum, weights[i], corners[i]);
    EXPECT_NEAR_VEC(sum, point, 1e-14);
    EXPECT_NEAR(weights[0] + weights[1] + weights[2] + weights[3], 1, 1e-14);
}

static void test_a_missing_or_stale_chunk_names_the_tool_to_run(void **state)
{
    (void)state;
    fem_error err;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(2, 1, 1, 1, &pool);
    fem_body body = test_solid_body("block", &mesh);
    fem_materials materials;
    EXPECT_FAILURE(fem_body_get(&body, &fem_materials_chunk, &materials, &err), FEM_BAD_INPUT,
                   "no stiffness in this stream: pipe it through femassemble");
    test_set_material(&body, "linear", PUTTY);
    fem_body_rename(&body, "renamed");
    fem_body_put(&body, &fem_mesh_chunk, &mesh);
    EXPECT_OK(fem_body_get(&body, &fem_materials_chunk, &materials, &err));

    mesh.nodes[0].x -= 1e-9;
    fem_body_put(&body, &fem_mesh_chunk, &mesh);
    EXPECT_FAILURE(fem_body_get(&body, &fem_materials_chunk, &materials, &err), FEM_BAD_INPUT,
                   "MESH chunk changed: pipe it through femassemble again");
    test_set_material(&body, "linear", PUTTY);
    EXPECT_OK(fem_body_get(&body, &fem_materials_chunk, &materials, &err));
    fem_body_drop(&body, &fem_mesh_chunk);
    EXPECT_FAILURE(fem_body_get(&body, &fem_materials_chunk, &materials, &err), FEM_BAD_INPUT,
                   "stale");
    fem_body_free(&body);
    fem_pool_free(&pool);
}

static void expect_refusal(fem_body *body, const fem_chunk_type *part, const void *record,
                           const char *words)
{
    fem_error err;
    void *view = fem_alloc(1, part->layout.size);
    fem_body_put(body, part, record);
    fem_status status = fem_body_get(body, part, view, &err);
    free(view);
    EXPECT_FAILURE(status, FEM_BAD_INPUT, words);
}

static void test_invalid_chunks_are_refused(void **state)
{
    (void)state;
    fem_pool pool = {0};
    fem_mesh mesh = test_block_mesh(1, 1, 1, 1, &pool);
    fem_body body = test_solid_body("block", &mesh);
    uint32_t pin[1][2] = {{8, FEM_ALL_AXES}};
    fem_placement place = {.rotation = fem_mat_diagonal(-1)};
    expect_refusal(&body, &fem_placement_chunk, &place, "not a rotation");
    place = (fem_placement){.rotation = fem_mat_identity(), .pin_count = 1, .pins = pin};
    expect_refusal(&body, &fem_placement_chunk, &place, "pins: row 0");

    fem_material impossible = {.young = 1e5, .poisson = 0.5, .density = 1};
    expect_refusal(&body, &fem_materials_chunk, &(fem_materials){.count = 1, .table = &impossible},
                   "Poisson");
    expect_refusal(&body, &fem_rigid_chunk, &(fem_rigid){.mass = 1}, "inertia");
    expect_refusal(&body, &fem_coarse_grid_chunk, &(fem_coarse_grid){.spacing = 1}, "0 cells");

    mesh.tets[2][0] = mesh.tets[2][1];
    expect_refusal(&body, &fem_mesh_chunk, &mesh, "tet 2: rest volume is 0");
    mesh.tets[2][0] = 8;
    expect_refusal(&body, &fem_mesh_chunk, &mesh, "expected below 8");
    fem_body_free(&body);
    fem_pool_free(&pool);
}

static fem_chunk foreign_chunk(const char tag[5])
{
    fem_chunk chunk = {"", 9, .data = fem_copy("xyz", 3, 1), .size = 3, .capacity = 3};
    memcpy(chunk.tag, tag, sizeof chunk.tag);
    fem_chunk_seal(&chunk);
    return chunk;
}

static void write_scene(FILE *file, const fem_scene *scene)
{
    fem_error err;
    fem_writer writer = {.file = file, .name = "a file"};
    EXPECT_OK(fem_scene_write(scene, &writer, &err));
    EXPECT_OK(fem_writer_end(&writer, &err));
}

/* Reads what has been written to the file, and closes it. */
static fem_status read_scene(fem_scene *scene, FILE *file, fem_error *err)
{
    rewind(file);
    *scene = (fem_scene){0};
    fem_status status = fem_scene_read(scene, &(fem_reader){.file = file, .name = "a file"}, err);
    fclose(file);
    return status;
}

static void test_unknown_chunks_and_fields_stay_with_their_owner(void **state)
{
    (void)state;
    fem_error err;
    fem_scene scene = {0}, joined, again;
    fem_body ball = test_ball_body("ball", 1, 2);
    fem_record_append(&ball.chunks.items[1], "future", FEM_U8, 1, "new", 3);
    fem_chunk_seal(&ball.chunks.items[1]);
    FEM_PUSH(ball.chunks, foreign_chunk("OWND"));
    FEM_PUSH(scene.bodies, ball);
    FEM_PUSH(scene.global_chunks, foreign_chunk("FREE"));
    fem_scene_add_history(&scene, "maker --flag");

    FILE *file = tmpfile();
    write_scene(file, &scene);
    write_scene(file, &scene);
    EXPECT_OK(read_scene(&joined, file, &err));
    write_scene(file = tmpfile(), &joined);
    EXPECT_OK(read_scene(&again, file, &err));

    EXPECT(again.bodies.count == 2 && again.global_chunks.count == 4 && !again.recorded);
    for (size_t i = 0; i < again.global_chunks.count; i++)
        EXPECT(again.global_chunks.items[i].checksum == scene.global_chunks.items[i % 2].checksum);
    for (size_t b = 0; b < 2; b++) {
        const fem_body *body = &again.bodies.items[b];
        fem_rigid rigid;
        EXPECT(body->chunks.count == ball.chunks.count);
        for (size_t i = 0; i < ball.chunks.count; i++)
            EXPECT(body->chunks.items[i].checksum == ball.chunks.items[i].checksum &&
                   body->chunks.items[i].version == ball.chunks.items[i].version);
        EXPECT_OK(fem_body_get(body, &fem_rigid_chunk, &rigid, &err));
    }
    EXPECT_OK(fem_scene_check_name(&again, "ball", &err));
    EXPECT_FAILURE(fem_scene_check_name(&again, "bat", &err), FEM_BAD_INPUT, "has 'ball'");
    fem_scene_free(&scene);
    fem_scene_free(&joined);
    fem_scene_free(&again);
}

static void test_a_scene_needs_a_body(void **state)
{
    (void)state;
    fem_error err;
    fem_scene scene = {0};
    FILE *file = tmpfile();
    write_scene(file, &scene);
    EXPECT_FAILURE(read_scene(&scene, file, &err), FEM_BAD_INPUT, "no body");
    fem_scene_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_block_has_its_volume_faces_and_mass),
        cmocka_unit_test(test_barycentric_coordinates_give_back_the_point),
        cmocka_unit_test(test_a_missing_or_stale_chunk_names_the_tool_to_run),
        cmocka_unit_test(test_invalid_chunks_are_refused),
        cmocka_unit_test(test_unknown_chunks_and_fields_stay_with_their_owner),
        cmocka_unit_test(test_a_scene_needs_a_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
