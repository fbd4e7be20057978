/* A flex's tets one by one, for the solvers that visit them in an order of their own.
 *
 * These know each tet's law and its plastic state. What else the common forces hold, such as new
 * flow or a shared pressure, reaches such a solver through the gradient. */
#ifndef SIM_SOLVE_STUDY_TET_LIST_H
#define SIM_SOLVE_STUDY_TET_LIST_H

#include "linalg/dense.h"
#include "model/piece.h"

/* Its elastic strain is Fe - I = offset + the sum over corners of u gradient^T. */
typedef struct {
    fem_float4 gradients[4]; /* [1/m] */
    fem_float4 offset[3];    /* by rows */
    uint32_t nodes[4];
    float mu, lambda; /* times the volume of material [J] */
} sim_tet;

/* One row for each of the flex's tets, and then one with no material, to fill lanes with. */
sim_tet *sim_tets_list(const sim_piece *piece, fem_pool *pool);

/* Any eight tets. Two bits of an order say which corner comes first, the next two second, ... */
typedef struct {
    uint32_t tets[FEM_LANES];
    uint8_t orders[FEM_LANES];
    uint32_t count; /* of a run: the lanes that hold a tet */
} sim_selection;

enum { SIM_PLAIN_ORDER = 0xe4 };

/* Those from `tets[first]` on, or from tet `first` if that is NULL. `blank` fills lanes past `end`.
 */
sim_selection sim_select_run(const uint32_t *tets, size_t first, size_t end, size_t blank);

typedef struct {
    uint32_t nodes[4][FEM_LANES];
    sim_lanes_vec3 gradients[4];
    fem_lanes_mat3 strain;
    fem_moduli moduli;
} sim_selected_tets;

/* A mirrored tet is on a ridge of its energy, where the stress jumps. This clears a change of
 * stress that is more than `steepest` times what Hooke's law gives for the change of strain. */
FEM_INLINE void sim_ignore_jump(fem_lanes_mat3 *change, const sim_selected_tets *tets, float strain,
                                float steepest)
{
    fem_lanes bound = strain * steepest * (1 + fem_lanes_mat_dot(&tets->strain, &tets->strain)) *
                      (2 * tets->moduli.mu + fem_lanes_max(tets->moduli.lambda, fem_lanes_all(0)));
    fem_lane_mask jumps = FEM_COMPARE(fem_lanes_mat_dot(change, change), >, bound * bound);
    for (int e = 0; e < 9 && fem_lanes_any(jumps); e++)
        change->at[e / 3][e % 3] =
            fem_lanes_select(jumps, fem_lanes_all(0), change->at[e / 3][e % 3]);
}

/* Gathers the selected tets, with their strain at z. */
typedef void sim_gather_function(sim_selected_tets *restrict selected,
                                 const sim_selection *selection, const sim_tet *tets,
                                 const fem_float4 *z);
FEM_DECLARE_VARIANTS(sim_gather_function, sim_selection_gather);

#endif
