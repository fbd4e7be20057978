/* What is to be drawn: curves, gathered into one panel for each quantity. */
#ifndef FEMPLOT_CHART_H
#define FEMPLOT_CHART_H

#include "runs.h"

typedef struct {
    const char *x;       /* a column; NULL for the first */
    const char *columns; /* separated by commas; NULL for all that hold numbers */
    const char *title, *x_label, *y_label;
    bool log_x, log_y;
    bool one_panel;
    bool points; /* and no lines */
} chart_request;

typedef struct {
    double x, y; /* y is NaN at a gap */
} chart_point;

typedef struct {
    const char *label;
    size_t colour, dash; /* numbered from 0 */
    FEM_LIST(chart_point) points;
} chart_curve;

typedef struct {
    double low, high; /* of the data; low > high when there are none */
} chart_range;

typedef struct {
    const char *quantity, *unit, *label;
    FEM_LIST(const char *) columns;
    FEM_LIST(chart_curve) curves;
    chart_range range;
} chart_panel;

typedef struct {
    chart_request request;
    const char *x_label;
    chart_range x_range;
    FEM_LIST(const char *) categories; /* when x holds words: the one at 0, 1, ... */
    FEM_LIST(chart_panel) panels;
    size_t unloggable_count; /* points left out, since they are not above 0 on a log axis */
    fem_pool strings;
} chart;

/* The chart points into `set`. */
fem_status chart_build(chart *c, const fem_tables *set, const chart_request *request,
                       fem_error *err);
void chart_free(chart *c);

#endif
