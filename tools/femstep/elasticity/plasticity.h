/* The permanent deformation of a piece's tets, and the constants that govern it.
 *
 * F = Fe Fp, and the law sees only Fe. Within a step the state here stays as it was at the start,
 * and the force kernel finds the flow since then anew for each trial (elasticity/yield.h). */
#ifndef FEMSTEP_ELASTICITY_PLASTICITY_H
#define FEMSTEP_ELASTICITY_PLASTICITY_H

#include "base/lanes.h"
#include "body/frame.h"
#include "body/materials.h"

/* Of one batch. Stresses are divided by 3 mu, which makes them equivalent strains. */
typedef struct {
    fem_lanes yield, hardening;
    fem_lanes creep; /* [1/s] */
} fem_ductility;

/* Of one batch: see fem_plastic. */
typedef struct {
    fem_lanes_mat3 offset;
    fem_lanes strain;
} fem_set;

/* All zero if no tet can yield or creep. */
typedef struct {
    size_t batch_count;
    fem_ductility *ductility;
    bool creeps;

    /* The state. A batch's set is undefined until it has yielded. */
    uint8_t *yielded;
    fem_set *sets;

    /* The stage being solved: the time since the state was committed, or 0 outside a step and in
     * statics, and the stiffness damping [s]. */
    double elapsed, damping;
} fem_plasticity;

void fem_plasticity_build(fem_plasticity *plasticity, const uint32_t *tets, size_t tet_count,
                          const fem_materials *materials, fem_pool *pool);

/* Below, `index` is a tet's place in its elements. */
static inline float fem_plasticity_strain(const fem_plasticity *plasticity, size_t index)
{
    return plasticity->yielded && plasticity->yielded[index / FEM_LANES]
               ? plasticity->sets[index / FEM_LANES].strain[index % FEM_LANES]
               : 0;
}

/* Returns false, and sets nothing, for a tet that has never yielded. */
bool fem_plasticity_get(const fem_plasticity *plasticity, size_t index, fem_plastic *state);
void fem_plasticity_put(fem_plasticity *plasticity, size_t index, const fem_plastic *state);

/* Hands one tet's state on to newly built elements. */
void fem_plasticity_carry(fem_plasticity *to, size_t to_index, const fem_plasticity *from,
                          size_t from_index);

#endif
