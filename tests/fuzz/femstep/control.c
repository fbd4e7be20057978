/* The lines of --control. */
#include "common/fuzz.h"
#include "control/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fem_lines lines;
    fem_lines_from(&lines, (const char *)data, size, "f");
    while (fem_lines_next(&lines)) {
        fem_command command = {0};
        fem_error err = {0};
        fuzz_expect_message(fem_command_parse(&command, &lines, &err), &err);
        if (!isfinite(fem_length(command.point) + fem_length(command.velocity)))
            abort();
    }
    fem_lines_close(&lines);
    return 0;
}
