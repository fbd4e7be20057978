#include "library/spool.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static fempipe_status cannot(const char *what, const char *name)
{
    return fem_api_fail(FEMPIPE_IO_ERROR, "cannot %s %s: %s", what, name, strerror(errno));
}

static const char SPOOL_NAME[] = "the recording's temporary file";

static bool is_body(const fem_spool *spool, size_t body, sim_body_id id, const fem_body_slot *slot)
{
    return body < spool->bodies.count && spool->bodies.items[body].id == id &&
           spool->bodies.items[body].slot.serial == slot->serial;
}

static uint32_t find_body(fem_spool *spool, sim_body_id id, const fem_body_slot *slot)
{
    if (is_body(spool, spool->slots.items[id], id, slot))
        return spool->slots.items[id];
    for (size_t b = spool->bodies.count; b-- > 0;)
        if (is_body(spool, b, id, slot))
            return (uint32_t)b;
    FEM_PUSH(spool->bodies, (fem_spooled_body){id, *slot});
    fem_asset_hold(slot->asset);
    return (uint32_t)spool->bodies.count - 1;
}

static void list_slots(fempipe_world *world)
{
    FEM_ENTER_HEAP(&world->own_heap);
    fem_spool *spool = world->spool;
    size_t count = world->contents->bodies.count;
    FEM_RESERVE(spool->frames, spool->frames.count + 1);
    FEM_RESERVE(spool->slots, 1);
    while (spool->slots.count < count)
        FEM_PUSH(spool->slots, FEM_NONE);
    spool->slots.count = count;
    for (sim_body_id b = 0; b < count; b++) {
        const fem_body_slot *slot = &world->contents->bodies.items[b];
        bool shows = slot->serial && (!slot->rope.serial || fem_world_has_joint(world, slot->rope));
        spool->slots.items[b] = shows ? find_body(spool, b, slot) : FEM_NONE;
    }
}

fempipe_status fem_spool_add_frame(fempipe_world *world)
{
    fem_spool *spool = world->spool;
    fem_mirror *mirror;
    list_slots(world);
    FEM_API_TRY(fem_world_mirror(world, &mirror));
    FEM_ENTER_HEAP(&world->mirror_heap);
    size_t count = spool->frames.count;
    clearerr(spool->file);
    if (fseeko(spool->file, count ? spool->frames.items[count - 1].end : 0, SEEK_SET) != 0)
        return cannot("write", SPOOL_NAME);
    fem_writer writer = {spool->file, SPOOL_NAME, count > 0};
    fem_chunk slots = {"slot", 1, .data = (uint8_t *)spool->slots.items,
                       .size = spool->slots.count * sizeof(uint32_t)};
    fem_chunk_seal(&slots);
    fem_error *err = fem_api_error();
    FEM_API_TRY(fem_api_status(fem_writer_put(&writer, &slots, err)));
    FEM_API_TRY(fem_api_status(fem_recorder_capture(&mirror->recorder, &mirror->simulation, err)));
    FEM_API_TRY(fem_api_status(fem_recorder_write(&mirror->recorder, &writer, err)));
    spool->frames.items[spool->frames.count++] =
        (fem_spooled_frame){++world->revision, ftello(spool->file)};
    return FEMPIPE_OK;
}

void fem_spool_mark(const fem_spool *spool, fempipe_state *state)
{
    if (!spool)
        return;
    state->recorded_frames = spool->frames.count;
    state->last_frame_mark = spool->frames.items[spool->frames.count - 1].mark;
}

fempipe_status fem_spool_rewind(fem_spool *spool, const fempipe_state *state)
{
    if (!spool)
        return FEMPIPE_OK;
    size_t count = state->recorded_frames;
    FEM_API_REQUIRE(count > 0 && count <= spool->frames.count &&
                        spool->frames.items[count - 1].mark == state->last_frame_mark,
                    "the state is not on the way that the recording has taken: stop that first");
    spool->frames.count = count;
    return FEMPIPE_OK;
}

static fempipe_status start(void *data)
{
    fempipe_world *world = data;
    const fem_contents *contents = world->contents;
    for (sim_body_id b = 0; b < contents->bodies.count; b++)
        FEM_API_REQUIRE(sim_body_read(contents->sim, b).topology->split_count == 0,
                        "body '%s' has broken: start the recording before that",
                        fem_slot_body(&contents->bodies.items[b])->name);
    FEM_ENTER_HEAP(&world->own_heap);
    world->spool = FEM_NEW(fem_spool, 1);
    if (!(world->spool->file = tmpfile()))
        return cannot("make", SPOOL_NAME);
    return fem_spool_add_frame(world);
}

fempipe_status fempipe_world_start_recording(fempipe_world *world)
{
    FEM_API_NEEDS(world);
    FEM_API_REQUIRE(!world->spool, "the world is recording already");
    fempipe_status status = fem_world_read(world, start, world);
    if (status != FEMPIPE_OK)
        fempipe_world_stop_recording(world);
    return status;
}

void fempipe_world_stop_recording(fempipe_world *world)
{
    if (!world || !world->spool)
        return;
    FEM_ENTER_HEAP(&world->own_heap);
    fem_spool *spool = world->spool;
    if (spool->file)
        fclose(spool->file);
    for (size_t b = 0; b < spool->bodies.count; b++)
        fempipe_asset_release(spool->bodies.items[b].slot.asset);
    fem_free(spool->frames.items);
    fem_free(spool->bodies.items);
    fem_free(spool->slots.items);
    fem_free(spool);
    world->spool = NULL;
}

typedef struct {
    const fempipe_world *world;
    const char *history;
    fem_writer writer;
} output;

static fempipe_status write_stream(void *data)
{
    output *out = data;
    fem_error *err = fem_api_error();
    FEM_API_TRY(fem_api_status(
        fem_spool_write(out->world->spool, out->world->run, out->history, &out->writer, err)));
    return fem_api_status(fem_writer_end(&out->writer, err));
}

/* A plain file is replaced only by a whole recording. */
fempipe_status fempipe_world_write_recording(fempipe_world *world, const char *path,
                                             const char *history)
{
    FEM_API_NEEDS(world);
    FEM_API_NEEDS(path);
    FEM_API_REQUIRE(world->spool, "the world is not recording");
    FEM_API_REQUIRE(world->spool->bodies.count > 0, "the recording has no body");
    char part[4096];
    int length = snprintf(part, sizeof part, "%s.%ld.part", path, (long)getpid());
    FEM_API_REQUIRE(length > 0 && (size_t)length < sizeof part, "the path is too long");
    struct stat about;
    bool replaces = lstat(path, &about) != 0 || S_ISREG(about.st_mode);
    output out = {
        world, history, {replaces ? fopen(part, "wbxe") : fopen(path, "wbe"), path, false}};
    if (!out.writer.file)
        return cannot("write", path);
    fem_tracked_heap scratch = {.host = world->heap.host};
    fempipe_status status = fem_api_guard(&scratch, write_stream, &out);
    fem_tracked_clear(&scratch);
    if (fclose(out.writer.file) != 0 && status == FEMPIPE_OK)
        status = cannot("write", path);
    if (replaces && status == FEMPIPE_OK && rename(part, path) != 0)
        status = cannot("write", path);
    if (replaces && status != FEMPIPE_OK)
        remove(part);
    return status;
}
