#include "import/polygon/mtl.h"

#include "import/maps.h"
#include "import/materials.h"
#include "import/side_file.h"

#include <string.h>
#include <strings.h>
#include <xxhash.h>

static const char BLANKS[] = " \t", BLENDER[] = "# Blender";
static const fem_render_material UNSTATED = {{0.6F, 0.6F, 0.6F, 1}, 0, 0.6F};

typedef struct {
    fem_import *in;
    fem_lines lines;
    uint32_t material;       /* the one being defined */
    bool has_roughness;      /* which overrules its Phong exponent */
    float transmission, ior; /* which count only beside the PBR terms */
    bool from_blender;       /* whose Ns is 1000 (1 - roughness)^2 */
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

static fem_import_material material_by_name(fem_import *in, const char *name)
{
    fem_import_material material = fem_import_material_make(in, name);
    const char *dash = strrchr(name, '-');
    if (dash && fem_parse_hex_colour(material.pbr.base.colour, dash + 1))
        material.pbr.flags &= ~(uint32_t)FEM_DEFAULT_COLOUR;
    return material;
}

uint32_t fem_mtl_named(fem_import *in, const char *name)
{
    uint64_t key = XXH64(name, strlen(name), 0) / 2; /* with room to step past collisions */
    uint32_t *index = fem_map_at(&in->materials_by_name, key);
    for (; *index != FEM_NONE; index = fem_map_at(&in->materials_by_name, ++key))
        if (strcmp(in->materials.items[*index].pbr.name, name) == 0)
            return *index;
    *index = (uint32_t)in->materials.count;
    FEM_PUSH(in->materials, material_by_name(in, name));
    return *index;
}

typedef struct {
    float offset[2], scale[2], bump_scale;
    bool clamp;
} map_options;

/* For value number `index` of the option at `option`. */
static void set_option(map_options *options, const char *option, size_t index, const char *value)
{
    float number = fem_narrow(strtod(value, NULL));
    size_t length = strcspn(option, BLANKS);
    if (length == 2 && option[1] == 'o' && index < 2)
        options->offset[index] = number;
    else if (length == 2 && option[1] == 's' && index < 2)
        options->scale[index] = number;
    else if (strncmp(option, "-bm", 3) == 0)
        options->bump_scale = number;
    else if (strncmp(option, "-clamp", 6) == 0)
        options->clamp = strncmp(value, "on", 2) == 0;
}

/* Reads options such as "-s 1 1 1" and "-clamp on", and returns the texture's name after them. */
static const char *read_options(map_options *options, const char *at)
{
    const char *option = NULL;
    for (size_t values = 0, length; at[length = strcspn(at, BLANKS)];) {
        char *end;
        (void)strtod(at, &end);
        bool number = end == at + length;
        if (at[0] == '-' && !number) {
            option = at;
            values = 0;
        } else if (option && (values == 0 || number)) {
            set_option(options, option, values++, at);
        } else {
            break;
        }
        at += length + strspn(at + length, BLANKS);
    }
    return at;
}

/* A relative name starts at the folder of the MTL file. */
static void read_texture(mtl_reader *r, fem_import_material *material, uint32_t slot)
{
    char *argument = fem_mtl_argument(&r->lines);
    map_options options = {.scale = {1, 1}, .bump_scale = 1};
    const char *name = read_options(&options, argument), *library = r->lines.name;
    size_t length = strlen(name), folder = name[0] == '/' ? 0 : strlen(library);
    while (folder > 0 && !strchr("/\\", library[folder - 1]))
        folder--;
    size_t quoted = length > 2 && name[0] == '"' && name[length - 1] == '"';
    fem_texture texture = fem_texture_make(NULL, 0);
    texture.transform = fem_uv_transform_from_bottom(options.offset, 0, options.scale);
    texture.sampler.wrap[0] = texture.sampler.wrap[1] =
        options.clamp ? FEM_WRAP_CLAMP : FEM_WRAP_REPEAT;
    if (slot == FEM_BUMP_MAP || slot == FEM_NORMAL_MAP)
        material->pbr.factors.normal_scale = options.bump_scale;
    if (length > 0) {
        char *path =
            fem_format("%.*s%.*s", (int)folder, library, (int)(length - 2 * quoted), name + quoted);
        fem_import_set_texture(material, slot, fem_pool_adopt(&r->in->pool, path), texture);
    }
    free(argument);
}

static void read_map(mtl_reader *r, fem_import_material *material, const char *keyword)
{
    static const struct {
        const char *keyword;
        uint32_t slot;
    } maps[] = {
        {"map_Kd", FEM_COLOUR_MAP},   {"map_d", FEM_OPACITY_MAP}, {"map_Ke", FEM_EMISSIVE_MAP},
        {"map_Ks", FEM_SPECULAR_MAP}, {"map_Ns", FEM_GLOSS_MAP},  {"map_Pr", FEM_ROUGHNESS_MAP},
        {"map_Pm", FEM_METALLIC_MAP}, {"norm", FEM_NORMAL_MAP},   {"map_Kn", FEM_NORMAL_MAP},
        {"bump", FEM_BUMP_MAP},       {"map_Bump", FEM_BUMP_MAP}};
    /* Blender writes its roughness and metallic maps under the older names. */
    if (r->from_blender && strcasecmp(keyword, "map_Ns") == 0)
        keyword = "map_Pr";
    if (r->from_blender &&
        (strcasecmp(keyword, "refl") == 0 || strcasecmp(keyword, "map_refl") == 0))
        keyword = "map_Pm";
    for (size_t i = 0; i < FEM_COUNT(maps); i++)
        if (strcasecmp(keyword, maps[i].keyword) == 0) {
            read_texture(r, material, maps[i].slot);
            return;
        }
    if (strncasecmp(keyword, "map_", 4) == 0 || strcasecmp(keyword, "disp") == 0 ||
        strcasecmp(keyword, "decal") == 0 || strcasecmp(keyword, "refl") == 0)
        fem_text_add(&r->in->model->notes, "the %.32s texture of material '%.64s' cannot be kept\n",
                     keyword, material->pbr.name);
}

/* Reads up to `most` numbers. Without any, it notes the line and returns 0. */
static int read_numbers(mtl_reader *r, float *numbers, int most)
{
    int count = 0;
    double number;
    for (const char *word;
         count < most && (word = fem_lines_word(&r->lines)) && fem_word_number(word, &number);)
        numbers[count++] = fem_narrow(number);
    if (count == 0)
        fem_text_add(&r->in->model->notes, "%s, line %zu: expected a number: going on without it\n",
                     r->lines.name, r->lines.number);
    return count;
}

/* One number stands for all three. */
static bool read_colour(mtl_reader *r, float rgb[3])
{
    int count = read_numbers(r, rgb, 3);
    if (count == 1)
        rgb[1] = rgb[2] = rgb[0];
    return count > 0;
}

static void read_property(mtl_reader *r, const char *keyword)
{
    fem_import_material *material = &r->in->materials.items[r->material];
    fem_render_material *base = &material->pbr.base;
    float value, rgb[3] = {0};
    if (strcasecmp(keyword, "Kd") == 0) {
        read_colour(r, base->colour);
    } else if (strcasecmp(keyword, "Ks") == 0) {
        material->has_specular = read_colour(r, material->specular);
    } else if (strcasecmp(keyword, "Ke") == 0) {
        read_colour(r, material->pbr.factors.emissive);
    } else if (strcasecmp(keyword, "Tf") == 0 && read_colour(r, rgb)) {
        r->transmission = (rgb[0] + rgb[1] + rgb[2]) / 3;
    } else if (strcasecmp(keyword, "Ni") == 0) {
        read_numbers(r, &r->ior, 1);
    } else if (strcasecmp(keyword, "d") == 0 && read_numbers(r, &value, 1)) {
        base->colour[3] = fem_alpha_of_opacity(value);
    } else if (strcasecmp(keyword, "Tr") == 0 && read_numbers(r, &value, 1)) {
        base->colour[3] = fem_alpha_of_opacity(1 - value);
    } else if (strcasecmp(keyword, "Ns") == 0 && !r->has_roughness && read_numbers(r, &value, 1)) {
        base->roughness =
            r->from_blender ? 1 - sqrtf(value / 1000) : fem_roughness_of_exponent(value);
    } else if (strcasecmp(keyword, "Pr") == 0) {
        r->has_roughness = read_numbers(r, &base->roughness, 1);
    } else if (strcasecmp(keyword, "Pm") == 0) {
        read_numbers(r, &base->metallic, 1);
    } else if (strcasecmp(keyword, "Pc") == 0) {
        read_numbers(r, &material->clearcoat, 1);
    } else if (strcasecmp(keyword, "Pcr") == 0) {
        read_numbers(r, &material->clearcoat_roughness, 1);
    } else {
        read_map(r, material, keyword);
    }
    /* Older exporters write Tf 1 1 1 for what is opaque. */
    if (r->has_roughness && r->transmission > 0) {
        material->pbr.factors.transmission = r->transmission;
        material->pbr.factors.ior = r->ior >= 1 ? r->ior : material->pbr.factors.ior;
    }
}

static void start_material(mtl_reader *r)
{
    char *name = fem_mtl_argument(&r->lines);
    r->material = fem_mtl_named(r->in, name);
    r->has_roughness = false;
    r->transmission = r->ior = 0;
    fem_pbr_material *pbr = &r->in->materials.items[r->material].pbr;
    *pbr = fem_pbr_material_make(pbr->name, UNSTATED);
    pbr->flags = FEM_DOUBLE_SIDED;
    free(name);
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
    r.from_blender =
        bytes.count > sizeof BLENDER && memcmp(bytes.items, BLENDER, sizeof BLENDER - 1) == 0;
    fem_lines_from(&r.lines, bytes.items, bytes.count, name);
    free(bytes.items);
    while (fem_lines_next(&r.lines)) {
        const char *keyword = fem_lines_word(&r.lines);
        if (keyword && strcasecmp(keyword, "newmtl") == 0)
            start_material(&r);
        else if (keyword && r.material != FEM_NONE)
            read_property(&r, keyword);
    }
    fem_lines_close(&r.lines);
}
