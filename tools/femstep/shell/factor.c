#include "elasticity/turns.h"
#include "shell/shell.h"

#include <string.h>

/* A pin is exact. In the matrix it is a spring of this many times its row's stiffness. A rough
 * factor has too few digits to see a node's free axes beside the first. */
static const double PIN_STIFFNESS = 1e4, ROUGH_PIN_STIFFNESS = 30;

/* Of a displacement in a float, and of the solve that found it. */
static const double ROUNDING = 2e-6;

/* The factor is kept while the inertia term is within this factor. */
static const double INERTIA_CHANGE = 2.5;

/* The time of a solve for each number in the factor, of assembling a face, and of an iteration's
 * other work on one, in that of a multiplication in the factoring. */
static const double SOLVING = 3, ASSEMBLING = 1e4, EVALUATING = 800;

/* No step is expected to take fewer solves. What one took long ago says less and less. */
static const double FEWEST_SOLVES = 5, FORGETTING = 0.95;

static fem_shell_factor *factor_of(const fem_solid *solid)
{
    return &((fem_shell *)solid->model)->factor;
}

void fem_shell_factor_plan(fem_solid *solid, const fem_mesh *mesh, const uint32_t *numbers,
                           fem_pool *pool)
{
    fem_shell_factor *factor = factor_of(solid);
    fem_cholesky *matrix = &factor->matrix;
    size_t count = solid->node_count;
    fem_plates_analyse(matrix, mesh, (fem_indices){solid->faces, solid->face_count, 0}, numbers,
                       count, pool);
    factor->turned = FEM_TAKE(pool, fem_float4, count);
    factor->warps = fem_pool_alloc(pool, count, sizeof *factor->warps);
    factor->nodes = FEM_TAKE(pool, fem_plate_node, count);
    factor->vector = FEM_TAKE(pool, float, 6 * count);
    factor->price =
        (matrix->work + ASSEMBLING * (double)solid->face_count) /
        (SOLVING * (double)matrix->factor_count + EVALUATING * (double)solid->face_count);
    FEM_PUSH(solid->keepsakes, (fem_keepsake){&factor->account, sizeof factor->account});
    FEM_PUSH(solid->keepsakes, (fem_keepsake){factor->turned, count * sizeof(fem_float4)});
    FEM_PUSH(solid->keepsakes,
             (fem_keepsake){&matrix->half_precision, sizeof matrix->half_precision});
    FEM_PUSH(solid->keepsakes, (fem_keepsake){matrix->factor, matrix->kept_count * sizeof(float)});
}

/* Each patch takes the first wave that has none of its nodes, or failing that one of its own. */
void fem_shell_plan_waves(fem_solid *solid, fem_pool *pool)
{
    const fem_elements *elements = &solid->elements;
    fem_shell_factor *factor = factor_of(solid);
    uint32_t *waves = FEM_NEW(uint32_t, elements->patch_count);
    uint64_t *taken = FEM_NEW(uint64_t, solid->node_count);
    for (size_t p = 0; p < elements->patch_count; p++) {
        const fem_patch *patch = &elements->patches[p];
        const uint32_t *nodes = elements->slot_nodes + patch->first_slot;
        uint64_t barred = 0;
        for (size_t i = 0; i < patch->slot_count / 2; i++)
            barred |= taken[nodes[i]];
        for (size_t i = 0; i < patch->slot_count / 2; i++)
            taken[nodes[i]] |= ~barred & (barred + 1);
        waves[p] = (uint32_t)(~barred ? (size_t)__builtin_ctzll(~barred) : factor->wave_count);
        factor->wave_count = FEM_MAX(factor->wave_count, waves[p] + 1);
    }
    fem_groups groups = fem_groups_by_label(waves, elements->patch_count, factor->wave_count);
    factor->waves =
        (fem_groups){fem_pool_adopt(pool, groups.start), fem_pool_adopt(pool, groups.members)};
    free(taken);
    free(waves);
}

typedef struct {
    const fem_solid *solid;
    fem_plate_options terms;
    const uint32_t *patches;
} wave;

static void assemble_patch(void *context, size_t index)
{
    const wave *work = context;
    const fem_shell *shell = work->solid->model;
    const fem_patch *patch = &work->solid->elements.patches[work->patches[index]];
    fem_plates plates = {patch->batch_count, shell->plates.batches + patch->first_batch};
    FEM_DISPATCH(fem_plates_assemble)
    (plates, &work->terms, shell->factor.nodes, &shell->factor.matrix);
}

void fem_shell_assemble(const fem_solid *solid, fem_team *team)
{
    const fem_shell *shell = solid->model;
    fem_plate_options terms = fem_shell_terms(solid);
    for (size_t n = 0; n < solid->node_count; n++) {
        shell->factor.nodes[n] = fem_shell_node(solid, solid->z, n);
        terms.rounding =
            fem_max(terms.rounding, ROUNDING * fem_length(fem_from_float4(solid->z[n])));
    }
    fem_cholesky_clear(&shell->factor.matrix);
    const fem_groups *waves = &shell->factor.waves;
    for (size_t w = 0; w < shell->factor.wave_count; w++)
        fem_parallel_for(team, waves->start[w + 1] - waves->start[w], assemble_patch,
                         &(wave){solid, terms, waves->members + waves->start[w]});
}

/* The turn from `before` to c. Each is a quaternion (8 c, 16 - |c|^2) of length 16 + |c|^2. */
static fem_float4_mat3 turn_between(fem_float4 before, fem_float4 c)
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

static void find_warps(const fem_solid *solid)
{
    const fem_shell_factor *factor = factor_of(solid);
    bool rotates = solid->elements.law->objective;
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_float4 c = rotates ? solid->z[solid->node_count + n] : fem_float4_all(0);
        fem_float4_mat3 *warps = factor->warps[n];
        warps[0] = turn_between(rotates ? factor->turned[n] : c, c);
        for (int k = 0; k < 3; k++)
            warps[1].column[k] = fem_turn_rate(c, warps[0].column[k]);
    }
}

bool fem_shell_overdue(const fem_solid *solid)
{
    const fem_shell_factor *factor = factor_of(solid);
    const fem_factor_account *account = &factor->account;
    return account->debt + account->taken > factor->price + fem_max(account->usual, FEWEST_SOLVES);
}

void fem_shell_warp(fem_solid *solid)
{
    if (fem_shell_overdue(solid))
        return; /* the update will start anew */
    fem_factor_account *account = &factor_of(solid)->account;
    double usual = account->usual > 0 ? FORGETTING * account->usual : account->taken;
    account->usual = fem_max(fem_min(usual, account->taken), FEWEST_SOLVES);
    account->debt = fem_max(account->debt + account->taken - account->usual, 0);
    account->taken = 0;
    find_warps(solid);
}

static void add_block(const fem_solid *solid, size_t row, fem_mat3 block)
{
    bool turn = row >= solid->node_count;
    size_t node = turn ? row - solid->node_count : row;
    fem_cholesky_add(&factor_of(solid)->matrix, node, node, (const double *)&block, 3, turn ? 3 : 0,
                     3);
}

static void add_pins(const fem_solid *solid, double inertia)
{
    double stiffness =
        factor_of(solid)->matrix.half_precision ? ROUGH_PIN_STIFFNESS : PIN_STIFFNESS;
    for (const fem_pin *pin = solid->pins;
         pin < solid->pins + solid->pin_count + solid->clamp_count; pin++) {
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_float4(&pin->free));
        double own = fem_mat_trace(fem_mat_from_float4(&solid->elements.diagonal[pin->node])) +
                     inertia * solid->masses[pin->node];
        /* Squared, so that its rounding does not reach the free axes. */
        add_block(solid, pin->node, fem_mat_scale(fem_mat_mul(held, held), stiffness * own));
    }
}

bool fem_shell_update(fem_solid *solid, double inertia, const fem_ties *ties, fem_team *team)
{
    fem_shell_factor *factor = factor_of(solid);
    double before = solid->inverse.factored_inertia;
    if (inertia < INERTIA_CHANGE * before && before < INERTIA_CHANGE * inertia &&
        !fem_shell_overdue(solid))
        return false;
    fem_shell_assemble(solid, team);
    for (size_t row = 0; row < solid->row_count; row++)
        add_block(solid, row, fem_mat_diagonal(inertia * solid->masses[row]));
    fem_cholesky_choose_precision(&factor->matrix, solid->masses, inertia);
    add_pins(solid, inertia);
    for (size_t i = 0; i < ties->count; i++)
        add_block(solid, ties->items[i].node, ties->items[i].smooth);
    FEM_DISPATCH(fem_cholesky_factor)(&factor->matrix, team);
    memcpy(factor->turned, solid->z + solid->node_count, solid->node_count * sizeof(fem_float4));
    factor->account = (fem_factor_account){0};
    solid->inverse.factored_inertia = inertia;
    find_warps(solid);
    return true;
}

/* The products of a vector with the columns of a matrix. */
FEM_INLINE fem_float4 apply_transposed(const fem_float4_mat3 *m, fem_float4 a)
{
    fem_float4 x = m->column[0] * a, y = m->column[1] * a, z = m->column[2] * a;
    fem_float4 low = __builtin_shufflevector(x, y, 0, 4, 1, 5);
    fem_float4 high = __builtin_shufflevector(x, y, 2, 6, 3, 7);
    return __builtin_shufflevector(low, z, 0, 1, 4, 4) +
           __builtin_shufflevector(low, z, 2, 3, 5, 5) +
           __builtin_shufflevector(high, z, 0, 1, 6, 6);
}

static void warp_in(void *context, size_t index)
{
    const fem_solid *solid = context;
    const fem_shell_factor *factor = factor_of(solid);
    size_t count = solid->node_count, end = FEM_MIN((index + 1) * FEM_BLOCK_NODES, count);
    for (size_t n = index * FEM_BLOCK_NODES; n < end; n++) {
        fem_float4 force = apply_transposed(&factor->warps[n][0], solid->gradient[n]);
        fem_float4 moment = apply_transposed(&factor->warps[n][1], solid->gradient[count + n]);
        memcpy(factor->vector + 6 * n, &force, sizeof force);
        memcpy(factor->vector + 6 * n + 3, &moment, 3 * sizeof(float));
    }
}

static void warp_out(void *context, size_t index)
{
    const fem_solid *solid = context;
    const fem_shell_factor *factor = factor_of(solid);
    size_t count = solid->node_count, end = FEM_MIN((index + 1) * FEM_BLOCK_NODES, count);
    for (size_t n = index * FEM_BLOCK_NODES; n < end; n++) {
        FEM_UNROLL
        for (size_t part = 0; part < 2; part++) {
            const float *found = factor->vector + 6 * n + 3 * part;
            solid->scaled[part * count + n] = fem_float4_apply(
                &factor->warps[n][part], (fem_float4){found[0], found[1], found[2]});
        }
    }
}

void fem_shell_precondition(fem_solid *solid, fem_team *team)
{
    fem_shell_factor *factor = factor_of(solid);
    size_t runs = (solid->node_count + FEM_BLOCK_NODES - 1) / FEM_BLOCK_NODES;
    fem_parallel_for(team, runs, warp_in, solid);
    FEM_DISPATCH(fem_cholesky_solve)(&factor->matrix, factor->vector, team);
    fem_parallel_for(team, runs, warp_out, solid);
    factor->account.taken++;
    if (!isfinite(factor->vector[0])) /* a step that has blown up must not spoil the next */
        solid->inverse.factored_inertia = 0;
}
