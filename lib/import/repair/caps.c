#include "geometry/half_edge.h"
#include "geometry/polygon.h"
#include "import/repair/patches.h"

/* The start of each half-edge that no opposite half-edge cancels, or FEM_NONE. */
static uint32_t *boundary_starts(const fem_triangles *mesh)
{
    uint32_t count = (uint32_t)(3 * mesh->triangle_count), *rings = fem_triangles_edge_rings(mesh);
    uint32_t *starts = fem_copy(mesh->triangles, count, sizeof(uint32_t));
    for (uint32_t edge = 0; edge < count; edge++)
        for (uint32_t other = rings[edge]; other != edge && starts[edge] != FEM_NONE;
             other = rings[other])
            if (starts[other] != FEM_NONE && starts[other] != starts[edge])
                starts[edge] = starts[other] = FEM_NONE;
    fem_free(rings);
    return starts;
}

/* A fan from the centroid if the loop is star-shaped from there, and else ear clipping. */
static void cap_loop(fem_builder *out, const uint32_t *loop, size_t count)
{
    fem_vec3 *points = FEM_NEW(fem_vec3, count), centre = {0};
    for (size_t i = 0; i < count; i++) {
        points[i] = out->positions.items[loop[i]];
        centre = fem_add_scaled(centre, 1 / (double)count, points[i]);
    }
    fem_vec3 area = fem_polygon_area(points, count);
    double backwards = 0;
    for (size_t i = 0; i < count; i++) {
        fem_vec3 fan_area =
            fem_cross(fem_sub(points[i], centre), fem_sub(points[(i + 1) % count], centre));
        backwards -= fem_min(0, fem_dot(fan_area, area));
    }
    if (count > 3 && backwards <= 1e-3 * fem_dot(area, area)) {
        for (size_t i = 0; i < count; i++)
            fem_builder_add(out, (uint32_t)out->positions.count, loop[(i + 1) % count], loop[i]);
        FEM_PUSH(out->positions, centre);
    } else {
        uint32_t(*triangles)[3] = fem_alloc(count, sizeof *triangles);
        fem_polygon_triangulate(triangles, points, count);
        for (size_t t = 0; t + 2 < count; t++)
            fem_builder_add(out, loop[triangles[t][0]], loop[triangles[t][2]],
                            loop[triangles[t][1]]);
        fem_free(triangles);
    }
    fem_free(points);
}

size_t fem_cap_holes(fem_triangles *mesh)
{
    uint32_t *starts = boundary_starts(mesh);
    fem_groups leaving = fem_groups_by_label(starts, 3 * mesh->triangle_count, mesh->vertex_count);
    uint32_t *taken = FEM_NEW(uint32_t, mesh->vertex_count);  /* of the edges leaving each vertex */
    uint32_t *places = FEM_NEW(uint32_t, mesh->vertex_count); /* on the path, plus 1 */
    fem_indices path = {0};
    fem_builder out = {0};
    fem_builder_append(&out, mesh);
    size_t holes = 0;
    /* As many boundary edges enter a vertex as leave it, so a walk can stop only where it began. */
    for (uint32_t first = 0; first < mesh->vertex_count; first++)
        for (uint32_t v = first; leaving.start[v] + taken[v] < leaving.start[v + 1];) {
            FEM_PUSH(path, v);
            places[v] = (uint32_t)path.count;
            v = fem_half_edge_end(mesh, leaving.members[leaving.start[v] + taken[v]++]);
            if (!places[v])
                continue;
            size_t from = places[v] - 1;
            cap_loop(&out, path.items + from, path.count - from);
            holes++;
            while (path.count > from)
                places[path.items[--path.count]] = 0;
        }
    fem_free(path.items);
    fem_free(places);
    fem_free(taken);
    fem_groups_free(&leaving);
    fem_free(starts);
    fem_triangles_free(mesh);
    *mesh = fem_builder_mesh(&out);
    return holes;
}
