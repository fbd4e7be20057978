/* The edge-edge test. */
#include "collide/feature_tests.h"

/* Edges closer to parallel than this sine have no reliable normal; their ends collide. */
static const double PARALLEL = 0.03;

typedef struct {
    const sim_collider *collider;
    uint32_t half_edge, ends[2];
    fem_vec3 start, span;       /* current */
    fem_vec3 travels[2];        /* of its ends */
    const sim_facet *facets[2]; /* beside it */
    fem_vec3 edge_normals[2];   /* in its collider's frame, like the next */
    fem_vec3 outward;           /* between the faces' normals */
} edge;

/* Where two edges cross, seen along their common normal. */
typedef struct {
    double shares[2]; /* along each */
    fem_vec3 normal;  /* towards the first */
    double gap, closing, time;
    fem_vec3 travel; /* of the first's point, less the second's */
} crossing;

static inline void edge_of(edge *e, const sim_collider *c, uint32_t half_edge)
{
    uint32_t twin = sim_collider_twin(c, half_edge);
    e->collider = c;
    e->half_edge = half_edge;
    e->facets[0] = &c->facets[half_edge / 3];
    e->facets[1] = &c->facets[twin / 3];
    e->edge_normals[0] = e->facets[0]->edge_normals[half_edge % 3];
    e->edge_normals[1] = e->facets[1]->edge_normals[twin % 3];
    e->outward = fem_sub(fem_add(e->facets[0]->normal, e->facets[1]->normal),
                         fem_add(e->edge_normals[0], e->edge_normals[1]));
}

/* The greater slope, as a sine, of the two faces beside an edge along `direction`. */
static double slope_along(const edge *e, fem_vec3 direction)
{
    return fem_max(fem_dot(e->edge_normals[0], direction), fem_dot(e->edge_normals[1], direction));
}

static bool cross_at(const edge *a, const edge *b, double time, crossing *x)
{
    fem_vec3 u = fem_add_scaled(a->span, time, fem_sub(a->travels[1], a->travels[0]));
    fem_vec3 v = fem_add_scaled(b->span, time, fem_sub(b->travels[1], b->travels[0]));
    fem_vec3 apart =
        fem_add_scaled(fem_sub(a->start, b->start), time, fem_sub(a->travels[0], b->travels[0]));
    fem_vec3 normal = fem_cross(u, v);
    double square = fem_dot(normal, normal);
    if (!(square > PARALLEL * PARALLEL * fem_dot(u, u) * fem_dot(v, v)))
        return false;
    fem_vec3 skew = fem_scale(fem_cross(apart, normal), 1 / square);
    x->shares[0] = fem_dot(skew, v);
    x->shares[1] = fem_dot(skew, u);
    x->normal = fem_scale(normal, copysign(1, fem_dot(normal, b->outward)) / sqrt(square));
    fem_vec3 travels[2];
    for (int k = 0; k < 2; k++) {
        const edge *e = k == 0 ? a : b;
        travels[k] = fem_add_scaled(e->travels[0], fem_clamp(x->shares[k], 0, 1),
                                    fem_sub(e->travels[1], e->travels[0]));
    }
    x->travel = fem_sub(travels[0], travels[1]);
    x->closing = -fem_dot(x->normal, x->travel);
    x->gap = fem_dot(x->normal, apart) + time * x->closing;
    x->time = time;
    return true;
}

static double length_of(const edge *e)
{
    return e->facets[0]->lengths[e->half_edge % 3];
}

/* Whether a concave edge starts at this end, so that an overlap may extend past it. */
static bool ends_at_concavity(const edge *e, double share)
{
    const sim_collider *c = e->collider;
    uint32_t vertex = e->ends[share > 0.5];
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++)
        if (sim_dihedral(c, c->rings.members[i]) < -SIM_CURVED_EDGE)
            return true;
    return false;
}

static double overshoot(const edge *e, double share)
{
    return (fabs(share - 0.5) - 0.5) * length_of(e);
}

static bool is_within(const edge *e, double share, double gap, double slop)
{
    double beyond = overshoot(e, share);
    return beyond <= slop || (beyond <= -gap && ends_at_concavity(e, share));
}

static bool find_crossing(const sim_mesh_query *q, const edge *a, const edge *b, crossing *x)
{
    double slop = q->pair->slop, margin = q->pair->margin;
    if (!cross_at(a, b, 0, x) || x->gap < -q->depth || x->gap - fem_max(x->closing, 0) > margin)
        return false;
    if (x->gap > slop && x->closing > x->gap) {
        if (!cross_at(a, b, x->gap / x->closing, x))
            return false;
    } else if (x->gap > margin && !cross_at(a, b, 1, x)) {
        return false;
    }
    return x->gap >= -q->depth && x->gap - x->time * x->closing <= margin &&
           is_within(a, x->shares[0], x->gap, slop) && is_within(b, x->shares[1], x->gap, slop);
}

/* `room` is gap / edge length: a face may dip until it would touch. */
static double allowed_dip(bool soft, double room)
{
    return (soft ? 5 * SIM_FLAT_DIP : SIM_FLAT_DIP) + fem_min(room, SIM_SOFT_DIP);
}

/* Whether the contact's plane clears an edge's surroundings. `toward` points from the edge to the
 * other, and `travel` is its motion against the other, both in its own frame. */
static bool clears(const sim_mesh_query *q, const edge *e, const crossing *x, fem_vec3 toward,
                   fem_vec3 travel)
{
    double dip = slope_along(e, toward), room = fem_max(x->gap, 0) / e->collider->edge_length;
    if (dip > allowed_dip(e->collider->moves, room) || fem_dot(e->outward, toward) <= 0)
        return false;
    /* As for a vertex: an edge that is not the closest must not close its gap merely by sliding. */
    double advance =
        fem_max(fem_dot(e->facets[0]->normal, travel), fem_dot(e->facets[1]->normal, travel));
    return dip <= 0.1 * SIM_FLAT_DIP || x->closing < fem_max(x->gap, 0) + q->pair->slop ||
           advance > x->closing / 2;
}

/* At the end of an edge the contact belongs to its vertex. If the normal is that of a face beside
 * the other edge, the vertex-face test has found it; if not, the vertex must be locally closest. */
static bool end_is_valid(const sim_mesh_query *q, const crossing *x, int which,
                         const edge *edges[2], const fem_vec3 towards[2])
{
    const edge *e = edges[which], *other = edges[!which];
    double share = x->shares[which], slop = q->pair->slop;
    if (fabs(overshoot(e, share)) > slop)
        return true;
    fem_vec3 up = fem_scale(towards[which], -1);
    return slope_along(other, towards[!which]) < -SIM_FLAT_DIP &&
           sim_vertex_support(e->collider, e->ends[share > 0.5], up, 0, slop, x->time).clear;
}

static sim_witness witness_of(const edge *e, double share)
{
    share = fem_clamp(share, 0, 1);
    sim_witness w = {.vertices = {e->ends[0], e->ends[1], e->ends[1]},
                     .weights = {{1 - share, share, 0}}};
    w.centroid = w.point = sim_blend(e->collider->points, w.vertices, w.weights);
    return w;
}

/* The vertices of new fragments coincide. The many edge pairs that meet at a vertex which already
 * has a face contact add nothing. */
static bool meet_at_touching_end(const sim_mesh_query *q, const edge *a, const edge *b)
{
    const bool *touching = q->touching;
    double slop = q->pair->slop;
    for (int k = 0; k < 2 && touching; k++) {
        if (!touching[a->ends[k]])
            continue;
        fem_vec3 from = fem_sub(fem_add_scaled(a->start, k, a->span), b->start);
        fem_vec3 to = fem_sub(from, b->span);
        if (fem_min(fem_dot(from, from), fem_dot(to, to)) <= slop * slop)
            return true;
    }
    return false;
}

/* The common normal of two edges of one mesh at rest, with the sign of `normal`. */
static fem_vec3 across_at_rest(const sim_collider *c, const edge *a, const edge *b, fem_vec3 normal)
{
    fem_vec3 across = fem_cross(fem_sub(c->rest[a->ends[1]], c->rest[a->ends[0]]),
                                fem_sub(c->rest[b->ends[1]], c->rest[b->ends[0]]));
    return fem_scale(across, fem_dot(fem_cross(a->span, b->span), normal) < 0 ? -1 : 1);
}

static void test_edge(sim_mesh_query *q, const edge *a, uint32_t half_edge)
{
    const sim_collider *c = q->other;
    edge b;
    b.ends[0] = sim_collider_start(c, half_edge);
    b.ends[1] = sim_collider_end(c, half_edge);
    for (int k = 0; k < 4 && q->pair->self; k++)
        if (c->sources[a->ends[k / 2]] == c->sources[b.ends[k % 2]])
            return;
    b.start = c->points[b.ends[0]];
    b.span = fem_sub(c->points[b.ends[1]], b.start);
    if (meet_at_touching_end(q, a, &b))
        return;
    for (int k = 0; k < 2; k++)
        b.travels[k] = c->moves ? c->moves[b.ends[k]] : fem_vec(0, 0, 0);

    edge_of(&b, c, half_edge);
    crossing x;
    if (!find_crossing(q, a, &b, &x) || !clears(q, &b, &x, x.normal, fem_scale(x.travel, -1)))
        return;
    const edge *edges[2] = {a, &b};
    fem_vec3 towards[2] = {sim_query_to_own(q, fem_scale(x.normal, -1), x.time), x.normal};
    if (!clears(q, a, &x, towards[0], sim_query_to_own(q, x.travel, x.time)) ||
        !end_is_valid(q, &x, 0, edges, towards) || !end_is_valid(q, &x, 1, edges, towards))
        return;
    sim_witness own = witness_of(a, x.shares[0]), other = witness_of(&b, x.shares[1]);
    if (q->pair->self && x.gap < q->pair->slop &&
        sim_query_is_thin_part(q, &own, &other, across_at_rest(c, a, &b, x.normal)))
        return;
    uint32_t ids[2] = {a->half_edge, half_edge};
    uint64_t feature = sim_feature(SIM_FEATURE_EDGES, ids[q->side], ids[!q->side]);
    fem_vec3 normal = sim_pair_direction(q->pair, !q->side, x.normal, x.time);
    sim_candidate *added = sim_pair_add(q->pair, q->side, &own, &other, normal, x.time, feature);
    added->exact = fem_max(slope_along(a, towards[0]), slope_along(&b, towards[1])) <= SIM_FLAT_DIP;
}

/* Whether `own` tests this pair, so that it is tested once. Between rigid meshes only one side runs
 * at all; otherwise the curved edge does or, if both are, that of side 0 or the lower number. */
static bool owns_pair(const sim_mesh_query *q, uint32_t own, uint32_t other)
{
    float dihedral = sim_dihedral(q->other, other);
    if (dihedral < sim_min_dihedral(q->other))
        return false;
    if (dihedral < SIM_CURVED_EDGE || q->deep || !sim_query_deforms(q))
        return true;
    return q->pair->self ? own < other : q->side == 0;
}

static sim_edge_query query_of(const sim_mesh_query *q, const edge *e)
{
    sim_edge_query query = {
        .sweep = {.centre = fem_add_scaled(e->start, 0.5, e->span),
                  .travel = fem_scale(fem_add(e->travels[0], e->travels[1]), 0.5)},
        .direction = fem_scale(e->span, 1 / length_of(e)),
        .dihedral = sim_dihedral(q->own, e->half_edge)};
    fem_vec3 twist = fem_sub(e->travels[1], e->travels[0]);
    double width = fem_max(q->depth, q->pair->margin);
    query.sweep.half_size =
        fem_add_scaled(sim_vec_all(width), 0.5, fem_add(sim_vec_abs(e->span), sim_vec_abs(twist)));
    for (int k = 0; k < 2; k++)
        query.normals[k] = fem_mat_apply(q->poses[0].rotation, e->facets[k]->normal);
    double gap = q->pair->margin + fem_length(query.sweep.travel) + q->other->max_move;
    query.slack = allowed_dip(sim_query_deforms(q),
                              gap / fem_min(q->own->edge_length, q->other->edge_length)) +
                  q->pair->turn / q->pair->slice_count;
    return query;
}

/* Whether the edge's direction is tangent to the ridge between the other's two faces, and one of
 * those is turned against one of its own. */
static bool passes_over(const sim_edge_query *query, const sim_collider *c, uint32_t half_edge)
{
    const fem_vec3 normals[2] = {c->facets[half_edge / 3].normal,
                                 c->facets[sim_collider_twin(c, half_edge) / 3].normal};
    bool opposed = false;
    for (int k = 0; k < 4; k++)
        opposed |= fem_dot(query->normals[k / 2], normals[k % 2]) <= 0;
    double first = fem_dot(query->direction, normals[0]),
           second = fem_dot(query->direction, normals[1]);
    return opposed && fem_min(first, second) <= query->slack &&
           fem_max(first, second) >= -query->slack;
}

static bool is_far(const sim_mesh_query *q, const fem_vec3 points[2], const fem_vec3 travels[2])
{
    fem_aabb box = {sim_vec_min(points[0], points[1]), sim_vec_max(points[0], points[1])};
    sim_aabb_include(&box, fem_add(points[0], travels[0]));
    sim_aabb_include(&box, fem_add(points[1], travels[1]));
    fem_vec3 apart = sim_vec_max(fem_sub(box.low, q->edges->edge_box.high),
                                 fem_sub(q->edges->edge_box.low, box.high));
    return fem_max(apart.x, fem_max(apart.y, apart.z)) >
           fem_max(q->depth, q->pair->margin) + q->other->max_move;
}

void sim_query_edge(sim_mesh_query *q, uint32_t half_edge)
{
    bool soft = sim_query_deforms(q);
    if (sim_dihedral(q->own, half_edge) < (soft ? SIM_CURVED_EDGE : SIM_FLAT_EDGE))
        return;
    edge a;
    a.ends[0] = sim_collider_start(q->own, half_edge);
    a.ends[1] = sim_collider_end(q->own, half_edge);
    fem_vec3 points[2];
    for (int k = 0; k < 2; k++) {
        points[k] = sim_query_point(q, a.ends[k], 0);
        a.travels[k] = fem_sub(sim_query_point(q, a.ends[k], 1), points[k]);
    }
    if (q->edges && is_far(q, points, a.travels))
        return;
    a.start = points[0];
    a.span = fem_sub(points[1], points[0]);
    edge_of(&a, q->own, half_edge);

    sim_edge_query query = query_of(q, &a);
    fem_indices *found = &q->pair->work->found;
    if (q->edges) {
        sim_midphase_find_edges(q->edges, &query, found);
        for (size_t i = 0; i < found->count; i++)
            if (owns_pair(q, half_edge, found->items[i]))
                test_edge(q, &a, found->items[i]);
        return;
    }
    sim_bvh_find(&q->other->tree, &query.sweep, found);
    for (size_t i = 0; i < found->count; i++)
        for (uint32_t k = 0, t = found->items[i]; k < 3; k++)
            if (q->other->owned[t] & 8U << k && owns_pair(q, half_edge, 3 * t + k) &&
                passes_over(&query, q->other, 3 * t + k))
                test_edge(q, &a, 3 * t + k);
}
