#include "import/polygon/mtl.h"

#include "import/materials.h"
#include "import/side_file.h"

#include <float.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

static const char BLANKS[] = " \t";
static const fem_render_material UNSTATED = {{0.6F, 0.6F, 0.6F, 1}, 0, 0.6F};

typedef struct {
    fem_import *in;
    fem_lines lines;
    uint32_t material;  /* the one being defined */
    bool has_roughness; /* which overrules its Phong exponent */
} mtl_reader;

char *fem_mtl_argument(const fem_lines *lines)
{
    const char *text = lines->text.items, *end = text + lines->next;
    while (end > text && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    const char *start = end;
    for (; start > text && start[-1] != '\n' && start[-1] != '\r'; start--)
        if (start[-1] == '#' && (start == end || start[0] == ' '))
            end = start - 1;
    const char *keyword = strstr(start, lines->line.items); /* the line is cut after it */
    start = keyword ? keyword + strlen(lines->line.items) : end;
    start += strspn(start, BLANKS);
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    return fem_format("%.*s", start < end ? (int)(end - start) : 0, start);
}

static fem_render_material material_by_name(const char *name)
{
    fem_render_material render_material = FEM_DEFAULT_MATERIAL;
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(dash + 1) != 6 || strspn(dash + 1, "0123456789abcdefABCDEF") != 6)
        return render_material;
    unsigned long rgb = strtoul(dash + 1, NULL, 16);
    for (int i = 0; i < 3; i++) {
        float v = (float)(rgb >> (16 - 8 * i) & 255) / 255;
        render_material.colour[i] = v <= 0.04045F ? v / 12.92F : powf((v + 0.055F) / 1.055F, 2.4F);
    }
    return render_material;
}

uint32_t fem_mtl_named(fem_import *in, const char *name)
{
    uint64_t key = XXH64(name, strlen(name), 0) / 2; /* with room to step past collisions */
    uint32_t *index = fem_map_at(&in->materials_by_name, key);
    for (; *index != FEM_NONE; index = fem_map_at(&in->materials_by_name, ++key))
        if (strcmp(in->materials.items[*index].name, name) == 0)
            return *index;
    *index = (uint32_t)in->materials.count;
    const char *kept = fem_pool_adopt(&in->pool, fem_format("%s", name));
    FEM_PUSH(in->materials,
             (fem_import_material){.name = kept, .render_material = material_by_name(name)});
    return *index;
}

/* Passes options such as "-s 1 1 1" and "-clamp on", which come before a texture's name. */
static const char *skip_options(const char *at)
{
    for (size_t values = 0, length; at[length = strcspn(at, BLANKS)];) {
        char *end;
        (void)strtod(at, &end);
        bool number = end == at + length;
        if (values == 0 && at[0] != '-')
            break;
        if (at[0] == '-' && !number)
            values = 1;
        else if (values++ > 1 && !number)
            break;
        at += length + strspn(at + length, BLANKS);
    }
    return at;
}

/* A relative name starts at the folder of the MTL file. */
static const char *read_texture(mtl_reader *r)
{
    char *argument = fem_mtl_argument(&r->lines);
    const char *name = skip_options(argument), *library = r->lines.name;
    size_t length = strlen(name), folder = name[0] == '/' ? 0 : strlen(library);
    while (folder > 0 && !strchr("/\\", library[folder - 1]))
        folder--;
    size_t quoted = length > 2 && name[0] == '"' && name[length - 1] == '"';
    char *path = length == 0 ? NULL
                             : fem_format("%.*s%.*s", (int)folder, library,
                                          (int)(length - 2 * quoted), name + quoted);
    free(argument);
    return fem_pool_adopt(&r->in->pool, path);
}

/* Reads up to `most` numbers. Without any, it notes the line and returns 0. */
static int read_numbers(mtl_reader *r, float *numbers, int most)
{
    int count = 0;
    double number;
    for (const char *word;
         count < most && (word = fem_lines_word(&r->lines)) && fem_word_number(word, &number);)
        numbers[count++] = (float)fem_clamp(number, -FLT_MAX, FLT_MAX);
    if (count == 0)
        fem_text_add(&r->in->model->notes, "%s, line %zu: expected a number: going on without it\n",
                     r->lines.name, r->lines.number);
    return count;
}

static void read_property(mtl_reader *r, const char *keyword)
{
    fem_import_material *material = &r->in->materials.items[r->material];
    fem_render_material *render_material = &material->render_material;
    float value;
    if (strcasecmp(keyword, "Kd") == 0) {
        if (read_numbers(r, render_material->colour, 3) == 1)
            render_material->colour[1] = render_material->colour[2] = render_material->colour[0];
    } else if (strcasecmp(keyword, "d") == 0 && read_numbers(r, &value, 1)) {
        render_material->colour[3] = fem_alpha_of_opacity(value);
    } else if (strcasecmp(keyword, "Tr") == 0 && read_numbers(r, &value, 1)) {
        render_material->colour[3] = fem_alpha_of_opacity(1 - value);
    } else if (strcasecmp(keyword, "Ns") == 0 && !r->has_roughness && read_numbers(r, &value, 1)) {
        render_material->roughness = fem_roughness_of_exponent(value);
    } else if (strcasecmp(keyword, "Pr") == 0) {
        r->has_roughness = read_numbers(r, &render_material->roughness, 1);
    } else if (strcasecmp(keyword, "Pm") == 0) {
        read_numbers(r, &render_material->metallic, 1);
    } else if (strcasecmp(keyword, "map_Kd") == 0) {
        material->texture = read_texture(r);
    }
}

void fem_mtl_read(fem_import *in, const char *name)
{
    fem_text bytes = {0};
    fem_error err;
    fem_status status = fem_side_file_read(&bytes, name, in->path, in->model->assets, &err);
    if (status == FEM_OK && bytes.count == 0)
        status = fem_fail(&err, FEM_BAD_INPUT, "%.300s is empty", name);
    if (status != FEM_OK)
        fem_text_add(&in->model->notes, "the material file %s; going on without it\n", err.message);
    mtl_reader r = {.in = in, .material = FEM_NONE};
    fem_lines_from(&r.lines, bytes.items, bytes.count, name);
    free(bytes.items);
    while (fem_lines_next(&r.lines)) {
        const char *keyword = fem_lines_word(&r.lines);
        if (keyword && strcasecmp(keyword, "newmtl") == 0) {
            char *material = fem_mtl_argument(&r.lines);
            r.material = fem_mtl_named(in, material);
            r.has_roughness = false;
            in->materials.items[r.material].render_material = UNSTATED;
            free(material);
        } else if (keyword && r.material != FEM_NONE) {
            read_property(&r, keyword);
        }
    }
    fem_lines_close(&r.lines);
}
