#include "mechanics/recovery.h"

/* A tet's field, and where it can be trusted. */
typedef struct fem_tet_field {
    fem_vec3 centre, slopes[FEM_TET_POINTS]; /* of the weights of four quadrature points */
    double volume;
} tet_field;

fem_tensor fem_tensor_from(fem_mat3 matrix)
{
    fem_tensor tensor;
    for (int e = 0; e < 6; e++) {
        int i = e % 3, j = (e + e / 3) % 3;
        tensor.at[e] = (matrix.row[i].at[j] + matrix.row[j].at[i]) / 2;
    }
    return tensor;
}

fem_mat3 fem_tensor_matrix(fem_tensor tensor)
{
    const double *t = tensor.at;
    return fem_mat_rows(fem_vec(t[0], t[3], t[5]), fem_vec(t[3], t[1], t[4]),
                        fem_vec(t[5], t[4], t[2]));
}

fem_barycentric fem_tet_extreme(const fem_mesh *mesh, size_t tet, int corner)
{
    const fem_cut_tet *cut = fem_tet_is_empty(mesh, tet) ? NULL : fem_mesh_cut(mesh, tet);
    fem_barycentric point;
    for (int i = 0; i < 4; i++)
        point.at[i] = cut ? cut->extremes[corner][i] : (float)(i == corner);
    return point;
}

static tet_field field_of(const fem_mesh *mesh, size_t tet)
{
    fem_measure material = fem_tet_material(mesh, tet);
    fem_barycentric places[FEM_TET_POINTS];
    fem_vec3 points[FEM_TET_POINTS];
    fem_measure_points(places, &material);
    tet_field field = {.volume = fem_measure_total(&material) *
                                 fem_tet_volume(mesh->nodes, mesh->tets[tet])};
    for (int q = 0; q < FEM_TET_POINTS; q++) {
        points[q] = fem_tet_rest_point(mesh, tet, places[q]);
        field.centre = fem_add_scaled(field.centre, 0.25, points[q]);
    }
    fem_tet_gradients(field.slopes, points, (const uint32_t[]){0, 1, 2, 3});
    return field;
}

/* Returns the weight of the value. The squared Mahalanobis distance is 15 at the corner of a whole
 * tet, and 3 on the face of a plate. */
static double extrapolate(fem_tensor *value, const fem_recovery *recovery, size_t tet,
                          fem_vec3 point)
{
    const tet_field *field = &recovery->fields[tet];
    size_t count = fem_points_per_element(recovery->mesh);
    const fem_tensor *values = recovery->values + count * tet;
    fem_vec3 arm = fem_sub(point, field->centre);
    double remoteness = 15;
    *value = count == 1 ? values[0] : (fem_tensor){{0}};
    for (size_t q = 0; q < FEM_TET_POINTS; q++) {
        double offset = fem_dot(field->slopes[q], arm);
        remoteness += 4 * offset * offset;
        for (int e = 0; e < 6 && count > 1; e++)
            value->at[e] += (0.25 + offset) * values[q].at[e];
    }
    return field->volume / (remoteness * remoteness);
}

/* Of the tets that share a corner, 4 * tet + corner, and its material. */
static fem_tensor mean_round(const fem_recovery *recovery, size_t corner, fem_vec3 point)
{
    const fem_groups *around = &recovery->around;
    const fem_material *material = fem_element_material(recovery->materials, corner / 4);
    uint32_t node = recovery->mesh->tets[corner / 4][corner % 4];
    fem_tensor sum = {{0}}, value;
    double total = 0;
    for (uint32_t k = around->start[node]; k < around->start[node + 1]; k++) {
        uint32_t other = around->members[k] / 4;
        if (fem_element_material(recovery->materials, other) != material)
            continue;
        double weight = extrapolate(&value, recovery, other, point);
        total += weight;
        for (int e = 0; e < 6; e++)
            sum.at[e] += weight * value.at[e];
    }
    for (int e = 0; e < 6; e++)
        sum.at[e] = total > 0 ? sum.at[e] / total : 0;
    return sum;
}

static fem_tensor blend(const fem_recovery *recovery, size_t tet, fem_barycentric at,
                        fem_vec3 point)
{
    fem_tensor sum = {{0}};
    for (size_t c = 0; c < 4; c++) {
        fem_tensor mean = at.at[c] > 1e-6 ? mean_round(recovery, 4 * tet + c, point) : sum;
        for (int e = 0; e < 6; e++)
            sum.at[e] += at.at[c] * mean.at[e];
    }
    return sum;
}

fem_recovery fem_recovery_new(fem_tensor *values, const fem_mesh *mesh,
                              const fem_materials *materials)
{
    fem_recovery made = {mesh, materials, values, FEM_NEW(tet_field, mesh->tet_count),
                         fem_groups_by_label(mesh->tets[0], 4 * mesh->tet_count, mesh->node_count)};
    for (size_t t = 0; t < mesh->tet_count; t++)
        made.fields[t] = field_of(mesh, t);
    return made;
}

void fem_recovery_free(fem_recovery *recovery)
{
    fem_free(recovery->values);
    fem_free(recovery->fields);
    fem_groups_free(&recovery->around);
    *recovery = (fem_recovery){0};
}

void fem_recover_extremes(fem_tensor *own, fem_tensor *smooth, const fem_recovery *recovery)
{
    const fem_mesh *mesh = recovery->mesh;
    for (size_t n = 0; n < mesh->node_count; n++) {
        uint32_t last = FEM_NONE; /* a corner whose extreme is the node itself */
        for (uint32_t i = recovery->around.start[n]; i < recovery->around.start[n + 1]; i++) {
            uint32_t corner = recovery->around.members[i], tet = corner / 4;
            fem_barycentric extreme = fem_tet_extreme(mesh, tet, (int)(corner % 4));
            bool at_node = extreme.at[corner % 4] == 1;
            fem_vec3 point = at_node ? mesh->nodes[n] : fem_tet_rest_point(mesh, tet, extreme);
            extrapolate(&own[corner], recovery, tet, point);
            bool known = at_node && last != FEM_NONE &&
                         fem_element_material(recovery->materials, tet) ==
                             fem_element_material(recovery->materials, last / 4);
            smooth[corner] = known ? smooth[last] : blend(recovery, tet, extreme, point);
            last = at_node ? corner : last;
        }
    }
}

fem_tensor fem_recover_at(const fem_recovery *recovery, size_t tet, fem_vec3 point)
{
    fem_barycentric at = fem_barycentric_clamp(fem_tet_locate(recovery->mesh, tet, point));
    return blend(recovery, tet, at, fem_tet_rest_point(recovery->mesh, tet, at));
}

fem_tensor fem_recover_own(const fem_recovery *recovery, size_t tet, fem_vec3 point)
{
    fem_tensor value;
    extrapolate(&value, recovery, tet, point);
    return value;
}
