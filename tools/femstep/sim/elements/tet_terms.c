#include "elements/tet_terms.h"

#include "elements/pressure_cells.h"
#include "elements/springs.h"
#include "elements/tethers.h"

#include <string.h>

/* Turns the tets' patches into empty terms. Their batches remain, for stress queries. */
static void disable_tets(sim_flex_model *model)
{
    for (size_t p = 0; p < model->patch_count; p++) {
        model->patches[p].has_term = true;
        model->patches[p].term.evaluate = FEM_DISPATCH(sim_springs_evaluate);
    }
    memset(model->diagonal, 0, model->node_count * sizeof *model->diagonal);
}

static void add_springs(sim_patch_builder *work, sim_flex_model *model,
                        const sim_flex_source *source)
{
    fem_springs springs =
        fem_springs_of_tets(source->mesh, source->materials, model->elements, model->tet_count);
    for (size_t i = 0; i < 2 * springs.count; i++)
        springs.items[i / 2].nodes[i % 2] = source->numbers[springs.items[i / 2].nodes[i % 2]];
    fem_springs_merge(&springs);
    fem_vec3 *rest = FEM_NEW(fem_vec3, model->node_count);
    for (size_t n = 0; n < model->node_count; n++)
        rest[n] = source->mesh->nodes[model->nodes[n]];
    sim_springs_add(work, &springs, rest);
    for (size_t s = 0; s < springs.count; s++) {
        const fem_spring *spring = &springs.items[s];
        fem_float4 axis = fem_float4_from(fem_spring_at(spring, rest, NULL).axis);
        for (int i = 0; i < 6; i++)
            model->diagonal[spring->nodes[i / 3]].column[i % 3] +=
                spring->stiffness * axis[i % 3] * axis;
    }
    fem_free(rest);
    fem_free(springs.items);
}

void sim_tet_terms_add(sim_flex_model *model, const sim_flex_source *source)
{
    const fem_materials *materials = source->materials;
    if (fem_is_per_element(materials))
        return;
    bool springs = fem_has_model(materials, "springs"),
         tethers = fem_has_model(materials, "influence");
    if (springs || tethers)
        disable_tets(model);
    sim_patch_builder work = sim_patch_builder_begin(model);
    if (springs)
        add_springs(&work, model, source);
    else if (tethers)
        sim_tethers_add(&work, source->mesh, materials);
    else
        sim_cells_add(&work, source->mesh, materials);
    sim_patch_builder_end(&work);
}
