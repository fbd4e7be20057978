/* Equal parts of bodies, which a stream stores once and a scene holds once. */
#ifndef FEM_BODY_SHARED_PARTS_H
#define FEM_BODY_SHARED_PARTS_H

#include "base/map.h"
#include "body/body.h"
#include "stream/patch.h"

/* The parts that have been read. Starts as {0}. */
typedef struct {
    fem_chunks parts;
    fem_map by_checksum;
    size_t stream, first; /* the last part's stream, and the first part of that */
    size_t stored;        /* bytes, of the parts of that stream */
} fem_part_reader;

/* Makes `part` of the chunk that has been read: whole, and sharing the payload of an equal one.
 * `chunk` is left with a spare buffer, or none. */
fem_status fem_part_take(fem_part_reader *reader, fem_chunk *part, fem_chunk *chunk, size_t stream,
                         fem_error *err);
void fem_part_reader_free(fem_part_reader *reader);

/* The parts that have been written to one stream. Starts as {0}. */
typedef struct {
    FEM_LIST(const fem_chunk *) parts;
    FEM_LIST(fem_match) known; /* whole payloads, and their large fields */
    fem_map by_checksum;       /* of those */
    size_t stored;             /* bytes */
    fem_patch_plan plan;
    fem_chunk patch;
} fem_part_writer;

/* Writes it as a patch, if earlier parts hold much of it. It must outlive `parts`. */
fem_status fem_part_put(fem_part_writer *parts, const fem_chunk *part, fem_writer *writer,
                        fem_error *err);
void fem_part_writer_free(fem_part_writer *parts);

#endif
