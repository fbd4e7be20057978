#include "columns.h"

#include <string.h>
#include <strings.h>

static const double LARGEST = 1e9;

/* "t" may stand for "time". */
static uint32_t column_named(const fem_table *table, const char *name)
{
    for (uint32_t c = 0; c < table->columns.count; c++)
        if (strcasecmp(table->columns.items[c].name, name) == 0 ||
            (strcmp(name, "time") == 0 && strcasecmp(table->columns.items[c].name, "t") == 0))
            return c;
    return FEM_NONE;
}

static fem_status read_column(number_table *table, size_t place, size_t column, fem_error *err)
{
    const fem_table *own = table->set.tables.items;
    table->given[place] = true;
    for (size_t r = 0; r < table->row_count; r++) {
        double number = fem_table_at(own, r, column)->number;
        if (isnan(number))
            return fem_table_cell_error(own, r, column, err);
        if (fabs(number) > LARGEST)
            return fem_fail(err, FEM_BAD_INPUT, "%s: row %zu has %g, expected at most %g",
                            own->source, r + 1, number, LARGEST);
        table->numbers[r * table->width + place] = number;
    }
    return FEM_OK;
}

fem_status number_table_read(number_table *table, const char *path, const char *const *names,
                             size_t width, size_t unnamed, fem_error *err)
{
    if (strcmp(path, "-") == 0)
        return fem_fail(err, FEM_USAGE, "the table cannot be standard input: name a file");
    FEM_TRY(fem_tables_read(&table->set, path, FEM_TABLE_OF_POINTS, err));
    if (table->set.tables.count != 1)
        return fem_fail(err, FEM_BAD_INPUT, "%s has %zu tables of numbers, expected one", path,
                        table->set.tables.count);
    const fem_table *own = table->set.tables.items;
    table->row_count = own->rows.count;
    table->width = width;
    table->numbers = FEM_TAKE(&table->set.pool, double, table->row_count *width);
    table->given = FEM_TAKE(&table->set.pool, bool, width);
    bool named = false;
    for (size_t i = 0; i < width; i++)
        named |= column_named(own, names[i]) != FEM_NONE;
    if (!named && own->header_line && !own->header_is_comment)
        return fem_fail(err, FEM_BAD_INPUT, "%s has none of the columns, such as %s, %s and %s",
                        path, names[0], names[1], names[2]);
    for (size_t i = 0; i < width; i++) {
        size_t column = named ? column_named(own, names[i]) : i;
        if (named ? column != FEM_NONE : i < FEM_MIN(unnamed, own->columns.count))
            FEM_TRY(read_column(table, i, column, err));
    }
    return FEM_OK;
}

void number_table_free(number_table *table)
{
    fem_tables_free(&table->set);
}

fem_status number_table_rotation(fem_vec3 *rotation, const number_table *table, size_t row,
                                 size_t axis, size_t quaternion, fem_error *err)
{
    bool is_quaternion = table->given[quaternion + 3];
    const double *at = table->numbers + row * table->width + (is_quaternion ? quaternion : axis);
    fem_vec3 xyz = fem_vec(at[0], at[1], at[2]);
    if (!is_quaternion && !(table->given[axis] || table->given[axis + 1] || table->given[axis + 2]))
        xyz.y = 1;
    double length = is_quaternion ? hypot(fem_length(xyz), at[3]) : fem_length(xyz);
    if (!(length > 0) && (is_quaternion || at[3] != 0))
        return fem_fail(err, FEM_BAD_INPUT, "%s: the rotation of row %zu has no axis",
                        table->set.tables.items->source, row + 1);
    *rotation = fem_scale(fem_unit(xyz),
                          is_quaternion ? 2 * atan2(fem_length(xyz), at[3]) : at[3] * FEM_PI / 180);
    return FEM_OK;
}
