/* Building strings, and reading numbers from them. */
#ifndef FEM_BASE_TEXT_H
#define FEM_BASE_TEXT_H

#include "base/memory.h"
#include "base/status.h"

#include <stdbool.h>

/* Once anything has been added, `items` is a C string of `count` bytes. */
typedef FEM_LIST(char) fem_text;

void fem_text_add(fem_text *text, const char *format, ...) FEM_PRINTF(2, 3);

/* A new string; free() it. */
char *fem_format(const char *format, ...) FEM_PRINTF(1, 2);

/* Reads exactly `count` finite numbers, separated by commas, from the first `length` bytes. */
bool fem_parse_numbers(double *numbers, size_t count, const char *text, size_t length);

#endif
