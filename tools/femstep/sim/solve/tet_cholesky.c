/* The preconditioner of quadratic tets, and of linear ones in statics. It has two forms.
 *
 * Where inertia counts, it is block Jacobi on all nodes, added to a solve on the linear
 * displacements of the corners. That space locks in a thin part, and Jacobi is poor on slivers. So
 * where stiffness outweighs inertia, it is the sparse factor of the whole matrix instead. That is
 * of an earlier shape. Both are warped by the rotations of the corners. */
#include "elements/slivers.h"
#include "solve/factor_age.h"
#include "solve/preconditioner.h"
#include "solve/smoother.h"
#include "solve/tet_matrix.h"
#include "solve/warp.h"

#include <string.h>

/* The whole matrix is factored if its stiffness is this many times its inertia term, by their
 * diagonals, and that takes no more multiplications than this. A bulky body, which is known by
 * more multiplications for each tet, needs it less and must be stiffer in proportion. */
static const double STIFF_RATIO = 300, MOST_WORK = 2e11, SLENDER_WORK = 2000;

static const sim_smoother_weights SMOOTHER = {3, 1.7F};

/* A pin is a spring of this many times its node's stiffness in the whole matrix. */
static const double PIN_STIFFNESS = 1e4;

/* A factor is kept while its inertia term, with this share of the lowest frequency squared, is
 * within these ratios. */
static const double SLOWEST_SHARE = 0.02, WHOLE_CHANGE = 10, CORNER_CHANGE = 2;

/* That of the corners is also kept while no block of its contacts changes by more than these
 * multiples of itself and of the diagonal there: a few more iterations cost less than a factor. */
static const float CONTACT_CHANGE = 0.6F, DIAGONAL_CHANGE = 12;

/* The costs of assembling a tet, and of an iteration's other work on it. */
static const double ASSEMBLING = 3e4, EVALUATING = 1000;

/* With the arrays beside it, all that the factors were made from. A checkpoint holds these, and not
 * the factors, which are made again as they were. */
typedef struct {
    double whole_inertia, corner_inertia; /* 0 if there is no such factor */
    fem_mat3 frame;                       /* the piece's rotation, for the axes of its ties */
    sim_factor_age age;                   /* of the whole factor */
} factor_inputs;

typedef struct {
    factor_inputs inputs;
    fem_float4 *shape;             /* z, for the whole factor */
    fem_float4_mat3 *whole_blocks; /* by node: of pins, contacts and slivers, in the piece's axes */
    fem_float4_mat3 *corner_blocks; /* likewise, in the axes at rest */

    sim_corner_space corners;
    fem_cholesky whole, coarse;   /* each has no nodes until it is needed */
    double *coarse_stiffness;     /* the blocks of `coarse` without inertia or contacts */
    bool whole_made, corner_made; /* from the present inputs */
    bool is_whole;                /* which form is in use */
    bool has_corners;             /* the smoother does not suffice */
    fem_float4_mat3 *rotations, *factored_rotations; /* by corner: now, and at `shape` */
    fem_float4_mat3 *warps;                          /* by node: from the factor's axes */
    sim_smoother smoother;
    fem_float4 *turned, *sums; /* by node, and by corner */
    float (*vector)[3];
} tet_factor;

static tet_factor *factor_of(const sim_flex *flex)
{
    return flex->work.preconditioner->data;
}

static double price_of(const sim_flex *flex)
{
    double tets = (double)flex->model->tet_count;
    return sim_factor_price(&factor_of(flex)->whole, ASSEMBLING * tets, EVALUATING * tets);
}

static bool overdue(const sim_flex *flex)
{
    const tet_factor *factor = factor_of(flex);
    return factor->is_whole && sim_factor_is_overdue(&factor->inputs.age, price_of(flex));
}

static void warp(sim_flex *flex)
{
    tet_factor *factor = factor_of(flex);
    FEM_DISPATCH(sim_corner_rotations)
    (factor->rotations, &factor->corners, flex->model, flex->state.z);
    sim_factor_end_step(&factor->inputs.age, price_of(flex));
}

static void find_warps(tet_factor *factor, const sim_flex_model *model)
{
    for (size_t c = 0; c < model->corner_count; c++)
        factor->warps[factor->corners.nodes[c]] =
            factor->is_whole
                ? sim_rotation_since(&factor->rotations[c], &factor->factored_rotations[c])
                : factor->rotations[c];
    for (size_t n = 0; n < model->node_count; n++) {
        const uint32_t *parents = factor->corners.parents[n];
        const fem_float4_mat3 *a = &factor->warps[factor->corners.nodes[parents[0]]],
                              *b = &factor->warps[factor->corners.nodes[parents[1]]];
        /* The mean of two rotations may be singular where a body is crumpled. */
        float alike = fem_float4_sum(a->column[0] * b->column[0] + a->column[1] * b->column[1] +
                                     a->column[2] * b->column[2]);
        for (int j = 0; j < 3; j++)
            factor->warps[n].column[j] = 0.5F * (a->column[j] + (alike > 2 ? b : a)->column[j]);
    }
}

static void add_block(const fem_cholesky *matrix, size_t a, size_t b, fem_mat3 block)
{
    fem_cholesky_add(matrix, a, b, (const double *)&block, 3, 0, 3);
}

static void add_ties(const tet_factor *factor, const sim_flex *flex)
{
    for (const sim_tie *tie = flex->ties; tie < flex->ties + flex->tie_count; tie++) {
        fem_mat3 held = sim_axes_projection(factor->inputs.frame, tie->axes);
        for (uint32_t a = 0; a < tie->at.count; a++)
            for (uint32_t b = 0; b <= a; b++)
                add_block(&factor->whole, tie->at.nodes[a], tie->at.nodes[b],
                          fem_mat_scale(held, (double)tie->stiffness * tie->at.weights[a] *
                                                  tie->at.weights[b]));
    }
}

static void make_whole(tet_factor *factor, sim_flex *flex, const fem_threads *threads)
{
    const sim_flex_model *model = flex->model;
    const fem_cholesky *matrix = &factor->whole;
    fem_cholesky_clear(matrix);
    FEM_DISPATCH(sim_tet_matrix_assemble)(matrix, model, NULL, factor->shape);
    for (size_t n = 0; n < model->node_count; n++)
        add_block(
            matrix, n, n,
            fem_mat_add_scaled(fem_mat_diagonal(factor->inputs.whole_inertia * model->masses[n]), 1,
                               fem_mat_from_float4(&factor->whole_blocks[n])));
    for (const sim_pin *pin = flex->pins; pin < flex->pins + flex->pin_count; pin++) {
        double own = sim_stiffness_trace(model, pin->node) +
                     factor->inputs.whole_inertia * model->masses[pin->node];
        add_block(matrix, pin->node, pin->node,
                  fem_mat_scale(sim_axes_projection(factor->inputs.frame, pin->axes),
                                PIN_STIFFNESS * own));
    }
    add_ties(factor, flex);
    FEM_DISPATCH(fem_cholesky_factor)(matrix, threads);
    FEM_DISPATCH(sim_corner_rotations)
    (factor->factored_rotations, &factor->corners, model, factor->shape);
    factor->whole_made = true;
}

static bool update_whole(tet_factor *factor, sim_flex *flex, double inertia,
                         const sim_hessian_blocks *hessian, const fem_threads *threads)
{
    size_t count = flex->model->node_count;
    double floor = SLOWEST_SHARE * flex->work.slowest * flex->work.slowest;
    bool stale = overdue(flex) ||
                 !sim_inertia_is_near(inertia, factor->inputs.whole_inertia, floor, WHOLE_CHANGE);
    if (stale) {
        factor->inputs =
            (factor_inputs){inertia, factor->inputs.corner_inertia, .frame = flex->work.frame};
        memcpy(factor->shape, flex->state.z, count * sizeof *factor->shape);
        memset(factor->whole_blocks, 0, count * sizeof *factor->whole_blocks);
        for (size_t i = 0; i < hessian->count; i++)
            factor->whole_blocks[hessian->items[i].node] =
                fem_float4_mat_from(hessian->items[i].coarse);
        for (size_t n = 0; n < count; n++) {
            float lacking = sim_node_floor(flex, n, SIM_MASS_FLOOR) - flex->model->masses[n];
            for (int i = 0; i < 3 && lacking > 0; i++)
                factor->whole_blocks[n].column[i][i] += (float)inertia * lacking;
        }
    }
    if (stale || !factor->whole_made)
        make_whole(factor, flex, threads);
    return stale;
}

static void make_corners(tet_factor *factor, sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    fem_cholesky *matrix = &factor->coarse;
    if (matrix->node_count == 0) {
        fem_cholesky pattern = sim_tet_matrix_pattern(model, &factor->corners, &flex->pool);
        *matrix = fem_cholesky_new(&pattern, &flex->pool);
        FEM_DISPATCH(sim_tet_matrix_assemble)(matrix, model, &factor->corners, NULL);
        factor->coarse_stiffness = matrix->blocks;
        matrix->blocks = fem_cholesky_new_matrix(&pattern, &flex->pool).blocks;
    }
    memcpy(matrix->blocks, factor->coarse_stiffness,
           9 * sizeof(double) * matrix->starts[matrix->node_count]);
    for (size_t n = 0; n < model->node_count; n++) {
        const uint32_t *ends = factor->corners.parents[n];
        fem_mat3 block =
            fem_mat_add_scaled(fem_mat_diagonal(factor->inputs.corner_inertia * model->masses[n]),
                               1, fem_mat_from_float4(&factor->corner_blocks[n]));
        for (int i = 0; i < (ends[0] == ends[1] ? 1 : 3); i++)
            add_block(matrix, ends[i / 2], ends[i % 2 | i / 2],
                      ends[0] == ends[1] ? block : fem_mat_scale(block, 0.25));
    }
    FEM_DISPATCH(fem_cholesky_factor)(matrix, NULL);
    factor->corner_made = true;
}

static fem_mat3 to_rest_axes(const tet_factor *factor, uint32_t node, fem_mat3 block)
{
    return fem_mat_rotate(fem_mat_transpose(fem_mat_from_float4(&factor->warps[node])), block);
}

/* By the traces of the blocks at each corner: now, as factored, and of the diagonal. */
static bool contacts_changed(tet_factor *factor, const sim_flex_model *model, double inertia,
                             const sim_hessian_blocks *hessian)
{
    fem_float4 *sums = memset(factor->sums, 0, model->corner_count * sizeof *factor->sums);
    for (size_t n = 0; n < model->node_count; n++) {
        const fem_float4 *then = factor->corner_blocks[n].column;
        fem_float4 own = {0, then[0][0] + then[1][1] + then[2][2],
                          sim_stiffness_trace(model, n) / 10 + (float)inertia * model->masses[n]};
        sums[factor->corners.parents[n][0]] += own;
        sums[factor->corners.parents[n][1]] += own;
    }
    for (size_t i = 0; i < 2 * hessian->count; i++)
        sums[factor->corners.parents[hessian->items[i / 2].node][i % 2]][0] +=
            (float)fem_mat_trace(hessian->items[i / 2].coarse);
    for (size_t c = 0; c < model->corner_count; c++)
        if (fabsf(sums[c][0] - sums[c][1]) >
            CONTACT_CHANGE * FEM_MAX(sums[c][0], sums[c][1]) + DIAGONAL_CHANGE * sums[c][2])
            return true;
    return false;
}

static bool update_corners(tet_factor *factor, sim_flex *flex, double inertia,
                           const sim_hessian_blocks *hessian, const fem_threads *threads)
{
    const sim_flex_model *model = flex->model;
    sim_smoother_update(&factor->smoother, flex, inertia, SMOOTHER, hessian, factor->warps, NULL,
                        threads);
    factor->has_corners = !sim_smoother_suffices(flex, inertia);
    if (!factor->has_corners)
        return false;
    bool stale = !sim_inertia_is_near(inertia, factor->inputs.corner_inertia, 0, CORNER_CHANGE) ||
                 contacts_changed(factor, model, inertia, hessian);
    if (stale) {
        factor->inputs.corner_inertia = inertia;
        memset(factor->corner_blocks, 0, model->node_count * sizeof *factor->corner_blocks);
        for (size_t i = 0; i < hessian->count; i++) {
            uint32_t node = hessian->items[i].node;
            factor->corner_blocks[node] =
                fem_float4_mat_from(to_rest_axes(factor, node, hessian->items[i].coarse));
        }
    }
    if (stale || !factor->corner_made)
        make_corners(factor, flex);
    return stale;
}

double sim_tet_cholesky_work(sim_flex *flex)
{
    tet_factor *factor = factor_of(flex);
    if (factor->whole.node_count == 0)
        factor->whole = sim_tet_matrix_pattern(flex->model, NULL, &flex->pool);
    return factor->whole.work;
}

/* Ties between nodes are far stiffer than the tets, and only the whole matrix has them as they are.
 * They come before those of single nodes, which the smoother has exactly. */
static bool wants_whole(tet_factor *factor, sim_flex *flex, double inertia)
{
    double spare = flex->model->stiffness / (STIFF_RATIO * inertia);
    if (flex->model->edges && (flex->tie_count == 0 || flex->ties->at.count == 1) &&
        (spare < 1 ||
         sim_tet_cholesky_work(flex) > spare * SLENDER_WORK * (double)flex->model->tet_count))
        return false;
    if (!factor->whole.factor && sim_tet_cholesky_work(flex) <= MOST_WORK)
        factor->whole = fem_cholesky_new(&factor->whole, &flex->pool);
    return factor->whole.factor != NULL;
}

/* The smoother and the corners know a tie by a bound on its stiffness at each node. */
static sim_hessian_blocks with_ties(const sim_flex *flex, const sim_hessian_blocks *hessian)
{
    uint32_t *places = FEM_NEW(uint32_t, flex->model->node_count); /* plus 1 */
    sim_hessian_blocks all = {0};
    for (size_t i = 0; i < hessian->count; i++) {
        FEM_PUSH(all, hessian->items[i]);
        places[hessian->items[i].node] = (uint32_t)all.count;
    }
    for (const sim_tie *tie = flex->ties; tie < flex->ties + flex->tie_count; tie++)
        for (uint32_t n = 0; n < tie->at.count; n++) {
            uint32_t node = tie->at.nodes[n];
            if (!places[node]) {
                FEM_PUSH(all, (sim_hessian_block){.node = node});
                places[node] = (uint32_t)all.count;
            }
            sim_hessian_block *block = &all.items[places[node] - 1];
            fem_mat3 held = fem_mat_scale(fem_mat_from_float4(&tie->fixed),
                                          tie->stiffness * fabsf(tie->at.weights[n]));
            block->fine = fem_mat_add_scaled(block->fine, 1, held);
            block->coarse = fem_mat_add_scaled(block->coarse, 0.1, held);
        }
    fem_free(places);
    return all;
}

static bool update(sim_flex *flex, double inertia, const sim_hessian_blocks *hessian,
                   const fem_threads *threads)
{
    tet_factor *factor = factor_of(flex);
    if (flex->work.factored_inertia == 0)
        factor->inputs = (factor_inputs){0};
    flex->work.factored_inertia = inertia;
    factor->is_whole = wants_whole(factor, flex, inertia);
    bool factored = factor->is_whole && update_whole(factor, flex, inertia, hessian, threads);
    find_warps(factor, flex->model);
    if (factor->is_whole)
        return factored;
    if (flex->tie_count == 0)
        return update_corners(factor, flex, inertia, hessian, threads);
    sim_hessian_blocks all = with_ties(flex, hessian);
    factored = update_corners(factor, flex, inertia, &all, threads);
    fem_free(all.items);
    return factored;
}

static void warp_in(sim_flex *flex, const sim_block *block)
{
    tet_factor *factor = factor_of(flex);
    for (size_t n = block->first; n < block->end; n++)
        factor->turned[n] = fem_float4_apply_transposed(&factor->warps[n], flex->work.gradient[n]);
}

static void smooth(sim_flex *flex, const sim_block *block)
{
    const tet_factor *factor = factor_of(flex);
    for (size_t n = block->first; n < block->end && !factor->is_whole; n++)
        flex->work.scaled[n] = fem_float4_apply(&factor->smoother.blocks[n], factor->turned[n]);
}

static void solve(sim_flex *flex, const fem_threads *threads)
{
    tet_factor *factor = factor_of(flex);
    const fem_cholesky *matrix = factor->is_whole ? &factor->whole : &factor->coarse;
    const fem_float4 *forces = factor->turned;
    if (!factor->is_whole && !factor->has_corners)
        return;
    if (!factor->is_whole) {
        forces = memset(factor->sums, 0, matrix->node_count * sizeof *factor->sums);
        for (size_t n = 0; n < flex->model->node_count; n++) {
            factor->sums[factor->corners.parents[n][0]] += 0.5F * factor->turned[n];
            factor->sums[factor->corners.parents[n][1]] += 0.5F * factor->turned[n];
        }
    }
    for (size_t n = 0; n < matrix->node_count; n++)
        memcpy(factor->vector[n], &forces[n], sizeof *factor->vector);
    FEM_DISPATCH(fem_cholesky_solve)(matrix, factor->vector[0], threads);
    factor->inputs.age.taken += factor->is_whole;
    if (!isfinite(factor->vector[0][0])) /* a step that has blown up must not spoil the next */
        flex->work.factored_inertia = 0;
}

static fem_float4 solved(const tet_factor *factor, size_t row)
{
    const float *found = factor->vector[row];
    return (fem_float4){found[0], found[1], found[2], 0};
}

static void warp_out(sim_flex *flex, const sim_block *block)
{
    const tet_factor *factor = factor_of(flex);
    for (size_t n = block->first; n < block->end; n++) {
        const uint32_t *ends = factor->corners.parents[n];
        fem_float4 move = factor->is_whole ? solved(factor, n) : flex->work.scaled[n];
        if (!factor->is_whole && factor->has_corners)
            move += 0.5F * (solved(factor, ends[0]) + solved(factor, ends[1]));
        flex->work.scaled[n] = fem_float4_apply(&factor->warps[n], move);
    }
}

sim_preconditioner sim_tet_cholesky_new(sim_flex *flex)
{
    const sim_flex_model *model = flex->model;
    fem_pool *pool = &flex->pool;
    size_t count = model->node_count;
    tet_factor *factor = FEM_TAKE(pool, tet_factor, 1);
    factor->corners = sim_corner_space_new(model, pool);
    factor->shape = FEM_TAKE(pool, fem_float4, count);
    factor->turned = FEM_TAKE(pool, fem_float4, count);
    fem_float4_mat3 **by_node[] = {&factor->whole_blocks, &factor->corner_blocks, &factor->warps};
    for (size_t i = 0; i < FEM_COUNT(by_node); i++)
        *by_node[i] = FEM_TAKE(pool, fem_float4_mat3, count);
    factor->rotations = FEM_TAKE(pool, fem_float4_mat3, model->corner_count);
    factor->factored_rotations = FEM_TAKE(pool, fem_float4_mat3, model->corner_count);
    factor->sums = FEM_TAKE(pool, fem_float4, model->corner_count);
    factor->vector = fem_pool_alloc(pool, count, sizeof *factor->vector);
    factor->smoother = sim_smoother_new(flex);
    return (sim_preconditioner){
        warp,
        update,
        overdue,
        solve,
        warp_in,
        smooth,
        warp_out,
        .min_inertia_share = SIM_MIN_INERTIA_SHARE,
        .caches = {{&factor->inputs, sizeof factor->inputs},
                   {factor->shape, count * sizeof *factor->shape},
                   {factor->whole_blocks, count * sizeof(fem_float4_mat3)},
                   {factor->corner_blocks, count * sizeof(fem_float4_mat3)}},
        .data = factor};
}
