#include "spool.h"

#include "tool/temporary.h"

static const char NAME[] = "the copy of the recording";

static bool may_tear(const fem_scene *scene)
{
    bool any = false;
    for (size_t b = 0; b < scene->bodies.count; b++)
        any |= fem_body_has(&scene->bodies.items[b], &fem_tears_chunk);
    return any;
}

fem_status fem_spool_fill(fem_spool *spool, const fem_scene *scene, fem_reader *reader,
                          fem_error *err)
{
    if (!scene->recorded || !may_tear(scene))
        return FEM_OK;
    FEM_TRY(fem_playback_start(&spool->playback, scene, err));
    FEM_TRY(fem_scratch_open(&spool->file, err));
    fem_writer writer = {.file = spool->file, .name = NAME};
    fem_chunk chunk = {0};
    fem_status status = FEM_OK;
    for (bool done = false; status == FEM_OK;) {
        spool->status = fem_reader_next(reader, &chunk, &done, &spool->damage);
        if (done || spool->status != FEM_OK)
            break;
        status = fem_writer_put(&writer, &chunk, err);
        if (status == FEM_OK && fem_chunk_is(&chunk, fem_split_layout.tag))
            status = fem_playback_apply(&spool->playback, &chunk, err);
    }
    fem_chunk_free(&chunk);
    return status == FEM_OK ? fem_writer_end(&writer, err) : status;
}

fem_status fem_spool_forward(fem_spool *spool, fem_reader *reader, fem_writer *writer,
                             fem_error *err)
{
    if (!spool->file)
        return fem_stream_forward(reader, writer, err);
    rewind(spool->file);
    FEM_TRY(fem_stream_forward(&(fem_reader){.file = spool->file, .name = NAME}, writer, err));
    *err = spool->damage;
    return spool->status;
}

void fem_spool_free(fem_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    fem_playback_free(&spool->playback);
}
