/* An Abaqus file, then a form feed and the file `g`, which it may include. */
#include "common/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *included;
    size_t included_size;
    size = fuzz_split(data, size, &included, &included_size);
    free(fuzz_write("g", included, included_size));
    char *path = fuzz_write("f.inp", data, size);
    fuzz_program(4, (char *[]){"mesh2tet", "--res", "2", path, NULL});
    free(path);
    return 0;
}
