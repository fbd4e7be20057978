/* Text and flat shapes over the picture. Lengths are in points, from the upper left corner. */
#ifndef FEMVIEW_HUD_CANVAS_H
#define FEMVIEW_HUD_CANVAS_H

#include "base/memory.h"
#include "hud/font.h"
#include "render/gl.h"

typedef struct {
    float r, g, b, a; /* sRGB */
} rgba;

typedef struct {
    float position[2], local[2], shape[3];
    rgba colour;
} canvas_vertex;

/* Starts as {0}. Its OpenGL objects are freed with the context. */
typedef struct {
    double width, height; /* [points] */
    double scale;         /* pixels per point */
    font letters;
    GLuint program, atlas;
    gl_vertices buffer;
    FEM_LIST(canvas_vertex) vertices;
} canvas;

fem_status canvas_begin(canvas *hud, int pixel_width, int pixel_height, double scale,
                        fem_error *err);

/* Draws all that has been added since canvas_begin into the bound framebuffer. */
void canvas_finish(canvas *hud);
void canvas_free(canvas *hud);

void canvas_box(canvas *hud, double x, double y, double width, double height, double radius,
                rgba colour);

/* A box that shades from one colour at its top to another at its bottom. */
void canvas_gradient(canvas *hud, double x, double y, double width, double height, rgba top,
                     rgba bottom);

/* A triangle that points right, around x, y. */
void canvas_arrow(canvas *hud, double x, double y, double size, rgba colour);

/* `size` is the height of a capital and `y` its middle. `align` is 0 to start at x, 0.5 to centre
 * on it and 1 to end there. */
void canvas_text(canvas *hud, double x, double y, double size, double align, rgba colour,
                 const char *text);
double canvas_text_width(const canvas *hud, double size, const char *text);

#endif
