/* The columns, and how they are printed. */
#ifndef FEMPROBE_TABLE_H
#define FEMPROBE_TABLE_H

#include "measure.h"

typedef struct {
    fem_indices columns;
    unsigned groups; /* what must be measured for them */
} column_table;

/* Adds the columns of a list with commas between the names; `all` stands for every one. */
fem_status table_add_columns(column_table *table, const char *names, fem_error *err);

void table_print_header(const column_table *table, FILE *file);
void table_print_row(const column_table *table, const measurement *values, FILE *file);

#endif
