#include "inner.h"

#include "base/lines.h"

#include <string.h>

enum { LARGEST_IMAGE = 1 << 30 }; /* bytes: image offsets have 32 bits */

static float linear_from_srgb(double value)
{
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static bool starts_with(const fem_text *bytes, const char *signature)
{
    size_t length = strlen(signature);
    return bytes->count > length && memcmp(bytes->items, signature, length) == 0;
}

static fem_status load_image(inner_options *inner, fem_skin_options *binding, fem_error *err)
{
    FEM_TRY(fem_read_file(&inner->image, inner->image_path, err));
    bool known =
        starts_with(&inner->image, "\x89PNG\r\n") || starts_with(&inner->image, "\xff\xd8\xff");
    if (!known || inner->image.count > LARGEST_IMAGE)
        return fem_fail(err, FEM_BAD_INPUT, "%s is not a PNG or JPEG file under 1 GiB: convert it",
                        inner->image_path);
    binding->inner_image = (const uint8_t *)inner->image.items;
    binding->inner_image_size = inner->image.count;
    return FEM_OK;
}

fem_status inner_load(inner_options *inner, fem_skin_options *binding, fem_error *err)
{
    inner->material = (fem_render_material){{1, 1, 1, 1}, 0, 1};
    for (int i = 0; i < 3 && inner->has_colour; i++)
        inner->material.colour[i] = linear_from_srgb(inner->colour.at[i]);
    if (inner->has_colour || inner->image_path)
        binding->inner_material = &inner->material;
    return inner->image_path ? load_image(inner, binding, err) : FEM_OK;
}

void inner_free(inner_options *inner)
{
    free(inner->image.items);
    *inner = (inner_options){0};
}
