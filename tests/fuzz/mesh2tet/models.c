/* OBJ, OFF, PLY and STL, and the repair and meshing of what they hold. */
#include "common/fuzz.h"
#include "import/format.h"
#include "import/model.h"

#include <string.h>

/* Meshing takes a hundred times as long as reading. */
enum { MESHED_ONE_IN = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *format = fem_sniff_format((const char *)data, size);
    bool ours = !strcmp(format, "off") || !strcmp(format, "ply") || !strcmp(format, "stl");
    char *name = fem_format("f.%s", ours ? format : "obj"), *path = fuzz_write(name, data, size);
    fem_model model = {0};
    fem_error err = {0};
    fuzz_expect_message(fem_model_read(&model, path, &err), &err);
    fem_model_free(&model);
    if (size % MESHED_ONE_IN == 0)
        fuzz_program(3, (char *[]){"mesh2tet", "--res=2", path, NULL});
    free(path);
    free(name);
    return 0;
}
