/* A vertex with rest position X and normal N is a weighted sum of nodes:
 *
 *   F = sum w_i F_i               F_i: the mean deformation gradient of the tets at node i
 *   x = sum w_i x_i + F (X - sum w_i X_i)
 *   n = cofactor(F) N
 *
 * The weights are never negative, so the last term of x is zero except for a vertex outside its
 * tet. As F is continuous, neither that term nor the shading shows where the tets are. A quadratic
 * tet has ten nodes, and F at that of an edge is the mean of its ends. */
#include "skin/skinning.h"

#include "body/quadratic.h"
#include "skin/seams.h"

enum { CUBE_TETS = 5, CUBE_CORNERS = 8 };

struct fem_skinning {
    fem_skin skin;
    fem_seams *seams;    /* NULL for an uncut skin */
    size_t tet_width;    /* nodes in a tet */
    fem_vec3 *gradients; /* of their weights in each, integrated over its material */
    double *volumes;     /* of material in each tet */

    /* For one connectivity. */
    uint64_t split_count;
    size_t width; /* nodes and weights a vertex */
    uint32_t *nodes;
    double *weights;
    fem_vec3 *offsets;       /* X - sum w_i X_i */
    uint32_t *nearest_nodes; /* for FEM_SKIN_NEAREST */
    double *node_volumes;    /* of the tets round each node that some vertex uses; else 0 */
    fem_indices near_tets;   /* those tets */
    fem_mat3 *node_deformations;

    fem_pool pool;
};

fem_skinning *fem_skinning_new(const fem_skin *skin, const fem_mesh *unbroken, const fem_mesh *mesh)
{
    size_t count = skin->surface.vertex_count;
    fem_skinning *skinning = FEM_NEW(fem_skinning, 1);
    skinning->skin = *skin;
    skinning->seams = skin->vertex_sites ? fem_seams_new(skin, unbroken) : NULL;
    skinning->tet_width = mesh->edges ? FEM_TET_NODES : 4;
    if (mesh->edges && skin->method == FEM_SKIN_TRILINEAR)
        skinning->skin.method = FEM_SKIN_BARYCENTRIC;
    skinning->width =
        skinning->skin.method == FEM_SKIN_TRILINEAR ? CUBE_CORNERS : skinning->tet_width;
    skinning->nodes = FEM_TAKE(&skinning->pool, uint32_t, skinning->width * count);
    skinning->weights = fem_pool_alloc(&skinning->pool, count, skinning->width * sizeof(double));
    skinning->offsets = FEM_TAKE(&skinning->pool, fem_vec3, count);
    skinning->nearest_nodes = FEM_TAKE(&skinning->pool, uint32_t, count);
    skinning->gradients =
        FEM_TAKE(&skinning->pool, fem_vec3, skinning->tet_width * mesh->tet_count);
    skinning->volumes = FEM_TAKE(&skinning->pool, double, mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_tet_point points[FEM_TET_POINTS];
        fem_vec3 *sums = skinning->gradients + skinning->tet_width * t;
        for (int q = 0, end = fem_tet_quadrature(points, mesh, t); q < end; q++) {
            skinning->volumes[t] += points[q].volume;
            for (size_t n = 0; n < skinning->tet_width; n++)
                sums[n] = fem_add_scaled(sums[n], points[q].volume, points[q].gradients[n]);
        }
    }
    return skinning;
}

void fem_skinning_free(fem_skinning *skinning)
{
    if (!skinning)
        return;
    fem_seams_free(skinning->seams);
    fem_pool_free(&skinning->pool);
    fem_free(skinning->node_volumes);
    fem_free(skinning->near_tets.items);
    fem_free(skinning->node_deformations);
    fem_free(skinning);
}

static void barycentric_weights(uint32_t *nodes, double *weights, size_t width,
                                const fem_mesh *mesh, uint32_t tet, fem_vec3 point)
{
    fem_tet_weights(weights, mesh, fem_barycentric_clamp(fem_tet_locate(mesh, tet, point)));
    for (size_t i = (size_t)fem_element_nodes(nodes, mesh, tet); i < width; i++) {
        nodes[i] = nodes[0];
        weights[i] = 0;
    }
}

/* Fails for a cube that a crack has split. */
static bool trilinear_weights(uint32_t *nodes, double *weights, const fem_mesh *mesh, uint32_t tet,
                              fem_vec3 point)
{
    size_t first = tet - tet % CUBE_TETS;
    fem_aabb box = fem_mesh_element_aabb(mesh, tet);
    fem_vec3 centre = fem_aabb_centre(box);
    for (size_t corner = 0; corner < CUBE_CORNERS; corner++)
        nodes[corner] = FEM_NONE;
    for (size_t i = 0; i < (size_t)4 * CUBE_TETS; i++) {
        uint32_t node = mesh->tets[first + i / 4][i % 4];
        size_t corner = 0;
        for (size_t axis = 0; axis < 3; axis++)
            corner |= (size_t)(mesh->nodes[node].at[axis] > centre.at[axis]) << axis;
        if (nodes[corner] != FEM_NONE && nodes[corner] != node)
            return false;
        nodes[corner] = node;
    }
    for (size_t corner = 0; corner < CUBE_CORNERS; corner++) {
        if (nodes[corner] == FEM_NONE)
            return false;
        weights[corner] = 1;
        for (size_t axis = 0; axis < 3; axis++) {
            double along = fem_clamp((point.at[axis] - box.low.at[axis]) / mesh->cell_size, 0, 1);
            weights[corner] *= corner >> axis & 1 ? along : 1 - along;
        }
    }
    return true;
}

/* The bound node, or its copy on this tet's side of the cracks. */
static uint32_t nearest_node(const fem_body_state *state, uint32_t bound, uint32_t tet,
                             fem_vec3 point)
{
    const uint32_t *corners = state->topology.mesh.tets[tet];
    uint32_t best = corners[0];
    for (int i = 0; i < 4; i++) {
        if (state->topology.node_origins[corners[i]] == bound)
            return corners[i];
        if (fem_distance(state->topology.mesh.nodes[corners[i]], point) <
            fem_distance(state->topology.mesh.nodes[best], point))
            best = corners[i];
    }
    return state->topology.node_pieces[bound] == state->topology.node_pieces[best] ? bound : best;
}

static void bind_vertex(fem_skinning *skinning, const fem_body_state *state, size_t v, uint32_t tet)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_vec3 point = skinning->skin.surface.positions[v];
    uint32_t *nodes = skinning->nodes + skinning->width * v;
    double *weights = skinning->weights + skinning->width * v;
    if (skinning->skin.method != FEM_SKIN_TRILINEAR ||
        !trilinear_weights(nodes, weights, mesh, tet, point))
        barycentric_weights(nodes, weights, skinning->width, mesh, tet, point);
    fem_vec3 origin = mesh->nodes[nodes[0]], offset = fem_sub(point, origin);
    for (size_t i = 1; i < skinning->width; i++)
        offset = fem_add_scaled(offset, -weights[i], fem_sub(mesh->nodes[nodes[i]], origin));
    skinning->offsets[v] = offset;
    if (skinning->skin.method == FEM_SKIN_NEAREST)
        skinning->nearest_nodes[v] =
            nearest_node(state, skinning->skin.vertex_nodes[v], tet, point);
}

static void find_near_tets(fem_skinning *skinning, const fem_mesh *mesh)
{
    bool *used = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; i < skinning->width * skinning->skin.surface.vertex_count; i++)
        used[skinning->nodes[i]] = true;
    fem_free(skinning->node_volumes);
    fem_free(skinning->node_deformations);
    skinning->node_volumes = FEM_NEW(double, mesh->node_count);
    skinning->node_deformations = FEM_NEW(fem_mat3, mesh->node_count);
    skinning->near_tets.count = 0;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        const uint32_t *nodes = mesh->tets[t];
        if (used[nodes[0]] || used[nodes[1]] || used[nodes[2]] || used[nodes[3]])
            FEM_PUSH(skinning->near_tets, t);
        for (int i = 0; i < 4; i++)
            skinning->node_volumes[nodes[i]] += used[nodes[i]] ? skinning->volumes[t] : 0;
    }
    fem_free(used);
}

static void rebind(fem_skinning *skinning, fem_render_mesh *out, const fem_body_state *state)
{
    if (skinning->seams)
        fem_seams_resolve(skinning->seams, state, out->vertex_tets, out->triangle_hidden);
    for (size_t v = 0; v < skinning->skin.surface.vertex_count; v++) {
        uint32_t tet = skinning->seams ? out->vertex_tets[v] : skinning->skin.vertex_tets[v];
        out->vertex_pieces[v] = state->topology.node_pieces[state->topology.mesh.tets[tet][0]];
        out->vertex_tets[v] = tet;
        bind_vertex(skinning, state, v, tet);
    }
    find_near_tets(skinning, &state->topology.mesh);
    skinning->split_count = state->topology.split_count;
    out->revision++;
}

static void average_deformations(fem_skinning *skinning, const fem_body_state *state)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_mat3 *sums = skinning->node_deformations;
    for (size_t n = 0; n < state->topology.mesh.node_count; n++)
        sums[n] = fem_mat_diagonal(0);
    for (size_t i = 0; i < skinning->near_tets.count; i++) {
        uint32_t tet = skinning->near_tets.items[i];
        uint32_t nodes[FEM_TET_NODES];
        fem_element_nodes(nodes, mesh, tet);
        fem_mat3 deformation = fem_mat_diagonal(0);
        for (size_t k = 1; k < skinning->tet_width; k++) {
            fem_vec3 edge = fem_sub(state->positions[nodes[k]], state->positions[nodes[0]]);
            deformation = fem_mat_add_scaled(
                deformation, 1,
                fem_mat_outer(edge, skinning->gradients[skinning->tet_width * tet + k]));
        }
        for (int k = 0; k < 4; k++)
            sums[nodes[k]] = fem_mat_add_scaled(sums[nodes[k]], 1, deformation);
    }
    for (size_t n = 0; n < state->topology.mesh.node_count; n++)
        if (skinning->node_volumes[n] > 0)
            sums[n] = fem_mat_scale(sums[n], 1 / skinning->node_volumes[n]);
    for (size_t i = 0; mesh->edges && i < FEM_TET_EDGES * skinning->near_tets.count; i++) {
        uint32_t tet = skinning->near_tets.items[i / FEM_TET_EDGES];
        const uint8_t *ends = FEM_EDGE_ENDS[i % FEM_TET_EDGES];
        sums[mesh->edges[tet][i % FEM_TET_EDGES]] = fem_mat_scale(
            fem_mat_add_scaled(sums[mesh->tets[tet][ends[0]]], 1, sums[mesh->tets[tet][ends[1]]]),
            0.5);
    }
}

/* x = P X + factor (x_node - P X_node), where P is the body's placement. */
static fem_vec3 follow_nearest(const fem_skinning *skinning, const fem_body_state *state, size_t v)
{
    const fem_placement *place = &state->placement;
    uint32_t node = skinning->nearest_nodes[v];
    fem_vec3 moved = fem_sub(fem_sub(state->positions[node], place->translation),
                             fem_mat_apply(place->rotation, state->topology.mesh.nodes[node]));
    fem_vec3 rotated = fem_mat_apply(place->rotation, skinning->skin.surface.positions[v]);
    return fem_add(place->translation,
                   fem_add_scaled(rotated, skinning->skin.vertex_factors[v], moved));
}

static void pose_vertex(const fem_skinning *skinning, fem_render_mesh *out,
                        const fem_body_state *state, size_t v)
{
    const uint32_t *nodes = skinning->nodes + skinning->width * v;
    const double *weights = skinning->weights + skinning->width * v;
    fem_vec3 origin = state->positions[nodes[0]], arm = fem_vec(0, 0, 0);
    fem_mat3 deformation = fem_mat_diagonal(0);
    for (size_t i = 0; i < skinning->width; i++) {
        arm = fem_add_scaled(arm, weights[i], fem_sub(state->positions[nodes[i]], origin));
        deformation =
            fem_mat_add_scaled(deformation, weights[i], skinning->node_deformations[nodes[i]]);
    }
    out->positions[v] =
        skinning->skin.method == FEM_SKIN_NEAREST
            ? follow_nearest(skinning, state, v)
            : fem_add(origin, fem_add(arm, fem_mat_apply(deformation, skinning->offsets[v])));

    fem_vec3 rest = fem_from_floats(skinning->skin.surface.normals[v]);
    fem_vec3 normal = fem_mat_apply(fem_mat_cofactor(deformation), rest);
    double square = fem_dot(normal, normal);
    if (square > 0 && isfinite(square))
        normal = fem_scale(normal, 1 / sqrt(square));
    else /* crushed to a line */
        normal = fem_mat_apply(state->poses[out->vertex_pieces[v]].rotation, rest);
    fem_to_floats(out->normals[v], normal);
}

void fem_skinning_pose(fem_skinning *skinning, fem_render_mesh *out, const fem_body_state *state)
{
    if (out->revision == 0 || skinning->split_count != state->topology.split_count)
        rebind(skinning, out, state);
    average_deformations(skinning, state);
    for (size_t v = 0; v < skinning->skin.surface.vertex_count; v++)
        pose_vertex(skinning, out, state, v);
}
