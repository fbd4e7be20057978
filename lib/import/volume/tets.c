#include "import/volume/tets.h"

#include "base/map.h"
#include "base/sets.h"
#include "body/quadratic.h"
#include "geometry/half_edge.h"
#include "import/volume/sets.h"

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

/* Formats list the nodes on a tet's edges in different orders, so each goes to the edge whose
 * middle is nearest, the best matches first. */
static void match_middles(fem_map *middles, const fem_elements *elements, size_t t)
{
    const uint64_t *corners = elements->corners.items + 4 * t,
                   *nodes = elements->middles.items + FEM_TET_EDGES * t;
    const fem_vec3 *at = elements->nodes.items;
    for (unsigned edges = 0, used = 0, round = 0; round < FEM_TET_EDGES; round++) {
        double nearest = HUGE_VAL;
        unsigned edge = 0, node = 0;
        for (unsigned i = 0; i < FEM_TET_EDGES * FEM_TET_EDGES; i++) {
            unsigned e = i / FEM_TET_EDGES, n = i % FEM_TET_EDGES;
            fem_vec3 sum =
                fem_add(at[corners[FEM_EDGE_ENDS[e][0]]], at[corners[FEM_EDGE_ENDS[e][1]]]);
            double distance = fem_distance(fem_scale(sum, 0.5), at[nodes[n]]);
            if (!(edges >> e & 1) && !(used >> n & 1) && !(distance >= nearest)) {
                nearest = distance;
                edge = e;
                node = n;
            }
        }
        edges |= 1U << edge;
        used |= 1U << node;
        *fem_map_at(middles, fem_edge_key((uint32_t)corners[FEM_EDGE_ENDS[edge][0]],
                                          (uint32_t)corners[FEM_EDGE_ENDS[edge][1]])) =
            (uint32_t)nodes[node];
    }
}

/* Returns whether any edge is curved. With `straighten`, the tet's edges become straight. */
static bool set_bows(fem_mesh *mesh, size_t t, fem_map *middles, bool straighten)
{
    const double straight = 1e-5; /* of an edge's length: text files round their coordinates */
    bool curved = false;
    for (int e = 0; e < FEM_TET_EDGES; e++) {
        uint32_t a = mesh->tets[t][FEM_EDGE_ENDS[e][0]], b = mesh->tets[t][FEM_EDGE_ENDS[e][1]];
        uint32_t *middle = fem_map_at(middles, fem_edge_key(a, b));
        fem_vec3 chord = fem_scale(fem_add(mesh->nodes[a], mesh->nodes[b]), 0.5);
        if (straighten ||
            (*middle != FEM_NONE && fem_distance(mesh->nodes[*middle], chord) <=
                                        straight * fem_distance(mesh->nodes[a], mesh->nodes[b])))
            *middle = FEM_NONE;
        mesh->bows[t][e] =
            *middle == FEM_NONE ? fem_vec(0, 0, 0) : fem_sub(mesh->nodes[*middle], chord);
        curved |= *middle != FEM_NONE;
    }
    return curved;
}

static void find_bows(fem_mesh *mesh, fem_pool *pool, const fem_elements *elements, fem_text *notes)
{
    fem_map middles = {0};
    for (size_t t = 0; t < elements->tet_labels.count; t++)
        match_middles(&middles, elements, t);
    mesh->bows = fem_pool_alloc(pool, mesh->tet_count, sizeof *mesh->bows);
    size_t straightened = 0, before = 0;
    bool curved = false;
    do { /* straightening an edge may fold another tet */
        before = straightened;
        curved = false;
        for (size_t t = 0; t < mesh->tet_count; t++) {
            bool own = set_bows(mesh, t, &middles, false),
                 folded = own && fem_tet_is_folded(mesh, t);
            curved |= folded ? set_bows(mesh, t, &middles, true) : own;
            straightened += folded;
        }
    } while (straightened > before);
    fem_map_free(&middles);
    if (straightened > 0)
        fem_text_add(notes, "straightened the edges of %zu tet%s that they turned inside out\n",
                     straightened, straightened == 1 ? "" : "s");
    if (!curved)
        mesh->bows = NULL;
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

/* Returns the new number of each node, or FEM_NONE; free() it. */
static uint32_t *drop_unused_nodes(fem_mesh *mesh, const fem_elements *elements, fem_text *notes)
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
            numbers[n] = FEM_NONE;
            count_in(&unused, elements->node_labels.items[n]);
        }
    for (size_t i = 0; i < 4 * mesh->tet_count; i++)
        mesh->tets[i / 4][i % 4] = numbers[mesh->tets[i / 4][i % 4]];
    mesh->node_count = kept;
    if (elements->curved && mesh->order != 2)
        fem_text_add(notes, "kept only the corners of the tets, since not all have ten nodes\n");
    else if (!elements->curved)
        report(notes, unused, "dropped", "unused node", "in no tet");
    return numbers;
}

fem_status fem_tets_clean_up(fem_mesh *mesh, fem_named_sets *sets, fem_pool *pool,
                             const fem_elements *elements, fem_text *notes, fem_error *err)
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
    mesh->order = elements->middles.count == FEM_TET_EDGES * elements->tet_labels.count ? 2 : 1;
    if (mesh->order == 2)
        find_bows(mesh, pool, elements, notes);
    uint32_t *numbers = drop_unused_nodes(mesh, elements, notes);
    if (sets)
        *sets = fem_file_sets_finish(elements, mesh, numbers, notes, pool);
    free(numbers);
    return FEM_OK;
}

/* Replaces each triangle by four, with the middles of the curved edges. */
static void add_middles(fem_triangles *boundary, const fem_mesh *mesh, const uint32_t *faces)
{
    fem_pool pool = {0};
    fem_mesh curved = fem_mesh_elevate(mesh, &pool);
    size_t count = boundary->triangle_count;
    boundary->vertex_count = curved.node_count;
    free(boundary->positions);
    boundary->positions = fem_mesh_node_values(&curved, curved.nodes);
    boundary->triangle_count = 4 * count;
    boundary->triangles = fem_resize(boundary->triangles, 4 * count, sizeof *boundary->triangles);
    for (size_t f = 0; f < count; f++) {
        const uint8_t *corners = FEM_TET_FACES[faces[f] % 4];
        uint32_t *middles = boundary->triangles[f], tet = faces[f] / 4;
        for (int c = 0; c < 3; c++) {
            int node = FEM_NODE_BETWEEN[corners[c]][corners[(c + 1) % 3]];
            middles[c] = curved.edges[tet][node - 4];
        }
        for (size_t c = 0; c < 3; c++)
            fem_triangle_set(boundary->triangles[(c + 1) * count + f], mesh->tets[tet][corners[c]],
                             middles[c], middles[(c + 2) % 3]);
    }
    fem_pool_free(&pool);
}

fem_triangles fem_tets_boundary(const fem_mesh *mesh, uint32_t **face_tets)
{
    uint32_t *faces = fem_mesh_neighbours(mesh);
    size_t count = 0;
    for (uint32_t face = 0; face < 4 * mesh->tet_count; face++)
        if (faces[face] == FEM_NONE)
            faces[count++] = face;
    fem_triangles boundary = {mesh->node_count,
                              fem_copy(mesh->nodes, mesh->node_count, sizeof(fem_vec3)), count,
                              fem_alloc(count, sizeof *boundary.triangles)};
    for (size_t i = 0; i < 3 * count; i++)
        boundary.triangles[i / 3][i % 3] =
            mesh->tets[faces[i / 3] / 4][FEM_TET_FACES[faces[i / 3] % 4][i % 3]];
    if (mesh->bows)
        add_middles(&boundary, mesh, faces);
    if (face_tets)
        *face_tets = FEM_NEW(uint32_t, boundary.triangle_count);
    for (size_t t = 0; face_tets && t < boundary.triangle_count; t++)
        (*face_tets)[t] = faces[t % count] / 4;
    free(faces);
    fem_triangles_drop_unused(&boundary);
    return boundary;
}
