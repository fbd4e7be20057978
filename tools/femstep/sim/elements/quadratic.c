#include "elements/quadratic.h"

#include "body/quadratic.h"
#include "elements/patch_builder.h"
#include "mechanics/pressure.h"

/* In the order in which the tets meet them, which keeps neighbours together. */
static void number_nodes(sim_flex_model *model, const sim_flex_source *source)
{
    for (size_t n = 0; n < model->node_count; n++)
        source->numbers[model->nodes[n]] = FEM_NONE;
    model->corners = fem_pool_alloc(&model->pool, model->tet_count, sizeof *model->corners);
    model->edges = fem_pool_alloc(&model->pool, model->tet_count, sizeof *model->edges);
    uint32_t count = 0, nodes[FEM_TET_NODES];
    for (size_t t = 0; t < model->tet_count; t++) {
        fem_element_nodes(nodes, source->mesh, model->elements[t]);
        for (int n = 0; n < FEM_TET_NODES; n++) {
            uint32_t *number = &source->numbers[nodes[n]];
            if (*number == FEM_NONE) {
                model->nodes[ *number = count++] = nodes[n];
                model->corner_count += n < 4;
            }
            *(n < 4 ? &model->corners[t][n] : &model->edges[t][n - 4]) = *number;
        }
    }
}

static void fill_lane(sim_flex_model *model, size_t index, const sim_flex_source *source)
{
    size_t lane = index % FEM_LANES, tet = model->elements[index];
    sim_quadratic_batch *batch = &model->quadratics[index / FEM_LANES];
    double mu = fem_material_mu(fem_element_material(source->materials, tet)),
           lambda = fem_element_lambda(source->materials, tet),
           kappa = fem_pressure_modulus(source->materials, tet), volume = 0;
    fem_tet_point points[FEM_TET_POINTS];
    fem_vec3 sums[FEM_TET_NODES] = {0};
    uint32_t nodes[FEM_TET_NODES];
    sim_tet_nodes(nodes, model, index);
    fem_tet_quadrature(points, source->mesh, tet);
    for (size_t q = 0; q < FEM_TET_POINTS; q++) {
        const fem_tet_point *point = &points[q];
        sim_batch *own = &model->batches[index / FEM_LANES * FEM_TET_POINTS + q];
        sim_batch_set(own, lane, point->slopes, point->volume * mu, point->volume * lambda);
        for (int i = 0; i < 4; i++)
            batch->places[q][i][lane] = (float)(2 * point->at.at[i]);
        batch->volumes[q][lane] = (float)point->volume;
        volume += point->volume;
        for (int n = 0; n < FEM_TET_NODES; n++) {
            sim_diagonal_add(&model->diagonal[nodes[n]], point->gradients[n], own->moduli.mu[lane],
                             own->moduli.lambda[lane]);
            sums[n] = fem_add_scaled(sums[n], point->volume, point->gradients[n]);
        }
        if (!model->fibres)
            continue;
        const fem_fibre *fibre = &source->materials->fibres[tet];
        fem_lanes_fibre_set(&model->fibres[own - model->batches], lane, fibre, point->volume);
        for (int n = 0; n < FEM_TET_NODES; n++)
            sim_diagonal_add_fibres(&model->diagonal[nodes[n]], point->gradients[n], fibre,
                                    point->volume);
    }
    batch->modulus[lane] = (float)(kappa / volume);
    for (int n = 0; n < FEM_TET_NODES && kappa > 0; n++)
        sim_diagonal_add(&model->diagonal[nodes[n]], sums[n], 0, batch->modulus[lane]);
}

static void add_patches(sim_flex_model *model)
{
    size_t batches = sim_ceil_div(model->tet_count, FEM_LANES);
    size_t length =
        FEM_LANES * sim_ceil_div(batches, sim_patch_count(model->tet_count, SIM_PATCH_QUADRATICS));
    sim_patch_builder work = sim_patch_builder_begin(model);
    for (size_t t = 0; t < model->tet_count; t++) {
        uint32_t nodes[FEM_TET_NODES];
        uint32_t count = (uint32_t)sim_ceil_div(FEM_MIN(length, model->tet_count - t), FEM_LANES);
        if (t % length == 0)
            sim_patch_builder_open(&work,
                                   (sim_patch){(uint32_t)(t / FEM_LANES), .batch_count = count});
        sim_tet_nodes(nodes, model, t);
        for (int n = 0; n < FEM_TET_NODES; n++)
            model->quadratics[t / FEM_LANES].nodes[n][t % FEM_LANES] =
                sim_patch_builder_slot(&work, nodes[n]);
    }
    sim_patch_builder_end(&work);
}

static void build(sim_flex_model *model, const sim_flex_source *source)
{
    number_nodes(model, source);
    sim_flex_model_place_nodes(model, source);
    model->quadratics =
        FEM_TAKE(&model->pool, sim_quadratic_batch, sim_ceil_div(model->tet_count, FEM_LANES));
    model->batches = FEM_TAKE(&model->pool, sim_batch, sim_point_batches(model));
    for (size_t t = 0; t < model->tet_count; t++)
        fill_lane(model, t, source);
    sim_plasticity_build(model, source->materials);
    add_patches(model);
}

static void evaluate(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_quadratic_evaluate)(flex, patch, z);
}

static void commit(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_quadratic_commit)(flex, patch, z);
}

const sim_element_type SIM_QUADRATIC_ELEMENTS = {
    .build = build, .evaluate = evaluate, .commit = commit};
