/* The materials of all exported bodies, each listed once, and the images that a format takes. */
#ifndef FEMEXPORT_MATERIAL_TABLE_H
#define FEMEXPORT_MATERIAL_TABLE_H

#include "output_set.h"
#include "selection.h"

#include "base/text.h"

#include <cjson/cJSON.h>

typedef struct {
    fem_pbr_material pbr; /* within glTF's ranges; double-sided on a shell drawn as one sheet */
    cJSON *extensions;    /* parsed, or NULL */
    bool coloured;        /* some of its vertices are not white */
    bool uvs_are_set0;    /* its meshes have no `uv_sets[0]` */
} table_material;

typedef struct {
    FEM_LIST(table_material) materials;
    uint32_t **indices; /* [mesh][its material]; FEM_NONE if no triangle has it */
    bool reserves_set1; /* TEXCOORD_1 has another use, so a GLB's later UV sets move up by one */

    FEM_LIST(fem_texture) images;  /* those that table_image has been asked for */
    FEM_LIST(const char *) losses; /* what the format cannot hold */
    fem_pool pool;
} material_table;

/* It points into the selection. */
material_table material_table_gather(const frame_selection *selection);
void material_table_free(material_table *table);

/* The number of the texture's image, which is added if it is new. */
uint32_t table_image(material_table *table, const fem_texture *texture);

/* What follows the stem in the name of an image's file; free() it. */
char *texture_suffix(const material_table *table, size_t image);
fem_status write_textures(const material_table *table, output_set *files, fem_error *err);

static inline bool texture_is_png(const fem_texture *texture)
{
    return texture->bytes[0] == 0x89;
}

/* A number in one of the material's extensions. */
double extension_number(const table_material *material, const char *extension, const char *key,
                        double otherwise);

/* The texture that such a member names, or NULL. */
const fem_texture *extension_texture(const table_material *material, const cJSON *member);

/* Lists something that is left out, if `lost`. The text must outlive the table. */
void table_lose(material_table *table, bool lost, const char *what);

/* Lists what no format but GLB holds, and the extensions that are not in `kept`, which ends with
 * NULL. */
void table_lose_extensions(material_table *table, const table_material *material,
                           const char *const *kept);

/* Adds a line that names the losses, if there are any. */
void table_note_losses(const material_table *table, const char *format, fem_text *notes);

/* Each vertex's colour times that of its material, for formats that cannot multiply; free() it. */
typedef float linear_rgba[4];
linear_rgba *shaded_vertex_colours(const fem_surface *surface);

/* Whether the texture is sampled at a mesh's `uvs`, as its material's colour texture is. */
bool follows_colour_uvs(const table_material *material, const fem_texture *texture);

#endif
