#include "geometry/triangles.h"

#include "geometry/half_edge.h"

fem_triangles fem_triangles_copy(const fem_triangles *mesh)
{
    return (fem_triangles){
        mesh->vertex_count, fem_copy(mesh->positions, mesh->vertex_count, sizeof(fem_vec3)),
        mesh->triangle_count,
        fem_copy(mesh->triangles, mesh->triangle_count, sizeof *mesh->triangles)};
}

void fem_triangles_free(fem_triangles *mesh)
{
    fem_free(mesh->positions);
    fem_free(mesh->triangles);
    *mesh = (fem_triangles){0};
}

void fem_triangles_drop_unused(fem_triangles *mesh)
{
    uint32_t *numbers = FEM_NEW(uint32_t, mesh->vertex_count), kept = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        numbers[mesh->triangles[i / 3][i % 3]] = 1;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (numbers[v]) {
            mesh->positions[kept] = mesh->positions[v];
            numbers[v] = kept++;
        }
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        mesh->triangles[i / 3][i % 3] = numbers[mesh->triangles[i / 3][i % 3]];
    mesh->vertex_count = kept;
    fem_free(numbers);
}

double fem_triangles_area(const fem_triangles *mesh)
{
    double area = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        area += fem_length(fem_triangle_area(mesh, t));
    return area;
}

double fem_triangles_volume(const fem_triangles *mesh)
{
    double volume = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        /* Measured from a vertex, since the origin may be far away. */
        fem_vec3 arm = fem_sub(fem_triangle_corner(mesh, t, 0), fem_triangle_corner(mesh, 0, 0));
        volume += fem_dot(arm, fem_triangle_area(mesh, t));
    }
    return volume / 3;
}

uint32_t *fem_triangles_edge_rings(const fem_triangles *mesh)
{
    size_t count = 3 * mesh->triangle_count;
    uint32_t *rings = FEM_NEW(uint32_t, count), *high = FEM_NEW(uint32_t, count);
    for (uint32_t edge = 0; edge < count; edge++) {
        uint32_t a = fem_half_edge_start(mesh, edge), b = fem_half_edge_end(mesh, edge);
        rings[edge] = FEM_MIN(a, b);
        high[edge] = FEM_MAX(a, b);
    }
    fem_groups from = fem_groups_by_label(rings, count, mesh->vertex_count);
    uint32_t *latest =
        FEM_NEW(uint32_t, mesh->vertex_count); /* a half-edge plus 1, by its high end */
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        for (uint32_t i = from.start[v]; i < from.start[v + 1]; i++) {
            uint32_t edge = from.members[i], before = latest[high[edge]];
            rings[edge] = before ? rings[before - 1] : edge;
            if (before)
                rings[before - 1] = edge;
            latest[high[edge]] = edge + 1;
        }
        for (uint32_t i = from.start[v]; i < from.start[v + 1]; i++)
            latest[high[from.members[i]]] = 0;
    }
    fem_groups_free(&from);
    fem_free(latest);
    fem_free(high);
    return rings;
}

bool fem_triangles_closed(const fem_triangles *mesh)
{
    uint32_t *rings = fem_triangles_edge_rings(mesh);
    bool closed = true;
    for (uint32_t edge = 0; closed && edge < 3 * mesh->triangle_count; edge++)
        closed = fem_half_edge_twin(mesh, rings, edge) != FEM_NONE;
    fem_free(rings);
    return closed;
}

fem_vec3 fem_triangle_closest(fem_vec3 a, fem_vec3 b, fem_vec3 c, fem_vec3 point)
{
    const fem_vec3 corners[4] = {a, b, c, a};
    fem_vec3 normal = fem_cross(fem_sub(b, a), fem_sub(c, a)), best = a;
    double normal_squared = fem_dot(normal, normal), least = HUGE_VAL;
    /* The answer lies on an edge that the point is outside of, or else in the plane. */
    for (int i = 0; i < 3; i++) {
        fem_vec3 edge = fem_sub(corners[i + 1], corners[i]), arm = fem_sub(point, corners[i]);
        if (fem_dot(fem_cross(edge, arm), normal) > 0)
            continue;
        double length_squared = fem_dot(edge, edge);
        double along =
            length_squared > 0 ? fem_clamp(fem_dot(arm, edge) / length_squared, 0, 1) : 0;
        fem_vec3 gap = fem_add_scaled(arm, -along, edge);
        if (fem_dot(gap, gap) < least) {
            least = fem_dot(gap, gap);
            best = fem_add_scaled(corners[i], along, edge);
        }
    }
    if (least < HUGE_VAL)
        return best;
    return fem_add_scaled(point, -fem_dot(fem_sub(point, a), normal) / normal_squared, normal);
}
