/* Tables as the runs of a chart. */
#ifndef FEMPLOT_RUNS_H
#define FEMPLOT_RUNS_H

#include "table/table.h"

typedef struct {
    size_t numbers;
    size_t notes;      /* words that do not resemble numbers */
    size_t first_word; /* the first row with a word or an ambiguous number, or SIZE_MAX */
} column_contents;

column_contents runs_contents(const fem_table *t, size_t column);

/* Replaces each table by one for each value in the named column, labelled with that value. */
fem_status runs_group(fem_tables *set, const char *name, fem_error *err);

/* The failure for a column that is not there, which lists those that are. */
fem_status runs_lack_column(const fem_table *t, const char *name, fem_error *err);

#endif
