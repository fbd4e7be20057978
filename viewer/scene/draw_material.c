#include "scene/draw_material.h"

#include <string.h>

/* Copies of one asset share their textures. */
static uint32_t share_image(draw_images *images, draw_image own)
{
    for (uint32_t i = 0; i < images->count; i++) {
        const draw_image *known = &images->items[i];
        if (known->size == own.size && known->srgb == own.srgb &&
            (known->bytes == own.bytes || memcmp(known->bytes, own.bytes, own.size) == 0))
            return i;
    }
    FEM_PUSH(*images, own);
    return (uint32_t)images->count - 1;
}

static draw_material untextured(const fem_pbr_material *material)
{
    draw_material made = {.base = material->base,
                          .factors = material->factors,
                          .alpha_mode = material->alpha_mode,
                          .unlit = material->flags & FEM_UNLIT,
                          .double_sided = material->flags & FEM_DOUBLE_SIDED};
    for (int slot = 0; slot < DRAW_MAPS; slot++)
        made.maps[slot].image = FEM_NONE;
    return made;
}

draw_material draw_material_plain(fem_render_material base)
{
    fem_pbr_material material = fem_pbr_material_make("", base);
    material.flags = FEM_DOUBLE_SIDED;
    return untextured(&material);
}

draw_material draw_material_of(const fem_surface *surface, size_t index, draw_images *images)
{
    fem_pbr_material material = fem_surface_material(surface, index);
    draw_material made = untextured(&material);
    made.coloured = surface->colours != NULL;
    for (int slot = 0; slot < DRAW_MAPS; slot++) {
        const fem_texture *texture = &material.textures[slot];
        if (!texture->bytes)
            continue;
        bool srgb = slot == FEM_COLOUR_MAP || slot == FEM_EMISSIVE_MAP;
        draw_map *map = &made.maps[slot];
        map->image = share_image(images, (draw_image){texture->bytes, texture->size, srgb});
        map->sampler = texture->sampler;
        fem_uv_matrix(map->matrix, &texture->transform);
    }
    return made;
}

bool draw_material_varies(const draw_material *material)
{
    bool varies = material->coloured;
    for (int slot = 0; slot < DRAW_MAPS; slot++)
        varies |= material->maps[slot].image != FEM_NONE;
    return varies;
}

/* The share of the light that is stopped, where textures and vertex colours make it most or least.
 * They can only lower the factors that they multiply. */
static float opacity(const draw_material *material, bool most)
{
    const draw_map *maps = material->maps;
    bool alpha_varies = material->coloured || maps[FEM_COLOUR_MAP].image != FEM_NONE;
    float alpha = alpha_varies && !most ? 0 : material->base.colour[3];
    if (material->alpha_mode != FEM_ALPHA_BLEND)
        alpha = material->alpha_mode == FEM_ALPHA_OPAQUE || alpha >= material->factors.alpha_cutoff;
    float metallic =
        maps[FEM_METAL_ROUGH_MAP].image != FEM_NONE && !most ? 0 : material->base.metallic;
    float transmission =
        maps[FEM_TRANSMISSION_MAP].image != FEM_NONE && most ? 0 : material->factors.transmission;
    return alpha * (1 - transmission * (1 - metallic));
}

bool draw_material_has_opaque(const draw_material *material)
{
    return opacity(material, true) > 1 - LEAST_TRANSPARENCY;
}

bool draw_material_is_solid(const draw_material *material)
{
    return opacity(material, false) > 1 - LEAST_TRANSPARENCY;
}

bool draw_material_has_transparent(const draw_material *material)
{
    return !draw_material_is_solid(material) &&
           (material->alpha_mode == FEM_ALPHA_BLEND || material->factors.transmission > 0);
}
