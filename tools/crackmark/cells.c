/* Tets of one label that share faces start as a cell. Unfit cells are then absorbed by neighbours,
 * in rounds, until none is left that has a neighbour. */
#include "cells.h"

#include "base/sets.h"

#include <string.h>

static const double LEAST_MATERIAL = 3; /* of a cell, in tets of the body's mean fill */
/* A shard that the mesh is too coarse to hold together has its tets in several cells. If a lesser
 * one has this share of what the greatest has, they are joined through a common neighbour. */
static const double RIVAL_SHARE = 0.4;
static const double FIT_PREFERENCE = 4, BRIDGE_PREFERENCE = 1e12;

typedef struct {
    size_t tets;
    double material;
    bool has_shard, fit, busy;
    uint32_t rival;  /* the cell that has the rest of its shard */
    uint32_t target; /* the neighbour that it would best join */
    double merit;    /* of that neighbour */
} standing;

typedef struct {
    const fem_stock *stock;
    fem_cells cells;
    double *fineness; /* of each pattern: its number of regions, squared */
    standing *standings;
    fem_map contacts; /* pair of cells to their number of common faces */
} grouping;

void fem_cells_free(fem_cells *cells)
{
    free(cells->tet_cells);
    free(cells->sides);
    *cells = (fem_cells){0};
}

static fem_cells first_cells(const fem_stock *stock, const fem_prefracture *collision_mesh,
                             size_t crack_count)
{
    size_t tet_count = stock->mesh.tet_count;
    fem_cells cells = {.crack_count = crack_count, .tet_cells = fem_sets_new(tet_count)};
    for (uint32_t face = 0; face < 4 * tet_count; face++)
        if (fem_stock_face_leads(stock, face) &&
            collision_mesh->tet_labels[face / 4] ==
                collision_mesh->tet_labels[stock->neighbours[face] / 4])
            fem_sets_join(cells.tet_cells, face / 4, stock->neighbours[face] / 4);
    cells.count = fem_sets_number(cells.tet_cells, tet_count);
    cells.sides = FEM_NEW(uint32_t, cells.count * crack_count);
    for (size_t t = 0; t < tet_count; t++) {
        uint32_t label = collision_mesh->tet_labels[t];
        for (size_t crack = crack_count; crack-- > 0 && label != FEM_NONE;) {
            cells.sides[cells.tet_cells[t] * crack_count + crack] =
                collision_mesh->labels.sides.items[label - 1];
            label = collision_mesh->labels.parents.items[label - 1];
        }
    }
    return cells;
}

static void judge_cells(grouping *work, const fem_prefracture *collision_mesh)
{
    const fem_mesh *mesh = &work->stock->mesh;
    standing *all = work->standings;
    double mean_fill = 0;
    for (size_t c = 0; c < work->cells.count; c++)
        all[c] = (standing){.rival = FEM_NONE, .target = FEM_NONE};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        all[work->cells.tet_cells[t]].tets++;
        all[work->cells.tet_cells[t]].material += fem_mesh_fill(mesh, t);
        mean_fill += fem_mesh_fill(mesh, t) / (double)mesh->tet_count;
    }
    for (size_t c = 0; c < work->cells.count; c++)
        all[c].fit =
            all[c].tets >= FEM_LEAST_CELL_TETS && all[c].material >= LEAST_MATERIAL * mean_fill;
    fem_votes votes = fem_prefracture_votes(collision_mesh, work->cells.tet_cells);
    for (size_t i = 0, first = 0; i < votes.count; i++) {
        const fem_vote *vote = &votes.items[i];
        first = vote->shard == votes.items[first].shard ? first : i;
        if (i == first)
            all[vote->cell].has_shard = true;
        else if (all[vote->cell].fit && vote->area >= RIVAL_SHARE * votes.items[first].area)
            all[vote->cell].rival = votes.items[first].cell;
    }
    for (size_t c = 0; c < work->cells.count; c++)
        all[c].fit &= all[c].has_shard;
    free(votes.items);
}

static void count_contacts(grouping *work)
{
    const fem_stock *stock = work->stock;
    fem_map_free(&work->contacts);
    for (size_t face = 0; face < 4 * stock->mesh.tet_count; face++) {
        if (stock->neighbours[face] == FEM_NONE)
            continue;
        uint32_t own = work->cells.tet_cells[face / 4];
        uint32_t other = work->cells.tet_cells[stock->neighbours[face] / 4];
        if (own != other) {
            uint32_t *count = fem_map_at(&work->contacts, fem_pair_key(own, other));
            *count = *count == FEM_NONE ? 1 : *count + 1;
        }
    }
}

/* How freely two cells may be joined: across a fine pattern rather than across a plane, whose line
 * would show the dent. HUGE_VAL if no pattern lies between them. */
static double freedom(const grouping *work, uint32_t a, uint32_t b)
{
    double least = HUGE_VAL;
    for (size_t crack = 0; crack < work->cells.crack_count; crack++)
        if (fem_cell_side(&work->cells, a, crack) != fem_cell_side(&work->cells, b, crack))
            least = fem_min(least, work->fineness[crack]);
    return least;
}

static void choose_targets(grouping *work)
{
    for (size_t i = 0; i < work->contacts.capacity; i++) {
        const fem_map_slot *slot = &work->contacts.slots[i];
        if (!slot->used)
            continue;
        uint32_t own = (uint32_t)(slot->key >> 32), other = (uint32_t)slot->key;
        standing *cell = &work->standings[own];
        double merit = freedom(work, own, other);
        if (cell->fit && merit < HUGE_VAL)
            continue;
        merit *= slot->value * (work->standings[other].fit ? FIT_PREFERENCE : 1);
        if (fem_map_get(&work->contacts, fem_pair_key(other, cell->rival)) != FEM_NONE)
            merit *= BRIDGE_PREFERENCE;
        if (merit > cell->merit || (merit == cell->merit && other < cell->target)) {
            cell->merit = merit;
            cell->target = other;
        }
    }
}

/* A cell does not both absorb and get absorbed in one round, or a run of dust would clot into one
 * lump. Sets `homes` to the cell that each is now a part of. */
static bool absorb(grouping *work, uint32_t *homes)
{
    bool changed = false;
    for (uint32_t c = 0; c < work->cells.count; c++) {
        const standing *cell = &work->standings[c];
        uint32_t target = cell->target, rival = cell->rival;
        if (target == FEM_NONE || cell->busy || homes[c] != c || homes[target] != target)
            continue;
        homes[c] = target;
        changed = work->standings[target].busy = true;
        if (!cell->fit && fem_map_get(&work->contacts, fem_pair_key(target, rival)) != FEM_NONE &&
            homes[rival] == rival && !work->standings[rival].busy)
            homes[rival] = target;
    }
    return changed;
}

static void renumber(fem_cells *cells, const uint32_t *homes, size_t tet_count)
{
    uint32_t *numbers = FEM_NEW(uint32_t, cells->count), count = 0;
    size_t row = cells->crack_count;
    for (size_t c = 0; c < cells->count; c++)
        if (homes[c] == c) {
            memmove(cells->sides + count * row, cells->sides + c * row, row * sizeof(uint32_t));
            numbers[c] = count++;
        }
    for (size_t t = 0; t < tet_count; t++)
        cells->tet_cells[t] = numbers[homes[cells->tet_cells[t]]];
    cells->count = count;
    free(numbers);
}

fem_cells fem_cells_find(const fem_stock *stock, const fem_prefracture *collision_mesh,
                         const fem_cracks *cracks)
{
    grouping work = {.stock = stock,
                     .cells = first_cells(stock, collision_mesh, cracks->crack_count),
                     .fineness = FEM_NEW(double, cracks->crack_count)};
    work.standings = FEM_NEW(standing, work.cells.count);
    for (size_t i = 0; i < 2 * cracks->wall_count; i++) {
        double *fineness = &work.fineness[cracks->wall_cracks[i / 2]];
        uint32_t side = cracks->wall_sides[i / 2][i % 2];
        *fineness = fem_max(*fineness, pow(side + 1.0, 2));
    }
    for (bool changed = true; changed;) {
        uint32_t *homes = fem_sets_new(work.cells.count);
        judge_cells(&work, collision_mesh);
        count_contacts(&work);
        choose_targets(&work);
        changed = absorb(&work, homes);
        renumber(&work.cells, homes, stock->mesh.tet_count);
        free(homes);
    }
    fem_map_free(&work.contacts);
    free(work.standings);
    free(work.fineness);
    return work.cells;
}
