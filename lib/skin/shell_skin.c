#include "skin/shell_skin.h"

#include "base/sets.h"
#include "body/shell_adjacency.h"
#include "body/tears.h"
#include "geometry/triangle_bvh.h"
#include "skin/attributes.h"

#include <string.h>

static const float SAME_ATTRIBUTE = 1e-4F;

/* A corner samples its attributes this far towards the middle of its face, clear of any seam. */
static const double INSET = 0.01;

/* A wall under this share of the longest side shows no thickness when it tears. */
static const double VISIBLE_THICKNESS = 0.004;

static double to_face(const void *mesh, uint32_t face, fem_vec3 point)
{
    double distance = fem_face_project(mesh, face, point).distance;
    return distance * distance;
}

fem_face_point fem_embed_on_face(const fem_embedder *embedder, fem_vec3 point)
{
    uint32_t face = fem_bvh_nearest(&embedder->tree, point, HUGE_VAL, to_face, &embedder->mesh);
    return fem_face_project(&embedder->mesh, face == FEM_NONE ? 0 : face, point);
}

/* Gives a shell's own faces the vertex attributes and materials of a model. */
typedef struct {
    const fem_surface *model;
    const fem_mesh *mesh;
    fem_triangle_bvh bvh;   /* of the model's triangles */
    fem_surface made;       /* with room for every corner */
    uint32_t *last, *chain; /* 1 + the last vertex at each node, and the one before each vertex */
} attribute_transfer;

static uint32_t triangle_near(const attribute_transfer *t, fem_vec3 point)
{
    uint32_t triangle = fem_closest_point(&t->bvh, point, HUGE_VAL).triangle;
    return triangle == FEM_NONE ? 0 : triangle;
}

static bool has_attributes(const fem_surface *made, uint32_t vertex, fem_attributes attributes)
{
    fem_attributes own = fem_attributes_of_vertex(made, vertex);
    return fem_attributes_distance(&own, &attributes) < SAME_ATTRIBUTE;
}

static uint32_t transfer_corner(attribute_transfer *t, uint32_t node, fem_vec3 middle,
                                fem_vec3 area)
{
    fem_surface *made = &t->made;
    fem_vec3 point = t->mesh->nodes[node];
    uint32_t triangle = triangle_near(t, fem_add_scaled(point, INSET, fem_sub(middle, point)));
    fem_attributes attributes = fem_attributes_outer(t->model, triangle, point);
    if (fem_dot(fem_triangle_area(&t->bvh.mesh, triangle), area) < 0)
        attributes = fem_attributes_reversed(attributes);
    for (uint32_t v = t->last[node]; v > 0; v = t->chain[v - 1])
        if (has_attributes(made, v - 1, attributes))
            return v - 1;
    uint32_t vertex = (uint32_t)made->vertex_count++;
    t->chain[vertex] = t->last[node];
    t->last[node] = vertex + 1;
    made->positions[vertex] = point;
    fem_attributes_store(made, vertex, &attributes);
    return vertex;
}

static void transfer_face(attribute_transfer *t, const uint32_t face[4])
{
    int size = fem_face_size(face);
    fem_vec3 middle = {0};
    for (int i = 0; i < size; i++)
        middle = fem_add_scaled(middle, 1.0 / size, t->mesh->nodes[face[i]]);
    uint32_t vertices[4] = {0}, source = triangle_near(t, middle);
    for (int i = 0; i < size; i++)
        vertices[i] = transfer_corner(t, face[i], middle, fem_face_area(t->mesh->nodes, face));
    for (int i = 2; i < size; i++) {
        size_t at = t->made.triangle_count++;
        memcpy(t->made.triangles[at], (uint32_t[3]){vertices[0], vertices[i - 1], vertices[i]},
               sizeof *t->made.triangles);
        t->made.triangle_materials[at] = t->model->triangle_materials[source];
        if (t->made.triangle_parts)
            t->made.triangle_parts[at] = t->model->triangle_parts[source];
        t->made.starts_quad[at] = i + 1 < size;
    }
}

static fem_surface transfer_attributes(const fem_mesh *mesh, const fem_surface *model,
                                       fem_pool *pool)
{
    size_t corners = 4 * mesh->face_count, triangles = 2 * mesh->face_count;
    attribute_transfer t = {model,
                            mesh,
                            fem_triangle_bvh_build(FEM_TRIANGLES_OF(*model)),
                            *model,
                            .last = FEM_NEW(uint32_t, mesh->node_count),
                            .chain = FEM_NEW(uint32_t, corners)};
    fem_surface_reserve(&t.made, pool, corners, triangles, model->uvs != NULL);
    t.made.starts_quad = FEM_TAKE(pool, uint8_t, triangles);
    for (size_t f = 0; f < mesh->face_count; f++)
        transfer_face(&t, mesh->faces[f]);
    fem_triangle_bvh_free(&t.bvh);
    fem_free(t.chain);
    fem_free(t.last);
    return t.made;
}

static void bind_whole(fem_skin *skin, fem_pool *pool, const fem_embedder *embedder)
{
    size_t count = skin->surface.vertex_count;
    skin->vertex_tets = FEM_TAKE(pool, uint32_t, count);
    skin->vertex_weights = fem_pool_alloc(pool, count, sizeof *skin->vertex_weights);
    for (size_t v = 0; v < count; v++) {
        fem_face_point host = fem_embed_on_face(embedder, skin->surface.positions[v]);
        skin->vertex_tets[v] = host.face;
        memcpy(skin->vertex_weights[v], host.weights, sizeof host.weights);
    }
}

/* The faces as they would be if every marked side opened. */
static fem_mesh fully_torn(const fem_mesh *mesh, const fem_tears *tears, fem_pool *pool)
{
    size_t count = 4 * mesh->face_count;
    uint8_t *open = FEM_TAKE(pool, uint8_t, count);
    for (size_t side = 0; side < count; side++)
        open[side] = tears->side_cracks[side / 4][side % 4] != FEM_NONE;
    uint32_t *rings = fem_pool_adopt(pool, fem_shell_edge_rings(mesh));
    uint32_t *fans = fem_pool_adopt(pool, fem_shell_fans(mesh, rings, open));
    fem_mesh torn = {.node_count = fem_sets_number(fans, count),
                     .face_count = mesh->face_count,
                     .faces = (uint32_t(*)[4])fans};
    for (size_t f = 0; f < mesh->face_count; f++)
        if (fem_face_size(mesh->faces[f]) == 3)
            torn.faces[f][3] = FEM_NONE;
    return torn;
}

static bool wants_wall(const fem_mesh *mesh, const fem_skin_options *options, bool tears)
{
    if (options->wall != FEM_WALL_AUTO)
        return options->wall == FEM_WALL_DRAWN;
    double size = fem_aabb_longest_side(fem_aabb_of(mesh->nodes, mesh->node_count));
    return mesh->inner || (tears && fem_face_thickness(mesh, 0) >= VISIBLE_THICKNESS * size);
}

static size_t triangle_count(const fem_mesh *mesh)
{
    size_t count = 0;
    for (size_t f = 0; f < mesh->face_count; f++)
        count += (size_t)fem_face_size(mesh->faces[f]) - 2;
    return count;
}

fem_status fem_shell_skin_bind(fem_skin *skin, fem_pool *pool, const fem_body *body,
                               const fem_surface *surface, const fem_skin_options *options,
                               fem_error *err)
{
    fem_mesh mesh;
    fem_tears tears = {0};
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    if (fem_body_has(body, &fem_tears_chunk))
        FEM_TRY(fem_body_get(body, &fem_tears_chunk, &tears, err));
    if (options->method != FEM_SKIN_BARYCENTRIC)
        return fem_fail(err, FEM_BAD_INPUT, "body '%s' is a shell: use --method barycentric",
                        body->name);
    bool cut = tears.face_count > 0, walled = wants_wall(&mesh, options, cut);
    bool coarse = surface->triangle_count < triangle_count(&mesh);
    *skin = (fem_skin){.surface = *surface, .walled = walled};
    if (options->foreign ? cut && coarse : cut || walled || coarse)
        skin->surface = transfer_attributes(&mesh, surface, pool);
    fem_embedder embedder = fem_embedder_build(&mesh);
    fem_mesh torn = !cut ? mesh : options->torn ? *options->torn : fully_torn(&mesh, &tears, pool);
    if (cut || walled)
        fem_shell_skin_cut(skin, pool, &embedder, &torn, options);
    else
        bind_whole(skin, pool, &embedder);
    fem_embedder_free(&embedder);
    return FEM_OK;
}
