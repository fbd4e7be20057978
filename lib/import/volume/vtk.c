/* An unstructured grid or polygons in VTK's legacy format, versions 2 to 5.1, as text or binary. */
#include "import/volume/vtk_cells.h"

#include <string.h>

typedef struct {
    fem_input *in;
    enum { HEADER, GEOMETRY, POINT_DATA, CELL_DATA } section;
    bool has_encoding, binary;
    uint64_t last_count; /* of the array that ended on the line before, or 0 */
    fem_vtk_array points;
    fem_vtk_cells grid, polygons, strips;
} vtk_reader;

static fem_status read_array(vtk_reader *r, fem_vtk_array *array, uint64_t count,
                             fem_vtk_number type)
{
    fem_lines *lines = &r->in->lines;
    if (r->binary && type.size == 0)
        return fem_input_fail(r->in, "expected a type of number, such as float or int");
    array->count = 0;
    for (uint64_t i = 0; i < count; i++) {
        double value;
        if (!r->binary)
            FEM_TRY(fem_lines_number(lines, &value, r->in->err));
        else if (!fem_lines_binary(lines, &value, type.kind, type.size, true) || !isfinite(value))
            return fem_input_fail_file(r->in, "the file is cut short or damaged");
        FEM_PUSH(*array, value);
    }
    r->last_count = count;
    return fem_input_check_end(r->in, fem_lines_word(lines), count);
}

static fem_vtk_number read_type(vtk_reader *r)
{
    return fem_vtk_number_type(fem_lines_word(&r->in->lines));
}

static fem_status find_keyword(vtk_reader *r, const char *keyword)
{
    while (fem_input_next(r->in))
        if (fem_word_is(fem_lines_word(&r->in->lines), keyword))
            return FEM_OK;
    return fem_input_fail(r->in, "the file ends where %s should follow", keyword);
}

/* From version 5 on. The first offset is 0. */
static fem_status read_offsets(vtk_reader *r, fem_vtk_cells *cells, uint64_t count, uint64_t size)
{
    FEM_TRY(find_keyword(r, "OFFSETS"));
    FEM_TRY(read_array(r, &cells->ends, count, read_type(r)));
    if (cells->ends.count > 0)
        memmove(cells->ends.items, cells->ends.items + 1, --cells->ends.count * sizeof(double));
    FEM_TRY(find_keyword(r, "CONNECTIVITY"));
    return read_array(r, &cells->connectivity, size, read_type(r));
}

/* Before that, each cell starts with its number of nodes. */
static fem_status read_counted(vtk_reader *r, fem_vtk_cells *cells, uint64_t size)
{
    fem_vtk_array *list = &cells->connectivity;
    FEM_TRY(read_array(r, list, size, fem_vtk_number_type("int")));
    size_t kept = 0;
    cells->ends.count = 0;
    for (size_t at = 0; at < list->count;) {
        double count = list->items[at++];
        if (count < 0 || count > (double)(list->count - at))
            return fem_input_fail_file(r->in, "cell %zu runs past the end of the list",
                                       cells->ends.count);
        for (size_t i = 0; i < (size_t)count; i++)
            list->items[kept++] = list->items[at++];
        FEM_PUSH(cells->ends, (double)kept);
    }
    list->count = kept;
    return FEM_OK;
}

static fem_status read_cells(vtk_reader *r, fem_vtk_cells *cells)
{
    uint64_t count, size;
    FEM_TRY(fem_input_whole(r->in, &count));
    FEM_TRY(fem_input_whole(r->in, &size));
    const char *ahead = r->in->lines.text.items + r->in->lines.next;
    if (fem_word_starts(ahead + strspn(ahead, " \t\r\n"), "OFFSETS"))
        return read_offsets(r, cells, count, size);
    return read_counted(r, cells, size);
}

/* The title may say anything, so a line counts only if all of it fits. */
static fem_status read_header(vtk_reader *r, const char *word)
{
    const char *next = fem_lines_word(&r->in->lines);
    if (!next && (fem_word_is(word, "BINARY") || fem_word_is(word, "ASCII"))) {
        r->binary = fem_word_is(word, "BINARY");
        r->has_encoding = true;
    } else if (fem_word_is(word, "DATASET")) {
        if (fem_word_is(next, "UNSTRUCTURED_GRID") || fem_word_is(next, "POLYDATA"))
            r->section = GEOMETRY;
        else if (r->has_encoding)
            return fem_input_fail(r->in, "expected an UNSTRUCTURED_GRID or POLYDATA");
    }
    return FEM_OK;
}

static fem_status read_geometry(vtk_reader *r, const char *word)
{
    uint64_t count;
    if (fem_word_is(word, "POINTS")) {
        FEM_TRY(fem_input_whole(r->in, &count));
        return read_array(r, &r->points, 3 * count, read_type(r));
    }
    if (fem_word_is(word, "CELL_TYPES")) {
        FEM_TRY(fem_input_whole(r->in, &count));
        return read_array(r, &r->grid.types, count, fem_vtk_number_type("int"));
    }
    fem_vtk_cells *cells = fem_word_is(word, "CELLS")             ? &r->grid
                           : fem_word_is(word, "POLYGONS")        ? &r->polygons
                           : fem_word_is(word, "TRIANGLE_STRIPS") ? &r->strips
                                                                  : NULL;
    return cells ? read_cells(r, cells) : FEM_OK;
}

/* Reads "SCALARS fill TYPE [1]", or "fill 1 COUNT TYPE" of a FIELD, and no other array. */
static fem_status read_cell_data(vtk_reader *r, const char *word)
{
    fem_lines *lines = &r->in->lines;
    fem_vtk_number type;
    if (fem_word_is(word, "SCALARS") && fem_word_is(fem_lines_word(lines), "fill")) {
        type = read_type(r);
        const char *components = fem_lines_word(lines);
        if (components && !fem_word_is(components, "1"))
            return FEM_OK;
        FEM_TRY(find_keyword(r, "LOOKUP_TABLE"));
        fem_input_skip_line(r->in);
    } else if (fem_word_is(word, "fill") && fem_word_is(fem_lines_word(lines), "1")) {
        fem_lines_word(lines);
        type = read_type(r);
    } else {
        return FEM_OK;
    }
    return read_array(r, &r->grid.fill, r->grid.ends.count, type);
}

static fem_status read_sections(vtk_reader *r)
{
    while (fem_input_next(r->in)) {
        const char *word = fem_lines_word(&r->in->lines);
        if (r->last_count > 0)
            FEM_TRY(fem_input_check_end(r->in, word, r->last_count));
        r->last_count = 0;
        if (r->section == HEADER)
            FEM_TRY(read_header(r, word));
        else if (fem_word_is(word, "POINT_DATA") || fem_word_is(word, "CELL_DATA"))
            r->section = fem_word_is(word, "CELL_DATA") ? CELL_DATA : POINT_DATA;
        else if (r->section == GEOMETRY)
            FEM_TRY(read_geometry(r, word));
        else if (r->section == CELL_DATA && r->grid.ends.count > 0)
            FEM_TRY(read_cell_data(r, word));
    }
    if (r->section == HEADER)
        return fem_input_fail_file(r->in, "found no DATASET: expected a VTK file");
    return FEM_OK;
}

fem_status fem_read_vtk(fem_elements *elements, fem_input *in)
{
    vtk_reader r = {.in = in, .polygons.type = FEM_VTK_POLYGON, .strips.type = FEM_VTK_STRIP};
    fem_status status = read_sections(&r);
    fem_vtk_add_points(elements, &r.points);
    free(r.points.items);
    fem_vtk_cells *lists[] = {&r.grid, &r.polygons, &r.strips};
    for (size_t i = 0, first = 0; i < FEM_COUNT(lists); i++) {
        if (status == FEM_OK)
            status = fem_vtk_add_cells(elements, lists[i], first, in);
        first += lists[i]->ends.count;
        fem_vtk_cells_free(lists[i]);
    }
    return status == FEM_OK ? fem_input_resolve(in, elements) : status;
}
