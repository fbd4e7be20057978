#include "cloth/cloth.h"

#include "base/rotation.h"
#include "cloth/limp.h"
#include "cloth/tangent.h"
#include "cloth/terms.h"

/* Contacts take a node of fabric to be this share as stiff as its springs, which lie across them.
 */
static const double FABRIC_INDENT = 0.1;

/* Fabric that is so stiff, or so small, that a pull crosses it more often than this would hardly
 * turn under the limp preconditioner [1/s]. */
static const double TAUT_RATE = 200;

enum { FRESH_SOLVES = 15 }; /* after which fabric has turned too far for its preconditioner */

typedef struct {
    fem_spring_network web;
    bool is_taut; /* it has the first of these preconditioners */
    fem_tangent tangent;
    fem_limp limp;
} cloth;

static void add_diagonal(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    fem_float4_mat3 *diagonal = context;
    for (int i = 0; i < 3 && row == column; i++)
        diagonal[row].column[i] += fem_float4_from(block.row[i]);
}

static cloth *build(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                    double indent, fem_pool *pool)
{
    cloth *own = solid->model = FEM_TAKE(pool, cloth, 1);
    fem_spring_network *web = &own->web;
    *web = fem_spring_network_new(&(fem_spring_source){&actor->mesh, &actor->materials,
                                                       solid->faces, solid->face_count, numbers,
                                                       fem_solid_outer_count(solid)});
    fem_springs_merge(&web->springs);
    void *blocks[] = {web->rest, web->springs.items, web->hinges.items, web->prisms.items};
    for (size_t i = 0; i < FEM_COUNT(blocks); i++)
        fem_pool_adopt(pool, blocks[i]);

    fem_patching work = fem_patching_begin(&solid->elements, solid->node_count, pool);
    fem_web_lay_out(&work, web);
    fem_patching_end(&work);
    fem_spring_network_stiffness(web, NULL, add_diagonal, solid->elements.diagonal);
    solid->indents = FEM_TAKE(pool, float, solid->node_count);
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_mat3 block = fem_mat_from_float4(&solid->elements.diagonal[n]), axes;
        solid->indents[n] = (float)(indent * fem_mat_trace(block) / 3);
        /* The node may turn any way, so its stiffest direction stands for all. */
        solid->elements.diagonal[n] =
            fem_float4_mat_from(fem_mat_diagonal(fem_mat_eigen(block, &axes).x));
    }
    return own;
}

static void evaluate(const fem_solid *solid, size_t patch, const fem_float4 *z)
{
    FEM_DISPATCH(fem_patch_evaluate)(&solid->elements, patch, z);
}

static void build_wall(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                       fem_pool *pool)
{
    cloth *own = build(solid, actor, numbers, 1, pool);
    own->is_taut = true;
    fem_tangent_init(&own->tangent, solid, &own->web, pool);
}

/* About how often a pull crosses it [1/s]. */
static double crossing_rate(const fem_solid *solid, const fem_spring_network *web)
{
    double firmness = 0, spread = 0;
    for (size_t s = 0; s < web->springs.count; s++) {
        fem_spring_state state = fem_spring_at(&web->springs.items[s], web->rest, NULL);
        firmness += web->springs.items[s].stiffness * state.length * state.length;
    }
    for (size_t n = 0; n < solid->node_count; n++)
        spread += solid->masses[n] * fem_float4_sum(solid->rest[n] * solid->rest[n]);
    return sqrt(firmness / (14 * spread));
}

static void build_fabric(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                         fem_pool *pool)
{
    cloth *own = build(solid, actor, numbers, FABRIC_INDENT, pool);
    own->is_taut = crossing_rate(solid, &own->web) > TAUT_RATE;
    if (own->is_taut)
        fem_tangent_init(&own->tangent, solid, &own->web, pool);
    else
        fem_limp_init(&own->limp, solid, &own->web, pool);
}

static bool update(fem_solid *solid, double inertia, const fem_ties *ties, fem_team *team)
{
    cloth *own = solid->model;
    if (own->is_taut)
        return fem_tangent_update(&own->tangent, solid, &own->web, inertia, ties, team);
    FEM_DISPATCH(fem_limp_update)(&own->limp, solid, inertia, ties, team);
    return true;
}

static void precondition(fem_solid *solid, fem_team *team)
{
    cloth *own = solid->model;
    if (own->is_taut)
        fem_tangent_apply(&own->tangent, solid, team);
    else
        FEM_DISPATCH(fem_limp_apply)(&own->limp, solid, team);
}

static bool overdue(const fem_solid *solid)
{
    const cloth *own = solid->model;
    return own->is_taut ? fem_tangent_overdue(&own->tangent) : own->limp.solves > FRESH_SOLVES;
}

const fem_element_kind fem_wall_kind = {.build = build_wall,
                                        .evaluate = evaluate,
                                        .update = update,
                                        .precondition = precondition,
                                        .overdue = overdue};

const fem_element_kind fem_fabric_kind = {.still = true,
                                          .limp = true,
                                          .build = build_fabric,
                                          .evaluate = evaluate,
                                          .update = update,
                                          .precondition = precondition,
                                          .overdue = overdue};
