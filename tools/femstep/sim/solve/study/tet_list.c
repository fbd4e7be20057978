#include "solve/study/tet_list.h"

static void remove_plastic_strain(sim_tet *tet, const sim_flex *flex, size_t index)
{
    const sim_flex_state *state = &flex->state;
    if (!state->yielded || !state->yielded[index / FEM_LANES])
        return;
    fem_mat3 offset =
        fem_lanes_mat_get(&state->plastic_batches[index / FEM_LANES].offset, index % FEM_LANES);
    for (int i = 0; i < 3; i++)
        tet->offset[i] = fem_float4_from(offset.row[i]);
    for (int c = 0; c < 4 && flex->work.law->objective; c++)
        tet->gradients[c] +=
            fem_float4_from(fem_mat_apply_transposed(offset, fem_from_float4(tet->gradients[c])));
}

sim_tet *sim_tets_list(const sim_piece *piece, fem_pool *pool)
{
    const sim_flex *flex = piece->flex;
    const sim_flex_model *model = flex->model;
    const sim_body *body = piece->body;
    sim_tet *tets = FEM_TAKE(pool, sim_tet, model->tet_count + 1);
    for (size_t t = 0; t < model->tet_count; t++) {
        uint32_t corners[4];
        for (int c = 0; c < 4; c++) {
            tets[t].nodes[c] = model->corners[t][c];
            corners[c] = model->nodes[tets[t].nodes[c]];
        }
        fem_vec3 gradients[4];
        double volume = fabs(fem_tet_gradients(gradients, body->topology.mesh.nodes, corners)) *
                        fem_mesh_fill(&body->topology.mesh, model->elements[t]);
        const fem_material *material =
            fem_element_material(&body->asset->materials, model->elements[t]);
        tets[t].mu = (float)(volume * fem_material_mu(material));
        tets[t].lambda = (float)(volume * fem_material_lambda(material));
        for (int c = 0; c < 4; c++)
            tets[t].gradients[c] = fem_float4_from(gradients[c]);
        remove_plastic_strain(&tets[t], flex, t);
    }
    return tets;
}

sim_selection sim_select_run(const uint32_t *tets, size_t first, size_t end, size_t blank)
{
    sim_selection selection = {.count = (uint32_t)FEM_MIN(end - first, FEM_LANES)};
    for (size_t lane = 0, i = first; lane < FEM_LANES; lane++, i++) {
        selection.tets[lane] = (uint32_t)(i >= end ? blank : tets ? tets[i] : i);
        selection.orders[lane] = SIM_PLAIN_ORDER;
    }
    return selection;
}
