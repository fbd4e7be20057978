#include "solve/stiffening.h"

#include "base/random.h"
#include "model/flops.h"
#include "model/nodal.h"

enum { PROBES = 3 };

/* A probe moves each node by this share of an edge. What it finds counts beyond this multiple of
 * the stiffness at rest, which the solver copes with. Smooth motion feels only a share of it. */
static const double PROBE_SHARE = 1e-3, USUAL = 3, SMOOTH_SHARE = 0.2;

typedef struct {
    const sim_flex *flex;
    double length; /* [m] */
    size_t number;
    fem_float4 *base, *moved, *forces; /* by node; the first are the forces at z */
    fem_mat3 *blocks;
} probe;

static void move_task(void *context, size_t task)
{
    const probe *own = context;
    const sim_block *block = &own->flex->work.blocks[task];
    for (size_t n = block->first; n < block->end; n++) {
        uint64_t bits = fem_mix(PROBES * n + own->number + 1);
        fem_float4 signs = {bits & 1 ? 1 : -1, bits & 2 ? 1 : -1, bits & 4 ? 1 : -1};
        own->moved[n] = fem_float4_add_scaled(own->flex->state.z[n], (float)own->length, signs);
    }
}

static void compare_task(void *context, size_t task)
{
    const probe *own = context;
    const sim_block *block = &own->flex->work.blocks[task];
    for (size_t n = block->first; n < block->end; n++) {
        fem_vec3 change =
            fem_scale(fem_from_float4(own->forces[n] - own->base[n]), 1 / own->length);
        double size = fem_length(change),
               usual = USUAL / sqrt(3) * sim_stiffness_trace(own->flex->model, n);
        if (size > usual)
            own->blocks[n] =
                fem_mat_add_scaled(own->blocks[n], (size - usual) / (PROBES * size * size),
                                   fem_mat_outer(change, change));
    }
}

static void measure_task(void *context, size_t index)
{
    const sim_island_solver *solver = context;
    sim_solver_body *solver_body = solver->flexible.items[index];
    sim_flex *flex = solver_body->flex;
    const sim_flex_model *model = flex->model;
    if (model->tet_count == 0)
        return;
    size_t count = model->node_count;
    fem_pool pool = {0};
    fem_mat3 *blocks = FEM_TAKE(&pool, fem_mat3, count);
    probe own = {flex, PROBE_SHARE * solver_body->piece->gyration_radius / cbrt((double)count),
                 .blocks = blocks};
    own.base = FEM_TAKE(&pool, fem_float4, count + 1);
    own.moved = FEM_TAKE(&pool, fem_float4, count + 1);
    own.forces = FEM_TAKE(&pool, fem_float4, count + 1);
    sim_nodal_gather(flex, own.base);
    for (; own.number < PROBES; own.number++) {
        fem_parallel_for(solver->threads, model->block_count, move_task, &own);
        sim_nodal_evaluate(flex, own.moved, solver->threads, &(sim_stats){0});
        sim_nodal_gather(flex, own.forces);
        fem_parallel_for(solver->threads, model->block_count, compare_task, &own);
    }
    sim_nodal_evaluate(flex, flex->state.z, solver->threads, &(sim_stats){0});
    solver_body->stiffening.count = 0;
    for (uint32_t n = 0; n < count; n++)
        if (fem_mat_trace(blocks[n]) > 0 && isfinite(fem_mat_trace(blocks[n])))
            FEM_PUSH(solver_body->stiffening,
                     (sim_hessian_block){n, fem_mat_scale(blocks[n], 2),
                                         fem_mat_scale(blocks[n], SMOOTH_SHARE)});
    fem_pool_free(&pool);
}

void sim_stiffening_measure(sim_island_solver *solver)
{
    if (solver->evaluate)
        return;
    fem_parallel_for(solver->threads, solver->flexible.count, measure_task, solver);
    for (size_t s = 0; s < solver->flexible.count; s++)
        solver->stats->operations +=
            (PROBES + 1.0) * SIM_COST_FORCES * (double)sim_solver_flex(solver, s)->model->tet_count;
}
