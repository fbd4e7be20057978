#include "collide/ccd_search.h"

enum { CLUSTERS_PER_TASK = 48 };

sim_relative_motion sim_relative_motion_of(const sim_shape *incident, const sim_shape *reference,
                                           double step)
{
    fem_mat3 back = fem_mat_transpose(reference->rotation);
    fem_vec3 apart = fem_sub(incident->origin, reference->origin);
    fem_vec3 velocity = fem_sub(incident->velocity, reference->velocity);
    fem_vec3 spin = fem_mat_apply(back, fem_sub(incident->spin, reference->spin));
    fem_mat3 rotation = fem_mat_mul(back, incident->rotation);
    velocity = fem_sub(velocity, fem_cross(reference->spin, apart));
    return (sim_relative_motion){
        rotation, fem_mat_mul(fem_mat_skew(fem_scale(spin, step)), rotation),
        fem_mat_apply(back, apart), fem_mat_apply(back, fem_scale(velocity, step))};
}

sim_path sim_relative_path(const sim_relative_motion *motion, fem_vec3 point, fem_vec3 move,
                           float radius)
{
    fem_vec3 start = fem_add(motion->origin, fem_mat_apply(motion->rotation, point));
    fem_vec3 travel = fem_add(motion->travel, fem_mat_apply(motion->turn, point));
    fem_vec3 end = fem_add(start, fem_add(travel, fem_mat_apply(motion->rotation, move)));
    return (sim_path){{{(float)start.x, (float)start.y, (float)start.z, radius},
                       {(float)end.x, (float)end.y, (float)end.z, radius}}};
}

sim_ccd_search sim_ccd_search_start(sim_shape *incident, sim_shape *reference, double step)
{
    sim_ccd_search search = {
        .shapes = {incident, reference},
        .colliders = {incident->collider, reference->collider},
        .bvhs = {sim_cluster_bvh_of(incident->collider), sim_cluster_bvh_of(reference->collider)},
        .share = 1};
    search.paths[0] = search.paths[1] = search.bvhs[1]->paths;
    if (incident == reference)
        return search;
    const sim_collider *c = incident->collider;
    sim_path *paths = FEM_TAKE(&search.pool, sim_path, c->vertex_count);
    sim_relative_motion motion = sim_relative_motion_of(incident, reference, step);
    for (size_t v = 0; v < c->vertex_count; v++)
        paths[v] =
            sim_relative_path(&motion, c->points[v], c->moves ? c->moves[v] : fem_vec(0, 0, 0),
                              c->radii ? c->radii[v] : 0);
    search.paths[0] = paths;
    return search;
}

typedef struct {
    const sim_ccd_search *search;
    sim_proximities *parts;
} job;

static void cull_range(const sim_ccd_search *search, size_t index, sim_proximities *found)
{
    size_t end = FEM_MIN((index + 1) * CLUSTERS_PER_TASK, search->bvhs[0]->cluster_count);
    FEM_DISPATCH(sim_ccd_search_cull)(search, index * CLUSTERS_PER_TASK, end, found);
}

static void cull_task(void *context, size_t index)
{
    job *j = context;
    sim_proximities found = {0}; /* a local, to avoid false sharing */
    cull_range(j->search, index, &found);
    j->parts[index] = found;
}

void sim_ccd_search_run(const sim_ccd_search *search, sim_proximities *found,
                        const fem_threads *threads)
{
    size_t count = (search->bvhs[0]->cluster_count + CLUSTERS_PER_TASK - 1) / CLUSTERS_PER_TASK;
    if (!threads || fem_threads_count(threads) == 1) {
        for (size_t i = 0; i < count; i++)
            cull_range(search, i, found);
        return;
    }
    job j = {search, FEM_NEW(sim_proximities, count)};
    fem_parallel_for(threads, count, cull_task, &j);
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
