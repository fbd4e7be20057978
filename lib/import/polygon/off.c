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

/* Passes the keyword (OFF, COFF, NOFF and the like), which is optional and may touch the counts.
 * Sets how many numbers lie between a vertex's position and its colour, or -1 if it has none. */
static fem_status read_keyword(int *colour_at, fem_lines *lines, fem_error *err)
{
    if (!fem_lines_next(lines))
        return fem_lines_fail(lines, err, "the file is empty");
    const char *line = lines->line.items;
    size_t length = strspn(line, "STCNOFstcnof");
    if (length >= 3 && strncasecmp(line + length - 3, "OFF", 3) == 0)
        lines->column = length;
    *colour_at = strcspn(line, "Cc") >= lines->column  ? -1
                 : strcspn(line, "Nn") < lines->column ? 3
                                                       : 0;
    return FEM_OK;
}

typedef FEM_LIST(fem_corner) vertex_list;

static fem_status read_face(fem_import *in, fem_lines *lines, const vertex_list *vertices,
                            fem_error *err)
{
    size_t count, vertex;
    FEM_TRY(read_whole(&count, lines, lines->text.count, "the number of corners", err));
    for (size_t i = 0; i < count; i++) {
        FEM_TRY(read_whole(&vertex, lines, vertices->count, "a vertex of a face", err));
        FEM_PUSH(in->polygon, vertices->items[vertex]);
    }
    uint32_t colour = fem_read_vertex_colour(&in->soup, lines);
    for (size_t i = 0; colour && i < count; i++)
        in->polygon.items[i].extras = colour;
    return fem_import_end_polygon(in, FEM_NONE, err);
}

static fem_status read_mesh(fem_import *in, fem_lines *lines, vertex_list *vertices, fem_error *err)
{
    size_t vertex_count, face_count;
    int colour_at = -1;
    FEM_TRY(read_keyword(&colour_at, lines, err));
    FEM_TRY(read_whole(&vertex_count, lines, FEM_NONE, "the number of vertices", err));
    FEM_TRY(read_whole(&face_count, lines, FEM_NONE, "the number of faces", err));
    FEM_RESERVE(*vertices, FEM_MIN(vertex_count, lines->text.count));
    for (size_t v = 0; v < vertex_count; v++) {
        fem_corner vertex = {0};
        FEM_TRY(next_row(lines, "vertices", v, vertex_count, err));
        FEM_TRY(fem_read_position(&vertex.position, lines, err));
        for (int i = 0; i < colour_at; i++)
            fem_lines_word(lines);
        vertex.extras = colour_at < 0 ? 0 : fem_read_vertex_colour(&in->soup, lines);
        FEM_PUSH(*vertices, vertex);
    }
    for (size_t f = 0; f < face_count; f++) {
        FEM_TRY(next_row(lines, "faces", f, face_count, err));
        FEM_TRY(read_face(in, lines, vertices, err));
    }
    return FEM_OK;
}

fem_status fem_read_off(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    fem_lines lines;
    vertex_list vertices = {0};
    fem_lines_from(&lines, bytes, size, in->name);
    fem_status status = read_mesh(in, &lines, &vertices, err);
    fem_lines_close(&lines);
    free(vertices.items);
    return status;
}
