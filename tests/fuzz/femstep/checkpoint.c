/* What femstep reads of a scene, and the state in a checkpoint. */
#include "common/fuzz.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = fuzz_write_stream(data, size);
    if (!freopen(path, "rb", stdin))
        abort();
    fuzz_program(4, (char *[]){"femstep", "--resume=-", "--frames=0", "--threads=1", NULL});
    free(path);
    return 0;
}
