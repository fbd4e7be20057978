/* The glyphs as an atlas of distance fields, which stay sharp at any size. */
#ifndef FEMVIEW_HUD_FONT_H
#define FEMVIEW_HUD_FONT_H

#include <stdint.h>

/* The typeface: the path of a round pen for each printable ASCII character. */
enum { FIRST_GLYPH = ' ', GLYPH_COUNT = 96 };

/* The baseline is at y = 0, small letters reach 10 and capitals 14. A path is points "x,y" and
 * elliptical arcs "(x,y,rx,ry,from,to)" in degrees, joined by lines; ";" lifts the pen. The last
 * glyph, in the place of DEL, is the micro sign. */
extern const char *const GLYPHS[GLYPH_COUNT];

/* A cell is FONT_CELL glyph units on a side, with its lower left corner at FONT_LEFT, FONT_BOTTOM.
 * Cells lie in rows of FONT_COLUMNS, from the top. A texel of 255 is FONT_FAR units or more away.
 */
enum {
    FONT_CAPITAL = 14,
    FONT_CELL = 28,
    FONT_LEFT = -5,
    FONT_BOTTOM = -8,
    FONT_FAR = 4,
    FONT_CELL_TEXELS = 84,
    FONT_COLUMNS = 12,
    FONT_ROWS = GLYPH_COUNT / FONT_COLUMNS,
};

typedef struct {
    uint8_t *texels;             /* free() it */
    float advances[GLYPH_COUNT]; /* [glyph units]; all digits have the same */
} font;

font font_make(void);

/* The glyph for the UTF-8 character at `*text`, which moves past it. A question mark stands for
 * those that the typeface lacks. */
int font_next_glyph(const char **text);

#endif
