/* Iterative updates of local positions: Newton steps on the four nodes of one tet at a time.
 *
 * A sweep lowers   the tets' energy + the sum over nodes of (pull + hold d / 2) . d,   d = z -
 * start
 *
 * where `hold` is a node's inertia and its contacts' stiffness, and `pull` makes the gradient at
 * the start that of the stage. An update's 12 x 12 Hessian holds every tet that touches its nodes,
 * and its step is halved until that energy falls. The groups are those of mechanics/colouring.h. */
#ifndef SIM_SOLVE_STUDY_LOCAL_H
#define SIM_SOLVE_STUDY_LOCAL_H

#include "solve/island_solver.h"
#include "solve/study/tet_list.h"

enum { SIM_SHARINGS = 16 }; /* sets of a tet's corners */

/* Up to eight tets of one group, which are updated together. */
typedef struct {
    size_t count;
    uint32_t nodes[4][FEM_LANES]; /* the lanes past `count` repeat the first */
    /* Picks starts[s] up to starts[s + 1] are the tets that hold exactly the nodes of set s, with
     * those as their first corners. */
    uint32_t starts[SIM_SHARINGS + 1];
} sim_bundle;

typedef struct {
    size_t group_count;
    uint32_t *group_starts; /* in `bundles` */
    sim_bundle *bundles;
    sim_pick *picks;
    double operations; /* in a sweep */
} sim_local_plan;

const sim_local_plan *sim_local_plan_new(sim_piece *piece);

typedef struct {
    sim_island_solver *solver;
    const sim_solver_body *solver_body;
    const sim_local_plan *plan;
    const sim_tet *tets;
    const fem_float4 *start;
    fem_float4 *z, *pull;
    fem_float4_mat3 *hold;
    const fem_float4_mat3 **free; /* a pinned node's projection, or NULL */
} sim_local;

sim_local *sim_local_start(sim_island_solver *solver, const sim_solver_body *solver_body,
                           fem_pool *pool);

/* Before a sweep: takes the solid's z and gradient, and the mover's ties. */
void sim_local_pose(sim_local *local);

/* Takes the gradient of the tets' energy out of `pull`. */
typedef void sim_discount_function(const sim_local *local);
FEM_DECLARE_VARIANTS(sim_discount_function, sim_local_discount);

typedef void sim_update_function(const sim_local *local, const sim_bundle *bundle);
FEM_DECLARE_VARIANTS(sim_update_function, sim_local_update);

#endif
