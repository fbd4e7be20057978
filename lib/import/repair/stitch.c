#include "geometry/half_edge.h"
#include "geometry/weld.h"
#include "import/repair/patches.h"

/* The gaps that are tried, as shares of the model's size. */
static const double GAPS[] = {1e-5, 1e-4, 1e-3};

/* Counts the boundary edges, and marks their ends if `ends` is given. A collapsed triangle counts
 * as three, so that collapsing the mesh is not mistaken for closing it. */
static size_t count_boundary_edges(const fem_triangles *mesh, bool *ends)
{
    uint32_t *rings = fem_triangles_edge_rings(mesh);
    size_t count = 0;
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        uint32_t start = fem_half_edge_start(mesh, edge), end = fem_half_edge_end(mesh, edge);
        if (start == end) {
            count += 3;
        } else if (rings[edge] == edge) {
            count++;
            if (ends)
                ends[start] = ends[end] = true;
        }
    }
    fem_free(rings);
    return count;
}

/* A copy whose triangles use the first of each cluster of the marked vertices. */
static fem_triangles join_within(const fem_triangles *mesh, const bool *marked, double gap)
{
    fem_vec3 *points = FEM_NEW(fem_vec3, mesh->vertex_count);
    size_t count = 0, place_count;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (marked[v])
            points[count++] = mesh->positions[v];
    uint32_t *places = fem_weld(points, count, gap, &place_count);
    uint32_t *firsts = FEM_NEW(uint32_t, place_count);
    uint32_t *numbers = FEM_NEW(uint32_t, mesh->vertex_count);
    for (uint32_t v = 0, point = 0, seen = 0; v < mesh->vertex_count; v++) {
        if (marked[v] && places[point] == seen)
            firsts[seen++] = v;
        numbers[v] = marked[v] ? firsts[places[point++]] : v;
    }
    fem_triangles joined = fem_triangles_copy(mesh);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        joined.triangles[i / 3][i % 3] = numbers[mesh->triangles[i / 3][i % 3]];
    fem_free(numbers);
    fem_free(firsts);
    fem_free(places);
    fem_free(points);
    return joined;
}

void fem_stitch_gaps(fem_triangles *mesh, fem_text *notes)
{
    double size = fem_aabb_diagonal(fem_aabb_of(mesh->positions, mesh->vertex_count));
    bool *ends = FEM_NEW(bool, mesh->vertex_count);
    size_t fewest = count_boundary_edges(mesh, ends);
    fem_triangles best = {0};
    for (size_t i = 0; i < FEM_COUNT(GAPS) && fewest > 0; i++) {
        fem_triangles joined = join_within(mesh, ends, GAPS[i] * size);
        size_t left = count_boundary_edges(&joined, NULL);
        if (2 * left < fewest) { /* less than that is chance, not a seam */
            fem_triangles_free(&best);
            best = joined;
            fewest = left;
        } else {
            fem_triangles_free(&joined);
        }
    }
    fem_free(ends);
    if (best.triangle_count == 0)
        return;
    fem_triangles_free(mesh);
    *mesh = best;
    fem_text_add(notes, "stitched hairline gaps between triangles\n");
}
