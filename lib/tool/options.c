#include "tool/options.h"

#include "base/vec.h"

#include <string.h>

static fem_status check_range(const fem_option *option, double number, fem_error *err)
{
    if (option->low != option->high && (number < option->low || number > option->high))
        return fem_fail(err, FEM_USAGE, "expected a value from %.10g to %.10g", option->low,
                        option->high);
    return FEM_OK;
}

fem_status fem_option_flag(const fem_option *option, const char *text, fem_error *err)
{
    (void)text;
    (void)err;
    *(bool *)option->target = true;
    return FEM_OK;
}

fem_status fem_option_text(const fem_option *option, const char *text, fem_error *err)
{
    if (text[0] == '\0')
        return fem_fail(err, FEM_USAGE, "expected %s, not an empty word", option->value);
    *(const char **)option->target = text;
    return FEM_OK;
}

fem_status fem_option_real(const fem_option *option, const char *text, fem_error *err)
{
    double *number = option->target;
    if (!fem_parse_numbers(number, 1, text, strlen(text)))
        return fem_fail(err, FEM_USAGE, "expected a number, such as 0.5 or 2e6");
    return check_range(option, *number, err);
}

fem_status fem_option_positive(const fem_option *option, const char *text, fem_error *err)
{
    double *number = option->target;
    if (!fem_parse_numbers(number, 1, text, strlen(text)) || *number <= 0)
        return fem_fail(err, FEM_USAGE, "expected a number above 0");
    return check_range(option, *number, err);
}

fem_status fem_option_count(const fem_option *option, const char *text, fem_error *err)
{
    double number = 0;
    if (!fem_parse_numbers(&number, 1, text, strlen(text)) || number != floor(number))
        return fem_fail(err, FEM_USAGE, "expected a whole number");
    FEM_TRY(check_range(option, number, err));
    if (number < 0 || number > 0x1p53)
        return fem_fail(err, FEM_USAGE, "expected a whole number from 0 to 2^53");
    *(size_t *)option->target = (size_t)number;
    return FEM_OK;
}

fem_status fem_option_vector(const fem_option *option, const char *text, fem_error *err)
{
    fem_vec3 *vector = option->target;
    if (!fem_parse_numbers(vector->at, 3, text, strlen(text)))
        return fem_fail(err, FEM_USAGE, "expected three numbers with commas between: %s",
                        option->value);
    for (int i = 0; i < 3; i++)
        FEM_TRY(check_range(option, vector->at[i], err));
    return FEM_OK;
}

fem_status fem_choose(size_t *row, const char *name, const void *table, size_t count, size_t stride,
                      fem_error *err)
{
    fem_text names = {0};
    for (*row = 0; *row < count; ++*row) {
        const char *known = NULL;
        memcpy(&known, (const char *)table + *row * stride, sizeof known);
        if (strcmp(known, name) == 0)
            break;
        fem_text_add(&names, "%s%s", *row ? ", " : "", known);
    }
    if (*row == count)
        fem_error_set(err, "'%s' is not one of %s", name, names.items ? names.items : "");
    free(names.items);
    return *row < count ? FEM_OK : FEM_USAGE;
}

void fem_history_add(fem_text *history, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@=%";
    if (word[0] && word[strspn(word, plain)] == '\0') {
        fem_text_add(history, " %s", word);
        return;
    }
    fem_text_add(history, " '");
    for (; *word; word++)
        if (*word == '\'')
            fem_text_add(history, "'\\''");
        else
            fem_text_add(history, "%c", *word);
    fem_text_add(history, "'");
}

/* `word` starts with its dashes, and its name ends at `length`. */
static const fem_option *find_option(const fem_option *const *tables, const char *word,
                                     size_t length)
{
    for (; *tables; tables++)
        for (const fem_option *option = *tables; option->name; option++)
            if (word[1] == '-' ? strlen(option->name) == length - 2 &&
                                     strncmp(option->name, word + 2, length - 2) == 0
                               : length == 2 && option->letter == word[1])
                return option;
    return NULL;
}

static fem_status apply(const fem_option *option, const char *value, fem_text *history,
                        fem_error *err)
{
    if (option->value && !value)
        return fem_fail(err, FEM_USAGE, "--%s needs a value: %s", option->name, option->value);
    if (!option->value && value)
        return fem_fail(err, FEM_USAGE, "--%s takes no value", option->name);
    fem_status status = option->parse(option, value, err);
    if (status != FEM_OK)
        return fem_fail_within(err, status, "--%s %.200s", option->name, value ? value : "");
    if (option->given)
        *option->given = true;
    if (!option->unrecorded) {
        fem_text_add(history, " --%s", option->name);
        if (value)
            fem_history_add(history, value);
    }
    return FEM_OK;
}

fem_status fem_options_parse(const fem_option *const *tables, int argc, char **argv,
                             fem_operands *operands, fem_text *history, fem_error *err)
{
    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        char *word = argv[i];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            FEM_PUSH(*operands, word);
            continue;
        }
        options_ended = strcmp(word, "--") == 0;
        if (options_ended)
            continue;
        size_t length = strcspn(word, "=");
        const fem_option *option = find_option(tables, word, length);
        if (!option)
            return fem_fail(err, FEM_USAGE, "unknown option %.*s: --help lists the options",
                            (int)length, word);
        const char *value = word[length] ? word + length + 1 : NULL;
        if (!value && option->value && i + 1 < argc)
            value = argv[++i];
        FEM_TRY(apply(option, value, history, err));
    }
    return FEM_OK;
}

void fem_options_print(const fem_option *const *tables, FILE *file)
{
    enum { HELP_COLUMN = 26 };
    for (int width = 0; *tables; tables++)
        for (const fem_option *option = *tables; option->name; option++) {
            width += fprintf(file, width ? ", " : "  ");
            if (option->letter)
                width += fprintf(file, "-%c, ", option->letter);
            width += fprintf(file, "--%s %s", option->name, option->value ? option->value : "");
            if (!option->help)
                continue;
            fprintf(file, "%*s%s\n", FEM_MAX(HELP_COLUMN - width, 2), "", option->help);
            width = 0;
        }
}
