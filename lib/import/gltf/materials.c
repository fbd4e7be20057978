#include "import/gltf/parts.h"

#include <float.h>

static const cJSON *glossy_part(const cJSON *material)
{
    return fem_gltf_extension(material, "KHR_materials_pbrSpecularGlossiness");
}

static const cJSON *colour_texture(const cJSON *material)
{
    const cJSON *diffuse = fem_json_get(glossy_part(material), "diffuseTexture");
    return diffuse
               ? diffuse
               : fem_json_get(fem_json_get(material, "pbrMetallicRoughness"), "baseColorTexture");
}

fem_affine fem_gltf_uv_mapping(int *set, const cJSON *material)
{
    const cJSON *texture = colour_texture(material);
    const cJSON *transform = fem_gltf_extension(texture, "KHR_texture_transform");
    double chosen = fem_json_number(transform, "texCoord", fem_json_number(texture, "texCoord", 0));
    *set = (int)fem_clamp(chosen, 0, UINT8_MAX);
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = fem_json_number(transform, "rotation", 0);
    fem_json_numbers(offset, 2, transform, "offset");
    fem_json_numbers(scale, 2, transform, "scale");
    return (fem_affine){fem_mat_rows(fem_vec(cos(angle) * scale[0], sin(angle) * scale[1], 0),
                                     fem_vec(sin(angle) * scale[0], -cos(angle) * scale[1], 0),
                                     fem_vec(0, 0, 0)),
                        fem_vec(offset[0], 1 - offset[1], 0)};
}

typedef struct {
    const char *name; /* NULL until it is first used */
    fem_gltf_span data;
} image;

static fem_status read_image(image *out, fem_gltf *g, uint32_t index, fem_error *err)
{
    const cJSON *json = g->tables[FEM_GLTF_IMAGES].items[index];
    const char *uri = fem_json_string(json, "uri");
    FEM_TRY(uri ? fem_gltf_uri(&out->data, &out->name, g, uri, err)
                : fem_gltf_view(&out->data, g, fem_json_get(json, "bufferView"), err));
    if (!out->name)
        out->name = fem_pool_adopt(&g->in->pool, fem_format("in image %u", index));
    return FEM_OK;
}

static fem_status find_image(fem_import_material *out, image *images, fem_gltf *g, const cJSON *use,
                             fem_error *err)
{
    const cJSON *texture;
    uint32_t index;
    FEM_TRY(fem_gltf_find(&texture, g, FEM_GLTF_TEXTURES, fem_json_get(use, "index"), err));
    FEM_TRY(fem_gltf_index(&index, g, FEM_GLTF_IMAGES, fem_json_get(texture, "source"), err));
    if (!images[index].name)
        FEM_TRY(read_image(&images[index], g, index, err));
    out->texture = images[index].name;
    out->image = images[index].data.bytes;
    out->image_size = images[index].data.size;
    return FEM_OK;
}

static float narrow(double number)
{
    return (float)fem_clamp(number, -FLT_MAX, FLT_MAX);
}

static fem_render_material read_material(const cJSON *material)
{
    const cJSON *pbr = fem_json_get(material, "pbrMetallicRoughness");
    const cJSON *glossy = glossy_part(material);
    double c[4] = {1, 1, 1, 1};
    fem_json_numbers(c, 4, glossy ? glossy : pbr, glossy ? "diffuseFactor" : "baseColorFactor");
    return (fem_render_material){{narrow(c[0]), narrow(c[1]), narrow(c[2]), narrow(c[3])},
                                 narrow(glossy ? 0 : fem_json_number(pbr, "metallicFactor", 1)),
                                 narrow(glossy ? 1 - fem_json_number(glossy, "glossinessFactor", 1)
                                               : fem_json_number(pbr, "roughnessFactor", 1))};
}

void fem_gltf_add_materials(fem_gltf *g)
{
    image *images = FEM_TAKE(&g->in->pool, image, g->tables[FEM_GLTF_IMAGES].count);
    for (size_t i = 0; i < g->tables[FEM_GLTF_MATERIALS].count; i++) {
        const cJSON *material = g->tables[FEM_GLTF_MATERIALS].items[i];
        const char *name = fem_json_string(material, "name");
        fem_import_material out = {
            .name = fem_pool_adopt(&g->in->pool, fem_format("%s", name ? name : "")),
            .render_material = read_material(material),
            .tinted = true};
        fem_error err;
        if (colour_texture(material) &&
            find_image(&out, images, g, colour_texture(material), &err) != FEM_OK)
            fem_text_add(&g->in->model->notes,
                         "the texture of material %zu: %s; going on without it\n", i, err.message);
        FEM_PUSH(g->in->materials, out);
    }
}
