#include "body/embed.h"

#include "geometry/triangles.h"

fem_embedder fem_embedder_build(const fem_mesh *mesh)
{
    size_t count = fem_mesh_element_count(mesh);
    fem_aabb *boxes = FEM_NEW(fem_aabb, count);
    for (size_t e = 0; e < count; e++)
        boxes[e] = fem_mesh_element_aabb(mesh, e);
    fem_embedder embedder = {*mesh, fem_bvh_build(boxes, count)};
    fem_free(boxes);
    return embedder;
}

void fem_embedder_free(fem_embedder *embedder)
{
    fem_bvh_free(&embedder->tree);
}

static double gap_squared(const fem_vec3 *positions, const uint32_t tet[4], fem_vec3 point)
{
    double least = HUGE_VAL;
    for (int face = 0; face < 4; face++) {
        const uint8_t *corners = FEM_TET_FACES[face];
        fem_vec3 a = positions[tet[corners[0]]], b = positions[tet[corners[1]]];
        fem_vec3 c = positions[tet[corners[2]]];
        if (fem_dot(fem_cross(fem_sub(b, a), fem_sub(c, a)), fem_sub(point, a)) > 0) {
            fem_vec3 gap = fem_sub(fem_triangle_closest(a, b, c, point), point);
            least = fem_min(least, fem_dot(gap, gap));
        }
    }
    return least < HUGE_VAL ? least : 0;
}

double fem_tet_distance(const fem_vec3 *positions, const uint32_t tet[4], fem_vec3 point)
{
    return sqrt(gap_squared(positions, tet, point));
}

typedef struct {
    const fem_mesh *mesh;
    fem_tet_filter *accept;
    const void *context;
} query;

static double filtered_gap(const void *context, uint32_t tet, fem_vec3 point)
{
    const query *s = context;
    if (s->mesh->tet_count == 0 || (s->accept && !s->accept(s->context, tet)))
        return HUGE_VAL;
    return gap_squared(s->mesh->nodes, s->mesh->tets[tet], point);
}

uint32_t fem_embed(const fem_embedder *embedder, fem_vec3 point, fem_tet_filter *accept,
                   const void *context)
{
    query s = {&embedder->mesh, accept, context};
    return fem_bvh_nearest(&embedder->tree, point, HUGE_VAL, filtered_gap, &s);
}
