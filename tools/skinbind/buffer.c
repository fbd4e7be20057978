#include "buffer.h"

#include "tool/temporary.h"

static const char NAME[] = "the copy of the recording";

static bool may_tear(const fem_scene *scene)
{
    bool any = false;
    for (size_t b = 0; b < scene->bodies.count; b++)
        any |= fem_body_has(&scene->bodies.items[b], &fem_tears_chunk);
    return any;
}

fem_status buffer_fill(recording_buffer *buffer, const fem_scene *scene, fem_reader *reader,
                       fem_error *err)
{
    if (!scene->recorded || !may_tear(scene))
        return FEM_OK;
    FEM_TRY(fem_playback_start(&buffer->playback, scene, err));
    FEM_TRY(fem_scratch_open(&buffer->file, err));
    fem_writer writer = {.file = buffer->file, .name = NAME};
    fem_chunk chunk = {0};
    fem_status status = FEM_OK;
    for (bool done = false; status == FEM_OK;) {
        buffer->status = fem_reader_next(reader, &chunk, &done, &buffer->damage);
        if (done || buffer->status != FEM_OK)
            break;
        status = fem_writer_put(&writer, &chunk, err);
        if (status == FEM_OK && fem_chunk_is(&chunk, fem_split_layout.tag))
            status = fem_playback_apply(&buffer->playback, &chunk, err);
    }
    fem_chunk_free(&chunk);
    return status == FEM_OK ? fem_writer_end(&writer, err) : status;
}

fem_status buffer_forward(recording_buffer *buffer, fem_reader *reader, fem_writer *writer,
                          fem_error *err)
{
    if (!buffer->file)
        return fem_stream_forward(reader, writer, err);
    rewind(buffer->file);
    FEM_TRY(fem_stream_forward(&(fem_reader){.file = buffer->file, .name = NAME}, writer, err));
    *err = buffer->damage;
    return buffer->status;
}

void buffer_free(recording_buffer *buffer)
{
    if (buffer->file)
        fclose(buffer->file);
    fem_playback_free(&buffer->playback);
}
