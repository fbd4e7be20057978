/* The collision pipeline: load the deforming shapes, broad phase, refit, narrow phase. */
#include "base/map.h"
#include "collide/broad_phase.h"
#include "collide/kept_manifolds.h"
#include "collide/thin.h"

#include <string.h>

/* The pairs are divided among at most this many tasks. */
enum { MAX_TASKS = 64 };

/* A pair of meshes with this many triangles each uses all the threads itself. */
enum { LARGE_SURFACE = 2000 };

typedef struct {
    _Alignas(64) sim_pair_workspace work;
    sim_contact_points contacts;
    sim_new_manifolds fresh;
    size_t first, end;           /* its range of pairs */
    sim_contact_point *gathered; /* where its contacts go */
} task;

struct sim_collision {
    fem_pool pool;
    task *tasks;
    size_t task_count; /* that have been used: a small island needs few */
    sim_broad_phase broad;
    fem_indices deforming; /* shapes */
    FEM_LIST(bool) paired;

    sim_shape *shapes; /* of the call in progress */
    double step;
    const fem_threads *threads;
};

sim_collision *sim_collision_new(void)
{
    sim_collision *collision = FEM_NEW(sim_collision, 1);
    collision->tasks = fem_pool_reserve(&collision->pool, MAX_TASKS, sizeof(task));
    return collision;
}

void sim_collision_free(sim_collision *collision)
{
    if (!collision)
        return;
    for (size_t i = 0; i < collision->task_count; i++) {
        sim_pair_workspace_free(&collision->tasks[i].work);
        fem_free(collision->tasks[i].contacts.items);
        sim_kept_manifolds_free(&collision->tasks[i].fresh.found);
        fem_free(collision->tasks[i].fresh.shapes.items);
    }
    fem_pool_free(&collision->pool);
    sim_broad_phase_free(&collision->broad);
    fem_free(collision->deforming.items);
    fem_free(collision->paired.items);
    fem_free(collision);
}

static void load_shape(void *context, size_t index)
{
    sim_collision *collision = context;
    sim_shape *shape = &collision->shapes[collision->deforming.items[index]];
    sim_collider_load(shape->collider, shape, collision->step);
}

static void fit_shape(void *context, size_t index)
{
    sim_collision *collision = context;
    uint32_t shape = collision->deforming.items[index];
    if (collision->paired.items[shape])
        sim_collider_fit(collision->shapes[shape].collider, collision->threads);
}

static void fit_paired_shapes(sim_collision *collision, size_t shape_count)
{
    FEM_RESERVE(collision->paired, shape_count + 1);
    memset(collision->paired.items, 0, shape_count * sizeof(bool));
    for (size_t i = 0; i < collision->broad.pairs.count; i++) {
        uint64_t key = collision->broad.pairs.items[i];
        uint32_t low = (uint32_t)(key >> 32), high = (uint32_t)key;
        if (collision->shapes[low].kind != SIM_SHAPE_FLOOR &&
            collision->shapes[high].kind != SIM_SHAPE_FLOOR)
            collision->paired.items[low] = collision->paired.items[high] = true;
    }
    fem_parallel_for(collision->threads, collision->deforming.count, fit_shape, collision);
}

typedef void pair_test(sim_pair *pair);

/* By the kinds of side 0 and side 1; NULL where the sides must be swapped. */
static pair_test *const TESTS[SIM_SHAPE_MESH + 1][SIM_SHAPE_MESH + 1] = {
    [SIM_SHAPE_SPHERE] = {sim_collide_floor, sim_collide_spheres, sim_collide_sphere_box,
                          sim_collide_sphere_mesh},
    [SIM_SHAPE_BOX] = {sim_collide_floor, NULL, sim_collide_boxes, sim_collide_meshes},
    [SIM_SHAPE_MESH] = {sim_collide_floor, NULL, NULL, sim_collide_meshes},
};

/* Slice by slice, until something is hit. */
static void test_solids(sim_pair *pair)
{
    pair_test *test =
        pair->self ? sim_collide_self : TESTS[pair->shapes[0]->kind][pair->shapes[1]->kind];
    test(pair);
    while (sim_pair_advance(pair)) {
        size_t first = pair->work->candidates.count;
        test(pair);
        if (sim_pair_keep_new_hits(pair, first))
            break;
    }
}

static void test_pair(sim_collision *collision, uint64_t key, task *own,
                      sim_contact_points *contacts, const fem_threads *threads)
{
    sim_shape *shapes = collision->shapes;
    uint32_t low = (uint32_t)(key >> 32), high = (uint32_t)key;
    bool in_order = TESTS[shapes[low].kind][shapes[high].kind] != NULL;
    sim_pair pair;
    sim_pair_workspace *work = pair.work = &own->work;
    pair.threads = threads;
    sim_pair_start(&pair, shapes, in_order ? low : high, in_order ? high : low, collision->step);
    bool rests = sim_pair_rests(&pair);
    if (rests && sim_manifold_reuse(&pair, contacts))
        return;
    size_t first = contacts->count;
    work->candidates.count = 0;
    if (!pair.thin)
        test_solids(&pair);
    else if (pair.shapes[0]->kind == SIM_SHAPE_SPHERE)
        sim_collide_sphere_thin(&pair);
    else
        sim_collide_thin(&pair);
    if (work->candidates.count > 0) {
        sim_pair_correct_for_arcs(&pair);
        sim_manifold_reduce(&pair, contacts);
    }
    if (rests)
        sim_manifold_note(&own->fresh, &pair, contacts->items + first, contacts->count - first);
}

static bool is_large(const sim_collision *collision, uint64_t key)
{
    const sim_shape *a = &collision->shapes[key >> 32], *b = &collision->shapes[(uint32_t)key];
    return a->kind == SIM_SHAPE_MESH && b->kind == SIM_SHAPE_MESH &&
           FEM_MIN(a->collider->triangle_count, b->collider->triangle_count) >= LARGE_SURFACE;
}

static void run_task(void *context, size_t index)
{
    sim_collision *collision = context;
    task *own = &collision->tasks[index];
    own->contacts.count = 0;
    FEM_RESERVE(own->contacts, 1);
    for (size_t i = own->first; i < own->end; i++)
        if (!is_large(collision, collision->broad.pairs.items[i]))
            test_pair(collision, collision->broad.pairs.items[i], own, &own->contacts, NULL);
}

static void gather_task(void *context, size_t index)
{
    const task *own = &((const sim_collision *)context)->tasks[index];
    memcpy(own->gathered, own->contacts.items, own->contacts.count * sizeof *own->gathered);
}

/* A pair's contacts do not depend on its task, so the ranges may depend on the thread count. */
static void test_small_pairs(sim_collision *collision, sim_contact_points *contacts)
{
    const fem_threads *threads = collision->threads;
    size_t pair_count = collision->broad.pairs.count;
    size_t count = fem_threads_count(threads) > 1 ? FEM_MIN(pair_count, MAX_TASKS) : 1;
    while (collision->task_count < FEM_MAX(count, 1))
        collision->tasks[collision->task_count++] = (task){0};
    for (size_t i = 0; i < count; i++) {
        collision->tasks[i].first = pair_count * i / count;
        collision->tasks[i].end = pair_count * (i + 1) / count;
    }
    fem_parallel_for(threads, count, run_task, collision);
    size_t total = contacts->count;
    for (size_t i = 0; i < count; i++) {
        sim_manifolds_keep(&collision->tasks[i].fresh, collision->shapes);
        total += collision->tasks[i].contacts.count;
    }
    FEM_RESERVE(*contacts, total);
    for (size_t i = 0; i < count; contacts->count += collision->tasks[i++].contacts.count)
        collision->tasks[i].gathered = contacts->items + contacts->count;
    fem_parallel_for(threads, count, gather_task, collision);
}

static void drop_known(sim_broad_phase *broad, const sim_contact_points *known)
{
    fem_map pairs = {0};
    for (size_t t = 0; t < known->count; t++)
        *fem_map_at(&pairs, sim_point_pair(&known->items[t])) = 0;
    size_t kept = 0;
    for (size_t i = 0; i < broad->pairs.count; i++) {
        uint64_t key = broad->pairs.items[kept] = broad->pairs.items[i];
        kept += fem_map_get(&pairs, key) == FEM_NONE;
    }
    broad->pairs.count = kept;
    fem_map_free(&pairs);
}

static void drop_skipped(sim_broad_phase *broad, const sim_shape *shapes)
{
    size_t kept = 0;
    for (size_t i = 0; i < broad->pairs.count; i++) {
        uint64_t key = broad->pairs.items[kept] = broad->pairs.items[i];
        uint32_t group = shapes[key >> 32].skip_group;
        kept += group == 0 || group != shapes[(uint32_t)key].skip_group;
    }
    broad->pairs.count = kept;
}

void sim_collision_find(sim_collision *collision, sim_contact_points *contacts, sim_shape *shapes,
                        size_t shape_count, double step, const fem_threads *threads)
{
    sim_collision_find_new(collision, contacts, &(sim_contact_points){0}, shapes, shape_count, step,
                           threads);
}

void sim_collision_find_new(sim_collision *collision, sim_contact_points *contacts,
                            const sim_contact_points *known, sim_shape *shapes, size_t shape_count,
                            double step, const fem_threads *threads)
{
    collision->shapes = shapes;
    collision->step = step;
    collision->threads = threads;
    contacts->count = 0;
    FEM_RESERVE(*contacts, 1);
    collision->deforming.count = 0;
    for (uint32_t i = 0; i < shape_count; i++)
        if (shapes[i].vertices)
            FEM_PUSH(collision->deforming, i);
    fem_parallel_for(threads, collision->deforming.count, load_shape, collision);
    sim_broad_phase_find(&collision->broad, shapes, shape_count, step, threads);
    drop_known(&collision->broad, known);
    fit_paired_shapes(collision, shape_count);
    drop_skipped(&collision->broad, shapes);
    test_small_pairs(collision, contacts);
    for (size_t i = 0; i < collision->broad.pairs.count; i++)
        if (is_large(collision, collision->broad.pairs.items[i]))
            test_pair(collision, collision->broad.pairs.items[i], collision->tasks, contacts,
                      threads);
    sim_manifolds_keep(&collision->tasks->fresh, shapes);
    sim_drop_hidden_contacts(contacts, shapes);
}
