#include "script.h"

#include "tool/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STREAMS = 3, BLOCK = 1 << 16 };

/* Leaves our ends of the child's stdin, stdout and stderr in `ends`. */
static fem_status start(pid_t *child, struct pollfd ends[STREAMS], fem_error *err)
{
    int theirs[FEM_CHILD_FILES] = {-1, -1, -1, -1};
    fem_status status = FEM_OK;
    for (int s = 0; s < STREAMS; s++) {
        int pair[2];
        status = fem_child_pipe(pair, err);
        if (status != FEM_OK)
            break;
        theirs[s] = pair[s != STDIN_FILENO];
        ends[s] = (struct pollfd){pair[s == STDIN_FILENO], s == STDIN_FILENO ? POLLOUT : POLLIN, 0};
        fcntl(ends[s].fd, F_SETFL, O_NONBLOCK);
    }
    /* -d skips the user's settings, and a named script stops at its first error. */
    const char *const words[] = {"gnuplot", "-d", "/dev/stdin", NULL};
    int cause = status == FEM_OK ? fem_child_start(child, words, theirs, 0) : 0;
    for (int s = 0; s < STREAMS; s++)
        if (theirs[s] >= 0)
            close(theirs[s]);
    if (cause != 0)
        return fem_fail(err, FEM_SYSTEM,
                        "cannot run gnuplot (%s): install it, on Debian as gnuplot-nox",
                        strerror(cause));
    return status;
}

static void hang_up(struct pollfd *end)
{
    if (end->fd >= 0)
        close(end->fd);
    end->fd = -1;
}

static void collect(struct pollfd *end, fem_text *text)
{
    if (!end->revents)
        return;
    FEM_RESERVE(*text, text->count + BLOCK + 1);
    ssize_t got = read(end->fd, text->items + text->count, BLOCK);
    if (got > 0)
        text->count += (size_t)got;
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        hang_up(end);
    text->items[text->count] = '\0';
}

static void exchange(struct pollfd ends[STREAMS], const fem_text *script, fem_text *picture,
                     fem_text *complaints)
{
    size_t sent = 0;
    while (ends[STDOUT_FILENO].fd >= 0 || ends[STDERR_FILENO].fd >= 0) {
        if (poll(ends, STREAMS, -1) < 0) {
            if (errno == EINTR)
                continue;
            return;
        }
        if (ends[STDIN_FILENO].revents) {
            ssize_t put = write(ends[STDIN_FILENO].fd, script->items + sent, script->count - sent);
            sent += put > 0 ? (size_t)put : 0;
            if (sent == script->count || (put < 0 && errno != EAGAIN && errno != EINTR))
                hang_up(&ends[STDIN_FILENO]);
        }
        collect(&ends[STDOUT_FILENO], picture);
        collect(&ends[STDERR_FILENO], complaints);
    }
}

/* gnuplot echoes the offending line first, and gives the reason last. */
static const char *last_line(fem_text *text)
{
    while (text->count > 0 && strchr(" \n", text->items[text->count - 1]))
        text->items[--text->count] = '\0';
    if (text->count == 0)
        return "it gave no reason";
    const char *newline = strrchr(text->items, '\n');
    return newline ? newline + 1 : text->items;
}

fem_status gnuplot_run(fem_text *picture, const fem_text *script, fem_error *err)
{
    struct pollfd ends[STREAMS] = {{.fd = -1}, {.fd = -1}, {.fd = -1}};
    fem_text complaints = {0};
    pid_t child = 0;
    fem_status status = start(&child, ends, err);
    void (*on_pipe)(int) = signal(SIGPIPE, SIG_IGN);
    if (status == FEM_OK)
        exchange(ends, script, picture, &complaints);
    signal(SIGPIPE, on_pipe);
    for (int s = 0; s < STREAMS; s++)
        hang_up(&ends[s]);
    if (status == FEM_OK && (fem_child_wait(child) != 0 || picture->count == 0))
        status = fem_fail(err, FEM_SYSTEM, "gnuplot failed: %s", last_line(&complaints));
    free(complaints.items);
    return status;
}
