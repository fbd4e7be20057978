#include "body/mesh.h"

#include "base/sets.h"
#include "body/quadratic.h"
#include "body/shell.h"

const uint8_t FEM_TET_FACES[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
const uint8_t FEM_EDGE_ENDS[FEM_TET_EDGES][2] = {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}};
const uint8_t FEM_NODE_BETWEEN[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}};

static inline fem_mat3 edges_of(const fem_vec3 *positions, const uint32_t tet[4])
{
    fem_vec3 origin = positions[tet[0]];
    return fem_mat_rows(fem_sub(positions[tet[1]], origin), fem_sub(positions[tet[2]], origin),
                        fem_sub(positions[tet[3]], origin));
}

double fem_tet_volume(const fem_vec3 *positions, const uint32_t tet[4])
{
    return fem_mat_det(edges_of(positions, tet)) / 6;
}

double fem_tet_gradients(fem_vec3 gradients[4], const fem_vec3 *positions, const uint32_t tet[4])
{
    fem_mat3 edges = edges_of(positions, tet), cofactor = fem_mat_cofactor(edges);
    double det = fem_dot(edges.row[0], cofactor.row[0]), inverse = 1 / det;
    fem_vec3 a = fem_scale(cofactor.row[0], inverse), b = fem_scale(cofactor.row[1], inverse),
             c = fem_scale(cofactor.row[2], inverse);
    gradients[0] = fem_scale(fem_add(fem_add(a, b), c), -1);
    gradients[1] = a;
    gradients[2] = b;
    gradients[3] = c;
    return det / 6;
}

void fem_tet_coordinates(double weights[4], const fem_vec3 *positions, const uint32_t tet[4],
                         fem_vec3 point)
{
    fem_vec3 gradients[4], offset = fem_sub(point, positions[tet[0]]);
    fem_tet_gradients(gradients, positions, tet);
    for (int i = 0; i < 4; i++)
        weights[i] = (i == 0) + fem_dot(gradients[i], offset);
}

/* Returns a face's lowest node, and the other two as a key. */
static uint32_t face_key(const fem_mesh *mesh, size_t face, uint64_t *key)
{
    const uint32_t *tet = mesh->tets[face / 4];
    const uint8_t *corner = FEM_TET_FACES[face % 4];
    uint32_t a = tet[corner[0]], b = tet[corner[1]], c = tet[corner[2]];
    uint32_t low = FEM_MIN(a, FEM_MIN(b, c)), high = FEM_MAX(a, FEM_MAX(b, c));
    *key = (uint64_t)high << 32 | (a ^ b ^ c ^ low ^ high);
    return low;
}

double fem_mesh_element_volume(const fem_mesh *mesh, size_t element)
{
    if (mesh->edges && mesh->bows) {
        fem_measure volumes = fem_tet_node_volumes(mesh, element);
        return fem_measure_total(&volumes);
    }
    return mesh->face_count
               ? fem_face_volume(mesh, element)
               : fem_mesh_fill(mesh, element) * fem_tet_volume(mesh->nodes, mesh->tets[element]);
}

double fem_tets_volume(const fem_mesh *mesh)
{
    double volume = 0;
    for (size_t t = 0; t < mesh->tet_count; t++)
        volume += fem_mesh_element_volume(mesh, t);
    return volume;
}

void fem_mesh_coordinates(double weights[4], const fem_mesh *mesh, size_t element, fem_vec3 point)
{
    (mesh->face_count ? fem_face_coordinates : fem_tet_coordinates)(
        weights, mesh->nodes, fem_mesh_element(mesh, element), point);
}

uint32_t *fem_mesh_neighbours(const fem_mesh *mesh)
{
    size_t count = 4 * mesh->tet_count;
    uint32_t *neighbours = FEM_NEW(uint32_t, count);
    uint64_t *keys = FEM_NEW(uint64_t, count);
    for (size_t f = 0; f < count; f++)
        neighbours[f] = face_key(mesh, f, &keys[f]);
    fem_groups around = fem_groups_by_label(neighbours, count, mesh->node_count);
    for (size_t f = 0; f < count; f++)
        neighbours[f] = FEM_NONE;
    for (size_t node = 0; node < mesh->node_count; node++)
        for (uint32_t i = around.start[node], end = around.start[node + 1]; i < end; i++) {
            uint32_t a = around.members[i];
            for (uint32_t j = i + 1; j < end && neighbours[a] == FEM_NONE; j++) {
                uint32_t b = around.members[j];
                if (keys[a] == keys[b] && neighbours[b] == FEM_NONE) {
                    neighbours[a] = b;
                    neighbours[b] = a;
                }
            }
        }
    fem_groups_free(&around);
    fem_free(keys);
    return neighbours;
}

uint32_t *fem_mesh_pieces(const fem_mesh *mesh, size_t *piece_count)
{
    uint32_t *pieces = fem_sets_new(mesh->node_count);
    for (size_t e = 0; e < fem_mesh_element_count(mesh); e++) {
        uint32_t nodes[FEM_TET_NODES];
        for (int n = 1, count = fem_element_nodes(nodes, mesh, e); n < count; n++)
            if (pieces[nodes[0]] != pieces[nodes[n]])
                fem_sets_join(pieces, nodes[0], nodes[n]);
    }
    *piece_count = fem_sets_number(pieces, mesh->node_count);
    return pieces;
}

static fem_status check_tet(const fem_mesh *mesh, size_t t, fem_error *err)
{
    double volume = fem_tet_volume(mesh->nodes, mesh->tets[t]), fill = fem_mesh_fill(mesh, t);
    if (!(volume > 0 && isfinite(volume)))
        return fem_fail(err, FEM_BAD_INPUT, "tet %zu: rest volume is %g m^3, expected > 0", t,
                        volume);
    if (!(fill > 0 && fill <= 1))
        return fem_fail(err, FEM_BAD_INPUT, "tet %zu: fill is %g, expected in (0, 1]", t, fill);
    for (int corner = 0; mesh->mass_shares && corner < 4; corner++)
        if (!(mesh->mass_shares[t][corner] > 0))
            return fem_fail(err, FEM_BAD_INPUT, "tet %zu: a corner has no share of the mass", t);
    const fem_cut_tet *cut = fem_mesh_cut(mesh, t);
    for (int n = 0; cut && n < FEM_TET_NODES; n++)
        if (!(cut->moments[n] > 0 && cut->moments[n] <= 1))
            return fem_fail(err, FEM_BAD_INPUT, "tet %zu: a moment is %g, expected in (0, 1]", t,
                            cut->moments[n]);
    if (cut && !(cut->bulk >= 0 && cut->bulk <= 1))
        return fem_fail(err, FEM_BAD_INPUT, "tet %zu: its bulk is %g, expected 0 to 1", t,
                        cut->bulk);
    if (mesh->bows && fem_tet_is_folded(mesh, t))
        return fem_fail(err, FEM_BAD_INPUT, "tet %zu: its curved edges turn it inside out", t);
    return FEM_OK;
}

static fem_status check_nodes_used(const fem_mesh *mesh, fem_error *err)
{
    bool *used = FEM_NEW(bool, mesh->node_count);
    for (size_t e = 0; e < fem_mesh_element_count(mesh); e++) {
        const uint32_t *nodes = fem_mesh_element(mesh, e);
        for (int corner = 0; corner < fem_face_size(nodes); corner++)
            used[nodes[corner]] = true;
    }
    size_t node = 0;
    while (node < mesh->node_count && used[node])
        node++;
    fem_free(used);
    if (node < mesh->node_count)
        return fem_fail(err, FEM_BAD_INPUT, "node %zu belongs to no element", node);
    return FEM_OK;
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_mesh *mesh = view;
    FEM_TRY(fem_check_count("nodes", mesh->node_count, body->node_count, err));
    if (body->kind == FEM_SHELL) {
        FEM_TRY(fem_check_count("faces", mesh->face_count, body->element_count, err));
        FEM_TRY(fem_shell_check(mesh, err));
        return check_nodes_used(mesh, err);
    }
    FEM_TRY(fem_check_count("tets", mesh->tet_count, body->element_count, err));
    FEM_TRY(fem_check_count("faces of a solid", mesh->face_count, 0, err));
    if (mesh->tet_count == 0 || mesh->cell_size < 0 ||
        (mesh->cell_size > 0 && mesh->tet_count % 5 != 0))
        return fem_fail(err, FEM_BAD_INPUT, "a mesh cannot have %zu tets in cells of %g m",
                        mesh->tet_count, mesh->cell_size);
    FEM_TRY(fem_check_indices("tet corners", mesh->tets, 4 * mesh->tet_count, mesh->node_count,
                              false, err));
    FEM_TRY(fem_check_indices("cut tets", mesh->cut_rows, mesh->cut_rows ? mesh->tet_count : 0,
                              mesh->cut_count, true, err));
    for (size_t t = 0; t < mesh->tet_count; t++)
        FEM_TRY(check_tet(mesh, t, err));
    return check_nodes_used(mesh, err);
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_mesh, "nodes", nodes, FEM_F64, node_count),
    FEM_ARRAY(fem_mesh, "tets", tets, FEM_U32, tet_count),
    FEM_OPTIONAL(fem_mesh, "fill", fill, FEM_F32, tet_count),
    FEM_OPTIONAL(fem_mesh, "mass_shares", mass_shares, FEM_F32, tet_count),
    FEM_VALUE(fem_mesh, "order", order, FEM_U32),
    FEM_OPTIONAL(fem_mesh, "cut_rows", cut_rows, FEM_U32, tet_count),
    FEM_ARRAY(fem_mesh, "cuts", cuts, FEM_F32, cut_count),
    FEM_OPTIONAL(fem_mesh, "bows", bows, FEM_F64, tet_count),
    FEM_VALUE(fem_mesh, "cell_size", cell_size, FEM_F64),
    FEM_VALUE(fem_mesh, "grid_origin", grid_origin, FEM_F64),
    FEM_ARRAY(fem_mesh, "faces", faces, FEM_U32, face_count),
    FEM_OPTIONAL(fem_mesh, "thickness", thickness, FEM_F64, node_count),
    FEM_OPTIONAL(fem_mesh, "inner", inner, FEM_F64, node_count),
};

const fem_chunk_type fem_mesh_chunk = {
    FEM_LAYOUT("MESH", 1, fem_mesh, FIELDS), "tetrahedra", "mesh2tet", {NULL}, .check = check};

double fem_mesh_spacing(const fem_mesh *mesh)
{
    double volume = 0;
    for (size_t t = 0; t < mesh->tet_count; t++)
        volume += fem_tet_volume(mesh->nodes, mesh->tets[t]);
    return cbrt(5 * volume / (double)mesh->tet_count);
}

fem_vec3 *fem_mesh_centres(const fem_mesh *mesh)
{
    fem_vec3 *centres = FEM_NEW(fem_vec3, mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++)
        for (int i = 0; i < 4; i++)
            centres[t] = fem_add_scaled(centres[t], fem_mesh_mass_share(mesh, t, i),
                                        mesh->nodes[mesh->tets[t][i]]);
    return centres;
}
