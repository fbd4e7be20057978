/* A render material in the form that the renderer takes. */
#ifndef FEMVIEW_SCENE_DRAW_MATERIAL_H
#define FEMVIEW_SCENE_DRAW_MATERIAL_H

#include "body/surface.h"

enum { DRAW_MAPS = FEM_EXTENSION_MAPS }; /* the texture slots that are drawn */

/* What lets less light through than this is drawn as opaque. */
#define LEAST_TRANSPARENCY 0.01F

typedef struct {
    const uint8_t *bytes; /* a PNG or JPEG file */
    size_t size;
    bool srgb;
} draw_image;
typedef FEM_LIST(draw_image) draw_images;

typedef struct {
    uint32_t image; /* or FEM_NONE */
    fem_sampler sampler;
    float matrix[2][3]; /* see fem_uv_matrix */
} draw_map;

typedef struct {
    fem_render_material base;
    fem_pbr_factors factors;
    fem_alpha_mode alpha_mode;
    bool unlit, double_sided;
    bool coloured; /* by the vertices */
    draw_map maps[DRAW_MAPS];
} draw_material;

/* Double-sided, and with no textures. */
draw_material draw_material_plain(fem_render_material base);

/* Adds its images to the list, unless they are there. */
draw_material draw_material_of(const fem_surface *surface, size_t index, draw_images *images);

/* Whether it has textures or vertex colours, and so needs a draw_detail for each vertex. */
bool draw_material_varies(const draw_material *material);

/* Whether some of it may be opaque, and some partly transparent. A mask's holes are neither. */
bool draw_material_has_opaque(const draw_material *material);
bool draw_material_has_transparent(const draw_material *material);

/* Whether all of it is opaque, so that its depth can be drawn without its textures. */
bool draw_material_is_solid(const draw_material *material);

#endif
