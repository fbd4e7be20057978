/* The unit of a 3MF file. */
#include "common/fuzz.h"
#include "import/assimp/assimp.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    double metres;
    fem_error err = {0};
    fuzz_expect_message(fem_3mf_unit(&metres, (const char *)data, size, &err), &err);
    return 0;
}
