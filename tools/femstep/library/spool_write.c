/* Turns the spool's frames, which go by slot, into a stream's, which go by body. */
#include "body/frame_writer.h"
#include "body/quadratic.h"
#include "body/warp.h"
#include "library/spool.h"

#include <errno.h>
#include <string.h>

/* The arrays of a frame that have rows for each body: the member, and what counts its rows. */
// clang-format off
#define FRAME_ARRAYS(X) \
    X(row_counts, bodies) X(reports, bodies) X(extra_kinds, bodies) X(support_counts, bodies) \
    X(drawn_counts, bodies) X(poses, poses) X(displacements, nodes) X(velocities, nodes) \
    X(extras, extras) X(extra_rates, extras) X(plastic_tets, plastics) X(plastics, plastics) \
    X(relaxed, relaxed) X(support_nodes, supports) X(supports, supports) X(drawn_points, drawn) \
    X(drawn_normals, drawn)
// clang-format on

typedef struct {
    size_t bodies, poses, nodes, extras, plastics, relaxed, supports, drawn;
} rows;

typedef struct {
    const fem_placement *placement;
    rows absent;     /* what it has in a frame that it is not in */
    rows first, own; /* in the spooled frame; `own.bodies` is 0 if it is not in that */
} track;

typedef struct {
    size_t count;
    track *tracks;   /* by body */
    fem_chunk slots; /* of the frame in hand */
    fem_frame_writer frames;
    fem_writer *writer;
} translator;

static rows add_rows(rows a, rows b)
{
    return (rows){a.bodies + b.bodies,     a.poses + b.poses,       a.nodes + b.nodes,
                  a.extras + b.extras,     a.plastics + b.plastics, a.relaxed + b.relaxed,
                  a.supports + b.supports, a.drawn + b.drawn};
}

static uint32_t body_in(const translator *job, uint32_t slot)
{
    return slot < job->slots.size / sizeof(uint32_t) ? ((const uint32_t *)job->slots.data)[slot]
                                                     : FEM_NONE;
}

/* Returns how many rows the new frame has. */
static rows find_rows(translator *job, const fem_frame *frame)
{
    rows first = {0}, total = {0};
    for (size_t b = 0; b < job->count; b++)
        job->tracks[b].own = (rows){0};
    for (uint32_t s = 0; s < frame->body_count; s++) {
        const fem_row_counts *counts = &frame->row_counts[s];
        track *body = body_in(job, s) == FEM_NONE ? NULL : &job->tracks[body_in(job, s)];
        rows own = {1,
                    FEM_MAX(counts->piece_count, 1),
                    counts->node_count,
                    frame->extra_kinds && frame->extra_kinds[s] ? counts->node_count : 0,
                    counts->plastic_count,
                    body ? body->absent.relaxed : 0,
                    frame->supported_bodies ? frame->support_counts[s] : 0,
                    frame->counted_bodies ? frame->drawn_counts[s] : 0};
        if (body) {
            body->first = first;
            body->own = own;
            body->absent.poses = own.poses;
            body->absent.nodes = own.nodes;
        }
        first = add_rows(first, own);
    }
    for (const track *body = job->tracks; body < job->tracks + job->count; body++)
        total = add_rows(total, body->own.bodies ? body->own : body->absent);
    return total;
}

static void mark_absent(fem_frame *frame, rows at, const track *body)
{
    frame->row_counts[at.bodies] = (fem_row_counts){.piece_count = (uint32_t)body->absent.poses,
                                                    .node_count = (uint32_t)body->absent.nodes};
    frame->drawn_counts[at.bodies] = (uint32_t)body->absent.drawn;
    for (size_t p = 0; p < body->absent.poses; p++)
        frame->poses[at.poses + p] = (fem_pose){.rotation = body->placement->rotation,
                                                .translation = body->placement->translation};
}

static void copy_rows(fem_frame *to, rows at, const fem_frame *from, const track *body)
{
#define COPY(array, kind)                                                                          \
    if (from->array && body->own.kind > 0)                                                         \
        memcpy(to->array + at.kind, from->array + body->first.kind,                                \
               body->own.kind * sizeof *to->array);
    FRAME_ARRAYS(COPY)
}

static void translate_frame(translator *job, const fem_frame *spooled)
{
    rows total = find_rows(job, spooled), at = {0};
    fem_pool pool = {0};
    fem_frame frame = *spooled;
#define ALLOCATE(array, kind) frame.array = fem_pool_alloc(&pool, total.kind, sizeof *frame.array);
    FRAME_ARRAYS(ALLOCATE)
    for (const track *body = job->tracks; body < job->tracks + job->count; body++) {
        if (body->own.bodies)
            copy_rows(&frame, at, spooled, body);
        else
            mark_absent(&frame, at, body);
        at = add_rows(at, body->own.bodies ? body->own : body->absent);
    }
    for (size_t i = 0; i < 2 * frame.event_count; i++) {
        uint32_t *party = &frame.event_parties[i / 2].bodies[i % 2];
        *party = body_in(job, *party);
    }
    frame.body_count = total.bodies;
    frame.piece_count = total.poses;
    frame.node_count = total.nodes;
    frame.extra_kinds = total.extras ? frame.extra_kinds : NULL;
    frame.extra_count = total.extras;
    frame.plastic_count = total.plastics;
    frame.relaxed_count = total.relaxed;
    frame.supported_bodies = total.supports ? total.bodies : 0;
    frame.support_count = total.supports;
    frame.counted_bodies = total.drawn ? total.bodies : 0;
    frame.drawn_count = total.drawn;
    fem_frame_encode(&job->frames, &frame);
    fem_pool_free(&pool);
}

/* The first frame comes with the events of the step before it, whose slots may be others' now. */
static fem_status translate(translator *job, const fem_chunk *chunk, size_t number, fem_error *err)
{
    if (fem_chunk_is(chunk, fem_split_layout.tag)) {
        fem_split split;
        if (number == 0)
            return FEM_OK;
        FEM_TRY(fem_record_decode(&split, &fem_split_layout, chunk, err));
        split.body = body_in(job, split.body);
        return fem_record_write(job->writer, &fem_split_layout, &split, err);
    }
    fem_frame frame;
    FEM_TRY(fem_record_decode(&frame, &fem_frame_layout, chunk, err));
    frame.event_count *= number > 0;
    translate_frame(job, &frame);
    return fem_frame_put(&job->frames, number, job->writer, err);
}

/* The copy shares the asset's chunks, but for a placement that the host has changed. */
static fem_status list_body(fem_scene *scene, const fem_body_slot *slot, fem_error *err)
{
    const fem_body *own = fem_slot_body(slot);
    fem_body body = *own;
    if (slot->moved) {
        fem_placement place;
        FEM_TRY(fem_placement_get(own, &place, err));
        place.rotation = slot->placement.rotation;
        place.translation = slot->placement.translation;
        place.velocity = slot->placement.velocity;
        place.spin = slot->placement.spin;
        place.start = slot->placement.start;
        body.chunks = (fem_chunks){0};
        for (size_t i = 0; i < own->chunks.count; i++)
            if (!fem_chunk_is(&own->chunks.items[i], fem_placement_chunk.layout.tag))
                FEM_PUSH(body.chunks, own->chunks.items[i]);
        fem_body_put(&body, &fem_placement_chunk, &place);
    }
    FEM_PUSH(scene->bodies, body);
    return FEM_OK;
}

static fem_status start_track(track *body, const fem_body_slot *slot, fem_error *err)
{
    const fem_body *own = fem_slot_body(slot);
    fem_asset asset;
    fem_warp warp = {0};
    fem_pool pool = {0};
    FEM_TRY(fem_asset_get(&asset, own, err));
    if (fem_body_has(own, &fem_warp_chunk))
        FEM_TRY(fem_body_get(own, &fem_warp_chunk, &warp, err));
    fem_topology unbroken = fem_topology_new(&asset, &pool);
    size_t points = fem_points_per_element(&unbroken.mesh) * unbroken.mesh.tet_count;
    *body =
        (track){&slot->placement, .absent = {1, unbroken.piece_count, unbroken.mesh.node_count,
                                             .relaxed = asset.materials.prony_count ? points : 0,
                                             .drawn = warp.vertex_count}};
    fem_pool_free(&pool);
    return FEM_OK;
}

static void add_histories(fem_scene *scene, const fem_spool *spool)
{
    FEM_LIST(const fempipe_asset *) known = {0};
    for (size_t b = 0; b < spool->bodies.count; b++) {
        const fempipe_asset *asset = spool->bodies.items[b].slot.asset;
        size_t i = 0;
        while (i < known.count && known.items[i] != asset)
            i++;
        if (i < known.count)
            continue;
        FEM_PUSH(known, asset);
        for (i = 0; i < asset->scene.global_chunks.count; i++)
            FEM_PUSH(scene->global_chunks, asset->scene.global_chunks.items[i]);
    }
}

fem_status fem_spool_write(const fem_spool *spool, fem_run run, const char *history,
                           fem_writer *writer, fem_error *err)
{
    fem_scene scene = {0};
    translator job = {spool->bodies.count, FEM_NEW(track, spool->bodies.count), .writer = writer};
    for (size_t b = 0; b < job.count; b++) {
        FEM_TRY(list_body(&scene, &spool->bodies.items[b].slot, err));
        FEM_TRY(start_track(&job.tracks[b], &spool->bodies.items[b].slot, err));
    }
    add_histories(&scene, spool);
    if (history)
        fem_scene_add_history(&scene, history);
    run.planned_frames = spool->frames.count - 1;
    fem_scene_set_run(&scene, &run);
    FEM_TRY(fem_scene_write(&scene, writer, err));

    fem_reader reader = {.file = spool->file, .name = "the recording's temporary file"};
    fem_chunk chunk = {0};
    bool done = false;
    clearerr(spool->file);
    if (fseeko(spool->file, 0, SEEK_SET) != 0)
        return fem_fail(err, FEM_SYSTEM, "cannot read %s: %s", reader.name, strerror(errno));
    for (size_t f = 0; f < spool->frames.count; f++) {
        FEM_TRY(fem_reader_next(&reader, &job.slots, &done, err));
        do {
            FEM_TRY(fem_reader_next(&reader, &chunk, &done, err));
            FEM_TRY(translate(&job, &chunk, f, err));
        } while (!fem_chunk_is(&chunk, fem_frame_layout.tag));
    }
    return FEM_OK;
}
