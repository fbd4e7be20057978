#include "import/volume/input.h"

#include "import/side_file.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* A few files that each include the next many times would otherwise take for ever. */
enum { MAX_INCLUDES = 2000 };

bool fem_word_is(const char *word, const char *keyword)
{
    return word && strcasecmp(word, keyword) == 0;
}

bool fem_word_starts(const char *word, const char *prefix)
{
    return word && strncasecmp(word, prefix, strlen(prefix)) == 0;
}

fem_status fem_input_open_side_file(fem_input *in, fem_lines *lines, const char *path)
{
    struct stat about;
    *lines = (fem_lines){0};
    FEM_TRY(fem_side_file_check(path, in->path, in->assets, in->err));
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return fem_fail(in->err, FEM_BAD_INPUT, "%.300s is not a regular file", path);
    return fem_lines_open(lines, path, in->err);
}

/* The path of `name` in the folder of `file`, which may be NULL; free() it. */
static char *beside(const char *file, const char *name)
{
    const char *slash = file ? strrchr(file, '/') : NULL;
    if (name[0] == '/')
        return fem_format("%s", name);
    return slash ? fem_format("%.*s/%s", (int)(slash - file), file, name)
                 : fem_format("./%s", name);
}

/* From the first file's folder, where the solver runs, or else from the including file's, or else
 * from the folder of assets. */
static char *find_included(const fem_input *in, const char *written)
{
    char *name = fem_format("%s", written);
    for (char *c = name; (c = strchr(c, '\\'));)
        *c = '/';
    char *places[] = {beside(in->path, name), in->depth ? beside(in->lines.name, name) : NULL,
                      in->assets ? fem_format("%s/%s", in->assets, name) : NULL};
    size_t found = 0;
    while (found < FEM_COUNT(places) && !(places[found] && access(places[found], F_OK) == 0))
        found++;
    char *path = fem_format("%s", places[found % FEM_COUNT(places)]);
    for (size_t i = 0; i < FEM_COUNT(places); i++)
        free(places[i]);
    free(name);
    return path;
}

fem_status fem_input_include(fem_input *in, const char *name)
{
    if (!name || !name[0])
        return fem_input_fail(in, "expected the name of a file to include");
    if (in->depth == FEM_DEEPEST_INCLUDE)
        return fem_input_fail(in, "includes go over %d deep: does a file include itself?",
                              FEM_DEEPEST_INCLUDE);
    if (in->paths.count == MAX_INCLUDES)
        return fem_input_fail(in, "more than %d files are included", MAX_INCLUDES);
    fem_lines inner;
    fem_status status =
        fem_input_open_side_file(in, &inner, fem_pool_adopt(&in->paths, find_included(in, name)));
    if (status != FEM_OK) {
        fem_lines_close(&inner);
        return fem_fail_within(in->err, status, "%s, line %zu", in->lines.name, in->lines.number);
    }
    in->outer[in->depth++] = in->lines;
    in->lines = inner;
    return FEM_OK;
}

static void leave_included(fem_input *in)
{
    fem_lines_close(&in->lines);
    in->lines = in->outer[--in->depth];
}

bool fem_input_next_raw(fem_input *in)
{
    while (!fem_lines_next_raw(&in->lines)) {
        if (in->depth == 0)
            return false;
        leave_included(in);
    }
    return true;
}

bool fem_input_next(fem_input *in)
{
    while (fem_input_next_raw(in))
        if (fem_lines_trim(&in->lines))
            return true;
    return false;
}

const char *fem_input_word(fem_input *in)
{
    const char *word;
    while (!(word = fem_lines_word(&in->lines)))
        if (!fem_input_next(in))
            return NULL;
    return word;
}

void fem_input_skip_line(fem_input *in)
{
    in->lines.column = in->lines.line.count;
}

fem_status fem_input_to_whole(fem_input *in, uint64_t *whole, double number)
{
    if (!(number >= 0 && number <= 0x1p53) || number != floor(number))
        return fem_input_fail(in, "expected a whole number from 0 up, found %g", number);
    *whole = (uint64_t)number;
    return FEM_OK;
}

fem_status fem_input_whole(fem_input *in, uint64_t *whole)
{
    double number;
    FEM_TRY(fem_lines_number(&in->lines, &number, in->err));
    return fem_input_to_whole(in, whole, number);
}

fem_status fem_input_check_end(fem_input *in, const char *word, uint64_t count)
{
    double number;
    if (word && fem_word_number(word, &number))
        return fem_input_fail(in, "the list goes on past its stated count of %" PRIu64, count);
    return FEM_OK;
}

fem_status fem_input_resolve(fem_input *in, fem_elements *elements)
{
    if (fem_elements_resolve(elements, in->err) != FEM_OK)
        return fem_fail_within(in->err, FEM_BAD_INPUT, "%s", in->lines.name);
    return FEM_OK;
}

void fem_input_close(fem_input *in)
{
    while (in->depth > 0)
        leave_included(in);
    fem_lines_close(&in->lines);
    fem_pool_free(&in->paths);
}
