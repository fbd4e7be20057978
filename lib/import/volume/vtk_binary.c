#include "import/volume/vtk_binary.h"

#include <ctype.h>
#include <zlib.h>

enum { BEST_RATIO = 1032 }; /* of deflate, so a block that claims more is damaged */

typedef struct {
    const char *at, *end;
    fem_vtk_encoding encoding;
    fem_lines decoded; /* what has been taken from `at`, read as binary numbers */
} source;

static int base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

/* Four characters. Padding may end any group: some writers encode the header by itself. */
static bool decode_group(source *s)
{
    uint32_t bits = 0;
    int digits = 0;
    for (int i = 0; i < 4; i++, s->at++) {
        while (s->at < s->end && isspace((unsigned char)*s->at))
            s->at++;
        if (s->at == s->end)
            return false;
        int digit = base64_digit(*s->at);
        if (digit < 0 ? *s->at != '=' : digits++ != i)
            return false;
        bits = bits << 6 | (uint32_t)FEM_MAX(digit, 0);
    }
    for (int i = 0; i < digits - 1; i++)
        FEM_PUSH(s->decoded.text, (char)(bits >> (16 - 8 * i)));
    return digits > 1;
}

/* Makes `size` bytes ready at `decoded.next`. */
static bool fetch(source *s, double size)
{
    fem_text *text = &s->decoded.text;
    if (size > (double)(text->count - s->decoded.next + (size_t)(s->end - s->at)))
        return false;
    size_t wanted = s->decoded.next + (size_t)size;
    FEM_RESERVE(*text, wanted + 1);
    while (text->count < wanted)
        if (!s->encoding.base64)
            text->items[text->count++] = *s->at++;
        else if (!decode_group(s))
            return false;
    return true;
}

static bool read_size(source *s, double *size)
{
    return fetch(s, (double)s->encoding.header_size) &&
           fem_lines_binary(&s->decoded, size, 'u', s->encoding.header_size,
                            s->encoding.big_endian);
}

static bool inflate_block(source *s, fem_text *data, double packed, double size)
{
    if (size > BEST_RATIO * packed || !fetch(s, packed))
        return false;
    uLongf made = (uLongf)size;
    FEM_RESERVE(*data, data->count + made + 1);
    int result = uncompress((Bytef *)data->items + data->count, &made,
                            (const Bytef *)s->decoded.text.items + s->decoded.next, (uLong)packed);
    s->decoded.next += (size_t)packed;
    data->count += made;
    return result == Z_OK && (double)made == size;
}

/* The header: the number of blocks, their size, the size of the last if it is shorter, and the
 * compressed size of each. */
static bool inflate_blocks(source *s, fem_text *data, size_t wanted)
{
    double count, size, last, packed;
    if (!read_size(s, &count) || !read_size(s, &size) || !read_size(s, &last) || count < 1)
        return false;
    last = last > 0 ? last : size;
    if ((count - 1) * size + last != (double)wanted)
        return false;
    fem_vtk_array sizes = {0};
    while ((double)sizes.count < count && read_size(s, &packed))
        FEM_PUSH(sizes, packed);
    bool valid = (double)sizes.count == count;
    for (size_t b = 0; valid && b < sizes.count; b++)
        valid = inflate_block(s, data, sizes.items[b], b + 1 < sizes.count ? size : last);
    free(sizes.items);
    return valid;
}

fem_status fem_vtk_decode(fem_vtk_array *array, size_t count, fem_vtk_number type,
                          const char *bytes, size_t size, fem_vtk_encoding encoding, fem_error *err)
{
    source s = {bytes, bytes + size, encoding, {.next = 0}};
    fem_lines inflated = {0}, *data = encoding.compressed ? &inflated : &s.decoded;
    size_t wanted = count * type.size;
    double stated, value;
    bool valid = encoding.compressed
                     ? inflate_blocks(&s, &inflated.text, wanted)
                     : read_size(&s, &stated) && stated == (double)wanted && fetch(&s, stated);
    while (valid && array->count < count &&
           fem_lines_binary(data, &value, type.kind, type.size, encoding.big_endian) &&
           isfinite(value))
        FEM_PUSH(*array, value);
    free(inflated.text.items);
    free(s.decoded.text.items);
    if (array->count < count)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the data are cut short or damaged: expected %zu finite numbers", count);
    return FEM_OK;
}
