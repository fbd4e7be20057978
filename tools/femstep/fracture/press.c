#include "fracture/press.h"

#include "fracture/impact.h"
#include "fracture/statics.h"

/* The load rises over this many ticks for each grain along the piece, and is then held as long. */
static const double TICKS_PER_GRAIN = 30;

static const float CALMING = 0.5F;

/* A solid is thin if it has fewer tets than this for each node. A plate of two cubes has 3.3. */
static const double THIN = 3.4;

bool fem_press_suits(const fem_piece *piece, double step)
{
    return (double)piece->solid->elements.tet_count < THIN * (double)piece->solid->node_count &&
           piece->freedom != FEM_HELD && fem_impact_is_hidden(piece, step);
}

/* Adds it to the total, which is in the piece's axes. */
static void push(fem_network *network, fem_screw *total, fem_pressure pressure)
{
    const fem_piece *piece = network->piece;
    fem_vec3 arm = fem_mat_apply_transposed(piece->motion.rotation, pressure.arm);
    fem_vec3 force = fem_mat_apply_transposed(piece->motion.rotation, pressure.force);
    fem_float4 lever = {0};
    uint32_t nearest = fem_network_nearest(network, fem_add(piece->rest_centre, arm), &lever);
    network->particles.items[nearest].load += fem_float4_from(force);
    network->particles.items[nearest].twist += fem_float4_cross(lever, fem_float4_from(force));
    *total =
        (fem_screw){fem_add(total->linear, force), fem_add(total->angular, fem_cross(arm, force))};
}

/* The forces, and the weight of a pinned piece or the inertia of a free one. */
static void load(fem_network *network, const fem_pressure *pressures, size_t count,
                 fem_vec3 gravity)
{
    const fem_piece *piece = network->piece;
    const fem_solid *solid = piece->solid;
    fem_screw total = {0};
    for (size_t i = 0; i < count; i++)
        push(network, &total, pressures[i]);
    for (size_t i = 0; solid && i < solid->loads.count; i++) {
        fem_vec3 arm = fem_from_float4(solid->rest[solid->loads.items[i].node]);
        push(network, &total,
             (fem_pressure){fem_mat_apply(piece->motion.rotation, arm),
                            solid->loads.items[i].force});
    }
    if (piece->freedom == FEM_ANCHORED)
        total = (fem_screw){.linear = fem_mat_apply_transposed(piece->motion.rotation,
                                                               fem_scale(gravity, -piece->mass))};
    fem_vec3 turning = fem_mat_apply(fem_mat_inverse(piece->motion.moment), total.angular);
    for (size_t p = FEM_GROUND + 1; p < network->own_count; p++) {
        fem_particle *particle = &network->particles.items[p];
        const fem_grain *grain = &network->fabric->grains[particle->grain];
        fem_vec3 acceleration =
            fem_add_scaled(fem_cross(turning, fem_sub(grain->centre, piece->rest_centre)),
                           1 / piece->mass, total.linear);
        particle->load -= fem_float4_from(fem_scale(acceleration, grain->mass));
        particle->twist -= fem_float4_from(fem_scale(turning, grain->moment));
    }
}

/* Unlike the static solve, this lets broken walls push and rub, as in a lump that is crushed. */
static void relax(fem_network *network)
{
    fem_network_tune(network, 0);
    fem_network_embrittle(network);
    network->calming = CALMING;
    double rise = TICKS_PER_GRAIN * 2 * network->piece->reach / network->fabric->grain_size;
    for (int tick = 0; tick < 2 * rise; tick++) {
        network->loading = (float)fem_min(tick / rise, 1);
        FEM_DISPATCH(fem_network_tick)(network);
    }
}

void fem_press_try(fem_indices *faces, const fem_piece *piece, const fem_pressure *pressures,
                   size_t count, fem_vec3 gravity)
{
    fem_network network = fem_network_new(piece);
    load(&network, pressures, count, gravity);
    if (piece->solid) {
        fem_network_embrittle(&network);
        fem_statics_break(&network);
    } else {
        relax(&network);
    }
    fem_network_add_partings(faces, &network);
    fem_network_free(&network);
}
