#include "base/lines.h"
#include "base/unicode.h"
#include "common/testing.h"

#define TEXT(literal)                                                                              \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

static void test_every_spelling_gives_the_same_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        size_t size;
    } texts[] = {TEXT("0.5 -2 30"),
                 TEXT("\xef\xbb\xbf# title\r\n\r\n\t.5\t-2\t3e1  # remark\r\n\x1a"),
                 TEXT("\r0.5,-2,+30\r"),
                 TEXT("0.5, -2, 30\n"),
                 TEXT("0,5 -2,0 30\n"),
                 TEXT("0,5;-2;30;\n"),
                 TEXT("0.5\xc2\xa0-2 30\n"),
                 TEXT("\xff\xfe.\0005\0 \0-\0002\0 \0003\0000\0\n\0")};
    for (size_t i = 0; i < FEM_COUNT(texts); i++) {
        fem_lines lines;
        fem_error err;
        fem_vec3 v;
        fem_lines_from(&lines, texts[i].bytes, texts[i].size, "text");
        EXPECT(fem_lines_next(&lines));
        EXPECT_OK(fem_lines_numbers(&lines, v.at, 3, 3, NULL, &err));
        EXPECT_NEAR_VEC(v, fem_vec(0.5, -2, 30), 0);
        EXPECT(!fem_lines_next(&lines));
        fem_lines_close(&lines);
    }
}

static void test_utf16_becomes_utf8(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        size_t size;
    } texts[] = {TEXT("\xff\xfe\xe9\0\x3d\xd8\x30\xdc\x3d\xd8z\0"),
                 TEXT("\xfe\xff\0\xe9\xd8\x3d\xdc\x30\xdc\x30\0z\n")};
    for (size_t i = 0; i < FEM_COUNT(texts); i++) {
        fem_lines lines;
        fem_lines_from(&lines, texts[i].bytes, texts[i].size, "text");
        assert_string_equal(lines.text.items, "\xc3\xa9\xf0\x9f\x90\xb0?z");
        fem_lines_close(&lines);
    }
}

static void test_only_printable_utf8_is_kept(void **state)
{
    (void)state;
    /* A tab, an overlong slash, a surrogate, a C1 control, U+110000 and a sequence cut short. */
    char *clean = fem_printable("\xc3\xa9\xf0\x9f\x90\xb0\t|\xc0\xaf|\xed\xa0\x80|\xc2\x85|"
                                "\xf4\x90\x80\x80|\xe2\x82");
    assert_string_equal(clean, "\xc3\xa9\xf0\x9f\x90\xb0?|??|???|??|????|??");
    free(clean);
}

static void test_errors_name_the_line(void **state)
{
    (void)state;
    const char text[] = "1 2\r\n\r\n1 nan 3\n1 2 3 4\n";
    fem_lines lines;
    fem_error err;
    double numbers[3];
    fem_lines_from(&lines, text, sizeof text - 1, "a.txt");
    const char *const complaints[] = {"a.txt, line 1: expected 3 numbers, found 2",
                                      "line 3: expected a finite number, found 'nan'",
                                      "line 4: expected 3 numbers, found 4"};
    for (size_t i = 0; i < FEM_COUNT(complaints); i++) {
        EXPECT(fem_lines_next(&lines));
        EXPECT_FAILURE(fem_lines_numbers(&lines, numbers, 3, 3, NULL, &err), FEM_BAD_INPUT,
                       complaints[i]);
    }
    EXPECT_FAILURE(fem_lines_number(&lines, numbers, &err), FEM_BAD_INPUT, "ends");
    fem_lines_close(&lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_gives_the_same_numbers),
        cmocka_unit_test(test_utf16_becomes_utf8),
        cmocka_unit_test(test_only_printable_utf8_is_kept),
        cmocka_unit_test(test_errors_name_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
