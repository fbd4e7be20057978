#include "table/csv.h"

#include "base/lines.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char BLANKS[] = " \t", SEPARATORS[] = "\t;, ";

/* Spreadsheets translate their error values, but keep the shape: a # and capitals, with a slash or
 * a closing ! or ?. A column that is too narrow shows only #, and LibreOffice has Err:502. */
static bool is_error_value(const char *text, size_t length)
{
    static const char *const UNMARKED[] = {"#NV",         "#YOK",          "#HIÁNYZIK",
                                           "#NEDOSTUPNÝ", "#GETTING_DATA", "#NENÍ_K_DISPOZICI"};
    if (length == 7 && strncmp(text, "Err:", 4) == 0)
        return strspn(text + 4, "0123456789") >= 3;
    if (length < 3 || text[0] != '#')
        return false;
    for (size_t i = 0; i < FEM_COUNT(UNMARKED); i++)
        if (strlen(UNMARKED[i]) == length && strncmp(text, UNMARKED[i], length) == 0)
            return true;
    for (size_t i = 1; i < length; i++)
        if (islower((unsigned char)text[i]) || strchr(BLANKS, text[i]))
            return false;
    bool lettered = isupper((unsigned char)text[1]) || (unsigned char)text[1] >= 0x80;
    bool marked = strchr("!?", text[length - 1]) || memchr(text, '/', length);
    return (lettered && marked) || strspn(text, "#") >= length;
}

static fem_table_cell classify(char *text)
{
    fem_table_cell cell = {text, NAN, FEM_CELL_MISSING};
    if (!*text || strcmp(text, "-") == 0 || strcmp(text, "NA") == 0)
        return cell;
    char *comma = strchr(text, ','), *end;
    if (comma)
        *comma = '.';
    double value = strtod(text, &end);
    if (comma)
        *comma = ',';
    if (*end)
        cell.kind = is_error_value(text, strlen(text)) ? FEM_CELL_ERROR : FEM_CELL_WORD;
    else if (isfinite(value))
        cell = (fem_table_cell){text, value, FEM_CELL_NUMBER};
    return cell;
}

/* The quote that closes a cell whose text starts at `text`, or the end of the line. */
static const char *closing_quote(const char *text)
{
    for (text += strcspn(text, "\""); *text && text[1] == '"'; text += strcspn(text, "\""))
        text += 2;
    return text;
}

/* The first of `wanted`, from `at` on, that is outside quoted cells; or the end of the line. NULL
 * if the line ends inside one. A quote within a cell, as in 5" nail, is text, and so is one after a
 * space that the line does not close. */
static const char *find_unquoted(const char *line, const char *at, const char *wanted)
{
    for (; *at && !strchr(wanted, *at); at++) {
        if (*at != '"' || (at > line && !strchr(SEPARATORS, at[-1])))
            continue;
        const char *end = closing_quote(at + 1);
        if (*end)
            at = end;
        else if (at == line || at[-1] != ' ')
            return NULL;
    }
    return at;
}

/* Copies the cell at `*from` to `to` and returns the copy's end. `*from` ends at a separator. */
static char *copy_cell(char *to, const char **from, const char *separators)
{
    const char *c = *from + strspn(*from, " ");
    char *start = to;
    if (*c == '"') {
        const char *end = closing_quote(++c);
        for (; c < end; c += *c == '"' ? 2 : 1)
            if (to > start || *c != ' ')
                *to++ = *c;
        c += *c == '"';
    }
    for (; *c && !strchr(separators, *c); c++)
        if (to > start || *c != '\t')
            *to++ = *c;
    while (to > start && strchr(BLANKS, to[-1]))
        to--;
    *to++ = '\0';
    *from = c;
    return to;
}

static void split_into_words(fem_csv_line *split, const char *line)
{
    fem_lines lines;
    char *padded = fem_format(" %s", line); /* so that no bytes pass for a byte-order mark */
    fem_lines_from(&lines, padded, strlen(padded), "");
    free(padded);
    char *to = split->store.items;
    if (fem_lines_next(&lines))
        for (const char *word; (word = fem_lines_word(&lines));) {
            char *text = to;
            to = stpcpy(to, word) + 1;
            FEM_PUSH(split->cells, classify(text));
        }
    split->store.count = (size_t)(to - split->store.items);
    fem_lines_close(&lines);
}

void fem_csv_split(fem_csv_line *split, const char *line, fem_separator separator)
{
    static const char *const MARKS[] = {[FEM_BY_TABS] = "\t",
                                        [FEM_BY_SEMICOLONS] = ";",
                                        [FEM_BY_COMMAS] = ",",
                                        [FEM_BY_BLANKS] = BLANKS};
    split->cells.count = 0;
    split->separator = separator;
    size_t size = strlen(line) + 1;
    FEM_RESERVE(split->store, size);
    if (separator == FEM_BY_ANY) {
        split_into_words(split, line);
        return;
    }
    char *to = split->store.items;
    do {
        if (separator == FEM_BY_BLANKS && !*(line += strspn(line, BLANKS)))
            break;
        char *text = to;
        to = copy_cell(to, &line, MARKS[separator]);
        FEM_PUSH(split->cells, classify(text));
    } while (*line++);
    split->store.count = (size_t)(to - split->store.items);
}

void fem_csv_free(fem_csv_line *split)
{
    free(split->cells.items);
    free(split->store.items);
}

size_t fem_csv_count(const fem_csv_line *split, fem_cell_kind kind)
{
    size_t count = 0;
    for (size_t c = 0; c < split->cells.count; c++)
        count += split->cells.items[c].kind == kind;
    return count;
}

fem_separator fem_csv_separator(const char *line)
{
    for (fem_separator separator = FEM_BY_TABS; separator < FEM_BY_BLANKS; separator++) {
        const char *at = find_unquoted(line, line, (char[]){SEPARATORS[separator], '\0'});
        if (at && *at)
            return separator;
    }
    return FEM_BY_BLANKS;
}

size_t fem_csv_before_comment(const char *line)
{
    for (const char *at = line; (at = find_unquoted(line, at, "#")) && *at; at++) {
        const char *before = at;
        while (before > line && strchr(SEPARATORS, before[-1]))
            before--;
        size_t length = strcspn(at, SEPARATORS);
        if (before == line || is_error_value(at, length))
            at += length - 1;
        else if (isdigit((unsigned char)before[-1]) || before[-1] == '.' ||
                 (strchr(BLANKS, at[-1]) && length == 1))
            return (size_t)(at - line);
    }
    return strlen(line);
}

bool fem_csv_ends_in_quotes(const char *line, bool inside)
{
    const char *at = inside ? closing_quote(line) : line;
    if (inside && !*at++)
        return true;
    const char *end = line + (inside ? strlen(line) : fem_csv_before_comment(line));
    const char *comment = find_unquoted(line, at, "#");
    while (comment && comment < end)
        comment = find_unquoted(line, comment + 1, "#");
    return !comment;
}

bool fem_csv_starts_with_error(const char *line, size_t width)
{
    if (!is_error_value(line, strcspn(line, SEPARATORS)))
        return false;
    fem_csv_line split = {0};
    fem_csv_split(&split, line, fem_csv_separator(line));
    size_t count = split.cells.count, errors = fem_csv_count(&split, FEM_CELL_ERROR);
    bool numeric = fem_csv_count(&split, FEM_CELL_NUMBER) > 0 || errors > 1;
    /* Among blanks, ### starts a heading, and "#NOTE! 3 points" is prose. */
    bool is_row = split.separator == FEM_BY_BLANKS
                      ? line[1] != '#' &&
                            (count == width || (numeric && !fem_csv_count(&split, FEM_CELL_WORD)))
                      : split.cells.items[0].kind == FEM_CELL_ERROR && (numeric || count == width);
    fem_csv_free(&split);
    return is_row;
}
