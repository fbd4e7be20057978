#include "body/hosts.h"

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
        fem_box box = fem_box_empty();
        for (size_t i = 0; i < 4; i++)
            box = fem_box_include(box, mesh->nodes[mesh->tets[CUBE_TETS * c][i]]);
        corners[c] = box.low;
    }
    uint32_t *places = fem_weld(corners, count, mesh->cell_size / 4, &place_count);
    uint32_t *uses = FEM_NEW(uint32_t, place_count);
    bool *shared = place_count < count ? FEM_NEW(bool, count) : NULL;
    for (size_t c = 0; c < count; c++)
        uses[places[c]]++;
    for (size_t c = 0; shared && c < count; c++)
        shared[c] = uses[places[c]] > 1;
    free(uses);
    free(places);
    free(corners);
    return shared;
}

fem_hosts fem_hosts_start(const fem_mesh *mesh, const fem_hull *hull)
{
    fem_hosts hosts = {.embedder = fem_embedder_build(mesh),
                       .hull = *hull,
                       .shared_cubes = find_shared_cubes(mesh)};
    if (!hosts.shared_cubes)
        return hosts;
    fem_box *boxes = FEM_NEW(fem_box, hull->triangle_count);
    for (size_t t = 0; t < hull->triangle_count; t++)
        boxes[t] = fem_triangle_box(&FEM_TRIANGLES_OF(*hull), t);
    hosts.hull_tree = fem_tree_build(boxes, hull->triangle_count);
    hosts.walk = fem_walk_start(mesh);
    free(boxes);
    return hosts;
}

void fem_hosts_free(fem_hosts *hosts)
{
    fem_embedder_free(&hosts->embedder);
    fem_tree_free(&hosts->hull_tree);
    fem_walk_free(&hosts->walk);
    free(hosts->shared_cubes);
    *hosts = (fem_hosts){0};
}

typedef struct {
    const fem_hosts *hosts;
    fem_vec3 point, normal;
    double reach;
} search;

/* Across a narrow gap the other part's hull may be as near, but it faces the other way. */
static double to_facing_triangle(const void *context, uint32_t triangle, fem_vec3 point)
{
    const search *s = context;
    fem_triangles hull = FEM_TRIANGLES_OF(s->hosts->hull);
    if (fem_dot(fem_triangle_area(&hull, triangle), s->normal) < 0)
        return HUGE_VAL;
    fem_vec3 closest = fem_triangle_closest(fem_triangle_corner(&hull, triangle, 0),
                                            fem_triangle_corner(&hull, triangle, 1),
                                            fem_triangle_corner(&hull, triangle, 2), point);
    return fem_dot(fem_sub(closest, point), fem_sub(closest, point));
}

static bool holds_point(const void *context, uint32_t tet)
{
    const search *s = context;
    const fem_mesh *mesh = &s->hosts->embedder.mesh;
    return fem_tet_distance(mesh->nodes, mesh->tets[tet], s->point) <= s->reach;
}

uint32_t fem_hosts_find(fem_hosts *hosts, fem_vec3 point, fem_vec3 normal)
{
    const fem_mesh *mesh = &hosts->embedder.mesh;
    uint32_t tet = fem_embed(&hosts->embedder, point, NULL, NULL);
    if (tet == FEM_NONE) /* so far away that its distance overflows */
        return 0;
    if (!hosts->shared_cubes || !hosts->shared_cubes[tet / CUBE_TETS])
        return tet;
    double distance = fem_tet_distance(mesh->nodes, mesh->tets[tet], point);
    search s = {hosts, point, normal, distance + SAME_DISTANCE * mesh->cell_size};
    uint32_t triangle =
        fem_tree_nearest(&hosts->hull_tree, point, HUGE_VAL, to_facing_triangle, &s);
    if (triangle == FEM_NONE)
        return tet;
    uint32_t starts[3];
    for (int i = 0; i < 3; i++)
        starts[i] = hosts->hull.vertex_tets[hosts->hull.triangles[triangle][i]];
    uint32_t beside = fem_walk_to(&hosts->walk, starts, 3, HULL_STEPS, holds_point, &s).tet;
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

uint32_t fem_hosts_in_cell(const fem_hosts *hosts, fem_vec3 point, uint32_t host,
                           const uint32_t *tet_cells, uint32_t cell)
{
    if (tet_cells[host] == cell)
        return host;
    uint32_t tet = fem_embed(&hosts->embedder, point, in_cell, &(membership){tet_cells, cell});
    return tet == FEM_NONE ? host : tet;
}
