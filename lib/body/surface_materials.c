/* Between whole render materials and the rows in which a surface stores them. */
#include "body/surface.h"

#include "base/text.h"

#include <string.h>

static fem_texture texture_of(const fem_surface *surface, uint32_t image)
{
    return fem_texture_make(surface->image_bytes + surface->images[image][0],
                            surface->images[image][1]);
}

/* The grey that a model with no material was given before materials had flags. */
static bool is_default_grey(const fem_pbr_material *material)
{
    const float *colour = material->base.colour;
    return (!material->name[0] || strcmp(material->name, "default") == 0) &&
           !material->textures[FEM_COLOUR_MAP].bytes && colour[3] == 1 && colour[0] == colour[1] &&
           colour[1] == colour[2];
}

fem_pbr_material fem_surface_material(const fem_surface *surface, size_t index)
{
    fem_pbr_material material =
        fem_pbr_material_make(surface->material_names[index], surface->materials[index]);
    if (surface->material_factors)
        material.factors = surface->material_factors[index];
    if (surface->uvs && surface->material_images[index] != FEM_NONE)
        material.textures[FEM_COLOUR_MAP] = texture_of(surface, surface->material_images[index]);
    if (!surface->material_modes) {
        material.flags = FEM_DOUBLE_SIDED |
                         (is_default_grey(&material) ? FEM_DEFAULT_COLOUR | FEM_DEFAULT_FINISH : 0);
        return material;
    }
    const fem_material_row *row = &surface->material_modes[index];
    material.alpha_mode = (fem_alpha_mode)row->alpha_mode;
    material.flags = row->flags;
    if (row->extensions != FEM_NONE)
        material.extensions = surface->extension_text + row->extensions;
    for (size_t i = 0; surface->uvs && i < row->texture_count; i++) {
        const fem_texture_row *stored = &surface->textures[row->first_texture + i];
        fem_texture *texture = &material.textures[stored->slot];
        *texture = texture_of(surface, stored->image);
        texture->sampler = stored->sampler;
        texture->transform = surface->texture_transforms[row->first_texture + i];
    }
    return material;
}

fem_pbr_material *fem_surface_materials(const fem_surface *surface, fem_pool *pool, size_t more)
{
    fem_pbr_material *materials = FEM_TAKE(pool, fem_pbr_material, surface->material_count + more);
    for (size_t i = 0; i < surface->material_count; i++)
        materials[i] = fem_surface_material(surface, i);
    return materials;
}

typedef FEM_LIST(fem_texture) image_list;

static uint32_t image_number(image_list *images, const fem_texture *texture)
{
    for (uint32_t i = 0; i < images->count; i++)
        if (images->items[i].size == texture->size &&
            (images->items[i].bytes == texture->bytes ||
             memcmp(images->items[i].bytes, texture->bytes, texture->size) == 0))
            return i;
    FEM_PUSH(*images, *texture);
    return (uint32_t)images->count - 1;
}

static void store_images(fem_surface *surface, fem_pool *pool, const image_list *images)
{
    surface->image_count = images->count;
    surface->images = fem_pool_alloc(pool, images->count, sizeof *surface->images);
    surface->image_byte_count = 0;
    for (size_t i = 0; i < images->count; i++) {
        surface->images[i][0] = (uint32_t)surface->image_byte_count;
        surface->images[i][1] = (uint32_t)images->items[i].size;
        surface->image_byte_count += images->items[i].size;
    }
    surface->image_bytes = FEM_TAKE(pool, uint8_t, surface->image_byte_count);
    for (size_t i = 0; i < images->count; i++)
        memcpy(surface->image_bytes + surface->images[i][0], images->items[i].bytes,
               images->items[i].size);
}

static void store_textures(fem_surface *surface, fem_pool *pool, const fem_pbr_material *materials)
{
    FEM_LIST(fem_texture_row) rows = {0};
    FEM_LIST(fem_uv_transform) transforms = {0};
    image_list images = {0};
    for (size_t m = 0; m < surface->material_count; m++) {
        surface->material_modes[m].first_texture = (uint32_t)rows.count;
        surface->material_images[m] = FEM_NONE;
        for (uint32_t slot = 0; slot < FEM_TEXTURE_SLOTS; slot++) {
            const fem_texture *texture = &materials[m].textures[slot];
            if (!texture->bytes)
                continue;
            uint32_t image = image_number(&images, texture);
            FEM_PUSH(rows, (fem_texture_row){slot, image, texture->sampler});
            FEM_PUSH(transforms, texture->transform);
            surface->material_modes[m].texture_count++;
            if (slot == FEM_COLOUR_MAP)
                surface->material_images[m] = image;
        }
    }
    surface->texture_count = rows.count;
    surface->textures = fem_pool_adopt(pool, rows.items);
    surface->texture_transforms = fem_pool_adopt(pool, transforms.items);
    store_images(surface, pool, &images);
    fem_free(images.items);
}

void fem_name_copy(char name[FEM_NAME_SIZE], const char *text)
{
    size_t length = strnlen(text, FEM_NAME_SIZE - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memset(name, 0, FEM_NAME_SIZE);
    memcpy(name, text, length);
}

void fem_surface_set_materials(fem_surface *surface, fem_pool *pool,
                               const fem_pbr_material *materials, size_t count)
{
    surface->material_count = count;
    surface->materials = FEM_TAKE(pool, fem_render_material, count);
    surface->material_names = fem_pool_alloc(pool, count, sizeof *surface->material_names);
    surface->material_images = FEM_TAKE(pool, uint32_t, count);
    surface->material_factors = FEM_TAKE(pool, fem_pbr_factors, count);
    surface->material_modes = FEM_TAKE(pool, fem_material_row, count);
    fem_text text = {0};
    for (size_t m = 0; m < count; m++) {
        const fem_pbr_material *material = &materials[m];
        surface->materials[m] = material->base;
        fem_name_copy(surface->material_names[m], material->name);
        surface->material_factors[m] = material->factors;
        surface->material_modes[m] = (fem_material_row){
            material->alpha_mode, material->flags,
            .extensions = material->extensions ? (uint32_t)text.count : FEM_NONE};
        if (material->extensions)
            fem_text_add(&text, "%s%c", material->extensions, '\0');
    }
    surface->extension_size = text.count;
    surface->extension_text = fem_pool_adopt(pool, text.items);
    store_textures(surface, pool, materials);
}
