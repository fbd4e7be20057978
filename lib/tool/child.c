#include "tool/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

fem_status fem_child_pipe(int ends[2], fem_error *err)
{
    if (pipe(ends) != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return FEM_OK;
}

/* A copy above the child's own numbers, where placing one file cannot overwrite it. */
static int set_aside(int file)
{
    return fcntl(file, F_DUPFD_CLOEXEC, FEM_CHILD_FILES);
}

static bool place_files(const int files[FEM_CHILD_FILES])
{
    int copies[FEM_CHILD_FILES], nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < FEM_CHILD_FILES; i++) {
        copies[i] = set_aside(files[i]);
        if (copies[i] < 0)
            copies[i] = set_aside(nowhere);
    }
    for (int i = 0; i < FEM_CHILD_FILES; i++)
        if (dup2(copies[i], i) < 0)
            return false;
    return true;
}

/* Returns only if it fails. */
static void become(const char *const *words, const int files[FEM_CHILD_FILES], unsigned seconds,
                   pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || !place_files(files))
        return;
    signal(SIGPIPE, SIG_DFL);
    if (seconds > 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGALRM, SIG_DFL);
        alarm(seconds);
    }
    execvp(words[0], (char *const *)words);
}

int fem_child_start(pid_t *child, const char *const *words, const int files[FEM_CHILD_FILES],
                    unsigned seconds)
{
    int report[2], cause = 0; /* the pipe brings an errno, or is closed by the exec */
    fem_error ignored;
    *child = 0;
    if (fem_child_pipe(report, &ignored) != FEM_OK)
        return errno;
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the exit status would be lost */
    pid_t parent = getpid(), started = fork();
    if (started == 0) {
        int back = set_aside(report[1]);
        become(words, files, seconds, parent);
        cause = errno;
        _exit(write(back, &cause, sizeof cause) > 0 ? 0 : FEM_SYSTEM);
    }
    if (started < 0)
        cause = errno;
    close(report[1]);
    while (read(report[0], &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    if (cause == 0)
        *child = started;
    else if (started > 0)
        fem_child_wait(started);
    return cause;
}

int fem_child_wait(pid_t child)
{
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(ending) ? FEM_CHILD_SIGNALLED + WTERMSIG(ending) : WEXITSTATUS(ending);
}
