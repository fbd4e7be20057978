/* Penetration deeper than the feature tests can be trusted with.
 *
 * If two solids overlap, a convex edge of one pierces a face of the other, or one contains the
 * other. The features found so get contacts by their distance from the other's surface. Where that
 * shows no way out, they are searched more deeply by the usual feature tests, and manifold
 * reduction keeps the direction of least penetration. */
#include "collide/feature_tests.h"

#include <string.h>

/* Features are inset by this many slops, so that touching shapes do not intersect, while equal,
 * aligned shapes that overlap do. */
static const double INSET = 2;

/* Factors on the search depth: from round to round, and on the distance to the nearest face. */
static const double DEEPER = 2.5, BEYOND_NEAREST = 1.5;

/* The shallowest vertex behind a face that one of its edges pierces. */
typedef struct {
    int side;
    uint32_t vertex, triangle;
    double depth;
} piercing;

static fem_vec3 inset_point(const sim_mesh_query *q, uint32_t vertex)
{
    fem_vec3 normal = q->own->sheet ? fem_vec(0, 0, 0) : sim_collider_vertex_normal(q->own, vertex);
    fem_vec3 point = fem_add_scaled(q->own->points[vertex], -INSET * q->pair->slop, normal);
    return sim_pose_apply(&q->poses[0], point);
}

/* Walks from a vertex to the lowest one near it. */
static uint32_t descend(const sim_collider *c, uint32_t vertex, fem_vec3 up, double slop)
{
    for (uint32_t from = FEM_NONE; from != vertex;) {
        from = vertex;
        double lowest = fem_dot(up, c->points[from]) - 0.01 * slop;
        for (uint32_t i = c->rings.start[from]; i < c->rings.start[from + 1]; i++) {
            uint32_t next = sim_collider_end(c, c->rings.members[i]);
            if (fem_dot(up, c->points[next]) < lowest) {
                lowest = fem_dot(up, c->points[next]);
                vertex = next;
            }
        }
    }
    return vertex;
}

/* Which end of the segment lies behind the triangle that it passes through; -1 if it does not. */
static int end_behind(const sim_collider *c, uint32_t t, const fem_vec3 ends[2], double slack)
{
    double from = sim_face_height(c, t, ends[0]), to = sim_face_height(c, t, ends[1]);
    if ((from < 0) == (to < 0))
        return -1;
    fem_vec3 point = fem_add_scaled(ends[0], from / (from - to), fem_sub(ends[1], ends[0]));
    fem_vec3 inside = sim_edge_distances(c, t, point);
    return inside.x < -slack || inside.y < -slack || inside.z < -slack ? -1 : to < 0;
}

/* An edge that lies along the plane of a shallow contact is part of that contact's overlap. A
 * dented surface has so many planes that its distance must still be measured. */
static bool is_explained(const sim_mesh_query *q, const uint32_t ends[2])
{
    const sim_pair *pair = q->pair;
    fem_vec3 points[2];
    for (int k = 0; k < 2; k++)
        points[k] = sim_pose_apply(&pair->poses[q->side][0], q->own->points[ends[k]]);
    for (size_t i = 0; i < pair->work->candidates.count; i++) {
        const sim_candidate *c = &pair->work->candidates.items[i];
        fem_vec3 up = fem_scale(c->contact.normal, q->side == 0 ? 1 : -1);
        double lowest = fem_min(fem_dot(up, points[0]), fem_dot(up, points[1])) -
                        fem_dot(up, c->contact.sides[!q->side].point);
        if (c->exact && c->contact.gap < pair->slop && fabs(lowest) <= pair->margin)
            return true;
    }
    return false;
}

/* Whether an edge pierces `other` deeply. Adds the vertices behind the faces to `pierced`. */
static bool pierces(sim_mesh_query *q, uint32_t half_edge, piercing *best)
{
    sim_pair_workspace *work = q->pair->work;
    uint32_t ends[2] = {sim_collider_start(q->own, half_edge), sim_collider_end(q->own, half_edge)};
    fem_vec3 points[2] = {sim_query_point(q, ends[0], 0), sim_query_point(q, ends[1], 0)};
    double width = INSET * q->pair->slop;
    sim_sweep sweep = {points[0], sim_vec_all(width), fem_sub(points[1], points[0])};
    if (q->faces)
        sim_midphase_find_pierced(q->faces, points, &work->found);
    else
        sim_bvh_find(&q->other->tree, &sweep, &work->found);
    bool inset = false, deep = false, explained = false;
    for (size_t i = 0; i < work->found.count; i++) {
        uint32_t t = work->found.items[i];
        if (!inset && end_behind(q->other, t, points, 2 * width) >= 0) {
            explained = is_explained(q, ends);
            if (explained && !sim_query_deforms(q))
                return false;
            for (int k = 0; k < 2; k++)
                points[k] = inset_point(q, ends[k]);
            inset = true;
        }
        int end = inset ? end_behind(q->other, t, points, 0) : -1;
        if (end < 0)
            continue;
        fem_vec3 normal = q->other->facets[t].normal;
        uint32_t vertex = descend(q->own, ends[end], sim_query_to_own(q, normal, 0), q->pair->slop);
        double depth = -sim_face_height(q->other, t, sim_query_point(q, vertex, 0));
        if (depth <= sim_pair_certain_depth(q->pair))
            continue;
        deep = true;
        FEM_PUSH(work->pierced[q->side], vertex);
        if (!explained && depth > q->pair->margin && depth < best->depth)
            *best = (piercing){q->side, vertex, t, depth};
    }
    return deep;
}

/* Leaves only the piercing edges in the side's list. Returns whether the side penetrates. */
static bool find_piercings(sim_mesh_query *q, piercing *best)
{
    sim_pair_workspace *work = q->pair->work;
    fem_indices *edges = &work->edges[q->side];
    sim_mesh_query listed = *q;
    sim_midphase list;
    if (edges->count > 0 && work->triangles[!q->side].count <= SIM_MIDPHASE_MAX) {
        sim_midphase_faces(&list, q->other, &work->triangles[!q->side], 2 * INSET * q->pair->slop,
                           0, 0);
        listed.faces = &list;
    }
    size_t kept = work->pierced[q->side].count = 0;
    for (size_t i = 0; i < edges->count; i++)
        if (sim_dihedral(q->own, edges->items[i]) > SIM_FLAT_EDGE &&
            pierces(&listed, edges->items[i], best))
            edges->items[kept++] = edges->items[i];
    edges->count = kept;
    if (kept > 0)
        return true;
    fem_aabb box = sim_aabb_about(sim_query_point(q, 0, 0), sim_vec_all(INSET * q->pair->slop));
    return fem_aabb_overlap(q->other->box, box) &&
           sim_collider_contains(q->other, inset_point(q, 0), &work->found);
}

/* Lists the `pierced` vertices and those inside `other`, once each. */
static void list_vertices(sim_mesh_query *q)
{
    sim_pair_workspace *work = q->pair->work;
    size_t count = q->own->vertex_count;
    FEM_RESERVE(work->marks, count);
    memset(work->marks.items, 0, count * sizeof *work->marks.items);
    for (size_t i = 0; i < work->pierced[q->side].count; i++)
        work->marks.items[work->pierced[q->side].items[i]] = 1;
    work->vertices[q->side].count = 0;
    for (uint32_t v = 0; v < count; v++)
        if (work->marks.items[v] ||
            sim_collider_contains(q->other, sim_query_point(q, v, 0), &work->found))
            FEM_PUSH(work->vertices[q->side], v);
}

/* An edge that ends inside may cross another without piercing anything. */
static void add_inner_edges(sim_mesh_query *q)
{
    sim_pair_workspace *work = q->pair->work;
    fem_indices *edges = &work->edges[q->side];
    const sim_collider *c = q->own;
    work->keys.count = 0;
    for (size_t i = 0; i < edges->count; i++)
        FEM_PUSH(work->keys, edges->items[i]);
    for (size_t n = 0; n < work->vertices[q->side].count; n++) {
        uint32_t v = work->vertices[q->side].items[n];
        for (uint32_t i = c->rings.start[v]; i < c->rings.start[v + 1]; i++)
            FEM_PUSH(work->keys, FEM_MIN(c->rings.members[i], c->twins[c->rings.members[i]]));
    }
    sim_sort_keys(work->keys.items, work->keys.count);
    edges->count = 0;
    for (size_t i = 0; i < work->keys.count; i++)
        if (i == 0 || work->keys.items[i] != work->keys.items[i - 1])
            FEM_PUSH(*edges, (uint32_t)work->keys.items[i]);
}

static void search_vertex(sim_mesh_query *q, uint32_t vertex)
{
    double distance = 0;
    sim_collider_closest(q->other, sim_query_point(q, vertex, 0), q->pair->margin, &distance,
                         &q->pair->work->found);
    sim_mesh_query deeper = *q;
    deeper.depth = fem_max(q->depth, BEYOND_NEAREST * distance);
    sim_query_vertex(&deeper, vertex);
}

static bool is_inside(sim_pair *pair, const sim_contact_point *contact, int side)
{
    const sim_shape *other = pair->shapes[!side];
    fem_vec3 point = fem_mat_apply_transposed(other->rotation,
                                              fem_sub(contact->sides[side].point, other->origin));
    return sim_collider_contains(other->collider, point, &pair->work->found);
}

/* Whether a deep contact's point is outside the other shape. */
static bool is_doubtful(sim_pair *pair, const sim_contact_point *contact)
{
    int kind = (int)(contact->feature >> 62), side = kind - SIM_FEATURE_VERTEX;
    if (kind == SIM_FEATURE_EDGES)
        return !is_inside(pair, contact, 0) && !is_inside(pair, contact, 1);
    return !is_inside(pair, contact, pair->shapes[!side]->collider->sheet ? !side : side);
}

/* Keeps the candidates from `first` on that are deeper than the margin. Returns the depth of the
 * shallowest exact one [m]. */
static double keep_deep(sim_pair *pair, size_t first)
{
    sim_candidates *list = &pair->work->candidates;
    size_t kept = first;
    double shallowest = HUGE_VAL;
    for (size_t i = first; i < list->count; i++) {
        sim_candidate *c = &list->items[i];
        bool known = false; /* two edges may each have found the other */
        for (size_t j = first; j < kept && !known; j++)
            known = list->items[j].contact.feature == c->contact.feature;
        if (known || c->contact.gap >= -pair->margin)
            continue;
        c->doubtful = is_doubtful(pair, &c->contact);
        if (c->exact)
            shallowest = fem_min(shallowest, -c->contact.gap);
        if (c->contact.feature >> 62 != SIM_FEATURE_EDGES)
            c->contact.feature |= SIM_DEEP_ID;
        list->items[kept++] = *c;
    }
    list->count = kept;
    return shallowest;
}

void sim_collide_overlap(sim_mesh_query queries[2])
{
    sim_pair *pair = queries[0].pair;
    sim_pair_workspace *work = pair->work;
    piercing best = {.depth = HUGE_VAL};
    bool first_is_in = find_piercings(&queries[0], &best);
    if (!find_piercings(&queries[1], &best) && !first_is_in)
        return;
    bool pierced = work->edges[0].count + work->edges[1].count > 0;
    for (int side = 0; side < 2; side++) {
        list_vertices(&queries[side]);
        add_inner_edges(&queries[side]);
    }

    size_t first = work->candidates.count;
    bool by_distance = !queries[0].own->sheet && !queries[1].own->sheet;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < work->edges[side].count && by_distance; i++)
            by_distance = !sim_query_passes_through(&queries[side], work->edges[side].items[i]);
    for (int side = 0; side < 2 && by_distance; side++) {
        sim_query_all(&queries[side], &work->vertices[side], sim_query_inner_vertex);
        sim_query_all(&queries[side], &work->edges[side], sim_query_inner_edge);
    }
    if (work->candidates.count > first || (by_distance && pierced && best.depth == HUGE_VAL))
        return;
    double depth = fem_max(pair->margin, 0.01 * pair->size), shallowest = HUGE_VAL;
    double limit = fem_min(pair->size, best.depth);
    do {
        depth *= DEEPER;
        work->candidates.count = first;
        for (int side = 0; side < 2; side++) {
            sim_mesh_query deeper = queries[side];
            deeper.depth = depth;
            deeper.deep = true;
            sim_query_all(&deeper, &work->vertices[side], search_vertex);
            sim_query_all(&deeper, &work->edges[side], sim_query_edge);
        }
        shallowest = keep_deep(pair, first);
    } while (shallowest > depth && depth < limit);
    bool overlaps = false;
    for (size_t i = 0; i < work->candidates.count; i++)
        overlaps |= work->candidates.items[i].contact.gap < 0;
    if (overlaps || best.depth == HUGE_VAL)
        return;
    /* No feature pair has a separating plane, so the normal of one pierced face is used. */
    sim_mesh_query *q = &queries[best.side];
    fem_vec3 weights =
        sim_collider_nearest(q->other, best.triangle, sim_query_point(q, best.vertex, 0));
    sim_query_add_vertex(q, best.vertex, best.triangle, weights, 0, SIM_DEEP_ID);
}
