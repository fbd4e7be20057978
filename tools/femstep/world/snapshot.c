#include "world/snapshot.h"

#include "world/holds.h"

#include <string.h>

/* Copies into `saving`, or else out of `cursor`. */
typedef struct {
    fem_snapshot *saving;
    const uint8_t *cursor;
} copier;

static void copy(copier *way, void *state, size_t size)
{
    if (size == 0)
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

static void copy_plasticity(copier *way, fem_plasticity *plasticity)
{
    copy(way, plasticity->yielded, plasticity->batch_count);
    for (size_t b = 0; b < plasticity->batch_count; b++)
        if (plasticity->yielded[b])
            copy(way, &plasticity->sets[b], sizeof(fem_set));
}

static void copy_piece(copier *way, fem_piece *piece)
{
    copy(way, &piece->motion, sizeof piece->motion);
    COPY_LIST(way, piece->memories);
    COPY_LIST(way, piece->reactions);
    fem_solid *solid = piece->solid;
    if (!solid)
        return;
    for (size_t i = 0; i < FEM_STATE_VECTORS; i++)
        copy(way, fem_state_vector(solid, i), solid->row_count * sizeof(fem_float4));
    copy_plasticity(way, &solid->elements.plasticity);
    if (solid->kind)
        copy(way, solid->breeze, solid->node_count * sizeof *solid->breeze);
    if (solid->plastics)
        copy(way, solid->plastics, solid->face_count * sizeof *solid->plastics);
}

void fem_snapshot_take(fem_piece *const *pieces, size_t count, fem_snapshot_kind kind)
{
    for (size_t p = 0; p < count; p++) {
        pieces[p]->snapshots[kind].count = 0;
        copy_piece(&(copier){.saving = &pieces[p]->snapshots[kind]}, pieces[p]);
    }
}

void fem_snapshot_restore(fem_piece *const *pieces, size_t count, fem_snapshot_kind kind)
{
    for (size_t p = 0; p < count; p++) {
        copy_piece(&(copier){.cursor = pieces[p]->snapshots[kind].items}, pieces[p]);
        if (pieces[p]->solid)
            fem_pins_orient(pieces[p]);
    }
}

fem_motion fem_snapshot_motion(const fem_piece *piece, fem_snapshot_kind kind)
{
    fem_motion motion;
    memcpy(&motion, piece->snapshots[kind].items, sizeof motion);
    return motion;
}
