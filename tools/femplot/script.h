/* A chart as a gnuplot script. It names no file, and users' text appears only as octal escapes,
 * since gnuplot would run parts of a plainly quoted string in a shell. */
#ifndef FEMPLOT_SCRIPT_H
#define FEMPLOT_SCRIPT_H

#include "base/text.h"
#include "chart.h"

typedef enum { MEDIUM_PNG, MEDIUM_SVG, MEDIUM_TEXT } chart_medium;

typedef struct {
    chart_medium medium;
    size_t width, height; /* pixels or characters; 0 to suit the chart */
} chart_canvas;

/* free() its items. */
fem_text script_write(const chart *c, chart_canvas canvas);

/* Collects what the script draws in `picture`, whose items the caller frees. gnuplot is never left
 * to write a file, because it reports success on a full disk. */
fem_status gnuplot_run(fem_text *picture, const fem_text *script, fem_error *err);

#endif
