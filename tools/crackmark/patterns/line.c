#include "patterns/line.h"

#include "geometry/triangle_bvh.h"

#include <string.h>

static const double ON_SURFACE = 0.6;  /* spacings of the mesh */
static const double OVERRUN = 0.75;    /* spacings by which the crack passes the ends of its line */
static const double CLEAR_MEAN = 0.25; /* a shorter mean of unit normals gives no direction */
static const double SAME_POINT = 1e-3; /* spacings */
static const double FARTHEST = 10;     /* diagonals of the body */
enum { SAMPLES_PER_SEGMENT = 8 };

typedef struct {
    fem_vec3 inward;
    double depth, overrun;
    size_t count;
    fem_vec3 points[];
} furrow;

fem_vec3 fem_mean_inward(const fem_stock *stock, const fem_vec3 *points, size_t count)
{
    fem_triangle_bvh collision_mesh =
        fem_triangle_bvh_build(FEM_TRIANGLES_OF(stock->collision_mesh));
    fem_vec3 mean = fem_vec(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        fem_hit hit = fem_closest_point(&collision_mesh, points[i], HUGE_VAL);
        if (hit.triangle != FEM_NONE && (hit.distance < ON_SURFACE * stock->spacing ||
                                         !fem_is_inside(&collision_mesh, points[i])))
            mean = fem_add_scaled(mean, -1 / (double)count,
                                  fem_unit(fem_triangle_area(&collision_mesh.mesh, hit.triangle)));
    }
    fem_triangle_bvh_free(&collision_mesh);
    return mean;
}

bool fem_points_near(const fem_stock *stock, const fem_vec3 *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fem_distance(points[i], fem_aabb_centre(stock->box)) < FARTHEST * stock->size))
            return false;
    return true;
}

/* The body's principal axis, at right angles to `way`, along which it is thinnest. */
static fem_vec3 thinnest_across(const fem_stock *stock, fem_vec3 way)
{
    fem_mat3 axes;
    fem_vec3 deviations;
    fem_principal_axes(&axes, &deviations, stock->centres, stock->count);
    fem_vec3 thinnest = fem_across(axes.row[2], way);
    return fem_unit(fem_length(thinnest) > 0.5 ? thinnest : fem_across(axes.row[1], way));
}

static fem_vec3 find_inward(const fem_stock *stock, const fem_vec3 *points, size_t count)
{
    size_t sample_count = SAMPLES_PER_SEGMENT * (count - 1) + 1;
    fem_vec3 *samples = FEM_NEW(fem_vec3, sample_count), deviations;
    fem_mat3 axes;
    for (size_t i = 0; i < sample_count; i++) {
        size_t from = i / SAMPLES_PER_SEGMENT, to = FEM_MIN(from + 1, count - 1);
        double along = (double)(i % SAMPLES_PER_SEGMENT) / SAMPLES_PER_SEGMENT;
        samples[i] = fem_add_scaled(points[from], along, fem_sub(points[to], points[from]));
    }
    fem_principal_axes(&axes, &deviations, samples, sample_count);
    fem_vec3 way = deviations.x > SAME_POINT * stock->spacing ? axes.row[0] : fem_vec(0, 0, 0);
    fem_vec3 inward = fem_across(fem_mean_inward(stock, samples, sample_count), way);
    free(samples);
    return fem_length(inward) > CLEAR_MEAN ? fem_unit(inward) : thinnest_across(stock, way);
}

/* How far the point lies inward of the line, either way; HUGE_VAL if it is not under the line. */
static double depth_under(const furrow *cut, fem_vec3 point)
{
    double least = HUGE_VAL;
    for (size_t i = 0; i == 0 || i + 1 < cut->count; i++) {
        fem_vec3 step = fem_sub(cut->points[FEM_MIN(i + 1, cut->count - 1)], cut->points[i]);
        fem_vec3 arm = fem_sub(point, cut->points[i]), level = fem_across(step, cut->inward);
        double square = fem_dot(level, level);
        arm = fem_add_scaled(arm, square > 0 ? -fem_clamp(fem_dot(arm, level) / square, 0, 1) : 0,
                             step);
        if (fem_length(fem_across(arm, cut->inward)) <= cut->overrun)
            least = fem_min(least, fabs(fem_dot(arm, cut->inward)));
    }
    return least;
}

static bool reaches(const void *extent, fem_vec3 point)
{
    return depth_under(extent, point) <= ((const furrow *)extent)->depth;
}

static double half_way(const furrow *cut, const fem_stock *stock)
{
    double shallowest = HUGE_VAL, deepest = 0;
    for (size_t t = 0; t < stock->count; t++) {
        double depth = depth_under(cut, stock->centres[t]);
        shallowest = fem_min(shallowest, depth);
        deepest = depth < HUGE_VAL ? fem_max(deepest, depth) : deepest;
    }
    double half = fem_min(deepest, (shallowest + deepest) / 2);
    return stock->mesh.face_count ? half + stock->spacing : half; /* right through a wall */
}

/* The line's points as seen along `inward`, without repeats. */
static size_t flatten(fem_vec3 *flat, const furrow *cut, double tolerance)
{
    size_t count = 0;
    for (size_t i = 0; i < cut->count; i++) {
        flat[count] = fem_across(cut->points[i], cut->inward);
        count += count == 0 || fem_distance(flat[count], flat[count - 1]) > tolerance;
    }
    return count;
}

/* Both ends run on past the body. Taking the direction from well inside the line keeps a wiggle at
 * its end from steering that. */
static void add_fences(fem_complex *walls, const fem_stock *stock, const furrow *cut)
{
    fem_vec3 *path = FEM_NEW(fem_vec3, cut->count + 2), *flat = path + 1;
    size_t count = flatten(flat, cut, SAME_POINT * stock->spacing), inset = (count + 1) / 2;
    bool closed =
        count > 3 && fem_distance(flat[0], flat[count - 1]) <= SAME_POINT * stock->spacing;
    fem_vec3 back = thinnest_across(stock, cut->inward), forth = fem_scale(back, -1);
    if (count > 1) {
        back = fem_unit(fem_sub(flat[0], flat[inset]));
        forth = fem_unit(fem_sub(flat[count - 1], flat[count - 1 - inset]));
    }
    double far = stock->reach + FARTHEST * stock->size;
    path[0] = fem_add_scaled(flat[0], far, back);
    path[count + 1] = fem_add_scaled(flat[count - 1], far, forth);
    size_t first = closed, end = closed ? count : count + 2;
    uint32_t start = fem_walls_add_post(walls, stock, path[first], cut->inward), last = start;
    for (size_t i = first + 1; i < end; i++) {
        uint32_t post = fem_walls_add_post(walls, stock, path[i], cut->inward);
        fem_walls_add_fence(walls, last, post, 0, 1);
        last = post;
    }
    if (closed)
        fem_walls_add_fence(walls, last, start, 0, 1);
    free(path);
}

void fem_line_draw(fem_drafting *job, const fem_vec3 *points, size_t count)
{
    const fem_wish *wish = job->wish;
    const fem_stock *stock = job->stock;
    furrow *cut = fem_alloc(1, sizeof(furrow) + count * sizeof(fem_vec3));
    memcpy(cut->points, points, count * sizeof(fem_vec3));
    cut->count = count;
    cut->overrun = OVERRUN * stock->spacing;
    cut->inward = wish->modified & FEM_TOWARD ? wish->toward : find_inward(stock, points, count);
    cut->depth = wish->modified & FEM_DEPTH ? wish->depth : half_way(cut, stock);
    fem_draft *draft = fem_draft_add(job);
    draft->reaches = reaches;
    draft->extent = cut;
    add_fences(&draft->walls, stock, cut);
}

static fem_status parse(fem_wish *wish, fem_error *err)
{
    size_t count = 1;
    for (const char *c = wish->text; *c; c++)
        count += *c == ',';
    double *numbers = FEM_NEW(double, count);
    bool good = count >= 6 && count % 3 == 0 &&
                fem_parse_numbers(numbers, count, wish->text, strlen(wish->text));
    for (size_t i = 0; good && i < count; i += 3)
        FEM_PUSH(wish->points, fem_vec(numbers[i], numbers[i + 1], numbers[i + 2]));
    free(numbers);
    return good ? FEM_OK : fem_fail(err, FEM_USAGE, "expected two or more points: x,y,z,x,y,z,...");
}

static void draw(fem_drafting *job)
{
    if (fem_points_near(job->stock, job->wish->points.items, job->wish->points.count))
        fem_line_draw(job, job->wish->points.items, job->wish->points.count);
}

const fem_pattern_kind fem_line_kind = {"line", FEM_TOWARD | FEM_DEPTH, 0.6, parse, draw};
