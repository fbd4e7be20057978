#include "checkpoint/resume.h"

#include "checkpoint/pieces.h"
#include "checkpoint/run_state.h"
#include "drawn.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static fem_status blame(const fem_resumption *from, fem_status status, fem_error *err)
{
    return status == FEM_OK ? status
                            : fem_fail_within(err, status, "cannot resume from %s", from->path);
}

static fem_status read_start(fem_resumption *from, fem_scene *scene, fem_balls *balls,
                             fem_error *err)
{
    bool done = false;
    FEM_TRY(fem_scene_read(scene, &from->reader, err));
    if (scene->recorded)
        FEM_TRY(fem_reader_next(&from->reader, &from->chunk, &done, err));
    if (done || !fem_chunk_is(&from->chunk, FEM_RUN_STATE_TAG))
        return fem_fail(err, FEM_BAD_INPUT,
                        "it is a %s, not a checkpoint: make one with femstep --checkpoint",
                        scene->recorded ? "recording" : "scene");
    from->body_count = scene->bodies.count;
    return fem_run_state_read(&from->settings, balls, scene, &from->chunk, err);
}

fem_status fem_resume_open(fem_resumption *from, const char *path, fem_scene *scene,
                           fem_balls *balls, fem_error *err)
{
    from->path = fem_format("%s", path);
    from->reader = (fem_reader){.paths = &from->path, .path_count = 1};
    return blame(from, read_start(from, scene, balls, err), err);
}

fem_status fem_resume_blasts(const fem_resumption *from, fem_blasts *blasts, double fps,
                             fem_error *err)
{
    return blame(from, fem_run_state_blasts(blasts, &from->chunk, fps, err), err);
}

/* A script may leave its own input open and silent, so the wait for a pipe must end. */
static bool stdin_offers(void)
{
    enum { PATIENCE_MS = 2000 };
    int waiting = 0;
    return !isatty(STDIN_FILENO) &&
           poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, PATIENCE_MS) > 0 &&
           ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting != 0;
}

static bool same_body(const fem_body *a, const fem_body *b)
{
    bool same = a->chunks.count == b->chunks.count;
    for (size_t i = 0; same && i < a->chunks.count; i++)
        same = a->chunks.items[i].checksum == b->chunks.items[i].checksum;
    return same;
}

fem_status fem_resume_compare(const fem_resumption *from, const fem_scene *scene,
                              const fem_balls *balls, fem_reader *input, bool stdin_free,
                              fem_error *err)
{
    if (input->path_count == 0 && !(stdin_free && stdin_offers()))
        return FEM_OK;
    fem_scene offered = {0};
    fem_status status = fem_scene_read(&offered, input, err);
    if (status == FEM_OK)
        status = fem_drawn_prepare(&offered, err);
    size_t count = offered.bodies.count;
    bool same = count == from->body_count || count == from->body_count - balls->count;
    for (size_t b = 0; same && b < count; b++)
        same = same_body(&offered.bodies.items[b], &scene->bodies.items[b]);
    fem_scene_free(&offered);
    if (status == FEM_OK && !same)
        return fem_fail(
            err, FEM_BAD_INPUT,
            "%s is a checkpoint of another scene: it holds its own, so give no other input",
            from->path);
    return status;
}

/* Reads on to the state of a piece, or the end. It skips chunks that it does not know, and replays
 * splits if there is a list for them. */
static fem_status next_piece(fem_resumption *from, fem_simulation *simulation, fem_chunks *splits,
                             bool *done, fem_error *err)
{
    for (;;) {
        FEM_TRY(fem_reader_next(&from->reader, &from->chunk, done, err));
        if (*done || fem_chunk_is(&from->chunk, FEM_PIECE_TAG))
            return FEM_OK;
        if (fem_chunk_is(&from->chunk, FEM_RUN_STATE_TAG))
            return fem_fail(err, FEM_BAD_INPUT, "another checkpoint follows it");
        if (!fem_chunk_is(&from->chunk, fem_split_layout.tag))
            continue;
        if (!splits)
            return fem_fail(err, FEM_BAD_INPUT, "a split comes after the state of a piece");
        fem_split split;
        FEM_TRY(fem_record_decode(&split, &fem_split_layout, &from->chunk, err));
        FEM_TRY(sim_world_replay_split(simulation->world, &split, 1 / simulation->run.fps, err));
        FEM_PUSH(*splits, from->chunk);
        from->chunk = (fem_chunk){0};
    }
}

/* `body` is NULL for a ball that has not been thrown, whose one state is skipped. */
static fem_status read_pieces(fem_resumption *from, fem_simulation *simulation, sim_body *body,
                              const sim_partition *partition, bool *done, fem_error *err)
{
    for (size_t p = 0; p < (body ? body->pieces.count : 1); p++) {
        if (*done)
            return fem_fail(err, FEM_BAD_INPUT, "the state of a piece is missing");
        if (body)
            FEM_TRY(fem_piece_restore(body->pieces.items[p], simulation->world, partition,
                                      &from->chunk, err));
        FEM_TRY(next_piece(from, simulation, NULL, done, err));
    }
    return FEM_OK;
}

static fem_status read_state(fem_resumption *from, fem_simulation *simulation, fem_control *control,
                             fem_chunks *splits, fem_error *err)
{
    bool done = false;
    FEM_TRY(fem_run_state_restore(simulation, control, &from->chunk, err));
    FEM_TRY(next_piece(from, simulation, splits, &done, err));
    for (size_t b = 0; b < from->body_count; b++) {
        sim_body *body = b < simulation->body_count ? simulation->world->bodies.items[b] : NULL;
        sim_partition partition = body && sim_body_is_broken(body)
                                      ? sim_partition_new(body->model, &body->topology)
                                      : (sim_partition){0};
        fem_status status = read_pieces(from, simulation, body, &partition, &done, err);
        sim_partition_free(&partition);
        FEM_TRY(status);
    }
    return done ? FEM_OK : fem_fail(err, FEM_BAD_INPUT, "it has more states than pieces");
}

fem_status fem_resume_restore(fem_resumption *from, fem_simulation *simulation,
                              fem_control *control, fem_chunks *splits, fem_error *err)
{
    return blame(from, read_state(from, simulation, control, splits, err), err);
}

void fem_resume_close(fem_resumption *from)
{
    fem_reader_close(&from->reader);
    fem_chunk_free(&from->chunk);
    free(from->path);
}
