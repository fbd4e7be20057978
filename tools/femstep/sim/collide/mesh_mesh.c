/* Mesh against mesh: gathering the features of each that are near the other, and testing them. */
#include "collide/feature_tests.h"

#include <string.h>

/* A list this short is not worth narrowing again. */
enum { FEW_TRIANGLES = 32 };

/* A slab thicker than this share of the smaller mesh leaves too much in it. */
static const double THICK_SLAB = 0.1;

/* Between hulls that only touch, faces and edges steeper than this sine meet only by grazing. */
static const double THIN_SLAB_LEAN = 0.6;

/* A long list of features is cut into this many tasks. */
enum { PART_COUNT = 32, LONG_LIST = 256 };

sim_approach sim_approach_of(const sim_pair *pair, int side)
{
    sim_approach a = {.pair = pair,
                      .side = side,
                      .own = pair->shapes[side]->collider,
                      .other = pair->shapes[!side]->collider,
                      .depth = pair->reach};
    for (int end = 0; end < 2; end++)
        a.placings[end] =
            pair->indices[0] == pair->indices[1]
                ? (sim_placing){.rotation = fem_mat_identity()}
                : sim_placing_within(&pair->placings[side][end], &pair->placings[!side][end]);
    return a;
}

typedef struct {
    const sim_approach *approach;
    const fem_indices *features;
    void (*test)(const sim_approach *, uint32_t);
    sim_candidates found[PART_COUNT];
} division;

static void test_part(void *context, size_t index)
{
    division *d = context;
    sim_pair_workspace work = {0};
    sim_pair pair = *d->approach->pair;
    sim_approach approach = *d->approach;
    pair.work = &work;
    approach.pair = &pair;
    size_t count = d->features->count;
    for (size_t i = count * index / PART_COUNT; i < count * (index + 1) / PART_COUNT; i++)
        d->test(&approach, d->features->items[i]);
    d->found[index] = work.candidates;
    work.candidates = (sim_candidates){0};
    sim_pair_workspace_free(&work);
}

void sim_approach_all(const sim_approach *approach, const fem_indices *features,
                      void (*test)(const sim_approach *, uint32_t))
{
    if (features->count < LONG_LIST || fem_threads_count(approach->pair->threads) == 1) {
        for (size_t i = 0; i < features->count; i++)
            test(approach, features->items[i]);
        return;
    }
    division d = {.approach = approach, .features = features, .test = test};
    fem_parallel_for(approach->pair->threads, PART_COUNT, test_part, &d);
    for (size_t part = 0; part < PART_COUNT; part++) {
        for (size_t i = 0; i < d.found[part].count; i++)
            FEM_PUSH(approach->pair->work->candidates, d.found[part].items[i]);
        fem_free(d.found[part].items);
    }
}

/* Lists the triangles of `other` near the way of a box of `own`. */
static void find_near(const sim_approach *a, fem_aabb box, fem_indices *triangles)
{
    fem_vec3 centre = fem_aabb_centre(box), half = fem_scale(fem_aabb_size(box), 0.5);
    sim_sweep sweep = {.centre = sim_placing_apply(&a->placings[0], centre)};
    sweep.travel = fem_sub(sim_placing_apply(&a->placings[1], centre), sweep.centre);
    fem_vec3 start = sim_turned_extent(&a->placings[0].rotation, half);
    fem_vec3 end = sim_turned_extent(&a->placings[1].rotation, half);
    for (int k = 0; k < 3; k++)
        sweep.half_size.at[k] = fem_max(start.at[k], end.at[k]) + a->pair->reach;
    sim_bvh_find(&a->other->tree, &sweep, triangles);

    /* The boxes of slanting triangles are mostly air, so each plane must reach the box too. */
    size_t kept = 0;
    double reach = a->pair->reach + a->other->longest_move;
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = triangles->items[kept] = triangles->items[i];
        fem_vec3 normal = a->other->facets[t].normal;
        double height =
            fem_dot(normal, fem_sub(sweep.centre, a->other->points[a->other->triangles[t][0]]));
        double rise = fem_dot(normal, sweep.travel);
        fem_vec3 own = fem_mat_apply_transposed(a->placings[0].rotation, normal);
        fem_vec3 turned = fem_mat_apply_transposed(a->placings[1].rotation, normal);
        double width = fem_dot(sim_highest(sim_absolute(own), sim_absolute(turned)), half);
        kept += fabs(height + rise / 2) <= fabs(rise / 2) + width + reach;
    }
    triangles->count = kept;
}

static fem_aabb box_of_triangles(const sim_collider *c, const fem_indices *triangles)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < triangles->count; i++)
        for (int k = 0; k < 3; k++) {
            uint32_t v = c->triangles[triangles->items[i]][k];
            sim_box_widen(&box, c->points[v]);
            if (c->moves)
                sim_box_widen(&box, sim_collider_point(c, v, 1));
        }
    return box;
}

static void list_features(sim_pair_workspace *work, int side, const sim_collider *c)
{
    const fem_indices *triangles = &work->triangles[side];
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = triangles->items[i];
        for (uint32_t k = 0; k < 3; k++) {
            if (c->owned[t] & 1U << k)
                FEM_PUSH(work->vertices[side], c->triangles[t][k]);
            if (c->owned[t] & 8U << k && c->facets[t].bends[k] > sim_least_bend(c))
                FEM_PUSH(work->edges[side], 3 * t + k);
        }
    }
}

/* Each side in turn narrows what is left of the other, the smaller first. */
static void gather_by_trees(const sim_approach approaches[2])
{
    sim_pair_workspace *work = approaches[0].pair->work;
    for (int side = 0; side < 2; side++)
        work->vertices[side].count = work->edges[side].count = 0;
    int side = approaches[0].own->radius > approaches[1].own->radius;
    fem_aabb box = approaches[side].own->box;
    for (int round = 0; round < 3; round++, side = !side) {
        find_near(&approaches[side], box, &work->triangles[!side]);

        if (work->triangles[!side].count == 0) {
            work->triangles[side].count = 0;
            return;
        }
        if (round == 1 && work->triangles[side].count <= FEW_TRIANGLES)
            break;
        if (round < 2)
            box = box_of_triangles(approaches[side].other, &work->triangles[!side]);
    }
    for (side = 0; side < 2; side++)
        list_features(work, side, approaches[side].own);
}

/* Keeps what reaches into the slab, and leans away from `toward` by no more than the sine `lean`.
 */
static void gather_by_slab(const sim_approach *a, fem_vec3 toward, double lean)
{
    sim_pair_workspace *work = a->pair->work;
    const sim_collider *c = a->own;
    const float *heights = work->heights[a->side].items;
    fem_indices *vertices = &work->vertices[a->side], *edges = &work->edges[a->side];
    fem_indices *triangles = &work->triangles[a->side];
    FEM_RESERVE(*vertices, c->vertex_count + 1);
    FEM_RESERVE(*edges, 3 * c->triangle_count + 1);
    FEM_RESERVE(*triangles, c->triangle_count + 1);
    float least = (float)-a->pair->reach, least_bend = sim_least_bend(c);
    double facing = lean < 1 ? sqrt(1 - lean * lean) : -1;
    size_t vertex_count = 0, edge_count = 0, triangle_count = 0;
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        vertices->items[vertex_count] = v;
        vertex_count += heights[v] >= least;
    }
    for (size_t n = 0; n < vertex_count; n++) {
        uint32_t v = vertices->items[n];
        for (uint32_t i = c->rings.start[v]; i < c->rings.start[v + 1]; i++) {
            uint32_t h = c->rings.members[i], t = h / 3, k = h % 3;
            uint32_t next = c->triangles[t][(k + 1) % 3], last = c->triangles[t][(k + 2) % 3];
            const sim_triangle_frame *facet = &c->facets[t];
            /* An edge or a triangle is listed by the lowest of its vertices in the slab. */
            bool first = (v < next) | (heights[next] < least);
            double slope = fem_dot(toward, fem_sub(c->points[next], c->points[v]));
            edges->items[edge_count] = FEM_MIN(h, c->twins[h]);
            edge_count +=
                first & (facet->bends[k] > least_bend) & (fabs(slope) <= lean * facet->lengths[k]);
            triangles->items[triangle_count] = t;
            triangle_count += first & ((v < last) | (heights[last] < least)) &
                              (fem_dot(toward, facet->normal) >= facing);
        }
    }
    vertices->count = vertex_count;
    edges->count = edge_count;
    triangles->count = triangle_count;
}

static void test_features(sim_approach approach, bool with_edges)
{
    const sim_pair *pair = approach.pair;
    const sim_pair_workspace *work = pair->work;
    int side = approach.side;
    sim_midphase list;
    bool held[SIM_SMALL_MESH];
    if (approach.own->vertex_count <= SIM_SMALL_MESH)
        approach.held = memset(held, 0, approach.own->vertex_count);
    if (work->vertices[side].count > 0 && work->triangles[!side].count > 0) {
        if (work->triangles[!side].count <= SIM_MIDPHASE_MOST) {
            sim_midphase_faces(&list, approach.other, &work->triangles[!side], pair->slop,
                               pair->reach, approach.depth);
            approach.faces = &list;
        }
        sim_approach_all(&approach, &work->vertices[side], sim_approach_vertex);
    }
    if (with_edges && work->edges[side].count > 0 && work->edges[!side].count > 0) {
        if (work->edges[!side].count <= SIM_MIDPHASE_MOST) {
            sim_midphase_edges(&list, approach.other, &work->edges[!side]);
            approach.edges = &list;
        }
        sim_approach_all(&approach, &work->edges[side], sim_approach_edge);
    }
}

static void test_both_sides(const sim_approach approaches[2], double depth)
{
    const sim_pair_workspace *work = approaches[0].pair->work;
    bool soft = approaches[0].own->moves || approaches[1].own->moves;
    int fewer = work->edges[1].count < work->edges[0].count;
    for (int side = 0; side < 2; side++) {
        sim_approach approach = approaches[side];
        approach.depth = depth;
        test_features(approach, soft || side == fewer);
    }
}

/* Drops the candidates from `first` on that are deeper than `depth`; tells whether any were. */
static bool drop_deeper_than(const sim_pair *pair, size_t first, double depth)
{
    sim_candidates *list = &pair->work->candidates;
    size_t count = list->count;
    for (size_t i = count; i-- > first;)
        if (list->items[i].touch.gap < -depth)
            list->items[i] = list->items[--list->count];
    return list->count < count;
}

/* Moving a mesh by the slab's overlap would part the two altogether, so no true contact is deeper.
 * And while the hulls only touch, all contacts have nearly the slab's direction. */
static void collide_in_slab(const sim_approach approaches[2], const sim_slab *slab, bool convex)
{
    const sim_pair *pair = approaches[0].pair;
    bool thin = (convex || slab->overlap <= 2 * pair->slop) && slab->most_overlap <= pair->reach;
    for (int side = 0; side < 2; side++)
        gather_by_slab(&approaches[side], slab->towards[side], thin ? THIN_SLAB_LEAN : 2);
    size_t first = pair->work->candidates.count;
    test_both_sides(approaches, fem_max(slab->overlap, 0) + pair->slop);
    /* What looks deep may be the far side of a thin part: only a crossing proves it. */
    if (!convex && pair->slice == 0 && slab->overlap > pair->reach - pair->slop &&
        drop_deeper_than(pair, first, pair->reach))
        sim_collide_overlap(approaches);
}

void sim_collide_meshes(const sim_pair *pair)
{
    sim_approach approaches[2] = {sim_approach_of(pair, 0), sim_approach_of(pair, 1)};
    if (FEM_MAX(approaches[0].own->vertex_count, approaches[1].own->vertex_count) <=
        SIM_SMALL_MESH) {
        sim_slab slab;
        if (!sim_find_separating_axis(&approaches[0], &slab))
            return;
        bool convex = slab.settled && approaches[0].own->convex && approaches[1].own->convex;
        if (convex || slab.overlap <= fem_max(2 * pair->reach, THICK_SLAB * pair->size)) {
            collide_in_slab(approaches, &slab, convex);
            return;
        }
    }
    gather_by_trees(approaches);
    test_both_sides(approaches, pair->reach);
    if (pair->slice == 0)
        sim_collide_overlap(approaches);
}
