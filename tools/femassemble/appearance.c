#include "appearance.h"

#include "base/text.h"
#include "body/preset_materials.h"
#include "border.h"
#include "skin/material_edit.h"
#include "skin/refinement.h"

#include <string.h>

/* A region's border is traced on edges of at most this share of its diagonal, or of the model's. */
static const double TRACING_STEP = 1.0 / 24;
/* A smaller region is traced as one of this share of the model's diagonal. */
static const double SMALLEST_REGION = 0.25;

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
    made.flags = material->flags | FEM_DOUBLE_SIDED;
    made.alpha_mode = material->alpha_mode;
    if (!(material->flags & FEM_DEFAULT_COLOUR))
        memcpy(made.base.colour, material->base.colour, sizeof made.base.colour);
    if (material->name[0] && strcmp(material->name, "default") != 0 &&
        !fem_preset_material(&earlier, material->name))
        made.name = material->name;
    if (made.factors.transmission > 0 && wanted->solid) {
        made.extensions = volume_extension(surface, pool);
        made.flags &= ~(uint32_t)FEM_DOUBLE_SIDED; /* as that extension asks */
    }
    *material = made;
    return true;
}

static bool takes_presets(const fem_surface *surface)
{
    for (size_t m = 0; m < surface->material_count; m++)
        if (fem_surface_material(surface, m).flags & FEM_DEFAULT_FINISH)
            return true;
    return false;
}

/* Gives the model edges along the region's border, so that a coarse one can show it. */
static fem_status trace_border(fem_body *body, const fem_region *region, fem_pool *pool,
                               fem_error *err)
{
    fem_surface surface;
    if (!fem_body_has(body, &fem_surface_chunk))
        return FEM_OK;
    FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
    if (!takes_presets(&surface))
        return FEM_OK;
    double size = fem_aabb_diagonal(fem_aabb_of(surface.positions, surface.vertex_count));
    fem_skin_options options = {
        .longest_edge =
            TRACING_STEP * fem_clamp(fem_aabb_diagonal(region->box), SMALLEST_REGION * size, size)};
    FEM_TRY(fem_skin_refine(&surface, pool, body, &options, err));
    split_at_border(&surface, pool, region);
    fem_body_put(body, &fem_surface_chunk, &surface);
    return FEM_OK;
}

static fem_status apply_preset(fem_body *body, const material_option *option, fem_error *err)
{
    appearance wanted = {.solid = body->kind == FEM_SOLID};
    const fem_region *region = option->region.kind == FEM_REGION_ALL ? NULL : &option->region;
    if (!fem_preset_material(&wanted.material, option->preset->name) ||
        option->region.kind == FEM_REGION_NEAR)
        return FEM_OK;
    fem_pool pool = {0};
    fem_status status = region ? trace_border(body, region, &pool, err) : FEM_OK;
    fem_pool_free(&pool);
    FEM_TRY(status);
    return fem_body_edit_materials(body, region, take_preset, &wanted, err);
}

fem_status appearance_apply(fem_body *body, const material_spec *list, fem_error *err)
{
    for (int regional = 0; regional < 2; regional++)
        for (size_t i = 0; i < list->count; i++)
            if (list->items[i].preset && (list->items[i].region.text != NULL) == regional)
                FEM_TRY(apply_preset(body, &list->items[i], err));
    return FEM_OK;
}
