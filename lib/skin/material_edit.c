#include "skin/material_edit.h"

#include "skin/attributes.h"

typedef struct {
    const fem_region *region;
    fem_material_editor *edit;
    const void *context;
    fem_pool pool;
} material_edit;

/* The materials of a surface: the outer ones, and then that of any inner faces. */
typedef struct {
    fem_pbr_material *items;
    size_t outer_count, count;
} material_list;

static bool edit_all(material_list *list, const fem_surface *surface, material_edit *job)
{
    bool changed = false;
    for (size_t m = 0; m < list->outer_count; m++)
        changed |= job->edit(&list->items[m], surface, &job->pool, job->context);
    return changed;
}

static bool is_in_region(const fem_surface *surface, size_t triangle, const fem_region *region,
                         double size)
{
    return fem_region_contains(region, fem_triangle_centre(&FEM_TRIANGLES_OF(*surface), triangle),
                               size);
}

/* The list has room for a copy of each outer material. */
static bool edit_in_region(material_list *list, fem_surface *surface, material_edit *job)
{
    const size_t outer = list->outer_count, count = surface->triangle_count;
    const fem_pbr_material last = list->items[list->count - 1];
    double size = fem_aabb_diagonal(fem_aabb_of(surface->positions, surface->vertex_count));
    const uint32_t *before = surface->triangle_materials;
    uint32_t *after = FEM_TAKE(&job->pool, uint32_t, count);
    uint32_t *becomes = FEM_TAKE(&job->pool, uint32_t, outer); /* the new index plus 1 */
    for (size_t t = 0; t < count; t++) {
        uint32_t m = after[t] = before[t];
        if (m >= outer || !is_in_region(surface, t, job->region, size))
            continue;
        if (!becomes[m]) {
            fem_pbr_material copy = list->items[m];
            becomes[m] = m + 1;
            if (job->edit(&copy, surface, &job->pool, job->context)) {
                list->items[list->outer_count++] = copy;
                becomes[m] = (uint32_t)list->outer_count;
            }
        }
        after[t] = becomes[m] - 1;
    }
    for (size_t t = 0; t < count; t++) {
        if (before[t] >= outer)
            after[t] = (uint32_t)list->outer_count;
        if (t > 0 && surface->starts_quad && surface->starts_quad[t - 1])
            after[t] = before[t] == before[t - 1] ? after[t - 1] : after[t];
    }
    if (list->count > outer)
        list->items[list->outer_count] = last;
    list->count += list->outer_count - outer;
    surface->triangle_materials = after;
    return list->outer_count > outer;
}

static bool edit_surface(fem_surface *surface, size_t outer_count, material_edit *job)
{
    material_list list = {fem_surface_materials(surface, &job->pool, outer_count), outer_count,
                          surface->material_count};
    if (!(job->region ? edit_in_region(&list, surface, job) : edit_all(&list, surface, job)))
        return false;
    fem_surface_set_materials(surface, &job->pool, list.items, list.count);
    fem_pbr_material *inner = &list.items[list.outer_count];
    if (list.outer_count < list.count && inner->flags & FEM_DERIVED_INNER) {
        const char *name = inner->name;
        *inner = fem_derive_inner_material(surface, list.outer_count);
        inner->name = name;
        fem_surface_set_materials(surface, &job->pool, list.items, list.count);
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

fem_status fem_body_edit_materials(fem_body *body, const fem_region *region,
                                   fem_material_editor *edit, const void *context, fem_error *err)
{
    material_edit job = {region, edit, context, {0}};
    if (fem_body_has(body, &fem_surface_chunk)) {
        fem_surface surface;
        FEM_TRY(fem_body_get(body, &fem_surface_chunk, &surface, err));
        if (edit_surface(&surface, surface.material_count, &job))
            fem_body_put(body, &fem_surface_chunk, &surface);
    }
    fem_skin skin;
    fem_error ignored;
    if (fem_body_get(body, &fem_skin_chunk, &skin, &ignored) == FEM_OK &&
        edit_surface(&skin.surface, count_outer_materials(&skin), &job))
        fem_body_put(body, &fem_skin_chunk, &skin);
    fem_pool_free(&job.pool);
    return FEM_OK;
}
