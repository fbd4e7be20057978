#include "solvers/nodal.h"

#include "elasticity/kind.h"
#include "elasticity/turns.h"
#include "solvers/operations.h"

#include <string.h>

typedef struct {
    const fem_solid *solid;
    const fem_float4 *displacements;
} evaluation;

static void patch_task(void *context, size_t patch)
{
    const evaluation *work = context;
    fem_solid_evaluate(work->solid, patch, work->displacements);
}

void fem_nodal_evaluate(const fem_solid *solid, const fem_float4 *displacements, fem_team *team,
                        fem_costs *costs)
{
    fem_parallel_for(team, solid->elements.patch_count, patch_task,
                     &(evaluation){solid, displacements});
    costs->operations += (double)solid->elements.tet_count * FEM_COST_FORCES;
}

void fem_nodal_gather(const fem_solid *solid, fem_float4 *gradient)
{
    const fem_elements *elements = &solid->elements;
    memset(gradient, 0, solid->row_count * sizeof *gradient);
    for (size_t slot = 0; slot < elements->slot_count; slot++)
        gradient[elements->slot_nodes[slot]] += elements->slot_gradients[slot];
}

static void remove_rigid_motion(const fem_piece *piece, fem_float4 *displacements)
{
    const fem_solid *solid = piece->solid;
    fem_screw sum = {0};
    for (size_t b = 0; b < solid->block_count; b++) {
        fem_float4 linear = {0}, angular = {0};
        for (size_t n = solid->blocks[b].first; n < solid->blocks[b].end; n++) {
            fem_float4 weighted = solid->masses[n] * displacements[n];
            linear += weighted;
            angular += fem_float4_cross(solid->arms[n], weighted);
        }
        sum.linear = fem_add(sum.linear, fem_from_float4(linear));
        sum.angular = fem_add(sum.angular, fem_from_float4(angular));
    }
    fem_float4 shift = fem_float4_from(fem_scale(sum.linear, 1 / piece->mass));
    fem_float4 turn = fem_float4_from(fem_mat_apply(solid->inverse_moment, sum.angular));
    for (size_t n = 0; n < solid->node_count; n++)
        displacements[n] -= shift + fem_float4_cross(turn, solid->arms[n]);
    for (size_t b = 0; b < solid->block_count; b++)
        fem_turns_remove(solid, &solid->blocks[b], displacements, fem_from_float4(turn));
}

void fem_nodal_confine(const fem_piece *piece, fem_float4 *displacements)
{
    const fem_solid *solid = piece->solid;
    for (size_t p = 0; p < solid->pin_count + solid->clamp_count; p++) {
        const fem_pin *pin = &solid->pins[p];
        displacements[pin->node] = fem_float4_apply(&pin->free, displacements[pin->node]);
    }
    if (piece->freedom == FEM_FLOATING)
        remove_rigid_motion(piece, displacements);
}

fem_mat3 fem_nodal_moment(const fem_solid *solid)
{
    fem_mat3 spread = {0};
    for (size_t b = 0; b < solid->block_count; b++) {
        fem_float4_mat3 sum = {0};
        for (size_t n = solid->blocks[b].first; n < solid->blocks[b].end; n++) {
            fem_float4 arm = solid->rest[n] + solid->u[n];
            for (int i = 0; i < 3; i++)
                sum.column[i] += solid->masses[n] * arm[i] * arm;
        }
        spread = fem_mat_add_scaled(spread, 1, fem_mat_from_float4(&sum));
    }
    return fem_moment_of(spread);
}

const fem_float4_mat3 **fem_nodal_pins(const fem_solid *solid, fem_pool *pool)
{
    const fem_float4_mat3 **free = FEM_TAKE(pool, const fem_float4_mat3 *, solid->node_count);
    for (size_t p = 0; p < solid->pin_count; p++)
        free[solid->pins[p].node] = &solid->pins[p].free;
    return free;
}

double fem_nodal_largest(const fem_solid *solid, const fem_float4 *vector)
{
    float largest = 0;
    fem_float4 sum = {0};
    for (size_t n = 0; n < solid->node_count; n++) {
        sum += vector[n];
        for (int i = 0; i < 3; i++)
            largest = FEM_MAX(largest, fabsf(vector[n][i]));
    }
    return isfinite(fem_float4_sum(sum)) ? largest : NAN;
}

double fem_nodal_dot(const fem_solid *solid, const fem_float4 *a, const fem_float4 *b)
{
    double total = 0;
    for (size_t k = 0; k < solid->block_count; k++) {
        fem_float4 sum = {0};
        for (size_t n = solid->blocks[k].first; n < solid->blocks[k].row_end; n++)
            sum += a[n] * b[n];
        total += fem_float4_sum(sum);
    }
    return total;
}
