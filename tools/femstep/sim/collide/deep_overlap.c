/* Overlap deeper than the reach.
 *
 * Two surfaces that cross have a convex edge of one through a face of the other; failing that, one
 * may hold the other whole. Only the features so caught are searched more deeply, by the same tests
 * as ever. The reduction then keeps the shallowest way out. */
#include "collide/feature_tests.h"

#include <string.h>

/* Features are tried this many slops beneath their surface, so that touching is not crossing and
 * equal, aligned shapes that overlap do cross. */
static const double SUNK = 2;

/* The search goes this much deeper each time, and further than the nearest face by this much. */
static const double DEEPER = 2.5, BEYOND_NEAREST = 1.5;

/* Tells a vertex's deep contacts from those within reach, which are numbered 0 to 2. */
enum { DEEP_NAME = 4 };

/* The least deep of the vertices that lie beyond a face which an edge of theirs has pierced. */
typedef struct {
    int side;
    uint32_t vertex, triangle;
    double depth;
} piercing;

static fem_vec3 sunk_point(const sim_approach *a, uint32_t vertex)
{
    fem_vec3 normal = a->own->sheet ? fem_vec(0, 0, 0) : sim_collider_vertex_normal(a->own, vertex);
    fem_vec3 point = fem_add_scaled(a->own->points[vertex], -SUNK * a->pair->slop, normal);
    return sim_placing_apply(&a->placings[0], point);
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
    const sim_triangle_frame *facet = &c->facets[triangle];
    const uint32_t *corners = c->triangles[triangle];
    double from = fem_dot(facet->normal, fem_sub(ends[0], c->points[corners[0]]));
    double to = fem_dot(facet->normal, fem_sub(ends[1], c->points[corners[0]]));
    if ((from < 0) == (to < 0))
        return -1;
    fem_vec3 point = fem_add_scaled(ends[0], from / (from - to), fem_sub(ends[1], ends[0]));
    for (int k = 0; k < 3; k++)
        if (fem_dot(facet->wings[k], fem_sub(point, c->points[corners[k]])) < -slack)
            return -1;
    return to < 0;
}

/* An edge that lies along the plane of a shallow contact is part of that contact's overlap. */
static bool is_explained(const sim_approach *a, const uint32_t ends[2])
{
    const sim_pair *pair = a->pair;
    fem_vec3 points[2];
    for (int k = 0; k < 2; k++)
        points[k] = sim_placing_apply(&pair->placings[a->side][0], a->own->points[ends[k]]);
    for (size_t i = 0; i < pair->work->candidates.count; i++) {
        const sim_contact_point *touch = &pair->work->candidates.items[i].touch;
        fem_vec3 up = fem_scale(touch->normal, a->side == 0 ? 1 : -1);
        double lowest = fem_min(fem_dot(up, points[0]), fem_dot(up, points[1])) -
                        fem_dot(up, touch->sides[!a->side].point);
        if (pair->work->candidates.items[i].exact && touch->gap < pair->slop &&
            fabs(lowest) <= pair->reach)
            return true;
    }
    return false;
}

/* Tells whether an edge pierces `other` deeply, and lists the vertices beyond as suspects. */
static bool pierces(const sim_approach *a, uint32_t half_edge, piercing *least)
{
    sim_pair_workspace *work = a->pair->work;
    uint32_t ends[2] = {sim_collider_start(a->own, half_edge), sim_collider_end(a->own, half_edge)};
    fem_vec3 points[2] = {sim_approach_point(a, ends[0], 0), sim_approach_point(a, ends[1], 0)};
    double width = SUNK * a->pair->slop;
    sim_sweep sweep = {points[0], fem_vec(width, width, width), fem_sub(points[1], points[0])};
    if (a->faces)
        sim_midphase_find_pierced(a->faces, points, &work->found);
    else
        sim_bvh_find(&a->other->tree, &sweep, &work->found);
    bool sunk = false, deep = false;
    for (size_t i = 0; i < work->found.count; i++) {
        uint32_t t = work->found.items[i];
        if (!sunk && end_behind(a->other, t, points, 2 * width) >= 0) {
            if (is_explained(a, ends))
                return false;
            for (int k = 0; k < 2; k++)
                points[k] = sunk_point(a, ends[k]);
            sunk = true;
        }
        int end = sunk ? end_behind(a->other, t, points, 0) : -1;
        if (end < 0)
            continue;
        fem_vec3 normal = a->other->facets[t].normal;
        uint32_t vertex =
            descend(a->own, ends[end], sim_approach_into_own(a, normal, 0), a->pair->slop);
        double depth = fem_dot(normal, fem_sub(a->other->points[a->other->triangles[t][0]],
                                               sim_approach_point(a, vertex, 0)));
        if (depth <= a->pair->reach)
            continue;
        deep = true;
        FEM_PUSH(work->suspects[a->side], vertex);
        if (depth < least->depth)
            *least = (piercing){a->side, vertex, t, depth};
    }
    return deep;
}

/* Leaves only the piercing edges in the side's list. Tells whether the side is in the other. */
static bool find_suspects(const sim_approach *a, piercing *least)
{
    sim_pair_workspace *work = a->pair->work;
    fem_indices *edges = &work->edges[a->side];
    sim_approach listed = *a;
    sim_midphase list;
    if (edges->count > 0 && work->triangles[!a->side].count <= SIM_MIDPHASE_MOST) {
        sim_midphase_faces(&list, a->other, &work->triangles[!a->side], 2 * SUNK * a->pair->slop, 0,
                           0);
        listed.faces = &list;
    }
    size_t kept = work->suspects[a->side].count = 0;
    for (size_t i = 0; i < edges->count; i++)
        if (sim_collider_bend(a->own, edges->items[i]) > SIM_BEND_FLAT &&
            pierces(&listed, edges->items[i], least))
            edges->items[kept++] = edges->items[i];
    edges->count = kept;
    if (kept > 0)
        return true;
    fem_vec3 point = sim_approach_point(a, 0, 0);
    double width = SUNK * a->pair->slop;
    fem_vec3 around = fem_vec(width, width, width);
    return fem_aabb_overlap(a->other->box,
                            (fem_aabb){fem_sub(point, around), fem_add(point, around)}) &&
           sim_collider_holds(a->other, sunk_point(a, 0), &work->found);
}

/* Lists the suspects and the vertices inside `other`, once each. */
static void list_vertices(const sim_approach *a)
{
    sim_pair_workspace *work = a->pair->work;
    size_t count = a->own->vertex_count;
    FEM_RESERVE(work->marks, count);
    memset(work->marks.items, 0, count * sizeof *work->marks.items);
    for (size_t i = 0; i < work->suspects[a->side].count; i++)
        work->marks.items[work->suspects[a->side].items[i]] = 1;
    work->vertices[a->side].count = 0;
    for (uint32_t v = 0; v < count; v++)
        if (work->marks.items[v] ||
            sim_collider_holds(a->other, sim_approach_point(a, v, 0), &work->found))
            FEM_PUSH(work->vertices[a->side], v);
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* An edge that ends inside may cross another without piercing anything. */
static void add_inner_edges(const sim_approach *a)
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

static void search_vertex(const sim_approach *a, uint32_t vertex)
{
    double distance = 0;
    sim_collider_closest(a->other, sim_approach_point(a, vertex, 0), a->pair->reach, &distance,
                         &a->pair->work->found);
    sim_approach deeper = *a;
    deeper.depth = fem_max(a->depth, BEYOND_NEAREST * distance);
    sim_approach_vertex(&deeper, vertex);
}

static bool is_inside(const sim_pair *pair, const sim_contact_point *touch, int side)
{
    const sim_shape *other = pair->shapes[!side];
    fem_vec3 point = fem_sub(touch->sides[side].point, other->origin);
    return sim_collider_holds(other->collider, fem_mat_apply_transposed(other->rotation, point),
                              &pair->work->found);
}

static bool is_doubtful(const sim_pair *pair, const sim_contact_point *touch)
{
    int kind = (int)(touch->feature >> 62), side = kind - SIM_FEATURE_VERTEX;
    if (kind == SIM_FEATURE_EDGES)
        return !is_inside(pair, touch, 0) && !is_inside(pair, touch, 1);
    return !is_inside(pair, touch, pair->shapes[!side]->collider->sheet ? !side : side);
}

/* Keeps those from `first` on that the search within reach could not have found. Returns the depth
 * of the shallowest sure one. */
static double keep_deep(const sim_pair *pair, size_t first)
{
    sim_candidates *list = &pair->work->candidates;
    size_t kept = first;
    double shallowest = HUGE_VAL;
    for (size_t i = first; i < list->count; i++) {
        sim_candidate *c = &list->items[i];
        bool known = false; /* two edges may each have found the other */
        for (size_t j = first; j < kept && !known; j++)
            known = list->items[j].touch.feature == c->touch.feature;
        if (known || c->touch.gap >= -pair->reach)
            continue;
        c->doubtful = is_doubtful(pair, &c->touch);
        if (c->exact)
            shallowest = fem_min(shallowest, -c->touch.gap);
        if (c->touch.feature >> 62 != SIM_FEATURE_EDGES)
            c->touch.feature |= DEEP_NAME;
        list->items[kept++] = *c;
    }
    list->count = kept;
    return shallowest;
}

static bool any_overlap(const sim_candidates *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].touch.gap < 0)
            return true;
    return false;
}

/* Shapes so entangled that no plane parts any features are pushed along one pierced face. */
static void propose_piercing(const sim_approach *a, const piercing *p)
{
    fem_vec3 point = sim_approach_point(a, p->vertex, 0);
    sim_site own = sim_site_on_vertex(a->own, p->vertex);
    sim_site other =
        sim_site_on_face(a->other, p->triangle, sim_collider_nearest(a->other, p->triangle, point));
    fem_vec3 normal =
        sim_pair_direction(a->pair, !a->side, a->other->facets[p->triangle].normal, 0);
    sim_pair_propose(a->pair, a->side, &own, &other, normal, 0,
                     sim_feature(SIM_FEATURE_VERTEX + a->side, p->vertex, DEEP_NAME));
}

void sim_collide_overlap(const sim_approach approaches[2])
{
    const sim_pair *pair = approaches[0].pair;
    sim_pair_workspace *work = pair->work;
    piercing least = {.depth = HUGE_VAL};
    bool first_is_in = find_suspects(&approaches[0], &least);
    if (!find_suspects(&approaches[1], &least) && !first_is_in)
        return;
    for (int side = 0; side < 2; side++) {
        list_vertices(&approaches[side]);
        add_inner_edges(&approaches[side]);
    }

    size_t first = work->candidates.count;
    double depth = fem_max(pair->reach, 0.01 * pair->size), shallowest = HUGE_VAL;
    double limit = fem_min(pair->size, least.depth);
    do {
        depth *= DEEPER;
        work->candidates.count = first;
        for (int side = 0; side < 2; side++) {
            sim_approach deeper = approaches[side];
            deeper.depth = depth;
            deeper.entangled = true;
            sim_approach_all(&deeper, &work->vertices[side], search_vertex);
            sim_approach_all(&deeper, &work->edges[side], sim_approach_edge);
        }
        shallowest = keep_deep(pair, first);
    } while (shallowest > depth && depth < limit);
    if (least.depth < HUGE_VAL && !any_overlap(&work->candidates))
        propose_piercing(&approaches[least.side], &least);
}
