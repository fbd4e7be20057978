/* The container: checksummed chunks between a signature and an end mark (formats/README.md). */
#ifndef FEM_STREAM_CHUNK_H
#define FEM_STREAM_CHUNK_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define FEM_STREAM_VERSION 2U
#define FEM_LARGEST_CHUNK (UINT64_C(1) << 34) /* bytes */

typedef struct {
    char tag[5]; /* four characters */
    uint32_t version;
    uint64_t checksum; /* of the payload */
    uint8_t *data;     /* the payload, owned; released by fem_chunk_free */
    size_t size, capacity;
    size_t *sharers; /* how many chunks have this payload, which is then constant; or NULL */
    bool is_patch;   /* the payload is one of stream/patch.h */
} fem_chunk;

uint64_t fem_checksum(const void *bytes, size_t size);

bool fem_chunk_is(const fem_chunk *chunk, const char *tag);
void fem_chunk_seal(fem_chunk *chunk); /* sets the checksum */
void fem_chunk_free(fem_chunk *chunk);

/* Makes room for a payload of `size` in a chunk that is not shared, and keeps what it has. */
void fem_chunk_reserve(fem_chunk *chunk, size_t size);

/* From now on its copies share its payload. All of them must be made and freed in one thread. */
void fem_chunk_share(fem_chunk *chunk);
fem_chunk fem_chunk_copy(const fem_chunk *chunk);

/* Reads files one after another, as if they had been concatenated. Set `paths` and `path_count`
 * and leave the rest zero; no path, or "-", means stdin. Or set only `file` and `name`, to read
 * something that is already open and stays open. */
typedef struct {
    char *const *paths;
    size_t path_count, next_path;
    FILE *file;
    const char *name; /* of `file`, for messages */
    bool owns_file;
    bool inside;           /* between a signature and its end mark */
    size_t stream_count;   /* signatures read so far */
    uint64_t offset;       /* bytes read from `file` */
    uint64_t chunk_offset; /* where the last chunk began */
} fem_reader;

/* Reads the next chunk into `chunk`, reusing its buffer, or sets `*done` at the proper end of the
 * input. Signatures and end marks are checked and skipped. An error chunk, damage or a missing
 * end mark is a failure. A patch is left as it is, for a scene or a playback to apply. */
fem_status fem_reader_next(fem_reader *reader, fem_chunk *chunk, bool *done, fem_error *err);

/* Moves to an earlier `chunk_offset` of the current file, which must be seekable. */
fem_status fem_reader_seek(fem_reader *reader, uint64_t chunk_offset, fem_error *err);
void fem_reader_close(fem_reader *reader);

/* Set `file` and `name`. The signature goes out with the first chunk. */
typedef struct {
    FILE *file;
    const char *name;
    bool begun;
} fem_writer;

fem_status fem_writer_put(fem_writer *writer, const fem_chunk *chunk, fem_error *err);
fem_status fem_writer_flush(fem_writer *writer, fem_error *err);
fem_status fem_writer_end(fem_writer *writer, fem_error *err);

/* Ends the stream with an error chunk, as far as the file allows. Allocates nothing. */
void fem_writer_abort(fem_writer *writer, const char *message);

/* Forwards every chunk that is left. */
fem_status fem_stream_forward(fem_reader *reader, fem_writer *writer, fem_error *err);

#endif
