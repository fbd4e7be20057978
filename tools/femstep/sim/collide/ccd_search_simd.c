/* Three culling stages: the AABBs of clusters, those of their features, and then ccd_queue.h. */
#include "collide/ccd_queue.h"

/* Normal cone test (Volino and Magnenat-Thalmann, 1994): adjacent clusters cannot collide while
 * their normals stay this close, as a sum of chords of the unit sphere, about 145 degrees. The two
 * sides of a thick wall collide sooner, from about 100 degrees. */
static const float FLAT_ENOUGH = 2.3F, THICK_FLAT_ENOUGH = 1.7F;

/* Chords approximate angles only up to these: for a cone's width, and between two cones' axes. */
static const float MAX_CONE = 1.2F, MAX_AXIS_CHORD = 1.6F;

/* The same two limits, as the cosine between each normal and an axis. */
static const float FLAT_COSINE = 0.3F, THICK_FLAT_COSINE = 0.64F;

static const float AXIS_STEP = 0.4F; /* the first step in the search for an axis [rad] */

enum { CACHE_SIZE = 64, AXIS_TRIALS = 3 };

typedef struct {
    const sim_cluster *cluster; /* whose faces the detail has, or NULL */
    bool complete;              /* it has the other blocks too */
    sim_cluster_detail *detail;
} cache_entry;

typedef struct {
    const sim_ccd_search *search;
    sim_proximities *found;
    bool self;
    float margins[2];      /* of vertices and edges, for AABBs that include the radii [m] */
    float range;           /* the greatest distance at which features are near [m] */
    sim_ccd_queue *queues; /* by kind of feature pair */
    cache_entry cache[CACHE_SIZE + 1]; /* for side 1 by its number, and then for side 0 */
} culler;

/* The lanes of a block whose moving AABBs overlap `box`. */
FEM_INLINE uint32_t lanes_overlapping(const sim_block_boxes *boxes, const sim_block_boxes *box)
{
    fem_lane_mask apart = {0};
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        apart |= (FEM_COMPARE(boxes->low[0][i], >, box->high[0][i]) &
                  FEM_COMPARE(boxes->low[1][i], >, box->high[1][i])) |
                 (FEM_COMPARE(boxes->high[0][i], <, box->low[0][i]) &
                  FEM_COMPARE(boxes->high[1][i], <, box->low[1][i]));
    return ~fem_lanes_bits(apart);
}

/* One cluster of a pair, and its features that come near the other's box. */
typedef struct {
    const sim_cluster *cluster;
    const sim_cluster_bounds *bounds;
    cache_entry *cache_entry;
    uint32_t number;
    uint32_t near[SIM_CLUSTER_BLOCKS];
} cluster_side;

FEM_INLINE sim_block_boxes broadcast_box(const sim_moving_box *box, float margin)
{
    sim_block_boxes lanes;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        lanes.low[i / 3][i % 3] = fem_lanes_all(box->low.at[i / 3][i % 3] - margin);
        lanes.high[i / 3][i % 3] = fem_lanes_all(box->high.at[i / 3][i % 3] + margin);
    }
    return lanes;
}

/* `hits` has a byte for each lane of one side's block, and in it a bit for each of the other's. */
FEM_INLINE void enqueue(culler *s, const cluster_side sides[2], int side, const int blocks[2],
                        uint64_t hits)
{
    sim_feature_pair_kind kind = side ? SIM_FACE_VERTEX : SIM_VERTEX_FACE;
    if (blocks[0] != SIM_BLOCK_VERTICES)
        kind = SIM_EDGE_EDGE;
    sim_ccd_queue *queue = &s->queues[kind];
    uint32_t own = SIM_CLUSTER_FEATURES * sides[side].number + FEM_LANES * (uint32_t)blocks[0];
    uint32_t other = SIM_CLUSTER_FEATURES * sides[!side].number + FEM_LANES * (uint32_t)blocks[1];
    size_t count = queue->count;
    for (; hits; hits &= hits - 1, count++) {
        uint32_t bit = (uint32_t)__builtin_ctzll(hits);
        queue->items[count].features[side] = own + bit / FEM_LANES;
        queue->items[count].features[!side] = other + bit % FEM_LANES;
    }
    queue->count = count;
    if (count > SIM_CCD_QUEUE_SIZE - FEM_LANES * FEM_LANES)
        FEM_VARIANT(sim_ccd_queue_flush)(queue, kind, s->search, s->found);
}

/* The lanes of the other's block that share a vertex with one feature. */
FEM_INLINE uint32_t lanes_joined(const sim_cluster *own, const sim_cluster *other,
                                 const int blocks[2], int lane)
{
    int own_count = 1 + (blocks[0] != SIM_BLOCK_VERTICES);
    fem_lane_mask joined = {0};
    FEM_UNROLL
    for (int i = 0; i < own_count * (4 - own_count); i++)
        joined |= FEM_COMPARE(other->corners[blocks[1]][i / own_count], ==,
                              own->corners[blocks[0]][i % own_count][lane]);
    return fem_lanes_bits(joined);
}

/* Pairs a block of one side's vertices with the other's faces, or of edges with edges. */
FEM_INLINE void pair_block(culler *s, const cluster_side sides[2], int side, int block)
{
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX, above_diagonal = 0x0080c0e0f0f8fcfe;
    const cluster_side *own = &sides[side], *other = &sides[!side];
    bool edges = block != SIM_BLOCK_VERTICES;
    int first = edges ? SIM_BLOCK_EDGES : SIM_BLOCK_FACES;
    if (!own->near[block] || !(other->near[first] | other->near[first + edges]))
        return;
    const sim_block_boxes *boxes = &own->cache_entry->detail->blocks[block];
    const sim_block_boxes *others = &other->cache_entry->detail->blocks[first];
    sim_block_boxes wide;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        wide.low[i / 3][i % 3] = boxes->low[i / 3][i % 3] - s->margins[edges];
        wide.high[i / 3][i % 3] = boxes->high[i / 3][i % 3] + s->margins[edges];
    }
    uint64_t hits[2] = {0};
    uint32_t self = s->self ? UINT8_MAX : 0;
    for (uint32_t lanes = own->near[block]; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        sim_block_boxes box;
        FEM_UNROLL
        for (int i = 0; i < 6; i++) {
            box.low[i / 3][i % 3] = fem_lanes_all(wide.low[i / 3][i % 3][lane]);
            box.high[i / 3][i % 3] = fem_lanes_all(wide.high[i / 3][i % 3][lane]);
        }
        FEM_UNROLL
        for (int b = 0; b <= edges; b++) {
            uint32_t joined =
                lanes_joined(own->cluster, other->cluster, (int[]){block, first + b}, lane);
            hits[b] |= (uint64_t)(uint8_t)(lanes_overlapping(&others[b], &box) & ~(joined & self))
                       << FEM_LANES * lane;
        }
    }
    FEM_UNROLL
    for (int b = 0; b <= edges; b++) {
        if (edges && s->self && own->cluster == other->cluster && block >= first + b)
            hits[b] &= block == first + b ? above_diagonal : 0;
        enqueue(s, sides, side, (int[]){block, first + b},
                hits[b] & each_byte * other->near[first + b]);
    }
}

/* The faces of a cluster that do not stay entirely above or below the other's slab. */
FEM_INLINE uint32_t faces_in_slab(const cluster_side *own, const sim_cluster_bounds *other,
                                  float range)
{
    fem_lanes low[2], high[2];
    FEM_UNROLL
    for (int time = 0; time < 2; time++)
        sim_cluster_heights(&low[time], &high[time], own->cache_entry->detail, other->cone, time);
    fem_float4 slab = other->slab + (fem_float4){-range, range, -range, range};
    fem_lane_mask apart = (FEM_COMPARE(low[0], >, slab[1]) & FEM_COMPARE(low[1], >, slab[3])) |
                          (FEM_COMPARE(high[0], <, slab[0]) & FEM_COMPARE(high[1], <, slab[2]));
    return ~fem_lanes_bits(apart) & ((1U << own->cluster->counts[SIM_BLOCK_FACES]) - 1);
}

/* The faces of one side that come near the other's slab and box. */
FEM_INLINE uint32_t near_faces(const culler *s, const cluster_side sides[2], int side, float margin)
{
    const cluster_side *own = &sides[side];
    sim_cluster_detail *detail = own->cache_entry->detail;
    if (own->cache_entry->cluster != own->cluster) {
        *own->cache_entry = (cache_entry){own->cluster, false, detail};
        FEM_VARIANT(sim_cluster_detail_faces)(detail, own->cluster, s->search->paths[side]);
    }
    sim_block_boxes box = broadcast_box(&sides[!side].bounds->box, margin);
    return faces_in_slab(own, sides[!side].bounds, s->range) &
           lanes_overlapping(&detail->blocks[SIM_BLOCK_FACES], &box);
}

FEM_INLINE void find_near(const culler *s, cluster_side sides[2], int side, uint32_t faces,
                          float margin)
{
    cluster_side *own = &sides[side];
    sim_cluster_detail *detail = own->cache_entry->detail;
    if (!own->cache_entry->complete)
        FEM_VARIANT(sim_cluster_detail_others)(detail, own->cluster, s->search->paths[side]);
    own->cache_entry->complete = true;
    sim_block_boxes box = broadcast_box(&sides[!side].bounds->box, margin);
    /* A feature is no nearer than any face that it is part of. */
    fem_lane_mask far = (fem_lane_mask){0} + (int32_t)~faces;
    FEM_UNROLL
    for (int b = 0; b < SIM_CLUSTER_BLOCKS; b++)
        if (b != SIM_BLOCK_FACES)
            own->near[b] = lanes_overlapping(&detail->blocks[b], &box) &
                           fem_lanes_bits(FEM_COMPARE((own->cluster->faces[b] & far), ==, 0)) &
                           ((1U << own->cluster->counts[b]) - 1);
    own->near[SIM_BLOCK_FACES] = faces;
}

static void pair_clusters(culler *s, cluster_side sides[2], float margin)
{
    bool same = sides[0].cluster == sides[1].cluster;
    uint32_t faces[2];
    for (int side = 0; side < 2; side++)
        if (!(faces[side] = near_faces(s, sides, side, margin)))
            return;
    for (int side = 0; side < 2; side++)
        find_near(s, sides, side, faces[side], margin);
    pair_block(s, sides, 0, SIM_BLOCK_VERTICES);
    if (!same)
        pair_block(s, sides, 1, SIM_BLOCK_VERTICES);
    FEM_UNROLL
    for (int block = SIM_BLOCK_EDGES; block < SIM_CLUSTER_BLOCKS; block++)
        pair_block(s, sides, 0, block);
}

static float distance3(fem_float4 a, fem_float4 b)
{
    fem_float4 apart = a - b;
    apart[3] = 0;
    return sqrtf(fem_float4_sum(apart * apart));
}

/* Whether some axis is within `cosine` of all the normals. The search rotates a trial axis towards
 * the normals that are too far from it. */
static bool share_axis(const cluster_side sides[2], float cosine)
{
    fem_float4 axis = sides[0].bounds->cone + sides[1].bounds->cone;
    for (int trial = 0; trial < AXIS_TRIALS; trial++) {
        axis[3] = 0;
        axis /= sqrtf(fem_float4_sum(axis * axis));
        fem_lanes sums[4] = {{0}};
        fem_lane_mask outside = {0};
        FEM_UNROLL
        for (int i = 0; i < 4; i++) {
            const fem_lanes *n = sides[i / 2].bounds->normals[i % 2];
            fem_lanes along = n[0] * axis[0] + n[1] * axis[1] + n[2] * axis[2];
            fem_lanes deficit = fem_lanes_max(cosine - along, fem_lanes_all(0));
            outside |= ~FEM_COMPARE(along, >, cosine);
            sums[3] += deficit;
            FEM_UNROLL
            for (int k = 0; k < 3; k++)
                sums[k] = fem_mad(deficit, n[k], sums[k]);
        }
        if (!fem_lanes_any(outside))
            return true;
        fem_lanes_transpose(sums);
        fem_lanes halves = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        fem_float4 correction = fem_lanes_low(halves) + fem_lanes_high(halves);
        axis += correction * (AXIS_STEP / (float)(trial + 1) / correction[3]);
    }
    return false;
}

/* In a wall that is thicker than its triangles are wide, nearby clusters count as adjacent too. */
static bool cannot_fold(const sim_ccd_search *search, const cluster_side sides[2])
{
    const sim_collider *c = search->colliders[1];
    bool thick = 4 * c->max_radius > c->edge_length, adjacent = false;
    const fem_lane_mask *neighbours = (const fem_lane_mask *)sides[0].cluster->neighbours;
    FEM_UNROLL
    for (size_t i = 0; i < SIM_CLUSTER_NEIGHBOURS / FEM_LANES; i++)
        adjacent |= fem_lanes_any(FEM_COMPARE(neighbours[i], ==, (int32_t)sides[1].number));
    const fem_float4 *own = &sides[0].cluster->sphere, *other = &sides[1].cluster->sphere;
    if (!adjacent &&
        !(thick && distance3(*own, *other) < (*own)[3] + (*other)[3] + 2 * c->max_radius))
        return false;
    fem_float4 a = sides[0].bounds->cone, b = sides[1].bounds->cone;
    float turn = distance3(a, b);
    return (turn < MAX_AXIS_CHORD &&
            turn + a[3] + b[3] < (thick ? THICK_FLAT_ENOUGH : FLAT_ENOUGH) &&
            FEM_MAX(a[3], b[3]) < MAX_CONE) ||
           (!search->conservative && share_axis(sides, thick ? THICK_FLAT_COSINE : FLAT_COSINE));
}

void FEM_VARIANT(sim_ccd_search_cull)(const sim_ccd_search *search, size_t first, size_t end,
                                      sim_proximities *found)
{
    culler s = {.search = search, .found = found, .self = search->shapes[0] == search->shapes[1]};
    const sim_cluster_bvh *reference = search->bvhs[1];
    const bool *const *changed = search->changed;
    const sim_collider *const *both = search->colliders;
    float shrink = (1 - search->share) * (float)(both[0]->min_radius + both[1]->min_radius);
    s.margins[0] = search->vertex_margin - shrink;
    s.margins[1] = search->edge_margin - shrink;
    float margin = FEM_MAX(s.margins[0], s.margins[1]);
    s.range =
        (1 + SIM_CULL_ROUNDING) * (margin + (float)(both[0]->max_radius + both[1]->max_radius));
    sim_ccd_queue queues[SIM_EDGE_EDGE + 1];
    for (size_t i = 0; i < FEM_COUNT(queues); i++)
        queues[i].count = 0;
    s.queues = queues;
    fem_indices near = {0};
    sim_cluster_bounds bounds = {0};
    sim_cluster_detail details[CACHE_SIZE + 1];
    for (size_t i = 0; i <= CACHE_SIZE; i++)
        s.cache[i].detail = &details[i];
    for (size_t a = first; a < end; a++) {
        bool is_changed = !changed[0] || changed[0][a];
        if (s.self && !is_changed)
            continue;
        cluster_side sides[2] = {
            {&search->bvhs[0]->clusters[a], &bounds, &s.cache[CACHE_SIZE], .number = (uint32_t)a}};
        if (s.self)
            sides[0].bounds = &reference->bounds[a];
        else
            FEM_VARIANT(sim_cluster_bound)(&bounds, sides[0].cluster, search->paths[0]);
        FEM_VARIANT(sim_cluster_bvh_find)
        (reference, &sides[0].bounds->box, margin, s.self && !changed[0] ? (uint32_t)a : 0, &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t b = near.items[i];
            bool other_changed = !changed[1] || changed[1][b];
            sides[1] = (cluster_side){
                &reference->clusters[b], &reference->bounds[b], &s.cache[b % CACHE_SIZE], b, {0}};
            if (s.self ? !(b < a && other_changed) && !cannot_fold(search, sides)
                       : is_changed || other_changed)
                pair_clusters(&s, sides, margin);
        }
    }
    for (sim_feature_pair_kind kind = 0; kind < FEM_COUNT(queues); kind++)
        FEM_VARIANT(sim_ccd_queue_flush)(&queues[kind], kind, search, found);
    fem_free(near.items);
}
