/* libfem's public interface: reading .fem streams from C or C++.
 *
 *   cc program.c $(pkg-config --cflags --libs fempipe)
 *
 * A stream is read front to back in constant memory, from a file or a pipe. Lengths are in metres,
 * and Y is up. Streams share nothing, so each thread may have its own. Nothing here prints; running
 * out of memory aborts the process. */
#ifndef FEMPIPE_H
#define FEMPIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fempipe_stream fempipe_stream;

/* The simulated body. Its pointers last until the next call of fempipe_next. */
typedef struct {
    const char *name;
    bool present;       /* false before its start time */
    size_t piece_count; /* fracture adds pieces and nodes */

    /* 0 for a rigid body. Quadratic tets also have a node at the middle of each edge, which `tets`
     * does not list. */
    size_t node_count;
    const double (*positions)[3], (*rest_positions)[3];
    const uint32_t *node_pieces;

    size_t tet_count; /* of a solid */
    const uint32_t (*tets)[4];
    size_t face_count; /* of a shell; the last corner of a triangle is UINT32_MAX */
    const uint32_t (*faces)[4];
} fempipe_body;

/* What to draw for a body. Counts, triangles and UVs are the same in every frame, even when it
 * breaks. The pointers last until the next call of fempipe_next. */
typedef struct {
    size_t vertex_count;
    const double (*positions)[3];
    const float (*normals)[3];
    const float (*uvs)[2]; /* or NULL; v = 0 is the bottom of the image */
    const uint32_t *vertex_pieces;

    size_t triangle_count;
    const uint32_t (*triangles)[3]; /* counter-clockwise from outside */
    const uint8_t *triangle_hidden; /* 1 for the wall of a crack that is still shut */
} fempipe_surface;

/* Each reads the scene, and never returns NULL: see fempipe_error. A NULL path, or "-", is stdin.
 * `file` stays open after fempipe_close; `name` stands for it in messages. */
fempipe_stream *fempipe_open(const char *path);
fempipe_stream *fempipe_open_file(FILE *file, const char *name);
void fempipe_close(fempipe_stream *stream);

/* NULL while all is well, and otherwise the cause of the first failure. Check it after the last
 * frame too: a recording that was cut short yields its whole frames and then fails. */
const char *fempipe_error(const fempipe_stream *stream);

/* Moves to the next frame; false at the end and after a failure. A scene that has not been through
 * femstep has one frame, with every body at rest where it was placed. */
bool fempipe_next(fempipe_stream *stream);

double fempipe_time(const fempipe_stream *stream); /* of the current frame [s] */
double fempipe_fps(const fempipe_stream *stream);  /* 0 if it is not a recording */
size_t fempipe_body_count(const fempipe_stream *stream);

/* Each describes a body at the current frame. It returns false, and zeroes its result, if there is
 * no such body or the stream has failed. */
bool fempipe_get_body(const fempipe_stream *stream, size_t index, fempipe_body *body);
bool fempipe_get_surface(fempipe_stream *stream, size_t index, fempipe_surface *surface);

#ifdef __cplusplus
}
#endif

#endif
