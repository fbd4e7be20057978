/* One call: load the deforming shapes, pair the near ones, fit what is paired, test each pair. */
#include "base/map.h"
#include "collide/broad.h"
#include "collide/thin/thin.h"

#include <string.h>

/* The pairs are dealt in runs to this many tasks at most. */
enum { MOST_TASKS = 64 };

/* Two surfaces with this many triangles each are worth the whole team. */
enum { LARGE_SURFACE = 2000 };

typedef struct {
    _Alignas(64) fem_workspace work;
    fem_touches touches;
    size_t first, end; /* its run of pairs */
} task;

struct fem_collision {
    fem_pool pool;
    task *tasks;
    fem_broad broad;
    fem_indices listed; /* the shapes to load, then those to fit */
    FEM_LIST(bool) paired;

    const fem_shape *shapes; /* of the call in progress */
    double step;
    fem_team *team;
};

fem_collision *fem_collision_new(void)
{
    fem_collision *collision = FEM_NEW(fem_collision, 1);
    collision->tasks = FEM_TAKE(&collision->pool, task, MOST_TASKS);
    return collision;
}

void fem_collision_free(fem_collision *collision)
{
    if (!collision)
        return;
    for (size_t i = 0; i < MOST_TASKS; i++) {
        fem_workspace_free(&collision->tasks[i].work);
        free(collision->tasks[i].touches.items);
    }
    fem_pool_free(&collision->pool);
    fem_broad_free(&collision->broad);
    free(collision->listed.items);
    free(collision->paired.items);
    free(collision);
}

static void load_shape(void *context, size_t index)
{
    const fem_collision *collision = context;
    const fem_shape *shape = &collision->shapes[collision->listed.items[index]];
    fem_collider_load(shape->collider, shape, collision->step);
}

static void load_shapes(fem_collision *collision, size_t shape_count, fem_team *team)
{
    collision->listed.count = 0;
    for (uint32_t i = 0; i < shape_count; i++)
        if (collision->shapes[i].vertices)
            FEM_PUSH(collision->listed, i);
    fem_parallel_for(team, collision->listed.count, load_shape, collision);
}

static void fit_shape(void *context, size_t index)
{
    const fem_collision *collision = context;
    uint32_t shape = collision->listed.items[index];
    if (collision->paired.items[shape])
        fem_collider_fit(collision->shapes[shape].collider, collision->team);
}

static void fit_paired_shapes(fem_collision *collision, size_t shape_count, fem_team *team)
{
    FEM_RESERVE(collision->paired, shape_count + 1);
    memset(collision->paired.items, 0, shape_count * sizeof(bool));
    for (size_t i = 0; i < collision->broad.pairs.count; i++) {
        uint64_t key = collision->broad.pairs.items[i];
        uint32_t low = (uint32_t)(key >> 32), high = (uint32_t)key;
        if (collision->shapes[low].kind != FEM_SHAPE_FLOOR &&
            collision->shapes[high].kind != FEM_SHAPE_FLOOR)
            collision->paired.items[low] = collision->paired.items[high] = true;
    }
    fem_parallel_for(team, collision->listed.count, fit_shape, collision);
}

typedef void pair_test(const fem_pair *pair);

/* By the kinds of side 0 and side 1; NULL where the sides go the other way round. */
static pair_test *const TESTS[FEM_SHAPE_MESH + 1][FEM_SHAPE_MESH + 1] = {
    [FEM_SHAPE_SPHERE] = {fem_collide_floor, fem_collide_spheres, fem_collide_sphere_box,
                          fem_collide_sphere_mesh},
    [FEM_SHAPE_BOX] = {fem_collide_floor, NULL, fem_collide_boxes, fem_collide_meshes},
    [FEM_SHAPE_MESH] = {fem_collide_floor, NULL, NULL, fem_collide_meshes},
};

/* Slice by slice, until something is hit. */
static void test_solids(fem_pair *pair)
{
    pair_test *test = pair->shapes[0] == pair->shapes[1]
                          ? fem_collide_self
                          : TESTS[pair->shapes[0]->kind][pair->shapes[1]->kind];
    test(pair);
    while (fem_pair_advance(pair)) {
        size_t first = pair->work->candidates.count;
        test(pair);
        if (fem_pair_keep_arrivals(pair, first))
            break;
    }
}

static void test_pair(const fem_collision *collision, uint64_t key, fem_workspace *work,
                      fem_touches *touches, fem_team *team)
{
    const fem_shape *shapes = collision->shapes;
    uint32_t low = (uint32_t)(key >> 32), high = (uint32_t)key;
    bool in_order = TESTS[shapes[low].kind][shapes[high].kind] != NULL;
    fem_pair pair;
    pair.work = work;
    pair.team = team;
    fem_pair_start(&pair, shapes, in_order ? low : high, in_order ? high : low, collision->step);
    work->candidates.count = 0;
    if (!fem_pair_is_thin(&pair))
        test_solids(&pair);
    else if (pair.shapes[0]->kind == FEM_SHAPE_SPHERE)
        fem_collide_sphere_thin(&pair);
    else
        fem_collide_thin(&pair);
    if (work->candidates.count == 0)
        return;
    fem_pair_allow_for_arcs(&pair);
    fem_pair_reduce(&pair, touches);
}

static bool is_large(const fem_collision *collision, uint64_t key)
{
    const fem_shape *a = &collision->shapes[key >> 32], *b = &collision->shapes[(uint32_t)key];
    return a->kind == FEM_SHAPE_MESH && b->kind == FEM_SHAPE_MESH &&
           FEM_MIN(a->collider->triangle_count, b->collider->triangle_count) >= LARGE_SURFACE;
}

static void run_task(void *context, size_t index)
{
    const fem_collision *collision = context;
    task *own = &collision->tasks[index];
    own->touches.count = 0;
    for (size_t i = own->first; i < own->end; i++)
        if (!is_large(collision, collision->broad.pairs.items[i]))
            test_pair(collision, collision->broad.pairs.items[i], &own->work, &own->touches, NULL);
}

/* A pair's contacts do not depend on the task that finds them, so the runs may suit the team. */
static void test_small_pairs(fem_collision *collision, fem_touches *touches, fem_team *team)
{
    size_t pair_count = collision->broad.pairs.count;
    size_t count = fem_team_size(team) > 1 ? FEM_MIN(pair_count, MOST_TASKS) : 1;
    for (size_t i = 0; i < count; i++) {
        collision->tasks[i].first = pair_count * i / count;
        collision->tasks[i].end = pair_count * (i + 1) / count;
    }
    fem_parallel_for(team, count, run_task, collision);
    for (size_t i = 0; i < count; i++) {
        const fem_touches *part = &collision->tasks[i].touches;
        if (part->count == 0)
            continue;
        FEM_RESERVE(*touches, touches->count + part->count);
        memcpy(touches->items + touches->count, part->items, part->count * sizeof *part->items);
        touches->count += part->count;
    }
}

static void drop_known(fem_broad *broad, const fem_touches *known)
{
    fem_map pairs = {0};
    for (size_t t = 0; t < known->count; t++)
        *fem_map_at(&pairs, fem_touch_pair(&known->items[t])) = 0;
    size_t kept = 0;
    for (size_t i = 0; i < broad->pairs.count; i++) {
        uint64_t key = broad->pairs.items[kept] = broad->pairs.items[i];
        kept += fem_map_get(&pairs, key) == FEM_NONE;
    }
    broad->pairs.count = kept;
    fem_map_free(&pairs);
}

static void drop_examined(fem_broad *broad, const fem_shape *shapes)
{
    size_t kept = 0;
    for (size_t i = 0; i < broad->pairs.count; i++) {
        uint64_t key = broad->pairs.items[kept] = broad->pairs.items[i];
        kept += !(shapes[key >> 32].examined && shapes[(uint32_t)key].examined);
    }
    broad->pairs.count = kept;
}

void fem_collision_find(fem_collision *collision, fem_touches *touches, const fem_shape *shapes,
                        size_t shape_count, double step, fem_team *team)
{
    fem_collision_find_new(collision, touches, &(fem_touches){0}, shapes, shape_count, step, team);
}

void fem_collision_find_new(fem_collision *collision, fem_touches *touches,
                            const fem_touches *known, const fem_shape *shapes, size_t shape_count,
                            double step, fem_team *team)
{
    collision->shapes = shapes;
    collision->step = step;
    collision->team = team;
    touches->count = 0;
    load_shapes(collision, shape_count, team);
    fem_broad_find(&collision->broad, shapes, shape_count, step);
    drop_known(&collision->broad, known);
    fit_paired_shapes(collision, shape_count, team);
    drop_examined(&collision->broad, shapes);
    test_small_pairs(collision, touches, team);
    for (size_t i = 0; i < collision->broad.pairs.count; i++)
        if (is_large(collision, collision->broad.pairs.items[i]))
            test_pair(collision, collision->broad.pairs.items[i], &collision->tasks[0].work,
                      touches, team);
}
