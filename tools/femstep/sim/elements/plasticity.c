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
    size_t batches = sim_ceil_div(model->tet_count, FEM_LANES);
    if (!model->plastic || batches == 0)
        return;
    model->ductility = FEM_TAKE(&model->pool, sim_ductility, batches);
    model->ductility[batches - 1].yield = fem_lanes_all((float)UNREACHABLE);
    for (size_t i = 0; i < model->tet_count; i++) {
        const fem_material *material = fem_element_material(materials, model->elements[i]);
        sim_ductility *ductility = &model->ductility[i / FEM_LANES];
        double per_stress = 1 / (3 * fem_material_mu(material));
        double yield = material->yield > 0 ? material->yield * per_stress : UNREACHABLE;
        ductility->yield[i % FEM_LANES] = (float)fem_min(yield, UNREACHABLE);
        ductility->hardening[i % FEM_LANES] =
            (float)fem_min(material->hardening * per_stress, UNREACHABLE);
        ductility->creep[i % FEM_LANES] = (float)material->creep;
    }
}

bool sim_plasticity_get(const sim_flex *flex, size_t index, fem_plastic *state)
{
    if (flex->state.plastics) {
        *state = flex->state.plastics[index];
        return state->strain > 0;
    }
    if (!flex->state.yielded || !flex->state.yielded[index / FEM_LANES])
        return false;
    const sim_plastic_batch *plastic = &flex->state.plastic_batches[index / FEM_LANES];
    for (int e = 0; e < 9; e++)
        state->offset[e] = plastic->offset.at[e / 3][e % 3][index % FEM_LANES];
    state->strain = plastic->strain[index % FEM_LANES];
    return state->strain > 0;
}

void sim_plasticity_put(sim_flex *flex, size_t index, const fem_plastic *state)
{
    if (flex->state.plastics)
        flex->state.plastics[index] = *state;
    if (!flex->state.yielded)
        return;
    sim_plastic_batch *plastic = &flex->state.plastic_batches[index / FEM_LANES];
    if (!flex->state.yielded[index / FEM_LANES])
        *plastic = (sim_plastic_batch){0};
    flex->state.yielded[index / FEM_LANES] = true;
    for (int e = 0; e < 9; e++)
        plastic->offset.at[e / 3][e % 3][index % FEM_LANES] = state->offset[e];
    plastic->strain[index % FEM_LANES] = state->strain;
}

size_t sim_flex_list_yielded(const sim_flex *flex, uint32_t *elements, fem_plastic *states)
{
    size_t count = 0;
    for (size_t i = 0; i < sim_flex_element_count(flex) && flex->model->plastic; i++)
        if (flex->state.yielded && !flex->state.yielded[i / FEM_LANES])
            i += FEM_LANES - 1;
        else if (sim_plasticity_get(flex, i, &states[count]))
            elements[count++] = flex->model->elements[i];
    return count;
}
