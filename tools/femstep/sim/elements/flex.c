#include "elements/flex.h"

#include "body/quadratic.h"
#include "elements/slivers.h"
#include "elements/viscoelasticity.h"
#include "mechanics/spring_network.h"

fem_vec3 sim_flex_rest_point(const sim_flex_model *model, const fem_mesh *mesh, size_t n)
{
    return n < model->node_count - model->inner_count
               ? mesh->nodes[model->nodes[n]]
               : fem_inner_layer_position(mesh, model->nodes[n]);
}

void sim_flex_model_place_nodes(sim_flex_model *model, const sim_flex_source *source)
{
    for (uint32_t n = 0; n < model->node_count; n++) {
        fem_vec3 point = sim_flex_rest_point(model, source->mesh, n);
        source->numbers[model->nodes[n]] = n % (uint32_t)source->nodes.count;
        model->rest[n] = fem_float4_from(fem_sub(point, source->rest_centre));
        model->masses[n] =
            (float)source->node_masses[model->nodes[n]] / (model->inner_count ? 2 : 1);
    }
}

static void set_prony(sim_flex_model *model, const fem_materials *materials)
{
    model->prony_count = materials->prony_count;
    model->creeps |= model->prony_count > 0;
    for (size_t i = 0; i < model->prony_count; i++) {
        model->prony_shares[i] = (float)materials->prony[i][0];
        model->prony_rates[i] = (float)(1 / materials->prony[i][1]);
    }
}

sim_flex_model *sim_flex_model_new(const sim_flex_source *source)
{
    sim_flex_model *model = FEM_NEW(sim_flex_model, 1);
    fem_pool *pool = &model->pool;
    size_t outer = source->nodes.count, count = source->elements.count;
    model->type = source->type;
    model->law = source->law;
    model->inner_count = fem_has_two_layers(source->mesh, source->materials) ? outer : 0;
    model->node_count = outer + model->inner_count;
    model->row_count = source->type->has_rotations ? 2 * outer : model->node_count;
    model->block_count = sim_ceil_div(model->row_count, SIM_BLOCK_NODES);
    model->nodes = FEM_TAKE(pool, uint32_t, model->node_count);
    for (size_t n = 0; n < model->node_count; n++)
        model->nodes[n] = source->nodes.items[n % outer];
    model->rest = FEM_TAKE(pool, fem_float4, model->row_count + 1);
    model->masses = FEM_TAKE(pool, float, model->row_count + 1);
    model->diagonal = FEM_TAKE(pool, fem_float4_mat3, model->row_count);
    *(source->mesh->face_count ? &model->face_count : &model->tet_count) = count;
    model->elements =
        fem_pool_adopt(pool, fem_copy(source->elements.items, count, sizeof(uint32_t)));
    if (source->materials->fibres)
        model->fibres =
            FEM_TAKE(pool, fem_lanes_fibre,
                     fem_points_per_element(source->mesh) * sim_ceil_div(count, FEM_LANES));
    source->type->build(model, source);
    set_prony(model, source->materials);
    sim_slivers_find(model, source);
    double mass = 0;
    for (size_t n = 0; n < model->node_count; n++) {
        model->stiffness += sim_stiffness_trace(model, n) / 3;
        mass += model->masses[n];
    }
    model->stiffness /= mass;

    uint32_t *labels = FEM_NEW(uint32_t, model->slot_count);
    for (size_t slot = 0; slot < model->slot_count; slot++)
        labels[slot] = model->slot_nodes[slot] / SIM_BLOCK_NODES;
    model->block_slots = fem_groups_by_label(labels, model->slot_count, model->block_count);
    fem_free(labels);
    return model;
}

void sim_flex_model_free(sim_flex_model *model)
{
    if (!model)
        return;
    fem_groups_free(&model->block_slots);
    fem_pool_free(&model->coarse.pool);
    fem_pool_free(&model->pool);
    fem_free(model);
}

static void allocate_state(sim_flex_state *state, const sim_flex_model *model, fem_pool *pool)
{
    size_t batches = sim_point_batches(model);
    for (size_t i = 0; i < SIM_VECTOR_COUNT; i++)
        state->vectors[i] = FEM_TAKE(pool, fem_float4, model->row_count + 1);
    if (model->plastic && batches > 0) {
        state->yielded = FEM_TAKE(pool, uint8_t, batches);
        state->plastic_batches = FEM_TAKE(pool, sim_plastic_batch, batches);
    } else if (model->plastic) {
        state->plastics = FEM_TAKE(pool, fem_plastic, model->face_count);
    }
    if (model->prony_count > 0)
        state->history = FEM_TAKE(pool, fem_lanes_tensor, batches * sim_history_stride(model));
    if (model->face_count > 0)
        state->wind_forces = FEM_TAKE(pool, fem_float4, model->node_count);
}

static void allocate_work(sim_flex_work *work, const sim_flex_model *model, fem_pool *pool)
{
    fem_float4 **vectors[] = {&work->origin,    &work->target,         &work->base,
                              &work->arms,      &work->contact_forces, &work->gradient,
                              &work->direction, &work->scaled,         &work->last_scaled};
    for (size_t i = 0; i < FEM_COUNT(vectors); i++)
        *vectors[i] = FEM_TAKE(pool, fem_float4, model->row_count + 1);
    for (size_t i = 0; i < SIM_HISTORY; i++) {
        work->steps[i] = FEM_TAKE(pool, fem_float4, model->row_count + 1);
        work->changes[i] = FEM_TAKE(pool, fem_float4, model->row_count + 1);
    }
    work->law = model->law;
    work->slot_gradients = FEM_TAKE(pool, fem_float4, model->slot_count);
    work->patches = FEM_TAKE(pool, sim_patch_result, model->patch_count);
    work->cell_stresses = FEM_TAKE(pool, fem_lanes, model->cell_batch_count);
    work->hessian_index = FEM_TAKE(pool, uint32_t, model->node_count);
    work->blocks = FEM_TAKE(pool, sim_block, model->block_count);
    for (uint32_t b = 0, first = 0; b < model->block_count; b++, first += SIM_BLOCK_NODES) {
        uint32_t row_end = FEM_MIN(first + SIM_BLOCK_NODES, (uint32_t)model->row_count);
        uint32_t end = FEM_MIN(row_end, FEM_MAX(first, (uint32_t)model->node_count));
        work->blocks[b] = (sim_block){.first = first, .end = end, .row_end = row_end};
    }
}

sim_flex *sim_flex_new(const sim_flex_model *model)
{
    sim_flex *flex = FEM_NEW(sim_flex, 1);
    flex->model = model;
    allocate_state(&flex->state, model, &flex->pool);
    allocate_work(&flex->work, model, &flex->pool);
    return flex;
}

void sim_flex_free(sim_flex *flex)
{
    if (!flex)
        return;
    sim_flex_model_free(flex->own_model);
    fem_pool_free(&flex->pool);
    fem_free(flex->pins);
    fem_free(flex->ties);
    fem_free(flex);
}

double sim_flex_kinetic_energy(const sim_flex *flex)
{
    const float *masses = flex->model->masses;
    const fem_float4 *d = flex->state.d;
    fem_float4 sums[4] = {0}; /* so that no addition waits for the last */
    size_t n = 0, count = flex->model->node_count;
    for (; n + 4 <= count; n += 4) {
        FEM_UNROLL
        for (size_t i = 0; i < 4; i++)
            sums[i] += masses[n + i] * d[n + i] * d[n + i];
    }
    for (; n < count; n++)
        sums[0] += masses[n] * d[n] * d[n];
    return fem_float4_sum((sums[0] + sums[1]) + (sums[2] + sums[3])) / 2;
}

sim_spatial sim_flex_block_sum(const sim_flex *flex)
{
    sim_spatial sum = {0};
    for (size_t b = 0; b < flex->model->block_count; b++) {
        sum.linear = fem_add(sum.linear, flex->work.blocks[b].sum.linear);
        sum.angular = fem_add(sum.angular, flex->work.blocks[b].sum.angular);
    }
    return sum;
}

double sim_flex_strain(const sim_flex *flex)
{
    double strain = 0;
    for (size_t p = 0; p < flex->model->patch_count; p++)
        strain += flex->work.patches[p].strain_measure;
    return strain;
}

fem_mat3 sim_axes_projection(fem_mat3 rotation, uint32_t axes)
{
    fem_mat3 sum = {0};
    for (int i = 0; i < 3; i++)
        if (axes >> i & 1)
            sum = fem_mat_add_scaled(sum, 1, fem_mat_outer(rotation.row[i], rotation.row[i]));
    return sum;
}

void sim_ties_evaluate(sim_flex *flex)
{
    const sim_tie *end = flex->ties + flex->tie_count;
    fem_float4 *gradients = flex->work.tie_gradients;
    for (const sim_tie *tie = flex->ties; tie < end; tie++)
        for (uint32_t i = 0; i < tie->at.count; i++)
            gradients[tie->at.nodes[i]] = fem_float4_all(0);
    for (sim_tie *tie = flex->ties; tie < end; tie++) {
        fem_float4 force = tie->gradient =
            tie->stiffness *
            fem_float4_apply(&tie->fixed, sim_weighted(&tie->at, flex->state.z) - tie->target);
        for (uint32_t i = 0; i < tie->at.count; i++)
            gradients[tie->at.nodes[i]] += tie->at.weights[i] * force;
    }
}
