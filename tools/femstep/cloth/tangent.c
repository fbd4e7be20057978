#include "cloth/tangent.h"

#include <string.h>

enum { FRESH_SOLVES = 4 }; /* what a search takes even with a fresh factor */

/* A multiplication in a factoring costs this share of one in an iteration's solve. */
static const double FACTORING_SHARE = 0.15, LEAST_PATIENCE = 6;

/* The factor is kept while the inertia term is within this factor, and no tie in it is more than
 * TIE_CHANGE times as stiff as its node now is: it would hide an error. */
static const double INERTIA_CHANGE = 1.2, TIE_CHANGE = 30;

/* A pin is exact, so the factor holds it by this many times its node's stiffness. */
static const double PIN_STIFFNESS = 1e3;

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
    free(groups);
    return graph;
}

void fem_tangent_init(fem_tangent *tangent, fem_solid *solid, const fem_spring_network *web,
                      fem_pool *pool)
{
    size_t count = web->node_count;
    fem_groups graph = graph_of(web);
    fem_cholesky_analyse(&tangent->matrix, &graph, web->rest, count, 3, pool);
    fem_groups_free(&graph);
    tangent->ties = FEM_TAKE(pool, float, count);
    tangent->vector = FEM_TAKE(pool, float, 3 * count);
    FEM_PUSH(solid->keepsakes, (fem_keepsake){&tangent->solves, sizeof tangent->solves});
    FEM_PUSH(solid->keepsakes, (fem_keepsake){tangent->ties, count * sizeof(float)});
    FEM_PUSH(solid->keepsakes,
             (fem_keepsake){tangent->matrix.factor, tangent->matrix.factor_count * sizeof(float)});
}

static void add_block(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    fem_cholesky_add(context, row, column, (const double *)&block, 3, 0, 3);
}

static void factor(fem_tangent *tangent, const fem_solid *solid, const fem_spring_network *web,
                   double inertia, const fem_ties *ties, fem_team *team)
{
    fem_cholesky *matrix = &tangent->matrix;
    fem_vec3 *moves = FEM_NEW(fem_vec3, web->node_count);
    fem_cholesky_clear(matrix);
    for (uint32_t n = 0; n < web->node_count; n++) {
        moves[n] = fem_from_float4(solid->z[n]);
        add_block(matrix, n, n, fem_mat_diagonal(inertia * solid->masses[n]));
    }
    fem_spring_network_stiffness(web, moves, add_block, matrix);
    free(moves);
    memset(tangent->ties, 0, web->node_count * sizeof *tangent->ties);
    for (size_t i = 0; i < ties->count; i++) {
        const fem_tie *tie = &ties->items[i];
        add_block(matrix, tie->node, tie->node, tie->smooth);
        tangent->ties[tie->node] = (float)fem_mat_trace(tie->smooth);
    }
    for (size_t p = 0; p < solid->pin_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_float4(&pin->free));
        add_block(matrix, pin->node, pin->node,
                  fem_mat_scale(held, PIN_STIFFNESS * tangent->ties[pin->node]));
    }
    FEM_DISPATCH(fem_cholesky_factor)(matrix, team);
}

static bool hides_errors(const fem_tangent *tangent, const fem_solid *solid, double inertia,
                         const fem_ties *ties)
{
    for (size_t n = 0; n < solid->node_count; n++) {
        if (tangent->ties[n] == 0)
            continue;
        uint32_t number = solid->inverse.tie_numbers[n];
        bool tied = number < ties->count && ties->items[number].node == n;
        double now = solid->indents[n] + inertia * solid->masses[n] +
                     (tied ? fem_mat_trace(ties->items[number].smooth) : 0);
        if (tangent->ties[n] > TIE_CHANGE * now)
            return true;
    }
    return false;
}

bool fem_tangent_overdue(const fem_tangent *tangent)
{
    const fem_cholesky *matrix = &tangent->matrix;
    return tangent->solves.wasted >
           LEAST_PATIENCE + FACTORING_SHARE * matrix->work / (2 * (double)matrix->factor_count);
}

bool fem_tangent_update(fem_tangent *tangent, fem_solid *solid, const fem_spring_network *web,
                        double inertia, const fem_ties *ties, fem_team *team)
{
    double factored = solid->inverse.factored_inertia;
    tangent->solves.recent = 0;
    if (inertia <= INERTIA_CHANGE * factored && factored <= INERTIA_CHANGE * inertia &&
        !fem_tangent_overdue(tangent) && !hides_errors(tangent, solid, inertia, ties))
        return false;
    factor(tangent, solid, web, inertia, ties, team);
    solid->inverse.factored_inertia = inertia;
    tangent->solves.wasted = 0;
    return true;
}

void fem_tangent_apply(fem_tangent *tangent, const fem_solid *solid, fem_team *team)
{
    tangent->solves.wasted += ++tangent->solves.recent > FRESH_SOLVES;
    for (size_t n = 0; n < solid->node_count; n++)
        memcpy(tangent->vector + 3 * n, &solid->gradient[n], 3 * sizeof(float));
    FEM_DISPATCH(fem_cholesky_solve)(&tangent->matrix, tangent->vector, team);
    for (size_t n = 0; n < solid->node_count; n++) {
        const float *found = tangent->vector + 3 * n;
        solid->scaled[n] = (fem_float4){found[0], found[1], found[2], 0};
    }
}
