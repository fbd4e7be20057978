/* Files of tetrahedra: a .node file, a form feed and its .ele file; or a .msh or .vtk file. */
#include "common/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = size == 0 ? "f" : data[0] == '$' ? "f.msh" : data[0] == '#' ? "f.vtk" : NULL;
    if (!name) {
        const uint8_t *elements;
        size_t element_size;
        size = fuzz_split(data, size, &elements, &element_size);
        free(fuzz_write("f.ele", elements, element_size));
        name = "f.node";
    }
    char *path = fuzz_write(name, data, size);
    fuzz_program(4, (char *[]){"mesh2tet", "--res", "2", path, NULL});
    free(path);
    return 0;
}
