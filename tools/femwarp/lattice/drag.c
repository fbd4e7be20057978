#include "lattice/lattice.h"

/* Relative tolerance of the residual r, and of B^T r. */
static const double SOLVED = 1e-13;
static const double MAX_WORK = 1e9; /* products, for each of x, y and z */
enum { MAX_ITERATIONS = 50000 };

typedef struct {
    uint32_t drag, point;
    double weight;
} entry;

/* The sparse matrix B: the weight of each lattice point at each dragged point. */
typedef struct {
    FEM_LIST(entry) entries;
    size_t drag_count, point_count;
} weight_matrix;

static void add_row(weight_matrix *b, const lattice *l, const lattice_sample *sample, uint32_t row,
                    double share)
{
    const row_weights *r = sample->rows;
    for (size_t k = 0; k < r[2].count; k++)
        for (size_t j = 0; j < r[1].count; j++)
            for (size_t i = 0; i < r[0].count; i++) {
                size_t p = r[0].points[i] +
                           l->counts[0] * (r[1].points[j] + l->counts[1] * r[2].points[k]);
                double weight = share * r[0].values[i] * r[1].values[j] * r[2].values[k];
                FEM_PUSH(b->entries, (entry){row, l->welds[p],
                                             l->on_border[p] ? sample->window * weight : weight});
            }
}

/* out = B in, or B^T in. Returns its squared length. */
static double multiply(double *out, const weight_matrix *b, bool transposed, const double *in)
{
    size_t count = transposed ? b->point_count : b->drag_count;
    for (size_t i = 0; i < count; i++)
        out[i] = 0;
    for (const entry *e = b->entries.items; e < b->entries.items + b->entries.count; e++)
        out[transposed ? e->point : e->drag] += e->weight * in[transposed ? e->drag : e->point];
    double squared = 0;
    for (size_t i = 0; i < count; i++)
        squared += out[i] * out[i];
    return squared;
}

/* x = B^+ r, by conjugate gradients on the normal equations (CGLS). From x = 0 the iterates stay in
 * B's row space, so the solution has minimum norm. `r` is overwritten. */
static void solve(double *x, const weight_matrix *b, double *r)
{
    double *gradient = FEM_NEW(double, b->point_count),
           *direction = FEM_NEW(double, b->point_count);
    double *effect = FEM_NEW(double, b->drag_count), wanted = 0, before = HUGE_VAL;
    for (size_t d = 0; d < b->drag_count; d++)
        wanted += r[d] * r[d];
    double left = wanted, most = fem_min(MAX_ITERATIONS, MAX_WORK / 2 / (double)b->entries.count);
    for (int iteration = 0; iteration < most && left > SOLVED * SOLVED * wanted; iteration++) {
        double strength = multiply(gradient, b, true, r);
        if (strength <= SOLVED * SOLVED * left)
            break;
        for (size_t p = 0; p < b->point_count; p++)
            direction[p] = gradient[p] + strength / before * direction[p];
        before = strength;
        double squared = multiply(effect, b, false, direction), along = 0;
        for (size_t d = 0; d < b->drag_count; d++)
            along += effect[d] * r[d];
        if (!(along > 0 && squared > 0))
            break;
        for (size_t p = 0; p < b->point_count; p++)
            x[p] += along / squared * direction[p];
        left = 0;
        for (size_t d = 0; d < b->drag_count; d++) {
            r[d] -= along / squared * effect[d];
            left += r[d] * r[d];
        }
    }
    free(effect);
    free(direction);
    free(gradient);
}

void lattice_drag(lattice *l, const drag *drags, size_t count)
{
    weight_matrix b = {.drag_count = count, .point_count = lattice_point_count(l)};
    fem_vec3 *wanted = FEM_NEW(fem_vec3, count);
    for (uint32_t d = 0; d < count; d++) {
        lattice_sample sample;
        if (drags[d].weight == 0 || !lattice_locate(l, drags[d].from, &sample))
            continue;
        add_row(&b, l, &sample, d, drags[d].weight);
        wanted[d] = fem_add_scaled(fem_sub(drags[d].to, drags[d].from), -drags[d].weight,
                                   lattice_shift(l, &sample, NULL));
    }
    for (int a = 0; a < 3 && b.entries.count > 0; a++) {
        double *change = FEM_NEW(double, b.point_count), *rest = FEM_NEW(double, count);
        for (size_t d = 0; d < count; d++)
            rest[d] = wanted[d].at[a];
        solve(change, &b, rest);
        for (size_t p = 0; p < b.point_count; p++)
            l->shifts[p].at[a] += change[l->welds[p]];
        free(rest);
        free(change);
    }
    lattice_update(l);
    free(wanted);
    free(b.entries.items);
}
