#include "import/clean.h"

#include <stdio.h>
#include <string.h>

/* A model this many of its own sizes away loses over a digit of single precision. */
static const double FAR_SIZES = 16;

static fem_status clean_once(fem_cleaned *out, fem_cleaner *cleaner, const char *bytes, size_t size,
                             fem_error *err)
{
    out->bytes.count = out->face_count = 0;
    out->bounds = fem_box_empty();
    return cleaner(out, bytes, size, err);
}

fem_status fem_clean(fem_cleaned *out, fem_cleaner *cleaner, const char *bytes, size_t size,
                     fem_error *err)
{
    size_t noted = out->notes->count;
    FEM_TRY(clean_once(out, cleaner, bytes, size, err));
    if (!(fem_length(out->bounds.low) > FAR_SIZES * fem_length(fem_box_size(out->bounds))))
        return FEM_OK;
    out->origin = out->bounds.low;
    out->notes->count = noted;
    return clean_once(out, cleaner, bytes, size, err);
}

void fem_clean_add(fem_cleaned *out, const void *bytes, size_t size)
{
    FEM_RESERVE(out->bytes, out->bytes.count + size);
    memcpy(out->bytes.items + out->bytes.count, bytes, size);
    out->bytes.count += size;
}

void fem_clean_add_text(fem_cleaned *out, const char *text)
{
    fem_clean_add(out, text, strlen(text));
}

fem_vec3 fem_clean_vertex(fem_cleaned *out, fem_vec3 position)
{
    out->bounds = fem_box_include(out->bounds, position);
    return fem_sub(position, out->origin);
}

fem_status fem_clean_read_vector(fem_vec3 *vector, fem_lines *lines, fem_error *err)
{
    for (int i = 0; i < 3; i++) {
        const char *word = fem_lines_word(lines);
        if (!word)
            return fem_lines_fail(lines, err, "expected 3 coordinates, found %d", i);
        if (!fem_word_number(word, &vector->at[i]))
            return fem_lines_fail(lines, err, "expected a finite number, found '%.40s'", word);
    }
    return FEM_OK;
}

void fem_clean_add_real(fem_cleaned *out, double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, " %.9g", value);
    fem_clean_add_text(out, digits);
}

void fem_clean_add_whole(fem_cleaned *out, size_t value)
{
    char digits[24], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + value % 10);
    while ((value /= 10) > 0);
    *--first = ' ';
    fem_clean_add(out, first, (size_t)(digits + sizeof digits - first));
}

void fem_clean_add_vector(fem_cleaned *out, const char *keyword, fem_vec3 vector)
{
    fem_clean_add_text(out, keyword);
    for (int i = 0; i < 3; i++)
        fem_clean_add_real(out, vector.at[i]);
    fem_clean_add_text(out, "\n");
}
