#include "live/session.h"

#include "tool/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The femstep that was built or installed with this program, or else the one on the PATH. */
static char *find_femstep(void)
{
    char own[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    char *beside = fem_format("%.*s/femstep", slash ? (int)(slash - own) : 0, own);
    if (slash && access(beside, X_OK) == 0)
        return beside;
    free(beside);
    return fem_format("femstep");
}

static void compose(session *live, const view_settings *wanted)
{
    const char *const options[][2] = {{"--gravity", wanted->gravity_text},
                                      {"--floor", wanted->floor_text},
                                      {"--friction", wanted->friction_text},
                                      {"--fps", wanted->fps_text},
                                      {"--control", FEM_CHILD_EXTRA_PATH}};
    const char **next = live->words;
    *next++ = live->program = find_femstep();
    for (size_t i = 0; i < FEM_COUNT(options); i++)
        if (options[i][1]) {
            *next++ = options[i][0];
            *next++ = options[i][1];
        }
}

/* Returns its exit status. `at_once` kills it without waiting for the current step. */
static int end_child(session *live, bool at_once)
{
    if (!live->child)
        return 0;
    close(live->control);
    live->control = -1;
    if (at_once)
        kill(live->child, SIGKILL);
    int ending = fem_child_wait(live->child);
    live->child = 0;
    return ending;
}

static void end_run(session *live)
{
    end_child(live, true);
    frame_index_close(live->frames);
    fem_reader_close(&live->output);
    live->frames = NULL;
    live->script.count = live->sent = live->step_ends.count = 0;
}

fem_status session_restart(session *live, fem_error *err)
{
    end_run(live);
    int control[2], output[2], scene = fileno(live->scene.reader.file);
    FEM_TRY(fem_child_pipe(control, err));
    if (fem_child_pipe(output, err) != FEM_OK) {
        close(control[0]);
        close(control[1]);
        return FEM_SYSTEM;
    }
    lseek(scene, 0, SEEK_SET);
    int cause = fem_child_start(&live->child, live->words,
                                (int[]){scene, output[1], STDERR_FILENO, control[0]}, 0);
    close(control[0]);
    close(output[1]);
    if (cause != 0) {
        close(control[1]);
        close(output[0]);
        return fem_fail(err, FEM_SYSTEM,
                        "cannot run femstep (%s): put it beside femview, or on the PATH",
                        strerror(cause));
    }
    live->control = control[1];
    fcntl(live->control, F_SETFL, O_NONBLOCK);
    FILE *stream = fdopen(output[0], "rb");
    if (!stream)
        return fem_fail(err, FEM_SYSTEM, "cannot read from femstep: %s", strerror(errno));
    live->output = (fem_reader){.file = stream, .name = "femstep's output", .owns_file = true};
    return frame_index_open(&live->frames, &live->output, err);
}

fem_status session_open(session *live, const view_settings *wanted, fem_tool *tool)
{
    *live = (session){.control = -1};
    compose(live, wanted);
    signal(SIGPIPE, SIG_IGN); /* femstep can end before its commands do */
    fem_scene scene = {0};
    fem_status status = fem_tool_read_asset(tool, &scene);
    if (status == FEM_OK)
        status = seekable_make_spool(&live->scene, &tool->err);
    if (status == FEM_OK)
        status = fem_scene_write(&scene, &live->scene.spool, &tool->err);
    fem_scene_free(&scene);
    FEM_TRY(status);
    FEM_TRY(fem_writer_end(&live->scene.spool, &tool->err));
    return session_restart(live, &tool->err);
}

void session_close(session *live)
{
    end_run(live);
    seekable_close(&live->scene);
    free(live->program);
    free(live->script.items);
    free(live->step_ends.items);
    *live = (session){0};
}

void session_flush(session *live)
{
    if (!live->child || live->sent == live->script.count)
        return;
    /* A child that has died shows as the end of its recording. */
    ssize_t taken =
        write(live->control, live->script.items + live->sent, live->script.count - live->sent);
    live->sent += taken > 0 ? (size_t)taken : 0;
}

void session_send(session *live, const char *command, const fem_vec3 *vectors, size_t count)
{
    fem_text_add(&live->script, "%s", command);
    for (size_t i = 0; i < 3 * count; i++) /* 17 digits keep every bit */
        fem_text_add(&live->script, " %.17g", vectors[i / 3].at[i % 3]);
    fem_text_add(&live->script, "\n");
    session_flush(live);
}

void session_step(session *live)
{
    session_send(live, "step", NULL, 0);
    FEM_PUSH(live->step_ends, live->script.count);
}

size_t session_outstanding(const session *live)
{
    size_t asked = live->step_ends.count + 1, arrived = frame_index_poll(live->frames).frame_count;
    return asked - FEM_MIN(arrived, asked);
}

fem_status session_failure(session *live, fem_error *err)
{
    fem_status status = frame_index_failure(live->frames, err);
    if (status == FEM_OK)
        return FEM_OK;
    fem_reader_close(&live->output); /* so that it cannot wait to write */
    int ending = end_child(live, false);
    return ending >= FEM_BAD_INPUT && ending <= FEM_NUMERICAL ? (fem_status)ending : status;
}
