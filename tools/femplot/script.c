#include "script.h"

#include "base/unicode.h"

#include <math.h>
#include <string.h>

/* Okabe and Ito's colours, which colour-blind readers can tell apart; the yellow is darkened. */
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000", "#a39a1e"};
static const int MARKERS[] = {7, 5, 9, 13, 11, 6, 4, 8};

enum {
    SPARSE_POINTS = 30, /* a curve with no more than this shows its points */
    LONGEST_KEY = 40,   /* characters set aside for a legend, at most */
    AXIS_MARGIN = 13,   /* characters left of a panel, the same for all so that they line up */
};

/* A relative spread below this is rounding in a table of 9 digits, and is drawn as constant. */
static const double FLAT_SPREAD = 1e-8;

static void add_quoted(fem_text *script, const char *text)
{
    char *clean = fem_printable(text);
    fem_text_add(script, "\"");
    for (const char *c = clean; *c; c++)
        fem_text_add(script, "\\%03o", (unsigned char)*c);
    fem_text_add(script, "\"");
    free(clean);
}

static void set_text(fem_text *script, const char *what, const char *text, const char *options)
{
    fem_text_add(script, "set %s ", what);
    add_quoted(script, text);
    fem_text_add(script, " %s\n", options);
}

static void set_range(fem_text *script, char axis, chart_range range, bool log, double padding)
{
    double size = fmax(fabs(range.low), fabs(range.high)), spread = range.high - range.low;
    if (log) {
        double factor = range.high < 2 * range.low ? 2 : pow(range.high / range.low, padding);
        range = (chart_range){range.low / factor, range.high * factor};
    } else {
        double margin = spread > FLAT_SPREAD * size ? padding * spread : size > 0 ? size / 10 : 1;
        range = (chart_range){range.low - margin, range.high + margin};
    }
    fem_text_add(script, "set %crange [%.17e:%.17e]\n", axis, range.low, range.high);
    if (!log)
        return;
    fem_text_add(script, "set logscale %c\n", axis);
    if (range.high > 100 * range.low) {
        fem_text_add(script, "set %ctics autofreq\n", axis);
        return;
    }
    /* Within two decades, powers of ten alone would leave the axis almost bare. */
    fem_text_add(script, "set %ctics (", axis);
    for (int i = 0; i < 3; i++) {
        double decade = pow(10, floor(log10(range.low)) + i);
        fem_text_add(script, "%s%.3e, %.3e, %.3e", i ? ", " : "", decade, 2 * decade, 5 * decade);
    }
    fem_text_add(script, ")\n");
}

static void set_terminal(fem_text *script, const chart *c, chart_canvas canvas)
{
    bool text = canvas.medium == MEDIUM_TEXT;
    size_t panels = c->panels.count;
    size_t width = canvas.width ? canvas.width : text ? 79 : 960;
    size_t height = text ? FEM_MAX(23, 14 * panels) : FEM_MAX(560, 270 * panels);
    height = canvas.height ? canvas.height : height;
    fem_text_add(script, "set encoding utf8\n");
    if (text) {
        fem_text_add(script,
                     "set terminal dumb size %zu,%zu noenhanced nofeed\nset tics scale 0\n"
                     "set border back\n",
                     width, height);
        return;
    }
    bool png = canvas.medium == MEDIUM_PNG;
    fem_text_add(script,
                 "set terminal %s size %zu,%zu noenhanced font 'sans,%d' background '#ffffff'\n"
                 "set border 3 linecolor rgb '#555555'\n"
                 "set tics nomirror out scale 0.6 textcolor rgb '#333333'\n"
                 "set grid linetype 1 linecolor rgb '#e4e4e4'\n",
                 png ? "pngcairo" : "svg", width, height, png ? 11 : 14);
}

static bool has_key(const chart *c, const chart_panel *panel)
{
    const char *label = panel->curves.items[0].label;
    return label && (panel->columns.count > 1 || panel == c->panels.items);
}

static void set_layout(fem_text *script, const chart *c, chart_medium medium)
{
    size_t key_width = 0;
    for (size_t p = 0; p < c->panels.count; p++) {
        const chart_panel *panel = &c->panels.items[p];
        for (size_t k = 0; has_key(c, panel) && k < panel->curves.count; k++)
            key_width = FEM_MAX(key_width, strlen(panel->curves.items[k].label));
    }
    fem_text_add(script, "set format xy '%%.10g'\nset lmargin %d\nset rmargin %zu\n", AXIS_MARGIN,
                 key_width ? FEM_MIN(key_width, LONGEST_KEY) + 8 : 4);
    if (c->categories.count > 0) {
        fem_text_add(script, "set xrange [-0.5:%zu.5]\nset xtics (", c->categories.count - 1);
        for (size_t i = 0; i < c->categories.count; i++) {
            /* A tic's label is a format, in which a percent sign must be doubled. */
            fem_text label = {0};
            fem_text_add(&label, "%s", "");
            for (const char *at = c->categories.items[i]; *at; at++)
                fem_text_add(&label, "%c%s", *at, *at == '%' ? "%" : "");
            add_quoted(script, label.items);
            fem_text_add(script, " %zu%s", i, i + 1 < c->categories.count ? ", " : ")\n");
            free(label.items);
        }
    } else {
        bool sparse = c->panels.items[0].curves.items[0].points.count <= SPARSE_POINTS;
        set_range(script, 'x', c->x_range, c->request.log_x, sparse ? 0.02 : 0);
    }
    set_text(script, "xlabel", c->x_label, "");
    fem_text_add(script, "set multiplot layout %zu,1", c->panels.count);
    if (c->request.title) {
        fem_text_add(script, " title ");
        add_quoted(script, c->request.title);
        if (medium != MEDIUM_TEXT)
            fem_text_add(script, " font ',%d'", medium == MEDIUM_PNG ? 14 : 18);
    }
    fem_text_add(script, "\n");
}

static void add_style(fem_text *script, const chart *c, const chart_curve *curve,
                      chart_medium medium)
{
    bool lines = !c->request.points && c->categories.count == 0 && curve->points.count > 1;
    if (medium == MEDIUM_TEXT) {
        fem_text_add(script, " with %s", lines ? "lines" : "points");
        return;
    }
    bool points = !lines || curve->points.count <= SPARSE_POINTS;
    size_t variant = curve->dash + curve->colour / FEM_COUNT(COLOURS);
    fem_text_add(script, " with %s%s linecolor rgb '%s' linewidth 2 dashtype %zu",
                 lines ? "lines" : "", points ? "points" : "",
                 COLOURS[curve->colour % FEM_COUNT(COLOURS)], 1 + variant % 5);
    if (points)
        fem_text_add(script, " pointtype %d pointsize %s", MARKERS[variant % FEM_COUNT(MARKERS)],
                     medium == MEDIUM_PNG ? "0.9" : "0.6");
}

static void add_data(fem_text *script, const chart_curve *curve)
{
    for (size_t i = 0; i < curve->points.count; i++) {
        chart_point point = curve->points.items[i];
        if (!isnan(point.y))
            fem_text_add(script, "%.15g %.15g\n", point.x, point.y);
        else if (i > 0 && !isnan(curve->points.items[i - 1].y))
            fem_text_add(script, "\n");
    }
    fem_text_add(script, "e\n");
}

static void add_panel(fem_text *script, const chart *c, const chart_panel *panel,
                      chart_medium medium)
{
    /* Text cannot be turned on its side, so there the label goes above. */
    set_text(script, medium == MEDIUM_TEXT ? "title" : "ylabel", panel->label, "");
    set_range(script, 'y', panel->range, c->request.log_y, 0.04);
    bool key = has_key(c, panel);
    fem_text_add(script, key ? "set key at graph 1.02,1 left top Left reverse samplen 2.5\n"
                             : "unset key\n");
    for (size_t k = 0; k < panel->curves.count; k++) {
        fem_text_add(script, "%s '-' using 1:2 title ", k ? "," : "plot");
        add_quoted(script, key ? panel->curves.items[k].label : "");
        add_style(script, c, &panel->curves.items[k], medium);
    }
    fem_text_add(script, "\n");
    for (size_t k = 0; k < panel->curves.count; k++)
        add_data(script, &panel->curves.items[k]);
}

fem_text script_write(const chart *c, chart_canvas canvas)
{
    fem_text script = {0};
    set_terminal(&script, c, canvas);
    set_layout(&script, c, canvas.medium);
    for (size_t p = 0; p < c->panels.count; p++)
        add_panel(&script, c, &c->panels.items[p], canvas.medium);
    fem_text_add(&script, "unset multiplot\nunset output\n");
    return script;
}
