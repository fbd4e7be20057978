#include "import/volume/rows.h"

#include <inttypes.h>

enum { MAX_COLUMNS = 64 };

static fem_status read_head(fem_rows *rows, fem_input *in)
{
    double head[4] = {0, rows->of_tets ? 4 : 3};
    FEM_TRY(fem_lines_numbers(&in->lines, head, 1, FEM_COUNT(head), NULL, in->err));
    if (!rows->of_tets && head[1] != 3)
        return fem_input_fail(in, "nodes have %g coordinates, expected 3", head[1]);
    if (rows->of_tets && head[1] != 4 && head[1] != 10)
        return fem_input_fail(in, "elements have %g nodes, expected 4 or 10", head[1]);
    rows->width = (size_t)head[1];
    rows->started = true;
    return fem_input_to_whole(in, &rows->count, head[0]);
}

fem_status fem_rows_read(fem_rows *rows, fem_elements *elements, fem_input *in)
{
    if (!rows->started)
        return read_head(rows, in);
    if (rows->done == rows->count)
        return fem_input_check_end(in, fem_lines_word(&in->lines), rows->count);
    double row[MAX_COLUMNS];
    uint64_t labels[11];
    size_t wholes = !rows->of_tets ? 1 : rows->width == 10 ? 11 : 5;
    FEM_TRY(fem_lines_numbers(&in->lines, row, FEM_MAX(wholes, 4), MAX_COLUMNS, NULL, in->err));
    for (size_t i = 0; i < wholes; i++)
        FEM_TRY(fem_input_to_whole(in, &labels[i], row[i]));
    if (rows->of_tets)
        fem_elements_add(elements, FEM_SHAPE_TET, labels[0], labels + 1, rows->width);
    else
        fem_elements_add_node(elements, labels[0], fem_vec(row[1], row[2], row[3]));
    rows->done++;
    return FEM_OK;
}

fem_status fem_rows_finish(const fem_rows *rows, fem_input *in)
{
    const char *noun = rows->of_tets ? "tets" : "nodes";
    if (!rows->started)
        return fem_input_fail_file(in, "the list of %s is empty", noun);
    if (rows->done < rows->count)
        return fem_input_fail(in, "the list ends after %" PRIu64 " of its %" PRIu64 " %s",
                              rows->done, rows->count, noun);
    return FEM_OK;
}
