#include "inner.h"

#include "base/lines.h"
#include "body/preset_materials.h"
#include "import/image.h"
#include "skin/attributes.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_IMAGE = 1 << 30 }; /* bytes: image offsets have 32 bits */

static fem_status load_image(inner_options *inner, fem_error *err)
{
    FEM_TRY(fem_read_file(&inner->image, inner->image_path, err));
    if (!fem_is_png_or_jpeg(inner->image.items, inner->image.count) ||
        inner->image.count > LARGEST_IMAGE)
        return fem_fail(err, FEM_BAD_INPUT, "%s is not a PNG or JPEG file under 1 GiB: convert it",
                        inner->image_path);
    return FEM_OK;
}

fem_status inner_load(inner_options *inner, const char *assets, fem_error *err)
{
    struct stat about;
    inner->model.assets = assets;
    if (inner->name && strchr(inner->name, '.') && stat(inner->name, &about) == 0)
        FEM_TRY(fem_model_read(&inner->model, inner->name, err));
    if (inner->model.surface.image_byte_count > LARGEST_IMAGE)
        return fem_fail(err, FEM_BAD_INPUT, "the textures of %s pass 1 GiB: shrink them",
                        inner->name);
    return inner->image_path ? load_image(inner, err) : FEM_OK;
}

static fem_status find_named(fem_pbr_material *material, const inner_options *inner,
                             const fem_surface *surface, fem_error *err)
{
    const fem_surface *file = &inner->model.surface;
    if (file->triangle_count > 0) {
        *material = fem_surface_material(file, fem_main_material(file, file->material_count));
        return FEM_OK;
    }
    for (size_t m = 0; m < surface->material_count; m++)
        if (strcmp(surface->material_names[m], inner->name) == 0) {
            *material = fem_surface_material(surface, m);
            return FEM_OK;
        }
    if (fem_preset_material(material, inner->name))
        return FEM_OK;
    return fem_fail(err, FEM_BAD_INPUT,
                    "--inner-material '%.200s' is not a preset of femassemble, a model file, or "
                    "one of the model's materials, such as '%s'",
                    inner->name, surface->material_names[0]);
}

fem_status inner_choose(fem_pbr_material *material, fem_skin_options *binding,
                        const inner_options *inner, const fem_surface *surface, fem_error *err)
{
    if (!inner->name && !inner->has_colour && !inner->image_path)
        return FEM_OK;
    *material = fem_pbr_material_make("inner", (fem_render_material){{1, 1, 1, 1}, 0, 1});
    if (inner->name)
        FEM_TRY(find_named(material, inner, surface, err));
    material->flags &= FEM_UNLIT;
    /* Inner faces have one set of UVs, which --inner-tile scales. */
    for (int slot = 0; slot < FEM_TEXTURE_SLOTS; slot++) {
        fem_texture *texture = &material->textures[slot];
        fem_texture tiled = fem_texture_make(texture->bytes, texture->size);
        tiled.sampler.mag_filter = texture->sampler.mag_filter;
        tiled.sampler.min_filter = texture->sampler.min_filter;
        *texture = tiled;
    }
    if (inner->image_path)
        material->textures[FEM_COLOUR_MAP] =
            fem_texture_make(inner->image.items, inner->image.count);
    for (int i = 0; i < 3 && (inner->has_colour || inner->image_path); i++)
        material->base.colour[i] =
            inner->has_colour ? fem_linear_from_srgb(inner->colour.at[i]) : 1;
    binding->inner_material = material;
    return FEM_OK;
}

void inner_free(inner_options *inner)
{
    free(inner->image.items);
    fem_model_free(&inner->model);
    *inner = (inner_options){0};
}
