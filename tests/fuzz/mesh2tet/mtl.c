/* The material file of an OBJ model. */
#include "common/fuzz.h"
#include "import/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char obj[] =
        "mtllib f.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n";
    char *path = fuzz_write("f.mtl", data, size), *obj_path = fem_format("%s.obj", path);
    fem_model model = {0};
    fem_error err = {0};
    fuzz_expect_message(fem_model_parse(&model, obj, sizeof obj - 1, obj_path, &err), &err);
    fem_model_free(&model);
    free(obj_path);
    free(path);
    return 0;
}
