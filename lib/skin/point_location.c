#include "skin/point_location.h"

#include "body/quadratic.h"
#include "geometry/weld.h"

enum { CUBE_TETS = 5 };
/* The most faces to cross from a collision triangle's tets to a point near it: about five cubes. */
enum { MAX_SEARCH_STEPS = 16 };
static const double SAME_DISTANCE = 1e-6; /* of a tet: rounding */

static bool is_another(const void *context, uint32_t tet)
{
    return tet != *(const uint32_t *)context;
}

/* Among voxels that have been bisected, or of which some tets are left out. */
static bool *find_overlapping_tets(const fem_embedder *embedder)
{
    const fem_mesh *mesh = &embedder->mesh;
    bool *shared = FEM_NEW(bool, mesh->tet_count), any = false;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        fem_vec3 inside = fem_tet_rest_point(mesh, t, (fem_barycentric){{0.22, 0.24, 0.26, 0.28}});
        uint32_t other =
            fem_mesh_cut(mesh, t) ? fem_embed(embedder, inside, is_another, &t) : FEM_NONE;
        if (other != FEM_NONE && fem_tet_distance(mesh->nodes, mesh->tets[other], inside) == 0)
            any = shared[t] = shared[other] = true;
    }
    if (!any)
        fem_free(shared);
    return any ? shared : NULL;
}

static bool *find_shared_tets(const fem_embedder *embedder)
{
    const fem_mesh *mesh = &embedder->mesh;
    size_t count = mesh->cell_size > 0 ? mesh->tet_count / CUBE_TETS : 0, place_count = 0;
    if (count == 0)
        return mesh->cut_rows ? find_overlapping_tets(embedder) : NULL;
    fem_vec3 *corners = FEM_NEW(fem_vec3, count);
    for (size_t c = 0; c < count; c++)
        corners[c] = fem_mesh_element_aabb(mesh, CUBE_TETS * c).low;
    uint32_t *places = fem_weld(corners, count, mesh->cell_size / 4, &place_count);
    uint32_t *uses = FEM_NEW(uint32_t, place_count);
    bool *shared = place_count < count ? FEM_NEW(bool, mesh->tet_count) : NULL;
    for (size_t c = 0; c < count; c++)
        uses[places[c]]++;
    for (size_t t = 0; shared && t < mesh->tet_count; t++)
        shared[t] = uses[places[t / CUBE_TETS]] > 1;
    fem_free(uses);
    fem_free(places);
    fem_free(corners);
    return shared;
}

fem_point_locator fem_point_locator_start(const fem_mesh *mesh,
                                          const fem_collision_mesh *collision_mesh)
{
    fem_point_locator locator = {.embedder = fem_embedder_build(mesh),
                                 .vertex_tets = collision_mesh->vertex_tets};
    locator.overlaps = find_shared_tets(&locator.embedder);
    if (!locator.overlaps)
        return locator;
    locator.surface = fem_triangle_bvh_build(FEM_TRIANGLES_OF(*collision_mesh));
    locator.search = fem_tet_search_start(mesh);
    return locator;
}

void fem_point_locator_free(fem_point_locator *locator)
{
    fem_embedder_free(&locator->embedder);
    fem_triangle_bvh_free(&locator->surface);
    fem_tet_search_free(&locator->search);
    fem_free(locator->overlaps);
    *locator = (fem_point_locator){0};
}

typedef struct {
    const fem_point_locator *locator;
    fem_vec3 point, normal;
    double max_distance;
} query;

/* Skips back-facing triangles: across a narrow gap the other part's surface may be as near. */
static double to_facing_triangle(const void *context, uint32_t triangle, fem_vec3 point)
{
    const query *s = context;
    const fem_triangles *surface = &s->locator->surface.mesh;
    if (fem_dot(fem_triangle_area(surface, triangle), s->normal) < 0)
        return HUGE_VAL;
    fem_vec3 gap = fem_sub(fem_triangles_closest(surface, triangle, point), point);
    return fem_dot(gap, gap);
}

static bool contains_point(const void *context, uint32_t tet)
{
    const query *s = context;
    const fem_mesh *mesh = &s->locator->embedder.mesh;
    return fem_tet_distance(mesh->nodes, mesh->tets[tet], s->point) <= s->max_distance;
}

uint32_t fem_host_tet(fem_point_locator *locator, fem_vec3 point, fem_vec3 normal)
{
    const fem_mesh *mesh = &locator->embedder.mesh;
    uint32_t tet = fem_embed(&locator->embedder, point, NULL, NULL);
    if (tet == FEM_NONE) /* so far away that its distance overflows */
        return 0;
    if (!locator->overlaps || !locator->overlaps[tet])
        return tet;
    double distance = fem_tet_distance(mesh->nodes, mesh->tets[tet], point);
    query s = {locator, point, normal,
               distance + SAME_DISTANCE * fem_aabb_longest_side(fem_mesh_element_aabb(mesh, tet))};
    uint32_t triangle =
        fem_bvh_nearest(&locator->surface.tree, point, HUGE_VAL, to_facing_triangle, &s);
    if (triangle == FEM_NONE)
        return tet;
    uint32_t starts[3];
    for (int i = 0; i < 3; i++)
        starts[i] = locator->vertex_tets[locator->surface.mesh.triangles[triangle][i]];
    uint32_t beside =
        fem_tet_search_find(&locator->search, starts, 3, MAX_SEARCH_STEPS, contains_point, &s).tet;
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
