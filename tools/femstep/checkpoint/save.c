#include "checkpoint/save.h"

#include "checkpoint/pieces.h"
#include "checkpoint/run_state.h"
#include "tool/output.h"

#include <sys/stat.h>

/* By the clock, checkpoints are at least this far apart [s], and take this share of the run. */
static const double MIN_INTERVAL = 2, COST_SHARE = 0.01;

fem_status fem_saver_start(fem_saver *saver, fem_error *err)
{
    struct stat about;
    saver->due = fem_clock() + MIN_INTERVAL;
    if (!saver->path)
        return FEM_OK;
    if (!fem_output_is_file(saver->path) &&
        !(stat(saver->path, &about) == 0 && S_ISCHR(about.st_mode)))
        return fem_fail(err, FEM_USAGE, "--checkpoint %s: name a plain file, which can be replaced",
                        saver->path);
    fem_output trial = {0};
    FEM_TRY(fem_output_open(&trial, saver->path, FEM_OUTPUT_CHECKPOINT, err));
    (void)fem_output_close(&trial, FEM_SYSTEM, err); /* which discards it */
    return FEM_OK;
}

static fem_status write_state(const fem_saver *saver, fem_writer *writer, fem_error *err)
{
    const fem_simulation *simulation = saver->simulation;
    const fem_recorder *recorder = saver->recorder;
    fem_scene scene = *simulation->scene; /* a view, with a RUN chunk that plans no more frames */
    scene.run.planned_frames = 0;
    scene.run_chunk = (fem_chunk){0};
    fem_scene_set_run(&scene, &scene.run);
    fem_status status = fem_scene_write(&scene, writer, err);
    fem_chunk_free(&scene.run_chunk);
    FEM_TRY(status);
    FEM_TRY(fem_run_state_save(simulation, saver->control, writer, err));
    for (size_t i = 0; i < recorder->splits.count; i++)
        FEM_TRY(fem_writer_put(writer, &recorder->splits.items[i], err));
    FEM_TRY(fem_writer_put(writer, &recorder->frames.whole, err));
    for (size_t b = 0; b < simulation->body_count; b++) {
        const sim_pieces *pieces = &simulation->world->bodies.items[b]->pieces;
        for (size_t p = 0; p < pieces->count; p++)
            FEM_TRY(fem_piece_save(pieces->items[p], writer, err));
    }
    for (size_t b = simulation->body_count; b < scene.bodies.count; b++) /* unthrown balls */
        FEM_TRY(fem_piece_save(&(sim_piece){0}, writer, err));
    return fem_writer_end(writer, err);
}

fem_status fem_saver_save(fem_saver *saver, fem_error *err)
{
    if (!saver->path)
        return FEM_OK;
    double began = fem_clock();
    fem_output output = {0};
    FEM_TRY(fem_output_open(&output, saver->path, FEM_OUTPUT_CHECKPOINT, err));
    fem_status status =
        write_state(saver, &(fem_writer){.file = output.file, .name = output.name}, err);
    status = fem_output_close(&output, status, err);
    double now = fem_clock();
    saver->due = now + fem_max(MIN_INTERVAL, (now - began) / COST_SHARE);
    return status;
}

bool fem_saver_is_due(const fem_saver *saver)
{
    return saver->path && (saver->every ? saver->simulation->frame % saver->every == 0
                                        : fem_clock() >= saver->due);
}
