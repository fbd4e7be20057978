/* The materials and textures of all exported bodies, each listed once. */
#ifndef FEMEXPORT_MATERIAL_TABLE_H
#define FEMEXPORT_MATERIAL_TABLE_H

#include "output_set.h"
#include "selection.h"

typedef struct {
    const char *name;
    fem_render_material pbr;
    uint32_t image; /* or FEM_NONE */
    bool two_sided; /* of a shell that is drawn as one sheet */
} table_material;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_png; /* or else JPEG */
} table_image;

typedef struct {
    FEM_LIST(table_material) materials;
    FEM_LIST(table_image) images;
    uint32_t **indices; /* [mesh][its material]; FEM_NONE if no triangle has it */
    fem_pool pool;
} material_table;

/* It points into the selection. */
material_table material_table_gather(const frame_selection *selection);
void material_table_free(material_table *table);

/* What follows the stem in the name of an image's file; free() it. */
char *texture_suffix(const material_table *table, size_t image);
fem_status write_textures(const material_table *table, output_set *files, fem_error *err);

#endif
