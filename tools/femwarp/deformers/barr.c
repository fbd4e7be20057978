#include "deformers/deformer.h"

#include "text/keywords.h"

#include <string.h>

typedef struct {
    int along, across[2]; /* axes; a bend is towards the first across */
    double rate;          /* [rad/m], or [1/m] for a taper */
    double from, to;      /* where along the axis it acts; beyond, the shape follows rigidly [m] */
} barr;

/* Signed length of the deforming interval between the origin and `at` [m]. */
static double run_of(const barr *b, double at, bool *within)
{
    *within = at >= b->from && at <= b->to;
    return fem_clamp(at, b->from, b->to) - fem_clamp(0, b->from, b->to);
}

static fem_vec3 twist(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    const barr *b = self;
    const int i = b->across[0], j = b->across[1];
    bool within;
    double rate = amount * b->rate, angle = rate * run_of(b, point.at[b->along], &within);
    double c = cos(angle), s = sin(angle);
    fem_vec3 moved = point;
    moved.at[i] = c * point.at[i] - s * point.at[j];
    moved.at[j] = s * point.at[i] + c * point.at[j];
    if (jacobian) {
        *jacobian = fem_mat_identity();
        jacobian->row[i].at[i] = jacobian->row[j].at[j] = c;
        jacobian->row[i].at[j] = -s;
        jacobian->row[j].at[i] = s;
        jacobian->row[i].at[b->along] = within ? -rate * moved.at[j] : 0;
        jacobian->row[j].at[b->along] = within ? rate * moved.at[i] : 0;
    }
    return moved;
}

/* The axis becomes an arc of radius 1 / k and keeps its length; sections stay square to it. */
static fem_vec3 bend(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    const barr *b = self;
    const int i = b->along, j = b->across[0];
    bool within;
    double k = amount * b->rate, run = run_of(b, point.at[i], &within), angle = k * run;
    double c = cos(angle), s = sin(angle), half = sin(angle / 2);
    double beyond = point.at[i] - fem_clamp(point.at[i], b->from, b->to), off = point.at[j];
    fem_vec3 moved = point;
    if (angle != 0) {
        moved.at[i] = fem_clamp(0, b->from, b->to) + s / k - s * off + c * beyond;
        moved.at[j] = 2 * half * half / k + c * off + s * beyond;
    }
    if (jacobian) {
        double stretch = within ? 1 - k * off : 1;
        *jacobian = fem_mat_identity();
        jacobian->row[i].at[i] = c * stretch;
        jacobian->row[j].at[i] = s * stretch;
        jacobian->row[i].at[j] = -s;
        jacobian->row[j].at[j] = c;
    }
    return moved;
}

static fem_vec3 taper(const void *self, fem_vec3 point, double amount, fem_mat3 *jacobian)
{
    const barr *b = self;
    bool within;
    double rate = amount * b->rate;
    double scale = fem_max(1 + rate * run_of(b, point.at[b->along], &within), 0);
    if (jacobian)
        *jacobian = fem_mat_identity();
    for (int side = 0; side < 2; side++) {
        int i = b->across[side];
        if (jacobian) {
            jacobian->row[i].at[i] = scale;
            jacobian->row[i].at[b->along] = within && scale > 0 ? rate * point.at[i] : 0;
        }
        point.at[i] *= scale;
    }
    return point;
}

static const deformer_kind TWIST = {.move = twist, .release = free, .name = "twist"};
static const deformer_kind BEND = {.move = bend, .release = free, .name = "bend"};
static const deformer_kind TAPER = {.move = taper, .release = free, .name = "taper"};

static fem_status parse(deformer *d, const deformer_kind *kind, const char *text,
                        const char *example, fem_error *err)
{
    barr b = {.along = axis_at(text)};
    if (b.along < 0 || !text[1])
        return fem_fail(err, FEM_USAGE, "expected x, y or z and then a rate, such as %s", example);
    text += 2;
    b.across[0] = (b.along + 1) % 3;
    b.across[1] = (b.along + 2) % 3;
    if (kind == &BEND) {
        bool given = axis_at(text) >= 0 && text[1];
        b.across[0] = given ? axis_at(text) : b.along != 1;
        text += given ? 2 : 0;
        if (b.across[0] == b.along)
            return fem_fail(err, FEM_USAGE, "an axis cannot bend towards itself");
    }
    double numbers[3] = {0, -HUGE_VAL, HUGE_VAL};
    if (!fem_parse_numbers(numbers, strchr(text, ',') ? 3 : 1, text, strlen(text)))
        return fem_fail(err, FEM_USAGE,
                        "expected a rate, and then nothing or FROM,TO, such as %s or %s,0,0.5",
                        example, example);
    if (numbers[1] >= numbers[2])
        return fem_fail(err, FEM_USAGE, "FROM must be less than TO");
    b.rate = kind == &TAPER ? numbers[0] : numbers[0] * FEM_PI / 180;
    b.from = numbers[1];
    b.to = numbers[2];
    d->kind = kind;
    d->self = fem_copy(&b, 1, sizeof b);
    return FEM_OK;
}

fem_status twist_parse(deformer *d, const char *text, fem_error *err)
{
    return parse(d, &TWIST, text, "y,90", err);
}

fem_status bend_parse(deformer *d, const char *text, fem_error *err)
{
    return parse(d, &BEND, text, "y,x,90", err);
}

fem_status taper_parse(deformer *d, const char *text, fem_error *err)
{
    return parse(d, &TAPER, text, "y,-0.5", err);
}
