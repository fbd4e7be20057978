/* TetGen's pair of files: NAME.node lists the nodes, and NAME.ele the tets. */
#include "import/volume/rows.h"

#include "import/format.h"

#include <string.h>
#include <unistd.h>

static bool next_number(fem_lines *lines, double *number)
{
    const char *word = fem_lines_word(lines);
    return word && fem_word_number(word, number);
}

/* femexport ends a .ele file with "# fill TET SHARE" for each tet that is not full. */
static void read_comment(fem_elements *elements, fem_lines *lines)
{
    lines->line.items[strcspn(lines->line.items, "#")] = ' ';
    double label, share;
    if (fem_lines_trim(lines) && fem_word_is(fem_lines_word(lines), "fill") &&
        next_number(lines, &label) && next_number(lines, &share) && label >= 0 && label <= 0x1p53)
        FEM_PUSH(elements->fills, (fem_tet_fill){(uint64_t)label, share});
}

static fem_status read_list(fem_elements *elements, fem_input *in, bool of_tets)
{
    fem_rows rows = {.of_tets = of_tets};
    while (fem_input_next_raw(in)) {
        const char *line = in->lines.line.items;
        if (of_tets && line[strspn(line, " \t")] == '#')
            read_comment(elements, &in->lines);
        else if (fem_lines_trim(&in->lines))
            FEM_TRY(fem_rows_read(&rows, elements, in));
    }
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
