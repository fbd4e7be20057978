/* Mean dilatation: one pressure for a cell of tets, against volumetric locking: see
 * mechanics/pressure.h.
 *
 * A cell is laid out as stars: a tet, nodes 0 to 3, and up to four neighbours, of which the one
 * opposite node i adds node 4 + i. A voxel is one star, which the force kernel takes with its cube
 * where it can. */
#ifndef SIM_ELEMENTS_PRESSURE_CELLS_H
#define SIM_ELEMENTS_PRESSURE_CELLS_H

#include "elements/patch_builder.h"

typedef struct {
    sim_lanes_vec3 rest[7]; /* nodes 1 to 7, from node 0 [m] */
    fem_lanes weights[5];   /* fill / 6 for the middle tet, minus that for a neighbour, or 0 */
    sim_term_node nodes[8];

    /* In the first of the batches that hold the stars of the same eight cells. */
    size_t run;        /* the number of those batches */
    fem_lanes modulus; /* kappa / V [Pa/m^3] */
    size_t tensions;   /* their index in `cell_stresses` */
} sim_star_batch;

/* As a sim_term_function. */
typedef float sim_cells_function(sim_flex *flex, const sim_term *term,
                                 const fem_float4 *displacements, fem_float4 *gradients);
FEM_DECLARE_VARIANTS(sim_cells_function, sim_cells_evaluate);

/* Adds the cells of a piece's tets, to its patches and to its diagonal. */
void sim_cells_add(sim_patch_builder *builder, const fem_mesh *mesh,
                   const fem_materials *materials);

/* Adds to V P, of one batch of tets with these displacement gradients, the pressure term V p cof F
 * from the last evaluation. */
typedef void sim_cell_stress_function(fem_lanes_mat3 *stress, const sim_flex *flex, size_t batch,
                                      const fem_lanes_mat3 *gradient);
FEM_DECLARE_VARIANTS(sim_cell_stress_function, sim_cells_stress);

#endif
