/* Floating-point operations of the kernels, counted from their source, for --stats.
 *
 * An addition, a multiplication, a division and a root are one each. Lanes that only pad a batch
 * are not counted, nor are contacts, nor the passes that pose a stage, which every solver shares.
 * Any law's stress counts as that of St Venant-Kirchhoff. */
#ifndef FEMSTEP_SOLVERS_OPERATIONS_H
#define FEMSTEP_SOLVERS_OPERATIONS_H

enum {
    FEM_COST_PRODUCT = 45,                         /* of two 3 x 3 matrices */
    FEM_COST_STRAIN = 9 + FEM_COST_PRODUCT,        /* H from four displacements */
    FEM_COST_STRESS = 2 * FEM_COST_PRODUCT + 42,   /* H^T H, Hooke's law, and F S */
    FEM_COST_SCATTER = FEM_COST_PRODUCT + 21 + 19, /* the corners' forces, and the strain measure */
    FEM_COST_FORCES = FEM_COST_STRAIN + FEM_COST_STRESS + FEM_COST_SCATTER, /* for each tet */

    /* For each node. */
    FEM_COST_VECTOR = 6,           /* a dot product, or a scaled sum */
    FEM_COST_GRADIENT = 27,        /* inertia, and the slots */
    FEM_COST_PRECONDITIONER = 163, /* to the coarse lattice and back, and the smoother */
};

#endif
