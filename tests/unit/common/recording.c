#include "common/recording.h"

void test_set_material(fem_body *body, const char *model, fem_material material)
{
    fem_materials materials = {.model = model, .count = 1, .table = &material};
    fem_body_put(body, &fem_materials_chunk, &materials);
}

fem_frame test_still_frame(const fem_playback *playback, fem_pool *pool)
{
    fem_frame frame = {.body_count = playback->body_count,
                       .row_counts = FEM_TAKE(pool, fem_row_counts, playback->body_count),
                       .reports = FEM_TAKE(pool, fem_report, playback->body_count)};
    FEM_LIST(fem_pose) poses = {0};
    for (size_t b = 0; b < playback->body_count; b++) {
        const fem_body_state *body_state = &playback->states[b];
        frame.row_counts[b] = (fem_row_counts){1, (uint32_t)body_state->topology.piece_count,
                                               (uint32_t)body_state->topology.mesh.node_count, 0};
        frame.node_count += body_state->topology.mesh.node_count;
        for (size_t p = 0; p < body_state->topology.piece_count; p++)
            FEM_PUSH(poses, (fem_pose){.rotation = body_state->placement.rotation,
                                       .translation = body_state->placement.translation});
    }
    frame.piece_count = poses.count;
    frame.poses = fem_pool_adopt(pool, poses.items);
    frame.displacements = fem_pool_alloc(pool, frame.node_count, sizeof(float[3]));
    frame.velocities = fem_pool_alloc(pool, frame.node_count, sizeof(float[3]));
    return frame;
}

static bool lies_past(const fem_mesh *mesh, size_t tet, double x)
{
    double sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += mesh->nodes[mesh->tets[tet][corner]].x;
    return sum / 4 > x;
}

fem_split test_split_at(const fem_playback *playback, double x, fem_pool *pool)
{
    const fem_mesh *mesh = &playback->states[0].topology.mesh;
    fem_split split = {.parents = FEM_TAKE(pool, uint32_t, mesh->node_count),
                       .rewired = fem_pool_alloc(pool, 4 * mesh->tet_count, sizeof(uint32_t[2])),
                       .node_count = mesh->node_count,
                       .node_pieces = FEM_TAKE(pool, uint32_t, 2 * mesh->node_count)};
    bool *kept = FEM_TAKE(pool, bool, mesh->node_count);
    uint32_t *copies = FEM_TAKE(pool, uint32_t, mesh->node_count);
    for (size_t c = 0; c < 4 * mesh->tet_count; c++)
        kept[mesh->tets[c / 4][c % 4]] |= !lies_past(mesh, c / 4, x);
    for (uint32_t c = 0; c < 4 * mesh->tet_count; c++) {
        uint32_t node = mesh->tets[c / 4][c % 4];
        if (!lies_past(mesh, c / 4, x))
            continue;
        if (kept[node]) {
            if (copies[node] == 0) {
                copies[node] = (uint32_t)split.node_count++;
                split.parents[split.added_count++] = node;
            }
            split.rewired[split.rewired_count][0] = c;
            split.rewired[split.rewired_count++][1] = node = copies[node];
        }
        split.node_pieces[node] = 1;
    }
    return split;
}

fem_status test_apply(fem_playback *playback, const fem_layout *layout, const void *record,
                      fem_error *err)
{
    fem_chunk chunk = {0};
    fem_record_encode(&chunk, layout, record);
    fem_status status = fem_playback_apply(playback, &chunk, err);
    fem_chunk_free(&chunk);
    return status;
}
