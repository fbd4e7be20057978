#include "cloth/limp.h"

static void add_bending(void *context, uint32_t row, uint32_t column, fem_mat3 block)
{
    if (row == column)
        ((float *)context)[row] += (float)(fem_mat_trace(block) / 3);
}

void fem_limp_init(fem_limp *limp, const fem_solid *solid, const fem_web *web, fem_pool *pool)
{
    fem_patchwork *patchwork = &limp->patchwork;
    fem_patchwork_init(patchwork, web, pool);
    limp->springs = FEM_TAKE(pool, double, patchwork->value_count);
    limp->masses = FEM_TAKE(pool, double, patchwork->value_count);
    limp->bending = FEM_TAKE(pool, float, web->node_count);
    limp->spans = FEM_TAKE(pool, fem_quad, web->springs.count);
    limp->smoother = FEM_TAKE(pool, fem_quad_mat3, web->node_count);
    for (size_t s = 0; s < web->springs.count; s++) {
        const fem_spring *spring = &web->springs.items[s];
        fem_vec3 span = fem_sub(web->rest[spring->nodes[1]], web->rest[spring->nodes[0]]);
        limp->spans[s] = fem_quad_from(span);
        limp->spans[s][3] = (float)fem_length(span);
        fem_patchwork_add(patchwork, limp->springs, spring->nodes[0], spring->nodes[1],
                          spring->stiffness);
    }
    for (uint32_t n = 0; n < web->node_count; n++)
        fem_patchwork_add(patchwork, limp->masses, n, FEM_NONE, solid->masses[n]);
    fem_web_stiffness(&(fem_web){.rest = web->rest, .hinges = web->hinges}, NULL, add_bending,
                      limp->bending);
}
