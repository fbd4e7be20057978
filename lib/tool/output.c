#include "tool/output.h"

#include "base/text.h"
#include "stream/chunk.h"
#include "tool/inputs.h"
#include "tool/path.h"
#include "tool/replace.h"
#include "tool/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static bool is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

bool fem_output_is_file(const char *path)
{
    struct stat about;
    return !is_stdout(path) && fem_path_descriptor(path) < 0 &&
           (stat(path, &about) != 0 || S_ISREG(about.st_mode));
}

char *fem_output_part_path(const char *path)
{
    if (!fem_output_is_file(path))
        return NULL;
    char *target = fem_path_resolve(path), *part = fem_format("%s.part", target);
    free(target);
    return part;
}

bool fem_output_touches(const char *path, const char *other)
{
    if (is_stdout(path))
        return fem_output_is_file(other) && fem_same_file("/dev/stdout", other);
    char *part = fem_output_part_path(path);
    bool touches = fem_same_file(path, other) || fem_same_file(part, other);
    free(part);
    return touches;
}

static fem_status cannot_write(const fem_output *output, fem_error *err)
{
    return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", output->name,
                    strerror(errno ? errno : EIO));
}

static bool holds_stream(char *path)
{
    fem_reader reader = {.paths = &path, .path_count = 1};
    fem_chunk chunk = {0};
    fem_error ignored;
    bool done = false;
    (void)fem_reader_next(&reader, &chunk, &done, &ignored);
    bool is_stream = reader.stream_count > 0;
    fem_chunk_free(&chunk);
    fem_reader_close(&reader);
    return is_stream;
}

static bool is_stream(const fem_output *output)
{
    return output->kind == FEM_OUTPUT_STREAM || output->kind == FEM_OUTPUT_RECORDING;
}

/* Asked when the output is opened, and again at the end, by when all inputs are known. */
static fem_status check_target(const fem_output *output, fem_error *err)
{
    struct stat old;
    if (stat(output->target, &old) != 0)
        return FEM_OK;
    if (fem_is_input(&old) && !(is_stream(output) && holds_stream(output->target)))
        return fem_fail(err, FEM_USAGE,
                        "%s is an input, which output of another kind would replace: write to "
                        "another name",
                        output->name);
    if (fem_is_read_only(output->target))
        return fem_fail(err, FEM_SYSTEM, "cannot write %s: it is read-only", output->name);
    return FEM_OK;
}

/* The path may name another process's descriptor, which this one has usually inherited. Those that
 * this process has opened for itself close on exec, or are only for reading. */
static int share_descriptor(const char *path, int number)
{
    struct stat named, own;
    if (stat(path, &named) == 0 && (fstat(number, &own) != 0 || !fem_same_inode(&named, &own)))
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fcntl(number, F_GETFD) != 0 || (fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return -1;
    }
    return fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static fem_status adopt(fem_output *output, int descriptor, fem_error *err)
{
    output->file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (output->file)
        return FEM_OK;
    fem_status status = cannot_write(output, err);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

static fem_status open_direct(fem_output *output, const char *path, fem_error *err)
{
    int number = is_stdout(path) ? STDOUT_FILENO : fem_path_descriptor(path);
    if (number < 0)
        return adopt(output, open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), err);
    struct stat about;
    if (output->kind != FEM_OUTPUT_TEXT && isatty(number))
        return fem_fail(err, FEM_USAGE,
                        "will not write binary data to a terminal: pipe it on, or use -o FILE");
    if (!is_stream(output) && fstat(number, &about) == 0 && about.st_size > 0 &&
        fem_is_input(&about))
        return fem_fail(err, FEM_USAGE, "%s goes into a file that is an input: write to another",
                        output->name);
    if (!is_stdout(path))
        return adopt(output, share_descriptor(path, number), err);
    output->file = stdout;
    return FEM_OK;
}

/* Opens and locks whatever file has that name, an empty one if none has. A file system without
 * locks cannot tell of another run. */
static fem_status lock_part(int *held, const fem_output *output, const char *part, fem_error *err)
{
    for (;;) {
        struct stat opened, named;
        *held = open(part, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
        if (*held < 0 || fstat(*held, &opened) != 0)
            return fem_fail(err, FEM_SYSTEM, "cannot write %s.part: %s", output->name,
                            strerror(errno));
        if (flock(*held, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            return fem_fail(err, FEM_SYSTEM,
                            "another run is writing %s: wait for it, or give -o another name",
                            output->name);
        if (lstat(part, &named) == 0 && fem_same_inode(&opened, &named))
            return FEM_OK;
        close(*held); /* the run that held it has renamed it meanwhile */
    }
}

static bool is_earlier_part(char *part)
{
    struct stat old;
    return stat(part, &old) == 0 && S_ISREG(old.st_mode) && !fem_is_input(&old) &&
           !fem_is_read_only(part) && (old.st_size == 0 || holds_stream(part));
}

/* Renames a recording's temporary file to PATH.part, locked until the recording is closed. */
static fem_status claim_part(fem_output *output, fem_error *err)
{
    char *part = fem_output_part_path(output->name);
    int held = -1;
    fem_status status = lock_part(&held, output, part, err);
    if (status == FEM_OK && !is_earlier_part(part))
        status = fem_fail(err, FEM_USAGE,
                          "the recording would replace %s, which is read-only, an input or no "
                          "recording: move it, or give -o another name",
                          part);
    if (status == FEM_OK) {
        flock(fileno(output->file), LOCK_EX | LOCK_NB);
        output->lock = fcntl(fileno(output->file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (output->lock < 0 || rename(output->temporary, part) != 0)
            status = cannot_write(output, err);
    }
    if (held >= 0)
        close(held);
    fem_temporary_release(output->temporary, status == FEM_OK);
    output->temporary = status == FEM_OK ? part : NULL;
    if (status != FEM_OK)
        free(part);
    return status;
}

static fem_status open_temporary(fem_output *output, fem_error *err)
{
    struct stat old;
    bool exists = stat(output->name, &old) == 0;
    if (!exists && errno != ENOENT) /* such as a link that the system will not follow */
        return cannot_write(output, err);
    output->target = fem_path_resolve(output->name);
    FEM_TRY(check_target(output, err));
    int descriptor = fem_temporary_create(&output->temporary, output->target, exists ? 0600 : 0666);
    fem_status status = adopt(output, descriptor, err);
    if (status != FEM_OK) {
        fem_temporary_release(output->temporary, false);
        output->temporary = NULL;
        return status;
    }
    output->renames =
        fem_inherit_attributes(descriptor, output->target) || output->kind == FEM_OUTPUT_CHECKPOINT;
    return output->kind == FEM_OUTPUT_RECORDING ? claim_part(output, err) : FEM_OK;
}

fem_status fem_output_open(fem_output *output, const char *path, fem_output_kind kind,
                           fem_error *err)
{
    *output =
        (fem_output){.name = fem_format("%s", is_stdout(path) ? "the output" : path), .kind = kind};
    fem_status status =
        fem_output_is_file(path) ? open_temporary(output, err) : open_direct(output, path, err);
    return status == FEM_OK ? status : fem_output_close(output, status, err);
}

fem_status fem_output_finish(fem_output *output, fem_error *err)
{
    FILE *file = output->file;
    if (!file)
        return FEM_OK;
    output->file = NULL;
    bool failed = fflush(file) != 0 || ferror(file);
    if (!failed && output->kind == FEM_OUTPUT_CHECKPOINT)
        failed = fsync(fileno(file)) != 0 && errno != EINVAL;
    fem_status status = failed ? cannot_write(output, err) : FEM_OK;
    if (file != stdout && fclose(file) != 0 && status == FEM_OK)
        status = cannot_write(output, err);
    return status;
}

static fem_status publish(const fem_output *output, fem_error *err)
{
    FEM_TRY(check_target(output, err));
    if (output->renames || access(output->target, F_OK) != 0)
        return rename(output->temporary, output->target) == 0 ? FEM_OK : cannot_write(output, err);
    if (!fem_overwrite(output->target, output->temporary))
        return cannot_write(output, err);
    unlink(output->temporary);
    return FEM_OK;
}

fem_status fem_output_close(fem_output *output, fem_status status, fem_error *err)
{
    fem_error later;
    fem_status closed = fem_output_finish(output, status == FEM_OK ? err : &later);
    if (status == FEM_OK)
        status = closed;
    bool publishes = status == FEM_OK && output->temporary && !output->unfinished;
    if (publishes)
        status = publish(output, err);
    if (output->kind == FEM_OUTPUT_RECORDING)
        free(output->temporary);
    else
        fem_temporary_release(output->temporary, publishes && status == FEM_OK);
    if (output->lock > 0)
        close(output->lock);
    free(output->name);
    free(output->target);
    *output = (fem_output){0};
    return status;
}
