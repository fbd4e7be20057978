#include "cells.h"

#include "base/map.h"
#include "base/sets.h"
#include "crack_list.h"
#include "geometry/triangle_bvh.h"

enum { LONGEST_CHAIN = 40 };

typedef struct {
    const fem_cracks *cracks;
    fem_triangles walls;
    fem_bvh bvh;
    fem_map firsts; /* pair of regions -> head of a list of their walls */
    uint32_t *nexts;

    /* The query. Sides of FEM_NONE accept any wall of the crack. */
    uint32_t crack, sides[2];
} wall_search;

/* Timed cracks rank first, as they must part cleanly; then thresholds; then strengths. */
static bool opens_sooner(const fem_cracks *cracks, size_t a, size_t b)
{
    if (cracks->triggers[a] != cracks->triggers[b])
        return cracks->triggers[a] > cracks->triggers[b];
    return cracks->trigger_values[a] < cracks->trigger_values[b];
}

/* The single-surface crack with a time or threshold trigger between two cells, or FEM_NONE. */
static uint32_t notch_between(const fem_cracks *cracks, const bool *cellular, const cell_set *cells,
                              uint32_t own, uint32_t other)
{
    for (uint32_t crack = 0; crack < cracks->crack_count; crack++)
        if (!cellular[crack] && cracks->triggers[crack] != FEM_TRIGGER_STRENGTH &&
            cell_region(cells, own, crack) != cell_region(cells, other, crack))
            return crack;
    return FEM_NONE;
}

/* The crack of each inner face (at its lower index), or FEM_NONE. A cell pattern that breaks by
 * strength also takes a notch's surface beyond its tip, so that the notch can propagate. */
static uint32_t *choose_cracks(const fem_cracks *cracks, size_t *face_counts,
                               const mark_target *target, const cell_set *cells,
                               const bool *cellular)
{
    uint32_t *chosen = FEM_NEW(uint32_t, 4 * cracks->tet_count);
    for (size_t face = 0; face < 4 * cracks->tet_count; face++) {
        chosen[face] = FEM_NONE;
        if (!target_face_is_first(target, face))
            continue;
        uint32_t own = cells->tet_cells[face / 4];
        uint32_t other = cells->tet_cells[target->neighbours[face] / 4];
        for (uint32_t crack = 0; crack < cracks->crack_count && own != other; crack++) {
            bool parts = cell_region(cells, own, crack) != cell_region(cells, other, crack) ||
                         (cellular[crack] && cracks->triggers[crack] == FEM_TRIGGER_STRENGTH &&
                          notch_between(cracks, cellular, cells, own, other) != FEM_NONE);
            if (!parts || is_face_guarded(cracks, crack, face))
                continue;
            face_counts[crack]++;
            if (chosen[face] == FEM_NONE || opens_sooner(cracks, crack, chosen[face]))
                chosen[face] = crack;
        }
    }
    return chosen;
}

static void join_inseparable(fem_cracks *cracks, fem_pool *pool, const uint32_t *chosen,
                             const mark_target *target, const cell_set *cells)
{
    fem_map marked = {0};
    uint32_t *sets = fem_sets_new(cells->count);
    for (int joining = 0; joining < 2; joining++)
        for (size_t face = 0; face < 4 * cracks->tet_count; face++) {
            if (!target_face_is_first(target, face))
                continue;
            uint32_t own = cells->tet_cells[face / 4];
            uint32_t other = cells->tet_cells[target->neighbours[face] / 4];
            if (chosen[face] != FEM_NONE)
                *fem_map_at(&marked, fem_edge_key(own, other)) = 1;
            else if (joining && fem_map_get(&marked, fem_edge_key(own, other)) == FEM_NONE)
                fem_sets_join(sets, own, other);
        }
    cracks->cell_count = fem_sets_number(sets, cells->count);
    cracks->tet_cells = FEM_TAKE(pool, uint32_t, cracks->tet_count);
    for (size_t t = 0; t < cracks->tet_count; t++)
        cracks->tet_cells[t] = sets[cells->tet_cells[t]];
    fem_map_free(&marked);
    free(sets);
}

static double to_wall(const void *context, uint32_t wall, fem_vec3 point)
{
    const wall_search *search = context;
    const uint32_t *sides = search->cracks->wall_sides[wall];
    if (search->cracks->wall_cracks[wall] != search->crack ||
        (search->sides[0] != FEM_NONE &&
         fem_edge_key(sides[0], sides[1]) != fem_edge_key(search->sides[0], search->sides[1])))
        return HUGE_VAL;
    fem_vec3 gap =
        fem_sub(point, fem_triangle_closest(fem_triangle_corner(&search->walls, wall, 0),
                                            fem_triangle_corner(&search->walls, wall, 1),
                                            fem_triangle_corner(&search->walls, wall, 2), point));
    return fem_dot(gap, gap);
}

/* Most pairs of regions have few walls, for which a linear search beats the BVH. */
static uint32_t nearest_wall(const wall_search *search, fem_vec3 point)
{
    uint32_t wall = fem_map_get(&search->firsts, fem_edge_key(search->sides[0], search->sides[1]));
    uint32_t nearest = FEM_NONE;
    double least = HUGE_VAL;
    for (int tried = 0; wall != FEM_NONE; wall = search->nexts[wall], tried++) {
        if (tried == LONGEST_CHAIN)
            return fem_bvh_nearest(&search->bvh, point, HUGE_VAL, to_wall, search);
        double square = to_wall(search, wall, point);
        nearest = square < least ? wall : nearest;
        least = fem_min(least, square);
    }
    return nearest;
}

/* Unit normal of the nearest wall between the face's two regions. Merged cells can meet where there
 * is none: then it is that of the crack's nearest wall, oriented like the face. */
static fem_vec3 normal_at(wall_search *search, const mark_target *target, size_t face)
{
    fem_vec3 point = target_face_point(target, face);
    uint32_t wall = nearest_wall(search, point);
    if (wall != FEM_NONE)
        return fem_scale(fem_unit(fem_triangle_area(&search->walls, wall)),
                         search->cracks->wall_sides[wall][0] == search->sides[0] ? 1 : -1);
    search->sides[0] = FEM_NONE;
    wall = fem_bvh_nearest(&search->bvh, point, HUGE_VAL, to_wall, search);
    fem_vec3 across =
        fem_sub(target->centres[target->neighbours[face] / 4], target->centres[face / 4]);
    fem_vec3 normal = wall == FEM_NONE ? across : fem_triangle_area(&search->walls, wall);
    return fem_scale(fem_unit(normal), fem_dot(normal, across) < 0 ? -1 : 1);
}

static wall_search start_search(const fem_cracks *cracks)
{
    wall_search search = {.cracks = cracks,
                          .walls = {cracks->wall_point_count, cracks->wall_points,
                                    cracks->wall_count, cracks->walls}};
    search.nexts = FEM_NEW(uint32_t, cracks->wall_count);
    for (uint32_t w = 0; w < cracks->wall_count; w++) {
        uint32_t *first = fem_map_at(
            &search.firsts, fem_edge_key(cracks->wall_sides[w][0], cracks->wall_sides[w][1]));
        search.nexts[w] = *first;
        *first = w;
    }
    search.bvh = fem_triangles_tree(&search.walls);
    return search;
}

void mark_faces(fem_cracks *cracks, size_t *face_counts, fem_pool *pool, const mark_target *target,
                const cell_set *cells)
{
    bool *cellular = fem_cracks_cellular(cracks);
    uint32_t *chosen = choose_cracks(cracks, face_counts, target, cells, cellular);
    size_t most = 0;
    for (size_t face = 0; face < 4 * cracks->tet_count; face++)
        most += chosen[face] != FEM_NONE;
    join_inseparable(cracks, pool, chosen, target, cells);
    cracks->faces = fem_pool_alloc(pool, most, sizeof *cracks->faces);
    cracks->face_cracks = FEM_TAKE(pool, uint32_t, most);
    cracks->face_normals = fem_pool_alloc(pool, most, sizeof *cracks->face_normals);
    cracks->face_count = 0;

    wall_search search = start_search(cracks);
    for (uint32_t face = 0; face < 4 * cracks->tet_count; face++) {
        uint32_t pair[2] = {face, target->neighbours[face]};
        if (chosen[face] == FEM_NONE ||
            cracks->tet_cells[pair[0] / 4] == cracks->tet_cells[pair[1] / 4])
            continue;
        size_t f = cracks->face_count++;
        search.crack = cracks->face_cracks[f] = chosen[face];
        uint32_t ends[2] = {cells->tet_cells[pair[0] / 4], cells->tet_cells[pair[1] / 4]};
        /* After merging, cells can meet along a notch whatever their regions. */
        uint32_t notch = notch_between(cracks, cellular, cells, ends[0], ends[1]);
        if (cellular[search.crack] && notch != FEM_NONE)
            search.crack = notch;
        for (int i = 0; i < 2; i++) {
            cracks->faces[f][i] = pair[i];
            search.sides[i] = cell_region(cells, ends[i], search.crack);
        }
        fem_to_floats(cracks->face_normals[f], normal_at(&search, target, face));
    }
    fem_bvh_free(&search.bvh);
    fem_map_free(&search.firsts);
    free(search.nexts);
    free(chosen);
    free(cellular);
}
