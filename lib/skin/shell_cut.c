/* Each triangle of the skin belongs to the face nearest its centroid. The corners at one point form
 * a fan as far as their faces never separate, and each fan gets vertices of its own. */
#include "skin/shell_skin.h"

#include "base/map.h"

#include "body/shell_adjacency.h"
#include "geometry/half_edge.h"
#include "geometry/weld.h"
#include "skin/attributes.h"

#include <string.h>

/* The mitre limit: at a sharp fold the wall is at most this many times as thick. */
static const double MAX_MITRE = 2;
/* A rim is shaded smoothly where it turns by less than twice the angle of this cosine. */
static const double SMOOTH_RIM = 0.85;
static const double SAME_DISTANCE = 1e-7; /* of the body's diagonal */

/* A point of the model, shared by all its fans. */
typedef struct {
    fem_face_point host;
    fem_vec3 normal;
    double area;
} site;

typedef struct {
    fem_surface model;
    const fem_mesh *mesh, *torn;
    uint32_t *pieces; /* by node of `torn` */
    double tolerance; /* [m] */

    fem_triangles welded; /* its vertices are the sites */
    site *sites;
    uint32_t *owners;          /* the face of each triangle */
    bool *flipped;             /* it is wound against that face */
    uint32_t *rings;           /* by half-edge */
    uint32_t *fans;            /* by corner: the lowest of its fan */
    fem_face_point *fan_hosts; /* by that corner: on the nearest face of the fan */
    fem_vec3 *rim_normals;     /* likewise: the sum over its rims */

    fem_skin *skin;
    double tile;
    fem_pool pool;
} cutter;

static uint32_t site_of(const cutter *c, uint32_t corner)
{
    return c->welded.triangles[corner / 3][corner % 3];
}

static void find_owners(cutter *c, const fem_embedder *embedder)
{
    for (size_t s = 0; s < c->welded.vertex_count; s++)
        c->sites[s].host = fem_embed_on_face(embedder, c->welded.positions[s]);
    for (size_t t = 0; t < c->welded.triangle_count; t++) {
        fem_vec3 area = fem_triangle_area(&c->welded, t);
        c->owners[t] = fem_embed_on_face(embedder, fem_triangle_centre(&c->welded, t)).face;
        c->flipped[t] =
            fem_dot(area, fem_face_area(c->mesh->nodes, c->mesh->faces[c->owners[t]])) < 0;
        for (int k = 0; k < 3; k++) {
            site *at = &c->sites[c->welded.triangles[t][k]];
            at->normal = fem_add_scaled(at->normal, c->flipped[t] ? -1 : 1, area);
            at->area += fem_length(area);
        }
    }
}

static bool stay_joined(const cutter *c, uint32_t a, uint32_t b)
{
    return c->pieces[c->torn->faces[a][0]] == c->pieces[c->torn->faces[b][0]] &&
           fem_faces_still_joined(c->mesh, c->torn, a, b);
}

static void find_fans(cutter *c)
{
    size_t count = 3 * c->welded.triangle_count;
    for (uint32_t edge = 0; edge < count; edge++)
        for (uint32_t other = c->rings[edge]; other != edge; other = c->rings[other]) {
            if (!stay_joined(c, c->owners[edge / 3], c->owners[other / 3]))
                continue;
            bool alike = site_of(c, edge) == site_of(c, other);
            fem_sets_join(c->fans, edge, alike ? other : fem_half_edge_next(other));
            fem_sets_join(c->fans, fem_half_edge_next(edge),
                          alike ? fem_half_edge_next(other) : other);
        }
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t fan = c->fans[corner] = fem_sets_find(c->fans, corner);
        fem_face_point own = fem_face_project(c->mesh, c->owners[corner / 3],
                                              c->welded.positions[site_of(c, corner)]);
        if (fan == corner || own.distance < c->fan_hosts[fan].distance)
            c->fan_hosts[fan] = own;
    }
}

/* `level` is 0 for a single sheet, 1 for the outside of a wall and -1 for its inside. */
static fem_vec3 wall_point(const cutter *c, uint32_t corner, int level)
{
    const fem_mesh *mesh = c->mesh;
    const site *at = &c->sites[site_of(c, corner)];
    const uint32_t *face = mesh->faces[at->host.face];
    fem_vec3 point = c->welded.positions[site_of(c, corner)];
    if (mesh->inner && level < 0)
        return fem_add(point, fem_sub(fem_face_interpolate(mesh->inner, face, at->host.weights),
                                      fem_face_interpolate(mesh->nodes, face, at->host.weights)));
    double thickness = 0;
    for (int i = 0; i < fem_face_size(face) && !mesh->inner; i++)
        thickness += at->host.weights[i] * mesh->thickness[face[i]];
    double flatness = at->area > 0 ? fem_length(at->normal) / at->area : 1;
    return fem_add_scaled(point, level * thickness / 2 / fem_max(flatness, 1 / MAX_MITRE),
                          fem_unit(at->normal));
}

static uint32_t add_vertex(cutter *c, uint32_t corner, int level, fem_attributes attributes)
{
    fem_skin *skin = c->skin;
    fem_surface *made = &skin->surface;
    uint32_t v = (uint32_t)made->vertex_count++;
    const fem_face_point *own = &c->fan_hosts[c->fans[corner]];
    const fem_face_point *host = &c->sites[site_of(c, corner)].host;
    host = own->distance <= host->distance + c->tolerance ? own : host;
    made->positions[v] = wall_point(c, corner, level);
    fem_attributes_store(made, v, &attributes);
    skin->vertex_tets[v] = own->face;
    skin->vertex_hosts[v] = host->face;
    memcpy(skin->vertex_weights[v], host->weights, sizeof host->weights);
    if (skin->vertex_depths)
        skin->vertex_depths[v] = level < 0;
    return v;
}

/* `source` is the model's triangle that it comes from. With a twin it is an inner face. */
static void add_triangle(cutter *c, const uint32_t vertices[3], bool reversed, uint32_t source,
                         uint32_t twin)
{
    fem_surface *made = &c->skin->surface;
    size_t t = made->triangle_count++;
    for (int k = 0; k < 3; k++)
        made->triangles[t][k] = vertices[reversed ? (3 - k) % 3 : k];
    made->triangle_materials[t] =
        twin == FEM_NONE ? c->model.triangle_materials[source] : (uint32_t)c->model.material_count;
    if (made->triangle_parts)
        made->triangle_parts[t] = c->model.triangle_parts[source];
    c->skin->triangle_twins[t] = twin;
}

static fem_attributes corner_attributes(const cutter *c, uint32_t corner, bool reversed)
{
    fem_attributes attributes =
        fem_attributes_of_vertex(&c->model, c->model.triangles[corner / 3][corner % 3]);
    return reversed ? fem_attributes_reversed(attributes) : attributes;
}

static void add_layer(cutter *c, int level)
{
    fem_map known = {0};
    for (uint32_t t = 0; t < c->model.triangle_count; t++) {
        bool reversed = level != 0 && c->flipped[t] == (level > 0);
        uint32_t vertices[3];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t *vertex =
                fem_map_at(&known, fem_pair_key(c->fans[3 * t + k], c->model.triangles[t][k]));
            if (*vertex == FEM_NONE)
                *vertex =
                    add_vertex(c, 3 * t + k, level, corner_attributes(c, 3 * t + k, reversed));
            vertices[k] = *vertex;
        }
        add_triangle(c, vertices, reversed, t, FEM_NONE);
    }
    fem_map_free(&known);
}

static uint64_t fan_key(const cutter *c, uint32_t edge)
{
    return fem_edge_key(c->fans[edge], c->fans[fem_half_edge_next(edge)]);
}

/* Whether the half-edge is on a boundary once the shell has torn, and so needs a rim. */
static bool is_boundary(const cutter *c, uint32_t edge)
{
    for (uint32_t other = c->rings[edge]; other != edge; other = c->rings[other])
        if (fan_key(c, other) == fan_key(c, edge))
            return false;
    return site_of(c, edge) != site_of(c, fem_half_edge_next(edge));
}

/* Rows: the directions along the half-edge, out of the wall, and out of the rim. */
static fem_mat3 rim_axes(const cutter *c, uint32_t edge)
{
    double sign = c->flipped[edge / 3] ? -1 : 1;
    fem_vec3 along = fem_sub(wall_point(c, fem_half_edge_next(edge), 1), wall_point(c, edge, 1));
    fem_vec3 up = fem_triangle_area(&c->welded, edge / 3);
    return fem_mat_rows(fem_scale(fem_unit(along), sign), fem_scale(fem_unit(up), sign),
                        fem_unit(fem_cross(along, up)));
}

static void add_rim(cutter *c, uint32_t edge)
{
    bool flipped = c->flipped[edge / 3], broken = c->rings[edge] != edge;
    uint32_t ends[2] = {flipped ? fem_half_edge_next(edge) : edge,
                        flipped ? edge : fem_half_edge_next(edge)};
    fem_mat3 axes = rim_axes(c, edge);
    uint32_t v[4];
    for (int i = 0; i < 4; i++) {
        uint32_t corner = ends[i / 2];
        int level = i == 0 || i == 3 ? 1 : -1;
        fem_attributes attributes = corner_attributes(c, corner, false);
        fem_vec3 normal = fem_unit(c->rim_normals[c->fans[corner]]);
        normal = fem_dot(normal, axes.row[2]) > SMOOTH_RIM ? normal : axes.row[2];
        if (fem_length(normal) > 0)
            fem_to_floats(attributes.normal, normal);
        if (broken) {
            fem_vec3 arm = fem_sub(wall_point(c, corner, level), c->model.positions[0]);
            attributes = fem_attributes_inner(&c->model, fem_from_floats(attributes.normal),
                                              axes.row[0], fem_dot(arm, axes.row[0]) / c->tile,
                                              fem_dot(arm, axes.row[1]) / c->tile);
        }
        v[i] = add_vertex(c, corner, level, attributes);
    }
    for (int i = 2; i < 4; i++)
        add_triangle(c, (uint32_t[3]){v[0], v[i - 1], v[i]}, false, edge / 3,
                     broken ? c->rings[edge] / 3 : FEM_NONE);
}

static void allocate(cutter *c, fem_pool *pool, bool walled, bool has_uvs)
{
    size_t rims = 0, count = c->model.triangle_count;
    for (uint32_t edge = 0; edge < 3 * count && walled; edge++)
        rims += is_boundary(c, edge);
    size_t vertices = 6 * count + 4 * rims, triangles = 2 * (count + rims);
    fem_skin *skin = c->skin;
    fem_surface_reserve(&skin->surface, pool, vertices, triangles, has_uvs);
    skin->vertex_tets = FEM_TAKE(pool, uint32_t, vertices);
    skin->vertex_hosts = FEM_TAKE(pool, uint32_t, vertices);
    skin->vertex_weights = fem_pool_alloc(pool, vertices, sizeof *skin->vertex_weights);
    skin->vertex_depths = walled && c->mesh->inner ? FEM_TAKE(pool, uint8_t, vertices) : NULL;
    skin->triangle_twins = FEM_TAKE(pool, uint32_t, triangles);
}

/* Those of the model's own rims first, so that the inner faces come last. */
static void add_rims(cutter *c, fem_pool *pool, const fem_skin_options *options)
{
    fem_surface *made = &c->skin->surface;
    c->rim_normals = FEM_TAKE(&c->pool, fem_vec3, 3 * c->model.triangle_count);
    for (uint32_t edge = 0; edge < 3 * c->model.triangle_count; edge++)
        for (int i = 0; i < 2 && is_boundary(c, edge); i++) {
            fem_vec3 *sum = &c->rim_normals[c->fans[i ? fem_half_edge_next(edge) : edge]];
            *sum = fem_add(*sum, rim_axes(c, edge).row[2]);
        }
    for (int broken = 0; broken < 2; broken++) {
        size_t before = made->triangle_count;
        for (uint32_t edge = 0; edge < 3 * c->model.triangle_count; edge++)
            if ((c->rings[edge] != edge) == broken && is_boundary(c, edge))
                add_rim(c, edge);
        if (broken && made->triangle_count > before)
            fem_surface_add_inner_material(made, pool, &c->model, options);
    }
}

void fem_shell_skin_cut(fem_skin *skin, fem_pool *pool, const fem_embedder *embedder,
                        const fem_mesh *torn, const fem_skin_options *options)
{
    bool walled = skin->walled;
    const fem_mesh *mesh = &embedder->mesh;
    size_t count = skin->surface.triangle_count, piece_count = 0;
    fem_aabb bounds = fem_aabb_of(mesh->nodes, mesh->node_count);
    cutter c = {.model = skin->surface, .mesh = mesh, .torn = torn, .skin = skin};
    c.tolerance = SAME_DISTANCE * fem_aabb_diagonal(bounds);
    c.tile = options->inner_tile > 0 ? options->inner_tile : fem_aabb_longest_side(bounds);
    c.pieces = fem_pool_adopt(&c.pool, fem_mesh_pieces(torn, &piece_count));
    c.welded = fem_triangles_weld(&FEM_TRIANGLES_OF(c.model), c.tolerance);
    c.sites = FEM_TAKE(&c.pool, site, c.welded.vertex_count);
    c.owners = FEM_TAKE(&c.pool, uint32_t, count);
    c.flipped = FEM_TAKE(&c.pool, bool, count);
    c.rings = fem_pool_adopt(&c.pool, fem_triangles_edge_rings(&c.welded));
    c.fans = fem_pool_adopt(&c.pool, fem_sets_new(3 * count));
    c.fan_hosts = FEM_TAKE(&c.pool, fem_face_point, 3 * count);
    find_owners(&c, embedder);
    find_fans(&c);
    allocate(&c, pool, walled,
             c.model.uvs || (options->inner_material && fem_is_textured(options->inner_material)));
    add_layer(&c, walled);
    if (walled) {
        add_layer(&c, -1);
        add_rims(&c, pool, options);
    }
    fem_triangles_free(&c.welded);
    fem_pool_free(&c.pool);
}
