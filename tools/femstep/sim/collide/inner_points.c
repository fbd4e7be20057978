/* Overlap of two closed surfaces. A dented or rough one has few features with a plane that
 * separates it locally from the other. So each point that is inside the other solid, a vertex or
 * the deepest of an edge, gets a contact with the nearest face: the gradient of the signed
 * distance. */
#include "collide/feature_tests.h"

enum { MAX_CROSSINGS = 8 };

/* The way out of `other` from a point of `own`, in the frame of `other`. */
typedef struct {
    uint32_t triangle;
    fem_vec3 weights, normal;
    double depth; /* 0 if the point is outside, or would leave through its own solid [m] */
} way_out;

static way_out find_way_out(const sim_mesh_query *q, fem_vec3 point, fem_vec3 outward)
{
    fem_indices *scratch = &q->pair->work->found;
    way_out way = {0};
    if (!sim_collider_contains(q->other, point, scratch))
        return way;
    way.triangle = sim_collider_closest(q->other, point, q->pair->margin, &way.depth, scratch);
    way.weights = sim_collider_nearest(q->other, way.triangle, point);
    way.normal = fem_unit(fem_sub(sim_face_point(q->other, way.triangle, way.weights), point));
    if (way.depth < 2 * q->pair->slop ||
        fem_dot(sim_query_to_own(q, way.normal, 0), fem_unit(outward)) > -SIM_FLAT_DIP)
        way.depth = 0;
    return way;
}

static void add_contact(sim_mesh_query *q, const sim_witness *own, const way_out *way,
                        uint64_t feature)
{
    sim_witness other = sim_witness_on_face(q->other, way->triangle, way->weights);
    sim_candidate *added =
        sim_pair_add(q->pair, q->side, own, &other,
                     sim_pair_direction(q->pair, !q->side, way->normal, 0), 0, feature);
    added->contact.gap = -way->depth;
    added->exact = false;
    added->measured = true;
}

void sim_query_inner_vertex(sim_mesh_query *q, uint32_t vertex)
{
    way_out way =
        find_way_out(q, sim_query_point(q, vertex, 0), sim_collider_vertex_normal(q->own, vertex));
    sim_witness own = sim_witness_on_vertex(q->own, vertex);
    if (way.depth > 0)
        add_contact(q, &own, &way, sim_feature(SIM_FEATURE_VERTEX + q->side, vertex, SIM_DEEP_ID));
}

typedef struct {
    double share;
    fem_vec3 normal;
} crossing;

/* Where a segment crosses the surface, in order, between its two ends. */
static size_t find_crossings(const sim_mesh_query *q, fem_vec3 start, fem_vec3 span,
                             crossing crossings[MAX_CROSSINGS + 2])
{
    fem_indices *found = &q->pair->work->found;
    sim_bvh_find(&q->other->tree, &(sim_sweep){start, sim_vec_all(q->pair->slop), span}, found);
    size_t count = 1;
    crossings[0] = (crossing){.share = 0};
    for (size_t i = 0; i < found->count && count <= MAX_CROSSINGS; i++) {
        uint32_t t = found->items[i];
        double share =
            -sim_face_height(q->other, t, start) / fem_dot(q->other->facets[t].normal, span);
        fem_vec3 inside = sim_edge_distances(q->other, t, fem_add_scaled(start, share, span));
        if (!(share > 0 && share < 1 && inside.x >= 0 && inside.y >= 0 && inside.z >= 0))
            continue;
        size_t at = count++;
        for (; crossings[at - 1].share > share; at--)
            crossings[at] = crossings[at - 1];
        crossings[at] = (crossing){share, q->other->facets[t].normal};
    }
    crossings[count] = (crossing){.share = 1};
    return count + 1;
}

bool sim_query_passes_through(const sim_mesh_query *q, uint32_t half_edge)
{
    const double opposite = -0.9;
    fem_vec3 start = sim_query_point(q, sim_collider_start(q->own, half_edge), 0),
             span = fem_sub(sim_query_point(q, sim_collider_end(q->own, half_edge), 0), start);
    crossing crossings[MAX_CROSSINGS + 2];
    for (size_t i = 2, count = find_crossings(q, start, span, crossings); i + 1 < count; i++)
        if (fem_dot(crossings[i - 1].normal, span) < 0 &&
            fem_dot(crossings[i - 1].normal, crossings[i].normal) < opposite)
            return true;
    return false;
}

void sim_query_inner_edge(sim_mesh_query *q, uint32_t half_edge)
{
    const sim_collider *c = q->own;
    uint32_t from = sim_collider_start(c, half_edge), to = sim_collider_end(c, half_edge);
    fem_vec3 start = sim_query_point(q, from, 0), span = fem_sub(sim_query_point(q, to, 0), start),
             outward = fem_add(c->facets[half_edge / 3].normal,
                               c->facets[sim_collider_twin(c, half_edge) / 3].normal);
    crossing crossings[MAX_CROSSINGS + 2];
    double at = 0;
    way_out deepest = {0};
    for (size_t i = 1, count = find_crossings(q, start, span, crossings); i < count; i++) {
        double share = (crossings[i - 1].share + crossings[i].share) / 2;
        way_out way = find_way_out(q, fem_add_scaled(start, share, span), outward);
        if (way.depth > deepest.depth) {
            deepest = way;
            at = share;
        }
    }
    if (deepest.depth == 0)
        return;
    /* To slide along itself takes an edge no further out. */
    deepest.normal = fem_unit(
        fem_add_scaled(deepest.normal, -fem_dot(deepest.normal, span) / fem_dot(span, span), span));
    sim_witness own = {.vertices = {from, to, to}, .weights = {{1 - at, at, 0}}};
    own.centroid = own.point = sim_blend(c->points, own.vertices, own.weights);
    uint32_t ids[2] = {half_edge, INT32_MAX};
    add_contact(q, &own, &deepest, sim_feature(SIM_FEATURE_EDGES, ids[q->side], ids[!q->side]));
}
