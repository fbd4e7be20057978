#include "solve/preconditioner.h"

#include "mechanics/spring_network.h"

/* Fabric that a tension wave crosses more often than this is so stiff, or so small, that it would
 * hardly turn under the two-level preconditioner [1/s]. */
static const double TAUT_RATE = 200;

static double crossing_rate(const sim_flex_model *model)
{
    const fem_spring_network *web = model->data;
    double stiffness = 0, spread = 0;
    for (size_t s = 0; s < web->springs.count; s++) {
        fem_spring_state state = fem_spring_at(&web->springs.items[s], web->rest, NULL);
        stiffness += web->springs.items[s].stiffness * state.length * state.length;
    }
    for (size_t n = 0; n < model->node_count; n++)
        spread += model->masses[n] * fem_float4_sum(model->rest[n] * model->rest[n]);
    return sqrt(stiffness / (14 * spread));
}

void sim_preconditioner_choose(sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    bool slack = model->type->is_fabric && !(crossing_rate(model) > TAUT_RATE);
    flex->work.preconditioner = model->tet_count > 0      ? sim_two_level_new(flex)
                                : sim_flex_is_plate(flex) ? sim_shell_cholesky_new(flex)
                                : slack                   ? sim_cloth_two_level_new(flex)
                                                          : sim_cloth_cholesky_new(flex);
}
