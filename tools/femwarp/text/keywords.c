#include "text/keywords.h"

#include "table/csv.h"

#include <string.h>
#include <strings.h>

fem_status keywords_check_path(const char *path, fem_error *err)
{
    if (!path[0] || strcmp(path, "-") == 0)
        return fem_fail(err, FEM_USAGE, "expected the name of a file, not standard input");
    return FEM_OK;
}

fem_status keywords_numbers(fem_lines *lines, double *numbers, size_t count, fem_error *err)
{
    FEM_TRY(fem_lines_numbers(lines, numbers, count, count, NULL, err));
    for (size_t i = 0; i < count; i++)
        if (fabs(numbers[i]) > LARGEST_NUMBER)
            return fem_lines_fail(lines, err, "%g is too large", numbers[i]);
    return FEM_OK;
}

fem_status keywords_choice(fem_lines *lines, size_t *choice, const char *const *names, size_t count,
                           fem_error *err)
{
    const char *word = fem_lines_word(lines);
    for (*choice = 0; word && *choice < count; ++*choice)
        if (strcasecmp(word, names[*choice]) == 0)
            return FEM_OK;
    fem_text list = {0};
    for (size_t i = 0; i < count; i++)
        fem_text_add(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    fem_status status =
        fem_lines_fail(lines, err, "expected %s, not '%.40s'", list.items, word ? word : "");
    free(list.items);
    return status;
}

static fem_status read_line(const grammar *rules, const char *const *names, void *state,
                            fem_lines *lines, fem_error *err)
{
    const char *text = lines->line.items + strspn(lines->line.items, " \t");
    if (fem_csv_starts_with_error(text, 0))
        return fem_lines_fail(lines, err, "'%.40s' starts with a spreadsheet's error value", text);
    if (!fem_lines_trim(lines))
        return FEM_OK;
    if (strchr("+-.0123456789", lines->line.items[0])) {
        fem_vec3 point;
        FEM_TRY(keywords_numbers(lines, point.at, 3, err));
        return rules->point(state, point, lines, err);
    }
    size_t row = 0;
    FEM_TRY(keywords_choice(lines, &row, names, rules->keyword_count, err));
    FEM_TRY(rules->keywords[row].read(state, lines, err));
    const char *extra = fem_lines_word(lines);
    if (extra)
        return fem_lines_fail(lines, err, "'%.40s' is too much for '%s'", extra, names[row]);
    return FEM_OK;
}

fem_status keywords_read(const grammar *rules, void *state, const char *path, fem_error *err)
{
    FEM_TRY(keywords_check_path(path, err));
    const char **names = FEM_NEW(const char *, rules->keyword_count);
    for (size_t i = 0; i < rules->keyword_count; i++)
        names[i] = rules->keywords[i].name;
    fem_lines lines;
    fem_status status = fem_lines_open(&lines, path, err);
    while (status == FEM_OK && fem_lines_next_raw(&lines))
        status = read_line(rules, names, state, &lines, err);
    if (status == FEM_OK)
        status = rules->end(state, &lines, err);
    fem_lines_close(&lines);
    free(names);
    return status;
}
