#include "skin/point_location.h"

#include "geometry/weld.h"

enum { CUBE_TETS = 5 };
/* Faces between a hull triangle's tets and a point beside it: about five cubes. */
enum { HULL_STEPS = 16 };
static const double SAME_DISTANCE = 1e-6; /* of a cube's side: rounding */

static bool *find_shared_cubes(const fem_mesh *mesh)
{
    size_t count = mesh->cell_size > 0 ? mesh->tet_count / CUBE_TETS : 0, place_count = 0;
    if (count == 0)
        return NULL;
    fem_vec3 *corners = FEM_NEW(fem_vec3, count);
    for (size_t c = 0; c < count; c++) {
        fem_aabb box = fem_aabb_empty();
        for (size_t i = 0; i < 4; i++)
            box = fem_aabb_include(box, mesh->nodes[mesh->tets[CUBE_TETS * c][i]]);
        corners[c] = box.low;
    }
    uint32_t *places = fem_weld(corners, count, mesh->cell_size / 4, &place_count);
    uint32_t *uses = FEM_NEW(uint32_t, place_count);
    bool *shared = place_count < count ? FEM_NEW(bool, count) : NULL;
    for (size_t c = 0; c < count; c++)
        uses[places[c]]++;
    for (size_t c = 0; shared && c < count; c++)
        shared[c] = uses[places[c]] > 1;
    fem_free(uses);
    fem_free(places);
    fem_free(corners);
    return shared;
}

fem_point_locator fem_point_locator_start(const fem_mesh *mesh,
                                          const fem_collision_mesh *collision_mesh)
{
    fem_point_locator locator = {.embedder = fem_embedder_build(mesh),
                                 .collision_mesh = *collision_mesh,
                                 .shared_cubes = find_shared_cubes(mesh)};
    if (!locator.shared_cubes)
        return locator;
    fem_aabb *boxes = FEM_NEW(fem_aabb, collision_mesh->triangle_count);
    for (size_t t = 0; t < collision_mesh->triangle_count; t++)
        boxes[t] = fem_triangle_aabb(&FEM_TRIANGLES_OF(*collision_mesh), t);
    locator.hull_tree = fem_bvh_build(boxes, collision_mesh->triangle_count);
    locator.walk = fem_tet_search_start(mesh);
    fem_free(boxes);
    return locator;
}

void fem_point_locator_free(fem_point_locator *locator)
{
    fem_embedder_free(&locator->embedder);
    fem_bvh_free(&locator->hull_tree);
    fem_tet_search_free(&locator->walk);
    fem_free(locator->shared_cubes);
    *locator = (fem_point_locator){0};
}

typedef struct {
    const fem_point_locator *hosts;
    fem_vec3 point, normal;
    double reach;
} search;

/* Across a narrow gap the other part's hull may be as near, but it faces the other way. */
static double to_facing_triangle(const void *context, uint32_t triangle, fem_vec3 point)
{
    const search *s = context;
    fem_triangles collision_mesh = FEM_TRIANGLES_OF(s->hosts->collision_mesh);
    if (fem_dot(fem_triangle_area(&collision_mesh, triangle), s->normal) < 0)
        return HUGE_VAL;
    fem_vec3 closest =
        fem_triangle_closest(fem_triangle_corner(&collision_mesh, triangle, 0),
                             fem_triangle_corner(&collision_mesh, triangle, 1),
                             fem_triangle_corner(&collision_mesh, triangle, 2), point);
    return fem_dot(fem_sub(closest, point), fem_sub(closest, point));
}

static bool holds_point(const void *context, uint32_t tet)
{
    const search *s = context;
    const fem_mesh *mesh = &s->hosts->embedder.mesh;
    return fem_tet_distance(mesh->nodes, mesh->tets[tet], s->point) <= s->reach;
}

uint32_t fem_host_tet(fem_point_locator *locator, fem_vec3 point, fem_vec3 normal)
{
    const fem_mesh *mesh = &locator->embedder.mesh;
    uint32_t tet = fem_embed(&locator->embedder, point, NULL, NULL);
    if (tet == FEM_NONE) /* so far away that its distance overflows */
        return 0;
    if (!locator->shared_cubes || !locator->shared_cubes[tet / CUBE_TETS])
        return tet;
    double distance = fem_tet_distance(mesh->nodes, mesh->tets[tet], point);
    search s = {locator, point, normal, distance + SAME_DISTANCE * mesh->cell_size};
    uint32_t triangle =
        fem_bvh_nearest(&locator->hull_tree, point, HUGE_VAL, to_facing_triangle, &s);
    if (triangle == FEM_NONE)
        return tet;
    uint32_t starts[3];
    for (int i = 0; i < 3; i++)
        starts[i] =
            locator->collision_mesh.vertex_tets[locator->collision_mesh.triangles[triangle][i]];
    uint32_t beside =
        fem_tet_search_find(&locator->walk, starts, 3, HULL_STEPS, holds_point, &s).tet;
    return beside == FEM_NONE ? tet : beside;
}

typedef struct {
    const uint32_t *tet_cells;
    uint32_t cell;
} membership;

static bool in_cell(const void *context, uint32_t tet)
{
    const membership *m = context;
    return m->tet_cells[tet] == m->cell;
}

uint32_t fem_host_tet_in_cell(const fem_point_locator *locator, fem_vec3 point, uint32_t host,
                              const uint32_t *tet_cells, uint32_t cell)
{
    if (tet_cells[host] == cell)
        return host;
    uint32_t tet = fem_embed(&locator->embedder, point, in_cell, &(membership){tet_cells, cell});
    return tet == FEM_NONE ? host : tet;
}
