#include "body/scene.h"

#include "base/text.h"
#include "body/shared_parts.h"

#include <string.h>

static const fem_field RUN_FIELDS[] = {
    FEM_VALUE(fem_run, "fps", fps, FEM_F64),
    FEM_VALUE(fem_run, "gravity", gravity, FEM_F64),
    FEM_VALUE(fem_run, "floor", floor, FEM_F64),
    FEM_VALUE(fem_run, "has_floor", has_floor, FEM_U32),
    FEM_VALUE(fem_run, "is_static", is_static, FEM_U32),
    FEM_VALUE(fem_run, "planned_frames", planned_frames, FEM_U64),
};
static const fem_layout RUN = FEM_LAYOUT("RUN ", 1, fem_run, RUN_FIELDS);

static fem_status open_run(fem_scene *scene, fem_chunk *chunk, fem_error *err)
{
    FEM_TRY(fem_record_decode(&scene->run, &RUN, chunk, err));
    if (!(scene->run.fps > 0))
        return fem_fail(err, FEM_BAD_INPUT, "the recording has %g frames a second, expected > 0",
                        scene->run.fps);
    scene->recorded = true;
    scene->run_chunk = *chunk;
    *chunk = (fem_chunk){0};
    return FEM_OK;
}

/* `body_stream` is the stream in which the last body began: a body ends with its stream. */
static fem_status store_chunk(fem_scene *scene, fem_chunk *chunk, const fem_reader *reader,
                              size_t *body_stream, fem_part_reader *parts, fem_error *err)
{
    if (fem_chunk_is(chunk, RUN.tag))
        return open_run(scene, chunk, err);
    if (fem_chunk_is(chunk, "BODY")) {
        fem_body body;
        FEM_TRY(fem_body_open(&body, chunk, err));
        FEM_PUSH(scene->bodies, body);
        *body_stream = reader->stream_count;
        return FEM_OK;
    }
    bool in_body = scene->bodies.count > 0 && *body_stream == reader->stream_count &&
                   !fem_chunk_is(chunk, "HIST");
    if (in_body) {
        fem_chunk part;
        FEM_TRY(fem_part_take(parts, &part, chunk, reader->stream_count, err));
        FEM_PUSH(scene->bodies.items[scene->bodies.count - 1].chunks, part);
        return FEM_OK;
    }
    if (chunk->is_patch)
        return fem_fail(err, FEM_BAD_INPUT, "malformed %s chunk: it may not be a patch",
                        chunk->tag);
    FEM_PUSH(scene->global_chunks, *chunk);
    *chunk = (fem_chunk){0};
    return FEM_OK;
}

fem_status fem_scene_read(fem_scene *scene, fem_reader *reader, fem_error *err)
{
    fem_chunk chunk = {0};
    fem_status status = FEM_OK;
    size_t body_stream = 0;
    fem_part_reader parts = {0};
    for (bool done = false; status == FEM_OK && !done && !scene->recorded;) {
        status = fem_reader_next(reader, &chunk, &done, err);
        if (status == FEM_OK && !done)
            status = store_chunk(scene, &chunk, reader, &body_stream, &parts, err);
    }
    fem_part_reader_free(&parts);
    fem_chunk_free(&chunk);
    if (status == FEM_OK && scene->bodies.count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "no body in this stream: make one with mesh2tet");
    return status;
}

static fem_status write_bodies(const fem_scene *scene, fem_part_writer *parts, fem_writer *writer,
                               fem_error *err)
{
    for (size_t b = 0; b < scene->bodies.count; b++) {
        const fem_chunks *chunks = &scene->bodies.items[b].chunks;
        FEM_TRY(fem_writer_put(writer, &chunks->items[0], err));
        for (size_t i = 1; i < chunks->count; i++)
            FEM_TRY(fem_part_put(parts, &chunks->items[i], writer, err));
    }
    return FEM_OK;
}

fem_status fem_scene_write(const fem_scene *scene, fem_writer *writer, fem_error *err)
{
    for (size_t i = 0; i < scene->global_chunks.count; i++)
        FEM_TRY(fem_writer_put(writer, &scene->global_chunks.items[i], err));
    fem_part_writer parts = {0};
    fem_status status = write_bodies(scene, &parts, writer, err);
    fem_part_writer_free(&parts);
    FEM_TRY(status);
    return scene->recorded ? fem_writer_put(writer, &scene->run_chunk, err) : FEM_OK;
}

fem_status fem_scene_check_name(const fem_scene *scene, const char *name, fem_error *err)
{
    const fem_body *bodies = scene->bodies.items;
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (strcmp(bodies[b].name, name) == 0)
            return FEM_OK;
    fem_text names = {0};
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (b == 0 || strcmp(bodies[b].name, bodies[b - 1].name) != 0)
            fem_text_add(&names, "%s'%s'", b ? ", " : "", bodies[b].name);
    fem_error_set(err, "no body is named '%.256s': this stream has %s", name,
                  names.items ? names.items : "none");
    fem_free(names.items);
    return FEM_BAD_INPUT;
}

void fem_scene_add_history(fem_scene *scene, const char *command)
{
    size_t size = strlen(command);
    fem_chunk chunk = {"HIST", 1, .data = fem_copy(command, size, 1), .size = size,
                       .capacity = size};
    fem_chunk_seal(&chunk);
    FEM_PUSH(scene->global_chunks, chunk);
}

void fem_scene_set_run(fem_scene *scene, const fem_run *run)
{
    scene->recorded = true;
    scene->run = *run;
    fem_record_encode(&scene->run_chunk, &RUN, run);
}

void fem_scene_free(fem_scene *scene)
{
    for (size_t i = 0; i < scene->bodies.count; i++)
        fem_body_free(&scene->bodies.items[i]);
    for (size_t i = 0; i < scene->global_chunks.count; i++)
        fem_chunk_free(&scene->global_chunks.items[i]);
    fem_free(scene->bodies.items);
    fem_free(scene->global_chunks.items);
    fem_chunk_free(&scene->run_chunk);
    *scene = (fem_scene){0};
}
