#include "elements/flex.h"
#include "elements/tet_terms.h"

#include "mechanics/pressure.h"

#include <string.h>

enum { CUBE_BATCH_TETS = SIM_CUBE_TETS * FEM_LANES };

/* K_ii = V ((lambda + mu) g g^T + mu |g|^2 I) */
static void add_diagonal(fem_float4_mat3 *block, fem_vec3 gradient, float mu, float lambda)
{
    static const fem_float4 unit[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    fem_float4 g = fem_float4_from(gradient);
    float shear = mu * (float)fem_dot(gradient, gradient);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] += (lambda + mu) * g[i] * g + shear * unit[i];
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
    fem_lanes_mat_set(&batch->gradients, lane, fem_mat_rows(g[1], g[2], g[3]));
    batch->moduli.mu[lane] = mu;
    batch->moduli.lambda[lane] = lambda;
    batch->compliance[lane] = 1 / (2 * mu + fabsf(lambda) + 1e-30F);
    for (int corner = 0; corner < 4; corner++)
        add_diagonal(&model->diagonal[model->corners[index][corner]], g[corner], mu, lambda);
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

/* `latest` holds 1 + the last slot that each node was given. */
static void assign_slots(sim_flex_model *model, sim_patch *patch, size_t first, size_t end,
                         uint32_t *latest, fem_indices *slots)
{
    patch->first_batch = (uint32_t)(first / FEM_LANES);
    patch->batch_count = (uint32_t)((end - first + FEM_LANES - 1) / FEM_LANES);
    patch->first_slot = (uint32_t)slots->count;
    for (size_t t = first; t < end; t++)
        for (int corner = 0; corner < 4; corner++) {
            uint32_t node = model->corners[t][corner];
            if (latest[node] <= patch->first_slot) {
                FEM_PUSH(*slots, node);
                latest[node] = (uint32_t)slots->count;
            }
            model->batches[t / FEM_LANES].corners[corner][t % FEM_LANES] =
                (uint16_t)(4 * (latest[node] - 1 - patch->first_slot));
        }
    patch->slot_count = (uint32_t)slots->count - patch->first_slot;
}

static void fill_cube_batches(sim_flex_model *model, const sim_patch *patch, const sim_cube *cubes,
                              const uint32_t *latest)
{
    size_t end =
        FEM_MIN((patch->first_batch + patch->batch_count) / SIM_CUBE_TETS, model->cube_batch_count);
    for (size_t b = patch->first_batch / SIM_CUBE_TETS; b < end; b++) {
        sim_cube_batch *batch = &model->cube_batches[b];
        for (size_t t = 0; t < SIM_CUBE_TETS; t++) {
            batch->moduli[t] = model->batches[SIM_CUBE_TETS * b + t].moduli;
            batch->compliances[t] = model->batches[SIM_CUBE_TETS * b + t].compliance;
        }
        for (size_t lane = 0; lane < FEM_LANES; lane++) {
            const sim_cube *cube = &cubes[FEM_LANES * b + lane];
            batch->per_side[lane] = (float)(1 / cube->side);
            for (size_t c = 0; c < 8; c++)
                batch->corners[c][lane] =
                    (uint16_t)(4 * (latest[cube->nodes[c]] - 1 - patch->first_slot));
        }
    }
}

/* Patches of one size, in a number that two or four threads can share evenly. */
static size_t patch_length(size_t tet_count)
{
    size_t groups = (tet_count + CUBE_BATCH_TETS - 1) / CUBE_BATCH_TETS;
    size_t patches = (tet_count + SIM_PATCH_TETS - 1) / SIM_PATCH_TETS;
    patches = patches > 2 ? (patches + 3) / 4 * 4 : FEM_MAX(patches, 1);
    return CUBE_BATCH_TETS * FEM_MAX((groups + patches - 1) / patches, 1);
}

static void lay_out(sim_flex_model *model, const fem_mesh *mesh, const fem_materials *materials)
{
    fem_pool *pool = &model->pool;
    size_t count = model->tet_count;
    sim_cube *cubes = put_cubes_first(model, mesh);
    model->cube_batches = FEM_TAKE(pool, sim_cube_batch, model->cube_batch_count);
    model->batches = FEM_TAKE(pool, sim_batch, (count + FEM_LANES - 1) / FEM_LANES);

    for (size_t t = 0; t < count; t++)
        fill_lane(model, t, mesh, materials);
    sim_plasticity_build(model, materials);

    size_t length = patch_length(count);
    model->patch_count = (count + length - 1) / length;
    model->patches = FEM_TAKE(pool, sim_patch, model->patch_count);
    uint32_t *latest = FEM_NEW(uint32_t, model->node_count);
    fem_indices slots = {0};
    for (size_t p = 0; p < model->patch_count; p++) {
        assign_slots(model, &model->patches[p], p * length, FEM_MIN((p + 1) * length, count),
                     latest, &slots);
        fill_cube_batches(model, &model->patches[p], cubes, latest);
    }
    fem_free(cubes);
    fem_free(latest);
    model->slot_count = slots.count;
    model->slot_nodes = fem_pool_adopt(pool, slots.items);
}

typedef struct {
    sim_flex_model *model;
    sim_flex_model by_cell; /* its tets as they came, while the kernel's layout reorders them */
    const sim_flex_source *source;
} level_builder;

static void build_level(void *context, size_t level)
{
    level_builder *work = context;
    const sim_flex_source *source = work->source;
    if (level == 0)
        lay_out(work->model, source->mesh, source->materials);
    else
        FEM_DISPATCH(sim_coarse_assemble)(&work->by_cell, source->mesh, source->materials);
}

static void build(sim_flex_model *model, const sim_flex_source *source)
{
    size_t count = model->tet_count;
    model->corners = fem_pool_alloc(&model->pool, count, sizeof *model->corners);
    for (uint32_t n = 0; n < model->node_count; n++)
        source->numbers[model->nodes[n]] = n;
    for (size_t i = 0; i < 4 * count; i++)
        model->corners[i / 4][i % 4] =
            source->numbers[source->mesh->tets[model->elements[i / 4]][i % 4]];
    sim_coarse_arrange(model, source->mesh, source->lattice);
    sim_flex_model_place_nodes(model, source);
    level_builder work = {model, *model, source};
    work.by_cell.elements = source->elements.items;
    work.by_cell.corners = fem_copy(model->corners, count, sizeof *model->corners);
    fem_parallel_for(source->threads, 2, build_level, &work);
    fem_free(work.by_cell.corners);
    sim_coarse_choose_samples(model, source->mesh);
    sim_tet_terms_add(model, source);
}

static void evaluate(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_patch_evaluate)(flex, patch, z);
}

static void commit(sim_flex *flex, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(sim_patch_commit)(flex, patch, z);
}

const sim_element_type SIM_TET_ELEMENTS = {.build = build, .evaluate = evaluate, .commit = commit};
