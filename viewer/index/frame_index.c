#include "index/frame_index.h"

#include "index/seekable.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

typedef struct {
    uint64_t offset;    /* of its chunk in the seekable input */
    size_t split_count; /* splits that come before it */
    size_t key_frame;   /* the last up to it that is stored whole */
    frame_focus focus;
} entry;

struct frame_index {
    fem_reader *input;
    seekable_input disk;
    bool spooled;
    pthread_t thread;
    fem_scene scene; /* constant once there is a frame */

    /* Used only by the indexing thread. */
    fem_playback indexer;
    fem_chunk arriving;
    size_t key_frame;

    /* Shared. */
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    FEM_LIST(entry) entries;
    FEM_LIST(uint64_t) splits; /* offsets */
    index_progress progress;
    fem_error failure;

    /* Used only by the caller. */
    fem_playback playback;
    fem_chunk chunk;
    size_t current, splits_applied;
};

static void note_frame(frame_index *frames, uint64_t offset)
{
    frame_focus focus = focus_of_frame(&frames->indexer);
    pthread_mutex_lock(&frames->lock);
    index_progress *progress = &frames->progress;
    if (frames->entries.count == 0)
        progress->first_lowest = focus.lowest;
    if (focus.has_thrown)
        progress->first_throw = FEM_MIN(progress->first_throw, frames->entries.count);
    FEM_PUSH(frames->entries, (entry){offset, frames->splits.count, frames->key_frame, focus});
    progress->frame_count++;
    progress->all_focus = fem_aabb_union(progress->all_focus, focus.box);
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
}

static fem_status index_chunk(frame_index *frames, fem_error *err)
{
    uint64_t offset = frames->input->chunk_offset;
    if (frames->spooled) {
        offset = (uint64_t)ftello(frames->disk.spool.file);
        FEM_TRY(fem_writer_put(&frames->disk.spool, &frames->arriving, err));
        FEM_TRY(fem_writer_flush(&frames->disk.spool, err));
    }
    bool is_frame = fem_chunk_is(&frames->arriving, fem_frame_layout.tag);
    bool is_split = fem_chunk_is(&frames->arriving, fem_split_layout.tag);
    if (is_frame && !frames->arriving.is_patch)
        frames->key_frame = frames->indexer.frame_count;
    FEM_TRY(fem_playback_apply(&frames->indexer, &frames->arriving, err));
    if (is_frame)
        note_frame(frames, offset);
    if (is_split) {
        pthread_mutex_lock(&frames->lock);
        FEM_PUSH(frames->splits, offset);
        pthread_mutex_unlock(&frames->lock);
    }
    return FEM_OK;
}

static fem_status read_all(frame_index *frames, fem_error *err)
{
    FEM_TRY(fem_scene_read(&frames->scene, frames->input, err));
    FEM_TRY(fem_playback_start(&frames->indexer, &frames->scene, err));
    if (!frames->scene.recorded) {
        note_frame(frames, 0);
        return FEM_OK;
    }
    if (frames->spooled) {
        FEM_TRY(seekable_make_spool(&frames->disk, err));
        FEM_TRY(fem_scene_write(&frames->scene, &frames->disk.spool, err));
    }
    while (!frames->closing) {
        bool done = false;
        FEM_TRY(fem_reader_next(frames->input, &frames->arriving, &done, err));
        if (done)
            break;
        FEM_TRY(index_chunk(frames, err));
    }
    if (frames->indexer.frame_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the recording has no frame: run femstep again");
    return FEM_OK;
}

static void *indexer(void *context)
{
    frame_index *frames = context;
    fem_status status = read_all(frames, &frames->failure);
    pthread_mutex_lock(&frames->lock);
    frames->progress.ended = true;
    frames->progress.status = status;
    pthread_cond_broadcast(&frames->changed);
    pthread_mutex_unlock(&frames->lock);
    return NULL;
}

fem_status frame_index_open(frame_index **opened, fem_reader *input, fem_error *err)
{
    frame_index *frames = FEM_NEW(frame_index, 1);
    frames->input = input;
    frames->spooled = !seekable_reopen(&frames->disk, input);
    frames->progress.all_focus = fem_aabb_empty();
    frames->progress.first_throw = frames->current = SIZE_MAX;
    pthread_mutex_init(&frames->lock, NULL);
    pthread_cond_init(&frames->changed, NULL);
    int cause = pthread_create(&frames->thread, NULL, indexer, frames);
    if (cause != 0) {
        seekable_close(&frames->disk);
        free(frames);
        return fem_fail(err, FEM_SYSTEM, "cannot start a thread: %s", strerror(cause));
    }
    *opened = frames;
    return FEM_OK;
}

static void on_signal(int number)
{
    (void)number;
}

/* A signal interrupts a blocked read. It can arrive just before the read, hence the loop. */
static void stop_indexer(frame_index *frames)
{
    frames->closing = true;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = on_signal}, NULL);
    while (!frame_index_poll(frames).ended) {
        pthread_kill(frames->thread, SIGURG);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    pthread_join(frames->thread, NULL);
}

void frame_index_close(frame_index *frames)
{
    if (!frames)
        return;
    stop_indexer(frames);
    pthread_cond_destroy(&frames->changed);
    pthread_mutex_destroy(&frames->lock);
    fem_playback_free(&frames->playback);
    fem_playback_free(&frames->indexer);
    fem_chunk_free(&frames->chunk);
    fem_chunk_free(&frames->arriving);
    fem_scene_free(&frames->scene);
    seekable_close(&frames->disk);
    free(frames->entries.items);
    free(frames->splits.items);
    free(frames);
}

index_progress frame_index_wait(frame_index *frames, size_t frame_count)
{
    pthread_mutex_lock(&frames->lock);
    while (!frames->progress.ended && frames->progress.frame_count < frame_count)
        pthread_cond_wait(&frames->changed, &frames->lock);
    index_progress progress = frames->progress;
    pthread_mutex_unlock(&frames->lock);
    return progress;
}

index_progress frame_index_poll(frame_index *frames)
{
    return frame_index_wait(frames, 0);
}

fem_status frame_index_failure(frame_index *frames, fem_error *err)
{
    fem_status status = frame_index_poll(frames).status;
    if (status != FEM_OK)
        *err = frames->failure;
    return status;
}

const fem_scene *frame_index_scene(const frame_index *frames)
{
    return &frames->scene;
}

static entry entry_of(frame_index *frames, size_t frame)
{
    pthread_mutex_lock(&frames->lock);
    entry found = frames->entries.items[frame];
    pthread_mutex_unlock(&frames->lock);
    return found;
}

static fem_status read_stored(frame_index *frames, fem_error *err)
{
    bool done = false;
    FEM_TRY(fem_reader_next(&frames->disk.reader, &frames->chunk, &done, err));
    if (done)
        return fem_fail(err, FEM_BAD_INPUT, "%s has changed since it was opened: open it again",
                        frames->disk.reader.name);
    return FEM_OK;
}

static fem_status apply_at(frame_index *frames, uint64_t offset, fem_error *err)
{
    FEM_TRY(fem_reader_seek(&frames->disk.reader, offset, err));
    FEM_TRY(read_stored(frames, err));
    return fem_playback_apply(&frames->playback, &frames->chunk, err);
}

static fem_status skip_frames(frame_index *frames, size_t first, size_t end, fem_error *err)
{
    for (size_t frame = first; frame < end; frame++) {
        FEM_TRY(fem_reader_seek(&frames->disk.reader, entry_of(frames, frame).offset, err));
        FEM_TRY(read_stored(frames, err));
        FEM_TRY(fem_playback_skip(&frames->playback, &frames->chunk, err));
    }
    return FEM_OK;
}

fem_status frame_index_seek(frame_index *frames, size_t frame, const fem_playback **playback,
                            fem_error *err)
{
    *playback = &frames->playback;
    if (frame == frames->current)
        return FEM_OK;
    entry wanted = entry_of(frames, frame);
    bool on_the_way = wanted.key_frame <= frames->current && frames->current < frame;
    size_t first = on_the_way ? frames->current + 1 : wanted.key_frame;
    frames->current = SIZE_MAX;
    if (!frames->playback.scene || wanted.split_count < frames->splits_applied) {
        fem_playback_free(&frames->playback);
        frames->splits_applied = 0;
        FEM_TRY(fem_playback_start(&frames->playback, &frames->scene, err));
    }
    for (; frames->splits_applied < wanted.split_count; frames->splits_applied++) {
        pthread_mutex_lock(&frames->lock);
        uint64_t offset = frames->splits.items[frames->splits_applied];
        pthread_mutex_unlock(&frames->lock);
        FEM_TRY(apply_at(frames, offset, err));
    }
    FEM_TRY(skip_frames(frames, first, frame, err));
    if (frames->scene.recorded)
        FEM_TRY(apply_at(frames, wanted.offset, err));
    frames->current = frame;
    return FEM_OK;
}

frame_focus frame_index_focus(frame_index *frames, size_t frame)
{
    return entry_of(frames, frame).focus;
}

fem_aabb frame_index_recent(frame_index *frames, size_t frame, double seconds)
{
    fem_aabb box = fem_aabb_empty();
    size_t span = (size_t)fem_min(seconds * frames->scene.run.fps, (double)frame);
    pthread_mutex_lock(&frames->lock);
    for (size_t i = frame - span; i <= frame; i++)
        box = fem_aabb_union(box, frames->entries.items[i].focus.box);
    pthread_mutex_unlock(&frames->lock);
    return box;
}

fem_status frame_index_copy(frame_index *frames, size_t frame, fem_writer *writer, fem_error *err)
{
    fem_reader *reader = &frames->disk.reader;
    uint64_t last = entry_of(frames, frame).offset;
    FEM_TRY(fem_reader_seek(reader, 0, err));
    reader->inside = false; /* at the signature */
    do {
        FEM_TRY(read_stored(frames, err));
        FEM_TRY(fem_writer_put(writer, &frames->chunk, err));
    } while (reader->chunk_offset < last);
    return fem_writer_end(writer, err);
}
