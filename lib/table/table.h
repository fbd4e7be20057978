/* Tables of text, as programs write them, people type them and spreadsheets save them. femtable(1)
 * has the rules. */
#ifndef FEM_TABLE_TABLE_H
#define FEM_TABLE_TABLE_H

#include "base/lines.h"
#include "table/csv.h"

typedef enum {
    FEM_TABLE_OF_TEXT, /* the first line that is no comment is the header; cells may be anything */
    FEM_TABLE_OF_NUMBERS, /* the header, which may be a comment, comes before the first number */
    FEM_TABLE_OF_POINTS,  /* the same, but there need be no header */
} fem_table_kind;

typedef struct {
    const char *name; /* "" without a header */
    const char *unit; /* from a header such as "sag [mm]", or NULL */
    size_t place;     /* of its cell in a row */
} fem_table_column;

typedef struct {
    size_t line, count;
    fem_table_cell *cells;
    fem_separator separator;
} fem_table_row;

typedef struct {
    const char *source; /* the file, for messages */
    const char *label;  /* for the caller's use */
    size_t header_line; /* 0 if there is none */
    bool header_is_comment;
    fem_separator separator; /* the header's */
    FEM_LIST(fem_table_column) columns;
    FEM_LIST(fem_table_row) rows;
} fem_table;

/* Starts as {0}. */
typedef struct {
    FEM_LIST(fem_table) tables;
    fem_pool pool; /* names and cells */
} fem_tables;

/* Adds the tables in a file, or stdin for a NULL path or "-". A header after some rows of numbers
 * starts another table. Each has a row, and a file with no rows adds none. */
fem_status fem_tables_read(fem_tables *set, const char *path, fem_table_kind kind, fem_error *err);
fem_status fem_tables_parse(fem_tables *set, fem_lines *lines, fem_table_kind kind, fem_error *err);
void fem_tables_free(fem_tables *set);

/* The index of the column with this name, or FEM_NONE. */
uint32_t fem_table_find(const fem_table *table, const char *name);

/* Past the end of a short row, a cell is empty. */
const fem_table_cell *fem_table_at(const fem_table *table, size_t row, size_t column);

/* Fails as bad input: says where the cell is, and why it is not a number. */
fem_status fem_table_cell_error(const fem_table *table, size_t row, size_t column, fem_error *err);

#endif
