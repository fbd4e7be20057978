#include "common/film.h"

void test_give_matter(fem_body *body, const char *model, fem_material material)
{
    fem_matter matter = {.model = model, .material_count = 1, .materials = &material};
    fem_body_put(body, &fem_matter_part, &matter);
}

fem_frame test_still_frame(const fem_playback *playback, fem_pool *pool)
{
    fem_frame frame = {.body_count = playback->actor_count,
                       .tallies = FEM_TAKE(pool, fem_tally, playback->actor_count),
                       .reports = FEM_TAKE(pool, fem_report, playback->actor_count)};
    FEM_LIST(fem_pose) poses = {0};
    for (size_t b = 0; b < playback->actor_count; b++) {
        const fem_actor *actor = &playback->actors[b];
        frame.tallies[b] =
            (fem_tally){1, (uint32_t)actor->piece_count, (uint32_t)actor->mesh.node_count, 0};
        frame.node_count += actor->mesh.node_count;
        for (size_t p = 0; p < actor->piece_count; p++)
            FEM_PUSH(poses, (fem_pose){.rotation = actor->placement.rotation,
                                       .translation = actor->placement.translation});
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
    const fem_mesh *mesh = &playback->actors[0].mesh;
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
