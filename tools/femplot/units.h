/* What femprobe's columns measure. */
#ifndef FEMPLOT_UNITS_H
#define FEMPLOT_UNITS_H

typedef struct {
    const char *quantity; /* such as "energy" */
    const char *unit;     /* NULL for a pure number */
} column_meaning;

/* A column that femprobe does not write is its own quantity, with no unit. */
column_meaning meaning_of(const char *column);

#endif
