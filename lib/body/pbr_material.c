#include "body/pbr_material.h"

#include <float.h>
#include <math.h>
#include <string.h>

const fem_render_material FEM_DEFAULT_MATERIAL = {{0.8F, 0.8F, 0.8F, 1}, 0, 0.6F};
const fem_pbr_factors FEM_DEFAULT_FACTORS = {.emissive_strength = 1,
                                             .normal_scale = 1,
                                             .occlusion_strength = 1,
                                             .alpha_cutoff = 0.5F,
                                             .ior = 1.5F};

fem_pbr_material fem_pbr_material_make(const char *name, fem_render_material base)
{
    return (fem_pbr_material){.name = name,
                              .base = base,
                              .factors = FEM_DEFAULT_FACTORS,
                              .alpha_mode =
                                  base.colour[3] < 1 ? FEM_ALPHA_BLEND : FEM_ALPHA_OPAQUE};
}

float fem_limit_float(double value, float low, float high, float otherwise)
{
    return isnan(value) ? otherwise : (float)fmin(fmax(value, low), high);
}

static void limit(float *value, float low, float high, float otherwise)
{
    *value = fem_limit_float(*value, low, high, otherwise);
}

void fem_pbr_material_limit(fem_pbr_material *material)
{
    fem_pbr_factors *factors = &material->factors;
    for (int i = 0; i < 4; i++)
        limit(&material->base.colour[i], 0, 1, 1);
    limit(&material->base.metallic, 0, 1, 0);
    limit(&material->base.roughness, 0, 1, 1);
    float brightest = 1;
    for (int i = 0; i < 3; i++) {
        limit(&factors->emissive[i], 0, FLT_MAX, 0);
        brightest = fmaxf(brightest, factors->emissive[i]);
    }
    for (int i = 0; i < 3; i++)
        factors->emissive[i] /= brightest;
    factors->emissive_strength *= brightest;
    limit(&factors->emissive_strength, 0, FLT_MAX, 1);
    limit(&factors->normal_scale, -FLT_MAX, FLT_MAX, 1);
    limit(&factors->occlusion_strength, 0, 1, 1);
    limit(&factors->alpha_cutoff, 0, FLT_MAX, 0.5F);
    limit(&factors->transmission, 0, 1, 0);
    if (factors->ior != 0) /* which stands for infinity */
        limit(&factors->ior, 1, FLT_MAX, 1.5F);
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

bool fem_is_texture_filter(uint32_t filter, bool mipmaps)
{
    enum { NEAREST = 9728, LINEAR, FIRST_MIPMAP = 9984, LAST_MIPMAP = 9987 };
    return filter == 0 || filter == NEAREST || filter == LINEAR ||
           (mipmaps && filter >= FIRST_MIPMAP && filter <= LAST_MIPMAP);
}

bool fem_is_texture_key(const char *key)
{
    return key && (strstr(key, "Texture") || strstr(key, "texture"));
}

bool fem_same_mapping(const fem_texture *a, const fem_texture *b)
{
    const fem_uv_transform *s = &a->transform, *t = &b->transform;
    return memcmp(&a->sampler, &b->sampler, sizeof a->sampler) == 0 &&
           s->offset[0] == t->offset[0] && s->offset[1] == t->offset[1] &&
           s->rotation == t->rotation && s->scale[0] == t->scale[0] && s->scale[1] == t->scale[1];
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

bool fem_parse_hex_colour(float rgb[3], const char *text)
{
    if (strlen(text) != 6 || strspn(text, "0123456789abcdefABCDEF") != 6)
        return false;
    unsigned long bits = strtoul(text, NULL, 16);
    for (int i = 0; i < 3; i++)
        rgb[i] = fem_linear_from_srgb((double)(bits >> (16 - 8 * i) & 255) / 255);
    return true;
}
