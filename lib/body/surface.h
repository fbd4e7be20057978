/* A surface as it is drawn: the SURF chunk, which is the model that a body was made from. */
#ifndef FEM_BODY_SURFACE_H
#define FEM_BODY_SURFACE_H

#include "base/vec.h"
#include "body/body.h"
#include "body/pbr_material.h"

enum { FEM_NAME_SIZE = 64, FEM_UV_SETS = 4 };

typedef struct {
    uint32_t alpha_mode, flags;
    uint32_t first_texture, texture_count;
    uint32_t extensions; /* where its JSON starts in `extension_text`, or FEM_NONE */
} fem_material_row;

typedef struct {
    uint32_t slot, image;
    fem_sampler sampler;
} fem_texture_row;

typedef struct {
    /* A vertex is repeated wherever any of its attributes differs between faces. */
    size_t vertex_count;
    fem_vec3 *positions; /* in the body's rest coordinates [m] */
    float (*normals)[3];
    /* Or NULL. Where the colour texture is sampled, after its transform; v = 0 is the bottom. */
    float (*uvs)[2];
    float (*uv_sets[FEM_UV_SETS])[2]; /* before any transform; NULL for one that equals `uvs` */
    /* Or NULL. The bitangent is w times normal x tangent; all zero where the model had none. */
    float (*tangents)[4];
    float (*colours)[4]; /* or NULL; linear RGB and opacity */

    size_t triangle_count;
    uint32_t (*triangles)[3]; /* counter-clockwise from outside */
    uint32_t *triangle_materials;
    uint8_t *starts_quad; /* or NULL; 1 where this (a, b, c) and the next (a, c, d) are a quad */

    /* The named nodes or objects of the model file. */
    uint32_t *triangle_parts; /* NULL if there are none */
    size_t part_count;
    char (*part_names)[FEM_NAME_SIZE];

    /* The rest is read with fem_surface_material, and set with fem_surface_set_materials. */
    size_t material_count; /* at least 1 */
    fem_render_material *materials;
    char (*material_names)[FEM_NAME_SIZE];
    uint32_t *material_images;         /* the colour texture, or FEM_NONE */
    fem_pbr_factors *material_factors; /* or NULL */
    fem_material_row *material_modes;  /* or NULL */

    size_t texture_count;
    fem_texture_row *textures;
    fem_uv_transform *texture_transforms;
    size_t extension_size;
    char *extension_text;

    size_t image_count;
    uint32_t (*images)[2]; /* first byte and size of a PNG or JPEG file in `image_bytes` */
    size_t image_byte_count;
    uint8_t *image_bytes;
} fem_surface;

/* The fields of a surface that is the member `s` of `record`. */
#define FEM_SURFACE_FIELDS(record, s)                                                              \
    FEM_ARRAY(record, "positions", s.positions, FEM_F64, s.vertex_count),                          \
        FEM_ARRAY(record, "normals", s.normals, FEM_F32, s.vertex_count),                          \
        FEM_OPTIONAL(record, "uvs", s.uvs, FEM_F32, s.vertex_count),                               \
        FEM_ARRAY(record, "triangles", s.triangles, FEM_U32, s.triangle_count),                    \
        FEM_ARRAY(record, "triangle_looks", s.triangle_materials, FEM_U32, s.triangle_count),      \
        FEM_OPTIONAL(record, "starts_quad", s.starts_quad, FEM_U8, s.triangle_count),              \
        FEM_ARRAY(record, "looks", s.materials, FEM_F32, s.material_count),                        \
        FEM_ARRAY(record, "look_names", s.material_names, FEM_U8, s.material_count),               \
        FEM_ARRAY(record, "look_images", s.material_images, FEM_U32, s.material_count),            \
        FEM_OPTIONAL(record, "uv_set0", s.uv_sets[0], FEM_F32, s.vertex_count),                    \
        FEM_OPTIONAL(record, "uv_set1", s.uv_sets[1], FEM_F32, s.vertex_count),                    \
        FEM_OPTIONAL(record, "uv_set2", s.uv_sets[2], FEM_F32, s.vertex_count),                    \
        FEM_OPTIONAL(record, "uv_set3", s.uv_sets[3], FEM_F32, s.vertex_count),                    \
        FEM_OPTIONAL(record, "tangents", s.tangents, FEM_F32, s.vertex_count),                     \
        FEM_OPTIONAL(record, "colours", s.colours, FEM_F32, s.vertex_count),                       \
        FEM_OPTIONAL(record, "triangle_parts", s.triangle_parts, FEM_U32, s.triangle_count),       \
        FEM_ARRAY(record, "part_names", s.part_names, FEM_U8, s.part_count),                       \
        FEM_OPTIONAL(record, "look_factors", s.material_factors, FEM_F32, s.material_count),       \
        FEM_OPTIONAL(record, "look_modes", s.material_modes, FEM_U32, s.material_count),           \
        FEM_ARRAY(record, "textures", s.textures, FEM_U32, s.texture_count),                       \
        FEM_ARRAY(record, "uv_transforms", s.texture_transforms, FEM_F32, s.texture_count),        \
        FEM_ARRAY(record, "extensions", s.extension_text, FEM_U8, s.extension_size),               \
        FEM_ARRAY(record, "images", s.images, FEM_U32, s.image_count),                             \
        FEM_ARRAY(record, "image_bytes", s.image_bytes, FEM_U8, s.image_byte_count)

extern const fem_chunk_type fem_surface_chunk;

fem_status fem_surface_check(const fem_surface *surface, fem_error *err);

/* It points into the surface. It has no textures if the surface has no UVs. */
fem_pbr_material fem_surface_material(const fem_surface *surface, size_t index);

/* All of them, with room for `more`. */
fem_pbr_material *fem_surface_materials(const fem_surface *surface, fem_pool *pool, size_t more);

/* Replaces the materials with copies in the pool. Equal images are stored once, in under 4 GiB. */
void fem_surface_set_materials(fem_surface *surface, fem_pool *pool,
                               const fem_pbr_material *materials, size_t count);

typedef float fem_uv[2];

/* The coordinates that a texture's sampler names; NULL if the surface has no UVs. */
static inline fem_uv *fem_surface_uv_set(const fem_surface *surface, size_t set)
{
    return surface->uv_sets[set] ? surface->uv_sets[set] : surface->uvs;
}

/* Cuts a long name between two characters. */
void fem_name_copy(char name[FEM_NAME_SIZE], const char *text);

#endif
