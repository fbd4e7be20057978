#include "inner.h"

#include "base/lines.h"

#include <string.h>

enum { LARGEST_IMAGE = 1 << 30 }; /* bytes: image offsets have 32 bits */

static bool starts_with(const fem_text *bytes, const char *signature)
{
    size_t length = strlen(signature);
    return bytes->count > length && memcmp(bytes->items, signature, length) == 0;
}

static fem_status load_image(inner_options *inner, fem_error *err)
{
    FEM_TRY(fem_read_file(&inner->image, inner->image_path, err));
    bool known =
        starts_with(&inner->image, "\x89PNG\r\n") || starts_with(&inner->image, "\xff\xd8\xff");
    if (!known || inner->image.count > LARGEST_IMAGE)
        return fem_fail(err, FEM_BAD_INPUT, "%s is not a PNG or JPEG file under 1 GiB: convert it",
                        inner->image_path);
    inner->material.textures[FEM_COLOUR_MAP] =
        fem_texture_make(inner->image.items, inner->image.count);
    return FEM_OK;
}

fem_status inner_load(inner_options *inner, fem_skin_options *binding, fem_error *err)
{
    inner->material = fem_pbr_material_make("inner", (fem_render_material){{1, 1, 1, 1}, 0, 1});
    for (int i = 0; i < 3 && inner->has_colour; i++)
        inner->material.base.colour[i] = fem_linear_from_srgb(inner->colour.at[i]);
    if (inner->has_colour || inner->image_path)
        binding->inner_material = &inner->material;
    return inner->image_path ? load_image(inner, err) : FEM_OK;
}

void inner_free(inner_options *inner)
{
    free(inner->image.items);
    *inner = (inner_options){0};
}
