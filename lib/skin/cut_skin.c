#include "skin/cut_skin.h"

#include "skin/attributes.h"
#include "skin/cut/cleanup.h"
#include "skin/prefracture.h"

#include <string.h>

/* In spacings of the mesh. Longer edges could not bend with it, and seams would show as creases. */
static const double LONGEST_EDGE = 1.5;
/* Of the diagonal: too small to see, yet large enough to survive export in single precision. */
static const double SHORTEST_EDGE = 2e-5;
static const float SAME_ATTRIBUTE = 1e-5F; /* rounding of normals and UVs */

typedef struct {
    fem_vec3 position;
    fem_attributes attributes;
    uint32_t cell, tet, host, site;
    uint32_t next; /* at the same point */
    bool inner;
} vertex;

typedef struct {
    uint32_t corners[3], material, part, twin;
} triangle;

typedef struct {
    const fem_prefracture *cut;
    const fem_cracks *cracks;
    const fem_point_locator *locator;
    uint32_t *point_vertices; /* the last of a chain */
    uint32_t *cell_parts;     /* a part that the cell's outside has, for its inner faces */
    FEM_LIST(vertex) vertices;
    FEM_LIST(triangle) triangles;
} builder;

static uint32_t vertex_at(builder *work, uint32_t point, uint32_t cell, bool inner,
                          fem_attributes attributes)
{
    uint32_t number = (uint32_t)work->vertices.count;
    vertex made = {.position = work->cut->complex.points.items[point],
                   .attributes = attributes,
                   .cell = cell,
                   .tet = FEM_NONE,
                   .host = work->cut->point_hosts[point],
                   .site = number,
                   .next = work->point_vertices[point],
                   .inner = inner};
    for (uint32_t v = made.next; v < number; v = work->vertices.items[v].next) {
        const vertex *old = &work->vertices.items[v];
        if (old->cell == cell && old->inner == inner &&
            fem_attributes_distance(&old->attributes, &attributes) <= SAME_ATTRIBUTE)
            return v;
        made.site = old->site;
        made.tet = old->cell == cell ? old->tet : made.tet;
    }
    if (made.tet == FEM_NONE)
        made.tet = fem_host_tet_in_cell(work->locator, made.position, made.host,
                                        work->cracks->tet_cells, cell);
    FEM_PUSH(work->vertices, made);
    return work->point_vertices[point] = number;
}

static void add_facet(builder *work, const fem_attribute_mapper *mapper, const fem_surface *model,
                      size_t f)
{
    const fem_facet *facet = &work->cut->complex.facets.items[f];
    bool inner = fem_facet_is_inner(facet), wall = facet->sides[1] != FEM_NONE;
    uint32_t first = (uint32_t)work->triangles.count;
    triangle front = {.material = inner ? (uint32_t)model->material_count
                                        : model->triangle_materials[facet->source],
                      .twin = inner ? first + wall : FEM_NONE};
    triangle back = {.material = front.material, .twin = first};
    if (!inner && model->triangle_parts)
        work->cell_parts[facet->sides[0]] = model->triangle_parts[facet->source];
    front.part = work->cell_parts[facet->sides[0]];
    back.part = wall ? work->cell_parts[facet->sides[1]] : 0;
    for (int i = 0; i < 3; i++) {
        fem_attributes attributes = fem_attributes_at_corner(mapper, f, i);
        front.corners[i] = vertex_at(work, facet->corners[i], facet->sides[0], inner, attributes);
        if (wall)
            back.corners[(3 - i) % 3] = vertex_at(work, facet->corners[i], facet->sides[1], true,
                                                  fem_attributes_flipped(attributes));
    }
    FEM_PUSH(work->triangles, front);
    if (wall)
        FEM_PUSH(work->triangles, back);
}

static void store(fem_skin *skin, fem_pool *pool, const builder *work)
{
    fem_surface *surface = &skin->surface;
    size_t count = work->vertices.count;
    fem_surface_reserve(surface, pool, count, work->triangles.count, true);
    surface->vertex_count = count;
    skin->vertex_tets = FEM_TAKE(pool, uint32_t, count);
    skin->vertex_hosts = FEM_TAKE(pool, uint32_t, count);
    skin->vertex_sites = FEM_TAKE(pool, uint32_t, count);
    for (size_t v = 0; v < count; v++) {
        const vertex *from = &work->vertices.items[v];
        surface->positions[v] = from->position;
        fem_attributes_store(surface, v, &from->attributes);
        skin->vertex_tets[v] = from->tet;
        skin->vertex_hosts[v] = from->host;
        skin->vertex_sites[v] = from->site;
    }
    count = surface->triangle_count = work->triangles.count;
    skin->triangle_twins = FEM_TAKE(pool, uint32_t, count);
    for (size_t t = 0; t < count; t++) {
        const triangle *from = &work->triangles.items[t];
        memcpy(surface->triangles[t], from->corners, sizeof from->corners);
        surface->triangle_materials[t] = from->material;
        if (surface->triangle_parts)
            surface->triangle_parts[t] = from->part;
        skin->triangle_twins[t] = from->twin;
    }
}

void fem_skin_cut(fem_skin *skin, fem_pool *pool, const fem_cracks *cracks,
                  fem_point_locator *locator, const fem_skin_options *options)
{
    const fem_surface model = skin->surface;
    const fem_mesh *mesh = &locator->embedder.mesh;
    fem_aabb bounds = fem_aabb_of(model.positions, model.vertex_count);
    double edge = LONGEST_EDGE * fem_mesh_spacing(mesh);
    double shortest = SHORTEST_EDGE * fem_aabb_diagonal(bounds);
    fem_prefracture cut = fem_prefracture_build(&FEM_TRIANGLES_OF(model), cracks, locator,
                                                (fem_cut_detail){edge, edge, 0, true});
    fem_prefracture_assign(&cut, mesh, cracks->tet_cells);
    fem_complex_clean_up(&cut.complex,
                         (fem_cleanup_limits){shortest, 2 * edge, shortest, shortest, 0});

    double tile = options->inner_tile > 0 ? options->inner_tile : fem_aabb_longest_side(bounds);
    fem_attribute_mapper *mapper = fem_attribute_mapper_new(&cut.complex, &model, cracks, tile);
    builder work = {.cut = &cut, .cracks = cracks, .locator = locator};
    work.cell_parts = FEM_NEW(uint32_t, cracks->cell_count);
    work.point_vertices = FEM_NEW(uint32_t, cut.complex.points.count);
    for (size_t p = 0; p < cut.complex.points.count; p++)
        work.point_vertices[p] = FEM_NONE;
    for (int inner = 0; inner < 2; inner++)
        for (size_t f = 0; f < cut.complex.facets.count; f++)
            if (fem_facet_is_inner(&cut.complex.facets.items[f]) == inner)
                add_facet(&work, mapper, &model, f);
    store(skin, pool, &work);

    fem_surface_add_inner_material(&skin->surface, pool, &model, options);

    fem_free(work.cell_parts);
    fem_free(work.point_vertices);
    fem_free(work.vertices.items);
    fem_free(work.triangles.items);
    fem_attribute_mapper_free(mapper);
    fem_prefracture_free(&cut);
}
