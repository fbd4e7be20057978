/* A surface as it is drawn: the SURF chunk, which is the model that a body was made from. */
#ifndef FEM_BODY_SURFACE_H
#define FEM_BODY_SURFACE_H

#include "base/vec.h"
#include "body/body.h"

/* A render material, in the metallic-roughness model of glTF. */
typedef struct {
    float colour[4]; /* linear RGB and opacity; multiplies the texture */
    float metallic, roughness;
} fem_render_material;

enum { FEM_NAME_SIZE = 64 };

typedef struct {
    /* A vertex is repeated wherever its normal or UV differs between faces. */
    size_t vertex_count;
    fem_vec3 *positions; /* in the body's rest coordinates [m] */
    float (*normals)[3];
    float (*uvs)[2]; /* or NULL; v = 0 is the bottom of the image */

    size_t triangle_count;
    uint32_t (*triangles)[3]; /* counter-clockwise from outside */
    uint32_t *triangle_materials;
    uint8_t *starts_quad; /* or NULL; 1 where this (a, b, c) and the next (a, c, d) are a quad */

    size_t material_count; /* at least 1 */
    fem_render_material *materials;
    char (*material_names)[FEM_NAME_SIZE];
    uint32_t *material_images; /* the colour texture, or FEM_NONE */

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
        FEM_ARRAY(record, "images", s.images, FEM_U32, s.image_count),                             \
        FEM_ARRAY(record, "image_bytes", s.image_bytes, FEM_U8, s.image_byte_count)

extern const fem_chunk_type fem_surface_chunk;

fem_status fem_surface_check(const fem_surface *surface, fem_error *err);

#endif
