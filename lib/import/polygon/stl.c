/* STL, text or binary. Its normals say nothing that the faces do not. */
#include "import/reader.h"

#include <string.h>
#include <strings.h>

enum { TITLE_SIZE = 80, HEADER_SIZE = 84, FACET_SIZE = 50, SNIFFED_BYTES = 4096 };

static size_t stated_count(const char *bytes)
{
    uint32_t count;
    memcpy(&count, bytes + TITLE_SIZE, sizeof count);
    return count;
}

bool fem_fits_binary_stl(const char *bytes, size_t size)
{
    return size > HEADER_SIZE && HEADER_SIZE + FACET_SIZE * stated_count(bytes) == size;
}

static bool has_text_facet(const char *bytes, size_t size)
{
    fem_lines lines;
    fem_lines_from(&lines, bytes, FEM_MIN(size, (size_t)SNIFFED_BYTES), "");
    bool found = false;
    while (!found && fem_lines_next(&lines))
        for (const char *word; (word = fem_lines_word(&lines));)
            found |= strcasecmp(word, "endloop") == 0 || strcasecmp(word, "endfacet") == 0;
    fem_lines_close(&lines);
    return found;
}

/* A title may start with "solid" in either kind, but no real count has four printable bytes. */
static bool is_binary(const char *bytes, size_t size)
{
    return fem_fits_binary_stl(bytes, size) ||
           (size >= HEADER_SIZE && (unsigned char)bytes[HEADER_SIZE - 1] < '\t' &&
            !has_text_facet(bytes, size));
}

static fem_status add_facet(fem_import *in, const fem_vec3 corners[3], fem_error *err)
{
    for (int i = 0; i < 3; i++)
        FEM_PUSH(in->polygon, (fem_corner){.position = corners[i]});
    return fem_import_end_polygon(in, FEM_NONE, err);
}

static fem_status read_binary(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    size_t count = stated_count(bytes), present = (size - HEADER_SIZE) / FACET_SIZE;
    if (count == 0) /* left so by writers that stream */
        count = present;
    if (count > present)
        return fem_fail(err, FEM_BAD_INPUT, "%s ends after %zu of its %zu triangles", in->name,
                        present, count);
    for (size_t t = 0; t < count; t++) {
        float facet[4][3]; /* a normal, then the corners */
        memcpy(facet, bytes + HEADER_SIZE + FACET_SIZE * t, sizeof facet);
        fem_vec3 corners[3];
        for (int i = 0; i < 9; i++)
            corners[i / 3].at[i % 3] = fem_float_to_decimal(facet[1 + i / 3][i % 3]);
        FEM_TRY(add_facet(in, corners, err));
    }
    return FEM_OK;
}

static fem_status read_text(fem_import *in, fem_lines *lines, fem_error *err)
{
    fem_vec3 corners[3];
    size_t count = 0; /* in this loop */
    while (fem_lines_next(lines))
        for (const char *word; (word = fem_lines_word(lines));) {
            if (strcasecmp(word, "solid") == 0 || strcasecmp(word, "endsolid") == 0)
                break; /* a name follows */
            if (strcasecmp(word, "endloop") == 0 || strcasecmp(word, "endfacet") == 0) {
                if (count == 1 || count == 2)
                    return fem_lines_fail(lines, err, "a facet has only %zu vertices", count);
                count = 0;
            } else if (strcasecmp(word, "vertex") == 0) {
                FEM_TRY(fem_read_position(&corners[FEM_MIN(count, 2U)], lines, err));
                if (++count >= 3) {
                    FEM_TRY(add_facet(in, corners, err));
                    corners[1] = corners[2];
                }
            }
        }
    return count ? fem_lines_fail(lines, err, "the file ends inside a facet") : FEM_OK;
}

fem_status fem_read_stl(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    if (is_binary(bytes, size))
        return read_binary(in, bytes, size, err);
    fem_lines lines;
    fem_lines_from(&lines, bytes, size, in->name);
    fem_status status = read_text(in, &lines, err);
    fem_lines_close(&lines);
    return status;
}
