#include "table/points.h"

#include "table/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The column with this name or else, unless that is asked for too, the name in the other case. */
static uint32_t find_letter(const fem_table *table, const char *names, size_t index)
{
    char name[2] = {names[index]};
    uint32_t column = fem_table_find(table, name);
    name[0] = (char)(islower((unsigned char)*name) ? toupper(*name) : tolower(*name));
    return column != FEM_NONE || strchr(names, *name) ? column : fem_table_find(table, name);
}

/* Sets `named` if the header has every name. A comment that has not is no header. */
static fem_status find_by_name(uint32_t *columns, bool *named, const fem_table *table,
                               const char *names, fem_error *err)
{
    *named = true;
    for (size_t i = 0; *named && names[i]; i++) {
        columns[i] = find_letter(table, names, i);
        *named = columns[i] != FEM_NONE;
        if (!*named && table->header_line && !table->header_is_comment)
            return fem_fail(err, FEM_BAD_INPUT,
                            "%s, line %zu: expected numbers, or a header with a column '%c'",
                            table->source, table->header_line, names[i]);
    }
    for (size_t i = 0; *named && names[i]; i++) {
        const char *unit = table->columns.items[columns[i]].unit;
        if (unit && strcmp(unit, "m") != 0)
            return fem_fail(err, FEM_BAD_INPUT, "%s, line %zu: '%c' is in %.40s: convert it to m",
                            table->source, table->header_line, names[i], unit);
    }
    return FEM_OK;
}

static fem_status find_by_place(uint32_t *columns, size_t wanted, const fem_table *table,
                                size_t row, fem_error *err)
{
    size_t found = 0;
    for (uint32_t c = 0; c < table->columns.count; c++) {
        const fem_table_cell *cell = fem_table_at(table, row, c);
        if (found >= wanted)
            found += cell->kind == FEM_CELL_NUMBER || cell->kind == FEM_CELL_AMBIGUOUS;
        else if (cell->kind == FEM_CELL_NUMBER)
            columns[found++] = c;
        else if (*cell->text)
            return fem_table_cell_error(table, row, c, err);
    }
    if (found != wanted)
        return fem_fail(err, FEM_BAD_INPUT, "%s, line %zu: expected %zu numbers, found %zu",
                        table->source, table->rows.items[row].line, wanted, found);
    return FEM_OK;
}

static fem_status add_rows(fem_coordinates *numbers, uint32_t *columns, const fem_table *table,
                           const char *names, double limit, fem_error *err)
{
    bool named = false;
    FEM_TRY(find_by_name(columns, &named, table, names, err));
    for (size_t row = 0; row < table->rows.count; row++) {
        if (!named)
            FEM_TRY(find_by_place(columns, strlen(names), table, row, err));
        for (size_t i = 0; names[i]; i++) {
            const fem_table_cell *cell = fem_table_at(table, row, columns[i]);
            if (cell->kind != FEM_CELL_NUMBER)
                return fem_table_cell_error(table, row, columns[i], err);
            if (fabs(cell->number) > limit)
                return fem_fail(err, FEM_BAD_INPUT, "%s, line %zu: %g is too large", table->source,
                                table->rows.items[row].line, cell->number);
            FEM_PUSH(*numbers, cell->number);
        }
    }
    return FEM_OK;
}

fem_status fem_coordinates_read(fem_coordinates *numbers, const char *path, const char *names,
                                double limit, fem_error *err)
{
    fem_tables set = {0};
    uint32_t *columns = FEM_NEW(uint32_t, strlen(names));
    fem_status status = fem_tables_read(&set, path, FEM_TABLE_OF_POINTS, err);
    for (size_t i = 0; status == FEM_OK && i < set.tables.count; i++)
        status = add_rows(numbers, columns, &set.tables.items[i], names, limit, err);
    free(columns);
    fem_tables_free(&set);
    return status;
}
