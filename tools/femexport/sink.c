#include "sink.h"

#include "base/memory.h"
#include "tool/temporary.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they lie");

static void remember_failure(sink *out)
{
    if (!out->failure)
        out->failure = errno ? errno : EIO;
}

void sink_write(sink *out, const void *bytes, size_t size)
{
    if (size > 0 && !out->failure && fwrite(bytes, 1, size, out->file) != size)
        remember_failure(out);
    out->size += size;
}

void sink_print(sink *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int size = out->failure ? 0 : vfprintf(out->file, format, args);
    va_end(args);
    if (size < 0)
        remember_failure(out);
    else
        out->size += (uint64_t)size;
}

void sink_u32(sink *out, size_t value)
{
    uint32_t word = (uint32_t)value;
    sink_write(out, &word, sizeof word);
}

fem_status spool_open(sink *spool, fem_error *err)
{
    *spool = (sink){0};
    return fem_scratch_open(&spool->file, err);
}

void spool_read(sink *spool, void *bytes, size_t size, uint64_t offset)
{
    if (!spool->failure && fflush(spool->file) != 0)
        remember_failure(spool);
    for (size_t done = 0; done < size && !spool->failure;) {
        errno = 0;
        ssize_t got =
            pread(fileno(spool->file), (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            remember_failure(spool);
    }
    if (spool->failure && size > 0)
        memset(bytes, 0, size);
}

void spool_copy(sink *spool, sink *out)
{
    char block[1 << 16];
    for (uint64_t at = 0; at < spool->size && !spool->failure && !out->failure;) {
        size_t size = (size_t)FEM_MIN(sizeof block, spool->size - at);
        spool_read(spool, block, size, at);
        sink_write(out, block, size);
        at += size;
    }
}

fem_status spool_check(const sink *spool, fem_error *err)
{
    if (!spool->failure)
        return FEM_OK;
    return fem_fail(err, FEM_SYSTEM,
                    "cannot write a scratch file in %s: %s; set TMPDIR to a folder with room",
                    fem_scratch_root(), strerror(spool->failure));
}

void spool_close(sink *spool)
{
    if (spool->file)
        fclose(spool->file);
    *spool = (sink){0};
}
