/* A shell's preconditioner: the sparse Cholesky factor of a stage's whole matrix.
 *
 * A thin shell is thousands of times stiffer in stretch than in bending, and which motions are
 * free of stretch depends on its shape, so no coarse space made in advance would serve. The factor
 * is of an earlier shape, warped by how each node has turned since. It is made again once the
 * extra iterations of an old one have cost as much as a new one would. */
#ifndef FEMSTEP_SHELL_FACTOR_H
#define FEMSTEP_SHELL_FACTOR_H

#include "elasticity/solid.h"
#include "mechanics/plate.h"

/* All in solves. */
typedef struct {
    double taken; /* in this step */
    double usual; /* what a step took when the factor was new, or 0 before one has */
    double debt;  /* what the steps since have taken beyond that */
} fem_factor_account;

typedef struct {
    fem_cholesky matrix;
    fem_float4 *turned;          /* each node's turn when it was factored */
    fem_float4_mat3 (*warps)[2]; /* from the factor's shifts and spins to the rows' */
    fem_factor_account account;
    double price;     /* of a factoring, in solves */
    fem_groups waves; /* of patches that share no node, and so are assembled side by side */
    size_t wave_count;
    fem_plate_node *nodes;
    float *vector;
} fem_shell_factor;

void fem_shell_factor_plan(fem_solid *solid, const fem_mesh *mesh, const uint32_t *numbers,
                           fem_pool *pool);

/* Once the solid has its patches. */
void fem_shell_plan_waves(fem_solid *solid, fem_pool *pool);

/* Sets the matrix to the stiffness at z. */
void fem_shell_assemble(const fem_solid *solid, fem_team *team);

/* The hooks of fem_element_kind. */
void fem_shell_warp(fem_solid *solid);
bool fem_shell_update(fem_solid *solid, double inertia, const fem_ties *ties, fem_team *team);
void fem_shell_precondition(fem_solid *solid, fem_team *team);
bool fem_shell_overdue(const fem_solid *solid);

#endif
