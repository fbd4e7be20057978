/* The glyphs as a picture of distances from the pen's path, which stays sharp at any size. */
#ifndef FEMVIEW_HUD_FONT_H
#define FEMVIEW_HUD_FONT_H

#include "hud/glyphs.h"

#include <stdint.h>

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
