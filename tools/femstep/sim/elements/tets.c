#include "elements/patch_builder.h"
#include "elements/tet_terms.h"

#include "mechanics/pressure.h"

#include <string.h>

enum { CUBE_BATCH_TETS = SIM_CUBE_TETS * FEM_LANES };

void sim_batch_set(sim_batch *batch, size_t lane, const fem_vec3 slopes[4], double mu,
                   double lambda)
{
    fem_lanes_mat_set(&batch->gradients, lane, fem_mat_rows(slopes[1], slopes[2], slopes[3]));
    batch->moduli.mu[lane] = (float)mu;
    batch->moduli.lambda[lane] = (float)lambda;
    batch->compliance[lane] = 1 / (2 * (float)mu + fabsf((float)lambda) + 1e-30F);
}

void sim_diagonal_add(fem_float4_mat3 *block, fem_vec3 gradient, float mu, float lambda)
{
    static const fem_float4 unit[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    fem_float4 g = fem_float4_from(gradient);
    float shear = mu * (float)fem_dot(gradient, gradient);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] += (lambda + mu) * g[i] * g + shear * unit[i];
}

void sim_diagonal_add_fibres(fem_float4_mat3 *block, fem_vec3 gradient, const fem_fibre *fibre,
                             double volume)
{
    fem_vec3 along = fem_from_floats(fibre->direction);
    sim_diagonal_add(block, fem_scale(along, fem_dot(gradient, along)), 0,
                     (float)(volume * fibre->modulus));
}

static void fill_lane(sim_flex_model *model, size_t index, const fem_mesh *mesh,
                      const fem_materials *materials)
{
    sim_batch *batch = &model->batches[index / FEM_LANES];
    size_t lane = index % FEM_LANES, tet = model->elements[index];
    const fem_material *material = fem_element_material(materials, tet);
    fem_vec3 g[4];
    double volume = fem_tet_gradients(g, mesh->nodes, mesh->tets[tet]) * fem_mesh_fill(mesh, tet);
    float mu = (float)(volume * fem_material_mu(material));
    float lambda = (float)(volume * fem_element_lambda(materials, tet));
    sim_batch_set(batch, lane, g, mu, lambda);
    for (int corner = 0; corner < 4; corner++)
        sim_diagonal_add(&model->diagonal[model->corners[index][corner]], g[corner], mu, lambda);
    if (!model->fibres)
        return;
    fem_lanes_fibre_set(&model->fibres[index / FEM_LANES], lane, &materials->fibres[tet], volume);
    for (int corner = 0; corner < 4; corner++)
        sim_diagonal_add_fibres(&model->diagonal[model->corners[index][corner]], g[corner],
                                &materials->fibres[tet], volume);
}

/* Moves the tets of whole batches of cubes to the front, and returns those cubes. */
static sim_cube *put_cubes_first(sim_flex_model *model, const fem_mesh *mesh)
{
    size_t count = model->tet_count, found = 0;
    sim_cube *cubes = FEM_NEW(sim_cube, count / SIM_CUBE_TETS + 1);
    for (size_t t = 0; t + SIM_CUBE_TETS <= count; t++)
        if (sim_cube_find(&cubes[found], t, model->elements, model->corners, mesh)) {
            found++;
            t += SIM_CUBE_TETS - 1;
        }
    model->cube_batch_count = found / FEM_LANES;
    size_t placed = model->cube_batch_count * CUBE_BATCH_TETS;
    uint32_t *tets = fem_copy(model->elements, count, sizeof *tets);
    uint32_t(*corners)[4] = fem_copy(model->corners, count, sizeof *corners);
    bool *moved = FEM_NEW(bool, count);
    for (size_t to = 0, other = 0; to < count; to++) {
        while (to >= placed && moved[other])
            other++;
        size_t batch = to / FEM_LANES, cube = batch / SIM_CUBE_TETS * FEM_LANES + to % FEM_LANES;
        size_t from = to < placed ? cubes[cube].tets[batch % SIM_CUBE_TETS] : other;
        moved[from] = true;
        model->elements[to] = tets[from];
        memcpy(model->corners[to], corners[from], sizeof *corners);
    }
    fem_free(moved);
    fem_free(corners);
    fem_free(tets);
    return cubes;
}

static void fill_cube_batch(sim_patch_builder *work, size_t index, const sim_cube cubes[FEM_LANES])
{
    const sim_batch *tets = &work->model->batches[SIM_CUBE_TETS * index];
    sim_cube_batch *batch = &work->model->cube_batches[index];
    for (size_t t = 0; t < SIM_CUBE_TETS; t++) {
        batch->moduli[t] = tets[t].moduli;
        batch->compliances[t] = tets[t].compliance;
    }
    for (size_t lane = 0; lane < FEM_LANES; lane++) {
        batch->per_side[lane] = (float)(1 / cubes[lane].side);
        for (size_t c = 0; c < 8; c++)
            batch->corners[c][lane] = sim_patch_builder_slot(work, cubes[lane].nodes[c]);
    }
}

/* A patch of the tets from `first` up to `end`. */
static void add_patch(sim_patch_builder *work, size_t first, size_t end, const sim_cube *cubes)
{
    sim_flex_model *model = work->model;
    uint32_t batches = (uint32_t)sim_ceil_div(end - first, FEM_LANES);
    sim_patch_builder_open(work,
                           (sim_patch){(uint32_t)(first / FEM_LANES), .batch_count = batches});
    for (size_t t = first; t < end; t++)
        for (int c = 0; c < 4; c++)
            model->batches[t / FEM_LANES].corners[c][t % FEM_LANES] =
                sim_patch_builder_slot(work, model->corners[t][c]);
    size_t end_cubes = FEM_MIN(end / CUBE_BATCH_TETS, model->cube_batch_count);
    for (size_t b = first / CUBE_BATCH_TETS; b < end_cubes; b++)
        fill_cube_batch(work, b, cubes + FEM_LANES * b);
}

size_t sim_patch_count(size_t tet_count, size_t most)
{
    size_t patches = sim_ceil_div(tet_count, most);
    return patches > 2 ? (patches + 3) / 4 * 4 : FEM_MAX(patches, 1);
}

static size_t patch_length(size_t tet_count)
{
    size_t groups = sim_ceil_div(tet_count, CUBE_BATCH_TETS);
    size_t patches = sim_patch_count(tet_count, SIM_PATCH_TETS);
    return CUBE_BATCH_TETS * FEM_MAX(sim_ceil_div(groups, patches), 1);
}

static void lay_out(sim_flex_model *model, const fem_mesh *mesh, const fem_materials *materials)
{
    fem_pool *pool = &model->pool;
    size_t count = model->tet_count;
    sim_cube *cubes = put_cubes_first(model, mesh);
    model->cube_batches = FEM_TAKE(pool, sim_cube_batch, model->cube_batch_count);
    model->batches = FEM_TAKE(pool, sim_batch, sim_ceil_div(count, FEM_LANES));

    for (size_t t = 0; t < count; t++)
        fill_lane(model, t, mesh, materials);
    sim_plasticity_build(model, materials);

    sim_patch_builder work = sim_patch_builder_begin(model);
    for (size_t first = 0, length = patch_length(count); first < count; first += length)
        add_patch(&work, first, FEM_MIN(first + length, count), cubes);
    sim_patch_builder_end(&work);
    fem_free(cubes);
}

typedef struct {
    sim_flex_model *model;
    sim_flex_model by_cell; /* with the original order of tets, which lay_out changes */
    const sim_flex_source *source;
} level_builder;

static void build_level(void *context, size_t level)
{
    level_builder *work = context;
    const sim_flex_source *source = work->source;
    if (level == 0)
        lay_out(work->model, source->mesh, source->materials);
    else
        FEM_DISPATCH(sim_coarse_assemble)
    (&work->by_cell, source->mesh, source->materials, source->coarse_grid);
}

static void build(sim_flex_model *model, const sim_flex_source *source)
{
    size_t count = model->tet_count;
    model->corner_count = model->node_count;
    model->corners = fem_pool_alloc(&model->pool, count, sizeof *model->corners);
    for (uint32_t n = 0; n < model->node_count; n++)
        source->numbers[model->nodes[n]] = n;
    for (size_t i = 0; i < 4 * count; i++)
        model->corners[i / 4][i % 4] =
            source->numbers[source->mesh->tets[model->elements[i / 4]][i % 4]];
    sim_coarse_arrange(model, source->mesh, source->coarse_grid);
    sim_flex_model_place_nodes(model, source);
    level_builder work = {model, *model, source};
    work.by_cell.elements = source->elements.items;
    work.by_cell.corners = fem_copy(model->corners, count, sizeof *model->corners);
    fem_parallel_for(source->threads, 2, build_level, &work);
    model->coarse = work.by_cell.coarse;
    fem_free(work.by_cell.corners);
    sim_coarse_choose_samples(model, source->mesh);
    sim_tet_terms_add(model, source);
}

void sim_batches_evaluate(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_patch_evaluate)(flex, patch, z);
}

static void commit(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_patch_commit)(flex, patch, z);
}

const sim_element_type SIM_TET_ELEMENTS = {
    .build = build, .evaluate = sim_batches_evaluate, .commit = commit};
