#include "tensors.h"

#include "base/rotation.h"
#include "body/shell.h"
#include "mechanics/law.h"

/* The logarithm of a flat element's stretch is taken at this. */
static const double LEAST_STRETCH = 1e-3;

/* A tensor in each element and, for quadratic tets, the continuous field that is recovered. */
typedef struct {
    fem_tensor *means;
    fem_recovery recovered;
} tensor_field;

static void add_value(tensor_sum *total, fem_tensor value, double weight)
{
    total->sum = fem_mat_add_scaled(total->sum, weight, fem_tensor_matrix(value));
    total->weight += weight;
}

static void add_extreme(tensor_sum *total, fem_tensor value, bool *any)
{
    fem_mat3 axes;
    fem_vec3 principal = fem_mat_eigen(fem_tensor_matrix(value), &axes);
    total->most = *any ? fem_max(total->most, principal.x) : principal.x;
    total->least = *any ? fem_min(total->least, principal.z) : principal.z;
    *any = true;
}

static fem_tensor value_at(const tensor_field *field, size_t tet, fem_barycentric point)
{
    const fem_mesh *mesh = field->recovered.mesh;
    return mesh ? fem_recover_at(&field->recovered, tet, fem_tet_rest_point(mesh, tet, point))
                : field->means[tet];
}

static void add_material(tensor_sum *total, const tensor_field *field,
                         const selected_body *selected)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    const fem_tet_parts *parts = fem_coverage_parts(&selected->coverage);
    bool any = total->weight > 0, at_point = selected->region->kind == FEM_REGION_NEAR;
    for (size_t i = 0; i < parts->count; i++) {
        const fem_tet_part *part = &parts->items[i];
        double weight = fem_measure_total(&part->measure);
        fem_barycentric points[FEM_TET_POINTS];
        fem_measure_points(points, &part->measure);
        if (part->whole)
            add_value(total, field->means[part->tet], weight);
        else if (mesh->edges && selected->coverage.kind != FEM_COVERS_FACE)
            add_value(total,
                      fem_recover_own(
                          &field->recovered, part->tet,
                          fem_tet_rest_point(mesh, part->tet, fem_measure_mean(&part->measure))),
                      weight);
        else
            for (int q = 0; q < FEM_TET_POINTS; q++)
                add_value(total, value_at(field, part->tet, points[q]), weight / FEM_TET_POINTS);
        if (at_point)
            add_extreme(total, value_at(field, part->tet, points[0]), &any);
    }
    for (size_t i = 0; i < 4 * mesh->tet_count && total->finds_extremes && !at_point; i++)
        if (selected->extremes[i / 4] >> i % 4 & 1)
            add_extreme(total, value_at(field, i / 4, fem_tet_extreme(mesh, i / 4, (int)(i % 4))),
                        &any);
}

/* Where a region means nodes, an element counts by those of its corners that are chosen. */
static void add_elements(tensor_sum *total, const tensor_field *field,
                         const selected_body *selected)
{
    const fem_mesh *mesh = &selected->state->topology.mesh;
    bool any = total->weight > 0;
    for (size_t e = 0; e < fem_mesh_element_count(mesh); e++) {
        const uint32_t *nodes = fem_mesh_element(mesh, e);
        int size = fem_face_size(nodes), chosen = 0;
        for (int c = 0; c < size; c++)
            chosen += is_selected(selected, nodes[c]);
        if (chosen == 0)
            continue;
        add_value(total, field->means[e], fem_mesh_element_volume(mesh, e) * chosen / size);
        add_extreme(total, field->means[e], &any);
    }
}

static void add_and_free(tensor_sum *total, tensor_field *field, const selected_body *selected)
{
    (selected->extremes ? add_material : add_elements)(total, field, selected);
    fem_recovery_free(&field->recovered);
    free(field->means);
}

static tensor_field stress_field(const fem_body_state *state)
{
    size_t count = fem_mesh_element_count(&state->topology.mesh);
    tensor_field field = {.means = FEM_NEW(fem_tensor, count)};
    fem_stress *stresses = FEM_NEW(fem_stress, count);
    fem_error unused; /* selected_bodies_find has checked the law */
    fem_body_stress_field(state, stresses, &field.recovered, &unused);
    for (size_t i = 0; i < 6 * count; i++)
        field.means[i / 6].at[i % 6] = stresses[i / 6].cauchy[i % 6];
    free(stresses);
    return field;
}

void tensors_add_stress(tensor_sum *total, const selected_body *selected)
{
    tensor_field field = stress_field(selected->state);
    add_and_free(total, &field, selected);
}

/* log(F F^T) / 2, where F = I + H. */
static fem_mat3 strain_of(fem_mat3 h, bool finite)
{
    fem_mat3 twice = fem_mat_add_scaled(h, 1, fem_mat_transpose(h)), axes, strain = {0};
    if (!finite)
        return fem_mat_scale(twice, 0.5);
    fem_vec3 values =
        fem_mat_eigen(fem_mat_add_scaled(twice, 1, fem_mat_mul(h, fem_mat_transpose(h))), &axes);
    for (int i = 0; i < 3; i++)
        strain = fem_mat_add_scaled(
            strain, log1p(fem_max(values.at[i], LEAST_STRETCH * LEAST_STRETCH - 1)) / 2,
            fem_mat_outer(axes.row[i], axes.row[i]));
    return strain;
}

static tensor_field solid_strain_field(const fem_body_state *state)
{
    const fem_mesh *mesh = &state->topology.mesh;
    const fem_law *law = NULL;
    fem_error unused;
    fem_law_find(&law, state->asset.materials.model, &unused);
    size_t per_tet = fem_points_per_element(mesh);
    tensor_field field = {.means = FEM_NEW(fem_tensor, mesh->tet_count)};
    fem_tensor *values = FEM_NEW(fem_tensor, per_tet * mesh->tet_count);
    for (size_t t = 0; t < mesh->tet_count; t++) {
        fem_tet_point points[FEM_TET_POINTS];
        uint32_t nodes[FEM_TET_NODES];
        int count = fem_element_nodes(nodes, mesh, t);
        fem_tet_quadrature(points, mesh, t);
        fem_vec3 origin = fem_from_floats(state->displacements[nodes[0]]);
        fem_mat3 rotation = state->poses[state->topology.node_pieces[nodes[0]]].rotation,
                 mean = {0};
        for (size_t q = 0; q < per_tet; q++) {
            fem_mat3 h = {0};
            for (int n = 1; n < count; n++) {
                fem_vec3 u = fem_sub(fem_from_floats(state->displacements[nodes[n]]), origin);
                h = fem_mat_add_scaled(h, 1, fem_mat_outer(u, points[q].gradients[n]));
            }
            fem_mat3 strain = fem_mat_rotate(rotation, strain_of(h, law->objective));
            values[per_tet * t + q] = fem_tensor_from(strain);
            mean = fem_mat_add_scaled(mean, 1 / (double)per_tet, strain);
        }
        field.means[t] = fem_tensor_from(mean);
    }
    field.recovered = mesh->edges ? fem_recovery_new(values, mesh, &state->asset.materials)
                                  : (fem_recovery){.values = values};
    return field;
}

/* The elastic strain that goes with the stress on its wall. */
static tensor_field shell_strain_field(const fem_body_state *state)
{
    tensor_field field = stress_field(state);
    for (size_t f = 0; f < state->topology.mesh.face_count; f++) {
        const fem_material *material = fem_element_material(&state->asset.materials, f);
        double *at = field.means[f].at, trace = at[0] + at[1] + at[2];
        for (int e = 0; e < 6; e++)
            at[e] = (at[e] + material->poisson * (at[e] - (e < 3 ? trace : 0))) / material->young;
    }
    return field;
}

void tensors_add_strain(tensor_sum *total, const selected_body *selected)
{
    const fem_body_state *state = selected->state;
    tensor_field field =
        state->topology.mesh.face_count ? shell_strain_field(state) : solid_strain_field(state);
    add_and_free(total, &field, selected);
}

tensor_summary tensors_summarise(const tensor_sum *total)
{
    fem_mat3 mean = fem_mat_scale(total->sum, total->weight > 0 ? 1 / total->weight : 0), axes;
    return (tensor_summary){fem_tensor_from(mean), fem_mat_eigen(mean, &axes), fem_von_mises(mean),
                            total->least, total->most};
}
