/* Three sieves: the boxes of swatches, the boxes of their features, and a few advances of eight
 * couples at a time, as in meeting.c. Any plane that parts a couple will do for those, so single
 * precision can only let too much through. */
#include "collide/thin/search.h"

/* Two swatches side by side cannot fold onto each other while their normals stay this close, as a
 * sum of chords of the unit sphere: about 145 degrees (Volino and Magnenat-Thalmann, 1994). The two
 * sides of a thick wall meet in a gentler fold, from about 100 degrees. */
static const float FLAT_ENOUGH = 2.3F, THICK_FLAT_ENOUGH = 1.7F;

/* Chords stand for angles only while they are short: that of a cone, and that between two. */
static const float WIDEST_CONE = 1.2F, WIDEST_TURN = 1.6F;

enum { ADVANCES = 5, KEPT_DETAILS = 64 };

/* Allows for the rounding of coordinates, as a share of the features' size. */
static const float ROUNDING = 1e-5F;

/* The first one or two paths of a couple here are its vertex or its first edge. */
typedef struct {
    size_t count;
    const fem_path *paths[4][FEM_LANES];
    struct {
        const fem_swatch *swatches[2];
        uint8_t blocks[2], lanes[2];
    } sources[FEM_LANES];
} queue;

typedef struct {
    const fem_swatch *swatch; /* whose faces the detail has, or NULL */
    bool whole;               /* it has the other blocks too */
    fem_swatch_detail *detail;
} shelf;

typedef struct {
    const fem_search *search;
    fem_meetings *found;
    bool self;
    float margins[2];                /* for the boxes of those, which hold the whole radii [m] */
    float range;                     /* the most at which any couple is near [m] */
    queue queues[2];                 /* of vertices with faces, and of edges */
    shelf shelves[KEPT_DETAILS + 1]; /* for side 1 by its number, and then for side 0 */
} sieve;

typedef struct {
    fem_lanes at[3];
} vectors;

FEM_INLINE fem_lanes dot(const vectors *a, const vectors *b)
{
    return fem_mad(a->at[0], b->at[0], fem_mad(a->at[1], b->at[1], a->at[2] * b->at[2]));
}

/* a + s b */
FEM_INLINE vectors add_scaled(const vectors *a, fem_lanes s, const vectors *b)
{
    return (vectors){{fem_mad(s, b->at[0], a->at[0]), fem_mad(s, b->at[1], a->at[1]),
                      fem_mad(s, b->at[2], a->at[2])}};
}

FEM_INLINE vectors difference(const fem_lanes *a, const fem_lanes *b)
{
    return (vectors){{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
}

/* Also 0 for 0 / 0. */
FEM_INLINE fem_lanes share_of(fem_lanes part, fem_lanes whole)
{
    return fem_lanes_min(fem_lanes_max(part / whole, fem_lanes_all(0)), fem_lanes_all(1));
}

/* The point nearest the origin of o + s u + t v, over the unit square or its lower triangle. */
FEM_INLINE vectors nearest(const vectors *o, const vectors *u, const vectors *v, bool square)
{
    fem_lanes a = dot(u, u), b = dot(u, v), c = dot(v, v), d = dot(o, u), e = dot(o, v);
    fem_lanes det = a * c - b * b, s = share_of(b * e - c * d, det);
    fem_lanes t = share_of(-e - b * s, c);
    s = share_of(-d - b * t, a);
    if (!square) {
        fem_lanes r = share_of(a - b + d - e, a - 2 * b + c);
        fem_lane_mask beyond = s + t > 1;
        s = fem_lanes_select(beyond, 1 - r, s);
        t = fem_lanes_select(beyond, r, t);
    }
    vectors partial = add_scaled(o, s, u);
    return add_scaled(&partial, t, v);
}

/* The lanes whose couples may come within range. Each corner of one feature less each corner of
 * the other spans a triangle or a parallelogram, which must come that near the origin. */
FEM_INLINE uint32_t may_meet(const fem_search *search, const queue *q, bool edges)
{
    static const int PAIRS[2][4][2] = {{{0, 1}, {0, 2}, {0, 3}}, {{0, 2}, {1, 2}, {0, 3}, {1, 3}}};
    fem_lanes p[2][4][4];
    FEM_UNROLL
    for (int i = 0; i < 8; i++)
        fem_paths_gather(p[i / 4][i % 4], q->paths[i % 4], i / 4);
    fem_lanes radii = fem_lanes_max(p[0][2][3], p[0][3][3]);
    radii = edges ? radii + fem_lanes_max(p[0][0][3], p[0][1][3])
                  : p[0][0][3] + fem_lanes_max(radii, p[0][1][3]);
    fem_lanes range = radii * search->share + (edges ? search->edge_margin : search->vertex_margin);
    vectors starts[4], moves[4];
    FEM_UNROLL
    for (int k = 0; k < 3 + edges; k++) {
        const int *pair = PAIRS[edges][k];
        starts[k] = difference(p[0][pair[0]], p[0][pair[1]]);
        vectors end = difference(p[1][pair[0]], p[1][pair[1]]);
        moves[k] = difference(end.at, starts[k].at);
    }
    fem_lanes time = fem_lanes_all(0);
    uint32_t open = (1U << q->count) - 1, met = 0;
    for (int i = 0; i < ADVANCES && open; i++) {
        vectors now[3];
        FEM_UNROLL
        for (int k = 0; k < 3; k++)
            now[k] = add_scaled(&starts[k], time, &moves[k]);
        vectors u = difference(now[1].at, now[0].at), v = difference(now[2].at, now[0].at);
        vectors n = nearest(&now[0], &u, &v, edges);
        fem_lanes length = fem_lanes_sqrt(dot(&n, &n)), next = fem_lanes_all(1);
        fem_lanes limit = (1 + ROUNDING) * range * length;
        fem_lane_mask near = length <= range;
        FEM_UNROLL
        for (int k = 0; k < 3 + edges; k++) {
            fem_lanes room = dot(&n, &starts[k]) - limit, closing = -dot(&n, &moves[k]);
            near |= room <= closing * time;
            next = fem_lanes_select(room < closing, fem_lanes_min(next, room / closing), next);
        }
        met |= open & fem_lanes_bits(near);
        open &= ~met & fem_lanes_bits(next < 1);
        time = next;
    }
    return met | open;
}

static void flush(sieve *s, bool edges)
{
    queue *q = &s->queues[edges];
    for (size_t lane = q->count; lane < FEM_LANES; lane++)
        for (int k = 0; k < 4; k++)
            q->paths[k][lane] = s->search->paths[1];
    uint32_t lanes = edges ? may_meet(s->search, q, true) : may_meet(s->search, q, false);
    for (; lanes; lanes &= lanes - 1) {
        int at = __builtin_ctz(lanes);
        fem_couple couple = {.kind = edges ? FEM_EDGE_EDGE
                                     : q->sources[at].blocks[0] == FEM_BLOCK_VERTICES
                                         ? FEM_VERTEX_FACE
                                         : FEM_FACE_VERTEX};
        for (int side = 0; side < 2; side++) {
            const fem_swatch *swatch = q->sources[at].swatches[side];
            int block = q->sources[at].blocks[side], lane = q->sources[at].lanes[side];
            couple.names[side] = swatch->names[block][lane];
            for (int k = 0; k < 3; k++)
                couple.corners[side][k] = (uint32_t)swatch->corners[block][k][lane];
        }
        s->search->examine(s->search, &couple, s->found);
    }
    q->count = 0;
}

/* The lanes of a block that meet a box, whose walls are given by time and axis. */
FEM_INLINE uint32_t lanes_meeting(const fem_block_boxes *boxes, const fem_block_boxes *box)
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
    const fem_swatch *swatch;
    const fem_swatch_pose *pose;
    shelf *shelf;
    uint32_t near[FEM_SWATCH_BLOCKS];
} party;

FEM_INLINE fem_block_boxes spread_box(const fem_moving_box *box, float margin)
{
    fem_block_boxes spread;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        spread.low[i / 3][i % 3] = fem_lanes_all(box->low.at[i / 3][i % 3] - margin);
        spread.high[i / 3][i % 3] = fem_lanes_all(box->high.at[i / 3][i % 3] + margin);
    }
    return spread;
}

/* Queues a feature of one side with some lanes of a block of the other. */
FEM_INLINE void enqueue(sieve *s, const party parties[2], int side, const int blocks[2], int lane,
                        uint32_t hits)
{
    const fem_swatch *own = parties[side].swatch, *other = parties[!side].swatch;
    bool edges = blocks[0] != FEM_BLOCK_VERTICES;
    int own_count = 1 + edges, other_count = 3 - edges;
    const fem_lane_mask *corners = other->corners[blocks[1]];
    if (s->self) {
        fem_lane_mask joined = {0};
        FEM_UNROLL
        for (int i = 0; i < own_count * other_count; i++)
            joined |= corners[i / own_count] == own->corners[blocks[0]][i % own_count][lane];
        hits &= ~fem_lanes_bits(joined);
        if (own == other && blocks[0] >= blocks[1] && edges)
            hits &= blocks[0] == blocks[1] ? ~0U << lane : 0;
    }
    queue *q = &s->queues[edges];
    for (; hits; hits &= hits - 1) {
        int hit = __builtin_ctz(hits);
        size_t at = q->count++;
        FEM_UNROLL
        for (int k = 0; k < 4; k++)
            q->paths[k][at] = k < own_count
                                  ? &s->search->paths[side][own->corners[blocks[0]][k][lane]]
                                  : &s->search->paths[!side][corners[k - own_count][hit]];
        q->sources[at].swatches[side] = own;
        q->sources[at].swatches[!side] = other;
        q->sources[at].blocks[side] = (uint8_t)blocks[0];
        q->sources[at].blocks[!side] = (uint8_t)blocks[1];
        q->sources[at].lanes[side] = (uint8_t)lane;
        q->sources[at].lanes[!side] = (uint8_t)hit;
        if (q->count == FEM_LANES)
            flush(s, edges);
    }
}

/* Pairs a block of one side's vertices with the other's faces, or one of its edges with the
 * other's. */
FEM_INLINE void pair_block(sieve *s, const party parties[2], int side, int block)
{
    const party *own = &parties[side], *other = &parties[!side];
    bool edges = block != FEM_BLOCK_VERTICES;
    int first = edges ? FEM_BLOCK_EDGES : FEM_BLOCK_FACES;
    if (!own->near[block] || !(other->near[first] | other->near[first + edges]))
        return;
    const fem_block_boxes *boxes = &own->shelf->detail->blocks[block];
    fem_block_boxes wide;
    FEM_UNROLL
    for (int i = 0; i < 6; i++) {
        wide.low[i / 3][i % 3] = boxes->low[i / 3][i % 3] - s->margins[edges];
        wide.high[i / 3][i % 3] = boxes->high[i / 3][i % 3] + s->margins[edges];
    }
    for (uint32_t lanes = own->near[block]; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        fem_block_boxes box;
        FEM_UNROLL
        for (int i = 0; i < 6; i++) {
            box.low[i / 3][i % 3] = fem_lanes_all(wide.low[i / 3][i % 3][lane]);
            box.high[i / 3][i % 3] = fem_lanes_all(wide.high[i / 3][i % 3][lane]);
        }
        FEM_UNROLL
        for (int b = first; b <= first + edges; b++)
            enqueue(s, parties, side, (int[]){block, b}, lane,
                    other->near[b] & lanes_meeting(&other->shelf->detail->blocks[b], &box));
    }
}

/* The faces of a swatch that do not stay above or below the other's slab. */
FEM_INLINE uint32_t faces_in_slab(const party *own, const fem_swatch_pose *other, float range)
{
    fem_lanes low[2], high[2];
    FEM_UNROLL
    for (int time = 0; time < 2; time++)
        fem_swatch_heights(&low[time], &high[time], own->shelf->detail, other->cone, time);
    fem_quad slab = other->slab + (fem_quad){-range, range, -range, range};
    fem_lane_mask apart =
        ((low[0] > slab[1]) & (low[1] > slab[3])) | ((high[0] < slab[0]) & (high[1] < slab[2]));
    return ~fem_lanes_bits(apart) & ((1U << own->swatch->counts[FEM_BLOCK_FACES]) - 1);
}

/* The faces of one side that come near the other's slab and box. */
FEM_INLINE uint32_t near_faces(const sieve *s, const party parties[2], int side, float margin)
{
    const party *own = &parties[side];
    fem_swatch_detail *detail = own->shelf->detail;
    if (own->shelf->swatch != own->swatch) {
        *own->shelf = (shelf){own->swatch, false, detail};
        FEM_VARIANT(fem_swatch_detail_faces)(detail, own->swatch, s->search->paths[side]);
    }
    fem_block_boxes box = spread_box(&parties[!side].pose->box, margin);
    return faces_in_slab(own, parties[!side].pose, s->range) &
           lanes_meeting(&detail->blocks[FEM_BLOCK_FACES], &box);
}

FEM_INLINE void find_near(const sieve *s, party parties[2], int side, uint32_t faces, float margin)
{
    party *own = &parties[side];
    fem_swatch_detail *detail = own->shelf->detail;
    if (!own->shelf->whole)
        FEM_VARIANT(fem_swatch_detail_rest)(detail, own->swatch, s->search->paths[side]);
    own->shelf->whole = true;
    fem_block_boxes box = spread_box(&parties[!side].pose->box, margin);
    /* A feature is no nearer than any face that it is part of. */
    fem_lane_mask far = (fem_lane_mask){0} + (int32_t)~faces;
    FEM_UNROLL
    for (int b = 0; b < FEM_SWATCH_BLOCKS; b++)
        own->near[b] = b == FEM_BLOCK_FACES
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
    for (int side = 0; side < 2 - same; side++)
        pair_block(s, parties, side, FEM_BLOCK_VERTICES);
    FEM_UNROLL
    for (int block = FEM_BLOCK_EDGES; block < FEM_SWATCH_BLOCKS; block++)
        pair_block(s, parties, 0, block);
}

static float quad_distance(fem_quad a, fem_quad b)
{
    fem_quad apart = a - b;
    apart[3] = 0;
    return sqrtf(fem_quad_sum(apart * apart));
}

/* In a wall that is thicker than its triangles are wide, more swatches count as side by side. */
static bool lie_flat(const fem_collider *c, const party parties[2], uint32_t second)
{
    fem_quad a = parties[0].pose->cone, b = parties[1].pose->cone;
    bool thick = 4 * c->most_radius > c->spacing;
    float turn = quad_distance(a, b);
    if (!(turn < WIDEST_TURN && turn + a[3] + b[3] < (thick ? THICK_FLAT_ENOUGH : FLAT_ENOUGH) &&
          FEM_MAX(a[3], b[3]) < WIDEST_CONE))
        return false;
    bool beside = false;
    for (int i = 0; i < FEM_SWATCH_NEIGHBOURS; i++)
        beside |= parties[0].swatch->neighbours[i] == second;
    a = parties[0].swatch->ball;
    b = parties[1].swatch->ball;
    return beside || (thick && quad_distance(a, b) < a[3] + b[3] + 2 * c->most_radius);
}

void FEM_VARIANT(fem_search_sift)(const fem_search *search, size_t first, size_t end,
                                  fem_meetings *found)
{
    sieve s = {.search = search, .found = found, .self = search->shapes[0] == search->shapes[1]};
    const fem_quilt *host = search->quilts[1];
    const bool *const *changed = search->changed;
    const fem_collider *const *both = search->colliders;
    float spare = (1 - search->share) * (float)(both[0]->least_radius + both[1]->least_radius);
    s.margins[0] = search->vertex_margin - spare;
    s.margins[1] = search->edge_margin - spare;
    float margin = FEM_MAX(s.margins[0], s.margins[1]);
    s.range = (1 + ROUNDING) * (margin + (float)(both[0]->most_radius + both[1]->most_radius));
    fem_indices near = {0};
    fem_swatch_pose pose = {0};
    fem_swatch_detail details[KEPT_DETAILS + 1];
    for (size_t i = 0; i <= KEPT_DETAILS; i++)
        s.shelves[i].detail = &details[i];
    for (size_t a = first; a < end; a++) {
        bool fresh = !changed[0] || changed[0][a];
        if (s.self && !fresh)
            continue;
        party parties[2] = {{&search->quilts[0]->swatches[a],
                             s.self ? &host->poses[a] : &pose,
                             &s.shelves[KEPT_DETAILS],
                             {0}}};
        if (!s.self)
            FEM_VARIANT(fem_swatch_take_pose)(&pose, parties[0].swatch, search->paths[0]);
        FEM_VARIANT(fem_quilt_find)
        (host, &parties[0].pose->box, margin, s.self && !changed[0] ? (uint32_t)a : 0, &near);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t b = near.items[i];
            bool other_fresh = !changed[1] || changed[1][b];
            parties[1] =
                (party){&host->swatches[b], &host->poses[b], &s.shelves[b % KEPT_DETAILS], {0}};
            if (s.self ? !(b < a && other_fresh) && !lie_flat(search->colliders[1], parties, b)
                       : fresh || other_fresh)
                pair_swatches(&s, parties, margin);
        }
    }
    flush(&s, false);
    flush(&s, true);
    free(near.items);
}
