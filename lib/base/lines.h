/* Reading text as people save it: with a byte-order mark, as UTF-16, with any line ends, with
 * comments after #, and with numbers apart by spaces, tabs, commas or semicolons.
 *
 * A comma is a decimal comma in a line that has no decimal point and also has another separator,
 * where each word has at most one comma, between digits: "0,5 1 2,25" is three numbers. */
#ifndef FEM_BASE_LINES_H
#define FEM_BASE_LINES_H

#include "base/text.h"

typedef struct {
    fem_text text;    /* the whole input, owned */
    const char *name; /* for messages */
    size_t next;      /* the offset in `text` after the current line */
    size_t number;    /* of the current line, from 1 */
    fem_text line;    /* the current line, trimmed and without its comment */
    size_t column;    /* how much of `line` has been read as words */
    bool decimal_comma;
} fem_lines;

/* All the bytes of a file, and a NUL after them. A NULL path, or "-", is stdin. */
fem_status fem_read_file(fem_text *bytes, const char *path, fem_error *err);

/* From now on fem_read_file tells `observer`, unless that is NULL, each path that it is given. */
void fem_on_read(void (*observer)(const char *path));

/* Reads a file, or stdin for a NULL path or "-". Close it even after a failure. */
fem_status fem_lines_open(fem_lines *lines, const char *path, fem_error *err);

/* The same for bytes in memory, which are copied. */
void fem_lines_from(fem_lines *lines, const char *bytes, size_t size, const char *name);
void fem_lines_close(fem_lines *lines);

/* Moves to the next line that is not blank or a comment; false at the end. */
bool fem_lines_next(fem_lines *lines);

/* The two halves of fem_lines_next, for a reader to which tabs or comments matter. The first moves
 * to the next line, whatever it holds; false at the end. The second trims that line and removes its
 * comment; false if nothing is left. */
bool fem_lines_next_raw(fem_lines *lines);
bool fem_lines_trim(fem_lines *lines);

/* The next word of the current line, or NULL. It lasts until the next line; `line` is cut at it. */
const char *fem_lines_word(fem_lines *lines);

/* Reads the rest of the current line, which must be from `least` to `most` finite numbers.
 * `count` may be NULL. */
fem_status fem_lines_numbers(fem_lines *lines, double *numbers, size_t least, size_t most,
                             size_t *count, fem_error *err);

/* Reads one finite number, going on to the next line if this one is used up. */
fem_status fem_lines_number(fem_lines *lines, double *number, fem_error *err);

/* For binary data after a text header: reads a number of 1, 2, 4 or 8 bytes from after the current
 * line. `kind` is 's' (signed), 'u' (unsigned) or 'f' (floating). False at the end of the input. */
bool fem_lines_binary(fem_lines *lines, double *number, char kind, size_t size, bool big_endian);

/* Whether the whole word is one finite number. */
bool fem_word_number(const char *word, double *number);

/* Fails as bad input, with "NAME, line N: " before the message. */
#define fem_lines_fail(lines, err, ...)                                                            \
    (fem_error_set((err), __VA_ARGS__),                                                            \
     fem_fail_within((err), FEM_BAD_INPUT, "%s, line %zu", (lines)->name, (lines)->number))

#endif
