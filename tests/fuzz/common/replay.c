/* Stands in for libFuzzer: gives a target each of the files that are named. */
#include "base/lines.h"
#include "common/fuzz.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fem_text bytes = {0};
        fem_error err;
        fem_status status = fem_read_file(&bytes, argv[i], &err);
        fprintf(stderr, "%s\n", status == FEM_OK ? argv[i] : err.message);
        if (status == FEM_OK)
            LLVMFuzzerTestOneInput((const uint8_t *)bytes.items, bytes.count);
        free(bytes.items);
        if (status != FEM_OK)
            return 1;
    }
    return 0;
}
