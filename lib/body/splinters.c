#include "body/splinters.h"

#include "body/carving.h"
#include "body/dressing.h"
#include "cut/tidy.h"

#include <string.h>

/* In spacings of the mesh. Longer edges could not bend with it, and seams would show as creases. */
static const double LONGEST_EDGE = 1.5;
/* Of the diagonal: too small to see, yet large enough to survive export in single precision. */
static const double SHORTEST_EDGE = 2e-5;
static const float SAME_ATTRIBUTE = 1e-5F; /* rounding of normals and UVs */

typedef struct {
    fem_vec3 position;
    fem_dress dress;
    uint32_t cell, tet, host, site;
    uint32_t next; /* at the same point */
    bool inner;
} vertex;

typedef struct {
    uint32_t corners[3], look, twin;
} triangle;

typedef struct {
    const fem_carving *carving;
    const fem_cracks *cracks;
    const fem_hosts *hosts;
    uint32_t *point_vertices; /* the last of a chain */
    FEM_LIST(vertex) vertices;
    FEM_LIST(triangle) triangles;
} builder;

static bool same_dress(const fem_dress *a, const fem_dress *b)
{
    for (int i = 0; i < 3; i++)
        if (fabsf(a->normal[i] - b->normal[i]) > SAME_ATTRIBUTE)
            return false;
    return fabsf(a->uv[0] - b->uv[0]) <= SAME_ATTRIBUTE &&
           fabsf(a->uv[1] - b->uv[1]) <= SAME_ATTRIBUTE;
}

static uint32_t vertex_at(builder *work, uint32_t point, uint32_t cell, bool inner, fem_dress dress)
{
    uint32_t number = (uint32_t)work->vertices.count;
    vertex made = {.position = work->carving->complex.points.items[point],
                   .dress = dress,
                   .cell = cell,
                   .tet = FEM_NONE,
                   .host = work->carving->point_hosts[point],
                   .site = number,
                   .next = work->point_vertices[point],
                   .inner = inner};
    for (uint32_t v = made.next; v < number; v = work->vertices.items[v].next) {
        const vertex *old = &work->vertices.items[v];
        if (old->cell == cell && old->inner == inner && same_dress(&old->dress, &dress))
            return v;
        made.site = old->site;
        made.tet = old->cell == cell ? old->tet : made.tet;
    }
    if (made.tet == FEM_NONE)
        made.tet =
            fem_hosts_in_cell(work->hosts, made.position, made.host, work->cracks->tet_cells, cell);
    FEM_PUSH(work->vertices, made);
    return work->point_vertices[point] = number;
}

static void add_facet(builder *work, const fem_dresser *dresser, const fem_surface *model, size_t f)
{
    const fem_facet *facet = &work->carving->complex.facets.items[f];
    bool inner = fem_facet_is_inner(facet), wall = facet->sides[1] != FEM_NONE;
    uint32_t first = (uint32_t)work->triangles.count;
    triangle front = {.look = inner ? (uint32_t)model->look_count
                                    : model->triangle_looks[facet->source],
                      .twin = inner ? first + wall : FEM_NONE};
    triangle back = {.look = front.look, .twin = first};
    for (int i = 0; i < 3; i++) {
        fem_dress dress = fem_dresser_corner(dresser, f, i);
        front.corners[i] = vertex_at(work, facet->corners[i], facet->sides[0], inner, dress);
        if (wall)
            back.corners[(3 - i) % 3] =
                vertex_at(work, facet->corners[i], facet->sides[1], true, fem_dress_turned(dress));
    }
    FEM_PUSH(work->triangles, front);
    if (wall)
        FEM_PUSH(work->triangles, back);
}

static void store_vertices(fem_skin *skin, fem_pool *pool, const builder *work)
{
    fem_surface *surface = &skin->surface;
    size_t count = surface->vertex_count = work->vertices.count;
    surface->positions = FEM_TAKE(pool, fem_vec3, count);
    surface->normals = fem_pool_alloc(pool, count, sizeof *surface->normals);
    surface->uvs = fem_pool_alloc(pool, count, sizeof *surface->uvs);
    skin->vertex_tets = FEM_TAKE(pool, uint32_t, count);
    skin->vertex_hosts = FEM_TAKE(pool, uint32_t, count);
    skin->vertex_sites = FEM_TAKE(pool, uint32_t, count);
    for (size_t v = 0; v < count; v++) {
        const vertex *from = &work->vertices.items[v];
        surface->positions[v] = from->position;
        memcpy(surface->normals[v], from->dress.normal, sizeof surface->normals[v]);
        memcpy(surface->uvs[v], from->dress.uv, sizeof surface->uvs[v]);
        skin->vertex_tets[v] = from->tet;
        skin->vertex_hosts[v] = from->host;
        skin->vertex_sites[v] = from->site;
    }
}

static void store_triangles(fem_skin *skin, fem_pool *pool, const builder *work)
{
    fem_surface *surface = &skin->surface;
    size_t count = surface->triangle_count = work->triangles.count;
    surface->triangles = fem_pool_alloc(pool, count, sizeof *surface->triangles);
    surface->triangle_looks = FEM_TAKE(pool, uint32_t, count);
    surface->starts_quad = NULL;
    skin->triangle_twins = FEM_TAKE(pool, uint32_t, count);
    for (size_t t = 0; t < count; t++) {
        const triangle *from = &work->triangles.items[t];
        memcpy(surface->triangles[t], from->corners, sizeof from->corners);
        surface->triangle_looks[t] = from->look;
        skin->triangle_twins[t] = from->twin;
    }
}

void fem_skin_cut(fem_skin *skin, fem_pool *pool, const fem_cracks *cracks, fem_hosts *hosts,
                  const fem_binding *binding)
{
    const fem_surface model = skin->surface;
    const fem_mesh *mesh = &hosts->embedder.mesh;
    fem_vec3 size = fem_box_size(fem_box_of(model.positions, model.vertex_count));
    double edge = LONGEST_EDGE * fem_mesh_spacing(mesh),
           shortest = SHORTEST_EDGE * fem_length(size);
    fem_carving carving =
        fem_carve(&FEM_TRIANGLES_OF(model), cracks, hosts, (fem_detail){edge, edge, 0, true});
    fem_carving_assign(&carving, mesh, cracks->tet_cells);
    fem_complex_tidy(&carving.complex, (fem_tidying){shortest, 2 * edge, shortest, shortest, 0});

    double longest = fem_max(size.x, fem_max(size.y, size.z));
    fem_dresser *dresser = fem_dresser_new(&carving.complex, &model, cracks,
                                           binding->inner_tile > 0 ? binding->inner_tile : longest);
    builder work = {.carving = &carving, .cracks = cracks, .hosts = hosts};
    work.point_vertices = FEM_NEW(uint32_t, carving.complex.points.count);
    for (size_t p = 0; p < carving.complex.points.count; p++)
        work.point_vertices[p] = FEM_NONE;
    for (int inner = 0; inner < 2; inner++)
        for (size_t f = 0; f < carving.complex.facets.count; f++)
            if (fem_facet_is_inner(&carving.complex.facets.items[f]) == inner)
                add_facet(&work, dresser, &model, f);
    store_vertices(skin, pool, &work);
    store_triangles(skin, pool, &work);
    fem_surface_add_inner_look(&skin->surface, pool, &model, binding);

    free(work.point_vertices);
    free(work.vertices.items);
    free(work.triangles.items);
    fem_dresser_free(dresser);
    fem_carving_free(&carving);
}
