#include "scene/field.h"

#include "body/shell.h"

static double von_mises(const fem_stress *stress)
{
    return stress->von_mises;
}

static double plastic_strain(const fem_stress *stress)
{
    return stress->plastic_strain;
}

static double displacement(const fem_body_state *state, fem_vec3 rest, fem_vec3 now,
                           fem_vec3 velocity)
{
    (void)velocity;
    const fem_placement *place = &state->placement;
    double moved =
        fem_distance(now, fem_add(place->translation, fem_mat_apply(place->rotation, rest)));
    /* Rounding alone would otherwise fill the legend of a body at rest. */
    return moved > 1e-13 * (fem_length(now) + fem_length(rest)) ? moved : 0;
}

static double speed(const fem_body_state *state, fem_vec3 rest, fem_vec3 now, fem_vec3 velocity)
{
    (void)state;
    (void)rest;
    (void)now;
    return fem_length(velocity);
}

const field FIELDS[FIELD_COUNT] = {
    [FIELD_MATERIAL] = {"material", "Materials", NULL, NULL, NULL},
    [FIELD_STRESS] = {"stress", "von Mises stress", "Pa", von_mises, NULL},
    {"displacement", "Displacement", "m", NULL, displacement},
    {"plastic", "Plastic strain", "%", plastic_strain, NULL},
    [FIELD_PIECE] = {"piece", "Pieces", NULL, NULL, NULL},
    {"speed", "Speed", "m/s", NULL, speed},
};

static void average(double *values, double *peak, const field *quantity, const fem_mesh *mesh,
                    const fem_stress *stresses)
{
    double *volumes = FEM_NEW(double, mesh->node_count);
    for (size_t t = 0; t < fem_mesh_element_count(mesh); t++) {
        double volume = fem_mesh_element_volume(mesh, t);
        double value = quantity->of_tet(&stresses[t]);
        if (!isfinite(value))
            continue;
        *peak =
            fem_max(*peak, quantity->of_tet == von_mises ? fem_stress_peak(&stresses[t]) : value);
        for (int i = 0; i < fem_face_size(fem_mesh_element(mesh, t)); i++) {
            uint32_t n = fem_mesh_element(mesh, t)[i];
            volumes[n] += volume;
            values[n] += (value - values[n]) * volume / volumes[n];
        }
    }
    free(volumes);
}

fem_status field_at_nodes(double *values, fem_recovery *stress, double *peak, const field *quantity,
                          const fem_body_state *state, fem_error *err)
{
    const fem_mesh *mesh = &state->topology.mesh;
    fem_recovery_free(stress);
    for (size_t n = 0; n < mesh->node_count; n++)
        values[n] = quantity->of_point
                        ? quantity->of_point(state, mesh->nodes[n], state->positions[n],
                                             fem_node_velocity(state, n))
                        : 0;
    if (!quantity->of_tet)
        return FEM_OK;
    fem_stress *stresses = FEM_NEW(fem_stress, fem_mesh_element_count(mesh));
    fem_status status = fem_body_stress_field(state, stresses, stress, err);
    if (quantity->of_tet != von_mises)
        fem_recovery_free(stress);
    if (status == FEM_OK)
        average(values, peak, quantity, mesh, stresses);
    free(stresses);
    return status;
}

fem_vec3 field_velocity(const fem_body_state *state, fem_vec3 point)
{
    const fem_pose *pose = state->poses;
    return fem_add(pose->velocity, fem_cross(pose->spin, fem_sub(point, pose->translation)));
}

static int rising(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

double field_ceiling(const float *values, size_t count)
{
    /* Each divides by 4 into a short number, for the legend's ticks. */
    static const double round_numbers[] = {1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10};
    float *sorted = FEM_NEW(float, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] > 0 && isfinite(values[i]))
            sorted[kept++] = values[i];
    qsort(sorted, kept, sizeof *sorted, rising);
    double high = kept ? sorted[kept - 1 - kept / 100] : 0;
    free(sorted);
    if (high == 0)
        return 0;
    double decade = pow(10, floor(log10(high)));
    size_t step = 0;
    while (step + 1 < FEM_COUNT(round_numbers) && round_numbers[step] * decade * (1 + 1e-6) < high)
        step++;
    return round_numbers[step] * decade;
}
