#include "frequency.h"

#include "mechanics/mode.h"

/* A free beam needs degree 4: with 2 or 3 its frequency comes out 20% too high. */
enum { DEGREE = 4, MAX_SHAPES = (DEGREE + 1) * (DEGREE + 2) * (DEGREE + 3) / 6, RIGID_MODES = 6 };

/* A polynomial is dropped if orthogonalising leaves less than this share of its norm, as happens
 * when the mesh has too few layers of nodes. */
static const double RANK_TOLERANCE = 1e-7;

/* Scalar functions of the nodes, orthonormal under the mass, and 0 outside the piece. */
typedef struct {
    size_t node_count, count;
    double *masses;
    double *shapes[MAX_SHAPES];
} basis;

static double inner(const basis *set, const double *a, const double *b)
{
    double sum = 0;
    for (size_t n = 0; n < set->node_count; n++)
        sum += set->masses[n] * a[n] * b[n];
    return sum;
}

/* Gram-Schmidt. Takes ownership of `shape`. */
static void add_shape(basis *set, double *shape, double tolerance)
{
    double before = sqrt(inner(set, shape, shape));
    for (size_t s = 0; s < set->count; s++) {
        double along = inner(set, shape, set->shapes[s]);
        for (size_t n = 0; n < set->node_count; n++)
            shape[n] -= along * set->shapes[s][n];
    }
    double after = sqrt(inner(set, shape, shape));
    if (!(after > tolerance * before)) {
        free(shape);
        return;
    }
    for (size_t n = 0; n < set->node_count; n++)
        shape[n] /= after;
    set->shapes[set->count++] = shape;
}

/* 1, x, y and z, measured from a node of the piece so that a far origin costs no digits. */
static void add_linear_shapes(basis *set, const fem_vec3 *nodes)
{
    size_t first = 0;
    while (set->masses[first] == 0)
        first++;
    for (int axis = -1; axis < 3; axis++) {
        double *shape = FEM_NEW(double, set->node_count);
        for (size_t n = 0; n < set->node_count; n++)
            if (set->masses[n] > 0)
                shape[n] = axis < 0 ? 1 : nodes[n].at[axis] - nodes[first].at[axis];
        add_shape(set, shape, 0);
    }
}

/* A monomial in the orthonormal coordinates, which stay well conditioned even for a thin rod. */
static void add_product(basis *set, const int powers[3])
{
    double *shape = FEM_NEW(double, set->node_count);
    for (size_t n = 0; n < set->node_count; n++) {
        if (set->masses[n] == 0)
            continue;
        shape[n] = 1;
        for (int axis = 0; axis < 3; axis++)
            for (int p = 0; p < powers[axis]; p++)
                shape[n] *= set->shapes[1 + axis][n] / set->shapes[0][n];
    }
    add_shape(set, shape, RANK_TOLERANCE);
}

/* Adds node n's blocks to B, where B + B^T is the restricted K; so diagonal blocks count half. */
static void restrict_row(fem_mat3 *half, const basis *set, const fem_stiffness *stiffness, size_t n)
{
    fem_mat3 products[MAX_SHAPES] = {0};
    for (uint32_t b = stiffness->row_starts[n]; b < stiffness->row_starts[n + 1]; b++) {
        uint32_t column = stiffness->columns[b];
        fem_mat3 block = fem_mat_scale(stiffness->blocks[b], column == n ? 0.5 : 1);
        for (size_t s = 0; s < set->count; s++)
            products[s] = fem_mat_add_scaled(products[s], set->shapes[s][column], block);
    }
    for (size_t r = 0; r < set->count; r++) {
        double weight = set->shapes[r][n];
        for (size_t s = 0; s < set->count; s++)
            half[r * set->count + s] =
                fem_mat_add_scaled(half[r * set->count + s], weight, products[s]);
    }
}

/* K on the fields shape * axis, as 3 count x 3 count numbers; free() it. M on them is I. */
static double *restrict_stiffness(const basis *set, const fem_stiffness *stiffness)
{
    size_t count = set->count, size = 3 * count;
    fem_mat3 *half = FEM_NEW(fem_mat3, count * count);
    for (size_t n = 0; n < set->node_count; n++)
        if (set->masses[n] > 0)
            restrict_row(half, set, stiffness, n);
    double *matrix = FEM_NEW(double, size *size);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            matrix[i * size + j] = half[i / 3 * count + j / 3].row[i % 3].at[j % 3] +
                                   half[j / 3 * count + i / 3].row[j % 3].at[i % 3];
    free(half);
    return matrix;
}

double solid_frequency(const fem_stiffness *stiffness, const fem_mesh *mesh)
{
    basis set = {.node_count = mesh->node_count, .masses = fem_heaviest_masses(stiffness, mesh)};
    add_linear_shapes(&set, mesh->nodes);
    for (int degree = 2; degree <= DEGREE && set.count >= 4; degree++)
        for (int i = 0; i <= degree; i++)
            for (int j = 0; i + j <= degree; j++)
                add_product(&set, (const int[]){i, j, degree - i - j});
    double *matrix = restrict_stiffness(&set, stiffness);
    double square = eigenvalue(matrix, 3 * set.count, RIGID_MODES);
    free(matrix);
    for (size_t s = 0; s < set.count; s++)
        free(set.shapes[s]);
    free(set.masses);
    return sqrt(square);
}

double tethered_frequency(const fem_stiffness *stiffness)
{
    double pull = 0, mass = 0;
    for (size_t n = 0; n < stiffness->node_count; n++) {
        mass += stiffness->masses[n];
        for (uint32_t b = stiffness->row_starts[n]; b < stiffness->row_starts[n + 1]; b++)
            pull += (stiffness->columns[b] == n ? 1 : 2) * stiffness->blocks[b].row[0].x;
    }
    return sqrt(pull / mass);
}
