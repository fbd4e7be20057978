/* The typeface: the path of a round pen for each printable ASCII character. */
#ifndef FEMVIEW_HUD_GLYPHS_H
#define FEMVIEW_HUD_GLYPHS_H

enum { FIRST_GLYPH = ' ', GLYPH_COUNT = 96 };

/* The baseline is at y = 0, small letters reach 10 and capitals 14. A path is points "x,y" and
 * elliptical arcs "(x,y,rx,ry,from,to)" in degrees, joined by lines; ";" lifts the pen. The last
 * glyph, in the place of DEL, is the micro sign. */
extern const char *const GLYPHS[GLYPH_COUNT];

#endif
