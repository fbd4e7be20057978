/* The approximate inverse H of a stage's matrix K + c M, with the pins and contacts as springs. */
#ifndef SIM_SOLVE_PRECONDITIONER_H
#define SIM_SOLVE_PRECONDITIONER_H

#include "constraint/island.h"

/* Data that outlasts a step, for checkpoints. It affects only convergence, and holds no indices. */
typedef struct {
    void *bytes;
    size_t size;
} sim_cache_block;

enum { SIM_CACHE_BLOCKS = 4 };

typedef bool sim_preconditioner_updater(sim_flex *flex, double inertia,
                                        const sim_hessian_blocks *hessian,
                                        const fem_threads *threads);
typedef void sim_preconditioner_solver(sim_flex *flex, const fem_threads *threads);
typedef void sim_block_function(sim_flex *flex, const sim_block *block);

typedef struct sim_preconditioner {
    void (*warp)(sim_flex *flex); /* follows the rotations at z; may be NULL */
    /* Called after each `warp`, and also alone. Returns whether it made a new factor. */
    sim_preconditioner_updater *update;
    bool (*overdue)(const sim_flex *flex); /* a warp and an update are; may be NULL */
    /* From `gradient` to `scaled`. If there are block functions, it is only the coarse solve, and
     * comes between the first and the last of them, in parallel with the second. */
    sim_preconditioner_solver *solve;
    sim_block_function *restrict_block, *smooth_block, *prolong_block;
    /* Of a dynamic piece, c is at least this share of its lowest frequency squared: the rigid
     * motion that is projected out must not swamp the rest with rounding error. */
    double min_inertia_share;
    sim_cache_block caches[SIM_CACHE_BLOCKS]; /* those that are not used have no size */
    void *data;
} sim_preconditioner;

#define SIM_MIN_INERTIA_SHARE 0.02

/* Each of these makes one, with its arrays in the flex's pool. */
sim_preconditioner sim_two_level_new(sim_flex *flex);       /* for linear tets */
sim_preconditioner sim_tet_cholesky_new(sim_flex *flex);    /* for quadratic ones */
sim_preconditioner sim_shell_cholesky_new(sim_flex *flex);  /* for plates */
sim_preconditioner sim_cloth_cholesky_new(sim_flex *flex);  /* for spring networks */
sim_preconditioner sim_cloth_two_level_new(sim_flex *flex); /* for slack fabric */

/* Gives a flex the preconditioner that suits its elements. */
void sim_preconditioner_choose(sim_flex *flex);

/* Gives a flex of linear tets the factor of its whole matrix, if that is cheap, as it is for a thin
 * part, on which a coarse grid locks. Returns the preconditioner that it had, for putting back. */
sim_preconditioner *sim_preconditioner_for_statics(sim_flex *flex);

/* The multiplications in a factoring of the whole matrix, for a flex with sim_tet_cholesky_new. */
double sim_tet_cholesky_work(sim_flex *flex);

/* For all the flexes of an island. An update assembles the contact blocks, after a warp if asked.
 */
void sim_preconditioners_update(sim_island_solver *solver, bool warp);
bool sim_preconditioners_overdue(const sim_island_solver *solver);
void sim_preconditioners_apply(sim_island_solver *solver);

#endif
