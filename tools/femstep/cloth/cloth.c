#include "cloth/cloth.h"

#include "cloth/tangent.h"
#include "cloth/terms.h"

typedef struct {
    fem_web web;
    fem_tangent tangent;
} cloth;

static void add_diagonal(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    fem_quad_mat3 *diagonal = context;
    for (int i = 0; i < 3 && row == column; i++)
        diagonal[row].column[i] += fem_quad_from(block.row[i]);
}

static void build(fem_solid *solid, const fem_actor *actor, const uint32_t *numbers, fem_pool *pool)
{
    cloth *own = solid->model = FEM_TAKE(pool, cloth, 1);
    fem_web *web = &own->web;
    *web = fem_web_new(&(fem_web_source){&actor->mesh, &actor->matter, solid->faces,
                                         solid->face_count, numbers, fem_solid_outer_count(solid)});
    fem_springs_merge(&web->springs);
    void *blocks[] = {web->rest, web->springs.items, web->hinges.items, web->prisms.items};
    for (size_t i = 0; i < FEM_COUNT(blocks); i++)
        fem_pool_adopt(pool, blocks[i]);

    fem_patching work = fem_patching_begin(&solid->elements, solid->node_count, pool);
    fem_web_lay_out(&work, web);
    fem_patching_end(&work);
    fem_web_stiffness(web, NULL, add_diagonal, solid->elements.diagonal);
    solid->indents = FEM_TAKE(pool, float, solid->node_count);
    for (size_t n = 0; n < solid->node_count; n++)
        solid->indents[n] =
            (float)(fem_mat_trace(fem_mat_from_quads(&solid->elements.diagonal[n])) / 3);
    fem_tangent_init(&own->tangent, solid, web, pool);
}

static void evaluate(const fem_solid *solid, size_t patch, const fem_quad *z)
{
    FEM_DISPATCH(fem_patch_evaluate)(&solid->elements, patch, z);
}

static void warp(fem_solid *solid)
{
    (void)solid;
}

static bool update(fem_solid *solid, double inertia, const fem_ties *ties, fem_team *team)
{
    cloth *own = solid->model;
    return fem_tangent_update(&own->tangent, solid, &own->web, inertia, ties, team);
}

static void precondition(fem_solid *solid, fem_team *team)
{
    fem_tangent_apply(&((cloth *)solid->model)->tangent, solid, team);
}

static bool overdue(const fem_solid *solid)
{
    return fem_tangent_overdue(&((const cloth *)solid->model)->tangent);
}

const fem_element_kind fem_cloth_kind = {.build = build,
                                         .evaluate = evaluate,
                                         .warp = warp,
                                         .update = update,
                                         .precondition = precondition,
                                         .overdue = overdue};
