/* Each pass ranks all edges and collapses the cheapest that share no vertex, so it needs no heap,
 * and a rejected edge is tried again when its surroundings have changed. */
#include "geometry/half_edge.h"
#include "import/repair/remesh.h"

static const double MIN_NORMAL_COSINE = 0.4; /* of the angle by which a normal may rotate */
/* The least quality that a collapse makes. */
static const double GOOD_QUALITY = 0.4, MIN_QUALITY = 0.02;
static const double LENGTH_WEIGHT = 1e-4;  /* ranks edges by length where the surface is flat */
static const double REGULARISATION = 1e-3; /* towards an edge's middle, if planes leave a choice */
static const double ROUNDING = 1e-14;      /* of an error, in squares of the mesh's size */
enum { MAX_STAGES = 24, MAX_PASSES = 200 };

/* The weighted sum of squared distances from planes: x^T A x + 2 b^T x + c. */
typedef struct {
    fem_mat3 a;
    fem_vec3 b;
    double c, weight;
} quadric;

typedef enum { FREE, FIXED /* absorbs others, but does not move */, LOCKED } mobility;

typedef struct {
    uint32_t keep, drop;
    fem_vec3 place;
} collapse;

typedef struct {
    fem_triangles *mesh;
    fem_simplify_options options;
    double min_quality, noise;
    fem_vec3 centre; /* the origin of the quadrics */
    quadric *quadrics;
    uint8_t *mobilities;
    size_t *stamps, stamp;
    fem_groups around; /* the half-edges at each vertex when the pass began */
} simplifier;

static quadric quadric_sum(const quadric *p, const quadric *q)
{
    return (quadric){fem_mat_add_scaled(p->a, 1, q->a), fem_add(p->b, q->b), p->c + q->c,
                     p->weight + q->weight};
}

static double mean_error(const simplifier *s, const quadric *q, fem_vec3 point)
{
    fem_vec3 x = fem_sub(point, s->centre);
    double sum = fem_dot(x, fem_add_scaled(fem_mat_apply(q->a, x), 2, q->b)) + q->c;
    return sum > s->noise * q->weight ? sum / q->weight : 0;
}

static void sum_quadrics(simplifier *s)
{
    for (size_t t = 0; t < s->mesh->triangle_count; t++) {
        fem_vec3 area = fem_triangle_area(s->mesh, t), normal = fem_unit(area);
        double offset = -fem_dot(normal, fem_sub(fem_triangle_corner(s->mesh, t, 0), s->centre));
        quadric plane = {fem_mat_outer(area, normal), fem_scale(area, offset),
                         fem_length(area) * offset * offset, fem_length(area)};
        for (int c = 0; c < 3; c++) {
            quadric *q = &s->quadrics[s->mesh->triangles[t][c]];
            *q = quadric_sum(q, &plane);
        }
    }
}

static void lock_vertices(simplifier *s)
{
    const fem_triangles *mesh = s->mesh;
    for (size_t v = 0; s->options.locked && v < mesh->vertex_count; v++)
        s->mobilities[v] = s->options.locked[v] ? FIXED : FREE;
    for (int end = 0; end < 6; end++) {
        double sign = end % 2 ? 1 : -1;
        size_t farthest = 0;
        for (size_t v = 1; v < mesh->vertex_count; v++)
            if (sign * mesh->positions[v].at[end / 2] >
                sign * mesh->positions[farthest].at[end / 2])
                farthest = v;
        s->mobilities[farthest] = FIXED;
    }
    uint32_t *rings = fem_triangles_edge_rings(mesh);
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
        if (fem_half_edge_twin(mesh, rings, edge) == FEM_NONE)
            s->mobilities[fem_half_edge_start(mesh, edge)] =
                s->mobilities[fem_half_edge_end(mesh, edge)] = LOCKED;
    fem_free(rings);
}

/* Finds where the joined vertex goes, and returns its error. */
static double place_vertex(collapse *c, const simplifier *s, uint32_t a, uint32_t b)
{
    const fem_vec3 *positions = s->mesh->positions;
    quadric q = quadric_sum(&s->quadrics[a], &s->quadrics[b]);
    *c = s->mobilities[b] == FREE ? (collapse){a, b, positions[a]} : (collapse){b, a, positions[b]};
    if (s->mobilities[c->keep] != FREE)
        return mean_error(s, &q, c->place);
    fem_vec3 middle = fem_scale(fem_add(positions[a], positions[b]), 0.5);
    fem_vec3 gradient = fem_add(fem_mat_apply(q.a, fem_sub(middle, s->centre)), q.b);
    fem_mat3 hessian = fem_mat_add_scaled(q.a, REGULARISATION * q.weight, fem_mat_identity());
    c->place = fem_sub(middle, fem_mat_apply(fem_mat_inverse(hessian), gradient));
    double least = mean_error(s, &q, c->place);
    if (least == 0 && mean_error(s, &q, middle) == 0) {
        c->place = middle;
        return 0;
    }
    for (int end = 0; end < 2; end++) { /* an end wins a tie: it is exactly on its corner */
        double error = mean_error(s, &q, positions[end ? b : a]);
        if (error <= least) {
            least = error;
            c->place = positions[end ? b : a];
        }
    }
    return least;
}

static bool is_removed(const uint32_t triangle[3])
{
    return triangle[0] == triangle[1];
}

/* The ends may share only the two vertices beside their edge, and a tetrahedron must stay one. */
static bool link_condition(simplifier *s, const collapse *c)
{
    size_t shared = 0, neighbours = 0;
    s->stamp++;
    for (int end = 0; end < 2; end++) {
        uint32_t v = end ? c->drop : c->keep;
        for (uint32_t i = s->around.start[v]; i < s->around.start[v + 1]; i++) {
            uint32_t edge = s->around.members[i];
            if (is_removed(s->mesh->triangles[edge / 3]))
                continue;
            size_t *stamp = &s->stamps[fem_half_edge_end(s->mesh, edge)];
            shared += *stamp == s->stamp;
            *stamp = s->stamp;
            neighbours++;
        }
    }
    return shared == 2 && neighbours > 6;
}

static bool keeps_shape(const simplifier *s, const collapse *c)
{
    const fem_triangles *mesh = s->mesh;
    double worst_before = 1, worst_after = 1;
    for (int end = 0; end < 2; end++) {
        uint32_t v = end ? c->drop : c->keep, other = end ? c->keep : c->drop;
        for (uint32_t i = s->around.start[v]; i < s->around.start[v + 1]; i++) {
            uint32_t edge = s->around.members[i];
            if (is_removed(mesh->triangles[edge / 3]))
                continue;
            uint32_t next = fem_half_edge_end(mesh, edge), apex = fem_half_edge_apex(mesh, edge);
            fem_vec3 old = mesh->positions[v], p = mesh->positions[next], q = mesh->positions[apex];
            double quality = fem_triangle_quality(old, p, q);
            worst_before = fem_min(worst_before, quality);
            if (next == other || apex == other)
                continue;
            fem_vec3 before = fem_cross(fem_sub(p, old), fem_sub(q, old));
            fem_vec3 after = fem_cross(fem_sub(p, c->place), fem_sub(q, c->place));
            if (quality > 1e-6 && fem_dot(before, after) <=
                                      MIN_NORMAL_COSINE * fem_length(before) * fem_length(after))
                return false;
            if (fem_distance(p, c->place) > fem_max(s->options.longest, fem_distance(p, old)))
                return false;
            worst_after = fem_min(worst_after, fem_triangle_quality(c->place, p, q));
        }
    }
    return worst_after >= fem_min(s->min_quality, 0.95 * worst_before);
}

static void apply(simplifier *s, const collapse *c)
{
    fem_triangles *mesh = s->mesh;
    for (uint32_t i = s->around.start[c->drop]; i < s->around.start[c->drop + 1]; i++) {
        uint32_t edge = s->around.members[i], *triangle = mesh->triangles[edge / 3];
        if (is_removed(triangle))
            continue;
        if (fem_half_edge_end(mesh, edge) == c->keep || fem_half_edge_apex(mesh, edge) == c->keep)
            fem_triangle_set(triangle, 0, 0, 0);
        else
            triangle[edge % 3] = c->keep;
    }
    mesh->positions[c->keep] = c->place;
    s->quadrics[c->keep] = quadric_sum(&s->quadrics[c->keep], &s->quadrics[c->drop]);
}

typedef struct {
    FEM_LIST(collapse) collapses;
    FEM_LIST(uint64_t) keys;
} candidates;

static bool is_wanted(const simplifier *s, uint32_t a, uint32_t b, size_t triangle_count)
{
    return triangle_count > s->options.budget ||
           fem_distance(s->mesh->positions[a], s->mesh->positions[b]) < s->options.shortest;
}

static candidates list_candidates(const simplifier *s)
{
    const fem_triangles *mesh = s->mesh;
    candidates list = {0};
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
        uint32_t a = fem_half_edge_start(mesh, edge), b = fem_half_edge_end(mesh, edge);
        if (a > b || s->mobilities[a] + s->mobilities[b] > FIXED ||
            !is_wanted(s, a, b, mesh->triangle_count))
            continue;
        collapse c;
        double error = place_vertex(&c, s, a, b);
        if (!(error <= s->options.tolerance * s->options.tolerance))
            continue;
        fem_vec3 span = fem_sub(mesh->positions[a], mesh->positions[b]);
        FEM_PUSH(list.collapses, c);
        /* Coarse ranks sort faster, and keep neighbours together in the cache. */
        FEM_PUSH(list.keys,
                 fem_float_key((error + LENGTH_WEIGHT * fem_dot(span, span)) / s->noise) >> 20);
    }
    return list;
}

static bool collapse_pass(simplifier *s)
{
    fem_triangles *mesh = s->mesh;
    candidates list = list_candidates(s);
    uint32_t *order = fem_order_by_key(list.keys.items, list.keys.count);
    bool *touched = FEM_NEW(bool, mesh->vertex_count);
    s->around = fem_half_edges_by_vertex(mesh);
    /* The costlier edges wait for a later pass, in which cheaper ones may have appeared. */
    size_t left = mesh->triangle_count, attempts = mesh->triangle_count / 2 + 1;
    for (size_t i = 0; i < list.keys.count && attempts > 0; i++) {
        const collapse *c = &list.collapses.items[order[i]];
        if (touched[c->keep] || touched[c->drop]) {
            attempts--;
        } else if (is_wanted(s, c->keep, c->drop, left) && link_condition(s, c) &&
                   keeps_shape(s, c)) {
            apply(s, c);
            touched[c->keep] = touched[c->drop] = true;
            left -= 2;
            attempts--;
        }
    }
    size_t before = mesh->triangle_count;
    mesh->triangle_count = 0;
    for (size_t t = 0; t < before; t++)
        if (!is_removed(mesh->triangles[t]))
            memmove(mesh->triangles[mesh->triangle_count++], mesh->triangles[t],
                    sizeof *mesh->triangles);
    fem_groups_free(&s->around);
    fem_free(touched);
    fem_free(order);
    fem_free(list.collapses.items);
    fem_free(list.keys.items);
    return before - left > before / 1000; /* else another pass would gain little */
}

static void run_stage(simplifier *s)
{
    for (int round = 0; round < 2; round++) {
        for (int pass = 0; pass < MAX_PASSES && collapse_pass(s); pass++)
            continue;
        fem_flip_edges(s->mesh, s->options.tolerance * (s->options.avoid_slivers ? 1 : 1e-3));
    }
}

void fem_simplify(fem_triangles *mesh, fem_simplify_options options)
{
    if (mesh->triangle_count == 0)
        return;
    fem_aabb bounds = fem_aabb_of(mesh->positions, mesh->vertex_count);
    simplifier s = {.mesh = mesh,
                    .options = options,
                    .min_quality = options.avoid_slivers ? GOOD_QUALITY : MIN_QUALITY,
                    .noise = ROUNDING * fem_dot(fem_aabb_size(bounds), fem_aabb_size(bounds)),
                    .centre = fem_aabb_centre(bounds),
                    .quadrics = FEM_NEW(quadric, mesh->vertex_count),
                    .mobilities = FEM_NEW(uint8_t, mesh->vertex_count),
                    .stamps = FEM_NEW(size_t, mesh->vertex_count)};
    sum_quadrics(&s);
    lock_vertices(&s);
    run_stage(&s);
    for (int stage = 1; stage < MAX_STAGES && s.options.tolerance < options.max_tolerance &&
                        mesh->triangle_count > options.budget;
         stage++) {
        s.options.shortest = 0; /* the looser limits serve only to meet the budget */
        s.options.tolerance = fem_min(1.5 * s.options.tolerance, options.max_tolerance);
        s.options.longest *= 1.1;
        s.min_quality *= 0.85;
        run_stage(&s);
    }
    fem_free(s.quadrics);
    fem_free(s.mobilities);
    fem_free(s.stamps);
    fem_triangles_drop_unused(mesh);
}
