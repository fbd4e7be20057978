/* The materials and textures of all exported bodies, each listed once. */
#ifndef FEMEXPORT_PALETTE_H
#define FEMEXPORT_PALETTE_H

#include "bundle.h"
#include "take.h"

typedef struct {
    const char *name;
    fem_render_material look;
    uint32_t image; /* or FEM_NONE */
    bool two_sided; /* of a shell that is drawn as one sheet */
} palette_material;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_png; /* or else JPEG */
} palette_image;

typedef struct {
    FEM_LIST(palette_material) materials;
    FEM_LIST(palette_image) images;
    uint32_t **look_materials; /* [subject][look]; FEM_NONE for a look that no triangle has */
    fem_pool pool;
} palette;

/* It points into the take. */
palette palette_gather(const take *t);
void palette_free(palette *p);

/* What follows the stem in the name of an image's file; free() it. */
char *palette_image_suffix(const palette *p, size_t image);
fem_status palette_write_images(const palette *p, bundle *files, fem_error *err);

#endif
