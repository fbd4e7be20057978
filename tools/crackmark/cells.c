/* The first cells are the face-connected sets of tets with one label. Invalid cells (too small, or
 * with no shard) are then merged into neighbours, in rounds, until none can be. */
#include "cells.h"

#include "base/sets.h"

#include <string.h>

static const double MIN_MATERIAL = 3; /* smallest cell, in tets of the mean fill */
/* On a coarse mesh one shard can span several cells. A cell with this share of the area that the
 * shard has in its largest cell is joined to that cell through a common neighbour. */
static const double SIBLING_SHARE = 0.4;
static const double VALID_PREFERENCE = 4, BRIDGE_PREFERENCE = 1e12;

typedef struct {
    size_t tets;
    double material;
    bool has_shard, valid, has_absorbed;
    uint32_t sibling;    /* the cell that has most of its shard */
    uint32_t merge_into; /* the best neighbour to merge into */
    double score;        /* of that merge */
} cell_info;

typedef struct {
    const mark_target *target;
    cell_set cells;
    double *fineness; /* per pattern: (number of regions)^2 */
    cell_info *infos;
    fem_map contacts; /* pair of cells -> number of shared faces */
} grouping;

void cells_free(cell_set *cells)
{
    free(cells->tet_cells);
    free(cells->sides);
    *cells = (cell_set){0};
}

static cell_set first_cells(const mark_target *target, const fem_prefracture *shards,
                            size_t crack_count)
{
    size_t tet_count = target->mesh.tet_count;
    cell_set cells = {.crack_count = crack_count, .tet_cells = fem_sets_new(tet_count)};
    for (uint32_t face = 0; face < 4 * tet_count; face++)
        if (target_face_is_first(target, face) &&
            shards->tet_labels[face / 4] == shards->tet_labels[target->neighbours[face] / 4])
            fem_sets_join(cells.tet_cells, face / 4, target->neighbours[face] / 4);
    cells.count = fem_sets_number(cells.tet_cells, tet_count);
    cells.sides = FEM_NEW(uint32_t, cells.count * crack_count);
    for (size_t t = 0; t < tet_count; t++) {
        uint32_t label = shards->tet_labels[t];
        for (size_t crack = crack_count; crack-- > 0 && label != FEM_NONE;) {
            cells.sides[cells.tet_cells[t] * crack_count + crack] =
                shards->labels.sides.items[label - 1];
            label = shards->labels.parents.items[label - 1];
        }
    }
    return cells;
}

static void validate_cells(grouping *work, const fem_prefracture *shards)
{
    const fem_mesh *mesh = &work->target->mesh;
    cell_info *all = work->infos;
    double mean_fill = 0, worth = target_tet_worth(work->target);
    for (size_t c = 0; c < work->cells.count; c++)
        all[c] = (cell_info){.sibling = FEM_NONE, .merge_into = FEM_NONE};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        all[work->cells.tet_cells[t]].tets++;
        all[work->cells.tet_cells[t]].material += fem_mesh_fill(mesh, t);
        mean_fill += fem_mesh_fill(mesh, t) / (double)mesh->tet_count;
    }
    for (size_t c = 0; c < work->cells.count; c++)
        all[c].valid = worth * (double)all[c].tets >= MIN_CELL_TETS &&
                       worth * all[c].material >= MIN_MATERIAL * mean_fill;
    fem_votes votes = fem_prefracture_votes(shards, work->cells.tet_cells);
    for (size_t i = 0, first = 0; i < votes.count; i++) {
        const fem_vote *vote = &votes.items[i];
        first = vote->shard == votes.items[first].shard ? first : i;
        if (i == first)
            all[vote->cell].has_shard = true;
        else if (all[vote->cell].valid && vote->area >= SIBLING_SHARE * votes.items[first].area)
            all[vote->cell].sibling = votes.items[first].cell;
    }
    for (size_t c = 0; c < work->cells.count; c++)
        all[c].valid &= all[c].has_shard;
    free(votes.items);
}

static void count_contacts(grouping *work)
{
    const mark_target *target = work->target;
    fem_map_free(&work->contacts);
    for (size_t face = 0; face < 4 * target->mesh.tet_count; face++) {
        if (target->neighbours[face] == FEM_NONE)
            continue;
        uint32_t own = work->cells.tet_cells[face / 4];
        uint32_t other = work->cells.tet_cells[target->neighbours[face] / 4];
        if (own != other) {
            uint32_t *count = fem_map_at(&work->contacts, fem_pair_key(own, other));
            *count = *count == FEM_NONE ? 1 : *count + 1;
        }
    }
}

/* Priority of merging two cells: the least fineness of the patterns between them, or HUGE_VAL if
 * there is none. A dent shows less in a fine pattern than in a plane. */
static double merge_priority(const grouping *work, uint32_t a, uint32_t b)
{
    double least = HUGE_VAL;
    for (size_t crack = 0; crack < work->cells.crack_count; crack++)
        if (cell_region(&work->cells, a, crack) != cell_region(&work->cells, b, crack))
            least = fem_min(least, work->fineness[crack]);
    return least;
}

static void choose_merges(grouping *work)
{
    for (size_t i = 0; i < work->contacts.capacity; i++) {
        const fem_map_slot *slot = &work->contacts.slots[i];
        if (!slot->used)
            continue;
        uint32_t own = (uint32_t)(slot->key >> 32), other = (uint32_t)slot->key;
        cell_info *cell = &work->infos[own];
        double score = merge_priority(work, own, other);
        if (cell->valid && score < HUGE_VAL)
            continue;
        score *= slot->value * (work->infos[other].valid ? VALID_PREFERENCE : 1);
        if (fem_map_get(&work->contacts, fem_pair_key(other, cell->sibling)) != FEM_NONE)
            score *= BRIDGE_PREFERENCE;
        if (score > cell->score || (score == cell->score && other < cell->merge_into)) {
            cell->score = score;
            cell->merge_into = other;
        }
    }
}

/* Sets `merged` to each cell's new cell. No cell both absorbs and is absorbed in one round, so that
 * a chain of small cells does not become one large cell. */
static bool absorb(grouping *work, uint32_t *merged)
{
    bool changed = false;
    for (uint32_t c = 0; c < work->cells.count; c++) {
        const cell_info *cell = &work->infos[c];
        uint32_t merge_into = cell->merge_into, sibling = cell->sibling;
        if (merge_into == FEM_NONE || cell->has_absorbed || merged[c] != c ||
            merged[merge_into] != merge_into)
            continue;
        merged[c] = merge_into;
        changed = work->infos[merge_into].has_absorbed = true;
        if (!cell->valid &&
            fem_map_get(&work->contacts, fem_pair_key(merge_into, sibling)) != FEM_NONE &&
            merged[sibling] == sibling && !work->infos[sibling].has_absorbed)
            merged[sibling] = merge_into;
    }
    return changed;
}

static void renumber(cell_set *cells, const uint32_t *merged, size_t tet_count)
{
    uint32_t *numbers = FEM_NEW(uint32_t, cells->count), count = 0;
    size_t row = cells->crack_count;
    for (size_t c = 0; c < cells->count; c++)
        if (merged[c] == c) {
            memmove(cells->sides + count * row, cells->sides + c * row, row * sizeof(uint32_t));
            numbers[c] = count++;
        }
    for (size_t t = 0; t < tet_count; t++)
        cells->tet_cells[t] = numbers[merged[cells->tet_cells[t]]];
    cells->count = count;
    free(numbers);
}

cell_set cells_find(const mark_target *target, const fem_prefracture *shards,
                    const fem_cracks *cracks)
{
    grouping work = {.target = target,
                     .cells = first_cells(target, shards, cracks->crack_count),
                     .fineness = FEM_NEW(double, cracks->crack_count)};
    work.infos = FEM_NEW(cell_info, work.cells.count);
    for (size_t i = 0; i < 2 * cracks->wall_count; i++) {
        double *fineness = &work.fineness[cracks->wall_cracks[i / 2]];
        uint32_t side = cracks->wall_sides[i / 2][i % 2];
        *fineness = fem_max(*fineness, pow(side + 1.0, 2));
    }
    for (bool changed = true; changed;) {
        uint32_t *merged = fem_sets_new(work.cells.count);
        validate_cells(&work, shards);
        count_contacts(&work);
        choose_merges(&work);
        changed = absorb(&work, merged);
        renumber(&work.cells, merged, target->mesh.tet_count);
        free(merged);
    }
    fem_map_free(&work.contacts);
    free(work.infos);
    free(work.fineness);
    return work.cells;
}
