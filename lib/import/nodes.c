#include "import/nodes.h"

#include "base/map.h"
#include "base/sets.h"
#include "geometry/weld.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* The rows of an optional array that `picked` lists. */
static void *pick(fem_pool *pool, const void *rows, size_t size, fem_indices picked)
{
    char *copy = rows ? fem_pool_alloc(pool, picked.count, size) : NULL;
    for (size_t i = 0; copy && i < picked.count; i++)
        memcpy(copy + i * size, (const char *)rows + picked.items[i] * size, size);
    return copy;
}
#define PICK(pool, rows, picked) ((rows) = pick((pool), (rows), sizeof *(rows), (picked)))

/* Numbers the indices anew, in order of first use. Returns the old ones. */
static fem_indices renumber(uint32_t *indices, size_t count)
{
    fem_map numbers = {0};
    fem_indices used = {0};
    for (size_t i = 0; indices && i < count; i++) {
        uint32_t *number = fem_map_at(&numbers, indices[i]);
        if (*number == FEM_NONE) {
            *number = (uint32_t)used.count;
            FEM_PUSH(used, indices[i]);
        }
        indices[i] = *number;
    }
    fem_map_free(&numbers);
    return used;
}

static void keep_materials(fem_surface *s, fem_pool *pool)
{
    fem_indices used = renumber(s->triangle_materials, s->triangle_count);
    fem_pbr_material *materials = FEM_TAKE(pool, fem_pbr_material, used.count);
    for (size_t m = 0; m < used.count; m++)
        materials[m] = fem_surface_material(s, used.items[m]);
    fem_surface_set_materials(s, pool, materials, used.count);
    free(used.items);
}

static void keep_surface(fem_surface *s, fem_pool *pool, fem_indices triangles)
{
    s->triangle_count = triangles.count;
    PICK(pool, s->triangles, triangles);
    PICK(pool, s->triangle_materials, triangles);
    PICK(pool, s->starts_quad, triangles);
    PICK(pool, s->triangle_parts, triangles);
    fem_indices vertices = renumber(s->triangles[0], 3 * triangles.count);
    s->vertex_count = vertices.count;
    PICK(pool, s->positions, vertices);
    PICK(pool, s->normals, vertices);
    PICK(pool, s->uvs, vertices);
    PICK(pool, s->tangents, vertices);
    PICK(pool, s->colours, vertices);
    for (int set = 0; set < FEM_UV_SETS; set++)
        PICK(pool, s->uv_sets[set], vertices);
    free(vertices.items);
    keep_materials(s, pool);
    if (!s->triangle_parts)
        return;
    fem_indices parts = renumber(s->triangle_parts, triangles.count);
    s->part_count = parts.count;
    PICK(pool, s->part_names, parts);
    free(parts.items);
}

static void keep_animation(fem_animation *a, fem_pool *pool, fem_indices triangles)
{
    a->triangle_count = triangles.count;
    PICK(pool, a->triangles, triangles);
    fem_indices vertices = renumber(a->triangles[0], 3 * triangles.count);
    fem_indices influences = {0}, offsets = {0};
    fem_vertex_ends *ends = FEM_TAKE(pool, fem_vertex_ends, vertices.count);
    for (size_t i = 0; i < vertices.count; i++) {
        fem_vertex_ends at = fem_vertex_starts(a, vertices.items[i]);
        for (; at.influence < a->vertex_ends[vertices.items[i]].influence; at.influence++)
            FEM_PUSH(influences, at.influence);
        for (; at.offset < a->vertex_ends[vertices.items[i]].offset; at.offset++)
            FEM_PUSH(offsets, at.offset);
        ends[i] = (fem_vertex_ends){(uint32_t)influences.count, (uint32_t)offsets.count};
    }
    a->vertex_ends = ends;
    a->vertex_count = vertices.count;
    a->influence_count = influences.count;
    a->offset_count = offsets.count;
    PICK(pool, a->points, vertices);
    PICK(pool, a->influence_bones, influences);
    PICK(pool, a->influence_weights, influences);
    PICK(pool, a->offset_morphs, offsets);
    PICK(pool, a->offsets, offsets);
    free(vertices.items);
    free(influences.items);
    free(offsets.items);
}

static void keep_triangles(fem_model *model, fem_indices triangles)
{
    keep_surface(&model->surface, &model->pool, triangles);
    PICK(&model->pool, model->triangle_nodes, triangles);
    if (model->animation.triangles)
        keep_animation(&model->animation, &model->pool, triangles);
}

/* A file with no hierarchy has its named objects as nodes. */
typedef struct {
    size_t count;
    char (*names)[FEM_NAME_SIZE];
    const uint32_t *parents, *of_triangles; /* either may be NULL */
} node_table;

static node_table nodes_of(const fem_model *model)
{
    const fem_animation *a = &model->animation;
    const fem_surface *s = &model->surface;
    return model->triangle_nodes
               ? (node_table){a->node_count, a->node_names, a->node_parents, model->triangle_nodes}
               : (node_table){s->part_count, s->part_names, NULL, s->triangle_parts};
}

static bool mark_matches(bool *chosen, const node_table *nodes, const char *pattern)
{
    bool any = false;
    for (size_t n = 0; n < nodes->count; n++)
        if (nodes->names[n][0] &&
            (strcmp(pattern, nodes->names[n]) == 0 || fnmatch(pattern, nodes->names[n], 0) == 0))
            any = chosen[n] = true;
    return any;
}

static fem_status choose_nodes(bool *chosen, const node_table *nodes, const char *names,
                               fem_error *err)
{
    fem_status status = FEM_OK;
    bool whole = mark_matches(chosen, nodes, names); /* a name may have a comma in it */
    for (const char *at = names; !whole && at && status == FEM_OK;) {
        char *pattern = fem_format("%.*s", (int)strcspn(at, ","), at);
        if (!mark_matches(chosen, nodes, pattern))
            status = fem_name_missing("node", pattern, nodes->names, nodes->count, err);
        free(pattern);
        at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL;
    }
    for (size_t n = 0; nodes->parents && n < nodes->count; n++)
        chosen[n] |= nodes->parents[n] != FEM_NONE && chosen[nodes->parents[n]];
    return status;
}

fem_status fem_model_keep_nodes(fem_model *model, const char *names, fem_error *err)
{
    node_table nodes = nodes_of(model);
    bool *chosen = FEM_NEW(bool, nodes.count);
    fem_indices triangles = {0};
    fem_status status = choose_nodes(chosen, &nodes, names, err);
    for (uint32_t t = 0; status == FEM_OK && t < model->surface.triangle_count; t++)
        if (chosen[nodes.of_triangles[t]])
            FEM_PUSH(triangles, t);
    if (status == FEM_OK && triangles.count == 0)
        status = fem_fail(err, FEM_BAD_INPUT,
                          "the node '%.100s' has no mesh, and none below it has", names);
    if (status == FEM_OK)
        keep_triangles(model, triangles);
    free(triangles.items);
    free(chosen);
    return status;
}

/* Labels each triangle with the lowest vertex that it is connected to. */
static void label_loose_parts(uint32_t *labels, const fem_surface *surface)
{
    fem_triangles welded = fem_triangles_weld(&FEM_TRIANGLES_OF(*surface), 0);
    uint32_t *sets = fem_sets_new(welded.vertex_count);
    for (size_t c = 0; c < 3 * welded.triangle_count; c++)
        fem_sets_join(sets, welded.triangles[c / 3][0], welded.triangles[c / 3][c % 3]);
    for (size_t t = 0; t < welded.triangle_count; t++)
        labels[t] = fem_sets_find(sets, welded.triangles[t][0]);
    free(sets);
    fem_triangles_free(&welded);
}

/* The second "brick" is "brick.2". */
static void name_apart(char name[FEM_NAME_SIZE], const char *stem, fem_map *uses)
{
    fem_name_copy(name, stem);
    while (fem_map_get(uses, XXH64(name, strlen(name), 0)) != FEM_NONE)
        snprintf(name, FEM_NAME_SIZE, "%.52s.%u", stem,
                 ++*fem_map_at(uses, XXH64(stem, strlen(stem), 0)));
    *fem_map_at(uses, XXH64(name, strlen(name), 0)) = 1;
}

fem_models fem_model_split(const fem_model *model)
{
    node_table nodes = nodes_of(model);
    size_t count = model->surface.triangle_count;
    uint32_t *labels = nodes.of_triangles ? fem_copy(nodes.of_triangles, count, sizeof *labels)
                                          : FEM_NEW(uint32_t, count);
    fem_indices used = renumber(labels, count);
    if (used.count == 1) {
        label_loose_parts(labels, &model->surface);
        free(used.items);
        used = renumber(labels, count);
    }
    fem_groups groups = fem_groups_by_label(labels, count, used.count);
    fem_models parts = {0};
    fem_map uses = {0};
    for (size_t p = 0; p < used.count; p++) {
        fem_indices triangles = {groups.members + groups.start[p],
                                 groups.start[p + 1] - groups.start[p], 0};
        fem_model part = {.surface = model->surface,
                          .made_normals = model->made_normals,
                          .animation = model->animation};
        const char *name =
            nodes.of_triangles ? nodes.names[nodes.of_triangles[triangles.items[0]]] : "";
        name_apart(part.name, name[0] ? name : "part", &uses);
        keep_triangles(&part, triangles);
        FEM_PUSH(parts, part);
    }
    fem_map_free(&uses);
    fem_groups_free(&groups);
    free(used.items);
    free(labels);
    return parts;
}
