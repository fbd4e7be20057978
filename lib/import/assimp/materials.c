#include "import/materials.h"
#include "import/assimp/assimp.h"

#include <string.h>

static void copy_image(fem_import *in, fem_import_material *out, const struct aiTexture *texture)
{
    if (texture->mHeight == 0) { /* an image file */
        out->image = fem_pool_adopt(&in->pool, fem_copy(texture->pcData, texture->mWidth, 1));
        out->image_size = texture->mWidth;
        return;
    }
    size_t count = (size_t)texture->mWidth * texture->mHeight;
    uint8_t(*pixels)[4] = fem_alloc(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++) {
        struct aiTexel texel = texture->pcData[i];
        memcpy(pixels[i], (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, sizeof *pixels);
    }
    fem_text png = {0};
    fem_add_png(&png, pixels, (int)texture->mWidth, (int)texture->mHeight, 4);
    out->image = fem_pool_adopt(&in->pool, png.items);
    out->image_size = png.count;
    free(pixels);
}

static void find_texture(fem_import *in, fem_import_material *out, const struct aiScene *scene,
                         const struct aiMaterial *material)
{
    struct aiString name;
    if (aiGetMaterialString(material, AI_MATKEY_TEXTURE(aiTextureType_BASE_COLOR, 0), &name) &&
        aiGetMaterialString(material, AI_MATKEY_TEXTURE_DIFFUSE(0), &name))
        return;
    out->texture = fem_pool_adopt(&in->pool, fem_format("%s", name.data));
    for (size_t i = 0; i < in->materials.count; i++) {
        const fem_import_material *earlier = &in->materials.items[i];
        if (earlier->texture && strcmp(earlier->texture, out->texture) == 0) {
            out->image = earlier->image;
            out->image_size = earlier->image_size;
        }
    }
    for (unsigned i = 0; i < scene->mNumTextures && !out->image; i++)
        if (name.data[0] == '*' ? strtoul(name.data + 1, NULL, 10) == i
                                : strcmp(name.data, scene->mTextures[i]->mFilename.data) == 0)
            copy_image(in, out, scene->mTextures[i]);
}

static float number_of(const struct aiMaterial *material, const char *key, unsigned type,
                       unsigned index, float otherwise)
{
    float value;
    return aiGetMaterialFloatArray(material, key, type, index, &value, NULL) ? otherwise : value;
}

static void read_material(fem_import_material *out, const struct aiMaterial *material)
{
    const float *plain = FEM_DEFAULT_MATERIAL.colour;
    struct aiColor4D c = {plain[0], plain[1], plain[2], 1};
    out->tinted = aiGetMaterialColor(material, AI_MATKEY_BASE_COLOR, &c) == aiReturn_SUCCESS;
    if (!out->tinted) {
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &c);
        c.a = fem_alpha_of_opacity(number_of(material, AI_MATKEY_OPACITY, 1));
    }
    float roughness = fem_roughness_of_exponent(number_of(material, AI_MATKEY_SHININESS, 0));
    out->render_material =
        (fem_render_material){{c.r, c.g, c.b, c.a},
                              number_of(material, AI_MATKEY_METALLIC_FACTOR, 0),
                              number_of(material, AI_MATKEY_ROUGHNESS_FACTOR, roughness)};
}

void fem_assimp_materials(fem_import *in, const struct aiScene *scene)
{
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        fem_import_material out = {.render_material = FEM_DEFAULT_MATERIAL};
        struct aiString name;
        if (aiGetMaterialString(scene->mMaterials[i], AI_MATKEY_NAME, &name))
            name.data[0] = '\0';
        find_texture(in, &out, scene, scene->mMaterials[i]);
        if (out.texture || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0) {
            out.name = fem_pool_adopt(&in->pool, fem_format("%s", name.data));
            read_material(&out, scene->mMaterials[i]);
        }
        FEM_PUSH(in->materials, out);
    }
}
