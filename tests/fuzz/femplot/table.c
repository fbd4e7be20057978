/* Tables, as far as the script for gnuplot. */
#include "common/fuzz.h"
#include "script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = size ? fmemopen((void *)data, size, "rb") : NULL;
    if (!file)
        return 0;
    table_set set = {0};
    chart c = {0};
    fem_error err = {0};
    fem_status status = table_set_read(&set, file, "f", &err);
    if (status == FEM_OK && table_find(&set.tables.items[0], "job") != FEM_NONE)
        status = table_set_group(&set, "job", &err);
    if (status == FEM_OK)
        status = chart_build(&c, &set, &(chart_request){.log_y = size % 2}, &err);
    if (status == FEM_OK)
        free(script_write(&c, (chart_canvas){.medium = MEDIUM_SVG}).items);
    fuzz_expect_message(status, &err);
    chart_free(&c);
    table_set_free(&set);
    fclose(file);
    return 0;
}
