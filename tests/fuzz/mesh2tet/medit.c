/* A Medit file. Any other .mesh would go to Assimp. */
#include "common/fuzz.h"
#include "import/volume/volume.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!fem_is_volume_file(NULL, (const char *)data, size))
        return 0;
    char *path = fuzz_write("f.mesh", data, size);
    fuzz_program(4, (char *[]){"mesh2tet", "--res", "2", path, NULL});
    free(path);
    return 0;
}
