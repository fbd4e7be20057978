#include "elements/viscoelasticity.h"

void sim_history_get(const sim_flex *flex, size_t point, float (*rows)[6])
{
    size_t stride = sim_history_stride(flex->model);
    const fem_lanes_tensor *own =
        flex->state.history + stride * sim_point_batch(flex->model, point);
    for (size_t i = 0; i < 6 * stride; i++)
        rows[i / 6][i % 6] = own[i / 6].at[i % 6][sim_point_lane(flex->model, point)];
}

void sim_history_put(sim_flex *flex, size_t point, float (*rows)[6])
{
    size_t stride = sim_history_stride(flex->model);
    fem_lanes_tensor *own = flex->state.history + stride * sim_point_batch(flex->model, point);
    for (size_t i = 0; i < 6 * stride; i++)
        own[i / 6].at[i % 6][sim_point_lane(flex->model, point)] = rows[i / 6][i % 6];
}

void sim_history_inherit(sim_flex *flex, const sim_flex *parent, const uint32_t *numbers)
{
    size_t per_tet = sim_points_per_tet(flex->model);
    for (size_t p = 0; p < sim_flex_point_count(flex) && flex->state.history; p++) {
        float rows[1 + FEM_MAX_PRONY_TERMS][6] = {{0}};
        sim_history_get(parent, per_tet * numbers[flex->model->elements[p / per_tet]] + p % per_tet,
                        rows);
        sim_history_put(flex, p, rows);
    }
}

void sim_history_read_relaxed(const sim_flex *flex, const fem_materials *materials,
                              float (*relaxed)[6])
{
    const sim_flex_model *model = flex->model;
    for (size_t p = 0; p < sim_flex_point_count(flex); p++) {
        float rows[1 + FEM_MAX_PRONY_TERMS][6] = {{0}};
        sim_history_get(flex, p, rows);
        size_t element = model->elements[p / sim_points_per_tet(model)];
        double volume =
            model->batches[sim_point_batch(model, p)].moduli.mu[sim_point_lane(model, p)] /
            fem_material_mu(fem_element_material(materials, element));
        for (int e = 0; e < 6; e++) {
            double sum = 0;
            for (size_t i = 0; i < model->prony_count; i++)
                sum += model->prony_shares[i] * rows[1 + i][e];
            relaxed[sim_point_number(model, p)][e] = (float)(sum / volume);
        }
    }
}
