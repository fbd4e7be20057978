#include "import/repair/patches.h"

#include "base/map.h"
#include "geometry/half_edge.h"
#include "geometry/weld.h"

/* Of the model's size: what single precision and six printed digits leave between equal places. */
static const double WELD = 1e-6;

static void keep_triangles(fem_triangles *mesh, const bool *dropped, bool *marks)
{
    size_t kept = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        if (!dropped[t]) {
            marks[kept] = marks[t];
            memmove(mesh->triangles[kept++], mesh->triangles[t], sizeof *mesh->triangles);
        }
    mesh->triangle_count = kept;
}

/* Its vertices in rising order, and whether that reverses it. */
static fem_vec3 sorted_corners(const uint32_t v[3], bool *reversed)
{
    uint32_t low = FEM_MIN(v[0], FEM_MIN(v[1], v[2])), high = FEM_MAX(v[0], FEM_MAX(v[1], v[2]));
    *reversed = (v[0] < v[1]) + (v[1] < v[2]) + (v[2] < v[0]) == 1;
    return fem_vec(low, v[0] ^ v[1] ^ v[2] ^ low ^ high, high);
}

/* Marks as `doubled` the triangles that also came back to front. */
static void drop_repeats(fem_triangles *mesh, bool *doubled, fem_text *notes)
{
    size_t count = mesh->triangle_count, distinct, repeats = 0;
    fem_vec3 *keys = FEM_NEW(fem_vec3, count);
    bool *reversed = FEM_NEW(bool, count), *dropped = FEM_NEW(bool, count);
    for (size_t t = 0; t < count; t++)
        keys[t] = sorted_corners(mesh->triangles[t], &reversed[t]);
    uint32_t *kinds = fem_weld(keys, count, 0, &distinct), *firsts = FEM_NEW(uint32_t, distinct);
    for (uint32_t t = 0, seen = 0; t < count; t++) {
        bool collapsed = keys[t].x == keys[t].y || keys[t].y == keys[t].z;
        bool repeat = kinds[t] < seen;
        if (!repeat)
            firsts[seen++] = t;
        doubled[firsts[kinds[t]]] |= reversed[t] != reversed[firsts[kinds[t]]];
        dropped[t] = collapsed || repeat;
        repeats += repeat && !collapsed;
    }
    keep_triangles(mesh, dropped, doubled);
    if (repeats > 0)
        fem_text_add(notes, "dropped %zu repeated triangle%s\n", repeats, fem_plural(repeats));
    fem_free(firsts);
    fem_free(kinds);
    fem_free(dropped);
    fem_free(reversed);
    fem_free(keys);
}

static uint32_t *label_patches(const fem_triangles *mesh, const uint32_t *rings, size_t *count)
{
    uint32_t *labels = fem_sets_new(mesh->triangle_count);
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
        if (rings[rings[edge]] == edge)
            fem_sets_join(labels, edge / 3, rings[edge] / 3);
    *count = fem_sets_number(labels, mesh->triangle_count);
    return labels;
}

/* Where two solids share faces, those are a patch of doubled triangles with no boundary. */
static void drop_shared_faces(fem_triangles *mesh, bool *doubled)
{
    if (!memchr(doubled, true, mesh->triangle_count))
        return;
    size_t count, left = 0;
    uint32_t *rings = fem_triangles_edge_rings(mesh), *labels = label_patches(mesh, rings, &count);
    bool *outer = FEM_NEW(bool, count), *joins_single = FEM_NEW(bool, count);
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        outer[labels[edge / 3]] |= !doubled[edge / 3] || rings[edge] == edge;
        joins_single[labels[edge / 3]] |= rings[rings[edge]] != edge;
    }
    bool *dropped = FEM_NEW(bool, mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        dropped[t] = !outer[labels[t]] && joins_single[labels[t]];
        left += !doubled[t];
    }
    if (left > 0) /* or else the whole model is just two-sided */
        keep_triangles(mesh, dropped, doubled);
    fem_free(dropped);
    fem_free(joins_single);
    fem_free(outer);
    fem_free(labels);
    fem_free(rings);
}

typedef enum { UNSEEN, AS_SEED, AGAINST_SEED } winding;

/* Appends the patch of `seed` to `order`, and finds which of its triangles wind as that does. */
static void walk_patch(fem_indices *order, uint8_t *windings, const fem_triangles *mesh,
                       const uint32_t *rings, uint32_t seed)
{
    size_t next = order->count;
    FEM_PUSH(*order, seed);
    windings[seed] = AS_SEED;
    for (; next < order->count; next++)
        for (uint32_t t = order->items[next], edge = 3 * t; edge < 3 * t + 3; edge++) {
            uint32_t twin = rings[edge];
            if (rings[twin] != edge || windings[twin / 3] != UNSEEN)
                continue;
            bool agree = fem_half_edge_start(mesh, edge) != fem_half_edge_start(mesh, twin);
            windings[twin / 3] = agree == (windings[t] == AS_SEED) ? AS_SEED : AGAINST_SEED;
            FEM_PUSH(*order, twin / 3);
        }
}

/* Returns how many triangles it flipped. */
static size_t orient_patch(fem_triangles *mesh, const uint32_t *members, size_t count,
                           const uint8_t *windings)
{
    double vote = 0;
    size_t flipped = 0;
    for (size_t i = 0; i < count; i++)
        vote += (windings[members[i]] == AS_SEED ? 1 : -1) *
                fem_length(fem_triangle_area(mesh, members[i]));
    for (size_t i = 0; i < count; i++)
        if ((windings[members[i]] == AS_SEED) != (vote >= 0)) {
            fem_triangle_flip(mesh->triangles[members[i]]);
            flipped++;
        }
    return flipped;
}

static size_t orient(fem_triangles *mesh, const uint32_t *rings, fem_text *notes)
{
    uint8_t *windings = FEM_NEW(uint8_t, mesh->triangle_count);
    fem_indices order = {0};
    size_t flipped = 0;
    for (uint32_t seed = 0; seed < mesh->triangle_count; seed++)
        if (windings[seed] == UNSEEN) {
            order.count = 0;
            walk_patch(&order, windings, mesh, rings, seed);
            flipped += orient_patch(mesh, order.items, order.count, windings);
        }
    if (flipped > 0)
        fem_text_add(notes, "turned %zu flipped triangle%s\n", flipped, fem_plural(flipped));
    fem_free(order.items);
    fem_free(windings);
    return flipped;
}

/* Sets `open` for each group whose half-edges on some edge do not cancel. */
static void find_open(bool *open, const fem_triangles *mesh, const uint32_t *rings,
                      const uint32_t *labels, uint32_t *groups)
{
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        uint32_t group = fem_sets_find(groups, labels[edge / 3]), other = edge;
        int balance = 0;
        do {
            if (fem_sets_find(groups, labels[other / 3]) == group)
                balance +=
                    fem_half_edge_start(mesh, other) < fem_half_edge_end(mesh, other) ? 1 : -1;
        } while ((other = rings[other]) != edge);
        open[group] |= balance != 0;
    }
}

/* Solids that touch are cut into open patches along the edges that they share. Such patches become
 * one where together they are closed. Returns the new number of patches. */
static size_t merge_closed_groups(uint32_t *labels, size_t count, const fem_triangles *mesh,
                                  const uint32_t *rings)
{
    uint32_t *groups = fem_sets_new(count), *joined = fem_sets_new(count);
    bool *open = FEM_NEW(bool, count), *still_open = FEM_NEW(bool, count);
    find_open(open, mesh, rings, labels, groups);
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        uint32_t other = rings[edge];
        while (other != edge && !open[labels[other / 3]])
            other = rings[other];
        if (open[labels[edge / 3]])
            fem_sets_join(groups, labels[edge / 3], labels[other / 3]);
    }
    find_open(still_open, mesh, rings, labels, groups);
    for (uint32_t p = 0; p < count; p++)
        if (!still_open[fem_sets_find(groups, p)])
            fem_sets_join(joined, p, fem_sets_find(groups, p));
    count = fem_sets_number(joined, count);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        labels[t] = joined[labels[t]];
    fem_free(still_open);
    fem_free(open);
    fem_free(joined);
    fem_free(groups);
    return count;
}

/* Appends some triangles with vertices of their own; all, if `members` is NULL. */
static void append_unshared(fem_builder *out, const fem_triangles *mesh, const uint32_t *members,
                            size_t count)
{
    fem_map numbers = {0};
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t old = mesh->triangles[members ? members[i / 3] : i / 3][i % 3];
        uint32_t *vertex = fem_map_at(&numbers, old);
        if (*vertex == FEM_NONE) {
            *vertex = (uint32_t)out->positions.count;
            FEM_PUSH(out->positions, mesh->positions[old]);
        }
        FEM_PUSH(out->corners, *vertex);
    }
    fem_map_free(&numbers);
}

fem_triangles fem_triangles_extract(const fem_triangles *view)
{
    fem_builder out = {0};
    append_unshared(&out, view, NULL, view->triangle_count);
    return fem_builder_mesh(&out);
}

fem_triangles fem_patches_weld(const fem_triangles *model)
{
    double size = fem_aabb_diagonal(fem_aabb_of(model->positions, model->vertex_count));
    return fem_triangles_weld(model, WELD * size);
}

void fem_patches_orient(fem_triangles *mesh, fem_text *notes)
{
    bool *doubled = FEM_NEW(bool, mesh->triangle_count);
    drop_repeats(mesh, doubled, notes);
    fem_free(doubled);
    uint32_t *rings = fem_triangles_edge_rings(mesh);
    orient(mesh, rings, notes);
    fem_free(rings);
}

fem_patches fem_patches_find(const fem_triangles *model, fem_text *notes)
{
    fem_triangles mesh = fem_patches_weld(model);
    fem_stitch_gaps(&mesh, notes);
    bool *doubled = FEM_NEW(bool, mesh.triangle_count);
    drop_repeats(&mesh, doubled, notes);
    drop_shared_faces(&mesh, doubled);
    fem_free(doubled);

    fem_patches patches = {0};
    uint32_t *rings = fem_triangles_edge_rings(&mesh);
    uint32_t *labels = label_patches(&mesh, rings, &patches.count);
    patches.flipped = orient(&mesh, rings, notes);
    fem_free(rings);
    rings = fem_triangles_edge_rings(&mesh);
    patches.count = merge_closed_groups(labels, patches.count, &mesh, rings);
    fem_groups groups = fem_groups_by_label(labels, mesh.triangle_count, patches.count);
    fem_builder out = {0};
    for (size_t p = 0; p < patches.count; p++)
        append_unshared(&out, &mesh, groups.members + groups.start[p],
                        groups.start[p + 1] - groups.start[p]);
    patches.mesh = fem_builder_mesh(&out);
    patches.starts = fem_copy(groups.start, patches.count + 1, sizeof(uint32_t));
    fem_groups_free(&groups);
    fem_free(labels);
    fem_free(rings);
    fem_triangles_free(&mesh);
    return patches;
}

void fem_patches_free(fem_patches *patches)
{
    fem_triangles_free(&patches->mesh);
    fem_free(patches->starts);
    *patches = (fem_patches){0};
}

void fem_split_nonmanifold_vertices(fem_triangles *mesh)
{
    uint32_t count = (uint32_t)(3 * mesh->triangle_count);
    uint32_t *rings = fem_triangles_edge_rings(mesh), *fans = fem_sets_new(count);
    for (uint32_t edge = 0; edge < count; edge++)
        fem_sets_join(fans, edge, fem_half_edge_next(rings[edge]));
    mesh->vertex_count = fem_sets_number(fans, count);
    fem_vec3 *positions = FEM_NEW(fem_vec3, mesh->vertex_count);
    for (uint32_t edge = 0; edge < count; edge++) {
        positions[fans[edge]] = mesh->positions[fem_half_edge_start(mesh, edge)];
        mesh->triangles[edge / 3][edge % 3] = fans[edge];
    }
    fem_free(mesh->positions);
    mesh->positions = positions;
    fem_free(fans);
    fem_free(rings);
}
