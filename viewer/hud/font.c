#include "hud/font.h"

#include "base/memory.h"
#include "base/vec.h"

#include <string.h>

#define DEGREES_PER_CHORD 12.0
#define TEXELS_PER_UNIT ((double)FONT_CELL_TEXELS / FONT_CELL)
#define LETTER_GAP 3.5
enum { ROW_TEXELS = FONT_COLUMNS * FONT_CELL_TEXELS, DIGIT_WIDTH = 8, SPACE_WIDTH = 2 };

typedef struct {
    uint8_t *cell;
    fem_vec3 at;
    bool down;
    double widest;
} pen_state;

static int texel_of(double units)
{
    return (int)fem_clamp(units * TEXELS_PER_UNIT, 0, FONT_CELL_TEXELS - 1);
}

static void draw_to(pen_state *pen, double x, double y)
{
    /* Measured from the cell's upper left corner, downward. */
    fem_vec3 to = fem_vec(x - FONT_LEFT, FONT_CELL + FONT_BOTTOM - y, 0);
    fem_vec3 from = pen->down ? pen->at : to, along = fem_sub(to, from);
    double inverse = 1 / fem_max(fem_dot(along, along), 1e-9);
    int last_row = texel_of(fem_max(from.y, to.y) + FONT_FAR);
    int last_column = texel_of(fem_max(from.x, to.x) + FONT_FAR);
    for (int row = texel_of(fem_min(from.y, to.y) - FONT_FAR); row <= last_row; row++)
        for (int i = texel_of(fem_min(from.x, to.x) - FONT_FAR); i <= last_column; i++) {
            fem_vec3 arm = fem_add_scaled(fem_scale(from, -1), 1 / TEXELS_PER_UNIT,
                                          fem_vec(i + 0.5, row + 0.5, 0));
            double share = fem_clamp(fem_dot(arm, along) * inverse, 0, 1);
            double level = 255 * fem_length(fem_add_scaled(arm, -share, along)) / FONT_FAR;
            uint8_t *texel = &pen->cell[row * ROW_TEXELS + i];
            *texel = (uint8_t)fem_min(*texel, level + 0.5);
        }
    *pen = (pen_state){pen->cell, to, true, fem_max(pen->widest, x)};
}

/* Reads numbers with one character after each. */
static const char *read_numbers(double *numbers, int count, const char *path)
{
    char *end = NULL;
    for (int i = 0; i < count; i++, path = end + 1)
        numbers[i] = strtod(path, &end);
    return end;
}

static void trace(pen_state *pen, const char *path)
{
    double n[6];
    while (*path)
        if (*path == '(') {
            path = read_numbers(n, 6, path + 1) + 1;
            int chords = (int)ceil(fabs(n[5] - n[4]) / DEGREES_PER_CHORD);
            for (int i = 0; i <= chords; i++) {
                double angle = (n[4] + (n[5] - n[4]) * i / chords) * FEM_PI / 180;
                draw_to(pen, n[0] + n[2] * cos(angle), n[1] + n[3] * sin(angle));
            }
        } else if (*path == ' ' || *path == ';') {
            pen->down &= *path++ == ' ';
        } else {
            path = read_numbers(n, 2, path);
            draw_to(pen, n[0], n[1]);
        }
}

font font_make(void)
{
    const size_t size = (size_t)ROW_TEXELS * FONT_ROWS * FONT_CELL_TEXELS;
    font made = {.texels = memset(FEM_NEW(uint8_t, size), 255, size)};
    for (int g = 0; g < GLYPH_COUNT; g++) {
        int corner = FONT_CELL_TEXELS * (g / FONT_COLUMNS * ROW_TEXELS + g % FONT_COLUMNS);
        pen_state pen = {.cell = made.texels + corner, .widest = g == 0 ? SPACE_WIDTH : 0};
        trace(&pen, GLYPHS[g]);
        bool digit = g + FIRST_GLYPH >= '0' && g + FIRST_GLYPH <= '9';
        made.advances[g] = (float)((digit ? DIGIT_WIDTH : pen.widest) + LETTER_GAP);
    }
    return made;
}

int font_next_glyph(const char **text)
{
    bool micro = strncmp(*text, "\xC2\xB5", 2) == 0;
    int first = (unsigned char)*(*text)++;
    while ((**text & 0xC0) == 0x80)
        ++*text;
    if (micro)
        return GLYPH_COUNT - 1;
    return (first >= FIRST_GLYPH && first <= '~' ? first : '?') - FIRST_GLYPH;
}
