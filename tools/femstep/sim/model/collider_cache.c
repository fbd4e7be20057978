#include "model/collider_cache.h"

#include <string.h>

struct sim_collider_cache {
    const sim_body *body;
    size_t cell_count;
    fem_groups triangles; /* of the hull, by cell */
    sim_cutout *cutouts;
};

static void number_vertices(sim_cutout *cutout, const fem_collision_mesh *collision_mesh,
                            const uint32_t *triangles, size_t count)
{
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        low = FEM_MIN(low, collision_mesh->triangles[triangles[i / 3]][i % 3]);
        high = FEM_MAX(high, collision_mesh->triangles[triangles[i / 3]][i % 3]);
    }
    uint32_t *numbers = FEM_NEW(uint32_t, high - low + 1); /* 1 + each one's place */
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t vertex = collision_mesh->triangles[triangles[i / 3]][i % 3];
        if (!numbers[vertex - low]) {
            FEM_PUSH(cutout->vertices, vertex);
            numbers[vertex - low] = (uint32_t)cutout->vertices.count;
        }
        FEM_PUSH(cutout->corners, numbers[vertex - low] - 1);
    }
    fem_free(numbers);
}

static sim_cutout cut_out(const sim_body *body, const uint32_t *triangles, size_t count)
{
    const fem_collision_mesh *collision_mesh = &body->topology.collision_mesh;
    sim_cutout cutout = {0};
    if (count > 0)
        number_vertices(&cutout, collision_mesh, triangles, count);
    if (count == 0 || sim_body_is_shell(body))
        return cutout;
    const uint32_t *vertices = cutout.vertices.items;
    fem_vec3 *points = FEM_NEW(fem_vec3, cutout.vertices.count);
    for (size_t v = 0; v < cutout.vertices.count; v++)
        points[v] =
            fem_sub(collision_mesh->positions[vertices[v]], collision_mesh->positions[vertices[0]]);
    cutout.draft = sim_collider_new_unplaced(points, cutout.vertices.count,
                                             (const uint32_t(*)[3])cutout.corners.items, count);
    fem_free(points);
    return cutout;
}

static uint32_t cell_of(const sim_body *body, uint32_t triangle)
{
    return body->asset->cracks
        .tet_cells[body->topology.collision_mesh
                       .vertex_tets[body->topology.collision_mesh.triangles[triangle][0]]];
}

static void make_spare(void *context, size_t cell)
{
    const sim_collider_cache *spares = context;
    const uint32_t *range = spares->triangles.start + cell;
    spares->cutouts[cell] =
        cut_out(spares->body, spares->triangles.members + range[0], range[1] - range[0]);
}

sim_collider_cache *sim_collider_cache_new(const sim_body *body)
{
    size_t count = body->asset->cracks.cell_count;
    uint32_t *cells = FEM_NEW(uint32_t, body->topology.collision_mesh.triangle_count);
    for (uint32_t t = 0; t < body->topology.collision_mesh.triangle_count; t++)
        cells[t] = cell_of(body, t);
    sim_collider_cache *spares = FEM_NEW(sim_collider_cache, 1);
    *spares = (sim_collider_cache){
        body, count,
        fem_groups_by_label(cells, body->topology.collision_mesh.triangle_count, count),
        FEM_NEW(sim_cutout, count)};
    fem_parallel_for(body->threads, count, make_spare, spares);
    fem_free(cells);
    return spares;
}

void sim_collider_cache_free(sim_collider_cache *spares)
{
    if (!spares)
        return;
    for (size_t c = 0; c < spares->cell_count; c++) {
        fem_free(spares->cutouts[c].vertices.items);
        fem_free(spares->cutouts[c].corners.items);
        sim_collider_free(spares->cutouts[c].draft);
    }
    fem_groups_free(&spares->triangles);
    fem_free(spares->cutouts);
    fem_free(spares);
}

sim_cutout sim_cutout_take(const sim_body *body, const uint32_t *triangles, size_t count)
{
    const sim_collider_cache *spares = body->collider_cache;
    if (!spares || count == 0)
        return cut_out(body, triangles, count);
    uint32_t cell = cell_of(body, triangles[0]);
    const uint32_t *range = spares->triangles.start + cell;
    if (range[1] - range[0] != count ||
        memcmp(spares->triangles.members + range[0], triangles, count * sizeof *triangles) != 0 ||
        !spares->cutouts[cell].draft)
        return cut_out(body, triangles, count);
    sim_cutout cutout = spares->cutouts[cell];
    spares->cutouts[cell] = (sim_cutout){0};
    return cutout;
}
