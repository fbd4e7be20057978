#include "selection.h"

#include <string.h>

static const double DEFAULT_FPS = 60;

/* In recorded frames. A time this near to a frame is at it, but for rounding. */
static const double ON_FRAME = 1e-7;
static const double MIN_STEP = 1e-3;

/* As a share of a body's size, the rounding of its rest shape. */
static const double UNMOVED = 1e-7;

static bool is_chosen(const selection_request *request, const char *name)
{
    for (size_t i = 0; i < request->bodies.count; i++)
        if (strcmp(request->bodies.items[i], name) == 0)
            return true;
    return request->bodies.count == 0;
}

static double recorded_fps(const frame_selection *selection)
{
    return selection->scene.run.fps > 0 ? selection->scene.run.fps : DEFAULT_FPS;
}

static fem_status start_retiming(frame_selection *selection, fem_error *err)
{
    const selection_request *request = &selection->request;
    if (selection->single || (request->fps == 0 && request->speed == 0))
        return FEM_OK;
    selection->step =
        (request->speed > 0 ? request->speed : 1) * recorded_fps(selection) / selection->fps;
    if (!(selection->step >= MIN_STEP))
        return fem_fail(err, FEM_USAGE,
                        "--fps and --speed ask for %.3g frames for each recorded one, and the "
                        "most is %g",
                        1 / selection->step, 1 / MIN_STEP);
    selection->before = FEM_NEW(mesh_snapshot, selection->meshes.count);
    selection->after = FEM_NEW(mesh_snapshot, selection->meshes.count);
    return FEM_OK;
}

fem_status selection_open(frame_selection *selection, fem_reader *reader,
                          const selection_request *request, bool drawn, fem_error *err)
{
    *selection = (frame_selection){.request = *request, .reader = reader, .drawn = drawn};
    FEM_TRY(fem_scene_read(&selection->scene, reader, err));
    for (size_t i = 0; i < request->bodies.count; i++)
        FEM_TRY(fem_scene_check_name(&selection->scene, request->bodies.items[i], err));
    FEM_TRY(fem_playback_start(&selection->playback, &selection->scene, err));
    selection->single = !selection->scene.recorded || request->first == request->last;
    selection->fps =
        request->fps > 0 ? request->fps : recorded_fps(selection) / (double)request->every;
    for (size_t b = 0; b < selection->playback.body_count; b++) {
        const fem_body_state *state = &selection->playback.states[b];
        if (!is_chosen(request, state->body->name))
            continue;
        FEM_PUSH(selection->meshes,
                 (export_mesh){.state = state, .number = b, .origin = request->origin});
        if (drawn)
            FEM_TRY(export_mesh_start(&selection->meshes.items[selection->meshes.count - 1], err));
    }
    return start_retiming(selection, err);
}

static fem_status advance(frame_selection *selection, fem_error *err)
{
    fem_status status =
        fem_playback_next(&selection->playback, selection->reader, &selection->ended, err);
    if (status != FEM_BAD_INPUT || selection->playback.frame_count == 0)
        return status;
    selection->truncation = *err;
    selection->ended = true;
    if (selection->request.salvage)
        return FEM_OK;
    return fem_fail(err, status, "%s (--salvage exports the %zu whole frames before that)",
                    selection->truncation.message, selection->playback.frame_count);
}

static uint64_t count_splits(const frame_selection *selection)
{
    uint64_t count = 0;
    for (size_t i = 0; i < selection->meshes.count; i++)
        count += selection->meshes.items[i].state->topology.split_count;
    return count;
}

static fem_status find_frame(frame_selection *selection, bool *found, fem_error *err)
{
    const selection_request *request = &selection->request;
    uint64_t splits = 0;
    *found = false;
    while (!selection->ended && !*found) {
        splits = count_splits(selection);
        FEM_TRY(advance(selection, err));
        selection->frame = FEM_MAX(selection->playback.frame_count, 1) - 1;
        *found = !selection->ended && selection->frame >= request->first &&
                 selection->frame <= request->last &&
                 (selection->frame - request->first) % request->every == 0;
    }
    if (*found || selection->count > 0)
        return FEM_OK;
    if (request->first != FINAL_FRAME && request->first > selection->frame)
        return fem_fail(
            err, FEM_BAD_INPUT, "there is no frame %zu: the last is %zu%s", request->first,
            selection->frame,
            selection->scene.recorded ? "" : ", as this stream has not been through femstep");
    if (splits != count_splits(selection))
        return fem_fail(err, FEM_BAD_INPUT,
                        "the recording ends in the middle of a fracture: use --frame %zu",
                        selection->frame);
    *found = true;
    return FEM_OK;
}

/* A shell that tears slides its nodes onto the crack's line, which changes its shape at rest. */
static void update_rest_shape(export_mesh *mesh)
{
    fem_body_state at_rest = *mesh->state;
    at_rest.positions = at_rest.topology.mesh.nodes;
    at_rest.extra_kind = FEM_EXTRA_NONE;
    at_rest.drawn_points = NULL;
    fem_render_mesh_pose(&mesh->render_mesh, &at_rest);
    double rounding = UNMOVED * fem_aabb_diagonal(fem_aabb_of(mesh->rest, mesh->point_count));
    for (size_t p = 0; p < mesh->point_count; p++) {
        fem_vec3 rest = mesh->render_mesh.positions[mesh->point_vertices[p]];
        if (fem_distance(rest, mesh->rest[p]) > rounding && isfinite(fem_length(rest)))
            mesh->rest[p] = rest;
    }
}

static fem_status pose_meshes(frame_selection *selection, fem_error *err)
{
    for (size_t i = 0; selection->drawn && i < selection->meshes.count; i++) {
        export_mesh *mesh = &selection->meshes.items[i];
        if (mesh->render_mesh.shell_skinning &&
            mesh->split_count != mesh->state->topology.split_count)
            update_rest_shape(mesh);
        mesh->split_count = mesh->state->topology.split_count;
        FEM_TRY(export_mesh_update(mesh, err));
    }
    if (selection->step == 0)
        return FEM_OK;
    mesh_snapshot *spare = selection->before;
    selection->before = selection->after;
    selection->after = spare;
    for (size_t i = 0; i < selection->meshes.count; i++) {
        snapshot_free(&spare[i]);
        spare[i] = snapshot_take(&selection->meshes.items[i], recorded_fps(selection));
    }
    return FEM_OK;
}

/* For any frame of a retimed take but the first. */
static fem_status interpolate_frame(frame_selection *selection, bool *found, fem_error *err)
{
    double time = (double)selection->request.first + (double)selection->count * selection->step;
    if (fabs(time - round(time)) < ON_FRAME)
        time = round(time);
    *found = false;
    if (time > (double)selection->request.last)
        return FEM_OK;
    while ((double)selection->playback.frame_count - 1 < time) {
        if (!selection->ended)
            FEM_TRY(advance(selection, err));
        if (selection->ended)
            return FEM_OK;
        if ((double)selection->playback.frame_count > time)
            FEM_TRY(pose_meshes(selection, err));
    }
    for (size_t i = 0; i < selection->meshes.count; i++)
        retime_pose(&selection->meshes.items[i], &selection->before[i], &selection->after[i],
                    1 - (ceil(time) - time));
    *found = true;
    return FEM_OK;
}

fem_status selection_next(frame_selection *selection, bool *done, fem_error *err)
{
    bool found = false;
    if (selection->step > 0 && selection->count > 0) {
        FEM_TRY(interpolate_frame(selection, &found, err));
    } else {
        FEM_TRY(find_frame(selection, &found, err));
        if (found)
            FEM_TRY(pose_meshes(selection, err));
    }
    if (selection->step > 0)
        selection->frame = selection->count;
    *done = !found;
    selection->count += found;
    return FEM_OK;
}

fem_status selection_drain(frame_selection *selection, fem_error *err)
{
    while (!selection->ended)
        FEM_TRY(advance(selection, err));
    return FEM_OK;
}

void selection_close(frame_selection *selection)
{
    for (size_t i = 0; i < selection->meshes.count; i++)
        export_mesh_free(&selection->meshes.items[i]);
    for (size_t i = 0; selection->after && i < selection->meshes.count; i++) {
        snapshot_free(&selection->before[i]);
        snapshot_free(&selection->after[i]);
    }
    free(selection->before);
    free(selection->after);
    free(selection->meshes.items);
    fem_playback_free(&selection->playback);
    fem_scene_free(&selection->scene);
}
