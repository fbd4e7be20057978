/* The impulses of an island's contacts, for given deformation velocities: projected Gauss-Seidel
 * over the pieces' rigid motion, sped up by nonlinear conjugate gradients (Silcowitz-Hansen,
 * Niebe and Erleben, 2010). */
#ifndef FEMSTEP_CONTACT_IMPULSES_H
#define FEMSTEP_CONTACT_IMPULSES_H

#include "base/lanes.h"

/* One contact. Quads are in its own axes: the normal, then two tangents. Its residual is
 *
 *   free + reads . (the two pieces' responses) + compliance (impulse - anchor)
 *
 * which is 0, or has a positive normal part where the impulse is 0, or opposes a tangential impulse
 * that lies on the friction cone. */
typedef struct {
    fem_lanes writes[2][3]; /* each side's response to a unit impulse along each axis */
    fem_float4 reads[2][6]; /* the velocity here from each number of a side's response */
    fem_float4 coupling;    /* the residual's change with the normal impulse */
    fem_float4 free, anchor, impulse;
    fem_float4 change, trend; /* of the impulse, in the last sweep and in the search */
    float compliance, friction;
    float normal_mass, tangent_mass; /* 1 / how fast the residual changes, at most [kg] */
    float limit;                     /* above 0 for a joint, which pulls too: its largest impulse */
    uint32_t slots[2];
} fem_row;

/* A piece's change of velocity (lanes 0 to 2) and of spin (3 to 5) from all impulses. */
typedef struct {
    fem_lanes now, before, trend;
} fem_response;

/* Sweeps until no residual exceeds `tolerance` [m/s], and returns how many that took. */
typedef size_t fem_impulse_function(fem_row *rows, size_t row_count, fem_response *responses,
                                    size_t slot_count, float tolerance, size_t most_sweeps);
FEM_DECLARE_VARIANTS(fem_impulse_function, fem_impulses_solve);

FEM_INLINE bool fem_row_is_linked(const fem_row *row)
{
    return (row->slots[0] | row->slots[1]) != 0;
}

/* What the responses add to a row's velocity. */
FEM_INLINE fem_float4 fem_row_response(const fem_row *row, const fem_response *responses)
{
    if (!fem_row_is_linked(row))
        return fem_float4_all(0);
    fem_float4 sums[4];
    FEM_UNROLL
    for (int part = 0; part < 4; part++) {
        const float *response =
            (const float *)&responses[row->slots[part / 2]].now + 3 * (ptrdiff_t)(part % 2);
        const fem_float4 *reads = row->reads[part / 2] + 3 * (ptrdiff_t)(part % 2);
        sums[part] = fem_float4_add_scaled(
            fem_float4_add_scaled(reads[0] * response[0], response[1], reads[1]), response[2],
            reads[2]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

FEM_INLINE fem_float4 fem_row_residual(const fem_row *row, const fem_response *responses)
{
    return fem_float4_add_scaled(row->free, row->compliance, row->impulse - row->anchor) +
           fem_row_response(row, responses);
}

/* A contact is stuck within this share of its friction cone. */
#define FEM_STUCK_SHARE 0.999F

/* A joint that pulls with all its strength is a constant force, like a contact that is apart. */
typedef enum { FEM_APART, FEM_SLIDING, FEM_STUCK } fem_grip;

static inline fem_grip fem_row_grip(const fem_row *row)
{
    if (row->limit > 0)
        return fem_float4_sum(row->impulse * row->impulse) < 0.998F * row->limit * row->limit
                   ? FEM_STUCK
                   : FEM_APART;
    if (!(row->impulse[0] > 0))
        return FEM_APART;
    float bound = FEM_STUCK_SHARE * row->friction * row->impulse[0];
    return row->impulse[1] * row->impulse[1] + row->impulse[2] * row->impulse[2] < bound * bound
               ? FEM_STUCK
               : FEM_SLIDING;
}

FEM_INLINE void fem_row_push(const fem_row *row, fem_response *responses, fem_float4 impulse)
{
    if (!fem_row_is_linked(row))
        return;
    FEM_UNROLL
    for (int side = 0; side < 2; side++) {
        fem_lanes *response = &responses[row->slots[side]].now;
        FEM_UNROLL
        for (int axis = 0; axis < 3; axis++)
            *response = fem_mad(row->writes[side][axis], fem_lanes_all(impulse[axis]), *response);
    }
}

#endif
