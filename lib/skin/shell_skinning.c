/* A vertex with rest position X and normal N follows the corners of a face, or their copies on the
 * inner wall:
 *
 *   F = sum w_i F_i               F_i: the mean deformation gradient of the faces at node i
 *   x = sum w_i x_i + F (X - sum w_i X_i)
 *   n = cofactor(F) N
 *
 * The gradient of a face takes its diagonals and its unit normal from rest to what they are now. */
#include "skin/shell_skinning.h"

#include "base/random.h"
#include "body/shell_adjacency.h"

#include <string.h>

typedef struct {
    uint32_t face;
    float weights[4];
    fem_vec3 offset; /* X - sum w_i X_i */
} binding;

struct fem_shell_skinning {
    fem_skin skin;
    fem_mesh unbroken;

    /* For one connectivity. */
    uint64_t split_count;
    binding *bindings;
    fem_mat3 *duals;    /* rows: the dual basis of a face's diagonals and normal, times its area */
    double *node_areas; /* of the faces round each node */

    fem_mat3 *node_deformations;
    fem_vec3 *inner; /* where the nodes' copies on the inner wall are */
};

fem_shell_skinning *fem_shell_skinning_new(const fem_skin *skin, const fem_mesh *unbroken)
{
    fem_shell_skinning *skinning = FEM_NEW(fem_shell_skinning, 1);
    skinning->skin = *skin;
    skinning->unbroken = *unbroken;
    skinning->bindings = FEM_NEW(binding, skin->surface.vertex_count);
    skinning->duals = FEM_NEW(fem_mat3, unbroken->face_count);
    return skinning;
}

void fem_shell_skinning_free(fem_shell_skinning *skinning)
{
    if (!skinning)
        return;
    fem_free(skinning->bindings);
    fem_free(skinning->duals);
    fem_free(skinning->node_areas);
    fem_free(skinning->node_deformations);
    fem_free(skinning->inner);
    fem_free(skinning);
}

/* Rows: the two diagonals, which in a triangle are sides, and the unit normal. */
static fem_mat3 axes_of(const fem_vec3 *positions, const uint32_t face[4])
{
    fem_vec3 a = fem_sub(positions[face[2]], positions[face[0]]);
    fem_vec3 b = fem_sub(positions[face[face[3] == FEM_NONE ? 0 : 3]], positions[face[1]]);
    return fem_mat_rows(a, b, fem_unit(fem_cross(a, b)));
}

/* A vertex follows its host face while its own face is joined to that, and then its own. */
static binding bind_vertex(const fem_shell_skinning *skinning, const fem_body_state *state,
                           size_t v)
{
    const fem_skin *skin = &skinning->skin;
    const fem_mesh *unbroken = &skinning->unbroken, *now = &state->topology.mesh;
    uint32_t own = skin->vertex_tets[v];
    binding t = {.face = skin->vertex_hosts ? skin->vertex_hosts[v] : own};
    memcpy(t.weights, skin->vertex_weights[v], sizeof t.weights);
    if (state->topology.node_pieces[now->faces[own][0]] !=
            state->topology.node_pieces[now->faces[t.face][0]] ||
        !fem_faces_still_joined(unbroken, now, own, t.face)) {
        fem_vec3 foot = fem_face_interpolate(unbroken->nodes, unbroken->faces[t.face], t.weights);
        memcpy(t.weights, fem_face_project(unbroken, own, foot).weights, sizeof t.weights);
        t.face = own;
    }
    const fem_vec3 *wall =
        skin->vertex_depths && skin->vertex_depths[v] ? unbroken->inner : unbroken->nodes;
    t.offset = fem_sub(skin->surface.positions[v],
                       fem_face_interpolate(wall, unbroken->faces[t.face], t.weights));
    return t;
}

/* A hash of the nodes that a vertex follows. */
static uint64_t signature(const fem_shell_skinning *skinning, const fem_mesh *mesh, uint32_t vertex)
{
    const binding *t = &skinning->bindings[vertex];
    uint64_t sum = 0;
    for (int i = 0; i < 4; i++)
        sum += t->weights[i] > 0 ? fem_mix(mesh->faces[t->face][i] + 1ULL) : 0;
    return sum;
}

static bool is_hidden(const fem_shell_skinning *skinning, const fem_mesh *mesh, size_t triangle)
{
    uint32_t twin = skinning->skin.triangle_twins[triangle];
    bool hidden = twin != FEM_NONE;
    for (int i = 0; i < 3 && hidden; i++) {
        uint64_t own = signature(skinning, mesh, skinning->skin.surface.triangles[triangle][i]);
        hidden = false;
        for (int k = 0; k < 3; k++)
            hidden |= own == signature(skinning, mesh, skinning->skin.surface.triangles[twin][k]);
    }
    return hidden;
}

static void measure_faces(fem_shell_skinning *skinning, const fem_mesh *mesh)
{
    fem_free(skinning->node_areas);
    skinning->node_areas = FEM_NEW(double, mesh->node_count);
    skinning->node_deformations =
        fem_resize(skinning->node_deformations, mesh->node_count, sizeof(fem_mat3));
    skinning->inner = fem_resize(skinning->inner, mesh->node_count, sizeof *skinning->inner);
    for (size_t f = 0; f < mesh->face_count; f++) {
        fem_mat3 axes = axes_of(mesh->nodes, mesh->faces[f]);
        skinning->duals[f] = fem_mat_cofactor(axes);
        for (int i = 0; i < fem_face_size(mesh->faces[f]); i++)
            skinning->node_areas[mesh->faces[f][i]] += fem_mat_det(axes);
    }
}

static void rebind(fem_shell_skinning *skinning, fem_render_mesh *out, const fem_body_state *state)
{
    const fem_mesh *mesh = &state->topology.mesh;
    for (size_t v = 0; v < skinning->skin.surface.vertex_count; v++) {
        skinning->bindings[v] = bind_vertex(skinning, state, v);
        out->vertex_tets[v] = skinning->skin.vertex_tets[v];
        out->vertex_pieces[v] =
            state->topology.node_pieces[mesh->faces[skinning->bindings[v].face][0]];
    }
    for (size_t t = 0; skinning->skin.triangle_twins && t < skinning->skin.surface.triangle_count;
         t++)
        out->triangle_hidden[t] = is_hidden(skinning, mesh, t);
    measure_faces(skinning, mesh);
    skinning->split_count = state->topology.split_count;
    out->revision++;
}

static void average_deformations(fem_shell_skinning *skinning, const fem_body_state *state)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_mat3 *sums = skinning->node_deformations;
    memset(sums, 0, mesh->node_count * sizeof *sums);
    for (size_t f = 0; f < mesh->face_count; f++) {
        const uint32_t *face = mesh->faces[f];
        fem_mat3 own =
            fem_mat_mul(fem_mat_transpose(axes_of(state->positions, face)), skinning->duals[f]);
        for (int i = 0; i < fem_face_size(face); i++)
            sums[face[i]] = fem_mat_add_scaled(sums[face[i]], 1, own);
    }
    for (size_t n = 0; n < mesh->node_count; n++) {
        sums[n] =
            fem_mat_scale(sums[n], skinning->node_areas[n] > 0 ? 1 / skinning->node_areas[n] : 0);
        if (state->extra_kind == FEM_EXTRA_INNER)
            skinning->inner[n] = fem_inner_node_position(state, n);
        else if (mesh->inner)
            skinning->inner[n] =
                fem_add(state->positions[n],
                        fem_mat_apply(sums[n], fem_sub(mesh->inner[n], mesh->nodes[n])));
    }
}

void fem_shell_inner_wall(fem_vec3 *points, const fem_body_state *state)
{
    fem_shell_skinning *skinning = fem_shell_skinning_new(&(fem_skin){0}, &state->topology.mesh);
    measure_faces(skinning, &state->topology.mesh);
    average_deformations(skinning, state);
    memcpy(points, skinning->inner, state->topology.mesh.node_count * sizeof *points);
    fem_shell_skinning_free(skinning);
}

static void pose_vertex(const fem_shell_skinning *skinning, fem_render_mesh *out,
                        const fem_body_state *state, size_t v)
{
    const binding *t = &skinning->bindings[v];
    const uint32_t *face = state->topology.mesh.faces[t->face];
    fem_mat3 deformation = fem_mat_diagonal(0);
    for (int i = 0; i < fem_face_size(face); i++)
        if (t->weights[i] > 0)
            deformation = fem_mat_add_scaled(deformation, t->weights[i],
                                             skinning->node_deformations[face[i]]);
    bool deep = skinning->skin.vertex_depths && skinning->skin.vertex_depths[v];
    out->positions[v] =
        fem_add(fem_face_interpolate(deep ? skinning->inner : state->positions, face, t->weights),
                fem_mat_apply(deformation, t->offset));
    fem_vec3 rest = fem_from_floats(skinning->skin.surface.normals[v]);
    fem_vec3 normal = fem_unit(fem_mat_apply(fem_mat_cofactor(deformation), rest));
    if (!(fem_dot(normal, normal) > 0)) /* crushed to a line */
        normal = fem_mat_apply(state->poses[out->vertex_pieces[v]].rotation, rest);
    fem_to_floats(out->normals[v], normal);
}

void fem_shell_skinning_pose(fem_shell_skinning *skinning, fem_render_mesh *out,
                             const fem_body_state *state)
{
    if (out->revision == 0 || skinning->split_count != state->topology.split_count)
        rebind(skinning, out, state);
    average_deformations(skinning, state);
    for (size_t v = 0; v < skinning->skin.surface.vertex_count; v++)
        pose_vertex(skinning, out, state, v);
}
