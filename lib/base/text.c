#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void FEM_PRINTF(2, 0) add_arguments(fem_text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int measured = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t length = measured > 0 ? (size_t)measured : 0;
    FEM_RESERVE(*text, text->count + length + 1);
    vsnprintf(text->items + text->count, length + 1, format, args);
    text->count += length;
}

void fem_text_add(fem_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_arguments(text, format, args);
    va_end(args);
}

char *fem_format(const char *format, ...)
{
    fem_text text = {0};
    va_list args;
    va_start(args, format);
    add_arguments(&text, format, args);
    va_end(args);
    return text.items;
}

bool fem_parse_numbers(double *numbers, size_t count, const char *text, size_t length)
{
    char *copy = fem_format("%.*s", (int)length, text);
    const char *cursor = copy;
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(cursor, &end);
        valid = end != cursor && isfinite(numbers[i]);
        end += strspn(end, " \t");
        valid = valid && *end == (i + 1 < count ? ',' : '\0');
        cursor = end + 1;
    }
    fem_free(copy);
    return valid;
}
