#include "walls.h"

#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"

static const double MIN_SECTION = 0.02; /* least area of an inner triangle over its outer one's */

void walls_place(walls *w, size_t node, double depth)
{
    size_t v = w->node_count + node;
    w->mesh.positions[v] = fem_add_scaled(w->mesh.positions[node], depth, w->paths[node].direction);
    for (uint32_t c = w->corners.start[v]; c < w->corners.start[v + 1]; c++)
        w->planes[w->corners.members[c] / 3] = plane_of(&w->mesh, w->corners.members[c] / 3);
}

typedef struct {
    walls *w;
    fem_aabb *boxes;            /* of the triangles */
    bool *moves, *branch_moves; /* of the triangles, and of the BVH's nodes */
} search;

static void pair_leaves(search *s, const fem_bvh_node *a, const fem_bvh_node *b)
{
    const uint32_t *items = s->w->bvh.items;
    for (uint32_t i = a->first; i < a->first + a->count; i++)
        for (uint32_t j = a == b ? i + 1 : b->first; j < b->first + b->count; j++)
            if ((s->moves[items[i]] || s->moves[items[j]]) &&
                fem_aabb_overlap(s->boxes[items[i]], s->boxes[items[j]])) {
                FEM_PUSH(s->w->pairs, items[i]);
                FEM_PUSH(s->w->pairs, items[j]);
            }
}

static void pair_branches(search *s)
{
    const fem_bvh_node *nodes = s->w->bvh.nodes;
    uint64_t stack[4 * FEM_BVH_DEPTH];
    stack[0] = 0;
    for (size_t top = 1; top > 0;) {
        uint32_t i = (uint32_t)(stack[--top] >> 32), j = (uint32_t)stack[top];
        const fem_bvh_node *a = nodes + i, *b = nodes + j;
        if (!(s->branch_moves[i] || s->branch_moves[j]) || !fem_aabb_overlap(a->box, b->box))
            continue;
        if (a->count && b->count) {
            pair_leaves(s, a, b);
        } else if (a == b) {
            stack[top++] = fem_pair_key(a->first, a->first);
            stack[top++] = fem_pair_key(a->first, a->first + 1);
            stack[top++] = fem_pair_key(a->first + 1, a->first + 1);
        } else {
            uint32_t children = a->count ? b->first : a->first, whole = a->count ? i : j;
            stack[top++] = fem_pair_key(whole, children);
            stack[top++] = fem_pair_key(whole, children + 1);
        }
    }
}

static void refit(search *s)
{
    fem_bvh *bvh = &s->w->bvh;
    for (size_t n = bvh->node_count; n-- > 0;) {
        fem_bvh_node *node = &bvh->nodes[n];
        node->box = fem_aabb_empty();
        for (uint32_t i = node->first; i < node->first + (node->count ? node->count : 2); i++) {
            node->box = fem_aabb_union(node->box,
                                       node->count ? s->boxes[bvh->items[i]] : bvh->nodes[i].box);
            s->branch_moves[n] |= node->count ? s->moves[bvh->items[i]] : s->branch_moves[i];
        }
    }
}

/* With NULL for `steps`, finds all pairs at their current positions. */
static void find_pairs(walls *w, const double *steps)
{
    size_t count = w->mesh.triangle_count;
    search s = {w, FEM_NEW(fem_aabb, count), FEM_NEW(bool, count),
                FEM_NEW(bool, w->bvh.node_count)};
    for (size_t t = 0; t < count; t++) {
        s.boxes[t] = fem_triangle_aabb(&w->mesh, t);
        s.moves[t] = !steps;
        for (int i = 0; steps && i < 3; i++) {
            size_t v = w->mesh.triangles[t][i], node = v - w->node_count;
            if (v < w->node_count || steps[node] == 0)
                continue;
            s.moves[t] = true;
            s.boxes[t] =
                fem_aabb_include(s.boxes[t], fem_add_scaled(w->mesh.positions[v], steps[node],
                                                            w->paths[node].direction));
        }
    }
    refit(&s);
    w->pairs.count = 0;
    pair_branches(&s);
    free(s.boxes);
    free(s.moves);
    free(s.branch_moves);
}

void walls_prepare(walls *w, const double *steps)
{
    find_pairs(w, steps);
    fem_groups_free(&w->near);
    w->near = fem_groups_by_label(w->pairs.items, w->pairs.count, w->mesh.triangle_count);
}

static uint64_t owners_key(const walls *w, uint32_t one, uint32_t other)
{
    return fem_edge_key(w->owners[one], w->owners[other]);
}

bool walls_collide(const walls *w, uint32_t one, uint32_t other)
{
    return triangles_cross(&w->mesh, w->planes, one, other) &&
           fem_map_get(&w->ignored, owners_key(w, one, other)) == FEM_NONE;
}

bool walls_collapsed(const walls *w, uint32_t triangle)
{
    if (triangle < w->outer_count || triangle >= 2 * w->outer_count)
        return false;
    uint32_t owner = w->owners[triangle];
    fem_vec3 inner = w->planes[triangle].normal, outer = w->planes[owner].normal;
    for (int i = 0; i < 3; i++) {
        fem_vec3 direction = w->paths[w->mesh.triangles[owner][i]].direction;
        double section = -fem_dot(outer, direction);
        if (section > MIN_SECTION * fem_length(outer) &&
            -fem_dot(inner, direction) < MIN_SECTION * section)
            return true;
    }
    return false;
}

size_t walls_count_collisions(walls *w)
{
    find_pairs(w, NULL);
    size_t count = 0;
    for (size_t i = 0; i < w->pairs.count; i += 2)
        count += walls_collide(w, w->pairs.items[i], w->pairs.items[i + 1]);
    return count;
}

static void add_triangles(walls *w, const fem_triangles *outer)
{
    fem_builder built = {0};
    fem_builder_append(&built, outer);
    fem_builder_append(&built, outer);
    fem_indices owners = {0};
    for (size_t t = 0; t < 2 * w->outer_count; t++)
        FEM_PUSH(owners, (uint32_t)(t % w->outer_count));
    uint32_t *rings = fem_triangles_edge_rings(outer), copy = (uint32_t)w->node_count;
    for (uint32_t side = 0; side < 3 * w->outer_count; side++) {
        if (rings[side] != side)
            continue;
        uint32_t a = fem_half_edge_start(outer, side), b = fem_half_edge_end(outer, side);
        fem_builder_add(&built, b, a, a + copy);
        fem_builder_add(&built, b, a + copy, b + copy);
        FEM_PUSH(owners, side / 3);
        FEM_PUSH(owners, side / 3);
    }
    free(rings);
    w->mesh = fem_builder_mesh(&built);
    w->owners = owners.items;
    w->corners = fem_half_edges_by_vertex(&w->mesh);
    w->planes = FEM_NEW(plane, w->mesh.triangle_count);
    for (uint32_t t = 0; t < w->outer_count; t++)
        w->planes[t] = plane_of(outer, t);
}

/* The BVH is built once, for the inner wall at half depth, and then only refitted. */
static void build_bvh(walls *w)
{
    for (size_t n = 0; n < w->node_count; n++)
        walls_place(w, n, w->paths[n].goal / 2);
    w->bvh = fem_triangles_tree(&w->mesh);
}

walls walls_start(const fem_triangles *outer, const path *paths)
{
    walls w = {
        .node_count = outer->vertex_count, .outer_count = outer->triangle_count, .paths = paths};
    add_triangles(&w, outer);
    build_bvh(&w);
    for (size_t n = 0; n < w.node_count; n++)
        walls_place(&w, n, paths[n].start);
    find_pairs(&w, NULL);
    for (size_t i = 0; i < w.pairs.count; i += 2)
        if (triangles_cross(&w.mesh, w.planes, w.pairs.items[i], w.pairs.items[i + 1]))
            *fem_map_at(&w.ignored, owners_key(&w, w.pairs.items[i], w.pairs.items[i + 1])) = 1;
    return w;
}

void walls_free(walls *w)
{
    fem_triangles_free(&w->mesh);
    fem_groups_free(&w->corners);
    fem_groups_free(&w->near);
    fem_map_free(&w->ignored);
    fem_bvh_free(&w->bvh);
    free(w->planes);
    free(w->owners);
    free(w->pairs.items);
    *w = (walls){0};
}
