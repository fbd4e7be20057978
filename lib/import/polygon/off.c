/* Geomview OFF. */
#include "import/reader.h"

#include <string.h>
#include <strings.h>

static fem_status read_whole(size_t *whole, fem_lines *lines, size_t limit, const char *what,
                             fem_error *err)
{
    double number;
    FEM_TRY(fem_lines_number(lines, &number, err));
    if (number < 0 || number >= (double)limit || number != floor(number))
        return fem_lines_fail(lines, err, "%s is %g, expected a whole number below %zu", what,
                              number, limit);
    *whole = (size_t)number;
    return FEM_OK;
}

static fem_status next_row(fem_lines *lines, const char *what, size_t done, size_t count,
                           fem_error *err)
{
    if (!fem_lines_next(lines))
        return fem_lines_fail(lines, err, "the file ends after %zu of its %zu %s", done, count,
                              what);
    return FEM_OK;
}

/* Passes the keyword (OFF, COFF, NOFF and the like), which is optional and may touch the counts. */
static fem_status skip_keyword(fem_lines *lines, fem_error *err)
{
    if (!fem_lines_next(lines))
        return fem_lines_fail(lines, err, "the file is empty");
    const char *line = lines->line.items;
    size_t length = strspn(line, "STCNOFstcnof");
    if (length >= 3 && strncasecmp(line + length - 3, "OFF", 3) == 0)
        lines->column = length;
    return FEM_OK;
}

typedef FEM_LIST(fem_vec3) position_list;

static fem_status read_face(fem_import *in, fem_lines *lines, const position_list *positions,
                            fem_error *err)
{
    size_t count, vertex;
    FEM_TRY(read_whole(&count, lines, lines->text.count, "the number of corners", err));
    for (size_t i = 0; i < count; i++) {
        FEM_TRY(read_whole(&vertex, lines, positions->count, "a vertex of a face", err));
        FEM_PUSH(in->polygon, (fem_corner){.position = positions->items[vertex]});
    }
    return fem_import_end_polygon(in, FEM_NONE, err);
}

static fem_status read_mesh(fem_import *in, fem_lines *lines, position_list *positions,
                            fem_error *err)
{
    size_t vertex_count, face_count;
    FEM_TRY(skip_keyword(lines, err));
    FEM_TRY(read_whole(&vertex_count, lines, FEM_NONE, "the number of vertices", err));
    FEM_TRY(read_whole(&face_count, lines, FEM_NONE, "the number of faces", err));
    FEM_RESERVE(*positions, FEM_MIN(vertex_count, lines->text.count));
    for (size_t v = 0; v < vertex_count; v++) {
        fem_vec3 position;
        FEM_TRY(next_row(lines, "vertices", v, vertex_count, err));
        FEM_TRY(fem_read_position(&position, lines, err));
        FEM_PUSH(*positions, position);
    }
    for (size_t f = 0; f < face_count; f++) {
        FEM_TRY(next_row(lines, "faces", f, face_count, err));
        FEM_TRY(read_face(in, lines, positions, err));
    }
    return FEM_OK;
}

fem_status fem_read_off(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    fem_lines lines;
    position_list positions = {0};
    fem_lines_from(&lines, bytes, size, in->name);
    fem_status status = read_mesh(in, &lines, &positions, err);
    fem_lines_close(&lines);
    free(positions.items);
    return status;
}
