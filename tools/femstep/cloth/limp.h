/* A preconditioner for fabric, which folds too fast for a factor of its whole matrix to last.
 *
 * It adds two parts. The inverse of each node's own block, at the present shape, knows that the
 * node moves freely across the sheet. A solve on patches of about nine nodes, in which a spring is
 * as stiff in every direction, carries pulls along the sheet however it is folded. */
#ifndef FEMSTEP_CLOTH_LIMP_H
#define FEMSTEP_CLOTH_LIMP_H

#include "cloth/patchwork.h"
#include "elasticity/kind.h"

/* One spring of each of eight nodes. A spare lane has no stiffness. */
typedef struct {
    fem_lanes stiffness, natural, slack, limit;
    uint32_t others[FEM_LANES];
} fem_limp_spokes;

/* What its limit adds to a spring. */
typedef struct {
    uint32_t nodes[2];
    float stiffness;
} fem_limp_strut;

typedef struct {
    uint32_t node;
    float weight;
} fem_limp_share;

/* The nodes of one task, and what they pass to the patches. */
typedef struct {
    _Alignas(64) size_t first, end;
    size_t patch_count;
    uint32_t *patches;
    uint32_t *starts; /* of each of those patches' shares, which come in fours */
    fem_limp_share *shares;
    fem_float4 *sums;
    fem_limp_strut *struts; /* there is room for every spring that starts here */
    size_t strut_count;
} fem_limp_part;

typedef struct {
    fem_patchwork patchwork;
    double *springs;    /* the patchwork's matrix for the springs at rest [N/m] */
    double *masses;     /* and for the masses [kg] */
    double *values;     /* and as it is factored */
    float *bending;     /* each node's stiffness from the hinges [N/m] */
    fem_float4 *places; /* of the nodes at rest [m] */
    fem_limp_spokes *spokes;
    uint32_t *spoke_starts; /* for every eight nodes */
    size_t part_count;
    fem_limp_part *parts;
    fem_float4_mat3 *smoother; /* by node [m/N] */
    uint32_t solves;           /* since the last update */
} fem_limp;

void fem_limp_init(fem_limp *limp, const fem_solid *solid, const fem_spring_network *web,
                   fem_pool *pool);

typedef void fem_limp_updater(fem_limp *limp, const fem_solid *solid, double inertia,
                              const fem_ties *ties, fem_team *team);
FEM_DECLARE_VARIANTS(fem_limp_updater, fem_limp_update);

/* From the solid's `gradient` to its `scaled`. */
typedef void fem_limp_solver(fem_limp *limp, const fem_solid *solid, fem_team *team);
FEM_DECLARE_VARIANTS(fem_limp_solver, fem_limp_apply);

#endif
