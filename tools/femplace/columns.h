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

/* A header says which of the `width` names the table has, and may have others too. Without one, it
 * has the first of them in order, up to `unnamed`. Start from {0}, and free it even after a
 * failure. */
fem_status number_table_read(number_table *table, const char *path, const char *const *names,
                             size_t width, size_t unnamed, fem_error *err);
void number_table_free(number_table *table);

/* As axis times angle, from the four columns of an axis and degrees, or those of a quaternion. */
fem_status number_table_rotation(fem_vec3 *rotation, const number_table *table, size_t row,
                                 size_t axis, size_t quaternion, fem_error *err);

#endif
