#include "models/models.h"

#include "models/cells.h"
#include "models/springs.h"
#include "models/tethers.h"

#include <string.h>

/* The tets' patches become empty terms, and keep their batches to tell the stress by. */
static void silence_tets(fem_elements *elements, size_t node_count)
{
    for (size_t p = 0; p < elements->patch_count; p++)
        elements->patches[p].term.evaluate = FEM_DISPATCH(fem_springs_evaluate);
    memset(elements->diagonal, 0, node_count * sizeof *elements->diagonal);
}

static void add_springs(fem_patching *work, const fem_solid *solid, const fem_body_state *actor,
                        const uint32_t *numbers)
{
    fem_springs springs = fem_springs_of_tets(&actor->mesh, &actor->materials, solid->elements.tets,
                                              solid->elements.tet_count);
    for (size_t i = 0; i < 2 * springs.count; i++)
        springs.items[i / 2].nodes[i % 2] = numbers[springs.items[i / 2].nodes[i % 2]];
    fem_springs_merge(&springs);
    fem_vec3 *rest = FEM_NEW(fem_vec3, solid->node_count);
    for (size_t n = 0; n < solid->node_count; n++)
        rest[n] = actor->mesh.nodes[solid->nodes[n]];
    fem_springs_add(work, &springs, rest);
    for (size_t s = 0; s < springs.count; s++) {
        const fem_spring *spring = &springs.items[s];
        fem_float4 axis = fem_float4_from(fem_spring_at(spring, rest, NULL).axis);
        for (int i = 0; i < 6; i++)
            solid->elements.diagonal[spring->nodes[i / 3]].column[i % 3] +=
                spring->stiffness * axis[i % 3] * axis;
    }
    free(rest);
    free(springs.items);
}

void fem_models_add(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                    fem_pool *pool)
{
    const fem_materials *materials = &actor->materials;
    if (fem_is_per_element(materials))
        return;
    bool springs = fem_has_model(materials, "springs"),
         tethers = fem_has_model(materials, "influence");
    if (springs || tethers)
        silence_tets(&solid->elements, solid->node_count);
    fem_patching work = fem_patching_begin(&solid->elements, solid->node_count, pool);
    if (springs)
        add_springs(&work, solid, actor, numbers);
    else if (tethers)
        fem_tethers_add(&work, &solid->coarse, &actor->mesh, materials);
    else
        fem_cells_add(&work, &actor->mesh, materials);
    fem_patching_end(&work);
}
