/* The approximate inverse H of a stage's matrix K + c M, with the pins and contacts as springs. */
#ifndef SIM_SOLVE_PRECONDITIONER_H
#define SIM_SOLVE_PRECONDITIONER_H

#include "constraint/island.h"

/* Numbers that outlast a step. They only steer the solver, and hold no indices. */
typedef struct {
    void *bytes;
    size_t size;
} sim_cache_block;

enum { SIM_CACHE_BLOCKS = 4 };

typedef void sim_block_function(sim_flex *flex, const sim_block *block);

typedef struct sim_preconditioner {
    void (*warp)(sim_flex *flex); /* follows the rotations at z; may be NULL */
    /* Follows each `warp`, and comes alone too. Returns whether it made a new factor. */
    bool (*update)(sim_flex *flex, double inertia, const sim_hessian_blocks *springs,
                   const fem_threads *threads);
    bool (*overdue)(const sim_flex *flex); /* it wants those two within a solve; may be NULL */
    /* From `gradient` to `scaled`. If there are block functions, it is only the coarse solve, and
     * comes between the first and the last of them, in parallel with the second. */
    void (*solve)(sim_flex *flex, const fem_threads *threads);
    sim_block_function *restrict_block, *smooth_block, *prolong_block;
    /* Of a dynamic piece, c is at least this share of its lowest frequency squared: the rigid
     * motion that is projected out must not drown the rest in rounding. */
    double least_inertia_share;
    sim_cache_block caches[SIM_CACHE_BLOCKS]; /* those that are not used have no size */
    void *data;
} sim_preconditioner;

#define SIM_LEAST_INERTIA_SHARE 0.02

/* Each of these makes one in the flex's pool. */
sim_preconditioner *sim_two_level_new(sim_flex *flex);       /* for tets */
sim_preconditioner *sim_shell_cholesky_new(sim_flex *flex);  /* for plates */
sim_preconditioner *sim_cloth_cholesky_new(sim_flex *flex);  /* for spring networks */
sim_preconditioner *sim_cloth_two_level_new(sim_flex *flex); /* for slack ones */

/* Gives a flex the one that suits it. */
void sim_preconditioner_choose(sim_flex *flex);

static inline sim_preconditioner *sim_preconditioner_keep(sim_flex *flex, sim_preconditioner made)
{
    return fem_pool_adopt(&flex->pool, fem_copy(&made, 1, sizeof made));
}

#endif
