/* Draws scenery in a studio.
 *
 * A picture is the mean of passes. The first is complete, and each further one sees through another
 * part of the pixel and is lit from another part of the sky, which smooths edges and shadows. */
#ifndef FEMVIEW_RENDER_RENDERER_H
#define FEMVIEW_RENDER_RENDERER_H

#include "render/lights.h"
#include "render/target.h"
#include "stage/scenery.h"

/* What it has made in OpenGL goes with the context. */
typedef struct {
    bool multisampled; /* set by the caller: worth its cost only if there are few passes */

    GLuint depth, body, sweep, ground, stroke, copy, develop; /* programs */
    gl_vertices mesh, strokes, marks;
    GLuint indices, no_vertices;
    FEM_LIST(GLuint) textures;
    fem_aabb casters; /* around all the vertices */
    lights rig;
    target drawn, resolved, mean;
    int width, height;
} renderer;

fem_status renderer_start(renderer *studio, int picture_height, fem_error *err);
void renderer_free(renderer *studio);

/* Call before the scenery of another scene. */
void renderer_forget(renderer *studio);

/* Call whenever the scenery has changed. */
void renderer_load(renderer *studio, const scenery *set);

/* Pass 0 starts a new picture, of the camera's size. */
fem_status renderer_pass(renderer *studio, const scenery *set, const camera *view, int pass,
                         fem_error *err);

/* Stretches the picture so far over `framebuffer`, which is left bound. */
void renderer_develop(const renderer *studio, GLuint framebuffer, int width, int height,
                      bool dithered);

#endif
