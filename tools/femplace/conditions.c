#include "conditions.h"

#include "body/named_sets.h"
#include "body/quadratic.h"

#include <string.h>

/* A part lies on a face, an edge or a corner of its tet if it is this near, as a share of the tet.
 */
static const double ON_SIDE = 2e-3;

/* A part under this share of the largest is a by-product of clipping. */
static const double NEGLIGIBLE = 1e-3;

/* A linear tet cannot be held along a plane through it. A corner is held if its mean weight on a
 * face is at least the first of these, or on the boundary of a volume the second. */
static const double FACE_WEIGHT = 0.2, SECTION_WEIGHT = 0.5;

/* Glue takes one point of each part, but four if there are fewer parts than this. */
enum { FEW_PARTS = 8 };

static fem_indices list_marked(bool *marked, size_t count)
{
    fem_indices list = {0};
    for (uint32_t n = 0; n < count; n++)
        if (marked[n])
            FEM_PUSH(list, n);
    free(marked);
    return list;
}

static fem_indices copy_of(const fem_indices *list)
{
    return (fem_indices){fem_copy(list->items, list->count, sizeof(uint32_t)), list->count,
                         list->count};
}

static double least_area(const fem_tet_parts *parts)
{
    double largest = 0;
    for (size_t i = 0; i < parts->count; i++)
        largest = fem_max(largest, fem_measure_total(&parts->items[i].measure));
    return NEGLIGIBLE * largest;
}

static const fem_tet_parts *held_parts(const fem_coverage *coverage)
{
    return coverage->kind == FEM_COVERS_FACE ? &coverage->face : &coverage->section;
}

static fem_indices held_corners(const region_on_mesh *where)
{
    const fem_mesh *mesh = where->mesh;
    const fem_tet_parts *parts = held_parts(where->coverage);
    double least = least_area(parts),
           enough = where->coverage->kind == FEM_COVERS_VOLUME ? SECTION_WEIGHT : FACE_WEIGHT;
    if (where->nodes->count == 0)
        enough = FACE_WEIGHT;
    bool *held = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; i < where->nodes->count; i++)
        held[where->nodes->items[i]] = true;
    for (size_t i = 0; i < parts->count && where->region->kind != FEM_REGION_NEAR; i++) {
        const fem_tet_part *part = &parts->items[i];
        fem_barycentric mean = fem_measure_mean(&part->measure);
        for (int c = 0; c < 4 && fem_measure_total(&part->measure) > least; c++)
            held[mesh->tets[part->tet][c]] |= mean.at[c] >= enough;
    }
    return list_marked(held, mesh->node_count);
}

/* Two moves of one region share their ties, so that they add up. */
static uint32_t tie_for(const region_on_mesh *where, const fem_tet_part *part)
{
    tie_list *ties = where->ties;
    size_t i = 0;
    for (; i < ties->count; i++) {
        bool same = ties->items[i].tet == part->tet;
        for (int n = 0; n < FEM_TET_NODES && same; n++)
            same = ties->items[i].measure.at[n] == part->measure.at[n];
        if (same)
            break;
    }
    if (i == ties->count)
        FEM_PUSH(*ties, *part);
    return (uint32_t)(where->mesh->node_count + i);
}

/* Holds the nodes of the face, edge or corner that a part lies on, if the region has all of it. */
static bool hold_side(bool *held, const region_on_mesh *where, const fem_tet_part *part,
                      double size)
{
    const fem_mesh *mesh = where->mesh;
    fem_barycentric mean = fem_measure_mean(&part->measure);
    uint32_t nodes[FEM_TET_NODES];
    fem_element_nodes(nodes, mesh, part->tet);
    int spanned = 0;
    for (int c = 0; c < 4; c++) {
        fem_vec3 corner = mesh->nodes[nodes[c]];
        double width = fem_distance(corner, mesh->nodes[nodes[c ^ 1]]);
        if (mean.at[c] > ON_SIDE && !fem_region_contains(where->region, corner, size) &&
            fem_distance(fem_region_nearest(where->region, corner), corner) > ON_SIDE * width)
            return false;
        spanned += mean.at[c] > ON_SIDE;
    }
    for (int i = 0; i < 16 && spanned < 4; i++)
        held[nodes[FEM_NODE_BETWEEN[i / 4][i % 4]]] |=
            mean.at[i / 4] > ON_SIDE && mean.at[i % 4] > ON_SIDE;
    return spanned < 4;
}

/* The nodes that have all their material in the region. */
static void hold_interior(bool *held, const region_on_mesh *where)
{
    const fem_mesh *mesh = where->mesh;
    const fem_tet_parts *parts = &where->coverage->volume;
    bool *outside = FEM_NEW(bool, mesh->node_count);
    for (size_t t = 0, next = 0; t < mesh->tet_count; t++) {
        bool listed = next < parts->count && parts->items[next].tet == t;
        bool whole = listed && parts->items[next].whole;
        next += listed;
        uint32_t nodes[FEM_TET_NODES];
        fem_element_nodes(nodes, mesh, t);
        for (int n = 0; n < FEM_TET_NODES && !fem_tet_is_empty(mesh, t); n++)
            *(whole ? &held[nodes[n]] : &outside[nodes[n]]) = true;
    }
    for (size_t n = 0; n < mesh->node_count; n++)
        held[n] &= !outside[n];
    free(outside);
}

fem_indices nodes_within(const region_on_mesh *where)
{
    const fem_mesh *mesh = where->mesh;
    bool *chosen = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; i < where->nodes->count; i++)
        chosen[where->nodes->items[i]] = true;
    for (size_t t = 0; t < mesh->tet_count && mesh->edges; t++)
        for (int e = 0; e < FEM_TET_EDGES; e++)
            chosen[mesh->edges[t][e]] = chosen[mesh->tets[t][FEM_EDGE_ENDS[e][0]]] &&
                                        chosen[mesh->tets[t][FEM_EDGE_ENDS[e][1]]];
    return list_marked(chosen, mesh->node_count);
}

fem_indices held_by(const region_on_mesh *where)
{
    const fem_mesh *mesh = where->mesh;
    if (where->region->kind == FEM_REGION_GROUP)
        return fem_group_nodes(where->region, mesh);
    if (!where->coverage)
        return nodes_within(where);
    if (!mesh->edges)
        return held_corners(where);
    const fem_tet_parts *parts = held_parts(where->coverage);
    size_t room = mesh->node_count + where->ties->count + parts->count;
    bool *held = FEM_NEW(bool, room);
    if (where->coverage->kind == FEM_COVERS_VOLUME)
        hold_interior(held, where);
    double least = least_area(parts),
           size = fem_aabb_diagonal(fem_aabb_of(mesh->nodes, mesh->node_count));
    for (size_t i = 0; i < parts->count; i++)
        if (fem_measure_total(&parts->items[i].measure) > least &&
            !hold_side(held, where, &parts->items[i], size))
            held[tie_for(where, &parts->items[i])] = true;
    return list_marked(held, room);
}

fem_indices glued_by(const region_on_mesh *where)
{
    if (!where->coverage || (where->region->kind == FEM_REGION_GROUP && !where->mesh->edges))
        return copy_of(where->nodes);
    if (!where->mesh->edges)
        return held_corners(where);
    const fem_tet_parts *parts = fem_coverage_parts(where->coverage);
    double least = least_area(parts);
    bool few = parts->count < FEW_PARTS && where->region->kind != FEM_REGION_NEAR;
    fem_indices glued = {0};
    for (size_t i = 0; i < parts->count; i++) {
        const fem_tet_part *part = &parts->items[i];
        fem_barycentric points[FEM_TET_POINTS] = {fem_measure_mean(&part->measure)};
        if (few)
            fem_measure_points(points, &part->measure);
        for (int q = 0; q < (few ? FEM_TET_POINTS : 1); q++) {
            fem_tet_part point = {.tet = part->tet};
            fem_measure_add(&point.measure, 1, &points[q], 1);
            if (fem_measure_total(&part->measure) > least)
                FEM_PUSH(glued, tie_for(where, &point));
        }
    }
    return glued;
}

fem_indices loaded_by(const region_on_mesh *where, double **shares)
{
    const fem_mesh *mesh = where->mesh;
    *shares = NULL;
    if (!where->coverage || where->region->kind == FEM_REGION_ALL)
        return nodes_within(where);
    const fem_tet_parts *parts = fem_coverage_parts(where->coverage);
    double *sums = *shares = FEM_NEW(double, mesh->node_count), total = 0;
    for (size_t i = 0; i < parts->count; i++) {
        uint32_t nodes[FEM_TET_NODES];
        fem_measure weights = fem_part_weights(&parts->items[i], mesh);
        for (int n = 0, count = fem_element_nodes(nodes, mesh, parts->items[i].tet); n < count; n++)
            sums[nodes[n]] += weights.at[n];
        total += fem_measure_total(&weights);
    }
    fem_indices loaded = {0};
    for (uint32_t n = 0; n < mesh->node_count; n++)
        if (fabs(sums[n]) > 1e-12 * total) {
            sums[loaded.count] = sums[n] / total;
            FEM_PUSH(loaded, n);
        }
    return loaded;
}

fem_vec3 centre_of(const region_on_mesh *where)
{
    fem_aabb box = fem_aabb_empty();
    if (where->coverage && (where->mesh->cut_rows || where->nodes->count == 0))
        return fem_aabb_centre(where->coverage->bounds);
    for (size_t i = 0; i < where->nodes->count; i++)
        box = fem_aabb_include(box, where->mesh->nodes[where->nodes->items[i]]);
    return fem_aabb_centre(box);
}
