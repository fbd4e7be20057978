#include "collide/cluster_bvh.h"

FEM_INLINE void gather(fem_lanes out[2][4], const sim_path *paths, const fem_lane_mask *vertices)
{
    const sim_path *chosen[FEM_LANES];
    FEM_UNROLL
    for (int lane = 0; lane < FEM_LANES; lane++)
        chosen[lane] = &paths[(uint32_t)(*vertices)[lane]];
    sim_paths_gather(out[0], chosen, 0);
    sim_paths_gather(out[1], chosen, 1);
}

FEM_INLINE void bound(sim_block_boxes *boxes, fem_lanes corners[3][2][4], int count)
{
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        int time = i / 3, axis = i % 3;
        fem_lanes low = corners[0][time][axis], high = low, radius = corners[0][0][3];
        FEM_UNROLL
        for (int k = 1; k < count; k++) {
            low = fem_lanes_min(low, corners[k][time][axis]);
            high = fem_lanes_max(high, corners[k][time][axis]);
            radius = fem_lanes_max(radius, corners[k][0][3]);
        }
        boxes->low[time][axis] = low - radius;
        boxes->high[time][axis] = high + radius;
    }
}

/* The minimum lane of each of four vectors. */
FEM_INLINE fem_float4 min_lanes(fem_lanes x, fem_lanes y, fem_lanes z, fem_lanes w)
{
    fem_lanes v[4] = {x, y, z, w};
    fem_lanes_transpose(v);
    fem_lanes min = fem_lanes_min(fem_lanes_min(v[0], v[1]), fem_lanes_min(v[2], v[3]));
    fem_lanes swapped = fem_lanes_join(fem_lanes_high(min), fem_lanes_low(min));
    return fem_lanes_low(fem_lanes_min(min, swapped));
}

FEM_INLINE fem_float4 cone_of(fem_lanes normals[2][3], fem_lanes corners[3][2][4])
{
    const float tiny = 1e-36F; /* gives a degenerate triangle a zero normal, and a wide cone */
    FEM_UNROLL
    for (int time = 0; time < 2; time++) {
        fem_lanes a[3], b[3], *n = normals[time];
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            a[i] = corners[1][time][i] - corners[0][time][i];
            b[i] = corners[2][time][i] - corners[0][time][i];
        }
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            n[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
        fem_lanes scale = 1 / fem_lanes_sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2] + tiny);
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            n[i] *= scale;
    }
    fem_float4 cone = {fem_lanes_sum(normals[0][0] + normals[1][0]),
                       fem_lanes_sum(normals[0][1] + normals[1][1]),
                       fem_lanes_sum(normals[0][2] + normals[1][2]), 0};
    cone /= sqrtf(fem_float4_sum(cone * cone) + tiny);
    fem_lanes cosines[2];
    for (int time = 0; time < 2; time++)
        cosines[time] =
            normals[time][0] * cone[0] + normals[time][1] * cone[1] + normals[time][2] * cone[2];
    fem_lanes min = fem_lanes_min(cosines[0], cosines[1]);
    cone[3] = sqrtf(fabsf(2 - 2 * min_lanes(min, min, min, min)[0]));
    return cone;
}

void FEM_VARIANT(sim_cluster_detail_others)(sim_cluster_detail *detail, const sim_cluster *cluster,
                                            const sim_path *paths)
{
    fem_lanes corners[3][2][4];
    gather(corners[0], paths, &cluster->corners[SIM_BLOCK_VERTICES][0]);
    bound(&detail->blocks[SIM_BLOCK_VERTICES], corners, 1);
    for (int block = SIM_BLOCK_EDGES; block < SIM_CLUSTER_BLOCKS; block++) {
        FEM_UNROLL
        for (int k = 0; k < 2; k++)
            gather(corners[k], paths, &cluster->corners[block][k]);
        bound(&detail->blocks[block], corners, 2);
    }
}

FEM_INLINE void gather_faces(sim_cluster_detail *detail, fem_lanes corners[3][2][4],
                             const sim_cluster *cluster, const sim_path *paths)
{
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        gather(corners[k], paths, &cluster->corners[SIM_BLOCK_FACES][k]);
    bound(&detail->blocks[SIM_BLOCK_FACES], corners, 3);
    FEM_UNROLL
    for (int i = 0; i < 18; i++)
        detail->corners[i / 9][i / 3 % 3][i % 3] = corners[i / 3 % 3][i / 9][i % 3];
}

void FEM_VARIANT(sim_cluster_detail_faces)(sim_cluster_detail *detail, const sim_cluster *cluster,
                                           const sim_path *paths)
{
    fem_lanes corners[3][2][4];
    gather_faces(detail, corners, cluster, paths);
}

void FEM_VARIANT(sim_cluster_bound)(sim_cluster_bounds *bounds, const sim_cluster *cluster,
                                    const sim_path *paths)
{
    fem_lanes corners[3][2][4];
    sim_cluster_detail detail;
    gather_faces(&detail, corners, cluster, paths);
    const sim_block_boxes *faces = &detail.blocks[SIM_BLOCK_FACES];
    for (int time = 0; time < 2; time++) {
        const fem_lanes *low = faces->low[time], *high = faces->high[time];
        bounds->box.low.at[time] = min_lanes(low[0], low[1], low[2], low[2]);
        bounds->box.high.at[time] = -min_lanes(-high[0], -high[1], -high[2], -high[2]);
    }
    bounds->cone = cone_of(bounds->normals, corners);
    fem_lanes low[2], high[2];
    for (int time = 0; time < 2; time++)
        sim_cluster_heights(&low[time], &high[time], &detail, bounds->cone, time);
    bounds->slab = min_lanes(low[0], -high[0], low[1], -high[1]) * (fem_float4){1, -1, 1, -1};
}

/* A child's lower bound, or its upper bound negated: x, y and z at the start, then at the end. */
FEM_INLINE fem_lanes child_bound(const sim_cluster_bvh *bvh, uint32_t child, bool high)
{
    if (child == FEM_NONE)
        return fem_lanes_all(INFINITY);
    float sign = high ? -1 : 1;
    if (child & SIM_BVH_LEAF) {
        const sim_moving_box *box = &bvh->bounds[child & ~SIM_BVH_LEAF].box;
        const fem_float4 *at = high ? box->high.at : box->low.at;
        return sign * fem_lanes_join(at[0], at[1]);
    }
    const fem_lanes *bounds = high ? bvh->nodes[child].high : bvh->nodes[child].low;
    fem_lanes v[4] = {sign * bounds[0], sign * bounds[1], sign * bounds[2]};
    fem_lanes_transpose(v);
    return fem_lanes_min(fem_lanes_min(v[0], v[1]), fem_lanes_min(v[2], v[3]));
}

void FEM_VARIANT(sim_cluster_bvh_fit)(sim_cluster_bvh *bvh)
{
    for (size_t index = bvh->tree.count; index-- > 0;) {
        fem_lanes low[4], high[4];
        FEM_UNROLL
        for (int slot = 0; slot < 4; slot++) {
            low[slot] = child_bound(bvh, bvh->tree.items[index].children[slot], false);
            high[slot] = -child_bound(bvh, bvh->tree.items[index].children[slot], true);
        }
        fem_lanes_transpose(low);
        fem_lanes_transpose(high);
        FEM_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            bvh->nodes[index].low[axis] = low[axis];
            bvh->nodes[index].high[axis] = high[axis];
        }
    }
}

void FEM_VARIANT(sim_cluster_bvh_find)(const sim_cluster_bvh *bvh, const sim_moving_box *box,
                                       float range, uint32_t first, fem_indices *found)
{
    fem_lanes low[3], high[3];
    for (int i = 0; i < 3; i++) {
        const fem_float4 *from = box->low.at, *to = box->high.at;
        low[i] = fem_lanes_join(fem_float4_all(from[0][i]), fem_float4_all(from[1][i])) - range;
        high[i] = fem_lanes_join(fem_float4_all(to[0][i]), fem_float4_all(to[1][i])) + range;
    }
    FEM_RESERVE(*found, bvh->cluster_count + 1);
    uint32_t stack[SIM_BVH_STACK];
    size_t pending = 1, count = 0;
    stack[0] = 0;
    while (pending > 0) {
        uint32_t index = stack[--pending], apart = 0;
        const sim_cluster_bvh_node *node = &bvh->nodes[index];
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            uint32_t above = fem_lanes_bits(FEM_COMPARE(node->low[i], >, high[i]));
            uint32_t below = fem_lanes_bits(FEM_COMPARE(node->high[i], <, low[i]));
            apart |= (above & above >> 4) | (below & below >> 4);
        }
        FEM_UNROLL
        for (int slot = 0; slot < 4; slot++) {
            uint32_t child = bvh->tree.items[index].children[slot], leaf = child >> 31;
            uint32_t hit =
                ~apart >> slot & (child != FEM_NONE) & (node->max_clusters[slot] >= first);
            stack[pending] = child;
            pending += hit & ~leaf;
            found->items[count] = child & ~SIM_BVH_LEAF;
            count += hit & leaf;
        }
    }
    found->count = count;
}
