#include "import/looks.h"

#include "base/lines.h"

#include <assimp/scene.h>
#include <limits.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const fem_look PLAIN = {{0.8F, 0.8F, 0.8F, 1}, 0, 0.6F};

typedef struct {
    const struct aiScene *scene;
    const char *folder;
    FEM_LIST(struct aiString) names;
    fem_indices ranges; /* first byte and size of each image */
    fem_text bytes;
} album;

static void make_room(fem_model *model, size_t count)
{
    fem_surface *s = &model->surface;
    s->looks = FEM_TAKE(&model->pool, fem_look, count);
    s->look_names = fem_pool_alloc(&model->pool, count, sizeof *s->look_names);
    s->look_images = FEM_TAKE(&model->pool, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        s->looks[i] = PLAIN;
        memcpy(s->look_names[i], "default", sizeof "default");
        s->look_images[i] = FEM_NONE;
    }
}

void fem_looks_plain(fem_model *model)
{
    make_room(model, 1);
    model->surface.look_count = 1;
}

char *fem_find_side_file(const char *folder, const char *name)
{
    char *slashed = fem_format("%s", name), *found = NULL;
    for (char *c = slashed; (c = strchr(c, '\\'));)
        *c = '/';
    /* Files often keep the path that they had on the author's machine: try ever shorter tails. */
    for (const char *tail = slashed; tail && !found;) {
        struct stat about;
        found = fem_format("%s%s", tail[0] == '/' ? "" : folder, tail);
        if (stat(found, &about) != 0 || !S_ISREG(about.st_mode)) {
            free(found);
            found = NULL;
        }
        tail = strchr(tail, '/');
        tail = tail ? tail + 1 : NULL;
    }
    free(slashed);
    return found;
}

static void append(void *context, void *data, int size)
{
    fem_text *bytes = context;
    FEM_RESERVE(*bytes, bytes->count + (size_t)size);
    memcpy(bytes->items + bytes->count, data, (size_t)size);
    bytes->count += (size_t)size;
}

/* Appends a PNG or JPEG file as it is, and any other picture as a PNG. */
static bool add_picture(fem_text *bytes, void *file, size_t size)
{
    if (size < 4 || size > INT_MAX || bytes->count + size > INT_MAX)
        return false;
    if (memcmp(file, "\x89PNG", 4) == 0 || memcmp(file, "\xff\xd8\xff", 3) == 0) {
        append(bytes, file, (int)size);
        return true;
    }
    int width, height, channels;
    stbi_uc *pixels = stbi_load_from_memory(file, (int)size, &width, &height, &channels, 0);
    bool done = pixels && stbi_write_png_to_func(append, bytes, width, height, channels, pixels, 0);
    stbi_image_free(pixels);
    return done;
}

static bool add_embedded(fem_text *bytes, const struct aiTexture *texture)
{
    if (texture->mHeight == 0)
        return add_picture(bytes, texture->pcData, texture->mWidth);
    size_t count = (size_t)texture->mWidth * texture->mHeight;
    uint8_t(*pixels)[4] = fem_alloc(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++) {
        struct aiTexel texel = texture->pcData[i];
        memcpy(pixels[i], (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, sizeof *pixels);
    }
    bool done = stbi_write_png_to_func(append, bytes, (int)texture->mWidth, (int)texture->mHeight,
                                       4, pixels, 0);
    free(pixels);
    return done;
}

static bool add_texture(album *a, const char *name)
{
    for (unsigned i = 0; i < a->scene->mNumTextures; i++)
        if (name[0] == '*' ? strtoul(name + 1, NULL, 10) == i
                           : strcmp(name, a->scene->mTextures[i]->mFilename.data) == 0)
            return add_embedded(&a->bytes, a->scene->mTextures[i]);
    char *path = fem_find_side_file(a->folder, name);
    fem_text file = {0};
    fem_error ignored;
    bool done = path && strcmp(path, "-") != 0 && fem_read_file(&file, path, &ignored) == FEM_OK &&
                add_picture(&a->bytes, file.items, file.count);
    free(file.items);
    free(path);
    return done;
}

static uint32_t image_of(album *a, const struct aiMaterial *material, fem_text *notes)
{
    struct aiString name;
    if (aiGetMaterialString(material, AI_MATKEY_TEXTURE(aiTextureType_BASE_COLOR, 0), &name) &&
        aiGetMaterialString(material, AI_MATKEY_TEXTURE_DIFFUSE(0), &name))
        return FEM_NONE;
    for (uint32_t i = 0; i < a->names.count; i++)
        if (strcmp(a->names.items[i].data, name.data) == 0)
            return i;
    uint32_t first = (uint32_t)a->bytes.count;
    if (!add_texture(a, name.data)) {
        fem_text_add(notes, "the texture %s is missing or unreadable: going on without it\n",
                     name.data);
        return FEM_NONE;
    }
    FEM_PUSH(a->names, name);
    FEM_PUSH(a->ranges, first);
    FEM_PUSH(a->ranges, (uint32_t)a->bytes.count - first);
    return (uint32_t)a->names.count - 1;
}

static float share(float value, float otherwise)
{
    return isfinite(value) ? fminf(fmaxf(value, 0), 1) : otherwise;
}

static float number_of(const struct aiMaterial *material, const char *key, unsigned type,
                       unsigned index, float otherwise)
{
    float value;
    return aiGetMaterialFloatArray(material, key, type, index, &value, NULL) ? otherwise : value;
}

static fem_look look_of(const struct aiMaterial *material, bool textured)
{
    struct aiColor4D c = {PLAIN.colour[0], PLAIN.colour[1], PLAIN.colour[2], 1};
    /* In the older formats a texture stands in place of the colour, and does not multiply it. */
    if (aiGetMaterialColor(material, AI_MATKEY_BASE_COLOR, &c)) {
        if (textured)
            c = (struct aiColor4D){1, 1, 1, 1};
        else
            aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &c);
        c.a = number_of(material, AI_MATKEY_OPACITY, 1);
        c.a = c.a > 0 ? c.a : 1; /* exporters disagree on which end is clear */
    }
    /* A Phong exponent n is as sharp as the roughness (2 / (n + 2))^(1/4). */
    float exponent = number_of(material, AI_MATKEY_SHININESS, 0);
    float roughness = exponent > 0 ? powf(2 / (exponent + 2), 0.25F) : PLAIN.roughness;
    return (fem_look){{share(c.r, 1), share(c.g, 1), share(c.b, 1), share(c.a, 1)},
                      share(number_of(material, AI_MATKEY_METALLIC_FACTOR, 0), 0),
                      share(number_of(material, AI_MATKEY_ROUGHNESS_FACTOR, roughness), 1)};
}

/* A material with no definition whose name ends in -RRGGBB has that sRGB colour. */
static fem_look look_by_name(const char *name)
{
    fem_look look = PLAIN;
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(dash + 1) != 6 || strspn(dash + 1, "0123456789abcdefABCDEF") != 6)
        return look;
    unsigned long rgb = strtoul(dash + 1, NULL, 16);
    for (int i = 0; i < 3; i++) {
        float v = (float)(rgb >> (16 - 8 * i) & 255) / 255;
        look.colour[i] = v <= 0.04045F ? v / 12.92F : powf((v + 0.055F) / 1.055F, 2.4F);
    }
    return look;
}

static void import_look(fem_model *model, album *a, const struct aiMaterial *material, bool defined)
{
    fem_surface *s = &model->surface;
    size_t look = s->look_count++;
    struct aiString name;
    if (aiGetMaterialString(material, AI_MATKEY_NAME, &name))
        name.data[0] = '\0';
    if (s->uvs)
        s->look_images[look] = image_of(a, material, &model->notes);
    bool textured = s->look_images[look] != FEM_NONE;
    if (!textured && strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0)
        return;
    if (name.data[0])
        snprintf(s->look_names[look], FEM_NAME_SIZE, "%.*s", FEM_NAME_SIZE - 1, name.data);
    s->looks[look] = defined || textured ? look_of(material, textured) : look_by_name(name.data);
}

void fem_looks_import(fem_model *model, const struct aiScene *scene, const char *folder,
                      bool defined)
{
    fem_surface *s = &model->surface;
    if (scene->mNumMaterials == 0) {
        fem_looks_plain(model);
        return;
    }
    make_room(model, scene->mNumMaterials);
    album a = {.scene = scene, .folder = folder};
    uint32_t *numbers = FEM_NEW(uint32_t, scene->mNumMaterials); /* a look plus 1 */
    for (size_t t = 0; t < s->triangle_count; t++) {
        uint32_t material = s->triangle_looks[t];
        if (!numbers[material]) {
            import_look(model, &a, scene->mMaterials[material], defined);
            numbers[material] = (uint32_t)s->look_count;
        }
        s->triangle_looks[t] = numbers[material] - 1;
    }
    s->image_count = a.names.count;
    s->images = fem_pool_adopt(&model->pool, a.ranges.items);
    s->image_byte_count = a.bytes.count;
    s->image_bytes = fem_pool_adopt(&model->pool, a.bytes.items);
    free(a.names.items);
    free(numbers);
}
