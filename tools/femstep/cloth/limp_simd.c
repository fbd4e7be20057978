#include "cloth/limp.h"

#include <string.h>

/* A spring is taken to resist this share of its stiffness sideways, as it will once it has turned a
 * little; and to be stretched further by AHEAD of its limit, so that this is no surprise. */
static const float ACROSS = 0.02F, AHEAD = 0.1F;

/* The coarse solve adds to the smoother, which therefore goes only part of the way. */
static const float SMOOTHER_SHARE = 0.6F;

/* Of a tie's stiffness, summed over the axes, this acts on the patches in every direction. */
static const double TIE_SHARE = 0.5;

static const fem_quad UNIT[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

/* Adds the springs' blocks to the smoother, and what the limit adds to them to `values`. */
static void add_springs(const fem_limp *limp, const fem_solid *solid, const fem_web *web,
                        double *values)
{
    for (size_t s = 0; s < web->springs.count; s++) {
        const fem_spring *spring = &web->springs.items[s];
        const uint32_t *ends = spring->nodes;
        fem_quad span = limp->spans[s] + (solid->z[ends[1]] - solid->z[ends[0]]);
        float natural = limp->spans[s][3], along = spring->stiffness;
        span[3] = 0;
        float length = sqrtf(fem_quad_sum(span * span)) + 1e-9F * natural, per_length = 1 / length;
        float extension = length - natural - spring->slack, most = spring->limit * natural;
        float tension = along * FEM_MAX(extension, 0);
        if (most > 0 && extension > (FEM_LIMIT_ONSET - AHEAD) * most) {
            float range = (1 - FEM_LIMIT_ONSET) * most;
            float part = FEM_MIN(1 + (extension + AHEAD * most - most) / range, 1);
            float added = 2 * FEM_LIMIT_FIRMNESS * along * part / (1 - FEM_LIMIT_ONSET);
            fem_patchwork_add(&limp->patchwork, values, ends[0], ends[1], added);
            tension += added * part * range / 2;
            along += added;
        }
        float across = ACROSS * spring->stiffness + tension * per_length;
        fem_quad pull = (along * per_length * per_length) * span;
        FEM_UNROLL
        for (int i = 0; i < 3; i++) {
            fem_quad column = fem_quad_add_scaled(across * UNIT[i], span[i], pull);
            limp->smoother[ends[0]].column[i] += column;
            limp->smoother[ends[1]].column[i] += column;
        }
    }
}

/* Of a symmetric block, scaled so that no product leaves the range of a float. */
FEM_INLINE void invert(fem_quad_mat3 *block)
{
    float scale = 1 / (block->column[0][0] + block->column[1][1] + block->column[2][2]);
    fem_quad own[3];
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        own[i] = fem_quad_add_scaled(1e-4F * UNIT[i], scale, block->column[i]);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] = fem_quad_cross(own[(i + 1) % 3], own[(i + 2) % 3]);
    scale *= SMOOTHER_SHARE / fem_quad_sum(own[0] * block->column[0]);
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        block->column[i] *= scale;
}

void FEM_VARIANT(fem_limp_update)(fem_limp *limp, const fem_solid *solid, const fem_web *web,
                                  double inertia, const fem_ties *ties)
{
    const fem_patchwork *patchwork = &limp->patchwork;
    double *values = fem_resize(NULL, patchwork->value_count, sizeof *values);
    for (size_t i = 0; i < patchwork->value_count; i++)
        values[i] = limp->springs[i] + inertia * limp->masses[i];
    for (size_t n = 0; n < solid->node_count; n++) {
        float own = (float)inertia * solid->masses[n] + limp->bending[n];
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            limp->smoother[n].column[i] = own * UNIT[i];
    }
    add_springs(limp, solid, web, values);
    for (size_t t = 0; t < ties->count; t++) {
        const fem_tie *tie = &ties->items[t];
        fem_patchwork_add(patchwork, values, tie->node, FEM_NONE,
                          TIE_SHARE * fem_mat_trace(tie->smooth));
        for (int i = 0; i < 3; i++)
            limp->smoother[tie->node].column[i] += fem_quad_from(tie->fine.row[i]);
    }
    for (size_t n = 0; n < solid->node_count; n++)
        invert(&limp->smoother[n]);
    FEM_VARIANT(fem_patchwork_factor)(patchwork, values);
    free(values);
    limp->solves = 0;
}

void FEM_VARIANT(fem_limp_apply)(fem_limp *limp, const fem_solid *solid)
{
    const fem_patchwork *patchwork = &limp->patchwork;
    const fem_quad *gradient = solid->gradient;
    fem_quad *coarse = patchwork->vector, *scaled = solid->scaled;
    size_t count = solid->node_count;
    memset(coarse, 0, patchwork->size * sizeof *coarse);
    for (size_t n = 0; n < count; n++) {
        const fem_stitching *node = &patchwork->nodes[n];
        FEM_UNROLL
        for (int k = 0; k < 4; k++)
            coarse[node->patches[k]] =
                fem_quad_add_scaled(coarse[node->patches[k]], node->weights[k], gradient[n]);
    }
    FEM_VARIANT(fem_patchwork_solve)(patchwork);
    for (size_t n = 0; n < count; n++) {
        const fem_stitching *node = &patchwork->nodes[n];
        fem_quad sum = fem_quad_apply(&limp->smoother[n], gradient[n]);
        FEM_UNROLL
        for (int k = 0; k < 4; k++)
            sum = fem_quad_add_scaled(sum, node->weights[k], coarse[node->patches[k]]);
        scaled[n] = sum;
    }
    limp->solves++;
}
