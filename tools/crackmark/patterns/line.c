#include "patterns/line.h"

#include "geometry/triangle_bvh.h"

#include <string.h>

static const double ON_SURFACE = 0.6;  /* depth that counts as 0 [mesh spacings] */
static const double OVERRUN = 0.75;    /* past the ends of the line [mesh spacings] */
static const double CLEAR_MEAN = 0.25; /* least usable length of a mean unit normal */
static const double SAME_POINT = 1e-3; /* [mesh spacings] */
static const double FARTHEST = 10;     /* [body diagonals] */
enum { SAMPLES_PER_SEGMENT = 8 };

typedef struct {
    fem_vec3 inward;
    double depth, overrun;
    size_t count;
    fem_vec3 points[];
} line_cut;

fem_vec3 mean_inward_normal(const mark_target *target, const fem_vec3 *points, size_t count)
{
    fem_triangle_bvh bvh = fem_triangle_bvh_build(FEM_TRIANGLES_OF(target->collision_mesh));
    fem_vec3 mean = fem_vec(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        fem_hit hit = fem_closest_point(&bvh, points[i], HUGE_VAL);
        if (hit.triangle != FEM_NONE &&
            (hit.distance < ON_SURFACE * target->spacing || !fem_is_inside(&bvh, points[i])))
            mean = fem_add_scaled(mean, -1 / (double)count,
                                  fem_unit(fem_triangle_area(&bvh.mesh, hit.triangle)));
    }
    fem_triangle_bvh_free(&bvh);
    return mean;
}

bool points_are_near(const mark_target *target, const fem_vec3 *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fem_distance(points[i], fem_aabb_centre(target->box)) < FARTHEST * target->size))
            return false;
    return true;
}

/* The body's thinnest principal axis, made perpendicular to `way`. */
static fem_vec3 thinnest_across(const mark_target *target, fem_vec3 way)
{
    fem_vec3 thinnest = reject(target->axes.row[2], way);
    return fem_unit(fem_length(thinnest) > 0.5 ? thinnest : reject(target->axes.row[1], way));
}

static fem_vec3 find_inward(const mark_target *target, const fem_vec3 *points, size_t count)
{
    size_t sample_count = SAMPLES_PER_SEGMENT * (count - 1) + 1;
    fem_vec3 *samples = FEM_NEW(fem_vec3, sample_count), deviations;
    fem_mat3 axes;
    for (size_t i = 0; i < sample_count; i++) {
        size_t from = i / SAMPLES_PER_SEGMENT, to = FEM_MIN(from + 1, count - 1);
        double along = (double)(i % SAMPLES_PER_SEGMENT) / SAMPLES_PER_SEGMENT;
        samples[i] = fem_add_scaled(points[from], along, fem_sub(points[to], points[from]));
    }
    principal_axes(&axes, &deviations, samples, sample_count);
    fem_vec3 way = deviations.x > SAME_POINT * target->spacing ? axes.row[0] : fem_vec(0, 0, 0);
    fem_vec3 inward = reject(mean_inward_normal(target, samples, sample_count), way);
    free(samples);
    return fem_length(inward) > CLEAR_MEAN ? fem_unit(inward) : thinnest_across(target, way);
}

/* Distance of the point from the line along `inward` [m]; HUGE_VAL if it is not under the line. */
static double depth_under(const line_cut *cut, fem_vec3 point)
{
    double least = HUGE_VAL;
    for (size_t i = 0; i == 0 || i + 1 < cut->count; i++) {
        fem_vec3 step = fem_sub(cut->points[FEM_MIN(i + 1, cut->count - 1)], cut->points[i]);
        fem_vec3 arm = fem_sub(point, cut->points[i]), level = reject(step, cut->inward);
        double square = fem_dot(level, level);
        arm = fem_add_scaled(arm, square > 0 ? -fem_clamp(fem_dot(arm, level) / square, 0, 1) : 0,
                             step);
        if (fem_length(reject(arm, cut->inward)) <= cut->overrun)
            least = fem_min(least, fabs(fem_dot(arm, cut->inward)));
    }
    return least;
}

static bool reaches(const void *extent, fem_vec3 point)
{
    return depth_under(extent, point) <= ((const line_cut *)extent)->depth;
}

static double half_way(const line_cut *cut, const mark_target *target)
{
    double shallowest = HUGE_VAL, deepest = 0;
    for (size_t t = 0; t < target->count; t++) {
        double depth = depth_under(cut, target->centres[t]);
        shallowest = fem_min(shallowest, depth);
        deepest = depth < HUGE_VAL ? fem_max(deepest, depth) : deepest;
    }
    double half = fem_min(deepest, (shallowest + deepest) / 2);
    return target->mesh.face_count ? half + target->spacing : half; /* right through a shell */
}

/* Projects the polyline along `inward`, dropping repeated points. */
static size_t flatten(fem_vec3 *flat, const line_cut *cut, double tolerance)
{
    size_t count = 0;
    for (size_t i = 0; i < cut->count; i++) {
        flat[count] = reject(cut->points[i], cut->inward);
        count += count == 0 || fem_distance(flat[count], flat[count - 1]) > tolerance;
    }
    return count;
}

/* Extrudes the polyline along `inward`. An open one is extended past the body, in directions taken
 * from its middle, so that noise at an end does not steer them. */
static void extrude_line(fem_complex *walls, const mark_target *target, const line_cut *cut)
{
    fem_vec3 *path = FEM_NEW(fem_vec3, cut->count + 2), *flat = path + 1;
    size_t count = flatten(flat, cut, SAME_POINT * target->spacing), inset = (count + 1) / 2;
    bool closed =
        count > 3 && fem_distance(flat[0], flat[count - 1]) <= SAME_POINT * target->spacing;
    fem_vec3 back = thinnest_across(target, cut->inward), forth = fem_scale(back, -1);
    if (count > 1) {
        back = fem_unit(fem_sub(flat[0], flat[inset]));
        forth = fem_unit(fem_sub(flat[count - 1], flat[count - 1 - inset]));
    }
    double far = target->reach + FARTHEST * target->size;
    path[0] = fem_add_scaled(flat[0], far, back);
    path[count + 1] = fem_add_scaled(flat[count - 1], far, forth);
    size_t first = closed, end = closed ? count : count + 2;
    uint32_t start = add_wall_edge(walls, target, path[first], cut->inward), last = start;
    for (size_t i = first + 1; i < end; i++) {
        uint32_t edge = add_wall_edge(walls, target, path[i], cut->inward);
        add_wall_between(walls, last, edge, 0, 1);
        last = edge;
    }
    if (closed)
        add_wall_between(walls, last, start, 0, 1);
    free(path);
}

void line_generate(pattern_job *job, const fem_vec3 *points, size_t count)
{
    const pattern_spec *spec = job->spec;
    const mark_target *target = job->target;
    line_cut *cut = fem_alloc(1, sizeof(line_cut) + count * sizeof(fem_vec3));
    memcpy(cut->points, points, count * sizeof(fem_vec3));
    cut->count = count;
    cut->overrun = OVERRUN * target->spacing;
    cut->inward = spec->modified & HAS_TOWARD ? spec->toward : find_inward(target, points, count);
    cut->depth = spec->modified & HAS_DEPTH ? spec->depth : half_way(cut, target);
    crack_surface *surface = add_crack_surface(job);
    surface->reaches = reaches;
    surface->extent = cut;
    extrude_line(&surface->walls, target, cut);
}

static fem_status parse(pattern_spec *spec, fem_error *err)
{
    size_t count = 1;
    for (const char *c = spec->text; *c; c++)
        count += *c == ',';
    double *numbers = FEM_NEW(double, count);
    bool good = count >= 6 && count % 3 == 0 &&
                fem_parse_numbers(numbers, count, spec->text, strlen(spec->text));
    for (size_t i = 0; good && i < count; i += 3)
        FEM_PUSH(spec->points, fem_vec(numbers[i], numbers[i + 1], numbers[i + 2]));
    free(numbers);
    return good ? FEM_OK : fem_fail(err, FEM_USAGE, "expected two or more points: x,y,z,x,y,z,...");
}

static void generate(pattern_job *job)
{
    if (points_are_near(job->target, job->spec->points.items, job->spec->points.count))
        line_generate(job, job->spec->points.items, job->spec->points.count);
}

const pattern_kind LINE_PATTERN = {"line", HAS_TOWARD | HAS_DEPTH, 0.6, parse,
                                   .generate = generate};
