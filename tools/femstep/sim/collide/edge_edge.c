/* An edge against the edges near its way. */
#include "collide/feature_tests.h"

/* Edges closer to parallel than this sine have no normal worth having; their ends collide. */
static const double PARALLEL = 0.03;

typedef struct {
    const sim_collider *collider;
    uint32_t half_edge, ends[2];
    fem_vec3 start, span;                /* now */
    fem_vec3 travels[2];                 /* of its ends */
    const sim_triangle_frame *facets[2]; /* beside it */
    fem_vec3 wings[2];                   /* in its collider's frame, like the next */
    fem_vec3 outward;                    /* between the faces' normals */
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
    uint32_t twin = c->twins[half_edge] == FEM_NONE ? half_edge : c->twins[half_edge];
    e->collider = c;
    e->half_edge = half_edge;
    e->facets[0] = &c->facets[half_edge / 3];
    e->facets[1] = &c->facets[twin / 3];
    e->wings[0] = e->facets[0]->wings[half_edge % 3];
    e->wings[1] = e->facets[1]->wings[twin % 3];
    e->outward = fem_sub(fem_add(e->facets[0]->normal, e->facets[1]->normal),
                         fem_add(e->wings[0], e->wings[1]));
}

/* The sine by which the faces beside an edge lean along `direction`. */
static double lean(const edge *e, fem_vec3 direction)
{
    return fem_max(fem_dot(e->wings[0], direction), fem_dot(e->wings[1], direction));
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

/* Whether a hollow starts at this end, into which an overlap may run on past the edge. */
static bool ends_in_a_hollow(const edge *e, double share)
{
    const sim_collider *c = e->collider;
    uint32_t vertex = e->ends[share > 0.5];
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++)
        if (sim_collider_bend(c, c->rings.members[i]) < -SIM_BEND_SOFT)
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
    return beyond <= slop || (beyond <= -gap && ends_in_a_hollow(e, share));
}

static bool find_crossing(const sim_approach *ap, const edge *a, const edge *b, crossing *x)
{
    double slop = ap->pair->slop, reach = ap->pair->reach;
    if (!cross_at(a, b, 0, x) || x->gap < -ap->depth || x->gap - fem_max(x->closing, 0) > reach)
        return false;
    if (x->gap > slop && x->closing > x->gap) {
        if (!cross_at(a, b, x->gap / x->closing, x))
            return false;
    } else if (x->gap > reach && !cross_at(a, b, 1, x)) {
        return false;
    }
    return x->gap >= -ap->depth && x->gap - x->time * x->closing <= reach &&
           is_within(a, x->shares[0], x->gap, slop) && is_within(b, x->shares[1], x->gap, slop);
}

/* `room` is the gap as a share of the mesh's spacing: a face may dip until it would touch. */
static double allowed_dip(bool soft, double room)
{
    return (soft ? 5 * SIM_FLUSH : SIM_FLUSH) + fem_min(room, SIM_WRAPPED);
}

/* Whether the contact's plane clears an edge's surroundings. `toward` points from the edge to the
 * other, and `travel` is its motion against the other, both in its own frame. */
static bool clears(const sim_approach *ap, const edge *e, const crossing *x, fem_vec3 toward,
                   fem_vec3 travel)
{
    double dip = lean(e, toward), room = fem_max(x->gap, 0) / e->collider->spacing;
    if (dip > allowed_dip(e->collider->moves, room) || fem_dot(e->outward, toward) <= 0)
        return false;
    /* As for a vertex: an edge that is not the nearest must not close by sliding. */
    double advance =
        fem_max(fem_dot(e->facets[0]->normal, travel), fem_dot(e->facets[1]->normal, travel));
    return dip <= 0.1 * SIM_FLUSH || x->closing < fem_max(x->gap, 0) + ap->pair->slop ||
           advance > x->closing / 2;
}

/* At the very end of an edge the contact is its vertex's. If the normal is that of a face beside
 * the other edge, the vertex has found it already; if not, the vertex must be the nearest. */
static bool end_holds(const sim_approach *ap, const crossing *x, int which, const edge *edges[2],
                      const fem_vec3 towards[2])
{
    const edge *e = edges[which], *other = edges[!which];
    double share = x->shares[which], slop = ap->pair->slop;
    if (fabs(overshoot(e, share)) > slop)
        return true;
    return lean(other, towards[!which]) < -SIM_FLUSH &&
           sim_vertex_lie(e->collider, e->ends[share > 0.5], fem_scale(towards[which], -1), 0, slop,
                          x->time)
               .clear;
}

static sim_site site_of(const edge *e, double share)
{
    share = fem_clamp(share, 0, 1);
    sim_site site = {.vertices = {e->ends[0], e->ends[1], e->ends[1]},
                     .weights = {{1 - share, share, 0}}};
    site.anchor = site.point = sim_blend(e->collider->points, site.vertices, site.weights);
    return site;
}

/* Fresh fragments have all their vertices in common. Edges that meet at one that is already held
 * by a face add nothing, and there are a great many of them. */
static bool meet_at_a_held_end(const sim_approach *ap, const edge *a, const edge *b)
{
    const bool *held = ap->held;
    double slop = ap->pair->slop;
    for (int k = 0; k < 2 && held; k++) {
        if (!held[a->ends[k]])
            continue;
        fem_vec3 from = fem_sub(fem_add_scaled(a->start, k, a->span), b->start);
        fem_vec3 to = fem_sub(from, b->span);
        if (fem_min(fem_dot(from, from), fem_dot(to, to)) <= slop * slop)
            return true;
    }
    return false;
}

/* The direction at rest that has become `normal`, which is across two edges of one mesh. */
static fem_vec3 across_at_rest(const sim_collider *c, const edge *a, const edge *b, fem_vec3 normal)
{
    fem_vec3 across = fem_cross(fem_sub(c->rest[a->ends[1]], c->rest[a->ends[0]]),
                                fem_sub(c->rest[b->ends[1]], c->rest[b->ends[0]]));
    return fem_scale(across, fem_dot(fem_cross(a->span, b->span), normal) < 0 ? -1 : 1);
}

static void test_edge(const sim_approach *ap, const edge *a, uint32_t half_edge)
{
    const sim_collider *c = ap->other;
    edge b;
    b.ends[0] = sim_collider_start(c, half_edge);
    b.ends[1] = sim_collider_end(c, half_edge);
    bool self = ap->pair->indices[0] == ap->pair->indices[1];
    for (int k = 0; k < 4 && self; k++)
        if (c->sources[a->ends[k / 2]] == c->sources[b.ends[k % 2]])
            return;
    b.start = c->points[b.ends[0]];
    b.span = fem_sub(c->points[b.ends[1]], b.start);
    if (meet_at_a_held_end(ap, a, &b))
        return;
    for (int k = 0; k < 2; k++)
        b.travels[k] = c->moves ? c->moves[b.ends[k]] : fem_vec(0, 0, 0);

    edge_of(&b, c, half_edge);
    crossing x;
    if (!find_crossing(ap, a, &b, &x) || !clears(ap, &b, &x, x.normal, fem_scale(x.travel, -1)))
        return;
    const edge *edges[2] = {a, &b};
    fem_vec3 towards[2] = {sim_approach_into_own(ap, fem_scale(x.normal, -1), x.time), x.normal};
    if (!clears(ap, a, &x, towards[0], sim_approach_into_own(ap, x.travel, x.time)) ||
        !end_holds(ap, &x, 0, edges, towards) || !end_holds(ap, &x, 1, edges, towards))
        return;
    sim_site own = site_of(a, x.shares[0]), other = site_of(&b, x.shares[1]);
    if (self && x.gap < ap->pair->slop &&
        sim_approach_is_thin_part(ap, &own, &other, across_at_rest(c, a, &b, x.normal)))
        return;
    uint32_t names[2];
    names[ap->side] = a->half_edge;
    names[!ap->side] = half_edge;
    sim_pair_propose(ap->pair, ap->side, &own, &other,
                     sim_pair_direction(ap->pair, !ap->side, x.normal, x.time), x.time,
                     sim_feature(SIM_FEATURE_EDGES, names[0], names[1]))
        ->exact = fem_max(lean(a, towards[0]), lean(&b, towards[1])) <= SIM_FLUSH;
}

/* Which of two edges looks for the other. Between rigid meshes only one side looks at all; else it
 * is the bent edge or, if both are, that of side 0 or of the lower number. */
static bool looks_for(const sim_approach *ap, uint32_t own, uint32_t other)
{
    float bend = sim_collider_bend(ap->other, other);
    if (bend < sim_least_bend(ap->other))
        return false;
    if (bend < SIM_BEND_SOFT || ap->entangled || !(ap->own->moves || ap->other->moves))
        return true;
    return ap->pair->indices[0] == ap->pair->indices[1] ? own < other : ap->side == 0;
}

static sim_edge_query query_of(const sim_approach *ap, const edge *e)
{
    sim_edge_query query = {
        .sweep = {.centre = fem_add_scaled(e->start, 0.5, e->span),
                  .travel = fem_scale(fem_add(e->travels[0], e->travels[1]), 0.5)},
        .direction = fem_scale(e->span, 1 / length_of(e)),
        .bend = sim_collider_bend(ap->own, e->half_edge)};
    fem_vec3 twist = fem_sub(e->travels[1], e->travels[0]);
    double width = fem_max(ap->depth, ap->pair->reach);
    query.sweep.half_size = fem_add_scaled(fem_vec(width, width, width), 0.5,
                                           fem_add(sim_absolute(e->span), sim_absolute(twist)));
    for (int k = 0; k < 2; k++)
        query.normals[k] = fem_mat_apply(ap->placings[0].rotation, e->facets[k]->normal);
    double gap = ap->pair->reach + fem_length(query.sweep.travel) + ap->other->longest_move;
    query.slack = allowed_dip(ap->own->moves || ap->other->moves,
                              gap / fem_min(ap->own->spacing, ap->other->spacing)) +
                  ap->pair->turn / ap->pair->slice_count;
    return query;
}

/* Whether the edge passes over the other's crest rather than into a side. */
static bool passes_over(const sim_edge_query *query, const sim_collider *c, uint32_t half_edge)
{
    uint32_t twin = c->twins[half_edge] == FEM_NONE ? half_edge : c->twins[half_edge];
    double first = fem_dot(query->direction, c->facets[half_edge / 3].normal);
    double second = fem_dot(query->direction, c->facets[twin / 3].normal);
    return fem_min(first, second) <= query->slack && fem_max(first, second) >= -query->slack;
}

static bool is_far(const sim_approach *ap, const fem_vec3 points[2], const fem_vec3 travels[2])
{
    fem_aabb box = {sim_lowest(points[0], points[1]), sim_highest(points[0], points[1])};
    sim_box_widen(&box, fem_add(points[0], travels[0]));
    sim_box_widen(&box, fem_add(points[1], travels[1]));
    fem_vec3 apart = sim_highest(fem_sub(box.low, ap->edges->edge_box.high),
                                 fem_sub(ap->edges->edge_box.low, box.high));
    return fem_max(apart.x, fem_max(apart.y, apart.z)) >
           fem_max(ap->depth, ap->pair->reach) + ap->other->longest_move;
}

void sim_approach_edge(const sim_approach *ap, uint32_t half_edge)
{
    bool soft = ap->own->moves || ap->other->moves;
    if (sim_collider_bend(ap->own, half_edge) < (soft ? SIM_BEND_SOFT : SIM_BEND_FLAT))
        return;
    edge a;
    a.ends[0] = sim_collider_start(ap->own, half_edge);
    a.ends[1] = sim_collider_end(ap->own, half_edge);
    fem_vec3 points[2];
    for (int k = 0; k < 2; k++) {
        points[k] = sim_approach_point(ap, a.ends[k], 0);
        a.travels[k] = fem_sub(sim_approach_point(ap, a.ends[k], 1), points[k]);
    }
    if (ap->edges && is_far(ap, points, a.travels))
        return;
    a.start = points[0];
    a.span = fem_sub(points[1], points[0]);
    edge_of(&a, ap->own, half_edge);

    sim_edge_query query = query_of(ap, &a);
    fem_indices *found = &ap->pair->work->found;
    if (ap->edges) {
        sim_midphase_find_edges(ap->edges, &query, found);
        for (size_t i = 0; i < found->count; i++)
            if (looks_for(ap, half_edge, found->items[i]))
                test_edge(ap, &a, found->items[i]);
        return;
    }
    sim_bvh_find(&ap->other->tree, &query.sweep, found);
    for (size_t i = 0; i < found->count; i++)
        for (uint32_t k = 0, t = found->items[i]; k < 3; k++)
            if (ap->other->owned[t] & 8U << k && looks_for(ap, half_edge, 3 * t + k) &&
                passes_over(&query, ap->other, 3 * t + k))
                test_edge(ap, &a, 3 * t + k);
}
