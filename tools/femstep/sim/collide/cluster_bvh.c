#include "collide/cluster_bvh.h"

#include <stdatomic.h>
#include <string.h>

enum { VERTICES_PER_TASK = 1024, CLUSTERS_PER_TASK = 128 };

typedef struct {
    const sim_collider *collider;
    bool *taken;                 /* by triangle */
    bool *has_vertex, *has_edge; /* whether a cluster owns it; by vertex and by half-edge */
    uint32_t *last_cluster;      /* by vertex: 1 + the last cluster with a triangle at it */
    fem_indices frontier;        /* triangles beside those taken, oldest first */
} builder;

static size_t edge_count(const sim_cluster *cluster)
{
    return (size_t)cluster->counts[SIM_BLOCK_EDGES] + cluster->counts[SIM_BLOCK_EDGES + 1];
}

static void add_feature(sim_cluster *cluster, int block, uint32_t id, const uint32_t corners[3])
{
    int lane = cluster->counts[block]++;
    cluster->ids[block][lane] = id;
    for (int k = 0; k < 3; k++)
        cluster->corners[block][k][lane] = (int32_t)corners[k];
}

static bool has_room(const builder *b, const sim_cluster *cluster, uint32_t triangle)
{
    size_t vertices = cluster->counts[SIM_BLOCK_VERTICES], edges = edge_count(cluster);
    for (uint32_t k = 0; k < 3; k++) {
        vertices += !b->has_vertex[b->collider->triangles[triangle][k]];
        edges += !b->has_edge[3 * triangle + k];
    }
    return vertices <= FEM_LANES && edges <= 2 * (size_t)FEM_LANES;
}

static void add_triangle(builder *b, sim_cluster *cluster, uint32_t number, uint32_t triangle)
{
    const sim_collider *c = b->collider;
    b->taken[triangle] = true;
    add_feature(cluster, SIM_BLOCK_FACES, triangle, c->triangles[triangle]);
    for (uint32_t h = 3 * triangle; h < 3 * triangle + 3; h++) {
        uint32_t from = sim_collider_start(c, h), to = sim_collider_end(c, h);
        if (!b->has_vertex[from])
            add_feature(cluster, SIM_BLOCK_VERTICES, from, (uint32_t[]){from, from, from});
        if (!b->has_edge[h])
            add_feature(cluster, SIM_BLOCK_EDGES + (edge_count(cluster) >= FEM_LANES), h,
                        (uint32_t[]){from, to, to});
        b->has_vertex[from] = true;
        b->last_cluster[from] = number + 1;
        for (uint32_t side = h; side != FEM_NONE && !b->has_edge[side]; side = c->twins[side]) {
            b->has_edge[side] = true;
            if (side != h)
                FEM_PUSH(b->frontier, side / 3);
        }
    }
}

/* Of the free triangles beside a cluster: one that adds no vertex, or else the nearest. */
static uint32_t best_neighbour(const builder *b, const sim_cluster *cluster, uint32_t number)
{
    const sim_collider *c = b->collider;
    size_t count = cluster->counts[SIM_BLOCK_FACES];
    const uint32_t *faces = cluster->ids[SIM_BLOCK_FACES];
    fem_vec3 centre = {0};
    for (size_t i = 0; i < count; i++)
        centre = fem_add_scaled(centre, 1 / (double)count,
                                sim_blend(c->rest, c->triangles[faces[i]], sim_vec_all(1. / 3)));
    uint32_t best = FEM_NONE;
    double min = HUGE_VAL;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t twin = c->twins[3 * faces[i / 3] + i % 3];
        if (twin == FEM_NONE || b->taken[twin / 3] || !has_room(b, cluster, twin / 3))
            continue;
        uint32_t apex = sim_collider_end(c, sim_half_edge_next(twin));
        double distance =
            b->last_cluster[apex] == number + 1 ? 0 : fem_distance(c->rest[apex], centre);
        if (distance < min) {
            min = distance;
            best = twin / 3;
        }
    }
    return best;
}

static bool is_part(const sim_cluster *cluster, int block, int lane, int face)
{
    const fem_lane_mask *faces = cluster->corners[SIM_BLOCK_FACES];
    bool all = true;
    for (int k = 0; k < 3; k++) {
        int32_t corner = cluster->corners[block][k][lane];
        all &= corner == faces[0][face] || corner == faces[1][face] || corner == faces[2][face];
    }
    return all;
}

static void finish_cluster(sim_cluster *cluster, const sim_collider *c)
{
    const fem_lane_mask *faces = cluster->corners[SIM_BLOCK_FACES];
    for (int block = 0; block < SIM_CLUSTER_BLOCKS; block++)
        for (int lane = cluster->counts[block]; lane < FEM_LANES; lane++)
            for (int k = 0; k < 3; k++)
                cluster->corners[block][k][lane] = faces[block == SIM_BLOCK_FACES ? k : 0][0];
    for (int i = 0; i < SIM_CLUSTER_BLOCKS * FEM_LANES; i++)
        for (int face = 0; face < cluster->counts[SIM_BLOCK_FACES]; face++)
            cluster->faces[i / FEM_LANES][i % FEM_LANES] |=
                is_part(cluster, i / FEM_LANES, i % FEM_LANES, face) << face;
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 3 * FEM_LANES; i++)
        sim_aabb_include(&box, c->rest[faces[i % 3][i / 3]]);
    cluster->sphere = fem_float4_from(fem_aabb_centre(box));
    cluster->sphere[3] = (float)fem_length(fem_aabb_size(box)) / 2;
}

/* Sets each triangle's label to its cluster. Breadth-first growth leaves few small clusters. */
static void build_clusters(sim_cluster_bvh *bvh, const sim_collider *c, uint32_t *labels)
{
    fem_pool scratch = {0};
    builder b = {.collider = c,
                 .taken = FEM_TAKE(&scratch, bool, c->triangle_count),
                 .has_vertex = FEM_TAKE(&scratch, bool, c->vertex_count),
                 .has_edge = FEM_TAKE(&scratch, bool, 3 * c->triangle_count),
                 .last_cluster = FEM_TAKE(&scratch, uint32_t, c->vertex_count)};
    FEM_LIST(uint8_t) bytes = {0}; /* a list would not keep clusters aligned */
    for (uint32_t scan = 0, oldest = 0; scan < c->triangle_count;) {
        uint32_t next = oldest < b.frontier.count ? b.frontier.items[oldest++] : scan++;
        if (b.taken[next])
            continue;
        sim_cluster cluster = {0};
        uint32_t number = (uint32_t)bvh->cluster_count++;
        while (next != FEM_NONE) {
            add_triangle(&b, &cluster, number, next);
            labels[next] = number;
            next = cluster.counts[SIM_BLOCK_FACES] < FEM_LANES
                       ? best_neighbour(&b, &cluster, number)
                       : FEM_NONE;
        }
        finish_cluster(&cluster, c);
        FEM_RESERVE(bytes, bvh->cluster_count * sizeof cluster);
        memcpy(bytes.items + number * sizeof cluster, &cluster, sizeof cluster);
    }
    bvh->clusters = FEM_TAKE(&bvh->pool, sim_cluster, bvh->cluster_count);
    if (bytes.items)
        memcpy(bvh->clusters, bytes.items, bvh->cluster_count * sizeof(sim_cluster));
    fem_free(bytes.items);
    fem_free(b.frontier.items);
    fem_pool_free(&scratch);
}

static void list_neighbours(sim_cluster *cluster, const sim_collider *c, const uint32_t *labels)
{
    size_t count = 0;
    for (int i = 0; i < 3 * cluster->counts[SIM_BLOCK_FACES]; i++) {
        const uint32_t *ring = &c->rings.start[cluster->corners[SIM_BLOCK_FACES][i % 3][i / 3]];
        for (uint32_t r = ring[0]; r < ring[1] && count < SIM_CLUSTER_NEIGHBOURS; r++) {
            size_t at = 0;
            cluster->neighbours[count] = labels[c->rings.members[r] / 3];
            while (cluster->neighbours[at] != cluster->neighbours[count])
                at++;
            count += at == count;
        }
    }
    while (count < SIM_CLUSTER_NEIGHBOURS)
        cluster->neighbours[count++] = FEM_NONE;
}

static void find_max_clusters(sim_cluster_bvh *bvh)
{
    for (size_t index = bvh->tree.count; index-- > 0;)
        for (int slot = 0; slot < 4; slot++) {
            uint32_t child = bvh->tree.items[index].children[slot];
            uint32_t *last = &bvh->nodes[index].max_clusters[slot];
            *last = child != FEM_NONE && child & SIM_BVH_LEAF ? child & ~SIM_BVH_LEAF : 0;
            for (int i = 0; i < 4 && !(child & SIM_BVH_LEAF); i++)
                *last = FEM_MAX(*last, bvh->nodes[child].max_clusters[i]);
        }
}

static sim_cluster_bvh *new_bvh(const sim_collider *c)
{
    sim_cluster_bvh *bvh = FEM_NEW(sim_cluster_bvh, 1);
    uint32_t *labels = FEM_NEW(uint32_t, c->triangle_count);
    build_clusters(bvh, c, labels);
    fem_vec3 *centres = FEM_NEW(fem_vec3, bvh->cluster_count);
    uint32_t(*points)[3] = fem_alloc(bvh->cluster_count, sizeof *points);
    for (uint32_t s = 0; s < bvh->cluster_count; s++) {
        list_neighbours(&bvh->clusters[s], c, labels);
        centres[s] = fem_from_float4(bvh->clusters[s].sphere);
        points[s][0] = points[s][1] = points[s][2] = s;
    }
    sim_bvh_build(&bvh->tree, centres, (const uint32_t(*)[3])points, bvh->cluster_count);
    fem_free(points);
    fem_free(centres);
    fem_free(labels);
    bvh->paths = FEM_TAKE(&bvh->pool, sim_path, c->vertex_count);
    bvh->bounds = FEM_TAKE(&bvh->pool, sim_cluster_bounds, bvh->cluster_count);
    bvh->nodes = FEM_TAKE(&bvh->pool, sim_cluster_bvh_node, bvh->tree.count);
    find_max_clusters(bvh);
    sim_cluster_bvh_refit(bvh, c, NULL, NULL, NULL);
    return bvh;
}

sim_cluster_bvh *sim_cluster_bvh_of(sim_collider *c)
{
    sim_cluster_bvh *bvh = atomic_load(&c->cluster_bvh);
    if (bvh)
        return bvh;
    sim_cluster_bvh *made = new_bvh(c);
    if (atomic_compare_exchange_strong(&c->cluster_bvh, &bvh, made))
        return made;
    sim_cluster_bvh_free(made);
    return bvh;
}

void sim_cluster_bvh_free(sim_cluster_bvh *bvh)
{
    if (!bvh)
        return;
    fem_free(bvh->tree.items);
    fem_pool_free(&bvh->pool);
    fem_free(bvh);
}

static bool has_moved(const sim_cluster *cluster, const bool *moved)
{
    bool any = false;
    for (int k = 0; k < 3; k++)
        for (int lane = 0; lane < FEM_LANES; lane++)
            any |= moved[cluster->corners[SIM_BLOCK_FACES][k][lane]];
    return any;
}

typedef struct {
    sim_cluster_bvh *bvh;
    const sim_collider *collider;
    const bool *moved;
    bool *changed;
} refit_job;

static void path_task(void *context, size_t index)
{
    refit_job *job = context;
    const sim_collider *c = job->collider;
    size_t end = FEM_MIN((index + 1) * VERTICES_PER_TASK, c->vertex_count);
    for (size_t v = index * VERTICES_PER_TASK; v < end; v++)
        for (int time = 0; time < 2 && (!job->moved || job->moved[v]); time++) {
            fem_vec3 point = sim_collider_point(c, (uint32_t)v, time);
            job->bvh->paths[v].at[time] = (fem_float4){(float)point.x, (float)point.y,
                                                       (float)point.z, c->radii ? c->radii[v] : 0};
        }
}

static void bounds_task(void *context, size_t index)
{
    refit_job *job = context;
    sim_cluster_bvh *bvh = job->bvh;
    sim_cluster_bound_kernel *bounds = FEM_DISPATCH(sim_cluster_bound);
    size_t end = FEM_MIN((index + 1) * CLUSTERS_PER_TASK, bvh->cluster_count);
    for (size_t s = index * CLUSTERS_PER_TASK; s < end; s++) {
        if (job->moved)
            job->changed[s] = has_moved(&bvh->clusters[s], job->moved);
        if (!job->moved || job->changed[s])
            bounds(&bvh->bounds[s], &bvh->clusters[s], bvh->paths);
    }
}

void sim_cluster_bvh_refit(sim_cluster_bvh *bvh, const sim_collider *c, const bool *moved,
                           bool *changed, const fem_threads *threads)
{
    refit_job job = {.bvh = bvh, .collider = c, .moved = moved};
    job.changed = changed;
    fem_parallel_for(threads, (c->vertex_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK,
                     path_task, &job);
    fem_parallel_for(threads, (bvh->cluster_count + CLUSTERS_PER_TASK - 1) / CLUSTERS_PER_TASK,
                     bounds_task, &job);
    FEM_DISPATCH(sim_cluster_bvh_fit)(bvh);
}
