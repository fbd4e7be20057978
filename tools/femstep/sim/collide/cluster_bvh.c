#include "collide/cluster_bvh.h"

#include <stdatomic.h>
#include <string.h>

enum { VERTICES_PER_TASK = 1024, SWATCHES_PER_TASK = 128 };

typedef struct {
    const sim_collider *collider;
    bool *taken;                 /* by triangle */
    bool *has_vertex, *has_edge; /* some swatch does; by vertex and by half-edge */
    uint32_t *last_swatch;       /* by vertex: 1 + the last swatch with a triangle at it */
    fem_indices frontier;        /* triangles beside those taken, oldest first */
} cutter;

static size_t edge_count(const sim_triangle_cluster *swatch)
{
    return (size_t)swatch->counts[SIM_BLOCK_EDGES] + swatch->counts[SIM_BLOCK_EDGES + 1];
}

static void add_feature(sim_triangle_cluster *swatch, int block, uint32_t name,
                        const uint32_t corners[3])
{
    int lane = swatch->counts[block]++;
    swatch->names[block][lane] = name;
    for (int k = 0; k < 3; k++)
        swatch->corners[block][k][lane] = (int32_t)corners[k];
}

static bool has_room(const cutter *cut, const sim_triangle_cluster *swatch, uint32_t triangle)
{
    size_t vertices = swatch->counts[SIM_BLOCK_VERTICES], edges = edge_count(swatch);
    for (uint32_t k = 0; k < 3; k++) {
        vertices += !cut->has_vertex[cut->collider->triangles[triangle][k]];
        edges += !cut->has_edge[3 * triangle + k];
    }
    return vertices <= FEM_LANES && edges <= 2 * (size_t)FEM_LANES;
}

static void take(cutter *cut, sim_triangle_cluster *swatch, uint32_t number, uint32_t triangle)
{
    const sim_collider *c = cut->collider;
    cut->taken[triangle] = true;
    add_feature(swatch, SIM_BLOCK_FACES, triangle, c->triangles[triangle]);
    for (uint32_t h = 3 * triangle; h < 3 * triangle + 3; h++) {
        uint32_t from = sim_collider_start(c, h), to = sim_collider_end(c, h);
        if (!cut->has_vertex[from])
            add_feature(swatch, SIM_BLOCK_VERTICES, from, (uint32_t[]){from, from, from});
        if (!cut->has_edge[h])
            add_feature(swatch, SIM_BLOCK_EDGES + (edge_count(swatch) >= FEM_LANES), h,
                        (uint32_t[]){from, to, to});
        cut->has_vertex[from] = true;
        cut->last_swatch[from] = number + 1;
        for (uint32_t side = h; side != FEM_NONE && !cut->has_edge[side]; side = c->twins[side]) {
            cut->has_edge[side] = true;
            if (side != h)
                FEM_PUSH(cut->frontier, side / 3);
        }
    }
}

static fem_vec3 middle_of(const sim_collider *c, uint32_t triangle)
{
    return sim_blend(c->rest, c->triangles[triangle], fem_vec(1. / 3, 1. / 3, 1. / 3));
}

/* Of the free triangles beside a swatch: one that adds no vertex, or else the nearest. */
static uint32_t best_neighbour(const cutter *cut, const sim_triangle_cluster *swatch,
                               uint32_t number)
{
    const sim_collider *c = cut->collider;
    size_t count = swatch->counts[SIM_BLOCK_FACES];
    const uint32_t *faces = swatch->names[SIM_BLOCK_FACES];
    fem_vec3 centre = {0};
    for (size_t i = 0; i < count; i++)
        centre = fem_add_scaled(centre, 1 / (double)count, middle_of(c, faces[i]));
    uint32_t best = FEM_NONE;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t twin = c->twins[3 * faces[i / 3] + i % 3];
        if (twin == FEM_NONE || cut->taken[twin / 3] || !has_room(cut, swatch, twin / 3))
            continue;
        uint32_t apex = sim_collider_end(c, sim_half_edge_next(twin));
        double distance =
            cut->last_swatch[apex] == number + 1 ? 0 : fem_distance(c->rest[apex], centre);
        if (distance < least) {
            least = distance;
            best = twin / 3;
        }
    }
    return best;
}

static bool is_part(const sim_triangle_cluster *swatch, int block, int lane, int face)
{
    const fem_lane_mask *faces = swatch->corners[SIM_BLOCK_FACES];
    bool all = true;
    for (int k = 0; k < 3; k++) {
        int32_t corner = swatch->corners[block][k][lane];
        all &= corner == faces[0][face] || corner == faces[1][face] || corner == faces[2][face];
    }
    return all;
}

static void finish_swatch(sim_triangle_cluster *swatch, const sim_collider *c)
{
    const fem_lane_mask *faces = swatch->corners[SIM_BLOCK_FACES];
    for (int block = 0; block < SIM_CLUSTER_BLOCKS; block++)
        for (int lane = swatch->counts[block]; lane < FEM_LANES; lane++)
            for (int k = 0; k < 3; k++)
                swatch->corners[block][k][lane] = faces[block == SIM_BLOCK_FACES ? k : 0][0];
    for (int i = 0; i < SIM_CLUSTER_BLOCKS * FEM_LANES; i++)
        for (int face = 0; face < swatch->counts[SIM_BLOCK_FACES]; face++)
            swatch->faces[i / FEM_LANES][i % FEM_LANES] |=
                is_part(swatch, i / FEM_LANES, i % FEM_LANES, face) << face;
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 3 * FEM_LANES; i++)
        sim_box_widen(&box, c->rest[faces[i % 3][i / 3]]);
    swatch->ball = fem_float4_from(fem_aabb_centre(box));
    swatch->ball[3] = (float)fem_length(fem_aabb_size(box)) / 2;
}

/* Fills `labels` with each triangle's swatch. Growing from the oldest frontier leaves few scraps.
 */
static void cut_swatches(sim_cluster_bvh *quilt, const sim_collider *c, uint32_t *labels)
{
    fem_pool scratch = {0};
    cutter cut = {.collider = c,
                  .taken = FEM_TAKE(&scratch, bool, c->triangle_count),
                  .has_vertex = FEM_TAKE(&scratch, bool, c->vertex_count),
                  .has_edge = FEM_TAKE(&scratch, bool, 3 * c->triangle_count),
                  .last_swatch = FEM_TAKE(&scratch, uint32_t, c->vertex_count)};
    FEM_LIST(uint8_t) bytes = {0}; /* a list would not keep swatches aligned */
    for (uint32_t scan = 0, oldest = 0; scan < c->triangle_count;) {
        uint32_t next = oldest < cut.frontier.count ? cut.frontier.items[oldest++] : scan++;
        if (cut.taken[next])
            continue;
        sim_triangle_cluster swatch = {0};
        uint32_t number = (uint32_t)quilt->swatch_count++;
        while (next != FEM_NONE) {
            take(&cut, &swatch, number, next);
            labels[next] = number;
            next = swatch.counts[SIM_BLOCK_FACES] < FEM_LANES
                       ? best_neighbour(&cut, &swatch, number)
                       : FEM_NONE;
        }
        finish_swatch(&swatch, c);
        FEM_RESERVE(bytes, quilt->swatch_count * sizeof swatch);
        memcpy(bytes.items + number * sizeof swatch, &swatch, sizeof swatch);
    }
    quilt->swatches = FEM_TAKE(&quilt->pool, sim_triangle_cluster, quilt->swatch_count);
    if (bytes.items)
        memcpy(quilt->swatches, bytes.items, quilt->swatch_count * sizeof(sim_triangle_cluster));
    fem_free(bytes.items);
    fem_free(cut.frontier.items);
    fem_pool_free(&scratch);
}

static void list_neighbours(sim_triangle_cluster *swatch, const sim_collider *c,
                            const uint32_t *labels)
{
    size_t count = 0;
    for (int i = 0; i < 3 * swatch->counts[SIM_BLOCK_FACES]; i++) {
        const uint32_t *ring = &c->rings.start[swatch->corners[SIM_BLOCK_FACES][i % 3][i / 3]];
        for (uint32_t r = ring[0]; r < ring[1] && count < SIM_CLUSTER_NEIGHBOURS; r++) {
            size_t at = 0;
            swatch->neighbours[count] = labels[c->rings.members[r] / 3];
            while (swatch->neighbours[at] != swatch->neighbours[count])
                at++;
            count += at == count;
        }
    }
    while (count < SIM_CLUSTER_NEIGHBOURS)
        swatch->neighbours[count++] = FEM_NONE;
}

static void find_lasts(sim_cluster_bvh *quilt)
{
    for (size_t index = quilt->tree.count; index-- > 0;)
        for (int slot = 0; slot < 4; slot++) {
            uint32_t child = quilt->tree.items[index].children[slot];
            uint32_t *last = &quilt->nodes[index].lasts[slot];
            *last = child != FEM_NONE && child & SIM_BVH_LEAF ? child & ~SIM_BVH_LEAF : 0;
            for (int i = 0; i < 4 && !(child & SIM_BVH_LEAF); i++)
                *last = FEM_MAX(*last, quilt->nodes[child].lasts[i]);
        }
}

static sim_cluster_bvh *new_quilt(const sim_collider *c)
{
    sim_cluster_bvh *quilt = FEM_NEW(sim_cluster_bvh, 1);
    uint32_t *labels = FEM_NEW(uint32_t, c->triangle_count);
    cut_swatches(quilt, c, labels);
    fem_vec3 *centres = FEM_NEW(fem_vec3, quilt->swatch_count);
    uint32_t(*dots)[3] = fem_alloc(quilt->swatch_count, sizeof *dots);
    for (uint32_t s = 0; s < quilt->swatch_count; s++) {
        list_neighbours(&quilt->swatches[s], c, labels);
        centres[s] = fem_from_float4(quilt->swatches[s].ball);
        dots[s][0] = dots[s][1] = dots[s][2] = s;
    }
    sim_bvh_build(&quilt->tree, centres, (const uint32_t(*)[3])dots, quilt->swatch_count);
    fem_free(dots);
    fem_free(centres);
    fem_free(labels);
    quilt->paths = FEM_TAKE(&quilt->pool, sim_path, c->vertex_count);
    quilt->poses = FEM_TAKE(&quilt->pool, sim_triangle_cluster_pose, quilt->swatch_count);
    quilt->nodes = FEM_TAKE(&quilt->pool, sim_cluster_bvh_node, quilt->tree.count);
    find_lasts(quilt);
    sim_cluster_bvh_drape(quilt, c, NULL, NULL, NULL);
    return quilt;
}

sim_cluster_bvh *sim_cluster_bvh_of(sim_collider *collider)
{
    sim_cluster_bvh *quilt = atomic_load(&collider->quilt);
    if (quilt)
        return quilt;
    sim_cluster_bvh *made = new_quilt(collider);
    if (atomic_compare_exchange_strong(&collider->quilt, &quilt, made))
        return made;
    sim_cluster_bvh_free(made);
    return quilt;
}

void sim_cluster_bvh_free(sim_cluster_bvh *quilt)
{
    if (!quilt)
        return;
    fem_free(quilt->tree.items);
    fem_pool_free(&quilt->pool);
    fem_free(quilt);
}

static bool has_moved(const sim_triangle_cluster *swatch, const bool *moved)
{
    bool any = false;
    for (int k = 0; k < 3; k++)
        for (int lane = 0; lane < FEM_LANES; lane++)
            any |= moved[swatch->corners[SIM_BLOCK_FACES][k][lane]];
    return any;
}

typedef struct {
    sim_cluster_bvh *quilt;
    const sim_collider *collider;
    const bool *moved;
    bool *changed;
} draping;

static void path_task(void *context, size_t index)
{
    const draping *job = context;
    const sim_collider *collider = job->collider;
    size_t end = FEM_MIN((index + 1) * VERTICES_PER_TASK, collider->vertex_count);
    for (size_t v = index * VERTICES_PER_TASK; v < end; v++)
        for (int time = 0; time < 2 && (!job->moved || job->moved[v]); time++) {
            fem_vec3 point = sim_collider_point(collider, (uint32_t)v, time);
            job->quilt->paths[v].at[time] =
                (fem_float4){(float)point.x, (float)point.y, (float)point.z,
                             collider->radii ? collider->radii[v] : 0};
        }
}

static void pose_task(void *context, size_t index)
{
    const draping *job = context;
    sim_cluster_bvh *quilt = job->quilt;
    sim_triangle_cluster_poser *pose = FEM_DISPATCH(sim_triangle_cluster_take_pose);
    size_t end = FEM_MIN((index + 1) * SWATCHES_PER_TASK, quilt->swatch_count);
    for (size_t s = index * SWATCHES_PER_TASK; s < end; s++) {
        if (job->moved)
            job->changed[s] = has_moved(&quilt->swatches[s], job->moved);
        if (!job->moved || job->changed[s])
            pose(&quilt->poses[s], &quilt->swatches[s], quilt->paths);
    }
}

void sim_cluster_bvh_drape(sim_cluster_bvh *quilt, const sim_collider *collider, const bool *moved,
                           bool *changed, const fem_threads *threads)
{
    draping job = {.quilt = quilt, .collider = collider, .moved = moved};
    job.changed = changed;
    fem_parallel_for(threads, (collider->vertex_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK,
                     path_task, &job);
    fem_parallel_for(threads, (quilt->swatch_count + SWATCHES_PER_TASK - 1) / SWATCHES_PER_TASK,
                     pose_task, &job);
    FEM_DISPATCH(sim_cluster_bvh_fit)(quilt);
}
