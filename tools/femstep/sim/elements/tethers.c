#include "elements/tethers.h"

#include "mechanics/influence.h"

typedef struct {
    float own[FEM_LANES], shared[FEM_LANES];
    sim_term_node nodes[4];
} tether_batch;

static float evaluate(const void *batches, size_t count, const fem_float4 *displacements,
                      fem_float4 *gradients)
{
    fem_float4 measure = {0};
    for (size_t t = 0; t < count * FEM_LANES; t++) {
        const tether_batch *batch = (const tether_batch *)batches + t / FEM_LANES;
        size_t lane = t % FEM_LANES;
        fem_float4 sum = {0};
        for (int i = 0; i < 4; i++)
            sum += displacements[batch->nodes[i][lane] / 4];
        for (int i = 0; i < 4; i++) {
            size_t slot = batch->nodes[i][lane] / 4;
            fem_float4 gradient =
                batch->own[lane] * displacements[slot] - batch->shared[lane] * sum;
            gradients[slot] += gradient;
            measure += gradient * displacements[slot];
        }
    }
    return fem_float4_sum(measure);
}

/* For smooth motion, the tethers' stiffness is K = frequency^2 M. */
static void set_coarse(sim_coarse_space *coarse, double frequency)
{
    coarse->block_count = 0; /* it has no direction, so it need not turn */
    for (size_t b = 0; b < coarse->matrix.starts[coarse->size]; b++)
        ((fem_mat3 *)coarse->matrix.blocks)[b] =
            fem_mat_diagonal(frequency * frequency * coarse->masses[b]);
}

void sim_tethers_add(sim_patch_builder *work, const fem_mesh *mesh, const fem_materials *materials)
{
    sim_flex_model *model = work->model;
    tether_batch *batches =
        FEM_TAKE(work->pool, tether_batch, sim_ceil_div(model->tet_count, FEM_LANES));
    double length = fem_influence_length(mesh);
    for (size_t t = 0; t < model->tet_count; t++) {
        tether_batch *batch = &batches[t / FEM_LANES];
        size_t lane = t % FEM_LANES;
        if (lane == 0)
            sim_patch_builder_add(work, evaluate, batch, 1);
        fem_influence tether = fem_influence_of(mesh, materials, model->elements[t], length);
        batch->own[lane] = (float)tether.diagonal;
        batch->shared[lane] = (float)tether.coupling;
        for (int i = 0; i < 4; i++) {
            uint32_t node = model->corners[t][i];
            batch->nodes[i][lane] = sim_patch_builder_slot(work, node);
            for (int axis = 0; axis < 3; axis++)
                model->diagonal[node].column[axis][axis] +=
                    (float)(tether.diagonal - tether.coupling);
        }
    }
    set_coarse(&model->coarse, materials->frequency);
}
