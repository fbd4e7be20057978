#include "deformers/curve.h"

enum { CHORDS_PER_SPAN = 16, MAX_ITERATIONS = 60 };

size_t curve_span_count(const curve *c)
{
    return c->closed || c->points.count == 1 ? c->points.count : c->points.count - 1;
}

/* Control point `index`, extrapolated linearly beyond an open end. */
static fem_vec3 knot(const curve *c, long index)
{
    const fem_vec3 *points = c->points.items;
    long count = (long)c->points.count;
    if (c->closed || count == 1)
        return points[(index + count) % count];
    if (index < 0)
        return fem_sub(fem_scale(points[0], 2), points[1]);
    if (index >= count)
        return fem_sub(fem_scale(points[count - 1], 2), points[count - 2]);
    return points[index];
}

curve_sample curve_at(const curve *c, double t)
{
    double spans = (double)curve_span_count(c), x = (c->closed ? t - floor(t) : t) * spans;
    long span = (long)fem_clamp(x, 0, spans - 1);
    x -= (double)span;
    fem_vec3 start = knot(c, span), end = knot(c, span + 1), chord = fem_sub(end, start);
    fem_vec3 first = fem_scale(fem_sub(end, knot(c, span - 1)), 0.5);
    fem_vec3 last = fem_scale(fem_sub(knot(c, span + 2), start), 0.5);
    /* start + first x + second x^2 + third x^3 */
    fem_vec3 third = fem_add_scaled(fem_add(first, last), -2, chord);
    fem_vec3 second = fem_sub(fem_sub(chord, first), third);
    fem_vec3 slope = fem_add_scaled(first, x, fem_add_scaled(fem_scale(second, 2), 3 * x, third));
    return (curve_sample){
        fem_add_scaled(start, x, fem_add_scaled(first, x, fem_add_scaled(second, x, third))),
        fem_scale(slope, spans),
        fem_scale(fem_add_scaled(second, 3 * x, third), 2 * spans * spans)};
}

void curve_index(curve *c)
{
    size_t count = c->chord_count = CHORDS_PER_SPAN * curve_span_count(c);
    c->samples = FEM_NEW(fem_vec3, count + 1);
    for (size_t i = 0; i <= count; i++) {
        curve_sample sample = curve_at(c, (double)i / (double)count);
        c->samples[i] = sample.point;
        c->sag = fem_max(c->sag, fem_length(sample.bend) / (4 * (double)count * (double)count));
    }
    fem_aabb *boxes = FEM_NEW(fem_aabb, count);
    for (size_t i = 0; i < count; i++)
        boxes[i] = fem_aabb_of(c->samples + i, 2);
    c->bvh = fem_bvh_build(boxes, count);
    free(boxes);
}

static double chord_gap_squared(const void *context, uint32_t chord, fem_vec3 point)
{
    const fem_vec3 *ends = ((const curve *)context)->samples + chord;
    fem_vec3 along = fem_sub(ends[1], ends[0]), arm = fem_sub(point, ends[0]);
    double share = fem_clamp(fem_dot(arm, along) / fem_max(fem_dot(along, along), 1e-300), 0, 1);
    fem_vec3 gap = fem_add_scaled(arm, -share, along);
    return fem_dot(gap, gap);
}

/* Newton's method on d|C(t) - point|^2 / dt = 0, bracketed near the nearest chord. */
bool curve_nearest(const curve *c, fem_vec3 point, double reach, double *t)
{
    uint32_t chord = fem_bvh_nearest(&c->bvh, point, reach + c->sag, chord_gap_squared, c);
    if (chord == FEM_NONE)
        return false;
    double width = 1 / (double)c->chord_count;
    *t = (chord + 0.5) * width;
    double low = *t - 2.5 * width, high = *t + 2.5 * width;
    if (!c->closed) {
        low = fem_max(low, 0);
        high = fem_min(high, 1);
    }
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        curve_sample sample = curve_at(c, *t);
        fem_vec3 gap = fem_sub(sample.point, point);
        double slope = fem_dot(gap, sample.tangent);
        double curvature = fem_dot(sample.tangent, sample.tangent) + fem_dot(gap, sample.bend);
        *(slope > 0 ? &high : &low) = *t;
        double next = fem_clamp(*t - slope / fem_max(curvature, 1e-300), low, high);
        if (fabs(next - *t) < 1e-11 * width)
            break;
        *t = iteration > 0 && (next == low || next == high) && next != 0 && next != 1
                 ? (low + high) / 2
                 : next;
    }
    return true;
}

void curve_free(curve *c)
{
    free(c->points.items);
    free(c->samples);
    fem_bvh_free(&c->bvh);
    *c = (curve){0};
}
