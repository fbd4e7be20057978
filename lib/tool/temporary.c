#include "tool/temporary.h"

#include "base/text.h"
#include "tool/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LONGEST_STEM = 200 }; /* [bytes] so that the whole name fits in 255 */

/* Global, because a signal handler has no other way to find them. */
static FEM_LIST(const char *) pending;

sigset_t fem_signals_block(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void fem_signals_restore(sigset_t before)
{
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A process on another host, or in another container, can have the same number: hence the count. */
int fem_temporary_create(char **path, const char *target, mode_t mode)
{
    const char *slash = strrchr(target, '/');
    int kept = (slash ? (int)(slash + 1 - target) : 0) + LONGEST_STEM;
    for (unsigned count = 0;; count++) {
        *path = fem_format("%.*s.%ld-%u.tmp", kept, target, (long)getpid(), count);
        sigset_t before = fem_signals_block();
        int descriptor = open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode), cause = errno;
        if (descriptor >= 0)
            FEM_PUSH(pending, *path);
        fem_signals_restore(before);
        if (descriptor >= 0)
            return descriptor;
        free(*path);
        *path = NULL;
        errno = cause;
        if (cause != EEXIST)
            return -1;
    }
}

void fem_temporary_release(char *path, bool renamed)
{
    if (!path)
        return;
    int cause = errno;
    sigset_t before = fem_signals_block();
    if (!renamed)
        unlink(path);
    for (size_t i = pending.count; i-- > 0;)
        if (pending.items[i] == path) {
            pending.items[i] = pending.items[--pending.count];
            break;
        }
    fem_signals_restore(before);
    free(path);
    errno = cause;
}

void fem_temporary_remove_all(void)
{
    for (size_t i = 0; i < pending.count; i++)
        unlink(pending.items[i]);
}

const char *fem_scratch_root(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static fem_status no_scratch(fem_error *err)
{
    return fem_fail(err, FEM_SYSTEM,
                    "cannot make a temporary file in %s (%s): set TMPDIR to another folder",
                    fem_scratch_root(), strerror(errno));
}

/* Any thread may call this, so it keeps away from `pending`. */
fem_status fem_scratch_open(FILE **file, fem_error *err)
{
    char *path = fem_format("%s/fempipe.XXXXXX", fem_scratch_root());
    int descriptor = mkstemp(path);
    *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    fem_status status = *file ? FEM_OK : no_scratch(err);
    if (descriptor >= 0) {
        unlink(path);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        if (!*file)
            close(descriptor);
    }
    free(path);
    return status;
}

bool fem_scratch_copy(int from, int to)
{
    char block[1 << 16];
    for (off_t at = 0;;) {
        ssize_t got = pread(from, block, sizeof block, at);
        if (got == 0)
            return true;
        ssize_t put = got < 0 ? got : write(to, block, (size_t)got);
        if (put < 0 && errno != EINTR)
            return false;
        at += FEM_MAX(put, 0);
    }
}

/* A child that is being killed can still add a file, hence the attempts. */
static void remove_folder(const char *path)
{
    enum { ATTEMPTS = 100 };
    for (int i = 0; i < ATTEMPTS && rmdir(path) != 0; i++) {
        DIR *entries = opendir(path);
        if (!entries)
            return;
        for (const struct dirent *entry; (entry = readdir(entries));)
            unlinkat(dirfd(entries), entry->d_name, 0);
        closedir(entries);
    }
}

/* With its own session and name, it survives a kill of the program's group or name. */
static _Noreturn void become_cleaner(const char *path, const int ends[2])
{
    char unused;
    setsid();
    prctl(PR_SET_NAME, "fempipe-clean");
    close(ends[1]);
    while (read(ends[0], &unused, 1) > 0)
        continue;
    remove_folder(path);
    _exit(0);
}

fem_status fem_scratch_folder_open(fem_scratch_folder *folder, fem_error *err)
{
    int ends[2];
    FEM_TRY(fem_child_pipe(ends, err));
    char *path = fem_format("%s/fempipe.XXXXXX", fem_scratch_root());
    sigset_t before = fem_signals_block(); /* which the cleaner keeps */
    bool made = mkdtemp(path) != NULL;
    pid_t cleaner = made ? fork() : -1;
    if (cleaner == 0)
        become_cleaner(path, ends);
    fem_status status = cleaner > 0 ? FEM_OK : no_scratch(err);
    fem_signals_restore(before);
    close(ends[0]);
    if (cleaner > 0) {
        *folder = (fem_scratch_folder){path, cleaner, ends[1]};
        return FEM_OK;
    }
    if (made)
        rmdir(path);
    close(ends[1]);
    free(path);
    return status;
}

void fem_scratch_folder_close(fem_scratch_folder *folder)
{
    close(folder->pipe);
    fem_child_wait(folder->cleaner);
    free(folder->path);
}
