#include "skin/binding.h"

#include "geometry/weld.h"
#include "skin/cut_skin.h"
#include "skin/refinement.h"
#include "skin/shell_skin.h"

static const double SAME_DISTANCE = 1e-9; /* relative: rounding */

/* Coincident vertices share a tet, so that UV seams and hard edges do not open. */
static void bind_whole(fem_skin *skin, fem_pool *pool, fem_point_locator *locator)
{
    const fem_surface *surface = &skin->surface;
    size_t place_count = 0, found = 0;
    uint32_t *places = fem_weld(surface->positions, surface->vertex_count, 0, &place_count);
    uint32_t *place_tets = FEM_NEW(uint32_t, place_count);
    fem_vec3 *normals = FEM_NEW(fem_vec3, place_count);
    for (size_t v = 0; v < surface->vertex_count; v++)
        normals[places[v]] = fem_add(normals[places[v]], fem_from_floats(surface->normals[v]));
    skin->vertex_tets = FEM_TAKE(pool, uint32_t, surface->vertex_count);
    for (size_t v = 0; v < surface->vertex_count; v++) {
        if (places[v] == found)
            place_tets[found++] = fem_host_tet(locator, surface->positions[v], normals[places[v]]);
        skin->vertex_tets[v] = place_tets[places[v]];
    }
    fem_free(normals);
    fem_free(place_tets);
    fem_free(places);
}

static double to_node(const void *context, uint32_t node, fem_vec3 point)
{
    fem_vec3 gap = fem_sub(((const fem_mesh *)context)->nodes[node], point);
    return fem_dot(gap, gap);
}

/* Where parts overlap, several nodes lie at one place: a corner of the vertex's own tet wins. */
static uint32_t nearest_node(const fem_bvh *tree, const fem_mesh *mesh, uint32_t tet,
                             fem_vec3 point)
{
    uint32_t node = fem_bvh_nearest(tree, point, HUGE_VAL, to_node, mesh);
    for (int i = 0; i < 4; i++)
        if (node == FEM_NONE || to_node(mesh, mesh->tets[tet][i], mesh->nodes[node]) == 0)
            return mesh->tets[tet][i];
    return node;
}

/* The factor is dmin / d, where d is a vertex's distance to its nearest node and dmin the least
 * such distance among that node's vertices. */
static void bind_to_nodes(fem_skin *skin, fem_pool *pool, const fem_mesh *mesh)
{
    const fem_surface *surface = &skin->surface;
    const uint32_t *tets = skin->vertex_hosts ? skin->vertex_hosts : skin->vertex_tets;
    fem_aabb *boxes = FEM_NEW(fem_aabb, mesh->node_count);
    double *least = FEM_NEW(double, mesh->node_count);
    for (size_t n = 0; n < mesh->node_count; n++) {
        boxes[n] = (fem_aabb){mesh->nodes[n], mesh->nodes[n]};
        least[n] = HUGE_VAL;
    }
    fem_bvh tree = fem_bvh_build(boxes, mesh->node_count);
    skin->vertex_nodes = FEM_TAKE(pool, uint32_t, surface->vertex_count);
    skin->vertex_factors = FEM_TAKE(pool, float, surface->vertex_count);
    for (size_t v = 0; v < surface->vertex_count; v++) {
        uint32_t node = nearest_node(&tree, mesh, tets[v], surface->positions[v]);
        skin->vertex_nodes[v] = node;
        least[node] = fem_min(least[node], fem_distance(mesh->nodes[node], surface->positions[v]));
    }
    for (size_t v = 0; v < surface->vertex_count; v++) {
        uint32_t node = skin->vertex_nodes[v];
        double distance = fem_distance(mesh->nodes[node], surface->positions[v]);
        bool equal = distance <= least[node] * (1 + SAME_DISTANCE);
        skin->vertex_factors[v] = equal ? 1 : (float)(least[node] / distance);
    }
    fem_bvh_free(&tree);
    fem_free(least);
    fem_free(boxes);
}

fem_status fem_skin_bind(fem_skin *skin, fem_pool *pool, const fem_body *body,
                         const fem_surface *surface, const fem_skin_options *options,
                         fem_error *err)
{
    fem_surface refined = *surface;
    FEM_TRY(fem_skin_refine(&refined, pool, body, options, err));
    surface = &refined;
    if (body->kind == FEM_SHELL)
        return fem_shell_skin_bind(skin, pool, body, surface, options, err);
    fem_mesh mesh;
    fem_collision_mesh collision_mesh;
    fem_cracks cracks = {0};
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    FEM_TRY(fem_body_get(body, &fem_collision_mesh_chunk, &collision_mesh, err));
    if (fem_body_has(body, &fem_cracks_chunk))
        FEM_TRY(fem_body_get(body, &fem_cracks_chunk, &cracks, err));
    bool lacks_cubes = options->method == FEM_SKIN_TRILINEAR && mesh.cell_size == 0;
    if (lacks_cubes && !mesh.cut_rows)
        return fem_fail(err, FEM_BAD_INPUT,
                        "body '%s' is not made of voxels: use --method barycentric, or mesh it "
                        "with mesh2tet --method voxel",
                        body->name);
    *skin = (fem_skin){.surface = *surface,
                       .method = lacks_cubes ? FEM_SKIN_BARYCENTRIC : options->method};
    fem_point_locator locator = fem_point_locator_start(&mesh, &collision_mesh);
    if (cracks.shapes)
        fem_skin_cut(skin, pool, &cracks, &locator, options);
    else
        bind_whole(skin, pool, &locator);
    fem_point_locator_free(&locator);
    if (skin->surface.triangle_count == 0)
        return fem_fail(err, FEM_BAD_INPUT, "the skin of body '%s' has no area to cut", body->name);
    if (options->method == FEM_SKIN_NEAREST)
        bind_to_nodes(skin, pool, &mesh);
    return FEM_OK;
}
