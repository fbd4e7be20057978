#include "table/table.h"

#include <math.h>
#include <string.h>

fem_status fem_tables_read(fem_tables *set, const char *path, fem_table_kind kind, fem_error *err)
{
    fem_lines lines;
    fem_status status = fem_lines_open(&lines, path, err);
    if (status == FEM_OK)
        status = fem_tables_parse(set, &lines, kind, err);
    fem_lines_close(&lines);
    return status;
}

void fem_tables_free(fem_tables *set)
{
    for (size_t i = 0; i < set->tables.count; i++) {
        free(set->tables.items[i].columns.items);
        free(set->tables.items[i].rows.items);
    }
    free(set->tables.items);
    fem_pool_free(&set->pool);
}

uint32_t fem_table_find(const fem_table *table, const char *name)
{
    for (uint32_t c = 0; c < table->columns.count; c++)
        if (strcmp(table->columns.items[c].name, name) == 0)
            return c;
    return FEM_NONE;
}

const fem_table_cell *fem_table_at(const fem_table *table, size_t row, size_t column)
{
    static const fem_table_cell EMPTY = {"", NAN, FEM_CELL_MISSING};
    const fem_table_row *r = &table->rows.items[row];
    size_t place = table->columns.items[column].place;
    return place < r->count ? &r->cells[place] : &EMPTY;
}

fem_status fem_table_cell_error(const fem_table *table, size_t row, size_t column, fem_error *err)
{
    const fem_table_cell *cell = fem_table_at(table, row, column);
    const fem_table_column *c = &table->columns.items[column];
    if (cell->kind == FEM_CELL_ERROR)
        fem_error_set(err, "'%.40s' is a spreadsheet's error value", cell->text);
    else if (cell->kind == FEM_CELL_AMBIGUOUS)
        fem_error_set(err,
                      "'%.40s' may be thousands or a fraction: write numbers with a decimal "
                      "point, and with no mark for thousands",
                      cell->text);
    else if (*cell->text)
        fem_error_set(err, "'%.40s' is not a number", cell->text);
    else
        fem_error_set(err, "the cell is empty");
    if (*c->name)
        fem_error_prefix(err, "column '%.40s'", c->name);
    else
        fem_error_prefix(err, "column %zu", c->place + 1);
    return fem_fail_within(err, FEM_BAD_INPUT, "%s, line %zu", table->source,
                           table->rows.items[row].line);
}
