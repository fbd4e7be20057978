#include "shell/shell.h"

#include "base/rotation.h"

/* A node's rotary inertia over its mass and its thickness squared. A wall's own is 1/12; with this,
 * turns do not shorten an explicit step. */
static const double ROTARY_SHARE = 0.25;

/* The order of elimination keeps neighbours together. */
static void sort_faces(fem_solid *solid, const fem_mesh *mesh, const uint32_t *numbers,
                       const uint32_t *ranks, fem_pool *pool)
{
    uint64_t *keys = FEM_NEW(uint64_t, solid->face_count);
    for (size_t f = 0; f < solid->face_count; f++) {
        const uint32_t *face = mesh->faces[solid->faces[f]];
        keys[f] = UINT32_MAX;
        for (int i = 0; i < 3; i++)
            keys[f] = FEM_MIN(keys[f], ranks[numbers[face[i]]]);
    }
    uint32_t *order = fem_pool_adopt(pool, fem_order_by_key(keys, solid->face_count));
    for (size_t f = 0; f < solid->face_count; f++)
        order[f] = solid->faces[order[f]];
    solid->faces = order;
    free(keys);
}

/* A patch has a slot for each of its nodes, and then one for each of their turns. `latest` holds 1
 * + the last slot that each node was given. */
static void assign_slots(fem_patch *patch, fem_plate_batch *batches, uint32_t node_count,
                         uint32_t *latest, fem_indices *slots)
{
    patch->first_slot = (uint32_t)slots->count;
    for (fem_plate_batch *batch = batches; batch < batches + patch->batch_count; batch++)
        for (size_t i = 0; i < (size_t)batch->size * FEM_PLATE_LANES; i++) {
            uint32_t node = batch->nodes[i / FEM_PLATE_LANES][i % FEM_PLATE_LANES];
            if (latest[node] <= patch->first_slot) {
                FEM_PUSH(*slots, node);
                latest[node] = (uint32_t)slots->count;
            }
            batch->slots[i / FEM_PLATE_LANES][i % FEM_PLATE_LANES] =
                latest[node] - 1 - patch->first_slot;
        }
    for (size_t slot = patch->first_slot, end = slots->count; slot < end; slot++)
        FEM_PUSH(*slots, node_count + slots->items[slot]);
    patch->slot_count = (uint32_t)slots->count - patch->first_slot;
}

static void cut_into_patches(fem_solid *solid, fem_plates plates, fem_pool *pool)
{
    fem_elements *elements = &solid->elements;
    elements->patch_count = (plates.count + FEM_SHELL_PATCH_BATCHES - 1) / FEM_SHELL_PATCH_BATCHES;
    elements->patches = FEM_TAKE(pool, fem_patch, elements->patch_count);
    uint32_t *latest = FEM_NEW(uint32_t, solid->node_count);
    fem_indices slots = {0};
    for (uint32_t p = 0; p < elements->patch_count; p++) {
        fem_patch *patch = &elements->patches[p];
        patch->first_batch = p * FEM_SHELL_PATCH_BATCHES;
        patch->batch_count =
            FEM_MIN((uint32_t)plates.count - patch->first_batch, FEM_SHELL_PATCH_BATCHES);
        assign_slots(patch, plates.batches + patch->first_batch, (uint32_t)solid->node_count,
                     latest, &slots);
    }
    free(latest);
    elements->slot_count = slots.count;
    elements->slot_nodes = fem_pool_adopt(pool, slots.items);
    elements->slot_gradients = FEM_TAKE(pool, fem_float4, slots.count);
}

/* A contact is scaled to the way in which its node yields most easily, which is by bending. */
static void read_diagonal(fem_solid *solid, const fem_cholesky *matrix, fem_pool *pool)
{
    solid->indents = FEM_TAKE(pool, float, solid->node_count);
    for (size_t n = 0; n < solid->node_count; n++) {
        const double *block = matrix->blocks + 36 * (size_t)matrix->starts[matrix->ranks[n]];
        fem_mat3 shifts, turns, axes;
        for (int e = 0; e < 9; e++) {
            shifts.row[e / 3].at[e % 3] = block[e / 3 * 6 + e % 3];
            turns.row[e / 3].at[e % 3] = block[21 + e / 3 * 6 + e % 3];
        }
        solid->elements.diagonal[n] = fem_float4_mat_from(shifts);
        solid->elements.diagonal[solid->node_count + n] = fem_float4_mat_from(turns);
        solid->indents[n] = (float)fem_max(fem_mat_eigen(shifts, &axes).z, 0);
    }
}

static void build(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                  fem_pool *pool)
{
    const fem_mesh *mesh = &actor->mesh;
    fem_shell *shell = solid->model = FEM_TAKE(pool, fem_shell, 1);
    fem_shell_factor_plan(solid, mesh, numbers, pool);
    sort_faces(solid, mesh, numbers, shell->factor.matrix.ranks, pool);
    shell->plates =
        fem_plates_build(mesh, &actor->materials, solid->faces, solid->face_count, numbers, pool);
    cut_into_patches(solid, shell->plates, pool);
    for (size_t n = 0; n < solid->node_count; n++)
        solid->masses[solid->node_count + n] =
            (float)(ROTARY_SHARE * solid->masses[n] * pow(mesh->thickness[solid->nodes[n]], 2));
    fem_shell_plan_waves(solid, pool);
    fem_shell_assemble(solid, NULL);
    read_diagonal(solid, &shell->factor.matrix, pool);
    for (size_t f = 0; f < solid->face_count; f++) {
        const fem_material *material = fem_element_material(&actor->materials, solid->faces[f]);
        solid->elements.plasticity.creeps |= material->creep > 0;
        if (!solid->plastics && (material->yield > 0 || material->creep > 0))
            solid->plastics = FEM_TAKE(pool, fem_plastic, solid->face_count);
    }
}

static void evaluate(const fem_solid *solid, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(fem_shell_respond)(solid, patch, z, false);
}

static void commit(const fem_solid *solid, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(fem_shell_respond)(solid, patch, z, true);
}

const fem_element_kind fem_shell_kind = {.turns = true,
                                         .build = build,
                                         .evaluate = evaluate,
                                         .commit = commit,
                                         .warp = fem_shell_warp,
                                         .update = fem_shell_update,
                                         .precondition = fem_shell_precondition,
                                         .overdue = fem_shell_overdue};

void fem_shell_measure(const fem_solid *solid, fem_plate_stress *stresses)
{
    const fem_shell *shell = solid->model;
    fem_plate_options terms = fem_shell_terms(solid);
    for (size_t n = 0; n < solid->node_count; n++)
        shell->factor.nodes[n] = fem_shell_node(solid, solid->z, n);
    FEM_DISPATCH(fem_plates_measure)(shell->plates, &terms, shell->factor.nodes, stresses);
}
