#include "body/playback.h"

#include "base/sets.h"
#include "body/shell.h"

#include <string.h>

static void pose_nodes(fem_body_state *state)
{
    for (size_t n = 0; n < state->mesh.node_count; n++) {
        const fem_pose *pose = &state->poses[state->node_pieces[n]];
        fem_vec3 local = fem_add(state->mesh.nodes[n], fem_from_floats(state->displacements[n]));
        state->positions[n] = fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
    }
}

static double *weigh_nodes(const fem_body_state *state)
{
    const fem_mesh *mesh = &state->mesh;
    if (!state->corner_masses)
        return fem_node_masses(&state->materials, mesh);
    double *masses = FEM_NEW(double, mesh->node_count);
    const uint32_t *nodes = (const uint32_t *)mesh->tets;
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        masses[nodes[i]] += state->corner_masses[i];
    return masses;
}

/* Renews what is derived from the connectivity. */
static void follow_mesh(fem_body_state *state)
{
    if (state->mesh.face_count > 0) {
        fem_shell_collision_mesh_free(&state->collision_mesh);
        state->collision_mesh = fem_shell_collision_mesh(&state->mesh);
    }
    fem_free(state->node_masses);
    state->node_masses = state->materials.table ? weigh_nodes(state) : NULL;
}

static fem_status load_parts(fem_body_state *state, fem_mesh *mesh, fem_error *err)
{
    const fem_body *body = state->body;
    FEM_TRY(fem_placement_get(body, &state->placement, err));
    if (fem_body_has(body, &fem_warp_chunk))
        FEM_TRY(fem_body_get(body, &fem_warp_chunk, &state->warp, err));
    if (body->kind == FEM_SURFACE)
        return FEM_OK;
    if (body->kind == FEM_RIGID) {
        FEM_TRY(fem_body_get(body, &fem_rigid_chunk, &state->rigid, err));
        return fem_body_get(body, &fem_collision_mesh_chunk, &state->collision_mesh, err);
    }
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, mesh, err));
    if (fem_body_has(body, &fem_materials_chunk))
        FEM_TRY(fem_body_get(body, &fem_materials_chunk, &state->materials, err));
    if (fem_body_has(body, &fem_tears_chunk))
        FEM_TRY(fem_body_get(body, &fem_tears_chunk, &state->tears, err));
    if (body->kind == FEM_SHELL)
        return FEM_OK;
    if (!fem_body_has(body, &fem_cracks_chunk))
        return fem_body_get(body, &fem_collision_mesh_chunk, &state->collision_mesh, err);
    FEM_TRY(fem_body_get(body, &fem_cracks_chunk, &state->cracks, err));
    state->collision_mesh = state->cracks.collision_mesh;
    return FEM_OK;
}

static fem_status start_actor(fem_body_state *state, fem_error *err)
{
    fem_mesh mesh = {0};
    FEM_TRY(load_parts(state, &mesh, err));
    state->mesh = mesh;
    state->mesh.nodes = fem_copy(mesh.nodes, mesh.node_count, sizeof *mesh.nodes);
    state->mesh.tets = fem_copy(mesh.tets, mesh.tet_count, sizeof *mesh.tets);
    state->mesh.faces = fem_copy(mesh.faces, mesh.face_count, sizeof *mesh.faces);
    state->mesh.thickness =
        mesh.thickness ? fem_copy(mesh.thickness, mesh.node_count, sizeof *mesh.thickness) : NULL;
    state->mesh.inner =
        mesh.inner ? fem_copy(mesh.inner, mesh.node_count, sizeof *mesh.inner) : NULL;
    state->node_origins = fem_sets_new(mesh.node_count);
    state->node_pieces = fem_mesh_pieces(&mesh, &state->piece_count);
    state->piece_count = FEM_MAX(state->piece_count, 1);
    state->positions = FEM_NEW(fem_vec3, mesh.node_count);
    state->faces_open = FEM_TAKE(&state->pool, uint8_t, state->cracks.face_count);
    if (state->materials.table && state->cracks.face_count > 0)
        state->corner_masses =
            fem_pool_adopt(&state->pool, fem_corner_masses(&state->materials, &mesh));
    follow_mesh(state);

    fem_pose *poses = FEM_TAKE(&state->pool, fem_pose, state->piece_count);
    for (size_t p = 0; p < state->piece_count; p++)
        poses[p] = (fem_pose){.rotation = state->placement.rotation,
                              .translation = state->placement.translation};
    state->poses = poses;
    state->displacements = state->velocities =
        fem_pool_alloc(&state->pool, mesh.node_count, sizeof *state->displacements);
    state->present = true;
    pose_nodes(state);
    return FEM_OK;
}

fem_status fem_playback_start(fem_playback *playback, const fem_scene *scene, fem_error *err)
{
    *playback = (fem_playback){.scene = scene, .body_count = scene->bodies.count};
    playback->states = FEM_NEW(fem_body_state, playback->body_count);
    for (size_t b = 0; b < playback->body_count; b++) {
        playback->states[b].body = &scene->bodies.items[b];
        FEM_TRY(start_actor(&playback->states[b], err));
    }
    return FEM_OK;
}

/* The node of the unbroken mesh that a node, new in this split or not, is a copy of. */
static uint32_t origin_of(const fem_body_state *state, const fem_split *split, uint32_t node)
{
    while (node >= state->mesh.node_count)
        node = split->parents[node - state->mesh.node_count];
    return state->node_origins[node];
}

/* Everything is checked before anything is changed, so that a bad split leaves the actor whole. */
static fem_status check_split(const fem_split *split, const fem_body_state *state, fem_error *err)
{
    const fem_mesh *mesh = &state->mesh;
    size_t total = mesh->node_count + split->added_count;
    FEM_TRY(fem_check_count("nodes after a split", split->node_count, total, err));
    FEM_TRY(fem_check_indices("pieces of a split", split->node_pieces, total, total, false, err));
    FEM_TRY(fem_check_indices("opened faces", split->opened, split->opened_count,
                              state->cracks.face_count, false, err));
    FEM_TRY(fem_check_indices("slid nodes", split->slid, split->slid_count,
                              mesh->thickness ? mesh->node_count : 0, false, err));
    for (size_t i = 0; i < split->slid_count; i++)
        if (!(split->slides[i].thickness > 0))
            return fem_fail(err, FEM_BAD_INPUT, "a split leaves a node with no thickness");
    for (size_t i = 0; i < split->added_count; i++)
        FEM_TRY(fem_check_indices("parent of a new node", &split->parents[i], 1,
                                  mesh->node_count + i, false, err));
    for (size_t i = 0; i < split->rewired_count; i++) {
        uint32_t corner = split->rewired[i][0], node = split->rewired[i][1];
        if (corner >= 4 * fem_mesh_element_count(mesh) || node >= total ||
            fem_mesh_element(mesh, corner / 4)[corner % 4] == FEM_NONE)
            return fem_fail(err, FEM_BAD_INPUT, "a split rewires a corner that does not exist");
        if (state->node_origins[fem_mesh_element(mesh, corner / 4)[corner % 4]] !=
            origin_of(state, split, node))
            return fem_fail(err, FEM_BAD_INPUT, "a split moves a corner to an unrelated node");
    }
    return FEM_OK;
}

/* Makes room for the new nodes. Until the next frame the body is drawn nowhere. */
static void add_nodes(fem_body_state *state, const fem_split *split)
{
    fem_mesh *mesh = &state->mesh;
    size_t total = split->node_count;
    mesh->nodes = fem_resize(mesh->nodes, total, sizeof *mesh->nodes);
    state->positions = fem_resize(state->positions, total, sizeof *state->positions);
    state->node_origins = fem_resize(state->node_origins, total, sizeof *state->node_origins);
    if (mesh->thickness)
        mesh->thickness = fem_resize(mesh->thickness, total, sizeof *mesh->thickness);
    if (mesh->inner)
        mesh->inner = fem_resize(mesh->inner, total, sizeof *mesh->inner);
    for (size_t i = 0; i < split->added_count; i++, mesh->node_count++) {
        if (mesh->thickness)
            mesh->thickness[mesh->node_count] = mesh->thickness[split->parents[i]];
        if (mesh->inner)
            mesh->inner[mesh->node_count] = mesh->inner[split->parents[i]];
        mesh->nodes[mesh->node_count] = mesh->nodes[split->parents[i]];
        state->positions[mesh->node_count] = state->positions[split->parents[i]];
        state->node_origins[mesh->node_count] = state->node_origins[split->parents[i]];
    }
    state->present = false;
}

static fem_status apply_split(fem_playback *playback, const fem_chunk *chunk, fem_error *err)
{
    fem_split split;
    FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
    FEM_TRY(fem_check_indices("body of a split", &split.body, 1, playback->body_count, false, err));
    fem_body_state *state = &playback->states[split.body];
    FEM_TRY(check_split(&split, state, err));
    for (size_t i = 0; i < split.slid_count; i++) {
        state->mesh.nodes[split.slid[i]] = split.slides[i].position;
        state->mesh.thickness[split.slid[i]] = split.slides[i].thickness;
        if (state->mesh.inner)
            state->mesh.inner[split.slid[i]] = split.slides[i].inner;
    }
    add_nodes(state, &split);
    for (size_t i = 0; i < split.rewired_count; i++)
        fem_mesh_element(&state->mesh, split.rewired[i][0] / 4)[split.rewired[i][0] % 4] =
            split.rewired[i][1];
    for (size_t i = 0; i < split.opened_count; i++)
        state->faces_open[split.opened[i]] = 1;
    fem_free(state->node_pieces);
    state->node_pieces = fem_copy(split.node_pieces, split.node_count, sizeof(uint32_t));
    state->piece_count = 1;
    for (size_t n = 0; n < split.node_count; n++)
        state->piece_count = FEM_MAX(state->piece_count, (size_t)split.node_pieces[n] + 1);
    state->split_count++;
    follow_mesh(state);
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

static fem_status check_frame(const fem_playback *playback, const fem_frame *frame, fem_error *err)
{
    size_t pieces = 0, nodes = 0, plastics = 0, extras = 0;
    FEM_TRY(fem_check_count("bodies", frame->body_count, playback->body_count, err));
    for (size_t b = 0; b < frame->body_count; b++) {
        const fem_body_state *state = &playback->states[b];
        const fem_row_counts *tally = &frame->row_counts[b];
        FEM_TRY(fem_check_count("pieces of a body", tally->piece_count, state->piece_count, err));
        FEM_TRY(fem_check_count("nodes of a body", tally->node_count, state->mesh.node_count, err));
        if (tally->plastic_count > frame->plastic_count - plastics)
            return fem_fail(err, FEM_BAD_INPUT, "the yielded tets are fewer than their tally");
        if (tally->plastic_count > 0)
            FEM_TRY(fem_check_indices("yielded tets", frame->plastic_tets + plastics,
                                      tally->plastic_count, fem_mesh_element_count(&state->mesh),
                                      false, err));
        uint32_t extra = frame->extra_kinds ? frame->extra_kinds[b] : FEM_EXTRA_NONE;
        if (extra > (state->mesh.inner ? FEM_EXTRA_INNER : FEM_EXTRA_ROTATIONS))
            return fem_fail(err, FEM_BAD_INPUT, "a body cannot have extras of kind %u", extra);
        extras += extra ? tally->node_count : 0;
        pieces += tally->piece_count;
        nodes += tally->node_count;
        plastics += tally->plastic_count;
    }
    FEM_TRY(fem_check_count("extras", frame->extra_count, extras, err));
    FEM_TRY(check_drawn(playback, frame, err));
    FEM_TRY(fem_check_count("poses", frame->piece_count, pieces, err));
    return fem_check_count("nodes", frame->node_count, nodes, err);
}

static fem_status apply_frame(fem_playback *playback, fem_chunk *chunk, fem_error *err)
{
    fem_frame frame;
    FEM_TRY(fem_record_decode(&frame, &fem_frame_layout, chunk, err));
    fem_status status = check_frame(playback, &frame, err);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "the frame at %g s does not fit its scene", frame.time);

    size_t pieces = 0, nodes = 0, plastics = 0, extras = 0;
    for (size_t b = 0; b < frame.body_count; b++) {
        fem_body_state *state = &playback->states[b];
        const fem_row_counts *tally = &frame.row_counts[b];
        state->present = tally->present != 0;
        state->report = frame.reports[b];
        state->poses = frame.poses + pieces;
        state->displacements = tally->node_count ? frame.displacements + nodes : NULL;
        state->velocities = tally->node_count ? frame.velocities + nodes : NULL;
        state->extra_kind = frame.extra_kinds && tally->node_count
                                ? (fem_extra_dofs)frame.extra_kinds[b]
                                : FEM_EXTRA_NONE;
        state->extras = state->extra_kind ? frame.extras + extras : NULL;
        state->extra_rates = state->extra_kind ? frame.extra_rates + extras : NULL;
        extras += state->extra_kind ? tally->node_count : 0;
        state->plastic_count = tally->plastic_count;
        state->plastic_tets = tally->plastic_count ? frame.plastic_tets + plastics : NULL;
        state->plastics = tally->plastic_count ? frame.plastics + plastics : NULL;
        if (state->displacements)
            pose_nodes(state);
        pieces += tally->piece_count;
        nodes += tally->node_count;
        plastics += tally->plastic_count;
    }
    point_to_drawn(playback, &frame);
    fem_chunk spare = playback->held;
    playback->held = *chunk;
    *chunk = spare;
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
        if (state->mesh.face_count > 0)
            fem_shell_collision_mesh_free(&state->collision_mesh);
        fem_free(state->mesh.faces);
        fem_free(state->mesh.thickness);
        fem_free(state->mesh.inner);
        fem_free(state->mesh.nodes);
        fem_free(state->mesh.tets);
        fem_free(state->node_origins);
        fem_free(state->node_pieces);
        fem_free(state->node_masses);
        fem_free(state->positions);
        fem_pool_free(&state->pool);
    }
    fem_free(playback->states);
    fem_chunk_free(&playback->held);
    fem_chunk_free(&playback->incoming);
    *playback = (fem_playback){0};
}

fem_vec3 fem_node_velocity(const fem_body_state *state, size_t node)
{
    const fem_pose *pose = &state->poses[state->node_pieces[node]];
    fem_vec3 arm = fem_sub(state->positions[node], pose->translation);
    return fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                   fem_mat_apply(pose->rotation, fem_from_floats(state->velocities[node])));
}

fem_vec3 fem_inner_node_position(const fem_body_state *state, size_t node)
{
    const fem_pose *pose = &state->poses[state->node_pieces[node]];
    fem_vec3 local = fem_add(state->mesh.inner[node], fem_from_floats(state->extras[node]));
    return fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
}

fem_vec3 fem_inner_node_velocity(const fem_body_state *state, size_t node)
{
    const fem_pose *pose = &state->poses[state->node_pieces[node]];
    fem_vec3 arm = fem_sub(fem_inner_node_position(state, node), pose->translation);
    return fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                   fem_mat_apply(pose->rotation, fem_from_floats(state->extra_rates[node])));
}

fem_vec3 fem_material_point(const fem_body_state *state, uint32_t element, fem_vec3 rest)
{
    if (state->mesh.node_count == 0)
        return fem_add(state->poses->translation, fem_mat_apply(state->poses->rotation, rest));
    const uint32_t *nodes = fem_mesh_element(&state->mesh, element);
    double weights[4];
    fem_mesh_coordinates(weights, &state->mesh, element, rest);
    fem_vec3 origin = state->positions[nodes[0]], point = origin;
    for (int i = 1; i < fem_face_size(nodes); i++)
        point = fem_add_scaled(point, weights[i], fem_sub(state->positions[nodes[i]], origin));
    return point;
}
