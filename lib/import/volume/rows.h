/* TetGen's lists of nodes and of tets, which Vega uses too: a line with the number of rows and of
 * coordinates or corners, and then a labelled row on each line. */
#ifndef FEM_IMPORT_VOLUME_ROWS_H
#define FEM_IMPORT_VOLUME_ROWS_H

#include "import/volume/input.h"

typedef struct {
    bool of_tets; /* set by the caller; the rest starts as 0 */
    bool started;
    uint64_t count, done;
    size_t width;
} fem_rows;

/* Reads the current line as the next of the list. */
fem_status fem_rows_read(fem_rows *rows, fem_elements *elements, fem_input *in);

/* Fails if rows are missing. */
fem_status fem_rows_finish(const fem_rows *rows, fem_input *in);

#endif
