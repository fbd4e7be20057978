/* TetGen's pair of files: NAME.node lists the nodes, and NAME.ele the tets. */
#include "import/volume/volume.h"

#include "import/format.h"

#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_COLUMNS = 64 };

/* The first line: the number of rows, and then of coordinates or corners. */
static fem_status read_head(uint64_t *count, double *width, fem_lines *lines, fem_error *err)
{
    double head[MOST_COLUMNS] = {0, *width};
    if (!fem_lines_next(lines))
        return fem_fail(err, FEM_BAD_INPUT, "%s is empty", lines->name);
    FEM_TRY(fem_lines_numbers(lines, head, 1, 4, NULL, err));
    *width = head[1];
    return to_whole(count, head[0], lines, err);
}

static fem_status read_row(double row[MOST_COLUMNS], size_t least, fem_lines *lines, uint64_t done,
                           uint64_t count, fem_error *err)
{
    if (!fem_lines_next(lines))
        return fem_lines_fail(lines, err, "the file ends after %" PRIu64 " of its %" PRIu64 " rows",
                              done, count);
    return fem_lines_numbers(lines, row, least, MOST_COLUMNS, NULL, err);
}

static fem_status expect_end(fem_lines *lines, uint64_t count, fem_error *err)
{
    double number;
    const char *word = fem_lines_next(lines) ? fem_lines_word(lines) : NULL;
    if (word && fem_word_number(word, &number))
        return fem_lines_fail(lines, err, "more rows than the %" PRIu64 " of the first line",
                              count);
    return FEM_OK;
}

static fem_status read_nodes(raw_tets *raw, fem_lines *lines, fem_error *err)
{
    uint64_t count, label;
    double row[MOST_COLUMNS], dimensions = 3;
    FEM_TRY(read_head(&count, &dimensions, lines, err));
    if (dimensions != 3)
        return fem_lines_fail(lines, err, "nodes have %g coordinates, expected 3", dimensions);
    for (uint64_t n = 0; n < count; n++) {
        FEM_TRY(read_row(row, 4, lines, n, count, err));
        FEM_TRY(to_whole(&label, row[0], lines, err));
        FEM_PUSH(raw->node_labels, label);
        FEM_PUSH(raw->nodes, fem_vec(row[1], row[2], row[3]));
    }
    return expect_end(lines, count, err);
}

static fem_status read_elements(raw_tets *raw, fem_lines *lines, fem_error *err)
{
    uint64_t count, labels[5];
    double row[MOST_COLUMNS], corners = 4;
    FEM_TRY(read_head(&count, &corners, lines, err));
    if (corners != 4 && corners != 10)
        return fem_lines_fail(lines, err, "elements have %g nodes, expected 4 or 10", corners);
    raw->curved = corners == 10;
    for (uint64_t t = 0; t < count; t++) {
        FEM_TRY(read_row(row, 5, lines, t, count, err));
        for (int i = 0; i < 5; i++)
            FEM_TRY(to_whole(&labels[i], row[i], lines, err));
        FEM_PUSH(raw->tet_labels, labels[0]);
        for (int i = 1; i < 5; i++)
            FEM_PUSH(raw->corners, labels[i]);
    }
    return expect_end(lines, count, err);
}

/* The same path with another extension, in small letters unless only capitals are there. */
static char *partner_of(const char *path, const char *small, const char *capital)
{
    int stem = (int)(fem_path_extension(path) - path);
    char *usual = fem_format("%.*s%s", stem, path, small),
         *loud = fem_format("%.*s%s", stem, path, capital);
    bool take_loud = access(usual, F_OK) != 0 && access(loud, F_OK) == 0;
    free(take_loud ? usual : loud);
    return take_loud ? loud : usual;
}

fem_status read_node_file(raw_tets *raw, fem_lines *lines, fem_error *err)
{
    bool has_nodes = strcasecmp(fem_path_extension(lines->name), "node") == 0;
    char *path =
        has_nodes ? partner_of(lines->name, "ele", "ELE") : partner_of(lines->name, "node", "NODE");
    fem_lines other;
    fem_status status = fem_lines_open(&other, path, err);
    if (status != FEM_OK)
        fem_error_prefix(err, "a .node file and its .ele file must lie side by side");
    if (status == FEM_OK)
        status = read_nodes(raw, has_nodes ? lines : &other, err);
    if (status == FEM_OK)
        status = read_elements(raw, has_nodes ? &other : lines, err);
    fem_lines_close(&other);
    free(path);
    return status;
}
