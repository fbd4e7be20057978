/* All that a vertex of a surface has besides its position. */
#ifndef FEM_BODY_VERTEX_ATTRIBUTES_H
#define FEM_BODY_VERTEX_ATTRIBUTES_H

#include "body/surface.h"

/* See fem_surface. */
typedef struct {
    float normal[3], uv[2], tangent[4], colour[4], uv_sets[FEM_UV_SETS][2];
} fem_attributes;

/* Whatever the surface lacks is zero. */
fem_attributes fem_attributes_of_vertex(const fem_surface *surface, size_t vertex);

/* Stores as much as the surface has arrays for. */
void fem_attributes_store(fem_surface *surface, size_t vertex, const fem_attributes *attributes);

/* The weighted sum of `count` vertices, with a unit normal and a unit tangent square to it. */
fem_attributes fem_attributes_blend(const fem_surface *surface, const uint32_t *vertices,
                                    const double *weights, size_t count);

/* The largest difference in any number. */
float fem_attributes_distance(const fem_attributes *a, const fem_attributes *b);

/* For the other side of a sheet, on which the textures lie just where they do on this one. */
fem_attributes fem_attributes_reversed(fem_attributes attributes);

/* The unit vector square to `normal` that is nearest to `direction`, or any if there is none. */
fem_vec3 fem_tangent_along(fem_vec3 direction, fem_vec3 normal);

/* Empties the surface's geometry, and gives it new arrays with this much room. It has tangents,
 * colours, UV sets and parts if it had them before. */
void fem_surface_reserve(fem_surface *surface, fem_pool *pool, size_t vertices, size_t triangles,
                         bool has_uvs);

/* For each vertex, the derivative of `field` along its tangent, as a mean over its triangles. If
 * the field is the posed positions, that is the direction of the posed tangent. fem_free() it. */
fem_vec3 *fem_derivatives_along_tangents(const fem_surface *surface, const fem_vec3 *field);

#endif
