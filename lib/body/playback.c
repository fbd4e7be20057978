#include "body/playback.h"

#include "base/sets.h"
#include "body/shell.h"

#include <string.h>

static void pose_nodes(fem_actor *actor)
{
    for (size_t n = 0; n < actor->mesh.node_count; n++) {
        const fem_pose *pose = &actor->poses[actor->node_pieces[n]];
        fem_vec3 local = fem_add(actor->mesh.nodes[n], fem_from_floats(actor->displacements[n]));
        actor->positions[n] = fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
    }
}

static double *weigh_nodes(const fem_actor *actor)
{
    const fem_mesh *mesh = &actor->mesh;
    if (!actor->corner_masses)
        return fem_matter_node_masses(&actor->matter, mesh);
    double *masses = FEM_NEW(double, mesh->node_count);
    const uint32_t *nodes = (const uint32_t *)mesh->tets;
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        masses[nodes[i]] += actor->corner_masses[i];
    return masses;
}

/* Renews what is derived from the connectivity. */
static void follow_mesh(fem_actor *actor)
{
    if (actor->mesh.face_count > 0) {
        fem_shell_hull_free(&actor->hull);
        actor->hull = fem_shell_hull(&actor->mesh);
    }
    free(actor->node_masses);
    actor->node_masses = actor->matter.materials ? weigh_nodes(actor) : NULL;
}

static fem_status load_parts(fem_actor *actor, fem_mesh *mesh, fem_error *err)
{
    const fem_body *body = actor->body;
    FEM_TRY(fem_placement_get(body, &actor->placement, err));
    if (fem_body_has(body, &fem_warp_part))
        FEM_TRY(fem_body_get(body, &fem_warp_part, &actor->warp, err));
    if (body->kind == FEM_SURFACE)
        return FEM_OK;
    if (body->kind == FEM_RIGID) {
        FEM_TRY(fem_body_get(body, &fem_rigid_part, &actor->rigid, err));
        return fem_body_get(body, &fem_hull_part, &actor->hull, err);
    }
    FEM_TRY(fem_body_get(body, &fem_mesh_part, mesh, err));
    if (fem_body_has(body, &fem_matter_part))
        FEM_TRY(fem_body_get(body, &fem_matter_part, &actor->matter, err));
    if (fem_body_has(body, &fem_tears_part))
        FEM_TRY(fem_body_get(body, &fem_tears_part, &actor->tears, err));
    if (body->kind == FEM_SHELL)
        return FEM_OK;
    if (!fem_body_has(body, &fem_cracks_part))
        return fem_body_get(body, &fem_hull_part, &actor->hull, err);
    FEM_TRY(fem_body_get(body, &fem_cracks_part, &actor->cracks, err));
    actor->hull = actor->cracks.hull;
    return FEM_OK;
}

static fem_status start_actor(fem_actor *actor, fem_error *err)
{
    fem_mesh mesh = {0};
    FEM_TRY(load_parts(actor, &mesh, err));
    actor->mesh = mesh;
    actor->mesh.nodes = fem_copy(mesh.nodes, mesh.node_count, sizeof *mesh.nodes);
    actor->mesh.tets = fem_copy(mesh.tets, mesh.tet_count, sizeof *mesh.tets);
    actor->mesh.faces = fem_copy(mesh.faces, mesh.face_count, sizeof *mesh.faces);
    actor->mesh.thickness =
        mesh.thickness ? fem_copy(mesh.thickness, mesh.node_count, sizeof *mesh.thickness) : NULL;
    actor->mesh.inner =
        mesh.inner ? fem_copy(mesh.inner, mesh.node_count, sizeof *mesh.inner) : NULL;
    actor->node_origins = fem_sets_new(mesh.node_count);
    actor->node_pieces = fem_mesh_pieces(&mesh, &actor->piece_count);
    actor->piece_count = FEM_MAX(actor->piece_count, 1);
    actor->positions = FEM_NEW(fem_vec3, mesh.node_count);
    actor->faces_open = FEM_TAKE(&actor->pool, uint8_t, actor->cracks.face_count);
    if (actor->matter.materials && actor->cracks.face_count > 0)
        actor->corner_masses =
            fem_pool_adopt(&actor->pool, fem_matter_corner_masses(&actor->matter, &mesh));
    follow_mesh(actor);

    fem_pose *poses = FEM_TAKE(&actor->pool, fem_pose, actor->piece_count);
    for (size_t p = 0; p < actor->piece_count; p++)
        poses[p] = (fem_pose){.rotation = actor->placement.rotation,
                              .translation = actor->placement.translation};
    actor->poses = poses;
    actor->displacements = actor->velocities =
        fem_pool_alloc(&actor->pool, mesh.node_count, sizeof *actor->displacements);
    actor->present = true;
    pose_nodes(actor);
    return FEM_OK;
}

fem_status fem_playback_start(fem_playback *playback, const fem_scene *scene, fem_error *err)
{
    *playback = (fem_playback){.scene = scene, .actor_count = scene->bodies.count};
    playback->actors = FEM_NEW(fem_actor, playback->actor_count);
    for (size_t b = 0; b < playback->actor_count; b++) {
        playback->actors[b].body = &scene->bodies.items[b];
        FEM_TRY(start_actor(&playback->actors[b], err));
    }
    return FEM_OK;
}

/* The node of the unbroken mesh that a node, new in this split or not, is a copy of. */
static uint32_t origin_of(const fem_actor *actor, const fem_split *split, uint32_t node)
{
    while (node >= actor->mesh.node_count)
        node = split->parents[node - actor->mesh.node_count];
    return actor->node_origins[node];
}

/* Everything is checked before anything is changed, so that a bad split leaves the actor whole. */
static fem_status check_split(const fem_split *split, const fem_actor *actor, fem_error *err)
{
    const fem_mesh *mesh = &actor->mesh;
    size_t total = mesh->node_count + split->added_count;
    FEM_TRY(fem_check_count("nodes after a split", split->node_count, total, err));
    FEM_TRY(fem_check_indices("pieces of a split", split->node_pieces, total, total, false, err));
    FEM_TRY(fem_check_indices("opened faces", split->opened, split->opened_count,
                              actor->cracks.face_count, false, err));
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
        if (actor->node_origins[fem_mesh_element(mesh, corner / 4)[corner % 4]] !=
            origin_of(actor, split, node))
            return fem_fail(err, FEM_BAD_INPUT, "a split moves a corner to an unrelated node");
    }
    return FEM_OK;
}

/* Makes room for the new nodes. Until the next frame the body is drawn nowhere. */
static void add_nodes(fem_actor *actor, const fem_split *split)
{
    fem_mesh *mesh = &actor->mesh;
    size_t total = split->node_count;
    mesh->nodes = fem_resize(mesh->nodes, total, sizeof *mesh->nodes);
    actor->positions = fem_resize(actor->positions, total, sizeof *actor->positions);
    actor->node_origins = fem_resize(actor->node_origins, total, sizeof *actor->node_origins);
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
        actor->positions[mesh->node_count] = actor->positions[split->parents[i]];
        actor->node_origins[mesh->node_count] = actor->node_origins[split->parents[i]];
    }
    actor->present = false;
}

static fem_status apply_split(fem_playback *playback, const fem_chunk *chunk, fem_error *err)
{
    fem_split split;
    FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
    FEM_TRY(
        fem_check_indices("body of a split", &split.body, 1, playback->actor_count, false, err));
    fem_actor *actor = &playback->actors[split.body];
    FEM_TRY(check_split(&split, actor, err));
    for (size_t i = 0; i < split.slid_count; i++) {
        actor->mesh.nodes[split.slid[i]] = split.slides[i].position;
        actor->mesh.thickness[split.slid[i]] = split.slides[i].thickness;
        if (actor->mesh.inner)
            actor->mesh.inner[split.slid[i]] = split.slides[i].inner;
    }
    add_nodes(actor, &split);
    for (size_t i = 0; i < split.rewired_count; i++)
        fem_mesh_element(&actor->mesh, split.rewired[i][0] / 4)[split.rewired[i][0] % 4] =
            split.rewired[i][1];
    for (size_t i = 0; i < split.opened_count; i++)
        actor->faces_open[split.opened[i]] = 1;
    free(actor->node_pieces);
    actor->node_pieces = fem_copy(split.node_pieces, split.node_count, sizeof(uint32_t));
    actor->piece_count = 1;
    for (size_t n = 0; n < split.node_count; n++)
        actor->piece_count = FEM_MAX(actor->piece_count, (size_t)split.node_pieces[n] + 1);
    actor->split_count++;
    follow_mesh(actor);
    return FEM_OK;
}

static fem_status check_drawn(const fem_playback *playback, const fem_frame *frame, fem_error *err)
{
    size_t total = 0;
    if (frame->counted_bodies > 0)
        FEM_TRY(fem_check_count("drawn counts", frame->counted_bodies, frame->body_count, err));
    for (size_t b = 0; b < frame->body_count; b++) {
        size_t count = frame->counted_bodies ? frame->drawn_counts[b] : 0;
        size_t expected = playback->actors[b].warp.vertex_count;
        if (expected > 0)
            FEM_TRY(fem_check_count("drawn vertices of a body", count, expected, err));
        total += count;
    }
    return fem_check_count("drawn vertices", frame->drawn_count, total, err);
}

static void point_to_drawn(fem_playback *playback, const fem_frame *frame)
{
    for (size_t b = 0, first = 0; b < frame->counted_bodies; first += frame->drawn_counts[b++])
        if (playback->actors[b].warp.vertex_count > 0) {
            playback->actors[b].drawn_points = frame->drawn_points + first;
            playback->actors[b].drawn_normals = frame->drawn_normals + first;
        }
}

static fem_status check_frame(const fem_playback *playback, const fem_frame *frame, fem_error *err)
{
    size_t pieces = 0, nodes = 0, plastics = 0, extras = 0;
    FEM_TRY(fem_check_count("bodies", frame->body_count, playback->actor_count, err));
    for (size_t b = 0; b < frame->body_count; b++) {
        const fem_actor *actor = &playback->actors[b];
        const fem_tally *tally = &frame->tallies[b];
        FEM_TRY(fem_check_count("pieces of a body", tally->piece_count, actor->piece_count, err));
        FEM_TRY(fem_check_count("nodes of a body", tally->node_count, actor->mesh.node_count, err));
        if (tally->plastic_count > frame->plastic_count - plastics)
            return fem_fail(err, FEM_BAD_INPUT, "the yielded tets are fewer than their tally");
        if (tally->plastic_count > 0)
            FEM_TRY(fem_check_indices("yielded tets", frame->plastic_tets + plastics,
                                      tally->plastic_count, fem_mesh_element_count(&actor->mesh),
                                      false, err));
        uint32_t extra = frame->extra_kinds ? frame->extra_kinds[b] : FEM_EXTRA_NONE;
        if (extra > (actor->mesh.inner ? FEM_EXTRA_INNER : FEM_EXTRA_TURNS))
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
        fem_actor *actor = &playback->actors[b];
        const fem_tally *tally = &frame.tallies[b];
        actor->present = tally->present != 0;
        actor->report = frame.reports[b];
        actor->poses = frame.poses + pieces;
        actor->displacements = tally->node_count ? frame.displacements + nodes : NULL;
        actor->velocities = tally->node_count ? frame.velocities + nodes : NULL;
        actor->extra_kind = frame.extra_kinds && tally->node_count ? (fem_extra)frame.extra_kinds[b]
                                                                   : FEM_EXTRA_NONE;
        actor->extras = actor->extra_kind ? frame.extras + extras : NULL;
        actor->extra_rates = actor->extra_kind ? frame.extra_rates + extras : NULL;
        extras += actor->extra_kind ? tally->node_count : 0;
        actor->plastic_count = tally->plastic_count;
        actor->plastic_tets = tally->plastic_count ? frame.plastic_tets + plastics : NULL;
        actor->plastics = tally->plastic_count ? frame.plastics + plastics : NULL;
        if (actor->displacements)
            pose_nodes(actor);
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
    for (size_t b = 0; b < playback->actor_count; b++) {
        fem_actor *actor = &playback->actors[b];
        if (actor->mesh.face_count > 0)
            fem_shell_hull_free(&actor->hull);
        free(actor->mesh.faces);
        free(actor->mesh.thickness);
        free(actor->mesh.inner);
        free(actor->mesh.nodes);
        free(actor->mesh.tets);
        free(actor->node_origins);
        free(actor->node_pieces);
        free(actor->node_masses);
        free(actor->positions);
        fem_pool_free(&actor->pool);
    }
    free(playback->actors);
    fem_chunk_free(&playback->held);
    fem_chunk_free(&playback->incoming);
    *playback = (fem_playback){0};
}

fem_vec3 fem_actor_node_velocity(const fem_actor *actor, size_t node)
{
    const fem_pose *pose = &actor->poses[actor->node_pieces[node]];
    fem_vec3 arm = fem_sub(actor->positions[node], pose->translation);
    return fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                   fem_mat_apply(pose->rotation, fem_from_floats(actor->velocities[node])));
}

fem_vec3 fem_actor_inner_point(const fem_actor *actor, size_t node)
{
    const fem_pose *pose = &actor->poses[actor->node_pieces[node]];
    fem_vec3 local = fem_add(actor->mesh.inner[node], fem_from_floats(actor->extras[node]));
    return fem_add(pose->translation, fem_mat_apply(pose->rotation, local));
}

fem_vec3 fem_actor_inner_velocity(const fem_actor *actor, size_t node)
{
    const fem_pose *pose = &actor->poses[actor->node_pieces[node]];
    fem_vec3 arm = fem_sub(fem_actor_inner_point(actor, node), pose->translation);
    return fem_add(fem_add(pose->velocity, fem_cross(pose->spin, arm)),
                   fem_mat_apply(pose->rotation, fem_from_floats(actor->extra_rates[node])));
}

fem_vec3 fem_actor_point(const fem_actor *actor, uint32_t element, fem_vec3 rest)
{
    if (actor->mesh.node_count == 0)
        return fem_add(actor->poses->translation, fem_mat_apply(actor->poses->rotation, rest));
    const uint32_t *nodes = fem_mesh_element(&actor->mesh, element);
    double weights[4];
    fem_mesh_coordinates(weights, &actor->mesh, element, rest);
    fem_vec3 origin = actor->positions[nodes[0]], point = origin;
    for (int i = 1; i < fem_face_size(nodes); i++)
        point = fem_add_scaled(point, weights[i], fem_sub(actor->positions[nodes[i]], origin));
    return point;
}
