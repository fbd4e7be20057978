/* glTF 2 and GLB. Assimp gets what only it can decode: glTF 1, and Draco compression. */
#include "import/gltf/parts.h"

#include <stdio.h>
#include <string.h>

static const char DRACO[] = "KHR_draco_mesh_compression";

/* Those that we read, then those that change only its look. A last underscore takes any ending. */
static const char *const EXTENSIONS[] = {
    "EXT_mesh_gpu_instancing", "KHR_mesh_quantization", "KHR_texture_transform", DRACO,
    "KHR_lights_punctual",     "KHR_materials_",        "KHR_technique_",        "KHR_techniques_",
    "KHR_texture_basisu",      "EXT_texture_",          "EXT_materials_"};

static bool is_supported(const char *name)
{
    for (size_t i = 0; i < FEM_COUNT(EXTENSIONS); i++) {
        size_t length = strlen(EXTENSIONS[i]);
        if (strncmp(name, EXTENSIONS[i], length + (EXTENSIONS[i][length - 1] != '_')) == 0)
            return true;
    }
    return false;
}

static fem_status check_extensions(const fem_gltf *g, fem_error *err)
{
    const cJSON *required = fem_json_get(g->json, "extensionsRequired");
    for (const cJSON *item = required ? required->child : NULL; item; item = item->next) {
        const char *name = cJSON_GetStringValue(item);
        if (name && !is_supported(name))
            return fem_fail(err, FEM_BAD_INPUT,
                            "it requires the glTF extension %.100s, which is not supported: "
                            "export it without",
                            name);
    }
    return FEM_OK;
}

/* Whether some primitive has its vertices only in compressed form. */
static bool needs_draco(const fem_gltf *g)
{
    for (size_t m = 0; m < g->tables[FEM_GLTF_MESHES].count; m++) {
        const cJSON *list = fem_json_get(g->tables[FEM_GLTF_MESHES].items[m], "primitives");
        for (const cJSON *p = list ? list->child : NULL; p; p = p->next) {
            const cJSON *accessor = NULL;
            fem_error ignored;
            if (fem_gltf_extension(p, DRACO) &&
                fem_gltf_find(&accessor, g, FEM_GLTF_ACCESSORS,
                              fem_json_get(fem_json_get(p, "attributes"), "POSITION"),
                              &ignored) == FEM_OK &&
                !fem_json_get(accessor, "bufferView"))
                return true;
        }
    }
    return false;
}

static bool has_weight(const cJSON *owner)
{
    const cJSON *weights = fem_json_get(owner, "weights");
    for (const cJSON *weight = weights ? weights->child : NULL; weight; weight = weight->next)
        if (cJSON_GetNumberValue(weight) != 0)
            return true;
    return false;
}

static void note_what_assimp_ignores(const fem_gltf *g)
{
    bool posed = g->tables[FEM_GLTF_SKINS].count > 0;
    for (size_t n = 0; n < g->tables[FEM_GLTF_NODES].count; n++) {
        const cJSON *node = g->tables[FEM_GLTF_NODES].items[n];
        posed |= has_weight(node) || fem_gltf_extension(node, "EXT_mesh_gpu_instancing");
    }
    for (size_t m = 0; m < g->tables[FEM_GLTF_MESHES].count; m++)
        posed |= has_weight(g->tables[FEM_GLTF_MESHES].items[m]);
    if (posed)
        fem_text_add(&g->in->model->notes,
                     "the file's skins, morph weights and instances are ignored, so its size or "
                     "pose may be wrong: export it as glTF 2 without Draco compression\n");
}

static bool is_version_1(const fem_gltf *g)
{
    return cJSON_IsObject(fem_json_get(g->json, "meshes")); /* named, where version 2 has a list */
}

static void add_bytes(fem_text *file, const void *bytes, size_t size)
{
    FEM_RESERVE(*file, file->count + size);
    if (size > 0)
        memcpy(file->items + file->count, bytes, size);
    file->count += size;
}

static void add_glb_chunk(fem_text *file, const char *tag, fem_gltf_span data, const char *padding)
{
    add_bytes(file, &(uint32_t){(uint32_t)(data.size + -data.size % 4)}, 4);
    add_bytes(file, tag, 4);
    add_bytes(file, data.bytes, data.size);
    add_bytes(file, padding, -data.size % 4);
}

/* The file again, for Assimp to decode its geometry. Assimp reorders materials, so each is replaced
 * by one that has only its index, as a name. */
static fem_text with_numbered_materials(const fem_gltf *g, bool binary)
{
    cJSON *json = cJSON_Duplicate(g->json, true);
    cJSON_DeleteItemFromObjectCaseSensitive(json, "materials");
    cJSON *materials = cJSON_AddArrayToObject(json, "materials");
    for (size_t m = 0; m < g->tables[FEM_GLTF_MATERIALS].count; m++) {
        char name[32];
        snprintf(name, sizeof name, "%zu", m);
        cJSON *material = cJSON_CreateObject();
        cJSON_AddStringToObject(material, "name", name);
        cJSON_AddItemToArray(materials, material);
    }
    char *text = cJSON_PrintUnformatted(json);
    fem_gltf_span printed = {text, text ? strlen(text) : 0};
    fem_text file = {0};
    if (binary) {
        add_bytes(&file, "glTF\2\0\0\0size", 12);
        add_glb_chunk(&file, "JSON", printed, "   ");
        if (g->binary_chunk.size > 0)
            add_glb_chunk(&file, "BIN", g->binary_chunk, "\0\0\0");
        memcpy(file.items + 8, &(uint32_t){(uint32_t)file.count}, 4);
    } else {
        add_bytes(&file, printed.bytes, printed.size);
    }
    free(text);
    cJSON_Delete(json);
    return file;
}

static fem_status read_draco(fem_gltf *g, bool binary, fem_error *err)
{
    fem_text file = with_numbered_materials(g, binary);
    g->in->materials_are_numbered = true;
    fem_status status = fem_read_with_assimp(g->in, file.items, file.count, err);
    free(file.items);
    return status;
}

static fem_status read_document(fem_gltf *g, const char *bytes, size_t size, fem_error *err)
{
    FEM_TRY(check_extensions(g, err));
    if (is_version_1(g) || needs_draco(g))
        note_what_assimp_ignores(g);
    if (is_version_1(g))
        return fem_read_with_assimp(g->in, bytes, size, err);
    fem_gltf_add_materials(g);
    if (needs_draco(g))
        return read_draco(g, size >= 4 && memcmp(bytes, "glTF", 4) == 0, err);
    FEM_TRY(fem_gltf_add_scene(g, err));
    if (fem_gltf_add_clips(g, err) != FEM_OK)
        fem_import_drop_clips(g->in, err);
    if (g->has_unread_sets)
        fem_text_add(&g->in->model->notes,
                     "only one set of vertex colours and %d sets of UVs are kept\n", FEM_UV_SETS);
    return FEM_OK;
}

fem_status fem_read_gltf(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    if (size >= 5 && memcmp(bytes, "glTF\1", 5) == 0)
        return fem_read_with_assimp(in, bytes, size, err);
    fem_gltf g;
    fem_status status = fem_gltf_open(&g, in, bytes, size, err);
    if (status == FEM_OK)
        status = read_document(&g, bytes, size, err);
    fem_gltf_close(&g);
    if (status != FEM_OK && !strstr(err->message, in->name))
        fem_error_prefix(err, "%s", in->name);
    return status;
}
