#include "elasticity/turns.h"
#include "shell/shell.h"

#include <string.h>

/* A pin is exact. In the matrix it is a spring of this many times its row's stiffness. */
static const double PIN_STIFFNESS = 1e4;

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
    fem_plates_plan(matrix, mesh, (fem_indices){solid->faces, solid->face_count, 0}, numbers, count,
                    pool);
    factor->turned = FEM_TAKE(pool, fem_quad, count);
    factor->warps = fem_pool_alloc(pool, count, sizeof *factor->warps);
    factor->nodes = FEM_TAKE(pool, fem_plate_node, count);
    factor->vector = FEM_TAKE(pool, float, 6 * count);
    factor->price =
        (matrix->work + ASSEMBLING * (double)solid->face_count) /
        (SOLVING * (double)matrix->factor_count + EVALUATING * (double)solid->face_count);
    FEM_PUSH(solid->keepsakes, (fem_keepsake){&factor->account, sizeof factor->account});
    FEM_PUSH(solid->keepsakes, (fem_keepsake){factor->turned, count * sizeof(fem_quad)});
    FEM_PUSH(solid->keepsakes,
             (fem_keepsake){matrix->factor, matrix->factor_count * sizeof(float)});
}

void fem_shell_assemble(const fem_solid *solid)
{
    const fem_shell *shell = solid->model;
    fem_plate_terms terms = fem_shell_terms(solid);
    for (size_t n = 0; n < solid->node_count; n++) {
        shell->factor.nodes[n] = fem_shell_node(solid, solid->z, n);
        terms.rounding = fem_max(terms.rounding, ROUNDING * fem_length(fem_from_quad(solid->z[n])));
    }
    fem_cholesky_clear(&shell->factor.matrix);
    FEM_DISPATCH(fem_plates_assemble)
    (shell->plates, &terms, shell->factor.nodes, &shell->factor.matrix);
}

static void find_warps(const fem_solid *solid)
{
    const fem_shell_factor *factor = factor_of(solid);
    bool rotates = solid->elements.law->rotates;
    for (size_t n = 0; n < solid->node_count; n++) {
        fem_quad c = rotates ? solid->z[solid->node_count + n] : fem_quad_all(0);
        fem_quad before = rotates ? factor->turned[n] : c;
        fem_quad_mat3 *warps = factor->warps[n];
        warps[0] = fem_quad_mat_from(fem_mat_mul(fem_turn_matrix(c), fem_turn_matrix(-before)));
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
    for (const fem_pin *pin = solid->pins;
         pin < solid->pins + solid->pin_count + solid->clamp_count; pin++) {
        fem_mat3 held = fem_mat_add_scaled(fem_mat_identity(), -1, fem_mat_from_quads(&pin->free));
        double own = fem_mat_trace(fem_mat_from_quads(&solid->elements.diagonal[pin->node])) +
                     inertia * solid->masses[pin->node];
        /* Squared, so that its rounding does not reach the free axes. */
        add_block(solid, pin->node, fem_mat_scale(fem_mat_mul(held, held), PIN_STIFFNESS * own));
    }
}

bool fem_shell_update(fem_solid *solid, double inertia, const fem_ties *ties, fem_team *team)
{
    fem_shell_factor *factor = factor_of(solid);
    double before = solid->inverse.factored_inertia;
    if (inertia < INERTIA_CHANGE * before && before < INERTIA_CHANGE * inertia &&
        !fem_shell_overdue(solid))
        return false;
    fem_shell_assemble(solid);
    for (size_t row = 0; row < solid->row_count; row++)
        add_block(solid, row, fem_mat_diagonal(inertia * solid->masses[row]));
    add_pins(solid, inertia);
    for (size_t i = 0; i < ties->count; i++)
        add_block(solid, ties->items[i].node, ties->items[i].smooth);
    FEM_DISPATCH(fem_cholesky_factor)(&factor->matrix, team);
    memcpy(factor->turned, solid->z + solid->node_count, solid->node_count * sizeof(fem_quad));
    factor->account = (fem_factor_account){0};
    solid->inverse.factored_inertia = inertia;
    find_warps(solid);
    return true;
}

void fem_shell_precondition(fem_solid *solid, fem_team *team)
{
    fem_shell_factor *factor = factor_of(solid);
    size_t count = solid->node_count;
    for (size_t n = 0; n < count; n++)
        for (size_t part = 0; part < 2; part++)
            for (size_t k = 0; k < 3; k++)
                factor->vector[6 * n + 3 * part + k] = fem_quad_sum(
                    factor->warps[n][part].column[k] * solid->gradient[part * count + n]);
    FEM_DISPATCH(fem_cholesky_solve)(&factor->matrix, factor->vector, team);
    for (size_t n = 0; n < count; n++)
        for (size_t part = 0; part < 2; part++) {
            const float *found = factor->vector + 6 * n + 3 * part;
            solid->scaled[part * count + n] =
                fem_quad_apply(&factor->warps[n][part], (fem_quad){found[0], found[1], found[2]});
        }
    factor->account.taken++;
    if (!isfinite(factor->vector[0])) /* a step that has blown up must not spoil the next */
        solid->inverse.factored_inertia = 0;
}
