#include "body/quadratic.h"

#include "base/map.h"
#include "body/shell.h"

#include <string.h>

static fem_vec3 control_point(const fem_mesh *mesh, size_t tet, int node)
{
    const uint32_t *corners = mesh->tets[tet];
    if (node < 4)
        return mesh->nodes[corners[node]];
    const uint8_t *ends = FEM_EDGE_ENDS[node - 4];
    fem_vec3 middle =
        fem_scale(fem_add(mesh->nodes[corners[ends[0]]], mesh->nodes[corners[ends[1]]]), 0.5);
    return mesh->bows ? fem_add_scaled(middle, 2, mesh->bows[tet][node - 4]) : middle;
}

fem_mesh fem_mesh_elevate(const fem_mesh *corners, fem_pool *pool)
{
    fem_mesh mesh = *corners;
    fem_map numbers = {0};
    FEM_LIST(fem_vec3) nodes = {fem_copy(mesh.nodes, mesh.node_count, sizeof(fem_vec3)),
                                mesh.node_count, mesh.node_count};
    mesh.edges = fem_pool_alloc(pool, mesh.tet_count, sizeof *mesh.edges);
    for (size_t t = 0; t < mesh.tet_count; t++)
        for (int e = 0; e < FEM_TET_EDGES; e++) {
            const uint32_t *tet = mesh.tets[t];
            uint32_t *number = fem_map_at(
                &numbers, fem_edge_key(tet[FEM_EDGE_ENDS[e][0]], tet[FEM_EDGE_ENDS[e][1]]));
            if (*number == FEM_NONE) {
                *number = (uint32_t)nodes.count;
                FEM_PUSH(nodes, control_point(corners, t, 4 + e));
            }
            mesh.edges[t][e] = *number;
        }
    fem_map_free(&numbers);
    mesh.node_count = nodes.count;
    mesh.nodes = fem_pool_adopt(pool, nodes.items);
    return mesh;
}

int fem_element_nodes(uint32_t nodes[FEM_TET_NODES], const fem_mesh *mesh, size_t element)
{
    memcpy(nodes, fem_mesh_element(mesh, element), 4 * sizeof *nodes);
    if (!mesh->edges)
        return fem_face_size(nodes);
    memcpy(nodes + 4, mesh->edges[element], sizeof *mesh->edges);
    return FEM_TET_NODES;
}

/* u = sum of l_i u_i + sum over edges of 2 l_i l_j (u_ij - (u_i + u_j) / 2). Outside the tet, the
 * second sum is taken at a point on it. */
void fem_tet_weights(double weights[FEM_TET_NODES], const fem_mesh *mesh, fem_barycentric point)
{
    fem_barycentric inside = fem_barycentric_clamp(point);
    memcpy(weights, point.at, sizeof point.at);
    for (int e = 0; e < FEM_TET_EDGES && mesh->edges; e++) {
        const uint8_t *ends = FEM_EDGE_ENDS[e];
        double half = inside.at[ends[0]] * inside.at[ends[1]];
        weights[4 + e] = 2 * half;
        weights[ends[0]] -= half;
        weights[ends[1]] -= half;
    }
}

fem_vec3 fem_tet_rest_point(const fem_mesh *mesh, size_t tet, fem_barycentric point)
{
    const uint32_t *corners = mesh->tets[tet];
    fem_vec3 origin = mesh->nodes[corners[0]], arm = {0};
    for (int i = 1; i < 4; i++)
        arm = fem_add_scaled(arm, point.at[i], fem_sub(mesh->nodes[corners[i]], origin));
    if (mesh->edges && mesh->bows) {
        double weights[FEM_TET_NODES];
        fem_tet_weights(weights, mesh, point);
        for (int e = 0; e < FEM_TET_EDGES; e++)
            arm = fem_add_scaled(arm, 2 * weights[4 + e], mesh->bows[tet][e]);
    }
    return fem_add(origin, arm);
}

fem_barycentric fem_tet_locate(const fem_mesh *mesh, size_t tet, fem_vec3 point)
{
    enum { ITERATIONS = 12 }; /* each gains the ratio of the bows to the edges */
    fem_barycentric found;
    fem_vec3 straight = point;
    for (int i = 0;; i++) {
        fem_tet_coordinates(found.at, mesh->nodes, mesh->tets[tet], straight);
        if (!mesh->edges || !mesh->bows || i == ITERATIONS)
            return found;
        straight = fem_add(straight, fem_sub(point, fem_tet_rest_point(mesh, tet, found)));
    }
}

int fem_element_weights(uint32_t nodes[FEM_TET_NODES], double weights[FEM_TET_NODES],
                        const fem_mesh *mesh, size_t element, fem_vec3 point)
{
    if (mesh->edges)
        fem_tet_weights(weights, mesh, fem_tet_locate(mesh, element, point));
    else
        fem_mesh_coordinates(weights, mesh, element, point);
    return fem_element_nodes(nodes, mesh, element);
}

fem_vec3 *fem_mesh_node_values(const fem_mesh *mesh, const fem_vec3 *vectors)
{
    fem_vec3 *values = fem_copy(vectors, mesh->node_count, sizeof *vectors);
    for (size_t t = 0; t < mesh->tet_count && mesh->edges; t++)
        for (int e = 0; e < FEM_TET_EDGES; e++) {
            const uint32_t *tet = mesh->tets[t];
            fem_vec3 ends =
                fem_add(vectors[tet[FEM_EDGE_ENDS[e][0]]], vectors[tet[FEM_EDGE_ENDS[e][1]]]);
            values[mesh->edges[t][e]] =
                fem_add_scaled(fem_scale(ends, 0.25), 0.5, vectors[mesh->edges[t][e]]);
        }
    return values;
}

/* The tet that is tangent to a curved one has the corners 2 sum of l_i X_ij, but for a shift. */
static double curved_slopes(fem_tet_point *point, const fem_mesh *mesh, size_t tet)
{
    fem_vec3 tangent[4] = {0}, origin = mesh->nodes[mesh->tets[tet][0]];
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++)
            tangent[j] =
                fem_add_scaled(tangent[j], 2 * point->at.at[i],
                               fem_sub(control_point(mesh, tet, FEM_NODE_BETWEEN[i][j]), origin));
    return fem_tet_gradients(point->slopes, tangent, (const uint32_t[]){0, 1, 2, 3});
}

void fem_tet_point_evaluate(fem_tet_point *point, const fem_mesh *mesh, size_t tet)
{
    point->volume = mesh->edges && mesh->bows
                        ? curved_slopes(point, mesh, tet)
                        : fem_tet_gradients(point->slopes, mesh->nodes, mesh->tets[tet]);
    fem_tet_point_set_gradients(point, mesh->edges != NULL);
}

void fem_tet_point_set_gradients(fem_tet_point *point, bool quadratic)
{
    const double *at = point->at.at;
    for (int i = 0; i < 4; i++)
        point->gradients[i] = fem_scale(point->slopes[i], quadratic ? 2 * at[i] : 1);
    for (int e = 0; e < FEM_TET_EDGES && quadratic; e++) {
        int i = FEM_EDGE_ENDS[e][0], j = FEM_EDGE_ENDS[e][1];
        point->gradients[4 + e] =
            fem_add_scaled(fem_scale(point->slopes[i], 2 * at[j]), 2 * at[i], point->slopes[j]);
    }
}

static fem_measure with_ballast(const fem_mesh *mesh, size_t tet)
{
    fem_measure moments = fem_tet_material(mesh, tet);
    const fem_cut_tet *cut = fem_mesh_cut(mesh, tet);
    for (int n = 0; cut && n < FEM_TET_NODES; n++)
        moments.at[n] += mesh->ballast * cut->bulk * (1.0 / FEM_TET_NODES - moments.at[n]);
    return moments;
}

int fem_tet_quadrature(fem_tet_point points[FEM_TET_POINTS], const fem_mesh *mesh, size_t tet)
{
    if (!mesh->edges) {
        for (int i = 0; i < 4; i++)
            points->at.at[i] = fem_mesh_mass_share(mesh, tet, i);
        fem_tet_point_evaluate(points, mesh, tet);
        points->volume *= fem_mesh_fill(mesh, tet);
        return 1;
    }
    fem_measure moments = with_ballast(mesh, tet);
    fem_barycentric places[FEM_TET_POINTS];
    fem_measure_points(places, &moments);
    for (int q = 0; q < FEM_TET_POINTS; q++) {
        points[q].at = places[q];
        fem_tet_point_evaluate(&points[q], mesh, tet);
        points[q].volume *= fem_measure_total(&moments) / FEM_TET_POINTS;
    }
    return FEM_TET_POINTS;
}

bool fem_tet_is_folded(const fem_mesh *mesh, size_t tet)
{
    fem_measure moments = fem_tet_material(mesh, tet);
    fem_barycentric places[FEM_TET_POINTS];
    fem_measure_points(places, &moments);
    bool folded = false;
    for (int q = 0; q < FEM_TET_POINTS; q++)
        folded |= !(curved_slopes(&(fem_tet_point){.at = places[q]}, mesh, tet) > 0);
    return folded;
}

fem_measure fem_tet_node_volumes(const fem_mesh *mesh, size_t tet)
{
    fem_measure volumes = {{0}};
    if (mesh->bows) {
        fem_tet_point points[FEM_TET_POINTS];
        for (int q = 0, count = fem_tet_quadrature(points, mesh, tet); q < count; q++)
            fem_measure_add(&volumes, points[q].volume, &points[q].at, 1);
        return volumes;
    }
    double whole = fem_tet_volume(mesh->nodes, mesh->tets[tet]);
    volumes = with_ballast(mesh, tet);
    for (int n = 0; n < FEM_TET_NODES; n++)
        volumes.at[n] *= whole;
    return volumes;
}

void fem_split_add_edges(fem_split *split, const fem_mesh *mesh, fem_pool *pool)
{
    uint32_t(*tets)[4] = fem_copy(mesh->tets, mesh->tet_count, sizeof *tets);
    bool *divided = FEM_NEW(bool, mesh->node_count), *taken = FEM_NEW(bool, mesh->node_count);
    fem_indices parents = {0}, rewired = {0}, pieces = {0};
    for (size_t i = 0; i < split->rewired_count; i++) {
        uint32_t corner = split->rewired[i][0];
        divided[mesh->tets[corner / 4][corner % 4]] = true;
        tets[corner / 4][corner % 4] = split->rewired[i][1];
    }
    for (size_t i = 0; i < split->added_count; i++)
        FEM_PUSH(parents, split->parents[i]);
    FEM_RESERVE(pieces, split->node_count + 1);
    for (size_t n = 0; n < split->node_count; n++)
        FEM_PUSH(pieces, split->node_pieces[n]);
    fem_map numbers = {0};
    for (uint32_t edge = 0; edge < FEM_TET_EDGES * mesh->tet_count; edge++) {
        size_t t = edge / FEM_TET_EDGES;
        const uint8_t *ends = FEM_EDGE_ENDS[edge % FEM_TET_EDGES];
        uint32_t old = mesh->edges[t][edge % FEM_TET_EDGES], node = old;
        if (divided[mesh->tets[t][ends[0]]] || divided[mesh->tets[t][ends[1]]]) {
            uint32_t *number =
                fem_map_at(&numbers, fem_edge_key(tets[t][ends[0]], tets[t][ends[1]]));
            if (*number == FEM_NONE && taken[old]) {
                *number = (uint32_t)pieces.count;
                FEM_PUSH(parents, old);
                FEM_PUSH(pieces, 0);
            }
            node = *number = *number == FEM_NONE ? old : *number;
            taken[old] = true;
        }
        pieces.items[node] = pieces.items[tets[t][0]];
        if (node != old) {
            FEM_PUSH(rewired, edge);
            FEM_PUSH(rewired, node);
        }
    }
    split->added_count = parents.count;
    split->parents = fem_pool_adopt(pool, parents.items);
    split->rewired_edge_count = rewired.count / 2;
    split->rewired_edges = fem_pool_adopt(pool, rewired.items);
    split->node_count = pieces.count;
    split->node_pieces = fem_pool_adopt(pool, pieces.items);
    fem_map_free(&numbers);
    fem_free(taken);
    fem_free(divided);
    fem_free(tets);
}
