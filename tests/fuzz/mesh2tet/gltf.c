/* glTF 2 and GLB, without what is left to Assimp. */
#include "common/fuzz.h"
#include "import/gltf/parts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = fuzz_write("f.gltf", "", 0);
    fem_model model = {0};
    fem_import in = {.model = &model, .path = path, .name = path};
    fem_gltf g;
    fem_error err = {0};
    fem_status status = fem_gltf_open(&g, &in, (const char *)data, size, &err);
    if (status == FEM_OK) {
        fem_gltf_add_materials(&g);
        status = fem_gltf_add_scene(&g, &err);
    }
    fuzz_expect_message(status, &err);
    fem_gltf_close(&g);
    fem_import_free(&in);
    fem_model_free(&model);
    free(path);
    return 0;
}
