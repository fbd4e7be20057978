#include "world_fixture.h"

#include "common/block.h"
#include "common/testing.h"

#include <xxhash.h>

/* Takes over the body. */
static const sim_model *test_model(test_models *models, fem_body body)
{
    fem_error err;
    sim_model_def def = {0};
    FEM_PUSH(models->scene.bodies, body);
    EXPECT_OK(fem_asset_get(&def.asset, &body, &err));
    if (body.kind == FEM_SOLID)
        EXPECT_OK(fem_body_get(&body, &fem_coarse_grid_chunk, &def.coarse_grid, &err));
    if (fem_body_has(&body, &fem_colouring_chunk))
        EXPECT_OK(fem_body_get(&body, &fem_colouring_chunk, &def.colouring, &err));
    sim_model *model = sim_model_create(&def, &models->host, &err);
    FAIL_UNLESS(model, "%s", err.message);
    FEM_PUSH(models->models, model);
    return model;
}

/* Adds a face of a tet to the surface of its cell. `vertices` is by cell and node. */
static void add_face(fem_cracks *cracks, const fem_mesh *mesh, uint32_t face, uint32_t mark,
                     uint32_t *vertices)
{
    fem_collision_mesh *surface = &cracks->collision_mesh;
    for (int i = 0; i < 3; i++) {
        uint32_t node = mesh->tets[face / 4][FEM_TET_FACES[face % 4][i]];
        uint32_t *vertex = &vertices[2 * node + cracks->tet_cells[face / 4]];
        if (*vertex == 0) {
            surface->positions[surface->vertex_count] = mesh->nodes[node];
            surface->vertex_tets[surface->vertex_count] = face / 4;
            *vertex = (uint32_t)++surface->vertex_count;
        }
        surface->triangles[surface->triangle_count][i] = *vertex - 1;
    }
    surface->triangle_crack_faces[surface->triangle_count++] = mark;
}

static void put_crack(fem_body *body, const fem_mesh *mesh, uint32_t trigger, double value,
                      test_models *models)
{
    fem_pool *pool = &models->pool;
    size_t faces = 4 * mesh->tet_count, corners = 2 * mesh->node_count;
    fem_cracks cracks = {
        .crack_count = 1,
        .triggers = &trigger,
        .trigger_values = &value,
        .faces = fem_pool_alloc(pool, faces, sizeof *cracks.faces),
        .face_cracks = FEM_TAKE(pool, uint32_t, faces),
        .face_normals = fem_pool_alloc(pool, faces, sizeof *cracks.face_normals),
        .tet_count = mesh->tet_count,
        .tet_cells = FEM_TAKE(pool, uint32_t, mesh->tet_count),
        .cell_count = 2,
        .collision_mesh = {.positions = FEM_TAKE(pool, fem_vec3, corners),
                           .vertex_tets = FEM_TAKE(pool, uint32_t, corners),
                           .triangles = fem_pool_alloc(pool, faces, 3 * sizeof(uint32_t)),
                           .triangle_crack_faces = FEM_TAKE(pool, uint32_t, faces)}};
    for (size_t c = 0; c < faces; c++)
        cracks.tet_cells[c / 4] |= mesh->nodes[mesh->tets[c / 4][c % 4]].x > 0.11;
    const uint32_t *neighbours = fem_pool_adopt(pool, fem_mesh_neighbours(mesh));
    uint32_t *vertices = FEM_TAKE(pool, uint32_t, corners);
    for (uint32_t face = 0; face < faces; face++) {
        if (neighbours[face] == FEM_NONE) {
            if (!models->bare_end || cracks.tet_cells[face / 4] == 0)
                add_face(&cracks, mesh, face, FEM_NONE, vertices);
        } else if (cracks.tet_cells[face / 4] < cracks.tet_cells[neighbours[face] / 4]) {
            uint32_t mark = (uint32_t)cracks.face_count++;
            cracks.face_normals[mark][0] = 1;
            add_face(&cracks, mesh, cracks.faces[mark][0] = face, mark, vertices);
            cracks.faces[mark][1] = neighbours[face];
            if (!models->bare_end)
                add_face(&cracks, mesh, neighbours[face], mark, vertices);
        }
    }
    fem_body_put(body, &fem_cracks_chunk, &cracks);
}

const sim_model *test_bar(test_models *models, fem_material material, fem_trigger trigger,
                          double value)
{
    fem_mesh mesh = test_block_mesh(4, 2, 2, 0.05, &models->pool);
    fem_body body = test_solid_body("bar", &mesh);
    fem_body_put(&body, &fem_materials_chunk,
                 &(fem_materials){"corotated", 1, 1, &material, .stiffness_damping = 2e-3,
                                  .frequency = 7 * sqrt(material.young / material.density)});
    fem_coarse_grid_put(&body, &mesh);
    if (value > 0)
        put_crack(&body, &mesh, trigger, value, models);
    return test_model(models, body);
}

const sim_model *test_ball(test_models *models, double mass, bool fixed)
{
    fem_error err;
    fem_rigid rigid;
    fem_body body = test_ball_body("ball", 0.05, mass);
    EXPECT_OK(fem_body_get(&body, &fem_rigid_chunk, &rigid, &err));
    rigid.fixed = fixed;
    fem_body_put(&body, &fem_rigid_chunk, &rigid);
    return test_model(models, body);
}

void test_models_free(test_models *models)
{
    for (size_t m = 0; m < models->models.count; m++)
        sim_model_destroy(models->models.items[m]);
    fem_free(models->models.items);
    fem_scene_free(&models->scene);
    fem_pool_free(&models->pool);
}

sim_world *test_world(const sim_host *host, double gravity, bool has_floor)
{
    sim_settings settings = sim_default_settings();
    settings.gravity = fem_vec(0, -gravity, 0);
    settings.has_floor = has_floor;
    return sim_world_create(&settings, host);
}

sim_body_id test_add(sim_world *world, const sim_model *model, fem_vec3 at, fem_vec3 velocity)
{
    sim_body_id id = FEM_NONE;
    sim_bodies_create(world,
                      &(sim_body_def){model, .placement = {fem_mat_identity(), at, velocity,
                                                           .friction = FEM_DEFAULT_FRICTION}},
                      1, &id);
    return id;
}

void test_run(sim_world *world, int steps)
{
    for (int step = 0; step < steps; step++)
        EXPECT(sim_world_step(world, TEST_STEP).status == SIM_OK);
}

sim_piece *test_lone_piece(sim_world **world, test_models *models, fem_body body)
{
    *world = test_world(&models->host, 0, false);
    test_add(*world, test_model(models, body), fem_vec(0, 0, 0), fem_vec(0, 0, 0));
    return (*world)->bodies.items[0]->pieces.items[0];
}

uint64_t test_world_hash(const sim_world *world, size_t count)
{
    uint64_t hash = 0;
    for (sim_body_id b = 0; b < count; b++) {
        sim_body_view view = sim_body_read(world, b);
        size_t nodes = view.topology->mesh.node_count;
        float(*rows)[3] = fem_alloc(2 * nodes, sizeof *rows);
        sim_body_read_nodes(world, b, rows, rows + nodes, NULL, NULL);
        hash = XXH64(rows, 2 * nodes * sizeof *rows, hash);
        hash = XXH64(&view.sensors, sizeof view.sensors, hash);
        fem_free(rows);
        for (size_t p = 0; p < view.piece_count; p++) {
            sim_piece_view piece = sim_piece_read(world, b, p);
            hash = XXH64(&piece.pose, sizeof piece.pose, hash + piece.contact_count);
        }
    }
    return hash;
}
