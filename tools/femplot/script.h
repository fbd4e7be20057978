/* A chart as a gnuplot script. It names no file, and users' text appears only as octal escapes,
 * since gnuplot would run parts of a plainly quoted string in a shell. */
#ifndef FEMPLOT_SCRIPT_H
#define FEMPLOT_SCRIPT_H

#include "chart.h"

typedef enum { MEDIUM_PNG, MEDIUM_SVG, MEDIUM_TEXT } chart_medium;

typedef struct {
    chart_medium medium;
    size_t width, height; /* pixels or characters; 0 to suit the chart */
} chart_canvas;

/* free() its items. */
fem_text script_write(const chart *c, chart_canvas canvas);

#endif
