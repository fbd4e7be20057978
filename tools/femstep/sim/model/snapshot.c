#include "model/snapshot.h"

#include "elements/viscoelasticity.h"
#include "model/boundary.h"

#include <string.h>

enum { PIECES_PER_TASK = 32 };

/* Copies into `saving`, or else out of `cursor`. */
typedef struct {
    sim_bytes *saving;
    const uint8_t *cursor;
} copier;

static copier open_copier(sim_bytes *bytes, bool saves)
{
    if (saves)
        bytes->count = 0;
    return (copier){saves ? bytes : NULL, bytes->items};
}

static void copy(copier *way, void *state, size_t size)
{
    if (size == 0 || !state)
        return;
    if (way->saving) {
        FEM_RESERVE(*way->saving, way->saving->count + size);
        memcpy(way->saving->items + way->saving->count, state, size);
        way->saving->count += size;
    } else {
        memcpy(state, way->cursor, size);
        way->cursor += size;
    }
}

#define COPY_LIST(way, list)                                                                       \
    do {                                                                                           \
        copy(way, &(list).count, sizeof(list).count);                                              \
        FEM_RESERVE(list, (list).count);                                                           \
        copy(way, (list).items, (list).count * sizeof *(list).items);                              \
    } while (0)

static void copy_contacts(copier way, sim_piece *piece)
{
    COPY_LIST(&way, piece->contact_cache);
    COPY_LIST(&way, piece->reactions);
    COPY_LIST(&way, piece->impulses);
    COPY_LIST(&way, piece->supports);
}

static void copy_nodes(copier way, sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    sim_flex_state *state = &flex->state;
    size_t batches = state->yielded ? sim_point_batches(model) : 0;
    for (size_t i = 0; i < SIM_VECTOR_COUNT; i++)
        copy(&way, state->vectors[i], model->row_count * sizeof(fem_float4));
    copy(&way, state->yielded, batches);
    for (size_t b = 0; b < batches; b++)
        copy(&way, &state->plastic_batches[b],
             state->yielded[b] ? sizeof *state->plastic_batches : 0);
    copy(&way, state->plastics, model->face_count * sizeof *state->plastics);
    copy(&way, state->history,
         sim_point_batches(model) * sim_history_stride(model) * sizeof *state->history);
    copy(&way, state->wind_forces, model->node_count * sizeof *state->wind_forces);
}

typedef struct {
    sim_piece *const *pieces;
    size_t count;
    sim_snapshot_level level;
} snapshot_job;

static void take_task(void *context, size_t task)
{
    const snapshot_job *job = context;
    sim_snapshot_level level = job->level;
    for (size_t p = task * PIECES_PER_TASK; p < FEM_MIN((task + 1) * PIECES_PER_TASK, job->count);
         p++) {
        sim_piece *piece = job->pieces[p];
        sim_snapshot *snapshot = &piece->snapshots[level];
        snapshot->state = piece->state;
        snapshot->flex = piece->flex;
        snapshot->frozen_flex = piece->frozen_flex;
        copy_contacts(open_copier(&snapshot->contacts, true), piece);
        snapshot->shares_nodes = piece->nodes_saved && level != SIM_BEFORE_SUBSTEP;
        sim_flex *flex = level == SIM_BEFORE_STEP ? sim_piece_flex(piece) : piece->flex;
        if (flex && !snapshot->shares_nodes)
            copy_nodes(open_copier(&snapshot->nodes, true), flex);
    }
}

void sim_snapshot_take(sim_piece *const *pieces, size_t count, sim_snapshot_level level)
{
    if (count > 0)
        fem_parallel_for(pieces[0]->body->threads, sim_ceil_div(count, PIECES_PER_TASK), take_task,
                         &(snapshot_job){pieces, count, level});
}

void sim_snapshot_restore(sim_piece *const *pieces, size_t count, sim_snapshot_level level)
{
    for (size_t p = 0; p < count; p++) {
        sim_piece *piece = pieces[p];
        sim_snapshot *snapshot = &piece->snapshots[level];
        sim_bytes *nodes =
            &piece->snapshots[snapshot->shares_nodes ? SIM_BEFORE_STEP : level].nodes;
        piece->state = snapshot->state;
        copy_contacts(open_copier(&snapshot->contacts, false), piece);
        sim_flex *flex = level == SIM_BEFORE_STEP ? sim_piece_flex(piece) : piece->flex;
        if (flex)
            copy_nodes(open_copier(nodes, false), flex);
        if (piece->flex)
            sim_pins_orient(piece);
    }
}

void sim_bodies_begin(sim_bodies *bodies)
{
    sim_pieces all = {0};
    for (size_t b = 0; b < bodies->count; b++) {
        sim_body *body = bodies->items[b];
        body->saved_state = body->state;
        for (size_t p = 0; p < body->pieces.count; p++)
            FEM_PUSH(all, body->pieces.items[p]);
    }
    sim_snapshot_take(all.items, all.count, SIM_BEFORE_STEP);
    for (size_t p = 0; p < all.count; p++)
        all.items[p]->is_old = all.items[p]->nodes_saved = true;
    fem_free(all.items);
}

static void release_backup(sim_body_backup *backup)
{
    fem_pool_free(&backup->topology.pool);
    fem_free(backup->pieces.items);
    fem_free(backup->node_numbers);
    *backup = (sim_body_backup){0};
}

void sim_body_retire(sim_body *body, sim_body_backup old)
{
    if (body->backup.pieces.count == 0) {
        body->backup = old;
        return;
    }
    for (size_t p = 0; p < old.pieces.count; p++)
        if (old.pieces.items[p]->is_replaced && !old.pieces.items[p]->is_old)
            sim_piece_free(old.pieces.items[p]);
    release_backup(&old);
}

void sim_body_commit(sim_body *body)
{
    for (size_t p = 0; p < body->backup.pieces.count; p++)
        if (body->backup.pieces.items[p]->is_replaced)
            sim_piece_free(body->backup.pieces.items[p]);
    release_backup(&body->backup);
}

static void roll_piece_back(sim_piece *piece)
{
    const sim_snapshot *before = &piece->snapshots[SIM_BEFORE_STEP];
    if (!before->flex && !before->frozen_flex)
        sim_flex_free(sim_piece_flex(piece));
    piece->flex = before->flex;
    piece->frozen_flex = before->frozen_flex;
    piece->is_replaced = false;
    /* This moves the frame, so the state comes after it. */
    sim_boundary_apply(piece, piece->body->state.grip_time);
    sim_snapshot_restore(&piece, 1, SIM_BEFORE_STEP);
}

void sim_body_roll_back(sim_body *body)
{
    body->state = body->saved_state;
    if (body->backup.pieces.count > 0) {
        sim_body_backup failed = {body->topology, body->pieces, body->node_numbers};
        for (size_t p = 0; p < failed.pieces.count; p++)
            if (!failed.pieces.items[p]->is_old)
                sim_piece_free(failed.pieces.items[p]);
        release_backup(&failed);
        body->topology = body->backup.topology;
        body->pieces = body->backup.pieces;
        body->node_numbers = body->backup.node_numbers;
        body->backup = (sim_body_backup){0};
    }
    sim_partition partition = sim_partition_new(body->model, &body->topology);
    for (uint32_t p = 0; p < body->pieces.count; p++) {
        roll_piece_back(body->pieces.items[p]);
        sim_piece_update_collider(body->pieces.items[p], &partition, p);
    }
    sim_partition_free(&partition);
}
