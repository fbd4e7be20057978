/* A piece's tetrahedra, laid out for the force kernel.
 *
 * Eight tets make a batch, and a run of batches makes a patch, which is one task. A patch has a
 * slot of its own for each node it touches, so no two threads write the same force, and a node's
 * slots are always added in the same order. The tets that make cubes come first, eight cubes to
 * five batches. */
#ifndef FEMSTEP_ELASTICITY_ELEMENTS_H
#define FEMSTEP_ELASTICITY_ELEMENTS_H

#include "base/sets.h"
#include "elasticity/cubes.h"
#include "elasticity/plasticity.h"
#include "mechanics/law.h"
#include "models/term.h"

enum { FEM_PATCH_TETS = 32 * FEM_CUBE_TETS * FEM_LANES };

typedef struct {
    fem_lanes_mat3 gradients; /* rows: of the barycentric coordinates of corners 1 to 3 [1/m] */
    fem_moduli moduli;        /* times the volume of material; 0 in a lane with no tet */
    fem_lanes compliance;     /* 1 / (2 mu + |lambda|), of those */
    uint16_t corners[4][FEM_LANES]; /* 4 times the slot within the patch */
} fem_batch;

/* All that the kernel needs of five batches that make eight cubes. */
typedef struct {
    fem_lanes per_side; /* [1/m] */
    fem_moduli moduli[FEM_CUBE_TETS];
    fem_lanes compliances[FEM_CUBE_TETS];
    uint16_t corners[8][FEM_LANES];
} fem_cube_batch;

typedef struct {
    uint32_t first_batch, batch_count, first_slot, slot_count;
    /* From the last evaluation: the sum of volume * |stress|^2 / modulus, which is of the size of
     * the elastic energy and costs less [J]. */
    double strain_measure;
    bool flowing;  /* some tet yielded or crept in it */
    fem_term term; /* if it has a function, that gives the patch's forces, and no tet does */
} fem_patch;

/* Of a batch of cubes, those that are each a cell that shares its pressure. */
typedef struct {
    fem_lanes volumes[FEM_CUBE_TETS]; /* of material; 0 in the lane of any other cube [m^3] */
    fem_lanes modulus, tension;       /* as in models/cells.h */
} fem_cube_cells;

/* A tet's part in a cell that shares its pressure. */
typedef struct {
    const float *tension; /* of the cell, or NULL for a tet in none [Pa] */
    float volume;         /* of the tet's material [m^3] */
} fem_cell_share;

typedef struct {
    const fem_law *law;
    size_t tet_count;
    uint32_t *tets;         /* the body's number for each; tet i is in lane i % 8 of batch i / 8 */
    uint32_t (*corners)[4]; /* in the piece's node numbers */
    fem_batch *batches;
    size_t cube_batch_count;
    fem_cube_batch *cube_batches;
    size_t patch_count;
    fem_patch *patches;
    size_t slot_count;
    uint32_t *slot_nodes;
    fem_float4 *slot_gradients; /* of the elastic energy: minus the force [N] */
    fem_float4_mat3 *diagonal;  /* each node's block of the stiffness at rest [N/m] */
    fem_plasticity plasticity;
    fem_cell_share *shares;     /* for each lane of the batches, or NULL: see models/cells.h */
    fem_cube_cells *cube_cells; /* for each batch of cubes, if there are shares */
    bool loose;                 /* the cells bear no pressure for now: see world/tangle.h */
} fem_elements;

/* Expects `law`, `tet_count`, `tets` and `corners`, and fills in the rest. It reorders the tets. */
void fem_elements_build(fem_elements *elements, size_t node_count, const fem_mesh *mesh,
                        const fem_materials *materials, fem_pool *pool);

/* Lists the tets that have yielded, by the body's numbers, and returns how many there are. */
size_t fem_elements_list_yielded(const fem_elements *elements, uint32_t *tets, fem_plastic *states);

/* Sets one patch's slots from the displacements of the piece's nodes:
 *
 *   H = [u1 - u0, u2 - u0, u3 - u0] G      G: `gradients`
 *   [g1 g2 g3] = V P(H) G^T,   g0 = -(g1 + g2 + g3) */
typedef void fem_patch_function(const fem_elements *elements, size_t patch,
                                const fem_float4 *displacements);
FEM_DECLARE_VARIANTS(fem_patch_function, fem_patch_evaluate);

/* Makes the plastic flow at these displacements permanent. */
FEM_DECLARE_VARIANTS(fem_patch_function, fem_patch_commit);

/* For each batch of the patch, H and V P as the force kernel has them. */
typedef void fem_stress_function(const fem_elements *elements, size_t patch,
                                 const fem_float4 *displacements, fem_lanes_mat3 *gradients,
                                 fem_lanes_mat3 *stresses);
FEM_DECLARE_VARIANTS(fem_stress_function, fem_patch_stresses);

#endif
