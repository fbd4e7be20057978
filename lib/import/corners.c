#include "import/corners.h"

#include "base/sets.h"
#include "geometry/half_edge.h"
#include "geometry/polygon.h"
#include "geometry/weld.h"

#include <float.h>
#include <string.h>
#include <xxhash.h>

/* Faces that meet at more than 40 degrees are shaded with a hard edge between them. */
static const double CREASE_COSINE = 0.766;

uint32_t fem_soup_extras(fem_soup *soup, fem_attributes extras)
{
    fem_attributes clean = {0};
    fem_vec3 tangent = fem_from_floats(extras.tangent);
    if (isfinite(fem_length(tangent)) && fem_length(tangent) > 0) {
        fem_to_floats(clean.tangent, fem_unit(tangent));
        clean.tangent[3] = extras.tangent[3] < 0 ? -1 : 1;
    }
    for (int i = 0; i < 4; i++)
        clean.colour[i] = fem_limit_float(extras.colour[i], 0, 1, 0);
    for (int set = 0; set < FEM_UV_SETS; set++)
        for (int i = 0; i < 2; i++)
            clean.uv_sets[set][i] = fem_limit_float(extras.uv_sets[set][i], -FLT_MAX, FLT_MAX, 0);
    uint64_t key = XXH64(&clean, sizeof clean, 0) / 2; /* with room to step past collisions */
    uint32_t *index = fem_map_at(&soup->extras_by_hash, key);
    while (*index != FEM_NONE && fem_attributes_distance(&soup->extras.items[*index], &clean) > 0)
        index = fem_map_at(&soup->extras_by_hash, ++key);
    if (*index == FEM_NONE) {
        *index = (uint32_t)soup->extras.count;
        FEM_PUSH(soup->extras, clean);
    }
    return *index + 1;
}

uint32_t fem_soup_colour(fem_soup *soup, fem_vec3 srgb, double opacity)
{
    fem_attributes extras = {.colour[3] = (float)fem_clamp(opacity, 0, 1)};
    for (int i = 0; i < 3; i++)
        extras.colour[i] = fem_linear_from_srgb(fem_clamp(srgb.at[i], 0, 1));
    soup->has_colours = true;
    return fem_soup_extras(soup, extras);
}

void fem_soup_add_polygon(fem_soup *soup, const fem_corner *corners, size_t count,
                          uint32_t material)
{
    if (count < 3)
        return;
    fem_vec3 *points = FEM_NEW(fem_vec3, count);
    uint32_t(*triangles)[3] = fem_alloc(count - 2, sizeof *triangles);
    for (size_t i = 0; i < count; i++)
        points[i] = corners[i].position;
    fem_polygon_triangulate(triangles, points, count);
    for (size_t t = 0; t < count - 2; t++) {
        for (int c = 0; c < 3; c++)
            FEM_PUSH(soup->corners, corners[triangles[t][c]]);
        FEM_PUSH(soup->materials, material);
        FEM_PUSH(soup->parts, soup->part);
        FEM_PUSH(soup->nodes, soup->node);
        FEM_PUSH(soup->starts_quad, count == 4 && t == 0);
    }
    soup->has_quads |= count == 4;
    free(points);
    free(triangles);
}

static bool has_normal(const fem_corner *corner)
{
    return corner->normal[0] != 0 || corner->normal[1] != 0 || corner->normal[2] != 0;
}

/* Groups the corners that share a vertex and reach each other across smooth edges. */
static uint32_t *smooth_fans(const fem_triangles *mesh, const fem_vec3 *normals)
{
    size_t count = 3 * mesh->triangle_count;
    uint32_t *fans = fem_sets_new(count), *rings = fem_triangles_edge_rings(mesh);
    for (uint32_t side = 0; side < count; side++) {
        uint32_t twin = rings[side], after = fem_half_edge_next(twin);
        if (mesh->triangles[side / 3][side % 3] == mesh->triangles[after / 3][after % 3] &&
            fem_dot(normals[side / 3], normals[twin / 3]) > CREASE_COSINE)
            fem_sets_join(fans, side, after);
    }
    free(rings);
    return fans;
}

static double corner_angle(const fem_triangles *mesh, size_t t, int corner)
{
    fem_vec3 tip = fem_triangle_corner(mesh, t, corner);
    fem_vec3 a = fem_sub(fem_triangle_corner(mesh, t, (corner + 1) % 3), tip);
    fem_vec3 b = fem_sub(fem_triangle_corner(mesh, t, (corner + 2) % 3), tip);
    return atan2(fem_length(fem_cross(a, b)), fem_dot(a, b));
}

static void make_normals(fem_corner *corners, const fem_triangles *mesh)
{
    uint32_t count = (uint32_t)(3 * mesh->triangle_count);
    fem_vec3 *normals = FEM_NEW(fem_vec3, mesh->triangle_count), *sums = FEM_NEW(fem_vec3, count);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        normals[t] = fem_unit(fem_triangle_area(mesh, t));
    uint32_t *fans = smooth_fans(mesh, normals);
    for (uint32_t c = 0; c < count; c++) {
        fem_vec3 *sum = &sums[fem_sets_find(fans, c)];
        *sum = fem_add_scaled(*sum, corner_angle(mesh, c / 3, (int)(c % 3)), normals[c / 3]);
    }
    for (uint32_t c = 0; c < count; c++) {
        if (!has_normal(&corners[c]))
            fem_to_floats(corners[c].normal, fem_unit(sums[fem_sets_find(fans, c)]));
        if (!has_normal(&corners[c]))
            corners[c].normal[1] = 1; /* of a triangle with no area */
    }
    free(fans);
    free(normals);
    free(sums);
}

static fem_triangles welded_mesh(const fem_soup *soup)
{
    size_t count = soup->corners.count;
    fem_triangles apart = {count, FEM_NEW(fem_vec3, count), count / 3,
                           fem_alloc(count / 3, sizeof *apart.triangles)};
    for (uint32_t c = 0; c < count; c++) {
        apart.positions[c] = soup->corners.items[c].position;
        apart.triangles[c / 3][c % 3] = c;
    }
    fem_triangles welded = fem_triangles_weld(&apart, 0);
    fem_triangles_free(&apart);
    return welded;
}

/* Numbers the corners so that equal ones share a vertex; returns how many vertices there are. */
static size_t share_corners(uint32_t (*triangles)[3], const fem_soup *soup,
                            const fem_triangles *welded)
{
    size_t count = soup->corners.count, normal_count, vertex_count, uv_count;
    fem_vec3 *keys = FEM_NEW(fem_vec3, count);
    for (size_t c = 0; c < count; c++)
        keys[c] = fem_from_floats(soup->corners.items[c].normal);
    uint32_t *normals = fem_weld(keys, count, 0, &normal_count);
    for (size_t c = 0; c < count; c++) {
        uint32_t material = soup->materials.items[c / 3];
        keys[c] = fem_vec(soup->corners.items[c].uv[0], soup->corners.items[c].uv[1], material);
    }
    uint32_t *uvs = fem_weld(keys, count, 0, &uv_count);
    for (size_t c = 0; c < count; c++) {
        uint32_t place = welded->triangles[c / 3][c % 3];
        keys[c] = fem_vec(place, normals[c], uvs[c]);
    }
    if (soup->extras.count > 0 || soup->is_rigged) {
        uint32_t *labels = fem_weld(keys, count, 0, &vertex_count);
        for (size_t c = 0; c < count; c++)
            keys[c] = fem_vec(labels[c], soup->corners.items[c].extras,
                              soup->corners.items[c].rig_vertex);
        free(labels);
    }
    uint32_t *vertices = fem_weld(keys, count, 0, &vertex_count);
    memcpy(triangles, vertices, count * sizeof *vertices);
    free(vertices);
    free(uvs);
    free(normals);
    free(keys);
    return vertex_count;
}

/* A crease through a quad gives its halves different vertices, and it is then two triangles. */
static void keep_whole_quads(fem_surface *s)
{
    for (size_t t = 0; t + 1 < s->triangle_count; t++)
        if (s->triangles[t][0] != s->triangles[t + 1][0] ||
            s->triangles[t][2] != s->triangles[t + 1][1])
            s->starts_quad[t] = 0;
}

static void *room_if(fem_pool *pool, bool wanted, size_t count, size_t size)
{
    return wanted ? fem_pool_alloc(pool, count, size) : NULL;
}

static void store_vertices(fem_surface *s, fem_pool *pool, const fem_soup *soup)
{
    s->positions = FEM_TAKE(pool, fem_vec3, s->vertex_count);
    s->normals = fem_pool_alloc(pool, s->vertex_count, sizeof *s->normals);
    s->uvs = room_if(pool, soup->has_uvs, s->vertex_count, sizeof *s->uvs);
    s->tangents = room_if(pool, soup->has_tangents, s->vertex_count, sizeof *s->tangents);
    s->colours = room_if(pool, soup->has_colours, s->vertex_count, sizeof *s->colours);
    for (int set = 0; set < FEM_UV_SETS; set++)
        s->uv_sets[set] = room_if(pool, soup->has_uv_set[set], s->vertex_count, sizeof *s->uvs);
    for (size_t c = 0; c < soup->corners.count; c++) {
        const fem_corner *corner = &soup->corners.items[c];
        uint32_t v = s->triangles[c / 3][c % 3];
        fem_attributes attributes =
            corner->extras ? soup->extras.items[corner->extras - 1] : FEM_NO_EXTRAS;
        memcpy(attributes.normal, corner->normal, sizeof corner->normal);
        memcpy(attributes.uv, corner->uv, sizeof corner->uv);
        s->positions[v] = corner->position;
        fem_attributes_store(s, v, &attributes);
    }
}

void fem_soup_to_model(fem_model *model, fem_soup *soup)
{
    fem_surface *s = &model->surface;
    fem_pool *pool = &model->pool;
    fem_triangles welded = welded_mesh(soup);
    size_t missing = 0;
    for (size_t c = 0; c < soup->corners.count; c++)
        missing += !has_normal(&soup->corners.items[c]);
    model->made_normals = missing == soup->corners.count;
    if (missing > 0)
        make_normals(soup->corners.items, &welded);

    s->triangle_count = soup->materials.count;
    s->triangles = fem_pool_alloc(pool, s->triangle_count, sizeof *s->triangles);
    s->vertex_count = share_corners(s->triangles, soup, &welded);
    fem_triangles_free(&welded);
    store_vertices(s, pool, soup);
    s->triangle_parts = NULL;
    if (soup->has_parts)
        s->triangle_parts =
            fem_pool_adopt(pool, fem_copy(soup->parts.items, s->triangle_count, sizeof(uint32_t)));
    s->triangle_materials =
        fem_pool_adopt(pool, fem_copy(soup->materials.items, s->triangle_count, sizeof(uint32_t)));
    s->starts_quad = NULL;
    if (soup->has_quads) {
        s->starts_quad =
            fem_pool_adopt(pool, fem_copy(soup->starts_quad.items, s->triangle_count, 1));
        keep_whole_quads(s);
    }
}

void fem_soup_free(fem_soup *soup)
{
    free(soup->corners.items);
    free(soup->materials.items);
    free(soup->starts_quad.items);
    free(soup->parts.items);
    free(soup->nodes.items);
    free(soup->extras.items);
    fem_map_free(&soup->extras_by_hash);
    *soup = (fem_soup){0};
}

static fem_corner corner_again(fem_soup *soup, const fem_model *model, uint32_t vertex,
                               fem_vec3 facing)
{
    const fem_surface *s = &model->surface;
    fem_corner corner = {.position = s->positions[vertex]};
    fem_attributes attributes = fem_attributes_of_vertex(s, vertex);
    if (fem_dot(fem_from_floats(attributes.normal), facing) < 0)
        attributes = fem_attributes_reversed(attributes);
    if (!model->made_normals)
        memcpy(corner.normal, attributes.normal, sizeof corner.normal);
    memcpy(corner.uv, attributes.uv, sizeof corner.uv);
    corner.extras = fem_soup_extras(soup, attributes);
    return corner;
}

void fem_model_flip(fem_model *model, const bool *flipped)
{
    const fem_surface *s = &model->surface;
    const fem_triangles mesh = FEM_TRIANGLES_OF(*s);
    if (!memchr(flipped, true, s->triangle_count))
        return;
    fem_soup soup = {.has_uvs = s->uvs,
                     .has_parts = s->triangle_parts,
                     .has_tangents = s->tangents,
                     .has_colours = s->colours};
    for (int set = 0; set < FEM_UV_SETS; set++)
        soup.has_uv_set[set] = s->uv_sets[set];
    for (size_t t = 0; t < s->triangle_count; t++) {
        fem_vec3 facing = fem_scale(fem_triangle_area(&mesh, t), flipped[t] ? -1 : 1);
        uint32_t ring[4] = {s->triangles[t][0], s->triangles[t][1], s->triangles[t][2], 0};
        size_t count = s->starts_quad && s->starts_quad[t] && flipped[t] == flipped[t + 1] ? 4 : 3;
        if (count == 4)
            ring[3] = s->triangles[++t][2];
        fem_corner corners[4];
        for (size_t i = 0; i < count; i++)
            corners[i] =
                corner_again(&soup, model, ring[flipped[t] ? (count - i) % count : i], facing);
        soup.part = s->triangle_parts ? s->triangle_parts[t] : 0;
        fem_soup_add_polygon(&soup, corners, count, s->triangle_materials[t]);
    }
    fem_soup_to_model(model, &soup);
    fem_soup_free(&soup);
}
