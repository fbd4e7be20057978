#include "table.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef FEM_LIST(char *) field_list;

typedef struct {
    table_set *set;
    const char *source;
    size_t line;
    size_t first_table;  /* of this file */
    field_list comments; /* the lines that may be headers, since the last row */
} table_reader;

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t", text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

/* As strsep, but a field in a spreadsheet's double quotes may hold separators, and loses them. */
static char *next_field(char **rest, const char *separators)
{
    char *field = *rest, *to = field, *from = field;
    if (!field || *field != '"')
        return strsep(rest, separators);
    for (from++; *from && !(*from == '"' && *++from != '"'); from++)
        *to++ = *from;
    *to = '\0';
    *rest = from;
    strsep(rest, separators);
    return field;
}

/* Cuts the line at each of `separators`. Runs of blanks count as one; other separators can
 * enclose an empty field. */
static field_list split(fem_pool *strings, const char *line, const char *separators)
{
    field_list fields = {0};
    char *rest = fem_pool_adopt(strings, fem_format("%s", line));
    for (char *field; (field = next_field(&rest, separators));) {
        field = trim(field);
        if (*field || !strchr(separators, ' '))
            FEM_PUSH(fields, field);
    }
    return fields;
}

/* The ways to cut a line, in the order in which they are tried. */
static const char *const SEPARATORS[] = {"\t", ";", ",", " \t"};

static const char *separators_of(const char *line)
{
    size_t way = 0;
    while (way + 1 < FEM_COUNT(SEPARATORS) && !strpbrk(line, SEPARATORS[way]))
        way++;
    return SEPARATORS[way];
}

/* Takes a decimal comma too. The marks for a missing value read as NaN. */
static bool parse_number(double *number, const char *cell)
{
    char digits[128], *end = NULL;
    *number = NAN;
    if (!*cell || strcmp(cell, "-") == 0 || strcmp(cell, "NA") == 0)
        return true;
    if (strlen(cell) >= sizeof digits)
        return false;
    snprintf(digits, sizeof digits, "%s", cell);
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    double value = strtod(digits, &end);
    if (!*end && isfinite(value))
        *number = value;
    return !*end;
}

/* Takes a trailing "[unit]" or "(unit)" off a field. */
static const char *take_unit(char *field)
{
    size_t length = strlen(field);
    if (length < 3 || !strchr("])", field[length - 1]))
        return NULL;
    char *open = strrchr(field, field[length - 1] == ']' ? '[' : '(');
    /* Round brackets against a word are part of it, as in "sin(x)". */
    if (!open || (*open == '(' && open != field && open[-1] != ' '))
        return NULL;
    *open = field[length - 1] = '\0';
    return open + 1;
}

static void name_columns(table *t, fem_pool *strings, const char *header, const char *separators)
{
    field_list fields = split(strings, header, separators);
    t->columns.count = 0;
    for (size_t i = 0; i < fields.count; i++) {
        const char *unit = take_unit(fields.items[i]), *name = trim(fields.items[i]);
        if (unit && !*name && t->columns.count > 0)
            t->columns.items[t->columns.count - 1].unit = unit;
        else
            FEM_PUSH(t->columns, (table_column){.name = name, .unit = unit});
    }
    free(fields.items);
}

static bool repeats_header(const table *t, const table *before)
{
    for (size_t c = 0; c < FEM_MIN(t->columns.count, before->columns.count); c++)
        if (strcmp(t->columns.items[c].name, before->columns.items[c].name) == 0)
            return true;
    return false;
}

/* Starts a table if one of the waiting comments names `width` columns. Amid rows, a comment
 * could have that many words by chance, so there it must also share a name with the header
 * before it, or be cut by tabs. */
static void find_header(table_reader *reader, size_t width)
{
    table_set *set = reader->set;
    const table *before =
        set->tables.count > reader->first_table ? &set->tables.items[set->tables.count - 1] : NULL;
    table t = {.source = reader->source};
    for (size_t way = 0; way < FEM_COUNT(SEPARATORS); way++)
        for (size_t i = reader->comments.count; i-- > 0;) {
            const char *header = reader->comments.items[i];
            if (SEPARATORS[way][0] != ' ' && !strpbrk(header, SEPARATORS[way]))
                continue;
            name_columns(&t, &set->strings, header, SEPARATORS[way]);
            if (t.columns.count == width && (!before || way == 0 || repeats_header(&t, before) ||
                                             width != before->columns.count)) {
                FEM_PUSH(set->tables, t);
                return;
            }
        }
    free(t.columns.items);
}

static bool is_all_words(const field_list *fields)
{
    double number;
    for (size_t c = 0; c < fields->count; c++)
        if (*fields->items[c] && parse_number(&number, fields->items[c]))
            return false;
    return true;
}

static fem_status add_row(table_reader *reader, const char *line, const field_list *fields,
                          fem_error *err)
{
    table_set *set = reader->set;
    /* A spreadsheet's title and header have no #. */
    if (set->tables.count == reader->first_table && is_all_words(fields)) {
        FEM_PUSH(reader->comments, fem_pool_adopt(&set->strings, fem_format("%s", line)));
        return FEM_OK;
    }
    find_header(reader, fields->count);
    reader->comments.count = 0;
    if (set->tables.count == reader->first_table)
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s, line %zu: no header names these %zu columns: start the table with a "
                        "line such as '# time height'",
                        reader->source, reader->line, fields->count);
    table *t = &set->tables.items[set->tables.count - 1];
    if (fields->count != t->columns.count)
        return fem_fail(err, FEM_BAD_INPUT, "%s, line %zu: %zu values, but the header names %zu",
                        reader->source, reader->line, fields->count, t->columns.count);
    for (size_t c = 0; c < fields->count; c++) {
        table_column *column = &t->columns.items[c];
        double number;
        if (!parse_number(&number, fields->items[c]) && !column->word_line)
            column->word_line = reader->line;
        column->has_number |= !isnan(number);
        FEM_PUSH(t->cells, fields->items[c]);
    }
    return FEM_OK;
}

static fem_status read_line(table_reader *reader, char *line, fem_error *err)
{
    fem_pool *strings = &reader->set->strings;
    line = trim(line);
    if (*line == '#') {
        char *comment = fem_format("%s", trim(line + strspn(line, "#")));
        FEM_PUSH(reader->comments, fem_pool_adopt(strings, comment));
        return FEM_OK;
    }
    for (char *mark = line; (mark = strchr(mark, '#')); mark++)
        if (strchr(" \t", mark[-1]) && (!mark[1] || mark[1] == ' ')) {
            *mark = '\0';
            break;
        }
    line = trim(line);
    if (!line[strspn(line, ",;")])
        return FEM_OK;
    field_list fields = split(strings, line, separators_of(line));
    fem_status status = add_row(reader, line, &fields, err);
    free(fields.items);
    return status;
}

fem_status table_set_read(table_set *set, FILE *file, const char *source, fem_error *err)
{
    table_reader reader = {.set = set, .source = source, .first_table = set->tables.count};
    fem_status status = FEM_OK;
    char *buffer = NULL;
    size_t capacity = 0;
    for (ssize_t size; status == FEM_OK && (size = getline(&buffer, &capacity, file)) >= 0;) {
        if (strlen(buffer) != (size_t)size || (unsigned char)buffer[0] == 0x89) {
            status = fem_fail(err, FEM_BAD_INPUT,
                              "%s is not a text table: pipe a recording through femprobe", source);
            break;
        }
        char *rest = buffer + (strncmp(buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        /* A lone carriage return ends a line too. */
        for (char *line; status == FEM_OK && (line = strsep(&rest, "\r\n"));) {
            if (line != buffer && !*line)
                continue;
            reader.line++;
            status = read_line(&reader, line, err);
        }
    }
    if (status == FEM_OK && ferror(file))
        status = fem_fail(err, errno == EISDIR ? FEM_BAD_INPUT : FEM_SYSTEM, "cannot read %s: %s",
                          source, strerror(errno));
    if (status == FEM_OK && set->tables.count == reader.first_table)
        status = fem_fail(err, FEM_BAD_INPUT, "%s has no rows: femprobe writes a table", source);
    free(buffer);
    free(reader.comments.items);
    return status;
}

static void table_free(table *t)
{
    free(t->columns.items);
    free(t->cells.items);
}

static void group_rows(table_set *groups, const table *t, size_t key, bool name_source)
{
    size_t first = groups->tables.count;
    FEM_LIST(const char *) values = {0};
    for (size_t row = 0; row < table_row_count(t); row++) {
        const char *value = table_cell(t, row, key);
        size_t g = 0;
        while (g < values.count && strcmp(values.items[g], value) != 0)
            g++;
        if (g == values.count) {
            FEM_PUSH(values, value);
            char *label =
                fem_format("%s%s%s%s%s", name_source ? t->label : "", name_source ? ", " : "",
                           t->columns.items[key].word_line ? "" : t->columns.items[key].name,
                           t->columns.items[key].word_line ? "" : " ", value);
            table group = {.source = t->source, .label = fem_pool_adopt(&groups->strings, label)};
            for (size_t c = 0; c < t->columns.count; c++)
                if (c != key)
                    FEM_PUSH(group.columns, t->columns.items[c]);
            FEM_PUSH(groups->tables, group);
        }
        for (size_t c = 0; c < t->columns.count; c++)
            if (c != key)
                FEM_PUSH(groups->tables.items[first + g].cells, table_cell(t, row, c));
    }
    free(values.items);
}

fem_status table_set_group(table_set *set, const char *name, fem_error *err)
{
    for (size_t i = 0; i < set->tables.count; i++) {
        const table *t = &set->tables.items[i];
        if (table_find(t, name) == FEM_NONE)
            return table_lacks(t, name, err);
        if (t->columns.count < 2)
            return fem_fail(err, FEM_BAD_INPUT, "%s has no column but '%s'", t->source, name);
    }
    table_set groups = {.strings = set->strings};
    for (size_t i = 0; i < set->tables.count; i++) {
        table *t = &set->tables.items[i];
        group_rows(&groups, t, table_find(t, name), set->tables.count > 1);
        table_free(t);
    }
    free(set->tables.items);
    *set = groups;
    return FEM_OK;
}

void table_set_free(table_set *set)
{
    for (size_t i = 0; i < set->tables.count; i++)
        table_free(&set->tables.items[i]);
    free(set->tables.items);
    fem_pool_free(&set->strings);
}

uint32_t table_find(const table *t, const char *name)
{
    for (uint32_t c = 0; c < t->columns.count; c++)
        if (strcmp(t->columns.items[c].name, name) == 0)
            return c;
    return FEM_NONE;
}

fem_status table_lacks(const table *t, const char *name, fem_error *err)
{
    fem_text names = {0};
    for (size_t c = 0; c < t->columns.count; c++)
        fem_text_add(&names, "%s%s", c ? ", " : "", t->columns.items[c].name);
    fem_error_set(err, "no column '%s' in %s: it has %s", name, t->source, names.items);
    free(names.items);
    return FEM_USAGE;
}

size_t table_row_count(const table *t)
{
    return t->cells.count / t->columns.count;
}

const char *table_cell(const table *t, size_t row, size_t column)
{
    return t->cells.items[row * t->columns.count + column];
}

double table_number(const table *t, size_t row, size_t column)
{
    double number;
    parse_number(&number, table_cell(t, row, column));
    return number;
}
