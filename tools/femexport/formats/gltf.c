#include "formats/gltf.h"

#include "tool/tool.h"

#include <string.h>
#include <xxhash.h>

cJSON *gltf_append(cJSON *parent, const char *list)
{
    cJSON *array = cJSON_GetObjectItemCaseSensitive(parent, list), *item = cJSON_CreateObject();
    cJSON_AddItemToArray(array ? array : cJSON_AddArrayToObject(parent, list), item);
    return item;
}

cJSON *gltf_add(gltf *g, const char *list, const char *name, size_t *number)
{
    *number = (size_t)cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(g->root, list));
    cJSON *item = gltf_append(g->root, list);
    if (name)
        cJSON_AddStringToObject(item, "name", name);
    return item;
}

void gltf_set(cJSON *object, const char *key, size_t number)
{
    cJSON_AddNumberToObject(object, key, (double)number);
}

void gltf_set_floats(cJSON *object, const char *key, const float *values, int count)
{
    cJSON_AddItemToObject(object, key, cJSON_CreateFloatArray(values, count));
}

void gltf_push(cJSON *array, size_t number)
{
    cJSON_AddItemToArray(array, cJSON_CreateNumber((double)number));
}

size_t gltf_add_view(gltf *g, size_t size, gltf_use use)
{
    cJSON *view = gltf_append(g->root, "bufferViews");
    gltf_set(view, "buffer", 0);
    gltf_set(view, "byteOffset", g->buffer.size - size);
    gltf_set(view, "byteLength", size);
    if (use != GLTF_OTHER)
        gltf_set(view, "target", use);
    sink_write(&g->buffer, "\0\0\0", -g->buffer.size % 4);
    return g->view_count++;
}

static size_t row_size(gltf_layout layout)
{
    return layout.width * (layout.component == GLTF_U16 ? 2 : 4);
}

static cJSON *add_accessor(gltf *g, size_t count, gltf_layout layout)
{
    static const char *const types[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    cJSON *accessor = gltf_append(g->root, "accessors");
    gltf_set(accessor, "bufferView", gltf_add_view(g, count * row_size(layout), layout.use));
    gltf_set(accessor, "componentType", layout.component);
    gltf_set(accessor, "count", count);
    cJSON_AddStringToObject(accessor, "type", types[layout.width]);
    return accessor;
}

size_t gltf_accessor_written(gltf *g, size_t count, gltf_layout layout)
{
    add_accessor(g, count, layout);
    return g->accessor_count++;
}

size_t gltf_accessor(gltf *g, const void *rows, size_t count, gltf_layout layout)
{
    uint64_t kind = fem_pair_key((uint32_t)layout.component << 16 | layout.use,
                                 (uint32_t)(2 * layout.width + layout.bounded));
    uint32_t *known =
        fem_map_at(&g->accessors, XXH3_64bits_withSeed(rows, count * row_size(layout), kind));
    if (*known != FEM_NONE)
        return *known;
    *known = (uint32_t)g->accessor_count;
    sink_write(&g->buffer, rows, count * row_size(layout));
    cJSON *accessor = add_accessor(g, count, layout);
    if (layout.bounded) {
        const float *values = rows;
        float low[16], high[16];
        for (size_t c = 0; c < layout.width; c++) {
            low[c] = high[c] = values[c];
            for (size_t i = 1; i < count; i++) {
                low[c] = FEM_MIN(low[c], values[i * layout.width + c]);
                high[c] = FEM_MAX(high[c], values[i * layout.width + c]);
            }
        }
        gltf_set_floats(accessor, "min", low, (int)layout.width);
        gltf_set_floats(accessor, "max", high, (int)layout.width);
    }
    return g->accessor_count++;
}

size_t gltf_sparse_offsets(gltf *g, float (*offsets)[3], const uint32_t *vertices, size_t count,
                           size_t total)
{
    if (count == total)
        return gltf_accessor(g, offsets, count, (gltf_layout){GLTF_FLOAT, 3, GLTF_VERTICES, true});
    float low[3] = {0}, high[3] = {0};
    for (size_t i = 0; i < 3 * count; i++) {
        low[i % 3] = fminf(low[i % 3], offsets[i / 3][i % 3]);
        high[i % 3] = fmaxf(high[i % 3], offsets[i / 3][i % 3]);
    }
    cJSON *accessor = gltf_append(g->root, "accessors");
    gltf_set(accessor, "componentType", GLTF_FLOAT);
    gltf_set(accessor, "count", total);
    cJSON_AddStringToObject(accessor, "type", "VEC3");
    gltf_set_floats(accessor, "min", low, 3);
    gltf_set_floats(accessor, "max", high, 3);

    /* An accessor with no data at all is valid, but few importers expect one. It gets one zero. */
    static const float zeros[3];
    size_t rows = FEM_MAX(count, 1);
    cJSON *sparse = cJSON_AddObjectToObject(accessor, "sparse");
    cJSON *indices = cJSON_AddObjectToObject(sparse, "indices");
    gltf_set(sparse, "count", rows);
    sink_write(&g->buffer, count ? (const void *)vertices : zeros, rows * sizeof *vertices);
    gltf_set(indices, "bufferView", gltf_add_view(g, rows * sizeof *vertices, GLTF_OTHER));
    gltf_set(indices, "componentType", GLTF_U32);
    sink_write(&g->buffer, count ? (const void *)offsets : zeros, rows * sizeof *offsets);
    gltf_set(cJSON_AddObjectToObject(sparse, "values"), "bufferView",
             gltf_add_view(g, rows * sizeof *offsets, GLTF_OTHER));
    return g->accessor_count++;
}

void gltf_name_target(cJSON *mesh, const char *prefix, size_t number)
{
    cJSON *extras = cJSON_GetObjectItemCaseSensitive(mesh, "extras");
    cJSON *names =
        extras ? extras->child
               : cJSON_AddArrayToObject(cJSON_AddObjectToObject(mesh, "extras"), "targetNames");
    char *name = fem_format("%s%03zu", prefix, number);
    cJSON_AddItemToArray(names, cJSON_CreateString(name));
    free(name);
}

size_t gltf_share_mesh(gltf *g, cJSON *mesh, size_t number)
{
    uint64_t hash = 0;
    for (const cJSON *member = mesh->child; member; member = member->next) {
        char *text = strcmp(member->string, "name") ? cJSON_PrintUnformatted(member) : NULL;
        hash = text ? XXH3_64bits_withSeed(text, strlen(text), hash) : hash;
        free(text);
    }
    uint32_t *known = fem_map_at(&g->meshes, hash);
    if (*known == FEM_NONE)
        *known = (uint32_t)number;
    else
        cJSON_Delete(
            cJSON_DetachItemViaPointer(cJSON_GetObjectItemCaseSensitive(g->root, "meshes"), mesh));
    return *known;
}

static void *allocate(size_t size)
{
    return fem_alloc(size, 1);
}

fem_status gltf_start(gltf *g, material_table *table, fem_error *err)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free}); /* so that cJSON never returns NULL */
    *g = (gltf){.root = cJSON_CreateObject()};
    FEM_TRY(spool_open(&g->buffer, err));
    cJSON *asset = cJSON_AddObjectToObject(g->root, "asset");
    cJSON_AddStringToObject(asset, "version", "2.0");
    cJSON_AddStringToObject(asset, "generator", "femexport (fempipe) " FEM_VERSION);
    gltf_set(g->root, "scene", 0);
    g->scene_nodes = cJSON_AddArrayToObject(gltf_append(g->root, "scenes"), "nodes");
    gltf_add_materials(g, table);
    return FEM_OK;
}

fem_status gltf_write(gltf *g, sink *out, fem_error *err)
{
    enum { HEADERS = 12 + 8 + 8 };
    FEM_TRY(spool_check(&g->buffer, err));
    if (cJSON_GetArraySize(g->scene_nodes) == 0)
        return fem_fail(err, FEM_BAD_INPUT, "no body has started by then: choose later frames");
    gltf_set(gltf_append(g->root, "buffers"), "byteLength", g->buffer.size);
    char *json = cJSON_PrintUnformatted(g->root);
    size_t length = json ? strlen(json) : 0, padding = -length % 4;
    uint64_t total = HEADERS + length + padding + g->buffer.size;
    if (!json || total > UINT32_MAX) {
        free(json);
        return fem_fail(err, FEM_BAD_INPUT,
                        "this would take %.1f GB, and a GLB ends at 4.2: loosen --tolerance, or "
                        "choose fewer --frames",
                        (double)total / 1e9);
    }
    sink_write(out, "glTF", 4);
    sink_u32(out, 2);
    sink_u32(out, (size_t)total);
    sink_u32(out, length + padding);
    sink_write(out, "JSON", 4);
    sink_write(out, json, length);
    sink_write(out, "   ", padding);
    sink_u32(out, (size_t)g->buffer.size);
    sink_write(out, "BIN", 4);
    spool_copy(&g->buffer, out);
    free(json);
    return spool_check(&g->buffer, err);
}

void gltf_free(gltf *g)
{
    cJSON_Delete(g->root);
    fem_map_free(&g->accessors);
    fem_map_free(&g->meshes);
    spool_close(&g->buffer);
}
