/* Iterative updates of local positions: Newton steps on the four nodes of one tet at a time.
 *
 * A sweep lowers   the tets' energy + the sum over nodes of (pull + hold d / 2) . d,   d = z -
 * start
 *
 * where `hold` is a node's inertia and its contacts' stiffness, and `pull` makes the gradient at
 * the start that of the stage. An update's 12 x 12 Hessian holds every tet that touches its nodes,
 * and its step is halved until that energy falls. The groups are those of mechanics/colouring.h. */
#ifndef FEMSTEP_SOLVERS_LOCAL_H
#define FEMSTEP_SOLVERS_LOCAL_H

#include "solvers/island.h"
#include "solvers/tets.h"

enum { FEM_SHARINGS = 16 }; /* sets of a tet's corners */

/* Up to eight tets of one group, which are updated together. */
typedef struct {
    size_t count;
    uint32_t nodes[4][FEM_LANES]; /* the lanes past `count` repeat the first */
    /* Picks starts[s] up to starts[s + 1] are the tets that hold exactly the nodes of set s, with
     * those as their first corners. */
    uint32_t starts[FEM_SHARINGS + 1];
} fem_bundle;

typedef struct {
    size_t group_count;
    uint32_t *group_starts; /* in `bundles` */
    fem_bundle *bundles;
    fem_pick *picks;
    double operations; /* in a sweep */
} fem_local_plan;

const fem_local_plan *fem_local_plan_new(fem_piece *piece);

typedef struct {
    fem_island *island;
    const fem_mover *mover;
    const fem_local_plan *plan;
    const fem_tet *tets;
    const fem_float4 *start;
    fem_float4 *z, *pull;
    fem_float4_mat3 *hold;
    const fem_float4_mat3 **free; /* a pinned node's projection, or NULL */
} fem_local;

fem_local *fem_local_start(fem_island *island, const fem_mover *mover, fem_pool *pool);

/* Before a sweep: takes the solid's z and gradient, and the mover's ties. */
void fem_local_pose(fem_local *local);

/* Takes the gradient of the tets' energy out of `pull`. */
typedef void fem_discount_function(const fem_local *local);
FEM_DECLARE_VARIANTS(fem_discount_function, fem_local_discount);

typedef void fem_update_function(const fem_local *local, const fem_bundle *bundle);
FEM_DECLARE_VARIANTS(fem_update_function, fem_local_update);

#endif
