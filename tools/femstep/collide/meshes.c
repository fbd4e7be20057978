/* Mesh against mesh: gathering the features of each that are near the other, and testing them. */
#include "collide/approach.h"

/* Up to this many vertices, going through them all is quicker than asking the trees. */
enum { SMALL_MESH = 400 };

/* A long list of features is cut into this many tasks. */
enum { PART_COUNT = 32, LONG_LIST = 256 };

fem_approach fem_approach_of(const fem_pair *pair, int side)
{
    fem_approach a = {.pair = pair,
                      .side = side,
                      .own = pair->shapes[side]->collider,
                      .other = pair->shapes[!side]->collider,
                      .depth = pair->reach};
    for (int end = 0; end < 2; end++)
        a.placings[end] =
            pair->indices[0] == pair->indices[1]
                ? (fem_placing){.rotation = fem_mat_identity()}
                : fem_placing_within(&pair->placings[side][end], &pair->placings[!side][end]);
    return a;
}

typedef struct {
    const fem_approach *approach;
    const fem_indices *features;
    void (*test)(const fem_approach *, uint32_t);
    fem_candidates found[PART_COUNT];
} division;

static void test_part(void *context, size_t index)
{
    division *d = context;
    fem_workspace work = {0};
    fem_pair pair = *d->approach->pair;
    fem_approach approach = *d->approach;
    pair.work = &work;
    approach.pair = &pair;
    size_t count = d->features->count;
    for (size_t i = count * index / PART_COUNT; i < count * (index + 1) / PART_COUNT; i++)
        d->test(&approach, d->features->items[i]);
    d->found[index] = work.candidates;
    work.candidates = (fem_candidates){0};
    fem_workspace_free(&work);
}

void fem_approach_all(const fem_approach *approach, const fem_indices *features,
                      void (*test)(const fem_approach *, uint32_t))
{
    if (features->count < LONG_LIST || fem_team_size(approach->pair->team) == 1) {
        for (size_t i = 0; i < features->count; i++)
            test(approach, features->items[i]);
        return;
    }
    division d = {.approach = approach, .features = features, .test = test};
    fem_parallel_for(approach->pair->team, PART_COUNT, test_part, &d);
    for (size_t part = 0; part < PART_COUNT; part++) {
        for (size_t i = 0; i < d.found[part].count; i++)
            FEM_PUSH(approach->pair->work->candidates, d.found[part].items[i]);
        free(d.found[part].items);
    }
}

/* Lists the triangles of `other` near the way of a box of `own`. */
static void find_near(const fem_approach *a, fem_box box, fem_indices *triangles)
{
    fem_vec3 centre = fem_box_centre(box), half = fem_scale(fem_box_size(box), 0.5);
    fem_sweep sweep = {.centre = fem_placing_apply(&a->placings[0], centre)};
    sweep.travel = fem_sub(fem_placing_apply(&a->placings[1], centre), sweep.centre);
    fem_vec3 start = fem_turned_extent(&a->placings[0].rotation, half);
    fem_vec3 end = fem_turned_extent(&a->placings[1].rotation, half);
    for (int k = 0; k < 3; k++)
        sweep.half_size.at[k] = fem_max(start.at[k], end.at[k]) + a->pair->reach;
    fem_tree_find(&a->other->tree, &sweep, triangles);
}

static fem_box box_of_triangles(const fem_collider *c, const fem_indices *triangles)
{
    fem_box box = fem_box_empty();
    for (size_t i = 0; i < triangles->count; i++)
        for (int k = 0; k < 3; k++) {
            uint32_t v = c->triangles[triangles->items[i]][k];
            box = fem_box_include(box, c->points[v]);
            if (c->moves)
                box = fem_box_include(box, fem_collider_point(c, v, 1));
        }
    return box;
}

static void list_features(fem_workspace *work, int side, const fem_collider *c)
{
    const fem_indices *triangles = &work->triangles[side];
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = triangles->items[i];
        for (uint32_t k = 0; k < 3; k++) {
            if (c->owned[t] & 1U << k)
                FEM_PUSH(work->vertices[side], c->triangles[t][k]);
            if (c->owned[t] & 8U << k && c->facets[t].bends[k] > FEM_BEND_FLAT)
                FEM_PUSH(work->edges[side], 3 * t + k);
        }
    }
}

/* Each side in turn narrows what is left of the other, the smaller first. */
static void gather_by_trees(const fem_approach approaches[2])
{
    fem_workspace *work = approaches[0].pair->work;
    int side = approaches[0].own->radius > approaches[1].own->radius;
    fem_box box = approaches[side].own->box;
    for (int round = 0; round < 3; round++, side = !side) {
        find_near(&approaches[side], box, &work->triangles[!side]);
        if (work->triangles[!side].count == 0)
            return;
        if (round < 2)
            box = box_of_triangles(approaches[side].other, &work->triangles[!side]);
    }
    for (side = 0; side < 2; side++)
        list_features(work, side, approaches[side].own);
}

static void gather_by_slab(const fem_approach *a)
{
    fem_workspace *work = a->pair->work;
    const fem_collider *c = a->own;
    const float *heights = work->heights[a->side].items;
    float least = (float)-a->pair->reach;
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        if (heights[v] < least)
            continue;
        FEM_PUSH(work->vertices[a->side], v);
        for (uint32_t i = c->rings.start[v]; i < c->rings.start[v + 1]; i++) {
            uint32_t h = c->rings.members[i];
            if (fem_collider_bend(c, h) > FEM_BEND_FLAT &&
                (h < c->twins[h] || heights[fem_collider_end(c, h)] < least))
                FEM_PUSH(work->edges[a->side], FEM_MIN(h, c->twins[h]));
        }
    }
}

/* Moving a mesh by `overlap` would part the two altogether, so no true contact is deeper. */
static void drop_deeper_than(const fem_pair *pair, size_t first, double overlap)
{
    fem_candidates *list = &pair->work->candidates;
    size_t kept = first;
    for (size_t i = first; i < list->count; i++)
        if (list->items[i].touch.gap >= -fem_max(overlap, 0) - pair->slop)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

void fem_collide_meshes(const fem_pair *pair)
{
    fem_workspace *work = pair->work;
    fem_approach approaches[2] = {fem_approach_of(pair, 0), fem_approach_of(pair, 1)};
    const fem_collider *a = approaches[0].own, *b = approaches[1].own;
    bool small = FEM_MAX(a->vertex_count, b->vertex_count) <= SMALL_MESH;
    double overlap = small ? fem_find_slab(&approaches[0]) : HUGE_VAL;
    if (overlap == -HUGE_VAL)
        return;
    for (int side = 0; side < 2; side++)
        work->vertices[side].count = work->edges[side].count = 0;
    if (overlap <= fem_max(2 * pair->reach, 0.1 * pair->size)) {
        gather_by_slab(&approaches[0]);
        gather_by_slab(&approaches[1]);
    } else {
        gather_by_trees(approaches);
    }

    size_t first = work->candidates.count;
    int finer = b->spacing < 0.7 * a->spacing; /* its edges make the smaller queries */
    for (int side = 0; side < 2; side++) {
        fem_approach_all(&approaches[side], &work->vertices[side], fem_approach_vertex);
        if (side == finer || a->moves || b->moves)
            fem_approach_all(&approaches[side], &work->edges[side], fem_approach_edge);
    }
    if (overlap <= pair->reach && pair->slice == 0)
        drop_deeper_than(pair, first, overlap);
    else if (pair->slice == 0)
        fem_collide_overlap(approaches);
}
