/* femstep as a child process that steps on command. No call here blocks on it. */
#ifndef FEMVIEW_LIVE_SESSION_H
#define FEMVIEW_LIVE_SESSION_H

#include "index/seekable.h"
#include "settings.h"

#include <sys/types.h>

enum { SESSION_MAX_WORDS = 12 };

typedef struct {
    char *program;
    const char *words[SESSION_MAX_WORDS]; /* its command line */
    seekable_input scene;

    /* Of the current run. */
    pid_t child;
    int control; /* our end of its --control pipe */
    fem_reader output;
    frame_index *frames;
    fem_text script;            /* every command so far */
    size_t sent;                /* bytes of it that the pipe has taken */
    FEM_LIST(size_t) step_ends; /* where in it each step ends */
} session;

/* Reads the tool's scene and starts the first run. Call session_close after a failure too. */
fem_status session_open(session *live, const view_settings *wanted, fem_tool *tool);
void session_close(session *live);

/* Starts again from frame 0, with a new frame index. */
fem_status session_restart(session *live, fem_error *err);

/* Passes on the commands that the pipe had no room for. */
void session_flush(session *live);

/* Sends a line of femstep's control language: `command`, then the vectors. */
void session_send(session *live, const char *command, const fem_vec3 *vectors, size_t count);
void session_step(session *live);

/* Steps whose frames have yet to arrive. */
size_t session_outstanding(const session *live);

/* Why the recording has ended, with femstep's own exit status. Ends the child. */
fem_status session_failure(session *live, fem_error *err);

/* The stem for save_run: `path` without its ".fem", or for NULL the first of "take", "take-2" and
 * so on that would replace no file. free() it. */
char *save_stem(const char *path);

/* Writes the recording so far to STEM.fem and its commands to STEM.txt, both or neither. */
fem_status save_run(const session *live, const char *stem, fem_error *err);

#endif
