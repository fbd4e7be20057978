/* The columns of numbers that a table of keys or of instances has. */
#ifndef FEMPLACE_COLUMNS_H
#define FEMPLACE_COLUMNS_H

#include "base/vec.h"
#include "table/table.h"

typedef struct {
    fem_tables set; /* it has one table */
    size_t row_count, width;
    double *numbers; /* row after row; 0 in a column that is not given */
    bool *given;
} number_table;

typedef struct {
    const char *name;
    const char *unit; /* that a header may state; NULL for a column of text, which is not read */
} column_kind;

/* A header says which of the `width` columns the table has. Without one, it has the first of them
 * in order, up to `unnamed`. Any other column gets a line in `notes`. Start from {0}, and free it
 * even after a failure. */
fem_status number_table_read(number_table *table, const char *path, const column_kind *kinds,
                             size_t width, size_t unnamed, fem_text *notes, fem_error *err);

/* The file's column of that name in any case, or FEM_NONE. "t" may stand for "time". */
uint32_t number_table_column(const number_table *table, const char *name);
void number_table_free(number_table *table);

/* As axis times angle, from the four columns of an axis and degrees, or those of a quaternion. */
fem_status number_table_rotation(fem_vec3 *rotation, const number_table *table, size_t row,
                                 size_t axis, size_t quaternion, fem_error *err);

#endif
