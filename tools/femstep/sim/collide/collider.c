#include "collide/collider.h"

#include "base/map.h"
#include "collide/cluster_bvh.h"

/* Below this sine the normals of a fold are taken as exactly opposed. */
static const double CLOSED_SINE = 1e-5;

/* A triangle this much thinner than long has no normal that could be trusted. */
static const double SLIVER = 1e-9;

/* A thin shape that moves less than this share of its edges is as good as rigid. */
static const double STRAY_SPACING = 0.02;

/* Single precision cannot keep apart walls that are thinner than this share of their reach. */
static const double LEAST_RADIUS = 2e-5;

/* A vertex is a fan of triangles, so two that merely lie in one place stay two. */
static void weld(sim_collider *c, const sim_adjacency *stitching, const fem_vec3 *rest)
{
    size_t count = 3 * stitching->triangle_count;
    uint32_t *fans = fem_sets_new(count);
    for (uint32_t h = 0; h < count; h++)
        if (stitching->twins[h] != FEM_NONE)
            fem_sets_join(fans, h, sim_half_edge_next(stitching->twins[h]));
    c->vertex_count = fem_sets_number(fans, count);
    c->triangle_count = stitching->triangle_count;
    c->triangles = (uint32_t(*)[3])fans;
    c->twins = stitching->twins;
    c->sheet = stitching->sheet;
    /* Euler: V - E + F = 2. A torus beside a ball passes too, but is not convex. */
    c->whole = 2 * c->vertex_count == c->triangle_count + 4;
    c->rings = fem_groups_by_label(fans, count, c->vertex_count);
    c->sources = FEM_NEW(uint32_t, c->vertex_count);
    c->rest = FEM_NEW(fem_vec3, c->vertex_count);
    c->owned = FEM_NEW(uint8_t, c->triangle_count);
    for (size_t v = 0; v < c->vertex_count; v++) {
        uint32_t first = c->rings.members[c->rings.start[v]];
        c->sources[v] = stitching->corners[first];
        c->rest[v] = rest[c->sources[v]];
        c->owned[first / 3] |= (uint8_t)(1U << first % 3);
    }
    for (uint32_t h = 0; h < count; h++)
        if (h < c->twins[h])
            c->owned[h / 3] |= (uint8_t)(8U << h % 3);
}

static void fit_facet(sim_triangle_frame *facet, const fem_vec3 *points, const uint32_t corners[3])
{
    fem_vec3 a = points[corners[0]], b = points[corners[1]], c = points[corners[2]];
    fem_vec3 edges[3] = {fem_sub(b, a), fem_sub(c, b), fem_sub(a, c)};
    fem_vec3 normal = fem_cross(edges[0], edges[1]);
    double area = fem_length(normal);
    bool sound = area > SLIVER * (fem_dot(edges[0], edges[0]) + fem_dot(edges[1], edges[1]));
    facet->normal = normal = fem_scale(normal, sound ? 1 / area : 0);
    for (int k = 0; k < 3; k++) {
        double length = fem_length(edges[k]);
        facet->lengths[k] = (float)length;
        facet->wings[k] = fem_scale(fem_cross(normal, edges[k]), sound ? 1 / length : 0);
    }
}

/* The rim of a hole counts as a square edge. */
static void fit_bend(sim_collider *c, uint32_t half_edge)
{
    sim_triangle_frame *facet = &c->facets[half_edge / 3];
    float *bend = &facet->bends[half_edge % 3];
    uint32_t twin = c->twins[half_edge];
    if (twin == FEM_NONE) {
        *bend = 1;
        return;
    }
    sim_triangle_frame *other = &c->facets[twin / 3];
    float size = (float)(1 - fem_dot(facet->normal, other->normal));
    double rise = fem_dot(facet->normal, other->wings[twin % 3]);
    bool concave = rise > 0;
    if (size > 1 && fabsf(*bend) > SIM_BEND_FOLDED)
        concave = *bend < 0;
    else if (size > 1 && fabs(rise) < CLOSED_SINE)
        concave = !c->sheet;
    *bend = other->bends[twin % 3] = concave ? -size : size;
}

static void fit_facets(sim_collider *c, const fem_vec3 *points)
{
    for (size_t t = 0; t < c->triangle_count; t++)
        fit_facet(&c->facets[t], points, c->triangles[t]);
    float least = 0;
    for (uint32_t t = 0; t < c->triangle_count; t++)
        for (uint32_t k = 0; k < 3; k++)
            if (c->owned[t] & 8U << k) {
                fit_bend(c, 3 * t + k);
                least = FEM_MIN(least, c->facets[t].bends[k]);
            }
    c->convex = c->whole && least > -SIM_BEND_FLAT;
}

static void pack(sim_collider *c)
{
    for (size_t v = 0; v < (c->vertex_count + 3) / 4 * 4; v++)
        for (int i = 0; i < 3; i++)
            c->packed[v / 4][i][v % 4] = (float)c->points[FEM_MIN(v, c->vertex_count - 1)].at[i];
}

void sim_collider_fit(sim_collider *collider, const fem_threads *threads)
{
    if (collider->fitted)
        return;
    if (collider->quilt)
        sim_cluster_bvh_drape(collider->quilt, collider, NULL, NULL, threads);
    if (collider->packed)
        pack(collider);
    if (!collider->radii) {
        fit_facets(collider, collider->points);
        sim_bvh_fit(&collider->tree, collider->points, collider->moves,
                    (const uint32_t(*)[3])collider->triangles);
    }
    collider->fitted = true;
}

static void measure(sim_collider *c)
{
    fem_aabb box = fem_aabb_empty();
    fem_vec3 sum = fem_vec(0, 0, 0);
    double radius = 0, move = 0;
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        fem_vec3 from = c->points[v], to = sim_collider_point(c, v, 1);
        box.low = sim_lowest(box.low, sim_lowest(from, to));
        box.high = sim_highest(box.high, sim_highest(from, to));
        radius = fem_max(radius, fem_dot(from, from));
        sum = fem_add(sum, from);
        if (c->moves)
            move = fem_max(move, fem_dot(c->moves[v], c->moves[v]));
    }
    fem_vec3 pad = fem_vec(c->most_radius, c->most_radius, c->most_radius);
    c->box = c->vertex_count > 0 ? (fem_aabb){fem_sub(box.low, pad), fem_add(box.high, pad)}
                                 : (fem_aabb){0};
    c->middle = fem_scale(sum, 1 / fem_max((double)c->vertex_count, 1));
    c->longest_move = sqrt(move);
    c->radius = sqrt(radius) + c->longest_move + c->most_radius;
}

/* Whether a vertex strays far enough from its rest position for two walls to pass each other. */
static bool has_strayed(const sim_collider *c)
{
    double limit = fem_max(STRAY_SPACING * c->spacing, c->most_radius / 2) - c->longest_move;
    for (size_t v = 0; v < c->vertex_count; v++)
        if (fem_distance(c->points[v], c->rest[v]) > limit)
            return true;
    return false;
}

void sim_collider_load(sim_collider *collider, const sim_shape *shape, double step)
{
    if (shape->unchanged && shape->passive && collider->moves && collider->longest_move == 0)
        return;
    if (shape->self_collide && !collider->radii)
        sim_collider_measure_clearance(collider);
    if (!collider->moves)
        collider->moves = FEM_NEW(fem_vec3, collider->vertex_count);
    for (size_t v = 0; v < collider->vertex_count; v++) {
        uint32_t source = collider->sources[v];
        collider->points[v] = shape->vertices[source];
        collider->moves[v] = shape->vertex_velocities
                                 ? fem_scale(shape->vertex_velocities[source], step)
                                 : fem_vec(0, 0, 0);
    }
    measure(collider);
    collider->fitted = false;
    collider->may_fold =
        shape->self_collide &&
        (collider->radii ? has_strayed(collider) : sim_collider_may_fold(collider, shape->margin));
}

sim_collider *sim_collider_new_unplaced(const fem_vec3 *rest, size_t vertex_count,
                                        const uint32_t (*triangles)[3], size_t triangle_count)
{
    sim_collider *c = FEM_NEW(sim_collider, 1);
    sim_adjacency stitching = sim_adjacency_build(rest, vertex_count, triangles, triangle_count);
    weld(c, &stitching, rest);
    fem_free(stitching.corners);
    c->points = fem_copy(c->rest, c->vertex_count, sizeof *c->points);
    c->facets = FEM_NEW(sim_triangle_frame, c->triangle_count);
    if (c->vertex_count <= SIM_SMALL_MESH)
        c->packed = fem_alloc((c->vertex_count + 3) / 4, sizeof *c->packed);
    sim_bvh_build(&c->tree, c->points, (const uint32_t(*)[3])c->triangles, c->triangle_count);
    c->clearance = -1;
    return c;
}

void sim_collider_place(sim_collider *draft, const fem_vec3 *rest)
{
    sim_collider_reshape(draft, rest);
    double sum = 0;
    for (size_t t = 0; t < draft->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            sum += draft->facets[t].lengths[k];
    draft->spacing = sum / fem_max(3 * (double)draft->triangle_count, 1);
}

sim_collider *sim_collider_new(const fem_vec3 *rest, size_t vertex_count,
                               const uint32_t (*triangles)[3], size_t triangle_count)
{
    sim_collider *c = sim_collider_new_unplaced(rest, vertex_count, triangles, triangle_count);
    sim_collider_place(c, rest);
    return c;
}

void sim_collider_reshape(sim_collider *collider, const fem_vec3 *vertices)
{
    for (size_t v = 0; v < collider->vertex_count; v++) {
        collider->points[v] = vertices[collider->sources[v]];
        if (!collider->radii) /* a thin one tells the lips of its cracks by their rest positions */
            collider->rest[v] = collider->points[v];
    }
    measure(collider);
    collider->fitted = false;
    sim_collider_fit(collider, NULL);
    collider->convex_at_rest = collider->convex;
}

/* Pairs the half-edges between the same two vertices, as they come. */
static void pair_edges(sim_collider *c)
{
    fem_map waiting = {0};
    c->twins = FEM_NEW(uint32_t, 3 * c->triangle_count);
    for (uint32_t h = 0; h < 3 * c->triangle_count; h++) {
        uint32_t from = sim_collider_start(c, h), to = sim_collider_end(c, h);
        uint32_t *other = fem_map_at(&waiting, fem_edge_key(from, to));
        c->twins[h] = *other;
        if (*other != FEM_NONE)
            c->twins[*other] = h;
        *other = *other == FEM_NONE ? h : FEM_NONE;
        c->spacing += fem_distance(c->rest[from], c->rest[to]) / (3 * (double)c->triangle_count);
    }
    fem_map_free(&waiting);
}

sim_collider *sim_collider_new_thin(const fem_vec3 *rest, size_t vertex_count,
                                    const uint32_t (*triangles)[3], size_t triangle_count,
                                    const sim_thin_spec *wall)
{
    sim_collider *c = FEM_NEW(sim_collider, 1);
    c->vertex_count = vertex_count;
    c->triangle_count = triangle_count;
    c->sources = fem_sets_new(vertex_count);
    c->triangles = fem_copy(triangles, triangle_count, sizeof *triangles);
    c->rings = fem_groups_by_label(c->triangles[0], 3 * triangle_count, vertex_count);
    c->rest = fem_copy(rest, vertex_count, sizeof *rest);
    c->points = fem_copy(rest, vertex_count, sizeof *rest);
    c->radii = FEM_NEW(float, vertex_count);
    c->family = wall->family;
    c->home = wall->home;
    pair_edges(c);
    measure(c);
    for (size_t v = 0; v < vertex_count; v++) {
        c->radii[v] = (float)fem_max(wall->radii[v], LEAST_RADIUS * c->radius);
        c->most_radius = fem_max(c->most_radius, c->radii[v]);
        c->least_radius = v ? fem_min(c->least_radius, c->radii[v]) : c->radii[v];
    }
    measure(c);
    c->fitted = true;
    return c;
}

double sim_collider_lowest(const sim_collider *collider, fem_vec3 up)
{
    collider = sim_collider_in_full(collider);
    double lowest = HUGE_VAL;
    for (size_t v = 0; v < collider->vertex_count; v++)
        lowest = fem_min(lowest, fem_dot(up, collider->points[v]) -
                                     (collider->radii ? collider->radii[v] : 0));
    return lowest;
}

void sim_collider_free(sim_collider *collider)
{
    if (!collider)
        return;
    fem_free(collider->sources);
    fem_free(collider->triangles);
    fem_free(collider->twins);
    fem_groups_free(&collider->rings);
    fem_free(collider->owned);
    fem_free(collider->rest);
    fem_free(collider->points);
    fem_free(collider->moves);
    fem_free(collider->facets);
    fem_free(collider->packed);
    fem_free(collider->radii);
    sim_cluster_bvh_free(collider->quilt);
    sim_collider_free(collider->full);
    fem_free(collider->tree.items);
    fem_free(collider);
}
