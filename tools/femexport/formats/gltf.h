/* A glTF 2.0 document under construction: JSON in memory, and its one buffer on disk. */
#ifndef FEMEXPORT_GLTF_H
#define FEMEXPORT_GLTF_H

#include "fit/animation.h"

#include "base/map.h"

#include <cjson/cJSON.h>

typedef struct {
    cJSON *root;
    cJSON *scene_nodes;
    sink buffer;
    size_t view_count, accessor_count;
    fem_map accessors, meshes; /* by a hash of their content, so that copies can share them */
} gltf;

/* The values are glTF's own. */
typedef enum { GLTF_U16 = 5123, GLTF_U32 = 5125, GLTF_FLOAT = 5126 } gltf_component;
typedef enum { GLTF_OTHER = 0, GLTF_VERTICES = 34962, GLTF_INDICES = 34963 } gltf_use;

typedef struct {
    gltf_component component;
    size_t width; /* components a row: 1 to 4, or 16 */
    gltf_use use;
    bool bounded; /* states its least and greatest values; for floats */
} gltf_layout;

/* Adds the table's materials, with the same indices. Free it even after a failure. */
fem_status gltf_start(gltf *g, material_table *table, fem_error *err);
fem_status gltf_write(gltf *g, sink *out, fem_error *err);
void gltf_free(gltf *g);

/* Adds an object with that name, unless it is NULL, to one of the lists at the top of the document.
 * Its number there goes to `*number`. */
cJSON *gltf_add(gltf *g, const char *list, const char *name, size_t *number);

/* A new object at the end of the array `list` of `parent`, which is made if need be. */
cJSON *gltf_append(cJSON *parent, const char *list);
void gltf_set(cJSON *object, const char *key, size_t number);
void gltf_set_floats(cJSON *object, const char *key, const float *values, int count);
void gltf_push(cJSON *array, size_t number);

/* A view of the last `size` bytes of the buffer, which is then padded to align the next. */
size_t gltf_add_view(gltf *g, size_t size, gltf_use use);
void gltf_add_materials(gltf *g, material_table *table);

/* Each returns the accessor's number. The first shares an earlier one with the same rows. The
 * second is for rows that the caller has just written to the buffer. */
size_t gltf_accessor(gltf *g, const void *rows, size_t count, gltf_layout layout);
size_t gltf_accessor_written(gltf *g, size_t count, gltf_layout layout);

/* For a morph target that moves only some of `total` vertices, which are in rising order. */
size_t gltf_sparse_offsets(gltf *g, float (*offsets)[3], const uint32_t *vertices, size_t count,
                           size_t total);

/* Gives the mesh's next target a name. */
void gltf_name_target(cJSON *mesh, const char *prefix, size_t number);

/* Removes the mesh, which must be the last and complete, if an earlier one differs only in name.
 * Returns the number to use. */
size_t gltf_share_mesh(gltf *g, cJSON *mesh, size_t number);

/* Adds the morph targets that hide a rigid piece's inner faces, to a primitive with those vertices.
 */
typedef struct gltf_closed_cracks gltf_closed_cracks;
void gltf_add_crack_targets(gltf *g, cJSON *primitive, const gltf_closed_cracks *cracks,
                            const fem_indices *vertices);

typedef struct {
    const export_mesh *mesh;
    const animation *animation;              /* for its mesh, influences and targets */
    const uint32_t *materials;               /* table index of each of the mesh's materials */
    float (*second_uvs)[2];                  /* optional, and as glTF has them: v = 0 is the top */
    const fem_indices *triangles;            /* optional: only these */
    const gltf_closed_cracks *closed_cracks; /* optional */
    fem_indices extremes; /* vertices for every primitive to have, even if it does not use them */
} gltf_mesh;

/* Adds a mesh with a primitive for each material, and gives its number. */
cJSON *gltf_add_mesh(gltf *g, const gltf_mesh *source, const char *name, size_t *number);

#endif
