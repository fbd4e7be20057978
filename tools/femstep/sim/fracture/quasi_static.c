#include "fracture/quasi_static.h"

#include "fracture/impact.h"

/* Explicit steps for each cell along the piece: to ramp the load up, and again to hold it. */
static const double STEPS_PER_CELL = 30;

/* A solid is thin if it has fewer tets than this for each node. A plate of two cubes has 3.3. */
static const double THIN = 3.4;

bool sim_quasi_static_applies(const sim_piece *piece, double step)
{
    return (double)piece->flex->model->tet_count <
               THIN * (double)piece->flex->model->corner_count &&
           piece->motion_type != SIM_CONSTRAINED && sim_impact_is_unresolved(piece, step);
}

/* Also adds it to the total wrench, which is in the piece's axes. */
static void add_load(sim_rbsm *rbsm, sim_spatial *total, fem_vec3 arm, fem_vec3 force)
{
    const sim_piece *piece = rbsm->piece;
    arm = fem_mat_apply_transposed(piece->state.rotation, arm);
    force = fem_mat_apply_transposed(piece->state.rotation, force);
    fem_float4 lever = {0};
    uint32_t nearest = sim_rbsm_nearest(rbsm, fem_add(piece->rest_centre, arm), &lever);
    rbsm->particles.items[nearest].load += fem_float4_from(force);
    rbsm->particles.items[nearest].load_torque += fem_float4_cross(lever, fem_float4_from(force));
    total->linear = fem_add(total->linear, force);
    total->angular = fem_add(total->angular, fem_cross(arm, force));
}

/* The forces, and the weight of a pinned piece or the inertia of a free one. */
static void add_loads(sim_rbsm *rbsm, const sim_point_loads *loads, fem_vec3 gravity)
{
    const sim_piece *piece = rbsm->piece;
    const sim_flex *flex = piece->flex;
    sim_spatial total = {0};
    for (size_t i = 0; i < loads->count; i++)
        add_load(rbsm, &total, loads->items[i].arm, loads->items[i].force);
    for (size_t i = 0; flex && i < piece->loads.count; i++) {
        fem_vec3 arm = fem_from_float4(flex->model->rest[piece->loads.items[i].node]);
        add_load(rbsm, &total, fem_mat_apply(piece->state.rotation, arm),
                 piece->loads.items[i].force);
    }
    if (piece->motion_type == SIM_FIXED_FRAME)
        total = (sim_spatial){.linear = fem_mat_apply_transposed(piece->state.rotation,
                                                                 fem_scale(gravity, -piece->mass))};
    fem_vec3 spin_rate = fem_mat_apply(fem_mat_inverse(piece->state.inertia), total.angular);
    for (size_t p = SIM_GROUND + 1; p < rbsm->own_count; p++) {
        sim_particle *particle = &rbsm->particles.items[p];
        const sim_rigid_cell *cell = sim_rbsm_cell(rbsm, p);
        fem_vec3 acceleration =
            fem_add_scaled(fem_cross(spin_rate, fem_sub(cell->centre, piece->rest_centre)),
                           1 / piece->mass, total.linear);
        particle->load -= fem_float4_from(fem_scale(acceleration, cell->mass));
        particle->load_torque -= fem_float4_from(fem_scale(spin_rate, cell->moment));
    }
}

/* Dynamic relaxation. Unlike the static solve it gives broken interfaces contact and friction. */
static void relax(sim_rbsm *rbsm)
{
    sim_rbsm_set_time_step(rbsm, 0);
    sim_rbsm_set_strengths(rbsm);
    rbsm->damping = SIM_RELAXATION;
    double rise = STEPS_PER_CELL * 2 * rbsm->piece->bounding_radius / rbsm->graph->cell_size;
    for (int i = 0; i < 2 * rise; i++) {
        rbsm->load_factor = (float)fem_min(i / rise, 1);
        FEM_DISPATCH(sim_rbsm_step)(rbsm);
    }
}

void sim_quasi_static_break(fem_indices *marks, const sim_piece *piece,
                            const sim_point_loads *loads, fem_vec3 gravity)
{
    sim_rbsm rbsm = sim_rbsm_new(piece);
    add_loads(&rbsm, loads, gravity);
    if (piece->flex) {
        sim_rbsm_set_strengths(&rbsm);
        sim_rbsm_break_static(&rbsm);
    } else {
        relax(&rbsm);
    }
    sim_rbsm_add_cuts(marks, &rbsm);
    sim_rbsm_free(&rbsm);
}
