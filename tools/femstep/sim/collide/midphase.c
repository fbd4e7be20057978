#include "collide/midphase.h"

#include <float.h>
#include <string.h>

/* The relative rounding error of a sum of a few floats. */
static const double ROUNDING = 8 * FLT_EPSILON;

/* Two edges whose dihedrals sum to less than this can collide only if their normals are opposed. */
static const float BLUNT_DIHEDRALS = 1.3F;

static void set_lane(sim_floats4 lanes[3], size_t lane, fem_vec3 v)
{
    lanes[0][lane] = (float)v.x;
    lanes[1][lane] = (float)v.y;
    lanes[2][lane] = (float)v.z;
}

static inline void broadcast(sim_floats4 lanes[3], fem_vec3 v)
{
    const sim_floats4 ones = {1, 1, 1, 1};
    lanes[0] = ones * (float)v.x;
    lanes[1] = ones * (float)v.y;
    lanes[2] = ones * (float)v.z;
}

static inline sim_floats4 dot4(const sim_floats4 a[3], const sim_floats4 b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline bool any(sim_flags4 flags)
{
    uint64_t halves[2];
    memcpy(halves, &flags, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

/* Appends the ids of the lanes that are set, without a branch. */
static inline size_t append(uint32_t *out, size_t count, const uint32_t *ids, sim_flags4 mask)
{
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        out[count] = ids[lane];
        count += (size_t)(mask[lane] & 1);
    }
    return count;
}

static sim_flags4 lanes_below(size_t first, size_t count)
{
    return (sim_flags4){0, 1, 2, 3} < (int32_t)(count - first);
}

void sim_midphase_faces(sim_midphase *list, const sim_collider *c, const fem_indices *triangles,
                        double slop, double margin, double depth)
{
    list->face_count = triangles->count;
    double slack = c->max_move + ROUNDING * c->radius;
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = list->triangles[i] = triangles->items[i];
        const sim_facet *facet = &c->facets[t];
        sim_face_block *block = &list->faces[i / 4];
        if (i % 4 == 0 && i + 4 > triangles->count)
            *block = (sim_face_block){0};
        set_lane(block->plane, i % 4, facet->normal);
        block->plane[3][i % 4] = (float)-fem_dot(facet->normal, c->points[c->triangles[t][0]]);
        for (int k = 0; k < 3; k++) {
            set_lane(block->edge_planes[k], i % 4, facet->edge_normals[k]);
            double width = slack + slop + sim_overhang(facet->dihedrals[k], margin, depth);
            block->edge_planes[k][3][i % 4] =
                (float)(width - fem_dot(facet->edge_normals[k], c->points[c->triangles[t][k]]));
        }
    }
}

void sim_midphase_find_faces(const sim_midphase *list, fem_vec3 start, fem_vec3 travel,
                             double margin, double depth, fem_indices *found)
{
    sim_floats4 from[3], path[3];
    broadcast(from, start);
    broadcast(path, travel);
    float above = (float)margin, below = (float)-depth;
    FEM_RESERVE(*found, SIM_MIDPHASE_MAX + 1);
    size_t count = 0;
    for (size_t first = 0; first < list->face_count; first += 4) {
        const sim_face_block *block = &list->faces[first / 4];
        sim_floats4 height = dot4(block->plane, from) + block->plane[3];
        sim_flags4 mask = lanes_below(first, list->face_count) & (height >= below) &
                          ((height <= above) | (height + dot4(block->plane, path) <= above));
        if (!any(mask))
            continue;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            sim_floats4 inside = dot4(block->edge_planes[k], from) + block->edge_planes[k][3];
            mask &= (inside >= 0) | (inside + dot4(block->edge_planes[k], path) >= 0);
        }
        count = append(found->items, count, &list->triangles[first], mask);
    }
    found->count = count;
}

void sim_midphase_find_pierced(const sim_midphase *list, const fem_vec3 ends[2], fem_indices *found)
{
    sim_floats4 from[3], path[3];
    broadcast(from, ends[0]);
    broadcast(path, fem_sub(ends[1], ends[0]));
    FEM_RESERVE(*found, SIM_MIDPHASE_MAX + 1);
    size_t count = 0;
    for (size_t first = 0; first < list->face_count; first += 4) {
        const sim_face_block *block = &list->faces[first / 4];
        sim_floats4 height = dot4(block->plane, from) + block->plane[3],
                    rise = dot4(block->plane, path);
        sim_flags4 mask =
            lanes_below(first, list->face_count) & ((height < 0) != (height + rise < 0));
        if (!any(mask))
            continue;
        /* The segment meets the plane at -height / rise; the test is multiplied by rise^2. */
        for (int k = 0; k < 3; k++) {
            sim_floats4 inside = dot4(block->edge_planes[k], from) + block->edge_planes[k][3];
            mask &= (inside * rise - height * dot4(block->edge_planes[k], path)) * rise >= 0;
        }
        count = append(found->items, count, &list->triangles[first], mask);
    }
    found->count = count;
}

void sim_midphase_edges(sim_midphase *list, const sim_collider *c, const fem_indices *half_edges)
{
    list->edge_count = half_edges->count;
    list->edge_box = fem_aabb_empty();
    double slack = c->max_move + ROUNDING * c->radius;
    for (size_t i = 0; i < half_edges->count; i++) {
        uint32_t h = list->half_edges[i] = half_edges->items[i];
        sim_edge_block *block = &list->edges[i / 4];
        if (i % 4 == 0 && i + 4 > half_edges->count)
            *block = (sim_edge_block){0};
        fem_vec3 from = c->points[sim_collider_start(c, h)], to = c->points[sim_collider_end(c, h)];
        for (int k = 0; k < 3; k++) {
            block->low[k][i % 4] = (float)(fem_min(from.at[k], to.at[k]) - slack);
            block->high[k][i % 4] = (float)(fem_max(from.at[k], to.at[k]) + slack);
        }
        sim_aabb_include(&list->edge_box, from);
        sim_aabb_include(&list->edge_box, to);
        const sim_facet *facet = &c->facets[h / 3];
        set_lane(block->normals[0], i % 4, facet->normal);
        set_lane(block->normals[1], i % 4, c->facets[sim_collider_twin(c, h) / 3].normal);
        set_lane(block->direction, i % 4, fem_cross(facet->edge_normals[h % 3], facet->normal));
        block->dihedral[i % 4] = facet->dihedrals[h % 3];
    }
}

/* Whether a direction is tangent to the ridge between two faces. */
static inline sim_flags4 passes_over(const sim_floats4 direction[3],
                                     const sim_floats4 normals[2][3], float slack)
{
    sim_floats4 first = dot4(direction, normals[0]), second = dot4(direction, normals[1]);
    return ((first <= slack) | (second <= slack)) & ((first >= -slack) | (second >= -slack));
}

void sim_midphase_find_edges(const sim_midphase *list, const sim_edge_query *query,
                             fem_indices *found)
{
    sim_floats4 low[3], high[3], normals[2][3], direction[3], outward[3];
    fem_vec3 start = query->sweep.centre, end = fem_add(start, query->sweep.travel);
    broadcast(low, fem_sub(sim_vec_min(start, end), query->sweep.half_size));
    broadcast(high, fem_add(sim_vec_max(start, end), query->sweep.half_size));
    broadcast(normals[0], query->normals[0]);
    broadcast(normals[1], query->normals[1]);
    broadcast(direction, query->direction);
    broadcast(outward, fem_add(query->normals[0], query->normals[1]));
    float slack = (float)query->slack;
    FEM_RESERVE(*found, SIM_MIDPHASE_MAX + 1);
    size_t count = 0;
    for (size_t first = 0; first < list->edge_count; first += 4) {
        const sim_edge_block *block = &list->edges[first / 4];
        sim_flags4 mask = lanes_below(first, list->edge_count);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            mask &= (block->low[k] <= high[k]) & (block->high[k] >= low[k]);
        if (!any(mask))
            continue;
        mask &= passes_over(direction, block->normals, slack) &
                passes_over(block->direction, (const sim_floats4(*)[3])normals, slack);
        mask &= (dot4(outward, block->normals[0]) + dot4(outward, block->normals[1]) < 0) |
                (block->dihedral + query->dihedral > BLUNT_DIHEDRALS);
        count = append(found->items, count, &list->half_edges[first], mask);
    }
    found->count = count;
}
