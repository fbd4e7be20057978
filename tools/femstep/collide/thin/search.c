#include "collide/thin/search.h"

enum { SWATCHES_PER_TASK = 48 };

fem_transfer fem_transfer_of(const fem_shape *guest, const fem_shape *host, double step)
{
    fem_mat3 back = fem_mat_transpose(host->rotation);
    fem_vec3 apart = fem_sub(guest->origin, host->origin);
    fem_vec3 velocity = fem_sub(guest->velocity, host->velocity);
    fem_vec3 spin = fem_mat_apply(back, fem_sub(guest->spin, host->spin));
    fem_mat3 rotation = fem_mat_mul(back, guest->rotation);
    velocity = fem_sub(velocity, fem_cross(host->spin, apart));
    return (fem_transfer){rotation, fem_mat_mul(fem_mat_skew(fem_scale(spin, step)), rotation),
                          fem_mat_apply(back, apart),
                          fem_mat_apply(back, fem_scale(velocity, step))};
}

fem_path fem_transfer_path(const fem_transfer *transfer, fem_vec3 point, fem_vec3 move,
                           float radius)
{
    fem_vec3 start = fem_add(transfer->origin, fem_mat_apply(transfer->rotation, point));
    fem_vec3 travel = fem_add(transfer->travel, fem_mat_apply(transfer->turn, point));
    fem_vec3 end = fem_add(start, fem_add(travel, fem_mat_apply(transfer->rotation, move)));
    return (fem_path){{{(float)start.x, (float)start.y, (float)start.z, radius},
                       {(float)end.x, (float)end.y, (float)end.z, radius}}};
}

fem_search fem_search_start(const fem_shape *guest, const fem_shape *host, double step)
{
    fem_search search = {.shapes = {guest, host},
                         .colliders = {guest->collider, host->collider},
                         .quilts = {fem_quilt_of(guest->collider), fem_quilt_of(host->collider)},
                         .share = 1};
    search.paths[0] = search.paths[1] = search.quilts[1]->paths;
    if (guest == host)
        return search;
    const fem_collider *c = guest->collider;
    fem_path *paths = FEM_TAKE(&search.pool, fem_path, c->vertex_count);
    fem_transfer transfer = fem_transfer_of(guest, host, step);
    for (size_t v = 0; v < c->vertex_count; v++)
        paths[v] =
            fem_transfer_path(&transfer, c->points[v], c->moves ? c->moves[v] : fem_vec(0, 0, 0),
                              c->radii ? c->radii[v] : 0);
    search.paths[0] = paths;
    return search;
}

typedef struct {
    const fem_search *search;
    fem_meetings *parts;
} job;

static void sift_task(void *context, size_t index)
{
    const job *j = context;
    size_t end = FEM_MIN((index + 1) * SWATCHES_PER_TASK, j->search->quilts[0]->swatch_count);
    fem_meetings found = j->parts[index]; /* a copy, so that threads share no cache line */
    FEM_DISPATCH(fem_search_sift)(j->search, index * SWATCHES_PER_TASK, end, &found);
    j->parts[index] = found;
}

void fem_search_run(const fem_search *search, fem_meetings *found, fem_team *team)
{
    size_t count = (search->quilts[0]->swatch_count + SWATCHES_PER_TASK - 1) / SWATCHES_PER_TASK;
    if (!team || fem_team_size(team) == 1) {
        for (size_t i = 0; i < count; i++) {
            size_t end = FEM_MIN((i + 1) * SWATCHES_PER_TASK, search->quilts[0]->swatch_count);
            FEM_DISPATCH(fem_search_sift)(search, i * SWATCHES_PER_TASK, end, found);
        }
        return;
    }
    job j = {search, FEM_NEW(fem_meetings, count)};
    fem_parallel_for(team, count, sift_task, &j);
    size_t total = found->count;
    for (size_t i = 0; i < count; i++)
        total += j.parts[i].count;
    FEM_RESERVE(*found, total);
    for (size_t i = 0; i < count; i++) {
        for (size_t m = 0; m < j.parts[i].count; m++)
            found->items[found->count++] = j.parts[i].items[m];
        free(j.parts[i].items);
    }
    free(j.parts);
}

void fem_search_free(fem_search *search)
{
    fem_pool_free(&search->pool);
}
