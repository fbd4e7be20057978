/* A patch's forces: from the solver's rows to the plates' nodes, and back. */
#include "elasticity/turns.h"
#include "shell/shell.h"

#include <string.h>

enum { MOST_PATCH_NODES = 4 * FEM_PLATE_LANES * FEM_SHELL_PATCH_BATCHES };

void FEM_VARIANT(fem_shell_respond)(const fem_solid *solid, size_t index, const fem_quad *z,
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

    fem_plate_terms terms = fem_shell_terms(solid);
    terms.commits = commits;
    patch->flowing = false;
    patch->strain_measure = FEM_VARIANT(fem_plates_respond)(
        (fem_plates){patch->batch_count, shell->plates.batches + patch->first_batch}, &terms, nodes,
        gradients, &patch->flowing);

    fem_quad *slots = solid->elements.slot_gradients + patch->first_slot;
    for (size_t slot = 0; slot < count; slot++) {
        fem_quad moment = __builtin_convertvector(gradients[slot].turn, fem_quad);
        float shrink = (float)(1 + nodes[slot].turn[3]) / 2;
        slots[slot] = __builtin_convertvector(gradients[slot].shift, fem_quad);
        if (terms.rotates)
            moment = shrink * shrink * fem_turn_rate(z[rows[count + slot]], moment);
        slots[count + slot] = moment;
    }
}
