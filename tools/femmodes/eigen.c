/* Block Davidson with thick restarts (Davidson, 1975; Stathopoulos, Saad and Wu, 1998). The basis
 * grows by the factor's solves for the residuals. With an exact solve that is shift-and-invert
 * Lanczos; here the rounding of the factor only slows it a little, since the projection is onto the
 * matrices themselves. A block finds all the copies of a repeated eigenvalue. */
#include "eigen.h"

#include "base/random.h"
#include "dense.h"

#include <string.h>

enum { GUARDS = 2, SPARE_ROOM = 24, MAX_ROUNDS = 400, PATIENCE = 20 };

/* Of the square of a residual, which is about the relative error of its value. The rounding of a
 * very thin part may keep it above the first, so a long search goes towards the second. */
static const double TOLERANCE = 1e-10, WIDEST = 1e-6;

/* A vector with less than this share of its square outside the basis adds only rounding. */
static const double DEPENDENT = 1e-20;

/* A value under this share of the largest of either sign is taken for 0. */
static const double NEGLIGIBLE = 1e-9, NEGLIGIBLE_OF_NEGATIVE = 1e-4;

typedef struct {
    structure *s;
    const fem_cholesky *b;
    double shift;
    size_t count, room;   /* of the basis, which is orthonormal in A = K + shift M */
    vector_set basis[3];  /* V, A V and B V */
    vector_set spare;     /* for a block, or for the vectors that a restart keeps */
    double *projected;    /* V^T B V, in rows of `room` */
    double *values, *mix; /* its eigenvalues and eigenvectors */
    double *settled;      /* by place: a value that has converged, or 0 */
    double *scratch, *residual;
} davidson;

static vector_set in_use(const davidson *d, int which)
{
    return vectors_range(d->basis[which], 0, d->count);
}

static void swap(double **a, double **b)
{
    double *first = *a;
    *a = *b;
    *b = first;
}

/* Takes from `block` its parts along some of the basis, twice for rounding. */
static void orthogonalise(davidson *d, vector_set block, size_t first, double *removed)
{
    size_t count = d->count - first;
    for (int pass = 0; pass < 2; pass++) {
        FEM_DISPATCH(vectors_dot)(d->scratch, vectors_range(d->basis[1], first, count), block);
        FEM_DISPATCH(vectors_add)(block, -1, vectors_range(d->basis[0], first, count), d->scratch);
        for (size_t i = 0; i < count * block.count; i++)
            removed[i / count] += d->scratch[i] * d->scratch[i];
    }
}

/* Adds the first spare vectors to the basis. Returns how many were independent. */
static size_t extend(davidson *d, size_t count)
{
    size_t first = d->count, length = d->s->length;
    double *removed = FEM_NEW(double, count);
    orthogonalise(d, vectors_range(d->spare, 0, count), 0, removed);
    for (size_t i = 0; i < count; i++) {
        orthogonalise(d, vectors_range(d->spare, i, 1), first, removed + i);
        double *v = d->spare.items[i], *stiff = d->basis[1].items[d->count];
        structure_apply_stiffness(d->s, stiff, d->shift, v);
        double square = vector_dot(v, stiff, length), scale = 1 / sqrt(square);
        if (!(square > DEPENDENT * removed[i] && isfinite(scale)))
            continue;
        for (size_t k = 0; k < length; k++) {
            v[k] *= scale;
            stiff[k] *= scale;
        }
        structure_apply(d->s, d->basis[2].items[d->count], d->b, v);
        swap(&d->spare.items[i], &d->basis[0].items[d->count++]);
    }
    free(removed);
    size_t added = d->count - first;
    FEM_DISPATCH(vectors_dot)(d->scratch, in_use(d, 0), vectors_range(d->basis[2], first, added));
    for (size_t p = 0; p < added * d->count; p++) {
        size_t i = p % d->count, j = first + p / d->count;
        d->projected[i * d->room + j] = d->projected[j * d->room + i] = d->scratch[p];
    }
    return added;
}

static void project(davidson *d)
{
    for (size_t i = 0; i < d->count; i++)
        memcpy(d->scratch + i * d->count, d->projected + i * d->room, d->count * sizeof(double));
    dense_eigen(d->values, d->mix, d->scratch, d->count);
}

static void clear(vector_set vectors)
{
    for (size_t i = 0; i < vectors.count; i++)
        memset(vectors.items[i], 0, vectors.length * sizeof(double));
}

/* Makes the basis its own first Ritz vectors. */
static void restart(davidson *d, size_t kept)
{
    vector_set made = vectors_range(d->spare, 0, kept);
    for (int which = 0; which < 3; which++) {
        clear(made);
        FEM_DISPATCH(vectors_add)(made, 1, in_use(d, which), d->mix);
        for (size_t i = 0; i < kept; i++)
            swap(&made.items[i], &d->basis[which].items[i]);
    }
    d->count = kept;
    for (size_t p = 0; p < kept * kept; p++) {
        d->mix[p] = p / kept == p % kept;
        d->projected[p / kept * d->room + p % kept] = d->mix[p] * d->values[p / kept];
    }
}

static bool is_negligible(const davidson *d, size_t place)
{
    return !(d->values[place] >
             fem_max(NEGLIGIBLE * d->values[0], -NEGLIGIBLE_OF_NEGATIVE * d->values[d->count - 1]));
}

/* Leaves in the spare vectors a correction for each of the first pairs that has yet to converge.
 * Returns how many. */
static size_t correct(davidson *d, size_t block, double tolerance)
{
    size_t *places = FEM_NEW(size_t, block), count = 0, kept = 0, length = d->s->length;
    for (size_t i = 0; i < block; i++)
        if (!(fabs(d->values[i] - d->settled[i]) < 10 * tolerance * d->settled[i])) {
            d->settled[i] = 0;
            places[count++] = i;
        }
    vector_set residuals = vectors_range(d->spare, 0, count);
    clear(residuals);
    for (int which = 1; which < 3; which++) {
        for (size_t p = 0; p < count * d->count; p++)
            d->scratch[p] = d->mix[places[p / d->count] * d->count + p % d->count] *
                            (which == 1 ? -d->values[places[p / d->count]] : 1);
        FEM_DISPATCH(vectors_add)(residuals, 1, in_use(d, which), d->scratch);
    }
    for (size_t i = 0; i < count; i++) {
        double value = d->values[places[i]];
        memcpy(d->residual, residuals.items[i], length * sizeof(double));
        structure_precondition(d->s, residuals.items[i]);
        if (value > 0 &&
            fabs(vector_dot(d->residual, residuals.items[i], length)) < tolerance * value * value)
            d->settled[places[i]] = value;
        else
            swap(&residuals.items[kept++], &residuals.items[i]);
    }
    free(places);
    return kept;
}

/* A value that is 0 or less may only be slow to emerge, so it takes a long search to give up. */
static bool is_done(const davidson *d, size_t wanted, int round)
{
    for (size_t i = 0; i < FEM_MIN(wanted, d->count); i++)
        if (d->settled[i] == 0 && !(round >= PATIENCE && is_negligible(d, i)))
            return false;
    return true;
}

static void start(davidson *d, size_t block)
{
    structure *s = d->s;
    for (int which = 0; which < 3; which++)
        d->basis[which] = structure_vectors(s, d->room);
    d->spare = structure_vectors(s, 2 * block);
    d->residual = structure_vectors(s, 1).items[0];
    double **squares[] = {&d->projected, &d->mix, &d->scratch};
    for (size_t i = 0; i < FEM_COUNT(squares); i++)
        *squares[i] = FEM_TAKE(&s->pool, double, d->room * d->room);
    d->values = FEM_TAKE(&s->pool, double, d->room);
    d->settled = FEM_TAKE(&s->pool, double, d->room);
    fem_random random = {1};
    for (size_t i = 0; i < block; i++) {
        for (size_t k = 0; k < s->length; k++)
            d->residual[k] = s->fixed[k] ? 0 : fem_random_between(&random, -1, 1);
        structure_apply(s, d->spare.items[i], &s->mass, d->residual);
        structure_precondition(s, d->spare.items[i]);
    }
}

fem_status eigen_solve(eigenpairs *found, structure *s, const fem_cholesky *b, double shift,
                       size_t wanted, fem_error *err)
{
    size_t freedoms = 0;
    for (size_t i = 0; i < s->length; i++)
        freedoms += !s->fixed[i];
    freedoms -= s->rigid.count;
    size_t block = FEM_MIN(wanted + GUARDS, freedoms), count = block;
    davidson d = {s, b, shift, .room = 4 * block + SPARE_ROOM};
    start(&d, block);
    for (int round = 0; extend(&d, FEM_MIN(count, freedoms - d.count)) > 0; round++) {
        project(&d);
        if (d.count + block > d.room)
            restart(&d, 2 * block);
        double widening = pow(10, fem_max((double)round / PATIENCE - 1, 0));
        count = correct(&d, FEM_MIN(block, d.count), fem_min(widening * TOLERANCE, WIDEST));
        if (is_done(&d, wanted, round))
            break;
        if (round == MAX_ROUNDS)
            return fem_fail(err, FEM_NUMERICAL,
                            "the modes did not converge: ask for fewer, and check that no part "
                            "hangs by a node or an edge");
    }
    for (count = 0; count < FEM_MIN(wanted, d.count) && !is_negligible(&d, count);)
        count++;
    restart(&d, count);
    *found = (eigenpairs){d.values, in_use(&d, 0)};
    return FEM_OK;
}
