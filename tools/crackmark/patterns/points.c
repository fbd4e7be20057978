/* A crack from unordered points. If they are collinear or all on one side of the body, they are a
 * polyline. Otherwise the crack is a height field over their least-squares plane. */
#include "table/points.h"
#include "base/sets.h"
#include "patterns/line.h"

static const double IN_A_ROW = 0.15; /* RMS distance from a line [mesh spacings] */
static const double ONE_SIDE = 0.7;  /* length of the mean unit normal: an arc of 160 degrees */
static const double FLAT = 1e-3;     /* RMS distance from a plane [mesh spacings] */
enum { MAX_POINTS = 20000, MAX_KNOTS = 48, DIRECTIONS = 32 };

/* The crack's extent: a discrete oriented polytope round the points, plus a margin. */
typedef struct {
    fem_vec3 normals[DIRECTIONS];
    double limits[DIRECTIONS];
} outline;

typedef struct {
    const fem_vec3 *points;
    size_t count;
    fem_vec3 mean, deviations;
    fem_mat3 axes;
} point_fit;

static fem_status parse(pattern_spec *spec, fem_error *err)
{
    fem_coordinates xyz = {0};
    fem_status status = fem_coordinates_read(&xyz, spec->text, "xyz", HUGE_VAL, err);
    for (size_t i = 0; i + 3 <= xyz.count; i += 3)
        FEM_PUSH(spec->points, fem_vec(xyz.items[i], xyz.items[i + 1], xyz.items[i + 2]));
    free(xyz.items);
    if (status == FEM_OK && (spec->points.count == 0 || spec->points.count > MAX_POINTS))
        return fem_fail(err, FEM_BAD_INPUT, "it lists %zu points: give 1 to %d, as x y z a line",
                        spec->points.count, MAX_POINTS);
    return status;
}

static void generate_line(pattern_job *job, const point_fit *fit)
{
    uint64_t *keys = FEM_NEW(uint64_t, fit->count);
    fem_vec3 *sorted = FEM_NEW(fem_vec3, fit->count);
    for (size_t i = 0; i < fit->count; i++) {
        double along = fem_dot(fem_sub(fit->points[i], fit->mean), fit->axes.row[0]);
        keys[i] = (uint64_t)(0x1p50 + 0x1p40 * along / job->target->size);
    }
    uint32_t *order = fem_order_by_key(keys, fit->count);
    for (size_t i = 0; i < fit->count; i++)
        sorted[i] = fit->points[order[i]];
    line_generate(job, sorted, fit->count);
    free(order);
    free(sorted);
    free(keys);
}

static bool reaches(const void *extent, fem_vec3 point)
{
    const outline *shape = extent;
    for (int i = 0; i < DIRECTIONS; i++)
        if (fem_dot(shape->normals[i], point) > shape->limits[i])
            return false;
    return true;
}

static outline *outline_of(const point_fit *fit, double margin)
{
    outline *shape = FEM_NEW(outline, 1);
    for (int i = 0; i < DIRECTIONS; i++) {
        double angle = 2 * FEM_PI * i / DIRECTIONS;
        shape->normals[i] = fem_mat_apply_transposed(fit->axes, fem_vec(cos(angle), sin(angle), 0));
        shape->limits[i] = -HUGE_VAL;
        for (size_t p = 0; p < fit->count; p++)
            shape->limits[i] =
                fem_max(shape->limits[i], fem_dot(shape->normals[i], fit->points[p]) + margin);
    }
    return shape;
}

/* Shepard's interpolation, with weights of 1 / distance^4. */
static fem_vec3 surface_at(const point_fit *fit, double u, double v, double spacing)
{
    double sum = 0, height = 0;
    for (size_t p = 0; p < fit->count; p++) {
        fem_vec3 local = fem_mat_apply(fit->axes, fem_sub(fit->points[p], fit->mean));
        double du = (local.x - u) / spacing, dv = (local.y - v) / spacing;
        double square = du * du + dv * dv + FLAT;
        sum += 1 / (square * square);
        height += local.z / (square * square);
    }
    return fem_add(fit->mean, fem_mat_apply_transposed(fit->axes, fem_vec(u, v, height / sum)));
}

/* Knots about one mesh spacing apart across the points, and a distant one at each end. */
static size_t place_knots(double *knots, const point_fit *fit, int axis, const mark_target *target)
{
    double low = 0, high = 0;
    for (size_t p = 0; p < fit->count; p++) {
        double along = fem_dot(fem_sub(fit->points[p], fit->mean), fit->axes.row[axis]);
        low = fem_min(low, along);
        high = fem_max(high, along);
    }
    size_t inner = (size_t)fem_clamp(ceil((high - low) / target->spacing) + 1, 2, MAX_KNOTS);
    if (fit->deviations.z < FLAT * target->spacing)
        inner = 0;
    double far = target->reach + fem_distance(fit->mean, fem_aabb_centre(target->box));
    knots[0] = low - far;
    for (size_t i = 0; i < inner; i++)
        knots[i + 1] = low + (high - low) * (double)i / (double)(inner - 1);
    knots[inner + 1] = high + far;
    return inner + 2;
}

static void generate_height_field(pattern_job *job, const point_fit *fit)
{
    const mark_target *target = job->target;
    double us[MAX_KNOTS + 2], vs[MAX_KNOTS + 2];
    uint32_t columns = (uint32_t)place_knots(us, fit, 0, target);
    uint32_t rows = (uint32_t)place_knots(vs, fit, 1, target);
    crack_surface *surface = add_crack_surface(job);
    for (uint32_t i = 0; i < rows * columns; i++) {
        fem_complex_add_point(&surface->walls,
                              surface_at(fit, us[i % columns], vs[i / columns], target->spacing));
        if (i % columns > 0 && i / columns > 0)
            add_wall_quad(&surface->walls, (uint32_t[]){i - columns - 1, i - columns, i, i - 1}, 0,
                          1);
    }
    /* The margin is about half the distance between points. */
    double share = 2 * sqrt(fit->deviations.x * fit->deviations.y / (double)fit->count);
    surface->reaches = reaches;
    surface->extent = outline_of(
        fit, job->spec->modified & HAS_DEPTH ? job->spec->depth : fem_max(share, target->spacing));
}

static void generate(pattern_job *job)
{
    const mark_target *target = job->target;
    point_fit fit = {.points = job->spec->points.items, .count = job->spec->points.count};
    if (!points_are_near(target, fit.points, fit.count))
        return;
    fit.mean = principal_axes(&fit.axes, &fit.deviations, fit.points, fit.count);
    if ((job->spec->modified & HAS_TOWARD) || fit.deviations.y < IN_A_ROW * target->spacing ||
        fem_length(mean_inward_normal(target, fit.points, fit.count)) > ONE_SIDE)
        generate_line(job, &fit);
    else
        generate_height_field(job, &fit);
}

const pattern_kind POINTS_PATTERN = {"points", HAS_TOWARD | HAS_DEPTH, 0.6, parse,
                                     .generate = generate};
