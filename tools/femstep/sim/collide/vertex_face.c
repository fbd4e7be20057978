/* The vertex-face test. */
#include "collide/feature_tests.h"

/* A vertex keeps three contacts, which is enough to hold it in any corner. */
enum { MAX_HITS = 8, MAX_KEPT = 3 };

/* Cosines between faces' normals: coplanar; coplanar on a deforming surface; on the same side. */
static const double SAME_PLANE = 0.9995, SAME_SOFT_PLANE = 0.97, SAME_SIDE = 0.8;

typedef struct {
    uint32_t triangle;
    fem_vec3 weights;
    double gap, time;
    bool exact; /* the plane separates the surfaces locally */
} hit;

typedef struct {
    const sim_mesh_query *query;
    uint32_t vertex;
    fem_vec3 start, travel;
    hit hits[MAX_HITS];
    int hit_count;
} search;

/* The vertex's motion relative to one face. */
typedef struct {
    const sim_facet *facet;
    fem_vec3 travel; /* relative to the face */
    double gap, closing;
    double time;
    fem_vec3 edge_distances; /* at `time` */
} face_test;

static inline fem_vec3 edge_at(const sim_collider *c, uint32_t from, uint32_t to, double time)
{
    return fem_sub(sim_collider_point(c, to, time), sim_collider_point(c, from, time));
}

sim_support sim_vertex_support(const sim_collider *c, uint32_t vertex, fem_vec3 up, double room,
                               double slop, double time)
{
    sim_support support = {.clear = true};
    double facing = 1;
    for (uint32_t i = c->rings.start[vertex]; i < c->rings.start[vertex + 1]; i++) {
        uint32_t h = c->rings.members[i];
        const sim_facet *facet = &c->facets[h / 3];
        double length = facet->lengths[h % 3];
        double drop = -fem_dot(up, edge_at(c, vertex, sim_collider_end(c, h), time));
        support.dip = fem_max(drop / length, support.dip);
        support.clear &=
            drop <= SIM_FLAT_DIP * length + room + fem_min(SIM_SOFT_DIP * length, slop / 2);
        facing = fem_min(fem_dot(facet->normal, up), facing);
    }
    support.opposing = facing < -SIM_FLAT_DIP;
    support.flush = facing <= SIM_FLAT_DIP * SIM_FLAT_DIP - 1;
    return support;
}

/* Whether the vertex is over the face at `time`. */
static bool is_over(const search *s, uint32_t triangle, face_test *p, double time)
{
    const sim_mesh_query *q = s->query;
    fem_vec3 point = fem_add_scaled(s->start, time, p->travel);
    double height = fem_max(p->gap - time * p->closing, 0), outside = 0, widest = 0;
    p->time = time;
    p->edge_distances = sim_edge_distances(q->other, triangle, point);
    for (int k = 0; k < 3; k++) {
        if (p->edge_distances.at[k] >= 0)
            continue;
        double allowed = q->pair->slop + sim_overhang(p->facet->dihedrals[k], height, q->depth);
        if (p->edge_distances.at[k] < -allowed)
            return false;
        outside = fem_max(outside, -p->edge_distances.at[k]);
        widest = fem_max(widest, allowed);
    }
    if (outside <= 0.01 * q->pair->slop)
        return fem_dot(p->facet->normal, p->facet->normal) > 0;
    /* Offset edges meet far beyond the tip of a slim triangle, so test the true distance. */
    fem_vec3 weights = sim_collider_nearest(q->other, triangle, point);
    fem_vec3 apart = fem_sub(point, sim_face_point(q->other, triangle, weights));
    apart = fem_add_scaled(apart, -fem_dot(apart, p->facet->normal), p->facet->normal);
    return fem_dot(apart, apart) <= 2 * widest * widest;
}

static bool sweep_to_face(const search *s, uint32_t triangle, face_test *p)
{
    const sim_mesh_query *q = s->query;
    const sim_collider *c = q->other;
    double margin = q->pair->margin, slop = q->pair->slop;
    p->facet = &c->facets[triangle];
    p->gap = sim_face_height(c, triangle, s->start);
    if (p->gap < -q->depth)
        return false;
    p->travel = s->travel;
    if (c->moves) {
        if (p->gap + fem_min(fem_dot(p->facet->normal, s->travel), 0) > margin + c->max_move)
            return false;
        fem_vec3 weights = sim_vec_all(1. / 3);
        if (c->max_move > slop)
            weights = sim_collider_nearest(c, triangle, s->start);
        p->travel = fem_sub(s->travel, sim_blend(c->moves, c->triangles[triangle], weights));
    }
    p->closing = -fem_dot(p->facet->normal, p->travel);
    if (p->gap > slop && p->closing > p->gap)
        return is_over(s, triangle, p, p->gap / p->closing);
    if (p->gap <= margin && is_over(s, triangle, p, 0))
        return true;
    return p->gap > 0 && p->gap - p->closing <= margin && p->closing <= p->gap + slop &&
           fem_dot(p->travel, p->travel) > slop * slop && is_over(s, triangle, p, 1);
}

/* Whether a face at the vertex overlaps the triangle in projection: it must run inwards from every
 * edge on which the vertex lies. `flush` requires a face that lies flat on the triangle. */
static bool covers(const search *s, const face_test *p, fem_vec3 up, bool flush)
{
    const sim_mesh_query *q = s->query;
    const sim_collider *c = q->own;
    fem_vec3 inwards[3];
    int edge_count = 0;
    bool flat = true;
    for (int k = 0; k < 3; k++)
        if (p->edge_distances.at[k] < q->pair->slop &&
            (flush || p->facet->dihedrals[k] > -SIM_SHARP_EDGE)) {
            inwards[edge_count++] = sim_query_to_own(q, p->facet->edge_normals[k], p->time);
            flat &= p->facet->dihedrals[k] < SIM_SHARP_EDGE;
        }
    if (!flush && edge_count <= flat)
        return true;
    for (uint32_t i = c->rings.start[s->vertex]; i < c->rings.start[s->vertex + 1]; i++) {
        uint32_t h = c->rings.members[i], next = sim_half_edge_next(h);
        const sim_facet *facet = &c->facets[h / 3];
        if (flush && fem_dot(facet->normal, up) > SIM_FLAT_DIP * SIM_FLAT_DIP - 1)
            continue;
        fem_vec3 first = edge_at(c, s->vertex, sim_collider_start(c, next), 0);
        fem_vec3 last = edge_at(c, s->vertex, sim_collider_end(c, next), 0);
        double low = 0, high = 1; /* of the fan of directions from `first` to `last` */
        for (int k = 0; k < edge_count && low <= high; k++) {
            double from = fem_dot(inwards[k], first) / facet->lengths[h % 3] - SIM_FLAT_DIP;
            double to = fem_dot(inwards[k], last) / facet->lengths[(h + 2) % 3] - SIM_FLAT_DIP;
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

/* A vertex that only grazes the face's border gets no contact unless it is moving well into the
 * face. Otherwise a block would catch on the side of the next tile. */
static bool grazes(const search *s, const face_test *p, fem_vec3 up)
{
    const sim_pair *pair = s->query->pair;
    double inward = fem_max(pair->margin, p->closing / 2);
    bool heading = p->closing > pair->margin;
    for (int k = 0; k < 3 && heading; k++)
        heading = p->edge_distances.at[k] >= pair->slop ||
                  fem_dot(p->facet->edge_normals[k], p->travel) > inward;
    return !heading && !covers(s, p, up, false);
}

/* A vertex that is not locally closest may approach a sloping face merely by sliding along its own
 * surface, like the ground under a ski's tip. It never reaches the face. */
static bool slides_under(const search *s, const face_test *p)
{
    const sim_collider *c = s->query->own;
    if (p->closing < fem_max(p->gap, 0) + s->query->pair->slop)
        return false;
    fem_vec3 travel = sim_query_to_own(s->query, p->travel, p->time);
    for (uint32_t i = c->rings.start[s->vertex]; i < c->rings.start[s->vertex + 1]; i++)
        if (fem_dot(c->facets[c->rings.members[i] / 3].normal, travel) > p->closing / 2)
            return false;
    return true;
}

/* Whether each face has the other in front of it. */
static bool are_concave(const sim_collider *c, uint32_t first, uint32_t second, double slop)
{
    fem_vec3 third = sim_vec_all(1. / 3);
    fem_vec3 apart = fem_sub(sim_face_point(c, second, third), sim_face_point(c, first, third));
    return fem_dot(c->facets[first].normal, apart) > 0.1 * slop &&
           fem_dot(c->facets[second].normal, apart) < -0.1 * slop;
}

/* Unless two faces form a concavity, the vertex needs a contact with only one of them. */
static bool are_redundant(const search *s, const hit *a, const hit *b)
{
    const sim_collider *c = s->query->other;
    double cosine = fem_dot(c->facets[a->triangle].normal, c->facets[b->triangle].normal);
    if (cosine > (c->moves ? SAME_SOFT_PLANE : SAME_PLANE))
        return true;
    if (cosine > SAME_SIDE && !(a->exact && b->exact))
        return true;
    return fem_max(a->gap, b->gap) <= s->query->pair->margin &&
           !are_concave(c, a->triangle, b->triangle, s->query->pair->slop);
}

static bool is_better(const search *s, const hit *a, const hit *b)
{
    double slop = s->query->pair->slop;
    if (fabs(a->gap - b->gap) <= slop)
        return a->exact && !b->exact;
    /* In overlap the smaller penetration; otherwise the nearer face. */
    return fem_min(a->gap, b->gap) < 0 ? a->gap > b->gap : a->gap < b->gap;
}

static void add_hit(search *s, const hit *new)
{
    for (int i = 0; i < s->hit_count; i++)
        if (are_redundant(s, new, &s->hits[i]) && !is_better(s, new, &s->hits[i]))
            return;
    int kept = 0;
    for (int i = 0; i < s->hit_count; i++)
        if (!are_redundant(s, new, &s->hits[i]))
            s->hits[kept++] = s->hits[i];
    int at = kept;
    for (; at > 0 && s->hits[at - 1].gap > new->gap + s->query->pair->margin; at--)
        if (at < MAX_HITS)
            s->hits[at] = s->hits[at - 1];
    if (at < MAX_HITS)
        s->hits[at] = *new;
    s->hit_count = FEM_MIN(kept + 1, MAX_HITS);
}

/* Whether a face in the same plane has been hit already, which spares this one its test. */
static bool is_known(const search *s, uint32_t triangle)
{
    const sim_collider *c = s->query->other;
    fem_vec3 normal = c->facets[triangle].normal;
    for (int i = 0; i < s->hit_count; i++) {
        const hit *known = &s->hits[i];
        if (known->exact && fem_dot(normal, c->facets[known->triangle].normal) > SAME_PLANE &&
            fabs(sim_face_height(c, triangle, s->start) - known->gap) <= s->query->pair->slop)
            return true;
    }
    return false;
}

static bool is_own(const search *s, uint32_t triangle)
{
    const sim_collider *c = s->query->own;
    const uint32_t *corners = c->triangles[triangle];
    if (!c->sheet)
        return corners[0] == s->vertex || corners[1] == s->vertex || corners[2] == s->vertex;
    uint32_t source = c->sources[s->vertex];
    return c->sources[corners[0]] == source || c->sources[corners[1]] == source ||
           c->sources[corners[2]] == source;
}

/* A solid that is compressed faster than its wave speed collapses. Its leading vertices then shield
 * no others, and its normals are arbitrary. */
static bool is_crushed(const search *s, const face_test *p)
{
    const sim_mesh_query *q = s->query;
    const sim_shape *shape = q->pair->shapes[q->side];
    double wave = shape->wave_speed * q->pair->step / q->pair->slice_count;
    bool outrun = wave > 0 && fem_max(p->closing, q->own->max_move) > wave;
    return (outrun || (shape->is_crushed && !q->other->moves)) && p->gap > -q->pair->margin;
}

static void test_triangle(search *s, uint32_t triangle)
{
    const sim_mesh_query *q = s->query;
    bool self = q->pair->self;
    face_test p;
    if ((self && is_own(s, triangle)) || is_known(s, triangle) || !sweep_to_face(s, triangle, &p))
        return;
    fem_vec3 up = sim_query_to_own(q, p.facet->normal, p.time);
    sim_support support =
        sim_vertex_support(q->own, s->vertex, up, fem_max(p.gap, 0), q->pair->slop, p.time);
    bool crushed = !self && is_crushed(s, &p);
    if (!support.opposing && !crushed)
        return;
    /* Mating saddles have no separating plane, but their flush faces still need contacts. */
    bool exact = support.dip <= SIM_FLAT_DIP ||
                 (support.flush && fabs(p.gap) <= q->pair->margin && covers(s, &p, up, true));
    bool conforming = support.dip <= SIM_SOFT_DIP && (q->own->moves || q->deep);
    bool leads = exact || support.clear || conforming;
    if (!crushed &&
        (!leads || grazes(s, &p, up) || (support.dip > 0.1 * SIM_FLAT_DIP && slides_under(s, &p))))
        return;
    fem_vec3 weights =
        sim_collider_nearest(q->other, triangle, fem_add_scaled(s->start, p.time, p.travel));
    if (self && p.gap < q->pair->slop) {
        sim_witness own = sim_witness_on_vertex(q->own, s->vertex);
        sim_witness other = sim_witness_on_face(q->other, triangle, weights);
        if (sim_query_is_thin_part(q, &own, &other,
                                   sim_triangle_cross(q->own->rest, other.vertices)))
            return;
    }
    add_hit(s, &(hit){triangle, weights, p.gap, p.time, exact});
}

sim_candidate *sim_query_add_vertex(sim_mesh_query *q, uint32_t vertex, uint32_t triangle,
                                    fem_vec3 weights, double time, uint32_t id)
{
    sim_witness own = sim_witness_on_vertex(q->own, vertex);
    sim_witness other = sim_witness_on_face(q->other, triangle, weights);
    fem_vec3 normal =
        sim_pair_direction(q->pair, !q->side, q->other->facets[triangle].normal, time);
    return sim_pair_add(q->pair, q->side, &own, &other, normal, time,
                        sim_feature(SIM_FEATURE_VERTEX + q->side, vertex, id));
}

void sim_query_vertex(sim_mesh_query *q, uint32_t vertex)
{
    search s;
    s.query = q;
    s.vertex = vertex;
    s.start = sim_query_point(q, vertex, 0);
    s.travel = fem_sub(sim_query_point(q, vertex, 1), s.start);
    s.hit_count = 0;
    fem_indices *found = &q->pair->work->found;
    if (q->faces) {
        sim_midphase_find_faces(q->faces, s.start, s.travel, q->pair->margin + q->other->max_move,
                                q->depth, found);
    } else {
        fem_vec3 half = sim_vec_all(fem_max(q->depth, q->pair->margin));
        sim_bvh_find(&q->other->tree, &(sim_sweep){s.start, half, s.travel}, found);
    }
    for (size_t i = 0; i < found->count; i++)
        test_triangle(&s, found->items[i]);

    /* The feature id omits the face, so it persists while the vertex slides over faces. */
    for (int i = 0; i < FEM_MIN(s.hit_count, MAX_KEPT); i++) {
        const hit *h = &s.hits[i];
        if (q->touching && h->gap <= q->pair->slop)
            q->touching[vertex] = true;
        sim_query_add_vertex(q, vertex, h->triangle, h->weights, h->time, (uint32_t)i)->exact =
            h->exact;
    }
}
