/* Mesh against mesh: gathering the features of each that are near the other, and testing them. */
#include "collide/feature_tests.h"

#include <string.h>

/* A list this short is not worth narrowing again. */
enum { FEW_TRIANGLES = 32 };

/* With a greater overlap than this fraction of the smaller mesh, the axis culls too little. */
static const double MAX_OVERLAP = 0.1;

/* Between hulls that only touch, faces and edges steeper than this sine meet only by grazing. */
static const double MAX_TOUCHING_SLOPE = 0.6;

/* A long list of features is divided into this many tasks. */
enum { PART_COUNT = 32, LONG_LIST = 256 };

sim_mesh_query sim_query_of(sim_pair *pair, int side)
{
    sim_mesh_query q = {pair, side, pair->shapes[side]->collider, pair->shapes[!side]->collider,
                        .depth = pair->margin};
    for (int end = 0; end < 2; end++)
        q.poses[end] = pair->self
                           ? (sim_pose){.rotation = fem_mat_identity()}
                           : sim_pose_relative(&pair->poses[side][end], &pair->poses[!side][end]);
    return q;
}

typedef struct {
    sim_mesh_query *query;
    const fem_indices *features;
    sim_feature_test *test;
    sim_candidates found[PART_COUNT];
} query_job;

static void test_part(void *context, size_t index)
{
    query_job *d = context;
    sim_pair_workspace work = {0};
    sim_pair pair = *d->query->pair;
    sim_mesh_query query = *d->query;
    pair.work = &work;
    query.pair = &pair;
    size_t count = d->features->count;
    for (size_t i = count * index / PART_COUNT; i < count * (index + 1) / PART_COUNT; i++)
        d->test(&query, d->features->items[i]);
    d->found[index] = work.candidates;
    work.candidates = (sim_candidates){0};
    sim_pair_workspace_free(&work);
}

void sim_query_all(sim_mesh_query *query, const fem_indices *features, sim_feature_test *test)
{
    if (features->count < LONG_LIST || fem_threads_count(query->pair->threads) == 1) {
        for (size_t i = 0; i < features->count; i++)
            test(query, features->items[i]);
        return;
    }
    query_job d = {.query = query, .features = features, .test = test};
    fem_parallel_for(query->pair->threads, PART_COUNT, test_part, &d);
    for (size_t part = 0; part < PART_COUNT; part++) {
        for (size_t i = 0; i < d.found[part].count; i++)
            FEM_PUSH(query->pair->work->candidates, d.found[part].items[i]);
        fem_free(d.found[part].items);
    }
}

/* Lists the triangles of `other` near the path of a box of `own`. */
static void find_near(const sim_mesh_query *q, fem_aabb box, fem_indices *triangles)
{
    fem_vec3 centre = fem_aabb_centre(box), half = fem_scale(fem_aabb_size(box), 0.5);
    sim_sweep sweep = {.centre = sim_pose_apply(&q->poses[0], centre)};
    sweep.travel = fem_sub(sim_pose_apply(&q->poses[1], centre), sweep.centre);
    fem_vec3 start = sim_rotated_extent(&q->poses[0].rotation, half);
    fem_vec3 end = sim_rotated_extent(&q->poses[1].rotation, half);
    sweep.half_size = fem_add(sim_vec_max(start, end), sim_vec_all(q->pair->margin));
    sim_bvh_find(&q->other->tree, &sweep, triangles);

    /* The AABBs of slanted triangles are loose, so the box must also reach each one's plane. */
    size_t kept = 0;
    double margin = q->pair->margin + q->other->max_move;
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = triangles->items[kept] = triangles->items[i];
        fem_vec3 normal = q->other->facets[t].normal;
        double height = sim_face_height(q->other, t, sweep.centre);
        double rise = fem_dot(normal, sweep.travel);
        fem_vec3 own = fem_mat_apply_transposed(q->poses[0].rotation, normal);
        fem_vec3 turned = fem_mat_apply_transposed(q->poses[1].rotation, normal);
        double width = fem_dot(sim_vec_max(sim_vec_abs(own), sim_vec_abs(turned)), half);
        kept += fabs(height + rise / 2) <= fabs(rise / 2) + width + margin;
    }
    triangles->count = kept;
}

static fem_aabb box_of_triangles(const sim_collider *c, const fem_indices *triangles)
{
    fem_aabb box = fem_aabb_empty();
    for (size_t i = 0; i < triangles->count; i++)
        for (int k = 0; k < 3; k++) {
            uint32_t v = c->triangles[triangles->items[i]][k];
            sim_aabb_include(&box, c->points[v]);
            if (c->moves)
                sim_aabb_include(&box, sim_collider_point(c, v, 1));
        }
    return box;
}

static void list_features(sim_pair_workspace *work, int side, const sim_collider *c)
{
    const fem_indices *triangles = &work->triangles[side];
    for (size_t i = 0; i < triangles->count; i++) {
        uint32_t t = triangles->items[i];
        for (uint32_t k = 0; k < 3; k++) {
            if (c->owned[t] & 1U << k)
                FEM_PUSH(work->vertices[side], c->triangles[t][k]);
            if (c->owned[t] & 8U << k && c->facets[t].dihedrals[k] > sim_min_dihedral(c))
                FEM_PUSH(work->edges[side], 3 * t + k);
        }
    }
}

/* Each side in turn narrows what is left of the other, the smaller first. */
static void gather_by_trees(sim_mesh_query queries[2])
{
    sim_pair_workspace *work = queries[0].pair->work;
    for (int side = 0; side < 2; side++)
        work->vertices[side].count = work->edges[side].count = 0;
    int side = queries[0].own->radius > queries[1].own->radius;
    fem_aabb box = queries[side].own->box;
    for (int round = 0; round < 3; round++, side = !side) {
        find_near(&queries[side], box, &work->triangles[!side]);
        if (work->triangles[!side].count == 0) {
            work->triangles[side].count = 0;
            return;
        }
        if (round == 1 && work->triangles[side].count <= FEW_TRIANGLES)
            break;
        if (round < 2)
            box = box_of_triangles(queries[side].other, &work->triangles[!side]);
    }
    for (side = 0; side < 2; side++)
        list_features(work, side, queries[side].own);
}

/* Keeps the features that reach the overlap, and slope along `toward` by at most `max_slope`. */
static void gather_by_axis(sim_mesh_query *q, fem_vec3 toward, double max_slope)
{
    sim_pair_workspace *work = q->pair->work;
    const sim_collider *c = q->own;
    const float *heights = work->heights[q->side].items;
    fem_indices *vertices = &work->vertices[q->side], *edges = &work->edges[q->side];
    fem_indices *triangles = &work->triangles[q->side];
    FEM_RESERVE(*vertices, c->vertex_count + 1);
    FEM_RESERVE(*edges, 3 * c->triangle_count + 1);
    FEM_RESERVE(*triangles, c->triangle_count + 1);
    float min = (float)-q->pair->margin, min_dihedral = sim_min_dihedral(c);
    double facing = max_slope < 1 ? sqrt(1 - max_slope * max_slope) : -1;
    size_t vertex_count = 0, edge_count = 0, triangle_count = 0;
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        vertices->items[vertex_count] = v;
        vertex_count += heights[v] >= min;
    }
    for (size_t n = 0; n < vertex_count; n++) {
        uint32_t v = vertices->items[n];
        for (uint32_t i = c->rings.start[v]; i < c->rings.start[v + 1]; i++) {
            uint32_t h = c->rings.members[i], t = h / 3, k = h % 3;
            uint32_t next = c->triangles[t][(k + 1) % 3], last = c->triangles[t][(k + 2) % 3];
            const sim_facet *facet = &c->facets[t];
            /* An edge or a triangle is listed by its lowest-numbered vertex in the overlap. */
            bool first = (v < next) | (heights[next] < min);
            double slope = fem_dot(toward, fem_sub(c->points[next], c->points[v]));
            edges->items[edge_count] = FEM_MIN(h, c->twins[h]);
            edge_count += first & (facet->dihedrals[k] > min_dihedral) &
                          (fabs(slope) <= max_slope * facet->lengths[k]);
            triangles->items[triangle_count] = t;
            triangle_count += first & ((v < last) | (heights[last] < min)) &
                              (fem_dot(toward, facet->normal) >= facing);
        }
    }
    vertices->count = vertex_count;
    edges->count = edge_count;
    triangles->count = triangle_count;
}

static void test_features(sim_mesh_query query, double depth, bool with_edges)
{
    query.depth = depth;
    const sim_pair *pair = query.pair;
    int side = query.side;
    const fem_indices *vertices = &pair->work->vertices[side], *edges = pair->work->edges;
    const fem_indices *triangles = &pair->work->triangles[!side];
    sim_midphase list;
    bool touching[SIM_SMALL_MESH];
    if (query.own->vertex_count <= SIM_SMALL_MESH)
        query.touching = memset(touching, 0, query.own->vertex_count);
    if (vertices->count > 0 && triangles->count > 0) {
        if (triangles->count <= SIM_MIDPHASE_MAX) {
            sim_midphase_faces(&list, query.other, triangles, pair->slop, pair->margin, depth);
            query.faces = &list;
        }
        sim_query_all(&query, vertices, sim_query_vertex);
    }
    if (with_edges && edges[side].count > 0 && edges[!side].count > 0) {
        if (edges[!side].count <= SIM_MIDPHASE_MAX) {
            sim_midphase_edges(&list, query.other, &edges[!side]);
            query.edges = &list;
        }
        sim_query_all(&query, &edges[side], sim_query_edge);
    }
}

static void test_both_sides(sim_mesh_query queries[2], double depth)
{
    const sim_pair_workspace *work = queries[0].pair->work;
    bool soft = sim_query_deforms(queries);
    int fewer = work->edges[1].count < work->edges[0].count;
    for (int side = 0; side < 2; side++)
        test_features(queries[side], depth, soft || side == fewer);
}

/* Drops the candidates from `first` on that are deeper than `depth`; tells whether any were. */
static bool drop_deeper_than(sim_pair *pair, size_t first, double depth)
{
    sim_candidates *list = &pair->work->candidates;
    size_t count = list->count;
    for (size_t i = count; i-- > first;)
        if (list->items[i].contact.gap < -depth)
            list->items[i] = list->items[--list->count];
    return list->count < count;
}

/* Translating by the overlap along the axis separates the meshes, so no true contact is deeper.
 * While the hulls only touch, all contact normals are near the axis. */
static void collide_along_axis(sim_mesh_query queries[2], const sim_separation *axis, bool convex)
{
    sim_pair *pair = queries[0].pair;
    bool thin = (convex || axis->overlap <= 2 * pair->slop) && axis->max_overlap <= pair->margin;
    for (int side = 0; side < 2; side++)
        gather_by_axis(&queries[side], axis->towards[side], thin ? MAX_TOUCHING_SLOPE : 2);
    size_t first = pair->work->candidates.count;
    test_both_sides(queries, fem_max(axis->overlap, 0) + pair->slop);
    if (convex || pair->slice > 0)
        return;
    /* A deep candidate may be the far side of a thin part; only an intersection confirms it. */
    if ((axis->overlap > pair->margin - pair->slop &&
         drop_deeper_than(pair, first, pair->margin)) ||
        (sim_query_deforms(queries) && axis->overlap > sim_pair_certain_depth(pair)))
        sim_collide_overlap(queries);
}

void sim_collide_meshes(sim_pair *pair)
{
    sim_mesh_query queries[2] = {sim_query_of(pair, 0), sim_query_of(pair, 1)};
    if (FEM_MAX(queries[0].own->vertex_count, queries[1].own->vertex_count) <= SIM_SMALL_MESH) {
        sim_separation separation;
        if (!sim_find_separating_axis(&queries[0], &separation))
            return;
        bool convex = separation.converged && queries[0].own->convex && queries[1].own->convex;
        if (convex || separation.overlap <= fem_max(2 * pair->margin, MAX_OVERLAP * pair->size)) {
            collide_along_axis(queries, &separation, convex);
            return;
        }
    }
    gather_by_trees(queries);
    test_both_sides(queries, pair->margin);
    if (pair->slice == 0)
        sim_collide_overlap(queries);
}
