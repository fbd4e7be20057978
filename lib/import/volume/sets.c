#include "import/volume/sets.h"

#include "base/sets.h"
#include "base/unicode.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

uint32_t fem_file_set_named(fem_file_sets *sets, const char *name)
{
    char *own = fem_format("%.*s", FEM_SET_NAME_SIZE - 1, name);
    uint64_t key = 0;
    for (const char *c = own; *c; c++)
        key = (key ^ (uint64_t)tolower((unsigned char)*c)) * 0x100000001b3U;
    for (;; key++) {
        uint32_t *number = fem_map_at(&sets->numbers, key);
        if (*number == FEM_NONE) {
            FEM_PUSH(sets->names, own);
            return *number = (uint32_t)sets->names.count - 1;
        }
        if (strcasecmp(sets->names.items[*number], own) == 0) {
            free(own);
            return *number;
        }
    }
}

uint32_t fem_file_set_numbered(fem_file_sets *sets, size_t dimension, int64_t number)
{
    static const char *const kinds[] = {"point", "curve", "surface", "volume"};
    char name[FEM_SET_NAME_SIZE];
    snprintf(name, sizeof name, "%s%" PRId64, kinds[dimension], number);
    return fem_file_set_named(sets, name);
}

void fem_file_set_add(fem_file_sets *sets, uint32_t set, fem_shape shape, const uint64_t *corners,
                      size_t count)
{
    if (sets->members.count >= FEM_MAX_ITEMS)
        return;
    bool is_quad = shape == FEM_SHAPE_QUAD;
    fem_set_member member = {set, .size = is_quad ? 3 : (uint8_t)count};
    memcpy(member.nodes, corners, member.size * sizeof *corners);
    FEM_PUSH(sets->members, member);
    if (is_quad)
        FEM_PUSH(sets->members,
                 (fem_set_member){set, 3, .nodes = {corners[0], corners[2], corners[3]}});
}

void fem_file_set_add_node(fem_file_sets *sets, uint32_t set, uint64_t node)
{
    if (sets->members.count < FEM_MAX_ITEMS)
        FEM_PUSH(sets->members, (fem_set_member){set, 1, true, {node}});
}

void fem_file_sets_resolve(fem_file_sets *sets, const fem_map *indices)
{
    size_t kept = 0;
    for (size_t m = 0; m < sets->members.count; m++) {
        fem_set_member member = sets->members.items[m];
        bool known = true;
        for (size_t c = 0; c < member.size; c++) {
            member.nodes[c] = fem_map_get(indices, member.nodes[c]);
            known &= member.nodes[c] != FEM_NONE;
        }
        if (known)
            sets->members.items[kept++] = member;
    }
    sets->members.count = kept;
}

void fem_file_sets_free(fem_file_sets *sets)
{
    for (size_t s = 0; s < sets->names.count; s++)
        free(sets->names.items[s]);
    free(sets->names.items);
    free(sets->members.items);
    fem_map_free(&sets->numbers);
    *sets = (fem_file_sets){0};
}

typedef struct {
    uint32_t set, nodes[4];
} simplex;

typedef struct {
    const fem_elements *elements;
    const fem_mesh *mesh;
    const uint32_t *numbers;
    FEM_LIST(simplex) found;
    uint32_t *listed; /* by node of the mesh: the last set that has listed it, plus 1 */
    /* Made when a list of nodes first needs them. */
    uint32_t *neighbours;
    fem_groups around;
} finisher;

static void add_simplex(finisher *work, uint32_t set, const uint32_t *nodes, size_t size)
{
    simplex made = {set, {FEM_NONE, FEM_NONE, FEM_NONE, FEM_NONE}};
    for (size_t c = 0; c < size; c++) {
        size_t at = c;
        for (; at > 0 && made.nodes[at - 1] > nodes[c]; at--)
            made.nodes[at] = made.nodes[at - 1];
        made.nodes[at] = nodes[c];
    }
    FEM_PUSH(work->found, made);
}

/* The edges and faces of the surface at a node whose corners are all in the list. */
static void add_sides(finisher *work, uint32_t set, uint32_t node)
{
    const fem_mesh *mesh = work->mesh;
    if (!work->neighbours) {
        work->neighbours = fem_mesh_neighbours(mesh);
        work->around = fem_groups_by_label(mesh->tets[0], 4 * mesh->tet_count, mesh->node_count);
    }
    for (size_t i = 4 * (size_t)work->around.start[node];
         i < 4 * (size_t)work->around.start[node + 1]; i++) {
        uint32_t tet = work->around.members[i / 4] / 4, inside[4], count = 0;
        for (int c = 0; c < 4; c++)
            if (work->listed[mesh->tets[tet][c]] == set + 1)
                inside[count++] = mesh->tets[tet][c];
        if (count == 4 && inside[0] == node && i % 4 == 0)
            add_simplex(work, set, inside, 4);
        count = 0;
        for (int c = 0; c < 3; c++) {
            uint32_t corner = mesh->tets[tet][FEM_TET_FACES[i % 4][c]];
            if (work->listed[corner] == set + 1)
                inside[count++] = corner;
        }
        if (count >= 2 && inside[0] == node && work->neighbours[4 * tet + i % 4] == FEM_NONE)
            add_simplex(work, set, inside, count);
    }
}

/* The same in a file of faces. */
static void add_face_sides(finisher *work, uint32_t set)
{
    const uint64_t *corners = work->elements->face_corners.items;
    for (size_t f = 0; f < work->elements->face_sizes.count; f++) {
        size_t size = work->elements->face_sizes.items[f];
        for (size_t c = 0; c < size; c++) {
            const uint32_t ends[2] = {(uint32_t)corners[c], (uint32_t)corners[(c + 1) % size]};
            if (work->listed[ends[0]] == set + 1 && work->listed[ends[1]] == set + 1)
                add_simplex(work, set, ends, 2);
        }
        corners += size;
    }
}

static void add_set(finisher *work, uint32_t set, const uint32_t *members, size_t count)
{
    fem_indices list = {0};
    for (size_t m = 0; m < count; m++) {
        const fem_set_member *member = &work->elements->sets.members.items[members[m]];
        uint32_t nodes[4] = {0};
        bool on_mesh = true;
        for (size_t c = 0; c < member->size; c++)
            on_mesh &= (nodes[c] = work->numbers[member->nodes[c]]) != FEM_NONE;
        if (on_mesh)
            add_simplex(work, set, nodes, member->size);
        if (on_mesh && member->from_list && work->listed[nodes[0]] != set + 1) {
            work->listed[nodes[0]] = set + 1;
            FEM_PUSH(list, nodes[0]);
        }
    }
    for (size_t i = 0; i < list.count && work->mesh->tet_count > 0; i++)
        add_sides(work, set, list.items[i]);
    if (list.count > 0 && work->mesh->tet_count == 0)
        add_face_sides(work, set);
    free(list.items);
}

static int compare_simplices(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(simplex));
}

static void store(fem_named_sets *sets, finisher *work, fem_pool *pool)
{
    simplex *found = work->found.items;
    if (found)
        qsort(found, work->found.count, sizeof *found, compare_simplices);
    sets->member_sets = FEM_TAKE(pool, uint32_t, work->found.count);
    sets->members = fem_pool_alloc(pool, work->found.count, sizeof *sets->members);
    for (size_t i = 0; i < work->found.count; i++)
        if (i == 0 || compare_simplices(&found[i], &found[i - 1]) != 0) {
            sets->member_sets[sets->member_count] = found[i].set;
            memcpy(sets->members[sets->member_count++], found[i].nodes, sizeof found->nodes);
        }
}

fem_named_sets fem_file_sets_finish(const fem_elements *elements, const fem_mesh *mesh,
                                    const uint32_t *numbers, fem_text *notes, fem_pool *pool)
{
    const fem_file_sets *given = &elements->sets;
    finisher work = {elements, mesh, numbers, .listed = FEM_NEW(uint32_t, mesh->node_count)};
    fem_named_sets sets = {.names = fem_pool_alloc(pool, given->names.count, sizeof *sets.names)};
    uint32_t *labels = FEM_NEW(uint32_t, given->members.count);
    for (size_t m = 0; m < given->members.count; m++)
        labels[m] = given->members.items[m].set;
    fem_groups groups = fem_groups_by_label(labels, given->members.count, given->names.count);
    for (size_t s = 0; s < given->names.count; s++) {
        size_t before = work.found.count, count = groups.start[s + 1] - groups.start[s];
        add_set(&work, (uint32_t)sets.count, groups.members + groups.start[s], count);
        char *name = fem_printable(given->names.items[s]);
        if (work.found.count > before)
            snprintf(sets.names[sets.count++], FEM_SET_NAME_SIZE, "%s", name);
        else if (count > 0 && strncmp(name, "point", strlen("point")) != 0) /* as mid-edge nodes */
            fem_text_add(notes, "left out the set '%s', which has nothing on the elements\n", name);
        free(name);
    }
    store(&sets, &work, pool);
    fem_groups_free(&groups);
    fem_groups_free(&work.around);
    free(labels);
    free(work.neighbours);
    free(work.listed);
    free(work.found.items);
    return sets;
}
