#include "solve/cloth_frame.h"

/* The frame is left alone within this many times the piece's bounding radius. */
static const double NEAR = 4;

void sim_cloth_predict(const sim_island_solver *solver, sim_piece *piece)
{
    sim_flex *flex = piece->flex;
    const sim_flex_model *model = flex->model;
    if (!model->type->is_fabric || solver->settings->integrator->explicit_method)
        return;
    bool is_free = flex->pin_count == 0 && !solver->constraints;
    if (!is_free && (!solver->first || (flex->pin_count > 0 && !piece->gripped)))
        return;
    fem_vec3 sum = {0};
    for (size_t n = 0; n < model->node_count; n++) {
        fem_float4 wanted =
            is_free ? flex->work.target[n]
                    : fem_float4_add_scaled(flex->work.origin[n],
                                            (float)solver->bodies[piece->solver_index].elapsed,
                                            flex->state.trend[n]);
        sum = fem_add_scaled(sum, model->masses[n], fem_from_float4(wanted - flex->state.z[n]));
    }
    fem_float4 shift = fem_float4_from(fem_scale(sum, 1 / piece->mass));
    for (size_t n = 0; n < model->node_count; n++)
        flex->state.z[n] += shift;
}

void sim_cloth_recentre(sim_piece *piece)
{
    if (!piece->flex || !sim_body_is_fabric(piece->body))
        return;
    sim_flex *flex = piece->flex;
    fem_float4 shift = flex->state.u[0];
    if (fem_length(fem_from_float4(shift)) < NEAR * piece->bounding_radius)
        return;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        flex->state.u[n] -= shift;
        flex->state.z[n] -= shift;
    }
    piece->nodes_saved = false;
    sim_piece_state *state = &piece->state;
    state->centre = fem_add(state->centre, fem_mat_apply(state->rotation, fem_from_float4(shift)));
}
