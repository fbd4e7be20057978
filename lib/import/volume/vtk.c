/* An unstructured grid in VTK's legacy format, versions 2 to 5.1, as text or binary. */
#include "import/volume/volume.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { TETRA = 10, QUADRATIC_TETRA = 24, FIRST_CURVED = 21 };

typedef FEM_LIST(double) number_list;

typedef struct {
    fem_lines *lines;
    bool binary;
    number_list points, offsets, cells, types;
    fem_error *err;
} vtk_reader;

static bool is(const char *word, const char *keyword)
{
    return word && strcasecmp(word, keyword) == 0;
}

/* `type` is VTK's name for how the numbers are stored. */
static fem_status read_array(vtk_reader *r, number_list *list, uint64_t count, const char *type)
{
    bool wide = is(type, "double") || is(type, "long") || (type && strstr(type, "64"));
    char kind = is(type, "double") || is(type, "float") ? 'f' : 's';
    list->count = 0;
    for (uint64_t i = 0; i < count; i++) {
        double value;
        if (!r->binary)
            FEM_TRY(fem_lines_number(r->lines, &value, r->err));
        else if (!fem_lines_binary(r->lines, &value, kind, wide ? 8 : 4, true) || !isfinite(value))
            return fem_fail(r->err, FEM_BAD_INPUT, "%s is cut short or damaged", r->lines->name);
        FEM_PUSH(*list, value);
    }
    return FEM_OK;
}

static fem_status read_named_array(vtk_reader *r, number_list *list, uint64_t count,
                                   const char *keyword)
{
    if (!fem_lines_next(r->lines) || !is(fem_lines_word(r->lines), keyword))
        return fem_lines_fail(r->lines, r->err, "expected %s", keyword);
    return read_array(r, list, count, fem_lines_word(r->lines));
}

static fem_status read_cells(vtk_reader *r)
{
    uint64_t count, size;
    FEM_TRY(read_whole(&count, r->lines, r->err));
    FEM_TRY(read_whole(&size, r->lines, r->err));
    const char *ahead = r->lines->text.items + r->lines->next;
    if (strncasecmp(ahead + strspn(ahead, " \t\r\n"), "OFFSETS", strlen("OFFSETS")) != 0)
        return read_array(r, &r->cells, size, "int");
    FEM_TRY(read_named_array(r, &r->offsets, count, "OFFSETS"));
    return read_named_array(r, &r->cells, size, "CONNECTIVITY");
}

static fem_status read_sections(vtk_reader *r)
{
    /* The second line is a title, which may say anything. */
    const char *text = r->lines->text.items;
    bool signed_off = strncasecmp(text, "# vtk", strlen("# vtk")) == 0;
    while (r->types.count == 0 && fem_lines_next(r->lines)) {
        const char *word = fem_lines_word(r->lines);
        uint64_t count;
        if (signed_off && r->lines->number == 2)
            continue;
        if (is(word, "BINARY") || is(word, "ASCII")) {
            r->binary = is(word, "BINARY");
        } else if (is(word, "DATASET") && !is(fem_lines_word(r->lines), "UNSTRUCTURED_GRID")) {
            return fem_lines_fail(r->lines, r->err,
                                  "expected an UNSTRUCTURED_GRID: save a surface as STL or PLY");
        } else if (is(word, "POINTS")) {
            FEM_TRY(read_whole(&count, r->lines, r->err));
            FEM_TRY(read_array(r, &r->points, 3 * count, fem_lines_word(r->lines)));
        } else if (is(word, "CELLS")) {
            FEM_TRY(read_cells(r));
        } else if (is(word, "CELL_TYPES")) {
            FEM_TRY(read_whole(&count, r->lines, r->err));
            FEM_TRY(read_array(r, &r->types, count, "int"));
        }
    }
    return FEM_OK;
}

static fem_status take_cell(raw_tets *raw, vtk_reader *r, size_t cell, size_t first, size_t end)
{
    double type = r->types.items[cell];
    if (type < TETRA || (type >= FIRST_CURVED && type < QUADRATIC_TETRA))
        return FEM_OK; /* a point, a line or a face */
    if ((type != TETRA && type != QUADRATIC_TETRA) || end - first < 4)
        return fem_fail(r->err, FEM_BAD_INPUT,
                        "%s: cell %zu is of type %g with %zu nodes: mesh with tetrahedra only",
                        r->lines->name, cell, type, end - first);
    for (size_t i = first; i < first + 4; i++) {
        uint64_t node;
        FEM_TRY(to_whole(&node, r->cells.items[i], r->lines, r->err));
        FEM_PUSH(raw->corners, node);
    }
    FEM_PUSH(raw->tet_labels, cell);
    raw->curved |= type == QUADRATIC_TETRA;
    return FEM_OK;
}

static fem_status take_grid(raw_tets *raw, vtk_reader *r)
{
    for (size_t n = 0; n < r->points.count / 3; n++) {
        const double *p = r->points.items + 3 * n;
        FEM_PUSH(raw->nodes, fem_vec(p[0], p[1], p[2]));
        FEM_PUSH(raw->node_labels, n);
    }
    double first = 0, end = 0;
    for (size_t cell = 0; cell < r->types.count; cell++) {
        if (r->offsets.count > 0) {
            first = end;
            end = cell + 1 < r->offsets.count ? r->offsets.items[cell + 1] : -1;
        } else { /* each cell starts with its number of nodes */
            first = end + 1;
            end = end < (double)r->cells.count ? first + r->cells.items[(size_t)end] : -1;
        }
        if (end < first || end > (double)r->cells.count)
            return fem_fail(r->err, FEM_BAD_INPUT, "%s: cell %zu runs past the end of CELLS",
                            r->lines->name, cell);
        FEM_TRY(take_cell(raw, r, cell, (size_t)first, (size_t)end));
    }
    return FEM_OK;
}

fem_status read_vtk_file(raw_tets *raw, fem_lines *lines, fem_error *err)
{
    vtk_reader r = {.lines = lines, .err = err};
    fem_status status = read_sections(&r);
    if (status == FEM_OK)
        status = take_grid(raw, &r);
    free(r.points.items);
    free(r.offsets.items);
    free(r.cells.items);
    free(r.types.items);
    return status;
}
