#include "solvers/tets.h"

static void take_out_set(fem_tet *tet, const fem_elements *elements, size_t index)
{
    const fem_plasticity *plasticity = &elements->plasticity;
    if (!plasticity->yielded || !plasticity->yielded[index / FEM_LANES])
        return;
    fem_mat3 offset =
        fem_lanes_mat_get(&plasticity->sets[index / FEM_LANES].offset, index % FEM_LANES);
    for (int i = 0; i < 3; i++)
        tet->offset[i] = fem_float4_from(offset.row[i]);
    for (int c = 0; c < 4 && elements->law->objective; c++)
        tet->gradients[c] +=
            fem_float4_from(fem_mat_apply_transposed(offset, fem_from_float4(tet->gradients[c])));
}

fem_tet *fem_tets_list(const fem_piece *piece, fem_pool *pool)
{
    const fem_solid *solid = piece->solid;
    const fem_elements *elements = &solid->elements;
    const fem_body_state *actor = piece->member->actor;
    fem_tet *tets = FEM_TAKE(pool, fem_tet, elements->tet_count + 1);
    for (size_t t = 0; t < elements->tet_count; t++) {
        uint32_t corners[4];
        for (int c = 0; c < 4; c++) {
            tets[t].nodes[c] = elements->corners[t][c];
            corners[c] = solid->nodes[tets[t].nodes[c]];
        }
        fem_vec3 gradients[4];
        double volume = fabs(fem_tet_gradients(gradients, actor->mesh.nodes, corners)) *
                        fem_mesh_fill(&actor->mesh, elements->tets[t]);
        const fem_material *material = fem_element_material(&actor->materials, elements->tets[t]);
        tets[t].mu = (float)(volume * fem_material_mu(material));
        tets[t].lambda = (float)(volume * fem_material_lambda(material));
        for (int c = 0; c < 4; c++)
            tets[t].gradients[c] = fem_float4_from(gradients[c]);
        take_out_set(&tets[t], elements, t);
    }
    return tets;
}

fem_pick fem_pick_run(const uint32_t *tets, size_t first, size_t end, size_t blank)
{
    fem_pick pick = {.count = (uint32_t)FEM_MIN(end - first, FEM_LANES)};
    for (size_t lane = 0, i = first; lane < FEM_LANES; lane++, i++) {
        pick.tets[lane] = (uint32_t)(i >= end ? blank : tets ? tets[i] : i);
        pick.orders[lane] = FEM_PLAIN_ORDER;
    }
    return pick;
}
