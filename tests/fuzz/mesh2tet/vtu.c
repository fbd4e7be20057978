/* VTK's XML files. */
#include "common/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = fuzz_write("f.vtu", data, size);
    fuzz_program(4, (char *[]){"mesh2tet", "--res", "2", path, NULL});
    free(path);
    return 0;
}
