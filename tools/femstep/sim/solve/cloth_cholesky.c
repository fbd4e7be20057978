/* A preconditioner for a spring network: a lagged Cholesky factor of its whole matrix. */
#include "mechanics/sparse/cholesky.h"
#include "mechanics/spring_network.h"
#include "solve/factor_age.h"
#include "solve/preconditioner.h"

#include <string.h>

enum { FRESH_SOLVES = 4 }; /* the iterations that even a fresh factor needs */

/* A multiplication in a factoring costs this share of one in an iteration's solve. */
static const double FACTORING_SHARE = 0.15, MIN_WASTED_SOLVES = 6;

/* The factor is kept while the inertia term is within this factor, and no contact block in it is
 * more than CONTACT_CHANGE times as stiff as its node now is: it would hide an error. */
static const double INERTIA_CHANGE = 1.2, CONTACT_CHANGE = 30;

/* Pins are enforced by projection, so the factor has springs of this many times the node's
 * stiffness. */
static const double PIN_STIFFNESS = 1e3;

typedef struct {
    fem_cholesky matrix;
    float *traces; /* the trace of each node's contact block in the factor [N/m] */
    float *vector; /* three numbers a node */
    /* Solves since the last update; and those since the factoring that a fresh factor would have
     * saved. It is made anew when they have cost as much as that does. */
    struct {
        uint32_t recent, wasted;
    } solves;
} lagged_factor;

static fem_groups graph_of(const fem_spring_network *network)
{
    size_t count = network->springs.count + network->hinges.count + network->prisms.count, at = 0;
    uint32_t(*groups)[6] = fem_alloc(count, sizeof *groups);
    memset(groups, 0xff, count * sizeof *groups);
    for (size_t s = 0; s < network->springs.count; s++)
        memcpy(groups[at++], network->springs.items[s].nodes,
               sizeof network->springs.items[s].nodes);
    for (size_t h = 0; h < network->hinges.count; h++)
        memcpy(groups[at++], network->hinges.items[h].nodes, sizeof network->hinges.items[h].nodes);
    for (size_t p = 0; p < network->prisms.count; p++)
        memcpy(groups[at++], network->prisms.items[p].nodes, sizeof network->prisms.items[p].nodes);
    fem_groups graph = fem_graph_of_groups((const uint32_t *)groups, 6, count, network->node_count);
    fem_free(groups);
    return graph;
}

static void add_block(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    fem_cholesky_add(context, row, column, (const double *)&block, 3, 0, 3);
}

static void factor(lagged_factor *lagged, const sim_flex *flex, const fem_spring_network *network,
                   double inertia, const sim_hessian_blocks *hessian, const fem_threads *threads)
{
    fem_cholesky *matrix = &lagged->matrix;
    fem_vec3 *moves = FEM_NEW(fem_vec3, network->node_count);
    fem_cholesky_clear(matrix);
    for (uint32_t n = 0; n < network->node_count; n++) {
        moves[n] = fem_from_float4(flex->state.z[n]);
        add_block(matrix, n, n, fem_mat_diagonal(inertia * flex->model->masses[n]));
    }
    fem_spring_network_stiffness(network, moves, add_block, matrix);
    fem_free(moves);
    memset(lagged->traces, 0, network->node_count * sizeof *lagged->traces);
    for (size_t i = 0; i < hessian->count; i++) {
        const sim_hessian_block *block = &hessian->items[i];
        add_block(matrix, block->node, block->node, block->coarse);
        lagged->traces[block->node] = (float)fem_mat_trace(block->coarse);
    }
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        add_block(matrix, pin->node, pin->node,
                  fem_mat_scale(sim_pin_fixed(pin), PIN_STIFFNESS * lagged->traces[pin->node]));
    }
    FEM_DISPATCH(fem_cholesky_factor)(matrix, threads);
}

static bool hides_errors(const lagged_factor *lagged, const sim_flex *flex, double inertia,
                         const sim_hessian_blocks *hessian)
{
    for (size_t n = 0; n < flex->model->node_count; n++) {
        if (lagged->traces[n] == 0)
            continue;
        const sim_hessian_block *block = sim_hessian_block_of(hessian, flex, n);
        double now = flex->model->contact_stiffness[n] + inertia * flex->model->masses[n] +
                     (block ? fem_mat_trace(block->coarse) : 0);
        if (lagged->traces[n] > CONTACT_CHANGE * now)
            return true;
    }
    return false;
}

static bool overdue(const sim_flex *flex)
{
    const lagged_factor *lagged = flex->work.preconditioner->data;
    const fem_cholesky *matrix = &lagged->matrix;
    return lagged->solves.wasted >
           MIN_WASTED_SOLVES + FACTORING_SHARE * matrix->work / (2 * (double)matrix->factor_count);
}

static bool update(sim_flex *flex, double inertia, const sim_hessian_blocks *hessian,
                   const fem_threads *threads)
{
    lagged_factor *lagged = flex->work.preconditioner->data;
    lagged->solves.recent = 0;
    if (sim_inertia_is_near(inertia, flex->work.factored_inertia, 0, INERTIA_CHANGE) &&
        !overdue(flex) && !hides_errors(lagged, flex, inertia, hessian))
        return false;
    factor(lagged, flex, flex->model->data, inertia, hessian, threads);
    flex->work.factored_inertia = inertia;
    lagged->solves.wasted = 0;
    return true;
}

static void solve(sim_flex *flex, const fem_threads *threads)
{
    lagged_factor *lagged = flex->work.preconditioner->data;
    lagged->solves.wasted += ++lagged->solves.recent > FRESH_SOLVES;
    for (size_t n = 0; n < flex->model->node_count; n++)
        memcpy(lagged->vector + 3 * n, &flex->work.gradient[n], 3 * sizeof(float));
    FEM_DISPATCH(fem_cholesky_solve)(&lagged->matrix, lagged->vector, threads);
    for (size_t n = 0; n < flex->model->node_count; n++) {
        const float *found = lagged->vector + 3 * n;
        flex->work.scaled[n] = (fem_float4){found[0], found[1], found[2], 0};
    }
    if (!isfinite(lagged->vector[0])) /* a step that has blown up must not spoil the next */
        flex->work.factored_inertia = 0;
}

sim_preconditioner sim_cloth_cholesky_new(sim_flex *flex)
{
    const fem_spring_network *network = flex->model->data;
    lagged_factor *lagged = FEM_TAKE(&flex->pool, lagged_factor, 1);
    fem_cholesky *matrix = &lagged->matrix;
    fem_groups graph = graph_of(network);
    fem_cholesky_analyse(matrix, &graph, network->rest, network->node_count, 3, &flex->pool);
    fem_groups_free(&graph);
    *matrix = fem_cholesky_new(matrix, &flex->pool);
    lagged->traces = FEM_TAKE(&flex->pool, float, network->node_count);
    lagged->vector = FEM_TAKE(&flex->pool, float, 3 * network->node_count);
    return (sim_preconditioner){NULL,
                                update,
                                overdue,
                                solve,
                                .min_inertia_share = SIM_MIN_INERTIA_SHARE,
                                .caches = {{&lagged->solves, sizeof lagged->solves},
                                           {lagged->traces, network->node_count * sizeof(float)},
                                           {matrix->factor, matrix->factor_count * sizeof(float)}},
                                .data = lagged};
}
