#include "hud/canvas.h"

#include "render/shaders.h"

/* In place of a box's corner radius; the shader knows these numbers. */
enum { GLYPH = -1, ARROW = -2 };

/* clang-format off */
static const char VERTEX[] = GLSL(
    layout(location = 0) in vec2 position;
    layout(location = 1) in vec2 vertex_local;
    layout(location = 2) in vec3 vertex_shape;
    layout(location = 3) in vec4 vertex_colour;
    uniform vec2 size;
    out vec2 local;
    flat out vec3 shape;
    out vec4 colour;
    void main() {
        local = vertex_local;
        shape = vertex_shape;
        colour = vertex_colour;
        gl_Position = vec4((2.0 * position / size - 1.0) * vec2(1, -1), 0, 1);
    }
);

/* `outside` is the distance from the shape's edge [pixels]. For a glyph, shape.x turns a texel into
 * pixels and shape.y is the pen's radius; for the others shape.xy is half the size. */
static const char FRAGMENT[] = GLSL(
    in vec2 local;
    flat in vec3 shape;
    in vec4 colour;
    uniform sampler2D atlas;
    out vec4 pixel;
    void main() {
        vec2 corner = abs(local) - shape.xy + shape.z;
        float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - shape.z;
        if (shape.z < -1.5)
            outside = max(-local.x - 0.7 * shape.x, 0.5 * (local.x - shape.x) + 0.866 * abs(local.y));
        else if (shape.z < -0.5)
            outside = textureLod(atlas, local, 0.0).r * shape.x - shape.y;
        pixel = vec4(colour.rgb, colour.a * clamp(0.5 - outside, 0.0, 1.0));
    }
);
/* clang-format on */

fem_status canvas_begin(canvas *hud, int pixel_width, int pixel_height, double scale,
                        fem_error *err)
{
    hud->scale = scale;
    hud->width = pixel_width / scale;
    hud->height = pixel_height / scale;
    hud->vertices.count = 0;
    if (hud->program)
        return FEM_OK;
    hud->letters = font_make();
    hud->atlas = gl_texture_make(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, FONT_COLUMNS * FONT_CELL_TEXELS,
                 FONT_ROWS * FONT_CELL_TEXELS, 0, GL_RED, GL_UNSIGNED_BYTE, hud->letters.texels);
    hud->buffer = gl_vertices_make((const int[]){2, 2, 3, 4, 0});
    return gl_program(&hud->program, &(gl_source){VERTEX, NULL, {FRAGMENT}}, err);
}

void canvas_finish(canvas *hud)
{
    glUseProgram(hud->program);
    glUniform2f(gl_uniform("size"), (float)(hud->width * hud->scale),
                (float)(hud->height * hud->scale));
    glBindTexture(GL_TEXTURE_2D, hud->atlas);
    gl_vertices_fill(&hud->buffer, hud->vertices.items,
                     hud->vertices.count * sizeof(canvas_vertex));
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)hud->vertices.count);
    glDisable(GL_BLEND);
}

void canvas_free(canvas *hud)
{
    free(hud->letters.texels);
    free(hud->vertices.items);
    *hud = (canvas){0};
}

/* `place` [pixels] and `local` are left, top, right and bottom. */
static void add_quad(canvas *hud, const double place[4], const double local[4], fem_vec3 shape,
                     rgba top, rgba bottom)
{
    static const int corners[6][2] = {{0, 1}, {2, 1}, {0, 3}, {0, 3}, {2, 1}, {2, 3}};
    for (int i = 0; i < 6; i++) {
        int x = corners[i][0], y = corners[i][1];
        canvas_vertex vertex = {.position = {(float)place[x], (float)place[y]},
                                .local = {(float)local[x], (float)local[y]},
                                .colour = y == 1 ? top : bottom};
        fem_to_floats(vertex.shape, shape);
        FEM_PUSH(hud->vertices, vertex);
    }
}

/* Edges fall between pixels, where they are sharp. */
static void add_box(canvas *hud, const double edges[4], double radius, rgba top, rgba bottom)
{
    double place[4];
    for (int i = 0; i < 4; i++)
        place[i] = round(edges[i] * hud->scale);
    double x = (place[2] - place[0]) / 2, y = (place[3] - place[1]) / 2;
    radius = radius < 0 ? radius : fem_min(radius * hud->scale, fem_min(x, y));
    if (x > 0 && y > 0)
        add_quad(hud, place, (double[]){-x, -y, x, y}, fem_vec(x, y, radius), top, bottom);
}

void canvas_box(canvas *hud, double x, double y, double width, double height, double radius,
                rgba colour)
{
    add_box(hud, (double[]){x, y, x + width, y + height}, radius, colour, colour);
}

void canvas_gradient(canvas *hud, double x, double y, double width, double height, rgba top,
                     rgba bottom)
{
    add_box(hud, (double[]){x, y, x + width, y + height}, 0, top, bottom);
}

void canvas_arrow(canvas *hud, double x, double y, double size, rgba colour)
{
    canvas_box(hud, x - size / 2, y - size / 2, size, size, ARROW, colour);
}

/* Pixels per glyph unit, such that a capital is a whole number of pixels high. */
static double glyph_scale(const canvas *hud, double size)
{
    return round(size * hud->scale) / FONT_CAPITAL;
}

double canvas_text_width(const canvas *hud, double size, const char *text)
{
    double units = 0;
    while (*text)
        units += hud->letters.advances[font_next_glyph(&text)];
    return units * glyph_scale(hud, size) / hud->scale;
}

void canvas_text(canvas *hud, double x, double y, double size, double align, rgba colour,
                 const char *text)
{
    double unit = glyph_scale(hud, size), pen = fem_max(0.86 * unit, 0.6);
    x = (x - align * canvas_text_width(hud, size, text)) * hud->scale + 1.75 * unit;
    /* The pen's centre runs through the middle of a row of pixels. */
    double baseline = floor((y + size / 2) * hud->scale) + 0.5;
    double bottom = baseline - FONT_BOTTOM * unit;
    while (*text) {
        int glyph = font_next_glyph(&text), row = glyph / FONT_COLUMNS;
        double u = glyph % FONT_COLUMNS, v = row, left = x + FONT_LEFT * unit;
        add_quad(hud, (double[]){left, bottom - FONT_CELL * unit, left + FONT_CELL * unit, bottom},
                 (double[]){u / FONT_COLUMNS, v / FONT_ROWS, (u + 1) / FONT_COLUMNS,
                            (v + 1) / FONT_ROWS},
                 fem_vec(FONT_FAR * unit, pen, GLYPH), colour, colour);
        x += hud->letters.advances[glyph] * unit;
    }
}
