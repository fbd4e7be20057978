/* A few steps of conservative advancement, as in ccd.c, for eight feature pairs at a time. Any
 * separating plane is valid for that, so single precision can only give false positives. */
#include "collide/ccd_queue.h"

enum { ADVANCES = 5 };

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
FEM_INLINE fem_lanes clamped_ratio(fem_lanes part, fem_lanes whole)
{
    return fem_lanes_min(fem_lanes_max(part / whole, fem_lanes_all(0)), fem_lanes_all(1));
}

/* The point nearest the origin of o + s u + t v, over the unit square or its lower triangle. */
FEM_INLINE vectors nearest(const vectors *o, const vectors *u, const vectors *v, bool square)
{
    fem_lanes a = dot(u, u), b = dot(u, v), c = dot(v, v), d = dot(o, u), e = dot(o, v);
    fem_lanes det = a * c - b * b, s = clamped_ratio(b * e - c * d, det);
    fem_lanes t = clamped_ratio(-e - b * s, c);
    s = clamped_ratio(-d - b * t, a);
    if (!square) {
        fem_lanes r = clamped_ratio(a - b + d - e, a - 2 * b + c);
        fem_lane_mask beyond = FEM_COMPARE(s + t, >, 1);
        s = fem_lanes_select(beyond, 1 - r, s);
        t = fem_lanes_select(beyond, r, t);
    }
    vectors partial = add_scaled(o, s, u);
    return add_scaled(&partial, t, v);
}

/* The lanes whose features may come within range: their Minkowski difference, a triangle or a
 * parallelogram, must come that near the origin. The first one or two paths of a lane are its
 * vertex or its first edge. */
FEM_INLINE uint32_t may_collide(const sim_ccd_search *search, const sim_path *paths[4][FEM_LANES],
                                bool edges, int advances)
{
    static const int PAIRS[2][4][2] = {{{0, 1}, {0, 2}, {0, 3}}, {{0, 2}, {1, 2}, {0, 3}, {1, 3}}};
    fem_lanes p[2][4][4];
    FEM_UNROLL
    for (int i = 0; i < 8; i++)
        sim_paths_gather(p[i / 4][i % 4], paths[i % 4], i / 4);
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
    uint32_t open = (1U << FEM_LANES) - 1, met = 0;
    for (int i = 0; i < advances && open; i++) {
        vectors now[3];
        FEM_UNROLL
        for (int k = 0; k < 3; k++)
            now[k] = add_scaled(&starts[k], time, &moves[k]);
        vectors u = difference(now[1].at, now[0].at), v = difference(now[2].at, now[0].at);
        vectors n = nearest(&now[0], &u, &v, edges);
        fem_lanes length = fem_lanes_sqrt(dot(&n, &n)), next = fem_lanes_all(1);
        fem_lanes limit = (1 + SIM_CULL_ROUNDING) * range * length;
        fem_lane_mask near = FEM_COMPARE(length, <=, range);
        FEM_UNROLL
        for (int k = 0; k < 3 + edges; k++) {
            fem_lanes room = dot(&n, &starts[k]) - limit, closing = -dot(&n, &moves[k]);
            near |= FEM_COMPARE(room, <=, closing * time);
            next = fem_lanes_select(FEM_COMPARE(room, <, closing),
                                    fem_lanes_min(next, room / closing), next);
        }
        met |= open & fem_lanes_bits(near);
        open &= ~met & fem_lanes_bits(FEM_COMPARE(next, <, 1));
        time = next;
    }
    return met | open;
}

FEM_INLINE sim_feature_pair features_of(const sim_ccd_search *search, sim_queued_pair queued,
                                        sim_feature_pair_kind kind)
{
    sim_feature_pair features = {.kind = kind};
    FEM_UNROLL
    for (int side = 0; side < 2; side++) {
        uint32_t feature = queued.features[side];
        const sim_cluster *cluster = &search->bvhs[side]->clusters[feature / SIM_CLUSTER_FEATURES];
        uint32_t block = feature / FEM_LANES % SIM_CLUSTER_BLOCKS, lane = feature % FEM_LANES;
        features.ids[side] = cluster->ids[block][lane];
        FEM_UNROLL
        for (int k = 0; k < 3; k++)
            features.corners[side][k] = (uint32_t)cluster->corners[block][k][lane];
    }
    return features;
}

/* Removes the pairs that this many advances prove to stay apart. */
FEM_INLINE void cull(sim_ccd_queue *queue, sim_feature_pair_kind kind, const sim_ccd_search *search,
                     int advances)
{
    bool edges = kind == SIM_EDGE_EDGE;
    int lead = kind == SIM_FACE_VERTEX;
    size_t count = queue->count, kept = 0;
    uint8_t survivors[SIM_CCD_QUEUE_SIZE / FEM_LANES];
    for (size_t first = 0; first < count; first += FEM_LANES) {
        const sim_path *paths[4][FEM_LANES];
        for (size_t lane = 0; lane < FEM_LANES; lane++) {
            sim_feature_pair features =
                features_of(search, queue->items[FEM_MIN(first + lane, count - 1)], kind);
            FEM_UNROLL
            for (int k = 0; k < 4; k++) {
                int side = k <= edges ? lead : !lead;
                paths[k][lane] =
                    &search->paths[side][features.corners[side][k <= edges ? k : k - 1 - edges]];
            }
        }
        survivors[first / FEM_LANES] = (uint8_t)may_collide(search, paths, edges, advances);
    }
    for (size_t i = 0; i < count; i++) {
        queue->items[kept] = queue->items[i];
        kept += survivors[i / FEM_LANES] >> i % FEM_LANES & 1U;
    }
    queue->count = kept;
}

/* One advance culls most pairs, and has no branch, so its batches overlap in the pipeline. */
FEM_INLINE void flush(sim_ccd_queue *queue, sim_feature_pair_kind kind,
                      const sim_ccd_search *search, sim_proximities *found)
{
    cull(queue, kind, search, 1);
    cull(queue, kind, search, ADVANCES);
    for (size_t i = 0; i < queue->count; i++) {
        sim_feature_pair features = features_of(search, queue->items[i], kind);
        search->test(search, &features, found);
    }
    queue->count = 0;
}

void FEM_VARIANT(sim_ccd_queue_flush)(sim_ccd_queue *queue, sim_feature_pair_kind kind,
                                      const sim_ccd_search *search, sim_proximities *found)
{
    if (queue->count == 0)
        return;
    if (kind == SIM_EDGE_EDGE)
        flush(queue, SIM_EDGE_EDGE, search, found);
    else if (kind == SIM_VERTEX_FACE)
        flush(queue, SIM_VERTEX_FACE, search, found);
    else
        flush(queue, SIM_FACE_VERTEX, search, found);
}
