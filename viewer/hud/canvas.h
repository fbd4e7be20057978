/* Text and flat shapes over the picture. Lengths are in points, from the upper left corner. */
#ifndef FEMVIEW_HUD_CANVAS_H
#define FEMVIEW_HUD_CANVAS_H

#include "base/memory.h"
#include "hud/font.h"
#include "render/gl.h"

typedef struct {
    float r, g, b, a; /* sRGB */
} ink;

typedef struct {
    float position[2], local[2], shape[3];
    ink colour;
} canvas_vertex;

/* Starts as {0}. What it has made in OpenGL goes with the context. */
typedef struct {
    double width, height; /* [points] */
    double scale;         /* pixels to the point */
    font letters;
    GLuint program, atlas;
    gl_vertices buffer;
    FEM_LIST(canvas_vertex) vertices;
} canvas;

fem_status canvas_begin(canvas *sheet, int pixel_width, int pixel_height, double scale,
                        fem_error *err);

/* Draws all that has been added since canvas_begin into the bound framebuffer. */
void canvas_finish(canvas *sheet);
void canvas_free(canvas *sheet);

void canvas_box(canvas *sheet, double x, double y, double width, double height, double radius,
                ink colour);

/* A box that shades from one colour at its top to another at its bottom. */
void canvas_gradient(canvas *sheet, double x, double y, double width, double height, ink top,
                     ink bottom);

/* A triangle that points right, around x, y. */
void canvas_arrow(canvas *sheet, double x, double y, double size, ink colour);

/* `size` is the height of a capital and `y` its middle. `align` is 0 to start at x, 0.5 to centre
 * on it and 1 to end there. */
void canvas_text(canvas *sheet, double x, double y, double size, double align, ink colour,
                 const char *text);
double canvas_text_width(const canvas *sheet, double size, const char *text);

#endif
