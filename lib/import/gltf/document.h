/* A glTF 2 file: its JSON, its buffers, and the arrays of numbers in them. */
#ifndef FEM_IMPORT_GLTF_DOCUMENT_H
#define FEM_IMPORT_GLTF_DOCUMENT_H

#include "import/reader.h"

#include <cjson/cJSON.h>

/* The arrays at the top of the JSON, to which the rest refers by index. */
typedef enum {
    FEM_GLTF_ACCESSORS,
    FEM_GLTF_BUFFERS,
    FEM_GLTF_BUFFER_VIEWS,
    FEM_GLTF_IMAGES,
    FEM_GLTF_MATERIALS,
    FEM_GLTF_MESHES,
    FEM_GLTF_NODES,
    FEM_GLTF_SAMPLERS,
    FEM_GLTF_SCENES,
    FEM_GLTF_SKINS,
    FEM_GLTF_TEXTURES,
    FEM_GLTF_TABLES
} fem_gltf_table;

typedef struct {
    const char *bytes;
    size_t size;
} fem_gltf_span;

/* What a node has become in the rig. */
typedef struct {
    uint32_t rig_node; /* 0 for one that is its own ancestor */
    uint32_t first_morph, morph_count;
} fem_gltf_node;

typedef struct {
    fem_import *in; /* whose pool owns the buffers */
    cJSON *json;
    FEM_LIST(const cJSON *) tables[FEM_GLTF_TABLES];
    fem_gltf_span binary_chunk; /* of a GLB file */
    fem_gltf_span *buffers;     /* each read at its first use */
    size_t size;                /* of the file and the buffers read so far */
    fem_gltf_node *nodes;       /* set with the scene */
    bool has_unread_sets;       /* of colours or UVs */
} fem_gltf;

/* The numbers of an accessor, `width` to an element. Release with free(values). */
typedef struct {
    double *values;
    size_t count, width;
} fem_gltf_array;

/* Borrows the bytes. Close it even after a failure. */
fem_status fem_gltf_open(fem_gltf *g, fem_import *in, const char *bytes, size_t size,
                         fem_error *err);
void fem_gltf_close(fem_gltf *g);

/* These take a NULL object as an empty one. */
const cJSON *fem_json_get(const cJSON *object, const char *key);
double fem_json_number(const cJSON *object, const char *key, double otherwise);
const char *fem_json_string(const cJSON *object, const char *key);
const cJSON *fem_gltf_extension(const cJSON *object, const char *name);
/* Sets `numbers` if the member is an array of just that many, and says whether it is. */
bool fem_json_numbers(double *numbers, size_t count, const cJSON *object, const char *key);

/* Checks that `reference` is an index into the table. */
fem_status fem_gltf_index(uint32_t *index, const fem_gltf *g, fem_gltf_table table,
                          const cJSON *reference, fem_error *err);
fem_status fem_gltf_find(const cJSON **item, const fem_gltf *g, fem_gltf_table table,
                         const cJSON *reference, fem_error *err);

/* Reads a member that counts something; it is 0 if absent. */
fem_status fem_gltf_count(size_t *count, const cJSON *object, const char *key, fem_error *err);

/* What a URI stands for: its own data, with `file` NULL, or the name of a side file. */
fem_status fem_gltf_uri(fem_gltf_span *data, const char **file, fem_gltf *g, const char *uri,
                        fem_error *err);
fem_status fem_gltf_view(fem_gltf_span *span, fem_gltf *g, const cJSON *reference, fem_error *err);

/* Reads an accessor of that width, with at least `count` elements. A NULL reference
 * leaves the array empty. Free the array even after a failure. */
fem_status fem_gltf_accessor(fem_gltf_array *array, fem_gltf *g, const cJSON *reference,
                             size_t width, size_t count, fem_error *err);

/* Up to three numbers of an element; zero if the array is empty. */
fem_vec3 fem_gltf_vector(const fem_gltf_array *array, size_t element);

#endif
