#include "submesh.h"

#include "base/map.h"
#include "base/random.h"
#include "base/sets.h"

#include <string.h>
#include <xxhash.h>

/* The rows of a field of the surface, if their number is the member at `count_offset`. Going by the
 * chunk's table of fields keeps every attribute, whatever it is. */
static const char *rows_of(const fem_surface *surface, const fem_field *field, size_t count_offset)
{
    const char *rows = NULL;
    if (field->kind != FEM_FIELD_VALUE && field->kind != FEM_FIELD_TEXT &&
        field->count_offset == count_offset)
        memcpy(&rows, (const char *)surface + field->offset, sizeof rows);
    return rows;
}

static void *gather(fem_pool *pool, const void *rows, size_t size, const uint32_t *chosen,
                    size_t count)
{
    char *copy = fem_pool_alloc(pool, count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(copy + i * size, (const char *)rows + chosen[i] * size, size);
    return copy;
}

static void gather_fields(export_mesh *mesh, size_t count_offset, const uint32_t *chosen,
                          size_t count)
{
    const fem_layout *layout = &fem_surface_chunk.layout;
    for (const fem_field *f = layout->fields; f < layout->fields + layout->field_count; f++) {
        const char *rows = rows_of(&mesh->surface, f, count_offset);
        if (!rows)
            continue;
        rows = gather(&mesh->pool, rows, f->row_size, chosen, count);
        memcpy((char *)&mesh->surface + f->offset, &rows, sizeof rows);
    }
}

static uint64_t hash_attributes(const fem_surface *surface, size_t vertex, uint64_t hash)
{
    const fem_layout *layout = &fem_surface_chunk.layout;
    for (const fem_field *f = layout->fields; f < layout->fields + layout->field_count; f++) {
        const char *rows = rows_of(surface, f, offsetof(fem_surface, vertex_count));
        if (rows)
            hash = XXH3_64bits_withSeed(rows + vertex * f->row_size, f->row_size, hash);
    }
    return hash;
}

static uint32_t first_with_key(fem_map *firsts, uint64_t key, uint32_t index)
{
    uint32_t *first = fem_map_at(firsts, key);
    if (*first == FEM_NONE)
        *first = index;
    return *first;
}

/* Each corner's point and vertex in the source, with its group in the upper half. */
static void label_corners(uint64_t *points, uint64_t *vertices, const export_mesh *source,
                          const submesh_request *request)
{
    fem_map first_vertices = {0};
    for (size_t i = 0; i < 3 * request->triangles.count; i++) {
        uint32_t t = request->triangles.items[i / 3];
        uint32_t vertex = source->surface.triangles[t][i % 3];
        uint32_t point = source->vertex_points[vertex];
        if (request->welds) {
            point = request->welds[point];
            uint64_t key = hash_attributes(&source->surface, vertex, fem_mix(point));
            vertex = first_with_key(&first_vertices, key, vertex);
        }
        uint32_t group = request->groups ? request->groups[i / 3] : 0;
        points[i] = fem_pair_key(group, point);
        vertices[i] = fem_pair_key(group, vertex);
    }
    fem_map_free(&first_vertices);
}

/* Numbers the distinct labels in rising order, and returns their lower halves. */
static fem_indices number_labels(uint32_t *numbers, const uint64_t *labels, size_t count)
{
    fem_indices distinct = {0};
    uint32_t *order = fem_order_by_key(labels, count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || labels[order[i]] != labels[order[i - 1]])
            FEM_PUSH(distinct, (uint32_t)labels[order[i]]);
        numbers[order[i]] = (uint32_t)distinct.count - 1;
    }
    free(order);
    return distinct;
}

static void connect(submesh *part, const export_mesh *source, const submesh_request *request)
{
    export_mesh *mesh = &part->mesh;
    size_t count = 3 * request->triangles.count;
    uint64_t *labels = FEM_NEW(uint64_t, 2 * count);
    uint32_t *corner_points = FEM_NEW(uint32_t, count);
    uint32_t *corner_vertices = (uint32_t *)mesh->surface.triangles;
    label_corners(labels, labels + count, source, request);
    fem_indices points =
        number_labels(corner_points, labels + (request->point_per_vertex ? count : 0), count);
    for (size_t p = 0; request->point_per_vertex && p < points.count; p++)
        points.items[p] = source->vertex_points[points.items[p]];
    fem_indices vertices = number_labels(corner_vertices, labels + count, count);
    part->source_points = fem_pool_adopt(&mesh->pool, points.items);
    part->source_vertices = fem_pool_adopt(&mesh->pool, vertices.items);
    mesh->point_count = points.count;
    mesh->surface.vertex_count = vertices.count;
    mesh->vertex_points = FEM_TAKE(&mesh->pool, uint32_t, vertices.count);
    mesh->point_vertices = FEM_TAKE(&mesh->pool, uint32_t, points.count);
    for (size_t i = count; i-- > 0;) {
        mesh->vertex_points[corner_vertices[i]] = corner_points[i];
        mesh->point_vertices[corner_points[i]] = corner_vertices[i];
    }
    free(corner_points);
    free(labels);
}

static void take_triangles(submesh *part, const submesh_request *request)
{
    export_mesh *mesh = &part->mesh;
    const uint32_t *chosen = request->triangles.items;
    size_t count = mesh->surface.triangle_count = request->triangles.count;
    gather_fields(mesh, offsetof(fem_surface, triangle_count), chosen, count);
    part->source_triangles = fem_pool_adopt(&mesh->pool, fem_copy(chosen, count, sizeof *chosen));
    mesh->triangle_order = FEM_TAKE(&mesh->pool, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        mesh->triangle_order[i] = i;
        if (mesh->surface.starts_quad && (i + 1 == count || chosen[i + 1] != chosen[i] + 1))
            mesh->surface.starts_quad[i] = 0;
    }
}

submesh submesh_extract(const export_mesh *source, const submesh_request *request)
{
    submesh part = {.mesh = *source};
    export_mesh *mesh = &part.mesh;
    fem_pool *pool = &mesh->pool;
    *pool = (fem_pool){0};
    mesh->render_mesh = (fem_render_mesh){.walled = source->render_mesh.walled,
                                          .shell_skinning = source->render_mesh.shell_skinning};
    take_triangles(&part, request);
    connect(&part, source, request);
    size_t vertices = mesh->surface.vertex_count, points = mesh->point_count;
    gather_fields(mesh, offsetof(fem_surface, vertex_count), part.source_vertices, vertices);
    mesh->normals = gather(pool, source->normals, sizeof(float[3]), part.source_vertices, vertices);
    mesh->rest = gather(pool, source->rest, sizeof(fem_vec3), part.source_points, points);
    mesh->points = gather(pool, source->points, sizeof(fem_vec3), part.source_points, points);
    mesh->pieces = gather(pool, source->pieces, sizeof(uint32_t), part.source_points, points);
    return part;
}

void submesh_free(submesh *part)
{
    fem_pool_free(&part->mesh.pool);
    *part = (submesh){0};
}
