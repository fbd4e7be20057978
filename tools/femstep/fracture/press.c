#include "fracture/press.h"

/* The load rises over this many ticks for each grain along the piece, and is then held as long. */
static const double TICKS_PER_GRAIN = 30;

static const float CALMING = 0.5F;

/* The forces, less the inertia of the rigid motion that they cause. */
static void load(fem_network *network, const fem_pressure *pressures, size_t count)
{
    const fem_piece *piece = network->piece;
    fem_screw total = {0};
    for (size_t i = 0; i < count; i++) {
        fem_vec3 arm = fem_mat_apply_transposed(piece->motion.rotation, pressures[i].arm);
        fem_vec3 force = fem_mat_apply_transposed(piece->motion.rotation, pressures[i].force);
        fem_quad lever = {0};
        uint32_t nearest = fem_network_nearest(network, fem_add(piece->rest_centre, arm), &lever);
        network->particles.items[nearest].load += fem_quad_from(force);
        network->particles.items[nearest].twist += fem_quad_cross(lever, fem_quad_from(force));
        total = (fem_screw){fem_add(total.linear, force),
                            fem_add(total.angular, fem_cross(arm, force))};
    }
    fem_vec3 turning = fem_mat_apply(fem_mat_inverse(piece->motion.moment), total.angular);
    for (size_t p = FEM_GROUND + 1; p < network->own_count; p++) {
        fem_particle *particle = &network->particles.items[p];
        const fem_grain *grain = &network->fabric->grains[particle->grain];
        fem_vec3 acceleration =
            fem_add_scaled(fem_cross(turning, fem_sub(grain->centre, piece->rest_centre)),
                           1 / piece->mass, total.linear);
        particle->load -= fem_quad_from(fem_scale(acceleration, grain->mass));
        particle->twist -= fem_quad_from(fem_scale(turning, grain->moment));
    }
}

void fem_press_try(fem_indices *faces, const fem_piece *piece, const fem_pressure *pressures,
                   size_t count)
{
    fem_network network = fem_network_new(piece);
    fem_network_tune(&network, 0);
    fem_network_embrittle(&network);
    load(&network, pressures, count);
    network.calming = CALMING;
    double rise = TICKS_PER_GRAIN * 2 * piece->reach / network.fabric->grain_size;
    for (int tick = 0; tick < 2 * rise; tick++) {
        network.loading = (float)fem_min(tick / rise, 1);
        FEM_DISPATCH(fem_network_tick)(&network);
    }
    fem_network_add_partings(faces, &network);
    fem_network_free(&network);
}
