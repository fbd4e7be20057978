/* Triangles with their own corners, as they are gathered before they become a surface. */
#ifndef FEM_IMPORT_CORNERS_H
#define FEM_IMPORT_CORNERS_H

#include "base/map.h"
#include "body/vertex_attributes.h"
#include "import/model.h"

typedef struct {
    fem_vec3 position;
    float normal[3]; /* zero if the file has none */
    float uv[2];
    uint32_t extras;     /* from fem_soup_extras, or 0 */
    uint32_t rig_vertex; /* 0 unless the file has clips */
} fem_corner;

typedef struct {
    FEM_LIST(fem_corner) corners; /* three to a triangle */
    fem_indices materials;        /* for each triangle */
    FEM_LIST(uint8_t) starts_quad;
    fem_indices parts, nodes;        /* for each triangle */
    uint32_t part, node;             /* of the polygons to come */
    FEM_LIST(fem_attributes) extras; /* each once */
    fem_map extras_by_hash;
    bool has_uvs, has_quads, has_parts, has_tangents, has_colours, has_uv_set[FEM_UV_SETS];
    bool is_rigged; /* the file has clips, so its corners have vertices of the rig */
} fem_soup;

/* White, with no tangent. */
#define FEM_NO_EXTRAS ((fem_attributes){.colour = {1, 1, 1, 1}})

/* A number for a corner's tangent, colour and UV sets. The caller sets the soup's flags. */
uint32_t fem_soup_extras(fem_soup *soup, fem_attributes extras);

/* The same for a colour in sRGB, with its flag. */
uint32_t fem_soup_colour(fem_soup *soup, fem_vec3 srgb, double opacity);

void fem_soup_add_polygon(fem_soup *soup, const fem_corner *corners, size_t count,
                          uint32_t material);

/* Sets the vertices and triangles of the model, with a normal wherever one is missing. */
void fem_soup_to_model(fem_model *model, fem_soup *soup);
void fem_soup_free(fem_soup *soup);

#endif
