#include "skin/material_edit.h"

#include "skin/attributes.h"

static bool edit_surface(fem_surface *surface, size_t outer_count, fem_pool *pool,
                         fem_material_editor *edit, const void *context)
{
    fem_pbr_material *materials = fem_surface_materials(surface, pool, 0);
    bool changed = false;
    for (size_t m = 0; m < outer_count; m++)
        changed |= edit(&materials[m], surface, pool, context);
    if (!changed)
        return false;
    fem_surface_set_materials(surface, pool, materials, surface->material_count);
    if (outer_count < surface->material_count && materials[outer_count].flags & FEM_DERIVED_INNER) {
        const char *name = materials[outer_count].name;
        materials[outer_count] = fem_derive_inner_material(surface, outer_count);
        materials[outer_count].name = name;
        fem_surface_set_materials(surface, pool, materials, surface->material_count);
    }
    return true;
}

/* Inner faces come last, and have the last material. */
static size_t count_outer_materials(const fem_skin *skin)
{
    size_t count = skin->surface.material_count;
    bool has_inner =
        skin->triangle_twins && skin->triangle_twins[skin->surface.triangle_count - 1] != FEM_NONE;
    return has_inner && count > 1 ? count - 1 : count;
}

fem_status fem_body_edit_materials(fem_body *body, fem_material_editor *edit, const void *context,
                                   fem_error *err)
{
    fem_pool pool = {0};
    if (fem_body_has(body, &fem_surface_chunk)) {
        fem_surface surface;
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
        if (edit_surface(&surface, surface.material_count, &pool, edit, context))
            fem_body_put(body, &fem_surface_chunk, &surface);
    }
    fem_skin skin;
    fem_error ignored;
    if (fem_body_get(body, &fem_skin_chunk, &skin, &ignored) == FEM_OK &&
        edit_surface(&skin.surface, count_outer_materials(&skin), &pool, edit, context))
        fem_body_put(body, &fem_skin_chunk, &skin);
    fem_pool_free(&pool);
    return FEM_OK;
}
