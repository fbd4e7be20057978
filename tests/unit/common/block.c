#include "common/block.h"

#include "body/rigid.h"

/* Corner c of a cube lies at the bits of c. */
static const uint8_t CUBE_TETS[5][4] = {
    {0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}};

static void add_cube(fem_mesh *mesh, const uint32_t at[3], uint32_t nx, uint32_t ny)
{
    for (int t = 0; t < 5; t++) {
        uint32_t *tet = mesh->tets[mesh->tet_count++];
        for (int i = 0; i < 4; i++) {
            uint32_t c = CUBE_TETS[t][i] ^ ((at[0] + at[1] + at[2]) & 1); /* mirrors every other */
            tet[i] =
                at[0] + (c & 1) + (nx + 1) * (at[1] + (c >> 1 & 1) + (ny + 1) * (at[2] + c / 4));
        }
        if (fem_tet_volume(mesh->nodes, tet) < 0) {
            uint32_t first = tet[0];
            tet[0] = tet[1];
            tet[1] = first;
        }
    }
}

fem_mesh test_block_mesh(uint32_t nx, uint32_t ny, uint32_t nz, double cell, fem_pool *pool)
{
    fem_mesh mesh = {.nodes = FEM_TAKE(pool, fem_vec3, (nx + 1) * (ny + 1) * (nz + 1)),
                     .tets = fem_pool_alloc(pool, 5 * nx * ny * nz, sizeof *mesh.tets)};
    for (uint32_t k = 0; k <= nz; k++)
        for (uint32_t j = 0; j <= ny; j++)
            for (uint32_t i = 0; i <= nx; i++)
                mesh.nodes[mesh.node_count++] = fem_scale(fem_vec(i, j, k), cell);
    for (uint32_t c = 0; c < nx * ny * nz; c++)
        add_cube(&mesh, (const uint32_t[]){c % nx, c / nx % ny, c / nx / ny}, nx, ny);
    return mesh;
}

fem_body test_solid_body(const char *name, const fem_mesh *mesh)
{
    fem_pool pool = {0};
    uint32_t *neighbours = fem_pool_adopt(&pool, fem_mesh_neighbours(mesh));
    fem_collision_mesh collision_mesh = {
        .vertex_count = mesh->node_count,
        .positions = mesh->nodes,
        .vertex_tets = FEM_TAKE(&pool, uint32_t, mesh->node_count),
        .triangles = fem_pool_alloc(&pool, 4 * mesh->tet_count, sizeof(uint32_t[3]))};
    for (uint32_t f = 0; f < 4 * mesh->tet_count; f++) {
        collision_mesh.vertex_tets[mesh->tets[f / 4][f % 4]] = f / 4;
        if (neighbours[f] != FEM_NONE)
            continue;
        for (int i = 0; i < 3; i++)
            collision_mesh.triangles[collision_mesh.triangle_count][i] =
                mesh->tets[f / 4][FEM_TET_FACES[f % 4][i]];
        collision_mesh.triangle_count++;
    }
    fem_body body = fem_body_make(name, FEM_SOLID, mesh->node_count, mesh->tet_count);
    fem_body_put(&body, &fem_mesh_chunk, mesh);
    fem_body_put(&body, &fem_collision_mesh_chunk, &collision_mesh);
    fem_pool_free(&pool);
    return body;
}

fem_body test_ball_body(const char *name, double radius, double mass)
{
    fem_vec3 corners[6] = {0};
    for (int i = 0; i < 6; i++)
        corners[i].at[i / 2] = i % 2 ? -radius : radius;
    uint32_t faces[8][3] = {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4},
                            {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}};
    fem_collision_mesh collision_mesh = {
        .vertex_count = 6, .positions = corners, .triangle_count = 8, .triangles = faces};
    fem_rigid rigid = {.shape = FEM_RIGID_SPHERE,
                       .half_size = fem_vec(radius, radius, radius),
                       .volume = 4 * FEM_PI / 3 * radius * radius * radius,
                       .mass = mass,
                       .inertia = fem_mat_diagonal(0.4 * mass * radius * radius)};
    fem_body body = fem_body_make(name, FEM_RIGID, 0, 0);
    fem_body_put(&body, &fem_rigid_chunk, &rigid);
    fem_body_put(&body, &fem_collision_mesh_chunk, &collision_mesh);
    return body;
}
