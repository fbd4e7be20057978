#include "script.h"

#include "tool/path.h"
#include "tool/tool.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef FEM_LIST(const char *) label_list;

typedef struct {
    chart_request request;
    chart_canvas canvas;
    bool medium_given;
    const char *group;
    label_list labels;
} settings;

static const struct {
    const char *name, *extension;
} MEDIA[] = {[MEDIUM_PNG] = {"png", ".png"},
             [MEDIUM_SVG] = {"svg", ".svg"},
             [MEDIUM_TEXT] = {"text", ".txt"}};

enum { SMALLEST_SIDE = 10, LARGEST_SIDE = 10000 };

static fem_status parse_format(const fem_option *option, const char *text, fem_error *err)
{
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, MEDIA, err));
    *(chart_medium *)option->target = (chart_medium)row;
    return FEM_OK;
}

static fem_status parse_log(const fem_option *option, const char *text, fem_error *err)
{
    static const char *const axes[] = {"x", "y", "xy"};
    size_t row = 0;
    FEM_TRY(FEM_CHOOSE(&row, text, axes, err));
    chart_request *request = option->target;
    request->log_x |= strchr(text, 'x') != NULL;
    request->log_y |= strchr(text, 'y') != NULL;
    return FEM_OK;
}

static fem_status parse_size(const fem_option *option, const char *text, fem_error *err)
{
    const char *cross = strpbrk(text, "x,");
    double sides[2];
    bool good = cross && fem_parse_numbers(&sides[0], 1, text, (size_t)(cross - text)) &&
                fem_parse_numbers(&sides[1], 1, cross + 1, strlen(cross + 1));
    for (int i = 0; good && i < 2; i++)
        good = sides[i] >= SMALLEST_SIDE && sides[i] <= LARGEST_SIDE && sides[i] == floor(sides[i]);
    if (!good)
        return fem_fail(err, FEM_USAGE, "expected two whole numbers from %d to %d, such as 800x600",
                        SMALLEST_SIDE, LARGEST_SIDE);
    chart_canvas *canvas = option->target;
    canvas->width = (size_t)sides[0];
    canvas->height = (size_t)sides[1];
    return FEM_OK;
}

static fem_status parse_label(const fem_option *option, const char *text, fem_error *err)
{
    (void)err;
    label_list *labels = option->target;
    FEM_PUSH(*labels, text);
    return FEM_OK;
}

static fem_status choose_medium(settings *s, const char *path, fem_error *err)
{
    if (s->medium_given || !path || strcmp(path, "-") == 0 || fem_path_descriptor(path) >= 0)
        return FEM_OK;
    const char *dot = strrchr(path, '.');
    for (size_t m = 0; dot && m < FEM_COUNT(MEDIA); m++)
        if (strcasecmp(dot, MEDIA[m].extension) == 0) {
            s->canvas.medium = (chart_medium)m;
            return FEM_OK;
        }
    return fem_fail(err, FEM_USAGE,
                    "cannot tell the format of '%s': end it in .png, .svg or .txt, or use --format",
                    path);
}

/* Error values leave gaps. The first in each table is named. */
static void note_errors(const fem_table *t, const fem_tool *tool)
{
    fem_error first;
    size_t count = 0;
    for (size_t row = 0; row < t->rows.count; row++)
        for (size_t c = 0; c < t->columns.count; c++)
            if (fem_table_at(t, row, c)->kind == FEM_CELL_ERROR && count++ == 0)
                fem_table_cell_error(t, row, c, &first);
    if (count == 1)
        fem_tool_note(tool, "%s, and is left out", first.message);
    else if (count > 1)
        fem_tool_note(tool, "%s, and is left out with %zu more", first.message, count - 1);
}

/* A column such as "1 200" or "5%" was probably meant to be drawn. */
static void note_unread_numbers(const fem_table *t, const settings *s, const fem_tool *tool)
{
    for (size_t c = 0; c < t->columns.count; c++) {
        const char *name = t->columns.items[c].name;
        bool is_x = s->request.x ? strcmp(name, s->request.x) == 0 : c == 0 && !s->group;
        if ((s->request.columns && !is_x) || (s->group && strcmp(name, s->group) == 0))
            continue;
        column_contents contents = runs_contents(t, c);
        if (contents.first_word != SIZE_MAX && contents.numbers + contents.notes == 0) {
            fem_error cause;
            fem_table_cell_error(t, contents.first_word, c, &cause);
            fem_tool_note(tool, "%s, so the column is taken for words", cause.message);
        }
    }
}

static fem_status read_file(fem_tables *set, const char *path, const settings *s, fem_tool *tool)
{
    size_t first = set->tables.count;
    FEM_TRY(fem_tables_read(set, path, FEM_TABLE_OF_NUMBERS, &tool->err));
    if (set->tables.count == first)
        return fem_fail(&tool->err, FEM_BAD_INPUT, "%s has no rows: femprobe writes a table",
                        strcmp(path, "-") == 0 ? "stdin" : path);
    for (size_t i = first; i < set->tables.count; i++) {
        note_errors(&set->tables.items[i], tool);
        note_unread_numbers(&set->tables.items[i], s, tool);
    }
    return FEM_OK;
}

/* Labels each run with its file's name, or with its number if runs share a file. */
static void name_runs(fem_tables *set)
{
    for (size_t i = 0; i < set->tables.count && set->tables.count > 1; i++) {
        fem_table *t = &set->tables.items[i];
        bool shared = strncmp(t->source, "/dev/", 5) == 0 || strcmp(t->source, "stdin") == 0;
        for (size_t other = 0; other < set->tables.count && !shared; other++)
            shared = other != i && strcmp(set->tables.items[other].source, t->source) == 0;
        t->label = shared ? fem_pool_adopt(&set->pool, fem_format("run %zu", i + 1)) : t->source;
    }
}

static fem_status read_tables(fem_tables *set, const settings *s, fem_tool *tool)
{
    for (size_t i = 0; i < FEM_MAX(tool->operands.count, 1); i++)
        FEM_TRY(read_file(set, tool->operands.count ? tool->operands.items[i] : "-", s, tool));
    name_runs(set);
    if (s->group)
        FEM_TRY(runs_group(set, s->group, &tool->err));
    if (s->labels.count > set->tables.count)
        return fem_fail(&tool->err, FEM_USAGE, "%zu labels for %zu runs: give one --label for each",
                        s->labels.count, set->tables.count);
    for (size_t i = 0; i < s->labels.count; i++)
        set->tables.items[i].label = s->labels.items[i];
    return FEM_OK;
}

/* gnuplot pads its lines with blanks, and leaves the last one unfinished. */
static void write_text(char *picture, FILE *file)
{
    for (char *line; (line = strsep(&picture, "\n\f"));) {
        size_t length = strlen(line);
        while (length > 0 && line[length - 1] == ' ')
            length--;
        if (length > 0)
            fprintf(file, "%.*s\n", (int)length, line);
    }
}

static fem_status draw(const chart *c, chart_canvas canvas, fem_tool *tool)
{
    if (c->unloggable_count > 0)
        fem_tool_note(tool, "left out %zu points that are not above 0 on a log axis",
                      c->unloggable_count);
    fem_output_kind kind = canvas.medium == MEDIUM_PNG ? FEM_OUTPUT_BINARY : FEM_OUTPUT_TEXT;
    FEM_TRY(fem_output_open(&tool->output, tool->output_path, kind, &tool->err));
    fem_text script = script_write(c, canvas), picture = {0};
    fem_status status = gnuplot_run(&picture, &script, &tool->err);
    if (status == FEM_OK && canvas.medium == MEDIUM_TEXT)
        write_text(picture.items, tool->output.file);
    else if (status == FEM_OK)
        fwrite(picture.items, 1, picture.count, tool->output.file);
    free(script.items);
    free(picture.items);
    return status;
}

int main(int argc, char **argv)
{
    settings s = {.canvas.medium = MEDIUM_TEXT};
    chart_request *request = &s.request;
    const fem_option options[] = {
        {"x", "COLUMN", "the horizontal axis [the first column]", fem_option_text,
         .target = &request->x},
        {"columns", "A,B,...", "what to draw [all other columns of numbers]", fem_option_text,
         .target = &request->columns},
        {"group", "COLUMN", "one run for each value in this column", fem_option_text,
         .target = &s.group},
        {"label", "TEXT", "names the next run in the legend [its file]", parse_label,
         .target = &s.labels},
        {"log", "x|y|xy", "logarithmic axes", parse_log, .target = request},
        {"one-panel", NULL, "not a panel for each quantity", fem_option_flag,
         .target = &request->one_panel},
        {"points", NULL, "points, not lines", fem_option_flag, .target = &request->points},
        {"title", "TEXT", "above the chart", fem_option_text, .target = &request->title},
        {"xlabel", "TEXT", "[the column and its unit]", fem_option_text,
         .target = &request->x_label},
        {"ylabel", "TEXT", "[the quantity and its unit]", fem_option_text,
         .target = &request->y_label},
        {"size", "WxH", "in pixels, or characters [960 or 79 wide]", parse_size,
         .target = &s.canvas},
        {"format", "NAME", "png, svg or text [by the extension of -o, else text]", parse_format,
         .target = &s.canvas.medium, .given = &s.medium_given},
        {0}};
    fem_tool tool = {
        .name = "femplot",
        .synopsis = "[TABLE...]",
        .summary = "Draws tables, such as femprobe's, with gnuplot. Each table is one run.",
        .example = "femprobe --columns time,kinetic,elastic hit.fem | femplot -o energy.png",
        .options = options,
        .writes = FEM_WRITES_OWN,
        .own_operands = SIZE_MAX};
    fem_tables set = {0};
    chart c = {0};

    fem_status status = fem_tool_start(&tool, argc, argv);
    if (status == FEM_OK)
        status = choose_medium(&s, tool.output_path, &tool.err);
    if (status == FEM_OK)
        status = read_tables(&set, &s, &tool);
    if (status == FEM_OK)
        status = chart_build(&c, &set, request, &tool.err);
    if (status == FEM_OK)
        status = draw(&c, s.canvas, &tool);

    chart_free(&c);
    fem_tables_free(&set);
    free(s.labels.items);
    return fem_tool_finish(&tool, status);
}
