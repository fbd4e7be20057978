/* Penetration deeper than the margin.
 *
 * If two solids overlap, a convex edge of one pierces a face of the other, or one contains the
 * other. Only the features found so are searched more deeply, by the usual feature tests. Manifold
 * reduction then keeps the direction of least penetration. */
#include "collide/feature_tests.h"

#include <string.h>

/* Features are inset by this many slops, so that touching shapes do not intersect, while equal,
 * aligned shapes that overlap do. */
static const double INSET = 2;

/* Factors on the search depth: from round to round, and on the distance to the nearest face. */
static const double DEEPER = 2.5, BEYOND_NEAREST = 1.5;

/* Tells a vertex's deep contacts from those within the margin, which are numbered 0 to 2. */
enum { DEEP_ID = 4 };

/* The shallowest vertex behind a face that one of its edges pierces. */
typedef struct {
    int side;
    uint32_t vertex, triangle;
    double depth;
} piercing;

static fem_vec3 inset_point(const sim_mesh_query *a, uint32_t vertex)
{
    fem_vec3 normal = a->own->sheet ? fem_vec(0, 0, 0) : sim_collider_vertex_normal(a->own, vertex);
    fem_vec3 point = fem_add_scaled(a->own->points[vertex], -INSET * a->pair->slop, normal);
    return sim_pose_apply(&a->poses[0], point);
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
static int end_behind(const sim_collider *c, uint32_t triangle, const fem_vec3 ends[2],
                      double slack)
{
    const sim_facet *facet = &c->facets[triangle];
    const uint32_t *corners = c->triangles[triangle];
    double from = fem_dot(facet->normal, fem_sub(ends[0], c->points[corners[0]]));
    double to = fem_dot(facet->normal, fem_sub(ends[1], c->points[corners[0]]));
    if ((from < 0) == (to < 0))
        return -1;
    fem_vec3 point = fem_add_scaled(ends[0], from / (from - to), fem_sub(ends[1], ends[0]));
    for (int k = 0; k < 3; k++)
        if (fem_dot(facet->edge_normals[k], fem_sub(point, c->points[corners[k]])) < -slack)
            return -1;
    return to < 0;
}

/* An edge that lies along the plane of a shallow contact is part of that contact's overlap. */
static bool is_explained(const sim_mesh_query *a, const uint32_t ends[2])
{
    const sim_pair *pair = a->pair;
    fem_vec3 points[2];
    for (int k = 0; k < 2; k++)
        points[k] = sim_pose_apply(&pair->poses[a->side][0], a->own->points[ends[k]]);
    for (size_t i = 0; i < pair->work->candidates.count; i++) {
        const sim_contact_point *contact = &pair->work->candidates.items[i].contact;
        fem_vec3 up = fem_scale(contact->normal, a->side == 0 ? 1 : -1);
        double lowest = fem_min(fem_dot(up, points[0]), fem_dot(up, points[1])) -
                        fem_dot(up, contact->sides[!a->side].point);
        if (pair->work->candidates.items[i].exact && contact->gap < pair->slop &&
            fabs(lowest) <= pair->margin)
            return true;
    }
    return false;
}

/* Whether an edge pierces `other` deeply. Adds the vertices behind the faces to `pierced`. */
static bool pierces(const sim_mesh_query *a, uint32_t half_edge, piercing *best)
{
    sim_pair_workspace *work = a->pair->work;
    uint32_t ends[2] = {sim_collider_start(a->own, half_edge), sim_collider_end(a->own, half_edge)};
    fem_vec3 points[2] = {sim_query_point(a, ends[0], 0), sim_query_point(a, ends[1], 0)};
    double width = INSET * a->pair->slop;
    sim_sweep sweep = {points[0], fem_vec(width, width, width), fem_sub(points[1], points[0])};
    if (a->faces)
        sim_midphase_find_pierced(a->faces, points, &work->found);
    else
        sim_bvh_find(&a->other->tree, &sweep, &work->found);
    bool inset = false, deep = false;
    for (size_t i = 0; i < work->found.count; i++) {
        uint32_t t = work->found.items[i];
        if (!inset && end_behind(a->other, t, points, 2 * width) >= 0) {
            if (is_explained(a, ends))
                return false;
            for (int k = 0; k < 2; k++)
                points[k] = inset_point(a, ends[k]);
            inset = true;
        }
        int end = inset ? end_behind(a->other, t, points, 0) : -1;
        if (end < 0)
            continue;
        fem_vec3 normal = a->other->facets[t].normal;
        uint32_t vertex = descend(a->own, ends[end], sim_query_to_own(a, normal, 0), a->pair->slop);
        double depth = fem_dot(normal, fem_sub(a->other->points[a->other->triangles[t][0]],
                                               sim_query_point(a, vertex, 0)));
        if (depth <= a->pair->margin)
            continue;
        deep = true;
        FEM_PUSH(work->pierced[a->side], vertex);
        if (depth < best->depth)
            *best = (piercing){a->side, vertex, t, depth};
    }
    return deep;
}

/* Leaves only the piercing edges in the side's list. Returns whether the side penetrates. */
static bool find_piercings(const sim_mesh_query *a, piercing *best)
{
    sim_pair_workspace *work = a->pair->work;
    fem_indices *edges = &work->edges[a->side];
    sim_mesh_query listed = *a;
    sim_midphase list;
    if (edges->count > 0 && work->triangles[!a->side].count <= SIM_MIDPHASE_MAX) {
        sim_midphase_faces(&list, a->other, &work->triangles[!a->side], 2 * INSET * a->pair->slop,
                           0, 0);
        listed.faces = &list;
    }
    size_t kept = work->pierced[a->side].count = 0;
    for (size_t i = 0; i < edges->count; i++)
        if (sim_dihedral(a->own, edges->items[i]) > SIM_FLAT_EDGE &&
            pierces(&listed, edges->items[i], best))
            edges->items[kept++] = edges->items[i];
    edges->count = kept;
    if (kept > 0)
        return true;
    fem_vec3 point = sim_query_point(a, 0, 0);
    double width = INSET * a->pair->slop;
    fem_vec3 around = fem_vec(width, width, width);
    return fem_aabb_overlap(a->other->box,
                            (fem_aabb){fem_sub(point, around), fem_add(point, around)}) &&
           sim_collider_contains(a->other, inset_point(a, 0), &work->found);
}

/* Lists the `pierced` vertices and those inside `other`, once each. */
static void list_vertices(const sim_mesh_query *a)
{
    sim_pair_workspace *work = a->pair->work;
    size_t count = a->own->vertex_count;
    FEM_RESERVE(work->marks, count);
    memset(work->marks.items, 0, count * sizeof *work->marks.items);
    for (size_t i = 0; i < work->pierced[a->side].count; i++)
        work->marks.items[work->pierced[a->side].items[i]] = 1;
    work->vertices[a->side].count = 0;
    for (uint32_t v = 0; v < count; v++)
        if (work->marks.items[v] ||
            sim_collider_contains(a->other, sim_query_point(a, v, 0), &work->found))
            FEM_PUSH(work->vertices[a->side], v);
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* An edge that ends inside may cross another without piercing anything. */
static void add_inner_edges(const sim_mesh_query *a)
{
    sim_pair_workspace *work = a->pair->work;
    fem_indices *edges = &work->edges[a->side];
    const sim_collider *c = a->own;
    FEM_RESERVE(*edges, 1);
    for (size_t n = 0; n < work->vertices[a->side].count; n++) {
        uint32_t v = work->vertices[a->side].items[n];
        for (uint32_t i = c->rings.start[v]; i < c->rings.start[v + 1]; i++)
            FEM_PUSH(*edges, FEM_MIN(c->rings.members[i], c->twins[c->rings.members[i]]));
    }
    fem_sort(edges->items, edges->count, sizeof *edges->items, compare_indices);
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++)
        if (kept == 0 || edges->items[i] != edges->items[kept - 1])
            edges->items[kept++] = edges->items[i];
    edges->count = kept;
}

static void search_vertex(const sim_mesh_query *a, uint32_t vertex)
{
    double distance = 0;
    sim_collider_closest(a->other, sim_query_point(a, vertex, 0), a->pair->margin, &distance,
                         &a->pair->work->found);
    sim_mesh_query deeper = *a;
    deeper.depth = fem_max(a->depth, BEYOND_NEAREST * distance);
    sim_query_vertex(&deeper, vertex);
}

static bool is_inside(const sim_pair *pair, const sim_contact_point *contact, int side)
{
    const sim_shape *other = pair->shapes[!side];
    fem_vec3 point = fem_sub(contact->sides[side].point, other->origin);
    return sim_collider_contains(other->collider, fem_mat_apply_transposed(other->rotation, point),
                                 &pair->work->found);
}

static bool is_doubtful(const sim_pair *pair, const sim_contact_point *contact)
{
    int kind = (int)(contact->feature >> 62), side = kind - SIM_FEATURE_VERTEX;
    if (kind == SIM_FEATURE_EDGES)
        return !is_inside(pair, contact, 0) && !is_inside(pair, contact, 1);
    return !is_inside(pair, contact, pair->shapes[!side]->collider->sheet ? !side : side);
}

/* Keeps the candidates from `first` on that are deeper than the margin. Returns the depth of the
 * shallowest exact one [m]. */
static double keep_deep(const sim_pair *pair, size_t first)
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
            c->contact.feature |= DEEP_ID;
        list->items[kept++] = *c;
    }
    list->count = kept;
    return shallowest;
}

static bool any_overlap(const sim_candidates *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].contact.gap < 0)
            return true;
    return false;
}

/* If no feature pair has a separating plane, the normal of one pierced face is used. */
static void add_piercing_contact(const sim_mesh_query *a, const piercing *p)
{
    fem_vec3 point = sim_query_point(a, p->vertex, 0);
    sim_witness own = sim_witness_on_vertex(a->own, p->vertex);
    sim_witness other = sim_witness_on_face(a->other, p->triangle,
                                            sim_collider_nearest(a->other, p->triangle, point));
    fem_vec3 normal =
        sim_pair_direction(a->pair, !a->side, a->other->facets[p->triangle].normal, 0);
    sim_pair_add(a->pair, a->side, &own, &other, normal, 0,
                 sim_feature(SIM_FEATURE_VERTEX + a->side, p->vertex, DEEP_ID));
}

void sim_collide_overlap(const sim_mesh_query queries[2])
{
    const sim_pair *pair = queries[0].pair;
    sim_pair_workspace *work = pair->work;
    piercing best = {.depth = HUGE_VAL};
    bool first_is_in = find_piercings(&queries[0], &best);
    if (!find_piercings(&queries[1], &best) && !first_is_in)
        return;
    for (int side = 0; side < 2; side++) {
        list_vertices(&queries[side]);
        add_inner_edges(&queries[side]);
    }

    size_t first = work->candidates.count;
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
    if (best.depth < HUGE_VAL && !any_overlap(&work->candidates))
        add_piercing_contact(&queries[best.side], &best);
}
