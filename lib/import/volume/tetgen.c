/* TetGen's pair of files: NAME.node lists the nodes, and NAME.ele the tets. */
#include "import/volume/rows.h"

#include "import/format.h"

#include <string.h>
#include <unistd.h>

/* femexport ends a .ele file with "# fill TET SHARE" for each tet that is not full. */
static void read_fill(fem_elements *elements, const fem_text *text)
{
    static const char mark[] = "# fill ";
    const char *end = text->items + text->count;
    for (const char *at = text->items; (at = memchr(at, '#', (size_t)(end - at))); at++) {
        if (strncmp(at, mark, strlen(mark)) != 0)
            continue;
        char *after_label, *after_share;
        uint64_t label = strtoull(at + strlen(mark), &after_label, 10);
        double share = strtod(after_label, &after_share);
        if (after_share != after_label && (*after_share == '\n' || *after_share == '\r'))
            FEM_PUSH(elements->fills, (fem_tet_fill){label, share});
    }
}

static fem_status read_list(fem_elements *elements, fem_input *in, bool of_tets)
{
    fem_rows rows = {.of_tets = of_tets};
    while (fem_input_next(in))
        FEM_TRY(fem_rows_read(&rows, elements, in));
    if (of_tets)
        read_fill(elements, &in->lines.text);
    return fem_rows_finish(&rows, in);
}

/* The same path with another extension, in small letters unless only capitals are there. */
static char *partner_of(const char *path, const char *small, const char *capital)
{
    int stem = (int)(fem_path_extension(path) - path);
    char *usual = fem_format("%.*s%s", stem, path, small),
         *upper = fem_format("%.*s%s", stem, path, capital);
    bool take_upper = access(usual, F_OK) != 0 && access(upper, F_OK) == 0;
    free(take_upper ? usual : upper);
    return take_upper ? upper : usual;
}

fem_status fem_read_tetgen(fem_elements *elements, fem_input *in)
{
    bool has_nodes = fem_word_is(fem_path_extension(in->path), "node");
    char *path =
        has_nodes ? partner_of(in->path, "ele", "ELE") : partner_of(in->path, "node", "NODE");
    fem_input other = {.err = in->err};
    fem_status status = fem_input_open_side_file(in, &other.lines, path);
    if (status != FEM_OK)
        fem_error_prefix(in->err, "a .node file and its .ele file must lie side by side");
    if (status == FEM_OK)
        status = read_list(elements, has_nodes ? in : &other, false);
    if (status == FEM_OK)
        status = read_list(elements, has_nodes ? &other : in, true);
    if (status == FEM_OK)
        status = fem_input_resolve(in, elements);
    fem_input_close(&other);
    free(path);
    return status;
}
