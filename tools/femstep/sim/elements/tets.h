/* Linear tetrahedra, laid out for the force kernel: eight to a batch, or eight cubes to five. */
#ifndef SIM_ELEMENTS_TETS_H
#define SIM_ELEMENTS_TETS_H

#include "base/sets.h"
#include "body/materials.h"
#include "elements/cubes.h"
#include "elements/term.h"
#include "mechanics/law.h"

typedef struct sim_flex_model sim_flex_model;
typedef struct sim_flex sim_flex;

enum { SIM_PATCH_TETS = 32 * SIM_CUBE_TETS * FEM_LANES };

typedef struct {
    fem_lanes_mat3 gradients; /* rows: of the barycentric coordinates of corners 1 to 3 [1/m] */
    fem_moduli moduli;        /* times the volume of material; 0 in a lane with no tet */
    fem_lanes compliance;     /* 1 / (2 mu + |lambda|), of those */
    sim_term_node corners[4];
} sim_batch;

/* All that the kernel needs of five batches that make eight cubes. */
typedef struct {
    fem_lanes per_side; /* [1/m] */
    fem_moduli moduli[SIM_CUBE_TETS];
    fem_lanes compliances[SIM_CUBE_TETS];
    sim_term_node corners[8];
} sim_cube_batch;

/* Of a batch of cubes, those that are each a cell that shares its pressure. */
typedef struct {
    fem_lanes volumes[SIM_CUBE_TETS]; /* of material; 0 in the lane of any other cube [m^3] */
    fem_lanes modulus;                /* kappa / V [Pa/m^3] */
} sim_cube_cells;

/* A tet's part in a cell that shares its pressure. */
typedef struct {
    uint32_t cell; /* 1 + its lane index in `cell_stresses`, or 0 for none */
    float volume;  /* of the tet's material [m^3] */
} sim_cell_member;

/* Sets a lane from the gradients of the four coordinates, and the moduli times the volume. */
void sim_batch_set(sim_batch *batch, size_t lane, const fem_vec3 slopes[4], double mu,
                   double lambda);

/* Adds (lambda + mu) g g^T + mu |g|^2 I. */
void sim_diagonal_add(fem_float4_mat3 *block, fem_vec3 gradient, float mu, float lambda);

/* Adds the stiffness of fibres in this volume. */
void sim_diagonal_add_fibres(fem_float4_mat3 *block, fem_vec3 gradient, const fem_fibre *fibre,
                             double volume);

/* How many patches of at most `most` tets: a number that two or four threads can share evenly. */
size_t sim_patch_count(size_t tet_count, size_t most);

/* Sets one patch's slots from the displacements of the piece's nodes:
 *
 *   H = [u1 - u0, u2 - u0, u3 - u0] G      G: `gradients`
 *   [g1 g2 g3] = V P(H) G^T,   g0 = -(g1 + g2 + g3) */
typedef void sim_patch_function(sim_flex *flex, size_t patch, const fem_float4 *displacements);
FEM_DECLARE_VARIANTS(sim_patch_function, sim_patch_evaluate);
sim_patch_function sim_batches_evaluate; /* calls the variant for this CPU */

/* Makes the plastic flow at these displacements permanent. */
FEM_DECLARE_VARIANTS(sim_patch_function, sim_patch_commit);

/* For each batch of the patch, H and V P as the force kernel has them. It takes quadratic tets too.
 */
typedef void sim_stress_function(const sim_flex *flex, size_t patch,
                                 const fem_float4 *displacements, fem_lanes_mat3 *gradients,
                                 fem_lanes_mat3 *stresses);
FEM_DECLARE_VARIANTS(sim_stress_function, sim_patch_stresses);

#endif
