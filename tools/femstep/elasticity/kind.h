/* How the solver sees elements that are not tets. A new kind is a row in kinds.c.
 *
 * Such a piece is still a fem_solid: it has the same nodes, pins, frame and search. Its `elements`
 * have no tets, only patches with their slots, and the diagonal. */
#ifndef FEMSTEP_ELASTICITY_KIND_H
#define FEMSTEP_ELASTICITY_KIND_H

#include "base/parallel.h"
#include "elasticity/solid.h"

typedef void fem_kind_kernel(const fem_solid *solid, size_t patch, const fem_float4 *z);

struct fem_element_kind {
    bool turns; /* each node has a second row, its rotation: see elasticity/turns.h */
    bool still; /* its frame never moves, pinned or not */
    bool limp;  /* it buckles under any load: see fem_integrator_for */

    /* Gets a solid with its nodes, their masses, its `faces` and a zero diagonal. Sets `model`, the
     * patches and slots, the diagonal and the masses of turns; `plastics` and `indents` if it has
     * any. `numbers` holds the solid's number for each of the body's nodes. */
    void (*build)(fem_solid *solid, const fem_body_state *actor, const uint32_t *numbers,
                  fem_pool *pool);

    /* Sets a patch's slots, `strain_measure` (twice the energy) and `flowing`. */
    fem_kind_kernel *evaluate;
    fem_kind_kernel *commit; /* makes the flow at z permanent; only for a patch that is flowing */

    /* The preconditioner, as in solvers/precondition.h. `update` follows each `warp`, and comes
     * alone too; it must start anew if inverse.factored_inertia is 0. */
    void (*warp)(fem_solid *solid); /* may be NULL */
    bool (*update)(fem_solid *solid, double inertia, const fem_ties *ties, fem_team *team);
    void (*precondition)(fem_solid *solid, fem_team *team); /* from `gradient` to `scaled` */
    bool (*overdue)(const fem_solid *solid); /* it wants those in mid-search; may be NULL */
};

/* The kind that a shell of this matter is made of. */
fem_status fem_element_kind_find(const fem_element_kind **kind, const fem_materials *materials,
                                 fem_error *err);

/* As fem_solid_new, for faces. The nodes keep the order that they are listed in. */
fem_solid *fem_solid_of_kind(const fem_body_state *actor, const fem_element_kind *kind,
                             const fem_law *law, fem_indices nodes, fem_indices faces,
                             fem_vec3 rest_centre, uint32_t *numbers, fem_pool *pool);

static inline void fem_solid_evaluate(const fem_solid *solid, size_t patch, const fem_float4 *z)
{
    if (solid->kind)
        solid->kind->evaluate(solid, patch, z);
    else
        FEM_DISPATCH(fem_patch_evaluate)(&solid->elements, patch, z);
}

static inline void fem_solid_commit(const fem_solid *solid, size_t patch, const fem_float4 *z)
{
    if (solid->kind)
        solid->kind->commit(solid, patch, z);
    else
        FEM_DISPATCH(fem_patch_commit)(&solid->elements, patch, z);
}

#endif
