#include "solvers/passes.h"

#include "elasticity/turns.h"

#include <string.h>

/* A block's part of a vector, two nodes at a time. */
FEM_INLINE fem_lanes *pairs_of(fem_float4 *vector, const fem_block *block)
{
    return (fem_lanes *)(vector + block->first);
}

FEM_INLINE size_t pair_count(const fem_block *block)
{
    return (block->row_end - block->first + 1) / 2;
}

static double dot(fem_float4 *a, fem_float4 *b, const fem_block *block)
{
    const fem_lanes *left = pairs_of(a, block), *right = pairs_of(b, block);
    fem_lanes sums[4] = {{0}};
    size_t count = pair_count(block), i = 0;
    for (; i + 4 <= count; i += 4) {
        FEM_UNROLL
        for (size_t k = 0; k < 4; k++)
            sums[k] = fem_mad(left[i + k], right[i + k], sums[k]);
    }
    for (; i < count; i++)
        sums[0] = fem_mad(left[i], right[i], sums[0]);
    return fem_lanes_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static void project_pins(const fem_solid *solid, const fem_block *block, fem_float4 *vector)
{
    for (size_t p = block->first_pin; p < block->end_pin; p++)
        vector[solid->pins[p].node] =
            fem_float4_apply(&solid->pins[p].free, vector[solid->pins[p].node]);
}

/* `masses` is NULL for a vector of forces. */
FEM_INLINE void sum_screw(const fem_solid *solid, fem_block *block, const fem_float4 *vector,
                          const float *masses)
{
    fem_float4 linear = {0}, angular = {0};
    for (size_t n = block->first; n < block->end; n++) {
        fem_float4 value = vector[n];
        if (masses)
            value *= masses[n];
        linear += value;
        angular += fem_float4_cross(solid->arms[n], value);
    }
    block->screw = (fem_screw){fem_from_float4(linear), fem_from_float4(angular)};
    if (!masses && block->end < block->row_end)
        block->screw.angular =
            fem_add(block->screw.angular, fem_turns_torque(solid, block, vector));
}

FEM_INLINE void remove_screw(const fem_solid *solid, const fem_block *block, fem_float4 *vector,
                             const float *masses, const fem_screw *rigid)
{
    fem_float4 linear = fem_float4_from(rigid->linear), angular = fem_float4_from(rigid->angular);
    for (size_t n = block->first; n < block->end; n++)
        vector[n] = fem_float4_add_scaled(vector[n], masses ? -masses[n] : -1,
                                          linear + fem_float4_cross(angular, solid->arms[n]));
    if (!masses && block->end < block->row_end)
        fem_turns_remove(solid, block, vector, rigid->angular);
}

void FEM_VARIANT(fem_pass_gather)(fem_solid *solid, fem_block *block, const fem_search *search,
                                  const fem_screw *rigid)
{
    const fem_float4 *z = solid->z, *target = solid->target, *base = solid->base,
                     *pushes = solid->pushes;
    const float *masses = solid->masses;
    fem_float4 *gradient = solid->gradient, motion = {0};
    float inertia = (float)solid->inertia;
    for (size_t n = block->first, end = block->row_end; n < end; n++) {
        fem_float4 weight = fem_float4_all(inertia * masses[n]), moved = z[n] - base[n];
        gradient[n] = fem_float4_mad(weight, z[n] - target[n], -pushes[n]);
        motion += weight * moved * moved;
    }
    block->motion = fem_float4_sum(motion);

    const uint32_t *start = solid->block_slots.start + block->first / FEM_BLOCK_NODES;
    const uint32_t *slots = solid->block_slots.members, *slot_nodes = solid->elements.slot_nodes;
    const fem_float4 *slot_gradients = solid->elements.slot_gradients;
    for (size_t i = start[0], end = start[1]; i < end; i++)
        gradient[slot_nodes[slots[i]]] += slot_gradients[slots[i]];
    project_pins(solid, block, gradient);
    if (rigid)
        sum_screw(solid, block, gradient, NULL);
    else
        FEM_VARIANT(fem_pass_restrict)(solid, block, search, NULL);
}

static void restrict_run(const fem_solid *solid, fem_run_of_nodes *run)
{
    static const fem_lanes low[3] = {
        {1, 0, 1, 0, 1, 0, 1, 0}, {1, 1, 0, 0, 1, 1, 0, 0}, {1, 1, 1, 1, 0, 0, 0, 0}};
    fem_lanes sums[3] = {{0}};
    for (size_t n = run->first; n < run->end; n++) {
        const float *across = (const float *)&solid->coarse.across[n],
                    *gradient = (const float *)&solid->gradient[n];
        fem_lanes factors[3];
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            factors[i] = fem_mad(1 - 2 * low[i], fem_lanes_all(across[i]), low[i]);
        fem_lanes weights = factors[0] * factors[1] * factors[2];
        FEM_UNROLL
        for (int i = 0; i < 3; i++)
            sums[i] = fem_mad(weights, fem_lanes_all(gradient[i]), sums[i]);
    }
    const fem_float4 *axes = solid->inverse.rotations[run->cluster].column;
    for (int i = 0; i < 3; i++)
        run->restricted[i] = axes[i][0] * sums[0] + axes[i][1] * sums[1] + axes[i][2] * sums[2];
}

void FEM_VARIANT(fem_pass_restrict)(fem_solid *solid, fem_block *block, const fem_search *search,
                                    const fem_screw *rigid)
{
    if (rigid)
        remove_screw(solid, block, solid->gradient, solid->masses, rigid);
    block->dots.direction = search->stepped ? dot(solid->gradient, solid->direction, block) : 0;
    block->dots.last_scaled = search->stepped ? dot(solid->gradient, solid->last_scaled, block) : 0;
    for (size_t i = 0; i < search->history; i++) {
        block->dots.steps[i] = dot(solid->gradient, solid->steps[i], block);
        block->dots.changes[i] = dot(solid->gradient, solid->changes[i], block);
    }
    for (size_t r = block->first_run; r < block->end_run; r++)
        restrict_run(solid, &solid->runs[r]);
}

void FEM_VARIANT(fem_pass_coarse)(fem_solid *solid)
{
    float *vector = solid->inverse.vector;
    const fem_coarse *coarse = &solid->coarse;
    memset(vector, 0, coarse->skyline.vector_length * sizeof *vector);
    for (size_t r = 0; r < solid->run_count; r++) {
        const fem_run_of_nodes *run = &solid->runs[r];
        const uint32_t *corners = coarse->clusters[run->cluster].corners;
        for (size_t c = 0; c < 8; c++) {
            FEM_UNROLL
            for (size_t i = 0; i < 3; i++)
                vector[3 * (size_t)corners[c] + i] += run->restricted[i][c];
        }
    }
    FEM_VARIANT(fem_skyline_solve)(&coarse->skyline, vector);
}

/* Below, two nodes of a run go side by side. The last of an odd run is paired with itself. */
typedef struct {
    fem_lanes column[3];
} pair_mat3;

FEM_INLINE fem_lanes pair_axis(fem_lanes a, int axis)
{
    return axis == 0   ? __builtin_shufflevector(a, a, 0, 0, 0, 0, 4, 4, 4, 4)
           : axis == 1 ? __builtin_shufflevector(a, a, 1, 1, 1, 1, 5, 5, 5, 5)
                       : __builtin_shufflevector(a, a, 2, 2, 2, 2, 6, 6, 6, 6);
}

FEM_INLINE pair_mat3 pair_of(const fem_float4_mat3 *a, const fem_float4_mat3 *b)
{
    return (pair_mat3){{fem_lanes_join(a->column[0], b->column[0]),
                        fem_lanes_join(a->column[1], b->column[1]),
                        fem_lanes_join(a->column[2], b->column[2])}};
}

FEM_INLINE fem_lanes pair_apply(const pair_mat3 *m, fem_lanes a)
{
    return fem_mad(m->column[2], pair_axis(a, 2),
                   fem_mad(m->column[1], pair_axis(a, 1), m->column[0] * pair_axis(a, 0)));
}

static void smooth_run(const fem_solid *solid, const fem_run_of_nodes *run)
{
    fem_float4_mat3 turn = solid->inverse.rotations[run->cluster], unturn;
    for (int i = 0; i < 3; i++)
        unturn.column[i] = (fem_float4){turn.column[0][i], turn.column[1][i], turn.column[2][i], 0};
    pair_mat3 forward = pair_of(&turn, &turn), back = pair_of(&unturn, &unturn);
    const fem_float4 *gradient = solid->gradient;
    const fem_float4_mat3 *smoother = solid->inverse.smoother;
    fem_float4 *scaled = solid->scaled;
    for (size_t n = run->first, end = run->end; n < end; n += 2) {
        size_t m = FEM_MIN(n + 1, end - 1);
        pair_mat3 own = pair_of(&smoother[n], &smoother[m]);
        fem_lanes fine = pair_apply(&back, fem_lanes_join(gradient[n], gradient[m]));
        fine = pair_apply(&forward, pair_apply(&own, fine));
        scaled[n] = fem_lanes_low(fine);
        scaled[m] = fem_lanes_high(fine);
    }
}

void FEM_VARIANT(fem_pass_smooth)(const fem_solid *solid, const fem_block *block)
{
    for (size_t r = block->first_run; r < block->end_run; r++)
        smooth_run(solid, &solid->runs[r]);
}

static void prolong_run(const fem_solid *solid, const fem_run_of_nodes *run)
{
    const uint32_t *corners = solid->coarse.clusters[run->cluster].corners;

    /* The corner values, turned into the coefficients of 1, x, y, x y, z, ... */
    fem_lanes terms[8];
    FEM_UNROLL
    for (size_t c = 0; c < 8; c++) {
        const float *value = solid->inverse.vector + 3 * (size_t)corners[c];
        fem_float4 turned = fem_float4_apply(&solid->inverse.rotations[run->cluster],
                                             (fem_float4){value[0], value[1], value[2], 0});
        terms[c] = fem_lanes_join(turned, turned);
    }
    FEM_UNROLL
    for (int bit = 1; bit < 8; bit *= 2) {
        FEM_UNROLL
        for (int c = 0; c < 8; c++)
            if (c & bit)
                terms[c] -= terms[c ^ bit];
    }

    const fem_float4 *places = solid->coarse.across;
    fem_float4 *scaled = solid->scaled;
    for (size_t n = run->first, end = run->end; n < end; n += 2) {
        size_t m = FEM_MIN(n + 1, end - 1);
        fem_lanes across = fem_lanes_join(places[n], places[m]), along[4];
        FEM_UNROLL
        for (size_t i = 0; i < 4; i++)
            along[i] = fem_mad(pair_axis(across, 0), terms[2 * i + 1], terms[2 * i]);
        fem_lanes y = pair_axis(across, 1);
        fem_lanes sum = fem_lanes_join(scaled[n], scaled[m]) +
                        fem_mad(pair_axis(across, 2), fem_mad(y, along[3], along[2]),
                                fem_mad(y, along[1], along[0]));
        scaled[n] = fem_lanes_low(sum);
        scaled[m] = fem_lanes_high(sum);
    }
}

void FEM_VARIANT(fem_pass_prolong)(fem_solid *solid, fem_block *block, const fem_search *search,
                                   const fem_screw *rigid)
{
    (void)search;
    for (size_t r = block->first_run; r < block->end_run; r++)
        prolong_run(solid, &solid->runs[r]);
    project_pins(solid, block, solid->scaled);
    block->dots.scaled = dot(solid->gradient, solid->scaled, block);
    if (rigid)
        sum_screw(solid, block, solid->scaled, solid->masses);
}

void FEM_VARIANT(fem_pass_advance)(fem_solid *solid, fem_block *block, const fem_search *search,
                                   const fem_screw *rigid)
{
    if (rigid)
        remove_screw(solid, block, solid->scaled, NULL, rigid);
    /* What is not needed again goes to scratch, which stays in the cache. */
    fem_lanes scratch[FEM_BLOCK_NODES];
    fem_lanes *last = pairs_of(solid->direction, block),
              *direction = search->closing ? scratch : last;
    fem_lanes *scaled = pairs_of(solid->scaled, block),
              *last_scaled = pairs_of(solid->last_scaled, block);
    fem_lanes of_scaled = fem_lanes_all(search->of_scaled);
    size_t count = pair_count(block), newest = search->newest;
    if (newest < FEM_HISTORY) {
        fem_lanes *step = search->closing ? scratch : pairs_of(solid->steps[newest], block);
        fem_lanes *change = search->closing ? scratch : pairs_of(solid->changes[newest], block);
        fem_lanes length = fem_lanes_all(search->step_length),
                  of_step = fem_lanes_all(search->of_steps[newest]),
                  of_change = fem_lanes_all(search->of_changes[newest]);
        for (size_t i = 0; i < count; i++) {
            fem_lanes moved = length * last[i], changed = scaled[i] - last_scaled[i];
            step[i] = moved;
            change[i] = changed;
            direction[i] =
                fem_mad(of_step, moved, fem_mad(of_change, changed, of_scaled * scaled[i]));
        }
    } else {
        for (size_t i = 0; i < count; i++)
            direction[i] = of_scaled * scaled[i];
    }
    if (!search->closing)
        memcpy(last_scaled, scaled, count * sizeof *scaled);
    for (size_t h = 0; h < search->history; h++) {
        const fem_lanes *step = pairs_of(solid->steps[h], block),
                        *change = pairs_of(solid->changes[h], block);
        fem_lanes of_step = fem_lanes_all(search->of_steps[h]),
                  of_change = fem_lanes_all(search->of_changes[h]);
        for (size_t i = 0; i < count && h != newest; i++)
            direction[i] = fem_mad(of_step, step[i], fem_mad(of_change, change[i], direction[i]));
    }
    fem_lanes *z = pairs_of(solid->z, block);
    for (size_t i = 0; i < count; i++)
        z[i] += direction[i];
}

void FEM_VARIANT(fem_pass_retreat)(fem_solid *solid, fem_block *block, const fem_search *search,
                                   const fem_screw *rigid)
{
    (void)rigid;
    for (size_t n = block->first; n < block->row_end; n++)
        solid->z[n] = fem_float4_add_scaled(solid->z[n], search->step_length, solid->direction[n]);
}
