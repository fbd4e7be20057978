#include "body/vertex_attributes.h"

#include <string.h>

enum { NUMBERS = sizeof(fem_attributes) / sizeof(float) };

typedef union {
    fem_attributes attributes;
    float at[NUMBERS];
} numbers;

fem_attributes fem_attributes_of_vertex(const fem_surface *surface, size_t vertex)
{
    fem_attributes a = {0};
    memcpy(a.normal, surface->normals[vertex], sizeof a.normal);
    if (surface->uvs)
        memcpy(a.uv, surface->uvs[vertex], sizeof a.uv);
    if (surface->tangents)
        memcpy(a.tangent, surface->tangents[vertex], sizeof a.tangent);
    if (surface->colours)
        memcpy(a.colour, surface->colours[vertex], sizeof a.colour);
    for (int set = 0; set < FEM_UV_SETS; set++)
        if (surface->uv_sets[set])
            memcpy(a.uv_sets[set], surface->uv_sets[set][vertex], sizeof a.uv_sets[set]);
    return a;
}

void fem_attributes_store(fem_surface *surface, size_t vertex, const fem_attributes *a)
{
    memcpy(surface->normals[vertex], a->normal, sizeof a->normal);
    if (surface->uvs)
        memcpy(surface->uvs[vertex], a->uv, sizeof a->uv);
    if (surface->tangents)
        memcpy(surface->tangents[vertex], a->tangent, sizeof a->tangent);
    if (surface->colours)
        memcpy(surface->colours[vertex], a->colour, sizeof a->colour);
    for (int set = 0; set < FEM_UV_SETS; set++)
        if (surface->uv_sets[set])
            memcpy(surface->uv_sets[set][vertex], a->uv_sets[set], sizeof a->uv_sets[set]);
}

fem_vec3 fem_tangent_along(fem_vec3 direction, fem_vec3 normal)
{
    static const double PARALLEL = 1e-6; /* a sine that is only rounding */
    fem_vec3 across = fem_add_scaled(direction, -fem_dot(direction, normal), normal);
    if (fem_length(across) > PARALLEL * fem_length(direction))
        return fem_unit(across);
    return fem_length(normal) > 0 ? fem_unit(fem_perpendicular(normal)) : fem_vec(1, 0, 0);
}

fem_attributes fem_attributes_blend(const fem_surface *surface, const uint32_t *vertices,
                                    const double *weights, size_t count)
{
    double sums[NUMBERS] = {0};
    for (size_t i = 0; i < count; i++) {
        numbers own = {fem_attributes_of_vertex(surface, vertices[i])};
        for (size_t k = 0; k < NUMBERS; k++)
            sums[k] += weights[i] * own.at[k];
    }
    numbers blend;
    for (size_t k = 0; k < NUMBERS; k++)
        blend.at[k] = (float)sums[k];
    fem_attributes a = blend.attributes;
    fem_vec3 normal = fem_unit(fem_vec(sums[0], sums[1], sums[2]));
    fem_to_floats(a.normal, normal);
    if (a.tangent[3] != 0 || fem_length(fem_from_floats(a.tangent)) > 0) {
        fem_to_floats(a.tangent, fem_tangent_along(fem_from_floats(a.tangent), normal));
        a.tangent[3] = a.tangent[3] < 0 ? -1 : 1;
    }
    return a;
}

float fem_attributes_distance(const fem_attributes *a, const fem_attributes *b)
{
    const numbers first = {*a}, second = {*b};
    float most = 0;
    for (size_t k = 0; k < NUMBERS; k++)
        most = FEM_MAX(most, fabsf(first.at[k] - second.at[k]));
    return most;
}

fem_attributes fem_attributes_reversed(fem_attributes attributes)
{
    for (int i = 0; i < 3; i++)
        attributes.normal[i] = -attributes.normal[i];
    attributes.tangent[3] = -attributes.tangent[3];
    return attributes;
}

static void *room_if(fem_pool *pool, bool wanted, size_t count, size_t size)
{
    return wanted ? fem_pool_alloc(pool, count, size) : NULL;
}

void fem_surface_reserve(fem_surface *surface, fem_pool *pool, size_t vertices, size_t triangles,
                         bool has_uvs)
{
    surface->vertex_count = surface->triangle_count = 0;
    surface->positions = FEM_TAKE(pool, fem_vec3, vertices);
    surface->normals = fem_pool_alloc(pool, vertices, sizeof *surface->normals);
    surface->uvs = room_if(pool, has_uvs, vertices, sizeof *surface->uvs);
    surface->tangents = room_if(pool, surface->tangents, vertices, sizeof *surface->tangents);
    surface->colours = room_if(pool, surface->colours, vertices, sizeof *surface->colours);
    for (int set = 0; set < FEM_UV_SETS; set++)
        surface->uv_sets[set] = room_if(pool, surface->uv_sets[set], vertices, sizeof(float[2]));
    surface->triangles = fem_pool_alloc(pool, triangles, sizeof *surface->triangles);
    surface->triangle_materials = FEM_TAKE(pool, uint32_t, triangles);
    surface->triangle_parts = room_if(pool, surface->triangle_parts, triangles, sizeof(uint32_t));
    surface->starts_quad = NULL;
}

/* In a triangle with area vector A, the gradient of corner i's barycentric coordinate is
 * A x e_i / |A|^2, where e_i is the opposite edge. */
fem_vec3 *fem_derivatives_along_tangents(const fem_surface *surface, const fem_vec3 *field)
{
    fem_vec3 *sums = FEM_NEW(fem_vec3, surface->vertex_count);
    double *areas = FEM_NEW(double, surface->vertex_count);
    for (size_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *v = surface->triangles[t];
        fem_vec3 first = fem_sub(surface->positions[v[1]], surface->positions[v[0]]);
        fem_vec3 second = fem_sub(surface->positions[v[2]], surface->positions[v[0]]);
        fem_vec3 area = fem_cross(first, second), normal = fem_unit(area);
        for (int c = 0; c < 3; c++) {
            fem_vec3 tangent = fem_from_floats(surface->tangents[v[c]]), *sum = &sums[v[c]];
            *sum = fem_add_scaled(*sum, fem_dot(fem_cross(second, normal), tangent),
                                  fem_sub(field[v[1]], field[v[0]]));
            *sum = fem_add_scaled(*sum, fem_dot(fem_cross(normal, first), tangent),
                                  fem_sub(field[v[2]], field[v[0]]));
            areas[v[c]] += fem_length(area);
        }
    }
    for (size_t v = 0; v < surface->vertex_count; v++)
        sums[v] = fem_scale(sums[v], areas[v] > 0 ? 1 / areas[v] : 0);
    fem_free(areas);
    return sums;
}
