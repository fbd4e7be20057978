/* A render material with its textures, in the metallic-roughness model of glTF 2. */
#ifndef FEM_BODY_PBR_MATERIAL_H
#define FEM_BODY_PBR_MATERIAL_H

#include "base/memory.h"

#include <stdbool.h>

/* The factors that every renderer understands. Each multiplies its texture. */
typedef struct {
    float colour[4]; /* linear RGB and opacity; multiplies the vertex colours too */
    float metallic, roughness;
} fem_render_material;

typedef struct {
    float emissive[3];       /* linear RGB, 0 to 1 */
    float emissive_strength; /* multiplies it */
    float normal_scale;      /* of the normal map's x and y */
    float occlusion_strength;
    float alpha_cutoff; /* a mask hides what is less opaque */
    float transmission; /* the share of the light that passes through, as in glass */
    float ior;          /* index of refraction */
} fem_pbr_factors;

typedef enum { FEM_ALPHA_OPAQUE, FEM_ALPHA_MASK, FEM_ALPHA_BLEND } fem_alpha_mode;

enum {
    FEM_DOUBLE_SIDED = 1,
    FEM_UNLIT = 2,
    FEM_DEFAULT_COLOUR = 4, /* nobody chose the colour, so a preset may */
    FEM_DEFAULT_FINISH = 8, /* the same for all else */
    FEM_DERIVED_INNER = 16, /* of inner faces, and made from the main outer material */
};

/* Colour and emission are sRGB, and the others linear. */
typedef enum {
    FEM_COLOUR_MAP,       /* RGB and opacity */
    FEM_METAL_ROUGH_MAP,  /* roughness in green, metallic in blue */
    FEM_NORMAL_MAP,       /* in tangent space; green points up the image */
    FEM_OCCLUSION_MAP,    /* red */
    FEM_EMISSIVE_MAP,     /* RGB */
    FEM_TRANSMISSION_MAP, /* red */
    FEM_EXTENSION_MAPS,   /* the first of those that `extensions` refers to */
    FEM_TEXTURE_SLOTS = 32
} fem_texture_slot;

typedef enum { FEM_WRAP_REPEAT, FEM_WRAP_CLAMP, FEM_WRAP_MIRROR } fem_wrap;

typedef struct {
    uint32_t uv_set;
    uint32_t wrap[2];                /* a fem_wrap along u, and one along v */
    uint32_t mag_filter, min_filter; /* OpenGL's constants, or 0 if left to the renderer */
} fem_sampler;

/* As in KHR_texture_transform, where v = 0 is the top: see fem_uv_matrix. */
typedef struct {
    float offset[2], rotation, scale[2];
} fem_uv_transform;

typedef struct {
    const uint8_t *bytes; /* a PNG or JPEG file, or NULL for no texture */
    size_t size;
    fem_sampler sampler;
    fem_uv_transform transform;
} fem_texture;

/* It owns nothing that it points to. */
typedef struct {
    const char *name;
    fem_render_material base;
    fem_pbr_factors factors;
    fem_alpha_mode alpha_mode;
    uint32_t flags;
    fem_texture textures[FEM_TEXTURE_SLOTS];
    /* NULL, or a JSON object of further glTF extensions. A texture's "index" there is its slot. */
    const char *extensions;
} fem_pbr_material;

extern const fem_render_material FEM_DEFAULT_MATERIAL;
extern const fem_pbr_factors FEM_DEFAULT_FACTORS; /* glTF's */

/* With no textures, and glTF's defaults for the rest. It is blended unless its opacity is 1. */
fem_pbr_material fem_pbr_material_make(const char *name, fem_render_material base);

/* The nearest number from `low` to `high`, or `otherwise` for NaN. */
float fem_limit_float(double value, float low, float high, float otherwise);

/* Brings each factor into the range that glTF allows. Emission above 1 becomes strength. */
void fem_pbr_material_limit(fem_pbr_material *material);

bool fem_is_textured(const fem_pbr_material *material);

/* It repeats, by the first UV set, with no transform. */
fem_texture fem_texture_make(const void *bytes, size_t size);

/* Whether it is 0 or one of glTF's filters, of which only `min_filter` may use mipmaps. */
bool fem_is_texture_filter(uint32_t filter, bool mipmaps);

/* Whether the member of an extension that has this key, which may be NULL, names a texture. */
bool fem_is_texture_key(const char *key);

/* Whether both have one sampler and one transform. */
bool fem_same_mapping(const fem_texture *a, const fem_texture *b);

bool fem_uv_transform_is_identity(const fem_uv_transform *transform);

/* The texture is sampled at `matrix` times (u, v, 1), where v = 0 is the bottom on both sides. */
void fem_uv_matrix(float matrix[2][3], const fem_uv_transform *transform);

float fem_linear_from_srgb(double value);
float fem_srgb_from_linear(double value);

/* Whether the text is RRGGBB in hexadecimal sRGB. If so, sets the linear colour. */
bool fem_parse_hex_colour(float rgb[3], const char *text);

#endif
