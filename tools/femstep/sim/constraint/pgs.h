/* The impulses of an island's contacts, for given deformation velocities: projected Gauss-Seidel
 * over the pieces' rigid motion, sped up by nonlinear conjugate gradients (Silcowitz-Hansen,
 * Niebe and Erleben, 2010). */
#ifndef SIM_CONSTRAINT_PGS_H
#define SIM_CONSTRAINT_PGS_H

#include "base/lanes.h"
#include "constraint/dissection.h"

/* One contact. Vectors are in its own axes: the normal, then two tangents. Its residual is
 *
 *   free + J (the two pieces' responses) + compliance (impulse - multiplier)
 *
 * which is 0, or has a positive normal part where the impulse is 0, or opposes a tangential impulse
 * that lies on the friction cone. */
typedef struct {
    fem_float4_mat3 axes;     /* from the world's */
    fem_float4 arms[2];       /* of the sides that have `bodies` [m] */
    fem_float4 normal_column; /* the residual's change with the normal impulse */
    fem_float4 free, multiplier, impulse;
    fem_float4 change, direction;    /* of the impulse: in the last sweep, and the CG direction */
    float compliance, friction;      /* a batch reads eight words from here as one */
    float normal_mass, tangent_mass; /* effective masses, rounded down [kg] */
    float limit;                     /* above 0 for a joint, which pulls too: its largest impulse */
    float max_normal;   /* a contact that is crushed gives way at this normal impulse */
    uint32_t bodies[2]; /* indices of responses */
    float lagged;       /* above 0, the bound on friction, whatever the normal impulse is now */
} sim_row;

typedef union {
    fem_lanes both;
    struct {
        fem_float4 linear, angular;
    };
} sim_twist;

/* A piece's change of velocity and of spin from all impulses, in world axes. */
typedef struct {
    sim_twist now;
    fem_float4 inverse_mass; /* along each axis */
    fem_float4_mat3 inverse_inertia;
    fem_lanes before, direction;
} sim_response;

typedef struct sim_row_batches sim_row_batches;

typedef struct {
    sim_row *rows;
    size_t row_count;
    sim_response *responses;
    size_t response_count;
    const sim_row_batches *batches;   /* of those rows, by domain; or NULL */
    const sim_dissection *dissection; /* needed only with those */
} sim_row_system;

/* Sweeps until no residual exceeds `tolerance` [m/s], and returns how many that took. */
typedef size_t sim_pgs_function(const sim_row_system *system, float tolerance, size_t max_sweeps);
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
    const sim_twist *a = &responses[row->bodies[0]].now, *b = &responses[row->bodies[1]].now;
    return fem_float4_apply(&row->axes,
                            (a->linear - b->linear) + (fem_float4_cross(a->angular, row->arms[0]) -
                                                       fem_float4_cross(b->angular, row->arms[1])));
}

FEM_INLINE fem_float4 sim_row_residual(const sim_row *row, const sim_response *responses)
{
    return fem_float4_add_scaled(row->free, row->compliance, row->impulse - row->multiplier) +
           sim_row_response(row, responses);
}

/* A lagged bound of 0. */
#define SIM_NO_FRICTION 1e-18F

FEM_INLINE float sim_friction_bound(const sim_row *row, float normal)
{
    return row->lagged > 0 ? row->lagged : row->friction * normal;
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
    float bound = SIM_STICKING_SHARE * sim_friction_bound(row, row->impulse[0]);
    return row->impulse[1] * row->impulse[1] + row->impulse[2] * row->impulse[2] < bound * bound
               ? SIM_STICKING
               : SIM_SLIDING;
}

/* The change of a side's twist from an impulse on it, in world axes. */
FEM_INLINE sim_twist sim_side_response(const sim_response *response, fem_float4 arm,
                                       fem_float4 impulse)
{
    return (sim_twist){
        .linear = response->inverse_mass * impulse,
        fem_float4_apply(&response->inverse_inertia, fem_float4_cross(arm, impulse))};
}

/* An impulse on side 0, in world axes. */
FEM_INLINE fem_float4 sim_row_to_world(const sim_row *row, fem_float4 impulse)
{
    return fem_float4_apply_transposed(&row->axes, impulse) * (fem_float4){1, 1, 1, 0};
}

FEM_INLINE void sim_row_apply(const sim_row *row, sim_response *responses, fem_float4 impulse)
{
    impulse = sim_row_to_world(row, impulse);
    FEM_UNROLL
    for (int s = 0; s < 2; s++) {
        if (!row->bodies[s])
            continue;
        sim_response *response = &responses[row->bodies[s]];
        sim_twist change = sim_side_response(response, row->arms[s], s ? -impulse : impulse);
        response->now.linear += change.linear;
        response->now.angular += change.angular;
    }
}

/* The columns of a side's Jacobian: the row's velocity for each component of its twist. */
FEM_INLINE void sim_row_jacobian(fem_float4 columns[6], const sim_row *row, int s)
{
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        columns[i] = s ? -row->axes.column[i] : row->axes.column[i];
    FEM_UNROLL
    for (int i = 0; i < 3; i++)
        columns[3 + i] = row->arms[s][(i + 1) % 3] * columns[(i + 2) % 3] -
                         row->arms[s][(i + 2) % 3] * columns[(i + 1) % 3];
}

#endif
