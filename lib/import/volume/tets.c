#include "import/volume/tets.h"

#include "base/map.h"
#include "base/sets.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

/* Volume over the cube of the longest edge, which is 0.118 for a regular tet. A flatter one has
 * almost no volume, and single precision cannot hold its gradients. */
static const double FLAT = 1e-7;

typedef struct {
    size_t count;
    uint64_t first; /* label */
} defect_count;

static void count_in(defect_count *t, uint64_t label)
{
    if (t->count++ == 0)
        t->first = label;
}

static void report(fem_text *notes, defect_count t, const char *verb, const char *noun,
                   const char *why)
{
    if (t.count > 0)
        fem_text_add(notes, "%s %zu %s%s %s (%s %" PRIu64 ")\n", verb, t.count, noun,
                     t.count == 1 ? "" : "s", why, t.count == 1 ? "number" : "the first is",
                     t.first);
}

static bool is_flat(const fem_vec3 *nodes, const uint32_t tet[4])
{
    double longest = 0;
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < a; b++)
            longest = fem_max(longest, fem_distance(nodes[tet[a]], nodes[tet[b]]));
    return !(fabs(fem_tet_volume(nodes, tet)) > FLAT * longest * longest * longest);
}

static int by_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint32_t[4]));
}

/* Marks each tet that has the nodes of an earlier one. */
static bool *find_repeats(const fem_mesh *mesh)
{
    uint32_t(*rows)[5] = fem_alloc(mesh->tet_count, sizeof *rows); /* sorted nodes, and the tet */
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        for (int i = 0; i < 4; i++) {
            int at = i;
            for (; at > 0 && rows[t][at - 1] > mesh->tets[t][i]; at--)
                rows[t][at] = rows[t][at - 1];
            rows[t][at] = mesh->tets[t][i];
        }
        rows[t][4] = t;
    }
    qsort(rows, mesh->tet_count, sizeof *rows, by_bytes);
    bool *repeats = FEM_NEW(bool, mesh->tet_count);
    for (size_t i = 1; i < mesh->tet_count; i++)
        if (by_bytes(rows[i], rows[i - 1]) == 0) {
            repeats[FEM_MAX(rows[i][4], rows[i - 1][4])] = true;
            rows[i][4] = FEM_MIN(rows[i][4], rows[i - 1][4]);
        }
    free(rows);
    return repeats;
}

static bool same_side(const fem_mesh *mesh, uint32_t face, uint32_t other)
{
    uint32_t joined[4];
    memcpy(joined, mesh->tets[face / 4], sizeof joined);
    joined[face % 4] = mesh->tets[other / 4][other % 4];
    return fem_tet_volume(mesh->nodes, joined) > 0;
}

/* The tets that lie on the same side of a face as the earlier one that shares it. */
static defect_count find_folds(const fem_mesh *mesh, const uint32_t *neighbours,
                               const uint64_t *labels)
{
    defect_count folded = {0};
    for (uint32_t t = 0; t < mesh->tet_count; t++)
        for (uint32_t face = 4 * t; face < 4 * t + 4; face++)
            if (neighbours[face] < face && same_side(mesh, face, neighbours[face])) {
                count_in(&folded, labels[t]);
                break;
            }
    return folded;
}

/* Nodes at one place are never merged: a crack, or two parts in contact, looks the same. */
static void report_pieces(const fem_mesh *mesh, const uint32_t *neighbours, fem_text *notes)
{
    uint32_t *sets = fem_sets_new(mesh->tet_count);
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++)
        if (neighbours[face] != FEM_NONE)
            fem_sets_join(sets, face / 4, neighbours[face] / 4);
    uint32_t count = fem_sets_number(sets, mesh->tet_count);
    free(sets);
    if (count > 1)
        fem_text_add(notes,
                     "the body is in %" PRIu32 " pieces that share no face: if they should hold "
                     "together, mesh them with shared nodes (in Gmsh, BooleanFragments or "
                     "Coherence)\n",
                     count);
}

/* An array of that name with other values comes from another program, and means something else. */
static float *find_fill(const fem_elements *elements, const uint64_t *labels, size_t count,
                        fem_pool *pool, fem_text *notes)
{
    fem_map rows = {0};
    for (size_t i = 0; i < elements->fills.count; i++)
        *fem_map_at(&rows, elements->fills.items[i].label) = (uint32_t)i;
    float *fill = FEM_NEW(float, count);
    bool partly = false;
    defect_count wrong = {0};
    for (size_t t = 0; t < count; t++) {
        uint32_t row = fem_map_get(&rows, labels[t]);
        double share = row == FEM_NONE ? 1 : elements->fills.items[row].share;
        if (share >= FLT_MIN && share <= 1)
            fill[t] = (float)share;
        else
            count_in(&wrong, labels[t]);
        partly |= fill[t] < 1;
    }
    fem_map_free(&rows);
    report(notes, wrong, "ignored the file's fill, because of", "tet", "where it is not in (0, 1]");
    if (partly && wrong.count == 0)
        return fem_pool_adopt(pool, fill);
    free(fill);
    return NULL;
}

static void repair_tets(fem_mesh *mesh, fem_pool *pool, const fem_elements *elements,
                        fem_text *notes)
{
    defect_count flipped = {0}, flat = {0}, repeated = {0};
    bool *repeats = find_repeats(mesh);
    uint64_t *labels = FEM_NEW(uint64_t, mesh->tet_count); /* of those that are kept */
    size_t kept = 0;
    for (size_t t = 0; t < mesh->tet_count; t++) {
        uint32_t *tet = mesh->tets[t];
        if (repeats[t] || is_flat(mesh->nodes, tet)) {
            count_in(repeats[t] ? &repeated : &flat, elements->tet_labels.items[t]);
            continue;
        }
        if (fem_tet_volume(mesh->nodes, tet) < 0) {
            count_in(&flipped, elements->tet_labels.items[t]);
            uint32_t last = tet[3];
            tet[3] = tet[2];
            tet[2] = last;
        }
        labels[kept] = elements->tet_labels.items[t];
        memmove(mesh->tets[kept++], tet, sizeof *mesh->tets);
    }
    free(repeats);
    mesh->tet_count = kept;
    report(notes, flipped, "turned", "tet", "from inside out");
    report(notes, flat, "dropped", "flat tet", "with no volume");
    report(notes, repeated, "dropped", "repeated tet", "with the nodes of another");
    uint32_t *neighbours = fem_mesh_neighbours(mesh);
    report(notes, find_folds(mesh, neighbours, labels), "kept", "tet",
           "folded over a neighbour, where the material counts twice");
    report_pieces(mesh, neighbours, notes);
    mesh->fill = find_fill(elements, labels, kept, pool, notes);
    free(neighbours);
    free(labels);
}

/* Faces on the tets only mark a boundary. The others are a shell, which a solid cannot hold. */
static defect_count find_loose_faces(const fem_elements *elements, const uint32_t *used)
{
    defect_count loose = {0};
    const uint64_t *node = elements->face_corners.items;
    for (size_t f = 0; f < elements->face_sizes.count; f++) {
        bool on_tets = true;
        for (size_t c = 0; c < elements->face_sizes.items[f]; c++)
            on_tets &= used[*node++] != 0;
        if (!on_tets)
            count_in(&loose, elements->face_labels.items[f]);
    }
    return loose;
}

static void drop_unused_nodes(fem_mesh *mesh, const fem_elements *elements, fem_text *notes)
{
    uint32_t *numbers = FEM_NEW(uint32_t, mesh->node_count), kept = 0;
    defect_count unused = {0};
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        numbers[mesh->tets[i / 4][i % 4]] = 1;
    report(notes, find_loose_faces(elements, numbers), "dropped", "face", "on no tet");
    for (size_t n = 0; n < mesh->node_count; n++)
        if (numbers[n]) {
            mesh->nodes[kept] = mesh->nodes[n];
            numbers[n] = kept++;
        } else {
            count_in(&unused, elements->node_labels.items[n]);
        }
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        mesh->tets[i / 4][i % 4] = numbers[mesh->tets[i / 4][i % 4]];
    mesh->node_count = kept;
    free(numbers);
    if (elements->curved)
        fem_text_add(notes, "kept only the corners of the second-order tets\n");
    else
        report(notes, unused, "dropped", "unused node", "in no tet");
}

fem_status fem_tets_clean_up(fem_mesh *mesh, fem_pool *pool, const fem_elements *elements,
                             fem_text *notes, fem_error *err)
{
    if (elements->tet_labels.count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "there are no tetrahedra");
    if (elements->tet_labels.count > FEM_MAX_TETS)
        return fem_fail(err, FEM_BAD_INPUT, "there are %zu tets, and the limit is %d",
                        elements->tet_labels.count, FEM_MAX_TETS);
    *mesh =
        (fem_mesh){.node_count = elements->nodes.count, .tet_count = elements->tet_labels.count};
    mesh->nodes =
        fem_pool_adopt(pool, fem_copy(elements->nodes.items, mesh->node_count, sizeof(fem_vec3)));
    mesh->tets = fem_pool_alloc(pool, mesh->tet_count, sizeof *mesh->tets);
    for (size_t i = 0; i < elements->corners.count; i++)
        mesh->tets[i / 4][i % 4] = (uint32_t)elements->corners.items[i];
    repair_tets(mesh, pool, elements, notes);
    if (mesh->tet_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "every tet is flat, from tet %" PRIu64 " on",
                        elements->tet_labels.items[0]);
    drop_unused_nodes(mesh, elements, notes);
    return FEM_OK;
}

fem_triangles fem_tets_boundary(const fem_mesh *mesh, uint32_t **face_tets)
{
    uint32_t *neighbours = fem_mesh_neighbours(mesh);
    size_t count = 0;
    for (size_t face = 0; face < 4 * mesh->tet_count; face++)
        count += neighbours[face] == FEM_NONE;
    fem_triangles boundary = {mesh->node_count,
                              fem_copy(mesh->nodes, mesh->node_count, sizeof(fem_vec3)), 0,
                              fem_alloc(count, sizeof *boundary.triangles)};
    if (face_tets)
        *face_tets = FEM_NEW(uint32_t, count);
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++) {
        if (neighbours[face] != FEM_NONE)
            continue;
        for (int c = 0; c < 3; c++)
            boundary.triangles[boundary.triangle_count][c] =
                mesh->tets[face / 4][FEM_TET_FACES[face % 4][c]];
        if (face_tets)
            (*face_tets)[boundary.triangle_count] = face / 4;
        boundary.triangle_count++;
    }
    free(neighbours);
    fem_triangles_drop_unused(&boundary);
    return boundary;
}
