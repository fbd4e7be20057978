/* The material table as glTF materials, textures and images. */
#include "formats/gltf.h"

#include "names.h"

static void add_material(gltf *g, const table_material *material, const char *name)
{
    size_t number;
    cJSON *item = gltf_add(g, "materials", name, &number);
    cJSON *pbr = cJSON_AddObjectToObject(item, "pbrMetallicRoughness");
    gltf_set_floats(pbr, "baseColorFactor", material->pbr.colour, 4);
    cJSON_AddNumberToObject(pbr, "metallicFactor", material->pbr.metallic);
    cJSON_AddNumberToObject(pbr, "roughnessFactor", material->pbr.roughness);
    if (material->image != FEM_NONE)
        gltf_set(cJSON_AddObjectToObject(pbr, "baseColorTexture"), "index", material->image);
    if (material->two_sided)
        cJSON_AddTrueToObject(item, "doubleSided");
    if (material->pbr.colour[3] < 1)
        cJSON_AddStringToObject(item, "alphaMode", "BLEND");
}

void gltf_add_materials(gltf *g, const material_table *table)
{
    for (size_t i = 0; i < table->images.count; i++) {
        const table_image *image = &table->images.items[i];
        cJSON *item = gltf_append(g->root, "images");
        sink_write(&g->buffer, image->bytes, image->size);
        gltf_set(item, "bufferView", gltf_add_view(g, image->size, GLTF_OTHER));
        cJSON_AddStringToObject(item, "mimeType", image->is_png ? "image/png" : "image/jpeg");
        gltf_set(gltf_append(g->root, "textures"), "source", i);
    }
    name_table names = {.style = NAME_TEXT};
    for (size_t m = 0; m < table->materials.count; m++)
        add_material(g, &table->materials.items[m],
                     name_claim(&names, table->materials.items[m].name));
    name_table_free(&names);
}
