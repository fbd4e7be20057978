/* A preconditioner for fabric, which folds too fast for a factor of its whole matrix to last.
 *
 * It adds two parts. The inverse of each node's own block, at the present shape, knows that the
 * node moves freely across the sheet. A solve on patches of about nine nodes, in which a spring is
 * as stiff in every direction, carries pulls along the sheet however it is folded. */
#ifndef FEMSTEP_CLOTH_LIMP_H
#define FEMSTEP_CLOTH_LIMP_H

#include "cloth/patchwork.h"
#include "elasticity/kind.h"

typedef struct {
    fem_patchwork patchwork;
    double *springs;         /* the patchwork's matrix for the springs at rest [N/m] */
    double *masses;          /* and for the masses [kg] */
    float *bending;          /* each node's stiffness from the hinges [N/m] */
    fem_quad *spans;         /* of each spring at rest, and then its length [m] */
    fem_quad_mat3 *smoother; /* by node [m/N] */
    uint32_t solves;         /* since the last update */
} fem_limp;

void fem_limp_init(fem_limp *limp, const fem_solid *solid, const fem_web *web, fem_pool *pool);

typedef void fem_limp_updater(fem_limp *limp, const fem_solid *solid, const fem_web *web,
                              double inertia, const fem_ties *ties);
FEM_DECLARE_VARIANTS(fem_limp_updater, fem_limp_update);

/* From the solid's `gradient` to its `scaled`. */
typedef void fem_limp_solver(fem_limp *limp, const fem_solid *solid);
FEM_DECLARE_VARIANTS(fem_limp_solver, fem_limp_apply);

#endif
