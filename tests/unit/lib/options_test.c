#include "common/testing.h"
#include "tool/options.h"

typedef struct {
    bool loud, has_size;
    double size, mass;
    size_t count;
    const char *title;
    fem_vec3 place;
    char history[200], operands[200];
} choices;

/* Splits `line` at each '|'. */
static fem_status parse(choices *got, const char *line, fem_error *err)
{
    static char words[200];
    char *argv[20] = {"tool"}, *rest = NULL;
    int argc = 1;
    snprintf(words, sizeof words, "%s", line);
    for (char *word = strtok_r(words, "|", &rest); word; word = strtok_r(NULL, "|", &rest))
        argv[argc++] = word;
    *got = (choices){0};
    const fem_option options[] = {
        {"loud", NULL, "", fem_option_flag, .target = &got->loud, .letter = 'l'},
        {"size", "S", "", fem_option_real, .target = &got->size, .low = -5, .high = 5,
         .given = &got->has_size},
        {"mass", "M", "", fem_option_positive, .target = &got->mass},
        {"count", "N", "", fem_option_count, .target = &got->count, .unrecorded = true},
        {"title", "T", "", fem_option_text, .target = &got->title},
        {"place", "x,y,z", "", fem_option_vector, .target = &got->place},
        {0}};
    fem_operands operands = {0};
    fem_text history = {0};
    fem_status status = fem_options_parse((const fem_option *[]){options, NULL}, argc, argv,
                                          &operands, &history, err);
    snprintf(got->history, sizeof got->history, "%s", history.items ? history.items : "");
    for (size_t i = 0, used = 0; i < operands.count; i++)
        used += (size_t)snprintf(got->operands + used, sizeof got->operands - used, "%s|",
                                 operands.items[i]);
    free(operands.items);
    free(history.items);
    return status;
}

static void test_every_spelling_gives_the_same_history(void **state)
{
    (void)state;
    fem_error err;
    choices got;
    EXPECT_OK(parse(&got, "a|--size|-2|-l|--place=1,2,-3|--count|1e3|-|--|--mass", &err));
    EXPECT(got.loud && got.has_size && got.size == -2 && got.count == 1000 && got.place.z == -3);
    assert_string_equal(got.history, " --size -2 --loud --place 1,2,-3");
    assert_string_equal(got.operands, "a|-|--mass|");
}

static void test_history_is_quoted_for_a_shell(void **state)
{
    (void)state;
    fem_error err;
    choices got;
    EXPECT_OK(parse(&got, "--title=it's $HOME=x", &err));
    assert_string_equal(got.title, "it's $HOME=x");
    assert_string_equal(got.history, " --title 'it'\\''s $HOME=x'");
}

static void test_a_wrong_option_is_named_with_what_was_expected(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"--siz|1", "unknown option --siz"},
        {"-x", "unknown option -x"},
        {"--=", "unknown option"},
        {"--size", "--size needs a value"},
        {"--loud=1", "takes no value"},
        {"--size|6", "--size 6: expected a value from -5 to 5"},
        {"--size|nan", "expected a number"},
        {"--mass|0", "above 0"},
        {"--count|1.5", "whole number"},
        {"--count|-1", "whole number"},
        {"--count|1e30", "whole number"},
        {"--place|1,2", "three numbers"},
        {"--title=", "empty"},
    };
    fem_error err;
    choices got;
    for (size_t i = 0; i < FEM_COUNT(cases); i++)
        EXPECT_FAILURE(parse(&got, cases[i][0], &err), FEM_USAGE, cases[i][1]);
}

static void test_a_wrong_choice_lists_the_right_ones(void **state)
{
    (void)state;
    const struct {
        const char *name;
        int value;
    } table[] = {{"one", 1}, {"two", 2}};
    fem_error err;
    size_t row = 0;
    EXPECT_OK(FEM_CHOOSE(&row, "two", table, &err));
    EXPECT(table[row].value == 2);
    EXPECT_FAILURE(FEM_CHOOSE(&row, "three", table, &err), FEM_USAGE, "one, two");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_gives_the_same_history),
        cmocka_unit_test(test_history_is_quoted_for_a_shell),
        cmocka_unit_test(test_a_wrong_option_is_named_with_what_was_expected),
        cmocka_unit_test(test_a_wrong_choice_lists_the_right_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
