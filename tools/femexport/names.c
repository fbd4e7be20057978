#include "names.h"

#include "base/text.h"
#include "base/unicode.h"

#include <ctype.h>
#include <string.h>

static char *restyle(const char *wanted, name_style style)
{
    bool guard = style == NAME_IDENTIFIER && isdigit((unsigned char)wanted[0]);
    char *printable = fem_printable(*wanted ? wanted : "unnamed");
    char *name = fem_format("%s%s", guard ? "_" : "", printable);
    free(printable);
    for (char *c = name; *c; c++)
        if ((style == NAME_WORD && strchr(" #\\", *c)) ||
            (style == NAME_IDENTIFIER && !isalnum((unsigned char)*c)))
            *c = '_';
    return name;
}

static size_t find(const name_book *book, const char *name)
{
    size_t i = 0;
    while (i < book->taken.count && strcmp(book->taken.items[i], name) != 0)
        i++;
    return i;
}

const char *name_claim(name_book *book, const char *wanted)
{
    char *name = restyle(wanted, book->style);
    for (size_t first = find(book, name); find(book, name) < book->taken.count;) {
        free(name);
        name = fem_format("%s_%u", (const char *)book->taken.items[first],
                          1 + ++book->repeats.items[first]);
    }
    FEM_PUSH(book->repeats, 0);
    return fem_pool_adopt(&book->taken, name);
}

const char *name_at(const name_book *book, size_t index)
{
    return book->taken.items[index];
}

void name_book_free(name_book *book)
{
    fem_pool_free(&book->taken);
    free(book->repeats.items);
}
