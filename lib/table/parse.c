/* Sorts lines into comments, headers and rows, and fits each row to its header. */
#include "table/decimals.h"

#include <string.h>

/* A comment, or a line of words before the first row. It may be a header. */
typedef struct {
    const char *text;
    size_t line;
    bool is_comment;
} held_line;

typedef struct {
    fem_tables *set;
    fem_table_kind kind;
    const char *source;
    size_t first_table;       /* of this file */
    FEM_LIST(held_line) held; /* since the last row */
    fem_text record;          /* a line, or several that a quoted cell joins */
    fem_text uncommented;
    fem_csv_line row, names;
} reader;

static fem_table *current_table(const reader *r)
{
    size_t count = r->set->tables.count;
    return count > r->first_table ? &r->set->tables.items[count - 1] : NULL;
}

static const char *keep(reader *r, const char *text)
{
    return fem_pool_adopt(&r->set->pool, fem_format("%s", text));
}

static const char *without_comment(reader *r, const char *line)
{
    r->uncommented.count = 0;
    fem_text_add(&r->uncommented, "%.*s", (int)fem_csv_before_comment(line), line);
    return r->uncommented.items;
}

static bool is_all_numbers(const fem_csv_line *split)
{
    return split->cells.count > 0 && fem_csv_count(split, FEM_CELL_NUMBER) == split->cells.count;
}

/* Typed numbers may have any mixture of separators between them. */
static void split_unaided(reader *r, const char *line)
{
    line = without_comment(r, line);
    fem_csv_split(&r->row, line, fem_csv_separator(line));
    if (fem_csv_count(&r->row, FEM_CELL_WORD) == 0 || strchr(line, '#'))
        return;
    fem_csv_split(&r->row, line, FEM_BY_ANY);
    if (!is_all_numbers(&r->row))
        fem_csv_split(&r->row, line, fem_csv_separator(line));
}

/* Empty cells beyond the width are a spreadsheet's padding, or tabs that indent. */
static bool has_width(fem_csv_line *split, size_t width)
{
    fem_table_cell *cells = split->cells.items;
    size_t *count = &split->cells.count, indent = 0;
    while (*count > width && !*cells[*count - 1].text)
        --*count;
    while (split->separator == FEM_BY_TABS && *count - indent > width && !*cells[indent].text)
        indent++;
    if (indent > 0)
        memmove(cells, cells + indent, (*count -= indent) * sizeof *cells);
    return *count == width;
}

static bool splits_to(reader *r, const char *line, fem_separator separator, size_t width)
{
    fem_csv_split(&r->row, line, separator);
    return has_width(&r->row, width);
}

/* Cuts the line into r->row, if that gives `width` cells. The header's separator has the first
 * say. Among numbers a # is more likely a comment, and among text a part of a cell. */
static bool fits(reader *r, const char *line, fem_separator separator, size_t width)
{
    const char *bare = without_comment(r, line);
    if (r->kind == FEM_TABLE_OF_TEXT)
        return splits_to(r, line, separator, width) || splits_to(r, bare, separator, width);
    if (splits_to(r, bare, separator, width) || splits_to(r, line, separator, width))
        return true;
    if (separator <= FEM_BY_SEMICOLONS && r->row.cells.count == 1 &&
        r->row.cells.items[0].kind == FEM_CELL_NUMBER)
        return false; /* 1,5 is one number there */
    if (splits_to(r, bare, fem_csv_separator(bare), width))
        return true;
    return !strchr(bare, '#') && splits_to(r, bare, FEM_BY_ANY, width) && is_all_numbers(&r->row);
}

static void add_row(reader *r, size_t line)
{
    fem_table *table = current_table(r);
    size_t count = r->row.cells.count, size = count * sizeof(fem_table_cell);
    char *block = fem_pool_adopt(&r->set->pool, fem_alloc(size + r->row.store.count + 1, 1));
    fem_table_row row = {line, count, (void *)block, r->row.separator};
    memcpy(block + size, r->row.store.items, r->row.store.count);
    for (size_t c = 0; c < count; c++) {
        row.cells[c] = r->row.cells.items[c];
        row.cells[c].text = block + size + (row.cells[c].text - r->row.store.items);
    }
    FEM_PUSH(table->rows, row);
    while (table->columns.count < FEM_MAX(count, 1))
        FEM_PUSH(table->columns, (fem_table_column){.name = "", .place = table->columns.count});
}

/* Takes a trailing "[unit]" or "(unit)" off a name. */
static const char *take_unit(char *name)
{
    size_t length = strlen(name);
    if (length < 3 || !strchr("])", name[length - 1]))
        return NULL;
    char *open = strrchr(name, name[length - 1] == ']' ? '[' : '('), *end = open;
    /* Round brackets against a word are part of it, as in "sin(x)". */
    if (!open || (*open == '(' && open != name && open[-1] != ' '))
        return NULL;
    while (end > name && end[-1] == ' ')
        end--;
    *end = name[length - 1] = '\0';
    return open + 1;
}

/* The names point into r->names until the table is started. Returns how many are not empty. */
static size_t name_columns(fem_table *table, reader *r, const held_line *header,
                           fem_separator separator)
{
    size_t named = 0;
    fem_csv_split(&r->names, header->text, separator);
    table->columns.count = 0;
    table->separator = separator;
    table->header_line = header->line;
    table->header_is_comment = header->is_comment;
    for (size_t i = 0; i < r->names.cells.count; i++) {
        char *name = r->names.cells.items[i].text;
        const char *unit = r->kind == FEM_TABLE_OF_TEXT ? NULL : take_unit(name);
        if (unit && !*name && table->columns.count > 0)
            table->columns.items[table->columns.count - 1].unit = unit;
        else
            FEM_PUSH(table->columns, (fem_table_column){name, unit, table->columns.count});
        named += *name != '\0';
    }
    while (table->columns.count > 1 && !*table->columns.items[table->columns.count - 1].name &&
           r->kind == FEM_TABLE_OF_TEXT)
        table->columns.count--;
    return named;
}

static void start_table(reader *r, const held_line *header, fem_separator separator)
{
    fem_table table = {.source = r->source};
    if (header)
        name_columns(&table, r, header, separator);
    for (size_t c = 0; c < table.columns.count; c++) {
        fem_table_column *column = &table.columns.items[c];
        column->name = keep(r, column->name);
        column->unit = column->unit ? keep(r, column->unit) : NULL;
    }
    FEM_PUSH(r->set->tables, table);
}

/* Amid rows a comment could have the right number of words by chance. So it must share a name with
 * the header before it, or be cut by tabs, or head a row that does not fit that header. */
static bool may_follow(reader *r, const fem_table *table, const char *line)
{
    const fem_table *before = current_table(r);
    if (!before)
        return true;
    for (size_t c = 0; c < FEM_MIN(table->columns.count, before->columns.count); c++)
        if (*table->columns.items[c].name &&
            strcmp(table->columns.items[c].name, before->columns.items[c].name) == 0)
            return true;
    if (r->kind == FEM_TABLE_OF_POINTS || fem_csv_count(&r->names, FEM_CELL_NUMBER) > 0)
        return false;
    return table->separator == FEM_BY_TABS ||
           !fits(r, line, before->separator, before->columns.count);
}

/* Of the held lines that can head this row, the one with most names, and the last of those. */
static const held_line *best_header(reader *r, const char *line, fem_separator separator)
{
    const held_line *best = NULL;
    fem_table table = {0};
    size_t most = 1;
    for (size_t i = 0; i < r->held.count; i++) {
        const held_line *header = &r->held.items[i];
        size_t named = name_columns(&table, r, header, separator), width = table.columns.count;
        if (named < most || is_all_numbers(&r->names) ||
            (separator != FEM_BY_BLANKS && width < 2) || !may_follow(r, &table, line))
            continue;
        bool heads = fits(r, line, separator, width);
        if (heads && r->row.separator != separator)
            heads = fem_csv_separator(line) != separator || is_all_numbers(&r->row);
        else if (heads && separator == FEM_BY_BLANKS)
            heads = fem_csv_count(&r->row, FEM_CELL_WORD) < width ||
                    fem_csv_separator(line) == FEM_BY_BLANKS;
        else if (!header->is_comment && separator != FEM_BY_BLANKS && !heads)
            heads = fem_csv_separator(line) == separator && !splits_to(r, line, separator, width) &&
                    r->row.cells.count < width;
        if (heads) {
            best = header;
            most = named;
        }
    }
    free(table.columns.items);
    return best;
}

/* Starts a table if a held line can head this row. Rows of words may lie between the two. */
static void find_header(reader *r, const char *line)
{
    for (fem_separator separator = FEM_BY_TABS; separator <= FEM_BY_BLANKS; separator++) {
        const held_line *header = best_header(r, line, separator);
        if (!header)
            continue;
        start_table(r, header, separator);
        while (++header < r->held.items + r->held.count)
            if (!header->is_comment &&
                splits_to(r, header->text, separator, current_table(r)->columns.count))
                add_row(r, header->line);
        return;
    }
}

static fem_status fail_width(const fem_table *table, size_t line, size_t count, fem_error *err)
{
    return fem_fail(err, FEM_BAD_INPUT,
                    "%s, line %zu: %zu value%s, but the header names %zu, on line %zu",
                    table->source, line, count, count == 1 ? "" : "s", table->columns.count,
                    table->header_line);
}

static fem_status start_without_header(reader *r, const char *line, size_t number, fem_error *err)
{
    bool titled = false;
    for (size_t i = 0; i < r->held.count; i++)
        titled |= !r->held.items[i].is_comment;
    split_unaided(r, line);
    if (titled || r->kind != FEM_TABLE_OF_POINTS)
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s, line %zu: no header names these %zu columns: start the table with a "
                        "line of as many names, and put a # before any title",
                        r->source, number, r->row.cells.count);
    start_table(r, NULL, FEM_BY_ANY);
    return FEM_OK;
}

static bool holds_value(const fem_csv_line *split)
{
    for (size_t c = 0; c < split->cells.count; c++)
        if (split->cells.items[c].kind != FEM_CELL_WORD && split->cells.items[c].text[0])
            return true;
    return false;
}

/* A note may hold another separator, so that of the line before, as a header, is tried too. */
static bool has_values(reader *r, const char *line)
{
    if (r->held.count > 0) {
        const char *before = r->held.items[r->held.count - 1].text;
        fem_separator separator = fem_csv_separator(before);
        fem_csv_split(&r->names, before, separator);
        if (separator != FEM_BY_BLANKS && splits_to(r, line, separator, r->names.cells.count) &&
            holds_value(&r->row))
            return true;
    }
    split_unaided(r, line);
    return holds_value(&r->row);
}

static fem_status read_row(reader *r, const char *line, size_t number, fem_error *err)
{
    if (!current_table(r) && r->kind == FEM_TABLE_OF_TEXT) {
        line = without_comment(r, line);
        start_table(r, &(held_line){line, number, false}, fem_csv_separator(line));
        return FEM_OK;
    }
    if (!current_table(r) && !has_values(r, line)) {
        FEM_PUSH(r->held, (held_line){keep(r, without_comment(r, line)), number, false});
        return FEM_OK;
    }
    if (r->held.count > 0)
        find_header(r, line);
    if (!current_table(r))
        FEM_TRY(start_without_header(r, line, number, err));
    r->held.count = 0;

    const fem_table *table = current_table(r);
    size_t width = table->columns.count;
    if (!table->header_line) {
        split_unaided(r, line);
    } else if (!fits(r, line, table->separator, width)) {
        splits_to(r, without_comment(r, line), table->separator, width);
        if (r->row.cells.count > width || r->kind == FEM_TABLE_OF_TEXT)
            return fail_width(table, number, r->row.cells.count, err);
    }
    add_row(r, number);
    return FEM_OK;
}

/* A row may stop short of columns of notes, but not of a column that has numbers. */
static fem_status check_short_rows(const fem_table *table, fem_error *err)
{
    size_t needed = 0;
    for (const fem_table_row *row = table->rows.items; row < table->rows.items + table->rows.count;
         row++)
        for (size_t c = needed; c < row->count; c++)
            if (row->cells[c].kind == FEM_CELL_NUMBER)
                needed = c + 1;
    for (const fem_table_row *row = table->rows.items; row < table->rows.items + table->rows.count;
         row++)
        if (row->count < needed)
            return fail_width(table, row->line, row->count, err);
    return FEM_OK;
}

/* A spreadsheet saves the blank columns beside its table. */
static void drop_blank_columns(fem_table *table)
{
    bool *used = FEM_NEW(bool, table->columns.count);
    for (const fem_table_row *row = table->rows.items; row < table->rows.items + table->rows.count;
         row++)
        for (size_t c = 0; c < row->count; c++)
            used[c] |= row->cells[c].text[0] != '\0';
    size_t kept = 0;
    for (size_t c = 0; c < table->columns.count; c++)
        if (used[c] || *table->columns.items[c].name)
            table->columns.items[kept++] = table->columns.items[c];
    table->columns.count = FEM_MAX(kept, 1);
    free(used);
}

static fem_status finish_tables(reader *r, fem_error *err)
{
    /* Rows with no number at all were held back. */
    if (!current_table(r) && r->held.count > 1 && !r->held.items[r->held.count - 1].is_comment) {
        held_line last = r->held.items[--r->held.count];
        find_header(r, last.text);
        const fem_table *table = current_table(r);
        if (table && fits(r, last.text, table->separator, table->columns.count))
            add_row(r, last.line);
    }
    if (current_table(r) && current_table(r)->rows.count == 0) {
        free(current_table(r)->columns.items);
        r->set->tables.count--;
    }
    for (size_t i = r->first_table; i < r->set->tables.count; i++) {
        fem_table *table = &r->set->tables.items[i];
        if (table->header_line)
            FEM_TRY(check_short_rows(table, err));
        drop_blank_columns(table);
        fem_table_check_decimals(table);
    }
    return FEM_OK;
}

/* Reads the record that starts on the current line. A line break in a cell becomes a space. */
static fem_status read_record(reader *r, fem_lines *lines, fem_error *err)
{
    size_t number = lines->number;
    r->record.count = 0;
    fem_text_add(&r->record, "%s", lines->line.items);
    for (bool open = false; (open = fem_csv_ends_in_quotes(lines->line.items, open));) {
        if (!fem_lines_next_raw(lines))
            return fem_fail(err, FEM_BAD_INPUT, "%s, line %zu: a quote opens here and never closes",
                            r->source, number);
        fem_text_add(&r->record, " %s", lines->line.items);
    }
    return read_row(r, r->record.items, number, err);
}

/* How many cells a row is expected to have, or 0. */
static size_t expected_width(reader *r)
{
    if (current_table(r))
        return current_table(r)->columns.count;
    const held_line *last = r->held.count ? &r->held.items[r->held.count - 1] : NULL;
    if (!last || last->is_comment)
        return 0;
    fem_csv_split(&r->names, last->text, fem_csv_separator(last->text));
    return r->names.cells.count;
}

static fem_status read_line(reader *r, fem_lines *lines, fem_error *err)
{
    const char *text = lines->line.items + strspn(lines->line.items, " \t");
    bool names_separator = strncmp(text, "sep=", 4) == 0 && strlen(text) == 5; /* Excel's */
    if (!text[strspn(text, " \t,;\"")] || names_separator)
        return FEM_OK;
    if (*text != '#' || fem_csv_starts_with_error(text, expected_width(r)))
        return read_record(r, lines, err);
    text += strspn(text, "#");
    if (r->kind != FEM_TABLE_OF_TEXT)
        FEM_PUSH(r->held, (held_line){keep(r, text + strspn(text, " \t")), lines->number, true});
    return FEM_OK;
}

fem_status fem_tables_parse(fem_tables *set, fem_lines *lines, fem_table_kind kind, fem_error *err)
{
    const char *bytes = lines->text.items;
    if (memchr(bytes, '\0', lines->text.count) || bytes[0] == '\x89')
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s is not a text table: save a spreadsheet as CSV, or pipe a recording "
                        "through femprobe",
                        lines->name);
    reader r = {.set = set, .kind = kind, .first_table = set->tables.count};
    r.source = keep(&r, lines->name);
    fem_status status = FEM_OK;
    while (status == FEM_OK && fem_lines_next_raw(lines))
        status = read_line(&r, lines, err);
    if (status == FEM_OK)
        status = finish_tables(&r, err);
    free(r.held.items);
    free(r.record.items);
    free(r.uncommented.items);
    fem_csv_free(&r.row);
    fem_csv_free(&r.names);
    return status;
}
