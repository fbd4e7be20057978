#include "structure.h"

#include "body/quadratic.h"

#include <string.h>

/* The shift that makes the factor definite, over the square of the body's own lowest frequency:
 * with rigid motions, whose rounding it must keep small, and without. */
static const double FREE_SHIFT = 0.1, HELD_SHIFT = 1e-5;

/* Numbers in the factor, which are 32 GB. */
static const double LARGEST_FACTOR = 8e9;

static size_t width_of(const structure *s)
{
    return s->kind->width;
}

vector_set structure_vectors(structure *s, size_t count)
{
    vector_set made = {FEM_TAKE(&s->pool, double *, count), count, s->length};
    for (size_t i = 0; i < count; i++)
        made.items[i] = FEM_TAKE(&s->pool, double, s->length);
    return made;
}

static void add_supports(structure *s)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    size_t width = width_of(s);
    s->held = fem_static_holds_of(&s->state, false, &s->pool);
    s->fixed = FEM_TAKE(&s->pool, bool, s->length);
    for (size_t i = 0; i < s->length; i++)
        s->fixed[i] = i / width >= mesh->node_count ||
                      s->held.holds[i / width].axes >> FEM_MIN(i % width, 3) & 1;
    for (size_t i = 0; i < s->held.spring_count; i++) {
        const fem_tie_spring *spring = &s->held.springs[i];
        uint32_t nodes[FEM_TET_NODES];
        double weights[FEM_TET_NODES];
        fem_mat3 axes = {0};
        for (int k = 0; k < 3; k++)
            axes.row[k].at[k] = spring->hold.axes >> k & 1 ? spring->stiffness : 0;
        fem_tet_weights(weights, mesh, spring->at);
        for (int a = 0, count = fem_element_nodes(nodes, mesh, spring->tet); a < count; a++)
            for (int b = 0; b <= a; b++)
                structure_add_block(&s->stiffness, nodes[a], nodes[b],
                                    fem_mat_scale(axes, weights[a] * weights[b]));
    }
}

/* A fixed unknown keeps only its diagonal. */
static void make_factor(structure *s)
{
    size_t width = width_of(s), size = width * width;
    s->factor = fem_cholesky_new(&s->pattern, &s->pool);
    const fem_cholesky *matrix = &s->factor;
    for (size_t rank = 0; rank < matrix->node_count; rank++)
        for (size_t e = size * matrix->starts[rank]; e < size * matrix->starts[rank + 1]; e++) {
            size_t row = width * matrix->order[matrix->rows[e / size]] + e % width,
                   column = width * matrix->order[rank] + e % size / width;
            if (row == column || !(s->fixed[row] || s->fixed[column]))
                matrix->blocks[e] = s->stiffness.blocks[e] + s->shift * s->mass.blocks[e];
        }
    FEM_DISPATCH(fem_cholesky_factor)(matrix, s->threads);
    s->floats = FEM_TAKE(&s->pool, float, s->length);
}

fem_status structure_build(structure *s, const fem_body_state *state, mass_kind mass,
                           const fem_threads *threads, fem_error *err)
{
    fem_mesh *mesh = &s->state.topology.mesh;
    *s = (structure){*state, state->body->kind == FEM_SOLID ? &MODES_SOLID : &MODES_SHELL,
                     .threads = threads};
    mesh->ballast = 0; /* which is only against blows */
    s->state.topology.node_masses =
        fem_pool_adopt(&s->pool, fem_node_masses(&state->asset.materials, mesh));
    s->length = (width_of(s) * mesh->node_count + 3) / 4 * 4;
    s->kind->assemble_stiffness(s);
    if ((double)s->pattern.factor_count > LARGEST_FACTOR)
        return fem_fail(err, FEM_BAD_INPUT, "its factor would take %.0f GB: use a coarser mesh",
                        4e-9 * (double)s->pattern.factor_count);
    s->mass = fem_cholesky_new_matrix(&s->pattern, &s->pool);
    s->kind->assemble_mass(s, mass != MASS_AUTO ? mass
                              : mesh->edges     ? MASS_CONSISTENT
                                                : MASS_LUMPED);
    add_supports(s);
    structure_find_rigid_motions(s);
    s->shift =
        (s->rigid.count ? FREE_SHIFT : HELD_SHIFT) * pow(state->asset.materials.frequency, 2);
    make_factor(s);
    return FEM_OK;
}

void structure_free(structure *s)
{
    fem_pool_free(&s->pool);
}

static void clear_fixed(const structure *s, double *vector)
{
    for (size_t i = 0; i < s->length; i++)
        vector[i] = s->fixed[i] ? 0 : vector[i];
}

void structure_apply(const structure *s, double *y, const fem_cholesky *matrix, double *x)
{
    memset(y, 0, s->length * sizeof *y);
    FEM_DISPATCH(matrix_apply)(y, matrix, x);
    clear_fixed(s, y);
}

void structure_apply_stiffness(const structure *s, double *y, double shift, double *x)
{
    memset(y, 0, s->length * sizeof *y);
    if (shift != 0)
        FEM_DISPATCH(matrix_apply)(y, &s->mass, x);
    for (size_t i = 0; i < s->length; i++)
        y[i] *= shift;
    FEM_DISPATCH(matrix_apply)(y, &s->stiffness, x);
    for (size_t g = 0; g < s->gases.count; g++)
        vector_add(y, vector_dot(s->gases.items[g], x, s->length), s->gases.items[g], s->length);
    clear_fixed(s, y);
}

static void remove_along(double *vector, vector_set removed, vector_set measured)
{
    for (size_t r = 0; r < removed.count; r++)
        vector_add(vector, -vector_dot(measured.items[r], vector, removed.length), removed.items[r],
                   removed.length);
}

void structure_precondition(const structure *s, double *vector)
{
    remove_along(vector, s->rigid_momenta, s->rigid);
    double largest = 1e-300;
    for (size_t i = 0; i < s->length; i++)
        largest = fem_max(largest, fabs(vector[i]));
    for (size_t i = 0; i < s->length; i++)
        s->floats[i] = s->fixed[i] ? 0 : (float)(vector[i] / largest);
    FEM_DISPATCH(fem_cholesky_solve)(&s->factor, s->floats, s->threads);
    for (size_t i = 0; i < s->length; i++)
        vector[i] = s->fixed[i] ? 0 : largest * s->floats[i];
    remove_along(vector, s->rigid, s->rigid_momenta);
}
