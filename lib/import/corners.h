/* Triangles with their own corners, as they are gathered before they become a surface. */
#ifndef FEM_IMPORT_CORNERS_H
#define FEM_IMPORT_CORNERS_H

#include "import/model.h"

typedef struct {
    fem_vec3 position;
    float normal[3]; /* zero if the file has none */
    float uv[2];
} fem_corner;

typedef struct {
    FEM_LIST(fem_corner) corners; /* three to a triangle */
    fem_indices materials;        /* for each triangle */
    FEM_LIST(uint8_t) starts_quad;
    bool has_uvs, has_quads;
} fem_soup;

void fem_soup_add_polygon(fem_soup *soup, const fem_corner *corners, size_t count,
                          uint32_t material);

/* Sets the vertices and triangles of the model, with a normal wherever one is missing. */
void fem_soup_to_model(fem_model *model, fem_soup *soup);
void fem_soup_free(fem_soup *soup);

#endif
