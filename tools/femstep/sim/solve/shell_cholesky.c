/* A shell's preconditioner: the sparse Cholesky factor of a stage's whole matrix.
 *
 * A thin shell is thousands of times stiffer in stretch than in bending, and which motions are free
 * of stretch depends on its shape, so no coarse space made in advance would serve. The factor is of
 * an earlier shape, warped by each node's rotation since. */
#include "elements/node_rotation.h"
#include "elements/shell.h"
#include "solve/factor_age.h"
#include "solve/preconditioner.h"

#include <string.h>

/* Pins are enforced by projection. In the matrix one is a spring of this many times its row's
 * stiffness; less in half precision, which would lose the node's free axes. */
static const double PIN_STIFFNESS = 1e4, HALF_PIN_STIFFNESS = 30;

/* The relative error of a displacement in a float, and of the solve that found it. */
static const double ROUNDING = 2e-6;

/* The factor is kept while the inertia term is within this factor. */
static const double INERTIA_CHANGE = 2.5;

/* The costs of assembling a face, and of an iteration's other work on it. */
static const double ASSEMBLING = 1e4, EVALUATING = 800;

typedef struct {
    fem_cholesky matrix;
    fem_float4 *rotations;       /* each node's rotation when it was factored */
    fem_float4_mat3 (*warps)[2]; /* from the factor's axes to the rows' */
    sim_factor_age age;
    double price;
    fem_plate_node *nodes;
    float *vector;
} shell_factor;

static shell_factor *factor_of(const sim_flex *flex)
{
    return flex->work.preconditioner->data;
}

/* The rotation from `before` to c. Each is a quaternion (8 c, 16 - |c|^2) of length 16 + |c|^2. */
static fem_float4_mat3 rotation_between(fem_float4 before, fem_float4 c)
{
    float first = fem_float4_sum(before * before), second = fem_float4_sum(c * c);
    float scale = 8 / ((16 + first) * (16 + second));
    fem_float4 v =
        scale * ((16 - first) * c - (16 - second) * before + 8 * fem_float4_cross(before, c));
    float w = scale * ((16 - first) * (16 - second) / 8 + 8 * fem_float4_sum(before * c));
    fem_float4 twice = 2 * v, swept = w * twice;
    float rest = 1 - fem_float4_sum(v * twice);
    return (fem_float4_mat3){{v[0] * twice + (fem_float4){rest, swept[2], -swept[1], 0},
                              v[1] * twice + (fem_float4){-swept[2], rest, swept[0], 0},
                              v[2] * twice + (fem_float4){swept[1], -swept[0], rest, 0}}};
}

static void find_warps(sim_flex *flex)
{
    shell_factor *factor = factor_of(flex);
    bool rotates = flex->model->law->objective;
    for (size_t n = 0; n < flex->model->node_count; n++) {
        fem_float4 c = rotates ? flex->state.z[flex->model->node_count + n] : fem_float4_all(0);
        fem_float4_mat3 *warps = factor->warps[n];
        warps[0] = rotation_between(rotates ? factor->rotations[n] : c, c);
        for (int k = 0; k < 3; k++)
            warps[1].column[k] = sim_rotation_rate(c, warps[0].column[k]);
    }
}

static bool overdue(const sim_flex *flex)
{
    const shell_factor *factor = factor_of(flex);
    return sim_factor_is_overdue(&factor->age, factor->price);
}

static void warp(sim_flex *flex)
{
    sim_factor_end_step(&factor_of(flex)->age, factor_of(flex)->price);
    if (!overdue(flex)) /* or else the update will start anew */
        find_warps(flex);
}

static void add_block(const sim_flex *flex, size_t row, fem_mat3 block)
{
    bool is_rotation = row >= flex->model->node_count;
    size_t node = is_rotation ? row - flex->model->node_count : row;
    fem_cholesky_add(&factor_of(flex)->matrix, node, node, (const double *)&block, 3,
                     is_rotation ? 3 : 0, 3);
}

static void add_pins(const sim_flex *flex, double inertia)
{
    double stiffness = factor_of(flex)->matrix.half_precision ? HALF_PIN_STIFFNESS : PIN_STIFFNESS;
    for (const sim_pin *pin = flex->pins; pin < flex->pins + flex->pin_count + flex->clamp_count;
         pin++) {
        fem_mat3 held = sim_pin_fixed(pin);
        double own = fem_mat_trace(fem_mat_from_float4(&flex->model->diagonal[pin->node])) +
                     inertia * flex->model->masses[pin->node];
        /* Squared, so that its rounding does not reach the free axes. */
        add_block(flex, pin->node, fem_mat_scale(fem_mat_mul(held, held), stiffness * own));
    }
}

static bool update(sim_flex *flex, double inertia, const sim_hessian_blocks *hessian,
                   const fem_threads *threads)
{
    const sim_flex_state *state = &flex->state;
    const sim_flex_model *model = flex->model;
    shell_factor *factor = factor_of(flex);
    if (sim_inertia_is_near(inertia, flex->work.factored_inertia, 0, INERTIA_CHANGE) &&
        !overdue(flex))
        return false;
    fem_plate_options options = sim_shell_options(flex);
    for (size_t n = 0; n < model->node_count; n++) {
        factor->nodes[n] = sim_shell_node(model, state->z, n);
        options.rounding =
            fem_max(options.rounding, ROUNDING * fem_length(fem_from_float4(state->z[n])));
    }
    sim_shell_assemble(&factor->matrix, model, &options, factor->nodes, threads);
    for (size_t row = 0; row < model->row_count; row++)
        add_block(flex, row, fem_mat_diagonal(inertia * model->masses[row]));
    fem_cholesky_choose_precision(&factor->matrix, model->masses, inertia);
    add_pins(flex, inertia);
    for (size_t i = 0; i < hessian->count; i++)
        add_block(flex, hessian->items[i].node, hessian->items[i].coarse);
    FEM_DISPATCH(fem_cholesky_factor)(&factor->matrix, threads);
    memcpy(factor->rotations, state->z + model->node_count, model->node_count * sizeof(fem_float4));
    factor->age = (sim_factor_age){0};
    flex->work.factored_inertia = inertia;
    find_warps(flex);
    return true;
}

static void warp_in(void *context, size_t index)
{
    sim_flex *flex = context;
    shell_factor *factor = factor_of(flex);
    size_t count = flex->model->node_count, end = FEM_MIN((index + 1) * SIM_BLOCK_NODES, count);
    for (size_t n = index * SIM_BLOCK_NODES; n < end; n++) {
        fem_float4 force =
            fem_float4_apply_transposed(&factor->warps[n][0], flex->work.gradient[n]);
        fem_float4 moment =
            fem_float4_apply_transposed(&factor->warps[n][1], flex->work.gradient[count + n]);
        memcpy(factor->vector + 6 * n, &force, sizeof force);
        memcpy(factor->vector + 6 * n + 3, &moment, 3 * sizeof(float));
    }
}

static void warp_out(void *context, size_t index)
{
    sim_flex *flex = context;
    const shell_factor *factor = factor_of(flex);
    size_t count = flex->model->node_count, end = FEM_MIN((index + 1) * SIM_BLOCK_NODES, count);
    for (size_t n = index * SIM_BLOCK_NODES; n < end; n++) {
        FEM_UNROLL
        for (size_t part = 0; part < 2; part++) {
            const float *found = factor->vector + 6 * n + 3 * part;
            flex->work.scaled[part * count + n] = fem_float4_apply(
                &factor->warps[n][part], (fem_float4){found[0], found[1], found[2]});
        }
    }
}

static void solve(sim_flex *flex, const fem_threads *threads)
{
    shell_factor *factor = factor_of(flex);
    size_t runs = sim_ceil_div(flex->model->node_count, SIM_BLOCK_NODES);
    fem_parallel_for(threads, runs, warp_in, flex);
    FEM_DISPATCH(fem_cholesky_solve)(&factor->matrix, factor->vector, threads);
    fem_parallel_for(threads, runs, warp_out, flex);
    factor->age.taken++;
    if (!isfinite(factor->vector[0])) /* a step that has blown up must not spoil the next */
        flex->work.factored_inertia = 0;
}

sim_preconditioner sim_shell_cholesky_new(sim_flex *flex)
{
    const sim_shell *shell = flex->model->data;
    size_t count = flex->model->node_count;
    double faces = (double)flex->model->face_count;
    shell_factor *factor = FEM_TAKE(&flex->pool, shell_factor, 1);
    fem_cholesky *matrix = &factor->matrix;
    *matrix = fem_cholesky_new(&shell->pattern, &flex->pool);
    factor->rotations = FEM_TAKE(&flex->pool, fem_float4, count);
    factor->warps = fem_pool_alloc(&flex->pool, count, sizeof *factor->warps);
    factor->nodes = FEM_TAKE(&flex->pool, fem_plate_node, count);
    factor->vector = FEM_TAKE(&flex->pool, float, 6 * count);
    factor->price = sim_factor_price(matrix, ASSEMBLING * faces, EVALUATING * faces);
    return (sim_preconditioner){warp,
                                update,
                                overdue,
                                solve,
                                .min_inertia_share = SIM_MIN_INERTIA_SHARE,
                                .caches = {{&factor->age, sizeof factor->age},
                                           {factor->rotations, count * sizeof(fem_float4)},
                                           {&matrix->half_precision, sizeof matrix->half_precision},
                                           {matrix->factor, matrix->kept_count * sizeof(float)}},
                                .data = factor};
}
