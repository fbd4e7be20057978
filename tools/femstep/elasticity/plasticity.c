#include "elasticity/plasticity.h"

static const double UNREACHABLE = 1e6; /* the yield strain of a tet that has none */

void fem_plasticity_build(fem_plasticity *plasticity, const uint32_t *tets, size_t tet_count,
                          const fem_materials *materials, fem_pool *pool)
{
    bool yields = false;
    *plasticity = (fem_plasticity){0};
    for (size_t i = 0; i < (materials->element_materials ? tet_count : 1); i++) {
        yields |= fem_element_material(materials, tets[i])->yield > 0;
        plasticity->creeps |= fem_element_material(materials, tets[i])->creep > 0;
    }
    if (!yields && !plasticity->creeps)
        return;
    size_t count = plasticity->batch_count = (tet_count + FEM_LANES - 1) / FEM_LANES;
    plasticity->ductility = FEM_TAKE(pool, fem_ductility, count);
    plasticity->yielded = FEM_TAKE(pool, uint8_t, count);
    plasticity->sets = FEM_TAKE(pool, fem_set, count);
    plasticity->ductility[count - 1].yield = fem_lanes_all((float)UNREACHABLE);
    for (size_t i = 0; i < tet_count; i++) {
        const fem_material *material = fem_element_material(materials, tets[i]);
        fem_ductility *ductility = &plasticity->ductility[i / FEM_LANES];
        double per_stress = 1 / (3 * fem_material_mu(material));
        double yield = material->yield > 0 ? material->yield * per_stress : UNREACHABLE;
        ductility->yield[i % FEM_LANES] = (float)fem_min(yield, UNREACHABLE);
        ductility->hardening[i % FEM_LANES] =
            (float)fem_min(material->hardening * per_stress, UNREACHABLE);
        ductility->creep[i % FEM_LANES] = (float)material->creep;
    }
}

bool fem_plasticity_get(const fem_plasticity *plasticity, size_t index, fem_plastic *state)
{
    if (!(fem_plasticity_strain(plasticity, index) > 0))
        return false;
    const fem_set *set = &plasticity->sets[index / FEM_LANES];
    for (int e = 0; e < 9; e++)
        state->offset[e] = set->offset.at[e / 3][e % 3][index % FEM_LANES];
    state->strain = set->strain[index % FEM_LANES];
    return true;
}

void fem_plasticity_put(fem_plasticity *plasticity, size_t index, const fem_plastic *state)
{
    if (!plasticity->yielded)
        return;
    fem_set *set = &plasticity->sets[index / FEM_LANES];
    if (!plasticity->yielded[index / FEM_LANES])
        *set = (fem_set){0};
    plasticity->yielded[index / FEM_LANES] = true;
    for (int e = 0; e < 9; e++)
        set->offset.at[e / 3][e % 3][index % FEM_LANES] = state->offset[e];
    set->strain[index % FEM_LANES] = state->strain;
}

void fem_plasticity_carry(fem_plasticity *to, size_t to_index, const fem_plasticity *from,
                          size_t from_index)
{
    fem_plastic state;
    if (fem_plasticity_get(from, from_index, &state))
        fem_plasticity_put(to, to_index, &state);
}
