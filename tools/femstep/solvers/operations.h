/* Floating-point operations of the kernels, counted from their source, for --stats.
 *
 * An addition, a multiplication, a division and a root are one each. Lanes that only pad a batch
 * are not counted, nor are contacts, nor the passes that pose a stage, which every solver shares.
 * Any law's stress counts as that of St Venant-Kirchhoff. */
#ifndef FEMSTEP_SOLVERS_OPERATIONS_H
#define FEMSTEP_SOLVERS_OPERATIONS_H

#include "solvers/island.h"

enum {
    FEM_COST_PRODUCT = 45,                         /* of two 3 x 3 matrices */
    FEM_COST_STRAIN = 9 + FEM_COST_PRODUCT,        /* H from four displacements */
    FEM_COST_STRESS = 2 * FEM_COST_PRODUCT + 42,   /* H^T H, Hooke's law, and F S */
    FEM_COST_SCATTER = FEM_COST_PRODUCT + 21 + 19, /* the corners' forces, and the strain measure */
    FEM_COST_FORCES = FEM_COST_STRAIN + FEM_COST_STRESS + FEM_COST_SCATTER, /* for each tet */

    /* For each tet, in the solvers that visit them one by one. */
    FEM_COST_PICK = 63,
    FEM_COST_ENERGY = FEM_COST_PICK + FEM_COST_STRESS + 18,
    FEM_COST_HESSIAN = FEM_COST_PICK + 9 * (2 * FEM_COST_STRESS + 22) + 1080,
    FEM_COST_CONSTRAINT_LOAD = FEM_COST_PICK + FEM_COST_STRESS + 260 + 69, /* with its rotation */
    FEM_COST_CONSTRAINT = FEM_COST_CONSTRAINT_LOAD + 553,
    FEM_COST_LOCAL_SOLVE = 1150, /* 12 x 12, and the nodes' own terms */

    /* For each node. */
    FEM_COST_VECTOR = 6,           /* a dot product, or a scaled sum */
    FEM_COST_GRADIENT = 27,        /* inertia, and the slots */
    FEM_COST_PRECONDITIONER = 163, /* to the coarse lattice and back, and the smoother */
};

/* What a local update spends on one tet that holds `shared` of its nodes. */
static inline int fem_cost_of_neighbour(int shared)
{
    int columns = 3 * shared;
    return 2 * FEM_COST_ENERGY + 39 + 44 * shared + columns * (FEM_COST_STRESS + 15) +
           7 * columns * (columns + 1) / 2;
}

/* These add the parts of the default solver to the island's costs. */
void fem_count_gradient(const fem_island *island, bool with_forces);
void fem_count_search(const fem_island *island, size_t history);
void fem_count_factorings(const fem_island *island);

#endif
