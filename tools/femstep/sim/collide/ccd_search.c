#include "collide/ccd_search.h"

enum { SWATCHES_PER_TASK = 48 };

sim_transfer sim_transfer_of(const sim_shape *guest, const sim_shape *host, double step)
{
    fem_mat3 back = fem_mat_transpose(host->rotation);
    fem_vec3 apart = fem_sub(guest->origin, host->origin);
    fem_vec3 velocity = fem_sub(guest->velocity, host->velocity);
    fem_vec3 spin = fem_mat_apply(back, fem_sub(guest->spin, host->spin));
    fem_mat3 rotation = fem_mat_mul(back, guest->rotation);
    velocity = fem_sub(velocity, fem_cross(host->spin, apart));
    return (sim_transfer){rotation, fem_mat_mul(fem_mat_skew(fem_scale(spin, step)), rotation),
                          fem_mat_apply(back, apart),
                          fem_mat_apply(back, fem_scale(velocity, step))};
}

sim_path sim_transfer_path(const sim_transfer *transfer, fem_vec3 point, fem_vec3 move,
                           float radius)
{
    fem_vec3 start = fem_add(transfer->origin, fem_mat_apply(transfer->rotation, point));
    fem_vec3 travel = fem_add(transfer->travel, fem_mat_apply(transfer->turn, point));
    fem_vec3 end = fem_add(start, fem_add(travel, fem_mat_apply(transfer->rotation, move)));
    return (sim_path){{{(float)start.x, (float)start.y, (float)start.z, radius},
                       {(float)end.x, (float)end.y, (float)end.z, radius}}};
}

sim_ccd_search sim_ccd_search_start(const sim_shape *guest, const sim_shape *host, double step)
{
    sim_ccd_search search = {
        .shapes = {guest, host},
        .colliders = {guest->collider, host->collider},
        .quilts = {sim_cluster_bvh_of(guest->collider), sim_cluster_bvh_of(host->collider)},
        .share = 1};
    search.paths[0] = search.paths[1] = search.quilts[1]->paths;
    if (guest == host)
        return search;
    const sim_collider *c = guest->collider;
    sim_path *paths = FEM_TAKE(&search.pool, sim_path, c->vertex_count);
    sim_transfer transfer = sim_transfer_of(guest, host, step);
    for (size_t v = 0; v < c->vertex_count; v++)
        paths[v] =
            sim_transfer_path(&transfer, c->points[v], c->moves ? c->moves[v] : fem_vec(0, 0, 0),
                              c->radii ? c->radii[v] : 0);
    search.paths[0] = paths;
    return search;
}

typedef struct {
    const sim_ccd_search *search;
    sim_impact_points *parts;
} job;

static void sift_task(void *context, size_t index)
{
    const job *j = context;
    size_t end = FEM_MIN((index + 1) * SWATCHES_PER_TASK, j->search->quilts[0]->swatch_count);
    sim_impact_points found = j->parts[index]; /* a copy, so that threads share no cache line */
    FEM_DISPATCH(sim_ccd_search_sift)(j->search, index * SWATCHES_PER_TASK, end, &found);
    j->parts[index] = found;
}

void sim_ccd_search_run(const sim_ccd_search *search, sim_impact_points *found,
                        const fem_threads *threads)
{
    size_t count = (search->quilts[0]->swatch_count + SWATCHES_PER_TASK - 1) / SWATCHES_PER_TASK;
    if (!threads || fem_threads_count(threads) == 1) {
        for (size_t i = 0; i < count; i++) {
            size_t end = FEM_MIN((i + 1) * SWATCHES_PER_TASK, search->quilts[0]->swatch_count);
            FEM_DISPATCH(sim_ccd_search_sift)(search, i * SWATCHES_PER_TASK, end, found);
        }
        return;
    }
    job j = {search, FEM_NEW(sim_impact_points, count)};
    fem_parallel_for(threads, count, sift_task, &j);
    size_t total = found->count;
    for (size_t i = 0; i < count; i++)
        total += j.parts[i].count;
    FEM_RESERVE(*found, total);
    for (size_t i = 0; i < count; i++) {
        for (size_t m = 0; m < j.parts[i].count; m++)
            found->items[found->count++] = j.parts[i].items[m];
        fem_free(j.parts[i].items);
    }
    fem_free(j.parts);
}

void sim_ccd_search_free(sim_ccd_search *search)
{
    fem_pool_free(&search->pool);
}
