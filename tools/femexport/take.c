#include "take.h"

#include <string.h>

static const double DEFAULT_FPS = 60;

static bool is_chosen(const take_request *request, const char *name)
{
    for (size_t i = 0; i < request->bodies.count; i++)
        if (strcmp(request->bodies.items[i], name) == 0)
            return true;
    return request->bodies.count == 0;
}

static fem_status check_names(const take *t, fem_error *err)
{
    for (size_t i = 0; i < t->request.bodies.count; i++) {
        bool found = false;
        for (size_t b = 0; b < t->scene.bodies.count; b++)
            found |= strcmp(t->scene.bodies.items[b].name, t->request.bodies.items[i]) == 0;
        if (!found)
            return fem_fail(err, FEM_BAD_INPUT, "no body is named '%s': feminfo lists them",
                            t->request.bodies.items[i]);
    }
    return FEM_OK;
}

fem_status take_open(take *t, fem_reader *reader, const take_request *request, bool drawn,
                     fem_error *err)
{
    *t = (take){.request = *request, .reader = reader, .drawn = drawn};
    FEM_TRY(fem_scene_read(&t->scene, reader, err));
    FEM_TRY(check_names(t, err));
    FEM_TRY(fem_playback_start(&t->playback, &t->scene, err));
    t->single = !t->scene.recorded || request->first == request->last;
    t->fps = (t->scene.run.fps > 0 ? t->scene.run.fps : DEFAULT_FPS) / (double)request->every;
    for (size_t b = 0; b < t->playback.body_count; b++) {
        const fem_body_state *state = &t->playback.states[b];
        if (!is_chosen(request, state->body->name))
            continue;
        FEM_PUSH(t->subjects, (subject){.state = state, .number = b, .origin = request->origin});
        if (drawn)
            FEM_TRY(subject_start(&t->subjects.items[t->subjects.count - 1], err));
    }
    return FEM_OK;
}

static fem_status advance(take *t, fem_error *err)
{
    fem_status status = fem_playback_next(&t->playback, t->reader, &t->ended, err);
    if (status != FEM_BAD_INPUT || t->playback.frame_count == 0)
        return status;
    t->damage = *err;
    t->ended = true;
    if (t->request.salvage)
        return FEM_OK;
    return fem_fail(err, status, "%s (--salvage exports the %zu whole frames before that)",
                    t->damage.message, t->playback.frame_count);
}

static uint64_t count_splits(const take *t)
{
    uint64_t count = 0;
    for (size_t i = 0; i < t->subjects.count; i++)
        count += t->subjects.items[i].state->split_count;
    return count;
}

static fem_status find_frame(take *t, bool *found, fem_error *err)
{
    const take_request *request = &t->request;
    uint64_t splits = 0;
    *found = false;
    while (!t->ended && !*found) {
        splits = count_splits(t);
        FEM_TRY(advance(t, err));
        t->frame = FEM_MAX(t->playback.frame_count, 1) - 1;
        *found = !t->ended && t->frame >= request->first && t->frame <= request->last &&
                 (t->frame - request->first) % request->every == 0;
    }
    if (*found || t->count > 0)
        return FEM_OK;
    if (request->first != LAST_FRAME && request->first > t->frame)
        return fem_fail(err, FEM_BAD_INPUT, "there is no frame %zu: the last is %zu%s",
                        request->first, t->frame,
                        t->scene.recorded ? "" : ", as this stream has not been through femstep");
    if (splits != count_splits(t))
        return fem_fail(err, FEM_BAD_INPUT,
                        "the recording ends in the middle of a fracture: use --frame %zu",
                        t->frame);
    *found = true;
    return FEM_OK;
}

fem_status take_next(take *t, bool *done, fem_error *err)
{
    bool found = false;
    FEM_TRY(find_frame(t, &found, err));
    *done = !found;
    t->count += found;
    for (size_t i = 0; found && t->drawn && i < t->subjects.count; i++)
        FEM_TRY(subject_update(&t->subjects.items[i], err));
    return FEM_OK;
}

fem_status take_drain(take *t, fem_error *err)
{
    while (!t->ended)
        FEM_TRY(advance(t, err));
    return FEM_OK;
}

void take_close(take *t)
{
    for (size_t i = 0; i < t->subjects.count; i++)
        subject_free(&t->subjects.items[i]);
    free(t->subjects.items);
    fem_playback_free(&t->playback);
    fem_scene_free(&t->scene);
}
