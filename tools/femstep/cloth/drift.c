#include "cloth/drift.h"

#include "elasticity/kind.h"

/* The frame is left alone within this many times the piece's reach. */
static const double NEAR = 4;

static bool is_limp(const fem_piece *piece)
{
    return piece->solid && piece->solid->kind && piece->solid->kind->limp;
}

void fem_drift_guess(const fem_island *island, const fem_piece *piece)
{
    const fem_solid *solid = piece->solid;
    if (!is_limp(piece) || island->settings->integrator->marching)
        return;
    bool loose = solid->pin_count == 0 && !island->coupling;
    if (!loose && (!island->first || (solid->pin_count > 0 && !piece->gripped)))
        return;
    fem_vec3 sum = {0};
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_float4 wanted = loose ? solid->target[n]
                                  : fem_float4_add_scaled(solid->origin[n], (float)island->elapsed,
                                                          solid->trend[n]);
        sum = fem_add_scaled(sum, solid->masses[n], fem_from_float4(wanted - solid->z[n]));
    }
    fem_float4 shift = fem_float4_from(fem_scale(sum, 1 / piece->mass));
    for (size_t n = 0; n < solid->node_count; n++)
        solid->z[n] += shift;
}

void fem_drift_follow(fem_piece *piece)
{
    if (!is_limp(piece))
        return;
    const fem_solid *solid = piece->solid;
    fem_float4 shift = solid->u[0];
    if (fem_length(fem_from_float4(shift)) < NEAR * piece->reach)
        return;
    for (size_t n = 0; n < solid->node_count; n++) {
        solid->u[n] -= shift;
        solid->z[n] -= shift;
    }
    fem_motion *motion = &piece->motion;
    motion->centre =
        fem_add(motion->centre, fem_mat_apply(motion->rotation, fem_from_float4(shift)));
}
