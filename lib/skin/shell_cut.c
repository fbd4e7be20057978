/* Each triangle of the skin belongs to the face nearest its middle. The corners at one point make a
 * knot as far as their faces never part, and each knot gets vertices of its own. */
#include "skin/shell_skin.h"

#include "base/map.h"
#include "base/sets.h"
#include "body/shell_adjacency.h"
#include "geometry/weld.h"
#include "skin/attributes.h"

#include <string.h>

/* At a sharp fold the wall is at most this many times as deep as elsewhere. */
static const double MOST_MITRE = 2;
/* A rim is shaded smoothly where it turns by less than twice the angle of this cosine. */
static const double SMOOTH_RIM = 0.85;
static const double SAME_DISTANCE = 1e-7; /* of the body's diagonal */

/* A point of the model, in all knots. */
typedef struct {
    fem_face_point footing;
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
    uint32_t *owners;        /* the face of each triangle */
    bool *turned;            /* it is wound against that face */
    uint32_t *rings;         /* by side */
    uint32_t *knots;         /* by corner: the lowest of its knot */
    fem_face_point *leaders; /* by that corner: on the nearest face of the knot */
    fem_vec3 *rim_normals;   /* likewise: the sum over its rims */

    fem_skin *skin;
    double tile;
    fem_pool pool;
} cutter;

static uint32_t next_corner(uint32_t corner)
{
    return corner - corner % 3 + (corner + 1) % 3;
}

static uint32_t site_of(const cutter *c, uint32_t corner)
{
    return c->welded.triangles[corner / 3][corner % 3];
}

static void find_owners(cutter *c, const fem_face_finder *finder)
{
    for (size_t s = 0; s < c->welded.vertex_count; s++)
        c->sites[s].footing = fem_face_finder_nearest(finder, c->welded.positions[s]);
    for (size_t t = 0; t < c->welded.triangle_count; t++) {
        fem_vec3 middle = {0}, area = fem_triangle_area(&c->welded, t);
        for (int k = 0; k < 3; k++)
            middle = fem_add_scaled(middle, 1.0 / 3, fem_triangle_corner(&c->welded, t, k));
        c->owners[t] = fem_face_finder_nearest(finder, middle).face;
        c->turned[t] =
            fem_dot(area, fem_face_area(c->mesh->nodes, c->mesh->faces[c->owners[t]])) < 0;
        for (int k = 0; k < 3; k++) {
            site *at = &c->sites[c->welded.triangles[t][k]];
            at->normal = fem_add_scaled(at->normal, c->turned[t] ? -1 : 1, area);
            at->area += fem_length(area);
        }
    }
}

static bool stay_joined(const cutter *c, uint32_t a, uint32_t b)
{
    return c->pieces[c->torn->faces[a][0]] == c->pieces[c->torn->faces[b][0]] &&
           fem_faces_still_joined(c->mesh, c->torn, a, b);
}

static void tie_knots(cutter *c)
{
    size_t count = 3 * c->welded.triangle_count;
    for (uint32_t side = 0; side < count; side++)
        for (uint32_t other = c->rings[side]; other != side; other = c->rings[other]) {
            if (!stay_joined(c, c->owners[side / 3], c->owners[other / 3]))
                continue;
            bool alike = site_of(c, side) == site_of(c, other);
            fem_sets_join(c->knots, side, alike ? other : next_corner(other));
            fem_sets_join(c->knots, next_corner(side), alike ? next_corner(other) : other);
        }
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t knot = c->knots[corner] = fem_sets_find(c->knots, corner);
        fem_face_point own = fem_face_project(c->mesh, c->owners[corner / 3],
                                              c->welded.positions[site_of(c, corner)]);
        if (knot == corner || own.distance < c->leaders[knot].distance)
            c->leaders[knot] = own;
    }
}

/* `level` is 0 for a single sheet, 1 for the outside of a wall and -1 for its inside. */
static fem_vec3 wall_point(const cutter *c, uint32_t corner, int level)
{
    const fem_mesh *mesh = c->mesh;
    const site *at = &c->sites[site_of(c, corner)];
    const uint32_t *face = mesh->faces[at->footing.face];
    fem_vec3 point = c->welded.positions[site_of(c, corner)];
    if (mesh->inner && level < 0)
        return fem_add(point,
                       fem_sub(fem_face_interpolate(mesh->inner, face, at->footing.weights),
                               fem_face_interpolate(mesh->nodes, face, at->footing.weights)));
    double thickness = 0;
    for (int i = 0; i < fem_face_size(face) && !mesh->inner; i++)
        thickness += at->footing.weights[i] * mesh->thickness[face[i]];
    double flatness = at->area > 0 ? fem_length(at->normal) / at->area : 1;
    return fem_add_scaled(point, level * thickness / 2 / fem_max(flatness, 1 / MOST_MITRE),
                          fem_unit(at->normal));
}

static uint32_t add_vertex(cutter *c, uint32_t corner, int level, fem_attributes attributes)
{
    fem_skin *skin = c->skin;
    fem_surface *made = &skin->surface;
    uint32_t v = (uint32_t)made->vertex_count++;
    const fem_face_point *own = &c->leaders[c->knots[corner]];
    const fem_face_point *host = &c->sites[site_of(c, corner)].footing;
    host = own->distance <= host->distance + c->tolerance ? own : host;
    made->positions[v] = wall_point(c, corner, level);
    memcpy(made->normals[v], attributes.normal, sizeof attributes.normal);
    if (made->uvs)
        memcpy(made->uvs[v], attributes.uv, sizeof attributes.uv);
    skin->vertex_tets[v] = own->face;
    skin->vertex_hosts[v] = host->face;
    memcpy(skin->vertex_weights[v], host->weights, sizeof host->weights);
    if (skin->vertex_depths)
        skin->vertex_depths[v] = level < 0;
    return v;
}

static void add_triangle(cutter *c, const uint32_t vertices[3], bool reversed,
                         uint32_t render_material, uint32_t twin)
{
    fem_surface *made = &c->skin->surface;
    size_t t = made->triangle_count++;
    for (int k = 0; k < 3; k++)
        made->triangles[t][k] = vertices[reversed ? (3 - k) % 3 : k];
    made->triangle_materials[t] = render_material;
    c->skin->triangle_twins[t] = twin;
}

static fem_attributes dress_of(const cutter *c, uint32_t corner, bool reversed)
{
    uint32_t v = c->model.triangles[corner / 3][corner % 3];
    fem_attributes attributes = {0};
    fem_to_floats(attributes.normal,
                  fem_scale(fem_from_floats(c->model.normals[v]), reversed ? -1 : 1));
    if (c->model.uvs)
        memcpy(attributes.uv, c->model.uvs[v], sizeof attributes.uv);
    return attributes;
}

static void add_layer(cutter *c, int level)
{
    fem_map known = {0};
    for (uint32_t t = 0; t < c->model.triangle_count; t++) {
        bool reversed = level != 0 && c->turned[t] == (level > 0);
        uint32_t vertices[3];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t *vertex =
                fem_map_at(&known, fem_pair_key(c->knots[3 * t + k], c->model.triangles[t][k]));
            if (*vertex == FEM_NONE)
                *vertex = add_vertex(c, 3 * t + k, level, dress_of(c, 3 * t + k, reversed));
            vertices[k] = *vertex;
        }
        add_triangle(c, vertices, reversed, c->model.triangle_materials[t], FEM_NONE);
    }
    fem_map_free(&known);
}

static uint64_t knots_of(const cutter *c, uint32_t side)
{
    return fem_edge_key(c->knots[side], c->knots[next_corner(side)]);
}

/* Whether no other triangle stays with this side. */
static bool is_bare(const cutter *c, uint32_t side)
{
    for (uint32_t other = c->rings[side]; other != side; other = c->rings[other])
        if (knots_of(c, other) == knots_of(c, side))
            return false;
    return site_of(c, side) != site_of(c, next_corner(side));
}

/* The directions along a side, out of the wall, and out of the rim. */
static fem_mat3 rim_axes(const cutter *c, uint32_t side)
{
    double sign = c->turned[side / 3] ? -1 : 1;
    fem_vec3 along = fem_sub(wall_point(c, next_corner(side), 1), wall_point(c, side, 1));
    fem_vec3 up = fem_triangle_area(&c->welded, side / 3);
    return fem_mat_rows(fem_scale(fem_unit(along), sign), fem_scale(fem_unit(up), sign),
                        fem_unit(fem_cross(along, up)));
}

static void add_rim(cutter *c, uint32_t side)
{
    bool turned = c->turned[side / 3], broken = c->rings[side] != side;
    uint32_t ends[2] = {turned ? next_corner(side) : side, turned ? side : next_corner(side)};
    fem_mat3 axes = rim_axes(c, side);
    uint32_t v[4];
    for (int i = 0; i < 4; i++) {
        uint32_t corner = ends[i / 2];
        int level = i == 0 || i == 3 ? 1 : -1;
        fem_attributes attributes = dress_of(c, corner, false);
        fem_vec3 normal = fem_unit(c->rim_normals[c->knots[corner]]);
        normal = fem_dot(normal, axes.row[2]) > SMOOTH_RIM ? normal : axes.row[2];
        if (fem_length(normal) > 0)
            fem_to_floats(attributes.normal, normal);
        if (broken) {
            fem_vec3 arm = fem_sub(wall_point(c, corner, level), c->model.positions[0]);
            attributes.uv[0] = (float)(fem_dot(arm, axes.row[0]) / c->tile);
            attributes.uv[1] = (float)(fem_dot(arm, axes.row[1]) / c->tile);
        }
        v[i] = add_vertex(c, corner, level, attributes);
    }
    uint32_t render_material =
        broken ? (uint32_t)c->model.material_count : c->model.triangle_materials[side / 3];
    for (int i = 2; i < 4; i++)
        add_triangle(c, (uint32_t[3]){v[0], v[i - 1], v[i]}, false, render_material,
                     broken ? c->rings[side] / 3 : FEM_NONE);
}

static void make_room(cutter *c, fem_pool *pool, bool walled, bool has_uvs)
{
    size_t rims = 0, count = c->model.triangle_count;
    for (uint32_t side = 0; side < 3 * count && walled; side++)
        rims += is_bare(c, side);
    size_t vertices = 6 * count + 4 * rims, triangles = 2 * (count + rims);
    fem_skin *skin = c->skin;
    fem_surface *made = &skin->surface;
    made->vertex_count = made->triangle_count = 0;
    made->positions = FEM_TAKE(pool, fem_vec3, vertices);
    made->normals = fem_pool_alloc(pool, vertices, sizeof *made->normals);
    made->uvs = has_uvs ? fem_pool_alloc(pool, vertices, sizeof *made->uvs) : NULL;
    made->triangles = fem_pool_alloc(pool, triangles, sizeof *made->triangles);
    made->triangle_materials = FEM_TAKE(pool, uint32_t, triangles);
    made->starts_quad = NULL;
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
    for (uint32_t side = 0; side < 3 * c->model.triangle_count; side++)
        for (int i = 0; i < 2 && is_bare(c, side); i++) {
            fem_vec3 *sum = &c->rim_normals[c->knots[i ? next_corner(side) : side]];
            *sum = fem_add(*sum, rim_axes(c, side).row[2]);
        }
    for (int broken = 0; broken < 2; broken++) {
        size_t before = made->triangle_count;
        for (uint32_t side = 0; side < 3 * c->model.triangle_count; side++)
            if ((c->rings[side] != side) == broken && is_bare(c, side))
                add_rim(c, side);
        if (broken && made->triangle_count > before)
            fem_surface_add_inner_material(made, pool, &c->model, options);
    }
}

void fem_shell_skin_cut(fem_skin *skin, fem_pool *pool, const fem_face_finder *finder,
                        const fem_mesh *torn, const fem_skin_options *options)
{
    bool walled = skin->walled;
    const fem_mesh *mesh = finder->mesh;
    size_t count = skin->surface.triangle_count, piece_count = 0;
    fem_vec3 size = fem_aabb_size(fem_aabb_of(mesh->nodes, mesh->node_count));
    cutter c = {.model = skin->surface, .mesh = mesh, .torn = torn, .skin = skin};
    c.tolerance = SAME_DISTANCE * fem_length(size);
    c.tile =
        options->inner_tile > 0 ? options->inner_tile : fem_max(size.x, fem_max(size.y, size.z));
    c.pieces = fem_pool_adopt(&c.pool, fem_mesh_pieces(torn, &piece_count));
    c.welded = fem_triangles_weld(&FEM_TRIANGLES_OF(c.model), c.tolerance);
    c.sites = FEM_TAKE(&c.pool, site, c.welded.vertex_count);
    c.owners = FEM_TAKE(&c.pool, uint32_t, count);
    c.turned = FEM_TAKE(&c.pool, bool, count);
    c.rings = fem_pool_adopt(&c.pool, fem_triangles_edge_rings(&c.welded));
    c.knots = fem_pool_adopt(&c.pool, fem_sets_new(3 * count));
    c.leaders = FEM_TAKE(&c.pool, fem_face_point, 3 * count);
    find_owners(&c, finder);
    tie_knots(&c);
    make_room(&c, pool, walled, c.model.uvs || options->inner_image);
    add_layer(&c, walled);
    if (walled) {
        add_layer(&c, -1);
        add_rims(&c, pool, options);
    }
    fem_triangles_free(&c.welded);
    fem_pool_free(&c.pool);
}
