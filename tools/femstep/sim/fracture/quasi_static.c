#include "fracture/quasi_static.h"

#include "fracture/impact.h"
#include "fracture/rbsm_statics.h"

/* The load rises over this many ticks for each grain along the piece, and is then held as long. */
static const double TICKS_PER_GRAIN = 30;

static const float CALMING = 0.5F;

/* A solid is thin if it has fewer tets than this for each node. A plate of two cubes has 3.3. */
static const double THIN = 3.4;

bool sim_quasi_static_suits(const sim_piece *piece, double step)
{
    return (double)piece->flex->model->tet_count < THIN * (double)piece->flex->model->node_count &&
           piece->motion_type != SIM_CONSTRAINED && sim_impact_is_hidden(piece, step);
}

/* Adds it to the total, which is in the piece's axes. */
static void push(sim_rbsm *network, sim_spatial *total, sim_point_load pressure)
{
    const sim_piece *piece = network->piece;
    fem_vec3 arm = fem_mat_apply_transposed(piece->state.rotation, pressure.arm);
    fem_vec3 force = fem_mat_apply_transposed(piece->state.rotation, pressure.force);
    fem_float4 lever = {0};
    uint32_t nearest = sim_rbsm_nearest(network, fem_add(piece->rest_centre, arm), &lever);
    network->particles.items[nearest].load += fem_float4_from(force);
    network->particles.items[nearest].twist += fem_float4_cross(lever, fem_float4_from(force));
    *total = (sim_spatial){fem_add(total->linear, force),
                           fem_add(total->angular, fem_cross(arm, force))};
}

/* The forces, and the weight of a pinned piece or the inertia of a free one. */
static void load(sim_rbsm *network, const sim_point_load *pressures, size_t count, fem_vec3 gravity)
{
    const sim_piece *piece = network->piece;
    const sim_flex *flex = piece->flex;
    sim_spatial total = {0};
    for (size_t i = 0; i < count; i++)
        push(network, &total, pressures[i]);
    for (size_t i = 0; flex && i < piece->loads.count; i++) {
        fem_vec3 arm = fem_from_float4(flex->model->rest[piece->loads.items[i].node]);
        push(network, &total,
             (sim_point_load){fem_mat_apply(piece->state.rotation, arm),
                              piece->loads.items[i].force});
    }
    if (piece->motion_type == SIM_FIXED_FRAME)
        total = (sim_spatial){.linear = fem_mat_apply_transposed(piece->state.rotation,
                                                                 fem_scale(gravity, -piece->mass))};
    fem_vec3 turning = fem_mat_apply(fem_mat_inverse(piece->state.inertia), total.angular);
    for (size_t p = SIM_GROUND + 1; p < network->own_count; p++) {
        sim_particle *particle = &network->particles.items[p];
        const sim_rigid_cell *grain = &network->graph->grains[particle->grain];
        fem_vec3 acceleration =
            fem_add_scaled(fem_cross(turning, fem_sub(grain->centre, piece->rest_centre)),
                           1 / piece->mass, total.linear);
        particle->load -= fem_float4_from(fem_scale(acceleration, grain->mass));
        particle->twist -= fem_float4_from(fem_scale(turning, grain->moment));
    }
}

/* Unlike the static solve, this lets broken walls push and rub, as in a lump that is crushed. */
static void relax(sim_rbsm *network)
{
    sim_rbsm_tune(network, 0);
    sim_rbsm_embrittle(network);
    network->calming = CALMING;
    double rise =
        TICKS_PER_GRAIN * 2 * network->piece->bounding_radius / network->graph->grain_size;
    for (int tick = 0; tick < 2 * rise; tick++) {
        network->loading = (float)fem_min(tick / rise, 1);
        FEM_DISPATCH(sim_rbsm_step)(network);
    }
}

void sim_quasi_static_try(fem_indices *faces, const sim_piece *piece,
                          const sim_point_load *pressures, size_t count, fem_vec3 gravity)
{
    sim_rbsm network = sim_rbsm_new(piece);
    load(&network, pressures, count, gravity);
    if (piece->flex) {
        sim_rbsm_embrittle(&network);
        sim_rbsm_break_static(&network);
    } else {
        relax(&network);
    }
    sim_rbsm_add_partings(faces, &network);
    sim_rbsm_free(&network);
}
