/* Both kinds of STL are written again as binary, with a blank header and nothing after the end. */
#include "import/clean.h"

#include <string.h>
#include <strings.h>

enum { TITLE_SIZE = 80, HEADER_SIZE = 84, FACET_SIZE = 50 };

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

/* A title may start with "solid" in either kind, but no real count has four printable bytes. */
static bool is_binary(const char *bytes, size_t size)
{
    bool is_utf16 = size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    return fem_fits_binary_stl(bytes, size) ||
           (size >= HEADER_SIZE && !is_utf16 && (unsigned char)bytes[HEADER_SIZE - 1] < '\t');
}

static fem_status copy_binary(fem_cleaned *out, const char *bytes, size_t size, fem_error *err)
{
    size_t count = stated_count(bytes), present = (size - HEADER_SIZE) / FACET_SIZE;
    if (count == 0) /* left so by writers that stream */
        count = present;
    if (count > present)
        return fem_fail(err, FEM_BAD_INPUT, "%s ends after %zu of its %zu triangles", out->name,
                        present, count);
    fem_clean_add(out, bytes + HEADER_SIZE, FACET_SIZE * count);
    out->face_count = count;
    return FEM_OK;
}

static void add_facet(fem_cleaned *out, const fem_vec3 corners[3])
{
    float facet[5][3] = {{0}}; /* a normal, the corners, and room for the two spare bytes */
    for (int i = 0; i < 3; i++)
        fem_to_floats(facet[i + 1], fem_clean_vertex(out, corners[i]));
    fem_clean_add(out, facet, FACET_SIZE);
    out->face_count++;
}

static fem_status copy_text(fem_cleaned *out, fem_lines *lines, fem_error *err)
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
                FEM_TRY(fem_clean_read_vector(&corners[FEM_MIN(count, 2U)], lines, err));
                if (++count >= 3) {
                    add_facet(out, corners);
                    corners[1] = corners[2];
                }
            }
        }
    return count ? fem_lines_fail(lines, err, "the file ends inside a facet") : FEM_OK;
}

fem_status fem_clean_stl(fem_cleaned *out, const char *bytes, size_t size, fem_error *err)
{
    fem_status status;
    out->format = "stl";
    out->flat_normals = true;
    fem_clean_add(out, (char[HEADER_SIZE]){0}, HEADER_SIZE);
    if (is_binary(bytes, size)) {
        status = copy_binary(out, bytes, size, err);
    } else {
        fem_lines lines;
        fem_lines_from(&lines, bytes, size, out->name);
        status = copy_text(out, &lines, err);
        fem_lines_close(&lines);
    }
    uint32_t count = (uint32_t)out->face_count;
    memcpy(out->bytes.items + TITLE_SIZE, &count, sizeof count);
    return status;
}
