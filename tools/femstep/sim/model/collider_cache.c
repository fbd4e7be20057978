#include "model/collider_cache.h"

#include <string.h>

struct sim_collider_cache {
    const sim_body *body;
    size_t cell_count;
    fem_groups triangles; /* of the collision mesh, by cell */
    sim_submesh *submeshes;
};

static void number_vertices(sim_submesh *submesh, const fem_collision_mesh *surface,
                            const uint32_t *triangles, size_t count)
{
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        low = FEM_MIN(low, surface->triangles[triangles[i / 3]][i % 3]);
        high = FEM_MAX(high, surface->triangles[triangles[i / 3]][i % 3]);
    }
    uint32_t *numbers = FEM_NEW(uint32_t, high - low + 1); /* 1 + each one's index */
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t vertex = surface->triangles[triangles[i / 3]][i % 3];
        if (!numbers[vertex - low]) {
            FEM_PUSH(submesh->vertices, vertex);
            numbers[vertex - low] = (uint32_t)submesh->vertices.count;
        }
        FEM_PUSH(submesh->corners, numbers[vertex - low] - 1);
    }
    fem_free(numbers);
}

static sim_submesh build_submesh(const sim_body *body, const uint32_t *triangles, size_t count)
{
    const fem_collision_mesh *surface = &body->topology.collision_mesh;
    sim_submesh submesh = {0};
    if (count > 0)
        number_vertices(&submesh, surface, triangles, count);
    if (count == 0 || sim_body_is_shell(body))
        return submesh;
    const uint32_t *vertices = submesh.vertices.items;
    fem_vec3 *points = FEM_NEW(fem_vec3, submesh.vertices.count);
    for (size_t v = 0; v < submesh.vertices.count; v++)
        points[v] = fem_sub(surface->positions[vertices[v]], surface->positions[vertices[0]]);
    submesh.unplaced = sim_collider_new_unplaced(points, submesh.vertices.count,
                                                 (const uint32_t(*)[3])submesh.corners.items, count,
                                                 body->asset->kind == FEM_SOLID);
    fem_free(points);
    return submesh;
}

static uint32_t cell_of(const sim_body *body, uint32_t triangle)
{
    const fem_collision_mesh *mesh = &body->asset->collision_mesh;
    return body->asset->cracks.tet_cells[mesh->vertex_tets[mesh->triangles[triangle][0]]];
}

static void cache_cell(void *context, size_t cell)
{
    sim_collider_cache *cache = context;
    fem_indices own = sim_group(&cache->triangles, cell);
    cache->submeshes[cell] = build_submesh(cache->body, own.items, own.count);
}

sim_collider_cache *sim_collider_cache_new(const sim_body *body)
{
    const fem_collision_mesh *surface = &body->topology.collision_mesh;
    size_t count = body->asset->cracks.cell_count;
    uint32_t *cells = FEM_NEW(uint32_t, surface->triangle_count);
    for (uint32_t t = 0; t < surface->triangle_count; t++)
        cells[t] = cell_of(body, t);
    sim_collider_cache *cache = FEM_NEW(sim_collider_cache, 1);
    *cache = (sim_collider_cache){body, count,
                                  fem_groups_by_label(cells, surface->triangle_count, count),
                                  FEM_NEW(sim_submesh, count)};
    fem_parallel_for(body->threads, count, cache_cell, cache);
    fem_free(cells);
    return cache;
}

void sim_collider_cache_free(sim_collider_cache *cache)
{
    if (!cache)
        return;
    for (size_t c = 0; c < cache->cell_count; c++) {
        fem_free(cache->submeshes[c].vertices.items);
        fem_free(cache->submeshes[c].corners.items);
        sim_collider_free(cache->submeshes[c].unplaced);
    }
    fem_groups_free(&cache->triangles);
    fem_free(cache->submeshes);
    fem_free(cache);
}

sim_submesh sim_submesh_take(sim_body *body, const uint32_t *triangles, size_t count)
{
    sim_collider_cache *cache = body->collider_cache;
    if (!cache || count == 0)
        return build_submesh(body, triangles, count);
    uint32_t cell = cell_of(body, triangles[0]);
    fem_indices own = sim_group(&cache->triangles, cell);
    if (own.count != count || memcmp(own.items, triangles, count * sizeof *triangles) != 0 ||
        !cache->submeshes[cell].unplaced)
        return build_submesh(body, triangles, count);
    sim_submesh submesh = cache->submeshes[cell];
    cache->submeshes[cell] = (sim_submesh){0};
    return submesh;
}
