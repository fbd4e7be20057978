/* A solid's tets one by one, for the solvers that visit them in an order of their own.
 *
 * These know each tet's law and its plastic set. What else the common forces hold, such as new flow
 * or a shared pressure, reaches such a solver through the gradient. */
#ifndef SIM_SOLVE_STUDY_TET_LIST_H
#define SIM_SOLVE_STUDY_TET_LIST_H

#include "model/piece.h"

/* Its elastic strain is Fe - I = offset + the sum over corners of u gradient^T. */
typedef struct {
    fem_float4 gradients[4]; /* [1/m] */
    fem_float4 offset[3];    /* by rows */
    uint32_t nodes[4];
    float mu, lambda; /* times the volume of material [J] */
} sim_tet;

/* One row for each of the solid's tets, and then one with no material, to fill lanes with. */
sim_tet *sim_tets_list(const sim_piece *piece, fem_pool *pool);

/* Any eight tets. Two bits of an order say which corner comes first, the next two second, ... */
typedef struct {
    uint32_t tets[FEM_LANES];
    uint8_t orders[FEM_LANES];
    uint32_t count; /* of a run: the lanes that hold a tet */
} sim_pick;

enum { SIM_PLAIN_ORDER = 0xe4 };

/* Those from `tets[first]` on, or from tet `first` if that is NULL. `blank` fills lanes past `end`.
 */
sim_pick sim_pick_run(const uint32_t *tets, size_t first, size_t end, size_t blank);

typedef struct {
    uint32_t nodes[4][FEM_LANES];
    sim_lanes_vec3 gradients[4];
    fem_lanes_mat3 strain;
    fem_moduli moduli;
} sim_picked;

FEM_INLINE sim_lanes_vec3 sim_lanes_from_quads(const fem_float4 quads[FEM_LANES])
{
    fem_lanes rows[4];
    FEM_UNROLL
    for (int i = 0; i < 4; i++)
        rows[i] = fem_lanes_join(quads[i], quads[i + 4]);
    fem_lanes_transpose(rows);
    return (sim_lanes_vec3){{rows[0], rows[1], rows[2]}};
}

FEM_INLINE fem_float4 sim_lane_quad(const fem_lanes vector[3], size_t lane)
{
    return (fem_float4){vector[0][lane], vector[1][lane], vector[2][lane], 0};
}

FEM_INLINE fem_lanes sim_lanes_inner(const fem_lanes a[3], const fem_lanes b[3])
{
    return fem_mad(a[0], b[0], fem_mad(a[1], b[1], a[2] * b[2]));
}

/* m += a b^T */
FEM_INLINE void sim_lanes_add_outer(fem_lanes_mat3 *m, const fem_lanes a[3], const fem_lanes b[3])
{
    FEM_UNROLL
    for (int e = 0; e < 9; e++)
        m->at[e / 3][e % 3] = fem_mad(a[e / 3], b[e % 3], m->at[e / 3][e % 3]);
}

/* A mirrored tet is on a ridge of its energy, where the stress jumps. This clears a change of
 * stress that is more than `steepest` times what Hooke's law gives for the change of strain. */
FEM_INLINE void sim_ignore_jump(fem_lanes_mat3 *change, const sim_picked *tets, float strain,
                                float steepest)
{
    fem_lanes bound = strain * steepest * (1 + fem_lanes_mat_dot(&tets->strain, &tets->strain)) *
                      (2 * tets->moduli.mu + fem_lanes_max(tets->moduli.lambda, fem_lanes_all(0)));
    fem_lane_mask jumps = fem_lanes_mat_dot(change, change) > bound * bound;
    for (int e = 0; e < 9 && fem_lanes_any(jumps); e++)
        change->at[e / 3][e % 3] =
            fem_lanes_select(jumps, fem_lanes_all(0), change->at[e / 3][e % 3]);
}

/* Gathers the picked tets, with their strain at z. */
typedef void sim_pick_function(sim_picked *restrict picked, const sim_pick *pick,
                               const sim_tet *tets, const fem_float4 *z);
FEM_DECLARE_VARIANTS(sim_pick_function, sim_pick_gather);

/* Solves `size` equations in each lane, given the lower triangle by rows, which is overwritten.
 * Returns the lanes whose matrix is not definite; their answer is 0. */
typedef fem_lane_mask sim_lanes_solver(fem_lanes *restrict triangle, fem_lanes *restrict vector,
                                       size_t size);
FEM_DECLARE_VARIANTS(sim_lanes_solver, sim_lanes_solve);

static inline size_t sim_triangle_at(size_t row, size_t column)
{
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

#endif
