/* A vertex against the faces near its way. */
#include "collide/feature_tests.h"

/* A vertex keeps three contacts, which is enough to hold it in any corner. */
enum { MOST_HITS = 8, MOST_KEPT = 3 };

/* Cosines between two faces' normals: one plane; one plane, give or take a soft surface's
 * ripples; and one side of a shape. */
static const double SAME_PLANE = 0.9995, SAME_SOFT_PLANE = 0.97, SAME_SIDE = 0.8;

typedef struct {
    uint32_t triangle;
    fem_vec3 weights;
    double gap, time;
    bool exact; /* the plane does part the surfaces */
} hit;

typedef struct {
    const sim_approach *approach;
    uint32_t vertex;
    fem_vec3 start, travel;
    hit hits[MOST_HITS];
    int hit_count;
} search;

/* The vertex as one face sees it. */
typedef struct {
    const sim_triangle_frame *facet;
    fem_vec3 travel; /* less the face's own */
    double gap, closing;
    double time;
    fem_vec3 insides; /* how far within each edge it is at `time` */
} passage;

static inline fem_vec3 edge_at(const sim_collider *c, uint32_t from, uint32_t to, double time)
{
    return fem_sub(sim_collider_point(c, to, time), sim_collider_point(c, from, time));
}

sim_lie sim_vertex_lie(const sim_collider *c, uint32_t vertex, fem_vec3 up, double room,
                       double slop, double time)
{
    sim_lie lie = {.clear = true};
    double facing = 1;
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t h = c->rings.members[i];
        const sim_triangle_frame *facet = &c->facets[h / 3];
        double length = facet->lengths[h % 3];
        double drop = -fem_dot(up, edge_at(c, vertex, sim_collider_end(c, h), time));
        lie.dip = fem_max(drop / length, lie.dip);
        lie.clear &= drop <= SIM_FLUSH * length + room + fem_min(SIM_WRAPPED * length, slop / 2);
        facing = fem_min(fem_dot(facet->normal, up), facing);
    }
    lie.opposing = facing < -SIM_FLUSH;
    lie.flush = facing <= SIM_FLUSH * SIM_FLUSH - 1;
    return lie;
}

/* Whether the vertex is over the face at `time`. */
static bool is_over(const search *s, uint32_t triangle, passage *p, double time)
{
    const sim_approach *a = s->approach;
    fem_vec3 point = fem_add_scaled(s->start, time, p->travel);
    double height = fem_max(p->gap - time * p->closing, 0), outside = 0, widest = 0;
    p->time = time;
    p->insides = sim_collider_insides(a->other, triangle, point);
    for (int k = 0; k < 3; k++) {
        if (p->insides.at[k] >= 0)
            continue;
        double allowed = a->pair->slop + sim_overhang(p->facet->bends[k], height, a->depth);
        if (p->insides.at[k] < -allowed)
            return false;
        outside = fem_max(outside, -p->insides.at[k]);
        widest = fem_max(widest, allowed);
    }
    if (outside <= 0.01 * a->pair->slop)
        return fem_dot(p->facet->normal, p->facet->normal) > 0;
    /* Widened edges meet far beyond the tip of a slim triangle. */
    fem_vec3 weights = sim_collider_nearest(a->other, triangle, point);
    fem_vec3 apart =
        fem_sub(point, sim_blend(a->other->points, a->other->triangles[triangle], weights));
    apart = fem_add_scaled(apart, -fem_dot(apart, p->facet->normal), p->facet->normal);
    return fem_dot(apart, apart) <= 2 * widest * widest;
}

static bool find_passage(const search *s, uint32_t triangle, passage *p)
{
    const sim_approach *a = s->approach;
    const sim_collider *c = a->other;
    const uint32_t *corners = c->triangles[triangle];
    double reach = a->pair->reach;
    p->facet = &c->facets[triangle];
    p->gap = fem_dot(p->facet->normal, fem_sub(s->start, c->points[corners[0]]));
    if (p->gap < -a->depth)
        return false;
    p->travel = s->travel;
    if (c->moves) {
        if (p->gap + fem_min(fem_dot(p->facet->normal, s->travel), 0) > reach + c->longest_move)
            return false;
        fem_vec3 weights = fem_vec(1. / 3, 1. / 3, 1. / 3);
        if (c->longest_move > a->pair->slop)
            weights = sim_collider_nearest(c, triangle, s->start);
        p->travel = fem_sub(s->travel, sim_blend(c->moves, corners, weights));
    }
    p->closing = -fem_dot(p->facet->normal, p->travel);
    if (p->gap > a->pair->slop && p->closing > p->gap)
        return is_over(s, triangle, p, p->gap / p->closing);
    if (p->gap <= reach && is_over(s, triangle, p, 0))
        return true;
    return p->gap > 0 && p->gap - p->closing <= reach && p->closing <= p->gap + a->pair->slop &&
           fem_dot(p->travel, p->travel) > a->pair->slop * a->pair->slop &&
           is_over(s, triangle, p, 1);
}

/* Whether a face at the vertex, seen along the normal, covers some of the triangle: it must run
 * inwards from every edge on which the vertex lies. `flush` asks for a face that lies flat on it.
 */
static bool covers(const search *s, const passage *p, fem_vec3 up, bool flush)
{
    const sim_approach *a = s->approach;
    const sim_collider *c = a->own;
    fem_vec3 walls[3];
    int wall_count = 0;
    bool flat = true;
    for (int k = 0; k < 3; k++)
        if (p->insides.at[k] < a->pair->slop && (flush || p->facet->bends[k] > -SIM_BEND_SHARP)) {
            walls[wall_count++] = sim_approach_into_own(a, p->facet->wings[k], p->time);
            flat &= p->facet->bends[k] < SIM_BEND_SHARP;
        }
    if (!flush && wall_count <= flat)
        return true;
    for (uint32_t i = c->rings.start[s->vertex]; i < c->rings.start[s->vertex + 1]; i++) {
        uint32_t h = c->rings.members[i], next = sim_half_edge_next(h);
        const sim_triangle_frame *facet = &c->facets[h / 3];
        if (flush && fem_dot(facet->normal, up) > SIM_FLUSH * SIM_FLUSH - 1)
            continue;
        fem_vec3 first = edge_at(c, s->vertex, sim_collider_start(c, next), 0);
        fem_vec3 last = edge_at(c, s->vertex, sim_collider_end(c, next), 0);
        double low = 0, high = 1; /* of the fan of directions from `first` to `last` */
        for (int k = 0; k < wall_count && low <= high; k++) {
            double from = fem_dot(walls[k], first) / facet->lengths[h % 3] - SIM_FLUSH;
            double to = fem_dot(walls[k], last) / facet->lengths[(h + 2) % 3] - SIM_FLUSH;
            if (from < 0)
                low = fem_max(low, to > 0 ? from / (from - to) : 2);
            else if (to < 0)
                high = fem_min(high, from / (from - to));
        }
        if (low <= high)
            return true;
    }
    return false;
}

/* A vertex that only brushes the face's border is left alone, or a block would catch on the side
 * of the next tile; unless it is heading well into the face. */
static bool grazes(const search *s, const passage *p, fem_vec3 up)
{
    const sim_pair *pair = s->approach->pair;
    double inward = fem_max(pair->reach, p->closing / 2);
    bool heading = p->closing > pair->reach;
    for (int k = 0; k < 3 && heading; k++)
        heading = p->insides.at[k] >= pair->slop || fem_dot(p->facet->wings[k], p->travel) > inward;
    return !heading && !covers(s, p, up, false);
}

/* A vertex that is not the nearest may close on a sloping face merely by sliding along its own
 * surface, like the ground under a sledge's bow. It never arrives. */
static bool slides_under(const search *s, const passage *p)
{
    const sim_collider *c = s->approach->own;
    if (p->closing < fem_max(p->gap, 0) + s->approach->pair->slop)
        return false;
    fem_vec3 travel = sim_approach_into_own(s->approach, p->travel, p->time);
    for (uint32_t i = c->rings.start[s->vertex]; i < c->rings.start[s->vertex + 1]; i++)
        if (fem_dot(c->facets[c->rings.members[i] / 3].normal, travel) > p->closing / 2)
            return false;
    return true;
}

/* Whether each face has the other in front of it. */
static bool form_a_hollow(const sim_collider *c, uint32_t first, uint32_t second, double slop)
{
    fem_vec3 third = fem_vec(1. / 3, 1. / 3, 1. / 3);
    fem_vec3 apart = fem_sub(sim_blend(c->points, c->triangles[second], third),
                             sim_blend(c->points, c->triangles[first], third));
    return fem_dot(c->facets[first].normal, apart) > 0.1 * slop &&
           fem_dot(c->facets[second].normal, apart) < -0.1 * slop;
}

/* Of two faces that do not form a hollow, the vertex need stay outside one only. */
static bool are_rivals(const search *s, const hit *a, const hit *b)
{
    const sim_collider *c = s->approach->other;
    double cosine = fem_dot(c->facets[a->triangle].normal, c->facets[b->triangle].normal);
    if (cosine > (c->moves ? SAME_SOFT_PLANE : SAME_PLANE))
        return true;
    if (cosine > SAME_SIDE && !(a->exact && b->exact))
        return true;
    return fem_max(a->gap, b->gap) <= s->approach->pair->reach &&
           !form_a_hollow(c, a->triangle, b->triangle, s->approach->pair->slop);
}

static bool is_better(const search *s, const hit *a, const hit *b)
{
    double slop = s->approach->pair->slop;
    if (fabs(a->gap - b->gap) <= slop)
        return a->exact && !b->exact;
    /* The shallower way out of an overlap; otherwise the nearer face. */
    return fem_min(a->gap, b->gap) < 0 ? a->gap > b->gap : a->gap < b->gap;
}

static void add_hit(search *s, const hit *new)
{
    for (int i = 0; i < s->hit_count; i++)
        if (are_rivals(s, new, &s->hits[i]) && !is_better(s, new, &s->hits[i]))
            return;
    int kept = 0;
    for (int i = 0; i < s->hit_count; i++)
        if (!are_rivals(s, new, &s->hits[i]))
            s->hits[kept++] = s->hits[i];
    int at = kept;
    for (; at > 0 && s->hits[at - 1].gap > new->gap + s->approach->pair->reach; at--)
        if (at < MOST_HITS)
            s->hits[at] = s->hits[at - 1];
    if (at < MOST_HITS)
        s->hits[at] = *new;
    s->hit_count = FEM_MIN(kept + 1, MOST_HITS);
}

/* The faces round a flat vertex all say the same, so the first spares the others their tests. */
static bool is_known(const search *s, uint32_t triangle)
{
    const sim_collider *c = s->approach->other;
    fem_vec3 normal = c->facets[triangle].normal;
    for (int i = 0; i < s->hit_count; i++) {
        const hit *known = &s->hits[i];
        if (known->exact && fem_dot(normal, c->facets[known->triangle].normal) > SAME_PLANE &&
            fabs(fem_dot(normal, fem_sub(s->start, c->points[c->triangles[triangle][0]])) -
                 known->gap) <= s->approach->pair->slop)
            return true;
    }
    return false;
}

static bool is_own(const search *s, uint32_t triangle)
{
    const sim_collider *c = s->approach->own;
    const uint32_t *corners = c->triangles[triangle];
    if (!c->sheet)
        return corners[0] == s->vertex || corners[1] == s->vertex || corners[2] == s->vertex;
    uint32_t source = c->sources[s->vertex];
    return c->sources[corners[0]] == source || c->sources[corners[1]] == source ||
           c->sources[corners[2]] == source;
}

/* A solid that is crushed faster than its own sound folds flat. Its foremost vertices then shield
 * no others, and its faces may look any way. */
static bool is_unshielded(const search *s, const passage *p)
{
    const sim_approach *a = s->approach;
    double wave = a->pair->shapes[a->side]->wave_speed * a->pair->step / a->pair->slice_count;
    return wave > 0 && fem_max(p->closing, a->own->longest_move) > wave && p->gap > -a->pair->reach;
}

static void test_triangle(search *s, uint32_t triangle)
{
    const sim_approach *a = s->approach;
    bool self = a->pair->indices[0] == a->pair->indices[1];
    passage p;
    if ((self && is_own(s, triangle)) || is_known(s, triangle) || !find_passage(s, triangle, &p))
        return;
    fem_vec3 up = sim_approach_into_own(a, p.facet->normal, p.time);
    sim_lie lie = sim_vertex_lie(a->own, s->vertex, up, fem_max(p.gap, 0), a->pair->slop, p.time);
    bool bare = !self && is_unshielded(s, &p);
    if (!lie.opposing && !bare)
        return;
    /* On a saddle that fits its mate no plane parts them, yet faces that lie flat must hold. */
    bool exact = lie.dip <= SIM_FLUSH ||
                 (lie.flush && fabs(p.gap) <= a->pair->reach && covers(s, &p, up, true));
    bool wrapped = lie.dip <= SIM_WRAPPED && (a->own->moves || a->entangled);
    bool leads = exact || lie.clear || wrapped;
    if (!bare &&
        (!leads || grazes(s, &p, up) || (lie.dip > 0.1 * SIM_FLUSH && slides_under(s, &p))))
        return;
    fem_vec3 weights =
        sim_collider_nearest(a->other, triangle, fem_add_scaled(s->start, p.time, p.travel));
    if (self && p.gap < a->pair->slop) {
        sim_site own = sim_site_on_vertex(a->own, s->vertex);
        sim_site other = sim_site_on_face(a->other, triangle, weights);
        const fem_vec3 *rest = a->other->rest;
        fem_vec3 across = fem_cross(fem_sub(rest[other.vertices[1]], rest[other.vertices[0]]),
                                    fem_sub(rest[other.vertices[2]], rest[other.vertices[0]]));
        if (sim_approach_is_thin_part(a, &own, &other, across))
            return;
    }
    add_hit(s, &(hit){triangle, weights, p.gap, p.time, exact});
}

void sim_approach_vertex(const sim_approach *a, uint32_t vertex)
{
    search s;
    s.approach = a;
    s.vertex = vertex;
    s.start = sim_approach_point(a, vertex, 0);
    s.travel = fem_sub(sim_approach_point(a, vertex, 1), s.start);
    s.hit_count = 0;
    fem_indices *found = &a->pair->work->found;
    if (a->faces) {
        sim_midphase_find_faces(a->faces, s.start, s.travel,
                                a->pair->reach + a->other->longest_move, a->depth, found);
    } else {
        double width = fem_max(a->depth, a->pair->reach);
        sim_sweep sweep = {s.start, fem_vec(width, width, width), s.travel};
        sim_bvh_find(&a->other->tree, &sweep, found);
    }
    for (size_t i = 0; i < found->count; i++)
        test_triangle(&s, found->items[i]);

    /* The face is no part of the name, so the name lasts while the vertex slides over faces. */
    for (int i = 0; i < FEM_MIN(s.hit_count, MOST_KEPT); i++) {
        const hit *h = &s.hits[i];
        if (a->held && h->gap <= a->pair->slop)
            a->held[vertex] = true;
        sim_site own = sim_site_on_vertex(a->own, vertex);
        sim_site other = sim_site_on_face(a->other, h->triangle, h->weights);
        fem_vec3 normal =
            sim_pair_direction(a->pair, !a->side, a->other->facets[h->triangle].normal, h->time);
        sim_pair_propose(a->pair, a->side, &own, &other, normal, h->time,
                         sim_feature(SIM_FEATURE_VERTEX + a->side, vertex, (uint32_t)i))
            ->exact = h->exact;
    }
}
