#include "collide/collider.h"

#include "base/map.h"
#include "collide/cluster_bvh.h"

/* Below this sine the normals of a fold are taken as exactly opposed. */
static const double CLOSED_SINE = 1e-5;

/* A triangle with a smaller ratio of width to length gets no normal. */
static const double SLIVER = 1e-9;

/* A thin shape displaced by less than this fraction of its edge length cannot self-collide. */
static const double RIGID_DISPLACEMENT = 0.02;

/* Single precision needs a wall's radius to be at least this fraction of the bounding radius. */
static const double MIN_RADIUS = 2e-5;

/* Each fan of triangles is one vertex, so vertices that merely coincide stay distinct. */
static void weld(sim_collider *c, const sim_adjacency *adjacency, const fem_vec3 *rest)
{
    size_t count = 3 * adjacency->triangle_count;
    uint32_t *fans = fem_sets_new(count);
    for (uint32_t h = 0; h < count; h++)
        if (adjacency->twins[h] != FEM_NONE)
            fem_sets_join(fans, h, sim_half_edge_next(adjacency->twins[h]));
    c->vertex_count = fem_sets_number(fans, count);
    c->triangle_count = adjacency->triangle_count;
    c->triangles = (uint32_t(*)[3])fans;
    c->twins = adjacency->twins;
    c->sheet = adjacency->sheet;
    /* Euler: V - E + F = 2. A torus beside a ball passes too, but is not convex. */
    c->genus_zero = 2 * c->vertex_count == c->triangle_count + 4;
    c->rings = fem_groups_by_label(fans, count, c->vertex_count);
    c->sources = FEM_NEW(uint32_t, c->vertex_count);
    c->rest = FEM_NEW(fem_vec3, c->vertex_count);
    c->owned = FEM_NEW(uint8_t, c->triangle_count);
    for (size_t v = 0; v < c->vertex_count; v++) {
        uint32_t first = c->rings.members[c->rings.start[v]];
        c->sources[v] = adjacency->corners[first];
        c->rest[v] = rest[c->sources[v]];
        c->owned[first / 3] |= (uint8_t)(1U << first % 3);
    }
    for (uint32_t h = 0; h < count; h++)
        if (h < c->twins[h])
            c->owned[h / 3] |= (uint8_t)(8U << h % 3);
}

static void fit_facet(sim_facet *facet, const fem_vec3 *points, const uint32_t corners[3])
{
    fem_vec3 a = points[corners[0]], b = points[corners[1]], c = points[corners[2]];
    fem_vec3 edges[3] = {fem_sub(b, a), fem_sub(c, b), fem_sub(a, c)};
    fem_vec3 normal = fem_cross(edges[0], edges[1]);
    double area = fem_length(normal);
    bool valid = area > SLIVER * (fem_dot(edges[0], edges[0]) + fem_dot(edges[1], edges[1]));
    facet->normal = normal = fem_scale(normal, valid ? 1 / area : 0);
    for (int k = 0; k < 3; k++) {
        double length = fem_length(edges[k]);
        facet->lengths[k] = (float)length;
        facet->edge_normals[k] = fem_scale(fem_cross(normal, edges[k]), valid ? 1 / length : 0);
    }
}

/* A boundary edge counts as a right angle. */
static void fit_dihedral(sim_collider *c, uint32_t half_edge)
{
    sim_facet *facet = &c->facets[half_edge / 3];
    float *dihedral = &facet->dihedrals[half_edge % 3];
    uint32_t twin = c->twins[half_edge];
    if (twin == FEM_NONE) {
        *dihedral = 1;
        return;
    }
    sim_facet *other = &c->facets[twin / 3];
    float size = (float)(1 - fem_dot(facet->normal, other->normal));
    double rise = fem_dot(facet->normal, other->edge_normals[twin % 3]);
    bool concave = rise > 0;
    int8_t *fold = &facet->folds[half_edge % 3];
    if (size > 1 && *fold != 0)
        concave = *fold < 0;
    else if (size > 1 && fabs(rise) < CLOSED_SINE)
        concave = !c->sheet;
    *dihedral = other->dihedrals[twin % 3] = concave ? -size : size;
    if (!c->moves && size > SIM_FOLDED_EDGE)
        *fold = concave ? -1 : 1;
}

static void fit_facets(sim_collider *c)
{
    for (size_t t = 0; t < c->triangle_count; t++)
        fit_facet(&c->facets[t], c->points, c->triangles[t]);
    float min = 0;
    for (uint32_t t = 0; t < c->triangle_count; t++)
        for (uint32_t k = 0; k < 3; k++)
            if (c->owned[t] & 8U << k) {
                fit_dihedral(c, 3 * t + k);
                min = FEM_MIN(min, c->facets[t].dihedrals[k]);
            }
    c->convex = c->genus_zero && min > -SIM_FLAT_EDGE;
}

void sim_collider_fit(sim_collider *c, const fem_threads *threads)
{
    if (c->fitted)
        return;
    if (c->cluster_bvh)
        sim_cluster_bvh_refit(c->cluster_bvh, c, NULL, NULL, threads);
    for (size_t v = 0; c->packed && v < (c->vertex_count + 3) / 4 * 4; v++)
        for (int i = 0; i < 3; i++)
            c->packed[v / 4][i][v % 4] = (float)c->points[FEM_MIN(v, c->vertex_count - 1)].at[i];
    if (!c->radii) {
        fit_facets(c);
        sim_bvh_fit(&c->tree, c->points, c->moves, (const uint32_t(*)[3])c->triangles);
    }
    c->fitted = true;
}

static void measure(sim_collider *c)
{
    fem_aabb box = fem_aabb_empty();
    fem_vec3 sum = fem_vec(0, 0, 0);
    double radius = 0, move = 0;
    for (uint32_t v = 0; v < c->vertex_count; v++) {
        fem_vec3 from = c->points[v], to = sim_collider_point(c, v, 1);
        box.low = sim_vec_min(box.low, sim_vec_min(from, to));
        box.high = sim_vec_max(box.high, sim_vec_max(from, to));
        radius = fem_max(radius, fem_dot(from, from));
        sum = fem_add(sum, from);
        if (c->moves)
            move = fem_max(move, fem_dot(c->moves[v], c->moves[v]));
    }
    fem_vec3 pad = sim_vec_all(c->max_radius);
    c->box = c->vertex_count > 0 ? (fem_aabb){fem_sub(box.low, pad), fem_add(box.high, pad)}
                                 : (fem_aabb){0};
    c->centroid = fem_scale(sum, 1 / fem_max((double)c->vertex_count, 1));
    c->max_move = sqrt(move);
    c->radius = sqrt(radius) + c->max_move + c->max_radius;
}

/* Whether a vertex is displaced enough for two parts of the wall to collide. */
static bool has_deformed(const sim_collider *c)
{
    double limit = fem_max(RIGID_DISPLACEMENT * c->edge_length, c->max_radius / 2) - c->max_move;
    for (size_t v = 0; v < c->vertex_count; v++)
        if (fem_distance(c->points[v], c->rest[v]) > limit)
            return true;
    return false;
}

void sim_collider_load(sim_collider *c, const sim_shape *shape, double step)
{
    if (shape->unchanged && shape->passive && c->moves && c->max_move == 0)
        return;
    if (shape->self_collide && !c->radii)
        sim_collider_measure_clearance(c);
    if (!c->moves)
        c->moves = FEM_NEW(fem_vec3, c->vertex_count);
    for (size_t v = 0; v < c->vertex_count; v++) {
        uint32_t source = c->sources[v];
        c->points[v] = shape->vertices[source];
        c->moves[v] = shape->vertex_velocities ? fem_scale(shape->vertex_velocities[source], step)
                                               : fem_vec(0, 0, 0);
    }
    measure(c);
    c->fitted = false;
    c->may_fold = shape->self_collide &&
                  (c->radii ? has_deformed(c) : sim_collider_may_fold(c, shape->margin));
}

sim_collider *sim_collider_new_unplaced(const fem_vec3 *rest, size_t vertex_count,
                                        const uint32_t (*triangles)[3], size_t triangle_count,
                                        bool is_solid)
{
    sim_collider *c = FEM_NEW(sim_collider, 1);
    sim_adjacency adjacency =
        sim_adjacency_build(rest, vertex_count, triangles, triangle_count, is_solid);
    weld(c, &adjacency, rest);
    fem_free(adjacency.corners);
    c->points = fem_copy(c->rest, c->vertex_count, sizeof *c->points);
    c->facets = FEM_NEW(sim_facet, c->triangle_count);
    if (c->vertex_count <= SIM_SMALL_MESH)
        c->packed = fem_alloc((c->vertex_count + 3) / 4, sizeof *c->packed);
    sim_bvh_build(&c->tree, c->points, (const uint32_t(*)[3])c->triangles, c->triangle_count);
    c->clearance = -1;
    return c;
}

void sim_collider_place(sim_collider *c, const fem_vec3 *rest)
{
    sim_collider_reshape(c, rest);
    double sum = 0;
    for (size_t t = 0; t < c->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            sum += c->facets[t].lengths[k];
    c->edge_length = sum / fem_max(3 * (double)c->triangle_count, 1);
}

sim_collider *sim_collider_new(const fem_vec3 *rest, size_t vertex_count,
                               const uint32_t (*triangles)[3], size_t triangle_count)
{
    sim_collider *c =
        sim_collider_new_unplaced(rest, vertex_count, triangles, triangle_count, false);
    sim_collider_place(c, rest);
    return c;
}

void sim_collider_reshape(sim_collider *c, const fem_vec3 *vertices)
{
    for (size_t v = 0; v < c->vertex_count; v++) {
        c->points[v] = vertices[c->sources[v]];
        if (!c->radii) /* a thin one finds its cracks' flanks by their rest positions */
            c->rest[v] = c->points[v];
    }
    measure(c);
    c->fitted = false;
    sim_collider_fit(c, NULL);
    c->convex_at_rest = c->convex;
}

/* Pairs the half-edges between the same two vertices, in order of appearance. */
static void pair_edges(sim_collider *c)
{
    fem_map pending = {0};
    c->twins = FEM_NEW(uint32_t, 3 * c->triangle_count);
    for (uint32_t h = 0; h < 3 * c->triangle_count; h++) {
        uint32_t from = sim_collider_start(c, h), to = sim_collider_end(c, h);
        uint32_t *other = fem_map_at(&pending, fem_edge_key(from, to));
        c->twins[h] = *other;
        if (*other != FEM_NONE)
            c->twins[*other] = h;
        *other = *other == FEM_NONE ? h : FEM_NONE;
        c->edge_length +=
            fem_distance(c->rest[from], c->rest[to]) / (3 * (double)c->triangle_count);
    }
    fem_map_free(&pending);
}

sim_collider *sim_collider_new_thin(const fem_vec3 *rest, size_t vertex_count,
                                    const uint32_t (*triangles)[3], size_t triangle_count,
                                    const sim_thin_spec *spec)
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
    c->body_id = spec->body_id;
    c->rest_origin = spec->rest_origin;
    pair_edges(c);
    measure(c);
    for (size_t v = 0; v < vertex_count; v++) {
        c->radii[v] = (float)fem_max(spec->radii[v], MIN_RADIUS * c->radius);
        c->max_radius = fem_max(c->max_radius, c->radii[v]);
        c->min_radius = v ? fem_min(c->min_radius, c->radii[v]) : c->radii[v];
    }
    measure(c);
    c->fitted = true;
    return c;
}

double sim_collider_edge_length(const sim_collider *collider)
{
    return collider->edge_length;
}

void sim_collider_free(sim_collider *c)
{
    if (!c)
        return;
    fem_free(c->sources);
    fem_free(c->triangles);
    fem_free(c->twins);
    fem_groups_free(&c->rings);
    fem_free(c->owned);
    fem_free(c->rest);
    fem_free(c->points);
    fem_free(c->moves);
    fem_free(c->facets);
    fem_free(c->packed);
    fem_free(c->radii);
    sim_cluster_bvh_free(c->cluster_bvh);
    sim_collider_free(c->full);
    fem_free(c->tree.items);
    fem_free(c);
}
