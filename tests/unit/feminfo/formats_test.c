/* The pages in formats/ give each field's name, type and width as the code has them. Runs in the
 * top folder. That no chunk is missing from this list is checked by tests/cli/formats.bats. */
#include "base/text.h"
#include "body/frame.h"
#include "chunks.h"
#include "common/testing.h"

#include <glob.h>

static char *read_pages(void)
{
    fem_text pages = {0};
    glob_t found;
    EXPECT(glob("formats/*.md", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "r");
        EXPECT(file);
        for (char line[256]; fgets(line, sizeof line, file);)
            fem_text_add(&pages, "%s", line);
        fclose(file);
    }
    globfree(&found);
    EXPECT(pages.items);
    return pages.items;
}

static bool has_row(const char *text, const fem_field *field)
{
    static const struct {
        const char *name;
        size_t size;
    } types[] = {[FEM_U8] = {"u8", 1},
                 [FEM_U32] = {"u32", 4},
                 [FEM_U64] = {"u64", 8},
                 [FEM_F32] = {"f32", 4},
                 [FEM_F64] = {"f64", 8}};
    char row[80];
    EXPECT(types[field->type].size > 0);
    size_t width = field->row_size / types[field->type].size;
    if (width == 1)
        snprintf(row, sizeof row, "\n| `%s` | %s |", field->name, types[field->type].name);
    else
        snprintf(row, sizeof row, "\n| `%s` | %s x %zu |", field->name, types[field->type].name,
                 width);
    return strstr(text, row) != NULL;
}

/* From the chunk's heading to the next of that level; free() it. */
static char *section_of(const char *pages, const char *tag)
{
    char heading[16];
    snprintf(heading, sizeof heading, "# %s:", tag);
    const char *start = strstr(pages, heading);
    FAIL_UNLESS(start, "no page has the heading '%s'", heading);
    const char *end = strstr(start, "\n## ");
    return fem_format("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
}

/* A chunk that embeds a surface or a collision mesh may refer to their fields. */
static void expect_documented(const char *pages, const fem_layout *layout)
{
    char *own = section_of(pages, layout->tag), *surface = section_of(pages, "SURF"),
         *collision_mesh = section_of(pages, "HULL");
    for (size_t f = 0; f < layout->field_count; f++) {
        const fem_field *field = &layout->fields[f];
        FAIL_UNLESS(has_row(own, field) || (strstr(own, "SURF") && has_row(surface, field)) ||
                        (strstr(own, "HULL") && has_row(collision_mesh, field)),
                    "%s: the field '%s' is missing from its page, or has another type there",
                    layout->tag, field->name);
    }
    free(own);
    free(surface);
    free(collision_mesh);
}

static void test_every_field_is_on_its_page(void **state)
{
    (void)state;
    char *pages = read_pages();
    for (const fem_chunk_type *const *part = KNOWN_CHUNKS; *part; part++)
        expect_documented(pages, &(*part)->layout);
    expect_documented(pages, &fem_frame_layout);
    expect_documented(pages, &fem_split_layout);
    free(pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_field_is_on_its_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
