/* Marching triangles. Where an edge is split depends only on where its ends are, so the triangles
 * on its two sides agree, across UV seams and hard edges too. */
#include "border.h"

#include "base/map.h"
#include "body/vertex_attributes.h"

#include <string.h>

enum { BISECTIONS = 30 };
static const double AT_END = 1e-3; /* a crossing within this share of an end moves to that end */

typedef struct {
    const fem_surface *model;
    const fem_region *region;
    double size;
    bool *inside;      /* of each of the model's vertices */
    fem_map crossings; /* by the vertices at the ends of the edge */
    fem_surface made;
} splitter;

static uint32_t crossing(splitter *s, uint32_t a, uint32_t b)
{
    uint32_t *known = fem_map_at(&s->crossings, fem_edge_key(a, b));
    if (*known != FEM_NONE)
        return *known;
    uint32_t ends[2] = {s->inside[a] ? a : b, s->inside[a] ? b : a};
    fem_vec3 from = s->model->positions[ends[0]];
    fem_vec3 edge = fem_sub(s->model->positions[ends[1]], from);
    double share = 0;
    for (int i = 1; i <= BISECTIONS; i++) {
        double further = share + ldexp(1, -i);
        if (fem_region_contains(s->region, fem_add_scaled(from, further, edge), s->size))
            share = further;
    }
    if (share < AT_END || share > 1 - AT_END)
        return *known = ends[share > AT_END];
    fem_attributes attributes =
        fem_attributes_blend(s->model, ends, (double[]){1 - share, share}, 2);
    s->made.positions[s->made.vertex_count] = fem_add_scaled(from, share, edge);
    fem_attributes_store(&s->made, s->made.vertex_count, &attributes);
    return *known = (uint32_t)s->made.vertex_count++;
}

static void add_triangle(splitter *s, size_t source, uint32_t a, uint32_t b, uint32_t c)
{
    if (a == b || b == c || c == a)
        return;
    size_t t = s->made.triangle_count++;
    memcpy(s->made.triangles[t], (uint32_t[]){a, b, c}, sizeof *s->made.triangles);
    s->made.triangle_materials[t] = s->model->triangle_materials[source];
    if (s->made.triangle_parts)
        s->made.triangle_parts[t] = s->model->triangle_parts[source];
}

/* Returns whether the triangle stays whole. */
static bool split_triangle(splitter *s, size_t t)
{
    const uint32_t *v = s->model->triangles[t];
    for (int i = 0; i < 3; i++) {
        uint32_t lone = v[i], b = v[(i + 1) % 3], c = v[(i + 2) % 3];
        if (s->inside[lone] == s->inside[b] || s->inside[lone] == s->inside[c])
            continue;
        uint32_t p = crossing(s, lone, b), q = crossing(s, lone, c);
        if (FEM_MAX(p, q) < s->model->vertex_count)
            break;
        add_triangle(s, t, lone, p, q);
        add_triangle(s, t, p, b, c);
        add_triangle(s, t, p, c, q);
        return false;
    }
    add_triangle(s, t, v[0], v[1], v[2]);
    return true;
}

void split_at_border(fem_surface *surface, fem_pool *pool, const fem_region *region)
{
    size_t vertices = surface->vertex_count, triangles = surface->triangle_count;
    splitter s = {surface, region, fem_aabb_diagonal(fem_aabb_of(surface->positions, vertices)),
                  FEM_NEW(bool, vertices), .made = *surface};
    fem_surface_reserve(&s.made, pool, vertices + 2 * triangles, 3 * triangles,
                        surface->uvs != NULL);
    s.made.starts_quad = surface->starts_quad ? FEM_TAKE(pool, uint8_t, 3 * triangles) : NULL;
    s.made.vertex_count = vertices;
    for (size_t v = 0; v < vertices; v++) {
        fem_attributes attributes = fem_attributes_of_vertex(surface, v);
        fem_attributes_store(&s.made, v, &attributes);
        s.made.positions[v] = surface->positions[v];
        s.inside[v] = fem_region_contains(region, surface->positions[v], s.size);
    }
    bool after_half_quad = false;
    for (size_t t = 0; t < triangles; t++) {
        size_t before = s.made.triangle_count;
        bool whole = split_triangle(&s, t) && s.made.triangle_count > before;
        if (whole && after_half_quad)
            s.made.starts_quad[before - 1] = 1;
        after_half_quad = whole && surface->starts_quad && surface->starts_quad[t];
    }
    *surface = s.made;
    fem_map_free(&s.crossings);
    free(s.inside);
}
