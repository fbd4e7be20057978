#include "base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char END_OF_DOS_FILE = '\x1a';

static bool is_stdin(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static void (*read_observer)(const char *path);

void fem_on_read(void (*observer)(const char *path))
{
    read_observer = observer;
}

fem_status fem_read_file(fem_text *bytes, const char *path, fem_error *err)
{
    enum { BLOCK = 1 << 16 };
    FILE *file = is_stdin(path) ? stdin : fopen(path, "rb");
    if (!file)
        return fem_fail(err, FEM_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    if (read_observer)
        read_observer(path);
    bytes->count = 0;
    for (size_t got = BLOCK; got == BLOCK; bytes->count += got) {
        FEM_RESERVE(*bytes, bytes->count + BLOCK + 1);
        got = fread(bytes->items + bytes->count, 1, BLOCK, file);
    }
    bytes->items[bytes->count] = '\0';
    int fault = ferror(file) ? errno : 0;
    if (file != stdin)
        (void)fclose(file);
    if (fault)
        return fem_fail(err, fault == EISDIR ? FEM_BAD_INPUT : FEM_SYSTEM, "cannot read %s: %s",
                        is_stdin(path) ? "stdin" : path, strerror(fault));
    return FEM_OK;
}

/* Converts UTF-16 with a byte-order mark to UTF-8; false for any other bytes. */
static bool convert_utf16(fem_text *text, const char *bytes, size_t size)
{
    if (size < 2 || (memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0))
        return false;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t room = size / 2 * 3;
    FEM_RESERVE(*text, room);
    char *from = (char *)bytes, *to = text->items;
    /* Half a surrogate pair, as in a name that was cut short, becomes '?'. */
    while (iconv(converter, &from, &size, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        *to++ = '?';
        room--;
        from += 2;
        size -= 2;
    }
    iconv_close(converter);
    text->count = (size_t)(to - text->items);
    return true;
}

void fem_lines_from(fem_lines *lines, const char *bytes, size_t size, const char *name)
{
    *lines = (fem_lines){.name = name};
    FEM_RESERVE(lines->text, size + 1);
    if (!convert_utf16(&lines->text, bytes, size) && size > 0) {
        memcpy(lines->text.items, bytes, size);
        lines->text.count = size;
    }
    FEM_PUSH(lines->text, '\0');
    lines->text.count--;
    FEM_PUSH(lines->line, '\0');
    lines->line.count = 0;
}

fem_status fem_lines_open(fem_lines *lines, const char *path, fem_error *err)
{
    fem_text bytes = {0};
    fem_status status = fem_read_file(&bytes, path, err);
    fem_lines_from(lines, bytes.items, bytes.count, is_stdin(path) ? "stdin" : path);
    free(bytes.items);
    return status;
}

void fem_lines_close(fem_lines *lines)
{
    free(lines->text.items);
    free(lines->line.items);
    *lines = (fem_lines){0};
}

static bool has_decimal_commas(const char *line)
{
    if (!strchr(line, ',') || strchr(line, '.') || !strpbrk(line, " \t;"))
        return false;
    bool seen = false; /* in this word */
    for (const char *c = line; *c; c++) {
        if (*c == ',' &&
            (seen || c == line || !isdigit((unsigned char)c[-1]) || !isdigit((unsigned char)c[1])))
            return false;
        seen = *c == ',' || (seen && !strchr(" \t;", *c));
    }
    return true;
}

/* No-break spaces and byte-order marks become spaces. Files that were joined have several marks. */
static void take_line(fem_text *line, const char *from, const char *end)
{
    FEM_RESERVE(*line, (size_t)(end - from) + 1);
    char *to = line->items;
    for (const char *c = from; c < end; c++) {
        char byte = *c;
        if (byte == '\xc2' && c[1] == '\xa0') {
            c += 1;
            byte = ' ';
        } else if (byte == '\xef' && c[1] == '\xbb' && c[2] == '\xbf') {
            c += 2;
            byte = ' ';
        } else if (byte == '\f' || byte == '\v' || byte == END_OF_DOS_FILE) {
            byte = ' ';
        }
        *to++ = byte;
    }
    *to = '\0';
    line->count = (size_t)(to - line->items);
}

bool fem_lines_next_raw(fem_lines *lines)
{
    const char *text = lines->text.items;
    lines->column = lines->line.count = 0;
    lines->decimal_comma = false;
    if (lines->next >= lines->text.count)
        return false;
    size_t end = lines->next;
    while (end < lines->text.count && text[end] != '\n' && text[end] != '\r')
        end++;
    take_line(&lines->line, text + lines->next, text + end);
    lines->next = end + (text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    lines->next = FEM_MIN(lines->next, lines->text.count);
    lines->number++;
    return true;
}

bool fem_lines_trim(fem_lines *lines)
{
    char *line = lines->line.items;
    size_t count = 0;
    for (const char *c = line, *end = line + lines->line.count; c < end && *c != '#'; c++) {
        if (*c != ' ' && *c != '\t' && *c != '\0')
            line[count++] = *c;
        else if (count > 0)
            line[count++] = ' ';
    }
    while (count > 0 && line[count - 1] == ' ')
        count--;
    line[count] = '\0';
    if (strspn(line, " ,;") == count) /* a spreadsheet's empty row */
        count = 0;
    lines->line.count = count;
    lines->decimal_comma = count > 0 && has_decimal_commas(line);
    return count > 0;
}

bool fem_lines_next(fem_lines *lines)
{
    while (fem_lines_next_raw(lines))
        if (fem_lines_trim(lines))
            return true;
    return false;
}

static bool separates(const fem_lines *lines, char c)
{
    return c == ' ' || c == ';' || (c == ',' && !lines->decimal_comma);
}

const char *fem_lines_word(fem_lines *lines)
{
    char *line = lines->line.items;
    size_t at = lines->column;
    while (at < lines->line.count && separates(lines, line[at]))
        at++;
    if (at >= lines->line.count)
        return NULL;
    const char *word = line + at;
    for (; at < lines->line.count && !separates(lines, line[at]); at++)
        if (line[at] == ',')
            line[at] = '.';
    line[at] = '\0';
    lines->column = at + 1;
    return word;
}

bool fem_word_number(const char *word, double *number)
{
    char *end;
    *number = strtod(word, &end);
    return end != word && *end == '\0' && isfinite(*number);
}

static fem_status to_number(const fem_lines *lines, const char *word, double *number,
                            fem_error *err)
{
    if (!fem_word_number(word, number))
        return fem_lines_fail(lines, err, "expected a finite number, found '%.40s'", word);
    return FEM_OK;
}

fem_status fem_lines_numbers(fem_lines *lines, double *numbers, size_t least, size_t most,
                             size_t *count, fem_error *err)
{
    size_t found = 0;
    double spare;
    for (const char *word; (word = fem_lines_word(lines)); found++)
        FEM_TRY(to_number(lines, word, found < most ? &numbers[found] : &spare, err));
    if (found < least || found > most) {
        const char *bound = found < least ? "at least " : "at most ";
        return fem_lines_fail(lines, err, "expected %s%zu numbers, found %zu",
                              least == most ? "" : bound, found < least ? least : most, found);
    }
    if (count)
        *count = found;
    return FEM_OK;
}

fem_status fem_lines_number(fem_lines *lines, double *number, fem_error *err)
{
    const char *word;
    while (!(word = fem_lines_word(lines)))
        if (!fem_lines_next(lines))
            return fem_lines_fail(lines, err, "the file ends where a number should follow");
    return to_number(lines, word, number, err);
}

bool fem_lines_binary(fem_lines *lines, double *number, char kind, size_t size, bool big_endian)
{
    if (size == 0 || size > sizeof(uint64_t) || lines->text.count - lines->next < size)
        return false;
    const unsigned char *bytes = (const unsigned char *)lines->text.items + lines->next;
    lines->next += size;
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    if (kind == 'f' && size == sizeof(float)) {
        uint32_t narrow_bits = (uint32_t)bits;
        float narrow;
        memcpy(&narrow, &narrow_bits, sizeof narrow);
        *number = narrow;
    } else if (kind == 'f') {
        memcpy(number, &bits, sizeof *number);
    } else {
        uint64_t sign = kind == 's' ? bits & UINT64_C(1) << (8 * size - 1) : 0;
        *number = (double)(bits - sign) - (double)sign;
    }
    return true;
}
