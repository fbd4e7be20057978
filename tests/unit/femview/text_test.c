/* Numbers and letters on the picture. */
#include "common/testing.h"
#include "hud/font.h"
#include "hud/panels.h"

static void test_quantities_take_the_prefix_of_their_scale(void **state)
{
    (void)state;
    assert_string_equal(label_quantity(1.25e6, 5e6, "Pa").text, "1.25 MPa");
    assert_string_equal(label_quantity(2.5e5, 1e6, "Pa").text, "0.25 MPa");
    assert_string_equal(label_quantity(999.9, 999.9, "Pa").text, "1 kPa");
    assert_string_equal(label_quantity(4e-5, 4e-5, "m").text, "40 \xC2\xB5m");
    assert_string_equal(label_quantity(0, 0, "m/s").text, "0 m/s");
    assert_string_equal(label_quantity(0.125, 0.5, "%").text, "12.5 %");
    assert_string_equal(label_time(0.5, 60).text, "0.50 s");
    assert_string_equal(label_time(0.0002, 5000).text, "0.0002 s");
}

static void test_every_glyph_is_drawn_and_stays_in_its_cell(void **state)
{
    (void)state;
    font letters = font_make();
    const int side = FONT_CELL_TEXELS, row = FONT_COLUMNS * side;
    for (int g = 1; g < GLYPH_COUNT; g++) {
        const uint8_t *cell = letters.texels + side * (g / FONT_COLUMNS * row + g % FONT_COLUMNS);
        int inked = 0;
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                bool edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;
                inked += cell[y * row + x] < 50;
                FAIL_UNLESS(!edge || cell[y * row + x] > 200, "glyph %c spills", g + FIRST_GLYPH);
            }
        EXPECT(inked > 20);
    }
    free(letters.texels);
}

static void test_other_alphabets_become_question_marks(void **state)
{
    (void)state;
    const char *text = "\xE5\x85\x94\xC2\xB5\n\xF0";
    EXPECT(font_next_glyph(&text) == '?' - FIRST_GLYPH);
    EXPECT(font_next_glyph(&text) == GLYPH_COUNT - 1);
    EXPECT(font_next_glyph(&text) == '?' - FIRST_GLYPH);
    EXPECT(font_next_glyph(&text) == '?' - FIRST_GLYPH);
    EXPECT(*text == '\0');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_quantities_take_the_prefix_of_their_scale),
        cmocka_unit_test(test_every_glyph_is_drawn_and_stays_in_its_cell),
        cmocka_unit_test(test_other_alphabets_become_question_marks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
