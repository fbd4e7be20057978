/* Marching cubes bevels every sharp edge. An edge of the bevel joins two faces of the source, so it
 * is split where their planes meet (after Attene et al., Edge-Sharpener, 2003). */
#include "base/map.h"
#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "import/repair/resurface.h"

static const double CREASE_COSINE = 0.87;
/* In steps: how far a new vertex may move, and how near the source it must then lie. */
static const double MAX_MOVE = 1.5, ON_SOURCE = 0.02;

typedef struct {
    fem_triangle_bvh source;
    double step;
    fem_vec3 *normals; /* of the source at each old vertex; zero for a vertex that is off it */
    fem_map splits;    /* by edge */
    fem_builder out;
} sharpener;

/* Adds the point where row i of `planes` dotted with the move from `from` is heights[i]. */
static uint32_t add_intersection(sharpener *s, fem_vec3 from, fem_mat3 planes, fem_vec3 heights)
{
    fem_vec3 move = fem_mat_apply(fem_mat_inverse(planes), heights), point = fem_add(from, move);
    if (fabs(fem_mat_det(planes)) < 0.1 || fem_length(move) > MAX_MOVE * s->step ||
        fem_closest_point(&s->source, point, ON_SOURCE * s->step).triangle == FEM_NONE)
        return FEM_NONE;
    FEM_PUSH(s->out.positions, point);
    return (uint32_t)s->out.positions.count - 1;
}

static double height(const sharpener *s, uint32_t v, fem_vec3 from)
{
    return fem_dot(s->normals[v], fem_sub(s->out.positions.items[v], from));
}

static void split(sharpener *s, uint32_t a, uint32_t b)
{
    if (fem_dot(s->normals[a], s->normals[b]) > CREASE_COSINE)
        return;
    fem_vec3 middle = fem_scale(fem_add(s->out.positions.items[a], s->out.positions.items[b]), 0.5);
    fem_vec3 along = fem_unit(fem_cross(s->normals[a], s->normals[b]));
    uint32_t vertex = add_intersection(s, middle, fem_mat_rows(s->normals[a], s->normals[b], along),
                                       fem_vec(height(s, a, middle), height(s, b, middle), 0));
    *fem_map_at(&s->splits, fem_edge_key(a, b)) = vertex;
}

static void subdivide(sharpener *s, const uint32_t v[3], fem_vec3 centre)
{
    uint32_t ring[6], count = 0, cuts[3], cut_count = 0;
    for (int c = 0; c < 3; c++)
        cuts[c] = fem_map_get(&s->splits, fem_edge_key(v[c], v[(c + 1) % 3]));
    for (int c = 0; c < 3; c++) { /* cut off each corner that has a new vertex on both sides */
        uint32_t before = cuts[(c + 2) % 3];
        if (cuts[c] != FEM_NONE && before != FEM_NONE)
            fem_builder_add(&s->out, before, v[c], cuts[c]);
        else
            ring[count++] = v[c];
        if (cuts[c] != FEM_NONE) {
            ring[count++] = cuts[c];
            cut_count++;
        }
    }
    uint32_t tip = FEM_NONE, first = 0;
    if (cut_count == 3)
        tip = add_intersection(
            s, centre, fem_mat_rows(s->normals[v[0]], s->normals[v[1]], s->normals[v[2]]),
            fem_vec(height(s, v[0], centre), height(s, v[1], centre), height(s, v[2], centre)));
    for (uint32_t i = 0; i < count; i++) {
        if (tip != FEM_NONE)
            fem_builder_add(&s->out, tip, ring[i], ring[(i + 1) % count]);
        if (ring[i] != v[0] && ring[i] != v[1] && ring[i] != v[2])
            first = i;
    }
    for (uint32_t i = 1; tip == FEM_NONE && i + 1 < count; i++)
        fem_builder_add(&s->out, ring[first], ring[(first + i) % count],
                        ring[(first + i + 1) % count]);
}

void fem_sharpen(fem_triangles *mesh, const fem_triangles *source, double step)
{
    sharpener s = {.source = fem_triangle_bvh_build(*source),
                   .step = step,
                   .normals = FEM_NEW(fem_vec3, mesh->vertex_count)};
    FEM_RESERVE(s.out.positions, mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fem_hit hit = fem_closest_point(&s.source, mesh->positions[v], ON_SOURCE * step);
        if (hit.triangle != FEM_NONE)
            s.normals[v] = fem_unit(fem_triangle_area(source, hit.triangle));
        FEM_PUSH(s.out.positions, mesh->positions[v]);
    }
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
        if (fem_half_edge_start(mesh, edge) < fem_half_edge_end(mesh, edge))
            split(&s, fem_half_edge_start(mesh, edge), fem_half_edge_end(mesh, edge));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        subdivide(&s, mesh->triangles[t], fem_triangle_centre(mesh, t));
    fem_triangles_free(mesh);
    *mesh = fem_builder_mesh(&s.out);
    fem_map_free(&s.splits);
    fem_free(s.normals);
    fem_triangle_bvh_free(&s.source);
}
