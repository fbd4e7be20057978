/* A thin collider as a solid one. */
#include "collide/collider.h"

#include "geometry/triangles.h"

static fem_vec3 *normals_of(const fem_collider *middle, const fem_vec3 *points)
{
    fem_triangles mesh = {middle->vertex_count, (fem_vec3 *)points, middle->triangle_count,
                          middle->triangles};
    fem_vec3 *normals = FEM_NEW(fem_vec3, mesh.vertex_count);
    for (size_t t = 0; t < mesh.triangle_count; t++)
        for (int k = 0; k < 3; k++)
            normals[mesh.triangles[t][k]] =
                fem_add(normals[mesh.triangles[t][k]], fem_triangle_area(&mesh, t));
    for (size_t v = 0; v < mesh.vertex_count; v++)
        normals[v] = fem_unit(normals[v]);
    return normals;
}

static void add_triangle(fem_indices *corners, uint32_t a, uint32_t b, uint32_t c)
{
    FEM_PUSH(*corners, a);
    FEM_PUSH(*corners, b);
    FEM_PUSH(*corners, c);
}

fem_collider *fem_collider_close(const fem_collider *middle, const fem_vec3 *points,
                                 const fem_vec3 *rises)
{
    uint32_t count = (uint32_t)middle->vertex_count;
    fem_vec3 *before = normals_of(middle, middle->rest), *now = normals_of(middle, points);
    fem_vec3 *walls = FEM_NEW(fem_vec3, 2 * (size_t)count);
    for (size_t v = 0; v < count; v++) {
        fem_vec3 rise = fem_scale(now[v], middle->radii[v]);
        if (rises)
            rise = fem_add(rise, fem_add_scaled(rises[v], -middle->radii[v], before[v]));
        walls[v] = fem_add(points[v], rise);
        walls[count + v] = fem_sub(points[v], rise);
    }
    fem_indices corners = {0};
    for (uint32_t h = 0; h < 3 * middle->triangle_count; h++) {
        const uint32_t *own = middle->triangles[h / 3];
        uint32_t from = own[h % 3], to = own[(h + 1) % 3];
        if (h % 3 == 0) {
            add_triangle(&corners, own[0], own[1], own[2]);
            add_triangle(&corners, count + own[0], count + own[2], count + own[1]);
        }
        if (middle->twins[h] != FEM_NONE)
            continue;
        /* The shard across the crack runs the other way, and must split the rim alike. */
        bool rising =
            fem_dot(fem_sub(middle->rest[to], middle->rest[from]), fem_vec(0.41, 0.69, 0.6)) > 0;
        add_triangle(&corners, to, from, count + (rising ? from : to));
        add_triangle(&corners, rising ? to : from, count + from, count + to);
    }
    fem_collider *closed = fem_collider_new(walls, 2 * (size_t)count,
                                            (const uint32_t(*)[3])corners.items, corners.count / 3);
    free(corners.items);
    free(walls);
    free(before);
    free(now);
    return closed;
}
