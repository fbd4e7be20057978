/* Files of settings and points: a line is a keyword with its values, or the x y z of a point. */
#ifndef FEMWARP_TEXT_KEYWORDS_H
#define FEMWARP_TEXT_KEYWORDS_H

#include "base/lines.h"
#include "base/vec.h"

#define LARGEST_NUMBER 1e12

typedef struct {
    const char *name;
    fem_status (*read)(void *state, fem_lines *lines, fem_error *err); /* the rest of its line */
} keyword;

typedef struct {
    const keyword *keywords;
    size_t keyword_count;
    fem_status (*point)(void *state, fem_vec3 point, fem_lines *lines, fem_error *err);
    fem_status (*end)(void *state, fem_lines *lines, fem_error *err);
} grammar;

/* An option names a file, since standard input has the model. */
fem_status keywords_check_path(const char *path, fem_error *err);

fem_status keywords_read(const grammar *rules, void *state, const char *path, fem_error *err);

/* Reads the rest of the line, which must be `count` numbers of a size that a length can have. */
fem_status keywords_numbers(fem_lines *lines, double *numbers, size_t count, fem_error *err);

/* Reads the next word, which must be one of `count` names, in either case. */
fem_status keywords_choice(fem_lines *lines, size_t *choice, const char *const *names, size_t count,
                           fem_error *err);

/* 0, 1 or 2 if the text starts with x, y or z and then a comma or its end; or else -1. */
static inline int axis_at(const char *text)
{
    int axis = (text[0] | 0x20) - 'x';
    return axis >= 0 && axis < 3 && (text[1] == ',' || text[1] == '\0') ? axis : -1;
}

#endif
