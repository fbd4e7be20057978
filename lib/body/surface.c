#include "body/surface.h"

typedef struct {
    fem_surface surface;
} wrapped;

static const fem_field FIELDS[] = {FEM_SURFACE_FIELDS(wrapped, surface)};

static fem_status check_textures(const fem_surface *surface, fem_error *err)
{
    for (size_t i = 0; i < surface->texture_count; i++) {
        const fem_texture_row *row = &surface->textures[i];
        const fem_sampler *sampler = &row->sampler;
        if (row->slot >= FEM_TEXTURE_SLOTS || row->image >= surface->image_count ||
            sampler->uv_set >= FEM_UV_SETS || sampler->wrap[0] > FEM_WRAP_MIRROR ||
            sampler->wrap[1] > FEM_WRAP_MIRROR ||
            !fem_is_texture_filter(sampler->mag_filter, false) ||
            !fem_is_texture_filter(sampler->min_filter, true))
            return fem_fail(err, FEM_BAD_INPUT,
                            "texture %zu has an unknown slot, image, UV set or sampler", i);
    }
    if (surface->extension_size > 0 && surface->extension_text[surface->extension_size - 1])
        return fem_fail(err, FEM_BAD_INPUT, "the text of the material extensions has no end");
    for (size_t i = 0; surface->material_modes && i < surface->material_count; i++) {
        const fem_material_row *row = &surface->material_modes[i];
        if (row->alpha_mode > FEM_ALPHA_BLEND ||
            (size_t)row->first_texture + row->texture_count > surface->texture_count ||
            (row->extensions != FEM_NONE && row->extensions >= surface->extension_size))
            return fem_fail(err, FEM_BAD_INPUT,
                            "surface material %zu has an unknown alpha mode, texture or extension",
                            i);
    }
    return FEM_OK;
}

static fem_status check_parts(const fem_surface *surface, fem_error *err)
{
    for (size_t i = 0; i < surface->part_count; i++)
        if (surface->part_names[i][FEM_NAME_SIZE - 1] != '\0')
            return fem_fail(err, FEM_BAD_INPUT, "surface part %zu: its name has no end", i);
    return fem_check_indices("surface parts", surface->triangle_parts, surface->triangle_count,
                             surface->part_count, false, err);
}

fem_status fem_surface_check(const fem_surface *surface, fem_error *err)
{
    if (surface->triangle_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the surface has no triangles");
    FEM_TRY(fem_check_indices("surface triangles", surface->triangles, 3 * surface->triangle_count,
                              surface->vertex_count, false, err));
    FEM_TRY(fem_check_indices("surface materials", surface->triangle_materials,
                              surface->triangle_count, surface->material_count, false, err));
    FEM_TRY(fem_check_indices("surface textures", surface->material_images, surface->material_count,
                              surface->image_count, true, err));
    if (surface->starts_quad && surface->starts_quad[surface->triangle_count - 1])
        return fem_fail(err, FEM_BAD_INPUT, "the surface ends with half a quad");
    for (size_t i = 0; i < surface->material_count; i++)
        if (surface->material_names[i][FEM_NAME_SIZE - 1] != '\0')
            return fem_fail(err, FEM_BAD_INPUT, "surface material %zu: its name has no end", i);
    for (size_t i = 0; i < surface->image_count; i++)
        if ((size_t)surface->images[i][0] + surface->images[i][1] > surface->image_byte_count)
            return fem_fail(err, FEM_BAD_INPUT, "texture %zu runs past the end of its chunk", i);
    FEM_TRY(check_textures(surface, err));
    return check_parts(surface, err);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    (void)body;
    return fem_surface_check(view, err);
}

const fem_chunk_type fem_surface_chunk = {
    FEM_LAYOUT("SURF", 1, wrapped, FIELDS), "surface", "mesh2tet", {NULL}, .check = check};
