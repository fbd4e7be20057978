/* femstep as a child that advances when it is told to. Nothing here waits for it. */
#ifndef FEMVIEW_LIVE_SESSION_H
#define FEMVIEW_LIVE_SESSION_H

#include "reel/store.h"
#include "settings.h"

#include <sys/types.h>

enum { SESSION_MOST_WORDS = 12 };

typedef struct {
    char *program;
    const char *words[SESSION_MOST_WORDS]; /* its command line */
    store scene;

    /* Of the current run. */
    pid_t child;
    int control; /* our end of its --control pipe */
    fem_reader output;
    reel *film;
    fem_text script;            /* every command so far */
    size_t sent;                /* bytes of it that the pipe has taken */
    FEM_LIST(size_t) step_ends; /* where in it each step ends */
} session;

/* Reads the tool's scene and starts the first run. Call session_close after a failure too. */
fem_status session_open(session *live, const settings *wanted, fem_tool *tool);
void session_close(session *live);

/* Starts again from frame 0, with a new reel. */
fem_status session_restart(session *live, fem_error *err);

/* Passes on the commands that the pipe had no room for. */
void session_flush(session *live);

void session_step(session *live);
void session_grab(session *live, size_t body, uint32_t node, fem_vec3 point);
void session_drag(session *live, fem_vec3 goal);
void session_release(session *live);
void session_throw(session *live, fem_vec3 from, fem_vec3 velocity);

/* Steps whose frames have yet to arrive. */
size_t session_outstanding(const session *live);

/* Why the recording has ended, with femstep's own exit status. Ends the child. */
fem_status session_failure(session *live, fem_error *err);

#endif
