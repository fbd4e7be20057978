#include "import/materials.h"

#include "import/side_file.h"

#include <limits.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    FEM_LIST(const char *) names;
    fem_indices ranges; /* first byte and size of each image */
    fem_text bytes;
} image_set;

static void make_room(fem_model *model, size_t count)
{
    fem_surface *s = &model->surface;
    s->materials = FEM_TAKE(&model->pool, fem_render_material, count);
    s->material_names = fem_pool_alloc(&model->pool, count, sizeof *s->material_names);
    s->material_images = FEM_TAKE(&model->pool, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        s->materials[i] = FEM_DEFAULT_MATERIAL;
        memcpy(s->material_names[i], "default", sizeof "default");
        s->material_images[i] = FEM_NONE;
    }
}

void fem_model_default_material(fem_model *model)
{
    make_room(model, 1);
    model->surface.material_count = 1;
}

static void append(fem_text *bytes, const void *data, size_t size)
{
    FEM_RESERVE(*bytes, bytes->count + size);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

static void append_for_stb(void *bytes, void *data, int size)
{
    append(bytes, data, (size_t)size);
}

bool fem_add_png(fem_text *bytes, const void *pixels, int width, int height, int channels)
{
    return stbi_write_png_to_func(append_for_stb, bytes, width, height, channels, pixels, 0);
}

/* Appends a PNG or JPEG file as it is, and any other picture as a PNG. */
static bool add_picture(fem_text *bytes, const void *file, size_t size)
{
    if (size < 4 || size > INT_MAX || bytes->count + size > INT_MAX)
        return false;
    if (memcmp(file, "\x89PNG", 4) == 0 || memcmp(file, "\xff\xd8\xff", 3) == 0) {
        append(bytes, file, size);
        return true;
    }
    int width, height, channels;
    stbi_uc *pixels = stbi_load_from_memory(file, (int)size, &width, &height, &channels, 0);
    bool done = pixels && fem_add_png(bytes, pixels, width, height, channels);
    stbi_image_free(pixels);
    return done;
}

static fem_status add_texture(image_set *images, const fem_import *in,
                              const fem_import_material *material, fem_error *err)
{
    fem_text file = {0};
    fem_status status = FEM_OK;
    if (!material->image)
        status = fem_side_file_read(&file, material->texture, in->path, in->model->assets, err);
    if (status == FEM_OK &&
        !(material->image ? add_picture(&images->bytes, material->image, material->image_size)
                          : add_picture(&images->bytes, file.items, file.count)))
        status = fem_fail(err, FEM_BAD_INPUT, "%.300s is unreadable", material->texture);
    free(file.items);
    return status;
}

static uint32_t image_of(image_set *images, const fem_import *in,
                         const fem_import_material *material)
{
    for (uint32_t i = 0; i < images->names.count; i++)
        if (strcmp(images->names.items[i], material->texture) == 0)
            return i;
    uint32_t first = (uint32_t)images->bytes.count;
    fem_error err;
    if (add_texture(images, in, material, &err) != FEM_OK) {
        fem_text_add(&in->model->notes, "the texture %s; going on without it\n", err.message);
        return FEM_NONE;
    }
    FEM_PUSH(images->names, material->texture);
    FEM_PUSH(images->ranges, first);
    FEM_PUSH(images->ranges, (uint32_t)images->bytes.count - first);
    return (uint32_t)images->names.count - 1;
}

float fem_roughness_of_exponent(float exponent)
{
    return exponent > 0 ? powf(2 / (exponent + 2), 0.25F) : FEM_DEFAULT_MATERIAL.roughness;
}

static float clamp_unit(float value, float otherwise)
{
    return isfinite(value) ? fminf(fmaxf(value, 0), 1) : otherwise;
}

static void import_material(const fem_import *in, image_set *images,
                            const fem_import_material *material)
{
    fem_surface *s = &in->model->surface;
    size_t index = s->material_count++;
    if (s->uvs && material->texture)
        s->material_images[index] = image_of(images, in, material);
    if (material->name && material->name[0])
        snprintf(s->material_names[index], FEM_NAME_SIZE, "%s", material->name);
    bool replaced = s->material_images[index] != FEM_NONE && !material->tinted;
    fem_render_material *render_material = &s->materials[index];
    for (int i = 0; i < 4; i++)
        render_material->colour[i] =
            replaced && i < 3 ? 1 : clamp_unit(material->render_material.colour[i], 1);
    render_material->metallic = clamp_unit(material->render_material.metallic, 0);
    render_material->roughness = clamp_unit(material->render_material.roughness, 1);
}

void fem_import_materials(const fem_import *in)
{
    fem_surface *s = &in->model->surface;
    const fem_import_material plain = {.render_material = FEM_DEFAULT_MATERIAL};
    size_t count = in->materials.count;
    make_room(in->model, count + 1);
    image_set images = {0};
    uint32_t *numbers = FEM_NEW(uint32_t, count + 1); /* the new index plus 1 */
    for (size_t t = 0; t < s->triangle_count; t++) {
        size_t material = FEM_MIN(s->triangle_materials[t], count);
        if (!numbers[material]) {
            import_material(in, &images,
                            material < count ? &in->materials.items[material] : &plain);
            numbers[material] = (uint32_t)s->material_count;
        }
        s->triangle_materials[t] = numbers[material] - 1;
    }
    s->image_count = images.names.count;
    s->images = fem_pool_adopt(&in->model->pool, images.ranges.items);
    s->image_byte_count = images.bytes.count;
    s->image_bytes = fem_pool_adopt(&in->model->pool, images.bytes.items);
    free(images.names.items);
    free(numbers);
}
