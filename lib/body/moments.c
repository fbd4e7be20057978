#include "body/moments.h"

#include "base/rotation.h"

#include <string.h>

/* A regular tetrahedron. As the rows of a matrix, its columns are an orthonormal basis of the
 * differences of barycentric coordinates. */
static const fem_vec3 REGULAR[4] = {
    {{0.5, 0.5, 0.5}}, {{0.5, -0.5, -0.5}}, {{-0.5, 0.5, -0.5}}, {{-0.5, -0.5, 0.5}}};

void fem_bernstein(double values[FEM_TET_NODES], fem_barycentric point)
{
    for (int i = 0; i < 4; i++)
        values[i] = point.at[i] * point.at[i];
    for (int e = 0; e < FEM_TET_EDGES; e++)
        values[4 + e] = 2 * point.at[FEM_EDGE_ENDS[e][0]] * point.at[FEM_EDGE_ENDS[e][1]];
}

/* Over a simplex of n corners v, the mean of l l^T is (sum of v v^T + s s^T) / (n (n + 1)), where s
 * is the sum of the corners. */
void fem_measure_add(fem_measure *sum, double weight, const fem_barycentric *corners, int count)
{
    fem_barycentric total = {{0}};
    double values[FEM_TET_NODES], share = weight / (count * (count + 1));
    for (int c = 0; c <= count; c++) {
        fem_bernstein(values, c < count ? corners[c] : total);
        for (int n = 0; n < FEM_TET_NODES; n++)
            sum->at[n] += share * values[n];
        for (int i = 0; i < 4 && c < count; i++)
            total.at[i] += corners[c].at[i];
    }
}

double fem_measure_total(const fem_measure *moments)
{
    double total = 0;
    for (int n = 0; n < FEM_TET_NODES; n++)
        total += moments->at[n];
    return total;
}

fem_barycentric fem_measure_mean(const fem_measure *moments)
{
    double scale = 1 / fem_measure_total(moments);
    fem_barycentric mean;
    for (int i = 0; i < 4; i++)
        mean.at[i] = scale * moments->at[i];
    for (int e = 0; e < 2 * FEM_TET_EDGES; e++)
        mean.at[FEM_EDGE_ENDS[e / 2][e % 2]] += scale * moments->at[4 + e / 2] / 2;
    return mean;
}

void fem_measure_points(fem_barycentric points[FEM_TET_POINTS], const fem_measure *moments)
{
    fem_barycentric mean = fem_measure_mean(moments);
    double scale = 1 / fem_measure_total(moments);
    fem_mat3 covariance = {0}, axes, root = {0};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            double second = moments->at[FEM_NODE_BETWEEN[i][j]] * (i == j ? scale : scale / 2);
            covariance = fem_mat_add_scaled(covariance, second - mean.at[i] * mean.at[j],
                                            fem_mat_outer(REGULAR[i], REGULAR[j]));
        }
    fem_vec3 variances = fem_mat_eigen(covariance, &axes);
    for (int i = 0; i < 3; i++)
        root = fem_mat_add_scaled(root, sqrt(fem_max(variances.at[i], 0)),
                                  fem_mat_outer(axes.row[i], axes.row[i]));
    for (int q = 0; q < FEM_TET_POINTS; q++) {
        fem_vec3 offset = fem_mat_apply(root, REGULAR[q]);
        for (int i = 0; i < 4; i++)
            points[q].at[i] = mean.at[i] + 2 * fem_dot(REGULAR[i], offset);
    }
}

fem_measure fem_tet_material(const fem_mesh *mesh, size_t tet)
{
    const fem_cut_tet *cut = fem_mesh_cut(mesh, tet);
    double fill = mesh->cut_rows ? 1 : fem_mesh_fill(mesh, tet);
    fem_measure moments;
    for (int n = 0; n < FEM_TET_NODES; n++)
        moments.at[n] = cut ? cut->moments[n] : fill / FEM_TET_NODES;
    return moments;
}

bool fem_tet_polygon_clip(fem_tet_polygon *polygon, fem_barycentric plane)
{
    enum { ROOM = FEM_COUNT(polygon->corners) };
    double heights[ROOM];
    int below = 0, count = 0;
    for (int c = 0; c < polygon->count; c++) {
        const double *at = polygon->corners[c].at;
        heights[c] =
            plane.at[0] * at[0] + plane.at[1] * at[1] + plane.at[2] * at[2] + plane.at[3] * at[3];
        below += heights[c] < 0;
    }
    if (below == 0)
        return polygon->count >= 3;
    fem_barycentric kept[ROOM];
    for (int c = 0; c < polygon->count && below < polygon->count; c++) {
        int next = (c + 1) % polygon->count;
        if (heights[c] >= 0 && count < ROOM)
            kept[count++] = polygon->corners[c];
        if ((heights[c] < 0) != (heights[next] < 0) && count < ROOM)
            kept[count++] =
                fem_barycentric_mix(polygon->corners[c], heights[c] / (heights[c] - heights[next]),
                                    polygon->corners[next]);
    }
    polygon->count = count;
    memcpy(polygon->corners, kept, (size_t)count * sizeof *kept);
    return count >= 3;
}

bool fem_tet_clip_triangle(fem_tet_polygon *polygon, const fem_vec3 triangle[3],
                           const fem_vec3 gradients[4], fem_vec3 origin, double slack)
{
    polygon->count = 3;
    for (int i = 0; i < 4; i++) {
        for (int c = 0; c < 3; c++)
            polygon->corners[c].at[i] =
                (i == 0) + fem_dot(gradients[i], fem_sub(triangle[c], origin));
        if (polygon->corners[0].at[i] < -slack && polygon->corners[1].at[i] < -slack &&
            polygon->corners[2].at[i] < -slack)
            return false;
    }
    for (int i = 0; i < 4; i++) {
        fem_barycentric plane = {{slack, slack, slack, slack}};
        plane.at[i] += 1;
        if (!fem_tet_polygon_clip(polygon, plane))
            return false;
    }
    return true;
}

void fem_tet_equivalent_simplex(fem_barycentric corners[4], const fem_mesh *mesh, size_t tet)
{
    fem_measure material = fem_tet_material(mesh, tet);
    fem_measure_points(corners, &material);
    for (int c = 0; c < 4; c++)
        corners[c] = fem_barycentric_mix(fem_measure_mean(&material), sqrt(5), corners[c]);
}

bool fem_tet_polygon_clip_to_box(fem_tet_polygon *polygon, const fem_mesh *mesh, size_t tet,
                                 fem_aabb box)
{
    for (int side = 0; side < 6; side++) {
        fem_barycentric plane;
        for (int c = 0; c < 4; c++) {
            double at = mesh->nodes[mesh->tets[tet][c]].at[side / 2];
            plane.at[c] = side % 2 ? box.high.at[side / 2] - at : at - box.low.at[side / 2];
        }
        if (!fem_tet_polygon_clip(polygon, plane))
            return false;
    }
    return true;
}

fem_barycentric fem_tet_polygon_centre(const fem_tet_polygon *polygon)
{
    fem_barycentric centre = polygon->corners[0];
    for (int c = 1; c < polygon->count; c++)
        centre = fem_barycentric_mix(centre, 1.0 / (c + 1), polygon->corners[c]);
    return centre;
}
