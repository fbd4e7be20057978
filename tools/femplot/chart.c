#include "chart.h"

#include "units.h"

#include <math.h>
#include <string.h>

enum { MAX_PANELS = 32, MAX_CURVES = 1000, MAX_CATEGORIES = 1000 };

typedef FEM_LIST(const char *) name_list;

static const chart_range NO_RANGE = {HUGE_VAL, -HUGE_VAL};

static bool same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static size_t index_of(const char *const *names, size_t count, const char *name)
{
    size_t i = 0;
    while (i < count && !same(names[i], name))
        i++;
    return i;
}

static const char *with_unit(chart *c, const char *name, const char *unit)
{
    return unit ? fem_pool_adopt(&c->strings, fem_format("%s [%s]", name, unit)) : name;
}

/* Columns that give their own unit share a panel by that unit. */
static column_meaning meaning_in(const fem_table_column *column)
{
    column_meaning known = meaning_of(column->name);
    return column->unit && !same(column->unit, known.unit) ? (column_meaning){NULL, column->unit}
                                                           : known;
}

static const fem_table_column *first_column(const fem_tables *set, const char *name)
{
    for (size_t i = 0; i < set->tables.count; i++) {
        const fem_table *t = &set->tables.items[i];
        if (fem_table_find(t, name) != FEM_NONE)
            return &t->columns.items[fem_table_find(t, name)];
    }
    return NULL;
}

static bool is_notes(const fem_table *t, size_t column)
{
    column_contents contents = runs_contents(t, column);
    return contents.first_word != SIZE_MAX &&
           (contents.numbers == 0 || contents.notes > contents.numbers);
}

static name_list choose_columns(chart *c, const fem_tables *set, const char *x)
{
    name_list names = {0};
    if (c->request.columns) {
        char *rest = fem_pool_adopt(&c->strings, fem_format("%s", c->request.columns));
        for (const char *name; (name = strsep(&rest, ","));)
            if (index_of(names.items, names.count, name) == names.count)
                FEM_PUSH(names, name);
        return names;
    }
    for (size_t i = 0; i < set->tables.count && names.count <= MAX_CURVES; i++) {
        const fem_table *t = &set->tables.items[i];
        for (size_t k = 0; k < t->columns.count && names.count <= MAX_CURVES; k++) {
            const fem_table_column *column = &t->columns.items[k];
            if (!same(column->name, x) && !is_notes(t, k) &&
                index_of(names.items, names.count, column->name) == names.count)
                FEM_PUSH(names, column->name);
        }
    }
    return names;
}

static void assign_panel(chart *c, const fem_table_column *column)
{
    column_meaning meaning = meaning_in(column);
    size_t p = 0;
    while (p < c->panels.count && !c->request.one_panel &&
           !(same(c->panels.items[p].quantity, meaning.quantity) &&
             same(c->panels.items[p].unit, meaning.unit)))
        p++;
    if (p == c->panels.count)
        FEM_PUSH(c->panels, (chart_panel){meaning.quantity, meaning.unit, .range = NO_RANGE});
    chart_panel *panel = &c->panels.items[p];
    if (!same(panel->quantity, meaning.quantity))
        panel->quantity = NULL;
    if (!same(panel->unit, meaning.unit))
        panel->unit = NULL;
    FEM_PUSH(panel->columns, column->name);
}

static void label_panel(chart *c, chart_panel *panel)
{
    const char *name = panel->columns.count == 1 ? panel->columns.items[0] : panel->quantity;
    if (c->request.y_label)
        panel->label = c->request.y_label;
    else if (name)
        panel->label = with_unit(c, name, panel->unit);
    else
        panel->label = panel->unit ? panel->unit : "";
}

static double x_at(chart *c, const fem_table *t, size_t row, size_t x, bool categorical)
{
    if (!categorical)
        return fem_table_at(t, row, x)->number;
    const char *word = fem_table_at(t, row, x)->text;
    size_t at = index_of(c->categories.items, c->categories.count, word);
    if (at == c->categories.count && at <= MAX_CATEGORIES)
        FEM_PUSH(c->categories, word);
    return (double)at;
}

static void include(chart_range *range, double value)
{
    *range = (chart_range){fmin(range->low, value), fmax(range->high, value)};
}

/* Returns whether any point can be drawn. */
static bool trace(chart *c, chart_panel *panel, chart_curve *curve, const fem_table *t, size_t x,
                  size_t y, bool categorical)
{
    bool any = false;
    for (size_t row = 0; row < t->rows.count; row++) {
        chart_point point = {x_at(c, t, row, x, categorical), fem_table_at(t, row, y)->number};
        if (isnan(point.x) || isnan(point.y)) {
            point.y = NAN;
        } else if ((c->request.log_x && point.x <= 0) || (c->request.log_y && point.y <= 0)) {
            point.y = NAN;
            c->unloggable_count++;
        } else {
            include(&c->x_range, point.x);
            include(&panel->range, point.y);
            any = true;
        }
        FEM_PUSH(curve->points, point);
    }
    return any;
}

static fem_status refuse_word(const fem_table *t, size_t row, size_t column, fem_error *err)
{
    fem_error cause;
    fem_table_cell_error(t, row, column, &cause);
    return fem_fail(err, FEM_BAD_INPUT, "%s; mend it, or choose others with --columns or --x",
                    cause.message);
}

/* Runs differ by colour and columns by dashes; with a single run, columns take the colours. */
static fem_status fill_panel(chart *c, chart_panel *panel, const fem_tables *set, const char *x,
                             bool categorical, fem_error *err)
{
    bool several = set->tables.count > 1;
    for (size_t i = 0; i < set->tables.count; i++)
        for (size_t k = 0; k < panel->columns.count; k++) {
            const fem_table *t = &set->tables.items[i];
            uint32_t y = fem_table_find(t, panel->columns.items[k]);
            if (y == FEM_NONE)
                continue;
            const fem_table_column *column = &t->columns.items[y];
            size_t word = runs_contents(t, y).first_word;
            if (word != SIZE_MAX)
                return refuse_word(t, word, y, err);
            const char *name =
                with_unit(c, column->name, panel->unit ? NULL : meaning_in(column).unit);
            chart_curve curve = {name, .colour = several ? i : k, .dash = several ? k : 0};
            if (several && panel->columns.count > 1)
                curve.label = fem_pool_adopt(&c->strings, fem_format("%s: %s", t->label, name));
            else if (panel->columns.count == 1)
                curve.label = t->label;
            if (trace(c, panel, &curve, t, fem_table_find(t, x), y, categorical))
                FEM_PUSH(panel->curves, curve);
            else
                free(curve.points.items);
        }
    return FEM_OK;
}

static void panel_free(chart_panel *panel)
{
    for (size_t k = 0; k < panel->curves.count; k++)
        free(panel->curves.items[k].points.items);
    free(panel->curves.items);
    free(panel->columns.items);
}

static void drop_empty_panels(chart *c)
{
    size_t kept = 0;
    for (size_t p = 0; p < c->panels.count; p++)
        if (c->panels.items[p].curves.count > 0)
            c->panels.items[kept++] = c->panels.items[p];
        else
            panel_free(&c->panels.items[p]);
    c->panels.count = kept;
}

static fem_status check_x(const chart *c, const fem_tables *set, const char *x, bool *categorical,
                          fem_error *err)
{
    for (size_t i = 0; i < set->tables.count; i++) {
        const fem_table *t = &set->tables.items[i];
        if (fem_table_find(t, x) == FEM_NONE)
            return runs_lack_column(t, x, err);
        column_contents contents = runs_contents(t, fem_table_find(t, x));
        bool words = contents.first_word != SIZE_MAX;
        if (words && (contents.numbers > 0 || c->request.log_x))
            return refuse_word(t, contents.first_word, fem_table_find(t, x), err);
        *categorical |= words;
    }
    return FEM_OK;
}

static fem_status plan_panels(chart *c, const fem_tables *set, const name_list *names,
                              fem_error *err)
{
    if (names->count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s needs a column for the x axis and another of numbers: ask femprobe "
                        "for time too",
                        set->tables.items[0].source);
    for (size_t k = 0; k < names->count; k++) {
        const fem_table_column *column = first_column(set, names->items[k]);
        if (!column)
            return runs_lack_column(&set->tables.items[0], names->items[k], err);
        assign_panel(c, column);
    }
    if (c->panels.count > MAX_PANELS || names->count * set->tables.count > MAX_CURVES)
        return fem_fail(err, FEM_BAD_INPUT,
                        "a chart holds at most %d panels and %d curves: choose with --columns",
                        MAX_PANELS, MAX_CURVES);
    return FEM_OK;
}

fem_status chart_build(chart *c, const fem_tables *set, const chart_request *request,
                       fem_error *err)
{
    *c = (chart){.request = *request, .x_range = NO_RANGE};
    const char *x = request->x ? request->x : set->tables.items[0].columns.items[0].name;
    bool categorical = false;
    FEM_TRY(check_x(c, set, x, &categorical, err));
    c->x_label = request->x_label ? request->x_label
                                  : with_unit(c, x, meaning_in(first_column(set, x)).unit);

    name_list names = choose_columns(c, set, x);
    fem_status status = plan_panels(c, set, &names, err);
    free(names.items);
    FEM_TRY(status);
    for (size_t p = 0; p < c->panels.count; p++) {
        label_panel(c, &c->panels.items[p]);
        FEM_TRY(fill_panel(c, &c->panels.items[p], set, x, categorical, err));
    }
    drop_empty_panels(c);
    if (c->categories.count > MAX_CATEGORIES)
        return fem_fail(err, FEM_BAD_INPUT,
                        "column '%s' holds over %d different words: choose another with --x", x,
                        MAX_CATEGORIES);
    if (c->panels.count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "nothing to draw: %s",
                        c->unloggable_count ? "a log axis needs values above 0"
                                            : "no row holds a finite number in these columns");
    return FEM_OK;
}

void chart_free(chart *c)
{
    for (size_t p = 0; p < c->panels.count; p++)
        panel_free(&c->panels.items[p]);
    free(c->panels.items);
    free(c->categories.items);
    fem_pool_free(&c->strings);
}
