#include "elements/shell.h"

#include "base/rotation.h"
#include "elements/patch_builder.h"

/* A node's rotary inertia over its mass and its thickness squared. A wall's own is 1/12; with this
 * larger value, rotations do not lower the critical time step. */
static const double ROTARY_SHARE = 0.25;

/* The order of elimination keeps neighbours together. */
static void sort_faces(sim_flex_model *model, const fem_mesh *mesh, const uint32_t *numbers,
                       const uint32_t *ranks, fem_pool *pool)
{
    uint64_t *keys = FEM_NEW(uint64_t, model->face_count);
    for (size_t f = 0; f < model->face_count; f++) {
        const uint32_t *face = mesh->faces[model->elements[f]];
        keys[f] = UINT32_MAX;
        for (int i = 0; i < 3; i++)
            keys[f] = FEM_MIN(keys[f], ranks[numbers[face[i]]]);
    }
    uint32_t *order = fem_pool_adopt(pool, fem_order_by_key(keys, model->face_count));
    for (size_t f = 0; f < model->face_count; f++)
        order[f] = model->elements[order[f]];
    model->elements = order;
    fem_free(keys);
}

/* A patch has a slot for each of its nodes, and then one for each of their rotations. */
static void add_patch(sim_patch_builder *work, fem_plates plates, uint32_t first)
{
    uint32_t count = FEM_MIN((uint32_t)plates.count - first, SIM_SHELL_PATCH_BATCHES);
    size_t first_slot = work->slots.count;
    sim_patch_builder_open(work, (sim_patch){first, .batch_count = count});
    for (size_t b = first; b < first + count; b++) {
        fem_plate_batch *batch = &plates.batches[b];
        for (size_t c = 0; c < (size_t)batch->size; c++)
            for (size_t lane = 0; lane < FEM_PLATE_LANES; lane++)
                batch->slots[c][lane] = sim_patch_builder_slot(work, batch->nodes[c][lane]) / 4U;
    }
    for (size_t slot = first_slot, end = work->slots.count; slot < end; slot++)
        sim_patch_builder_slot(work, (uint32_t)work->model->node_count + work->slots.items[slot]);
}

/* A node's contact stiffness is the smallest eigenvalue of its block, which is that of bending. */
static void read_diagonal(sim_flex_model *model, const fem_cholesky *matrix, fem_pool *pool)
{
    model->contact_stiffness = FEM_TAKE(pool, float, model->node_count);
    for (size_t n = 0; n < model->node_count; n++) {
        const double *block = matrix->blocks + 36 * (size_t)matrix->starts[matrix->ranks[n]];
        fem_mat3 translations, rotations, axes;
        for (int e = 0; e < 9; e++) {
            translations.row[e / 3].at[e % 3] = block[e / 3 * 6 + e % 3];
            rotations.row[e / 3].at[e % 3] = block[21 + e / 3 * 6 + e % 3];
        }
        model->diagonal[n] = fem_float4_mat_from(translations);
        model->diagonal[model->node_count + n] = fem_float4_mat_from(rotations);
        model->contact_stiffness[n] = (float)fem_max(fem_mat_eigen(translations, &axes).z, 0);
    }
}

/* Each patch takes the first colour that has none of its nodes, or failing that one of its own. */
static void colour_patches(sim_shell *shell, const sim_flex_model *model, fem_pool *pool)
{
    uint32_t *colours = FEM_NEW(uint32_t, model->patch_count);
    uint64_t *taken = FEM_NEW(uint64_t, model->node_count);
    for (size_t p = 0; p < model->patch_count; p++) {
        const sim_patch *patch = &model->patches[p];
        const uint32_t *nodes = model->slot_nodes + patch->first_slot;
        uint64_t barred = 0;
        for (size_t i = 0; i < patch->slot_count / 2; i++)
            barred |= taken[nodes[i]];
        for (size_t i = 0; i < patch->slot_count / 2; i++)
            taken[nodes[i]] |= ~barred & (barred + 1);
        colours[p] = (uint32_t)(~barred ? (size_t)__builtin_ctzll(~barred) : shell->colour_count);
        shell->colour_count = FEM_MAX(shell->colour_count, colours[p] + 1);
    }
    fem_groups groups = fem_groups_by_label(colours, model->patch_count, shell->colour_count);
    shell->colours =
        (fem_groups){fem_pool_adopt(pool, groups.start), fem_pool_adopt(pool, groups.members)};
    fem_free(taken);
    fem_free(colours);
}

typedef struct {
    fem_cholesky *matrix;
    const sim_flex_model *model;
    const fem_plate_options *options;
    const fem_plate_node *nodes;
    const uint32_t *patches;
} assembly;

static void assemble_patch(void *context, size_t index)
{
    const assembly *work = context;
    const sim_shell *shell = work->model->data;
    const sim_patch *patch = &work->model->patches[work->patches[index]];
    fem_plates plates = {patch->batch_count, shell->plates.batches + patch->first_batch};
    FEM_DISPATCH(fem_plates_assemble)(plates, work->options, work->nodes, work->matrix);
}

void sim_shell_assemble(fem_cholesky *matrix, const sim_flex_model *model,
                        const fem_plate_options *options, const fem_plate_node *nodes,
                        const fem_threads *threads)
{
    const sim_shell *shell = model->data;
    const uint32_t *start = shell->colours.start;
    fem_cholesky_clear(matrix);
    for (size_t c = 0; c < shell->colour_count; c++)
        fem_parallel_for(
            threads, start[c + 1] - start[c], assemble_patch,
            &(assembly){matrix, model, options, nodes, shell->colours.members + start[c]});
}

static void build(sim_flex_model *model, const sim_flex_source *source)
{
    const fem_mesh *mesh = source->mesh;
    fem_pool *pool = &model->pool, scratch = {0};
    size_t count = model->node_count;
    sim_shell *shell = FEM_TAKE(pool, sim_shell, 1);
    model->data = shell;
    sim_flex_model_place_nodes(model, source);
    fem_plates_analyse(&shell->pattern, mesh, source->elements, source->numbers, count, pool);
    sort_faces(model, mesh, source->numbers, shell->pattern.ranks, pool);
    shell->plates = fem_plates_build(mesh, source->materials, model->elements, model->face_count,
                                     source->numbers, pool);
    sim_patch_builder work = sim_patch_builder_begin(model);
    for (uint32_t first = 0; first < shell->plates.count; first += SIM_SHELL_PATCH_BATCHES)
        add_patch(&work, shell->plates, first);
    sim_patch_builder_end(&work);
    colour_patches(shell, model, pool);
    for (size_t n = 0; n < count; n++)
        model->masses[count + n] =
            (float)(ROTARY_SHARE * model->masses[n] * pow(mesh->thickness[model->nodes[n]], 2));
    sim_plasticity_build(model, source->materials);

    fem_cholesky stiffness = fem_cholesky_new_matrix(&shell->pattern, &scratch);
    sim_shell_assemble(&stiffness, model, &(fem_plate_options){.objective = model->law->objective},
                       FEM_TAKE(&scratch, fem_plate_node, count), NULL);
    read_diagonal(model, &stiffness, pool);
    fem_pool_free(&scratch);
}

static void evaluate(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_shell_evaluate)(flex, patch, z, false);
}

static void commit(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_shell_evaluate)(flex, patch, z, true);
}

const sim_element_type SIM_SHELL_ELEMENTS = {
    .has_rotations = true, .build = build, .evaluate = evaluate, .commit = commit};
