#include "base/unicode.h"

#include "base/text.h"

/* The bytes in the printable character at `text`, or 0 if there is none. */
static size_t printable_size(const unsigned char *text)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;
    size_t size = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    /* Below these a sequence is overlong or, at two bytes, a control character. */
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    bool breaks_line = code == 0x2028 || code == 0x2029;
    bool no_character = code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[size] || surrogate || breaks_line || no_character ? 0 : size;
}

char *fem_printable(const char *text)
{
    char *copy = fem_format("%s", text);
    for (char *at = copy; *at;) {
        size_t size = printable_size((const unsigned char *)at);
        if (size == 0)
            *at++ = '?';
        at += size;
    }
    return copy;
}
