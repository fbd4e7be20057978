/* A patch's forces: from the solver's rows to the plates' nodes, and back. */
#include "elements/node_rotation.h"
#include "elements/shell.h"

#include <string.h>

enum { MAX_PATCH_NODES = 4 * FEM_PLATE_LANES * SIM_SHELL_PATCH_BATCHES };

void FEM_VARIANT(sim_shell_evaluate)(sim_flex *flex, size_t index, const fem_float4 *z,
                                     bool commits)
{
    const sim_shell *shell = flex->model->data;
    const sim_patch *patch = &flex->model->patches[index];
    sim_patch_result *result = &flex->work.patches[index];
    const uint32_t *rows = flex->model->slot_nodes + patch->first_slot;
    size_t count = patch->slot_count / 2;
    fem_plate_node nodes[MAX_PATCH_NODES], gradients[MAX_PATCH_NODES];
    for (size_t slot = 0; slot < count; slot++)
        nodes[slot] = sim_shell_node(flex->model, z, rows[slot]);
    memset(gradients, 0, count * sizeof *gradients);

    fem_plate_options options = sim_shell_options(flex);
    options.commits = commits;
    result->flowing = false;
    result->strain_measure = FEM_VARIANT(fem_plates_gradient)(
        (fem_plates){patch->batch_count, shell->plates.batches + patch->first_batch}, &options,
        nodes, gradients, &result->flowing);

    fem_float4 *slots = flex->work.slot_gradients + patch->first_slot;
    for (size_t slot = 0; slot < count; slot++) {
        fem_float4 moment = __builtin_convertvector(gradients[slot].rotation, fem_float4);
        float shrink = (float)(1 + nodes[slot].rotation[3]) / 2;
        slots[slot] = __builtin_convertvector(gradients[slot].displacement, fem_float4);
        if (options.objective)
            moment = shrink * shrink * sim_rotation_rate(z[rows[count + slot]], moment);
        slots[count + slot] = moment;
    }
}
