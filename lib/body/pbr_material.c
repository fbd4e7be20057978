#include "body/pbr_material.h"

#include <math.h>

const fem_render_material FEM_DEFAULT_MATERIAL = {{0.8F, 0.8F, 0.8F, 1}, 0, 0.6F};

fem_pbr_material fem_pbr_material_make(const char *name, fem_render_material base)
{
    return (fem_pbr_material){.name = name,
                              .base = base,
                              .factors = {.emissive_strength = 1,
                                          .normal_scale = 1,
                                          .occlusion_strength = 1,
                                          .alpha_cutoff = 0.5F,
                                          .ior = 1.5F},
                              .alpha_mode =
                                  base.colour[3] < 1 ? FEM_ALPHA_BLEND : FEM_ALPHA_OPAQUE};
}

bool fem_is_textured(const fem_pbr_material *material)
{
    for (int slot = 0; slot < FEM_TEXTURE_SLOTS; slot++)
        if (material->textures[slot].bytes)
            return true;
    return false;
}

fem_texture fem_texture_make(const void *bytes, size_t size)
{
    return (fem_texture){.bytes = size > 0 ? bytes : NULL, .size = size, .transform.scale = {1, 1}};
}

bool fem_uv_transform_is_identity(const fem_uv_transform *transform)
{
    return transform->offset[0] == 0 && transform->offset[1] == 0 && transform->rotation == 0 &&
           transform->scale[0] == 1 && transform->scale[1] == 1;
}

void fem_uv_matrix(float matrix[2][3], const fem_uv_transform *transform)
{
    float c = cosf(transform->rotation), s = sinf(transform->rotation);
    const float *scale = transform->scale, *offset = transform->offset;
    matrix[0][0] = c * scale[0];
    matrix[0][1] = -s * scale[1];
    matrix[0][2] = offset[0] + s * scale[1];
    matrix[1][0] = s * scale[0];
    matrix[1][1] = c * scale[1];
    matrix[1][2] = 1 - offset[1] - c * scale[1];
}

float fem_linear_from_srgb(double value)
{
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

float fem_srgb_from_linear(double value)
{
    return (float)(value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055);
}
