/* Iterative updates of local positions: Newton steps on the four nodes of one tet at a time.
 *
 * A sweep lowers   the tets' energy + the sum over nodes of (b + A d / 2) . d,   d = z - start
 *
 * where A, `diagonal`, is a node's inertia and contact stiffness, and b, `linear`, makes the
 * gradient at the start that of the stage. An update's 12 x 12 Hessian holds every tet that touches
 * its nodes, and its step is halved until that energy falls. The colours are those of
 * mechanics/colouring.h. */
#ifndef SIM_SOLVE_STUDY_LOCAL_H
#define SIM_SOLVE_STUDY_LOCAL_H

#include "solve/island_solver.h"
#include "solve/study/tet_list.h"

enum { SIM_SUBSETS = 16 }; /* subsets of a tet's corners */

/* Up to eight tets of one colour, which are updated together. */
typedef struct {
    size_t count;
    uint32_t nodes[4][FEM_LANES]; /* the lanes past `count` repeat the first */
    /* Selections starts[s] up to starts[s + 1] are the tets that hold exactly the nodes of subset
     * s, with those as their first corners. */
    uint32_t starts[SIM_SUBSETS + 1];
} sim_update_batch;

typedef struct {
    size_t colour_count;
    uint32_t *colour_starts; /* in `batches` */
    sim_update_batch *batches;
    sim_selection *selections;
    double operations; /* in a sweep */
} sim_local_plan;

const sim_local_plan *sim_local_plan_new(sim_piece *piece);

typedef struct {
    sim_island_solver *solver;
    const sim_solver_body *solver_body;
    const sim_local_plan *plan;
    const sim_tet *tets;
    const fem_float4 *start;
    fem_float4 *z, *linear;
    fem_float4_mat3 *diagonal;
    const fem_float4_mat3 **free; /* a pinned node's projection, or NULL */
} sim_local;

sim_local *sim_local_start(sim_island_solver *solver, sim_solver_body *solver_body, fem_pool *pool);

/* Before a sweep: reads the flex's z and gradient, and its contact blocks. */
void sim_local_prepare(sim_local *local);

/* Subtracts the gradient of the tets' energy from `linear`. */
typedef void sim_local_function(sim_local *local);
FEM_DECLARE_VARIANTS(sim_local_function, sim_local_subtract_tets);

typedef void sim_update_function(sim_local *local, const sim_update_batch *batch);
FEM_DECLARE_VARIANTS(sim_update_function, sim_local_update);

#endif
