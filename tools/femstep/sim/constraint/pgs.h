/* The impulses of an island's contacts, for given deformation velocities: projected Gauss-Seidel
 * over the pieces' rigid motion, sped up by nonlinear conjugate gradients (Silcowitz-Hansen,
 * Niebe and Erleben, 2010). */
#ifndef SIM_CONSTRAINT_PGS_H
#define SIM_CONSTRAINT_PGS_H

#include "base/lanes.h"

/* One contact. Vectors are in its own axes: the normal, then two tangents. Its residual is
 *
 *   free + jacobian . (the two pieces' responses) + compliance (impulse - multiplier)
 *
 * which is 0, or has a positive normal part where the impulse is 0, or opposes a tangential impulse
 * that lies on the friction cone. */
typedef struct {
    fem_lanes velocity_change[2][3]; /* each side's response to a unit impulse along each axis */
    fem_float4 jacobian[2][6];       /* by column of each side's twist */
    fem_float4 normal_column;        /* the residual's change with the normal impulse */
    fem_float4 free, multiplier, impulse;
    fem_float4 change, direction; /* of the impulse: in the last sweep, and the CG direction */
    float compliance, friction;
    float normal_mass, tangent_mass; /* effective masses, rounded down [kg] */
    float limit;                     /* above 0 for a joint, which pulls too: its largest impulse */
    float max_normal; /* a contact that is crushed gives way at this normal impulse */
    uint32_t bodies[2];
} sim_row;

/* A piece's change of velocity (lanes 0 to 2) and of spin (3 to 5) from all impulses. */
typedef struct {
    fem_lanes now, before, direction;
} sim_response;

/* Sweeps until no residual exceeds `tolerance` [m/s], and returns how many that took. */
typedef size_t sim_pgs_function(sim_row *rows, size_t row_count, sim_response *responses,
                                size_t slot_count, float tolerance, size_t max_sweeps);
FEM_DECLARE_VARIANTS(sim_pgs_function, sim_pgs_solve);

FEM_INLINE bool sim_row_is_coupled(const sim_row *row)
{
    return (row->bodies[0] | row->bodies[1]) != 0;
}

FEM_INLINE bool sim_row_is_active(const sim_row *row)
{
    return row->limit > 0 || row->impulse[0] > 0;
}

/* What the responses add to a row's velocity. */
FEM_INLINE fem_float4 sim_row_response(const sim_row *row, const sim_response *responses)
{
    if (!sim_row_is_coupled(row))
        return fem_float4_all(0);
    fem_float4 sums[4];
    FEM_UNROLL
    for (int part = 0; part < 4; part++) {
        const float *response =
            (const float *)&responses[row->bodies[part / 2]].now + 3 * (ptrdiff_t)(part % 2);
        const fem_float4 *columns = row->jacobian[part / 2] + 3 * (ptrdiff_t)(part % 2);
        sums[part] = fem_float4_add_scaled(
            fem_float4_add_scaled(columns[0] * response[0], response[1], columns[1]), response[2],
            columns[2]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

FEM_INLINE fem_float4 sim_row_residual(const sim_row *row, const sim_response *responses)
{
    return fem_float4_add_scaled(row->free, row->compliance, row->impulse - row->multiplier) +
           sim_row_response(row, responses);
}

/* A contact sticks within this share of its friction cone. */
#define SIM_STICKING_SHARE 0.999F

/* A row that gives all that it can is a constant force, like a contact that is apart. */
typedef enum { SIM_SEPARATED, SIM_SLIDING, SIM_STICKING } sim_contact_status;

static inline sim_contact_status sim_row_status(const sim_row *row)
{
    if (row->limit > 0)
        return fem_float4_sum(row->impulse * row->impulse) < 0.998F * row->limit * row->limit
                   ? SIM_STICKING
                   : SIM_SEPARATED;
    if (!(row->impulse[0] > 0 && row->impulse[0] < row->max_normal))
        return SIM_SEPARATED;
    float bound = SIM_STICKING_SHARE * row->friction * row->impulse[0];
    return row->impulse[1] * row->impulse[1] + row->impulse[2] * row->impulse[2] < bound * bound
               ? SIM_STICKING
               : SIM_SLIDING;
}

FEM_INLINE void sim_row_apply(const sim_row *row, sim_response *responses, fem_float4 impulse)
{
    if (!sim_row_is_coupled(row))
        return;
    FEM_UNROLL
    for (int side = 0; side < 2; side++) {
        fem_lanes *response = &responses[row->bodies[side]].now;
        FEM_UNROLL
        for (int axis = 0; axis < 3; axis++)
            *response =
                fem_mad(row->velocity_change[side][axis], fem_lanes_all(impulse[axis]), *response);
    }
}

#endif
