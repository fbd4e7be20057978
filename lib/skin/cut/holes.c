#include "skin/cut/holes.h"

#include "base/map.h"
#include "base/sets.h"
#include "geometry/weld.h"

/* Of the diagonal. The two sides of a UV seam may differ by the rounding of a model file. */
static const double SAME_PLACE = 5e-7;
/* Of a part's own area: half a sphere has 0.5, and a sheet 1. */
static const double MAX_CAP_AREA = 0.55;

fem_complex fem_complex_of_surface(const fem_triangles *surface)
{
    fem_aabb box = fem_aabb_of(surface->positions, surface->vertex_count);
    fem_triangles welded = fem_triangles_weld(surface, SAME_PLACE * fem_aabb_diagonal(box));
    fem_complex solid = {0};
    for (size_t v = 0; v < welded.vertex_count; v++)
        fem_complex_add_point(&solid, welded.positions[v]);
    for (uint32_t t = 0; t < welded.triangle_count; t++) {
        const uint32_t *at = welded.triangles[t];
        if (at[0] != at[1] && at[1] != at[2] && at[2] != at[0])
            FEM_PUSH(solid.facets,
                     (fem_facet){{at[0], at[1], at[2]}, {0, FEM_NONE}, FEM_NONE, t, false});
    }
    fem_triangles_free(&welded);
    return solid;
}

void fem_complex_boundary_loops(fem_loops *loops, const fem_complex *solid)
{
    typedef struct {
        fem_directed_edge edge;
        int32_t surplus; /* half-edges that run this way, less those that run back */
    } edge_balance;
    FEM_LIST(edge_balance) edges = {0};
    fem_map numbers = {0};
    FEM_RESERVE(edges, 2 * solid->facets.count);
    for (size_t i = 0; i < 3 * solid->facets.count; i++) {
        const uint32_t *corners = solid->facets.items[i / 3].corners;
        fem_directed_edge half_edge = {corners[i % 3], corners[(i + 1) % 3]};
        uint32_t *number = fem_map_at(&numbers, fem_edge_key(half_edge.from, half_edge.to));
        if (*number == FEM_NONE) {
            *number = (uint32_t)edges.count;
            FEM_PUSH(edges, (edge_balance){half_edge, 0});
        }
        edges.items[*number].surplus += edges.items[*number].edge.from == half_edge.from ? 1 : -1;
    }
    fem_directed_edges missing = {0};
    for (size_t e = 0; e < edges.count; e++) {
        fem_directed_edge edge = edges.items[e].edge, back = {edge.to, edge.from};
        for (int32_t times = abs(edges.items[e].surplus); times > 0; times--)
            FEM_PUSH(missing, edges.items[e].surplus > 0 ? back : edge);
    }
    fem_loops_trace(loops, &missing);
    fem_free(missing.items);
    fem_free(edges.items);
    fem_map_free(&numbers);
}

void fem_complex_cap_holes(fem_complex *solid)
{
    const fem_facet cap = {.sides = {0, FEM_NONE}, .crack = FEM_NONE, .source = FEM_NONE};
    fem_loops loops = {0};
    fem_complex_boundary_loops(&loops, solid);
    for (size_t r = 0; r < loops.count; r++) {
        const uint32_t *loop = loops.points.items + loops.starts.items[r];
        size_t size = loops.starts.items[r + 1] - loops.starts.items[r];
        fem_vec3 sum = fem_vec(0, 0, 0);
        for (size_t i = 0; i < size; i++)
            sum = fem_add(sum, solid->points.items[loop[i]]);
        uint32_t centre = fem_complex_add_point(solid, fem_scale(sum, 1 / (double)size));
        for (size_t i = 0; i < size; i++)
            FEM_PUSH(solid->facets, fem_facet_on(cap, centre, loop[i], loop[(i + 1) % size]));
    }
    fem_loops_free(&loops);
}

uint32_t *fem_complex_parts(const fem_complex *complex, size_t *part_count)
{
    uint32_t *parts = fem_sets_new(complex->points.count);
    for (size_t f = 0; f < complex->facets.count; f++)
        for (int i = 1; i < 3; i++)
            fem_sets_join(parts, complex->facets.items[f].corners[0],
                          complex->facets.items[f].corners[i]);
    *part_count = fem_sets_number(parts, complex->points.count);
    return parts;
}

void fem_complex_mark_sheets(fem_complex *solid)
{
    size_t part_count = 0, kept = 0;
    uint32_t *parts = fem_complex_parts(solid, &part_count);
    double *excess = FEM_NEW(double, part_count);
    for (size_t f = 0; f < solid->facets.count; f++) {
        const fem_facet *facet = &solid->facets.items[f];
        excess[parts[facet->corners[0]]] += fem_length(fem_facet_area(solid, facet)) *
                                            (facet->source == FEM_NONE ? 1 : -MAX_CAP_AREA);
    }
    for (size_t f = 0; f < solid->facets.count; f++) {
        fem_facet facet = solid->facets.items[f];
        facet.is_sheet = excess[parts[facet.corners[0]]] > 0;
        if (!facet.is_sheet || facet.source != FEM_NONE)
            solid->facets.items[kept++] = facet;
    }
    solid->facets.count = kept;
    fem_free(excess);
    fem_free(parts);
}
