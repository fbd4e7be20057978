#include "selection.h"

#include <string.h>

static const double DEFAULT_FPS = 60;

static bool is_chosen(const selection_request *request, const char *name)
{
    for (size_t i = 0; i < request->bodies.count; i++)
        if (strcmp(request->bodies.items[i], name) == 0)
            return true;
    return request->bodies.count == 0;
}

static fem_status check_names(const frame_selection *selection, fem_error *err)
{
    for (size_t i = 0; i < selection->request.bodies.count; i++) {
        bool found = false;
        for (size_t b = 0; b < selection->scene.bodies.count; b++)
            found |= strcmp(selection->scene.bodies.items[b].name,
                            selection->request.bodies.items[i]) == 0;
        if (!found)
            return fem_fail(err, FEM_BAD_INPUT, "no body is named '%s': feminfo lists them",
                            selection->request.bodies.items[i]);
    }
    return FEM_OK;
}

fem_status selection_open(frame_selection *selection, fem_reader *reader,
                          const selection_request *request, bool drawn, fem_error *err)
{
    *selection = (frame_selection){.request = *request, .reader = reader, .drawn = drawn};
    FEM_TRY(fem_scene_read(&selection->scene, reader, err));
    FEM_TRY(check_names(selection, err));
    FEM_TRY(fem_playback_start(&selection->playback, &selection->scene, err));
    selection->single = !selection->scene.recorded || request->first == request->last;
    selection->fps = (selection->scene.run.fps > 0 ? selection->scene.run.fps : DEFAULT_FPS) /
                     (double)request->every;
    for (size_t b = 0; b < selection->playback.body_count; b++) {
        const fem_body_state *state = &selection->playback.states[b];
        if (!is_chosen(request, state->body->name))
            continue;
        FEM_PUSH(selection->meshes,
                 (export_mesh){.state = state, .number = b, .origin = request->origin});
        if (drawn)
            FEM_TRY(export_mesh_start(&selection->meshes.items[selection->meshes.count - 1], err));
    }
    return FEM_OK;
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

fem_status selection_next(frame_selection *selection, bool *done, fem_error *err)
{
    bool found = false;
    FEM_TRY(find_frame(selection, &found, err));
    *done = !found;
    selection->count += found;
    for (size_t i = 0; found && selection->drawn && i < selection->meshes.count; i++)
        FEM_TRY(export_mesh_update(&selection->meshes.items[i], err));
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
    free(selection->meshes.items);
    fem_playback_free(&selection->playback);
    fem_scene_free(&selection->scene);
}
