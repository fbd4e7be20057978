#include "solve/pressure.h"

#include "elements/pressure_load.h"

/* A net force or torque under this share of the sum of the sizes is rounding. */
static const double BALANCED = 1e-7;

static bool is_balanced(const sim_piece *piece)
{
    const sim_flex *flex = piece->flex;
    const sim_pressure_load *load = flex->pressure;
    const fem_vec3 *points = flex->model->law->objective ? load->scratch : load->rest;
    fem_vec3 force = {0}, torque = {0};
    double sum = 0;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        force = fem_add(force, load->forces[n]);
        torque = fem_add(torque, fem_cross(fem_sub(points[n], points[0]), load->forces[n]));
        sum += fem_length(load->forces[n]);
    }
    return fem_length(force) + fem_length(torque) / piece->bounding_radius <= BALANCED * sum;
}

void sim_pressure_begin_stage(const sim_island_solver *solver, sim_piece *piece, fem_mat3 rotation)
{
    sim_pressure_load *load = piece->flex->pressure;
    const sim_settings *settings = solver->settings;
    load->time = fem_min(solver->time + solver->stage.at, piece->body->loading.horizon);
    load->share = piece->body->loading.share;
    load->is_implicit =
        !settings->integrator->solve && !(settings->iterations > 0 && settings->solver->needs_tets);
    sim_pressure_load_evaluate(piece->flex,
                               settings->integrator->explicit_method ? 0 : solver->elapsed);
    load->is_balanced = is_balanced(piece);
    piece->loads.count = piece->steady_load_count;
    for (uint32_t n = 0; n < piece->flex->model->node_count; n++)
        if (fem_dot(load->forces[n], load->forces[n]) > 0)
            FEM_PUSH(piece->loads,
                     (sim_load){n, .force = fem_mat_apply(rotation, load->forces[n])});
}

void sim_pressure_end_stage(const sim_island_solver *solver, sim_piece *piece, fem_mat3 rotation)
{
    fem_vec3 total = {0}, *impulse = &piece->state.sensors.air_impulse;
    for (size_t n = 0; n < piece->flex->model->node_count; n++)
        total = fem_add(total, piece->flex->pressure->forces[n]);
    *impulse = fem_add_scaled(*impulse, solver->stage.extension * solver->stage.length,
                              fem_mat_apply(rotation, total));
}
