/* The history of a viscoelastic flex (mechanics/prony.h). Each batch of points has D as it was last
 * committed, and then each Q_i, all times the point's volume. */
#ifndef SIM_ELEMENTS_VISCOELASTICITY_H
#define SIM_ELEMENTS_VISCOELASTICITY_H

#include "elements/flex.h"

/* Takes from the law's stress what has relaxed by the end of the stage. D is taken to change at a
 * constant rate since the commit, and for that the update is exact, however long the step. With
 * `after`, it also sets the history then. */
typedef void sim_relax_function(const sim_flex *flex, size_t batch, const fem_lanes_mat3 *strain,
                                fem_lanes_mat3 *stress, fem_lanes_tensor *after);
FEM_DECLARE_VARIANTS(sim_relax_function, sim_relax);

/* The tensors of one batch. */
static inline size_t sim_history_stride(const sim_flex_model *model)
{
    return model->prony_count > 0 ? 1 + model->prony_count : 0;
}

/* A point is numbered as for its plasticity. It has sim_history_stride rows. */
void sim_history_get(const sim_flex *flex, size_t point, float (*rows)[6]);
void sim_history_put(sim_flex *flex, size_t point, float (*rows)[6]);

/* For a fragment: `numbers` has the parent's number for each of the body's elements. */
void sim_history_inherit(sim_flex *flex, const sim_flex *parent, const uint32_t *numbers);

/* Sets T of its points, by the body's numbers [Pa]. */
void sim_history_read_relaxed(const sim_flex *flex, const fem_materials *materials,
                              float (*relaxed)[6]);

#endif
