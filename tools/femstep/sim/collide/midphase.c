#include "collide/midphase.h"

#include <float.h>
#include <string.h>

/* The share of a coordinate that a sum of a few floats may be out by. */
static const double ROUNDING = 8 * FLT_EPSILON;

/* Two edges whose bends add up to less than this can only meet while they look at each other. */
static const float BLUNT_BENDS = 1.3F;

static void set_lane(sim_floats4 lanes[3], size_t lane, fem_vec3 v)
{
    lanes[0][lane] = (float)v.x;
    lanes[1][lane] = (float)v.y;
    lanes[2][lane] = (float)v.z;
}

static inline void spread(sim_floats4 lanes[3], fem_vec3 v)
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

/* Appends the names of the lanes that are set, without a branch. */
static inline size_t append(uint32_t *out, size_t count, const uint32_t *names, sim_flags4 met)
{
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        out[count] = names[lane];
        count += (size_t)(met[lane] & 1);
    }
    return count;
}

static sim_flags4 lanes_below(size_t first, size_t count)
{
    return (sim_flags4){0, 1, 2, 3} < (int32_t)(count - first);
}

void sim_midphase_faces(sim_midphase *list, const sim_collider *c, const fem_indices *triangles,
                        double slop, double reach, double depth)
{
    list->face_count = triangles->count;
    double slack = c->longest_move + ROUNDING * c->radius;
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = list->triangles[i] = triangles->items[i];
        const sim_triangle_frame *facet = &c->facets[t];
        sim_face_block *block = &list->faces[i / 4];
        if (i % 4 == 0 && i + 4 > triangles->count)
            *block = (sim_face_block){0};
        set_lane(block->plane, i % 4, facet->normal);
        block->plane[3][i % 4] = (float)-fem_dot(facet->normal, c->points[c->triangles[t][0]]);
        for (int k = 0; k < 3; k++) {
            set_lane(block->walls[k], i % 4, facet->wings[k]);
            double width = slack + slop + sim_overhang(facet->bends[k], reach, depth);
            block->walls[k][3][i % 4] =
                (float)(width - fem_dot(facet->wings[k], c->points[c->triangles[t][k]]));
        }
    }
}

void sim_midphase_find_faces(const sim_midphase *list, fem_vec3 start, fem_vec3 travel,
                             double reach, double depth, fem_indices *found)
{
    sim_floats4 from[3], way[3];
    spread(from, start);
    spread(way, travel);
    float above = (float)reach, below = (float)-depth;
    FEM_RESERVE(*found, SIM_MIDPHASE_MOST + 1);
    size_t count = 0;
    for (size_t first = 0; first < list->face_count; first += 4) {
        const sim_face_block *block = &list->faces[first / 4];
        sim_floats4 height = dot4(block->plane, from) + block->plane[3];
        sim_flags4 met = lanes_below(first, list->face_count) & (height >= below) &
                         ((height <= above) | (height + dot4(block->plane, way) <= above));
        if (!any(met))
            continue;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            sim_floats4 inside = dot4(block->walls[k], from) + block->walls[k][3];
            met &= (inside >= 0) | (inside + dot4(block->walls[k], way) >= 0);
        }
        count = append(found->items, count, &list->triangles[first], met);
    }
    found->count = count;
}

void sim_midphase_find_pierced(const sim_midphase *list, const fem_vec3 ends[2], fem_indices *found)
{
    sim_floats4 from[3], way[3];
    spread(from, ends[0]);
    spread(way, fem_sub(ends[1], ends[0]));
    FEM_RESERVE(*found, SIM_MIDPHASE_MOST + 1);
    size_t count = 0;
    for (size_t first = 0; first < list->face_count; first += 4) {
        const sim_face_block *block = &list->faces[first / 4];
        sim_floats4 height = dot4(block->plane, from) + block->plane[3],
                    rise = dot4(block->plane, way);
        sim_flags4 met =
            lanes_below(first, list->face_count) & ((height < 0) != (height + rise < 0));
        if (!any(met))
            continue;
        /* The share of the way at the plane is -height / rise; both sides are times rise^2. */
        for (int k = 0; k < 3; k++) {
            sim_floats4 inside = dot4(block->walls[k], from) + block->walls[k][3];
            met &= (inside * rise - height * dot4(block->walls[k], way)) * rise >= 0;
        }
        count = append(found->items, count, &list->triangles[first], met);
    }
    found->count = count;
}

void sim_midphase_edges(sim_midphase *list, const sim_collider *c, const fem_indices *half_edges)
{
    list->edge_count = half_edges->count;
    list->edge_box = fem_aabb_empty();
    double slack = c->longest_move + ROUNDING * c->radius;
    for (size_t i = 0; i < half_edges->count; i++) {
        uint32_t h = list->half_edges[i] = half_edges->items[i];
        uint32_t twin = c->twins[h] == FEM_NONE ? h : c->twins[h];
        sim_edge_block *block = &list->edges[i / 4];
        if (i % 4 == 0 && i + 4 > half_edges->count)
            *block = (sim_edge_block){0};
        fem_vec3 from = c->points[sim_collider_start(c, h)], to = c->points[sim_collider_end(c, h)];
        for (int k = 0; k < 3; k++) {
            block->low[k][i % 4] = (float)(fem_min(from.at[k], to.at[k]) - slack);
            block->high[k][i % 4] = (float)(fem_max(from.at[k], to.at[k]) + slack);
        }
        sim_box_widen(&list->edge_box, from);
        sim_box_widen(&list->edge_box, to);
        const sim_triangle_frame *facet = &c->facets[h / 3];
        set_lane(block->normals[0], i % 4, facet->normal);
        set_lane(block->normals[1], i % 4, c->facets[twin / 3].normal);
        set_lane(block->direction, i % 4, fem_cross(facet->wings[h % 3], facet->normal));
        block->bend[i % 4] = facet->bends[h % 3];
    }
}

/* Whether a line passes over the crest between two faces rather than into one of them. */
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
    fem_aabb box = sim_sweep_box(&query->sweep);
    spread(low, box.low);
    spread(high, box.high);
    spread(normals[0], query->normals[0]);
    spread(normals[1], query->normals[1]);
    spread(direction, query->direction);
    spread(outward, fem_add(query->normals[0], query->normals[1]));
    float slack = (float)query->slack;
    FEM_RESERVE(*found, SIM_MIDPHASE_MOST + 1);
    size_t count = 0;
    for (size_t first = 0; first < list->edge_count; first += 4) {
        const sim_edge_block *block = &list->edges[first / 4];
        sim_flags4 met = lanes_below(first, list->edge_count);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            met &= (block->low[k] <= high[k]) & (block->high[k] >= low[k]);
        if (!any(met))
            continue;
        met &= passes_over(direction, block->normals, slack) &
               passes_over(block->direction, (const sim_floats4(*)[3])normals, slack);
        met &= (dot4(outward, block->normals[0]) + dot4(outward, block->normals[1]) < 0) |
               (block->bend + query->bend > BLUNT_BENDS);
        count = append(found->items, count, &list->half_edges[first], met);
    }
    found->count = count;
}
