#include "collide/thin/quilt.h"

/* A boxtree has at most 16 levels, and each leaves three children waiting. */
enum { STACK_SIZE = 64 };

FEM_INLINE void gather(fem_lanes out[2][4], const fem_path *paths, fem_lane_mask vertices)
{
    const fem_path *chosen[FEM_LANES];
    FEM_UNROLL
    for (int lane = 0; lane < FEM_LANES; lane++)
        chosen[lane] = &paths[vertices[lane]];
    fem_paths_gather(out[0], chosen, 0);
    fem_paths_gather(out[1], chosen, 1);
}

FEM_INLINE void bound(fem_block_boxes *boxes, fem_lanes corners[3][2][4], int count)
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

/* The least lane of each of four vectors. */
FEM_INLINE fem_quad least_lanes(fem_lanes x, fem_lanes y, fem_lanes z, fem_lanes w)
{
    fem_lanes v[4] = {x, y, z, w};
    fem_lanes_transpose(v);
    fem_lanes least = fem_lanes_min(fem_lanes_min(v[0], v[1]), fem_lanes_min(v[2], v[3]));
    fem_lanes swapped = fem_lanes_join(fem_lanes_high(least), fem_lanes_low(least));
    return fem_lanes_low(fem_lanes_min(least, swapped));
}

FEM_INLINE fem_quad cone_of(fem_lanes corners[3][2][4])
{
    const float tiny = 1e-36F; /* leaves a triangle of no area with no normal, and a wide cone */
    fem_lanes normals[2][3];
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
    fem_quad cone = {fem_lanes_sum(normals[0][0] + normals[1][0]),
                     fem_lanes_sum(normals[0][1] + normals[1][1]),
                     fem_lanes_sum(normals[0][2] + normals[1][2]), 0};
    cone /= sqrtf(fem_quad_sum(cone * cone) + tiny);
    fem_lanes cosines[2];
    for (int time = 0; time < 2; time++)
        cosines[time] =
            normals[time][0] * cone[0] + normals[time][1] * cone[1] + normals[time][2] * cone[2];
    fem_lanes least = fem_lanes_min(cosines[0], cosines[1]);
    cone[3] = sqrtf(fabsf(2 - 2 * least_lanes(least, least, least, least)[0]));
    return cone;
}

void FEM_VARIANT(fem_swatch_take_pose)(fem_swatch_pose *pose, const fem_swatch *swatch,
                                       const fem_path *paths)
{
    fem_lanes corners[3][2][4];
    gather(corners[0], paths, swatch->corners[FEM_BLOCK_VERTICES][0]);
    bound(&pose->blocks[FEM_BLOCK_VERTICES], corners, 1);
    for (int block = FEM_BLOCK_EDGES; block < FEM_SWATCH_BLOCKS && swatch->counts[block]; block++) {
        for (int k = 0; k < 2; k++)
            gather(corners[k], paths, swatch->corners[block][k]);
        bound(&pose->blocks[block], corners, 2);
    }
    for (int k = 0; k < 3; k++)
        gather(corners[k], paths, swatch->corners[FEM_BLOCK_FACES][k]);
    fem_block_boxes *faces = &pose->blocks[FEM_BLOCK_FACES];
    bound(faces, corners, 3);
    for (int time = 0; time < 2; time++) {
        const fem_lanes *low = faces->low[time], *high = faces->high[time];
        pose->box.low.at[time] = least_lanes(low[0], low[1], low[2], low[2]);
        pose->box.high.at[time] = -least_lanes(-high[0], -high[1], -high[2], -high[2]);
    }
    pose->cone = cone_of(corners);
    FEM_UNROLL
    for (int i = 0; i < 18; i++)
        pose->corners[i / 9][i / 3 % 3][i % 3] = corners[i / 3 % 3][i / 9][i % 3];
    fem_lanes low[2], high[2];
    for (int time = 0; time < 2; time++)
        fem_swatch_heights(&low[time], &high[time], pose, pose->cone, time);
    pose->slab = least_lanes(low[0], -high[0], low[1], -high[1]) * (fem_quad){1, -1, 1, -1};
}

void FEM_VARIANT(fem_quilt_find)(const fem_quilt *quilt, const fem_moving_box *box, float range,
                                 uint32_t first, fem_indices *found)
{
    fem_lanes low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = fem_lanes_join(fem_quad_all(box->low.at[0][i]), fem_quad_all(box->low.at[1][i]));
        high[i] =
            fem_lanes_join(fem_quad_all(box->high.at[0][i]), fem_quad_all(box->high.at[1][i]));
        low[i] -= range;
        high[i] += range;
    }
    FEM_RESERVE(*found, quilt->swatch_count + 1);
    uint32_t stack[STACK_SIZE];
    size_t waiting = 1, count = 0;
    stack[0] = 0;
    while (waiting > 0) {
        uint32_t index = stack[--waiting], apart = 0;
        const fem_quilt_node *node = &quilt->nodes[index];
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            uint32_t above = fem_lanes_bits(node->low[i] > high[i]);
            uint32_t below = fem_lanes_bits(node->high[i] < low[i]);
            apart |= (above & above >> 4) | (below & below >> 4);
        }
        FEM_UNROLL
        for (int slot = 0; slot < 4; slot++) {
            uint32_t child = quilt->tree.items[index].children[slot], leaf = child >> 31;
            uint32_t hit = ~apart >> slot & (child != FEM_NONE) & (node->lasts[slot] >= first);
            stack[waiting] = child;
            waiting += hit & ~leaf;
            found->items[count] = child & ~FEM_BOXTREE_LEAF;
            count += hit & leaf;
        }
    }
    found->count = count;
}
