#include "voxel/adapt.h"

#include "base/map.h"
#include "base/sets.h"
#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"

#include <string.h>

/* An edge that turns by more than this is sharp [rad]; by less than the second, it is flat. */
static const double SHARP = 0.6, FLAT = 0.005, COPLANAR = 1e-4;
static const double RIGHT_ANGLE = 1; /* or near enough: noise seldom turns so far [rad] */

/* A cell is at most this share of a concave radius R. In a curved wall of thickness t, bending
 * varies over a length sqrt(R t). */
static const double CELL_OF_RADIUS = 0.6, CELL_OF_WALL = 2.4;

/* A tet that spans two walls where they meet resists their twisting, so it is at most this many
 * walls wide. */
static const double CELL_OF_JUNCTION = 1.7;

/* Three rounds of bisection halve a tet. */
enum { MAX_ROUNDS = 12 };

static int by_cell(const void *first, const void *second)
{
    const feature *a = first, *b = second;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

feature_list find_features(const fem_triangles *surface)
{
    feature_list found = {.area = fem_triangles_area(surface)};
    found.thickness = 2 * fem_triangles_volume(surface) / found.area;
    uint32_t *rings = fem_triangles_edge_rings(surface);
    bool *flat = FEM_NEW(bool, surface->triangle_count); /* in the plane of a neighbour */
    for (uint32_t edge = 0; edge < 3 * surface->triangle_count; edge++) {
        uint32_t twin = fem_half_edge_twin(surface, rings, edge);
        if (twin == FEM_NONE || twin < edge)
            continue;
        fem_vec3 from = surface->positions[fem_half_edge_start(surface, edge)],
                 to = surface->positions[fem_half_edge_end(surface, edge)];
        fem_vec3 a = fem_triangle_area(surface, edge / 3), b = fem_triangle_area(surface, twin / 3);
        double length = fem_distance(from, to),
               turn = atan2(fem_dot(fem_cross(b, a), fem_sub(to, from)), length * fem_dot(a, b));
        if (fabs(turn) < COPLANAR)
            flat[edge / 3] = flat[twin / 3] = true;
        if (turn > RIGHT_ANGLE)
            FEM_PUSH(found.edges, (feature){{from, to}, CELL_OF_JUNCTION * found.thickness, 0});
        if (!(turn > FLAT && turn < SHARP))
            continue;
        double area = 2 * fem_min(fem_length(a), fem_length(b)), radius = area / length / turn;
        FEM_PUSH(found.edges, (feature){{from, to},
                                        fem_min(CELL_OF_RADIUS * radius,
                                                CELL_OF_WALL * sqrt(radius * found.thickness)),
                                        area});
    }
    free(rings);
    double planar = 0;
    for (size_t t = 0; t < surface->triangle_count; t++)
        planar += flat[t] ? fem_length(fem_triangle_area(surface, t)) : 0;
    free(flat);
    found.machined = planar > found.area / 2;
    fem_sort(found.edges.items, found.edges.count, sizeof(feature), by_cell);
    return found;
}

double cell_for_share(const feature_list *features, double share)
{
    double area = 0;
    for (size_t i = 0; i < features->edges.count; i++)
        if ((area += features->edges.items[i].area) > share * features->area)
            return features->edges.items[i].cell;
    return HUGE_VAL;
}

static bool passes_through(const feature *edge, const fem_mesh *mesh, size_t tet)
{
    const double slack = 0.05;
    double from[4], to[4], first = 0, last = 1;
    fem_tet_coordinates(from, mesh->nodes, mesh->tets[tet], edge->ends[0]);
    fem_tet_coordinates(to, mesh->nodes, mesh->tets[tet], edge->ends[1]);
    for (int i = 0; i < 4; i++) {
        if (from[i] < -slack && to[i] < -slack)
            return false;
        if (from[i] < -slack)
            first = fem_max(first, (from[i] + slack) / (from[i] - to[i]));
        if (to[i] < -slack)
            last = fem_min(last, (from[i] + slack) / (from[i] - to[i]));
    }
    return first <= last;
}

typedef struct {
    FEM_LIST(fem_vec3) nodes;
    fem_map middles; /* the new node on each edge that is to be split */
    fem_indices corners, cubes;
    double unit; /* lengths that differ by less than this are equal */
} bisection;

/* The longest edge of a tet, or the longest that is to be split; -1 if there is none. Ties go by
 * the nodes' numbers, so that two tets split their common face alike. */
static int longest_edge(const bisection *work, const uint32_t tet[4], bool marked)
{
    int best = -1;
    double longest = 0;
    uint64_t best_key = 0;
    for (int e = 0; e < FEM_TET_EDGES; e++) {
        uint32_t a = tet[FEM_EDGE_ENDS[e][0]], b = tet[FEM_EDGE_ENDS[e][1]];
        uint64_t key = fem_edge_key(a, b);
        double length = rint(fem_distance(work->nodes.items[a], work->nodes.items[b]) / work->unit);
        if ((!marked || fem_map_get(&work->middles, key) != FEM_NONE) &&
            (length > longest || (length == longest && key > best_key))) {
            best = e;
            longest = length;
            best_key = key;
        }
    }
    return best;
}

/* Returns whether it was not marked before. */
static bool mark_longest(bisection *work, const uint32_t tet[4])
{
    const uint8_t *ends = FEM_EDGE_ENDS[longest_edge(work, tet, false)];
    uint32_t *middle = fem_map_at(&work->middles, fem_edge_key(tet[ends[0]], tet[ends[1]]));
    if (*middle != FEM_NONE)
        return false;
    *middle = (uint32_t)work->nodes.count;
    fem_vec3 sum = fem_add(work->nodes.items[tet[ends[0]]], work->nodes.items[tet[ends[1]]]);
    FEM_PUSH(work->nodes, fem_scale(sum, 0.5));
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each of six edges at most
static void bisect(bisection *work, const uint32_t tet[4], uint32_t owner)
{
    int edge = longest_edge(work, tet, true);
    if (edge < 0) {
        for (int c = 0; c < 4; c++)
            FEM_PUSH(work->corners, tet[c]);
        FEM_PUSH(work->cubes, owner);
        return;
    }
    const uint8_t *ends = FEM_EDGE_ENDS[edge];
    for (int side = 0; side < 2; side++) {
        uint32_t half[4] = {tet[0], tet[1], tet[2], tet[3]};
        half[ends[side]] = fem_map_get(&work->middles, fem_edge_key(tet[ends[0]], tet[ends[1]]));
        bisect(work, half, owner);
    }
}

static void mark_coarse_tets(bisection *work, const fem_mesh *mesh, const feature_list *features,
                             const fem_bvh *tree)
{
    fem_indices found = {0};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        double size = cbrt(5 * fem_tet_volume(mesh->nodes, mesh->tets[t]));
        fem_bvh_overlaps(tree, fem_aabb_padded(fem_mesh_element_aabb(mesh, t), 0.1 * size), &found);
        bool coarse = false;
        for (size_t i = 0; i < found.count && !coarse; i++) {
            const feature *edge = &features->edges.items[found.items[i]];
            coarse = edge->cell < size && passes_through(edge, mesh, t);
        }
        if (coarse)
            mark_longest(work, mesh->tets[t]);
    }
    free(found.items);
    /* A tet is split at its longest edge first, which keeps its shape (Rivara, 1984). */
    for (bool grew = work->middles.count > 0; grew;) {
        grew = false;
        for (size_t t = 0; t < mesh->tet_count; t++)
            if (longest_edge(work, mesh->tets[t], true) >= 0)
                grew |= mark_longest(work, mesh->tets[t]);
    }
}

bool refine_at_features(fem_mesh *mesh, uint32_t **tet_cubes, const feature_list *features,
                        size_t budget, fem_pool *pool)
{
    fem_aabb *boxes = FEM_NEW(fem_aabb, features->edges.count);
    for (size_t i = 0; i < features->edges.count; i++)
        boxes[i] = fem_aabb_of(features->edges.items[i].ends, 2);
    fem_bvh tree = fem_bvh_build(boxes, features->edges.count);
    free(boxes);
    size_t before = mesh->tet_count;
    bool refined = true;
    for (int round = 0; round < MAX_ROUNDS && refined; round++) {
        bisection work = {{fem_copy(mesh->nodes, mesh->node_count, sizeof(fem_vec3)),
                           mesh->node_count, mesh->node_count},
                          .unit = 1e-5 * mesh->cell_size};
        mark_coarse_tets(&work, mesh, features, &tree);
        for (size_t t = 0; t < mesh->tet_count && work.middles.count > 0; t++)
            bisect(&work, mesh->tets[t], (*tet_cubes)[t]);
        refined = work.middles.count > 0 && work.cubes.count <= budget;
        fem_map_free(&work.middles);
        fem_pool_adopt(pool, work.nodes.items);
        fem_pool_adopt(pool, work.corners.items);
        fem_pool_adopt(pool, work.cubes.items);
        if (!refined)
            break;
        mesh->node_count = work.nodes.count;
        mesh->nodes = work.nodes.items;
        mesh->tet_count = work.cubes.count;
        mesh->tets = (uint32_t(*)[4])work.corners.items;
        *tet_cubes = work.cubes.items;
    }
    fem_bvh_free(&tree);
    return mesh->tet_count > before;
}

/* Keeps the shortest chains of tets between kept ones that would otherwise share no face. */
static void keep_bridges(bool *kept, const fem_mesh *mesh)
{
    uint32_t *neighbours = fem_mesh_neighbours(mesh), *sets = fem_sets_new(mesh->tet_count);
    uint32_t *previous = FEM_NEW(uint32_t, mesh->tet_count);
    fem_indices queue = {0};
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        previous[t] = kept[t] ? t : FEM_NONE;
        for (uint32_t f = 4 * t; f < 4 * t + 4 && kept[t]; f++)
            if (neighbours[f] != FEM_NONE && kept[neighbours[f] / 4])
                fem_sets_join(sets, t, neighbours[f] / 4);
        if (kept[t])
            FEM_PUSH(queue, t);
    }
    for (size_t i = 0; i < 4 * queue.count; i++) {
        uint32_t t = queue.items[i / 4], face = neighbours[4 * (size_t)t + i % 4], other = face / 4;
        if (face == FEM_NONE || fem_sets_find(sets, t) == fem_sets_find(sets, other))
            continue;
        fem_sets_join(sets, t, other);
        if (previous[other] == FEM_NONE) {
            previous[other] = t;
            FEM_PUSH(queue, other);
            continue;
        }
        for (; !kept[t]; t = previous[t])
            kept[t] = true;
        for (; !kept[other]; other = previous[other])
            kept[other] = true;
    }
    free(queue.items);
    free(previous);
    free(sets);
    free(neighbours);
}

static bool holds_sheet(const fem_mesh *mesh, size_t tet, const fem_triangle_bvh *sheets)
{
    fem_aabb box = fem_mesh_element_aabb(mesh, tet);
    return sheets->mesh.triangle_count > 0 &&
           fem_closest_point(sheets, fem_aabb_centre(box), fem_aabb_diagonal(box) / 2).triangle !=
               FEM_NONE;
}

void drop_empty_tets(fem_mesh *mesh, uint32_t *tet_cubes, tet_material *materials,
                     const fem_triangles *sheets)
{
    fem_triangle_bvh tree = fem_triangle_bvh_build(*sheets);
    bool *kept = FEM_NEW(bool, mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        kept[t] = fem_measure_total(&materials[t].measure) > 0 || holds_sheet(mesh, t, &tree);
    fem_triangle_bvh_free(&tree);
    keep_bridges(kept, mesh);
    uint32_t *numbers = FEM_NEW(uint32_t, mesh->node_count), count = 0;
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        numbers[mesh->tets[i / 4][i % 4]] |= kept[i / 4];
    for (size_t n = 0; n < mesh->node_count; n++)
        if (numbers[n]) {
            mesh->nodes[count] = mesh->nodes[n];
            numbers[n] = count++;
        }
    mesh->node_count = count;
    count = 0;
    for (size_t t = 0; t < mesh->tet_count; t++) {
        for (int c = 0; c < 4 && kept[t]; c++)
            mesh->tets[count][c] = numbers[mesh->tets[t][c]];
        tet_cubes[count] = tet_cubes[t];
        materials[count] = materials[t];
        count += kept[t];
    }
    mesh->tet_count = count;
    free(numbers);
    free(kept);
}
