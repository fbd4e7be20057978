#include "import/gltf/document.h"

#include "import/side_file.h"

#include <ctype.h>
#include <string.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

static const char *const TABLE_NAMES[FEM_GLTF_TABLES] = {
    "accessors", "buffers",  "bufferViews", "images", "materials", "meshes",
    "nodes",     "samplers", "scenes",      "skins",  "textures"};

const cJSON *fem_json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

double fem_json_number(const cJSON *object, const char *key, double otherwise)
{
    const cJSON *member = fem_json_get(object, key);
    return member && cJSON_IsNumber(member) ? member->valuedouble : otherwise;
}

const char *fem_json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(fem_json_get(object, key));
}

const cJSON *fem_gltf_extension(const cJSON *object, const char *name)
{
    return fem_json_get(fem_json_get(object, "extensions"), name);
}

bool fem_json_numbers(double *numbers, size_t count, const cJSON *object, const char *key)
{
    const cJSON *array = fem_json_get(object, key);
    if (!array || !cJSON_IsArray(array) || (size_t)cJSON_GetArraySize(array) != count)
        return false;
    for (const cJSON *item = array->child; item; item = item->next)
        *numbers++ = cJSON_GetNumberValue(item);
    return true;
}

static bool is_whole_below(const cJSON *item, double limit)
{
    double number = cJSON_GetNumberValue(item);
    return number >= 0 && number < limit && number == floor(number);
}

fem_status fem_gltf_index(uint32_t *index, const fem_gltf *g, fem_gltf_table table,
                          const cJSON *reference, fem_error *err)
{
    if (!reference || !is_whole_below(reference, (double)g->tables[table].count))
        return fem_fail(err, FEM_BAD_INPUT, "a reference is not to one of the file's %zu %s",
                        g->tables[table].count, TABLE_NAMES[table]);
    *index = (uint32_t)reference->valuedouble;
    return FEM_OK;
}

fem_status fem_gltf_find(const cJSON **item, const fem_gltf *g, fem_gltf_table table,
                         const cJSON *reference, fem_error *err)
{
    uint32_t index;
    FEM_TRY(fem_gltf_index(&index, g, table, reference, err));
    *item = g->tables[table].items[index];
    return FEM_OK;
}

fem_status fem_gltf_count(size_t *count, const cJSON *object, const char *key, fem_error *err)
{
    const cJSON *member = fem_json_get(object, key);
    if (member && !is_whole_below(member, FEM_NONE))
        return fem_fail(err, FEM_BAD_INPUT, "a %s is not a whole number below 2^32", key);
    *count = member ? (size_t)member->valuedouble : 0;
    return FEM_OK;
}

static fem_status split_glb(fem_gltf *g, fem_gltf_span *json, fem_error *err)
{
    const fem_gltf_span file = *json;
    json->size = 0;
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= file.size && !g->binary_chunk.bytes;) {
        uint32_t length;
        memcpy(&length, file.bytes + at, sizeof length);
        const char *type = file.bytes + at + sizeof length;
        at += CHUNK_HEADER;
        if (length > file.size - at)
            return fem_fail(err, FEM_BAD_INPUT, "the file ends inside a chunk");
        if (memcmp(type, "JSON", 4) == 0 && json->size == 0)
            *json = (fem_gltf_span){file.bytes + at, length};
        else if (memcmp(type, "BIN", 4) == 0)
            g->binary_chunk = (fem_gltf_span){file.bytes + at, length};
        at += length;
        if (at % 4 != 0 && at + CHUNK_HEADER <= file.size &&
            memcmp(file.bytes + at + 4, "BIN", 4) != 0)
            at += 4 - at % 4; /* padding that the writer did not count */
    }
    return FEM_OK;
}

fem_status fem_gltf_open(fem_gltf *g, fem_import *in, const char *bytes, size_t size,
                         fem_error *err)
{
    *g = (fem_gltf){.in = in, .size = size};
    fem_gltf_span json = {bytes, size};
    if (size >= 4 && memcmp(bytes, "glTF", 4) == 0)
        FEM_TRY(split_glb(g, &json, err));
    fem_lines lines;
    fem_lines_from(&lines, json.bytes, json.size, in->name);
    const char *text = lines.text.items, *end = text;
    g->json = cJSON_ParseWithOpts(text, &end, false);
    size_t line = 1;
    for (const char *c = text; !g->json && c < end; c++)
        line += *c == '\n';
    fem_lines_close(&lines);
    if (!g->json)
        return fem_fail(err, FEM_BAD_INPUT, "its JSON is broken at line %zu", line);
    for (int table = 0; table < FEM_GLTF_TABLES; table++) {
        const cJSON *array = fem_json_get(g->json, TABLE_NAMES[table]);
        for (const cJSON *item = array ? array->child : NULL; item; item = item->next)
            FEM_PUSH(g->tables[table], item);
    }
    g->buffers = FEM_NEW(fem_gltf_span, g->tables[FEM_GLTF_BUFFERS].count);
    return FEM_OK;
}

void fem_gltf_close(fem_gltf *g)
{
    cJSON_Delete(g->json);
    for (int table = 0; table < FEM_GLTF_TABLES; table++)
        free((void *)g->tables[table].items);
    free(g->buffers);
}

static size_t undo_percent_signs(char *out, const char *text)
{
    size_t size = 0;
    for (const char *c = text; *c; c++) {
        bool escape = *c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        out[size++] = (char)(escape ? strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c);
        c += escape ? 2 : 0;
    }
    return size;
}

/* In place. Returns false at a character that has no place in base64. */
static bool undo_base64(char *text, size_t *size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, held = 0;
    *size = 0;
    for (const char *c = text; *c && *c != '='; c++) {
        const char *digit = strchr(digits, *c);
        if (!digit && !isspace((unsigned char)*c))
            return false;
        if (!digit)
            continue;
        bits = (bits << 6 | (unsigned)(digit - digits)) & 0xffff;
        if ((held += 6) >= 8)
            text[(*size)++] = (char)(bits >> (held -= 8));
    }
    return true;
}

fem_status fem_gltf_uri(fem_gltf_span *data, const char **file, fem_gltf *g, const char *uri,
                        fem_error *err)
{
    static const char base64[] = ";base64";
    const char *comma = strncmp(uri, "data:", strlen("data:")) == 0 ? strchr(uri, ',') : NULL;
    char *plain = FEM_TAKE(&g->in->pool, char, strlen(uri) + 1);
    size_t size = undo_percent_signs(plain, comma ? comma + 1 : uri);
    if (comma && (size_t)(comma - uri) > strlen(base64) &&
        strncmp(comma - strlen(base64), base64, strlen(base64)) == 0 && !undo_base64(plain, &size))
        return fem_fail(err, FEM_BAD_INPUT, "a data URI is not in base64");
    *data = comma ? (fem_gltf_span){plain, size} : (fem_gltf_span){0};
    *file = comma ? NULL : plain;
    return FEM_OK;
}

static fem_status read_buffer(fem_gltf *g, uint32_t index, fem_error *err)
{
    const char *uri = fem_json_string(g->tables[FEM_GLTF_BUFFERS].items[index], "uri"), *file;
    if (!uri) {
        g->buffers[index] = g->binary_chunk;
        return g->binary_chunk.bytes ? FEM_OK
                                     : fem_fail(err, FEM_BAD_INPUT, "buffer %u has no data", index);
    }
    FEM_TRY(fem_gltf_uri(&g->buffers[index], &file, g, uri, err));
    if (!file)
        return FEM_OK;
    fem_text bytes = {0};
    fem_status status = fem_side_file_read(&bytes, file, g->in->path, g->in->model->assets, err);
    fem_pool_adopt(&g->in->pool, bytes.items);
    FEM_TRY(status);
    g->buffers[index] = (fem_gltf_span){bytes.items, bytes.count};
    g->size += bytes.count;
    return FEM_OK;
}

fem_status fem_gltf_view(fem_gltf_span *span, fem_gltf *g, const cJSON *reference, fem_error *err)
{
    const cJSON *view;
    uint32_t buffer;
    size_t offset, length;
    FEM_TRY(fem_gltf_find(&view, g, FEM_GLTF_BUFFER_VIEWS, reference, err));
    FEM_TRY(fem_gltf_index(&buffer, g, FEM_GLTF_BUFFERS, fem_json_get(view, "buffer"), err));
    FEM_TRY(fem_gltf_count(&offset, view, "byteOffset", err));
    FEM_TRY(fem_gltf_count(&length, view, "byteLength", err));
    if (!g->buffers[buffer].bytes)
        FEM_TRY(read_buffer(g, buffer, err));
    if (offset + length > g->buffers[buffer].size)
        return fem_fail(err, FEM_BAD_INPUT, "buffer %u has %zu bytes, and a view needs %zu", buffer,
                        g->buffers[buffer].size, offset + length);
    *span = (fem_gltf_span){g->buffers[buffer].bytes + offset, length};
    return FEM_OK;
}
