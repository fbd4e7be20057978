/* Pressure that a cell of tets shares: see mechanics/pressure.h.
 *
 * A cell is laid out as stars: a tet, nodes 0 to 3, and up to four neighbours, of which the one
 * opposite node i adds node 4 + i. A voxel is one star, which the force kernel takes with its cube
 * where it can. */
#ifndef FEMSTEP_MODELS_CELLS_H
#define FEMSTEP_MODELS_CELLS_H

#include "models/patching.h"

typedef struct {
    fem_lanes_vec3 rest[7]; /* nodes 1 to 7, from node 0 [m] */
    fem_lanes weights[5];   /* fill / 6 for the middle tet, minus that for a neighbour, or 0 */
    fem_term_node nodes[8];

    /* In the first of the batches that hold the stars of the same eight cells. */
    size_t run;        /* how many those are */
    fem_lanes modulus; /* kappa / V [Pa/m^3] */
    fem_lanes tension; /* from the last evaluation [Pa] */
} fem_star_batch;

FEM_DECLARE_VARIANTS(fem_term_function, fem_cells_evaluate);
FEM_DECLARE_VARIANTS(fem_term_function, fem_cells_evaluate_linear);

/* Adds the cells of a piece's tets, to its patches and to its diagonal. */
void fem_cells_add(fem_patching *patching, const fem_mesh *mesh, const fem_materials *materials);

/* Adds to V P, of one batch of tets with these displacement gradients, what their cells bore in
 * the last evaluation. */
typedef void fem_cell_stress_function(fem_lanes_mat3 *stress, const fem_elements *elements,
                                      size_t batch, const fem_lanes_mat3 *gradient);
FEM_DECLARE_VARIANTS(fem_cell_stress_function, fem_cells_stress);

#endif
