/* Tables of text: a `#` line that names the columns, then rows. */
#ifndef FEMPLOT_TABLE_H
#define FEMPLOT_TABLE_H

#include "base/text.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *unit; /* from a header such as "sag [mm]", or NULL */
    size_t word_line; /* the first line on which it holds something other than a number, or 0 */
    bool has_number;
} table_column;

typedef struct {
    const char *source; /* the file, for messages */
    const char *label;  /* for the legend */
    FEM_LIST(table_column) columns;
    FEM_LIST(const char *) cells; /* by rows */
} table;

typedef struct {
    FEM_LIST(table) tables;
    fem_pool strings;
} table_set;

/* Adds every table in the file; a header after some rows starts the next one. */
fem_status table_set_read(table_set *set, FILE *file, const char *source, fem_error *err);

/* Replaces each table by one for each value in the named column, labelled with that value. */
fem_status table_set_group(table_set *set, const char *name, fem_error *err);
void table_set_free(table_set *set);

/* The column's index, or FEM_NONE. */
uint32_t table_find(const table *t, const char *name);

/* The failure for a column that is not there, which lists those that are. */
fem_status table_lacks(const table *t, const char *name, fem_error *err);

size_t table_row_count(const table *t);
const char *table_cell(const table *t, size_t row, size_t column);

/* NaN where the cell holds no finite number. */
double table_number(const table *t, size_t row, size_t column);

#endif
