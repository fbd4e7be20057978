/* A patch's forces: from the solver's rows to the plates' nodes, and back. */
#include "elasticity/turns.h"
#include "shell/shell.h"

#include <string.h>

enum { MOST_PATCH_NODES = 4 * FEM_PLATE_LANES * FEM_SHELL_PATCH_BATCHES };

void FEM_VARIANT(fem_shell_respond)(const fem_solid *solid, size_t index, const fem_float4 *z,
                                    bool commits)
{
    const fem_shell *shell = solid->model;
    fem_patch *patch = &solid->elements.patches[index];
    const uint32_t *rows = solid->elements.slot_nodes + patch->first_slot;
    size_t count = patch->slot_count / 2;
    fem_plate_node nodes[MOST_PATCH_NODES], gradients[MOST_PATCH_NODES];
    for (size_t slot = 0; slot < count; slot++)
        nodes[slot] = fem_shell_node(solid, z, rows[slot]);
    memset(gradients, 0, count * sizeof *gradients);

    fem_plate_options terms = fem_shell_terms(solid);
    terms.commits = commits;
    patch->flowing = false;
    patch->strain_measure = FEM_VARIANT(fem_plates_gradient)(
        (fem_plates){patch->batch_count, shell->plates.batches + patch->first_batch}, &terms, nodes,
        gradients, &patch->flowing);

    fem_float4 *slots = solid->elements.slot_gradients + patch->first_slot;
    for (size_t slot = 0; slot < count; slot++) {
        fem_float4 moment = __builtin_convertvector(gradients[slot].rotation, fem_float4);
        float shrink = (float)(1 + nodes[slot].rotation[3]) / 2;
        slots[slot] = __builtin_convertvector(gradients[slot].displacement, fem_float4);
        if (terms.objective)
            moment = shrink * shrink * fem_turn_rate(z[rows[count + slot]], moment);
        slots[count + slot] = moment;
    }
}
