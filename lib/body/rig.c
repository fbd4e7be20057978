/* A vertex with rest position X and normal N is a weighted sum of nodes:
 *
 *   F = sum w_i F_i               F_i: the mean deformation gradient of the tets at node i
 *   x = sum w_i x_i + F (X - sum w_i X_i)
 *   n = cofactor(F) N
 *
 * The weights are never negative, so the last term of x is zero except for a vertex outside its
 * tet. As F is continuous, neither that term nor the shading shows where the tets are. */
#include "body/rig.h"

#include "body/seams.h"

enum { CUBE_TETS = 5, CUBE_CORNERS = 8 };

struct fem_rig {
    fem_skin skin;
    fem_seams *seams;         /* NULL for an uncut skin */
    fem_vec3 (*gradients)[4]; /* of each tet's coordinates, times its volume of material */
    double *volumes;          /* of material in each tet */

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

fem_status fem_rig_new(fem_rig **made, const fem_skin *skin, const fem_actor *actor, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_body_get(actor->body, &fem_mesh_part, &mesh, err));
    if ((skin->vertex_sites && actor->cracks.tet_count == 0) ||
        (skin->method == FEM_SKIN_TRILINEAR && mesh.cell_size == 0))
        return fem_fail(err, FEM_BAD_INPUT,
                        "the skin does not fit body '%s': pipe it through skinbind again",
                        actor->body->name);
    size_t count = skin->surface.vertex_count;
    fem_rig *rig = *made = FEM_NEW(fem_rig, 1);
    rig->skin = *skin;
    rig->seams = skin->vertex_sites ? fem_seams_new(skin, &mesh) : NULL;
    rig->width = skin->method == FEM_SKIN_TRILINEAR ? CUBE_CORNERS : 4;
    rig->nodes = FEM_TAKE(&rig->pool, uint32_t, rig->width * count);
    rig->weights = fem_pool_alloc(&rig->pool, count, rig->width * sizeof(double));
    rig->offsets = FEM_TAKE(&rig->pool, fem_vec3, count);
    rig->nearest_nodes = FEM_TAKE(&rig->pool, uint32_t, count);
    rig->gradients = fem_pool_alloc(&rig->pool, mesh.tet_count, sizeof *rig->gradients);
    rig->volumes = FEM_TAKE(&rig->pool, double, mesh.tet_count);
    for (size_t t = 0; t < mesh.tet_count; t++) {
        rig->volumes[t] = fem_mesh_fill(&mesh, t) *
                          fem_tet_gradients(rig->gradients[t], mesh.nodes, mesh.tets[t]);
        for (int i = 0; i < 4; i++)
            rig->gradients[t][i] = fem_scale(rig->gradients[t][i], rig->volumes[t]);
    }
    return FEM_OK;
}

void fem_rig_free(fem_rig *rig)
{
    if (!rig)
        return;
    fem_seams_free(rig->seams);
    fem_pool_free(&rig->pool);
    free(rig->node_volumes);
    free(rig->near_tets.items);
    free(rig->node_deformations);
    free(rig);
}

static void weigh_in_tet(uint32_t *nodes, double *weights, size_t width, const fem_mesh *mesh,
                         uint32_t tet, fem_vec3 point)
{
    double sum = 0;
    fem_tet_coordinates(weights, mesh->nodes, mesh->tets[tet], point);
    for (size_t i = 0; i < 4; i++)
        sum += fem_max(weights[i], 0);
    for (size_t i = 0; i < width; i++) {
        nodes[i] = mesh->tets[tet][i % 4];
        weights[i] = i < 4 && sum > 0 ? fem_max(weights[i], 0) / sum : 0;
    }
}

/* Fails for a cube that a crack has split. */
static bool weigh_in_cube(uint32_t *nodes, double *weights, const fem_mesh *mesh, uint32_t tet,
                          fem_vec3 point)
{
    size_t first = tet - tet % CUBE_TETS;
    fem_box box = fem_box_empty();
    for (size_t i = 0; i < 4; i++)
        box = fem_box_include(box, mesh->nodes[mesh->tets[tet][i]]);
    fem_vec3 centre = fem_box_centre(box);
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

/* The bound node, or what stands for it on this tet's side of the cracks. */
static uint32_t nearest_node(const fem_actor *actor, uint32_t bound, uint32_t tet, fem_vec3 point)
{
    const uint32_t *corners = actor->mesh.tets[tet];
    uint32_t best = corners[0];
    for (int i = 0; i < 4; i++) {
        if (actor->node_origins[corners[i]] == bound)
            return corners[i];
        if (fem_distance(actor->mesh.nodes[corners[i]], point) <
            fem_distance(actor->mesh.nodes[best], point))
            best = corners[i];
    }
    return actor->node_pieces[bound] == actor->node_pieces[best] ? bound : best;
}

static void tie_vertex(fem_rig *rig, const fem_actor *actor, size_t v, uint32_t tet)
{
    const fem_mesh *mesh = &actor->mesh;
    fem_vec3 point = rig->skin.surface.positions[v];
    uint32_t *nodes = rig->nodes + rig->width * v;
    double *weights = rig->weights + rig->width * v;
    if (rig->skin.method != FEM_SKIN_TRILINEAR || !weigh_in_cube(nodes, weights, mesh, tet, point))
        weigh_in_tet(nodes, weights, rig->width, mesh, tet, point);
    fem_vec3 origin = mesh->nodes[nodes[0]], offset = fem_sub(point, origin);
    for (size_t i = 1; i < rig->width; i++)
        offset = fem_add_scaled(offset, -weights[i], fem_sub(mesh->nodes[nodes[i]], origin));
    rig->offsets[v] = offset;
    if (rig->skin.method == FEM_SKIN_NEAREST)
        rig->nearest_nodes[v] = nearest_node(actor, rig->skin.vertex_nodes[v], tet, point);
}

static void find_near_tets(fem_rig *rig, const fem_mesh *mesh)
{
    bool *used = FEM_NEW(bool, mesh->node_count);
    for (size_t i = 0; i < rig->width * rig->skin.surface.vertex_count; i++)
        used[rig->nodes[i]] = true;
    free(rig->node_volumes);
    free(rig->node_deformations);
    rig->node_volumes = FEM_NEW(double, mesh->node_count);
    rig->node_deformations = FEM_NEW(fem_mat3, mesh->node_count);
    rig->near_tets.count = 0;
    for (uint32_t t = 0; t < mesh->tet_count; t++) {
        const uint32_t *nodes = mesh->tets[t];
        if (used[nodes[0]] || used[nodes[1]] || used[nodes[2]] || used[nodes[3]])
            FEM_PUSH(rig->near_tets, t);
        for (int i = 0; i < 4; i++)
            rig->node_volumes[nodes[i]] += used[nodes[i]] ? rig->volumes[t] : 0;
    }
    free(used);
}

static void reconnect(fem_rig *rig, fem_drawing *drawing, const fem_actor *actor)
{
    if (rig->seams)
        fem_seams_resolve(rig->seams, actor, drawing->vertex_tets, drawing->triangle_hidden);
    for (size_t v = 0; v < rig->skin.surface.vertex_count; v++) {
        uint32_t tet = rig->seams ? drawing->vertex_tets[v] : rig->skin.vertex_tets[v];
        drawing->vertex_pieces[v] = actor->node_pieces[actor->mesh.tets[tet][0]];
        drawing->vertex_tets[v] = tet;
        tie_vertex(rig, actor, v, tet);
    }
    find_near_tets(rig, &actor->mesh);
    rig->split_count = actor->split_count;
    drawing->revision++;
}

static void average_deformations(fem_rig *rig, const fem_actor *actor)
{
    fem_mat3 *sums = rig->node_deformations;
    for (size_t n = 0; n < actor->mesh.node_count; n++)
        sums[n] = fem_mat_diagonal(0);
    for (size_t i = 0; i < rig->near_tets.count; i++) {
        uint32_t tet = rig->near_tets.items[i];
        const uint32_t *nodes = actor->mesh.tets[tet];
        fem_mat3 deformation = fem_mat_diagonal(0);
        for (int k = 1; k < 4; k++) {
            fem_vec3 edge = fem_sub(actor->positions[nodes[k]], actor->positions[nodes[0]]);
            deformation =
                fem_mat_add_scaled(deformation, 1, fem_mat_outer(edge, rig->gradients[tet][k]));
        }
        for (int k = 0; k < 4; k++)
            sums[nodes[k]] = fem_mat_add_scaled(sums[nodes[k]], 1, deformation);
    }
    for (size_t n = 0; n < actor->mesh.node_count; n++)
        if (rig->node_volumes[n] > 0)
            sums[n] = fem_mat_scale(sums[n], 1 / rig->node_volumes[n]);
}

/* x = P X + factor (x_node - P X_node), where P is the body's placement. */
static fem_vec3 follow_nearest(const fem_rig *rig, const fem_actor *actor, size_t v)
{
    const fem_placement *place = &actor->placement;
    uint32_t node = rig->nearest_nodes[v];
    fem_vec3 moved = fem_sub(fem_sub(actor->positions[node], place->translation),
                             fem_mat_apply(place->rotation, actor->mesh.nodes[node]));
    fem_vec3 turned = fem_mat_apply(place->rotation, rig->skin.surface.positions[v]);
    return fem_add(place->translation, fem_add_scaled(turned, rig->skin.vertex_factors[v], moved));
}

static void pose_vertex(const fem_rig *rig, fem_drawing *drawing, const fem_actor *actor, size_t v)
{
    const uint32_t *nodes = rig->nodes + rig->width * v;
    const double *weights = rig->weights + rig->width * v;
    fem_vec3 origin = actor->positions[nodes[0]], arm = fem_vec(0, 0, 0);
    fem_mat3 deformation = fem_mat_diagonal(0);
    for (size_t i = 0; i < rig->width; i++) {
        arm = fem_add_scaled(arm, weights[i], fem_sub(actor->positions[nodes[i]], origin));
        deformation = fem_mat_add_scaled(deformation, weights[i], rig->node_deformations[nodes[i]]);
    }
    drawing->positions[v] =
        rig->skin.method == FEM_SKIN_NEAREST
            ? follow_nearest(rig, actor, v)
            : fem_add(origin, fem_add(arm, fem_mat_apply(deformation, rig->offsets[v])));

    fem_vec3 rest = fem_from_floats(rig->skin.surface.normals[v]);
    fem_vec3 normal = fem_mat_apply(fem_mat_cofactor(deformation), rest);
    double square = fem_dot(normal, normal);
    if (square > 0 && isfinite(square))
        normal = fem_scale(normal, 1 / sqrt(square));
    else /* crushed to a line */
        normal = fem_mat_apply(actor->poses[drawing->vertex_pieces[v]].rotation, rest);
    fem_to_floats(drawing->normals[v], normal);
}

void fem_rig_pose(fem_rig *rig, fem_drawing *drawing, const fem_actor *actor)
{
    if (drawing->revision == 0 || rig->split_count != actor->split_count)
        reconnect(rig, drawing, actor);
    average_deformations(rig, actor);
    for (size_t v = 0; v < rig->skin.surface.vertex_count; v++)
        pose_vertex(rig, drawing, actor, v);
}
