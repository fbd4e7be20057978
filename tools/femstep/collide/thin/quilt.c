#include "collide/thin/quilt.h"

#include <stdatomic.h>
#include <string.h>

enum { VERTICES_PER_TASK = 1024, SWATCHES_PER_TASK = 128 };

typedef struct {
    const fem_collider *collider;
    bool *taken;                 /* by triangle */
    bool *has_vertex, *has_edge; /* some swatch does; by vertex and by half-edge */
    uint32_t *last_swatch;       /* by vertex: 1 + the last swatch with a triangle at it */
    fem_indices frontier;        /* triangles beside those taken, oldest first */
} cutter;

static size_t edge_count(const fem_swatch *swatch)
{
    return (size_t)swatch->counts[FEM_BLOCK_EDGES] + swatch->counts[FEM_BLOCK_EDGES + 1];
}

static void add_feature(fem_swatch *swatch, int block, uint32_t name, const uint32_t corners[3])
{
    int lane = swatch->counts[block]++;
    swatch->names[block][lane] = name;
    for (int k = 0; k < 3; k++)
        swatch->corners[block][k][lane] = (int32_t)corners[k];
}

static bool has_room(const cutter *cut, const fem_swatch *swatch, uint32_t triangle)
{
    size_t vertices = swatch->counts[FEM_BLOCK_VERTICES], edges = edge_count(swatch);
    for (uint32_t k = 0; k < 3; k++) {
        vertices += !cut->has_vertex[cut->collider->triangles[triangle][k]];
        edges += !cut->has_edge[3 * triangle + k];
    }
    return vertices <= FEM_LANES && edges <= 2 * (size_t)FEM_LANES;
}

static void take(cutter *cut, fem_swatch *swatch, uint32_t number, uint32_t triangle)
{
    const fem_collider *c = cut->collider;
    cut->taken[triangle] = true;
    add_feature(swatch, FEM_BLOCK_FACES, triangle, c->triangles[triangle]);
    for (uint32_t h = 3 * triangle; h < 3 * triangle + 3; h++) {
        uint32_t from = fem_collider_start(c, h), to = fem_collider_end(c, h);
        if (!cut->has_vertex[from])
            add_feature(swatch, FEM_BLOCK_VERTICES, from, (uint32_t[]){from, from, from});
        if (!cut->has_edge[h])
            add_feature(swatch, FEM_BLOCK_EDGES + (edge_count(swatch) >= FEM_LANES), h,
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

static fem_vec3 middle_of(const fem_collider *c, uint32_t triangle)
{
    return fem_blend(c->rest, c->triangles[triangle], fem_vec(1. / 3, 1. / 3, 1. / 3));
}

/* Of the free triangles beside a swatch: one that adds no vertex, or else the nearest. */
static uint32_t best_neighbour(const cutter *cut, const fem_swatch *swatch, uint32_t number)
{
    const fem_collider *c = cut->collider;
    size_t count = swatch->counts[FEM_BLOCK_FACES];
    const uint32_t *faces = swatch->names[FEM_BLOCK_FACES];
    fem_vec3 centre = {0};
    for (size_t i = 0; i < count; i++)
        centre = fem_add_scaled(centre, 1 / (double)count, middle_of(c, faces[i]));
    uint32_t best = FEM_NONE;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t twin = c->twins[3 * faces[i / 3] + i % 3];
        if (twin == FEM_NONE || cut->taken[twin / 3] || !has_room(cut, swatch, twin / 3))
            continue;
        uint32_t apex = fem_collider_end(c, sim_half_edge_next(twin));
        double distance =
            cut->last_swatch[apex] == number + 1 ? 0 : fem_distance(c->rest[apex], centre);
        if (distance < least) {
            least = distance;
            best = twin / 3;
        }
    }
    return best;
}

static bool is_part(const fem_swatch *swatch, int block, int lane, int face)
{
    const fem_lane_mask *faces = swatch->corners[FEM_BLOCK_FACES];
    bool all = true;
    for (int k = 0; k < 3; k++) {
        int32_t corner = swatch->corners[block][k][lane];
        all &= corner == faces[0][face] || corner == faces[1][face] || corner == faces[2][face];
    }
    return all;
}

static void finish_swatch(fem_swatch *swatch, const fem_collider *c)
{
    const fem_lane_mask *faces = swatch->corners[FEM_BLOCK_FACES];
    for (int block = 0; block < FEM_SWATCH_BLOCKS; block++)
        for (int lane = swatch->counts[block]; lane < FEM_LANES; lane++)
            for (int k = 0; k < 3; k++)
                swatch->corners[block][k][lane] = faces[block == FEM_BLOCK_FACES ? k : 0][0];
    for (int i = 0; i < FEM_SWATCH_BLOCKS * FEM_LANES; i++)
        for (int face = 0; face < swatch->counts[FEM_BLOCK_FACES]; face++)
            swatch->faces[i / FEM_LANES][i % FEM_LANES] |=
                is_part(swatch, i / FEM_LANES, i % FEM_LANES, face) << face;
    fem_aabb box = fem_aabb_empty();
    for (int i = 0; i < 3 * FEM_LANES; i++)
        fem_box_widen(&box, c->rest[faces[i % 3][i / 3]]);
    swatch->ball = fem_float4_from(fem_aabb_centre(box));
    swatch->ball[3] = (float)fem_length(fem_aabb_size(box)) / 2;
}

/* Fills `labels` with each triangle's swatch. Growing from the oldest frontier leaves few scraps.
 */
static void cut_swatches(fem_quilt *quilt, const fem_collider *c, uint32_t *labels)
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
        fem_swatch swatch = {0};
        uint32_t number = (uint32_t)quilt->swatch_count++;
        while (next != FEM_NONE) {
            take(&cut, &swatch, number, next);
            labels[next] = number;
            next = swatch.counts[FEM_BLOCK_FACES] < FEM_LANES
                       ? best_neighbour(&cut, &swatch, number)
                       : FEM_NONE;
        }
        finish_swatch(&swatch, c);
        FEM_RESERVE(bytes, quilt->swatch_count * sizeof swatch);
        memcpy(bytes.items + number * sizeof swatch, &swatch, sizeof swatch);
    }
    quilt->swatches = FEM_TAKE(&quilt->pool, fem_swatch, quilt->swatch_count);
    if (bytes.items)
        memcpy(quilt->swatches, bytes.items, quilt->swatch_count * sizeof(fem_swatch));
    free(bytes.items);
    free(cut.frontier.items);
    fem_pool_free(&scratch);
}

static void list_neighbours(fem_swatch *swatch, const fem_collider *c, const uint32_t *labels)
{
    size_t count = 0;
    for (int i = 0; i < 3 * swatch->counts[FEM_BLOCK_FACES]; i++) {
        const uint32_t *ring = &c->rings.start[swatch->corners[FEM_BLOCK_FACES][i % 3][i / 3]];
        for (uint32_t r = ring[0]; r < ring[1] && count < FEM_SWATCH_NEIGHBOURS; r++) {
            size_t at = 0;
            swatch->neighbours[count] = labels[c->rings.members[r] / 3];
            while (swatch->neighbours[at] != swatch->neighbours[count])
                at++;
            count += at == count;
        }
    }
    while (count < FEM_SWATCH_NEIGHBOURS)
        swatch->neighbours[count++] = FEM_NONE;
}

static void find_lasts(fem_quilt *quilt)
{
    for (size_t index = quilt->tree.count; index-- > 0;)
        for (int slot = 0; slot < 4; slot++) {
            uint32_t child = quilt->tree.items[index].children[slot];
            uint32_t *last = &quilt->nodes[index].lasts[slot];
            *last = child != FEM_NONE && child & FEM_BOXTREE_LEAF ? child & ~FEM_BOXTREE_LEAF : 0;
            for (int i = 0; i < 4 && !(child & FEM_BOXTREE_LEAF); i++)
                *last = FEM_MAX(*last, quilt->nodes[child].lasts[i]);
        }
}

static fem_quilt *new_quilt(const fem_collider *c)
{
    fem_quilt *quilt = FEM_NEW(fem_quilt, 1);
    uint32_t *labels = FEM_NEW(uint32_t, c->triangle_count);
    cut_swatches(quilt, c, labels);
    fem_vec3 *centres = FEM_NEW(fem_vec3, quilt->swatch_count);
    uint32_t(*dots)[3] = fem_alloc(quilt->swatch_count, sizeof *dots);
    for (uint32_t s = 0; s < quilt->swatch_count; s++) {
        list_neighbours(&quilt->swatches[s], c, labels);
        centres[s] = fem_from_float4(quilt->swatches[s].ball);
        dots[s][0] = dots[s][1] = dots[s][2] = s;
    }
    fem_boxtree_build(&quilt->tree, centres, (const uint32_t(*)[3])dots, quilt->swatch_count);
    free(dots);
    free(centres);
    free(labels);
    quilt->paths = FEM_TAKE(&quilt->pool, fem_path, c->vertex_count);
    quilt->poses = FEM_TAKE(&quilt->pool, fem_swatch_pose, quilt->swatch_count);
    quilt->nodes = FEM_TAKE(&quilt->pool, fem_quilt_node, quilt->tree.count);
    find_lasts(quilt);
    fem_quilt_drape(quilt, c, NULL, NULL, NULL);
    return quilt;
}

fem_quilt *fem_quilt_of(fem_collider *collider)
{
    fem_quilt *quilt = atomic_load(&collider->quilt);
    if (quilt)
        return quilt;
    fem_quilt *made = new_quilt(collider);
    if (atomic_compare_exchange_strong(&collider->quilt, &quilt, made))
        return made;
    fem_quilt_free(made);
    return quilt;
}

void fem_quilt_free(fem_quilt *quilt)
{
    if (!quilt)
        return;
    free(quilt->tree.items);
    fem_pool_free(&quilt->pool);
    free(quilt);
}

static bool has_moved(const fem_swatch *swatch, const bool *moved)
{
    bool any = false;
    for (int k = 0; k < 3; k++)
        for (int lane = 0; lane < FEM_LANES; lane++)
            any |= moved[swatch->corners[FEM_BLOCK_FACES][k][lane]];
    return any;
}

typedef struct {
    fem_quilt *quilt;
    const fem_collider *collider;
    const bool *moved;
    bool *changed;
} draping;

static void path_task(void *context, size_t index)
{
    const draping *job = context;
    const fem_collider *collider = job->collider;
    size_t end = FEM_MIN((index + 1) * VERTICES_PER_TASK, collider->vertex_count);
    for (size_t v = index * VERTICES_PER_TASK; v < end; v++)
        for (int time = 0; time < 2 && (!job->moved || job->moved[v]); time++) {
            fem_vec3 point = fem_collider_point(collider, (uint32_t)v, time);
            job->quilt->paths[v].at[time] =
                (fem_float4){(float)point.x, (float)point.y, (float)point.z,
                             collider->radii ? collider->radii[v] : 0};
        }
}

static void pose_task(void *context, size_t index)
{
    const draping *job = context;
    fem_quilt *quilt = job->quilt;
    fem_swatch_poser *pose = FEM_DISPATCH(fem_swatch_take_pose);
    size_t end = FEM_MIN((index + 1) * SWATCHES_PER_TASK, quilt->swatch_count);
    for (size_t s = index * SWATCHES_PER_TASK; s < end; s++) {
        if (job->moved)
            job->changed[s] = has_moved(&quilt->swatches[s], job->moved);
        if (!job->moved || job->changed[s])
            pose(&quilt->poses[s], &quilt->swatches[s], quilt->paths);
    }
}

void fem_quilt_drape(fem_quilt *quilt, const fem_collider *collider, const bool *moved,
                     bool *changed, fem_team *team)
{
    draping job = {.quilt = quilt, .collider = collider, .moved = moved};
    job.changed = changed;
    fem_parallel_for(team, (collider->vertex_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK,
                     path_task, &job);
    fem_parallel_for(team, (quilt->swatch_count + SWATCHES_PER_TASK - 1) / SWATCHES_PER_TASK,
                     pose_task, &job);
    FEM_DISPATCH(fem_quilt_fit)(quilt);
}
