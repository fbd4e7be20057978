#include "columns.h"

#include <string.h>
#include <strings.h>

static const double LARGEST = 1e9;

uint32_t number_table_column(const number_table *table, const char *name)
{
    const fem_table *own = table->set.tables.items;
    for (uint32_t c = 0; c < own->columns.count; c++)
        if (strcasecmp(own->columns.items[c].name, name) == 0 ||
            (strcmp(name, "time") == 0 && strcasecmp(own->columns.items[c].name, "t") == 0))
            return c;
    return FEM_NONE;
}

/* "deg" may stand for "degrees". */
static fem_status check_unit(const fem_table *table, size_t column, const column_kind *kind,
                             fem_error *err)
{
    const char *unit = table->columns.items[column].unit;
    if (!unit || !*kind->unit || strcmp(unit, kind->unit) == 0 ||
        (strcmp(unit, "deg") == 0 && strcmp(kind->unit, "degrees") == 0))
        return FEM_OK;
    return fem_fail(err, FEM_BAD_INPUT, "%s: '%s' is in %.40s: convert it to %s", table->source,
                    kind->name, unit, kind->unit);
}

static void note_unused(const fem_table *table, const bool *used, fem_text *notes)
{
    size_t count = 0;
    for (size_t c = 0; c < table->columns.count; c++) {
        const char *name = table->columns.items[c].name;
        if (used[c])
            continue;
        if (count++ == 0)
            fem_text_add(notes, "%s: these columns are not used:", table->source);
        if (*name)
            fem_text_add(notes, " '%.40s'", name);
        else
            fem_text_add(notes, " %zu", table->columns.items[c].place + 1);
    }
    if (count > 0)
        fem_text_add(notes, "\n");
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

fem_status number_table_read(number_table *table, const char *path, const column_kind *kinds,
                             size_t width, size_t unnamed, fem_text *notes, fem_error *err)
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
    bool named = false, *used = FEM_TAKE(&table->set.pool, bool, own->columns.count);
    for (size_t i = 0; i < width; i++)
        named |= kinds[i].unit && number_table_column(table, kinds[i].name) != FEM_NONE;
    if (!named && own->header_line && !own->header_is_comment)
        return fem_fail(err, FEM_BAD_INPUT, "%s has none of the columns, such as %s, %s and %s",
                        path, kinds[0].name, kinds[1].name, kinds[2].name);
    for (size_t i = 0; i < width; i++) {
        size_t column = named || !kinds[i].unit ? number_table_column(table, kinds[i].name)
                        : i < unnamed           ? i
                                                : FEM_NONE;
        if (column >= own->columns.count)
            continue;
        used[column] = true;
        if (kinds[i].unit) {
            FEM_TRY(check_unit(own, column, &kinds[i], err));
            FEM_TRY(read_column(table, i, column, err));
        }
    }
    note_unused(own, used, notes);
    return FEM_OK;
}

void number_table_free(number_table *table)
{
    fem_tables_free(&table->set);
}

fem_status number_table_rotation(fem_vec3 *rotation, const number_table *table, size_t row,
                                 size_t axis, size_t quaternion, fem_error *err)
{
    const bool *of_axis = table->given + axis, *of_quaternion = table->given + quaternion;
    bool has_axis = of_axis[0] || of_axis[1] || of_axis[2], is_quaternion = of_quaternion[3];
    bool has_vector = of_quaternion[0] || of_quaternion[1] || of_quaternion[2];
    if (is_quaternion ? has_axis || of_axis[3] : has_vector || (has_axis && !of_axis[3]))
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s: a rotation is either degrees, with any of ax, ay and az, or qw, with "
                        "any of qx, qy and qz",
                        table->set.tables.items->source);
    const double *at = table->numbers + row * table->width + (is_quaternion ? quaternion : axis);
    fem_vec3 xyz = fem_vec(at[0], at[1], at[2]);
    if (!is_quaternion && !has_axis)
        xyz.y = 1;
    double length = is_quaternion ? hypot(fem_length(xyz), at[3]) : fem_length(xyz);
    if (!(length > 0) && (is_quaternion || at[3] != 0))
        return fem_fail(err, FEM_BAD_INPUT, "%s: the rotation of row %zu has no axis",
                        table->set.tables.items->source, row + 1);
    *rotation = fem_scale(fem_unit(xyz),
                          is_quaternion ? 2 * atan2(fem_length(xyz), at[3]) : at[3] * FEM_PI / 180);
    return FEM_OK;
}
