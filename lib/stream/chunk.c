#include "stream/chunk.h"

#include "base/memory.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are used as they are stored");

typedef struct {
    char magic[8];
    uint32_t version, zero;
} signature;

typedef struct {
    char tag[4];
    uint16_t version, is_patch;
    uint64_t size, checksum;
    uint64_t own_checksum; /* of the members above, so that a damaged size is never trusted */
} header;

static const signature SIGNATURE = {
    {'\x89', 'F', 'E', 'M', '\r', '\n', '\x1a', '\n'}, FEM_STREAM_VERSION, 0};

/* A payload's buffer grows as its bytes arrive, so a false size cannot claim the memory. */
enum { FIRST_BUFFER = 1 << 25 };

bool fem_chunk_is(const fem_chunk *chunk, const char *tag)
{
    return memcmp(chunk->tag, tag, 4) == 0;
}

uint64_t fem_checksum(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

void fem_chunk_seal(fem_chunk *chunk)
{
    chunk->checksum = fem_checksum(chunk->data, chunk->size);
}

void fem_chunk_free(fem_chunk *chunk)
{
    if (!chunk->sharers || --*chunk->sharers == 0) {
        fem_free(chunk->data);
        fem_free(chunk->sharers);
    }
    *chunk = (fem_chunk){0};
}

void fem_chunk_reserve(fem_chunk *chunk, size_t size)
{
    assert(!chunk->sharers);
    if (!chunk->data || size > chunk->capacity)
        chunk->data = fem_grow(chunk->data, &chunk->capacity, size, 1);
}

void fem_chunk_share(fem_chunk *chunk)
{
    if (chunk->sharers)
        return;
    if (chunk->capacity > chunk->size) {
        chunk->data = fem_resize(chunk->data, chunk->size, 1);
        chunk->capacity = chunk->size;
    }
    chunk->sharers = fem_copy(&(size_t){1}, 1, sizeof(size_t));
}

fem_chunk fem_chunk_copy(const fem_chunk *chunk)
{
    fem_chunk copy = *chunk;
    if (chunk->sharers) {
        ++*chunk->sharers;
    } else {
        copy.data = fem_copy(chunk->data, chunk->size, 1);
        copy.capacity = chunk->size;
    }
    return copy;
}

static fem_status read_bytes(fem_reader *reader, void *bytes, size_t size, fem_error *err)
{
    size_t got = fread(bytes, 1, size, reader->file);
    reader->offset += got;
    if (got == size)
        return FEM_OK;
    if (ferror(reader->file))
        return fem_fail(err, FEM_SYSTEM, "cannot read %s: %s", reader->name, strerror(errno));
    return fem_fail(err, FEM_BAD_INPUT,
                    "%s is cut short after %" PRIu64 " bytes, with no end mark: the program that "
                    "wrote it did not finish, or the copy is incomplete",
                    reader->name, reader->offset);
}

static fem_status damaged(const fem_reader *reader, const char *what, fem_error *err)
{
    return fem_fail(err, FEM_BAD_INPUT,
                    "%s is corrupt at byte %" PRIu64 " (%s): make or copy it again", reader->name,
                    reader->chunk_offset, what);
}

static fem_status open_next(fem_reader *reader, fem_error *err)
{
    const char *path = reader->path_count ? reader->paths[reader->next_path++] : "-";
    fem_reader_close(reader);
    reader->offset = 0;
    if (strcmp(path, "-") == 0) {
        reader->file = stdin;
        reader->name = "the input";
        if (isatty(STDIN_FILENO))
            return fem_fail(err, FEM_USAGE, "no input: name a .fem file, or pipe one in");
        return FEM_OK;
    }
    reader->name = path;
    reader->file = fopen(path, "rb");
    if (!reader->file)
        return fem_fail(err, FEM_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    reader->owns_file = true;
    struct stat about;
    if (fstat(fileno(reader->file), &about) == 0 && S_ISDIR(about.st_mode))
        return fem_fail(err, FEM_BAD_INPUT, "%s is a folder, expected a .fem file", path);
    return FEM_OK;
}

static fem_status read_signature(fem_reader *reader, fem_error *err)
{
    signature found = {0};
    uint64_t start = reader->chunk_offset = reader->offset;
    fem_status status = read_bytes(reader, &found, sizeof found, err);
    size_t compared = FEM_MIN(reader->offset - start, sizeof found.magic);
    if (memcmp(found.magic, SIGNATURE.magic, compared) != 0)
        return start > 0 ? damaged(reader, "stray bytes after the end mark", err)
                         : fem_fail(err, FEM_BAD_INPUT,
                                    "%s is not a .fem stream: pipe a model through mesh2tet first",
                                    reader->name);
    FEM_TRY(status);
    if (found.version == 0 || found.zero != 0)
        return damaged(reader, "bad signature", err);
    if (found.version > FEM_STREAM_VERSION)
        return fem_fail(
            err, FEM_BAD_INPUT,
            "%s has format version %u, and this program reads up to %u: upgrade fempipe",
            reader->name, found.version, FEM_STREAM_VERSION);
    reader->inside = true;
    reader->stream_count++;
    return FEM_OK;
}

/* Moves on to the next signature, in this file or a later one. */
static fem_status enter_stream(fem_reader *reader, bool *done, fem_error *err)
{
    if (!reader->file)
        FEM_TRY(open_next(reader, err));
    for (;;) {
        int next = getc(reader->file);
        if (next != EOF || ferror(reader->file)) {
            ungetc(next, reader->file);
            return read_signature(reader, err);
        }
        if (reader->offset == 0)
            return fem_fail(err, FEM_BAD_INPUT, "%s is empty, expected a .fem stream",
                            reader->name);
        if (reader->next_path >= reader->path_count) {
            *done = true;
            return FEM_OK;
        }
        FEM_TRY(open_next(reader, err));
    }
}

static fem_status read_chunk(fem_reader *reader, fem_chunk *chunk, fem_error *err)
{
    header head;
    reader->chunk_offset = reader->offset;
    FEM_TRY(read_bytes(reader, &head, sizeof head, err));
    if (head.own_checksum != fem_checksum(&head, offsetof(header, own_checksum)))
        return damaged(reader, "a chunk's header fails its checksum", err);
    if (head.size > FEM_LARGEST_CHUNK)
        return damaged(reader, "a chunk claims more than the 16 GiB allowed", err);
    if (head.is_patch > 1)
        return damaged(reader, "a chunk is stored in no known way", err);
    chunk->is_patch = head.is_patch;
    memcpy(chunk->tag, head.tag, 4);
    chunk->tag[4] = '\0';
    chunk->version = head.version;
    for (chunk->size = 0; chunk->size < head.size;) {
        size_t step = FEM_MAX(chunk->size, FIRST_BUFFER);
        step = FEM_MIN(step, head.size - chunk->size);
        if (chunk->size + step > chunk->capacity) {
            chunk->capacity = chunk->size + step;
            chunk->data = fem_resize(chunk->data, chunk->capacity, 1);
        }
        FEM_TRY(read_bytes(reader, chunk->data + chunk->size, step, err));
        chunk->size += step;
    }
    fem_chunk_seal(chunk);
    if (chunk->checksum != head.checksum)
        return damaged(reader, "a chunk fails its checksum", err);
    return FEM_OK;
}

fem_status fem_reader_next(fem_reader *reader, fem_chunk *chunk, bool *done, fem_error *err)
{
    *done = false;
    do {
        if (!reader->inside)
            FEM_TRY(enter_stream(reader, done, err));
        if (*done)
            return FEM_OK;
        FEM_TRY(read_chunk(reader, chunk, err));
        reader->inside = !fem_chunk_is(chunk, "END ");
    } while (!reader->inside);
    if (!fem_chunk_is(chunk, "FAIL"))
        return FEM_OK;

    static const char preamble[] = "an earlier stage failed: ";
    fem_error cause;
    fem_error_set(&cause, "%.*s", (int)FEM_MIN(chunk->size, sizeof cause.message),
                  chunk->size ? (const char *)chunk->data : "");
    const char *repeated = strstr(cause.message, preamble);
    return fem_fail(err, FEM_BAD_INPUT, "%s%s", preamble,
                    repeated ? repeated + strlen(preamble) : cause.message);
}

fem_status fem_reader_seek(fem_reader *reader, uint64_t chunk_offset, fem_error *err)
{
    /* Relative, because a file on stdin may not have been at its start. */
    if (fseeko(reader->file, (off_t)chunk_offset - (off_t)reader->offset, SEEK_CUR) != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot seek in %s: %s", reader->name, strerror(errno));
    reader->offset = chunk_offset;
    reader->inside = true;
    return FEM_OK;
}

void fem_reader_close(fem_reader *reader)
{
    if (reader->owns_file)
        fclose(reader->file);
    reader->file = NULL;
    reader->owns_file = false;
}

static fem_status cannot_write(const fem_writer *writer, fem_error *err)
{
    return fem_fail(err, FEM_SYSTEM, "cannot write %s: %s", writer->name, strerror(errno));
}

fem_status fem_writer_put(fem_writer *writer, const fem_chunk *chunk, fem_error *err)
{
    header head = {.version = (uint16_t)chunk->version,
                   .is_patch = chunk->is_patch,
                   .size = chunk->size,
                   .checksum = chunk->checksum};
    memcpy(head.tag, chunk->tag, 4);
    head.own_checksum = fem_checksum(&head, offsetof(header, own_checksum));
    flockfile(writer->file); /* another thread may run out of memory, and abort the stream */
    bool written = (writer->begun || fwrite(&SIGNATURE, sizeof SIGNATURE, 1, writer->file) == 1) &&
                   fwrite(&head, sizeof head, 1, writer->file) == 1 &&
                   (chunk->size == 0 || fwrite(chunk->data, chunk->size, 1, writer->file) == 1);
    writer->begun = true;
    funlockfile(writer->file);
    return written ? FEM_OK : cannot_write(writer, err);
}

fem_status fem_writer_flush(fem_writer *writer, fem_error *err)
{
    return fflush(writer->file) == 0 ? FEM_OK : cannot_write(writer, err);
}

static fem_status put_last(fem_writer *writer, fem_chunk *chunk, fem_error *err)
{
    fem_chunk_seal(chunk);
    FEM_TRY(fem_writer_put(writer, chunk, err));
    return fem_writer_flush(writer, err);
}

fem_status fem_writer_end(fem_writer *writer, fem_error *err)
{
    return put_last(writer, &(fem_chunk){.tag = "END ", .version = 1}, err);
}

void fem_writer_abort(fem_writer *writer, const char *message)
{
    fem_error ignored;
    fem_chunk chunk = {
        .tag = "FAIL", .version = 1, .data = (uint8_t *)message, .size = strlen(message)};
    put_last(writer, &chunk, &ignored);
}

fem_status fem_stream_forward(fem_reader *reader, fem_writer *writer, fem_error *err)
{
    fem_chunk chunk = {0};
    fem_status status = FEM_OK;
    for (bool done = false; status == FEM_OK && !done;) {
        status = fem_reader_next(reader, &chunk, &done, err);
        if (status == FEM_OK && !done)
            status = fem_writer_put(writer, &chunk, err);
        if (status == FEM_OK)
            status = fem_writer_flush(writer, err);
    }
    fem_chunk_free(&chunk);
    return status;
}
