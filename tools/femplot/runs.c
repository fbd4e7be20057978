#include "runs.h"

#include <ctype.h>
#include <string.h>

column_contents runs_contents(const fem_table *t, size_t column)
{
    column_contents contents = {.first_word = SIZE_MAX};
    for (size_t row = t->rows.count; row-- > 0;) {
        const fem_table_cell *cell = fem_table_at(t, row, column);
        contents.numbers += cell->kind == FEM_CELL_NUMBER || cell->kind == FEM_CELL_AMBIGUOUS;
        contents.notes += cell->kind == FEM_CELL_WORD && (isalpha((unsigned char)cell->text[0]) ||
                                                          !strpbrk(cell->text, "0123456789"));
        if (cell->kind == FEM_CELL_WORD || cell->kind == FEM_CELL_AMBIGUOUS)
            contents.first_word = row;
    }
    return contents;
}

static void group_rows(fem_tables *groups, const fem_table *t, size_t key, bool name_source)
{
    size_t first = groups->tables.count;
    bool words = runs_contents(t, key).first_word != SIZE_MAX;
    FEM_LIST(const char *) values = {0};
    for (size_t row = 0; row < t->rows.count; row++) {
        const char *value = fem_table_at(t, row, key)->text;
        size_t g = 0;
        while (g < values.count && strcmp(values.items[g], value) != 0)
            g++;
        if (g == values.count) {
            FEM_PUSH(values, value);
            char *label =
                fem_format("%s%s%s%s%s", name_source ? t->label : "", name_source ? ", " : "",
                           words ? "" : t->columns.items[key].name, words ? "" : " ", value);
            fem_table group = {.source = t->source, .label = fem_pool_adopt(&groups->pool, label)};
            for (size_t c = 0; c < t->columns.count; c++)
                if (c != key)
                    FEM_PUSH(group.columns, t->columns.items[c]);
            FEM_PUSH(groups->tables, group);
        }
        FEM_PUSH(groups->tables.items[first + g].rows, t->rows.items[row]);
    }
    free(values.items);
}

fem_status runs_group(fem_tables *set, const char *name, fem_error *err)
{
    for (size_t i = 0; i < set->tables.count; i++) {
        const fem_table *t = &set->tables.items[i];
        if (fem_table_find(t, name) == FEM_NONE)
            return runs_lack_column(t, name, err);
        if (t->columns.count < 2)
            return fem_fail(err, FEM_BAD_INPUT, "%s has no column but '%s'", t->source, name);
    }
    fem_tables groups = {.pool = set->pool};
    set->pool = (fem_pool){0};
    for (size_t i = 0; i < set->tables.count; i++) {
        const fem_table *t = &set->tables.items[i];
        group_rows(&groups, t, fem_table_find(t, name), set->tables.count > 1);
    }
    fem_tables_free(set);
    *set = groups;
    return FEM_OK;
}

fem_status runs_lack_column(const fem_table *t, const char *name, fem_error *err)
{
    fem_text names = {0};
    for (size_t c = 0; c < t->columns.count; c++)
        fem_text_add(&names, "%s%s", c ? ", " : "", t->columns.items[c].name);
    fem_error_set(err, "no column '%s' in %s: it has %s", name, t->source, names.items);
    free(names.items);
    return FEM_USAGE;
}
