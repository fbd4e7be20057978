#include "elements/flex.h"

static const double UNREACHABLE = 1e6; /* the yield strain of a tet that has none */

void sim_plasticity_build(sim_flex_model *model, const fem_materials *materials)
{
    size_t count = materials->element_materials ? model->tet_count + model->face_count : 1;
    for (size_t i = 0; i < count; i++) {
        const fem_material *material = fem_element_material(materials, model->elements[i]);
        model->plastic |= material->yield > 0 || material->creep > 0;
        model->creeps |= material->creep > 0;
    }
    size_t batches = sim_point_batches(model), per_tet = sim_points_per_tet(model);
    if (!model->plastic || batches == 0)
        return;
    model->ductility = FEM_TAKE(&model->pool, sim_ductility, batches);
    for (size_t b = batches - per_tet; b < batches; b++)
        model->ductility[b].yield = fem_lanes_all((float)UNREACHABLE);
    for (size_t i = 0; i < per_tet * model->tet_count; i++) {
        const fem_material *material =
            fem_element_material(materials, model->elements[i / per_tet]);
        sim_ductility *ductility = &model->ductility[sim_point_batch(model, i)];
        size_t lane = sim_point_lane(model, i);
        double per_stress = 1 / (3 * fem_material_mu(material));
        double yield = material->yield > 0 ? material->yield * per_stress : UNREACHABLE;
        ductility->yield[lane] = (float)fem_min(yield, UNREACHABLE);
        ductility->hardening[lane] = (float)fem_min(material->hardening * per_stress, UNREACHABLE);
        ductility->creep[lane] = (float)material->creep;
    }
}

bool sim_plasticity_get(const sim_flex *flex, size_t point, fem_plastic *state)
{
    if (flex->state.plastics) {
        *state = flex->state.plastics[point];
        return state->strain > 0;
    }
    size_t batch = sim_point_batch(flex->model, point), lane = sim_point_lane(flex->model, point);
    if (!flex->state.yielded || !flex->state.yielded[batch])
        return false;
    const sim_plastic_batch *plastic = &flex->state.plastic_batches[batch];
    for (int e = 0; e < 9; e++)
        state->offset[e] = plastic->offset.at[e / 3][e % 3][lane];
    state->strain = plastic->strain[lane];
    return state->strain > 0;
}

void sim_plasticity_put(sim_flex *flex, size_t point, const fem_plastic *state)
{
    if (flex->state.plastics)
        flex->state.plastics[point] = *state;
    if (!flex->state.yielded)
        return;
    size_t batch = sim_point_batch(flex->model, point), lane = sim_point_lane(flex->model, point);
    sim_plastic_batch *plastic = &flex->state.plastic_batches[batch];
    if (!flex->state.yielded[batch])
        *plastic = (sim_plastic_batch){0};
    flex->state.yielded[batch] = true;
    for (int e = 0; e < 9; e++)
        plastic->offset.at[e / 3][e % 3][lane] = state->offset[e];
    plastic->strain[lane] = state->strain;
}

uint32_t sim_point_number(const sim_flex_model *model, size_t point)
{
    size_t count = sim_points_per_tet(model);
    return (uint32_t)(count * model->elements[point / count] + point % count);
}

size_t sim_flex_list_yielded(const sim_flex *flex, uint32_t *points, fem_plastic *states)
{
    const sim_flex_model *model = flex->model;
    size_t count = 0, run = FEM_LANES * sim_points_per_tet(model);
    for (size_t i = 0; i < sim_flex_point_count(flex) && model->plastic; i++)
        if (flex->state.yielded && i % run == 0 &&
            !fem_lanes_any(FEM_COMPARE(sim_plastic_strains(flex, i / run), >, 0)))
            i += run - 1;
        else if (sim_plasticity_get(flex, i, &states[count]))
            points[count++] = sim_point_number(model, i);
    return count;
}
