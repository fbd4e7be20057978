/* Assimp misreads or refuses many OBJ, OFF, PLY and STL files that other programs accept, often in
 * silence. A cleaner checks such a file and writes it again in the one form that Assimp reads
 * well. */
#ifndef FEM_IMPORT_CLEAN_H
#define FEM_IMPORT_CLEAN_H

#include "base/lines.h"
#include "body/surface.h"

typedef struct {
    /* Set by the caller. */
    const char *name;   /* for messages */
    const char *folder; /* of side files: empty, or with a slash at its end */
    fem_text *notes;

    fem_text bytes;
    const char *format;         /* of `bytes`, as an extension */
    size_t face_count;          /* that Assimp must find */
    char object[FEM_NAME_SIZE]; /* the name of the first one */
    bool has_materials;         /* defined, and not just named */
    bool flat_normals;          /* its normals say nothing that the faces do not */
    /* Taken off every vertex, where single precision would blur a model far from the origin. */
    fem_vec3 origin;
    fem_box bounds; /* of the vertices so far, as the file has them */
} fem_cleaned;

typedef fem_status fem_cleaner(fem_cleaned *out, const char *bytes, size_t size, fem_error *err);
fem_cleaner fem_clean_obj, fem_clean_off, fem_clean_ply, fem_clean_stl;

/* Runs a cleaner, twice if the first run shows that the model is far from the origin. */
fem_status fem_clean(fem_cleaned *out, fem_cleaner *cleaner, const char *bytes, size_t size,
                     fem_error *err);

/* Whether the size is just what the triangle count of a binary STL file asks for. */
bool fem_fits_binary_stl(const char *bytes, size_t size);

/* For the cleaners. */
void fem_clean_add(fem_cleaned *out, const void *bytes, size_t size);
void fem_clean_add_text(fem_cleaned *out, const char *text);

/* Notes a vertex in the bounds, and returns it as it is to be written. */
fem_vec3 fem_clean_vertex(fem_cleaned *out, fem_vec3 position);

/* Reads three numbers from the current line, and ignores the rest of it. */
fem_status fem_clean_read_vector(fem_vec3 *vector, fem_lines *lines, fem_error *err);

/* Add a space and a number. */
void fem_clean_add_real(fem_cleaned *out, double value);
void fem_clean_add_whole(fem_cleaned *out, size_t value);

/* Adds an OBJ line of three numbers. */
void fem_clean_add_vector(fem_cleaned *out, const char *keyword, fem_vec3 vector);

#endif
