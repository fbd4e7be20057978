/* Extruding a thin collider's mid-surface to the two surfaces of its wall. */
#include "collide/collider.h"

#include "import/repair/remesh.h"

/* The RMS error allowed in simplifying a rigid fragment, as fractions of the wall's mean thickness
 * and of its minimum. */
static const double MEAN_ERROR = 0.125, THINNEST_ERROR = 0.25;

static fem_vec3 *normals_of(const sim_collider *thin, const fem_vec3 *points)
{
    fem_vec3 *normals = FEM_NEW(fem_vec3, thin->vertex_count);
    for (size_t t = 0; t < thin->triangle_count; t++) {
        const uint32_t *v = thin->triangles[t];
        fem_vec3 area = fem_scale(sim_triangle_cross(points, v), 0.5);
        for (int k = 0; k < 3; k++)
            normals[v[k]] = fem_add(normals[v[k]], area);
    }
    for (size_t v = 0; v < thin->vertex_count; v++)
        normals[v] = fem_unit(normals[v]);
    return normals;
}

void sim_collider_mid_surface(const sim_collider *thin, fem_vec3 *points)
{
    fem_vec3 *before = normals_of(thin, thin->rest), *now = normals_of(thin, points);
    for (size_t v = 0; v < thin->vertex_count; v++)
        points[v] = fem_add_scaled(points[v], thin->radii[v], fem_sub(before[v], now[v]));
    fem_free(before);
    fem_free(now);
}

static void add_triangle(fem_indices *corners, uint32_t a, uint32_t b, uint32_t c)
{
    FEM_PUSH(*corners, a);
    FEM_PUSH(*corners, b);
    FEM_PUSH(*corners, c);
}

/* A rigid fragment needs only enough triangles for its shape: about a quarter of them. */
static void coarsen(fem_triangles *mesh, const sim_collider *thin)
{
    double mean = 0, min = HUGE_VAL;
    for (size_t v = 0; v < thin->vertex_count; v++) {
        mean += 2 * (double)thin->radii[v] / (double)thin->vertex_count;
        min = fem_min(min, 2 * thin->radii[v]);
    }
    double tolerance = fem_min(MEAN_ERROR * mean, THINNEST_ERROR * min);
    fem_simplify(mesh, (fem_simplify_options){tolerance, HUGE_VAL, HUGE_VAL, SIZE_MAX,
                                              .max_tolerance = tolerance});
}

static sim_collider *collider_of(const fem_triangles *mesh)
{
    return sim_collider_new(mesh->positions, mesh->vertex_count,
                            (const uint32_t(*)[3])mesh->triangles, mesh->triangle_count);
}

sim_collider *sim_collider_extrude(const sim_collider *thin, const fem_vec3 *points,
                                   const fem_vec3 *offsets)
{
    uint32_t count = (uint32_t)thin->vertex_count;
    fem_vec3 *before = normals_of(thin, thin->rest), *now = normals_of(thin, points);
    fem_vec3 *positions = FEM_NEW(fem_vec3, 2 * (size_t)count);
    for (size_t v = 0; v < count; v++) {
        fem_vec3 offset = fem_scale(now[v], thin->radii[v]);
        if (offsets)
            offset = fem_add(offset, fem_add_scaled(offsets[v], -thin->radii[v], before[v]));
        positions[v] = fem_add(points[v], offset);
        positions[count + v] = fem_sub(points[v], offset);
    }
    fem_indices corners = {0};
    for (uint32_t h = 0; h < 3 * thin->triangle_count; h++) {
        const uint32_t *own = thin->triangles[h / 3];
        uint32_t from = own[h % 3], to = own[(h + 1) % 3];
        if (h % 3 == 0) {
            add_triangle(&corners, own[0], own[1], own[2]);
            add_triangle(&corners, count + own[0], count + own[2], count + own[1]);
        }
        if (thin->twins[h] != FEM_NONE)
            continue;
        /* The fragment across the crack has this edge reversed, and needs the same diagonal. */
        bool rising =
            fem_dot(fem_sub(thin->rest[to], thin->rest[from]), fem_vec(0.41, 0.69, 0.6)) > 0;
        add_triangle(&corners, to, from, count + (rising ? from : to));
        add_triangle(&corners, rising ? to : from, count + from, count + to);
    }
    fem_triangles mesh = {2 * (size_t)count, positions, corners.count / 3,
                          (uint32_t(*)[3])corners.items};
    sim_collider *full = collider_of(&mesh);
    coarsen(&mesh, thin);
    sim_collider *closed = collider_of(&mesh);
    closed->full = full;
    closed->box = fem_aabb_union(closed->box, full->box);
    closed->radius = fem_max(closed->radius, full->radius);
    fem_triangles_free(&mesh);
    fem_free(before);
    fem_free(now);
    return closed;
}
