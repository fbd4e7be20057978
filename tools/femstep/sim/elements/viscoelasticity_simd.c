#include "elements/viscoelasticity.h"

#include "mechanics/lanes_math.h"

void FEM_VARIANT(sim_relax)(const sim_flex *flex, size_t batch, const fem_lanes_mat3 *strain,
                            fem_lanes_mat3 *stress, fem_lanes_tensor *after)
{
    const sim_flex_model *model = flex->model;
    const fem_lanes_tensor *before = flex->state.history + sim_history_stride(model) * batch;

    /* Q <- Q + gone (D_old - Q) + followed (D - D_old), with a term of the series in each lane. */
    fem_lanes rates;
    __builtin_memcpy(&rates, model->prony_rates, sizeof rates);
    fem_lanes x = fem_lanes_max((float)flex->work.elapsed * rates, fem_lanes_all(1e-20F));
    fem_lanes gone = -fem_lanes_expm1(-x);
    fem_lanes followed =
        fem_lanes_select(FEM_COMPARE(x, <, 1e-2F), x * (0.5F - x / 6), 1 - gone / x);
    if (flex->work.is_static)
        gone = followed = fem_lanes_all(1);

    fem_prony_strain measures = fem_prony_strain_of(strain, model->law->objective);
    fem_lanes_tensor now = fem_prony_deviator(stress, &measures), relaxed = {0};
    for (size_t i = 0; i < model->prony_count; i++) {
        FEM_UNROLL
        for (int e = 0; e < 6; e++) {
            fem_lanes old = before[1 + i].at[e];
            fem_lanes next =
                old + gone[i] * (before->at[e] - old) + followed[i] * (now.at[e] - before->at[e]);
            relaxed.at[e] += model->prony_shares[i] * next;
            if (after)
                after[1 + i].at[e] = next;
        }
    }
    if (after)
        *after = now;
    fem_prony_relax(stress, &relaxed, &measures);
}
