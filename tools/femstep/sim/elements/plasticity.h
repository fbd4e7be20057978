/* The plastic state of a flex's elements, and the constants that govern it.
 *
 * F = Fe Fp, and the law sees only Fe. Within a step the state stays as it was at the start, and
 * the force kernel finds the flow since then anew for each trial (elements/return_map.h). */
#ifndef SIM_ELEMENTS_PLASTICITY_H
#define SIM_ELEMENTS_PLASTICITY_H

#include "body/frame.h"
#include "elements/tets.h"

/* Of one batch of tets. Stresses are divided by 3 mu, which makes them equivalent strains. */
typedef struct {
    fem_lanes yield, hardening;
    fem_lanes creep; /* [1/s] */
} sim_ductility;

/* Of one batch of tets: see fem_plastic. */
typedef struct {
    fem_lanes_mat3 offset;
    fem_lanes strain;
} sim_plastic_batch;

/* Sets `plastic`, `creeps` and `ductility`, once the elements are in their final order. */
void sim_plasticity_build(sim_flex_model *model, const fem_materials *materials);

/* A point is numbered as its element in the model, or for quadratic tets as 4 times that plus its
 * place in the tet. Returns false for one that has never yielded. */
bool sim_plasticity_get(const sim_flex *flex, size_t point, fem_plastic *state);
void sim_plasticity_put(sim_flex *flex, size_t point, const fem_plastic *state);

/* The same number, by the body's numbers of the elements. */
uint32_t sim_point_number(const sim_flex_model *model, size_t point);

/* Lists the points that have yielded, by the body's numbers, and returns how many there are. */
size_t sim_flex_list_yielded(const sim_flex *flex, uint32_t *points, fem_plastic *states);

#endif
