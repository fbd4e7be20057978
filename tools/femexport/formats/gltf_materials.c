/* The material table as glTF materials, textures, samplers and images. */
#include "formats/gltf.h"

#include "names.h"

#include <string.h>

typedef struct {
    uint32_t image;
    fem_sampler sampler; /* with no UV set */
} texture_key;

typedef struct {
    gltf *g;
    material_table *table;
    FEM_LIST(texture_key) textures;
    FEM_LIST(fem_sampler) samplers;
} material_writer;

static cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void declare(gltf *g, const char *extension)
{
    cJSON *used = member(g->root, "extensionsUsed");
    used = used ? used : cJSON_AddArrayToObject(g->root, "extensionsUsed");
    for (const cJSON *item = used->child; item; item = item->next)
        if (strcmp(item->valuestring, extension) == 0)
            return;
    cJSON_AddItemToArray(used, cJSON_CreateString(extension));
}

static cJSON *add_extension(gltf *g, cJSON *owner, const char *name)
{
    cJSON *all = member(owner, "extensions");
    declare(g, name);
    return cJSON_AddObjectToObject(all ? all : cJSON_AddObjectToObject(owner, "extensions"), name);
}

static size_t image_number(material_writer *w, const fem_texture *texture)
{
    size_t known = w->table->images.count, image = table_image(w->table, texture);
    if (image < known)
        return image;
    cJSON *item = gltf_append(w->g->root, "images");
    sink_write(&w->g->buffer, texture->bytes, texture->size);
    gltf_set(item, "bufferView", gltf_add_view(w->g, texture->size, GLTF_OTHER));
    cJSON_AddStringToObject(item, "mimeType", texture_is_png(texture) ? "image/png" : "image/jpeg");
    return image;
}

static size_t sampler_number(material_writer *w, fem_sampler sampler)
{
    static const size_t wraps[] = {
        [FEM_WRAP_REPEAT] = 10497, [FEM_WRAP_CLAMP] = 33071, [FEM_WRAP_MIRROR] = 33648};
    for (size_t i = 0; i < w->samplers.count; i++)
        if (memcmp(&w->samplers.items[i], &sampler, sizeof sampler) == 0)
            return i;
    FEM_PUSH(w->samplers, sampler);
    cJSON *item = gltf_append(w->g->root, "samplers");
    if (sampler.mag_filter)
        gltf_set(item, "magFilter", sampler.mag_filter);
    if (sampler.min_filter)
        gltf_set(item, "minFilter", sampler.min_filter);
    gltf_set(item, "wrapS", wraps[sampler.wrap[0]]);
    gltf_set(item, "wrapT", wraps[sampler.wrap[1]]);
    return w->samplers.count - 1;
}

static size_t texture_number(material_writer *w, const fem_texture *texture)
{
    texture_key key = {(uint32_t)image_number(w, texture), texture->sampler};
    key.sampler.uv_set = 0;
    for (size_t i = 0; i < w->textures.count; i++)
        if (memcmp(&w->textures.items[i], &key, sizeof key) == 0)
            return i;
    FEM_PUSH(w->textures, key);
    cJSON *item = gltf_append(w->g->root, "textures");
    gltf_set(item, "source", key.image);
    if (memcmp(&key.sampler, &(fem_sampler){0}, sizeof key.sampler) != 0)
        gltf_set(item, "sampler", sampler_number(w, key.sampler));
    return w->textures.count - 1;
}

/* Fills in a textureInfo object. */
static void refer_to(material_writer *w, cJSON *info, const fem_texture *texture)
{
    uint32_t set = texture->sampler.uv_set;
    gltf_set(info, "index", texture_number(w, texture));
    if (set > 0)
        gltf_set(info, "texCoord", set + w->table->reserves_set1);
    if (fem_uv_transform_is_identity(&texture->transform))
        return;
    cJSON *mapping = add_extension(w->g, info, "KHR_texture_transform");
    gltf_set_floats(mapping, "offset", texture->transform.offset, 2);
    cJSON_AddNumberToObject(mapping, "rotation", texture->transform.rotation);
    gltf_set_floats(mapping, "scale", texture->transform.scale, 2);
}

/* Returns NULL if there is no such texture. */
static cJSON *add_texture(material_writer *w, cJSON *owner, const char *key,
                          const fem_texture *texture)
{
    if (!texture->bytes)
        return NULL;
    cJSON *info = cJSON_AddObjectToObject(owner, key);
    refer_to(w, info, texture);
    return info;
}

/* Gives the extensions' textures their numbers here, and drops those that the material lacks. */
static void pass_extensions(material_writer *w, cJSON *item, const table_material *material)
{
    if (!material->extensions || !material->extensions->child)
        return;
    FEM_LIST(cJSON *) queue = {0};
    FEM_PUSH(queue, cJSON_Duplicate(material->extensions, true));
    cJSON_AddItemToObject(item, "extensions", queue.items[0]);
    for (size_t i = 0; i < queue.count; i++)
        for (cJSON *child = queue.items[i]->child, *next; child; child = next) {
            cJSON *owner = queue.items[i];
            next = child->next;
            if (child->string && owner->string && strcmp(owner->string, "extensions") == 0)
                declare(w->g, child->string);
            const fem_texture *texture = extension_texture(material, child);
            if (!fem_is_texture_key(child->string) || !cJSON_IsNumber(member(child, "index"))) {
                FEM_PUSH(queue, child);
            } else if (texture) {
                cJSON_DeleteItemFromObjectCaseSensitive(child, "index");
                refer_to(w, child, texture);
            } else {
                cJSON_Delete(cJSON_DetachItemViaPointer(owner, child));
            }
        }
    free(queue.items);
}

static void add_own_extensions(material_writer *w, cJSON *item, const fem_pbr_material *material)
{
    const fem_pbr_factors *factors = &material->factors, plain = FEM_DEFAULT_FACTORS;
    if (factors->emissive_strength != plain.emissive_strength)
        cJSON_AddNumberToObject(add_extension(w->g, item, "KHR_materials_emissive_strength"),
                                "emissiveStrength", factors->emissive_strength);
    if (factors->transmission > 0) {
        cJSON *transmission = add_extension(w->g, item, "KHR_materials_transmission");
        cJSON_AddNumberToObject(transmission, "transmissionFactor", factors->transmission);
        add_texture(w, transmission, "transmissionTexture",
                    &material->textures[FEM_TRANSMISSION_MAP]);
    }
    /* Blender's default is not glTF's, so it is stated wherever it shows. */
    if (factors->ior != plain.ior || factors->transmission > 0)
        cJSON_AddNumberToObject(add_extension(w->g, item, "KHR_materials_ior"), "ior",
                                factors->ior);
    if (material->flags & FEM_UNLIT)
        add_extension(w->g, item, "KHR_materials_unlit");
}

static void add_core(material_writer *w, cJSON *item, const fem_pbr_material *material)
{
    const fem_texture *textures = material->textures;
    const fem_pbr_factors *factors = &material->factors;
    cJSON *pbr = cJSON_AddObjectToObject(item, "pbrMetallicRoughness");
    gltf_set_floats(pbr, "baseColorFactor", material->base.colour, 4);
    cJSON_AddNumberToObject(pbr, "metallicFactor", material->base.metallic);
    cJSON_AddNumberToObject(pbr, "roughnessFactor", material->base.roughness);
    add_texture(w, pbr, "baseColorTexture", &textures[FEM_COLOUR_MAP]);
    add_texture(w, pbr, "metallicRoughnessTexture", &textures[FEM_METAL_ROUGH_MAP]);
    cJSON *info = add_texture(w, item, "normalTexture", &textures[FEM_NORMAL_MAP]);
    if (info)
        cJSON_AddNumberToObject(info, "scale", factors->normal_scale);
    info = add_texture(w, item, "occlusionTexture", &textures[FEM_OCCLUSION_MAP]);
    if (info)
        cJSON_AddNumberToObject(info, "strength", factors->occlusion_strength);
    add_texture(w, item, "emissiveTexture", &textures[FEM_EMISSIVE_MAP]);
    if (factors->emissive[0] + factors->emissive[1] + factors->emissive[2] > 0)
        gltf_set_floats(item, "emissiveFactor", factors->emissive, 3);
    if (material->flags & FEM_DOUBLE_SIDED)
        cJSON_AddTrueToObject(item, "doubleSided");
    if (material->alpha_mode != FEM_ALPHA_OPAQUE)
        cJSON_AddStringToObject(item, "alphaMode",
                                material->alpha_mode == FEM_ALPHA_MASK ? "MASK" : "BLEND");
    if (material->alpha_mode == FEM_ALPHA_MASK)
        cJSON_AddNumberToObject(item, "alphaCutoff", factors->alpha_cutoff);
}

void gltf_add_materials(gltf *g, material_table *table)
{
    material_writer w = {.g = g, .table = table};
    name_table names = {.style = NAME_TEXT};
    for (size_t m = 0; m < table->materials.count; m++) {
        const table_material *material = &table->materials.items[m];
        size_t number;
        cJSON *item = gltf_add(g, "materials", name_claim(&names, material->pbr.name), &number);
        add_core(&w, item, &material->pbr);
        pass_extensions(&w, item, material);
        add_own_extensions(&w, item, &material->pbr);
    }
    name_table_free(&names);
    free(w.textures.items);
    free(w.samplers.items);
}
