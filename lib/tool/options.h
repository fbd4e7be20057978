/* The option parser. One table gives a program its parsing, its --help and its line of history. */
#ifndef FEM_TOOL_OPTIONS_H
#define FEM_TOOL_OPTIONS_H

#include "base/text.h"

#include <stdio.h>

typedef struct fem_option fem_option;

/* Stores `text` (NULL for a flag) through option->target. The caller puts the option's name and
 * value before the message of a failure. Options are parsed in the order given. */
typedef fem_status fem_option_parser(const fem_option *option, const char *text, fem_error *err);

struct fem_option {
    const char *name;  /* without the dashes; a table ends with a NULL name */
    const char *value; /* how --help shows the value; NULL for a flag */
    const char *help;  /* one short line, with the default in brackets; NULL shares the next's */
    fem_option_parser *parse;
    void *target;
    double low, high; /* the range of a number, both ends included; none if they are equal */
    bool *given;      /* optional: set when the option appears */
    bool unrecorded;  /* it leaves the result unchanged, so it stays out of the history */
    char letter;      /* optional short form */
};

fem_option_parser fem_option_flag;     /* bool */
fem_option_parser fem_option_text;     /* const char * */
fem_option_parser fem_option_real;     /* double */
fem_option_parser fem_option_positive; /* double above 0, and at most `high` if that is set */
fem_option_parser fem_option_count;    /* size_t */
fem_option_parser fem_option_vector;   /* fem_vec3, as x,y,z; the range holds for each */

/* Finds `name` in a table of `count` rows, `stride` bytes apart, whose first member is a
 * `const char *` name. The failure is a usage error that lists the names. */
fem_status fem_choose(size_t *row, const char *name, const void *table, size_t count, size_t stride,
                      fem_error *err);
#define FEM_CHOOSE(row, name, table, err)                                                          \
    fem_choose((row), (name), (table), FEM_COUNT(table), sizeof((table)[0]), (err))

typedef FEM_LIST(char *) fem_operands;

/* Parses argv against a NULL-terminated list of tables. Takes `--name value`, `--name=value`,
 * `-l value` and `--`. Adds the recorded options, quoted for a shell, to `history`. */
fem_status fem_options_parse(const fem_option *const *tables, int argc, char **argv,
                             fem_operands *operands, fem_text *history, fem_error *err);

void fem_options_print(const fem_option *const *tables, FILE *file);

/* Adds a space and `word`, quoted if a shell would need that. */
void fem_history_add(fem_text *history, const char *word);

#endif
