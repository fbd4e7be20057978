/* A preconditioner for a web: the Cholesky factor of its whole matrix, at some recent shape. */
#include "mechanics/sparse/cholesky.h"
#include "mechanics/spring_network.h"
#include "solve/preconditioner.h"

#include <string.h>

enum { FRESH_SOLVES = 4 }; /* what a search takes even with a fresh factor */

/* A multiplication in a factoring costs this share of one in an iteration's solve. */
static const double FACTORING_SHARE = 0.15, LEAST_PATIENCE = 6;

/* The factor is kept while the inertia term is within this factor, and no tie in it is more than
 * TIE_CHANGE times as stiff as its node now is: it would hide an error. */
static const double INERTIA_CHANGE = 1.2, TIE_CHANGE = 30;

/* A pin is exact, so the factor holds it by this many times its node's stiffness. */
static const double PIN_STIFFNESS = 1e3;

typedef struct {
    fem_cholesky matrix;
    float *ties;   /* the size of each node's in the factor [N/m] */
    float *vector; /* three numbers a node */
    /* Solves since the last update; and those since the factoring that a fresh factor would have
     * spared. It is made anew when they have cost as much as that does. */
    struct {
        uint32_t recent, wasted;
    } solves;
} lagged_factor;

static fem_groups graph_of(const fem_spring_network *web)
{
    size_t count = web->springs.count + web->hinges.count + web->prisms.count, at = 0;
    uint32_t(*groups)[6] = fem_alloc(count, sizeof *groups);
    memset(groups, 0xff, count * sizeof *groups);
    for (size_t s = 0; s < web->springs.count; s++)
        memcpy(groups[at++], web->springs.items[s].nodes, sizeof web->springs.items[s].nodes);
    for (size_t h = 0; h < web->hinges.count; h++)
        memcpy(groups[at++], web->hinges.items[h].nodes, sizeof web->hinges.items[h].nodes);
    for (size_t p = 0; p < web->prisms.count; p++)
        memcpy(groups[at++], web->prisms.items[p].nodes, sizeof web->prisms.items[p].nodes);
    fem_groups graph = fem_graph_of_groups((const uint32_t *)groups, 6, count, web->node_count);
    fem_free(groups);
    return graph;
}

static void add_block(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    fem_cholesky_add(context, row, column, (const double *)&block, 3, 0, 3);
}

static void factor(lagged_factor *tangent, const sim_flex *flex, const fem_spring_network *web,
                   double inertia, const sim_hessian_blocks *ties, const fem_threads *threads)
{
    fem_cholesky *matrix = &tangent->matrix;
    fem_vec3 *moves = FEM_NEW(fem_vec3, web->node_count);
    fem_cholesky_clear(matrix);
    for (uint32_t n = 0; n < web->node_count; n++) {
        moves[n] = fem_from_float4(flex->state.z[n]);
        add_block(matrix, n, n, fem_mat_diagonal(inertia * flex->model->masses[n]));
    }
    fem_spring_network_stiffness(web, moves, add_block, matrix);
    fem_free(moves);
    memset(tangent->ties, 0, web->node_count * sizeof *tangent->ties);
    for (size_t i = 0; i < ties->count; i++) {
        const sim_hessian_block *tie = &ties->items[i];
        add_block(matrix, tie->node, tie->node, tie->smooth);
        tangent->ties[tie->node] = (float)fem_mat_trace(tie->smooth);
    }
    for (size_t p = 0; p < flex->pin_count; p++) {
        const sim_pin *pin = &flex->pins[p];
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_float4(&pin->free));
        add_block(matrix, pin->node, pin->node,
                  fem_mat_scale(held, PIN_STIFFNESS * tangent->ties[pin->node]));
    }
    FEM_DISPATCH(fem_cholesky_factor)(matrix, threads);
}

static bool hides_errors(const lagged_factor *tangent, const sim_flex *flex, double inertia,
                         const sim_hessian_blocks *ties)
{
    for (size_t n = 0; n < flex->model->node_count; n++) {
        if (tangent->ties[n] == 0)
            continue;
        uint32_t number = flex->work.hessian_index[n];
        bool tied = number < ties->count && ties->items[number].node == n;
        double now = flex->model->contact_stiffness[n] + inertia * flex->model->masses[n] +
                     (tied ? fem_mat_trace(ties->items[number].smooth) : 0);
        if (tangent->ties[n] > TIE_CHANGE * now)
            return true;
    }
    return false;
}

static bool overdue(const sim_flex *flex)
{
    const lagged_factor *tangent = flex->work.preconditioner->data;
    const fem_cholesky *matrix = &tangent->matrix;
    return tangent->solves.wasted >
           LEAST_PATIENCE + FACTORING_SHARE * matrix->work / (2 * (double)matrix->factor_count);
}

static bool update(sim_flex *flex, double inertia, const sim_hessian_blocks *ties,
                   const fem_threads *threads)
{
    lagged_factor *tangent = flex->work.preconditioner->data;
    double factored = flex->work.factored_inertia;
    tangent->solves.recent = 0;
    if (inertia <= INERTIA_CHANGE * factored && factored <= INERTIA_CHANGE * inertia &&
        !overdue(flex) && !hides_errors(tangent, flex, inertia, ties))
        return false;
    factor(tangent, flex, flex->model->data, inertia, ties, threads);
    flex->work.factored_inertia = inertia;
    tangent->solves.wasted = 0;
    return true;
}

static void solve(sim_flex *flex, const fem_threads *threads)
{
    lagged_factor *tangent = flex->work.preconditioner->data;
    tangent->solves.wasted += ++tangent->solves.recent > FRESH_SOLVES;
    for (size_t n = 0; n < flex->model->node_count; n++)
        memcpy(tangent->vector + 3 * n, &flex->work.gradient[n], 3 * sizeof(float));
    FEM_DISPATCH(fem_cholesky_solve)(&tangent->matrix, tangent->vector, threads);
    for (size_t n = 0; n < flex->model->node_count; n++) {
        const float *found = tangent->vector + 3 * n;
        flex->work.scaled[n] = (fem_float4){found[0], found[1], found[2], 0};
    }
}

sim_preconditioner *sim_cloth_cholesky_new(sim_flex *flex)
{
    const fem_spring_network *web = flex->model->data;
    lagged_factor *tangent = FEM_TAKE(&flex->pool, lagged_factor, 1);
    fem_cholesky *matrix = &tangent->matrix;
    fem_groups graph = graph_of(web);
    fem_cholesky_analyse(matrix, &graph, web->rest, web->node_count, 3, &flex->pool);
    fem_groups_free(&graph);
    *matrix = fem_cholesky_new(matrix, &flex->pool);
    tangent->ties = FEM_TAKE(&flex->pool, float, web->node_count);
    tangent->vector = FEM_TAKE(&flex->pool, float, 3 * web->node_count);
    return sim_preconditioner_keep(
        flex, (sim_preconditioner){
                  NULL, update, overdue, solve, .least_inertia_share = SIM_LEAST_INERTIA_SHARE,
                  .caches = {{&tangent->solves, sizeof tangent->solves},
                             {tangent->ties, web->node_count * sizeof(float)},
                             {matrix->factor, matrix->factor_count * sizeof(float)}},
                  .data = tangent});
}
