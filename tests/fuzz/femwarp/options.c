/* Deformers, and the files of lattices, wires and drags. */
#include "common/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_command(data, size);
    return 0;
}
