#include "formats/usd_materials.h"

#include "formats/usd_mesh.h"

#include "import/image.h"

#include <string.h>

static const char CLEARCOAT[] = "KHR_materials_clearcoat";

/* One input of a UsdPreviewSurface: bias + scale * texture, or bias + scale if it has none. */
typedef struct {
    const char *name;
    const char *channel; /* "rgb", or one of "rgba" */
    const fem_texture *texture;
    float scale[3], bias;
    bool srgb;
} input;

enum { MAX_INPUTS = 12 };

typedef struct {
    input items[MAX_INPUTS];
    size_t count;
} input_list;

static void add_input(input_list *list, input added)
{
    if (added.texture && !added.texture->bytes)
        added.texture = NULL;
    list->items[list->count++] = added;
}

static void add_colour(input_list *list, const char *name, const fem_texture *texture,
                       const float rgb[3], float strength)
{
    add_input(list, (input){name, "rgb", texture,
                            .scale = {strength * rgb[0], strength * rgb[1], strength * rgb[2]},
                            .srgb = true});
}

static void add_number(input_list *list, const char *name, const char *channel,
                       const fem_texture *texture, double scale, float bias)
{
    add_input(
        list,
        (input){name, channel, texture, {(float)scale, (float)scale, (float)scale}, .bias = bias});
}

/* USD has one opacity for both coverage and transmission: its highlights stay at an opacity of 0.
 */
static void add_opacity(input_list *list, const fem_pbr_material *pbr)
{
    bool covers = pbr->alpha_mode == FEM_ALPHA_OPAQUE, masks = pbr->alpha_mode == FEM_ALPHA_MASK;
    double transmission = masks ? 0 : pbr->factors.transmission;
    if (covers)
        add_number(list, "opacity", "r",
                   transmission > 0 ? &pbr->textures[FEM_TRANSMISSION_MAP] : NULL, -transmission,
                   1);
    else
        add_number(list, "opacity", "a", &pbr->textures[FEM_COLOUR_MAP],
                   pbr->base.colour[3] * (1 - transmission), 0);
    if (masks)
        add_number(list, "opacityThreshold", "r", NULL, pbr->factors.alpha_cutoff, 0);
}

static void add_clearcoat(input_list *list, const table_material *material)
{
    const cJSON *coat = cJSON_GetObjectItemCaseSensitive(material->extensions, CLEARCOAT);
    if (!coat)
        return;
    add_number(
        list, "clearcoat", "r",
        extension_texture(material, cJSON_GetObjectItemCaseSensitive(coat, "clearcoatTexture")),
        fem_clamp(extension_number(material, CLEARCOAT, "clearcoatFactor", 0), 0, 1), 0);
    add_number(
        list, "clearcoatRoughness", "g",
        extension_texture(material,
                          cJSON_GetObjectItemCaseSensitive(coat, "clearcoatRoughnessTexture")),
        fem_clamp(extension_number(material, CLEARCOAT, "clearcoatRoughnessFactor", 0), 0, 1), 0);
}

/* The first is the one that holds the base colour. */
static input_list inputs_of(const table_material *material)
{
    const fem_pbr_material *pbr = &material->pbr;
    const fem_texture *maps = pbr->textures;
    const fem_pbr_factors *factors = &pbr->factors;
    bool unlit = pbr->flags & FEM_UNLIT;
    input_list list = {0};
    add_colour(&list, unlit ? "emissiveColor" : "diffuseColor", &maps[FEM_COLOUR_MAP],
               pbr->base.colour, 1);
    add_opacity(&list, pbr);
    if (unlit) {
        add_colour(&list, "diffuseColor", NULL, pbr->base.colour, 0);
        add_number(&list, "ior", "r", NULL, 1, 0);
        return list;
    }
    add_number(&list, "metallic", "b", &maps[FEM_METAL_ROUGH_MAP], pbr->base.metallic, 0);
    add_number(&list, "roughness", "g", &maps[FEM_METAL_ROUGH_MAP], pbr->base.roughness, 0);
    if (factors->emissive[0] + factors->emissive[1] + factors->emissive[2] > 0)
        add_colour(&list, "emissiveColor", &maps[FEM_EMISSIVE_MAP], factors->emissive,
                   factors->emissive_strength);
    if (maps[FEM_NORMAL_MAP].bytes)
        add_number(&list, "normal", "rgb", &maps[FEM_NORMAL_MAP], 2, -1);
    if (maps[FEM_OCCLUSION_MAP].bytes)
        add_number(&list, "occlusion", "r", &maps[FEM_OCCLUSION_MAP], factors->occlusion_strength,
                   1 - factors->occlusion_strength);
    if (factors->ior != FEM_DEFAULT_FACTORS.ior && factors->ior >= 1)
        add_number(&list, "ior", "r", NULL, factors->ior, 0);
    add_clearcoat(&list, material);
    return list;
}

typedef struct {
    job *job;
    sink *out;
    const table_material *material;
    const char *name;
} material_writer;

/* A path that holds '@' goes between three of them, and there only a run of three is escaped. */
static void write_texture_path(const material_writer *w, const fem_texture *texture)
{
    const char *name = w->job->files.base_name, *fence = strchr(name, '@') ? "@@@" : "@";
    sink_print(w->out, "%s./", fence);
    for (const char *run; (run = strstr(name, "@@@")); name = run + 3)
        sink_print(w->out, "%.*s\\@@@", (int)(run - name), name);
    char *suffix = texture_suffix(&w->job->table, table_image(&w->job->table, texture));
    sink_print(w->out, "%s%s%s", name, suffix, fence);
    free(suffix);
}

static void open_shader(const material_writer *w, const char *name, const char *role,
                        const char *id)
{
    sink_print(w->out, "    def Shader \"%s%s\" {\n      uniform token info:id = \"%s\"\n", name,
               role, id);
}

static void connect(const material_writer *w, const char *type, const char *to, const char *name,
                    const char *role, const char *output)
{
    sink_print(w->out, "      %s inputs:%s.connect = </scene/materials/%s/%s%s.outputs:%s>\n", type,
               to, w->name, name, role, output);
}

/* Returns the role of the shader that gives the coordinates. */
static const char *write_coordinates(const material_writer *w, const input *in)
{
    bool own = !follows_colour_uvs(w->material, in->texture);
    uint32_t set = in->texture->sampler.uv_set;
    char primvar[16] = "st";
    if (own && (set > 0 || !w->material->uvs_are_set0))
        snprintf(primvar, sizeof primvar, "st%u", set);
    open_shader(w, in->name, "_uv", "UsdPrimvarReader_float2");
    sink_print(w->out, "      string inputs:varname = \"%s\"\n      float2 outputs:result\n    }\n",
               primvar);
    const fem_uv_transform *transform = &in->texture->transform;
    if (!own || fem_uv_transform_is_identity(transform))
        return "_uv";
    float matrix[2][3];
    fem_uv_matrix(matrix, transform);
    open_shader(w, in->name, "_transform", "UsdTransform2d");
    connect(w, "float2", "in", in->name, "_uv", "result");
    sink_print(
        w->out,
        "      float inputs:rotation = %.7g\n      float2 inputs:scale = (%.7g, %.7g)\n"
        "      float2 inputs:translation = (%.7g, %.7g)\n      float2 outputs:result\n    }\n",
        transform->rotation * 180 / FEM_PI, transform->scale[0], transform->scale[1], matrix[0][2],
        matrix[1][2]);
    return "_transform";
}

static void write_texture(const material_writer *w, const input *in)
{
    static const char *const wraps[] = {
        [FEM_WRAP_REPEAT] = "repeat", [FEM_WRAP_CLAMP] = "clamp", [FEM_WRAP_MIRROR] = "mirror"};
    const char *coordinates = write_coordinates(w, in);
    bool alpha = in->channel[0] == 'a';
    open_shader(w, in->name, "_texture", "UsdUVTexture");
    sink_print(w->out, "      asset inputs:file = ");
    write_texture_path(w, in->texture);
    sink_print(w->out, "\n");
    connect(w, "float2", "st", in->name, coordinates, "result");
    sink_print(w->out,
               "      float4 inputs:scale = (%g, %g, %g, %g)\n"
               "      float4 inputs:bias = (%g, %g, %g, 0)\n"
               "      token inputs:sourceColorSpace = \"%s\"\n"
               "      token inputs:wrapS = \"%s\"\n      token inputs:wrapT = \"%s\"\n"
               "      %s outputs:%s\n    }\n",
               in->scale[0], in->scale[1], in->scale[2], alpha ? in->scale[0] : 1, in->bias,
               in->bias, in->bias, in->srgb || alpha ? "sRGB" : "raw",
               wraps[in->texture->sampler.wrap[0]], wraps[in->texture->sampler.wrap[1]],
               in->channel[1] ? "float3" : "float", in->channel);
}

static const char *type_of(const input *in)
{
    return in->srgb ? "color3f" : in->channel[1] ? "normal3f" : "float";
}

static void write_input(const material_writer *w, const input *in)
{
    if (in->srgb)
        sink_print(w->out, "      color3f inputs:%s = (%g, %g, %g)\n", in->name, in->scale[0],
                   in->scale[1], in->scale[2]);
    else if (!in->channel[1])
        sink_print(w->out, "      float inputs:%s = %g\n", in->name, in->bias + in->scale[0]);
    if (in->texture && !w->job->files.is_stream)
        connect(w, type_of(in), in->name, in->name, "_texture", in->channel);
}

static void write_primvar_reader(const material_writer *w, const char *type, const char *primvar)
{
    sink_print(w->out,
               "    def Shader \"%s\" {\n      uniform token info:id = \"UsdPrimvarReader_%s\"\n"
               "      string inputs:varname = \"%s\"\n      %s outputs:result\n    }\n",
               primvar, type, primvar, type);
}

static void write_material(const material_writer *w)
{
    const fem_pbr_material *pbr = &w->material->pbr;
    input_list inputs = inputs_of(w->material);
    bool painted = w->material->coloured && !inputs.items[0].texture;
    bool fades = painted && pbr->alpha_mode != FEM_ALPHA_OPAQUE && pbr->factors.transmission == 0;
    sink_print(
        w->out,
        "  def Material \"%s\" {\n"
        "    token outputs:surface.connect = </scene/materials/%s/surface.outputs:surface>\n",
        w->name, w->name);
    open_shader(w, "surface", "", "UsdPreviewSurface");
    for (size_t i = 0; i < inputs.count; i++)
        write_input(w, &inputs.items[i]);
    if (painted)
        connect(w, "color3f", inputs.items[0].name, "displayColor", "", "result");
    if (fades)
        connect(w, "float", "opacity", "displayOpacity", "", "result");
    sink_print(w->out, "      token outputs:surface\n    }\n");
    for (size_t i = 0; i < inputs.count && !w->job->files.is_stream; i++)
        if (inputs.items[i].texture)
            write_texture(w, &inputs.items[i]);
    if (painted)
        write_primvar_reader(w, "float3", "displayColor");
    if (fades)
        write_primvar_reader(w, "float", "displayOpacity");
    sink_print(w->out, "  }\n");
}

void usd_write_materials(job *j, sink *out, name_table *names)
{
    for (size_t m = 0; m < j->table.materials.count; m++) {
        const table_material *material = &j->table.materials.items[m];
        write_material(&(material_writer){j, out, material, name_claim(names, material->pbr.name)});
    }
}

/* USD reads an 8-bit normal map in one way only, so its scale goes into the image. */
static void bake_normal_scale(fem_pbr_material *pbr, fem_pool *pool)
{
    fem_texture *map = &pbr->textures[FEM_NORMAL_MAP];
    if (pbr->factors.normal_scale == 1)
        return;
    fem_image image = fem_image_decode(map->bytes, map->size);
    for (size_t i = 0; i < image.width * image.height; i++) {
        fem_vec3 normal;
        for (int k = 0; k < 3; k++)
            normal.at[k] =
                (image.pixels[i][k] / 127.5 - 1) * (k < 2 ? pbr->factors.normal_scale : 1);
        normal = fem_unit(normal);
        for (int k = 0; k < 3; k++)
            image.pixels[i][k] = fem_byte_of((normal.at[k] + 1) / 2);
    }
    if (image.pixels)
        *map = fem_image_encode(&image, 3, map, pool);
    free(image.pixels);
}

static void list_losses(material_table *table, const table_material *material)
{
    const fem_pbr_material *pbr = &material->pbr;
    const cJSON *coat = cJSON_GetObjectItemCaseSensitive(material->extensions, CLEARCOAT);
    table_lose_extensions(table, material, (const char *[]){CLEARCOAT, NULL});
    table_lose(table, cJSON_GetObjectItemCaseSensitive(coat, "clearcoatNormalTexture"),
               "a clear coat's normal map");
    table_lose(table, material->coloured && pbr->textures[FEM_COLOUR_MAP].bytes,
               "the tint that vertex colours give a texture");
    table_lose(table,
               pbr->factors.transmission > 0 && (pbr->alpha_mode == FEM_ALPHA_MASK ||
                                                 (pbr->alpha_mode == FEM_ALPHA_BLEND &&
                                                  pbr->textures[FEM_TRANSMISSION_MAP].bytes)),
               "transmission together with an alpha mode");
}

fem_status usd_write_textures(job *j, fem_error *err)
{
    for (size_t m = 0; m < j->table.materials.count; m++) {
        table_material *material = &j->table.materials.items[m];
        list_losses(&j->table, material);
        if (j->files.is_stream)
            continue;
        bake_normal_scale(&material->pbr, &j->table.pool);
        input_list inputs = inputs_of(material);
        for (size_t i = 0; i < inputs.count; i++)
            if (inputs.items[i].texture)
                table_image(&j->table, inputs.items[i].texture);
    }
    table_note_losses(&j->table, "USD", &j->notes);
    return write_textures(&j->table, &j->files, err);
}

static void write_uvs(sink *out, const export_mesh *mesh, bool quads, const char *name, fem_uv *uvs)
{
    usd_write_primvar(out, mesh, quads, &(usd_primvar){"texCoord2f", name, *uvs, 2, 2, 6});
}

static void write_colours(sink *out, const export_mesh *mesh, bool quads)
{
    linear_rgba *colours = shaded_vertex_colours(&mesh->surface);
    usd_write_primvar(out, mesh, quads,
                      &(usd_primvar){"color3f", "displayColor", *colours, 3, 4, 5});
    bool opaque = true;
    for (size_t v = 0; v < mesh->surface.vertex_count; v++)
        opaque &= colours[v][3] == 1;
    if (opaque)
        sink_print(out, "  float[] primvars:displayOpacity = [1]\n");
    else
        usd_write_primvar(out, mesh, quads,
                          &(usd_primvar){"float", "displayOpacity", *colours + 3, 1, 4, 5});
    free(colours);
}

static bool is_double_sided(const export_mesh *mesh)
{
    const fem_surface *surface = &mesh->surface;
    bool sided = mesh->render_mesh.shell_skinning && !mesh->render_mesh.walled;
    for (size_t t = 0; surface->material_modes && t < surface->triangle_count && !sided; t++)
        sided = surface->material_modes[surface->triangle_materials[t]].flags & FEM_DOUBLE_SIDED;
    return sided;
}

void usd_write_shading(sink *out, const export_mesh *mesh, bool quads)
{
    const fem_surface *surface = &mesh->surface;
    if (is_double_sided(mesh))
        sink_print(out, "  uniform bool doubleSided = 1\n");
    if (surface->uvs)
        write_uvs(out, mesh, quads, "st", surface->uvs);
    for (int set = 0; set < FEM_UV_SETS; set++)
        if (surface->uv_sets[set])
            write_uvs(out, mesh, quads, (char[]){'s', 't', (char)('0' + set), '\0'},
                      surface->uv_sets[set]);
    if (surface->colours)
        write_colours(out, mesh, quads);
}
