/* Longest-edge bisection (Rivara, 1984). Whether an edge is split depends only on where its ends
 * are, so the triangles on its two sides agree, across UV seams and hard edges too, and no
 * T-junction arises. */
#include "skin/refinement.h"

#include "base/map.h"
#include "body/cracks.h"
#include "body/materials.h"
#include "body/vertex_attributes.h"
#include "geometry/triangles.h"
#include "skin/shell_skin.h"

#include <string.h>

/* How far an elastic body is taken to strain: as by a hard impact, or by its own weight. */
static const double IMPACT_SPEED = 10; /* [m/s] */
static const double GRAVITY = 9.81;    /* [m/s^2] */
static const double VISIBLE = 0.003;   /* the least deviation that shows, over the diagonal */
static const double SLACK = 1.001;     /* an edge as long as its element stays whole */
static const double AFFINE = 1e-5;     /* rounding of a quad's attributes and relative shape */

enum {
    MAX_TRIANGLES = 1 << 23,
    GROWTH = 64 /* by default, at most this many triangles for each triangle and element */
};

/* A point of the model's triangle that is being split. */
typedef struct {
    uint32_t vertex;
    fem_vec3 weights; /* of that triangle's corners */
} corner;
typedef FEM_LIST(corner) corner_list;

typedef struct {
    fem_vec3 position, weights;
    uint32_t source; /* the model's triangle */
} new_vertex;

typedef struct {
    uint32_t corners[3], source;
    bool starts_quad;
} new_triangle;

typedef struct {
    const fem_surface *model;
    double element_share;         /* of an element, between its nodes */
    double shortest;              /* no edge this short is split [m] */
    const fem_embedder *elements; /* or NULL; nor is an edge that is no longer than its element */
    size_t budget;                /* of new vertices, and of triangles */

    uint32_t source;
    fem_map midpoints; /* by the vertices at the ends of the edge */
    FEM_LIST(new_vertex) vertices;
    FEM_LIST(new_triangle) triangles;
    corner_list sides[2];
} refiner;

static bool over_budget(const refiner *r)
{
    return FEM_MAX(r->vertices.count, r->triangles.count) > r->budget;
}

static fem_vec3 position_of(const refiner *r, corner c)
{
    size_t own = r->model->vertex_count;
    return c.vertex < own ? r->model->positions[c.vertex]
                          : r->vertices.items[c.vertex - own].position;
}

static double length_of(const refiner *r, corner a, corner b)
{
    return fem_distance(position_of(r, a), position_of(r, b));
}

static fem_vec3 middle_of(const refiner *r, corner a, corner b)
{
    return fem_scale(fem_add(position_of(r, a), position_of(r, b)), 0.5);
}

static double element_size(const fem_embedder *elements, fem_vec3 point)
{
    const fem_mesh *mesh = &elements->mesh;
    uint32_t element = mesh->face_count ? fem_embed_on_face(elements, point).face
                                        : fem_embed(elements, point, NULL, NULL);
    if (element == FEM_NONE)
        return HUGE_VAL;
    const uint32_t *nodes = fem_mesh_element(mesh, element);
    double longest = 0;
    for (int i = 1; i < fem_face_size(nodes); i++)
        for (int k = 0; k < i; k++)
            longest = fem_max(longest, fem_distance(mesh->nodes[nodes[i]], mesh->nodes[nodes[k]]));
    return longest;
}

static bool must_split(const refiner *r, corner a, corner b)
{
    double length = length_of(r, a, b);
    if (!(length > SLACK * r->shortest) || over_budget(r))
        return false;
    fem_vec3 middle = middle_of(r, a, b);
    /* Far from the origin, rounding can leave no point between the ends. */
    if (!(fem_max(fem_distance(middle, position_of(r, a)),
                  fem_distance(middle, position_of(r, b))) < 0.75 * length))
        return false;
    return !r->elements || length > SLACK * r->element_share * element_size(r->elements, middle);
}

static corner midpoint(refiner *r, corner a, corner b)
{
    corner middle = {.weights = fem_scale(fem_add(a.weights, b.weights), 0.5)};
    uint32_t *known = fem_map_at(&r->midpoints, fem_edge_key(a.vertex, b.vertex));
    if (*known == FEM_NONE) {
        *known = (uint32_t)(r->model->vertex_count + r->vertices.count);
        new_vertex made = {middle_of(r, a, b), middle.weights, r->source};
        FEM_PUSH(r->vertices, made);
    }
    middle.vertex = *known;
    return middle;
}

static void add_triangle(refiner *r, corner a, corner b, corner c)
{
    FEM_PUSH(r->triangles, (new_triangle){{a.vertex, b.vertex, c.vertex}, r->source, false});
}

/* Adds the points of an edge in order, but for its last. */
static void split_edge(refiner *r, corner_list *points, corner from, corner to)
{
    if (!must_split(r, from, to)) {
        FEM_PUSH(*points, from);
        return;
    }
    corner middle = midpoint(r, from, to);
    split_edge(r, points, from, middle);
    split_edge(r, points, middle, to);
}

/* A triangle whose base is short becomes one strip. Bisection would make three slivers of half the
 * length from each, and so far too many on a cylinder. */
static void split_as_strip(refiner *r, corner left, corner right, corner apex)
{
    r->sides[0].count = r->sides[1].count = 0;
    split_edge(r, &r->sides[0], left, apex);
    split_edge(r, &r->sides[1], right, apex);
    const corner *a = r->sides[0].items, *last_a = a + r->sides[0].count - 1;
    const corner *b = r->sides[1].items, *last_b = b + r->sides[1].count - 1;
    while (a < last_a || b < last_b) {
        bool on_left =
            b == last_b || (a < last_a && length_of(r, a[1], *b) < length_of(r, *a, b[1]));
        add_triangle(r, *a, *b, on_left ? a[1] : b[1]);
        a += on_left;
        b += !on_left;
    }
    add_triangle(r, *a, *b, apex);
}

static void split_triangle(refiner *r, const corner c[3])
{
    int longest = 0, whole = 0, split_count = 0;
    double most = 0;
    for (int i = 0; i < 3; i++) {
        if (!must_split(r, c[i], c[(i + 1) % 3])) {
            whole = i;
            continue;
        }
        split_count++;
        double length = length_of(r, c[i], c[(i + 1) % 3]);
        longest = length > most ? i : longest;
        most = fem_max(most, length);
    }
    if (split_count == 0) {
        add_triangle(r, c[0], c[1], c[2]);
    } else if (split_count == 2) {
        split_as_strip(r, c[whole], c[(whole + 1) % 3], c[(whole + 2) % 3]);
    } else {
        corner from = c[longest], to = c[(longest + 1) % 3], apex = c[(longest + 2) % 3];
        corner middle = midpoint(r, from, to);
        split_triangle(r, (corner[]){from, middle, apex});
        split_triangle(r, (corner[]){middle, to, apex});
    }
}

/* Halves it between opposite sides while both are too long, and then turns to triangles. */
static void split_quad(refiner *r, const corner c[4])
{
    bool split[4];
    for (int i = 0; i < 4; i++)
        split[i] = must_split(r, c[i], c[(i + 1) % 4]);
    for (int i = 0; i < 2; i++)
        if (split[i] && split[i + 2]) {
            corner near = midpoint(r, c[i], c[i + 1]), far = midpoint(r, c[i + 2], c[(i + 3) % 4]);
            split_quad(r, (corner[]){c[i], near, far, c[(i + 3) % 4]});
            split_quad(r, (corner[]){near, c[i + 1], c[i + 2], far});
            return;
        }
    if (split[0] || split[1] || split[2] || split[3]) {
        split_triangle(r, c);
        split_triangle(r, (corner[]){c[0], c[2], c[3]});
        return;
    }
    add_triangle(r, c[0], c[1], c[2]);
    r->triangles.items[r->triangles.count - 1].starts_quad = true;
    add_triangle(r, c[0], c[2], c[3]);
}

/* Whether a quad can be treated as one face: it needs no splitting, or its shape and attributes are
 * affine, so that splitting across its diagonal changes neither. */
static bool stays_quad(const refiner *r, const corner c[4])
{
    const fem_surface *model = r->model;
    const uint32_t t = r->source, *second = model->triangles[t + 1];
    if (second[0] != c[0].vertex || second[1] != c[2].vertex ||
        model->triangle_materials[t] != model->triangle_materials[t + 1])
        return false;
    bool split = false;
    for (int i = 0; i < 4; i++)
        split |= must_split(r, c[i], c[(i + 1) % 4]);
    if (!split)
        return true;
    fem_attributes middles[2];
    for (int i = 0; i < 2; i++)
        middles[i] = fem_attributes_blend(model, (uint32_t[]){c[i].vertex, c[i + 2].vertex},
                                          (double[]){0.5, 0.5}, 2);
    return fem_attributes_distance(&middles[0], &middles[1]) < AFFINE &&
           fem_distance(middle_of(r, c[0], c[2]), middle_of(r, c[1], c[3])) <
               AFFINE * length_of(r, c[0], c[2]);
}

/* Starts afresh. False if it runs over the budget. */
static bool split_all(refiner *r)
{
    const fem_surface *model = r->model;
    fem_map_free(&r->midpoints);
    r->midpoints = (fem_map){0};
    r->vertices.count = r->triangles.count = 0;
    for (r->source = 0; r->source < model->triangle_count && !over_budget(r); r->source++) {
        const uint32_t *v = model->triangles[r->source];
        bool quad = model->starts_quad && model->starts_quad[r->source];
        corner c[4] = {{v[0], fem_vec(1, 0, 0)},
                       {v[1], fem_vec(0, 1, 0)},
                       {v[2], fem_vec(0, 0, 1)},
                       {quad ? model->triangles[r->source + 1][2] : 0, fem_vec(1, -1, 1)}};
        if (quad && stays_quad(r, c)) {
            split_quad(r, c);
            r->source++;
        } else {
            split_triangle(r, c);
        }
    }
    return !over_budget(r);
}

static fem_surface refined_surface(const refiner *r, fem_pool *pool)
{
    const fem_surface *model = r->model;
    size_t own = model->vertex_count, count = r->triangles.count;
    fem_surface made = *model;
    fem_surface_reserve(&made, pool, own + r->vertices.count, count, model->uvs != NULL);
    made.vertex_count = own + r->vertices.count;
    for (size_t v = 0; v < made.vertex_count; v++) {
        const new_vertex *added = v < own ? NULL : &r->vertices.items[v - own];
        fem_attributes attributes =
            added
                ? fem_attributes_blend(model, model->triangles[added->source], added->weights.at, 3)
                : fem_attributes_of_vertex(model, v);
        made.positions[v] = added ? added->position : model->positions[v];
        fem_attributes_store(&made, v, &attributes);
    }
    made.triangle_count = count;
    made.starts_quad = model->starts_quad ? FEM_TAKE(pool, uint8_t, count) : NULL;
    for (size_t t = 0; t < count; t++) {
        uint32_t source = r->triangles.items[t].source;
        memcpy(made.triangles[t], r->triangles.items[t].corners, sizeof *made.triangles);
        made.triangle_materials[t] = model->triangle_materials[source];
        if (made.triangle_parts)
            made.triangle_parts[t] = model->triangle_parts[source];
        if (made.starts_quad)
            made.starts_quad[t] = r->triangles.items[t].starts_quad;
    }
    return made;
}

/* The longest edge that follows a stiff solid well enough [m], or 0 if the solid can dent.
 *
 *   strain = max(v / sqrt(E / rho), rho g L^2 / (E t))     t = 2 volume / area: the thickness
 *
 * A dent is about strain t deep. Bending has the curvature 2 strain / t, from which an edge of
 * length l deviates by l^2 strain / (4 t). */
static double longest_stiff_edge(const fem_surface *surface, const fem_mesh *mesh,
                                 const fem_materials *materials)
{
    double area = fem_triangles_area(&FEM_TRIANGLES_OF(*surface)), strain = 0;
    double size = fem_aabb_diagonal(fem_aabb_of(surface->positions, surface->vertex_count));
    double thickness = 2 * fem_tets_volume(mesh) / area, visible = VISIBLE * size;
    for (size_t i = 0; i < materials->count; i++) {
        const fem_material *material = &materials->table[i];
        if (material->yield > 0 || material->creep > 0)
            return 0;
        double compliance = material->density / material->young;
        strain = fem_max(strain, fem_max(IMPACT_SPEED * sqrt(compliance),
                                         compliance * GRAVITY * size * size / thickness));
    }
    return strain * thickness < visible ? sqrt(4 * visible * thickness / strain) : 0;
}

static fem_status refine_to_elements(refiner *r, const fem_body *body, fem_error *err)
{
    fem_mesh mesh;
    fem_materials materials;
    fem_error ignored; /* a body with no material yet may be given any */
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    bool assembled = body->kind == FEM_SOLID &&
                     fem_body_get(body, &fem_materials_chunk, &materials, &ignored) == FEM_OK;
    r->element_share = (assembled ? materials.order : mesh.order) == 2 ? 0.5 : 1;
    r->shortest = r->element_share * mesh.cell_size;
    if (assembled)
        r->shortest = fem_max(r->shortest, longest_stiff_edge(r->model, &mesh, &materials));
    fem_embedder elements = {0};
    if (mesh.cell_size == 0) {
        elements = fem_embedder_build(&mesh);
        r->elements = &elements;
    }
    size_t count = r->model->triangle_count;
    r->budget = FEM_MIN(GROWTH * (count + fem_mesh_element_count(&mesh)), count + MAX_TRIANGLES);
    double size = fem_aabb_diagonal(fem_aabb_of(r->model->positions, r->model->vertex_count));
    while (!split_all(r))
        r->shortest = fem_max(2 * r->shortest, VISIBLE * size);
    fem_embedder_free(&elements);
    r->elements = NULL;
    return FEM_OK;
}

static fem_status refine_to_length(refiner *r, double length, const fem_body *body, fem_error *err)
{
    r->shortest = length;
    r->budget = r->model->triangle_count + MAX_TRIANGLES;
    double fewest = 2 * fem_triangles_area(&FEM_TRIANGLES_OF(*r->model)) / (length * length);
    if (fewest > (double)r->budget || !split_all(r))
        return fem_fail(err, FEM_USAGE,
                        "edges of %g m would add over %d triangles to body '%s': give --refine a "
                        "greater length",
                        length, MAX_TRIANGLES, body->name);
    return FEM_OK;
}

/* Cutting splits long edges itself, a shell's own surface has its faces, and a vertex that follows
 * its nearest node gains nothing from more neighbours. */
static bool refines_by_default(const fem_body *body, const fem_skin_options *options)
{
    return !fem_body_has(body, &fem_cracks_chunk) && options->method != FEM_SKIN_NEAREST &&
           (body->kind == FEM_SOLID || options->foreign);
}

fem_status fem_skin_refine(fem_surface *surface, fem_pool *pool, const fem_body *body,
                           const fem_skin_options *options, fem_error *err)
{
    refiner r = {.model = surface};
    fem_status status = FEM_OK;
    if (options->longest_edge == 0 && refines_by_default(body, options))
        status = refine_to_elements(&r, body, err);
    else if (options->longest_edge > 0 && isfinite(options->longest_edge))
        status = refine_to_length(&r, options->longest_edge, body, err);
    if (status == FEM_OK && r.vertices.count > 0)
        *surface = refined_surface(&r, pool);
    fem_map_free(&r.midpoints);
    fem_free(r.vertices.items);
    fem_free(r.triangles.items);
    fem_free(r.sides[0].items);
    fem_free(r.sides[1].items);
    return status;
}
