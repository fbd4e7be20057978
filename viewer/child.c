#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILE_COUNT = 4 };

extern char **environ;

fem_status child_pipe(int ends[2], fem_error *err)
{
    if (pipe(ends) != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return FEM_OK;
}

int child_start(pid_t *child, const char *const *words, const int files[4])
{
    /* Copies above the four numbers, so that placing one file cannot overwrite the next. */
    int copies[FILE_COUNT];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < FILE_COUNT; i++) {
        copies[i] = fcntl(files[i], F_DUPFD_CLOEXEC, FILE_COUNT);
        if (copies[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, copies[i], i);
    }
    sigset_t usual;
    sigemptyset(&usual);
    sigaddset(&usual, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &usual);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    signal(SIGPIPE, SIG_IGN);
    int cause = posix_spawnp(child, words[0], &actions, &attributes, (char *const *)words, environ);
    if (cause != 0)
        *child = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < FILE_COUNT; i++)
        if (copies[i] >= 0)
            close(copies[i]);
    return cause;
}

int child_wait(pid_t child)
{
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
}
