#include "lattice/lattice.h"

#include "geometry/weld.h"

static const double FADE = 0.2; /* width in u over which a local lattice's border fades */
static const double SAME_PLACE = 1e-7, FOUND = 1e-13; /* of its size */
static const double FLAT = 1e-12;                     /* of its size cubed */
/* Limits on a Newton step: in turns of a ring, and as a share of the way to a degenerate side. */
static const double WIDEST_TURN = 0.125, APPROACH = 0.75;
enum { MIN_SEEDS = 8, MAX_ITERATIONS = 60, MAX_HALVINGS = 12 };

static void weigh(row_weights rows[3], const lattice *l, fem_vec3 u)
{
    for (int a = 0; a < 3; a++)
        basis_weights(&rows[a], l->basis, l->counts[a], l->closed[a], u.at[a]);
}

/* The weighted sum of values at the points. Row a of `slopes` is its derivative along axis a. */
static fem_vec3 blend(const lattice *l, const row_weights rows[3], const fem_vec3 *values,
                      fem_mat3 *slopes)
{
    fem_vec3 sum = {0}, di = {0}, dj = {0}, dk = {0};
    for (size_t k = 0; k < rows[2].count; k++) {
        fem_vec3 layer = {0}, layer_di = {0}, layer_dj = {0};
        for (size_t j = 0; j < rows[1].count; j++) {
            const fem_vec3 *row =
                values + l->counts[0] * (rows[1].points[j] + l->counts[1] * rows[2].points[k]);
            fem_vec3 line = {0}, line_di = {0};
            for (size_t i = 0; i < rows[0].count; i++) {
                line = fem_add_scaled(line, rows[0].values[i], row[rows[0].points[i]]);
                line_di = fem_add_scaled(line_di, rows[0].slopes[i], row[rows[0].points[i]]);
            }
            layer = fem_add_scaled(layer, rows[1].values[j], line);
            layer_di = fem_add_scaled(layer_di, rows[1].values[j], line_di);
            layer_dj = fem_add_scaled(layer_dj, rows[1].slopes[j], line);
        }
        sum = fem_add_scaled(sum, rows[2].values[k], layer);
        di = fem_add_scaled(di, rows[2].values[k], layer_di);
        dj = fem_add_scaled(dj, rows[2].values[k], layer_dj);
        dk = fem_add_scaled(dk, rows[2].slopes[k], layer);
    }
    *slopes = fem_mat_rows(di, dj, dk);
    return sum;
}

static void find_welds(lattice *l)
{
    size_t count = lattice_point_count(l), place_count = 0;
    l->welds =
        fem_weld(l->rest, count, l->shape == SHAPE_BOX ? 0 : SAME_PLACE * l->size, &place_count);
    uint32_t *firsts = FEM_NEW(uint32_t, place_count);
    for (size_t p = count; p-- > 0;)
        firsts[l->welds[p]] = (uint32_t)p;
    for (size_t p = 0; p < count; p++)
        l->welds[p] = firsts[l->welds[p]];
    free(firsts);
}

/* Whether all rows of a side that run along one axis are single points. */
static bool is_degenerate(const lattice *l, int axis, size_t rank, int along)
{
    for (size_t p = 0; p < lattice_point_count(l); p++)
        if (lattice_coordinate(l, p, axis) == rank && lattice_coordinate(l, p, along) > 0 &&
            l->welds[p] != l->welds[p - lattice_stride(l, along)])
            return false;
    return true;
}

static void find_border(lattice *l)
{
    l->on_border = FEM_NEW(bool, lattice_point_count(l));
    for (int a = 0; a < 3; a++)
        for (size_t end = 0; end < 2 && !l->closed[a]; end++) {
            size_t rank = end * (l->counts[a] - 1);
            l->degenerate[a][end] =
                is_degenerate(l, a, rank, (a + 1) % 3) || is_degenerate(l, a, rank, (a + 2) % 3);
            for (size_t p = 0; !l->degenerate[a][end] && p < lattice_point_count(l); p++)
                l->on_border[p] |= lattice_coordinate(l, p, a) == rank;
        }
}

static bool place_seeds(lattice *l)
{
    size_t counts[3], right_handed = 0, left_handed = 0;
    for (int a = 0; a < 3; a++)
        counts[a] = FEM_MAX(2 * l->counts[a], (size_t)MIN_SEEDS);
    l->seed_count = counts[0] * counts[1] * counts[2];
    l->seeds = FEM_NEW(fem_vec3, l->seed_count);
    l->seed_points = FEM_NEW(fem_vec3, l->seed_count);
    fem_aabb *boxes = FEM_NEW(fem_aabb, l->seed_count);
    for (size_t s = 0; s < l->seed_count; s++) {
        for (size_t a = 0, left = s; a < 3; left /= counts[a++])
            l->seeds[s].at[a] = ((double)(left % counts[a]) + 0.5) / (double)counts[a];
        row_weights rows[3];
        fem_mat3 slopes;
        weigh(rows, l, l->seeds[s]);
        l->seed_points[s] = boxes[s].low = boxes[s].high = blend(l, rows, l->rest, &slopes);
        right_handed += fem_mat_det(slopes) > FLAT * pow(l->size, 3);
        left_handed += fem_mat_det(slopes) < -FLAT * pow(l->size, 3);
    }
    l->seed_bvh = fem_bvh_build(boxes, l->seed_count);
    free(boxes);
    return right_handed == l->seed_count || left_handed == l->seed_count;
}

bool lattice_index(lattice *l)
{
    l->size = fem_aabb_diagonal(fem_aabb_of(l->rest, lattice_point_count(l)));
    find_welds(l);
    find_border(l);
    return l->shape == SHAPE_BOX || place_seeds(l);
}

void lattice_update(lattice *l)
{
    size_t count = lattice_point_count(l);
    fem_vec3 *sums = FEM_NEW(fem_vec3, count);
    double *movers = FEM_NEW(double, count);
    for (size_t p = 0; p < count; p++) {
        sums[l->welds[p]] = fem_add(sums[l->welds[p]], l->shifts[p]);
        movers[l->welds[p]] += fem_length(l->shifts[p]) > 0;
    }
    free(l->full);
    free(l->fading);
    l->full = FEM_NEW(fem_vec3, count);
    l->fading = NULL;
    for (size_t p = 0; p < count; p++) {
        if (movers[l->welds[p]] == 0)
            continue;
        l->shifts[p] = fem_scale(sums[l->welds[p]], 1 / movers[l->welds[p]]);
        bool fades = l->local && l->on_border[p];
        if (fades && !l->fading)
            l->fading = FEM_NEW(fem_vec3, count);
        (fades ? l->fading : l->full)[p] = l->shifts[p];
    }
    free(movers);
    free(sums);
}

static double seed_gap_squared(const void *points, uint32_t seed, fem_vec3 point)
{
    fem_vec3 gap = fem_sub(((const fem_vec3 *)points)[seed], point);
    return fem_dot(gap, gap);
}

typedef struct {
    fem_vec3 u, miss;
    fem_mat3 slopes;
} guess;

static guess try_at(const lattice *l, fem_vec3 u, fem_vec3 point)
{
    guess g = {.u = u};
    row_weights rows[3];
    weigh(rows, l, u);
    g.miss = fem_sub(point, blend(l, rows, l->rest, &g.slopes));
    return g;
}

/* Near a degenerate side the Jacobian is nearly singular, and beyond it the lattice is inverted. */
static fem_vec3 limit_step(const lattice *l, fem_vec3 u, fem_vec3 step)
{
    for (int a = 0; a < 3; a++) {
        double most = l->closed[a] ? WIDEST_TURN : HUGE_VAL;
        step.at[a] = fem_clamp(step.at[a], l->degenerate[a][0] ? -APPROACH * u.at[a] : -most,
                               l->degenerate[a][1] ? APPROACH * (1 - u.at[a]) : most);
    }
    return step;
}

/* Finds u by damped Newton from the nearest seed. Returns whether it converged. */
static bool search(const lattice *l, fem_vec3 point, guess *best)
{
    uint32_t seed =
        fem_bvh_nearest(&l->seed_bvh, point, HUGE_VAL, seed_gap_squared, l->seed_points);
    *best = try_at(l, l->seeds[seed == FEM_NONE ? 0 : seed], point);
    double enough = FOUND * (l->size + fem_length(point) / 100);
    for (int iteration = 0; iteration < MAX_ITERATIONS && fem_length(best->miss) > enough;
         iteration++) {
        fem_vec3 step = limit_step(
            l, best->u, fem_mat_apply_transposed(fem_mat_inverse(best->slopes), best->miss));
        bool better = false;
        for (int halving = 0; !better && halving < MAX_HALVINGS; halving++) {
            guess next = try_at(l, fem_add_scaled(best->u, ldexp(1, -halving), step), point);
            better = fem_length(next.miss) < fem_length(best->miss);
            if (better)
                *best = next;
        }
        if (!better)
            break;
    }
    return fem_length(best->miss) < SAME_PLACE * l->size;
}

/* Returns whether u is inside. */
static bool set_window(lattice_sample *sample, const lattice *l, fem_vec3 u)
{
    double shares[3] = {1, 1, 1}, slopes[3] = {0};
    for (int a = 0; a < 3; a++) {
        bool high = u.at[a] > 0.5;
        double depth = high ? 1 - u.at[a] : u.at[a];
        if (l->closed[a] || l->degenerate[a][high])
            continue;
        if (!(depth > 0))
            return false;
        shares[a] = smootherstep(depth / FADE, &slopes[a]);
        slopes[a] /= high ? -FADE : FADE;
    }
    sample->window = shares[0] * shares[1] * shares[2];
    for (int a = 0; a < 3; a++)
        sample->window_slopes.at[a] = slopes[a] * shares[(a + 1) % 3] * shares[(a + 2) % 3];
    return true;
}

bool lattice_locate(const lattice *l, fem_vec3 point, lattice_sample *sample)
{
    guess g;
    sample->singular = false;
    if (l->shape == SHAPE_BOX) {
        sample->gradients = fem_mat_diagonal(0);
        for (int a = 0; a < 3; a++) {
            sample->gradients.row[a].at[a] = 1 / (l->box.high.at[a] - l->box.low.at[a]);
            g.u.at[a] = (point.at[a] - l->box.low.at[a]) * sample->gradients.row[a].at[a];
        }
    } else {
        if (!search(l, point, &g) && l->local)
            return false;
        sample->gradients = fem_mat_transpose(fem_mat_inverse(g.slopes));
        sample->singular = fabs(fem_mat_det(g.slopes)) < SAME_PLACE * pow(l->size, 3);
    }
    sample->window = 1;
    if (l->local && !set_window(sample, l, g.u))
        return false;
    weigh(sample->rows, l, g.u);
    return true;
}

fem_vec3 lattice_shift(const lattice *l, const lattice_sample *sample, fem_mat3 *jacobian)
{
    fem_mat3 slopes, faded_slopes;
    fem_vec3 shift = blend(l, sample->rows, l->full, &slopes);
    if (l->fading) {
        fem_vec3 faded = blend(l, sample->rows, l->fading, &faded_slopes);
        shift = fem_add_scaled(shift, sample->window, faded);
        slopes = fem_mat_add_scaled(fem_mat_add_scaled(slopes, sample->window, faded_slopes), 1,
                                    fem_mat_outer(sample->window_slopes, faded));
    }
    if (jacobian)
        *jacobian = fem_mat_mul(fem_mat_transpose(slopes), sample->gradients);
    return shift;
}

void lattice_free(lattice *l)
{
    void *arrays[] = {l->rest,  l->shifts,      l->welds, l->on_border,
                      l->seeds, l->seed_points, l->full,  l->fading};
    for (size_t i = 0; i < FEM_COUNT(arrays); i++)
        free(arrays[i]);
    fem_bvh_free(&l->seed_bvh);
    *l = (lattice){0};
}
