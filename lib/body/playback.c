#include "body/playback.h"

#include "base/map.h"
#include "body/quadratic.h"
#include "stream/patch.h"

static void pose_nodes(fem_body_state *state)
{
    for (size_t n = 0; n < state->topology.mesh.node_count; n++) {
        const fem_pose *pose = &state->poses[state->topology.node_pieces[n]];
        fem_vec3 local =
            fem_add(state->topology.mesh.nodes[n], fem_from_floats(state->displacements[n]));
        state->positions[n] = fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
    }
}

/* `original` is the first body with the same asset, which may be this one. */
static fem_status start_body(fem_body_state *state, const fem_body_state *original, fem_error *err)
{
    if (fem_body_has(state->body, &fem_warp_chunk))
        FEM_TRY(fem_body_get(state->body, &fem_warp_chunk, &state->warp, err));
    if (original == state) {
        FEM_TRY(fem_asset_get(&state->asset, state->body, err));
        state->topology = fem_topology_new(&state->asset, &state->pool);
    } else {
        state->asset = original->asset;
        state->topology = original->topology;
    }
    FEM_TRY(fem_placement_get(state->body, &state->placement, err));
    FEM_TRY(fem_placement_select(&state->placement, &state->topology.mesh, err));
    size_t node_count = state->topology.mesh.node_count;
    state->positions = FEM_NEW(fem_vec3, node_count);
    fem_pose *poses = FEM_TAKE(&state->pool, fem_pose, state->topology.piece_count);
    for (size_t p = 0; p < state->topology.piece_count; p++)
        poses[p] = (fem_pose){.rotation = state->placement.rotation,
                              .translation = state->placement.translation};
    state->poses = poses;
    state->displacements = state->velocities =
        fem_pool_alloc(&state->pool, node_count, sizeof *state->displacements);
    state->present = true;
    pose_nodes(state);
    return FEM_OK;
}

fem_status fem_playback_start(fem_playback *playback, const fem_scene *scene, fem_error *err)
{
    *playback = (fem_playback){.scene = scene, .body_count = scene->bodies.count};
    playback->states = FEM_NEW(fem_body_state, playback->body_count);
    fem_map originals = {0};
    fem_status status = FEM_OK;
    for (size_t b = 0; b < playback->body_count && status == FEM_OK; b++) {
        fem_body_state *state = &playback->states[b];
        state->body = &scene->bodies.items[b];
        state->recorded = scene->recorded;
        uint32_t *original = fem_map_at(&originals, fem_body_asset_key(state->body));
        state->original = *original = FEM_MIN(*original, (uint32_t)b);
        status = start_body(state, &playback->states[state->original], err);
    }
    fem_map_free(&originals);
    return status;
}

/* Until the next frame the body is drawn nowhere. A bad split leaves it as it was. */
static fem_status apply_split(fem_playback *playback, const fem_chunk *chunk, fem_error *err)
{
    fem_split split;
    FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
    FEM_TRY(fem_check_indices("body of a split", &split.body, 1, playback->body_count, false, err));
    fem_body_state *state = &playback->states[split.body];
    fem_topology before = state->topology;
    FEM_TRY(fem_split_check(&split, &before, &state->asset, err));
    state->topology = fem_topology_split(&before, &state->asset, &split);
    fem_pool_free(&before.pool);
    state->positions = fem_resize(state->positions, split.node_count, sizeof *state->positions);
    for (size_t i = 0; i < split.added_count; i++)
        state->positions[before.mesh.node_count + i] = state->positions[split.parents[i]];
    state->present = false;
    return FEM_OK;
}

static fem_status check_drawn(const fem_playback *playback, const fem_frame *frame, fem_error *err)
{
    size_t total = 0;
    if (frame->counted_bodies > 0)
        FEM_TRY(fem_check_count("drawn counts", frame->counted_bodies, frame->body_count, err));
    for (size_t b = 0; b < frame->body_count; b++) {
        size_t count = frame->counted_bodies ? frame->drawn_counts[b] : 0;
        size_t expected = playback->states[b].warp.vertex_count;
        if (expected > 0)
            FEM_TRY(fem_check_count("drawn vertices of a body", count, expected, err));
        total += count;
    }
    return fem_check_count("drawn vertices", frame->drawn_count, total, err);
}

static void point_to_drawn(fem_playback *playback, const fem_frame *frame)
{
    for (size_t b = 0, first = 0; b < frame->counted_bodies; first += frame->drawn_counts[b++])
        if (playback->states[b].warp.vertex_count > 0) {
            playback->states[b].drawn_points = frame->drawn_points + first;
            playback->states[b].drawn_normals = frame->drawn_normals + first;
        }
}

static fem_status check_supports(const fem_playback *playback, const fem_frame *frame,
                                 fem_error *err)
{
    size_t first = 0;
    if (frame->supported_bodies > 0)
        FEM_TRY(fem_check_count("support counts", frame->supported_bodies, frame->body_count, err));
    for (size_t b = 0; b < frame->supported_bodies; first += frame->support_counts[b++]) {
        if (frame->support_counts[b] > frame->support_count - first)
            return fem_fail(err, FEM_BAD_INPUT, "the supports are fewer than their count");
        if (frame->support_counts[b] > 0)
            FEM_TRY(fem_check_indices("held nodes", frame->support_nodes + first,
                                      frame->support_counts[b],
                                      playback->states[b].topology.mesh.node_count, true, err));
    }
    return FEM_OK;
}

static void point_to_supports(fem_playback *playback, const fem_frame *frame)
{
    for (size_t b = 0, first = 0; b < frame->body_count; b++) {
        fem_body_state *state = &playback->states[b];
        state->support_count = frame->supported_bodies ? frame->support_counts[b] : 0;
        state->support_nodes = state->support_count ? frame->support_nodes + first : NULL;
        state->supports = state->support_count ? frame->supports + first : NULL;
        first += state->support_count;
    }
}

static size_t relaxed_count(const fem_body_state *state)
{
    const fem_mesh *mesh = &state->topology.mesh;
    return state->asset.materials.prony_count ? fem_points_per_element(mesh) * mesh->tet_count : 0;
}

static fem_status check_relaxed(const fem_playback *playback, const fem_frame *frame,
                                fem_error *err)
{
    size_t total = 0;
    for (size_t b = 0; b < frame->body_count && frame->relaxed_count > 0; b++)
        total += relaxed_count(&playback->states[b]);
    return fem_check_count("relaxed points", frame->relaxed_count, total, err);
}

static void point_to_relaxed(fem_playback *playback, const fem_frame *frame)
{
    for (size_t b = 0, first = 0; b < frame->body_count; b++) {
        size_t count = frame->relaxed_count ? relaxed_count(&playback->states[b]) : 0;
        playback->states[b].relaxed = count ? frame->relaxed + first : NULL;
        first += count;
    }
}

static fem_status check_frame(const fem_playback *playback, const fem_frame *frame, fem_error *err)
{
    size_t pieces = 0, nodes = 0, plastics = 0, extras = 0;
    FEM_TRY(fem_check_count("bodies", frame->body_count, playback->body_count, err));
    for (size_t b = 0; b < frame->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        const fem_row_counts *counts = &frame->row_counts[b];
        FEM_TRY(fem_check_count("pieces of a body", counts->piece_count,
                                state->topology.piece_count, err));
        FEM_TRY(fem_check_count("nodes of a body", counts->node_count,
                                state->topology.mesh.node_count, err));
        if (counts->plastic_count > frame->plastic_count - plastics)
            return fem_fail(err, FEM_BAD_INPUT, "the yielded tets are fewer than their count");
        if (counts->plastic_count > 0)
            FEM_TRY(fem_check_indices("yielded tets", frame->plastic_tets + plastics,
                                      counts->plastic_count,
                                      fem_points_per_element(&state->topology.mesh) *
                                          fem_mesh_element_count(&state->topology.mesh),
                                      false, err));
        uint32_t extra = frame->extra_kinds ? frame->extra_kinds[b] : FEM_EXTRA_NONE;
        if (extra > (state->topology.mesh.inner ? FEM_EXTRA_INNER : FEM_EXTRA_ROTATIONS))
            return fem_fail(err, FEM_BAD_INPUT, "a body cannot have extras of kind %u", extra);
        extras += extra ? counts->node_count : 0;
        pieces += counts->piece_count;
        nodes += counts->node_count;
        plastics += counts->plastic_count;
    }
    FEM_TRY(fem_check_count("extras", frame->extra_count, extras, err));
    FEM_TRY(check_drawn(playback, frame, err));
    FEM_TRY(check_supports(playback, frame, err));
    FEM_TRY(check_relaxed(playback, frame, err));
    FEM_TRY(fem_check_count("poses", frame->piece_count, pieces, err));
    return fem_check_count("nodes", frame->node_count, nodes, err);
}

static void swap_chunks(fem_chunk *a, fem_chunk *b)
{
    fem_chunk spare = *a;
    *a = *b;
    *b = spare;
}

/* Replaces a patch by the whole frame. */
static fem_status expand_frame(fem_playback *playback, fem_chunk *chunk, fem_error *err)
{
    if (!chunk->is_patch)
        return FEM_OK;
    const fem_chunk *before = playback->skipped.size ? &playback->skipped : &playback->held;
    FEM_TRY(fem_patch_apply(&playback->spare, chunk, before, 1, before->size, err));
    swap_chunks(&playback->spare, chunk);
    return FEM_OK;
}

fem_status fem_playback_skip(fem_playback *playback, fem_chunk *chunk, fem_error *err)
{
    FEM_TRY(expand_frame(playback, chunk, err));
    swap_chunks(&playback->skipped, chunk);
    return FEM_OK;
}

static fem_status apply_frame(fem_playback *playback, fem_chunk *chunk, fem_error *err)
{
    fem_frame frame;
    if (chunk->is_patch) {
        FEM_TRY(expand_frame(playback, chunk, err));
        FEM_TRY(fem_patch_verify(chunk, err));
    }
    FEM_TRY(fem_record_decode(&frame, &fem_frame_layout, chunk, err));
    fem_status status = check_frame(playback, &frame, err);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "the frame at %g s does not fit its scene", frame.time);

    size_t pieces = 0, nodes = 0, plastics = 0, extras = 0;
    for (size_t b = 0; b < frame.body_count; b++) {
        fem_body_state *state = &playback->states[b];
        const fem_row_counts *counts = &frame.row_counts[b];
        state->present = counts->present != 0;
        state->report = frame.reports[b];
        state->poses = frame.poses + pieces;
        state->displacements = counts->node_count ? frame.displacements + nodes : NULL;
        state->velocities = counts->node_count ? frame.velocities + nodes : NULL;
        state->extra_kind = frame.extra_kinds && counts->node_count
                                ? (fem_extra_dofs)frame.extra_kinds[b]
                                : FEM_EXTRA_NONE;
        state->extras = state->extra_kind ? frame.extras + extras : NULL;
        state->extra_rates = state->extra_kind ? frame.extra_rates + extras : NULL;
        extras += state->extra_kind ? counts->node_count : 0;
        state->plastic_count = counts->plastic_count;
        state->plastic_tets = counts->plastic_count ? frame.plastic_tets + plastics : NULL;
        state->plastics = counts->plastic_count ? frame.plastics + plastics : NULL;
        if (state->displacements)
            pose_nodes(state);
        pieces += counts->piece_count;
        nodes += counts->node_count;
        plastics += counts->plastic_count;
    }
    point_to_drawn(playback, &frame);
    point_to_supports(playback, &frame);
    point_to_relaxed(playback, &frame);
    swap_chunks(&playback->held, chunk);
    playback->skipped.size = 0;
    playback->frame = frame;
    playback->frame_count++;
    return FEM_OK;
}

fem_status fem_playback_apply(fem_playback *playback, fem_chunk *chunk, fem_error *err)
{
    if (fem_chunk_is(chunk, fem_frame_layout.tag))
        return apply_frame(playback, chunk, err);
    if (fem_chunk_is(chunk, fem_split_layout.tag))
        return apply_split(playback, chunk, err);
    if (fem_chunk_is(chunk, "BODY") || fem_chunk_is(chunk, "RUN "))
        return fem_fail(err, FEM_BAD_INPUT,
                        "another stream follows the recording: join bodies before femstep");
    return FEM_OK;
}

fem_status fem_playback_next(fem_playback *playback, fem_reader *reader, bool *done, fem_error *err)
{
    *done = !playback->scene->recorded;
    for (size_t before = playback->frame_count; !*done && playback->frame_count == before;) {
        FEM_TRY(fem_reader_next(reader, &playback->incoming, done, err));
        if (!*done)
            FEM_TRY(fem_playback_apply(playback, &playback->incoming, err));
    }
    return FEM_OK;
}

void fem_playback_free(fem_playback *playback)
{
    for (size_t b = 0; b < playback->body_count; b++) {
        fem_body_state *state = &playback->states[b];
        fem_pool_free(&state->topology.pool);
        fem_free(state->positions);
        fem_pool_free(&state->pool);
    }
    fem_free(playback->states);
    fem_chunk_free(&playback->held);
    fem_chunk_free(&playback->skipped);
    fem_chunk_free(&playback->spare);
    fem_chunk_free(&playback->incoming);
    *playback = (fem_playback){0};
}

fem_vec3 fem_node_velocity(const fem_body_state *state, size_t node)
{
    const fem_pose *pose = &state->poses[state->topology.node_pieces[node]];
    fem_vec3 arm = fem_sub(state->positions[node], pose->translation);
    return fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                   fem_mat_apply(pose->rotation, fem_from_floats(state->velocities[node])));
}

fem_vec3 fem_inner_node_position(const fem_body_state *state, size_t node)
{
    const fem_pose *pose = &state->poses[state->topology.node_pieces[node]];
    fem_vec3 local =
        fem_add(state->topology.mesh.inner[node], fem_from_floats(state->extras[node]));
    return fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
}

fem_vec3 fem_inner_node_velocity(const fem_body_state *state, size_t node)
{
    const fem_pose *pose = &state->poses[state->topology.node_pieces[node]];
    fem_vec3 arm = fem_sub(fem_inner_node_position(state, node), pose->translation);
    return fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                   fem_mat_apply(pose->rotation, fem_from_floats(state->extra_rates[node])));
}

fem_vec3 fem_material_point(const fem_body_state *state, uint32_t element, fem_vec3 rest)
{
    if (state->topology.mesh.node_count == 0)
        return fem_add(state->poses->translation, fem_mat_apply(state->poses->rotation, rest));
    uint32_t nodes[FEM_TET_NODES];
    double weights[FEM_TET_NODES];
    int count = fem_element_weights(nodes, weights, &state->topology.mesh, element, rest);
    fem_vec3 origin = state->positions[nodes[0]], point = origin;
    for (int i = 1; i < count; i++)
        point = fem_add_scaled(point, weights[i], fem_sub(state->positions[nodes[i]], origin));
    return point;
}

bool *fem_pieces_with_stress(const fem_body_state *state)
{
    const fem_topology *topology = &state->topology;
    bool *known = FEM_NEW(bool, topology->piece_count);
    for (size_t n = 0; n < topology->mesh.node_count; n++) {
        const float *u = state->displacements[n];
        known[topology->node_pieces[n]] |=
            topology->split_count == 0 || u[0] != 0 || u[1] != 0 || u[2] != 0;
    }
    return known;
}
