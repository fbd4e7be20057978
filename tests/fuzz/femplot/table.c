/* Tables, as far as the script for gnuplot. */
#include "common/fuzz.h"
#include "script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fem_lines lines;
    fem_lines_from(&lines, (const char *)data, size, "f");
    fem_tables set = {0};
    chart c = {0};
    fem_error err = {0};
    fem_status status = fem_tables_parse(&set, &lines, FEM_TABLE_OF_NUMBERS, &err);
    if (status == FEM_OK && set.tables.count == 0)
        status = fem_fail(&err, FEM_BAD_INPUT, "no rows");
    if (status == FEM_OK && fem_table_find(&set.tables.items[0], "job") != FEM_NONE)
        status = runs_group(&set, "job", &err);
    if (status == FEM_OK)
        status = chart_build(&c, &set, &(chart_request){.log_y = size % 2}, &err);
    if (status == FEM_OK)
        free(script_write(&c, (chart_canvas){.medium = MEDIUM_SVG}).items);
    fuzz_expect_message(status, &err);
    chart_free(&c);
    fem_tables_free(&set);
    fem_lines_close(&lines);
    return 0;
}
