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

static size_t find(const name_table *table, const char *name)
{
    size_t i = 0;
    while (i < table->taken.count && strcmp(table->taken.items[i], name) != 0)
        i++;
    return i;
}

const char *name_claim(name_table *table, const char *wanted)
{
    char *name = restyle(wanted, table->style);
    for (size_t first = find(table, name); find(table, name) < table->taken.count;) {
        free(name);
        name = fem_format("%s_%u", (const char *)table->taken.items[first],
                          1 + ++table->repeats.items[first]);
    }
    FEM_PUSH(table->repeats, 0);
    return fem_pool_adopt(&table->taken, name);
}

const char *name_at(const name_table *table, size_t index)
{
    return table->taken.items[index];
}

void name_table_free(name_table *table)
{
    fem_pool_free(&table->taken);
    free(table->repeats.items);
}
