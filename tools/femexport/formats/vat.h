/* Vertex animation textures: a still mesh, and two images with a texel for each moving thing at
 * each frame. The texels of a frame fill some whole rows, and frames follow from the top. */
#ifndef FEMEXPORT_VAT_H
#define FEMEXPORT_VAT_H

#include "formats/exr.h"
#include "formats/gltf.h"

typedef struct {
    job *job;
    sink *out; /* the description */
    gltf g;
    void *bodies;                            /* the kind's own */
    size_t texel_count, width, rows, height; /* `rows` of one frame */
    fem_aabb bounds;
} vat_writer;

typedef struct {
    const char *mode;         /* its name in the description */
    const char *count_key;    /* what a texel stands for there */
    const char *second_image; /* after the positions */
    size_t channels;
    bool half; /* of the second image */
    const char *shader;
    /* Sets one frame's texels in both images, and adds to the bounds. */
    void (*fill)(vat_writer *w, size_t frame, float (*first)[4], float (*second)[4]);
    /* Adds a body with vat_add_mesh, and returns how many texels it has. */
    size_t (*add_body)(vat_writer *w, size_t index, size_t first_texel, const char *name);
} vat_kind;

/* Adds a node with that shape. `texels` has each vertex's, counted from `first_texel`; NULL gives
 * each its own. */
void vat_add_mesh(vat_writer *w, size_t index, const export_mesh *mesh, const cached_frame *shape,
                  const uint32_t *texels, size_t first_texel, const char *name);

/* Needs the writer's job, output, bodies and texel count. */
fem_status vat_write_files(vat_writer *w, const vat_kind *kind, fem_error *err);

/* A texel for each vertex. */
fem_status vat_write_soft(vat_writer w, fem_error *err);

/* A texel for each piece. It writes nothing, and clears `*fits`, if the mode is auto and the take
 * is not rigid debris. */
fem_status vat_write_rigid(vat_writer w, bool *fits, fem_error *err);

#endif
