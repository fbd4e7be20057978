#include "body/surface.h"

typedef struct {
    fem_surface surface;
} wrapped;

static const fem_field FIELDS[] = {FEM_SURFACE_FIELDS(wrapped, surface)};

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
    return FEM_OK;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    (void)body;
    return fem_surface_check(view, err);
}

const fem_chunk_type fem_surface_chunk = {
    FEM_LAYOUT("SURF", 1, wrapped, FIELDS), "surface", "mesh2tet", {NULL}, check};
