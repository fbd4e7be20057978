/* Renders a draw list by accumulation: a picture is the mean of passes. Each pass is a complete
 * picture with its own subpixel jitter and sky lights, which smooths edges and shadows. */
#ifndef FEMVIEW_RENDER_RENDERER_H
#define FEMVIEW_RENDER_RENDERER_H

#include "render/bodies.h"

/* Its OpenGL objects are freed with the context. */
typedef struct {
    bool multisampled; /* set by the caller: worth its cost only if there are few passes */

    GLuint backdrop, ground, stroke, copy, tone_map; /* programs */
    body_renderer bodies;
    gl_vertices lines, marks;
    GLuint no_vertices;
    fem_aabb casters; /* around all the vertices */
    light_set lighting;
    render_target drawn, resolved, mean;
    int width, height;
} scene_renderer;

fem_status renderer_start(scene_renderer *renderer, int picture_height, fem_error *err);
void renderer_free(scene_renderer *renderer);

/* Drops the textures. Call before the draw list of another scene. */
void renderer_drop_textures(scene_renderer *renderer);

/* Uploads the draw list. Call whenever it has changed. */
void renderer_load(scene_renderer *renderer, const draw_list *list);

/* Pass 0 starts a new picture, of the camera's size. */
fem_status renderer_pass(scene_renderer *renderer, const draw_list *list, const camera *view,
                         int pass, fem_error *err);

/* Tone-maps the mean so far, scaled to fill `framebuffer`, which is left bound. */
void renderer_tone_map(const scene_renderer *renderer, GLuint framebuffer, int width, int height,
                       bool dithered);

#endif
