/* Materials, with their textures and samplers. Extensions that have no terms of their own in a
 * fem_pbr_material are kept as JSON. */
#include "import/materials.h"
#include "import/gltf/parts.h"

#include <string.h>

static const char GLOSSY[] = "KHR_materials_pbrSpecularGlossiness",
                  STRENGTH[] = "KHR_materials_emissive_strength", IOR[] = "KHR_materials_ior",
                  TRANSMISSION[] = "KHR_materials_transmission", UNLIT[] = "KHR_materials_unlit";

typedef struct {
    const char *name; /* NULL until it is first used */
    fem_gltf_span data;
} image;

typedef struct {
    fem_gltf *g;
    image *images;
    size_t index; /* of the material */
    fem_import_material out;
    uint32_t next_slot;
} material_reader;

static void read_floats(float *values, size_t count, const cJSON *object, const char *key)
{
    double numbers[4];
    bool found = count == 1 ? !isnan(numbers[0] = fem_json_number(object, key, NAN))
                            : fem_json_numbers(numbers, count, object, key);
    for (size_t i = 0; found && i < count; i++)
        values[i] = fem_narrow(numbers[i]);
}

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

static uint32_t read_filter(const cJSON *sampler, const char *key, bool mipmaps)
{
    uint32_t filter = (uint32_t)fem_clamp(fem_json_number(sampler, key, 0), 0, UINT16_MAX);
    return fem_is_texture_filter(filter, mipmaps) ? filter : 0;
}

static fem_status read_sampler(fem_sampler *out, fem_gltf *g, const cJSON *texture, fem_error *err)
{
    enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    const cJSON *sampler = NULL;
    if (fem_json_get(texture, "sampler"))
        FEM_TRY(
            fem_gltf_find(&sampler, g, FEM_GLTF_SAMPLERS, fem_json_get(texture, "sampler"), err));
    for (int i = 0; i < 2; i++) {
        double wrap = fem_json_number(sampler, i == 0 ? "wrapS" : "wrapT", 0);
        out->wrap[i] = wrap == CLAMP_TO_EDGE     ? FEM_WRAP_CLAMP
                       : wrap == MIRRORED_REPEAT ? FEM_WRAP_MIRROR
                                                 : FEM_WRAP_REPEAT;
    }
    out->mag_filter = read_filter(sampler, "magFilter", false);
    out->min_filter = read_filter(sampler, "minFilter", true);
    return FEM_OK;
}

/* A set beyond those that a surface holds takes the place of the last. */
static fem_status read_mapping(fem_texture *out, material_reader *r, const cJSON *use,
                               fem_error *err)
{
    const cJSON *transform = fem_gltf_extension(use, "KHR_texture_transform");
    read_floats(out->transform.offset, 2, transform, "offset");
    read_floats(&out->transform.rotation, 1, transform, "rotation");
    read_floats(out->transform.scale, 2, transform, "scale");
    double chosen = fem_json_number(transform, "texCoord", fem_json_number(use, "texCoord", 0));
    uint32_t set = (uint32_t)fem_clamp(chosen, 0, UINT8_MAX);
    out->sampler.uv_set = FEM_MIN(set, FEM_UV_SETS - 1U);
    if (set < FEM_UV_SETS - 1)
        return FEM_OK;
    if (r->out.last_uv_set != 0 && r->out.last_uv_set != set)
        return fem_fail(err, FEM_BAD_INPUT, "it needs UV set %u, and %d sets are kept", set,
                        FEM_UV_SETS);
    r->out.last_uv_set = set;
    return FEM_OK;
}

static fem_status find_texture(material_reader *r, uint32_t slot, const cJSON *use, fem_error *err)
{
    const cJSON *json;
    uint32_t index;
    FEM_TRY(fem_gltf_find(&json, r->g, FEM_GLTF_TEXTURES, fem_json_get(use, "index"), err));
    if (!fem_json_get(json, "source") && fem_json_get(json, "extensions"))
        return fem_fail(err, FEM_BAD_INPUT, "it has no PNG or JPEG image");
    FEM_TRY(fem_gltf_index(&index, r->g, FEM_GLTF_IMAGES, fem_json_get(json, "source"), err));
    image *found = &r->images[index];
    if (!found->name)
        FEM_TRY(read_image(found, r->g, index, err));
    fem_texture texture = fem_texture_make(found->data.bytes, found->data.size);
    FEM_TRY(read_sampler(&texture.sampler, r->g, json, err));
    FEM_TRY(read_mapping(&texture, r, use, err));
    fem_import_set_texture(&r->out, slot, found->name, texture);
    return FEM_OK;
}

static void note_texture(const material_reader *r, const cJSON *use, const char *fault)
{
    fem_text_add(&r->g->in->model->notes, "the %.64s of material %zu: %s; going on without it\n",
                 use->string, r->index, fault);
}

/* Returns the member. */
static const cJSON *read_texture(material_reader *r, uint32_t slot, const cJSON *object,
                                 const char *key)
{
    const cJSON *use = fem_json_get(object, key);
    fem_error err;
    if (use && find_texture(r, slot, use, &err) != FEM_OK)
        note_texture(r, use, err.message);
    return use;
}

static void read_base(material_reader *r, const cJSON *material)
{
    const cJSON *pbr = fem_json_get(material, "pbrMetallicRoughness");
    const cJSON *glossy = fem_gltf_extension(material, GLOSSY);
    fem_render_material *base = &r->out.pbr.base;
    *base = (fem_render_material){{1, 1, 1, 1}, 1, 1};
    if (!glossy) {
        r->out.model = FEM_METALLIC_ROUGHNESS;
        read_floats(base->colour, 4, pbr, "baseColorFactor");
        read_floats(&base->metallic, 1, pbr, "metallicFactor");
        read_floats(&base->roughness, 1, pbr, "roughnessFactor");
        read_texture(r, FEM_COLOUR_MAP, pbr, "baseColorTexture");
        read_texture(r, FEM_METAL_ROUGH_MAP, pbr, "metallicRoughnessTexture");
        return;
    }
    double specular[3] = {1, 1, 1};
    fem_json_numbers(specular, 3, glossy, "specularFactor");
    for (int i = 0; i < 3; i++)
        r->out.specular[i] = (float)fem_clamp(specular[i], 0, 1);
    r->out.model = FEM_SPECULAR_GLOSSINESS;
    read_floats(base->colour, 4, glossy, "diffuseFactor");
    base->roughness = fem_narrow(1 - fem_json_number(glossy, "glossinessFactor", 1));
    read_texture(r, FEM_COLOUR_MAP, glossy, "diffuseTexture");
    read_texture(r, FEM_SPECULAR_GLOSS_MAP, glossy, "specularGlossinessTexture");
}

static void read_factors(material_reader *r, const cJSON *material)
{
    fem_pbr_factors *factors = &r->out.pbr.factors;
    const cJSON *transmission = fem_gltf_extension(material, TRANSMISSION);
    read_floats(&factors->normal_scale, 1,
                read_texture(r, FEM_NORMAL_MAP, material, "normalTexture"), "scale");
    read_floats(&factors->occlusion_strength, 1,
                read_texture(r, FEM_OCCLUSION_MAP, material, "occlusionTexture"), "strength");
    read_texture(r, FEM_EMISSIVE_MAP, material, "emissiveTexture");
    read_texture(r, FEM_TRANSMISSION_MAP, transmission, "transmissionTexture");
    read_floats(factors->emissive, 3, material, "emissiveFactor");
    read_floats(&factors->emissive_strength, 1, fem_gltf_extension(material, STRENGTH),
                "emissiveStrength");
    read_floats(&factors->alpha_cutoff, 1, material, "alphaCutoff");
    read_floats(&factors->transmission, 1, transmission, "transmissionFactor");
    read_floats(&factors->ior, 1, fem_gltf_extension(material, IOR), "ior");
}

static void read_modes(fem_pbr_material *out, const cJSON *material)
{
    const char *mode = fem_json_string(material, "alphaMode");
    out->alpha_mode = mode && strcmp(mode, "MASK") == 0    ? FEM_ALPHA_MASK
                      : mode && strcmp(mode, "BLEND") == 0 ? FEM_ALPHA_BLEND
                                                           : FEM_ALPHA_OPAQUE;
    out->flags = (cJSON_IsTrue(fem_json_get(material, "doubleSided")) ? FEM_DOUBLE_SIDED : 0U) |
                 (fem_gltf_extension(material, UNLIT) ? FEM_UNLIT : 0U);
}

/* Gives each texture below `root` a slot, which becomes its index. */
static void number_textures(material_reader *r, cJSON *root)
{
    FEM_LIST(cJSON *) queue = {0};
    FEM_PUSH(queue, root);
    for (size_t i = 0; i < queue.count; i++)
        for (cJSON *item = queue.items[i]->child; item; item = item->next) {
            cJSON *index = cJSON_GetObjectItemCaseSensitive(item, "index");
            if (!cJSON_IsNumber(index) || !fem_is_texture_key(item->string)) {
                FEM_PUSH(queue, item);
                continue;
            }
            if (r->next_slot < FEM_TEXTURE_SLOTS)
                read_texture(r, r->next_slot, queue.items[i], item->string);
            else
                note_texture(r, item, "the material has too many textures");
            cJSON_SetNumberValue(index, r->next_slot);
            r->next_slot++;
            cJSON_DeleteItemFromObjectCaseSensitive(item, "texCoord");
            cJSON_DeleteItemFromObjectCaseSensitive(item, "extensions");
        }
    free(queue.items);
}

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static void read_extensions(material_reader *r, const cJSON *material)
{
    static const char *const read[] = {STRENGTH, IOR, TRANSMISSION, UNLIT};
    /* These refer to other parts of the file. */
    static const char *const lost[] = {"KHR_technique", "KHR_xmp", "MSFT_lod", "NV_materials_mdl"};
    const cJSON *all = fem_json_get(material, "extensions");
    cJSON *kept = cJSON_CreateObject();
    for (const cJSON *item = cJSON_IsObject(all) ? all->child : NULL; item; item = item->next)
        if (starts_with_any(item->string, lost, FEM_COUNT(lost)) || !cJSON_IsObject(item))
            fem_text_add(&r->g->in->model->notes,
                         "the extension %.64s of material %zu cannot be kept\n", item->string,
                         r->index);
        else if (!starts_with_any(item->string, read, FEM_COUNT(read)))
            cJSON_AddItemToObject(kept, item->string, cJSON_Duplicate(item, true));
    if (kept && kept->child) {
        number_textures(r, kept);
        r->out.pbr.extensions = fem_pool_adopt(&r->g->in->pool, cJSON_PrintUnformatted(kept));
    }
    cJSON_Delete(kept);
}

void fem_gltf_add_materials(fem_gltf *g)
{
    image *images = FEM_TAKE(&g->in->pool, image, g->tables[FEM_GLTF_IMAGES].count);
    for (size_t i = 0; i < g->tables[FEM_GLTF_MATERIALS].count; i++) {
        const cJSON *material = g->tables[FEM_GLTF_MATERIALS].items[i];
        const char *name = fem_json_string(material, "name");
        material_reader r = {g, images, i, fem_import_material_make(g->in, name ? name : ""),
                             FEM_EXTENSION_MAPS};
        read_base(&r, material);
        read_factors(&r, material);
        read_modes(&r.out.pbr, material);
        read_extensions(&r, material);
        FEM_PUSH(g->in->materials, r.out);
    }
    if (fem_gltf_extension(g->json, "KHR_materials_variants"))
        fem_text_add(&g->in->model->notes, "of the material variants, only the default is kept\n");
}
