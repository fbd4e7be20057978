/* Names for bodies and materials that a file format can hold, each different from the others. */
#ifndef FEMEXPORT_NAMES_H
#define FEMEXPORT_NAMES_H

#include "base/memory.h"

typedef enum {
    NAME_TEXT,       /* any printable UTF-8 */
    NAME_WORD,       /* without blanks, '#' or '\', which OBJ and MTL would act on */
    NAME_IDENTIFIER, /* ASCII letters, digits and '_', and no digit first */
} name_style;

/* A set of unique names. Starts as {style}. */
typedef struct {
    name_style style;
    fem_pool taken;
    fem_indices repeats; /* how often each has been asked for again */
} name_table;

/* `wanted` made valid, with a number added if it is taken. The table owns it. */
const char *name_claim(name_table *table, const char *wanted);

/* The name that was claimed as number `index`. */
const char *name_at(const name_table *table, size_t index);
void name_table_free(name_table *table);

#endif
