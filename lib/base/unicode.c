#include "base/unicode.h"

#include "base/text.h"

#include <iconv.h>
#include <string.h>

static bool is_printable(wchar_t code)
{
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    bool breaks_line = code == 0x2028 || code == 0x2029;
    bool no_character = code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return !control && !breaks_line && !no_character;
}

char *fem_printable(const char *text)
{
    char *copy = fem_format("%s", text);
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    bool opened = (intptr_t)decoder != -1;
    for (char *at = copy, *end = copy + strlen(copy); at < end;) {
        wchar_t code = 0; /* stays so at a malformed sequence */
        char *next = at, *to = (char *)&code;
        size_t left = FEM_MIN((size_t)(end - at), 4), room = sizeof code;
        if (opened)
            (void)iconv(decoder, &next, &left, &to, &room);
        if (is_printable(code))
            at = next;
        else
            *at++ = '?';
    }
    if (opened)
        iconv_close(decoder);
    return copy;
}
