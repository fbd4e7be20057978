/* A preconditioner for fabric, which folds too fast for a factor of its whole matrix to last.
 *
 * It adds two parts. The inverse of each node's own block, at the present shape, knows that the
 * node moves freely across the sheet. A solve on patches of about nine nodes, in which a spring is
 * as stiff in every direction, carries pulls along the sheet however it is folded. */
#ifndef SIM_SOLVE_CLOTH_TWO_LEVEL_H
#define SIM_SOLVE_CLOTH_TWO_LEVEL_H

#include "solve/cloth_aggregates.h"
#include "solve/preconditioner.h"

/* One spring of each of eight nodes. A spare lane has no stiffness. */
typedef struct {
    fem_lanes stiffness, natural, slack, limit;
    uint32_t others[FEM_LANES];
} sim_cloth_two_level_spokes;

/* What its limit adds to a spring. */
typedef struct {
    uint32_t nodes[2];
    float stiffness;
} sim_cloth_two_level_strut;

typedef struct {
    uint32_t node;
    float weight;
} sim_cloth_two_level_share;

/* The nodes of one task, and what they pass to the patches. */
typedef struct {
    _Alignas(64) size_t first, end;
    size_t patch_count;
    uint32_t *patches;
    uint32_t *starts; /* of each of those patches' shares, which come in fours */
    sim_cloth_two_level_share *shares;
    fem_float4 *sums;
    sim_cloth_two_level_strut *struts; /* there is room for every spring that starts here */
    size_t strut_count;
} sim_cloth_two_level_part;

typedef struct {
    sim_aggregates patchwork;
    double *springs;    /* the patchwork's matrix for the springs at rest [N/m] */
    double *masses;     /* and for the masses [kg] */
    double *values;     /* and as it is factored */
    float *bending;     /* each node's stiffness from the hinges [N/m] */
    fem_float4 *places; /* of the nodes at rest [m] */
    sim_cloth_two_level_spokes *spokes;
    uint32_t *spoke_starts; /* for every eight nodes */
    size_t part_count;
    sim_cloth_two_level_part *parts;
    fem_float4_mat3 *smoother; /* by node [m/N] */
    uint32_t solves;           /* since the last update */
} sim_cloth_two_level;

typedef bool sim_cloth_two_level_updater(sim_flex *flex, double inertia,
                                         const sim_hessian_blocks *ties,
                                         const fem_threads *threads);
FEM_DECLARE_VARIANTS(sim_cloth_two_level_updater, sim_cloth_two_level_update);

/* From the solid's `gradient` to its `scaled`. */
typedef void sim_cloth_two_level_solver(sim_flex *flex, const fem_threads *threads);
FEM_DECLARE_VARIANTS(sim_cloth_two_level_solver, sim_cloth_two_level_apply);

#endif
