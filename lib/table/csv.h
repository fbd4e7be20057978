/* One line of a table, cut into cells. */
#ifndef FEM_TABLE_CSV_H
#define FEM_TABLE_CSV_H

#include "base/text.h"

typedef enum {
    FEM_CELL_MISSING, /* empty, NA, -, nan or inf */
    FEM_CELL_NUMBER,
    FEM_CELL_WORD,
    FEM_CELL_ERROR,     /* a spreadsheet's error value, such as #N/A */
    FEM_CELL_AMBIGUOUS, /* such as 1,234, where the table does not show its decimal mark */
} fem_cell_kind;

typedef struct {
    char *text;    /* trimmed, and without its quotes */
    double number; /* NaN unless it is a number */
    fem_cell_kind kind;
} fem_table_cell;

/* In the order in which they are tried. */
typedef enum {
    FEM_BY_TABS,
    FEM_BY_SEMICOLONS,
    FEM_BY_COMMAS,
    FEM_BY_BLANKS, /* a run of spaces and tabs is one separator, so no cell is empty */
    FEM_BY_ANY,    /* a run of any of these, as in base/lines.h */
} fem_separator;

typedef struct {
    FEM_LIST(fem_table_cell) cells;
    fem_text store; /* the cells' texts */
    fem_separator separator;
} fem_csv_line;

/* Replaces the contents of `split`, which starts as {0}. Quotes are those of RFC 4180. */
void fem_csv_split(fem_csv_line *split, const char *line, fem_separator separator);
void fem_csv_free(fem_csv_line *split);
size_t fem_csv_count(const fem_csv_line *split, fem_cell_kind kind);

/* The first kind of separator that the line has outside quotes, or else FEM_BY_BLANKS. */
fem_separator fem_csv_separator(const char *line);

/* The length of the line without a comment at its end: a # after a number, or between blanks. */
size_t fem_csv_before_comment(const char *line);

/* Whether the line ends inside a quoted cell. `inside` says whether it starts in one. */
bool fem_csv_ends_in_quotes(const char *line, bool inside);

/* Whether a line that starts with # is no comment, but a row that starts with an error value.
 * `width` is the table's, or 0 if that is not known. */
bool fem_csv_starts_with_error(const char *line, size_t width);

#endif
