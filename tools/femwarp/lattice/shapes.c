#include "lattice/lattice.h"

#include "text/keywords.h"
#include "tool/options.h"

#include <string.h>

static const double THINNEST = 0.05; /* of the longest side, for a flat model */

static const struct {
    const char *name;
    basis basis;
    size_t counts[3];
} SHAPES[] = {[SHAPE_BOX] = {"box", BERNSTEIN, {4, 4, 4}},
              [SHAPE_CYLINDER] = {"cylinder", BSPLINE, {3, 8, 5}},
              [SHAPE_SPHERE] = {"sphere", BSPLINE, {3, 8, 7}},
              [SHAPE_FREE] = {"free", BSPLINE, {4, 4, 4}}};

static bool is_round(const lattice *l)
{
    return l->shape == SHAPE_CYLINDER || l->shape == SHAPE_SPHERE;
}

fem_status lattice_check_counts(lattice *l, fem_error *err)
{
    for (int a = 0; a < 3; a++) {
        if (l->shape != SHAPE_FREE && l->closed[a] && !(is_round(l) && a == 1))
            return fem_fail(err, FEM_BAD_INPUT, "a %s cannot be closed along %c",
                            SHAPES[l->shape].name, 'i' + a);
        l->closed[a] |= is_round(l) && a == 1;
        size_t least = l->closed[a] || (l->shape == SHAPE_SPHERE && a == 2) ? 3 : 2;
        if (l->counts[a] < least || l->counts[a] > MAX_ROW_POINTS)
            return fem_fail(err, FEM_BAD_INPUT, "expected %zu to %d points along %c", least,
                            MAX_ROW_POINTS, 'i' + a);
    }
    return FEM_OK;
}

/* A round lattice runs out from the axis, round it, and along it. */
static fem_vec3 rest_point(const lattice *l, fem_vec3 u)
{
    fem_vec3 point = l->centre;
    if (!is_round(l)) {
        for (int a = 0; a < 3; a++)
            point.at[a] = (1 - u.at[a]) * l->box.low.at[a] + u.at[a] * l->box.high.at[a];
        return point;
    }
    double out = u.x * l->radius, along = (u.z - 0.5) * l->length;
    if (l->shape == SHAPE_SPHERE) {
        along = -out * cos(FEM_PI * u.z);
        out *= sin(FEM_PI * u.z);
    }
    point.at[l->axis] += along;
    point.at[(l->axis + 1) % 3] += out * cos(2 * FEM_PI * u.y);
    point.at[(l->axis + 2) % 3] += out * sin(2 * FEM_PI * u.y);
    return point;
}

void lattice_lay_out(lattice *l)
{
    size_t count = lattice_point_count(l);
    l->rest = FEM_NEW(fem_vec3, count);
    l->shifts = FEM_NEW(fem_vec3, count);
    for (size_t p = 0; p < count; p++) {
        fem_vec3 u;
        for (int a = 0; a < 3; a++)
            u.at[a] = (double)lattice_coordinate(l, p, a) / (double)(l->counts[a] - !l->closed[a]);
        l->rest[p] = rest_point(l, u);
    }
}

fem_status lattice_parse_shape(lattice *l, const char *text, fem_error *err)
{
    size_t row = 0, length = strcspn(text, ",");
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    FEM_TRY(FEM_CHOOSE(&row, name, SHAPES, err));
    *l = (lattice){.basis = SHAPES[row].basis, .shape = (lattice_shape)row, .axis = 1};
    memcpy(l->counts, SHAPES[row].counts, sizeof l->counts);
    text += length;
    if (is_round(l) && text[0] && axis_at(text + 1) >= 0) {
        l->axis = axis_at(text + 1);
        text += 2;
    }
    double counts[3] = {0};
    if (text[0] && !fem_parse_numbers(counts, 3, text + 1, strlen(text + 1)))
        return fem_fail(err, FEM_USAGE, "expected three counts after the shape, such as box,4,6,4");
    for (int a = 0; text[0] && a < 3; a++)
        l->counts[a] = counts[a] == floor(counts[a]) ? (size_t)fem_clamp(counts[a], 0, 1e6) : 0;
    return lattice_check_counts(l, err) == FEM_OK ? FEM_OK : FEM_USAGE;
}

/* A lower bound on the radius of a ring's B-spline, over that of its control points. */
static double ring_reach(double point_count)
{
    return (2 + cos(2 * FEM_PI / point_count)) / 3 * 0.98;
}

void lattice_fit(lattice *l, const fem_vec3 *points, size_t count)
{
    fem_aabb bounds = fem_aabb_of(points, count);
    fem_vec3 size = fem_aabb_size(bounds);
    double longest = fem_max(fem_aabb_longest_side(bounds), 1e-9);
    double unit = pow(10, floor(log10(longest)) - 2);
    for (int a = 0; a < 3; a++) {
        double cells = (double)l->counts[is_round(l) ? 2 : a] - 1;
        l->centre.at[a] = unit * round(fem_aabb_centre(bounds).at[a] / unit);
        double half = unit * cells *
                      ceil((fem_max(size.at[a], THINNEST * longest) / 2 + unit) / (unit * cells));
        l->box.low.at[a] = l->centre.at[a] - half;
        l->box.high.at[a] = l->centre.at[a] + half;
    }
    l->length = fem_aabb_size(l->box).at[l->axis];
    l->radius = THINNEST * longest;
    for (size_t p = 0; is_round(l) && p < count; p++) {
        fem_vec3 arm = fem_sub(points[p], l->centre);
        arm.at[l->axis] *= l->shape == SHAPE_SPHERE;
        l->radius = fem_max(l->radius, fem_length(arm));
    }
    l->radius /= ring_reach((double)l->counts[1]);
    if (l->shape == SHAPE_SPHERE)
        l->radius /= ring_reach(2 * (double)l->counts[2] - 2);
    l->radius = unit * ceil(l->radius / unit);
    lattice_lay_out(l);
}

void lattice_fit_within(lattice *l, fem_aabb bounds)
{
    fem_vec3 size = fem_aabb_size(bounds);
    l->local = true;
    l->box = bounds;
    l->centre = fem_aabb_centre(bounds);
    l->length = size.at[l->axis];
    l->radius = fem_min(size.at[(l->axis + 1) % 3], size.at[(l->axis + 2) % 3]) / 2;
    if (l->shape == SHAPE_SPHERE)
        l->radius = fem_min(l->radius, l->length / 2);
    lattice_lay_out(l);
}
