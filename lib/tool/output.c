#include "tool/output.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Global, because a signal handler has no other way to find them. */
static FEM_LIST(const char *) temporaries;

static void track(const char *path, bool pending)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (pending)
        FEM_PUSH(temporaries, path);
    else
        for (size_t i = temporaries.count; i-- > 0;)
            if (temporaries.items[i] == path) {
                temporaries.items[i] = temporaries.items[--temporaries.count];
                break;
            }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void fem_output_discard_all(void)
{
    for (size_t i = 0; i < temporaries.count; i++)
        unlink(temporaries.items[i]);
}

static fem_status cannot_write(const fem_output *output, fem_error *err)
{
    return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", output->name,
                    strerror(errno ? errno : EIO));
}

/* `old` describes the file that is to be replaced, if there is one. */
static FILE *open_temporary(fem_output *output, const struct stat *old)
{
    /* Through a symbolic link, the file behind it is replaced and the link stays. */
    output->target = old ? realpath(output->name, NULL) : NULL;
    if (!output->target)
        output->target = fem_format("%s", output->name);
    bool kept = output->kind == FEM_OUTPUT_RECORDING;
    output->temporary = kept ? fem_format("%s.part", output->target)
                             : fem_format("%s.%ld.tmp", output->target, (long)getpid());
    if (!kept)
        track(output->temporary, true);
    unlink(output->temporary);
    int descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    if (old)
        fchmod(descriptor, old->st_mode & 0777);
    return fdopen(descriptor, "wb");
}

fem_status fem_output_open(fem_output *output, const char *path, fem_output_kind kind,
                           fem_error *err)
{
    *output = (fem_output){.kind = kind};
    if (!path || strcmp(path, "-") == 0) {
        if (kind != FEM_OUTPUT_TEXT && isatty(STDOUT_FILENO))
            return fem_fail(err, FEM_USAGE,
                            "will not write binary data to a terminal: pipe it on, or use -o FILE");
        output->name = fem_format("the output");
        output->file = stdout;
        return FEM_OK;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    output->name = fem_format("%s", path);
    if (exists && !S_ISREG(old.st_mode))
        output->file = fopen(path, "wb");
    else
        output->file = open_temporary(output, exists ? &old : NULL);
    return output->file ? FEM_OK : fem_output_close(output, cannot_write(output, err), err);
}

fem_status fem_output_finish(fem_output *output, fem_error *err)
{
    FILE *file = output->file;
    if (!file)
        return FEM_OK;
    output->file = NULL;
    fem_status status = fflush(file) != 0 || ferror(file) ? cannot_write(output, err) : FEM_OK;
    if (file != stdout && fclose(file) != 0 && status == FEM_OK)
        status = cannot_write(output, err);
    return status;
}

fem_status fem_output_close(fem_output *output, fem_status status, fem_error *err)
{
    fem_error later;
    fem_status closed = fem_output_finish(output, status == FEM_OK ? err : &later);
    if (status == FEM_OK)
        status = closed;
    if (output->temporary) {
        if (status == FEM_OK && rename(output->temporary, output->target) != 0)
            status = cannot_write(output, err);
        if (status != FEM_OK && output->kind != FEM_OUTPUT_RECORDING)
            unlink(output->temporary);
        track(output->temporary, false);
    }
    free(output->name);
    free(output->target);
    free(output->temporary);
    *output = (fem_output){0};
    return status;
}

fem_status fem_scratch_open(FILE **file, fem_error *err)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char *path = fem_format("%s/fempipe.XXXXXX", folder);
    int descriptor = mkstemp(path);
    *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    int cause = errno;
    if (descriptor >= 0)
        unlink(path);
    if (descriptor >= 0 && !*file)
        close(descriptor);
    free(path);
    if (!*file)
        return fem_fail(err, FEM_SYSTEM,
                        "cannot keep a copy of the input in %s (%s): set TMPDIR to another folder",
                        folder, strerror(cause));
    return FEM_OK;
}
