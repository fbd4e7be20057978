/* Vega FEM's .veg: TetGen's two lists under *VERTICES and *ELEMENTS, often by *INCLUDE. */
#include "import/volume/rows.h"

#include <ctype.h>
#include <string.h>

static fem_status check_type(fem_input *in)
{
    const char *type = fem_lines_word(&in->lines);
    if (!fem_word_starts(type, "TET"))
        return fem_input_fail(in, "the elements are of type %.40s: " FEM_TETS_ONLY, type);
    return FEM_OK;
}

fem_status fem_read_vega(fem_elements *elements, fem_input *in)
{
    fem_rows nodes = {0}, tets = {.of_tets = true}, *rows = NULL;
    while (fem_input_next(in)) {
        const char *line = in->lines.line.items;
        if (fem_word_starts(line, "*INCLUDE")) {
            const char *name = line + strlen("*INCLUDE");
            FEM_TRY(fem_input_include(in, name + strspn(name, " ")));
        } else if (line[0] == '*') {
            const char *keyword = fem_lines_word(&in->lines);
            rows = fem_word_is(keyword, "*VERTICES")   ? &nodes
                   : fem_word_is(keyword, "*ELEMENTS") ? &tets
                                                       : NULL;
        } else if (rows == &tets && !tets.started && isalpha((unsigned char)line[0])) {
            FEM_TRY(check_type(in));
        } else if (rows) {
            FEM_TRY(fem_rows_read(rows, elements, in));
        }
    }
    FEM_TRY(fem_rows_finish(&nodes, in));
    FEM_TRY(fem_rows_finish(&tets, in));
    return fem_input_resolve(in, elements);
}
