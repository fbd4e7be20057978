/* Floating-point operations of the kernels, counted from their source, for --stats.
 *
 * An addition, a multiplication, a division and a root are one each. Lanes that only pad a batch
 * are not counted, nor are contacts, nor the passes that set a stage up, which every solver shares.
 * Any law's stress counts as that of St Venant-Kirchhoff. */
#ifndef SIM_MODEL_FLOPS_H
#define SIM_MODEL_FLOPS_H

enum {
    SIM_COST_PRODUCT = 45,                         /* of two 3 x 3 matrices */
    SIM_COST_STRAIN = 9 + SIM_COST_PRODUCT,        /* H from four displacements */
    SIM_COST_STRESS = 2 * SIM_COST_PRODUCT + 42,   /* H^T H, Hooke's law, and F S */
    SIM_COST_SCATTER = SIM_COST_PRODUCT + 21 + 19, /* the corners' forces, and the strain measure */
    SIM_COST_FORCES = SIM_COST_STRAIN + SIM_COST_STRESS + SIM_COST_SCATTER, /* for each tet */

    /* For each tet, in the solvers that visit them one by one. */
    SIM_COST_GATHER = 63,
    SIM_COST_ENERGY = SIM_COST_GATHER + SIM_COST_STRESS + 18,
    SIM_COST_HESSIAN = SIM_COST_GATHER + 9 * (2 * SIM_COST_STRESS + 22) + 1080,
    SIM_COST_CONSTRAINT_LOAD = SIM_COST_GATHER + SIM_COST_STRESS + 260 + 69, /* with its rotation */
    SIM_COST_CONSTRAINT = SIM_COST_CONSTRAINT_LOAD + 553,
    SIM_COST_LOCAL_SOLVE = 1150, /* 12 x 12, and the nodes' own terms */

    /* For each node. */
    SIM_COST_VECTOR = 6,           /* a dot product, or a scaled sum */
    SIM_COST_GRADIENT = 27,        /* inertia, and the slots */
    SIM_COST_PRECONDITIONER = 163, /* to the coarse grid and back, and the smoother */
};

/* What a local update spends on one tet that holds `shared` of its nodes. */
static inline int sim_cost_of_neighbour(int shared)
{
    int columns = 3 * shared;
    return 2 * SIM_COST_ENERGY + 39 + 44 * shared + columns * (SIM_COST_STRESS + 15) +
           7 * columns * (columns + 1) / 2;
}

#endif
