#include "import/stream.h"

#include "body/scene.h"

#include <errno.h>
#include <string.h>

bool fem_bytes_are_stream(const char *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "\211FEM", 4) == 0;
}

static fem_status take_surface(fem_model *model, fem_scene *scene, const char *name, fem_error *err)
{
    if (scene->recorded)
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s is a recording, not a model: pick a frame with femexport --frame N "
                        "--format obj",
                        name);
    if (scene->bodies.count > 1)
        return fem_fail(err, FEM_BAD_INPUT,
                        "%s has %zu bodies, and a model is one: give them one at a time", name,
                        scene->bodies.count);
    fem_body *body = &scene->bodies.items[0];
    fem_name_copy(model->name, body->name);
    FEM_TRY(fem_body_get(body, &fem_surface_chunk, &model->surface, err));
    fem_chunk own = *fem_body_part(body, &fem_surface_chunk);
    own.data = fem_pool_adopt(&model->pool, fem_copy(own.data, own.size, 1));
    FEM_TRY(fem_record_decode(&model->surface, &fem_surface_chunk.layout, &own, err));
    model->history = scene->global_chunks;
    scene->global_chunks = (fem_chunks){0};
    return FEM_OK;
}

fem_status fem_model_from_stream(fem_model *model, const char *bytes, size_t size, const char *name,
                                 fem_error *err)
{
    fem_reader reader = {.file = fmemopen((char *)bytes, size, "rb"), .name = name};
    if (!reader.file)
        return fem_fail(err, FEM_SYSTEM, "cannot read %s: %s", name, strerror(errno));
    fem_scene scene = {0};
    fem_status status = fem_scene_read(&scene, &reader, err);
    (void)fclose(reader.file);
    if (status == FEM_OK)
        status = take_surface(model, &scene, name, err);
    fem_scene_free(&scene);
    return status;
}

fem_chunks fem_model_history(const fem_model *model)
{
    fem_chunks copies = {0};
    for (size_t i = 0; i < model->history.count; i++)
        FEM_PUSH(copies, fem_chunk_copy(&model->history.items[i]));
    return copies;
}
