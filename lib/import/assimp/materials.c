#include "import/materials.h"
#include "import/assimp/assimp.h"
#include "import/image.h"
#include "import/maps.h"

#include <string.h>

/* Of the types that share a slot, the later wins. */
static const struct {
    enum aiTextureType type;
    uint32_t slot;
} SLOTS[] = {{aiTextureType_DIFFUSE, FEM_COLOUR_MAP},
             {aiTextureType_BASE_COLOR, FEM_COLOUR_MAP},
             {aiTextureType_NORMAL_CAMERA, FEM_NORMAL_MAP},
             {aiTextureType_NORMALS, FEM_NORMAL_MAP},
             {aiTextureType_HEIGHT, FEM_BUMP_MAP},
             {aiTextureType_LIGHTMAP, FEM_OCCLUSION_MAP},
             {aiTextureType_AMBIENT_OCCLUSION, FEM_OCCLUSION_MAP},
             {aiTextureType_EMISSIVE, FEM_EMISSIVE_MAP},
             {aiTextureType_EMISSION_COLOR, FEM_EMISSIVE_MAP},
             {aiTextureType_OPACITY, FEM_OPACITY_MAP},
             {aiTextureType_METALNESS, FEM_METALLIC_MAP},
             {aiTextureType_DIFFUSE_ROUGHNESS, FEM_ROUGHNESS_MAP},
             {aiTextureType_SHININESS, FEM_GLOSS_MAP},
             {aiTextureType_SPECULAR, FEM_SPECULAR_MAP}};

typedef struct {
    fem_import *in;
    const struct aiScene *scene;
    fem_texture *embedded; /* the scene's textures, each copied at its first use */
    /* Blender's FBX files hold its own roughness, metallic and specular under Phong's names. */
    bool from_blender;
    const struct aiMaterial *material;
    fem_import_material out;
} material_reader;

static fem_texture copy_image(fem_import *in, const struct aiTexture *texture)
{
    if (texture->mHeight == 0) /* an image file */
        return fem_texture_make(
            fem_pool_adopt(&in->pool, fem_copy(texture->pcData, texture->mWidth, 1)),
            texture->mWidth);
    fem_image image = fem_image_make(texture->mWidth, texture->mHeight);
    for (size_t i = 0; i < image.width * image.height; i++) {
        struct aiTexel texel = texture->pcData[i];
        memcpy(image.pixels[i], (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4);
    }
    fem_texture png = fem_texture_make(NULL, 0);
    png = fem_image_encode(&image, 4, &png, &in->pool);
    free(image.pixels);
    return png;
}

/* It has no bytes if the name is that of a side file. */
static fem_texture find_embedded(material_reader *r, const char *name)
{
    for (unsigned i = 0; i < r->scene->mNumTextures; i++)
        if (name[0] == '*' ? strtoul(name + 1, NULL, 10) == i
                           : strcmp(name, r->scene->mTextures[i]->mFilename.data) == 0) {
            if (!r->embedded[i].bytes)
                r->embedded[i] = copy_image(r->in, r->scene->mTextures[i]);
            return r->embedded[i];
        }
    return fem_texture_make(NULL, 0);
}

static float number_of(const material_reader *r, const char *key, unsigned type, unsigned index,
                       float otherwise)
{
    float value;
    unsigned most = 1;
    return aiGetMaterialFloatArray(r->material, key, type, index, &value, &most) ? otherwise
                                                                                 : value;
}

static int integer_of(const material_reader *r, const char *key, unsigned type, unsigned index)
{
    int value;
    unsigned most = 1;
    return aiGetMaterialIntegerArray(r->material, key, type, index, &value, &most) ? 0 : value;
}

static bool read_colour(float rgb[3], const material_reader *r, const char *key, unsigned type,
                        unsigned index)
{
    struct aiColor4D colour;
    if (aiGetMaterialColor(r->material, key, type, index, &colour) != aiReturn_SUCCESS)
        return false;
    memcpy(rgb, (float[]){colour.r, colour.g, colour.b}, sizeof(float[3]));
    return true;
}

static uint32_t wrap_of(int mode)
{
    return mode == aiTextureMapMode_Wrap     ? FEM_WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? FEM_WRAP_MIRROR
                                             : FEM_WRAP_CLAMP;
}

static void read_mapping(fem_texture *texture, const material_reader *r, enum aiTextureType type)
{
    texture->sampler.uv_set = (uint32_t)integer_of(r, AI_MATKEY_UVWSRC(type, 0));
    texture->sampler.wrap[0] = wrap_of(integer_of(r, AI_MATKEY_MAPPINGMODE_U(type, 0)));
    texture->sampler.wrap[1] = wrap_of(integer_of(r, AI_MATKEY_MAPPINGMODE_V(type, 0)));
    float numbers[5]; /* translation, scale, and a turn about the middle of the image */
    unsigned count = FEM_COUNT(numbers);
    if (aiGetMaterialFloatArray(r->material, AI_MATKEY_UVTRANSFORM(type, 0), numbers, &count) ||
        count != FEM_COUNT(numbers))
        return;
    float c = cosf(numbers[4]), s = sinf(numbers[4]);
    float translation[2] = {numbers[0] + (1 - c + s) / 2, numbers[1] + (1 - c - s) / 2};
    texture->transform = fem_uv_transform_from_bottom(translation, numbers[4], numbers + 2);
}

static void note_lost_textures(const material_reader *r)
{
    static const struct {
        enum aiTextureType type;
        unsigned kept;
        const char *name;
    } kinds[] = {{aiTextureType_DIFFUSE, 1, "layered colour"},
                 {aiTextureType_AMBIENT, 0, "ambient"},
                 {aiTextureType_DISPLACEMENT, 0, "displacement"},
                 {aiTextureType_REFLECTION, 0, "reflection"}};
    for (size_t i = 0; i < FEM_COUNT(kinds); i++)
        if (aiGetMaterialTextureCount(r->material, kinds[i].type) > kinds[i].kept)
            fem_text_add(&r->in->model->notes,
                         "the %s texture of material '%.64s' cannot be kept\n", kinds[i].name,
                         r->out.pbr.name);
}

static void read_textures(material_reader *r)
{
    for (size_t i = 0; i < FEM_COUNT(SLOTS); i++) {
        struct aiString name;
        if (aiGetMaterialString(r->material, AI_MATKEY_TEXTURE(SLOTS[i].type, 0), &name))
            continue;
        fem_texture texture = find_embedded(r, name.data);
        read_mapping(&texture, r, SLOTS[i].type);
        uint32_t slot =
            r->from_blender && SLOTS[i].slot == FEM_GLOSS_MAP ? FEM_ROUGHNESS_MAP : SLOTS[i].slot;
        fem_import_set_texture(&r->out, slot,
                               fem_pool_adopt(&r->in->pool, fem_format("%s", name.data)), texture);
    }
    note_lost_textures(r);
}

/* 3ds Max gives its PBR materials Phong terms too, but only as a preview. */
static bool read_max_pbr(material_reader *r)
{
    fem_render_material *base = &r->out.pbr.base;
    if (!read_colour(base->colour, r, "$raw.3dsMax|main|basecolor", 0, 0))
        return false;
    float value = number_of(r, "$raw.3dsMax|main|roughness", 0, 0,
                            number_of(r, "$raw.3dsMax|main|glossiness", 0, 0, 0.5F));
    base->roughness =
        integer_of(r, "$raw.3dsMax|main|useGlossiness", 0, 0) == 1 ? 1 - value : value;
    base->metallic = number_of(r, "$raw.3dsMax|main|metalness", 0, 0, 0);
    read_colour(r->out.pbr.factors.emissive, r, "$raw.3dsMax|main|emit_color", 0, 0);
    r->out.pbr.factors.normal_scale = number_of(r, "$raw.3dsMax|main|bump_map_amt", 0, 0, 1);
    return true;
}

static void read_finish(material_reader *r)
{
    fem_import_material *out = &r->out;
    fem_render_material *base = &out->pbr.base;
    float exponent = number_of(r, AI_MATKEY_SHININESS, 0);
    base->roughness =
        number_of(r, AI_MATKEY_ROUGHNESS_FACTOR,
                  exponent > 0 ? fem_roughness_of_exponent(exponent) : base->roughness);
    base->metallic = number_of(r, AI_MATKEY_METALLIC_FACTOR,
                               r->from_blender ? number_of(r, AI_MATKEY_REFLECTIVITY, 0) : 0);
    out->has_specular = read_colour(out->specular, r, AI_MATKEY_COLOR_SPECULAR);
    float strength = number_of(r, AI_MATKEY_SHININESS_STRENGTH, 1);
    for (int i = 0; i < 3; i++)
        out->specular[i] = strength * (r->from_blender ? 2 : out->specular[i]);
    out->pbr.factors.normal_scale = number_of(r, AI_MATKEY_BUMPSCALING, 1);
    read_colour(out->pbr.factors.emissive, r, AI_MATKEY_COLOR_EMISSIVE);
}

/* Only a file that says so hides the backs of its faces. */
static bool is_single_sided(const material_reader *r)
{
    const struct aiMaterialProperty *stated;
    return aiGetMaterialProperty(r->material, AI_MATKEY_TWOSIDED, &stated) == aiReturn_SUCCESS &&
           !integer_of(r, AI_MATKEY_TWOSIDED);
}

static void read_material(material_reader *r)
{
    fem_pbr_material *pbr = &r->out.pbr;
    if (!read_colour(pbr->base.colour, r, AI_MATKEY_BASE_COLOR))
        read_colour(pbr->base.colour, r, AI_MATKEY_COLOR_DIFFUSE);
    pbr->base.colour[3] = fem_alpha_of_opacity(number_of(r, AI_MATKEY_OPACITY, 1));
    pbr->flags = is_single_sided(r) ? 0 : FEM_DOUBLE_SIDED;
    if (!read_max_pbr(r))
        read_finish(r);
}

static bool is_blender_fbx(const struct aiScene *scene)
{
    const struct aiMetadata *data = scene->mMetaData;
    for (unsigned i = 0; data && i < data->mNumProperties; i++)
        if (strcmp(data->mKeys[i].data, "SourceAsset_Generator") == 0 &&
            data->mValues[i].mType == AI_AISTRING)
            return strstr(((const struct aiString *)data->mValues[i].mData)->data,
                          "Blender (stable FBX IO)") != NULL;
    return false;
}

void fem_assimp_materials(fem_import *in, const struct aiScene *scene)
{
    material_reader r = {in, scene, FEM_TAKE(&in->pool, fem_texture, scene->mNumTextures),
                         .from_blender = is_blender_fbx(scene)};
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        struct aiString name;
        r.material = scene->mMaterials[i];
        if (aiGetMaterialString(r.material, AI_MATKEY_NAME, &name))
            name.data[0] = '\0';
        bool is_default = strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
        r.out = fem_import_material_make(in, is_default ? "" : name.data);
        read_textures(&r);
        if (r.out.textures.count > 0 || !is_default)
            read_material(&r);
        FEM_PUSH(in->materials, r.out);
    }
}
