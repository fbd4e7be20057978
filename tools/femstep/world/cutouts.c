#include "world/cutouts.h"

#include <string.h>

struct fem_spares {
    const fem_member *member;
    size_t cell_count;
    fem_groups triangles; /* of the hull, by cell */
    fem_cutout *cutouts;
};

static void number_vertices(fem_cutout *cutout, const fem_collision_mesh *collision_mesh,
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
    free(numbers);
}

static fem_cutout cut_out(const fem_member *member, const uint32_t *triangles, size_t count)
{
    const fem_collision_mesh *collision_mesh = &member->actor->collision_mesh;
    fem_cutout cutout = {0};
    if (count > 0)
        number_vertices(&cutout, collision_mesh, triangles, count);
    if (count == 0 || member->kind)
        return cutout;
    const uint32_t *vertices = cutout.vertices.items;
    fem_vec3 *points = FEM_NEW(fem_vec3, cutout.vertices.count);
    for (size_t v = 0; v < cutout.vertices.count; v++)
        points[v] =
            fem_sub(collision_mesh->positions[vertices[v]], collision_mesh->positions[vertices[0]]);
    cutout.draft = fem_collider_draft(points, cutout.vertices.count,
                                      (const uint32_t(*)[3])cutout.corners.items, count);
    free(points);
    return cutout;
}

static uint32_t cell_of(const fem_body_state *actor, uint32_t triangle)
{
    return actor->cracks
        .tet_cells[actor->collision_mesh.vertex_tets[actor->collision_mesh.triangles[triangle][0]]];
}

static void make_spare(void *context, size_t cell)
{
    const fem_spares *spares = context;
    const uint32_t *range = spares->triangles.start + cell;
    spares->cutouts[cell] =
        cut_out(spares->member, spares->triangles.members + range[0], range[1] - range[0]);
}

fem_spares *fem_spares_new(const fem_member *member)
{
    const fem_body_state *actor = member->actor;
    size_t count = actor->cracks.cell_count;
    uint32_t *cells = FEM_NEW(uint32_t, actor->collision_mesh.triangle_count);
    for (uint32_t t = 0; t < actor->collision_mesh.triangle_count; t++)
        cells[t] = cell_of(actor, t);
    fem_spares *spares = FEM_NEW(fem_spares, 1);
    *spares = (fem_spares){member, count,
                           fem_groups_by_label(cells, actor->collision_mesh.triangle_count, count),
                           FEM_NEW(fem_cutout, count)};
    fem_parallel_for(member->team, count, make_spare, spares);
    free(cells);
    return spares;
}

void fem_spares_free(fem_spares *spares)
{
    if (!spares)
        return;
    for (size_t c = 0; c < spares->cell_count; c++) {
        free(spares->cutouts[c].vertices.items);
        free(spares->cutouts[c].corners.items);
        fem_collider_free(spares->cutouts[c].draft);
    }
    fem_groups_free(&spares->triangles);
    free(spares->cutouts);
    free(spares);
}

fem_cutout fem_cutout_take(const fem_member *member, const uint32_t *triangles, size_t count)
{
    const fem_spares *spares = member->spares;
    if (!spares || count == 0)
        return cut_out(member, triangles, count);
    uint32_t cell = cell_of(member->actor, triangles[0]);
    const uint32_t *range = spares->triangles.start + cell;
    if (range[1] - range[0] != count ||
        memcmp(spares->triangles.members + range[0], triangles, count * sizeof *triangles) != 0 ||
        !spares->cutouts[cell].draft)
        return cut_out(member, triangles, count);
    fem_cutout cutout = spares->cutouts[cell];
    spares->cutouts[cell] = (fem_cutout){0};
    return cutout;
}
