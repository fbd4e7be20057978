/* Half-edges of a triangle mesh, and a mesh builder. Half-edge 3 t + i runs from corner i of
 * triangle t to the next. */
#ifndef FEM_GEOMETRY_HALF_EDGE_H
#define FEM_GEOMETRY_HALF_EDGE_H

#include "base/sets.h"
#include "geometry/triangles.h"

#include <string.h>

static inline uint32_t fem_half_edge_next(uint32_t edge)
{
    return edge - edge % 3 + (edge + 1) % 3;
}

static inline uint32_t fem_half_edge_start(const fem_triangles *mesh, uint32_t edge)
{
    return mesh->triangles[edge / 3][edge % 3];
}

static inline uint32_t fem_half_edge_end(const fem_triangles *mesh, uint32_t edge)
{
    return mesh->triangles[edge / 3][(edge + 1) % 3];
}

/* The vertex opposite the half-edge. */
static inline uint32_t fem_half_edge_apex(const fem_triangles *mesh, uint32_t edge)
{
    return mesh->triangles[edge / 3][(edge + 2) % 3];
}

/* The only other half-edge on the same edge, if it runs the other way; or else FEM_NONE. */
static inline uint32_t fem_half_edge_twin(const fem_triangles *mesh, const uint32_t *rings,
                                          uint32_t edge)
{
    uint32_t twin = rings[edge];
    return rings[twin] == edge && fem_half_edge_start(mesh, twin) != fem_half_edge_start(mesh, edge)
               ? twin
               : FEM_NONE;
}

/* The half-edges that start at each vertex. */
static inline fem_groups fem_half_edges_by_vertex(const fem_triangles *mesh)
{
    return fem_groups_by_label((const uint32_t *)mesh->triangles, 3 * mesh->triangle_count,
                               mesh->vertex_count);
}

/* A key that sorts like a number that is not negative, to single precision. */
static inline uint64_t fem_float_key(double value)
{
    float narrow = (float)fem_min(value, 1e38);
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

/* A mesh under construction. Starts as {0}. */
typedef struct {
    FEM_LIST(fem_vec3) positions;
    fem_indices corners;
} fem_builder;

static inline void fem_builder_add(fem_builder *builder, uint32_t a, uint32_t b, uint32_t c)
{
    FEM_PUSH(builder->corners, a);
    FEM_PUSH(builder->corners, b);
    FEM_PUSH(builder->corners, c);
}

/* A view, which may be kept as the owner of the arrays. */
static inline fem_triangles fem_builder_mesh(const fem_builder *builder)
{
    return (fem_triangles){builder->positions.count, builder->positions.items,
                           builder->corners.count / 3, (uint32_t(*)[3])builder->corners.items};
}

static inline void fem_builder_append(fem_builder *builder, const fem_triangles *mesh)
{
    uint32_t first = (uint32_t)builder->positions.count;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        FEM_PUSH(builder->positions, mesh->positions[v]);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        FEM_PUSH(builder->corners, first + mesh->triangles[i / 3][i % 3]);
}

static inline void fem_builder_free(fem_builder *builder)
{
    fem_free(builder->positions.items);
    fem_free(builder->corners.items);
    *builder = (fem_builder){0};
}

#endif
