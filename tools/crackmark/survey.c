#include "survey.h"

#include "base/map.h"
#include "base/random.h"
#include "geometry/triangle_bvh.h"
#include "skin/cut/predicates.h"

enum { ANCHOR_TRIES = 256 };
static const double AREA_PER_FACE = 0.3; /* of wall, in square spacings of the mesh */
/* Bumps are about as wide as a wall, but not so large that the skin strays far from its tets. */
static const double GRAIN_PER_WIDTH = 0.7, LARGEST_GRAIN = 7 /* spacings */;
static const double WALL_REACH = 3; /* spacings: a face farther off stands for no point of a wall */

/* The anchor is as far from every wall as can be found, so roughening leaves it in its region. Its
 * label is on the near side of the first wall that a ray from it meets. */
static bool find_anchor(fem_pattern *pattern, const fem_triangle_bvh *walls, const fem_stock *stock)
{
    fem_random random = {0};
    fem_hit best = {.triangle = FEM_NONE};
    for (int i = 0; i < ANCHOR_TRIES; i++) {
        fem_vec3 point;
        for (int k = 0; k < 3; k++)
            point.at[k] = fem_random_between(&random, stock->box.low.at[k], stock->box.high.at[k]);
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

/* The number of mesh faces on the wall that a typical one of them is on; 0 if there are none. */
static double faces_per_wall(const fem_pattern *pattern, const fem_stock *stock)
{
    uint32_t *sides = FEM_NEW(uint32_t, stock->mesh.tet_count);
    fem_map counts = {0};
    double total = 0, squares = 0;
    fem_pattern_locate(pattern, stock->centres, stock->mesh.tet_count, sides);
    for (size_t face = 0; face < 4 * stock->mesh.tet_count; face++) {
        if (!fem_stock_face_leads(stock, face) ||
            sides[face / 4] == sides[stock->neighbours[face] / 4])
            continue;
        uint32_t *count =
            fem_map_at(&counts, fem_edge_key(sides[face / 4], sides[stock->neighbours[face] / 4]));
        *count = *count == FEM_NONE ? 1 : *count + 1;
        squares += 2.0 * *count - 1;
        total++;
    }
    fem_map_free(&counts);
    free(sides);
    return total > 0 ? squares / total : 0;
}

/* A face is judged by the point of the wall that it stands for, so a region may hug the wall. */
static bool may_mark(const fem_draft *draft, const fem_triangle_bvh *walls,
                     const fem_region *within, const fem_stock *stock, size_t face)
{
    fem_vec3 point = fem_stock_face_point(stock, face);
    fem_hit hit = fem_closest_point(walls, point, WALL_REACH * stock->spacing);
    if (hit.triangle != FEM_NONE && draft->walls.facets.items[hit.triangle].source == FEM_NONE)
        return false;
    for (int i = 0; i < 3 && hit.triangle != FEM_NONE; i++)
        point.at[i] = fem_clamp(hit.point.at[i], stock->box.low.at[i], stock->box.high.at[i]);
    return fem_region_contains(within, point, stock->size) &&
           (!draft->reaches || draft->reaches(draft->extent, point));
}

static uint8_t *find_guards(const fem_draft *draft, const fem_triangle_bvh *walls,
                            const fem_region *within, const fem_stock *stock)
{
    uint8_t *guards = FEM_NEW(uint8_t, stock->mesh.tet_count);
    bool limited = draft->reaches || within->kind != FEM_REGION_ALL;
    for (size_t f = 0; f < draft->walls.facets.count; f++)
        limited |= draft->walls.facets.items[f].source == FEM_NONE;
    for (size_t face = 0; limited && face < 4 * stock->mesh.tet_count; face++)
        if (fem_stock_face_leads(stock, face) && !may_mark(draft, walls, within, stock, face)) {
            guards[face / 4] |= (uint8_t)(1U << face % 4);
            guards[stock->neighbours[face] / 4] |= (uint8_t)(1U << stock->neighbours[face] % 4);
        }
    return guards;
}

bool fem_survey_draft(fem_survey *survey, const fem_draft *draft, const fem_region *within,
                      const fem_stock *stock)
{
    const fem_complex *drawn = &draft->walls;
    if (drawn->facets.count == 0)
        return false;
    fem_triangles mesh = {drawn->points.count, drawn->points.items, drawn->facets.count,
                          fem_alloc(drawn->facets.count, sizeof *mesh.triangles)};
    for (size_t i = 0; i < 3 * drawn->facets.count; i++)
        mesh.triangles[i / 3][i % 3] = drawn->facets.items[i / 3].corners[i % 3];
    fem_triangle_bvh walls = fem_triangle_bvh_build(mesh);
    survey->pattern.walls = *drawn;
    double faces =
        find_anchor(&survey->pattern, &walls, stock) ? faces_per_wall(&survey->pattern, stock) : 0;
    survey->grain =
        stock->spacing * fem_min(GRAIN_PER_WIDTH * sqrt(AREA_PER_FACE * faces), LARGEST_GRAIN);
    survey->guards = faces > 0 ? find_guards(draft, &walls, within, stock) : NULL;
    fem_triangle_bvh_free(&walls);
    free(mesh.triangles);
    return faces > 0;
}
