#include "reel/reel.h"

#include "reel/store.h"
#include "reel/subject.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { MOST_STEADYING_FRAMES = 30 };

typedef struct {
    uint64_t offset;    /* of its chunk in the store */
    size_t split_count; /* splits that come before it */
    fem_aabb subject;
} entry;

struct reel {
    fem_reader *input;
    store disk;
    bool spooled;
    pthread_t thread;
    fem_scene scene; /* constant once there is a frame */

    /* The thread's own. */
    fem_playback scout;
    fem_chunk arriving;

    /* Shared. */
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t news;
    FEM_LIST(entry) entries;
    FEM_LIST(uint64_t) splits; /* offsets */
    reel_progress progress;
    double first_lowest;
    fem_error failure;

    /* The caller's own. */
    fem_playback playback;
    fem_chunk chunk;
    size_t current, splits_applied;
};

static void note_frame(reel *film, uint64_t offset)
{
    double lowest = 0;
    fem_aabb subject = subject_of_frame(&film->scout, &lowest);
    pthread_mutex_lock(&film->lock);
    reel_progress *progress = &film->progress;
    if (film->entries.count == 0)
        film->first_lowest = lowest;
    FEM_PUSH(film->entries, (entry){offset, film->splits.count, subject});
    progress->frame_count++;
    progress->action = fem_aabb_union(progress->action, subject);
    if (subject.low.x <= subject.high.x)
        progress->widest = fem_max(progress->widest, fem_length(fem_aabb_size(subject)));
    pthread_cond_broadcast(&film->news);
    pthread_mutex_unlock(&film->lock);
}

static fem_status take_chunk(reel *film, fem_error *err)
{
    uint64_t offset = film->input->chunk_offset;
    if (film->spooled) {
        offset = (uint64_t)ftello(film->disk.spool.file);
        FEM_TRY(fem_writer_put(&film->disk.spool, &film->arriving, err));
        FEM_TRY(fem_writer_flush(&film->disk.spool, err));
    }
    bool is_frame = fem_chunk_is(&film->arriving, fem_frame_layout.tag);
    bool is_split = fem_chunk_is(&film->arriving, fem_split_layout.tag);
    FEM_TRY(fem_playback_apply(&film->scout, &film->arriving, err));
    if (is_frame)
        note_frame(film, offset);
    if (is_split) {
        pthread_mutex_lock(&film->lock);
        FEM_PUSH(film->splits, offset);
        pthread_mutex_unlock(&film->lock);
    }
    return FEM_OK;
}

static fem_status read_all(reel *film, fem_error *err)
{
    FEM_TRY(fem_scene_read(&film->scene, film->input, err));
    FEM_TRY(fem_playback_start(&film->scout, &film->scene, err));
    if (!film->scene.recorded) {
        note_frame(film, 0);
        return FEM_OK;
    }
    if (film->spooled) {
        FEM_TRY(store_make_spool(&film->disk, err));
        FEM_TRY(fem_scene_write(&film->scene, &film->disk.spool, err));
    }
    while (!film->closing) {
        bool done = false;
        FEM_TRY(fem_reader_next(film->input, &film->arriving, &done, err));
        if (done)
            break;
        FEM_TRY(take_chunk(film, err));
    }
    if (film->scout.frame_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the recording has no frame: run femstep again");
    return FEM_OK;
}

static void *scout(void *context)
{
    reel *film = context;
    fem_status status = read_all(film, &film->failure);
    pthread_mutex_lock(&film->lock);
    film->progress.ended = true;
    film->progress.status = status;
    pthread_cond_broadcast(&film->news);
    pthread_mutex_unlock(&film->lock);
    return NULL;
}

fem_status reel_open(reel **opened, fem_reader *input, fem_error *err)
{
    reel *film = FEM_NEW(reel, 1);
    film->input = input;
    film->spooled = !store_reopen(&film->disk, input);
    film->progress.action = fem_aabb_empty();
    film->current = SIZE_MAX;
    pthread_mutex_init(&film->lock, NULL);
    pthread_cond_init(&film->news, NULL);
    int cause = pthread_create(&film->thread, NULL, scout, film);
    if (cause != 0) {
        store_close(&film->disk);
        free(film);
        return fem_fail(err, FEM_SYSTEM, "cannot start a thread: %s", strerror(cause));
    }
    *opened = film;
    return FEM_OK;
}

static void on_nudge(int number)
{
    (void)number;
}

/* A signal makes a read that is waiting fail. One can come just before the read, hence the loop. */
static void stop_scout(reel *film)
{
    film->closing = true;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = on_nudge}, NULL);
    while (!reel_poll(film).ended) {
        pthread_kill(film->thread, SIGURG);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    pthread_join(film->thread, NULL);
}

void reel_close(reel *film)
{
    if (!film)
        return;
    stop_scout(film);
    pthread_cond_destroy(&film->news);
    pthread_mutex_destroy(&film->lock);
    fem_playback_free(&film->playback);
    fem_playback_free(&film->scout);
    fem_chunk_free(&film->chunk);
    fem_chunk_free(&film->arriving);
    fem_scene_free(&film->scene);
    store_close(&film->disk);
    free(film->entries.items);
    free(film->splits.items);
    free(film);
}

reel_progress reel_wait(reel *film, size_t frame_count)
{
    pthread_mutex_lock(&film->lock);
    while (!film->progress.ended && film->progress.frame_count < frame_count)
        pthread_cond_wait(&film->news, &film->lock);
    reel_progress progress = film->progress;
    pthread_mutex_unlock(&film->lock);
    return progress;
}

reel_progress reel_poll(reel *film)
{
    return reel_wait(film, 0);
}

fem_status reel_failure(reel *film, fem_error *err)
{
    fem_status status = reel_poll(film).status;
    if (status != FEM_OK)
        *err = film->failure;
    return status;
}

const fem_scene *reel_scene(const reel *film)
{
    return &film->scene;
}

static entry entry_of(reel *film, size_t frame)
{
    pthread_mutex_lock(&film->lock);
    entry found = film->entries.items[frame];
    pthread_mutex_unlock(&film->lock);
    return found;
}

static fem_status read_stored(reel *film, fem_error *err)
{
    bool done = false;
    FEM_TRY(fem_reader_next(&film->disk.reader, &film->chunk, &done, err));
    if (done)
        return fem_fail(err, FEM_BAD_INPUT, "%s has changed since it was opened: open it again",
                        film->disk.reader.name);
    return FEM_OK;
}

static fem_status apply_at(reel *film, uint64_t offset, fem_error *err)
{
    FEM_TRY(fem_reader_seek(&film->disk.reader, offset, err));
    FEM_TRY(read_stored(film, err));
    return fem_playback_apply(&film->playback, &film->chunk, err);
}

fem_status reel_seek(reel *film, size_t frame, const fem_playback **playback, fem_error *err)
{
    *playback = &film->playback;
    if (frame == film->current)
        return FEM_OK;
    entry wanted = entry_of(film, frame);
    film->current = SIZE_MAX;
    if (!film->playback.scene || wanted.split_count < film->splits_applied) {
        fem_playback_free(&film->playback);
        film->splits_applied = 0;
        FEM_TRY(fem_playback_start(&film->playback, &film->scene, err));
    }
    for (; film->splits_applied < wanted.split_count; film->splits_applied++) {
        pthread_mutex_lock(&film->lock);
        uint64_t offset = film->splits.items[film->splits_applied];
        pthread_mutex_unlock(&film->lock);
        FEM_TRY(apply_at(film, offset, err));
    }
    if (film->scene.recorded)
        FEM_TRY(apply_at(film, wanted.offset, err));
    film->current = frame;
    return FEM_OK;
}

fem_aabb reel_subject(reel *film, size_t frame)
{
    pthread_mutex_lock(&film->lock);
    /* As many frames after as before, so that the mean does not trail a moving body. */
    size_t span = (size_t)fem_min(film->scene.run.fps / 4, MOST_STEADYING_FRAMES);
    span = FEM_MIN(span, FEM_MIN(frame, film->entries.count - 1 - frame));
    fem_aabb mean = {0};
    double total = 0;
    for (size_t i = frame - span; i <= frame + span; i++) {
        fem_aabb box = film->entries.items[i].subject;
        double weight = (double)span + 1 - fabs((double)i - (double)frame);
        if (box.low.x > box.high.x)
            continue;
        mean.low = fem_add_scaled(mean.low, weight, box.low);
        mean.high = fem_add_scaled(mean.high, weight, box.high);
        total += weight;
    }
    pthread_mutex_unlock(&film->lock);
    if (total == 0)
        return fem_aabb_empty();
    return (fem_aabb){fem_scale(mean.low, 1 / total), fem_scale(mean.high, 1 / total)};
}

fem_aabb reel_recent(reel *film, size_t frame, double seconds)
{
    fem_aabb box = fem_aabb_empty();
    size_t span = (size_t)fem_min(seconds * film->scene.run.fps, (double)frame);
    pthread_mutex_lock(&film->lock);
    for (size_t i = frame - span; i <= frame; i++)
        box = fem_aabb_union(box, film->entries.items[i].subject);
    pthread_mutex_unlock(&film->lock);
    return box;
}

double reel_first_lowest(reel *film)
{
    return film->first_lowest;
}

fem_status reel_copy(reel *film, size_t frame, fem_writer *writer, fem_error *err)
{
    fem_reader *reader = &film->disk.reader;
    uint64_t last = entry_of(film, frame).offset;
    FEM_TRY(fem_reader_seek(reader, 0, err));
    reader->inside = false; /* at the signature */
    do {
        FEM_TRY(read_stored(film, err));
        FEM_TRY(fem_writer_put(writer, &film->chunk, err));
    } while (reader->chunk_offset < last);
    return fem_writer_end(writer, err);
}
