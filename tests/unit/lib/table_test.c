#include "common/testing.h"
#include "table/points.h"

#include <stdio.h>
#include <unistd.h>

static fem_status read_points(fem_coordinates *numbers, const char *text, fem_error *err)
{
    const char *scratch = getenv("TMPDIR");
    char *path = fem_format("%s/points-XXXXXX", scratch ? scratch : "/tmp");
    int file = mkstemp(path);
    EXPECT(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text));
    close(file);
    numbers->count = 0;
    fem_status status = fem_coordinates_read(numbers, path, "xyz", 1e9, err);
    unlink(path);
    free(path);
    return status;
}

static void test_every_spelling_gives_the_same_points(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0.5 -2 30\n4 5 6",
        "# the top edge\n0.5,-2,30\n# then the rest\n4 5 6#last\n",
        "#NOTE! 2 points\n### 2\n0,5 -2,0 30 #first\n#7\t8\t9\n\t4\t\t5 6\n",
        "0.5, -2 30\n4;5;6;\n",
        "0.5 -2 30 left end\n4,5,6,\"right, end\"\n",
        "x,y,z,note\n0.5,-2,30,left; or\tso\n4,5,6,\n",
        "x y z\n0.5,-2,30\n4\t\t5\t6\n",
        "x,y,z\n0.5 -2 30\n4 5 6 # it's 5\" long, \"or so\n",
        "Crack;;\n;;\nZ;X;Y\n30;0,5;-2\n6;4;5\n",
        "# time\tx\ty\tz\n0\t0.5\t-2\t30\n1\t4\t5\t6\n",
        "\tid\tx [m]\ty [m]\tz [m]\tnote\n\t#N/A\t0.5\t-2\t30\n\t\t4\t5\t6\t\"a\n\"\"b\"\"\"\n",
    };
    static const double expected[] = {0.5, -2, 30, 4, 5, 6};
    fem_coordinates numbers = {0};
    fem_error err;
    for (size_t i = 0; i < FEM_COUNT(texts); i++) {
        FAIL_UNLESS(read_points(&numbers, texts[i], &err) == FEM_OK, "%zu: %s", i, err.message);
        FAIL_UNLESS(numbers.count == FEM_COUNT(expected), "%zu: %zu numbers", i, numbers.count);
        for (size_t k = 0; k < numbers.count; k++)
            EXPECT_NEAR(numbers.items[k], expected[k], 0);
    }
    free(numbers.items);
}

static void test_no_point_is_lost_or_guessed(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"#N/A 2 3\n1 2 3", "line 1: column 1: '#N/A' is a spreadsheet's error value"},
        {"x;y;z\n#NV;#NV;#NV\n1;2;3", "line 2: column 'x': '#NV'"},
        {"1,2,3\n#¿NOMBRE?,2,3,note", "line 2: column 1"},
        {"1\t2\t3\n1\t2\tErr:502", "line 2: column 3"},
        {"x,y,z\n1,,3", "line 2: column 'y': the cell is empty"},
        {"x,y,z\n,,?\n1,2,3", "line 2: column 'x': the cell is empty"},
        {"x;y;z\n1;2;3\n1;2,5", "line 3: 2 values"},
        {"1\t2\t1,234", "'1,234' may be thousands"},
        {"1 2 3 4", "expected 3 numbers, found 4"},
        {"a b c\n1 2 3", "a header with a column 'x'"},
        {"x (mm),y (mm),z (mm)\n1,2,3", "'x' is in mm"},
        {"1 2 1e10", "too large"},
    };
    fem_coordinates numbers = {0};
    fem_error err;
    for (size_t i = 0; i < FEM_COUNT(faults); i++) {
        FAIL_UNLESS(read_points(&numbers, faults[i][0], &err) == FEM_BAD_INPUT, "%zu is read", i);
        FAIL_UNLESS(strstr(err.message, faults[i][1]), "%zu: %s", i, err.message);
    }
    free(numbers.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_gives_the_same_points),
        cmocka_unit_test(test_no_point_is_lost_or_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
