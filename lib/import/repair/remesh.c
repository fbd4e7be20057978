#include "import/repair/remesh.h"

#include "geometry/half_edge.h"

static const double CREASE_COSINE = 0.8; /* an edge that is sharper than this is never flipped */
static const double MIN_GAIN = 1.05;     /* the least ratio of qualities for a flip */
static const double SLIVER = 1e-3;       /* a triangle of less quality has no normal to trust */
static const double FAIR_QUALITY = 0.2;  /* projection may lower the quality to this */
enum { MAX_FLIP_PASSES = 12 };

static double edge_length(const fem_triangles *mesh, uint32_t edge)
{
    return fem_distance(mesh->positions[fem_half_edge_start(mesh, edge)],
                        mesh->positions[fem_half_edge_end(mesh, edge)]);
}

static void split_edge(fem_builder *out, const fem_triangles *old, const uint32_t *rings,
                       uint32_t first, bool *touched)
{
    uint32_t middle = (uint32_t)out->positions.count, edge = first;
    FEM_PUSH(out->positions, fem_scale(fem_add(old->positions[fem_half_edge_start(old, edge)],
                                               old->positions[fem_half_edge_end(old, edge)]),
                                       0.5));
    do {
        out->corners.items[fem_half_edge_next(edge)] = middle;
        fem_builder_add(out, middle, fem_half_edge_end(old, edge), fem_half_edge_apex(old, edge));
        touched[edge / 3] = true;
    } while ((edge = rings[edge]) != first);
}

/* Longest-edge bisection, one edge for each triangle, which keeps the angles bounded. */
static void split_pass(fem_triangles *mesh, const fem_indices *edges, const uint64_t *keys)
{
    uint32_t *order = fem_order_by_key(keys, edges->count), *rings = fem_triangles_edge_rings(mesh);
    bool *touched = FEM_NEW(bool, mesh->triangle_count);
    fem_builder out = {0};
    fem_builder_append(&out, mesh);
    for (size_t i = edges->count; i-- > 0;) {
        uint32_t first = edges->items[order[i]], edge = first;
        while (!touched[edge / 3] && rings[edge] != first)
            edge = rings[edge];
        if (!touched[edge / 3])
            split_edge(&out, mesh, rings, first, touched);
    }
    fem_free(touched);
    fem_free(rings);
    fem_free(order);
    fem_triangles_free(mesh);
    *mesh = fem_builder_mesh(&out);
}

void fem_split_edges(fem_triangles *mesh, double longest)
{
    fem_indices edges = {0};
    FEM_LIST(uint64_t) keys = {0};
    do {
        edges.count = keys.count = 0;
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            uint32_t edge = 3 * t;
            for (uint32_t other = edge + 1; other < 3 * t + 3; other++)
                edge = edge_length(mesh, other) > edge_length(mesh, edge) ? other : edge;
            if (edge_length(mesh, edge) > longest) {
                FEM_PUSH(edges, edge);
                FEM_PUSH(keys, fem_float_key(edge_length(mesh, edge) / longest));
            }
        }
        if (edges.count > 0)
            split_pass(mesh, &edges, keys.items);
    } while (edges.count > 0);
    fem_free(edges.items);
    fem_free(keys.items);
}

/* The triangles (a, b, c) and (b, a, d) would become (c, a, d) and (d, b, c). */
static bool flip_helps(fem_vec3 a, fem_vec3 b, fem_vec3 c, fem_vec3 d, double tolerance)
{
    double before = fem_min(fem_triangle_quality(a, b, c), fem_triangle_quality(b, a, d));
    double after = fem_min(fem_triangle_quality(c, a, d), fem_triangle_quality(d, b, c));
    if (!(after > MIN_GAIN * before && after > SLIVER * SLIVER))
        return false;
    fem_vec3 normal = fem_unit(fem_cross(fem_sub(d, c), fem_sub(b, a)));
    fem_vec3 left = fem_unit(fem_cross(fem_sub(b, a), fem_sub(c, a)));
    fem_vec3 right = fem_unit(fem_cross(fem_sub(a, b), fem_sub(d, b)));
    fem_vec3 first = fem_unit(fem_cross(fem_sub(a, c), fem_sub(d, c)));
    fem_vec3 second = fem_unit(fem_cross(fem_sub(b, d), fem_sub(c, d)));
    return fabs(fem_dot(normal, fem_sub(c, a))) <= tolerance &&
           fem_dot(first, second) > CREASE_COSINE &&
           (before < SLIVER || fem_dot(left, right) > CREASE_COSINE);
}

static bool are_joined(const fem_triangles *mesh, const fem_groups *around, uint32_t a, uint32_t b)
{
    for (uint32_t i = around->start[a]; i < around->start[a + 1]; i++)
        if (fem_half_edge_end(mesh, around->members[i]) == b ||
            fem_half_edge_apex(mesh, around->members[i]) == b)
            return true;
    return false;
}

static size_t flip_pass(fem_triangles *mesh, double tolerance)
{
    uint32_t *rings = fem_triangles_edge_rings(mesh);
    fem_groups around = fem_half_edges_by_vertex(mesh);
    bool *touched = FEM_NEW(bool, mesh->vertex_count); /* what is known about these is stale */
    const fem_vec3 *at = mesh->positions;
    size_t count = 0;
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        uint32_t twin = fem_half_edge_twin(mesh, rings, edge);
        if (twin == FEM_NONE || twin < edge)
            continue;
        uint32_t a = fem_half_edge_start(mesh, edge), b = fem_half_edge_end(mesh, edge);
        uint32_t c = fem_half_edge_apex(mesh, edge), d = fem_half_edge_apex(mesh, twin);
        if (touched[c] || touched[d] || c == d ||
            !flip_helps(at[a], at[b], at[c], at[d], tolerance) || are_joined(mesh, &around, c, d))
            continue;
        fem_triangle_set(mesh->triangles[edge / 3], c, a, d);
        fem_triangle_set(mesh->triangles[twin / 3], d, b, c);
        touched[a] = touched[b] = touched[c] = touched[d] = true;
        count++;
    }
    fem_free(touched);
    fem_groups_free(&around);
    fem_free(rings);
    return count;
}

void fem_flip_edges(fem_triangles *mesh, double tolerance)
{
    for (int pass = 0; pass < MAX_FLIP_PASSES; pass++)
        if (flip_pass(mesh, tolerance) <= mesh->triangle_count / 2000)
            break;
}

typedef struct {
    const fem_triangles *target;
    fem_vec3 normal;
} facing;

/* The far side of a thin wall, and a part across a narrow gap, face the other way. */
static double facing_gap(const void *context, uint32_t t, fem_vec3 point)
{
    const facing *f = context;
    if (fem_dot(fem_triangle_area(f->target, t), f->normal) <= 0)
        return HUGE_VAL;
    fem_vec3 gap = fem_sub(fem_triangles_closest(f->target, t, point), point);
    return fem_dot(gap, gap);
}

/* Whether a vertex can go to a new place and neither fold nor flatten a triangle. */
static bool may_move(const fem_triangles *mesh, const fem_groups *around, size_t v, fem_vec3 to)
{
    fem_vec3 from = mesh->positions[v];
    for (uint32_t i = around->start[v]; i < around->start[v + 1]; i++) {
        uint32_t edge = around->members[i];
        fem_vec3 p = mesh->positions[fem_half_edge_end(mesh, edge)],
                 q = mesh->positions[fem_half_edge_apex(mesh, edge)];
        if (fem_dot(fem_triangle_area(mesh, edge / 3), fem_cross(fem_sub(p, to), fem_sub(q, to))) <
                0 ||
            fem_triangle_quality(to, p, q) <
                fem_min(FAIR_QUALITY, 0.7 * fem_triangle_quality(from, p, q)))
            return false;
    }
    return true;
}

uint32_t *fem_project(fem_triangles *mesh, const fem_triangle_bvh *target, double max_distance)
{
    fem_groups around = fem_half_edges_by_vertex(mesh);
    uint32_t *hits = FEM_NEW(uint32_t, mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        facing f = {.target = &target->mesh};
        for (uint32_t i = around.start[v]; i < around.start[v + 1]; i++)
            f.normal = fem_add(f.normal, fem_unit(fem_triangle_area(mesh, around.members[i] / 3)));
        hits[v] = fem_bvh_nearest(&target->tree, mesh->positions[v], max_distance, facing_gap, &f);
        if (hits[v] == FEM_NONE)
            continue;
        fem_vec3 closest = fem_triangles_closest(&target->mesh, hits[v], mesh->positions[v]);
        if (may_move(mesh, &around, v, closest))
            mesh->positions[v] = closest;
    }
    fem_groups_free(&around);
    return hits;
}
