/* Each cube starts with eight nodes of its own: slot 8 i + c is corner c of cube i. Slots are
 * merged only across whole faces, so no cube is attached by just a node or an edge. */
#include "base/sets.h"
#include "voxel/cubes.h"

#include <string.h>

static int by_place(const void *first, const void *second)
{
    const cube *a = first, *b = second;
    for (int i = 0; i < 3; i++)
        if (a->cell[i] != b->cell[i])
            return a->cell[i] < b->cell[i] ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

static int by_place_and_subvoxels(const void *first, const void *second)
{
    const cube *a = first, *b = second;
    int order = by_place(a, b);
    return order ? order : memcmp(&a->subvoxels, &b->subvoxels, sizeof a->subvoxels);
}

/* Joins neighbours whose material meets or, given `pieces`, those that are in different ones. */
static void join_faces(uint32_t *slots, const cube_list *cubes, int axis, const uint32_t *pieces)
{
    for (uint32_t a = 0, ahead = 0; a < cubes->count; a++) {
        cube next = cubes->items[a];
        next.cell[axis]++;
        while (ahead < cubes->count && by_place(&cubes->items[ahead], &next) < 0)
            ahead++;
        for (uint32_t b = ahead; b < cubes->count && by_place(&cubes->items[b], &next) == 0; b++)
            if (pieces ? pieces[a] != pieces[b]
                       : subvoxels_meet(&next.subvoxels, &cubes->items[b].subvoxels, axis))
                for (uint32_t c = 0, bit = 1U << axis; c < 8; c++)
                    if (c & bit)
                        fem_sets_join(slots, 8 * a + c, 8 * b + (c ^ bit));
    }
}

static int shared_nodes(uint32_t *slots, uint32_t a, uint32_t b)
{
    int shared = 0;
    for (uint32_t c = 0; c < 8; c++)
        shared += fem_sets_find(slots, 8 * a + c) == fem_sets_find(slots, 8 * b + c);
    return shared;
}

/* Merges two cubes of one cell that share three nodes, which would put three tets on one face.
 * `gone` marks the cube that was absorbed. */
static bool merge_coincident(uint32_t *slots, cube_list *cubes, bool *gone)
{
    bool merged = false;
    for (uint32_t a = 0; a < cubes->count; a++)
        for (uint32_t b = a + 1; b < cubes->count && !by_place(&cubes->items[a], &cubes->items[b]);
             b++) {
            if (gone[a] || gone[b] || shared_nodes(slots, a, b) < 3)
                continue;
            for (uint32_t c = 0; c < 8; c++)
                fem_sets_join(slots, 8 * a + c, 8 * b + c);
            for (int z = 0; z < SUBDIVISIONS; z++)
                cubes->items[a].subvoxels.layers[z] |= cubes->items[b].subvoxels.layers[z];
            for (int i = 0; i < 4 * CUBE_TETS; i++)
                cubes->items[a].weights.at[i / 4][i % 4] +=
                    cubes->items[b].weights.at[i / 4][i % 4];
            merged = gone[b] = true;
        }
    return merged;
}

/* The connected piece of each cube; free() it. */
static uint32_t *find_pieces(uint32_t *slots, size_t count)
{
    uint32_t *pieces = fem_sets_new(count);
    for (uint32_t slot = 0; slot < 8 * count; slot++)
        fem_sets_join(pieces, slot / 8, fem_sets_find(slots, slot) / 8);
    fem_sets_number(pieces, count);
    return pieces;
}

/* A part has one collision mesh, so it must be one piece even where its shells barely touch. */
static void join_pieces(uint32_t *slots, const cube_list *cubes)
{
    uint32_t *pieces = find_pieces(slots, cubes->count);
    for (int axis = 0; axis < 3; axis++)
        join_faces(slots, cubes, axis, pieces);
    for (uint32_t b = 1; b < cubes->count; b++)
        if (!by_place(&cubes->items[b - 1], &cubes->items[b]) && pieces[b - 1] != pieces[b])
            for (uint32_t c = 0; c < 8; c++)
                fem_sets_join(slots, 8 * (b - 1) + c, 8 * b + c);
    free(pieces);
}

/* Marks the pieces that are only sheets, or that only rounding has cut off from their part. */
static void drop_weightless(uint32_t *slots, const cube_list *cubes, bool *gone)
{
    const double least = 1e-6; /* cubic cells */
    uint32_t *pieces = find_pieces(slots, cubes->count);
    double *volumes = FEM_NEW(double, cubes->count);
    for (uint32_t c = 0; c < cubes->count; c++)
        for (int i = 0; i < 4 * CUBE_TETS && !gone[c]; i++)
            volumes[pieces[c]] += cubes->items[c].weights.at[i / 4][i % 4];
    for (uint32_t c = 0; c < cubes->count; c++)
        gone[c] |= volumes[pieces[c]] < least;
    free(volumes);
    free(pieces);
}

static void make_tets(fem_mesh *mesh, cube_list *cubes, uint32_t *slots, const bool *gone,
                      fem_pool *pool)
{
    FEM_LIST(fem_vec3) nodes = {0};
    uint32_t *numbers = FEM_NEW(uint32_t, 8 * cubes->count); /* a node plus 1 */
    mesh->tets = fem_pool_alloc(pool, CUBE_TETS * cubes->count, sizeof *mesh->tets);
    size_t kept = 0;
    for (uint32_t i = 0; i < cubes->count; i++) {
        if (gone[i])
            continue;
        const uint32_t *cell = cubes->items[i].cell;
        uint32_t corners[8];
        for (uint32_t c = 0; c < 8; c++) {
            uint32_t *number = &numbers[fem_sets_find(slots, 8 * i + c)];
            if (!*number) {
                fem_vec3 at = fem_add(fem_vec(cell[0], cell[1], cell[2]), corner_offset(c));
                FEM_PUSH(nodes, fem_add_scaled(mesh->grid_origin, mesh->cell_size, at));
                *number = (uint32_t)nodes.count;
            }
            corners[c] = *number - 1;
        }
        for (size_t k = 0; k < 4 * (size_t)CUBE_TETS; k++)
            mesh->tets[CUBE_TETS * kept + k / 4][k % 4] =
                corners[TET_CORNERS[cell_parity(cell)][k / 4][k % 4]];
        cubes->items[kept++] = cubes->items[i];
    }
    cubes->count = kept;
    mesh->tet_count = CUBE_TETS * kept;
    mesh->node_count = nodes.count;
    mesh->nodes = fem_pool_adopt(pool, nodes.items);
    free(numbers);
}

void connect_cubes(fem_mesh *mesh, cube_list *cubes, const grid *g, fem_pool *pool)
{
    *mesh = (fem_mesh){.cell_size = g->cell, .grid_origin = g->origin};
    if (cubes->count == 0)
        return;
    qsort(cubes->items, cubes->count, sizeof(cube), by_place_and_subvoxels);
    uint32_t *slots = fem_sets_new(8 * cubes->count);
    bool *gone = FEM_NEW(bool, cubes->count);
    for (int axis = 0; axis < 3; axis++)
        join_faces(slots, cubes, axis, NULL);
    join_pieces(slots, cubes);
    while (merge_coincident(slots, cubes, gone))
        continue;
    drop_weightless(slots, cubes, gone);
    make_tets(mesh, cubes, slots, gone, pool);
    free(gone);
    free(slots);
}
