/* Three sieves: the boxes of swatches, the boxes of their features, and that of backlog.h. */
#include "collide/ccd_queue.h"

/* Two swatches side by side cannot fold onto each other while their normals stay this close, as a
 * sum of chords of the unit sphere: about 145 degrees (Volino and Magnenat-Thalmann, 1994). The two
 * sides of a thick wall meet in a gentler fold, from about 100 degrees. */
static const float FLAT_ENOUGH = 2.3F, THICK_FLAT_ENOUGH = 1.7F;

/* Chords stand for angles only while they are short: that of a cone, and that between two. */
static const float WIDEST_CONE = 1.2F, WIDEST_TURN = 1.6F;

/* The same two limits, as the cosine between each normal and an axis. */
static const float FLAT_COSINE = 0.3F, THICK_FLAT_COSINE = 0.64F;

static const float AXIS_STEP = 0.4F; /* the first turn in the search for one [rad] */

enum { KEPT_DETAILS = 64, AXIS_TRIALS = 3 };

typedef struct {
    const sim_triangle_cluster *swatch; /* whose faces the detail has, or NULL */
    bool whole;                         /* it has the other blocks too */
    sim_triangle_cluster_detail *detail;
} shelf;

typedef struct {
    const sim_ccd_search *search;
    sim_impact_points *found;
    bool self;
    float margins[2];                /* for the boxes of those, which hold the whole radii [m] */
    float range;                     /* the most at which any couple is near [m] */
    sim_ccd_queue *backlogs;         /* by kind of couple */
    shelf shelves[KEPT_DETAILS + 1]; /* for side 1 by its number, and then for side 0 */
} sieve;

/* The lanes of a block that meet a box, whose walls are given by time and axis. */
FEM_INLINE uint32_t lanes_meeting(const sim_block_boxes *boxes, const sim_block_boxes *box)
{
    fem_lane_mask apart = {0};
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        apart |= ((boxes->low[0][i] > box->high[0][i]) & (boxes->low[1][i] > box->high[1][i])) |
                 ((boxes->high[0][i] < box->low[0][i]) & (boxes->high[1][i] < box->low[1][i]));
    return ~fem_lanes_bits(apart);
}

/* One swatch of a pair, and its features that come near the other's box. */
typedef struct {
    const sim_triangle_cluster *swatch;
    const sim_triangle_cluster_pose *pose;
    shelf *shelf;
    uint32_t number;
    uint32_t near[SIM_CLUSTER_BLOCKS];
} party;

FEM_INLINE sim_block_boxes spread_box(const sim_moving_box *box, float margin)
{
    sim_block_boxes spread;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        spread.low[i / 3][i % 3] = fem_lanes_all(box->low.at[i / 3][i % 3] - margin);
        spread.high[i / 3][i % 3] = fem_lanes_all(box->high.at[i / 3][i % 3] + margin);
    }
    return spread;
}

/* `hits` has a byte for each lane of one side's block, and in it a bit for each of the other's. */
FEM_INLINE void enqueue(sieve *s, const party parties[2], int side, const int blocks[2],
                        uint64_t hits)
{
    sim_feature_pair_kind kind = side ? SIM_FACE_VERTEX : SIM_VERTEX_FACE;
    if (blocks[0] != SIM_BLOCK_VERTICES)
        kind = SIM_EDGE_EDGE;
    sim_ccd_queue *backlog = &s->backlogs[kind];
    uint32_t own = SIM_CLUSTER_FEATURES * parties[side].number + FEM_LANES * (uint32_t)blocks[0];
    uint32_t other = SIM_CLUSTER_FEATURES * parties[!side].number + FEM_LANES * (uint32_t)blocks[1];
    size_t count = backlog->count;
    for (; hits; hits &= hits - 1, count++) {
        uint32_t bit = (uint32_t)__builtin_ctzll(hits);
        backlog->items[count].features[side] = own + bit / FEM_LANES;
        backlog->items[count].features[!side] = other + bit % FEM_LANES;
    }
    backlog->count = count;
    if (count > SIM_CCD_QUEUE_SIZE - FEM_LANES * FEM_LANES)
        FEM_VARIANT(sim_ccd_queue_clear)(backlog, kind, s->search, s->found);
}

/* The lanes of the other's block that share a vertex with one feature. */
FEM_INLINE uint32_t lanes_joined(const sim_triangle_cluster *own, const sim_triangle_cluster *other,
                                 const int blocks[2], int lane)
{
    int own_count = 1 + (blocks[0] != SIM_BLOCK_VERTICES);
    fem_lane_mask joined = {0};
    FEM_UNROLL
    for (int i = 0; i < own_count * (4 - own_count); i++)
        joined |= other->corners[blocks[1]][i / own_count] ==
                  own->corners[blocks[0]][i % own_count][lane];
    return fem_lanes_bits(joined);
}

/* Pairs a block of one side's vertices with the other's faces, or one of its edges with the
 * other's. */
FEM_INLINE void pair_block(sieve *s, const party parties[2], int side, int block)
{
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX, above_diagonal = 0x0080c0e0f0f8fcfe;
    const party *own = &parties[side], *other = &parties[!side];
    bool edges = block != SIM_BLOCK_VERTICES;
    int first = edges ? SIM_BLOCK_EDGES : SIM_BLOCK_FACES;
    if (!own->near[block] || !(other->near[first] | other->near[first + edges]))
        return;
    const sim_block_boxes *boxes = &own->shelf->detail->blocks[block];
    const sim_block_boxes *others = &other->shelf->detail->blocks[first];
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
                lanes_joined(own->swatch, other->swatch, (int[]){block, first + b}, lane);
            hits[b] |= (uint64_t)(uint8_t)(lanes_meeting(&others[b], &box) & ~(joined & self))
                       << FEM_LANES * lane;
        }
    }
    FEM_UNROLL
    for (int b = 0; b <= edges; b++) {
        if (edges && s->self && own->swatch == other->swatch && block >= first + b)
            hits[b] &= block == first + b ? above_diagonal : 0;
        enqueue(s, parties, side, (int[]){block, first + b},
                hits[b] & each_byte * other->near[first + b]);
    }
}

/* The faces of a swatch that do not stay above or below the other's slab. */
FEM_INLINE uint32_t faces_in_slab(const party *own, const sim_triangle_cluster_pose *other,
                                  float range)
{
    fem_lanes low[2], high[2];
    FEM_UNROLL
    for (int time = 0; time < 2; time++)
        sim_triangle_cluster_heights(&low[time], &high[time], own->shelf->detail, other->cone,
                                     time);
    fem_float4 slab = other->slab + (fem_float4){-range, range, -range, range};
    fem_lane_mask apart =
        ((low[0] > slab[1]) & (low[1] > slab[3])) | ((high[0] < slab[0]) & (high[1] < slab[2]));
    return ~fem_lanes_bits(apart) & ((1U << own->swatch->counts[SIM_BLOCK_FACES]) - 1);
}

/* The faces of one side that come near the other's slab and box. */
FEM_INLINE uint32_t near_faces(const sieve *s, const party parties[2], int side, float margin)
{
    const party *own = &parties[side];
    sim_triangle_cluster_detail *detail = own->shelf->detail;
    if (own->shelf->swatch != own->swatch) {
        *own->shelf = (shelf){own->swatch, false, detail};
        FEM_VARIANT(sim_triangle_cluster_detail_faces)(detail, own->swatch, s->search->paths[side]);
    }
    sim_block_boxes box = spread_box(&parties[!side].pose->box, margin);
    return faces_in_slab(own, parties[!side].pose, s->range) &
           lanes_meeting(&detail->blocks[SIM_BLOCK_FACES], &box);
}

FEM_INLINE void find_near(const sieve *s, party parties[2], int side, uint32_t faces, float margin)
{
    party *own = &parties[side];
    sim_triangle_cluster_detail *detail = own->shelf->detail;
    if (!own->shelf->whole)
        FEM_VARIANT(sim_triangle_cluster_detail_rest)(detail, own->swatch, s->search->paths[side]);
    own->shelf->whole = true;
    sim_block_boxes box = spread_box(&parties[!side].pose->box, margin);
    /* A feature is no nearer than any face that it is part of. */
    fem_lane_mask far = (fem_lane_mask){0} + (int32_t)~faces;
    FEM_UNROLL
    for (int b = 0; b < SIM_CLUSTER_BLOCKS; b++)
        own->near[b] = b == SIM_BLOCK_FACES
                           ? faces
                           : lanes_meeting(&detail->blocks[b], &box) &
                                 fem_lanes_bits((own->swatch->faces[b] & far) == 0) &
                                 ((1U << own->swatch->counts[b]) - 1);
}

static void pair_swatches(sieve *s, party parties[2], float margin)
{
    bool same = parties[0].swatch == parties[1].swatch;
    uint32_t faces[2];
    for (int side = 0; side < 2; side++)
        if (!(faces[side] = near_faces(s, parties, side, margin)))
            return;
    for (int side = 0; side < 2; side++)
        find_near(s, parties, side, faces[side], margin);
    pair_block(s, parties, 0, SIM_BLOCK_VERTICES);
    if (!same)
        pair_block(s, parties, 1, SIM_BLOCK_VERTICES);
    FEM_UNROLL
    for (int block = SIM_BLOCK_EDGES; block < SIM_CLUSTER_BLOCKS; block++)
        pair_block(s, parties, 0, block);
}

static float quad_distance(fem_float4 a, fem_float4 b)
{
    fem_float4 apart = a - b;
    apart[3] = 0;
    return sqrtf(fem_float4_sum(apart * apart));
}

/* Whether some axis is within that cosine of all their normals. It is sought by turning towards
 * the normals that are too far off. */
static bool share_axis(const party parties[2], float cosine)
{
    fem_float4 axis = parties[0].pose->cone + parties[1].pose->cone;
    for (int trial = 0; trial < AXIS_TRIALS; trial++) {
        axis[3] = 0;
        axis /= sqrtf(fem_float4_sum(axis * axis));
        fem_lanes pulls[4] = {{0}};
        fem_lane_mask outside = {0};
        FEM_UNROLL
        for (int i = 0; i < 4; i++) {
            const fem_lanes *n = parties[i / 2].pose->normals[i % 2];
            fem_lanes along = n[0] * axis[0] + n[1] * axis[1] + n[2] * axis[2];
            fem_lanes lack = fem_lanes_max(cosine - along, fem_lanes_all(0));
            outside |= ~(along > cosine);
            pulls[3] += lack;
            FEM_UNROLL
            for (int k = 0; k < 3; k++)
                pulls[k] = fem_mad(lack, n[k], pulls[k]);
        }
        if (!fem_lanes_any(outside))
            return true;
        fem_lanes_transpose(pulls);
        fem_lanes halves = (pulls[0] + pulls[1]) + (pulls[2] + pulls[3]);
        fem_float4 pull = fem_lanes_low(halves) + fem_lanes_high(halves);
        axis += pull * (AXIS_STEP / (float)(trial + 1) / pull[3]);
    }
    return false;
}

/* In a wall that is thicker than its triangles are wide, more swatches count as side by side. */
static bool lie_flat(const sim_ccd_search *search, const party parties[2])
{
    const sim_collider *c = search->colliders[1];
    bool thick = 4 * c->most_radius > c->spacing, beside = false;
    const fem_lane_mask *neighbours = (const fem_lane_mask *)parties[0].swatch->neighbours;
    FEM_UNROLL
    for (size_t i = 0; i < SIM_CLUSTER_NEIGHBOURS / FEM_LANES; i++)
        beside |= fem_lanes_any(neighbours[i] == (int32_t)parties[1].number);
    const fem_float4 *own = &parties[0].swatch->ball, *other = &parties[1].swatch->ball;
    if (!beside &&
        !(thick && quad_distance(*own, *other) < (*own)[3] + (*other)[3] + 2 * c->most_radius))
        return false;
    fem_float4 a = parties[0].pose->cone, b = parties[1].pose->cone;
    float turn = quad_distance(a, b);
    return (turn < WIDEST_TURN && turn + a[3] + b[3] < (thick ? THICK_FLAT_ENOUGH : FLAT_ENOUGH) &&
            FEM_MAX(a[3], b[3]) < WIDEST_CONE) ||
           (!search->wary && share_axis(parties, thick ? THICK_FLAT_COSINE : FLAT_COSINE));
}

void FEM_VARIANT(sim_ccd_search_sift)(const sim_ccd_search *search, size_t first, size_t end,
                                      sim_impact_points *found)
{
    sieve s = {.search = search, .found = found, .self = search->shapes[0] == search->shapes[1]};
    const sim_cluster_bvh *host = search->quilts[1];
    const bool *const *changed = search->changed;
    const sim_collider *const *both = search->colliders;
    float spare = (1 - search->share) * (float)(both[0]->least_radius + both[1]->least_radius);
    s.margins[0] = search->vertex_margin - spare;
    s.margins[1] = search->edge_margin - spare;
    float margin = FEM_MAX(s.margins[0], s.margins[1]);
    s.range =
        (1 + SIM_SIEVE_ROUNDING) * (margin + (float)(both[0]->most_radius + both[1]->most_radius));
    sim_ccd_queue backlogs[SIM_EDGE_EDGE + 1];
    for (size_t i = 0; i < FEM_COUNT(backlogs); i++)
        backlogs[i].count = 0;
    s.backlogs = backlogs;
    fem_indices near = {0};
    sim_triangle_cluster_pose pose = {0};
    sim_triangle_cluster_detail details[KEPT_DETAILS + 1];
    for (size_t i = 0; i <= KEPT_DETAILS; i++)
        s.shelves[i].detail = &details[i];
    for (size_t a = first; a < end; a++) {
        bool fresh = !changed[0] || changed[0][a];
        if (s.self && !fresh)
            continue;
        party parties[2] = {{&search->quilts[0]->swatches[a],
                             s.self ? &host->poses[a] : &pose,
                             &s.shelves[KEPT_DETAILS],
                             (uint32_t)a,
                             {0}}};
        if (!s.self)
            FEM_VARIANT(sim_triangle_cluster_take_pose)(&pose, parties[0].swatch, search->paths[0]);
        FEM_VARIANT(sim_cluster_bvh_find)
        (host, &parties[0].pose->box, margin, s.self && !changed[0] ? (uint32_t)a : 0, &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t b = near.items[i];
            bool other_fresh = !changed[1] || changed[1][b];
            parties[1] =
                (party){&host->swatches[b], &host->poses[b], &s.shelves[b % KEPT_DETAILS], b, {0}};
            if (s.self ? !(b < a && other_fresh) && !lie_flat(search, parties)
                       : fresh || other_fresh)
                pair_swatches(&s, parties, margin);
        }
    }
    for (sim_feature_pair_kind kind = 0; kind < FEM_COUNT(backlogs); kind++)
        FEM_VARIANT(sim_ccd_queue_clear)(&backlogs[kind], kind, search, found);
    fem_free(near.items);
}
