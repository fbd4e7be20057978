#include "metrics.h"

#include "base/map.h"
#include "base/random.h"
#include "geometry/triangle_bvh.h"
#include "skin/cut/predicates.h"

enum { ANCHOR_TRIES = 256 };
static const double AREA_PER_FACE = 0.3; /* wall area per tet face [mesh spacings^2] */
/* The wavelength follows a wall's width, up to a limit that keeps the skin near its tets. */
static const double WAVELENGTH_PER_WIDTH = 0.7, MAX_WAVELENGTH = 7 /* spacings */;
static const double WALL_REACH = 3; /* search radius from a face [mesh spacings] */

/* The anchor is the random point farthest from all walls, so that roughness cannot change its
 * region. Its label comes from the first wall that a ray from it hits. */
static bool find_anchor(fem_pattern *pattern, const fem_triangle_bvh *walls,
                        const mark_target *target)
{
    fem_random random = {0};
    fem_hit best = {.triangle = FEM_NONE};
    for (int i = 0; i < ANCHOR_TRIES; i++) {
        fem_vec3 point;
        for (int k = 0; k < 3; k++)
            point.at[k] =
                fem_random_between(&random, target->box.low.at[k], target->box.high.at[k]);
        fem_hit hit = fem_closest_point(walls, point, HUGE_VAL);
        if (hit.distance > best.distance) {
            best = hit;
            pattern->anchor = point;
        }
    }
    if (best.triangle == FEM_NONE)
        return false;
    fem_vec3 centre =
        fem_facet_centre(&pattern->walls, &pattern->walls.facets.items[best.triangle]);
    double inset = fem_min(0.5, best.distance / (fem_distance(centre, best.point) + best.distance));
    fem_vec3 aim = fem_add_scaled(best.point, inset / 2, fem_sub(centre, best.point));
    fem_vec3 way = fem_unit(fem_sub(aim, pattern->anchor));
    uint32_t first = fem_ray_cast(walls, pattern->anchor, way, HUGE_VAL).triangle;
    first = first == FEM_NONE ? best.triangle : first;
    bool in_front = fem_dot(way, fem_triangle_area(&walls->mesh, first)) < 0;
    pattern->anchor_label = pattern->walls.facets.items[first].sides[in_front];
    return true;
}

/* Size-weighted mean of the tet faces per wall, sum n^2 / sum n; 0 if there are none. */
static double faces_per_wall(const fem_pattern *pattern, const mark_target *target)
{
    uint32_t *sides = FEM_NEW(uint32_t, target->mesh.tet_count);
    fem_map counts = {0};
    double total = 0, squares = 0;
    fem_pattern_locate(pattern, target->centres, target->mesh.tet_count, sides);
    for (size_t face = 0; face < 4 * target->mesh.tet_count; face++) {
        if (!target_face_is_first(target, face) ||
            sides[face / 4] == sides[target->neighbours[face] / 4])
            continue;
        uint32_t *count =
            fem_map_at(&counts, fem_edge_key(sides[face / 4], sides[target->neighbours[face] / 4]));
        *count = *count == FEM_NONE ? 1 : *count + 1;
        squares += 2.0 * *count - 1;
        total++;
    }
    fem_map_free(&counts);
    free(sides);
    return total > 0 ? squares / total : 0;
}

/* A face is tested at the nearest point of a wall, so that a thin region round the wall works. */
static bool may_mark(const crack_surface *surface, const fem_triangle_bvh *walls,
                     const fem_region *within, const mark_target *target, size_t face)
{
    fem_vec3 point = target_face_point(target, face);
    fem_hit hit = fem_closest_point(walls, point, WALL_REACH * target->spacing);
    if (hit.triangle != FEM_NONE && surface->walls.facets.items[hit.triangle].source == FEM_NONE)
        return false;
    for (int i = 0; i < 3 && hit.triangle != FEM_NONE; i++)
        point.at[i] = fem_clamp(hit.point.at[i], target->box.low.at[i], target->box.high.at[i]);
    return fem_region_contains(within, point, target->size) &&
           (!surface->reaches || surface->reaches(surface->extent, point));
}

static uint8_t *find_guards(const crack_surface *surface, const fem_triangle_bvh *walls,
                            const fem_region *within, const mark_target *target)
{
    uint8_t *guards = FEM_NEW(uint8_t, target->mesh.tet_count);
    bool limited = surface->reaches || within->kind != FEM_REGION_ALL;
    for (size_t f = 0; f < surface->walls.facets.count; f++)
        limited |= surface->walls.facets.items[f].source == FEM_NONE;
    for (size_t face = 0; limited && face < 4 * target->mesh.tet_count; face++)
        if (target_face_is_first(target, face) && !may_mark(surface, walls, within, target, face)) {
            guards[face / 4] |= (uint8_t)(1U << face % 4);
            guards[target->neighbours[face] / 4] |= (uint8_t)(1U << target->neighbours[face] % 4);
        }
    return guards;
}

bool crack_measure(crack_metrics *metrics, const crack_surface *surface, const fem_region *within,
                   const mark_target *target)
{
    const fem_complex *drawn = &surface->walls;
    if (drawn->facets.count == 0)
        return false;
    fem_triangles mesh = {drawn->points.count, drawn->points.items, drawn->facets.count,
                          fem_alloc(drawn->facets.count, sizeof *mesh.triangles)};
    for (size_t i = 0; i < 3 * drawn->facets.count; i++)
        mesh.triangles[i / 3][i % 3] = drawn->facets.items[i / 3].corners[i % 3];
    fem_triangle_bvh walls = fem_triangle_bvh_build(mesh);
    metrics->pattern.walls = *drawn;
    double faces = find_anchor(&metrics->pattern, &walls, target)
                       ? faces_per_wall(&metrics->pattern, target)
                       : 0;
    metrics->wavelength =
        target->spacing *
        fem_min(WAVELENGTH_PER_WIDTH * sqrt(AREA_PER_FACE * faces), MAX_WAVELENGTH);
    metrics->guards = faces > 0 ? find_guards(surface, &walls, within, target) : NULL;
    fem_triangle_bvh_free(&walls);
    free(mesh.triangles);
    return faces > 0;
}
