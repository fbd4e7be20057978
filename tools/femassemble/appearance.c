#include "appearance.h"

#include "base/text.h"
#include "body/preset_materials.h"
#include "skin/material_edit.h"

#include <string.h>

typedef struct {
    fem_pbr_material material;
    bool solid;
} appearance;

/* Rasterisers refract only through what states a thickness. */
static const char *volume_extension(const fem_surface *surface, fem_pool *pool)
{
    fem_vec3 size = fem_aabb_size(fem_aabb_of(surface->positions, surface->vertex_count));
    return fem_pool_adopt(pool, fem_format("{\"KHR_materials_volume\":{\"thicknessFactor\":%.3g}}",
                                           fem_min(size.x, fem_min(size.y, size.z))));
}

static bool take_preset(fem_pbr_material *material, const fem_surface *surface, fem_pool *pool,
                        const void *context)
{
    const appearance *wanted = context;
    if (!(material->flags & FEM_DEFAULT_FINISH))
        return false;
    fem_pbr_material made = wanted->material, earlier;
    made.flags = material->flags;
    made.alpha_mode = material->alpha_mode;
    if (!(material->flags & FEM_DEFAULT_COLOUR))
        memcpy(made.base.colour, material->base.colour, sizeof made.base.colour);
    if (material->name[0] && strcmp(material->name, "default") != 0 &&
        !fem_preset_material(&earlier, material->name))
        made.name = material->name;
    if (made.factors.transmission > 0 && wanted->solid)
        made.extensions = volume_extension(surface, pool);
    *material = made;
    return true;
}

fem_status appearance_apply(fem_body *body, const material_spec *list, fem_error *err)
{
    appearance wanted = {.solid = body->kind == FEM_SOLID};
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i].preset && !list->items[i].region.text &&
            fem_preset_material(&wanted.material, list->items[i].preset->name))
            return fem_body_edit_materials(body, take_preset, &wanted, err);
    return FEM_OK;
}
